"""A table from a file, a DataFrame, an array or a built-in name."""

import os
import re
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hardware.errors import InputError, listed, unknown
from runs.data.built_in import BUILT_IN, built_in
from runs.data.delimited import read_delimited
from runs.data.limits import check_size
from runs.data.text_file import file_text
from runs.data.workbook import WORKBOOKS, sheet_text

Data = str | os.PathLike[str] | pd.DataFrame | np.ndarray[Any, Any] | Sequence[Any]
AsText = Callable[[list[str]], Iterable[str | None]]
"""Given the column names, returns those whose cells must stay as they are spelled."""


@dataclass
class Table:
    """Named columns. The index holds the number by which a user finds each row."""

    cells: pd.DataFrame
    place: str = "row"
    named: bool = True  # False if the names were made up, for an array or a file with no header
    decimal: str | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """The column names."""
        return list(self.cells.columns)

    def where(self, column: pd.Series, marked: Any) -> str:
        """Point a message at the first marked cell of a column."""
        return f"Column {column.name!r}, {self.place} {column.index[int(np.argmax(marked))]}"


Load = Callable[[Data, AsText, str | None], Table]


def find(name: str, names: Sequence[str]) -> str | None:
    """Return the column of this name, or the only one that differs from it just by letter case."""
    alike = [own for own in names if own.casefold() == name.strip().casefold()]
    return name if name in names else alike[0] if len(alike) == 1 else None


def require(name: str, names: Sequence[str], role: str) -> str:
    """Like `find`, for a column that must exist."""
    found = find(name, names)
    if found is None:
        raise unknown(role, name, names)
    return found


def load_table(data: Data, as_text: AsText, decimal: str | None = None) -> Table:
    """Read any kind of data. Rows of a file that are wholly empty are left out."""
    if not isinstance(data, str | os.PathLike):
        table = _from_memory(data)
    elif source := _file_of(os.fspath(data)):
        table = _from_file(*source, as_text, decimal)
    elif data in BUILT_IN:
        table = _from_memory(built_in(str(data)))
    else:
        raise InputError(f"There is no file {os.fspath(data)!r}. The built-in data sets are {listed(BUILT_IN)}.")
    if table.cells.empty:
        raise InputError("The data has no rows.")
    if len(repeats := table.cells.columns[table.cells.columns.duplicated()]):
        raise InputError(f"More than one column is called {listed(repeats.unique())}.")
    table.decimal = table.decimal or decimal
    return table


class ReadOnce:
    """`load_table` for runs that share their data. It reads again only if other columns must stay text."""

    def __init__(self) -> None:
        self._lock, self._names = threading.Lock(), list[str]()
        self._tables: dict[object, Table] = {}

    def __call__(self, data: Data, as_text: AsText, decimal: str | None = None) -> Table:
        with self._lock:
            table = self._tables.get((decimal, *as_text(self._names))) if self._names else None
            if table is None:
                table = load_table(data, as_text, decimal)
                self._names = table.names
                self._tables[(decimal, *as_text(self._names))] = table
            return replace(table, cells=table.cells.copy(deep=False), notes=list(table.notes))


def _file_of(name: str) -> tuple[Path, str | None] | None:
    """Return the file that a name stands for, and the sheet that `book.xlsx#sheet` asks for."""
    path = Path(name).expanduser()
    if path.exists() and not path.is_dir():
        return path, None
    books = ((Path(name[: mark.start()]).expanduser(), name[mark.end() :]) for mark in re.finditer("#", name))
    return next((own for own in books if own[0].suffix.lower() in WORKBOOKS and own[0].is_file()), None)


def _from_file(path: Path, sheet: str | None, as_text: AsText, decimal: str | None) -> Table:
    notes: list[str] = []
    content = sheet_text(path, sheet, notes) if path.suffix.lower() in WORKBOOKS else file_text(path)
    cells, named, decimal = read_delimited(path, content, as_text, decimal)
    if not named:
        notes.append("The file has no header, so its columns are called x0, x1 and so on.")
    return Table(cells, "line", named, decimal, notes)


def _from_memory(data: Any) -> Table:
    if isinstance(data, pd.Series):
        data = data.to_frame().T if data.index.inferred_type == "string" else data.to_frame()
    if getattr(data, "ndim", 0) == 3:
        rows, channels, steps = data.shape
        check_size(rows, channels * steps)
        names = [f"c{channel}_t{step}" for channel in range(channels) for step in range(steps)]
        return Table(pd.DataFrame(np.reshape(data, (rows, len(names))), columns=names), named=False)
    try:
        cells = pd.DataFrame(data, copy=False)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"The data must be a file, a DataFrame or an array whose rows are all as long: {error}"
        ) from None
    check_size(*cells.shape)
    named = not cells.columns.equals(pd.RangeIndex(cells.shape[1]))
    names = [str(name).strip() if named else f"x{name}" for name in cells.columns]
    return Table(cells.set_axis(names, axis=1).reset_index(drop=True).infer_objects(), named=named)
