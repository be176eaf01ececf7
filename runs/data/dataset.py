"""Prepare a user's data for a search."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hardware.arrays import Floats, Ints
from hardware.design import Feature
from hardware.errors import InputError, listed
from hardware.strict import Strict
from runs.data.cells import spellings
from runs.data.features import categories, feature_values, learn_features
from runs.data.labels import drop_unlabelled, label_codes, learn_classes, target_name
from runs.data.series import label_comes_first, series_features
from runs.data.settings import DataSettings
from runs.data.split import SPLITS, TRAIN, VALID, read_split, split_rows
from runs.data.table import Data, Load, Table, find, load_table, require


class Description(Strict):
    """What the arrays of a `Dataset` mean."""

    target: str
    columns: list[str]
    features: list[Feature]
    classes: list[str]
    notes: list[str]

    def header(self) -> dict[str, Any]:
        """Return what a design file says about its data."""
        known = categories(self.features)
        return {"classes": self.classes, "target": self.target, "columns": self.columns, "categories": known}


@dataclass(frozen=True)
class Dataset:
    """Unscaled numbers with their labels and split."""

    description: Description
    values: Floats  # (rows, features)
    labels: Ints
    split: Ints
    rows: Ints  # each row's place in the user's table

    def arrays(self) -> dict[str, Any]:
        """Return the arrays by name."""
        return {name: array for name, array in vars(self).items() if name != "description"}

    def rows_of(self, *splits: int) -> Ints:
        """Return the rows of these splits."""
        return np.flatnonzero(np.isin(self.split, splits))

    def digest(self) -> str:
        """Return a SHA-256 of the arrays and their meaning."""
        digest = hashlib.sha256(self.description.model_dump_json(include={"features", "classes"}).encode())
        for array in (*self.values.T, self.labels, self.split):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()


def with_labels(table: Table, labels: Any) -> str:
    """Add labels that came apart from the table as a column, and return its name."""
    if np.ndim(labels) == 2 and np.shape(labels)[1] == 1:
        labels = np.asarray(labels)[:, 0]
    if np.shape(labels) != (len(table.cells),):
        raise InputError(f"The labels have shape {np.shape(labels)}, but the data has {len(table.cells)} rows.")
    name = getattr(labels, "name", None)
    name = name if isinstance(name, str) else "label"
    table.cells[name] = pd.Series(labels).array
    return name


def prepare(
    data: Data,
    labels: Any,
    settings: DataSettings,
    seed: int,
    like: Description | None = None,
    series: bool = False,
    load: Load = load_table,
) -> Dataset:
    """Read, check and split data. With `like`, it gets the features and classes of an earlier run."""

    def roles(names: list[str]) -> tuple[str, str | None, str | None]:
        group = None if settings.group is None else require(settings.group, names, "group column")
        split = None if settings.target and find(settings.target, ["split"]) else find("split", names)
        target = settings.target or (find(like.target, names) if like else None)
        return target_name(names, target, (group, split)), group, split

    def as_text(names: list[str]) -> list[str | None]:
        text = [*settings.text_columns, *categories(like.features if like else ())]
        return [*roles(names)[labels is not None :], *(find(name, names) for name in text)]

    table = load(data, as_text, settings.decimal)
    target, group, stated = roles(table.names)
    if series and labels is None and not (table.named or settings.target or like) and table.place == "line":
        target = table.names[0] if label_comes_first(table) else target
    if labels is not None:
        target = with_labels(table, labels)
    rows = drop_unlabelled(table, target)
    classes = like.classes if like else learn_classes(table, table.cells[target], settings.letter_case)
    codes = label_codes(table, table.cells[target], classes)
    groups = None if group is None else _groups(table, table.cells[group])
    given = None if stated is None else read_split(table, table.cells[stated])
    split = split_rows(codes, groups, settings.chronological, seed, given)
    _check_split(table, codes, split, classes)

    columns = [name for name in table.names if name not in (target, group, stated)]
    inputs = _inputs(table, columns, settings)
    if series:
        features = series_features(table, inputs)
        columns = [feature.column for feature in features]
    else:
        features = like.features if like else learn_features(table, inputs, split == TRAIN, settings)
    if like and features != like.features:
        raise InputError("The series have other channels or steps than those of the run to start from.")
    values = feature_values(table, features)
    description = Description(target=target, columns=columns, features=features, classes=classes, notes=table.notes)
    return Dataset(description, values, codes, split, rows)


def _groups(table: Table, column: pd.Series) -> Ints:
    codes, texts = spellings(column)
    if (missing := codes == texts.index("")).any():
        raise InputError(f"{table.where(column, missing)}: the group is missing.")
    return codes


def _inputs(table: Table, columns: list[str], settings: DataSettings) -> list[str]:
    ignored = {require(name, table.names, "column to ignore") for name in settings.ignore}
    chosen = (
        columns if settings.columns is None else [require(name, columns, "input column") for name in settings.columns]
    )
    return [name for name in dict.fromkeys(chosen) if name not in ignored]


def _check_split(table: Table, labels: Ints, split: Ints, classes: list[str]) -> None:
    counts = np.zeros((len(SPLITS), len(classes)), int)
    np.add.at(counts, (split, labels), 1)
    untrained = (counts[TRAIN] == 0) & counts.any(axis=0)
    if counts[:, untrained].sum() > 0.05 * len(labels) or np.count_nonzero(counts[TRAIN]) < 2:
        raise InputError(
            f"The split leaves no training rows of {listed(np.array(classes)[counts[TRAIN] == 0])}. "
            "Is the table sorted by class, or is each class a single group?"
        )
    if not counts[VALID].any():
        raise InputError(f"{len(labels)} rows are too few to split: at least one class needs 3.")
    for name, own in zip(SPLITS, counts, strict=True):
        if not own.any():
            table.notes.append(f"There are no {name} rows.")
        elif not own.all():
            table.notes.append(f"Too rare to split: no {name} row has the class {listed(np.array(classes)[own == 0])}.")
