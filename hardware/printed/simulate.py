"""Measure circuits on labelled rows: accuracy, cross-entropy, power and the other costs."""

from typing import NamedTuple

import numpy as np

from hardware.arrays import Floats, Ints
from hardware.kernels import inline, kernel, subroutine
from hardware.lanes import LANES, lane_array, load, spread, store, total
from hardware.measurements import Measurements, accuracy_terms
from hardware.printed.circuits import FIRST_INPUT, Circuits, count_costs
from hardware.printed.copies import Copies, blank_copies, print_copies
from hardware.printed.curves import ETAS, NEGATION
from hardware.printed.effects import Conditions, Draws, draw
from hardware.printed.forward import Rows, Signals, blank_signals, feed, forward, weigh
from hardware.printed.process import Parts, Process
from hardware.printed.surrogate import SIZES, TARGETS

_TILE = 16  # blocks that are simulated together: few enough to stay in the CPU's cache


class _Tally(NamedTuple):
    """Sums over rows and copies, per circuit, and the rules that they are counted by."""

    margin: float
    gain: float
    by_copy: Floats  # (circuits, copies) rows that are right
    by_class: Floats  # (circuits, classes)
    cross_entropy: Floats
    crossbar_watts: Floats


class _Bench(NamedTuple):
    """Room to simulate one copy of one circuit."""

    signals: Signals
    weight: Floats  # (branches,)
    eta: Floats  # (nodes, TARGETS)
    right: Floats  # (blocks, LANES)
    squares: Floats  # (signals,) sums of V² over the rows on the bench


def measure(
    process: Process,
    conditions: Conditions,
    circuits: Circuits,
    rows: Rows,
    rng: np.random.Generator,
    copies: int,
) -> Measurements:
    """Measure each circuit on every row, as the mean of the same printed `copies`. Power is as designed."""
    count, classes = circuits.outputs.shape
    nodes, branches = circuits.largest()
    copies = 1 if conditions.ideal else copies
    sums = np.zeros((count, copies)), np.zeros((count, classes)), np.zeros(count), np.zeros(count)
    tally = _Tally(conditions.margin, conditions.cross_entropy_gain, *sums)
    bench = _bench(circuits, rows, nodes, branches)
    _as_designed(circuits, rows, conditions.ideal, bench, tally)
    if not conditions.ideal:
        draws = draw(conditions, process.aging, rng, copies, max(branches, nodes * SIZES))
        _as_printed(process.parts, circuits, rows, draws, blank_copies(nodes, branches), bench, tally)
    row_count, costs = rows.per_class.sum(), count_costs(process.parts, circuits)
    costs["power_uw"] += tally.crossbar_watts * (1e6 / row_count)
    return {
        **accuracy_terms(tally.by_copy, tally.by_class, rows.per_class),
        "cross_entropy": tally.cross_entropy / (copies * row_count),
        **costs,
    }


def output_volts(circuits: Circuits, rows: Rows) -> Floats:
    """Return the first circuit's outputs as designed, (rows, classes)."""
    outputs = lane_array(len(rows.volts), circuits.outputs.shape[1])
    _respond(circuits, rows, _bench(circuits, rows, *circuits.largest()), outputs)
    return outputs.swapaxes(1, 2).reshape(-1, outputs.shape[1])[: rows.per_class.sum()]


def _bench(circuits: Circuits, rows: Rows, nodes: int, branches: int) -> _Bench:
    signals = blank_signals(min(_TILE, len(rows.volts)), circuits.inputs, nodes)
    values = np.empty(branches, np.float32), np.empty((nodes, TARGETS), np.float32)
    return _Bench(signals, *values, lane_array(_TILE), np.zeros(signals.volts.shape[1]))


@inline
def _feed_tile(rows: Rows, start: int, noise: Floats, key: int, signals: Signals) -> int:
    blocks = min(_TILE, len(rows.volts) - start)
    for block in range(blocks):
        feed(rows, start + block, noise, key, signals, block)
    return blocks


@subroutine
def _run(circuits: Circuits, circuit: int, weight: Floats, eta: Floats, signals: Signals, blocks: int) -> None:
    forward(circuits, circuit, weight, eta, signals, blocks)


@kernel
def _respond(circuits: Circuits, rows: Rows, bench: _Bench, outputs: Floats) -> None:
    weigh(circuits, 0, bench.weight)
    for start in range(0, len(rows.volts), _TILE):
        blocks = _feed_tile(rows, start, rows.labels[:0], start, bench.signals)
        _run(circuits, 0, bench.weight, circuits.nominal, bench.signals, blocks)
        for block in range(blocks):
            for output in range(outputs.shape[1]):
                store(load(bench.signals.volts, block, circuits.outputs[0, output]), outputs, start + block, output)


@kernel
def _as_designed(circuits: Circuits, rows: Rows, judge: bool, bench: _Bench, tally: _Tally) -> None:
    for start in range(0, len(rows.volts), _TILE):
        blocks = _feed_tile(rows, start, rows.labels[:0], start, bench.signals)
        labels = rows.labels[start : start + blocks]
        for signal in range(FIRST_INPUT + circuits.inputs):
            bench.squares[signal] = _sum_of_squares(bench.signals.volts, signal, labels)
        for circuit in range(len(circuits.outputs)):
            weigh(circuits, circuit, bench.weight)
            eta = circuits.nominal[circuits.node_start[circuit] :]
            _run(circuits, circuit, bench.weight, eta, bench.signals, blocks)
            tally.crossbar_watts[circuit] += _crossbar_watts(circuits, circuit, labels, bench)
            if judge:
                _judge(circuits.outputs, circuit, 0, labels, bench, tally)


@kernel
def _as_printed(
    parts: Parts, circuits: Circuits, rows: Rows, draws: Draws, copies: Copies, bench: _Bench, tally: _Tally
) -> None:
    for start in range(0, len(rows.volts), _TILE):
        blocks = _feed_tile(rows, start, draws.noise, start, bench.signals)
        for circuit in range(len(circuits.outputs)):
            first, last = circuits.node_start[circuit], circuits.node_start[circuit + 1]
            for copy in range(draws.copies):
                batch, lane = divmod(copy, LANES)
                if lane == 0:
                    print_copies(parts, circuits, circuit, draws, batch, 0, copies)
                for branch in range(circuits.branch_start[last] - circuits.branch_start[first]):
                    bench.weight[branch] = copies.weight[branch, lane]
                for node in range(last - first):
                    for entry in range(ETAS):
                        bench.eta[node, entry] = copies.eta[node, entry, lane]
                if len(draws.noise):
                    _feed_tile(rows, start, draws.noise, copy, bench.signals)
                _run(circuits, circuit, bench.weight, bench.eta, bench.signals, blocks)
                _judge(circuits.outputs, circuit, copy, rows.labels[start : start + blocks], bench, tally)


@inline
def _sum_of_squares(volts: Floats, signal: int, labels: Floats) -> float:
    squares = spread(0.0)
    for block in range(len(labels)):
        value = load(volts, block, signal)
        squares += value * value * (load(labels, block) >= 0)
    return total(squares)


@inline
def _crossbar_watts(circuits: Circuits, circuit: int, labels: Floats, bench: _Bench) -> float:
    """Σ g·(V - Vz)² over the rows, which is Σ g·(V² - Vz²) because Vz is the g-weighted mean of V."""
    first, watts = circuits.node_start[circuit], 0.0
    for own in range(circuits.node_start[circuit + 1] - first):
        signal = FIRST_INPUT + circuits.inputs + own
        bench.squares[signal] = _sum_of_squares(bench.signals.volts, signal, labels)
        if circuits.kind[first + own] != NEGATION:
            middle = _sum_of_squares(bench.signals.crossbar, own, labels)
            for branch in range(circuits.branch_start[first + own], circuits.branch_start[first + own + 1]):
                watts += circuits.siemens[branch] * (bench.squares[circuits.source[branch]] - middle)
    return max(watts, 0.0)


@inline
def _judge(outputs: Ints, circuit: int, copy: int, labels: Floats, bench: _Bench, tally: _Tally) -> None:
    """Count the rows whose own output leads by the margin, and add up -log softmax(gain·V) of that output."""
    volts, classes, loss = bench.signals.volts, outputs.shape[1], spread(0.0)
    for block in range(len(labels)):
        label, own, rival = load(labels, block), spread(0.0), spread(-10.0)
        for output in range(classes):
            value, is_own = load(volts, block, outputs[circuit, output]), label == output
            own += is_own * value
            rival = np.maximum(rival, value - 20 * is_own)
        store((own > rival) * (own - rival >= tally.margin), bench.right, block)
        top, mass = np.maximum(own, rival), spread(0.0)
        for output in range(classes):
            mass += np.exp(tally.gain * (load(volts, block, outputs[circuit, output]) - top))
        loss += (label >= 0) * (np.log(mass) + tally.gain * (top - own))
    tally.cross_entropy[circuit] += total(loss)
    for output in range(classes):
        hits = spread(0.0)
        for block in range(len(labels)):
            hits += load(bench.right, block) * (load(labels, block) == output)
        tally.by_class[circuit, output] += total(hits)
        tally.by_copy[circuit, copy] += total(hits)
