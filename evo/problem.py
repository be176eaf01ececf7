"""All that stays fixed during a search."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evo.family import Family, Rows
from evo.settings import SearchSettings
from fitness.goal import Goal
from genomes.genes import Genomes


@dataclass(frozen=True, eq=False)
class Problem:
    """A worker needs this once per run. It holds no test rows."""

    family: Family
    settings: SearchSettings
    goal: Goal
    train: Rows
    choice: Rows  # the rows on which designs are chosen for the front
    founders: Genomes | None = None  # from another run, to start from
    pointless: Callable[[], bool] = bool  # whether a generation's result will be thrown away, so it may end early

    def rng(self, island: int, generation: int) -> np.random.Generator:
        """Return the random numbers of one generation. Those of generation 0 are for measuring the front."""
        return np.random.default_rng((self.settings.seed, island, generation))
