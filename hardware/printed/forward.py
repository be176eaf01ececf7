"""The forward pass: input volts to node volts, a block of `LANES` rows at a time."""

from typing import NamedTuple

import numpy as np

from hardware.arrays import Floats, Ints
from hardware.blocks import sample_blocks
from hardware.kernels import inline, subroutine
from hardware.lanes import LANES, Lanes, lane_array, load, spread, store
from hardware.printed.circuits import BIAS, FIRST_INPUT, Circuits
from hardware.printed.curves import Eta, curve
from hardware.random import pick


class Rows(NamedTuple):
    """Labelled input voltages in blocks. Lanes past the last row have the label -1."""

    volts: Floats  # (blocks, inputs, LANES)
    labels: Floats  # (blocks, LANES)
    per_class: Ints  # (classes,) row counts

    def sample(self, count: int, rng: np.random.Generator) -> "Rows":
        """See `sample_blocks`."""
        return Rows(*sample_blocks(*self, count, rng))


class Signals(NamedTuple):
    """Room for one circuit's voltages on a few blocks of rows."""

    volts: Floats  # (blocks, signals, LANES)
    crossbar: Floats  # (blocks, nodes, LANES)


def pack_rows(volts: Floats, labels: Ints, classes: int) -> Rows:
    """Arrange `volts` (rows, inputs) and their labels in blocks."""
    blocks, inputs = -(-len(volts) // LANES), volts.shape[1]
    rows = Rows(lane_array(blocks, inputs), lane_array(blocks), np.bincount(labels, minlength=classes))
    padded = np.zeros((blocks * LANES, inputs), np.float32)
    padded[: len(volts)] = volts
    rows.volts[:] = padded.reshape(blocks, LANES, inputs).swapaxes(1, 2)
    rows.labels[:] = -1
    rows.labels.reshape(-1)[: len(labels)] = labels
    return rows


def blank_signals(blocks: int, inputs: int, nodes: int) -> Signals:
    """Make room for a circuit of up to this many nodes."""
    signals = Signals(lane_array(blocks, FIRST_INPUT + inputs + nodes), lane_array(blocks, nodes))
    signals.volts[:, BIAS] = 1
    return signals


@subroutine
def feed(rows: Rows, block: int, noise: Floats, key: int, signals: Signals, into: int) -> None:
    """Put one block of rows on the inputs, each times a noise factor if there are any."""
    inputs = rows.volts.shape[1]
    for column in range(inputs):
        volts = load(rows.volts, block, column)
        if len(noise):
            volts *= load(noise, pick(key, block * inputs + column, len(noise)))
        store(volts, signals.volts, into, FIRST_INPUT + column)


@inline
def eta_of(eta: Floats, node: int) -> Eta:
    """Return one node's curve parameters."""
    return load(eta, node, 0), load(eta, node, 1), load(eta, node, 2), load(eta, node, 3), load(eta, node, 4)


@inline
def forward(circuits: Circuits, circuit: int, weight: Floats, eta: Floats, signals: Signals, blocks: int) -> None:
    """V = curve(Σ weight·V_source) for each node, on the first `blocks` blocks of `signals`.

    `weight` (branches,) and `eta` (nodes, TARGETS) are the circuit's own. With a last axis of `LANES` they
    give each lane another printed copy.
    """
    for own in range(circuits.node_start[circuit + 1] - circuits.node_start[circuit]):
        forward_node(circuits, circuit, own, weight, eta, signals, blocks)


@inline
def forward_node(
    circuits: Circuits, circuit: int, own: int, weight: Floats, eta: Floats, signals: Signals, blocks: int
) -> None:
    """`forward`, for one of the circuit's nodes."""
    kind, own_eta = circuits.kind[circuits.node_start[circuit] + own], eta_of(eta, own)
    sources, shares = crossbar_of(circuits, circuit, own, weight)
    for block in range(blocks):
        crossbar = mix(sources, shares, signals, block, own)
        store(curve(kind, own_eta, crossbar), signals.volts, block, FIRST_INPUT + circuits.inputs + own)


@inline
def crossbar_of(circuits: Circuits, circuit: int, own: int, weight: Floats) -> tuple[Ints, Floats]:
    """Return the sources and the weights of one of the circuit's nodes."""
    first = circuits.node_start[circuit]
    start, stop = circuits.branch_start[first + own], circuits.branch_start[first + own + 1]
    return circuits.source[start:stop], weight[start - circuits.branch_start[first] :]


@inline
def mix(sources: Ints, weight: Floats, signals: Signals, block: int, own: int) -> Lanes:
    """Set and return Vz = Σ weight·V_source, for a node's crossbar."""
    crossbar = spread(0.0)
    for at in range(len(sources)):
        crossbar += load(weight, at) * load(signals.volts, block, sources[at])
    store(crossbar, signals.crossbar, block, own)
    return crossbar


@inline
def weigh(circuits: Circuits, circuit: int, weight: Floats) -> None:
    """Fill `weight` with each branch's share of its crossbar's conductance, as designed."""
    base = circuits.branch_start[circuits.node_start[circuit]]
    for node in range(circuits.node_start[circuit], circuits.node_start[circuit + 1]):
        siemens = circuits.siemens[circuits.branch_start[node] : circuits.branch_start[node + 1]]
        whole = 0.0
        for at in range(len(siemens)):
            whole += siemens[at]
        for at in range(len(siemens)):
            weight[circuits.branch_start[node] - base + at] = siemens[at] / whole
