"""How sensor readings become levels. A bin is a range of levels, so the simulator compares only small integers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hardware.arrays import Floats, Ints
from hardware.blocks import sample_blocks
from hardware.design import Feature
from hardware.lanes import SHORT_LANES
from hardware.short_lanes import short_array
from hardware.strict import Strict

TEXT_CUTS = (0.5,)
"""A text feature has level 1 where its column equals its text."""


class Column(Strict):
    """A feature, and the values at which its level goes up."""

    column: str
    equals: str | None = None
    fill: float | None = None
    cuts: tuple[float, ...]

    @property
    def feature(self) -> Feature:
        """What this column reads from a table."""
        return Feature(self.column, self.equals, self.fill)


class Rows(NamedTuple):
    """Labelled levels in blocks. Lanes past the last row have the level and the label -1, so nothing fires there."""

    levels: Ints  # (blocks, columns, SHORT_LANES)
    labels: Ints  # (blocks, SHORT_LANES)
    per_class: Ints  # (classes,) row counts

    def sample(self, count: int, rng: np.random.Generator) -> "Rows":
        """See `sample_blocks`."""
        return Rows(*sample_blocks(*self, count, rng))


def pack_rows(cuts: Sequence[Sequence[float]], values: Floats, labels: Ints, classes: int) -> Rows:
    """Arrange `values` (rows, columns) in blocks. A level is the number of its column's `cuts` at or below a value."""
    blocks = -(-len(values) // SHORT_LANES)
    rows = Rows(short_array(blocks, len(cuts)), short_array(blocks), np.bincount(labels, minlength=classes))
    padded = np.full((blocks, SHORT_LANES), -1, np.int16)
    for column, own in enumerate(cuts):
        padded.reshape(-1)[: len(values)] = np.searchsorted(own, values[:, column], side="right")
        rows.levels[:, column] = padded
    padded.reshape(-1)[: len(labels)] = labels
    rows.labels[:] = padded
    return rows


def equal_width_cuts(values: Floats, levels: int) -> list[float]:
    """Return the cuts that divide the range of a column into equal parts."""
    return [float(cut) for cut in np.unique(np.linspace(values.min(), values.max(), levels + 1)[1:-1])]


def quantile_cuts(values: Floats, levels: int) -> list[float]:
    """Return cuts between neighbouring values: all there are, or as many as give levels of equal size."""
    distinct, counts = np.unique(values, return_counts=True)
    below = np.arange(len(distinct) - 1)
    if len(distinct) > levels:
        shares = np.linspace(0, len(values), levels + 1)[1:-1]
        below = np.unique(np.minimum(counts.cumsum().searchsorted(shares), len(distinct) - 2))
    return [_short_number(float(distinct[at]), float(distinct[at + 1])) for at in below]


def _short_number(low: float, high: float) -> float:
    """Return a number of few digits near the middle of (low, high]."""
    middle = low / 2 + high / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 17))
    return next((cut for cut in rounded if low < cut <= high and abs(cut - middle) < high / 4 - low / 4), high)
