"""What the search needs from a hardware family. Each has a class `FAMILY` in `evo/<family>/family.py`."""

import importlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

import numpy as np

from evo.rounding import Rounding
from genomes.genes import Genomes, Schema
from hardware.arrays import Floats, Ints
from hardware.design import Blueprint, Feature, family_names
from hardware.errors import unknown
from hardware.measurements import Measurements
from hardware.strict import Strict

if TYPE_CHECKING:
    from evo.problem import Problem


class Rows(Protocol):
    """Labelled rows, in the form that a family's simulator takes."""

    def sample(self, count: int, rng: np.random.Generator) -> Self:
        """Return about `count` of the rows, or all if there are no more."""


class Family(Protocol):
    """A family, set up for one run."""

    Settings: ClassVar[type[Strict]]
    presets: ClassVar[Mapping[str, Mapping[str, Any]]]
    """Settings by preset name, `default` among them. Each gives a `fitness`, which may be a function of `Settings`."""
    terms: ClassVar[tuple[str, ...]]
    """The measurements that a fitness can name."""
    sizes: ClassVar[tuple[str, ...]]
    """Those of the terms that say what a design takes to build and to run."""
    costs: ClassVar[tuple[str, ...]]
    """Those of the sizes that the Pareto front weighs against accuracy."""
    headroom: ClassVar[Mapping[str, float]]
    """For sizes that depend on the rows, the share of a budget that is kept free for rows not seen."""
    reads_series: ClassVar[bool]
    """Whether the columns of the data are the samples of series, channel by channel."""
    schema: Schema
    width: int
    """The columns of the values that `pack` takes."""

    def __init__(self, settings: Any, encoding: Any, classes: int) -> None: ...

    @staticmethod
    def learn_encoding(settings: Any, features: Sequence[Feature], values: Floats, known: Sequence[Any]) -> Any:
        """Return, as JSON, how values become inputs: as in the `known` designs, or else from these training rows."""

    def pack(self, values: Floats, labels: Ints) -> Any:
        """Return `Rows`."""

    def smallest(self) -> Genomes:
        """Return a few genomes among which each of `sizes` takes the least value that any design can have."""

    def start(self, problem: "Problem", count: int, rng: np.random.Generator) -> Genomes:
        """Return the genomes that an island begins with. They must not depend on the fitness."""

    def improve(self, problem: "Problem", children: Genomes, elites: int, rng: np.random.Generator) -> Genomes:
        """Return the children after any local search. The first `elites` stay as they are."""

    def measure(self, genomes: Genomes, rows: Any, rng: np.random.Generator, closely: bool = False) -> Measurements:
        """Measure all genomes under the same random draws; more of them if `closely`."""

    def blueprint(self, genome: Genomes, header: Mapping[str, Any]) -> Blueprint:
        """Return the design of a single genome. `header` holds the entries that all design files share."""

    def genome(self, blueprint: Any) -> Genomes:
        """Return a genome that decodes to a design."""

    @staticmethod
    def rounded(
        blueprint: Any, rounding: Rounding, rows: tuple[Floats, Ints] | None, budgets: Mapping[str, float]
    ) -> Blueprint:
        """Return a design with its resistors rounded, and repaired within the budgets on any values and labels."""


def family_class(hardware: str) -> type[Family]:
    """Look a family up by name."""
    if hardware not in family_names():
        raise unknown("hardware", hardware, family_names())
    family: type[Family] = importlib.import_module(f"evo.{hardware}.family").FAMILY
    return family
