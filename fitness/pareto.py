"""Pareto ranking. All objectives are minimised."""

import numpy as np

from hardware.arrays import Floats, Ints
from hardware.kernels import kernel


@kernel
def _sweep(objectives: Floats, kept: Ints) -> int:
    count = 0
    for design in range(objectives.shape[1]):
        beaten = False
        for at in range(count):
            beaten = True
            for values in objectives:
                beaten &= values[kept[at]] <= values[design]
            if beaten:
                kept[0], kept[at] = kept[at], kept[0]  # a design that beat one is likely to beat the next
                break
        if beaten:
            continue
        standing = 0
        for at in range(count):
            kept[standing], better_somewhere = kept[at], False
            for values in objectives:
                better_somewhere |= values[kept[at]] < values[design]
            standing += better_somewhere
        kept[standing], count = design, standing + 1
    return count


def non_dominated(objectives: Floats) -> Ints:
    """Return, in order, the designs of `objectives` (objectives, designs) that no other equals or beats in all.

    Of equal designs the first is kept.
    """
    kept = np.empty(objectives.shape[1], int)
    return np.sort(kept[: _sweep(np.ascontiguousarray(objectives), kept)])


def spread_out(objectives: Floats, count: int) -> Ints:
    """Choose at most `count` designs: the best in each objective, then whichever lies farthest from those chosen.

    Objectives count by rank, so that one outlier does not make all the rest look alike.
    """
    if objectives.shape[1] <= count:
        return np.arange(objectives.shape[1])
    ranks = np.array([np.searchsorted(np.sort(values), values) for values in objectives], float)
    chosen, gap = [], np.full(objectives.shape[1], np.inf)
    for turn in range(count):
        chosen.append(ranks[turn].argmin() if turn < len(ranks) else gap.argmax())
        gap = np.minimum(gap, ((ranks - ranks[:, chosen[-1], None]) ** 2).sum(axis=0))
    return np.unique(chosen)
