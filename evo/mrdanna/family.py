"""mrDANNA networks, as the search sees them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from pydantic import Field, model_validator

from evo.mrdanna.refine import Refiner
from evo.mrdanna.settings import PRESETS, MrdannaSettings
from evo.mrdanna.starts import random_network
from evo.problem import Problem
from evo.rounding import Rounding
from genomes.genes import Genomes, concatenate, unconnected
from genomes.mrdanna import LEVEL_LIMIT, TRAITS, Columns, decode, mrdanna_schema
from genomes.mrdanna_draft import Neurons, genome_of
from hardware.arrays import Floats, Ints
from hardware.design import Blueprint, Feature
from hardware.errors import InputError
from hardware.measurements import ACCURACY_TERMS, Measurements
from hardware.mrdanna.design import MrdannaBlueprint, parts_record
from hardware.mrdanna.energy import EnergyModel, Task
from hardware.mrdanna.levels import TEXT_CUTS, Column, Rows, equal_width_cuts, pack_rows, quantile_cuts
from hardware.mrdanna.simulate import measure
from hardware.strict import Strict

_EVOLVED_LEVELS = 48
_EXPLORERS = 0.25  # the share of children that are refined at a higher price, which fills the front


class _Encoding(Strict):
    columns: list[Column] = Field(min_length=1)
    training_rows: int = Field(ge=1)

    @model_validator(mode="after")
    def _fits_the_genes(self) -> "_Encoding":
        for own in self.columns:
            if len(own.cuts) >= LEVEL_LIMIT - 1 or (np.diff(own.cuts) <= 0).any():
                raise ValueError(f"Column {own.column!r} needs fewer than {LEVEL_LIMIT - 1} bin edges, in order.")
        return self


class Mrdanna:
    """See `evo.family.Family`."""

    Settings: ClassVar[type[Strict]] = MrdannaSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = PRESETS
    terms: ClassVar[tuple[str, ...]] = (*ACCURACY_TERMS, *MrdannaBlueprint.sizes)
    sizes: ClassVar[tuple[str, ...]] = MrdannaBlueprint.sizes
    costs: ClassVar[tuple[str, ...]] = ("synapses", "energy_nj")
    headroom: ClassVar[Mapping[str, float]] = dict.fromkeys(["energy_nj", "paper_energy_nj", "energy_uj"], 0.01)
    reads_series: ClassVar[bool] = False

    def __init__(self, settings: MrdannaSettings, encoding: Any, classes: int) -> None:
        known = _Encoding.checked(encoding, "encoding")
        self.settings, self.inputs, self.width = settings, known.columns, len(known.columns)
        is_text = np.array([own.equals is not None for own in self.inputs])
        start = np.concatenate([[0], np.where(is_text, 1, settings.bins).cumsum()])
        self.columns = Columns(start, is_text.astype(int), np.array([len(own.cuts) + 1 for own in self.inputs]))
        self.schema = mrdanna_schema(int(start[-1]), classes)
        spikes = len({own.column for own in self.inputs})
        self.task = Task(training_rows=known.training_rows, input_neurons=self.schema.inputs, input_spikes=spikes)

    @staticmethod
    def learn_encoding(
        settings: MrdannaSettings, features: Sequence[Feature], values: Floats, known: Sequence[Any]
    ) -> Any:
        given, columns = [own for design in known for own in design.own_columns()], []
        for feature, own in zip(features, values.T, strict=True):
            evolved = settings.edges == "evolved"
            cuts = set(quantile_cuts(own, _EVOLVED_LEVELS) if evolved else equal_width_cuts(own, settings.bins))
            cuts.update(*(column.cuts for column in given if column.feature[:2] == feature[:2]))
            columns.append({**feature._asdict(), "cuts": sorted(cuts) if feature.equals is None else TEXT_CUTS})
        return _Encoding.checked({"columns": columns, "training_rows": len(values)}).model_dump(mode="json")

    def pack(self, values: Floats, labels: Ints) -> Rows:
        return pack_rows([own.cuts for own in self.inputs], values, labels, self.schema.outputs)

    def smallest(self) -> Genomes:
        return unconnected(self.schema, 1, np.random.default_rng(0))

    def start(self, problem: Problem, count: int, rng: np.random.Generator) -> Genomes:
        if not self.settings.anneal_moves:
            hidden = min(self.settings.random_hidden, problem.settings.max_hidden)
            return concatenate([random_network(self.columns, self.schema.outputs, hidden, rng) for _ in range(count)])
        refiner = self._refiner(problem, False, rng)
        traits = rng.uniform([0, -1, 0.2, 0], [0, 0, 1, 1], (count, TRAITS))
        traits[:, 0] = 2 * ((np.arange(count) + rng.random(count)) / count) ** 2 - 1
        return concatenate([refiner.refine(self.smallest(), own, rng, effort=4) for own in traits])

    def improve(self, problem: Problem, children: Genomes, elites: int, rng: np.random.Generator) -> Genomes:
        if not self.settings.anneal_moves:
            return children
        refiner, refined = self._refiner(problem, problem.goal.balanced, rng), [children.take(range(elites))]
        for at in range(elites, children.size):
            traits = children.traits[at] + rng.normal(0, 0.25, TRAITS) * (rng.random(TRAITS) < 0.5)
            if rng.random() < _EXPLORERS:
                traits[:] = rng.uniform([traits[0].clip(-1, 1), -1, 0, -1], 1)
            refined.append(refiner.refine(children.take([at]), traits.clip(-1, 1), rng))
        return concatenate(refined)

    def measure(self, genomes: Genomes, rows: Rows, rng: np.random.Generator, closely: bool = False) -> Measurements:
        return measure(self.settings, self.task, decode(self.columns, self.settings.max_cycles, genomes), rows)

    def blueprint(self, genome: Genomes, header: Mapping[str, Any]) -> Blueprint:
        parts = parts_record(decode(self.columns, self.settings.max_cycles, genome), self.inputs)
        accounts = {"energy": self.settings.model_dump(include=set(EnergyModel.model_fields)), "task": self.task}
        return MrdannaBlueprint.model_validate({"format": 1, "hardware": "mrdanna", **header, **parts, **accounts})

    def genome(self, blueprint: MrdannaBlueprint) -> Genomes:
        if max(Counter(own.feature[:2] for own in blueprint.inputs).values(), default=0) > self.settings.bins:
            raise InputError(f"A design has a column with more bins than the setting `bins`, {self.settings.bins}.")
        if {own.neuron for own in blueprint.inputs} & set(blueprint.outputs):
            raise InputError("A run cannot start from a design in which an input neuron is also an output.")
        own = blueprint.network(self.inputs)
        neurons = Neurons(own.threshold, own.column, own.low, own.high, own.outputs[0])
        synapses = np.array([own.source(), own.target, own.weight, own.delay])
        return genome_of(neurons, synapses, self.columns, np.array([-0.5, -0.5, 0, 1]))

    @staticmethod
    def rounded(
        blueprint: Any, rounding: Rounding, rows: tuple[Floats, Ints] | None, budgets: Mapping[str, float]
    ) -> Blueprint:
        raise InputError("A mrDANNA network has no resistors to round.")

    def _refiner(self, problem: Problem, balanced: bool, rng: np.random.Generator) -> Refiner:
        rows, budgets = problem.train.sample(problem.settings.sample_rows, rng), problem.goal.limits()
        assert isinstance(rows, Rows)
        if self.settings.accounting == "built":
            as_nj = 1e3 * budgets.get("energy_uj", np.inf) / self.task.training_rows
            budgets["energy_nj"] = min(budgets.get("energy_nj", np.inf), as_nj)
        hidden = min(problem.settings.max_hidden, 100)
        return Refiner(self.settings, self.columns, rows, balanced, budgets, hidden)


FAMILY = Mrdanna
