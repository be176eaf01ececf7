"""One feed-forward network as dense tables that are quick to edit, and its way to and from a genome.

Inputs fire in cycle 0 and hidden neurons in cycle 1. Outputs take in charge in the odd cycles, their *slots*,
between which the refractory period passes. Neurons are numbered: bins, hidden neurons, outputs.
"""

from typing import NamedTuple

import numpy as np

from genomes.genes import FIRST_NODE_KEY, Genomes, edge_key, output_keys
from genomes.mrdanna import DELAYS, LEVEL_LIMIT, THRESHOLDS, WEIGHTS, Columns, gene
from hardware.arrays import Floats, Ints
from hardware.mrdanna.networks import MAX_DELAY, NO_COLUMN, Networks

SLOTS = (MAX_DELAY + 1) // 2
NO_LIMIT = 30_000


class Draft(NamedTuple):
    """A neuron fires for `low` <= level or charge < `high`, so `low` is also the threshold. A weight of 0 is absent."""

    bins: int
    hidden: int
    column: Ints  # (bins,)
    low: Ints  # (neurons,)
    high: Ints
    weight: Ints  # (bins + hidden, hidden + outputs)
    slot: Ints


def blank_draft(bins: int, hidden: int, outputs: int) -> Draft:
    """Return a network with no synapses, and room for this many neurons."""
    neurons = bins + hidden + outputs
    weight, slot = np.zeros((2, bins + hidden, hidden + outputs), np.int8)
    return Draft(bins, hidden, np.zeros(bins, int), np.full(neurons, 4), np.full(neurons, NO_LIMIT), weight, slot)


def draft_of_network(network: Networks, bins: int, hidden: int) -> Draft:
    """Read a single network, without the neurons and synapses that a draft has no room for."""
    outputs, draft = network.outputs[0], blank_draft(bins, hidden, network.outputs.shape[1])
    is_output, is_input = np.isin(np.arange(len(network.column)), outputs), network.column != NO_COLUMN
    inputs, inner = np.flatnonzero(is_input & ~is_output)[:bins], np.flatnonzero(~is_input & ~is_output)[:hidden]
    own = np.full(len(is_input), -1)
    own[inputs], own[inner] = np.arange(len(inputs)), bins + np.arange(len(inner))
    own[outputs] = bins + hidden + np.arange(len(outputs))
    draft.low[own[own >= 0]] = network.threshold[own >= 0]
    draft.column[: len(inputs)] = network.column[inputs]
    draft.low[: len(inputs)], draft.high[: len(inputs)] = network.low[inputs], network.high[inputs]

    source, target = own[network.source()], own[network.target]
    from_bin, to_output = source < bins, target >= bins + hidden
    fits = (source >= 0) & (source < bins + hidden) & (target >= bins) & (from_bin | to_output)
    slot = np.where(from_bin, (network.delay - 1) // 2, np.maximum(network.delay // 2, 1)) * to_output
    place = source[fits], target[fits] - bins
    draft.weight[place], draft.slot[place] = network.weight[fits], slot[fits]
    return draft


def genome_of_draft(draft: Draft, columns: Columns, traits: Floats) -> Genomes:
    """Return a single genome."""
    source, target = draft.weight.nonzero()
    delay = 2 * draft.slot[source, target] + (source < draft.bins)
    column = np.full(len(draft.low), NO_COLUMN)
    column[source[source < draft.bins]] = draft.column[source[source < draft.bins]]
    threshold = np.where(np.arange(len(column)) < draft.bins, 1, draft.low)
    outputs = np.arange(draft.bins + draft.hidden, len(column))
    neurons = Neurons(threshold, column, draft.low, draft.high, outputs)
    return genome_of(
        neurons, np.array([source, draft.bins + target, draft.weight[source, target], delay]), columns, traits
    )


class Neurons(NamedTuple):
    """The neurons of one network, as in `Networks`."""

    threshold: Ints
    column: Ints
    low: Ints
    high: Ints
    outputs: Ints


def genome_of(neurons: Neurons, synapses: Ints, columns: Columns, traits: Floats) -> Genomes:
    """Return the genome of any network. `synapses` is (4, synapses): sources, targets, weights and delays."""
    (source, target, weight, delay), inputs = synapses, columns.input_start[-1]
    key = np.full(len(neurons.column), -1)
    joined = np.union1d(source, target).astype(int)
    key[joined] = FIRST_NODE_KEY + joined
    key[neurons.outputs] = output_keys(len(neurons.outputs))
    bins = np.flatnonzero(neurons.column != NO_COLUMN)
    bins = bins[np.lexsort((neurons.low[bins], neurons.column[bins]))]
    column = neurons.column[bins]
    key[bins] = columns.input_start[column] + np.arange(len(bins)) - column.searchsorted(column)

    others = np.flatnonzero(key >= FIRST_NODE_KEY)
    others = others[key[others].argsort()]
    kind, threshold = np.zeros(inputs + len(others), int), np.ones(inputs + len(others), int)
    kind[key[bins]] = neurons.low[bins] * LEVEL_LIMIT + neurons.high[bins]
    threshold[key[bins]], threshold[inputs:] = neurons.threshold[bins], neurons.threshold[others]
    edges = edge_key(key[source], key[target])
    order = edges.argsort()
    return Genomes(
        node_start=np.array([0, len(kind)]),
        node_key=np.concatenate([np.arange(inputs), key[others]]),
        node_kind=kind,
        node_values=gene(threshold, THRESHOLDS)[:, None],
        edge_start=np.array([0, len(edges)]),
        edge_key=edges[order],
        edge_enabled=np.ones(len(edges), bool),
        edge_values=np.column_stack([gene(weight, WEIGHTS), gene(delay, DELAYS)])[order],
        output_key=key[None, neurons.outputs],
        traits=np.array([traits], np.float32),
    )
