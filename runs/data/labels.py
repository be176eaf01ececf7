"""The target column as classes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hardware.arrays import Ints
from hardware.design import MAX_CLASSES
from hardware.errors import InputError, listed
from runs.data.cells import match, read_categories, spellings
from runs.data.numbers import readings
from runs.data.table import Table, find, require

_CHOOSE = "If it is not the target, name the right column with --target."


def target_name(names: Sequence[str], target: str | None, reserved: Sequence[str | None] = ()) -> str:
    """Return the target column: the one asked for, or `label`, or the last that has no other part."""
    if target is not None:
        return require(target, names, "target column")
    return find("label", names) or next((name for name in reversed(names) if name not in reserved), names[-1])


def drop_unlabelled(table: Table, target: str) -> Ints:
    """Remove the rows whose target cell is empty, and return the places of those that stay."""
    codes, texts = spellings(table.cells[target])
    empty = codes == texts.index("")
    if empty.all():
        raise InputError(f"The target column {target!r} is empty. {_CHOOSE}")
    if empty.any():
        place = table.where(table.cells[target], empty)
        table.notes.append(f"{place}: the label is missing. Left out {empty.sum()} such row(s).")
        table.cells = table.cells[~empty]
    return np.flatnonzero(~empty)


def learn_classes(table: Table, column: pd.Series, letter_case: str | None) -> list[str]:
    """Return the labels as the data spells them, in order."""
    count = column.nunique()
    numbers = [next(iter(readings(str(cell)).values()), None) for cell in column.drop_duplicates().head(1000)]
    numeric = None not in numbers
    fractional = numeric and any(number % 1 for number in numbers if number)
    if count > 10 and (fractional or count > max(len(column) / 4, 30)):
        kind = "a continuous quantity; bin it into classes first" if numeric else "an ID"
        raise InputError(
            f"The target {column.name!r} has {count:,} different values in {len(column):,} rows, "
            f"so it looks like {kind}. {_CHOOSE}"
        )
    if count > MAX_CLASSES:
        raise InputError(f"The target {column.name!r} has {count:,} classes; the limit is {MAX_CLASSES}. {_CHOOSE}")
    codes, texts = read_categories(table, column, letter_case)
    classes = sorted(texts[code] for code in np.unique(codes))
    if len(classes) < 2:
        raise InputError(f"The target {column.name!r} has a single class, {classes[0]!r}. {_CHOOSE}")
    if not numeric:
        return classes
    value = {text: next(iter(readings(text).values())) for text in classes}
    if len(set(value.values())) < len(classes):
        raise InputError(f"The target {column.name!r} spells one number in several ways, among {listed(classes, 20)}.")
    return sorted(classes, key=value.__getitem__)


def label_codes(table: Table, column: pd.Series, classes: Sequence[str]) -> Ints:
    """Return each row's place in `classes`."""
    codes, texts = spellings(column)
    labels = match(texts, classes)[codes]
    if (strange := labels < 0).any():
        label = texts[codes[strange.argmax()]]
        raise InputError(f"{table.where(column, strange)}: {label!r} is not one of the classes {listed(classes, 20)}.")
    return labels
