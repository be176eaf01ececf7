"""Many printed circuits as a few arrays, which is what the simulator takes."""

from typing import Any, NamedTuple

import numpy as np

from hardware.arrays import Floats, Ints
from hardware.kernels import inline, kernel
from hardware.printed.curves import NEGATION
from hardware.printed.process import Parts
from hardware.printed.surrogate import POWER

GROUND, BIAS, FIRST_INPUT = 0, 1, 2
"""A circuit's signals are numbered: 0 V, 1 V, the inputs, then its nodes."""


class Circuits(NamedTuple):
    """A node is a neuron or a negation circuit. Each circuit's nodes are listed sources first.

    A neuron's branches are the resistors of its crossbar. A negation circuit has one branch, which is a wire.
    """

    inputs: int
    node_start: Ints  # (circuits + 1,)
    kind: Ints  # (nodes,)
    sizing: Floats  # (nodes, SIZES)
    nominal: Floats  # (nodes, TARGETS): eta and watts
    offset: Floats  # (nodes, ETAS): how far a design file's eta lies from the surrogate's
    branch_start: Ints  # (nodes + 1,)
    source: Ints  # (branches,) signals
    siemens: Floats  # (branches,)
    outputs: Ints  # (circuits, classes) signals

    def largest(self) -> tuple[int, int]:
        """Return the most nodes and the most branches that any circuit has."""
        if len(self.outputs) == 1:
            return len(self.kind), len(self.source)
        first_branch = self.branch_start[self.node_start]
        nodes, branches = self.node_start[1:] - self.node_start[:-1], first_branch[1:] - first_branch[:-1]
        return int(nodes.max()), int(branches.max())

    def repeated(self, siemens: Floats) -> "Circuits":
        """Return a single circuit once for each row of conductances."""
        count, nodes, branches = len(siemens), len(self.kind), len(self.source)
        starts = self.branch_start[:-1] + branches * np.arange(count)[:, None]
        same: dict[str, Any] = {name: np.concatenate([getattr(self, name)] * count) for name in _SAME_IN_COPIES}
        return self._replace(
            node_start=nodes * np.arange(count + 1),
            branch_start=np.append(starts, count * branches),
            siemens=siemens.ravel(),
            **same,
        )


_SAME_IN_COPIES = ("kind", "sizing", "nominal", "offset", "source", "outputs")
COSTS = ("area_mm2", "power_uw", "load", "neurons", "negations", "synapses", "devices")
_AREA, _POWER, _LOAD, _NEURONS, _NEGATIONS, _SYNAPSES, _DEVICES = range(len(COSTS))


@inline
def output_ohm(parts: Parts, kind: int, sizing: Floats) -> float:
    """Return the resistor through which a circuit drives what follows it."""
    at = parts.output_size[kind]
    return float(parts.output_ohm[kind] * np.exp(sizing[at] / parts.sizing_per_log[kind, at]))


@kernel
def _count(parts: Parts, circuits: Circuits, costs: Floats, driven: Floats) -> None:
    for circuit in range(len(circuits.outputs)):
        first, last = circuits.node_start[circuit], circuits.node_start[circuit + 1]
        area, watts, load, negations, synapses, resistors, devices = 0.0, 0.0, 0.0, 0, 0, 0, 0
        for node in range(last - 1, first - 1, -1):
            kind, signal = circuits.kind[node], FIRST_INPUT + circuits.inputs + node - first
            area += parts.area_mm2[kind]
            watts += circuits.nominal[node, POWER]
            devices += parts.devices[kind]
            if driven[signal]:
                load = max(load, driven[signal] * output_ohm(parts, kind, circuits.sizing[node]))
                driven[signal] = 0
            if kind == NEGATION:
                negations += 1
                continue
            for branch in range(circuits.branch_start[node], circuits.branch_start[node + 1]):
                driven[circuits.source[branch]] += circuits.siemens[branch]
                synapses += circuits.source[branch] >= FIRST_INPUT
                resistors += 1
        costs[_AREA, circuit] = np.rint((area + resistors * parts.resistor_area_mm2) * 1e6) / 1e6
        costs[_POWER, circuit] = watts * 1e6
        costs[_LOAD, circuit] = load
        costs[_NEURONS, circuit] = last - first - negations
        costs[_NEGATIONS, circuit] = negations
        costs[_SYNAPSES, circuit] = synapses
        costs[_DEVICES, circuit] = devices + resistors


def count_costs(parts: Parts, circuits: Circuits) -> dict[str, Floats]:
    """Return each of `COSTS` per circuit. Power leaves out the crossbars, whose share depends on the rows."""
    costs = np.empty((len(COSTS), len(circuits.outputs)))
    _count(parts, circuits, costs, np.zeros(FIRST_INPUT + circuits.inputs + len(circuits.kind)))
    return dict(zip(COSTS, costs, strict=True))
