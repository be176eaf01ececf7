"""Edit a draft on trial. Each edit is noted twice: as charges to add, and as the way back.

The charge that reaches a hidden neuron or a slot is kept for all rows, as a line of `Work.lines`. Each such line
has a twin that takes the trial's values, so keeping a trial or dropping it copies nothing.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from genomes.mrdanna_draft import SLOTS, Draft
from hardware.arrays import Bools, Ints
from hardware.kernels import inline, subroutine
from hardware.mrdanna.levels import Rows
from hardware.mrdanna.networks import cores_for
from hardware.short_lanes import short_array

SIZES = ("synapses", "neurons", "cores")
SYNAPSES, NEURONS, CORES, ADDITIONS, UNDOS, RESCORED, TOUCHED = range(7)
PER_OUTPUT = SLOTS + 1  # its slots, then its score
wide: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""numba compiles a function anew for each type of integer and each literal, unless they are widened first."""


class Work(NamedTuple):
    """A draft, its charges, and the trial under way. A *unit* is what has a line and a twin."""

    draft: Draft
    lines: Ints  # (columns + 2 * units, blocks, SHORT_LANES): the levels come first
    line: Ints  # (units,) the one of the pair that is current
    tally: Ints  # the network's `SIZES`, then the lengths of the four lists below
    additions: Ints  # rows of (from line, to line, source line, low, high, weight)
    undos: Ints  # rows of (neuron, target or -1 for its range, then the three values to restore)
    rescored: Ints  # outputs, numbered from 0, whose score is touched
    touched: Ints  # units whose twin is in use
    is_touched: Bools
    synapses: Ints  # source * targets + target, in any order
    place: Ints  # (sources, targets): in that list
    fan_out: Ints
    fan_in: Ints


def blank_work(draft: Draft, rows: Rows) -> Work:
    """Return the work on a draft that has no synapses yet."""
    (sources, targets), (blocks, columns, _) = draft.weight.shape, rows.levels.shape
    units = draft.hidden + PER_OUTPUT * (targets - draft.hidden)
    lines, tally = short_array(columns + 2 * units, blocks), np.zeros(TOUCHED + 1, int)
    lines[:columns], tally[[NEURONS, CORES]] = rows.levels.swapaxes(0, 1), targets - draft.hidden
    most = 4 * (sources + targets * (targets + 2))  # edits in one trial
    lists = np.empty((most, 6), int), np.empty((most, 5), int), np.empty(units, int), np.empty(units, int)
    index = np.empty(sources * targets, int), np.empty((sources, targets), int)
    fans = np.zeros(sources, int), np.zeros(targets, int)
    return Work(draft, lines, 2 * np.arange(units), tally, *lists, np.zeros(units, bool), *index, *fans)


@inline
def line_of(work: Work, unit: int) -> int:
    """Return where a unit's current values are."""
    return int(len(work.lines) - 2 * len(work.line) + work.line[unit])


@inline
def unit_of(draft: Draft, target: int, slot: int) -> int:
    """Return the unit of a hidden neuron, or of an output's slot. Slot `SLOTS` is the output's score."""
    return target if target < draft.hidden else draft.hidden + (target - draft.hidden) * PER_OUTPUT + slot


@inline
def touch(work: Work, unit: int) -> None:
    """Switch a unit to its twin for the rest of the trial."""
    if not work.is_touched[unit]:
        work.is_touched[unit], work.touched[work.tally[TOUCHED]] = True, unit
        work.tally[TOUCHED] += 1
        work.line[unit] ^= 1


@inline
def touch_score(work: Work, output: int) -> None:
    """Have an output's spikes counted anew."""
    unit = unit_of(work.draft, output, SLOTS)
    if not work.is_touched[unit]:
        work.rescored[work.tally[RESCORED]] = output - work.draft.hidden
        work.tally[RESCORED] += 1
    touch(work, unit)


@subroutine
def _add(work: Work, source: int, target: int, slot: int, weight: int) -> None:
    draft, unit, addition = work.draft, unit_of(work.draft, target, slot), work.additions[work.tally[ADDITIONS]]
    addition[0] = line_of(work, unit)
    touch(work, unit)
    if target >= draft.hidden:
        touch_score(work, target)
    addition[1] = line_of(work, unit)
    addition[2] = draft.column[source] if source < draft.bins else line_of(work, source - draft.bins)
    addition[3], addition[4], addition[5] = draft.low[source], draft.high[source], weight
    work.tally[ADDITIONS] += 1


@subroutine
def _add_outgoing(work: Work, hidden: int, sign: int) -> None:
    draft, source = work.draft, work.draft.bins + hidden
    for target in range(draft.hidden, draft.weight.shape[1]):
        if draft.weight[source, target]:
            _add(work, source, target, draft.slot[source, target], sign * draft.weight[source, target])


@subroutine
def _deliver(work: Work, source: int, target: int, slot: int, weight: int) -> None:
    """A hidden neuron that is about to change first takes its spikes back. `settle` sends the new ones."""
    draft = work.draft
    if not weight or (source >= draft.bins and work.is_touched[source - draft.bins]):
        return
    if target < draft.hidden and not work.is_touched[target]:
        _add_outgoing(work, target, -1)
    _add(work, source, target, slot, weight)


@inline
def settle(work: Work) -> None:
    """End the edits of a trial."""
    for unit in work.touched[: work.tally[TOUCHED]]:
        if unit < work.draft.hidden:
            _add_outgoing(work, unit, 1)


@inline
def _note_undo(work: Work, values: tuple[int, int, int, int, int]) -> None:
    for at, value in enumerate(values):
        work.undos[work.tally[UNDOS], at] = value
    work.tally[UNDOS] += 1


@subroutine
def set_synapse(work: Work, source: int, target: int, weight: int, slot: int) -> None:
    """Add, change or, with a weight of 0, remove a synapse."""
    old_weight, old_slot = wide(work.draft.weight[source, target]), wide(work.draft.slot[source, target])
    _note_undo(work, (source, target, old_weight, old_slot, wide(0)))
    if slot != old_slot:
        _deliver(work, source, target, old_slot, -old_weight)
    _deliver(work, source, target, slot, weight - old_weight * (slot == old_slot))
    _write_synapse(work, source, target, weight, slot)


@subroutine
def set_range(work: Work, neuron: int, column: int, low: int, high: int) -> None:
    """Change a bin, or a threshold, for which `column` is ignored."""
    draft, target = work.draft, neuron - work.draft.bins
    old_column = draft.column[neuron] if target < 0 else 0
    _note_undo(work, (neuron, wide(-1), old_column, draft.low[neuron], draft.high[neuron]))
    if target >= draft.hidden:
        touch_score(work, target)
    elif target >= 0 and not work.is_touched[target]:
        _add_outgoing(work, target, -1)
        _add(work, neuron, target, wide(0), wide(0))
    for sign in (-1, 1):
        for own in range(draft.weight.shape[1] if target < 0 and work.fan_out[neuron] else 0):
            _deliver(work, neuron, own, wide(draft.slot[neuron, own]), sign * draft.weight[neuron, own])
        _write_range(draft, neuron, column, low, high)


@inline
def _write_range(draft: Draft, neuron: int, column: int, low: int, high: int) -> None:
    draft.low[neuron], draft.high[neuron] = low, high
    if neuron < draft.bins:
        draft.column[neuron] = column


@subroutine
def _write_synapse(work: Work, source: int, target: int, weight: int, slot: int) -> None:
    draft, tally, targets = work.draft, work.tally, work.draft.weight.shape[1]
    change = int(weight != 0) - int(draft.weight[source, target] != 0)
    draft.weight[source, target], draft.slot[source, target] = weight, slot
    if change > 0:
        work.synapses[tally[SYNAPSES]], work.place[source, target] = source * targets + target, tally[SYNAPSES]
    elif change < 0:
        last, place = work.synapses[tally[SYNAPSES] - 1], work.place[source, target]
        work.synapses[place], work.place[last // targets, last % targets] = last, place
    built = int(work.fan_out[source] + change > 0) - int(work.fan_out[source] > 0)
    tally[SYNAPSES] += change
    tally[NEURONS] += built
    tally[CORES] += built + cores_for(work.fan_in[target] + change) - cores_for(work.fan_in[target])
    work.fan_out[source] += change
    work.fan_in[target] += change


@subroutine
def end_trial(work: Work, keep: bool) -> None:
    """Keep the edits, whose charges must then have been added on all rows, or undo them."""
    for unit in work.touched[: work.tally[TOUCHED]]:
        work.is_touched[unit] = False
        work.line[unit] ^= not keep
    for at in range(0 if keep else work.tally[UNDOS], 0, -1):
        undo = work.undos[at - 1]
        if undo[1] < 0:
            _write_range(work.draft, undo[0], undo[2], undo[3], undo[4])
        else:
            _write_synapse(work, undo[0], undo[1], undo[2], undo[3])
    for length in range(ADDITIONS, TOUCHED + 1):
        work.tally[length] = 0
