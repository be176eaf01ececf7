"""A design as users hold it: it loads, saves, predicts and evaluates on their tables."""

import json
import logging
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from hardware.arrays import Floats
from hardware.design import Blueprint, read_blueprint
from hardware.errors import InputError
from hardware.strict import Strict
from runs.accuracy import copies_for, evaluate
from runs.data.dataset import with_labels
from runs.data.features import categories, feature_values
from runs.data.labels import drop_unlabelled, label_codes, target_name
from runs.data.split import SPLITS, read_split
from runs.data.table import Data, Table, find, load_table
from runs.files import read_json, write_json
from runs.layout import BEST, DESIGNS, RUN

log = logging.getLogger("evocircuit")


class _Evaluation(Strict):
    split: str | None = Field(pattern="^(train|valid|test|all)$")
    copies: int | None = Field(ge=1, le=100_000)
    seed: int = Field(ge=0)
    yield_at: float | None = Field(ge=0, le=1)


@dataclass(frozen=True, repr=False)
class Design:
    """One circuit or network."""

    blueprint: Blueprint
    run_folder: Path | None = field(default=None, compare=False)  # that it was read from

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Design":
        """Read a design file, or the best design of a run folder."""
        path = Path(path, BEST) if Path(path).is_dir() else Path(path)
        record = read_json(path)
        folder = path.absolute().parents[path.parent.name == DESIGNS]
        from_run = (folder / RUN).exists() and (path.name == BEST or path.parent.name == DESIGNS)
        try:
            return cls(read_blueprint(record), folder if from_run else None)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the design file."""
        write_json(Path(path), self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        """Return the contents of the design file."""
        return self.blueprint.model_dump(mode="json", exclude_unset=True)

    @property
    def classes(self) -> list[str]:
        """The labels, in the order of the outputs."""
        return self.blueprint.classes

    def __str__(self) -> str:
        return "\n".join(self.blueprint.describe())

    def __repr__(self) -> str:
        return f"<Design: {self.blueprint.hardware}, classes {self.classes}>"

    def outputs(self, data: Data, decimal: str | None = None) -> Floats:
        """Return the outputs as designed, (rows, classes): volts, for a printed circuit."""
        return self.blueprint.scores(self._values(self._table(data, None, decimal)))

    def predict(self, data: Data, decimal: str | None = None) -> np.ndarray[Any, Any]:
        """Return the class of each row. Classes that all spell numbers, or True and False, come back as those."""
        return np.asarray(_typed(self.classes)[self.outputs(data, decimal).argmax(axis=1)])

    def evaluate(
        self,
        data: Data,
        target: Any = None,
        *,
        split: str | None = None,
        copies: int | None = None,
        seed: int = 0,
        yield_at: float | None = None,
        decimal: str | None = None,
        **conditions: Any,
    ) -> dict[str, Any]:
        """Measure the design on labelled rows, under the conditions it was made for unless others are given.

        `target` is a column name or an array of labels. Of a table with a `split` column only the test rows are
        used, unless `split` is "train", "valid" or "all".
        """
        asked = _Evaluation.checked({"split": split, "copies": copies, "seed": seed, "yield_at": yield_at})
        self.blueprint.conditions_with(conditions)
        named = target is None or isinstance(target, str)
        table = self._table(data, target if named else None, decimal)
        target = self._target(table.names, target) if named else with_labels(table, target)
        if named and any(feature.column == target for feature in self.blueprint.features()):
            raise InputError(f"The data has no column {self.blueprint.target!r}. Name its labels with --target.")
        used = _keep_split(table, asked.split)
        drop_unlabelled(table, target)
        labels = label_codes(table, table.cells[target], self.classes)
        copies = asked.copies or copies_for(len(labels))
        report = evaluate(self.blueprint, self._values(table), labels, conditions, copies, asked.seed, asked.yield_at)
        return {"split": used, **report}

    def _target(self, names: list[str], target: str | None) -> str:
        return target_name(names, target or find(self.blueprint.target or "label", names), [find("split", names)])

    def _table(self, data: Data, target: str | None, decimal: str | None) -> Table:
        def as_text(names: list[str]) -> list[str | None]:
            label = self._target(names, target)
            is_input = any(find(feature.column, names) == label for feature in self.blueprint.features())
            return [None if is_input else label, *(find(name, names) for name in categories(self.blueprint.features()))]

        table, columns = load_table(data, as_text, decimal), self.blueprint.columns
        if not table.named and columns:
            spare = len(table.names) - len(columns)
            if spare != 0 and not (spare == 1 and table.place == "line"):
                raise InputError(
                    f"The data has {len(table.names)} unnamed column(s); the design was made from {len(columns)}. "
                    "Give rows of that width, or name the columns."
                )
            if not (spare and self.blueprint.target in table.names):
                table.cells.columns = pd.Index([*columns, self.blueprint.target or "label"][: len(table.names)])
        return table

    def _values(self, table: Table) -> Floats:
        values = feature_values(table, self.blueprint.features(), self.blueprint.categories)
        for note in table.notes:
            log.warning("%s", note)
        return values


def _keep_split(table: Table, split: str | None) -> str:
    """Drop the rows of the other splits, and return the name of the one that is left."""
    column = find("split", table.names)
    if split == "all" or (column is None and split is None):
        return "all"
    if column is None:
        raise InputError(f"The data has no `split` column, so it has no {split} rows.")
    split = split or "test"
    table.cells = table.cells[read_split(table, table.cells[column]) == SPLITS.index(split)]
    if table.cells.empty:
        raise InputError(f"The data has no {split} rows. Choose others with --split.")
    return split


def _typed(classes: list[str]) -> np.ndarray[Any, Any]:
    if set(classes) == {"False", "True"}:
        return np.array(classes) == "True"
    try:
        numbers = [json.loads(name) for name in classes]
    except (ValueError, RecursionError):
        return np.array(classes, object)
    exact = all(type(own) in (int, float) and str(own) == name for own, name in zip(numbers, classes, strict=True))
    return np.array(numbers) if exact else np.array(classes, object)
