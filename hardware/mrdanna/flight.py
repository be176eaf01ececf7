"""The charges that are on their way to their neurons, for a block of rows.

Each cycle of arrival, modulo `_RING`, has a queue with an entry per target. The nth of queue q is entry
q + n * `_RING`, so a network with few spikes touches little memory.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hardware.arrays import Ints
from hardware.kernels import inline
from hardware.lanes import Lanes, load, store
from hardware.mrdanna.networks import MAX_DELAY, MAX_WEIGHT, MIN_CHARGE
from hardware.short_lanes import as_bytes, as_shorts, unset_array

_RING = MAX_DELAY + 1  # a power of 2
_MOST = 127 + MIN_CHARGE  # can be added to any charge within a byte, and more would have the same effect
_NARROW = _MOST // MAX_WEIGHT  # up to this fan-in, no more than that can arrive at once
index: Callable[[Any], int] = np.uintp  # type: ignore[assignment]
"""numba tests a signed index for being negative at each use, which here costs as much as the work."""


class Flight(NamedTuple):
    """The queues. Charges are added up in bytes, which is quicker, wherever they are sure to fit."""

    last: Ints  # (_RING,) the last entry of each queue
    entry: Ints  # (neurons * _RING,) that a neuron has in each queue, or 0
    target: Ints  # (entries,)
    narrow: Ints  # (entries, SHORT_LANES) bytes
    wide: Ints  # the same in 16 bits, for targets of a larger fan-in


def empty_flight(neurons: int) -> Flight:
    """Make room for a network of this size."""
    entries = _RING * (neurons + 1)
    charges = unset_array(np.int8, entries), unset_array(np.int16, entries)
    return Flight(np.arange(_RING), np.zeros(_RING * neurons, int), np.empty(entries, int), *charges)


@inline
def post(flight: Flight, cycle: int, target: int, fan_in: int, charge: Lanes) -> None:
    """Have a charge arrive in a cycle."""
    queue = index(cycle & (_RING - 1))
    at = flight.entry[target * index(_RING) + queue]
    if at and fan_in <= _NARROW:
        store(load(flight.narrow, at) + charge, flight.narrow, at)
    elif at:
        store(load(flight.wide, at) + as_shorts(charge), flight.wide, at)
    else:
        at = flight.last[queue] + _RING
        flight.last[queue], flight.entry[target * index(_RING) + queue], flight.target[index(at)] = at, at, target
        if fan_in <= _NARROW:
            store(charge, flight.narrow, at)
        else:
            store(charge, flight.wide, at)


@inline
def take_queue(flight: Flight, cycle: int) -> range:
    """Return the entries that arrive in a cycle. Each must be collected before its queue is used again."""
    queue = cycle & (_RING - 1)
    last, flight.last[index(queue)] = flight.last[index(queue)], queue
    return range(queue + _RING, last + 1, _RING)


@inline
def collect(flight: Flight, at: int, target: int, fan_in: int) -> Lanes:
    """Return the charge of an entry, in bytes."""
    flight.entry[target * index(_RING) + index(at & (_RING - 1))] = 0
    if fan_in <= _NARROW:
        return load(flight.narrow, at)
    return as_bytes(np.minimum(np.maximum(load(flight.wide, at), -_MOST), _MOST))
