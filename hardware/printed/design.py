"""The design file of a printed circuit."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, PositiveFloat, model_validator

from hardware.arrays import Floats, Ints
from hardware.design import Blueprint, Feature, check_distinct
from hardware.errors import listed, unknown
from hardware.measurements import Measurements
from hardware.printed.circuits import BIAS, COSTS, FIRST_INPUT, GROUND, Circuits
from hardware.printed.curves import ACTIVATIONS, CIRCUITS, CLIPPED_RELU, ETAS, NEGATION, RELU, eta_count
from hardware.printed.effects import LIFETIME_DAYS, Conditions
from hardware.printed.forward import pack_rows
from hardware.printed.inputs import Input, input_volts
from hardware.printed.process import Process, ProcessChanges, process_of
from hardware.printed.process_file import Ohm
from hardware.printed.simulate import measure, output_volts
from hardware.printed.surrogate import characterise
from hardware.strict import Strict
from hardware.units import ohms

GROUND_NAME, BIAS_NAME = "0 V", "1 V"


def _names_no_file(given: Any) -> Any:
    if isinstance(given, dict) and isinstance(given.get("process"), str):
        raise ValueError("a design holds its process itself, and not the name of a file")
    return given


StoredProcess = Annotated[ProcessChanges, BeforeValidator(_names_no_file)]


class Resistor(NamedTuple):
    """Any resistor of a crossbar."""

    source: str
    ohm: float
    negated: bool


class Block(Strict):
    """A transistor circuit: its component values and its curve."""

    q: dict[str, PositiveFloat]
    eta: list[Annotated[float, Field(ge=-1e6, le=1e6)]]

    def own_resistors(self) -> dict[str, float]:
        """Return the ohms of r1, r2 and so on."""
        return {name.removesuffix("_ohm"): value for name, value in self.q.items() if name.endswith("_ohm")}

    def transistors(self) -> dict[str, tuple[float, float]]:
        """Return the width and length in metres of t1, t2 and so on."""
        return {f"t{name[1:-2]}": (own, self.q[f"l{name[1:]}"]) for name, own in self.q.items() if name[0] == "w"}


class Negation(Block):
    """The one negation circuit of a source."""

    source: str


class Edge(Strict):
    """A crossbar resistor from an input or a neuron."""

    source: str
    ohm: Ohm
    negated: bool


class Neuron(Block):
    """A crossbar and its activation circuit."""

    name: str
    circuit: str
    bias_ohm: Ohm | None
    ground_ohm: Ohm | None
    edges: list[Edge]

    @property
    def title(self) -> str:
        """What follows the crossbar, for people."""
        return self.circuit

    def filter_parts(self) -> tuple[float, float] | None:
        """Return the ohms and farads of an RC filter behind the neuron, in a family that has those."""
        return None

    def resistors(self) -> list[Resistor]:
        """Return the crossbar: ground, bias, and then the edges."""
        rails = ((GROUND_NAME, self.ground_ohm), (BIAS_NAME, self.bias_ohm))
        edges = [Resistor(own.source, own.ohm, own.negated) for own in self.edges]
        return [Resistor(rail, ohm, False) for rail, ohm in rails if ohm] + edges


class PrintedBlueprint(Blueprint):
    """All that is printed, the process that prints it and the conditions that it was designed for."""

    sizes: ClassVar[tuple[str, ...]] = COSTS

    hardware: Literal["printed"] = "printed"
    outputs: list[str]
    inputs: list[Input]
    negations: list[Negation]
    neurons: list[Neuron]
    conditions: Conditions = Field(default_factory=Conditions)
    process: StoredProcess = Field(default_factory=ProcessChanges)

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        names = [part.name for part in (*self.inputs, *self.neurons)]  # type: ignore[attr-defined]
        negated = [negation.source for negation in self.negations]
        if taken := set(names) & {GROUND_NAME, BIAS_NAME, *(f"not {name}" for name in negated)}:
            raise ValueError(f"No input or neuron can be called {listed(sorted(taken))}.")
        for what, found in (("names", names), ("negation circuits", negated), ("outputs", self.outputs)):
            check_distinct(what, found)
        if len(self.outputs) != len(self.classes) or not set(self.outputs) <= set(names[len(self.inputs) :]):
            raise ValueError("'outputs' must name one neuron for each class.")
        if strays := set(negated) - set(names):
            raise ValueError(f"Negation circuits read {listed(sorted(strays))}, which the design does not have.")
        earlier, process = set(names[: len(self.inputs)]), self.printing()
        for neuron in self.neurons:
            if neuron.circuit not in ACTIVATIONS:
                raise unknown("activation circuit", neuron.circuit, ACTIVATIONS)
            if not neuron.resistors():
                raise ValueError(f"Neuron {neuron.name!r} has no resistor.")
            for edge in neuron.edges:
                if edge.source not in earlier:
                    raise ValueError(f"Neuron {neuron.name!r} reads {edge.source!r}, which is not listed before it.")
                if edge.negated and edge.source not in negated:
                    raise ValueError(f"Neuron {neuron.name!r} negates {edge.source!r}, which has no negation circuit.")
            check_block(neuron, CIRCUITS.index(neuron.circuit), neuron.name, process)
            earlier.add(neuron.name)
        for negation in self.negations:
            check_block(negation, NEGATION, negation.source, process)
        return self

    def features(self) -> list[Feature]:
        return [entry.feature for entry in self.inputs]

    def scores(self, values: Floats) -> Floats:
        return output_volts(self.circuits(), self.rows(values, np.zeros(len(values), int)))

    def conditions_with(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        return Conditions.checked(self.conditions.model_dump() | dict(changes)).model_dump()

    def measure(
        self, values: Floats, labels: Ints, changes: Mapping[str, Any], rng: np.random.Generator, copies: int
    ) -> Measurements:
        return self.simulate(
            Conditions(**self.conditions_with(changes)), self.circuits(), self.rows(values, labels), rng, copies
        )

    def simulate(
        self, conditions: Conditions, circuits: Circuits, rows: Any, rng: np.random.Generator, copies: int
    ) -> Measurements:
        """Measure this design's `circuits`, or variants of them, on its `rows`."""
        return measure(self.printing(), conditions, circuits, rows, rng, copies)

    def printing(self) -> Process:
        """Return the process, as the kernels take it."""
        return process_of(self.process)

    def stresses(self) -> Mapping[str, Sequence[float]]:
        return {"variation": (0, 0.025, 0.05, 0.1, 0.15, 0.2), "age_days": (0, 1, 3, 7, 14, LIFETIME_DAYS)}

    def describe(self) -> list[str]:
        label = {entry.name: entry.feature.label for entry in self.inputs}
        votes = dict(zip(self.outputs, self.classes, strict=True))
        lines = []
        for neuron in self.neurons:
            role = f"votes {votes[neuron.name]!r}" if neuron.name in votes else "hidden"
            resistors = ", ".join(
                f"{'not ' * negated}{label.get(source, source)}: {ohms(ohm)}"
                for source, ohm, negated in neuron.resistors()
            )
            role += f", RC {1e3 * math.prod(parts):.3g} ms" if (parts := neuron.filter_parts()) else ""
            lines.append(f"{neuron.name} ({neuron.title}, {role}) <- {resistors}")
        return lines

    def circuits(self, inputs: Sequence[Input] | None = None) -> Circuits:
        """Return the design as the simulator takes it, with its inputs numbered as in `inputs`, by default its own."""
        features = [entry.feature[:2] for entry in (self.inputs if inputs is None else inputs)]
        number = {feature: FIRST_INPUT + at for at, feature in enumerate(features)}
        signal = {
            (entry.name, False): FIRST_INPUT + at if inputs is None else number[entry.feature[:2]]
            for at, entry in enumerate(self.inputs)
        }
        signal |= {(GROUND_NAME, False): GROUND, (BIAS_NAME, False): BIAS}
        negation_of = {negation.source: negation for negation in self.negations}
        nodes: list[tuple[int, Block, list[tuple[int, float]]]] = []

        def add(name: str, kind: int, block: Block, branches: list[tuple[int, float]]) -> None:
            signal[name, kind == NEGATION] = FIRST_INPUT + len(features) + len(nodes)
            nodes.append((kind, block, branches))

        for neuron in self.neurons:
            for edge in neuron.edges:
                if (edge.source, edge.negated) not in signal:
                    add(edge.source, NEGATION, negation_of[edge.source], [(signal[edge.source, False], 1.0)])
            branches = [(signal[source, negated], 1 / ohm) for source, ohm, negated in neuron.resistors()]
            add(neuron.name, CIRCUITS.index(neuron.circuit), neuron, branches)

        process = self.printing()
        kinds = np.array([kind for kind, _, _ in nodes])
        sizing = np.array([process.components[kind].sizing(block.q) for kind, block, _ in nodes], np.float32)
        nominal = characterise(process.parts.surrogates, kinds, sizing)
        eta = np.array([[*block.eta, 0][:ETAS] for _, block, _ in nodes], np.float32)
        offset = eta - nominal[:, :ETAS]
        nominal[:, :ETAS] = eta
        sources, siemens = zip(*(branch for _, _, branches in nodes for branch in branches), strict=True)
        return Circuits(
            inputs=len(features),
            node_start=np.array([0, len(nodes)]),
            kind=kinds,
            sizing=sizing,
            nominal=nominal,
            offset=offset,
            branch_start=np.cumsum([0, *(len(branches) for _, _, branches in nodes)]),
            source=np.array(sources, np.int32),
            siemens=np.array(siemens, np.float32),
            outputs=np.array([[signal[name, False] for name in self.outputs]]),
        )

    def rows(self, values: Floats, labels: Ints) -> Any:
        """Return the rows as the simulator takes them."""
        return pack_rows(input_volts(self.inputs, values), labels, len(self.classes))


BLUEPRINT = PrintedBlueprint


def check_block(block: Block, kind: int, name: str, process: Process) -> None:
    """Refuse a transistor circuit that the process could not simulate."""
    what, components = f"The {CIRCUITS[kind]} circuit of {name!r}", process.components[kind].ranges
    if not process.parts.available[kind]:
        raise ValueError(f"{what} is not one that the design's process has.")
    if set(block.q) != set(components):
        raise ValueError(f"{what} needs exactly these entries in 'q': {listed(components, most=12)}.")
    if len(block.eta) != eta_count(kind):
        raise ValueError(f"{what} needs {eta_count(kind)} numbers in 'eta'.")
    if (kind == CLIPPED_RELU and block.eta[3] <= block.eta[2]) or (kind == RELU and block.eta[4] <= 0):
        raise ValueError(f"{what} has an 'eta' that describes no curve.")
