"""The rows that a finished design is used on: from a user's table, or from the run that made it."""

import logging
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hardware.arrays import Floats, Ints
from hardware.design import Blueprint
from hardware.errors import InputError
from runs.data.dataset import Dataset, with_labels
from runs.data.features import categories, feature_values
from runs.data.labels import drop_unlabelled, label_codes, target_name
from runs.data.series import check_whole
from runs.data.split import SPLITS, read_split
from runs.data.table import Data, Table, find, load_table

log = logging.getLogger("evocircuit")


class Labelled(NamedTuple):
    """Rows of a design's features, with their classes."""

    values: Floats
    labels: Ints
    split: str

    def at_most(self, rows: int) -> "Labelled":
        """Return a fixed random sample."""
        kept = np.sort(np.random.default_rng(0).permutation(len(self.labels))[:rows])
        return Labelled(self.values[kept], self.labels[kept], self.split)


def unlabelled_rows(blueprint: Blueprint, data: Data, decimal: str | None) -> Floats:
    """Return (rows, features)."""
    return _values(blueprint, _table(blueprint, data, None, decimal))


def labelled_rows(
    blueprint: Blueprint, data: Data, target: Any, split: str | None, decimal: str | None, usual: str = "test"
) -> Labelled:
    """Return the rows of a split. By default that is the `usual` one, or all rows if the table states none."""
    named = target is None or isinstance(target, str)
    table = _table(blueprint, data, target if named else None, decimal)
    target = _target(blueprint, table.names, target) if named else with_labels(table, target)
    if named and any(feature.column == target for feature in blueprint.features()):
        raise InputError(f"The data has no column {blueprint.target!r}. Name its labels with --target.")
    split = split or (usual if find("split", table.names) else "all")
    if split != "all":
        _keep_split(table, split)
    drop_unlabelled(table, target)
    labels = label_codes(table, table.cells[target], blueprint.classes)
    return Labelled(_values(blueprint, table), labels, split)


def dataset_rows(blueprint: Blueprint, dataset: Dataset, rows: Ints, name: str = "") -> Labelled:
    """Return some rows of the run that made a design."""
    place = {feature[:2]: at for at, feature in enumerate(dataset.description.features)}
    if blueprint.classes != dataset.description.classes or any(own[:2] not in place for own in blueprint.features()):
        raise InputError("The design does not fit the data of its run folder.")
    columns = np.array([place[feature[:2]] for feature in blueprint.features()], int)
    return Labelled(dataset.values[np.ix_(rows, columns)], dataset.labels[rows], name)


def run_rows(blueprint: Blueprint, folder: Path | None, split: str) -> Labelled:
    """Return a split of the run that made a design. Validation rows stand in if there are no test rows."""
    from runs.folder import read_inputs  # noqa: PLC0415 (slow to import)

    if folder is None:
        raise InputError("The design is not in a run folder, so this needs labelled data.")
    dataset = read_inputs(folder).dataset
    split = split if len(dataset.rows_of(SPLITS.index(split))) else "valid"
    return dataset_rows(blueprint, dataset, dataset.rows_of(SPLITS.index(split)), split)


def _target(blueprint: Blueprint, names: list[str], target: str | None) -> str:
    return target_name(names, target or find(blueprint.target or "label", names), [find("split", names)])


def _table(blueprint: Blueprint, data: Data, target: str | None, decimal: str | None) -> Table:
    def as_text(names: list[str]) -> list[str | None]:
        label = _target(blueprint, names, target)
        is_input = any(find(feature.column, names) == label for feature in blueprint.features())
        return [None if is_input else label, *(find(name, names) for name in categories(blueprint.features()))]

    table, columns = load_table(data, as_text, decimal), blueprint.columns
    if not table.named and columns:
        spare = len(table.names) - len(columns)
        if spare != 0 and not (spare == 1 and table.place == "line"):
            raise InputError(
                f"The data has {len(table.names)} unnamed column(s); the design was made from {len(columns)}. "
                "Give rows of that width, or name the columns."
            )
        if not (spare and blueprint.target in table.names):
            table.cells.columns = pd.Index([*columns, blueprint.target or "label"][: len(table.names)])
    return table


def _values(blueprint: Blueprint, table: Table) -> Floats:
    if blueprint.reads_series and all(names := [find(own.column, table.names) for own in blueprint.features()]):
        check_whole(table, [str(name) for name in names])
    values = feature_values(table, blueprint.features(), blueprint.categories)
    for note in table.notes:
        log.warning("%s", note)
    return values


def _keep_split(table: Table, split: str) -> None:
    if (column := find("split", table.names)) is None:
        raise InputError(f"The data has no `split` column, so it has no {split} rows.")
    table.cells = table.cells[read_split(table, table.cells[column]) == SPLITS.index(split)]
    if table.cells.empty:
        raise InputError(f"The data has no {split} rows. Choose others with --split.")
