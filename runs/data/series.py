"""Find and check the series in a wide table."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd

from hardware.design import Feature
from hardware.errors import InputError, listed
from hardware.series import STEP_COLUMN, channels_of
from runs.data.cells import only_numbers, read_numbers
from runs.data.table import Table


def label_comes_first(table: Table) -> bool:
    """Tell whether a file with no header has its classes first, as the UCR archive's do, and not last."""

    def like_classes(column: pd.Series) -> bool:
        numbers = pd.to_numeric(column, errors="coerce")
        return bool(column.notna().all() and column.nunique() <= len(column) / 2 and not (numbers.dropna() % 1).any())

    first, last = (like_classes(table.cells.iloc[:, at]) for at in (0, -1))
    if first and last:
        raise InputError(
            f"The first and the last column could both be the labels. Say which: --target x0 or {table.names[-1]}."
        )
    return first


def series_features(table: Table, names: Sequence[str]) -> list[Feature]:
    """Return the samples, channel by channel. They must be whole and in order."""
    steps = [name for name in names if STEP_COLUMN.fullmatch(name)]
    if table.named and not steps:
        raise InputError(f"Series need columns called t0, t1, ... or c0_t0, c0_t1, ..., not {listed(names, 4)}.")
    if steps and (others := [name for name in names if not STEP_COLUMN.fullmatch(name)]):
        table.notes.append(f"Left out {listed(others)}: not named as the step of a series.")
    channels = channels_of(steps or names)
    for columns in channels.values() if steps else ():
        for before, after in itertools.pairwise(columns):
            if _step(after) != _step(before) + 1:
                raise InputError(f"The series is out of order or has a gap: column {after!r} comes after {before!r}.")
    lengths = {name: len(columns) for name, columns in channels.items()}
    if len(set(lengths.values())) > 1 or min(lengths.values(), default=0) < 2:
        raise InputError(f"All channels need the same number of steps, and at least 2. They have {lengths}.")
    columns = list(itertools.chain(*channels.values()))
    check_whole(table, columns)
    return [Feature(name) for name in columns]


def check_whole(table: Table, columns: Sequence[str]) -> None:
    """Refuse series that are ragged, or longer than these columns."""
    for name in columns:
        column = table.cells[name]
        if (missing := np.isnan(only_numbers(table, column, *read_numbers(table, column)))).any():
            raise InputError(
                f"{table.where(column, missing)}: the series is ragged, or lacks a sample. All need the same steps."
            )
    channels, known = channels_of(columns), {name.lower() for name in columns}
    beyond = channels_of([name for name in table.names if STEP_COLUMN.fullmatch(name) and name.lower() not in known])
    if table.named and (longer := [own[0] for name, own in beyond.items() if name in channels]):
        raise InputError(
            f"The series go on to {longer[0]!r}, but the design reads {len(columns) // len(channels)} steps."
        )


def _step(column: str) -> int:
    return int(column.lower().rpartition("t")[2])
