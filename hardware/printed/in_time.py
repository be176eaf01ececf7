"""What the simulators of printed circuits that run in time have in common.

There are no cycles, so a node can be run through all steps before the next. A block of `Signals` is then one step of
`LANES` rows. A family's kernel calls the pieces here, and after each node's curve it applies its own dynamics.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hardware.arrays import Bools, Floats, Ints
from hardware.blocks import sample_blocks
from hardware.kernels import inline, subroutine
from hardware.lanes import LANES, lane_array, load, spread, store, total
from hardware.measurements import Measurements
from hardware.printed.circuits import FIRST_INPUT, Circuits
from hardware.printed.copies import Copies, blank_copies, print_copies
from hardware.printed.effects import Conditions, Draws, draw
from hardware.printed.forward import Signals, pack_rows, weigh
from hardware.printed.process import Parts, Process
from hardware.printed.simulate import (
    Bench,
    Tally,
    as_if_all_rows,
    blank_bench,
    blank_tally,
    crossbar_watts,
    judge,
    measurements_of,
    sum_of_squares,
    take_copy,
    verdict,
)
from hardware.printed.surrogate import SIZES, TARGETS
from hardware.random import pick

AS_DESIGNED = -1
"""In place of the number of a printed copy."""


class Series(NamedTuple):
    """Labelled inputs over time, in blocks of rows. With a single sample, an input holds its value for all steps."""

    volts: Floats  # (blocks, samples, inputs, LANES)
    labels: Floats
    per_class: Ints
    steps: int

    def sample(self, count: int, rng: np.random.Generator) -> "Series":
        """See `sample_blocks`."""
        return Series(*sample_blocks(*self[:3], count, rng), self.steps)


def pack_series(volts: Floats, labels: Ints, classes: int, steps: int) -> Series:
    """Arrange `volts` (rows, samples, inputs) in blocks."""
    rows = pack_rows(volts.reshape(len(volts), -1), labels, classes)
    return Series(rows.volts.reshape(len(rows.volts), *volts.shape[1:], LANES), rows.labels, rows.per_class, steps)


class Rig(NamedTuple):
    """Room to simulate one copy of one circuit on one block of rows, and the sums over all of them."""

    draws: Draws  # with no copies, the circuits are judged as designed
    copies: Copies
    by_step: Bench
    is_read: Bools  # (inputs,) by the circuit on the bench
    labels: Floats  # (steps, LANES), the same at each step
    mean: Bench  # of the outputs over time
    tally: Tally
    right_steps: Floats  # (circuits,) summed over rows and copies
    outputs: Floats  # (blocks, classes, LANES): if there is room, the means are only kept, and not judged
    traces: Floats  # (blocks, steps, signals, LANES), or empty


_NO_DRAWS = Draws(0, 0, *(lane_array(0, 0) for _ in range(4)), lane_array(0))  # type: ignore[call-arg]
_NO_COPIES, _NO_OUTPUTS, _NO_TRACES = blank_copies(0, 0), lane_array(0, 0), lane_array(0, 0, 0)
_DEFAULTS = Conditions()
Simulate = Callable[[Parts, Circuits, Series, Rig], None]


def measure(
    simulate: Simulate,
    process: Process,
    conditions: Conditions,
    circuits: Circuits,
    series: Series,
    rng: np.random.Generator,
    copies: int,
    turns: int,
) -> Measurements:
    """Measure each circuit as `printed` does, on the mean of its outputs over time. `copies` may be 0."""
    rig = _rig(circuits, series.steps, blank_tally(conditions, circuits, max(copies, 1), turns if copies else 1))
    if copies:
        nodes, branches = circuits.largest()
        draws = draw(conditions, process.aging, rng, copies, max(branches, 32 + nodes * SIZES))
        rig = rig._replace(draws=draws, copies=blank_copies(nodes, branches))
    simulate(process.parts, circuits, series, rig)
    first_turn = (series.labels[:: rig.tally.turns] >= 0).sum() / series.per_class.sum()
    rig.tally.crossbar_watts[:] /= series.steps * first_turn
    judged = series.steps * series.per_class.sum() * max(copies, 1) / rig.tally.turns
    measured = measurements_of(process, circuits, series.per_class, as_if_all_rows(rig.tally, series.labels, 1))
    return measured | {"step_accuracy": rig.right_steps / judged}


def respond(simulate: Simulate, process: Process, circuits: Circuits, series: Series, traced: bool = False) -> Floats:
    """Return a single circuit's mean outputs as designed, (rows, classes); if `traced`, (rows, steps, signals)."""
    rig, blocks = _rig(circuits, series.steps, blank_tally(_DEFAULTS, circuits, 1, 1)), len(series.labels)
    rig = rig._replace(
        outputs=lane_array(blocks, circuits.outputs.shape[1]),
        traces=lane_array(blocks, *rig.by_step.signals.volts.shape[:2]) if traced else _NO_TRACES,
    )
    simulate(process.parts, circuits, series, rig)
    found = np.moveaxis(rig.traces if traced else rig.outputs, -1, 1)
    return found.reshape(-1, *found.shape[2:])[: series.per_class.sum()]


def _rig(circuits: Circuits, steps: int, tally: Tally) -> Rig:
    """Make room to judge circuits as designed."""
    by_step = blank_bench(circuits, steps), np.ones(circuits.inputs, bool), lane_array(steps)
    sums = blank_bench(circuits, 1), tally, np.zeros(len(circuits.outputs))
    return Rig(_NO_DRAWS, _NO_COPIES, *by_step, *sums, _NO_OUTPUTS, _NO_TRACES)


@subroutine
def set_up(parts: Parts, circuits: Circuits, circuit: int, copy: int, rig: Rig) -> None:
    """Put a copy's weights and curves on the bench. Copies must be taken in order."""
    first = circuits.node_start[circuit]
    if copy == AS_DESIGNED:
        weigh(circuits, circuit, rig.by_step.weight)
        _mark_inputs(circuits, circuit, rig)
        for own in range(circuits.node_start[circuit + 1] - first):
            for entry in range(TARGETS):
                rig.by_step.eta[own, entry] = circuits.nominal[first + own, entry]
        return
    if copy % LANES == 0:
        print_copies(parts, circuits, circuit, rig.draws, copy // LANES, 0, rig.copies)
    take_copy(circuits, circuit, rig.copies, copy % LANES, rig.by_step)


@inline
def _mark_inputs(circuits: Circuits, circuit: int, rig: Rig) -> None:
    """A small circuit on a wide table would spend most of its time on inputs that it never reads."""
    for column in range(circuits.inputs):
        rig.is_read[column] = len(rig.traces) > 0
    first, last = circuits.node_start[circuit], circuits.node_start[circuit + 1]
    for source in circuits.source[circuits.branch_start[first] : circuits.branch_start[last]]:
        if 0 <= source - FIRST_INPUT < circuits.inputs:
            rig.is_read[source - FIRST_INPUT] = True


@inline
def blocks_of(series: Series, copy: int, rig: Rig) -> range:
    """Return the blocks of rows that a copy sees. The circuit as designed takes the first turn."""
    return range(max(copy, 0) % rig.tally.turns, len(series.labels), rig.tally.turns)


@subroutine
def feed_series(series: Series, block: int, is_read: Bools, noise: Floats, key: int, signals: Signals) -> None:
    """Put a block of rows on the inputs that are read, at every step. Each sample meets any noise anew."""
    _, samples, inputs, _ = series.volts.shape
    for column in range(inputs):
        for step in range(series.steps if is_read[column] else 0):
            sample = min(step, samples - 1)
            volts = load(series.volts, block, sample, column)
            if len(noise):
                volts *= load(noise, pick(key, (block * samples + sample) * inputs + column, len(noise)))
            store(volts, signals.volts, step, FIRST_INPUT + column)


@subroutine
def feed_copy(series: Series, block: int, copy: int, rig: Rig) -> None:
    """`feed_series`, with the noise that a copy meets."""
    noise = rig.draws.noise[: 0 if copy == AS_DESIGNED else len(rig.draws.noise)]
    feed_series(series, block, rig.is_read, noise, copy + 1, rig.by_step.signals)


@subroutine
def average(outputs: Ints, by_step: Signals, mean: Signals) -> None:
    """Put the mean over time of each of these signals into the only block of `mean`."""
    for signal in outputs:
        whole = spread(0.0)
        for step in range(len(by_step.volts)):
            whole += load(by_step.volts, step, signal)
        store(whole * (1 / len(by_step.volts)), mean.volts, 0, signal)


@subroutine
def take_down(circuits: Circuits, circuit: int, copy: int, series: Series, block: int, rig: Rig) -> None:
    """Add what is on the bench to the sums."""
    volts, outputs = rig.by_step.signals.volts, circuits.outputs[circuit]
    average(outputs, rig.by_step.signals, rig.mean.signals)
    if len(rig.outputs):
        for vote, signal in enumerate(outputs):
            store(load(rig.mean.signals.volts, 0, signal), rig.outputs, block, vote)
        for step in range(series.steps if len(rig.traces) else 0):
            for signal in range(volts.shape[1]):
                store(load(volts, step, signal), rig.traces, block, step, signal)
        return
    if copy == AS_DESIGNED:
        for step in range(series.steps):
            store(load(series.labels, block), rig.labels, step)
        for signal in range(FIRST_INPUT + circuits.inputs):
            if signal < FIRST_INPUT or rig.is_read[signal - FIRST_INPUT]:
                rig.by_step.squares[signal] = sum_of_squares(volts, signal, rig.labels)
        rig.tally.crossbar_watts[circuit] += crossbar_watts(circuits, circuit, rig.labels, rig.by_step)
    if copy != AS_DESIGNED or not rig.draws.copies:
        judge(circuits.outputs, circuit, max(copy, 0), series.labels[block : block + 1], rig.mean, rig.tally)
        label, right = load(series.labels, block), spread(0.0)
        for step in range(series.steps):
            right += verdict(volts, step, outputs, label, rig.tally.margin)[0]
        rig.right_steps[circuit] += total(right * (label >= 0))
