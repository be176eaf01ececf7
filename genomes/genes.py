"""One graph genome for every hardware family. A population of them is a few arrays.

A node's key is its identity and also its place: inputs are 0, 1, ..., and other nodes draw theirs at random.
Unless the schema is recurrent, edges run only from a smaller key to a larger, so no operator can make a cycle.
An edge's key joins those of its two nodes. Genes are sorted by key, so two genomes line up in one pass, and there
is no counter of innovations for islands or checkpoints to share.

All values lie in [-1, 1]. A family's decoder gives them their meaning.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hardware.arrays import Bools, Floats, Ints
from hardware.kernels import inline

FIRST_NODE_KEY, FIRST_OUTPUT_KEY, OUTPUT_KEY_STEP, KEY_LIMIT = 1 << 20, 1 << 30, 1 << 20, 1 << 31
Key = Any
"""A key, or an array of them."""


class Schema(NamedTuple):
    """What a hardware family asks of its genomes."""

    inputs: int
    outputs: int
    kinds: int  # the values of a node's pointer
    traits: int
    new_edge: Floats  # the values of an edge that changes nothing
    relay_edge: Floats  # an edge and a node that pass a signal on as nearly as they can; NaN is any value
    relay_node: Floats
    relay_kind: int
    recurrent: bool = False  # any node may feed any other, so each input has a node gene too


@inline
def input_genes(schema: Schema) -> int:
    """Return how many of a genome's first node genes are inputs."""
    return schema.inputs * schema.recurrent


class Genomes(NamedTuple):
    """Genome g owns the nodes node_start[g]:node_start[g + 1], and likewise its edges."""

    node_start: Ints
    node_key: Ints
    node_kind: Ints  # the pointer to the circuit in use
    node_values: Floats  # (nodes, columns)
    edge_start: Ints
    edge_key: Ints
    edge_enabled: Bools
    edge_values: Floats  # (edges, columns)
    output_key: Ints  # (genomes, classes): the node that votes for each class
    traits: Floats  # (genomes, traits): values that belong to the genome as a whole

    @property
    def size(self) -> int:
        """The number of genomes."""
        return len(self.traits)

    def take(self, indices: Ints | Sequence[int]) -> "Genomes":
        """Return the genomes at these indices."""
        indices = np.asarray(indices, int)
        node_start, nodes = _gather(self.node_start, indices)
        edge_start, edges = _gather(self.edge_start, indices)
        by_node = self.node_key[nodes], self.node_kind[nodes], self.node_values[nodes]
        by_edge = self.edge_key[edges], self.edge_enabled[edges], self.edge_values[edges]
        return Genomes(node_start, *by_node, edge_start, *by_edge, self.output_key[indices], self.traits[indices])

    def trimmed(self) -> "Genomes":
        """Return these genomes without the spare room behind their genes."""
        nodes, edges = self.node_start[-1], self.edge_start[-1]
        by_node = self.node_key[:nodes], self.node_kind[:nodes], self.node_values[:nodes]
        by_edge = self.edge_key[:edges], self.edge_enabled[:edges], self.edge_values[:edges]
        return Genomes(self.node_start, *by_node, self.edge_start, *by_edge, self.output_key, self.traits)


def _gather(start: Ints, indices: Ints) -> tuple[Ints, Ints]:
    first = start[indices]
    counts = start[indices + 1] - first
    new_start = np.zeros(len(indices) + 1, int)
    counts.cumsum(out=new_start[1:])
    return new_start, (first - new_start[:-1]).repeat(counts) + np.arange(new_start[-1])


def concatenate(groups: Sequence[Genomes]) -> Genomes:
    """Return the genomes of all groups, in order."""
    joined = Genomes(*(np.concatenate(arrays) for arrays in zip(*groups, strict=True)))
    nodes = np.concatenate([[0], *(group.node_start[1:] - group.node_start[:-1] for group in groups)])
    edges = np.concatenate([[0], *(group.edge_start[1:] - group.edge_start[:-1] for group in groups)])
    return joined._replace(node_start=nodes.cumsum(), edge_start=edges.cumsum())


def blank(schema: Schema, genomes: int, nodes: int, edges: int) -> Genomes:
    """Make room for genomes with this many genes in all."""
    return Genomes(
        node_start=np.zeros(genomes + 1, int),
        node_key=np.empty(nodes, int),
        node_kind=np.empty(nodes, int),
        node_values=np.empty((nodes, len(schema.relay_node)), np.float32),
        edge_start=np.zeros(genomes + 1, int),
        edge_key=np.empty(edges, int),
        edge_enabled=np.empty(edges, bool),
        edge_values=np.empty((edges, len(schema.new_edge)), np.float32),
        output_key=np.empty((genomes, schema.outputs), int),
        traits=np.empty((genomes, schema.traits), np.float32),
    )


def output_keys(count: int) -> Ints:
    """Return the keys that outputs start with."""
    return FIRST_OUTPUT_KEY + OUTPUT_KEY_STEP * np.arange(count)


def spread_keys(count: int) -> Ints:
    """Return ascending node keys, with as much room between them as there can be."""
    return np.linspace(FIRST_NODE_KEY, KEY_LIMIT, count + 2, dtype=int)[1:-1]


def unconnected(schema: Schema, count: int, rng: np.random.Generator) -> Genomes:
    """Return genomes that have only the nodes that all must have, with random values and pointers."""
    outputs = output_keys(schema.outputs)
    keys = np.concatenate([np.arange(input_genes(schema)), outputs])
    genomes = blank(schema, count, count * len(keys), 0)
    genomes.node_start[:] = np.arange(count + 1) * len(keys)
    genomes.output_key[:], genomes.node_key[:] = outputs, np.tile(keys, count)
    genomes.node_kind[:] = rng.integers(schema.kinds, size=len(genomes.node_kind))
    genomes.node_values[:] = rng.uniform(-1, 1, genomes.node_values.shape)
    genomes.traits[:] = rng.uniform(-1, 1, genomes.traits.shape)
    return genomes


@inline
def edge_key(source: Key, target: Key) -> Key:
    """Return the key of the edge between two node keys."""
    return target << 32 | source


@inline
def source_of(edge: Key) -> Key:
    """Return the key of the node that an edge leaves."""
    return edge & 0xFFFFFFFF


@inline
def target_of(edge: Key) -> Key:
    """Return the key of the node that an edge enters."""
    return edge >> 32


@inline
def place_of(keys: Ints, start: int, stop: int, key: int) -> int:
    """Return where `key` is, or belongs, among the sorted keys[start:stop]."""
    # Counting has no branch to mispredict, which beats bisection at the size of a genome.
    own, smaller = keys[start:stop], 0
    for at in range(len(own)):
        smaller += own[at] < key
    return start + smaller


@inline
def copy_row(table: Floats, row: int, into: Floats, at: int) -> None:
    """into[at] = table[row], for numbers of any type."""
    source, target = table[row], into[at]
    for column in range(len(source)):
        target[column] = source[column]
