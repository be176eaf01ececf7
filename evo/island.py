"""An island holds the whole state of one population, and `advance` is a pure function of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from evo.front import Front, assess, merge, objectives_of, worth_keeping
from evo.problem import Problem
from evo.selection import ranking, select
from evo.species import NO_SPECIES, Species, speciate
from fitness.goal import OVER_BUDGET
from genomes.breeding import breed
from genomes.genes import Genomes, blank, concatenate
from hardware.arrays import Floats

LOGGED = ("fitness", "mean_fitness", "species", "not_a_number", "accuracy")
"""The first columns of a step's log. The champion's costs follow."""


@dataclass(frozen=True)
class Island:
    """A population after some generations. At each multiple of `migrate_every` it takes stock."""

    index: int
    generation: int
    genomes: Genomes
    score: Floats  # on training rows
    species: Species
    nominees: tuple[Genomes, ...]  # the best of each generation since it last took stock
    front: Front
    gained: int  # the generation at which the front's fittest last improved
    emigrants: Genomes  # chosen when it last took stock
    earlier_emigrants: Genomes  # and the time before


class Step(NamedTuple):
    """An island after a few more generations, with a row of `log` for each."""

    island: Island
    log: Floats


def empty_island(problem: Problem, index: int) -> Island:
    """Return an island before its first generation."""
    nobody = blank(problem.family.schema, 0, 0, 0)
    front = Front(nobody, np.zeros(0), np.zeros((1 + len(problem.family.costs), 0)))
    return Island(index, 0, nobody, np.zeros(0), NO_SPECIES, (), front, 0, nobody, nobody)


def advance(
    problem: Problem, island: Island, until: int, arrivals: Genomes | None = None, cancelled: Callable[[], bool] = bool
) -> Step:
    """Run up to generation `until`. Any `arrivals` take the place of children in the first of them."""
    log = []
    while island.generation < until and not cancelled():
        island, row = _generation(problem, island, arrivals)
        log.append(row)
        arrivals = None
        if island.generation % problem.settings.migrate_every == 0:
            island = _take_stock(problem, island)
    return Step(island, np.array(log))


def current_front(problem: Problem, island: Island) -> Front:
    """Return the island's front with its nominees considered."""
    if not any(genomes.size for genomes in island.nominees):
        return island.front
    return merge([island.front, assess(problem, concatenate(island.nominees))], problem.settings.front_size)


def _generation(problem: Problem, island: Island, arrivals: Genomes | None) -> tuple[Island, list[float]]:
    family, settings, generation = problem.family, problem.settings, island.generation + 1
    rng = problem.rng(island.index, generation)
    if island.generation:
        genomes, inherited, elites = _children(problem, island, arrivals, rng)
    else:
        genomes, inherited, elites = _founders(problem, island.index, rng), NO_SPECIES, 0
    measurements = family.measure(genomes, problem.train.sample(settings.sample_rows, rng), rng)
    score, objectives = problem.goal.score(measurements), objectives_of(measurements, family.costs)
    if score.max() == -np.inf and not island.generation:
        raise problem.goal.no_number(measurements)
    most = max(min(settings.max_species, genomes.size // 2), 1)
    species = speciate(genomes, inherited, settings.species_threshold, most, generation)
    best = worth_keeping(score, objectives, settings.front_size)
    nominees = (*island.nominees, genomes.take(best[best >= elites]))

    champion, within = best[0], score[score > OVER_BUDGET]
    fitness = (within.max(), within.mean()) if len(within) else (np.nan, np.nan)
    accuracy, *costs = objectives[:, champion]
    row: list[Any] = [*fitness, len(species.best), np.count_nonzero(score == -np.inf), -accuracy, *costs]
    return replace(island, generation=generation, genomes=genomes, score=score, species=species, nominees=nominees), row


def _founders(problem: Problem, index: int, rng: np.random.Generator) -> Genomes:
    """Deal any given founders out to the islands in turn, and fill up with new genomes."""
    family, size, given = problem.family, problem.settings.island_size(index), problem.founders
    dealt = [] if given is None else [given.take(np.arange(given.size)[index :: problem.settings.islands][:size])]
    if missing := size - sum(genomes.size for genomes in dealt):
        dealt.append(family.start(problem, missing, rng))
    return concatenate(dealt)


def _children(
    problem: Problem, island: Island, arrivals: Genomes | None, rng: np.random.Generator
) -> tuple[Genomes, Species, int]:
    family, settings, size = problem.family, problem.settings, island.genomes.size
    guests = 0 if arrivals is None else min(arrivals.size, size // 2)
    pairs = select(island.score, island.species, island.generation, size - guests, settings, rng)
    children = breed(family.schema, island.genomes, pairs.fitter, pairs.other, pairs.elites, settings.rates, rng)
    children = family.improve(problem, children, pairs.elites, rng)
    if arrivals is not None and guests:
        children = concatenate([children, arrivals.take(range(guests))])
    return children, pairs.species, pairs.elites


def _take_stock(problem: Problem, island: Island) -> Island:
    front = current_front(problem, island)
    improved = not len(island.front.score) or front.score[0] > island.front.score[0]
    return replace(
        island,
        nominees=(),
        front=front,
        gained=island.generation if improved else island.gained,
        emigrants=island.genomes.take(ranking(island.score)[: problem.settings.migrants]),
        earlier_emigrants=island.emigrants,
    )
