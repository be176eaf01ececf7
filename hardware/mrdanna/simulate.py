"""The cycle-exact simulator. It takes a block of rows at a time, and visits only neurons that a spike reaches."""

from typing import NamedTuple

import numpy as np

from hardware.arrays import Bools, Floats, Ints
from hardware.kernels import inline, kernel, subroutine
from hardware.lanes import SHORT_LANES, Lanes, load, spread, store
from hardware.measurements import Measurements, accuracy_terms
from hardware.mrdanna.energy import EnergyModel, Phases, Task, energy_terms
from hardware.mrdanna.flight import Flight, collect, empty_flight, index, post, take_queue
from hardware.mrdanna.levels import Rows
from hardware.mrdanna.networks import MIN_CHARGE, NO_COLUMN, Networks, count_parts
from hardware.short_lanes import as_bytes, as_shorts, marked, short_array, unset_array

_NOT_KEPT = short_array(0, 0)


class _Bench(NamedTuple):
    """Room to simulate one network."""

    charge: Ints  # (neurons, SHORT_LANES) bytes
    fired_in: Ints  # (neurons,) the last cycle in which it fired for any row
    awake: Ints  # (neurons, SHORT_LANES) bytes: 0 for those rows, and else -1
    watched: Bools  # (neurons,) whose spikes are counted
    spikes: Ints  # (neurons, SHORT_LANES)
    flight: Flight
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
    _simulate(networks, rows, bench, right, _NOT_KEPT)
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
    _simulate(networks, first, bench, np.zeros(networks.outputs.shape), _NOT_KEPT)
    return bench.raster.transpose(2, 0, 1)[: min(rows.per_class.sum(), SHORT_LANES)] > 0


def _bench(networks: Networks) -> _Bench:
    neurons = int(np.diff(networks.neuron_start).max())
    charge, awake = unset_array(np.int8, 2, neurons)
    by_neuron = charge, np.empty(neurons, int), awake, np.empty(neurons, bool), unset_array(np.int16, neurons)
    phases = np.zeros((len(networks.cycles), len(Phases._fields)), int)
    return _Bench(*by_neuron, empty_flight(neurons), phases, _NOT_KEPT)


@kernel
def _simulate(networks: Networks, rows: Rows, bench: _Bench, right: Floats, spikes: Ints) -> None:
    for network, outputs in enumerate(networks.outputs):
        bench.watched[:] = len(bench.raster) > 0
        for neuron in outputs:
            bench.watched[neuron] = True
        for block in range(len(rows.labels)):
            for neuron in outputs:
                store(0, bench.spikes, neuron)
            _run(networks, network, rows.levels[block], bench)
            most, winner, label = spread(-1), spread(0), load(rows.labels, block)
            for vote, neuron in enumerate(outputs):
                own = load(bench.spikes, neuron)
                winner, most = np.maximum(winner, vote * (own > most)), np.maximum(most, own)
                if len(spikes):
                    store(own, spikes, block, vote)
            for vote in range(len(outputs)):
                right[network, vote] += marked((winner == vote) * (label == vote))


@subroutine
def _run(networks: Networks, network: int, levels: Ints, bench: _Bench) -> None:
    """Run one block of rows until the cycles are over or nothing is in flight."""
    first, cycles, flight = index(networks.neuron_start[network]), networks.cycles[network], bench.flight
    injected, firing, accumulating, active, last = 0, 0, 0, 0, 0
    for neuron in range(index(networks.neuron_start[network + 1]) - first):
        own, bench.fired_in[neuron] = first + neuron, -1
        if networks.fan_in[own]:
            store(0, bench.charge, neuron)
        if networks.column[own] != NO_COLUMN:
            fired = as_bytes(in_bin(load(levels, index(networks.column[own])), networks.low[own], networks.high[own]))
            spikes = marked(fired)
            if spikes:
                sent, last = _send(networks, first, neuron, fired, 0, cycles, bench, last)
                injected, active = injected + spikes, active + spikes * sent
    cycle = 1
    while cycle <= last:
        for at in take_queue(flight, cycle):
            neuron = index(flight.target[index(at)])
            arriving = collect(flight, at, neuron, networks.fan_in[first + neuron])
            if bench.fired_in[neuron] == cycle - 1:
                arriving = arriving & load(bench.awake, neuron)
            accumulating += marked(arriving != 0)
            charge, fired = fire(load(bench.charge, neuron), arriving, networks.threshold[first + neuron])
            store(charge, bench.charge, neuron)
            spikes = marked(fired)
            if spikes:
                sent, last = _send(networks, first, neuron, fired, cycle, cycles, bench, last)
                firing, active = firing + spikes, active + spikes * sent
        cycle += 1
    for phase, times in enumerate((injected, firing, accumulating - firing, active)):
        bench.phases[network, phase] += times


@inline
def _send(
    networks: Networks, first: int, neuron: int, fired: Lanes, cycle: int, cycles: int, bench: _Bench, last: int
) -> tuple[int, int]:
    """Count a neuron's spikes and put them in flight. Return its synapses, and the last cycle of any arrival."""
    store(fired - 1, bench.awake, neuron)
    bench.fired_in[neuron] = cycle
    if bench.watched[neuron]:
        store(load(bench.spikes, neuron) + as_shorts(load(bench.awake, neuron)) + 1, bench.spikes, neuron)
        if len(bench.raster):
            store(load(bench.awake, neuron) + 1, bench.raster, cycle, neuron)
    start, stop = networks.synapse_start[first + neuron], networks.synapse_start[first + neuron + index(1)]
    for synapse in range(index(start), index(stop)):
        arrival, target = cycle + networks.delay[synapse], index(networks.target[synapse])
        if arrival < cycles:
            charge = (-1 - load(bench.awake, neuron)) & networks.weight[synapse]
            post(bench.flight, arrival, target, networks.fan_in[first + target], charge)
            last = max(last, arrival)
    return stop - start, last
