"""Checkpoints: the state of all islands as plain arrays. The folder keeps the newest two."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evo.front import Front
from evo.island import Island, empty_island
from evo.problem import Problem
from evo.species import Species
from genomes.genes import Genomes, concatenate
from genomes.validation import check_genomes
from hardware.errors import InputError
from runs.files import PARTIAL, read_arrays, write_arrays
from runs.layout import CHECKPOINTS, FORMAT

log = logging.getLogger("evocircuit")


class State(NamedTuple):
    """All islands at one generation, and the search time that it took."""

    islands: Sequence[Island]
    seconds: float

    @property
    def generation(self) -> int:
        """The generations that are done."""
        return self.islands[0].generation


def first_state(problem: Problem) -> State:
    """Return the state before the first generation."""
    return State([empty_island(problem, index) for index in range(problem.settings.islands)], 0.0)


def save_checkpoint(folder: Path, state: State) -> None:
    """Write a checkpoint, and only then remove all but the one before it."""
    groups, numbers = [], []
    for island in state.islands:
        nominees = concatenate([island.genomes.take([]), *island.nominees])
        groups += [island.genomes, nominees, island.front.genomes, island.emigrants, island.earlier_emigrants]
        numbers.append((island.score, *island.species, island.front.score, island.front.objectives.T))
    names = ("score", "species", "species_best", "species_gained", "front_score", "front_objectives")
    arrays = {
        "format": FORMAT,
        "generation": state.generation,
        "seconds": state.seconds,
        "gained": [island.gained for island in state.islands],
        "group_sizes": np.reshape([group.size for group in groups], (len(state.islands), -1)),
        "species_count": [len(island.species.best) for island in state.islands],
        **{name: np.concatenate(column) for name, column in zip(names, zip(*numbers, strict=True), strict=True)},
        **concatenate(groups)._asdict(),
    }
    write_arrays(folder / f"checkpoint-{state.generation:09d}.npz", arrays)
    for path in (*sorted(folder.glob(CHECKPOINTS))[:-2], *folder.glob(CHECKPOINTS + PARTIAL)):
        path.unlink()


def load_checkpoint(folder: Path, problem: Problem, set_aside: bool = False) -> State:
    """Return the newest state that is whole. With `set_aside`, newer damaged files are renamed."""
    damaged: dict[Path, InputError] = {}
    for path in sorted(folder.glob(CHECKPOINTS), reverse=True):
        try:
            state = _state(read_arrays(path), problem)
        except InputError as error:
            damaged[path] = error
            continue
        for broken, reason in damaged.items():
            log.warning(
                "%s is damaged, so the run falls back to generation %d. %s", broken.name, state.generation, reason
            )
            if set_aside:
                broken.replace(broken.with_suffix(".damaged"))
        return state
    if damaged:
        reasons = " ".join(f"{path.name}: {reason}" for path, reason in damaged.items())
        raise InputError(
            f"No checkpoint in {folder} can be used. Delete them to repeat the run from its start. {reasons}"
        )
    return first_state(problem)


def _state(arrays: dict[str, Any], problem: Problem) -> State:
    try:
        if arrays["format"] != FORMAT:
            raise InputError(f"It has format {arrays['format']}; this evocircuit reads format {FORMAT}.")
        generation, seconds = int(arrays["generation"]), float(arrays["seconds"])
        if generation < 1 or not 0 <= seconds < np.inf:
            raise InputError("Its generation or its time is out of range.")
        genomes = Genomes(*(arrays[name] for name in Genomes._fields))
        check_genomes(problem.family.schema, genomes)
        sizes = arrays["group_sizes"].reshape(problem.settings.islands, -1)
        groups = [genomes.take(own) for own in _cut(np.arange(genomes.size), sizes.ravel())]
        columns = zip(
            _cut(arrays["score"].astype(float), sizes[:, 0]),
            _cut(arrays["species"].astype(int), sizes[:, 0]),
            _cut(arrays["species_best"].astype(float), arrays["species_count"]),
            _cut(arrays["species_gained"].astype(int), arrays["species_count"]),
            _cut(arrays["front_score"].astype(float), sizes[:, 2]),
            _cut(arrays["front_objectives"].astype(float).reshape(-1, 1 + len(problem.family.costs)), sizes[:, 2]),
            arrays["gained"].astype(int).tolist(),
            strict=True,
        )
        islands = []
        for index, (score, member, best, species_gained, front_score, objectives, gained) in enumerate(columns):
            population, nominees, front, emigrants, earlier = groups[5 * index : 5 * index + 5]
            if population.size != problem.settings.island_size(index) or set(member) != set(range(len(best))):
                raise InputError("Its population does not fit the run's settings.")
            species, kept = Species(member, best, species_gained), Front(front, front_score, objectives.T)
            islands.append(
                Island(index, generation, population, score, species, (nominees,), kept, gained, emigrants, earlier)
            )
        return State(islands, seconds)
    except InputError:
        raise
    except (KeyError, ValueError, TypeError, IndexError) as error:
        raise InputError(f"Its arrays do not fit together ({error!r}).") from None


def _cut(array: Any, sizes: Any) -> list[Any]:
    if sizes.sum() != len(array) or (sizes < 0).any():
        raise ValueError("sizes do not add up")
    return np.split(array, sizes.cumsum()[:-1])
