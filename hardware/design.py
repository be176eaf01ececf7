"""What the designs of all hardware families have in common."""

import importlib
import pkgutil
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field, field_validator

from hardware.arrays import Floats, Ints
from hardware.errors import InputError, listed, unknown
from hardware.measurements import Measurements
from hardware.strict import Strict

FORMAT = 1
MAX_CLASSES = 200


class Feature(NamedTuple):
    """One number per row: a numeric column, or 1 where a text column `equals` a value and 0 elsewhere."""

    column: str
    equals: str | None = None
    fill: float | None = None  # stands in for a missing number

    @property
    def label(self) -> str:
        """The same, for people."""
        return self.column if self.equals is None else f"{self.column}={self.equals}"


def check_distinct(what: str, entries: Iterable[object]) -> None:
    """Refuse a design that lists a part twice."""
    if repeats := [entry for entry, count in Counter(entries).items() if count > 1]:
        raise ValueError(f"These {what} occur more than once: {listed(repeats)}.")


class Blueprint(Strict):
    """The contents of a design file. Each family subclasses it in `hardware/<family>/design.py`, as `BLUEPRINT`."""

    sizes: ClassVar[tuple[str, ...]]
    """The measurements that say what a design takes to build and to run, the most telling first."""

    reads_series: ClassVar[bool] = False

    format: Literal[1] = 1
    hardware: str
    classes: list[str] = Field(min_length=2, max_length=MAX_CLASSES)
    target: str | None = None
    columns: list[str] = Field(default=[])  # of the training table, in order: what those of a plain array mean
    categories: dict[str, list[str]] = Field(default={})  # the texts that its text columns held

    @field_validator("classes", mode="before")
    @classmethod
    def _distinct_text(cls, classes: Any) -> Any:
        if not isinstance(classes, list):
            return classes
        if len({str(name) for name in classes}) < len(classes):
            raise ValueError(f"classes repeat: {listed(classes)}")
        return [str(name) for name in classes]

    @property
    def effort(self) -> int:
        """About how many times longer a row takes to simulate than in a circuit that knows no time."""
        return 1

    @abstractmethod
    def features(self) -> list[Feature]:
        """Return what the design reads. The columns of `values` below are in this order."""

    @abstractmethod
    def scores(self, values: Floats) -> Floats:
        """Return the outputs as designed, (rows, classes). The largest wins."""

    @abstractmethod
    def measure(
        self, values: Floats, labels: Ints, changes: Mapping[str, Any], rng: np.random.Generator, copies: int
    ) -> Measurements:
        """Measure the design under the conditions that it was made for, with some `changes`."""

    @abstractmethod
    def conditions_with(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Return the conditions that `measure` applies."""

    @abstractmethod
    def stresses(self) -> Mapping[str, Sequence[float]]:
        """Return the conditions that wear the accuracy down, each with values worth showing."""

    @abstractmethod
    def describe(self) -> list[str]:
        """Return a line of text for each part."""


def family_names() -> list[str]:
    """Return the hardware families, which are the subpackages here."""
    return [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.ispkg]


def read_blueprint(record: object) -> Blueprint:
    """Check the JSON of a design file, so that no kernel sees a broken one."""
    if not isinstance(record, dict) or "hardware" not in record or "format" not in record:
        raise InputError("This is not a design file: it needs the keys 'format' and 'hardware'.")
    if record["format"] != FORMAT:
        raise InputError(f"The design has format {record['format']!r}; this evocircuit reads format {FORMAT}.")
    if record["hardware"] not in family_names():
        raise unknown("hardware", record["hardware"], family_names())
    model: type[Blueprint] = importlib.import_module(f"hardware.{record['hardware']}.design").BLUEPRINT
    return model.checked(record, "design entry")
