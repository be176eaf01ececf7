"""Our genes, operators and kernels behind the genome interface of neat-python."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TextIO

import numpy as np

from evo.family import Family, family_class
from genomes.breeding import Rates, breed
from genomes.distance import distance_between
from genomes.genes import Genomes, concatenate, unconnected
from hardware.arrays import Floats
from hardware.design import Feature
from hardware.errors import InputError
from hardware.strict import Strict
from runs.config import from_neat
from runs.design import Design
from runs.settings import resolve


class _Shape(Strict):
    num_inputs: int
    num_outputs: int


@dataclass
class CircuitConfig:
    """What `config.genome_config` holds. neat-python adds attributes of its own."""

    given: Mapping[str, str]
    family: Family
    rates: Rates
    header: Mapping[str, Any]


class CircuitGenome:
    """A printed circuit for `neat.Population`. Its inputs are volts from 0 to 1, and it has an output per class.

    Its section of the config file takes the keys of [DefaultGenome], and those of our settings that concern the
    hardware. Genomes start unconnected and mutate as in the thesis, drawing on `random` like the rest of neat-python.
    """

    genes: Genomes

    def __init__(self, key: int) -> None:
        self.key = key
        self.fitness: float | None = None

    @classmethod
    def parse_config(cls, given: Mapping[str, str]) -> CircuitConfig:
        """Read the section, and log the keys that have no counterpart."""
        printed = family_class("printed")
        shape = _Shape.checked({key: given[key] for key in _Shape.model_fields if key in given}, "neat-python key")
        if shape.num_inputs < 1 or shape.num_outputs < 2:
            raise InputError("A circuit needs num_inputs of at least 1, and num_outputs of at least 2: one per class.")
        ours = {key: value for key, value in given.items() if key in printed.Settings.model_fields}
        theirs = {key: value for key, value in given.items() if key not in (*ours, *_Shape.model_fields)}
        settings = resolve({"preset": "thesis", **from_neat(theirs, without=["num_hidden"]), **ours})
        features = [Feature(f"x{at}") for at in range(shape.num_inputs)]
        encoding = printed.learn_encoding(settings.hardware, features, np.tile([[0.0], [1.0]], len(features)), [])
        header = {"classes": list(range(shape.num_outputs)), "columns": [feature.column for feature in features]}
        return CircuitConfig(
            given, printed(settings.hardware, encoding, shape.num_outputs), settings.search.rates, header
        )

    @classmethod
    def write_config(cls, file: TextIO, config: CircuitConfig) -> None:
        """Write the section as it was read."""
        file.writelines(f"{key} = {value}\n" for key, value in config.given.items())

    @classmethod
    def measure(cls, genomes: Iterable["CircuitGenome"], config: Any, volts: Any, labels: Any) -> dict[str, Floats]:
        """Return all fitness terms, with an entry per genome. This is far quicker than `activate` for each."""
        own, labels = _own(config), np.asarray(labels)
        volts = _checked_volts(volts, own)
        if labels.shape != (len(volts),) or not np.isin(labels, own.header["classes"]).all():
            raise InputError(f"The labels must be one class per row, from 0 to {len(own.header['classes']) - 1}.")
        genes = concatenate([genome.genes for genome in genomes])
        return own.family.measure(genes, own.family.pack(volts, labels.astype(int)), _rng())

    def configure_new(self, config: CircuitConfig) -> None:
        """Become a circuit that has only its outputs."""
        self.genes = unconnected(config.family.schema, 1, _rng())

    def configure_crossover(self, one: "CircuitGenome", two: "CircuitGenome", config: CircuitConfig) -> None:
        """Become the child of two genomes."""
        parents, fitter = concatenate([one.genes, two.genes]), np.array([int((two.fitness or 0) > (one.fitness or 0))])
        self.genes = breed(config.family.schema, parents, fitter, 1 - fitter, 1, config.rates, _rng())

    def mutate(self, config: CircuitConfig) -> None:
        """Change the structure and the values."""
        self.genes = breed(
            config.family.schema, self.genes, np.zeros(1, int), np.zeros(1, int), 0, config.rates, _rng()
        )

    def distance(self, other: "CircuitGenome", config: CircuitConfig) -> float:
        """Return a distance from 0 to 4."""
        return distance_between(concatenate([self.genes, other.genes]), 0, 1)

    def size(self) -> tuple[int, int]:
        """Return the number of nodes, and of enabled edges."""
        return len(self.genes.node_key), int(self.genes.edge_enabled.sum())

    def design(self, config: Any) -> Design:
        """Return what would be printed."""
        return Design(_own(config).family.blueprint(self.genes, _own(config).header))

    def activate(self, volts: Sequence[float] | Floats, config: Any) -> Floats:
        """Return the output volts for one row of inputs, or for many."""
        outputs = self.design(config).outputs(_checked_volts(np.atleast_2d(volts), _own(config)))
        return outputs if np.ndim(volts) == 2 else outputs[0]

    def __str__(self) -> str:
        return "Key: {}\nFitness: {}\nNodes: {}\nEdges: {}".format(self.key, self.fitness, *self.size())


def _rng() -> np.random.Generator:
    return np.random.default_rng(random.getrandbits(64))


def _own(config: Any) -> CircuitConfig:
    own: CircuitConfig = getattr(config, "genome_config", config)
    return own


def _checked_volts(volts: Any, config: CircuitConfig) -> Floats:
    rows, inputs = np.asarray(volts, float), config.family.width
    if rows.ndim != 2 or rows.shape[1] != inputs or not len(rows) or not ((rows >= -1e-6) & (rows <= 1 + 1e-6)).all():
        raise InputError(f"The inputs must be rows of {inputs} volts from 0 to 1. Scale them first.")
    return rows
