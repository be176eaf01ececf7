"""The rules between islands: migration, when to stop, and the common front.

Islands form a ring. Emigrants spend one whole interval in transit, so an island can start its next step before
its neighbour has finished the current one, and the result is the same in any order of completion.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evo.front import Front, merge
from evo.island import LOGGED, Island, advance, current_front, empty_island
from evo.problem import Problem
from fitness.expression import Term
from fitness.goal import Goal
from genomes.genes import Genomes
from hardware.arrays import Floats


def next_stop(problem: Problem, generation: int) -> int:
    """Return the next generation at which islands take stock. No step runs past it."""
    every = problem.settings.migrate_every
    return generation - generation % every + every


def arrivals(problem: Problem, settled: Sequence[Island], island: Island) -> Genomes | None:
    """Return the migrants for an island's next step. `settled` is all islands, as far as it or one step behind."""
    if len(settled) == 1 or island.generation % problem.settings.migrate_every:
        return None
    neighbour = settled[island.index - 1]
    return neighbour.earlier_emigrants if neighbour.generation == island.generation else neighbour.emigrants


def patience_ends(problem: Problem, islands: Sequence[Island]) -> int:
    """Return the generation by which the fittest design of all will have stood for `patience` generations."""
    leader = max(islands, key=lambda island: (island.front.score.max(initial=-np.inf), -island.gained))
    return next_stop(problem, leader.gained + problem.settings.patience - 1)


def common_front(problem: Problem, islands: Sequence[Island]) -> Front:
    """Return what is worth keeping of all islands."""
    return merge([current_front(problem, island) for island in islands], problem.settings.front_size)


def common_log(logs: Sequence[Floats]) -> Floats:
    """Join the islands' logs of one step: counts add up, and the rest describes the best champion."""
    stacked = np.array(logs)
    leader = np.nan_to_num(stacked[:, :, LOGGED.index("fitness")], nan=-np.inf).argmax(axis=0)
    log: Floats = stacked[leader, np.arange(stacked.shape[1])]
    for name in ("species", "not_a_number"):
        log[:, LOGGED.index(name)] = stacked[:, :, LOGGED.index(name)].sum(axis=0)
    means = stacked[:, :, LOGGED.index("mean_fitness")]
    with np.errstate(invalid="ignore"):
        log[:, LOGGED.index("mean_fitness")] = np.nansum(means, axis=0) / np.isfinite(means).sum(axis=0)
    return log


def warm_up(problem: Problem) -> None:
    """Compile or load every kernel that the search will call, so that its clock counts only search."""
    settings = problem.settings.model_copy(update={"population": 2, "islands": 1, "migrate_every": 2})
    rows = problem.train.sample(1, problem.rng(0, 0))
    small = replace(problem, settings=settings, goal=Goal(Term("accuracy")), train=rows, choice=rows, founders=None)
    advance(replace(small, pointless=lambda: True), empty_island(small, 0), 2)
