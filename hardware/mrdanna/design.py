"""The design file of a mrDANNA network."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from hardware.arrays import Floats, Ints
from hardware.design import Blueprint, Feature, check_distinct
from hardware.errors import InputError, listed
from hardware.measurements import Measurements
from hardware.mrdanna.energy import EnergyModel, Task
from hardware.mrdanna.levels import TEXT_CUTS, Column, Rows, pack_rows
from hardware.mrdanna.networks import MAX_CYCLES, MAX_DELAY, MAX_FAN_IN, MAX_THRESHOLD, MAX_WEIGHT, NO_COLUMN, Networks
from hardware.mrdanna.simulate import measure, output_spikes
from hardware.strict import Strict

MAX_BINS = 64


class Bin(Strict):
    """An input neuron fires in cycle 0 when low <= x < high, or when a text column `equals` a value."""

    neuron: int
    column: str
    low: float | None = None
    high: float | None = None
    fill: float | None = None
    equals: str | None = None

    @model_validator(mode="after")
    def _is_numeric_or_text(self) -> Self:
        if self.equals is not None and (self.low, self.high) != (None, None):
            raise ValueError("an input has either 'equals', or a 'low' and a 'high'")
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise ValueError("an input's 'low' must be below its 'high'")
        return self

    @property
    def feature(self) -> Feature:
        """What this input reads from a table."""
        return Feature(self.column, self.equals, self.fill)

    def text(self, digits: str = ".6g") -> str:
        """Return the condition for people, with its numbers in this format."""
        if self.equals is not None:
            return self.feature.label
        if self.high is None:
            return f"any {self.column}" if self.low is None else f"{self.column}≥{self.low:{digits}}"
        return ("" if self.low is None else f"{self.low:{digits}}≤") + f"{self.column}<{self.high:{digits}}"


class Neuron(Strict):
    """An integrate-and-fire neuron."""

    id: int
    threshold: int = Field(ge=1, le=MAX_THRESHOLD)


class Synapse(Strict):
    """It delivers its weight `delay` cycles after its source fires."""

    source: int
    target: int
    weight: int = Field(ge=-MAX_WEIGHT, le=MAX_WEIGHT)
    delay: int = Field(ge=1, le=MAX_DELAY)


class MrdannaBlueprint(Blueprint):
    """All that is built, and what its energy is reckoned from."""

    sizes: ClassVar[tuple[str, ...]] = (
        *("synapses", "neurons", "cycles", "energy_nj"),
        *("cores", "fan_in", "paper_energy_nj", "energy_uj"),
    )

    hardware: Literal["mrdanna"] = "mrdanna"
    outputs: list[int]
    cycles: int = Field(ge=1, le=MAX_CYCLES)
    inputs: list[Bin]
    neurons: list[Neuron]
    synapses: list[Synapse]
    energy: EnergyModel = Field(default_factory=EnergyModel)
    task: Task = Field(default_factory=Task)

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        ids, inputs = [own.id for own in self.neurons], [own.neuron for own in self.inputs]
        pairs = [(own.source, own.target) for own in self.synapses]
        for what, entries in (("neurons", ids), ("inputs", inputs), ("outputs", self.outputs), ("synapses", pairs)):
            check_distinct(what, entries)
        if len(self.outputs) != len(self.classes):
            raise ValueError("'outputs' must name one neuron for each class.")
        if strays := {*inputs, *self.outputs, *itertools.chain(*pairs)} - set(ids):
            raise ValueError(f"The neuron(s) {listed(sorted(strays))} are used, but not listed under 'neurons'.")
        if max(Counter(target for _, target in pairs).values(), default=0) > MAX_FAN_IN:
            raise ValueError(f"A neuron has more than {MAX_FAN_IN} incoming synapses.")
        if max(Counter(own.feature for own in self.inputs).values(), default=0) > MAX_BINS:
            raise ValueError(f"A column has more than {MAX_BINS} bins.")
        return self

    def features(self) -> list[Feature]:
        return list(dict.fromkeys(entry.feature for entry in self.inputs))

    def scores(self, values: Floats) -> Floats:
        return output_spikes(self.network(), self.rows(values)).astype(float)

    def conditions_with(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        if asked := [name for name, value in changes.items() if value]:
            raise InputError(f"The model of mrDANNA is exact, so it has no {listed(asked)}.")
        return {}

    def measure(
        self, values: Floats, labels: Ints, changes: Mapping[str, Any], rng: np.random.Generator, copies: int
    ) -> Measurements:
        return measure(self.energy, self.task, self.network(), self.rows(values, labels))

    def stresses(self) -> Mapping[str, Sequence[float]]:
        return {}

    def describe(self) -> list[str]:
        label, votes = self.labels(), dict(zip(self.outputs, self.classes, strict=True))
        incoming: dict[int, list[str]] = {neuron: [] for neuron in self.outputs}
        for own in sorted(self.synapses, key=lambda own: own.delay):
            incoming.setdefault(own.target, []).append(f"{label[own.source]}: {own.weight:+d} after {own.delay}")
        lines = []
        for neuron in self.neurons:
            if neuron.id in incoming:
                role = f", votes {votes[neuron.id]!r}" if neuron.id in votes else ""
                sources = ", ".join(incoming[neuron.id]) or "nothing"
                lines.append(f"{label[neuron.id]} (threshold {neuron.threshold}{role}) <- {sources}")
        return lines

    def labels(self) -> dict[int, str]:
        """Return a name for each neuron: its bin, or else its number."""
        return {own.id: f"n{own.id}" for own in self.neurons} | {own.neuron: own.text() for own in self.inputs}

    def own_columns(self) -> list[Column]:
        """Return the features, cut at the edges of their bins."""
        edges: dict[Feature, set[float]] = {feature: set() for feature in self.features()}
        for own in self.inputs:
            edges[own.feature] |= {edge for edge in (own.low, own.high) if edge is not None}
        return [
            Column(**feature._asdict(), cuts=sorted(cuts) if feature.equals is None else TEXT_CUTS)
            for feature, cuts in edges.items()
        ]

    def rows(self, values: Floats, labels: Ints | None = None) -> Rows:
        """Return the rows as the simulator takes them."""
        labels = np.zeros(len(values), int) if labels is None else labels
        return pack_rows([own.cuts for own in self.own_columns()], values, labels, len(self.classes))

    def network(self, columns: Sequence[Column] | None = None) -> Networks:
        """Return the design as the simulator takes it, with the levels of `columns`, by default its own."""
        width = 2 if columns else 3  # another run may fill gaps otherwise
        columns = columns or self.own_columns()
        place = {own.feature[:width]: at for at, own in enumerate(columns)}
        number = {neuron.id: at for at, neuron in enumerate(self.neurons)}
        column, low, high = np.array([[NO_COLUMN], [0], [0]]).repeat(len(number), axis=1)
        for own in self.inputs:
            at, cuts = number[own.neuron], columns[place[own.feature[:width]]].cuts
            column[at] = place[own.feature[:width]]
            low[at] = own.equals is not None if own.low is None else 1 + np.searchsorted(cuts, own.low)
            high[at] = 1 + (len(cuts) if own.high is None else np.searchsorted(cuts, own.high))
        synapses = sorted((number[own.source], number[own.target], own.weight, own.delay) for own in self.synapses)
        source, target, weight, delay = np.array(synapses, int).reshape(-1, 4).T.copy()
        return Networks(
            neuron_start=np.array([0, len(number)]),
            threshold=np.array([neuron.threshold for neuron in self.neurons]),
            column=column,
            low=low,
            high=high,
            fan_in=np.bincount(target, minlength=len(number)),
            synapse_start=source.searchsorted(np.arange(len(number) + 1)),
            target=target,
            weight=weight,
            delay=delay,
            outputs=np.array([[number[neuron] for neuron in self.outputs]]),
            cycles=np.array([self.cycles]),
        )


BLUEPRINT = MrdannaBlueprint


def parts_record(network: Networks, columns: Sequence[Column]) -> dict[str, Any]:
    """Write a single network as the entries of a design file that list its parts."""
    inputs = []
    for neuron in np.flatnonzero(network.column != NO_COLUMN).tolist():
        own = columns[network.column[neuron]]
        edges = [None, *own.cuts, None]
        span = {"low": edges[network.low[neuron]], "high": edges[network.high[neuron]]} if own.equals is None else {}
        inputs.append({"neuron": neuron, **own.model_dump(exclude={"cuts"}, exclude_none=True), **span})
    synapses = np.column_stack([network.source(), network.target, network.weight, network.delay]).tolist()
    return {
        "outputs": network.outputs[0].tolist(),
        "cycles": int(network.cycles[0]),
        "inputs": inputs,
        "neurons": [{"id": at, "threshold": own} for at, own in enumerate(network.threshold.tolist())],
        "synapses": [dict(zip(Synapse.model_fields, own, strict=True)) for own in synapses],
    }
