"""Print a circuit `LANES` times over: apply a batch of draws to its conductances and curves."""

from typing import NamedTuple

from hardware.arrays import Floats
from hardware.kernels import inline, subroutine
from hardware.lanes import LANES, lane_array, load, spread, store
from hardware.printed.circuits import Circuits
from hardware.printed.curves import ETAS, NEGATION
from hardware.printed.effects import Draws
from hardware.printed.process import Parts
from hardware.printed.surrogate import SIZES, TARGETS, predict

_SHORT = 1e10


class Copies(NamedTuple):
    """One circuit's values, with a printed copy in each lane."""

    sizing: Floats  # (nodes, SIZES, LANES)
    eta: Floats  # (nodes, TARGETS, LANES)
    healthy: Floats  # (nodes, LANES): 0 where the transistor circuit is broken
    per_siemens: Floats  # (nodes, LANES): one over the crossbar's total conductance
    factor: Floats  # (branches, LANES): conductance as printed over conductance as designed
    weight: Floats  # (branches, LANES)


def blank_copies(nodes: int, branches: int) -> Copies:
    """Make room for the copies of a circuit up to this size."""
    per_node = lane_array(nodes, SIZES), lane_array(nodes, TARGETS), lane_array(nodes), lane_array(nodes)
    return Copies(*per_node, lane_array(branches), lane_array(branches))


@subroutine
def print_copies(
    parts: Parts, circuits: Circuits, circuit: int, draws: Draws, batch: int, shift: int, copies: Copies
) -> None:
    """Fill `copies`. Parts read the slots from `shift` on, so another shift gives other copies."""
    first, last = circuits.node_start[circuit], circuits.node_start[circuit + 1]
    base, slots = circuits.branch_start[first], draws.conductance.shape[1]
    for node in range(first, last):
        kind, own = circuits.kind[node], node - first
        for size in range(SIZES):
            table = draws.log_resistance if size < parts.resistors[kind] else draws.log_ratio
            change = load(table, batch, (shift + own * SIZES + size) % slots)
            store(circuits.sizing[node, size] + parts.sizing_per_log[kind, size] * change, copies.sizing, own, size)
        predict(parts.surrogates, kind, copies.sizing[own], copies.eta[own])
        for entry in range(ETAS):
            store(load(copies.eta, own, entry) + circuits.offset[node, entry], copies.eta, own, entry)
        store(1.0, copies.healthy, own)
    slot = shift % slots
    for branch in range(circuits.branch_start[last] - base):
        store(load(draws.conductance, batch, slot), copies.factor, branch)
        slot = slot + 1 if slot + 1 < slots else 0
    if draws.faults:
        _break_parts(parts, circuits, first, last, draws.chance[batch], shift, draws.faults, copies)
    for node in range(first, last):
        branches = range(circuits.branch_start[node] - base, circuits.branch_start[node + 1] - base)
        siemens = spread(1e-20)  # a crossbar whose only resistor is open rests at 0 V
        for branch in branches:
            siemens += circuits.siemens[base + branch] * load(copies.factor, branch)
        per_siemens = 1 / siemens
        store(per_siemens, copies.per_siemens, node - first)
        for branch in branches:
            store(circuits.siemens[base + branch] * load(copies.factor, branch) * per_siemens, copies.weight, branch)


@inline
def _is_resistor(circuits: Circuits, node: int, branch: int) -> bool:
    return bool(circuits.kind[node] != NEGATION and circuits.siemens[branch] > 0)


@subroutine
def _break_parts(
    parts: Parts, circuits: Circuits, first: int, last: int, chance: Floats, shift: int, faults: int, copies: Copies
) -> None:
    """Break distinct parts of each copy. Every printed device is as likely to be the cause as any other."""
    base, devices = circuits.branch_start[first], 0
    for node in range(first, last):
        devices += parts.devices[circuits.kind[node]]
        for branch in range(circuits.branch_start[node], circuits.branch_start[node + 1]):
            devices += _is_resistor(circuits, node, branch)
    for lane in range(LANES):
        left = devices
        for fault in range(faults):
            ahead = int(chance[(shift + 2 * fault) % len(chance), lane] * left)
            mode = chance[(shift + 2 * fault + 1) % len(chance), lane]
            for node in range(first, last):
                kind, own = circuits.kind[node], node - first
                if copies.healthy[own, lane]:
                    ahead -= parts.devices[kind]
                    if ahead < 0:
                        broken_curve = int(mode * parts.fault_count[kind])
                        for entry in range(ETAS):
                            copies.eta[own, entry, lane] = parts.fault_eta[kind, broken_curve, entry]
                        copies.healthy[own, lane] = 0
                        left -= parts.devices[kind]
                        break
                for branch in range(circuits.branch_start[node], circuits.branch_start[node + 1]):
                    if _is_resistor(circuits, node, branch) and 0 < copies.factor[branch - base, lane] < _SHORT:
                        ahead -= 1
                        if ahead < 0:
                            copies.factor[branch - base, lane] = _SHORT if mode < 0.5 else 0.0
                            left -= 1
                            break
                if ahead < 0:
                    break
