"""Measure recurrent circuits on labelled series."""

import functools

import numpy as np
from pydantic import Field

from hardware.arrays import Floats
from hardware.kernels import inline, kernel
from hardware.lanes import LANES, lane_array, load, spread, total
from hardware.measurements import Measurements
from hardware.printed import in_time
from hardware.printed.circuits import FIRST_INPUT, Circuits
from hardware.printed.effects import Conditions
from hardware.printed.forward import forward_node
from hardware.printed.in_time import AS_DESIGNED, Rig, Series, blocks_of, feed_copy, set_up, take_down
from hardware.printed.process import Parts, Process
from hardware.recurrent.filters import (
    BETA,
    FILTER,
    FIRST_VOLTS,
    MAX_OHM,
    MIN_FARAD,
    START,
    Timing,
    print_filters,
    smooth,
    steps_of,
)
from hardware.strict import Strict


class Sampling(Strict):
    """The time scale, and what the thesis does not say of a filter."""

    sample_period_s: float = Field(1e-3, ge=1e-9, le=1e9, description="Seconds between the samples of a series")
    capacitor_area_mm2: float = Field(10, gt=0, description="The area of a filter's capacitor")


def measure(
    process: Process,
    conditions: Conditions,
    sampling: Sampling,
    circuits: Circuits,
    series: Series,
    rng: np.random.Generator,
    copies: int,
    turns: int = 1,
) -> Measurements:
    """Even without variation, copies differ in their coupling and their first voltages."""
    simulate = _simulator(circuits, conditions.variation, sampling.sample_period_s)
    measured = in_time.measure(simulate, process, conditions, circuits, series, rng, copies, turns)
    filters = np.add.reduceat(circuits.sizing[:, FILTER] > 0, circuits.node_start[:-1], dtype=float)
    area = measured["area_mm2"] + filters * (sampling.capacitor_area_mm2 + process.parts.resistor_area_mm2)
    return measured | {"filters": filters, "devices": measured["devices"] + 2 * filters, "area_mm2": area.round(6)}


def respond(process: Process, circuits: Circuits, series: Series, traced: bool = False) -> Floats:
    """See `in_time.respond`."""
    return in_time.respond(_simulator(circuits, 0.0, 1.0), process, circuits, series, traced)


def _simulator(circuits: Circuits, variation: float, period_s: float) -> in_time.Simulate:
    return functools.partial(_simulate, Timing(0.0, 1.0, variation, lane_array(circuits.largest()[0], 2)), period_s)


@kernel
def _simulate(timing: Timing, period_s: float, parts: Parts, circuits: Circuits, series: Series, rig: Rig) -> None:
    bench = rig.by_step
    for circuit in range(len(circuits.outputs)):
        first = circuits.node_start[circuit]
        for copy in range(AS_DESIGNED, rig.draws.copies):
            set_up(parts, circuits, circuit, copy, rig)
            if copy % LANES == 0:
                print_filters(circuits, circuit, rig.draws, copy // LANES, 0, timing)
            for block in blocks_of(series, copy, rig):
                feed_copy(series, block, copy, rig)
                for own in range(circuits.node_start[circuit + 1] - first):
                    forward_node(circuits, circuit, own, bench.weight, bench.eta, bench.signals, series.steps)
                    number, signal = circuits.sizing[first + own, FILTER], FIRST_INPUT + circuits.inputs + own
                    if number <= 0:
                        continue
                    if copy != AS_DESIGNED:
                        beta, start = timing.printed[own, BETA, copy % LANES], timing.printed[own, START, copy % LANES]
                        smooth(beta, start, bench.signals.volts, signal)
                        continue
                    steps = steps_of(number)
                    smooth(steps / (steps + 1), FIRST_VOLTS, bench.signals.volts, signal)
                    if not len(rig.outputs):
                        swings = _squared_changes(bench.signals.volts, signal, series.labels, block)
                        rig.tally.crossbar_watts[circuit] += (
                            steps**2 * swings / min(MAX_OHM, steps * period_s / MIN_FARAD)
                        )
                take_down(circuits, circuit, copy, series, block, rig)


@inline
def _squared_changes(volts: Floats, signal: int, labels: Floats, block: int) -> float:
    """A filter's resistor drops Vin - V, which is RC/Δt times the change of V in a step."""
    before, squares = spread(FIRST_VOLTS), spread(0.0)
    for step in range(len(volts)):
        change, before = load(volts, step, signal) - before, load(volts, step, signal)
        squares += change * change
    return total(squares * (load(labels, block) >= 0))
