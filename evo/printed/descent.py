"""Adam on one circuit's conductances and sizings. Each step sees other rows and other printed copies."""

from typing import NamedTuple

import numpy as np

from hardware.arrays import Floats
from hardware.kernels import inline, kernel, subroutine
from hardware.lanes import lane_array, load, spread, store, total
from hardware.printed.backward import Gradient, backward, blank_gradient
from hardware.printed.circuits import FIRST_INPUT, Circuits, output_ohm
from hardware.printed.copies import Copies, blank_copies, print_copies
from hardware.printed.curves import NEGATION
from hardware.printed.effects import Draws
from hardware.printed.forward import Rows, Signals, blank_signals, feed, forward
from hardware.printed.process import Parts
from hardware.printed.support import keep_backed
from hardware.printed.surrogate import SIZES
from hardware.random import pick

_MOMENTUM, _MEMORY = 0.9, 0.98


class Loss(NamedTuple):
    """(1 - p**leniency) / leniency, which is -log p at 0, where p is the right class's softmax share."""

    margin: float  # volts taken off the right output first
    gain: float  # logits per volt
    leniency: float  # how soon a row that stays wrong is given up
    class_weight: Floats


class Plan(NamedTuple):
    """One stretch of descent."""

    steps: int
    first_rate: float  # the step in a sizing or a crossbar, at the start and the end
    last_rate: float
    floor: float  # no conductance falls below this share of its crossbar's largest
    max_load: float  # weak conductances rise, and so all resistances, until no load is above this
    sparsity: float  # the price of a resistor, in units of the loss
    loss: Loss


class Workshop(NamedTuple):
    """Room to find one circuit's gradient on a batch of rows."""

    copies: Copies
    signals: Signals
    labels: Floats  # (blocks, LANES)
    gradient: Gradient


def workshop(circuit: Circuits, blocks: int) -> Workshop:
    """Make room for a single circuit and this many blocks of rows."""
    nodes, branches = len(circuit.kind), len(circuit.source)
    signals = blank_signals(blocks, circuit.inputs, nodes)
    gradient = blank_gradient(blocks, nodes, branches, circuit.sizing.shape[1])
    return Workshop(blank_copies(nodes, branches), signals, lane_array(blocks), gradient)


def descend(parts: Parts, circuit: Circuits, rows: Rows, draws: Draws, plan: Plan, shop: Workshop, key: int) -> None:
    """Improve a single circuit in place. Each crossbar's conductances end up with a sum of 1."""
    moments = np.zeros((2, len(circuit.source) + circuit.sizing.size), np.float32)
    _descend(parts, circuit, rows, draws, plan, shop, moments, np.zeros((2, len(circuit.kind))), key)


def load_floors(parts: Parts, circuit: Circuits, max_load: float) -> Floats:
    """Return, by node, the least share of its crossbar that a resistor may have if no load is to pass `max_load`."""
    floors = np.zeros((2, len(circuit.kind)))
    _load_floors(parts, circuit, max_load, floors)
    return floors[0]


@kernel
def _load_floors(parts: Parts, circuit: Circuits, max_load: float, room: Floats) -> None:
    """A crossbar's weakest resistor gets the least printable conductance, so a branch draws min·weight/floor."""
    floors, needed, first_node = room[0], room[1], FIRST_INPUT + circuit.inputs
    for node in range(len(circuit.kind)):
        needed[node] = 0
    for node in range(len(circuit.kind) - 1, -1, -1):
        kind = circuit.kind[node]
        needed[node] *= output_ohm(parts, kind, circuit.sizing[node]) * parts.min_siemens / max_load
        for branch in range(circuit.branch_start[node], circuit.branch_start[node + 1]):
            if kind != NEGATION and circuit.source[branch] >= first_node:
                needed[circuit.source[branch] - first_node] += circuit.siemens[branch]
    for node in range(len(circuit.kind)):
        floors[node] = 0
        for branch in range(circuit.branch_start[node], circuit.branch_start[node + 1]):
            if circuit.source[branch] >= first_node and circuit.siemens[branch] > 0:
                floors[node] = max(floors[node], needed[circuit.source[branch] - first_node])


@kernel
def find_gradient(
    parts: Parts, circuit: Circuits, rows: Rows, draws: Draws, loss: Loss, shop: Workshop, key: int
) -> None:
    """Fill `shop` for a batch of rows, with each lane on its own printed copy. `key` picks rows and copies."""
    blocks, (batches, slots, _) = len(shop.labels), draws.conductance.shape
    start, stride = pick(key, 0, len(rows.labels)), 1 + pick(key, 1, len(rows.labels) // blocks)
    for block in range(blocks):
        chosen = (start + block * stride) % len(rows.labels)
        feed(rows, chosen, draws.noise, key + 1, shop.signals, block)
        store(load(rows.labels, chosen), shop.labels, block)
    print_copies(parts, circuit, 0, draws, pick(key, 2, batches), pick(key, 3, slots), shop.copies)
    forward(circuit, 0, shop.copies.weight, shop.copies.eta, shop.signals, blocks)
    loss_gradient(circuit, loss, shop)
    backward(parts.surrogates, circuit, shop.copies, shop.signals, shop.gradient)


@subroutine
def loss_gradient(circuit: Circuits, loss: Loss, shop: Workshop) -> None:
    """Set the gradient of the mean loss by each node's volts."""
    outputs, by_volts, first_node = circuit.outputs[0], shop.gradient.volts, FIRST_INPUT + circuit.inputs
    counted = spread(0.0)
    for block in range(len(shop.labels)):
        counted += load(shop.labels, block) >= 0
    per_row = loss.gain / total(counted)
    for block in range(len(shop.labels)):
        label, top, mass, own, weight = load(shop.labels, block), spread(-10.0), spread(0.0), spread(1e-20), spread(0.0)
        for node in range(len(circuit.kind)):
            store(0.0, by_volts, block, node)
        for vote, signal in enumerate(outputs):
            top = np.maximum(top, load(shop.signals.volts, block, signal) - loss.margin * (label == vote))
        for vote, signal in enumerate(outputs):
            is_own = label == vote
            odds = np.exp(loss.gain * (load(shop.signals.volts, block, signal) - loss.margin * is_own - top))
            store(odds, by_volts, block, signal - first_node)
            mass, own, weight = mass + odds, own + is_own * odds, weight + is_own * loss.class_weight[vote]
        per_mass = 1 / mass
        weight *= per_row * np.exp(loss.leniency * np.log(own * per_mass))
        for vote, signal in enumerate(outputs):
            share = load(by_volts, block, signal - first_node) * per_mass
            store(weight * (share - (label == vote)), by_volts, block, signal - first_node)


@inline
def _adam(values: Floats, gradient: Floats, mean: Floats, square: Floats, rate: float) -> None:
    single = np.float32
    for at in range(len(values)):
        mean[at] = single(_MOMENTUM) * mean[at] + single(1 - _MOMENTUM) * gradient[at] + single(1e-20)
        square[at] = single(_MEMORY) * square[at] + single(1 - _MEMORY) * gradient[at] * gradient[at] + single(1e-14)
        values[at] -= single(rate) * mean[at] / np.sqrt(square[at])


@inline
def _keep_printable(siemens: Floats, floor: float, least_share: float) -> None:
    largest, whole = np.float32(1e-6), np.float32(0)
    for value in siemens:
        largest = max(largest, value)
    lowest = np.float32(min(max(floor * float(largest), least_share), float(largest)))
    for at in range(len(siemens)):
        siemens[at] = max(siemens[at], lowest)
        whole += siemens[at]
    for at in range(len(siemens)):
        siemens[at] = siemens[at] / whole if whole else 1 / len(siemens)


@kernel
def _descend(
    parts: Parts,
    circuit: Circuits,
    rows: Rows,
    draws: Draws,
    plan: Plan,
    shop: Workshop,
    moments: Floats,
    floors: Floats,
    key: int,
) -> None:
    for step in range(plan.steps):
        find_gradient(parts, circuit, rows, draws, plan.loss, shop, key + 2 * step)
        update(parts, circuit, plan, shop.gradient, moments, floors, step)


@inline
def update(
    parts: Parts, circuit: Circuits, plan: Plan, gradient: Gradient, moments: Floats, floors: Floats, step: int
) -> None:
    """Take one step down the gradient, and stay printable."""
    branches, sizes, knee = len(circuit.source), circuit.sizing.shape[1], np.float32(0.02)
    rate = plan.first_rate + (plan.last_rate - plan.first_rate) * step / plan.steps
    rate *= min((step + 1) / 10, 1) * np.sqrt(1 - _MEMORY ** (step + 1)) / (1 - _MOMENTUM ** (step + 1))
    # A resistor counts as g / (g + knee) of a whole one, which pushes the weak ones out and spares the rest.
    for branch in range(branches):
        gradient.siemens[branch] += np.float32(plan.sparsity) * knee / (circuit.siemens[branch] + knee) ** 2
    _share_negation_gradient(circuit, gradient.sizing)
    if plan.max_load < np.inf:
        _load_floors(parts, circuit, plan.max_load, floors)
    for node in range(len(circuit.kind)):
        start, stop, at = circuit.branch_start[node], circuit.branch_start[node + 1], branches + node * sizes
        siemens, sizing = circuit.siemens[start:stop], circuit.sizing[node]
        own_rate = rate / np.sqrt(len(siemens))
        _adam(siemens, gradient.siemens[start:stop], moments[0, start:], moments[1, start:], own_rate)
        _keep_printable(siemens, plan.floor, floors[0, node])
        _adam(sizing, gradient.sizing[node], moments[0, at:], moments[1, at:], rate)
        for size in range(sizes):
            sizing[size] = min(max(sizing[size], -1), 1)
        keep_backed(parts.balls, circuit.kind[node], sizing)


@inline
def _share_negation_gradient(circuit: Circuits, by_sizing: Floats) -> None:
    """All negation circuits of a genome have one sizing, so each takes the gradient of all."""
    for size in range(SIZES):
        shared = 0.0
        for node in range(len(circuit.kind)):
            shared += by_sizing[node, size] * (circuit.kind[node] == NEGATION)
        for node in range(len(circuit.kind)):
            if circuit.kind[node] == NEGATION:
                by_sizing[node, size] = shared
