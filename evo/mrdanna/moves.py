"""The random changes that annealing tries. Each returns False if it turns out to be impossible."""

from typing import NamedTuple

from evo.mrdanna.edits import SYNAPSES, Work, set_range, set_synapse, wide
from genomes.mrdanna import Columns
from genomes.mrdanna_draft import NO_LIMIT
from hardware.arrays import Ints
from hardware.kernels import inline, subroutine
from hardware.mrdanna.networks import MAX_THRESHOLD, MAX_WEIGHT
from hardware.random import below

_NONE = wide(0)


class Rules(NamedTuple):
    """What a network may use."""

    columns: Columns
    slots: int
    hidden: int
    fan_in: int


@subroutine
def propose(work: Work, rules: Rules, stream: Ints) -> bool:
    """Make one move. Most begin at a synapse, so parts are tried as often as they matter."""
    draft, move = work.draft, below(stream, 100)
    if move < 16 or not work.tally[SYNAPSES]:
        return _connect(work, rules, _new_bin(work, rules, stream), _any_target(work, stream), stream)
    source, target = divmod(work.synapses[below(stream, work.tally[SYNAPSES])], draft.weight.shape[1])
    weight, slot = wide(draft.weight[source, target]), wide(draft.slot[source, target])
    if move < 32:
        return _connect(work, rules, source, _any_target(work, stream), stream)
    if move < 50:
        weight += _signed(stream, 2)
        if weight and abs(weight) <= MAX_WEIGHT:
            set_synapse(work, source, target, weight, slot)
            return True
        return False
    if move < 58:
        _remove(work, source, target)
        return True
    if move < 63:
        return _move_slot(work, rules, source, target, stream)
    if move < 66:
        neuron = draft.bins + target
        threshold = draft.low[neuron] + _signed(stream, 1)
        set_range(work, neuron, _NONE, threshold, wide(NO_LIMIT))
        return bool(1 <= threshold <= MAX_THRESHOLD)
    if move < 72:
        other = _any_source(work, stream)
        if not _can_join(work, rules, other, target, _NONE + 1) or (other >= draft.bins and not slot):
            return False
        set_synapse(work, other, target, weight, slot)
        _remove(work, source, target)
        return True
    if source >= draft.bins:
        return False
    if move < 78:
        return _add_hidden(work, rules, source, target, stream)
    return _move_edge(work, rules, source, stream) if move < 94 else _move_column(work, rules, source, stream)


@inline
def _signed(stream: Ints, most: int) -> int:
    return (1 + below(stream, most)) * (2 * below(stream, 2) - 1)


@inline
def _any_source(work: Work, stream: Ints) -> int:
    return int(work.synapses[below(stream, work.tally[SYNAPSES])] // work.draft.weight.shape[1])


@inline
def _any_target(work: Work, stream: Ints) -> int:
    """Return an output, or the target of a synapse."""
    hidden, targets = work.draft.hidden, work.draft.weight.shape[1]
    if work.tally[SYNAPSES] and below(stream, 2):
        return int(work.synapses[below(stream, work.tally[SYNAPSES])] % targets)
    return hidden + below(stream, targets - hidden)


@subroutine
def _can_join(work: Work, rules: Rules, source: int, target: int, leaving: int) -> bool:
    draft = work.draft
    if source < 0 or draft.weight[source, target] or work.fan_in[target] - leaving >= rules.fan_in:
        return False
    return bool(source < draft.bins or (target >= draft.hidden and rules.slots > 1))


@subroutine
def _connect(work: Work, rules: Rules, source: int, target: int, stream: Ints) -> bool:
    if not _can_join(work, rules, source, target, _NONE):
        return False
    first = int(source >= work.draft.bins)
    slot = (first + below(stream, rules.slots - first)) * (target >= work.draft.hidden)
    set_synapse(work, source, target, _signed(stream, MAX_WEIGHT), slot)
    return True


@subroutine
def _remove(work: Work, source: int, target: int) -> None:
    """Remove a synapse, and with it a hidden neuron that then feeds nothing."""
    draft = work.draft
    set_synapse(work, source, target, _NONE, wide(draft.slot[source, target]))
    if source >= draft.bins and not work.fan_out[source]:
        for own in range(draft.bins):
            if draft.weight[own, source - draft.bins]:
                set_synapse(work, own, source - draft.bins, _NONE, _NONE)


@inline
def _move_slot(work: Work, rules: Rules, source: int, target: int, stream: Ints) -> bool:
    draft, slot = work.draft, below(stream, rules.slots)
    if target < draft.hidden or slot == draft.slot[source, target] or (source >= draft.bins and not slot):
        return False
    set_synapse(work, source, target, wide(draft.weight[source, target]), slot)
    return True


@inline
def _add_hidden(work: Work, rules: Rules, source: int, target: int, stream: Ints) -> bool:
    """Route a synapse through a new neuron, which joins its source with another by AND, AND NOT or OR."""
    draft, hidden = work.draft, _NONE
    while hidden < rules.hidden and work.fan_out[draft.bins + hidden]:
        hidden += 1
    other = _any_source(work, stream) if below(stream, 2) else _new_bin(work, rules, stream)
    if hidden == rules.hidden or target < draft.hidden or rules.slots < 2 or rules.fan_in < 2:
        return False
    if other < 0 or other >= draft.bins or other == source:
        return False
    weight, slot = wide(draft.weight[source, target]), wide(draft.slot[source, target])
    first, second, threshold = ((3, 3, 5), (4, -3, 3), (4, 4, 3))[below(stream, 3)]
    set_range(work, draft.bins + hidden, _NONE, threshold, wide(NO_LIMIT))
    set_synapse(work, source, hidden, first, _NONE)
    set_synapse(work, other, hidden, second, _NONE)
    set_synapse(work, source, target, _NONE, slot)
    set_synapse(work, draft.bins + hidden, target, weight, max(slot, 1))
    return True


@subroutine
def _room(work: Work, rules: Rules, column: int, level: int) -> tuple[int, int]:
    """Return the free levels around one, which are none if it is taken or the column has all its bins."""
    draft, columns = work.draft, rules.columns
    low, high = columns.lowest[column], columns.levels[column]
    spare = columns.input_start[column + 1] - columns.input_start[column]
    for own in range(draft.bins):
        if draft.column[own] == column and work.fan_out[own]:
            spare -= 1
            low = max(low, draft.high[own] if draft.low[own] <= level else 0)
            high = min(high, draft.low[own] if draft.high[own] > level else high)
    return (low, high) if spare > 0 and low <= level < high else (level, level)


@subroutine
def _new_bin(work: Work, rules: Rules, stream: Ints) -> int:
    """Place an unused bin on some free levels, and return it, or -1."""
    column = below(stream, len(rules.columns.levels))
    level = below(stream, rules.columns.levels[column])
    low, high = _room(work, rules, column, level)
    for own in range(work.draft.bins if low < high else 0):
        if not work.fan_out[own]:
            low += below(stream, 2) * below(stream, level - low + 1)
            high -= below(stream, 2) * below(stream, high - level)
            set_range(work, own, column, low, high)
            return own
    return -1


@inline
def _move_column(work: Work, rules: Rules, moved: int, stream: Ints) -> bool:
    """Let a bin read the same levels of another column, which is often one that is correlated with its own."""
    draft, column = work.draft, below(stream, len(rules.columns.levels))
    levels, other_levels = rules.columns.levels[draft.column[moved]], rules.columns.levels[column]
    low, high = draft.low[moved] * other_levels // levels, draft.high[moved] * other_levels // levels
    free_low, free_high = _room(work, rules, column, (low + high) // 2)
    low, high = max(low, free_low), min(high, free_high)
    if low < high:
        set_range(work, moved, column, low, high)
    return bool(low < high)


@inline
def _move_edge(work: Work, rules: Rules, moved: int, stream: Ints) -> bool:
    """Shift one edge of a bin. A neighbour gives way, and mostly follows if they touched."""
    draft, upper = work.draft, below(stream, 2)
    column, low, high = draft.column[moved], draft.low[moved], draft.high[moved]
    old = high if upper else low
    new = old + _signed(stream, 1 + below(stream, 1 + rules.columns.levels[column] // 6))
    new = min(max(new, rules.columns.lowest[column]), rules.columns.levels[column])
    low, high, follows = (low if upper else new), (new if upper else high), below(stream, 4)
    if new == old or low >= high:
        return False
    for own in range(draft.bins):
        if draft.column[own] == column and work.fan_out[own] and own != moved:
            own_low, own_high = draft.low[own], draft.high[own]
            if (own_low < high and low < own_high) or (follows and old == (own_low if upper else own_high)):
                own_low, own_high = (new if upper else own_low), (own_high if upper else new)
                if own_low >= own_high:
                    return False
                set_range(work, own, column, own_low, own_high)
    set_range(work, moved, column, low, high)
    return True
