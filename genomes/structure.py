"""Structural mutations. Each edits the last genome of a batch, which has spare room behind it."""

import numpy as np

from genomes.genes import (
    FIRST_NODE_KEY,
    FIRST_OUTPUT_KEY,
    Genomes,
    Schema,
    copy_row,
    edge_key,
    input_genes,
    place_of,
    source_of,
    target_of,
)
from hardware.arrays import Floats, Ints
from hardware.kernels import inline, subroutine
from hardware.random import below, uniform

NEW_NODES, NEW_EDGES = 1, 3
"""The most genes that one round of all four mutations adds."""


@inline
def _move_node(genomes: Genomes, node: int, to: int) -> None:
    genomes.node_key[to], genomes.node_kind[to] = genomes.node_key[node], genomes.node_kind[node]
    copy_row(genomes.node_values, node, genomes.node_values, to)


@inline
def _move_edge(genomes: Genomes, edge: int, to: int) -> None:
    genomes.edge_key[to], genomes.edge_enabled[to] = genomes.edge_key[edge], genomes.edge_enabled[edge]
    copy_row(genomes.edge_values, edge, genomes.edge_values, to)


@inline
def _fill(row: Floats, values: Floats, stream: Ints) -> None:
    for column in range(len(row)):
        row[column] = 2 * uniform(stream) - 1 if np.isnan(values[column]) else values[column]


@subroutine
def _insert_edge(genomes: Genomes, genome: int, key: int, values: Floats, stream: Ints) -> int:
    """Return the place of the edge with this key, after adding it if it is new."""
    stop = genomes.edge_start[genome + 1]
    place = place_of(genomes.edge_key, genomes.edge_start[genome], stop, key)
    if place == stop or genomes.edge_key[place] != key:
        for edge in range(stop, place, -1):
            _move_edge(genomes, edge - 1, edge)
        genomes.edge_key[place], genomes.edge_enabled[place] = key, True
        _fill(genomes.edge_values[place], values, stream)
        genomes.edge_start[genome + 1] += 1
    return place


@inline
def add_edge(schema: Schema, genomes: Genomes, genome: int, stream: Ints) -> None:
    """Join a node to an input or an earlier node, or in a recurrent schema to any node."""
    first, fixed = genomes.node_start[genome], input_genes(schema)
    nodes = genomes.node_start[genome + 1] - first
    # Inputs far outnumber the other nodes, so half of all edges pass them over as targets.
    skipped = fixed * below(stream, 2) if fixed else 0
    target = skipped + below(stream, nodes - skipped)
    source = below(stream, nodes if fixed else schema.inputs + target)
    if source >= schema.inputs:
        source = genomes.node_key[first + fixed + source - schema.inputs]
    _insert_edge(genomes, genome, edge_key(source, genomes.node_key[first + target]), schema.new_edge, stream)


@inline
def add_node(schema: Schema, genomes: Genomes, genome: int, stream: Ints) -> None:
    """Disable an edge and carry its signal through a new relay node."""
    edges = genomes.edge_start[genome + 1] - genomes.edge_start[genome]
    if not edges:
        return
    split = genomes.edge_start[genome] + below(stream, edges)
    source, target = source_of(genomes.edge_key[split]), target_of(genomes.edge_key[split])
    lowest, limit = (
        (FIRST_NODE_KEY, FIRST_OUTPUT_KEY) if schema.recurrent else (max(source + 1, FIRST_NODE_KEY), target)
    )
    key = lowest + (limit - lowest) // 4 + below(stream, (limit - lowest) // 2)
    stop = genomes.node_start[genome + 1]
    place = place_of(genomes.node_key, genomes.node_start[genome], stop, key)
    if place < stop and genomes.node_key[place] == key:
        return
    for node in range(stop, place, -1):
        _move_node(genomes, node - 1, node)
    genomes.node_key[place], genomes.node_kind[place] = key, schema.relay_kind
    _fill(genomes.node_values[place], schema.relay_node, stream)
    genomes.node_start[genome + 1] += 1
    onward = _insert_edge(genomes, genome, edge_key(key, target), genomes.edge_values[split], stream)
    split += onward <= split
    copy_row(genomes.edge_values, split, genomes.edge_values, onward)
    genomes.edge_enabled[onward], genomes.edge_enabled[split] = genomes.edge_enabled[split], False
    _insert_edge(genomes, genome, edge_key(source, key), schema.relay_edge, stream)


@inline
def delete_edge(genomes: Genomes, genome: int, stream: Ints) -> None:
    """Remove one edge."""
    first, stop = genomes.edge_start[genome], genomes.edge_start[genome + 1]
    if stop > first:
        for edge in range(first + below(stream, stop - first), stop - 1):
            _move_edge(genomes, edge + 1, edge)
        genomes.edge_start[genome + 1] -= 1


@inline
def delete_node(schema: Schema, genomes: Genomes, genome: int, stream: Ints) -> None:
    """Remove one hidden node with its edges."""
    first, stop = genomes.node_start[genome] + input_genes(schema), genomes.node_start[genome + 1]
    if stop - first == schema.outputs:
        return
    place, ahead = first - 1, below(stream, stop - first - schema.outputs)
    while ahead >= 0:
        place += 1
        ahead -= 1
        for output in range(schema.outputs):
            ahead += genomes.output_key[genome, output] == genomes.node_key[place]
    key, kept = genomes.node_key[place], genomes.edge_start[genome]
    for node in range(place, stop - 1):
        _move_node(genomes, node + 1, node)
    for edge in range(kept, genomes.edge_start[genome + 1]):
        _move_edge(genomes, edge, kept)
        kept += source_of(genomes.edge_key[kept]) != key and target_of(genomes.edge_key[kept]) != key
    genomes.node_start[genome + 1], genomes.edge_start[genome + 1] = stop - 1, kept
