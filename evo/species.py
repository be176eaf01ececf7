"""Speciation: genomes compete mostly with their like, which gives a new structure time to improve."""

from typing import NamedTuple

import numpy as np

from genomes.distance import distance
from genomes.genes import Genomes
from hardware.arrays import Floats, Ints
from hardware.kernels import kernel


class Species(NamedTuple):
    """The species of one island."""

    member: Ints  # (genomes,) the species of each
    best: Floats  # (species,) the best score so far
    gained: Ints  # (species,) the generation of that score


NO_SPECIES = Species(np.zeros(0, int), np.zeros(0), np.zeros(0, int))


def speciate(genomes: Genomes, inherited: Species, threshold: float, most: int, generation: int) -> Species:
    """Keep each genome in its parents' species if it is near enough, or else move it or found a new one.

    Genome s stands for the inherited species s. Once there are `most` species, no genome moves.
    """
    member, known = np.zeros(genomes.size, int), len(inherited.best)
    member[: len(inherited.member)] = inherited.member
    new = _assign(genomes, member, np.arange(max(most, known)), max(known, 1), threshold) - known
    return Species(
        member, np.append(inherited.best, [-np.inf] * new), np.append(inherited.gained, np.full(new, generation))
    )


@kernel
def _assign(genomes: Genomes, member: Ints, founder: Ints, count: int, threshold: float) -> int:
    for genome in range(count, len(member)):
        if count == len(founder):
            break
        home = member[genome]
        if distance(genomes, genome, founder[home]) <= threshold:
            continue
        species = 0
        while species < count and (species == home or distance(genomes, genome, founder[species]) > threshold):
            species += 1
        if species == count:
            founder[count] = genome
            count += 1
        member[genome] = species
    return count
