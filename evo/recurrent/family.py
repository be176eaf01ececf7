"""Recurrent printed circuits, as the search sees them."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from evo.printed.circuitry import Circuitry
from evo.printed.moves import Moves
from evo.printed.settings import REFINING, CircuitSettings
from evo.problem import Problem
from evo.recurrent.refine import SeriesMoves, SeriesRefiner
from genomes.genes import Genomes
from hardware.arrays import Floats, Ints
from hardware.design import Blueprint, Feature
from hardware.errors import InputError
from hardware.measurements import ACCURACY_TERMS, Measurements
from hardware.printed.circuits import Circuits
from hardware.printed.curves import NEGATION
from hardware.printed.in_time import Series
from hardware.printed.inputs import learn_inputs
from hardware.printed.records import written
from hardware.recurrent.design import Channel, RecurrentBlueprint, channel_series
from hardware.recurrent.filters import FILTER, MAX_FARAD, MAX_OHM, parts_of, printable_numbers, steps_of
from hardware.recurrent.simulate import Sampling, measure
from hardware.series import channels_of
from hardware.strict import Strict

log = logging.getLogger("evocircuit")


class RecurrentSettings(CircuitSettings, Sampling):
    """Those of printed circuits, and the time scale."""


class Recurrent(Circuitry):
    """See `evo.family.Family`."""

    Settings: ClassVar[type[Strict]] = RecurrentSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {
            **REFINING,
            "fitness": "accuracy - 0.00015*devices",
            "max": {"devices": 80},
            "horizon": 50,
            "refine_steps": 600,
            "start_hidden": 6,
            "copies": 4,
            "sample_rows": 768,
            "clip_share": 0.001,
            "blur": 0.0,
            "front_size": 20,
        }
    }
    sizes: ClassVar[tuple[str, ...]] = RecurrentBlueprint.sizes
    terms: ClassVar[tuple[str, ...]] = (*ACCURACY_TERMS, "step_accuracy", "cross_entropy", *sizes)
    costs: ClassVar[tuple[str, ...]] = ("devices", "power_uw")
    reads_series: ClassVar[bool] = True
    own_genes: ClassVar[int] = 1
    rows_per_copy: ClassVar[int] = 256
    settings: RecurrentSettings

    def __init__(self, settings: RecurrentSettings, encoding: Any, classes: int) -> None:
        channels = [Channel.checked(own, "encoding") for own in encoding]
        super().__init__(settings, channels, classes)
        self._steps, self._printable = len(channels[0].columns), printable_numbers(settings.sample_period_s)
        self.width = sum(len(own.columns) for own in channels)

    @staticmethod
    def learn_encoding(
        settings: RecurrentSettings, features: Sequence[Feature], values: Floats, known: Sequence[Any]
    ) -> Any:
        channels, period = channels_of([own.column for own in features]), settings.sample_period_s
        steps, longest = len(features) // len(channels), MAX_OHM * MAX_FARAD
        if not printable_numbers(period)[1]:
            raise InputError(
                f"Printable filters, whose RC is at most {longest:g} s, cannot reach a sample period of {period:g} s."
            )
        if longest < steps * period / 4:
            reach = (
                "Printable filters remember %g s at most, or %.3g of the %d steps, and cannot reach slower patterns."
            )
            log.warning(reach, longest, longest / period, steps)
        by_channel = values.reshape(len(values), len(channels), steps).swapaxes(1, 2).reshape(-1, len(channels))
        given = {own.column: own for design in known for own in design.inputs}
        return [
            given.get(own.column, own).model_dump(exclude_none=True)
            | {"name": own.name, "columns": channels[own.column]}
            for own in learn_inputs([Feature(name) for name in channels], by_channel, settings.clip_share)
        ]

    def pack(self, values: Floats, labels: Ints) -> Series:
        return channel_series(self.inputs, self._steps, values, labels, self.schema.outputs)

    def measure(self, genomes: Genomes, rows: Series, rng: np.random.Generator, closely: bool = False) -> Measurements:
        return measure(
            self.process, self.settings, self.settings, self.decode(genomes), rows, rng, *self.copies(rows, closely)
        )

    def decode(self, genomes: Genomes) -> Circuits:
        circuits = super().decode(genomes)
        numbers = circuits.sizing[:, FILTER]
        numbers[:] = np.where(numbers > 0, numbers.clip(*self._printable), 0)
        return circuits

    def blueprint(self, genome: Genomes, header: Mapping[str, Any]) -> Blueprint:
        circuits, record = self.decode(genome), self.record(genome, header)
        for neuron, number in zip(
            record["neurons"], circuits.sizing[circuits.kind != NEGATION, FILTER].tolist(), strict=True
        ):
            ohm, farad = parts_of(float(steps_of(number)) * self.settings.sample_period_s)
            neuron["filter"] = {"r_ohm": written(ohm), "c_f": written(farad)} if number > 0 else None
        own = {
            "hardware": "recurrent",
            "steps": self._steps,
            **self.settings.model_dump(include=set(Sampling.model_fields)),
        }
        return RecurrentBlueprint.model_validate(record | own)

    def _moves(self, problem: Problem, balanced: bool, rng: np.random.Generator) -> Moves:
        area = self.settings.capacitor_area_mm2 + self.process.parts.resistor_area_mm2
        refiner = SeriesRefiner(
            *self._refining(problem, problem.train, balanced, rng), self._printable, self.settings.variation, area
        )
        return SeriesMoves(self._catalogue, refiner, problem.settings.max_hidden, self.settings.skip_moves, rng)


FAMILY = Recurrent
