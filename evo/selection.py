"""Decide which species live on, how many children each has, and by which parents.

Only the order of the scores counts, so their scale and sign do not matter.
"""

from typing import NamedTuple

import numpy as np

from evo.settings import SearchSettings
from evo.species import Species
from hardware.arrays import Floats, Ints


class Pairing(NamedTuple):
    """The parents of each child. Elites come first, led by the champion of each species."""

    fitter: Ints
    other: Ints
    elites: int
    species: Species


def select(
    score: Floats, species: Species, generation: int, children: int, settings: SearchSettings, rng: np.random.Generator
) -> Pairing:
    """Pair parents for exactly this many children. Of equal scores, the earlier genome is the fitter."""
    order = ranking(score)
    ranked_species = species.member[order]
    # Members by species, and within one from the best down.
    ranks = ranked_species.astype(np.int16).argsort(kind="stable")
    sizes = np.bincount(ranked_species, minlength=len(species.best))
    first = sizes.cumsum() - sizes
    top = score[order[ranks[first]]]
    best, gained = np.maximum(top, species.best), np.where(top > species.best, generation, species.gained)

    by_champion = ranks[first].argsort()
    protected = np.arange(len(sizes)) < settings.protected_species
    alive = by_champion[protected | (generation - gained[by_champion] < settings.stagnation)][: max(children // 2, 1)]
    merit = (len(score) - np.add.reduceat(ranks, first) / sizes)[alive]
    quota = 1 + np.diff(np.rint(merit.cumsum() * ((children - len(alive)) / merit.sum())), prepend=0).astype(int)

    sizes, first, labels = sizes[alive], first[alive], np.arange(len(alive))
    elites = np.minimum(np.minimum(sizes, settings.elites), np.maximum(quota // 2, 1))
    elite_place, elite_species = np.nonzero(np.arange(elites.max())[:, None] < elites)
    child_species = labels.repeat(quota - elites)
    draws = rng.random((3, len(child_species)))
    if settings.tournament > 1:
        draws[:2] = 1 - (1 - draws[:2]) ** (1 / settings.tournament)  # the best of that many uniform ranks
    one, two = (draws[:2] * np.minimum(sizes, settings.parents)[child_species]).astype(int)
    two = np.where(draws[2] < settings.crossover, two, one)
    member = np.concatenate([elite_species, child_species])
    fitter, other = (
        order[ranks[first[member] + np.concatenate([elite_place, place])]]
        for place in (np.minimum(one, two), np.maximum(one, two))
    )
    return Pairing(fitter, other, len(elite_species), Species(member, best[alive], gained[alive]))


def ranking(score: Floats) -> Ints:
    """Return the genomes from the best to the worst."""
    return (-score).argsort(kind="stable")
