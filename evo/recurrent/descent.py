"""Adam through time, on one circuit's conductances, sizings and filters. A step sees one block of rows."""

from typing import NamedTuple

import numpy as np

from evo.printed.descent import Loss, Plan, Workshop, loss_gradient, update, workshop
from hardware.arrays import Bools, Floats
from hardware.kernels import kernel
from hardware.lanes import lane_array, load, store
from hardware.printed.backward import backward_node
from hardware.printed.circuits import FIRST_INPUT, Circuits
from hardware.printed.copies import print_copies
from hardware.printed.effects import Draws
from hardware.printed.forward import forward_node
from hardware.printed.in_time import Series, average, feed_series
from hardware.printed.process import Parts
from hardware.random import pick
from hardware.recurrent.filters import BETA, FILTER, START, Timing, print_filters, smooth, smooth_back


class Studio(NamedTuple):
    """Room to find one circuit's gradient through time."""

    by_step: Workshop
    mean: Workshop
    timing: Timing
    all_inputs: Bools  # a move may want the volts of any of them


def studio(circuit: Circuits, steps: int, printable: tuple[float, float], variation: float) -> Studio:
    """Make room for a single circuit."""
    timing = Timing(*printable, variation, lane_array(len(circuit.kind), 2))
    return Studio(workshop(circuit, steps), workshop(circuit, 1), timing, np.ones(circuit.inputs, bool))


def descend(parts: Parts, circuit: Circuits, series: Series, draws: Draws, plan: Plan, room: Studio, key: int) -> None:
    """Improve a single circuit in place. A filter that becomes too quick to print is gone for good."""
    moments = np.zeros((2, len(circuit.source) + circuit.sizing.size), np.float32)
    _descend(parts, circuit, series, draws, plan, room, moments, np.zeros((2, len(circuit.kind))), key)


@kernel
def find_gradient(
    parts: Parts, circuit: Circuits, series: Series, draws: Draws, loss: Loss, room: Studio, key: int
) -> None:
    """Fill `room` for a block of rows, with each lane on its own printed copy."""
    shop, mean, filters, first_node = room.by_step, room.mean, room.timing.printed, FIRST_INPUT + circuit.inputs
    block = pick(key, 0, len(series.labels))
    batch = pick(key, 2, len(draws.chance))
    shift = pick(key, 3, draws.chance.shape[1])
    feed_series(series, block, room.all_inputs, draws.noise, key + 1, shop.signals)
    print_copies(parts, circuit, 0, draws, batch, shift, shop.copies)
    print_filters(circuit, 0, draws, batch, shift, room.timing)
    for node in range(len(circuit.kind)):
        forward_node(circuit, 0, node, shop.copies.weight, shop.copies.eta, shop.signals, series.steps)
        if circuit.sizing[node, FILTER] > 0:
            smooth(load(filters, node, BETA), load(filters, node, START), shop.signals.volts, first_node + node)
    average(circuit.outputs[0], shop.signals, mean.signals)
    store(load(series.labels, block), mean.labels, 0)
    loss_gradient(circuit, loss, mean)
    for node in range(len(circuit.kind)):
        share = load(mean.gradient.volts, 0, node) * (1 / series.steps)
        for step in range(series.steps):
            store(share, shop.gradient.volts, step, node)
    for node in range(len(circuit.kind) - 1, -1, -1):
        shop.gradient.sizing[node, FILTER] = 0
        if circuit.sizing[node, FILTER] > 0:
            beta, start, volts = load(filters, node, BETA), load(filters, node, START), shop.signals.volts
            shop.gradient.sizing[node, FILTER] = smooth_back(
                beta, start, volts, first_node + node, shop.gradient.volts, node
            )
        backward_node(parts.surrogates, circuit, node, shop.copies, shop.signals, shop.gradient)


@kernel
def _descend(
    parts: Parts,
    circuit: Circuits,
    series: Series,
    draws: Draws,
    plan: Plan,
    room: Studio,
    moments: Floats,
    floors: Floats,
    key: int,
) -> None:
    numbers, timing = circuit.sizing[:, FILTER], room.timing
    for step in range(plan.steps):
        for node in range(len(numbers)):
            numbers[node] = min(numbers[node], timing.highest) if numbers[node] >= timing.lowest / 2 else -1
        find_gradient(parts, circuit, series, draws, plan.loss, room, key + 2 * step)
        update(parts, circuit, plan, room.by_step.gradient, moments, floors, step)
