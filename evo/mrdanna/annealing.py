"""Simulated annealing of one network. A move is tried a block of rows at a time, and dropped once it looks lost."""

from typing import NamedTuple

import numpy as np

from evo.mrdanna.edits import (
    ADDITIONS,
    PER_OUTPUT,
    RESCORED,
    SIZES,
    TOUCHED,
    Work,
    end_trial,
    line_of,
    set_synapse,
    settle,
    touch_score,
    wide,
)
from evo.mrdanna.moves import Rules, propose
from genomes.mrdanna_draft import SLOTS, Draft
from hardware.arrays import Floats, Ints
from hardware.kernels import inline, kernel
from hardware.lanes import load, spread, store
from hardware.mrdanna.simulate import fire, in_bin
from hardware.random import below, uniform
from hardware.short_lanes import dot

_SPAN = 8
_RIVAL = 1024  # more than any score, so that the right output has the least, and its best rival the most
WORST_ROW = _SPAN**2 // 2
_DOUBT = 1.5  # standard errors by which a move must look bad to be dropped early
_SIZES = len(SIZES)


class Loss(NamedTuple):
    """A row costs 0 if it is right with a spike to spare, and 4 without. Wrong by 1, 2 or more, it costs 16, 28, 32."""

    labels: Ints  # (blocks, SHORT_LANES)
    row_weight: Ints  # likewise
    by_block: Ints  # (2, blocks): as it stands, and on trial


class Plan(NamedTuple):
    """One stretch of annealing. Temperatures and prices are in units of the loss."""

    moves: int
    temperature: float
    one_row: float  # the most that a row can cost
    price: Floats  # of each of `SIZES`
    surcharge: Floats  # the factor on it, which rises while that size is at its limit
    most: Floats


@inline
def _add_charges(work: Work, block: int) -> None:
    for at in range(work.tally[ADDITIONS]):
        addition = work.additions[at]
        spikes = in_bin(load(work.lines, addition[2], block), addition[3], addition[4])
        store(load(work.lines, addition[0], block) + spikes * addition[5], work.lines, addition[1], block)


@inline
def _rescore(work: Work, slots: int, labels: Ints, block: int, vote: int) -> None:
    """Count an output's spikes in halves, on top of `_RIVAL` in the rows of other classes.

    A tie goes to the earlier output, so the rivals before the right one are half a spike up.
    """
    draft, lines, unit = work.draft, work.lines, work.draft.hidden + vote * PER_OUTPUT
    score, threshold, charge = line_of(work, unit + SLOTS), draft.low[draft.bins + draft.hidden + vote], spread(0)
    side = np.minimum(np.maximum(load(labels, block) - vote, -1), 1)
    store(side * (side * _RIVAL + 1), lines, score, block)
    for slot in range(slots):
        charge, fired = fire(charge, load(lines, line_of(work, unit + slot), block), threshold)
        store(load(lines, score, block) + 2 * fired, lines, score, block)


@inline
def _try_block(work: Work, slots: int, loss: Loss, block: int) -> int:
    """Apply the trial to one block of rows, and return their loss."""
    _add_charges(work, block)
    for at in range(work.tally[RESCORED]):
        _rescore(work, slots, loss.labels, block, work.rescored[at])
    first = work.draft.hidden + SLOTS
    own = rival = load(work.lines, line_of(work, first), block)
    for unit in range(first + PER_OUTPUT, len(work.line), PER_OUTPUT):
        score = load(work.lines, line_of(work, unit), block)
        own, rival = np.minimum(own, score), np.maximum(rival, score)
    short = np.minimum(np.maximum(rival - own + (3 - _RIVAL), 0), _SPAN)
    past = np.maximum(short - _SPAN // 2, 0)
    return dot(short * short - 2 * past * past, load(loss.row_weight, block))


@kernel
def take_over(work: Work, rules: Rules, given: Draft) -> None:
    """Add the synapses of a draft with the same neurons, as far as the rules allow. Scores are left for `anneal`."""
    draft = work.draft
    for target in range(draft.weight.shape[1] - 1, -1, -1):
        if target < draft.hidden and not work.fan_out[draft.bins + target]:
            continue
        for source in range(draft.bins + (rules.hidden if rules.slots > 1 else 0)):
            if given.weight[source, target] and work.fan_in[target] < rules.fan_in:
                slot = min(wide(given.slot[source, target]), rules.slots - 1)
                set_synapse(work, source, target, wide(given.weight[source, target]), slot)
                settle(work)
                for block in range(work.lines.shape[1]):
                    _add_charges(work, block)
                end_trial(work, work.tally[TOUCHED] > 0)


@kernel
def anneal(work: Work, rules: Rules, loss: Loss, plan: Plan, stream: Ints) -> None:
    """Try `plan.moves` moves, and keep each by the Metropolis rule."""
    draft, blocks, start = work.draft, work.lines.shape[1], 0
    for output in range(draft.hidden, draft.weight.shape[1]):
        touch_score(work, output)
    for block in range(blocks):
        loss.by_block[0, block] = _try_block(work, rules.slots, loss, block)
    end_trial(work, blocks > 0)
    for move in range(plan.moves):
        if move % 64 == 0:  # until then, the first blocks stay in the CPU's cache
            start = below(stream, blocks)
            for size in range(_SIZES):
                pressed = work.tally[size] + 2 > plan.most[size]
                plan.surcharge[size] = min(max(plan.surcharge[size] * (1.01 if pressed else 0.99), 1), 1e6)
        before = (work.tally[0], work.tally[1], work.tally[2])
        possible = propose(work, rules, stream)
        allowance = -plan.temperature * np.log(1 - uniform(stream))
        for size in range(_SIZES):
            growth = work.tally[size] - before[size]
            possible &= growth <= 0 or work.tally[size] <= plan.most[size]
            allowance -= growth * plan.price[size] * plan.surcharge[size]
        end_trial(work, possible and _pays(work, rules.slots, loss, plan, start, allowance))


@inline
def _pays(work: Work, slots: int, loss: Loss, plan: Plan, block: int, allowance: float) -> bool:
    settle(work)
    blocks, excess, squares = work.lines.shape[1], 0.0, plan.one_row**2
    share, step = allowance / blocks, 1 / blocks
    for done in range(1, blocks + 1):
        loss.by_block[1, block] = _try_block(work, slots, loss, block)
        change = loss.by_block[1, block] - loss.by_block[0, block] - share
        excess, squares = excess + change, squares + change * change
        if excess >= 0 and (done == blocks or excess * excess > _DOUBT**2 * squares * (1 - done * step)):
            return False
        block = block + 1 if block + 1 < blocks else 0
    for block in range(blocks):
        loss.by_block[0, block] = loss.by_block[1, block]
    return True
