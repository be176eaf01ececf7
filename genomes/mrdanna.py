"""What the genes of a mrDANNA network mean.

Every bin of every column has a node gene, since synapses can enter input neurons too. A node's value is its
threshold, and an input's pointer is the range of levels that it fires for. An edge gene holds a weight and a delay.
"""

from typing import NamedTuple

import numpy as np

from genomes.genes import FIRST_NODE_KEY, Genomes, Schema, place_of, source_of, target_of
from hardware.arrays import Bools, Floats, Ints
from hardware.kernels import inline, kernel
from hardware.mrdanna.networks import MAX_DELAY, MAX_FAN_IN, MAX_THRESHOLD, MAX_WEIGHT, NO_COLUMN, Networks

LEVEL_LIMIT = 256
TRAITS = 4
WEIGHTS, DELAYS, THRESHOLDS = (-MAX_WEIGHT, MAX_WEIGHT), (1, MAX_DELAY), (1, MAX_THRESHOLD)


class Columns(NamedTuple):
    """Column c has the inputs input_start[c]:input_start[c + 1], for bins within lowest[c] <= level < levels[c]."""

    input_start: Ints
    lowest: Ints
    levels: Ints


@inline
def whole(value: float, span: tuple[int, int]) -> int:
    """Return the number that a gene's value stands for. Each has an equal share of [-1, 1]."""
    return min(span[0] + int((value + 1) / 2 * (span[1] - span[0] + 1)), span[1])


def gene(number: Ints | int, span: tuple[int, int]) -> Floats:
    """Return the value in the middle of those that stand for a number."""
    return np.asarray((2 * (np.asarray(number) - span[0]) + 1) / (span[1] - span[0] + 1) - 1, np.float32)


def mrdanna_schema(inputs: int, outputs: int) -> Schema:
    """Describe the genes. New synapses are random, and a relay fires for each spike, one cycle later."""
    relay_edge, relay_node = np.array([1, -1], np.float32), np.array([-1], np.float32)
    new_edge = np.full(2, np.nan, np.float32)
    return Schema(inputs, outputs, LEVEL_LIMIT**2, TRAITS, new_edge, relay_edge, relay_node, 0, recurrent=True)


class _Notes(NamedTuple):
    """What the decoder notes about one genome, by node and by edge."""

    low: Ints
    high: Ints
    latest: Ints  # the last cycle in which it may fire; -1 if it never can
    needed: Bools
    neuron: Ints
    source: Ints
    target: Ints
    weight: Ints
    delay: Ints


def decode(columns: Columns, max_cycles: int, genomes: Genomes) -> Networks:
    """Return what would be built: the parts that can fire and reach an output, for the cycles that this may take."""
    nodes, edges = len(genomes.node_key), len(genomes.edge_key)
    by_neuron, by_synapse = np.empty((6, nodes + 1), int), np.empty((3, edges), int)
    by_network = np.empty(genomes.output_key.shape, int), np.empty(genomes.size, int)
    room = Networks(np.zeros(genomes.size + 1, int), *by_neuron, *by_synapse, *by_network)  # type: ignore[call-arg]
    most_nodes, most_edges = np.diff(genomes.node_start).max(), np.diff(genomes.edge_start).max()
    (low, high, latest, neuron), by_edge = np.empty((4, most_nodes), int), np.empty((4, most_edges), int)
    _decode(columns, max_cycles, genomes, _Notes(low, high, latest, np.empty(most_nodes, bool), neuron, *by_edge), room)
    neurons = room.neuron_start[-1]
    synapses = room.synapse_start[neurons]
    cut = (*by_neuron[:5, :neurons], by_neuron[5, : neurons + 1], *by_synapse[:, :synapses])
    return Networks(room.neuron_start, *cut, *by_network)  # type: ignore[call-arg]


@inline
def _node(genomes: Genomes, genome: int, inputs: int, key: int) -> int:
    first = genomes.node_start[genome]
    if key < FIRST_NODE_KEY:
        return key
    return int(place_of(genomes.node_key, first + inputs, genomes.node_start[genome + 1], key) - first)


@inline
def _read_genes(columns: Columns, genomes: Genomes, genome: int, notes: _Notes) -> None:
    """Where two bins of a column overlap, the later one gives way."""
    first, base, inputs = genomes.node_start[genome], genomes.edge_start[genome], columns.input_start[-1]
    for node in range(genomes.node_start[genome + 1] - first):
        notes.low[node], notes.high[node], notes.latest[node], notes.needed[node] = 0, 0, -1, False
    for column in range(len(columns.levels)):
        free = columns.lowest[column]
        for node in range(columns.input_start[column], columns.input_start[column + 1]):
            low, high = divmod(genomes.node_kind[first + node], LEVEL_LIMIT)
            low, high = max(low, free), min(high, columns.levels[column])
            if low < high:
                notes.low[node], notes.high[node], notes.latest[node], free = low, high, 0, high
    fan_in = 0
    for edge in range(genomes.edge_start[genome + 1] - base):
        key, values = genomes.edge_key[base + edge], genomes.edge_values[base + edge]
        notes.source[edge] = _node(genomes, genome, inputs, source_of(key))
        notes.target[edge] = _node(genomes, genome, inputs, target_of(key))
        fan_in = fan_in + 1 if edge and notes.target[edge] == notes.target[edge - 1] else 1
        notes.weight[edge] = whole(values[0], WEIGHTS) * genomes.edge_enabled[base + edge] * (fan_in <= MAX_FAN_IN)
        notes.delay[edge] = whole(values[1], DELAYS)


@inline
def _find_built(edges: int, max_cycles: int, notes: _Notes) -> None:
    """A neuron fires only when positive charge arrives. Edges that are not built end up with a weight of 0."""
    changed = True
    while changed:
        changed = False
        for edge in range(edges):
            start, target = notes.latest[notes.source[edge]], notes.target[edge]
            arrival = min(start + notes.delay[edge], max_cycles - 1)
            if notes.weight[edge] > 0 and start >= 0 and arrival > notes.latest[target]:
                notes.latest[target], changed = arrival, True
    changed = True
    while changed:
        changed = False
        for edge in range(edges):
            source, target = notes.source[edge], notes.target[edge]
            notes.weight[edge] *= notes.latest[source] >= 0 and notes.latest[target] > 0
            if notes.weight[edge] and notes.needed[target] and not notes.needed[source]:
                notes.needed[source] = changed = True
    for edge in range(edges):
        notes.weight[edge] *= notes.needed[notes.target[edge]]


@kernel
def _decode(columns: Columns, max_cycles: int, genomes: Genomes, notes: _Notes, networks: Networks) -> None:
    inputs, start = columns.input_start[-1], networks.synapse_start
    start[0] = 0
    for genome, output_keys in enumerate(genomes.output_key):
        first, edges = genomes.node_start[genome], genomes.edge_start[genome + 1] - genomes.edge_start[genome]
        _read_genes(columns, genomes, genome, notes)
        for key in output_keys:
            notes.needed[_node(genomes, genome, inputs, key)] = True
        _find_built(edges, max_cycles, notes)
        base = stop = networks.neuron_start[genome]
        column = 0
        for node in range(genomes.node_start[genome + 1] - first):
            column += node < inputs and node == columns.input_start[column + 1]
            if notes.needed[node]:
                networks.threshold[stop] = whole(genomes.node_values[first + node, 0], THRESHOLDS)
                networks.column[stop] = column if notes.high[node] else NO_COLUMN
                networks.low[stop], networks.high[stop] = notes.low[node], notes.high[node]
                notes.neuron[node], networks.fan_in[stop], start[stop + 1] = stop - base, 0, 0
                stop += 1
        networks.neuron_start[genome + 1], networks.cycles[genome] = stop, 1
        for vote, key in enumerate(output_keys):
            node = _node(genomes, genome, inputs, key)
            networks.outputs[genome, vote] = notes.neuron[node]
            networks.cycles[genome] = max(networks.cycles[genome], notes.latest[node] + 1)
        _sort_synapses(edges, notes, networks, base, stop)


@inline
def _sort_synapses(edges: int, notes: _Notes, networks: Networks, base: int, stop: int) -> None:
    """A counting sort by source. While they are written, each neuron's end serves as its next free place."""
    start = networks.synapse_start
    for edge in range(edges):
        if notes.weight[edge]:
            start[base + notes.neuron[notes.source[edge]] + 1] += 1
    place = start[base]
    for neuron in range(base, stop):
        start[neuron + 1], place = place, place + start[neuron + 1]
    for edge in range(edges):
        if notes.weight[edge]:
            end, target = base + notes.neuron[notes.source[edge]] + 1, notes.neuron[notes.target[edge]]
            networks.target[start[end]] = target
            networks.weight[start[end]], networks.delay[start[end]] = notes.weight[edge], notes.delay[edge]
            networks.fan_in[base + target] += 1
            start[end] += 1
