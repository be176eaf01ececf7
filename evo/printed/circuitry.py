"""What the families of printed circuits have in common, as the search sees them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from evo.printed.catalogue import Catalogue
from evo.printed.moves import Moves
from evo.printed.refine import class_weights
from evo.printed.rounding import rounded
from evo.printed.settings import CircuitSettings
from evo.printed.starts import bare_draft, first_draft
from evo.problem import Problem
from genomes.genes import Genomes, concatenate, unconnected
from genomes.printed import decode, printed_schema, sizing_columns
from genomes.printed_draft import Draft, draft_of_circuit, draft_of_genome, genome_of_draft
from hardware.arrays import Floats
from hardware.design import Feature
from hardware.errors import InputError
from hardware.lanes import LANES
from hardware.printed.circuits import Circuits
from hardware.printed.design import PrintedBlueprint
from hardware.printed.effects import Conditions, Draws, draw
from hardware.printed.inputs import Input, learn_inputs
from hardware.printed.process import Parts, Process, process_of
from hardware.printed.records import parts_record

_REFINEMENT_SLOTS = 257  # draws per copy, which each gradient step deals to the parts in another way


class Circuitry:
    """Part of `evo.family.Family`. A family adds its rows, its simulator, its design file and its `_moves`."""

    headroom: ClassVar[Mapping[str, float]] = {"power_uw": 0.03}
    reads_series: ClassVar[bool] = False
    own_genes: ClassVar[int] = 0
    """Values that each neuron has beside those of `printed`."""
    rows_per_copy: ClassVar[int] = 1024
    """The fewest rows on which the search judges a printed copy, if it has that many."""

    def __init__(self, settings: CircuitSettings, inputs: Sequence[Input], classes: int) -> None:
        self.settings, self.inputs, self.width = settings, inputs, len(inputs)
        self.process = self._process()
        self.schema = printed_schema(self.process, len(inputs), classes, self.own_genes)
        self._columns, self._catalogue = sizing_columns(self.process), Catalogue(self.process.parts)

    @staticmethod
    def learn_encoding(settings: Any, features: Sequence[Feature], values: Floats, known: Sequence[Any]) -> Any:
        given = {own.feature[:2]: own for design in known for own in design.inputs}
        inputs = learn_inputs(features, values, settings.clip_share)
        return [given.get(own.feature[:2], own).model_dump(exclude_none=True) | {"name": own.name} for own in inputs]

    rounded = staticmethod(rounded)

    def smallest(self) -> Genomes:
        kinds = np.flatnonzero(self.process.parts.available[: self.schema.kinds]).tolist()
        return self._genomes([bare_draft(self.schema, self.own_genes, self.process.parts, kind) for kind in kinds])

    def start(self, problem: Problem, count: int, rng: np.random.Generator) -> Genomes:
        if not self.settings.refine_steps:
            return unconnected(self.schema, count, rng)
        moves = self._moves(problem, False, rng)
        widths = np.rint(self.settings.start_hidden * np.linspace(0, 1, count) ** 2)
        return self._genomes([first_draft(self.schema, self.own_genes, moves, int(hidden)) for hidden in widths])

    def improve(self, problem: Problem, children: Genomes, elites: int, rng: np.random.Generator) -> Genomes:
        if not self.settings.refine_steps or elites == children.size:
            return children
        moves, available = self._moves(problem, problem.goal.balanced, rng), self.process.parts.available
        drafts = [
            draft_of_genome(children, at, self.schema.inputs, self._columns) for at in range(elites, children.size)
        ]
        for draft in drafts:
            draft.kind[~available[draft.kind]] = available.argmax()
            moves.vary(draft)
            moves.refiner.refine(draft, rng)
        return concatenate([children.take(range(elites)), self._genomes(drafts)])

    def genome(self, blueprint: PrintedBlueprint) -> Genomes:
        if blueprint.process.process != self.settings.process:
            raise InputError("A design to start from has another printing process. Give the same one with --process.")
        return self._genomes([draft_of_circuit(blueprint.circuits(self.inputs), self.schema.traits)])

    def decode(self, genomes: Genomes) -> Circuits:
        """Return what would be printed."""
        return decode(self.process, self.schema, genomes)

    def copies(self, rows: Any, closely: bool) -> tuple[int, int]:
        """Return how many printed copies score a genome, and in how many turns they share the rows.

        Copies differ more than large samples of rows do, so there each copy needs to see only a part.
        """
        copies = self.settings.copies * (8 if self.settings.faults else 1) * (4 if closely else 1)
        parts = max(int(rows.per_class.sum()) // self.rows_per_copy, 1)
        return copies, math.gcd(copies, LANES, 1 << parts.bit_length() - 1)

    def record(self, genome: Genomes, header: Mapping[str, Any], process: Process | None = None) -> dict[str, Any]:
        """Return the entries of a single genome's design file, as `printed` has them."""
        parts = parts_record(self.decode(genome), process or self.process, self.inputs)
        conditions = self.settings.model_dump(include=set(Conditions.model_fields))
        made = {"conditions": conditions, "process": self.settings.for_design()}
        return {"format": 1, "hardware": "printed", **header, **parts, **made}

    def _process(self) -> Process:
        return process_of(self.settings)

    def _genomes(self, drafts: list[Draft]) -> Genomes:
        return concatenate([genome_of_draft(draft, self._columns) for draft in drafts])

    def _moves(self, problem: Problem, balanced: bool, rng: np.random.Generator) -> Moves:
        raise NotImplementedError

    def _refining(
        self, problem: Problem, rows: Any, balanced: bool, rng: np.random.Generator
    ) -> tuple[Parts, Any, Draws, float, Floats, int, Mapping[str, float]]:
        """Return the arguments of a `Refiner`."""
        settings = self.settings
        # A row stays in its lane, and a lane has one age per batch, so aging needs several batches.
        draws = draw(settings, self.process.aging, rng, LANES * (4 if settings.aging else 1), _REFINEMENT_SLOTS)
        weight = class_weights(rows.per_class, balanced)
        return self.process.parts, rows, draws, settings.margin, weight, settings.refine_steps, problem.goal.limits()
