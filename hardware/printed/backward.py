"""The backward pass: from the gradient of a loss by the node volts to its gradient by the values to print."""

from typing import NamedTuple

import numpy as np

from hardware.arrays import Floats
from hardware.kernels import inline, subroutine
from hardware.lanes import lane_array, load, spread, store, total
from hardware.printed.circuits import FIRST_INPUT, Circuits
from hardware.printed.copies import Copies
from hardware.printed.curves import ETAS, NEGATION, curve_slopes, has_gain
from hardware.printed.forward import Signals, eta_of
from hardware.printed.surrogate import GAIN, SIZES, Surrogates, pull_back


class Gradient(NamedTuple):
    """The derivatives of a loss for one circuit."""

    volts: Floats  # (blocks, nodes, LANES)
    crossbar: Floats  # (blocks, LANES), of the node at hand
    eta: Floats  # (ETAS, LANES), likewise
    sizing: Floats  # (nodes, SIZES)
    siemens: Floats  # (branches,)


def blank_gradient(blocks: int, nodes: int, branches: int, sizes: int = SIZES) -> Gradient:
    """Make room for the gradient of one circuit."""
    by_value = np.zeros((nodes, sizes), np.float32), np.zeros(branches, np.float32)
    return Gradient(lane_array(blocks, nodes), lane_array(blocks), lane_array(ETAS), *by_value)


@inline
def _through_curve(kind: int, node: int, copies: Copies, signals: Signals, gradient: Gradient) -> None:
    """Carry a node's gradient back to its crossbar voltage and its eta."""
    eta, zero = eta_of(copies.eta, node), spread(0.0)
    one, two, three, four, five = zero, zero, zero, zero, zero
    for block in range(len(signals.volts)):
        above = load(gradient.volts, block, node)
        slope, by_eta = curve_slopes(kind, eta, load(signals.crossbar, block, node))
        store(above * slope, gradient.crossbar, block)
        one, two, three = one + above * by_eta[0], two + above * by_eta[1], three + above * by_eta[2]
        four, five = four + above * by_eta[3], five + above * by_eta[4]
    for entry, value in enumerate((one, two, three, four * eta[GAIN] if has_gain(kind) else four, five)):
        store(value * load(copies.healthy, node), gradient.eta, entry)


@subroutine
def backward(surrogates: Surrogates, circuit: Circuits, copies: Copies, signals: Signals, gradient: Gradient) -> None:
    """Fill in `gradient` for a single circuit, after `forward`. Its `volts` hold the loss's own derivatives.

    Vz = Σ g·V / Σ g gives dVz/dg = (V - Vz) / Σ g, and dVz/dV is the branch's weight.
    """
    for node in range(len(circuit.kind) - 1, -1, -1):
        backward_node(surrogates, circuit, node, copies, signals, gradient)


@inline
def backward_node(
    surrogates: Surrogates, circuit: Circuits, node: int, copies: Copies, signals: Signals, gradient: Gradient
) -> None:
    """`backward`, for one node, once all later ones are done."""
    first_node, blocks = FIRST_INPUT + circuit.inputs, len(signals.volts)
    kind = circuit.kind[node]
    _through_curve(kind, node, copies, signals, gradient)
    pull_back(surrogates, kind, copies.sizing[node], gradient.eta, gradient.sizing[node])
    middle = spread(0.0)
    for block in range(blocks):
        middle += load(gradient.crossbar, block) * load(signals.crossbar, block, node)
    for branch in range(circuit.branch_start[node], circuit.branch_start[node + 1]):
        source, pull = circuit.source[branch], -middle
        for block in range(blocks):
            pull += load(gradient.crossbar, block) * load(signals.volts, block, source)
        scale = load(copies.factor, branch) * load(copies.per_siemens, node)
        gradient.siemens[branch] = 0.0 if kind == NEGATION else total(pull * scale)
        if source >= first_node and circuit.siemens[branch] > 0:
            weight, behind = load(copies.weight, branch), source - first_node
            for block in range(blocks):
                passed = load(gradient.volts, block, behind) + weight * load(gradient.crossbar, block)
                store(passed, gradient.volts, block, behind)
