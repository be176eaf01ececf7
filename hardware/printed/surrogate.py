"""From a circuit's component values to its curve and its power.

A circuit's *sizing* is its log resistances and log W/L ratios, each scaled so that the SPICE table spans -1 to 1.
A surrogate is a linear map of the sizing plus one layer of saturating units, so it continues smoothly beyond the
table, where variation and aging push a circuit. It predicts eta, with gains as logarithms, and log power.
"""

from typing import NamedTuple

import numpy as np

from hardware.arrays import Floats, Ints
from hardware.kernels import inline, kernel, subroutine
from hardware.lanes import LANES, Lanes, lane_array, load, spread, store, total
from hardware.printed.curves import ETAS, has_gain

SIZES = 6
"""The longest sizing. Shorter ones are padded with zeros."""
TARGETS = ETAS + 1
GAIN, POWER = 3, ETAS


class Surrogates(NamedTuple):
    """The coefficients for all kinds of circuit. The last column of `into` and `linear` is a constant."""

    units: Ints  # (kinds,)
    into: Floats  # (kinds, units, SIZES + 1)
    out: Floats  # (kinds, units, TARGETS)
    linear: Floats  # (kinds, TARGETS, SIZES + 1)


@inline
def saturate(x: Lanes) -> tuple[Lanes, Lanes]:
    """Return a unit's output and its slope."""
    shrink = 1 / np.sqrt(1 + x * x)
    return x * shrink, shrink * shrink * shrink


@inline
def _affine(weights: Floats, kind: int, row: int, sizing: Floats) -> Lanes:
    value = load(weights, kind, row, SIZES)
    for size in range(SIZES):
        value += weights[kind, row, size] * load(sizing, size)
    return value


@subroutine
def predict(surrogates: Surrogates, kind: int, sizing: Floats, targets: Floats) -> None:
    """Fill `targets` (TARGETS, LANES) with eta and watts for the circuits of `sizing` (SIZES, LANES)."""
    for target in range(TARGETS):
        store(_affine(surrogates.linear, kind, target, sizing), targets, target)
    for unit in range(surrogates.units[kind]):
        activity, _ = saturate(_affine(surrogates.into, kind, unit, sizing))
        for target in range(TARGETS):
            store(load(targets, target) + surrogates.out[kind, unit, target] * activity, targets, target)
    store(np.exp(load(targets, POWER)), targets, POWER)
    if has_gain(kind):
        store(np.exp(load(targets, GAIN)), targets, GAIN)


@subroutine
def pull_back(surrogates: Surrogates, kind: int, sizing: Floats, by_eta: Floats, by_sizing: Floats) -> None:
    """Turn a gradient by eta, with any gain as its logarithm, into one by the sizing, summed over the lanes."""
    for size in range(SIZES):
        direct = spread(0.0)
        for entry in range(ETAS):
            direct += surrogates.linear[kind, entry, size] * load(by_eta, entry)
        by_sizing[size] = total(direct)
    for unit in range(surrogates.units[kind]):
        by_activity = spread(0.0)
        for entry in range(ETAS):
            by_activity += surrogates.out[kind, unit, entry] * load(by_eta, entry)
        by_unit = total(by_activity * saturate(_affine(surrogates.into, kind, unit, sizing))[1])
        for size in range(SIZES):
            by_sizing[size] += by_unit * surrogates.into[kind, unit, size]


@kernel
def _characterise(
    surrogates: Surrogates, kinds: Ints, sizings: Floats, results: Floats, work: Floats, owner: Ints
) -> None:
    sizing, targets = work[0], work[1]
    for kind in range(len(surrogates.units)):
        filled = 0
        for circuit in range(len(kinds) + 1):
            if circuit < len(kinds):
                owner[filled] = circuit
                filled += kinds[circuit] == kind
            if filled == LANES or (circuit == len(kinds) and filled):
                for lane in range(filled):
                    for size in range(SIZES):
                        sizing[size, lane] = sizings[owner[lane], size]
                predict(surrogates, kind, sizing, targets)
                for lane in range(filled):
                    for target in range(TARGETS):
                        results[owner[lane], target] = targets[target, lane]
                filled = 0


def characterise(surrogates: Surrogates, kinds: Ints, sizings: Floats) -> Floats:
    """Return eta and watts, (circuits, TARGETS), for circuits of any kinds with `sizings` (circuits, SIZES)."""
    results = np.empty((len(kinds), TARGETS), np.float32)
    _characterise(surrogates, kinds, sizings, results, lane_array(2, SIZES + TARGETS), np.empty(LANES, int))
    return results
