"""Printed circuits, as the search sees them."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from evo.printed.circuitry import Circuitry
from evo.printed.moves import Moves
from evo.printed.refine import Refiner
from evo.printed.settings import PRESETS, PrintedSettings
from evo.problem import Problem
from genomes.genes import Genomes, concatenate
from genomes.printed_draft import draft_of_circuit
from hardware.arrays import Floats, Ints
from hardware.design import Blueprint
from hardware.measurements import ACCURACY_TERMS, Measurements
from hardware.printed.circuits import COSTS
from hardware.printed.design import PrintedBlueprint
from hardware.printed.forward import Rows, pack_rows
from hardware.printed.inputs import Input, input_volts
from hardware.printed.simulate import measure
from hardware.strict import Strict
from hardware.views import need_torch


class Printed(Circuitry):
    """See `evo.family.Family`."""

    Settings: ClassVar[type[Strict]] = PrintedSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = PRESETS
    terms: ClassVar[tuple[str, ...]] = (*ACCURACY_TERMS, "cross_entropy", *COSTS)
    sizes: ClassVar[tuple[str, ...]] = PrintedBlueprint.sizes
    costs: ClassVar[tuple[str, ...]] = ("area_mm2", "power_uw")
    settings: PrintedSettings

    def __init__(self, settings: PrintedSettings, encoding: Any, classes: int) -> None:
        super().__init__(settings, [Input.checked(own, "encoding") for own in encoding], classes)

    def pack(self, values: Floats, labels: Ints) -> Rows:
        return pack_rows(input_volts(self.inputs, values), labels, self.schema.outputs)

    def start(self, problem: Problem, count: int, rng: np.random.Generator) -> Genomes:
        return self._trained(problem, count, rng) if self.settings.epochs else super().start(problem, count, rng)

    def improve(self, problem: Problem, children: Genomes, elites: int, rng: np.random.Generator) -> Genomes:
        if self.settings.epochs and elites < children.size:
            return concatenate([children.take(range(elites)), self._trained(problem, children.size - elites, rng)])
        return super().improve(problem, children, elites, rng)

    def measure(self, genomes: Genomes, rows: Rows, rng: np.random.Generator, closely: bool = False) -> Measurements:
        return measure(self.process, self.settings, self.decode(genomes), rows, rng, *self.copies(rows, closely))

    def blueprint(self, genome: Genomes, header: Mapping[str, Any]) -> Blueprint:
        return PrintedBlueprint.model_validate(self.record(genome, header))

    def _trained(self, problem: Problem, count: int, rng: np.random.Generator) -> Genomes:
        need_torch()
        from evo.gradient.population import trained  # noqa: PLC0415 (torch is optional)

        given = []
        if (founders := problem.founders) is not None:
            first = range(min(founders.size, problem.settings.island_size(0) // 2))
            given = [draft_of_circuit(self.decode(founders.take([at])), self.schema.traits) for at in first]
        return self._genomes(trained(problem, self.settings, self.process, given, count, rng))

    def _moves(self, problem: Problem, balanced: bool, rng: np.random.Generator) -> Moves:
        refiner = Refiner(*self._refining(problem, problem.train, balanced, rng))
        return Moves(self._catalogue, refiner, problem.settings.max_hidden, self.settings.skip_moves, rng)


FAMILY = Printed
