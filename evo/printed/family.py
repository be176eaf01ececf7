"""Printed circuits, as the search sees them."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from evo.printed.catalogue import Catalogue
from evo.printed.moves import Moves
from evo.printed.refine import Refiner
from evo.printed.rounding import rounded
from evo.printed.settings import PRESETS, PrintedSettings
from evo.printed.starts import bare_draft, first_draft
from evo.problem import Problem
from genomes.genes import Genomes, concatenate, unconnected
from genomes.printed import decode, printed_schema, sizing_columns
from genomes.printed_draft import Draft, draft_of_circuit, draft_of_genome, genome_of_draft
from hardware.arrays import Floats, Ints
from hardware.design import Blueprint, Feature
from hardware.errors import InputError
from hardware.lanes import LANES
from hardware.measurements import ACCURACY_TERMS, Measurements
from hardware.printed.circuits import COSTS
from hardware.printed.design import PrintedBlueprint, parts_record
from hardware.printed.effects import Conditions, draw
from hardware.printed.forward import Rows, pack_rows
from hardware.printed.inputs import Input, input_volts, learn_inputs
from hardware.printed.process import process_of
from hardware.printed.simulate import measure
from hardware.strict import Strict
from hardware.views import need_torch

_REFINEMENT_SLOTS = 257  # draws per copy, which each gradient step deals to the parts in another way


class _Encoding(Strict):
    inputs: list[Input]


class Printed:
    """See `evo.family.Family`."""

    Settings: ClassVar[type[Strict]] = PrintedSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = PRESETS
    terms: ClassVar[tuple[str, ...]] = (*ACCURACY_TERMS, "cross_entropy", *COSTS)
    sizes: ClassVar[tuple[str, ...]] = PrintedBlueprint.sizes
    costs: ClassVar[tuple[str, ...]] = ("area_mm2", "power_uw")
    headroom: ClassVar[Mapping[str, float]] = {"power_uw": 0.03}

    def __init__(self, settings: PrintedSettings, encoding: Any, classes: int) -> None:
        self.settings, self.process = settings, process_of(settings)
        self.inputs = _Encoding.checked({"inputs": encoding}, "encoding").inputs
        self.schema = printed_schema(self.process, len(self.inputs), classes)
        self._columns, self._catalogue = sizing_columns(self.process), Catalogue(self.process.parts)

    @staticmethod
    def learn_encoding(
        settings: PrintedSettings, features: Sequence[Feature], values: Floats, known: Sequence[Any]
    ) -> Any:
        given = {own.feature[:2]: own for design in known for own in design.inputs}
        inputs = learn_inputs(features, values, settings.clip_share)
        return [given.get(own.feature[:2], own).model_dump(exclude_none=True) | {"name": own.name} for own in inputs]

    def pack(self, values: Floats, labels: Ints) -> Rows:
        return pack_rows(input_volts(self.inputs, values), labels, self.schema.outputs)

    def smallest(self) -> Genomes:
        kinds = np.flatnonzero(self.process.parts.available[: self.schema.kinds]).tolist()
        return self._genomes([bare_draft(self.schema, self.process.parts, kind) for kind in kinds])

    def start(self, problem: Problem, count: int, rng: np.random.Generator) -> Genomes:
        if self.settings.epochs:
            return self._trained(problem, count, rng)
        if not self.settings.refine_steps:
            return unconnected(self.schema, count, rng)
        moves, widths = (
            self._moves(problem, False, rng),
            np.rint(self.settings.start_hidden * np.linspace(0, 1, count) ** 2),
        )
        return self._genomes([first_draft(self.schema, moves, int(hidden)) for hidden in widths])

    def improve(self, problem: Problem, children: Genomes, elites: int, rng: np.random.Generator) -> Genomes:
        if self.settings.epochs and elites < children.size:
            return concatenate([children.take(range(elites)), self._trained(problem, children.size - elites, rng)])
        if not self.settings.refine_steps or elites == children.size:
            return children
        moves = self._moves(problem, problem.goal.balanced, rng)
        drafts = [
            draft_of_genome(children, at, self.schema.inputs, self._columns) for at in range(elites, children.size)
        ]
        for draft in drafts:
            moves.vary(draft)
            moves.refiner.refine(draft, rng)
        return concatenate([children.take(range(elites)), self._genomes(drafts)])

    def measure(self, genomes: Genomes, rows: Rows, rng: np.random.Generator, closely: bool = False) -> Measurements:
        copies = self.settings.copies * (8 if self.settings.faults else 1) * (4 if closely else 1)
        return measure(self.process, self.settings, decode(self.process, self.schema, genomes), rows, rng, copies)

    def blueprint(self, genome: Genomes, header: Mapping[str, Any]) -> Blueprint:
        parts = parts_record(decode(self.process, self.schema, genome), self.process, self.inputs)
        conditions = self.settings.model_dump(include=set(Conditions.model_fields))
        process = self.settings.for_design()
        record = {"format": 1, "hardware": "printed", **header, **parts, "conditions": conditions, "process": process}
        return PrintedBlueprint.model_validate(record)

    def genome(self, blueprint: PrintedBlueprint) -> Genomes:
        if blueprint.process.process != self.settings.process:
            raise InputError("A design to start from has another printing process. Give the same one with --process.")
        return self._genomes([draft_of_circuit(blueprint.circuits(self.inputs), self.schema.traits)])

    rounded = staticmethod(rounded)

    def _genomes(self, drafts: list[Draft]) -> Genomes:
        return concatenate([genome_of_draft(draft, self._columns) for draft in drafts])

    def _trained(self, problem: Problem, count: int, rng: np.random.Generator) -> Genomes:
        need_torch()
        from evo.gradient.population import trained  # noqa: PLC0415 (torch is optional)

        founders, given = problem.founders, []
        for at in range(0 if founders is None else min(founders.size, problem.settings.island_size(0) // 2)):
            assert founders is not None
            given.append(draft_of_circuit(decode(self.process, self.schema, founders.take([at])), self.schema.traits))
        return self._genomes(trained(problem, self.settings, self.process, given, count, rng))

    def _moves(self, problem: Problem, balanced: bool, rng: np.random.Generator) -> Moves:
        settings, rows = self.settings, problem.train
        assert isinstance(rows, Rows)
        # A row stays in its lane, and a lane has one age per batch, so aging needs several batches.
        draws = draw(settings, self.process.aging, rng, LANES * (4 if settings.aging else 1), _REFINEMENT_SLOTS)
        weight = np.ones(self.schema.outputs, np.float32)
        if balanced:
            weight[:] = rows.per_class.mean() / np.maximum(rows.per_class, 1)
        budgets = problem.goal.limits()
        refiner = Refiner(self.process.parts, rows, draws, settings.margin, weight, settings.refine_steps, budgets)
        return Moves(self._catalogue, refiner, problem.settings.max_hidden, settings.skip_moves, rng)


FAMILY = Printed
