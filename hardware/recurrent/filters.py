"""RC filters: V[t] = β·V[t-1] + (1 - β)·Vin[t], with β = μRC / (μRC + Δt).

A node's filter is one number, behind its sizing: the logarithm of RC/Δt, scaled so that 0 to 1 spans 0.1 to 1000 steps.
At 0 or below there is no filter.
"""

import math
from typing import NamedTuple

import numpy as np

from hardware.arrays import Floats
from hardware.kernels import inline, subroutine
from hardware.lanes import Lanes, load, spread, store, total
from hardware.printed.circuits import Circuits
from hardware.printed.effects import Draws
from hardware.printed.surrogate import SIZES

FILTER = SIZES
SHORTEST_STEPS, LOG_SPAN = 0.1, math.log(1e4)
MAX_OHM, MIN_FARAD, MAX_FARAD = 1e3, 1e-7, 1e-4
MAX_COUPLING, FIRST_VOLTS = 1.3, 0.5  # as designed, the coupling is 1
BETA, START = 0, 1


class Timing(NamedTuple):
    """What kernels need to know of the filters, and room for their values."""

    lowest: float  # the printable range of a filter's number
    highest: float
    variation: float
    printed: Floats  # (nodes, 2, LANES): β and the first voltage of each copy


def number_of(steps: float) -> float:
    """Return the number of a filter whose RC is this many steps."""
    return math.log(steps / SHORTEST_STEPS) / LOG_SPAN


@inline
def steps_of(number: Lanes) -> Lanes:
    """Return RC/Δt."""
    return SHORTEST_STEPS * np.exp(number * LOG_SPAN)


def printable_numbers(sample_period_s: float) -> tuple[float, float]:
    """Return the range of the filters that can be printed. It is empty, at 0, if all are too quick to matter."""
    shortest, longest = (number_of(seconds / sample_period_s) for seconds in (MIN_FARAD, MAX_OHM * MAX_FARAD))
    highest = min(longest, 1.0) if longest > 0.02 and shortest < 1 else 0.0
    return min(max(shortest, 0.01), highest), highest


def parts_of(seconds: float) -> tuple[float, float]:
    """Return ohms and farads with this product. The largest resistor takes the least power."""
    ohm = min(MAX_OHM, seconds / MIN_FARAD)
    return ohm, min(seconds / ohm, MAX_FARAD)


@subroutine
def print_filters(circuits: Circuits, circuit: int, draws: Draws, batch: int, shift: int, timing: Timing) -> None:
    """Draw each filter's coupling, first voltage, resistor and capacitor, for a batch of copies."""
    first, slots = circuits.node_start[circuit], draws.chance.shape[1]
    for own in range(circuits.node_start[circuit + 1] - first):
        slot = shift + 32 + own * SIZES  # the slots before it place the faults
        coupling = 1 + (MAX_COUPLING - 1) * load(draws.chance, batch, slot % slots)
        capacitor = 1 + timing.variation * (2 * load(draws.chance, batch, (slot + 1) % slots) - 1)
        resistor = np.exp(load(draws.log_resistance, batch, (shift + own * SIZES + SIZES - 1) % slots))
        steps = coupling * capacitor * resistor * steps_of(circuits.sizing[first + own, FILTER])
        store(steps / (steps + 1), timing.printed, own, BETA)
        store(load(draws.chance, batch, (slot + 2) % slots), timing.printed, own, START)


@inline
def smooth(beta: Lanes, start: Lanes, volts: Floats, signal: int) -> None:
    """Filter a signal of `volts` (steps, signals, LANES) in place."""
    held, fresh = start + spread(0.0), 1 - beta
    for step in range(len(volts)):
        held = beta * held + fresh * load(volts, step, signal)
        store(held, volts, step, signal)


@inline
def smooth_back(beta: Lanes, start: Lanes, volts: Floats, signal: int, by_volts: Floats, node: int) -> float:
    """Turn the gradient by a filter's output into that by its input, in place. Return that by the filter's number."""
    carried, by_number = spread(0.0), spread(0.0)
    for step in range(len(volts) - 1, -1, -1):
        carried = beta * carried + load(by_volts, step, node) + 1e-20  # never a denormal
        before = load(volts, step - 1, signal) if step else start
        by_number += carried * (before - load(volts, step, signal))
        store((1 - beta) * carried, by_volts, step, node)
    return total(beta * by_number) * LOG_SPAN
