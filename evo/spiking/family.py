"""Spiking printed circuits, as the search sees them.

Refinement takes a generator as the smooth curve of its mean output under a steady input. That is nearly exact where a
crossbar reads only inputs, and rough where it reads spikes. Selection always runs the real thing.
"""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from evo.printed.circuitry import Circuitry
from evo.printed.moves import Moves
from evo.printed.refine import Refiner
from evo.printed.settings import REFINING, CircuitSettings
from evo.problem import Problem
from genomes.genes import Genomes
from genomes.printed import decode
from hardware.arrays import Floats, Ints
from hardware.design import Blueprint
from hardware.measurements import ACCURACY_TERMS, Measurements
from hardware.printed.circuits import Circuits
from hardware.printed.curves import SIGMOID
from hardware.printed.fitting.sweeps import fit_curve
from hardware.printed.forward import Rows
from hardware.printed.in_time import Series, pack_series
from hardware.printed.inputs import Input, input_volts
from hardware.printed.process import Process
from hardware.spiking.design import SpikingBlueprint
from hardware.spiking.fitting import responses
from hardware.spiking.generator import fitted
from hardware.spiking.simulate import Spiking, generator_process, measure
from hardware.strict import Strict


class SpikingSettings(CircuitSettings, Spiking):
    """Those of printed circuits, and the generator's."""


class SpikingFamily(Circuitry):
    """See `evo.family.Family`."""

    Settings: ClassVar[type[Strict]] = SpikingSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {
            **REFINING,
            "fitness": "accuracy - 0.00015*devices",
            "horizon": 50,
            "start_hidden": 1,
            "copies": 4,
            "sample_rows": 1024,
            "clip_share": 0.12,  # a generator has little gain, so the inputs must use all of their range
            "skip_moves": ["swap_circuit", "swap_outputs", "add_neurons"],
            "front_size": 20,
        }
    }
    sizes: ClassVar[tuple[str, ...]] = SpikingBlueprint.sizes
    terms: ClassVar[tuple[str, ...]] = (*ACCURACY_TERMS, "step_accuracy", "cross_entropy", *sizes)
    costs: ClassVar[tuple[str, ...]] = ("devices", "power_uw")
    rows_per_copy: ClassVar[int] = 256
    settings: SpikingSettings

    def __init__(self, settings: SpikingSettings, encoding: Any, classes: int) -> None:
        super().__init__(settings, [Input.checked(own, "encoding") for own in encoding], classes)
        self._exact = generator_process(settings, settings)

    def _process(self) -> Process:
        volts = np.linspace(0.4, 1, 61)
        means = responses(fitted(), volts[:, None].repeat(self.settings.steps, axis=1)).mean(axis=1, dtype=float)
        rest, swing, threshold, gain = fit_curve(SIGMOID, volts, means)[0].round(5)
        return generator_process(self.settings, self.settings, SIGMOID, (rest, swing, threshold, math.log(gain), 0))

    def pack(self, values: Floats, labels: Ints) -> Series:
        return pack_series(input_volts(self.inputs, values)[:, None], labels, self.schema.outputs, self.settings.steps)

    def measure(self, genomes: Genomes, rows: Series, rng: np.random.Generator, closely: bool = False) -> Measurements:
        return measure(
            self._exact, self.settings, fitted(), self.decode(genomes), rows, rng, *self.copies(rows, closely)
        )

    def decode(self, genomes: Genomes) -> Circuits:
        return decode(self._exact, self.schema, genomes, self._columns)

    def blueprint(self, genome: Genomes, header: Mapping[str, Any]) -> Blueprint:
        record = self.record(genome, header, self._exact)
        record["neurons"] = [
            {key: own[key] for key in ("name", "bias_ohm", "ground_ohm", "edges")} for own in record["neurons"]
        ]
        own = {
            "hardware": "spiking",
            "generator": fitted(),
            **self.settings.model_dump(include=set(Spiking.model_fields)),
        }
        return SpikingBlueprint.model_validate(record | own)

    def _moves(self, problem: Problem, balanced: bool, rng: np.random.Generator) -> Moves:
        assert isinstance(problem.train, Series)
        rows = Rows(problem.train.volts[:, 0], problem.train.labels, problem.train.per_class)
        refiner = Refiner(*self._refining(problem, rows, balanced, rng))
        return Moves(self._catalogue, refiner, problem.settings.max_hidden, self.settings.skip_moves, rng)


FAMILY = SpikingFamily
