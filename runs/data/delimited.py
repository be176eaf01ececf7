"""Find the table in a text: its separator, its header and its decimal mark."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from hardware.arrays import Bools
from hardware.errors import InputError
from runs.data.limits import check_size
from runs.data.numbers import MISSING, decimal_mark, is_number

_SEPARATORS = "\t;|, "
_SAMPLE_ROWS, _FEW = 300, 10


class _Row(NamedTuple):
    line: int  # the lines that come before it
    end: int  # and before the next
    cells: list[str]


def read_delimited(
    path: Path, content: bytes, as_text: Callable[[list[str]], Iterable[str | None]], decimal: str | None
) -> tuple[pd.DataFrame, bool, str | None]:
    """Return the cells indexed by line number, whether the file has a header, and its decimal mark if it shows one."""
    separator, sample = max(((mark, _sample(content, mark)) for mark in _SEPARATORS), key=_regularity)
    if not sample:
        raise InputError(f"{path} is empty.")
    first, *body = sample[_table_start(sample) :]
    width = max(len(first.cells), _usual_width(body)[0])
    check_size(content.count(b"\n"), width)
    if long := next((row for row in body if len(row.cells) > width), None):
        raise InputError(f"Cannot read {path}: expected {width} fields in line {long.line + 1}, saw {len(long.cells)}.")
    named = _is_header(first.cells, body)
    names = _names(first.cells, body, width) if named else [f"x{at}" for at in range(width)]
    text_names = set(as_text([name for name in names if name] or names))
    text = {at for at, name in enumerate(names) if name in text_names}
    decimal = decimal or decimal_mark(cell for row in body for at, cell in enumerate(row.cells) if at not in text)
    skipped = first.end if named else first.line
    gaps: dict[Any, list[str]] = {at: [""] if at in text else _gaps(body, at) for at in range(width)}
    try:
        cells = pd.read_csv(
            _after(content, skipped),
            sep=r"\s+" if separator == " " else separator,
            names=range(width),
            index_col=False,
            dtype=dict.fromkeys(text, str),
            keep_default_na=False,
            na_values=gaps,
            decimal="," if decimal == "," != separator else ".",
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
        )
        empty = _empty_rows(cells, content, skipped, separator)
    except (pd.errors.ParserError, csv.Error) as error:
        reason = re.sub(r"(?<=line )\d+", lambda line: str(int(line[0]) + skipped), str(error).strip())
        raise InputError(f"Cannot read {path}: {reason}") from None
    cells.index += skipped + 1
    return cells.set_axis(names, axis=1).loc[~empty, [bool(name) for name in names]], named, decimal


def _after(content: bytes, lines: int) -> io.BytesIO:
    stream = io.BytesIO(content)
    for _ in range(lines):
        stream.readline()
    return stream


def _empty_rows(cells: pd.DataFrame, content: bytes, skipped: int, separator: str) -> Bools:
    """Tell which rows have nothing written in them. A row of `NA` is a sample, though it holds no value either."""
    empty: Bools = cells.isna().all(axis=1).to_numpy(copy=True)
    if not empty.any():
        return empty
    doubtful, lines = empty.tolist(), _after(content, skipped)
    if content.count(b"\n") + (not content.endswith(b"\n")) == skipped + len(cells):  # no cell spans lines
        records: Iterable[list[str]] = _records(itertools.compress(lines, doubtful), separator)
    else:
        records = itertools.compress(_records(lines, separator), doubtful)
    for row, record in zip(empty.nonzero()[0], records, strict=False):
        empty[row] = _is_empty(record)
    return empty


def _is_empty(record: list[str]) -> bool:
    return not any(cell.strip() for cell in record)


def _records(lines: Iterable[bytes], separator: str) -> Any:
    texts = (line.decode().strip() if separator == " " else line.decode() for line in lines)
    return csv.reader(texts, delimiter=separator, skipinitialspace=True)


def _gaps(body: list[_Row], at: int) -> list[str]:
    """Return the spellings of a missing number in a column. One left out would have it read as text, cell by cell."""
    cells = {row.cells[at] for row in body if at < len(row.cells)}
    if sum(map(is_number, sorted(cells)[: 4 * _FEW])) <= _FEW:  # `none` may be one of its categories
        return ["", "NaN", "nan"]
    return ["NaN", *(spell(word) for word in MISSING for spell in (str.lower, str.upper, str.title))]


def _sample(content: bytes, separator: str) -> list[_Row]:
    """Return the first rows that are not empty."""
    reader, rows, line = _records(io.BytesIO(content), separator), [], 0
    try:
        for cells in itertools.islice(reader, 10 * _SAMPLE_ROWS):
            if not _is_empty(cells):
                rows.append(_Row(line, reader.line_num, [cell.strip() for cell in cells]))
            line = reader.line_num
            if len(rows) == _SAMPLE_ROWS:
                break
    except csv.Error:
        pass  # a wrong separator can turn a long line into one oversized field
    return rows


def _usual_width(rows: list[_Row]) -> tuple[int, int]:
    """Return the commonest number of cells, and how many rows have it."""
    return max(Counter(len(row.cells) for row in rows).items(), key=lambda entry: entry[::-1], default=(0, 0))


def _regularity(candidate: tuple[str, list[_Row]]) -> float:
    """Rate a separator by the share of rows that it cuts into equally many cells. Spaces are the last resort."""
    separator, rows = candidate
    width, count = _usual_width(rows)
    if width < 2:
        return 0.1 * bool(rows)
    if width == 2 and len(rows[0].cells) == 1 and all(is_number(separator.join(row.cells)) for row in rows[1:]):
        return 0.0  # a single column of numbers with decimal commas
    return count / len(rows) * (0.2 if separator == " " else 1)


def _table_start(rows: list[_Row]) -> int:
    """Skip titles and remarks: rows with clearly fewer filled cells than the table has columns."""
    used = len({at for row in rows[len(rows) // 2 :] for at, cell in enumerate(row.cells) if cell})
    filled = [0 if row.cells[0].startswith("# ") else sum(map(bool, row.cells)) for row in rows[:30]]
    start = next((at for at, count in enumerate(filled) if count >= max(used - 1, min(used, 2))), 0)
    # A header may leave several columns unnamed, and the first rows may have gaps.
    while start and filled[start - 1] > max(used / 2, 2) and any(map(is_number, rows[start].cells)):
        start -= 1
    return start


def _is_header(cells: list[str], body: list[_Row]) -> bool:
    """A header has a word that does not occur in the column below it, or else numbers the columns."""
    numbering = [str(at) for at in range(len(cells) - 1)]
    if not body or (len(cells) > 2 and numbering in (cells[:-1], cells[1:])):
        return True
    below = {(at, cell) for row in body if row.cells != cells for at, cell in enumerate(row.cells)}
    words = {(at, cell) for at, cell in enumerate(cells) if not is_number(cell) and cell.casefold() not in MISSING}
    return bool(words - below)


def _names(header: list[str], body: list[_Row], width: int) -> list[str]:
    """Name each column. An unnamed first column is an index, and gets no name, like an empty one."""
    has_cells = [any(row.cells[at : at + 1] not in ([], [""]) for row in body) for at in range(width)]
    if len(header) == width - 1 and has_cells[-1]:
        header = ["", *header]  # R leaves the row names out of the header
    names = [*header, *[""] * (width - len(header))]
    return [name or (f"column {at + 1}" if at and has_cells[at] else "") for at, name in enumerate(names)]
