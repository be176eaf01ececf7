"""The cycle-exact simulator. It takes a block of rows at a time, and visits only neurons that a spike reaches."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hardware.arrays import Bools, Floats, Ints
from hardware.kernels import inline, kernel, subroutine
from hardware.lanes import SHORT_LANES, Lanes, load, marked, short_array, spread, store
from hardware.measurements import Measurements, accuracy_terms
from hardware.mrdanna.energy import EnergyModel, Phases, Task, energy_terms
from hardware.mrdanna.levels import Rows
from hardware.mrdanna.networks import MAX_DELAY, MIN_CHARGE, NO_COLUMN, Networks, count_parts

_RING = MAX_DELAY + 1  # a power of 2
_CHARGE, _FIRED, _SPIKES = range(3)
_index: Callable[[Any], int] = np.uintp  # type: ignore[assignment]
"""numba tests a signed index for being negative at each use, which here costs as much as the work."""


class _Bench(NamedTuple):
    """Room to simulate one network. What is in flight is kept by its cycle of arrival, modulo `_RING`."""

    state: Ints  # (neurons, 3, SHORT_LANES)
    fired_in: Ints  # (neurons,) the last cycle in which it fired for any row
    votes: Bools  # (neurons,)
    arriving: Ints  # (_RING, neurons, SHORT_LANES); valid only where `expected`
    expected: Bools  # (_RING, neurons)
    queue: Ints  # (_RING, neurons): those that are expected
    queued: Ints  # (_RING,)
    phases: Ints  # (networks, 4)
    raster: Ints  # (cycles, neurons, SHORT_LANES), or empty


@inline
def fire(charge: Lanes, arriving: Lanes, threshold: int) -> tuple[Lanes, Lanes]:
    """Return a neuron's charge after any reset, and 1 where it fires."""
    charge = np.maximum(charge + arriving, MIN_CHARGE)
    quiet = charge < threshold
    return charge * quiet, 1 - quiet


@inline
def in_bin(level: Lanes, low: int, high: int) -> Lanes:
    """Return 1 where low <= level < high."""
    return (level >= low) * (level < high)


def measure(model: EnergyModel, task: Task, networks: Networks, rows: Rows) -> Measurements:
    """Measure each network on every row."""
    right, phases = tally(networks, rows)
    parts = count_parts(networks)
    inputs = np.add.reduceat((networks.column != NO_COLUMN).astype(int), networks.neuron_start[:-1])
    energy = energy_terms(model, task, parts, inputs, phases, int(rows.per_class.sum()))
    return {**accuracy_terms(right.sum(axis=1, keepdims=True), right, rows.per_class), **parts, **energy}


def tally(networks: Networks, rows: Rows) -> tuple[Floats, Phases]:
    """Return the rows that are right, (networks, classes), and the phases that the parts were in."""
    bench, right = _bench(networks), np.zeros(networks.outputs.shape)
    _simulate(networks, rows, bench, right, short_array(0, 0))
    return right, Phases(*bench.phases.T)


def output_spikes(networks: Networks, rows: Rows) -> Ints:
    """Return how often each output of a single network fires, (rows, classes)."""
    spikes = short_array(len(rows.labels), networks.outputs.shape[1])
    _simulate(networks, rows, _bench(networks), np.zeros(networks.outputs.shape), spikes)
    return spikes.swapaxes(1, 2).reshape(-1, spikes.shape[1])[: rows.per_class.sum()]


def spike_raster(networks: Networks, rows: Rows) -> Bools:
    """Return which neurons of a single network fire when, (rows, cycles, neurons), for the first block of rows."""
    bench = _bench(networks)._replace(raster=short_array(int(networks.cycles[0]), len(networks.threshold)))
    first = Rows(rows.levels[:1], rows.labels[:1], rows.per_class)
    _simulate(networks, first, bench, np.zeros(networks.outputs.shape), short_array(0, 0))
    return bench.raster.transpose(2, 0, 1)[: min(rows.per_class.sum(), SHORT_LANES)] > 0


def _bench(networks: Networks) -> _Bench:
    neurons = int(np.diff(networks.neuron_start).max())
    in_flight = np.zeros((_RING, neurons), bool), np.zeros((_RING, neurons), int), np.zeros(_RING, int)
    phases = np.zeros((len(networks.cycles), len(Phases._fields)), int)
    by_neuron = short_array(neurons, 3), np.zeros(neurons, int), np.zeros(neurons, bool)
    return _Bench(*by_neuron, short_array(_RING, neurons), *in_flight, phases, short_array(0, 0))


@kernel
def _simulate(networks: Networks, rows: Rows, bench: _Bench, right: Floats, spikes: Ints) -> None:
    for network, outputs in enumerate(networks.outputs):
        for block in range(len(rows.labels)):
            _run(networks, network, rows.levels[block], bench)
            most, winner, label = spread(-1), spread(0), load(rows.labels, block)
            for vote, neuron in enumerate(outputs):
                own = load(bench.state, neuron, _SPIKES)
                winner, most = np.maximum(winner, vote * (own > most)), np.maximum(most, own)
                if len(spikes):
                    store(own, spikes, block, vote)
            for vote in range(len(outputs)):
                right[network, vote] += marked((winner == vote) * (label == vote))


@subroutine
def _run(networks: Networks, network: int, levels: Ints, bench: _Bench) -> None:
    """Run one block of rows until the cycles are over or nothing is in flight."""
    first, cycles, state = networks.neuron_start[network], networks.cycles[network], bench.state
    injected, firing, accumulating, active, last = 0, 0, 0, 0, 0
    for neuron in networks.outputs[network]:
        store(0, state, neuron, _SPIKES)
        bench.votes[neuron] = True
    for neuron in range(_index(networks.neuron_start[network + 1] - first)):
        own, bench.fired_in[neuron] = _index(first) + neuron, -1
        if networks.fan_in[own]:
            store(0, state, neuron, _CHARGE)
        if networks.column[own] != NO_COLUMN:
            fired = in_bin(load(levels, networks.column[own]), networks.low[own], networks.high[own])
            store(fired, state, neuron, _FIRED)
            spikes = marked(fired)
            if spikes:
                sent, last = _send(networks, own, neuron, 0, cycles, bench, last)
                injected, active = injected + spikes, active + spikes * sent
    cycle = 1
    while cycle <= last:
        slot = _index(cycle & (_RING - 1))
        for at in range(_index(bench.queued[slot])):
            neuron = _index(bench.queue[slot, at])
            own = _index(first) + neuron
            bench.expected[slot, neuron] = False
            if bench.fired_in[neuron] == cycle - 1:
                store(
                    load(bench.arriving, slot, neuron) * (1 - load(state, neuron, _FIRED)), bench.arriving, slot, neuron
                )
            arriving = load(bench.arriving, slot, neuron)
            accumulating += marked(np.maximum(arriving, 0 - arriving) > 0)
            charge, fired = fire(load(state, neuron, _CHARGE), arriving, networks.threshold[own])
            store(charge, state, neuron, _CHARGE)
            store(fired, state, neuron, _FIRED)
            spikes = marked(fired)
            if spikes:
                sent, last = _send(networks, own, neuron, cycle, cycles, bench, last)
                firing, active = firing + spikes, active + spikes * sent
        bench.queued[slot] = 0
        cycle += 1
    for neuron in networks.outputs[network]:
        bench.votes[neuron] = False
    for phase, times in enumerate((injected, firing, accumulating - firing, active)):
        bench.phases[network, phase] += times


@inline
def _send(
    networks: Networks, own: int, neuron: int, cycle: int, cycles: int, bench: _Bench, last: int
) -> tuple[int, int]:
    """Count a neuron's spikes and put them in flight. Return its synapses, and the last cycle of any arrival."""
    state, bench.fired_in[neuron] = bench.state, cycle
    if bench.votes[neuron]:
        store(load(state, neuron, _SPIKES) + load(state, neuron, _FIRED), state, neuron, _SPIKES)
    if len(bench.raster):
        store(load(state, neuron, _FIRED), bench.raster, cycle, neuron)
    start, stop = networks.synapse_start[own], networks.synapse_start[own + _index(1)]
    for synapse in range(_index(start), _index(stop)):
        arrival, target = cycle + networks.delay[synapse], _index(networks.target[synapse])
        if arrival < cycles:
            slot, last = _index(arrival & (_RING - 1)), max(last, arrival)
            charge = load(state, neuron, _FIRED) * networks.weight[synapse]
            if bench.expected[slot, target]:
                store(charge + load(bench.arriving, slot, target), bench.arriving, slot, target)
            else:
                store(charge, bench.arriving, slot, target)
                bench.expected[slot, target], bench.queue[slot, _index(bench.queued[slot])] = True, target
                bench.queued[slot] += 1
    return stop - start, last
