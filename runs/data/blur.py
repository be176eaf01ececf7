"""Blur a small training set, so that a search cannot bend a boundary around single rows."""

import numpy as np

from hardware.arrays import Bools, Floats, Ints

_ROWS = 2048
_LEVELS = 12


def continuous_columns(values: Floats) -> Bools:
    """Mark the columns with many levels. In the others, new rows will fall on the levels already seen."""
    return np.asarray(np.count_nonzero(np.diff(np.sort(values, axis=0), axis=0), axis=0) >= _LEVELS)


def blurred(values: Floats, labels: Ints, strength: float, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """Repeat the rows with noise on each continuous column. Large sets come back as they are.

    At 100 rows the noise is `strength` times the column's spread within a class, and it shrinks with the root of
    the row count.
    """
    continuous = len(labels) < _ROWS and continuous_columns(values)
    if not strength or not np.any(continuous):
        return values, labels
    # Outliers would make the spread, and so the noise, far too large for all other rows.
    tamed = np.clip(values, *np.quantile(values, [0.01, 0.99], axis=0, method="nearest"))
    for label in np.unique(labels):
        tamed[labels == label] -= tamed[labels == label].mean(axis=0)
    spread = continuous * tamed.std(axis=0) * strength * np.sqrt(100 / len(labels))
    chosen = rng.permutation(len(labels) * -(-_ROWS // len(labels))) % len(labels)
    return values[chosen] + spread * rng.standard_normal((len(chosen), values.shape[1])), labels[chosen]
