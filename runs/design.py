"""A design as users hold it: it loads, saves, predicts, evaluates and exports."""

import contextlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from hardware.arrays import Floats
from hardware.design import Blueprint, read_blueprint
from hardware.errors import InputError
from hardware.strict import Strict
from hardware.views import need_torch, views_of
from runs.accuracy import copies_for, evaluate
from runs.data.table import Data
from runs.design_rows import Labelled, labelled_rows, run_rows, unlabelled_rows
from runs.exporting import export_text
from runs.files import read_json, write_json, write_text
from runs.layout import BEST, DESIGNS, RUN

if TYPE_CHECKING:
    import networkx as nx
    import torch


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

    @property
    def features(self) -> list[str]:
        """What the design reads: numeric columns, and `column=text` for a 1 where a column holds that text."""
        return [own.label for own in self.blueprint.features()]

    def __str__(self) -> str:
        return "\n".join(self.blueprint.describe())

    def __repr__(self) -> str:
        return f"<Design: {self.blueprint.hardware}, classes {self.classes}>"

    def outputs(self, data: Data, decimal: str | None = None) -> Floats:
        """Return the outputs as designed, (rows, classes): volts, for a printed circuit."""
        return self.blueprint.scores(unlabelled_rows(self.blueprint, data, decimal))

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
        values, labels, used = labelled_rows(self.blueprint, data, target, asked.split, decimal)
        copies = asked.copies or copies_for(len(labels), self.blueprint)
        return {
            "split": used,
            **evaluate(self.blueprint, values, labels, conditions, copies, asked.seed, asked.yield_at),
        }

    def rows(self, data: Data | None = None, target: Any = None, split: str = "test") -> Labelled:
        """Return a split of the data, or all of it if it states none. Without data, that of the design's run."""
        if data is None:
            return run_rows(self.blueprint, self.run_folder, split)
        return labelled_rows(self.blueprint, data, target, None, None, usual=split)

    def export(self, format: str, path: str | os.PathLike[str] | None = None) -> str:  # noqa: A002
        """Return the design as `spice`, `tennlab`, `bom`, `graphml`, `svg` or `json`, and write it to any path."""
        text = export_text(self.blueprint, format)
        if path is not None:
            write_text(Path(path), text)
        return text

    def rounded(
        self, series: str | None = None, levels: int | None = None, data: Data | None = None, target: Any = None
    ) -> "Design":
        """Return the design with its resistors on an E-series, or its crossbars on a number of levels.

        What that costs is repaired on the training rows of `data`, by default those of the design's run, within that
        run's budgets. The accuracy before and after is logged.
        """
        from evo.rounding import Rounding  # noqa: PLC0415 (`predict` never needs these)
        from runs.folder import read_record  # noqa: PLC0415
        from runs.rounding import round_design  # noqa: PLC0415

        rounding, splits = Rounding.checked({"series": series, "levels": levels}), []
        if data is not None or self.run_folder:
            splits.append(self.rows(data, target, "train"))
            with contextlib.suppress(InputError):  # there may be no test rows
                splits += [self.rows(data, target)] if splits[0].split != "all" else []
        budgets = read_record(self.run_folder).settings["max"] if self.run_folder else {}
        return Design(round_design(self.blueprint, rounding, splits, budgets), self.run_folder)

    def verify(self, data: Data, rows: int | None = None, decimal: str | None = None) -> dict[str, Any]:
        """Run the `spice` export in ngspice on up to this many rows, spread evenly, and compare it with `outputs`."""
        views = views_of(self.blueprint)
        if (rows := views.verified_rows if rows is None else rows) < 1:
            raise InputError(f"`rows` must be at least 1, not {rows}.")
        values = unlabelled_rows(self.blueprint, data, decimal)
        values = values[np.linspace(0, len(values) - 1, min(rows, len(values))).astype(int)]
        theirs, ours = views.in_ngspice(values), self.blueprint.scores(values)
        differing = int((theirs.argmax(axis=1) != ours.argmax(axis=1)).sum())
        gaps = {"max_deviation_v": float(np.abs(theirs - ours).max()), "step_error_v": views.step_error(values)}
        return {"rows": len(values), **gaps, "other_class": differing}

    def to_networkx(self) -> "nx.DiGraph[Any]":
        """Return the parts as a graph."""
        return views_of(self.blueprint).graph()

    def to_torch(self) -> "torch.nn.Module":
        """Return a module that gives `outputs` for a tensor whose columns are the design's `features`."""
        need_torch()
        return views_of(self.blueprint).torch_module()

    def _repr_svg_(self) -> str:
        return self.export("svg")


def _typed(classes: list[str]) -> np.ndarray[Any, Any]:
    if set(classes) == {"False", "True"}:
        return np.array(classes) == "True"
    try:
        numbers = [json.loads(name) for name in classes]
    except (ValueError, RecursionError):
        return np.array(classes, object)
    exact = all(type(own) in (int, float) and str(own) == name for own, name in zip(numbers, classes, strict=True))
    return np.array(numbers) if exact else np.array(classes, object)
