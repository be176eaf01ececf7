"""The designs worth keeping: the fittest, and the Pareto front of accuracy against the costs."""

from typing import NamedTuple

import numpy as np

from evo.problem import Problem
from fitness.goal import OVER_BUDGET
from fitness.pareto import non_dominated, spread_out
from genomes.genes import Genomes, concatenate
from hardware.arrays import Floats, Ints
from hardware.measurements import Measurements


class Front(NamedTuple):
    """Genomes as measured on the rows of choice, all under the same draws. The fittest is first."""

    genomes: Genomes
    score: Floats
    objectives: Floats  # (objectives, genomes)


def objectives_of(measurements: Measurements, costs: tuple[str, ...]) -> Floats:
    """Return what the front minimises, (objectives, designs)."""
    return np.array([-measurements["accuracy"], *(measurements[cost] for cost in costs)])


def fittest(score: Floats, objectives: Floats) -> int:
    """Return the design with the highest score. Ties go to the more accurate, then to the cheaper."""
    tied = np.flatnonzero(score == score.max())
    return int(tied[np.lexsort(objectives[::-1, tied])[0]])


def pareto_set(score: Floats, objectives: Floats, most: int) -> Ints:
    """Return up to `most` designs within budget that no other such design beats."""
    within = np.flatnonzero(score > OVER_BUDGET)
    front = within[non_dominated(objectives[:, within])]
    return front[spread_out(objectives[:, front], most)]


def worth_keeping(score: Floats, objectives: Floats, most: int) -> Ints:
    """Return the fittest design, then the others of the Pareto set."""
    best, front = fittest(score, objectives), pareto_set(score, objectives, most - 1)
    return np.concatenate([[best], front[front != best]])


def assess(problem: Problem, genomes: Genomes) -> Front:
    """Measure genomes so that they can be compared with those of any generation and island."""
    measurements = problem.family.measure(genomes, problem.choice, problem.rng(0, 0), closely=True)
    return Front(genomes, problem.goal.score(measurements), objectives_of(measurements, problem.family.costs))


def merge(fronts: list[Front], most: int) -> Front:
    """Return what is worth keeping of several fronts."""
    score, objectives = np.concatenate([own.score for own in fronts]), np.hstack([own.objectives for own in fronts])
    kept = worth_keeping(score, objectives, most)
    return Front(concatenate([own.genomes for own in fronts]).take(kept), score[kept], objectives[:, kept])
