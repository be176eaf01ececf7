"""Measure circuits on labelled rows: accuracy, cross-entropy, power and the other costs."""

from typing import NamedTuple

import numpy as np

from hardware.arrays import Floats, Ints
from hardware.kernels import inline, kernel, subroutine
from hardware.lanes import LANES, Lanes, lane_array, load, spread, store, total
from hardware.measurements import Measurements, accuracy_terms
from hardware.printed.circuits import FIRST_INPUT, Circuits, count_costs
from hardware.printed.copies import Copies, blank_copies, print_copies
from hardware.printed.curves import ETAS, NEGATION
from hardware.printed.effects import Conditions, Draws, draw
from hardware.printed.forward import Rows, Signals, blank_signals, feed, forward, weigh
from hardware.printed.process import Parts, Process
from hardware.printed.surrogate import SIZES, TARGETS

_TILE = 16  # blocks that are simulated together: few enough to stay in the CPU's cache


class Tally(NamedTuple):
    """Sums over rows and copies, per circuit, and the rules that they are counted by."""

    margin: float
    gain: float
    turns: int  # the copies take turns at the rows, so that each sees one part in this many
    by_copy: Floats  # (circuits, copies) rows that are right
    by_class: Floats  # (circuits, classes)
    cross_entropy: Floats
    crossbar_watts: Floats


class Bench(NamedTuple):
    """Room to simulate one copy of one circuit."""

    signals: Signals
    weight: Floats  # (branches,)
    eta: Floats  # (nodes, TARGETS)
    right: Floats  # (blocks, LANES)
    top: Floats  # likewise, the highest output
    squares: Floats  # (signals,) sums of V² over the rows on the bench


def measure(
    process: Process,
    conditions: Conditions,
    circuits: Circuits,
    rows: Rows,
    rng: np.random.Generator,
    copies: int,
    turns: int = 1,
) -> Measurements:
    """Measure each circuit as the mean of the same printed `copies`. Power is as designed.

    Each copy sees all rows, or one part in `turns`, which must divide both `copies` and `LANES`.
    """
    copies, turns = (1, 1) if conditions.ideal else (copies, turns)
    nodes, branches = circuits.largest()
    bench = blank_bench(circuits, min(_TILE, len(rows.volts)))
    tally = blank_tally(conditions, circuits, copies, turns)
    _as_designed(circuits, rows, conditions.ideal, bench, tally)
    if not conditions.ideal:
        draws = draw(conditions, process.aging, rng, copies, max(branches, nodes * SIZES))
        _as_printed(process.parts, circuits, rows, draws, blank_copies(nodes, branches), bench, tally)
    return measurements_of(process, circuits, rows.per_class, as_if_all_rows(tally, rows.labels, _TILE))


def as_if_all_rows(tally: Tally, labels: Floats, stretch: int) -> Tally:
    """Scale up the sums of copies that took turns, each turn being `stretch` blocks of these labels."""
    if tally.turns == 1:
        return tally
    seen = np.bincount(np.arange(len(labels)) // stretch % tally.turns, (labels >= 0).sum(axis=1))
    return tally._replace(
        by_copy=tally.by_copy * np.resize(seen.sum() / seen, tally.by_copy.shape[1]),
        by_class=tally.by_class * tally.turns,
        cross_entropy=tally.cross_entropy * tally.turns,
    )


def measurements_of(process: Process, circuits: Circuits, per_class: Ints, tally: Tally) -> Measurements:
    """Turn the sums over rows and copies into all terms."""
    rows, costs = per_class.sum(), count_costs(process.parts, circuits)
    costs["power_uw"] += tally.crossbar_watts * (1e6 / rows)
    return {
        **accuracy_terms(tally.by_copy, tally.by_class, per_class),
        "cross_entropy": tally.cross_entropy / (tally.by_copy.shape[1] * rows),
        **costs,
    }


def output_volts(circuits: Circuits, rows: Rows) -> Floats:
    """Return the first circuit's outputs as designed, (rows, classes)."""
    outputs = lane_array(len(rows.volts), circuits.outputs.shape[1])
    _respond(circuits, rows, blank_bench(circuits, min(_TILE, len(rows.volts))), outputs)
    return outputs.swapaxes(1, 2).reshape(-1, outputs.shape[1])[: rows.per_class.sum()]


def blank_bench(circuits: Circuits, blocks: int) -> Bench:
    """Make room for any of the circuits, on this many blocks."""
    nodes, branches = circuits.largest()
    signals = blank_signals(blocks, circuits.inputs, nodes)
    values = np.empty(branches, np.float32), np.empty((nodes, TARGETS), np.float32)
    right, top = lane_array(2, blocks)
    return Bench(signals, *values, right, top, np.zeros(signals.volts.shape[1]))


def blank_tally(conditions: Conditions, circuits: Circuits, copies: int, turns: int) -> Tally:
    """Return sums of 0."""
    count, classes = circuits.outputs.shape
    sums = np.zeros((count, copies)), np.zeros((count, classes)), np.zeros(count), np.zeros(count)
    return Tally(conditions.margin, conditions.cross_entropy_gain, turns, *sums)


@inline
def take_copy(circuits: Circuits, circuit: int, copies: Copies, lane: int, bench: Bench) -> None:
    """Put the copy in one lane on the bench."""
    first, last = circuits.node_start[circuit], circuits.node_start[circuit + 1]
    for branch in range(circuits.branch_start[last] - circuits.branch_start[first]):
        bench.weight[branch] = copies.weight[branch, lane]
    for node in range(last - first):
        for entry in range(ETAS):
            bench.eta[node, entry] = copies.eta[node, entry, lane]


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
def _respond(circuits: Circuits, rows: Rows, bench: Bench, outputs: Floats) -> None:
    weigh(circuits, 0, bench.weight)
    for start in range(0, len(rows.volts), _TILE):
        blocks = _feed_tile(rows, start, rows.labels[:0], start, bench.signals)
        _run(circuits, 0, bench.weight, circuits.nominal, bench.signals, blocks)
        for block in range(blocks):
            for output in range(outputs.shape[1]):
                store(load(bench.signals.volts, block, circuits.outputs[0, output]), outputs, start + block, output)


@kernel
def _as_designed(circuits: Circuits, rows: Rows, judged: bool, bench: Bench, tally: Tally) -> None:
    for start in range(0, len(rows.volts), _TILE):
        blocks = _feed_tile(rows, start, rows.labels[:0], start, bench.signals)
        labels = rows.labels[start : start + blocks]
        for signal in range(FIRST_INPUT + circuits.inputs):
            bench.squares[signal] = sum_of_squares(bench.signals.volts, signal, labels)
        for circuit in range(len(circuits.outputs)):
            weigh(circuits, circuit, bench.weight)
            eta = circuits.nominal[circuits.node_start[circuit] :]
            _run(circuits, circuit, bench.weight, eta, bench.signals, blocks)
            tally.crossbar_watts[circuit] += crossbar_watts(circuits, circuit, labels, bench)
            if judged:
                judge(circuits.outputs, circuit, 0, labels, bench, tally)


@kernel
def _as_printed(
    parts: Parts, circuits: Circuits, rows: Rows, draws: Draws, copies: Copies, bench: Bench, tally: Tally
) -> None:
    for start in range(0, len(rows.volts), _TILE):
        blocks = _feed_tile(rows, start, draws.noise, start, bench.signals)
        for circuit in range(len(circuits.outputs)):
            for copy in range(start // _TILE % tally.turns, draws.copies, tally.turns):
                batch, lane = divmod(copy, LANES)
                if lane < tally.turns:
                    print_copies(parts, circuits, circuit, draws, batch, 0, copies)
                take_copy(circuits, circuit, copies, lane, bench)
                if len(draws.noise):
                    _feed_tile(rows, start, draws.noise, copy, bench.signals)
                _run(circuits, circuit, bench.weight, bench.eta, bench.signals, blocks)
                judge(circuits.outputs, circuit, copy, rows.labels[start : start + blocks], bench, tally)


@inline
def sum_of_squares(volts: Floats, signal: int, labels: Floats) -> float:
    """Add up a signal's V² over the rows that are real."""
    squares = spread(0.0)
    for block in range(len(labels)):
        value = load(volts, block, signal)
        squares += value * value * (load(labels, block) >= 0)
    return total(squares)


@inline
def crossbar_watts(circuits: Circuits, circuit: int, labels: Floats, bench: Bench) -> float:
    """Σ g·(V - Vz)² over the rows, which is Σ g·(V² - Vz²) because Vz is the g-weighted mean of V."""
    first, watts = circuits.node_start[circuit], 0.0
    for own in range(circuits.node_start[circuit + 1] - first):
        signal = FIRST_INPUT + circuits.inputs + own
        bench.squares[signal] = sum_of_squares(bench.signals.volts, signal, labels)
        if circuits.kind[first + own] != NEGATION:
            middle = sum_of_squares(bench.signals.crossbar, own, labels)
            for branch in range(circuits.branch_start[first + own], circuits.branch_start[first + own + 1]):
                watts += circuits.siemens[branch] * (bench.squares[circuits.source[branch]] - middle)
    return max(watts, 0.0)


@inline
def judge(outputs: Ints, circuit: int, copy: int, labels: Floats, bench: Bench, tally: Tally) -> None:
    """Count the rows whose own output leads by the margin, and add up -log softmax(gain·V) of that output.

    The softmax's sums are multiplied over the tile, and share one logarithm. `MAX_CLASSES`**`_TILE` fits a float32.
    """
    volts, classes, shortfall, masses = bench.signals.volts, outputs.shape[1], spread(0.0), spread(1.0)
    for block in range(len(labels)):
        label = load(labels, block)
        right, own, top = verdict(volts, block, outputs[circuit], label, tally.margin)
        store(right, bench.right, block)
        store(top, bench.top, block)
        shortfall += (label >= 0) * (top - own)
    for block in range(len(labels)):
        mass = spread(-1.0)
        for output in range(classes):
            mass += np.exp(tally.gain * (load(volts, block, outputs[circuit, output]) - load(bench.top, block)))
        masses *= 1 + (load(labels, block) >= 0) * mass
    tally.cross_entropy[circuit] += total(np.log(masses) + tally.gain * shortfall)
    for output in range(classes):
        hits = spread(0.0)
        for block in range(len(labels)):
            hits += load(bench.right, block) * (load(labels, block) == output)
        tally.by_class[circuit, output] += total(hits)
        tally.by_copy[circuit, copy] += total(hits)


@inline
def verdict(volts: Floats, block: int, outputs: Ints, label: Lanes, margin: float) -> tuple[Lanes, Lanes, Lanes]:
    """Return 1 where the label's output leads by the margin, that output's volts, and the highest volts."""
    own, rival = spread(0.0), spread(-10.0)
    for output in range(len(outputs)):
        value, is_own = load(volts, block, outputs[output]), label == output
        own += is_own * value
        rival = np.maximum(rival, value - 20 * is_own)
    return (own > rival) * (own - rival >= margin), own, np.maximum(own, rival)
