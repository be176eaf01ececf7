"""Write files whole or not at all, and read them with errors that name the file."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from hardware.errors import InputError
from runs.data.numbers import inert

PARTIAL = ".partial"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is safely on disk."""
    partial = path.with_name(path.name + PARTIAL)
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8."""
    with replacing(path) as file:
        file.write(text.encode())


def csv_text(table: pd.DataFrame) -> str:
    """Return a table as CSV in which a spreadsheet runs no cell."""
    return table.map(lambda cell: inert(cell) if isinstance(cell, str) else cell).to_csv(index=False)


def json_text(record: Mapping[str, Any]) -> str:
    """Return JSON that any reader accepts."""
    return json.dumps(record, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def write_json(path: Path, record: Mapping[str, Any]) -> None:
    """Write a JSON file."""
    write_text(path, json_text(record))


def read_json(path: Path) -> Any:
    """Read JSON in any Unicode encoding."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {path} as JSON: {error}") from None


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Write an .npz file."""
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_arrays(path: Path) -> dict[str, Any]:
    """Read an .npz file. The checksums of the zip format show any damage."""
    try:
        with zipfile.ZipFile(path) as archive:
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"the checksum of {damaged} is wrong")
        with np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)
    except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {error}") from None
