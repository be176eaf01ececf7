"""The bytes of a text table."""

import gzip
import io
import zlib
from pathlib import Path

from bs4.dammit import UnicodeDammit

from hardware.errors import InputError
from runs.data.limits import MAX_FILE_BYTES


def file_text(path: Path) -> bytes:
    """Return a file or a pipe as UTF-8 with plain line ends."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            if file.seekable():  # unpacks to find the size, but keeps nothing
                file.seek(MAX_FILE_BYTES)
                _check_ended(file, path)
                file.seek(0)
            raw = file.read(-1 if file.seekable() else MAX_FILE_BYTES)
            _check_ended(file, path)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    text = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path} is not a text table. Save it as CSV, as CSV with gzip (.gz) or as a workbook.")
    return text.encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _check_ended(file: io.BufferedIOBase, path: Path) -> None:
    if file.read(1):
        raise InputError(f"{path} holds more than {MAX_FILE_BYTES >> 30} GB, which is the limit.")
