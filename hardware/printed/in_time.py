"""What the simulators of printed circuits that run in time have in common.

There are no cycles, so a node can be run through all steps before the next. A block of `Signals` is then one step of
`LANES` rows. A family's kernel calls the pieces here, and after each node's curve it applies its own dynamics.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hardware.arrays import Floats, Ints
from hardware.blocks import sample_blocks
from hardware.kernels import subroutine
from hardware.lanes import LANES, lane_array, load, spread, store
from hardware.measurements import Measurements
from hardware.printed.circuits import FIRST_INPUT, Circuits
from hardware.printed.copies import Copies, blank_copies, print_copies
from hardware.printed.effects import Conditions, Draws, draw
from hardware.printed.forward import Signals, pack_rows, weigh
from hardware.printed.process import Parts, Process
from hardware.printed.simulate import (
    Bench,
    Tally,
    blank_bench,
    blank_tally,
    crossbar_watts,
    judge,
    measurements_of,
    sum_of_squares,
    take_copy,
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
    labels: Floats  # (steps, LANES), the same at each step
    mean: Bench  # of the outputs over time
    tally: Tally
    step_tally: Tally
    outputs: Floats  # (blocks, classes, LANES): if there is room, the means are only kept, and not judged
    traces: Floats  # (blocks, steps, signals, LANES), or empty


_NO_DRAWS = Draws(0, 0, *(lane_array(0, 0) for _ in range(4)), lane_array(0))  # type: ignore[call-arg]
_DEFAULTS, _UNUSED = Conditions(), np.random.default_rng(0)
Simulate = Callable[[Parts, Circuits, Series, Rig], None]


def measure(
    simulate: Simulate,
    process: Process,
    conditions: Conditions,
    circuits: Circuits,
    series: Series,
    rng: np.random.Generator,
    copies: int,
) -> Measurements:
    """Measure each circuit as `printed` does, on the mean of its outputs over time. `copies` may be 0."""
    rig = _rig(process, conditions, circuits, series, rng, copies)
    simulate(process.parts, circuits, series, rig)
    rig.tally.crossbar_watts[:] /= series.steps
    right = rig.step_tally.by_copy.mean(axis=1) / (series.steps * series.per_class.sum())
    return measurements_of(process, circuits, series.per_class, rig.tally) | {"step_accuracy": right}


def respond(simulate: Simulate, process: Process, circuits: Circuits, series: Series, traced: bool = False) -> Floats:
    """Return a single circuit's mean outputs as designed, (rows, classes); if `traced`, (rows, steps, signals)."""
    rig, blocks = _rig(process, _DEFAULTS, circuits, series, _UNUSED, 0), len(series.labels)
    rig = rig._replace(
        outputs=lane_array(blocks, circuits.outputs.shape[1]),
        traces=lane_array(blocks * traced, *rig.by_step.signals.volts.shape[:2]),
    )
    simulate(process.parts, circuits, series, rig)
    found = np.moveaxis(rig.traces if traced else rig.outputs, -1, 1)
    return found.reshape(-1, *found.shape[2:])[: series.per_class.sum()]


def _rig(
    process: Process, conditions: Conditions, circuits: Circuits, series: Series, rng: np.random.Generator, copies: int
) -> Rig:
    nodes, branches = circuits.largest()
    draws = draw(conditions, process.aging, rng, copies, max(branches, 32 + nodes * SIZES)) if copies else _NO_DRAWS
    by_step, mean = blank_bench(circuits, series.steps), blank_bench(circuits, 1)
    tallies = [blank_tally(conditions, circuits, max(copies, 1)) for _ in range(2)]
    room = blank_copies(nodes, branches), by_step, lane_array(series.steps), mean
    return Rig(draws, *room, tallies[0], tallies[1], lane_array(0, 0), lane_array(0, 0, 0))


@subroutine
def set_up(parts: Parts, circuits: Circuits, circuit: int, copy: int, rig: Rig) -> None:
    """Put a copy's weights and curves on the bench. Copies must be taken in order."""
    first = circuits.node_start[circuit]
    if copy == AS_DESIGNED:
        weigh(circuits, circuit, rig.by_step.weight)
        for own in range(circuits.node_start[circuit + 1] - first):
            for entry in range(TARGETS):
                rig.by_step.eta[own, entry] = circuits.nominal[first + own, entry]
        return
    if copy % LANES == 0:
        print_copies(parts, circuits, circuit, rig.draws, copy // LANES, 0, rig.copies)
    take_copy(circuits, circuit, rig.copies, copy % LANES, rig.by_step)


@subroutine
def feed_series(series: Series, block: int, noise: Floats, key: int, signals: Signals) -> None:
    """Put a block of rows on the inputs at every step. Each sample meets its own noise, if there is any."""
    _, samples, inputs, _ = series.volts.shape
    for step in range(series.steps):
        sample = min(step, samples - 1)
        for column in range(inputs):
            volts = load(series.volts, block, sample, column)
            if len(noise):
                volts *= load(noise, pick(key, (block * samples + sample) * inputs + column, len(noise)))
            store(volts, signals.volts, step, FIRST_INPUT + column)


@subroutine
def feed_copy(series: Series, block: int, copy: int, rig: Rig) -> None:
    """`feed_series`, with the noise that a copy meets."""
    noise = rig.draws.noise[: 0 if copy == AS_DESIGNED else len(rig.draws.noise)]
    feed_series(series, block, noise, copy + 1, rig.by_step.signals)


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
    for step in range(series.steps):
        store(load(series.labels, block), rig.labels, step)
    if copy == AS_DESIGNED:
        for signal in range(FIRST_INPUT + circuits.inputs):
            rig.by_step.squares[signal] = sum_of_squares(volts, signal, rig.labels)
        rig.tally.crossbar_watts[circuit] += crossbar_watts(circuits, circuit, rig.labels, rig.by_step)
    if copy != AS_DESIGNED or not rig.draws.copies:
        _judge(circuits.outputs, circuit, max(copy, 0), rig.labels[:1], rig.mean, rig.tally)
        _judge(circuits.outputs, circuit, max(copy, 0), rig.labels, rig.by_step, rig.step_tally)


@subroutine
def _judge(outputs: Ints, circuit: int, copy: int, labels: Floats, bench: Bench, tally: Tally) -> None:
    judge(outputs, circuit, copy, labels, bench, tally)
