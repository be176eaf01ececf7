"""Labelled rows in blocks of lanes. Lanes past the last row have the label -1."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hardware.arrays import Ints


def sample_blocks(
    values: NDArray[Any], labels: NDArray[Any], per_class: Ints, count: int, rng: np.random.Generator
) -> tuple[NDArray[Any], NDArray[Any], Ints]:
    """Return the same three for a random stretch of about `count` rows: a fair sample, if they were shuffled."""
    blocks = -(-count // labels.shape[1])
    if blocks >= len(labels):
        return values, labels, per_class
    start = rng.integers(len(labels) - blocks + 1)
    values, labels = values[start : start + blocks], labels[start : start + blocks]
    return values, labels, np.bincount(labels[labels >= 0].astype(int), minlength=len(per_class))
