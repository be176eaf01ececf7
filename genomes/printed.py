"""What the genes of a printed circuit mean.

A node gene holds the ground and bias conductances, then a sizing for each of the four activation circuits, then
any genes of the family's own, which ride along behind the sizing.
An edge gene holds one conductance, negative for a negated source. Conductances count relative to the largest of
their crossbar; one that is too small to print beside it is absent. The first traits size the negation circuits;
the others steer the local search. A pointer to a circuit that the process lacks moves on to the next, and without
negation circuits the sign has no meaning.
"""

from typing import NamedTuple

import numpy as np

from genomes.genes import FIRST_NODE_KEY, Genomes, Schema, copy_row, place_of, source_of, target_of
from hardware.arrays import Bools, Floats, Ints
from hardware.kernels import inline, kernel
from hardware.printed.circuits import BIAS, FIRST_INPUT, GROUND, Circuits
from hardware.printed.curves import CLIPPED_RELU, ETAS, NEGATION
from hardware.printed.process import Parts, Process
from hardware.printed.support import keep_backed
from hardware.printed.surrogate import SIZES, TARGETS, characterise

TRAITS = SIZES + 5


def sizing_columns(process: Process) -> Ints:
    """Return the column at which each activation's sizing starts, and where the last one ends."""
    return np.cumsum([FIRST_INPUT, *(components.count for components in process.components[:NEGATION])])


def printed_schema(process: Process, inputs: int, outputs: int, own_genes: int = 0) -> Schema:
    """Describe the genes. The relay is a clipped ReLU with no bias, the circuit nearest to a wire."""
    relay_node = np.full(sizing_columns(process)[-1] + own_genes, np.nan, np.float32)
    relay_node[[GROUND, BIAS]] = 0
    absent, strongest = np.zeros(1, np.float32), np.ones(1, np.float32)
    return Schema(inputs, outputs, NEGATION, TRAITS, absent, strongest, relay_node, CLIPPED_RELU)


class _Notes(NamedTuple):
    """What the decoder notes about one genome. A source is an input, or `inputs` plus a node's place."""

    needed: Bools  # by source
    signal: Ints  # (2, sources): the signal that carries a source, plain and negated; 0 if none
    first_edge: Ints  # by node
    smallest: Floats  # by node: the least conductance that is printed
    source: Ints  # by edge; -1 if it is not printed


def decode(process: Process, schema: Schema, genomes: Genomes, columns: Ints | None = None) -> Circuits:
    """Return what would be printed: only the parts that reach an output, at the highest resistances that fit."""
    columns = sizing_columns(process) if columns is None else columns
    genes, edges = len(genomes.node_key), len(genomes.edge_key)
    nodes, branches = genes + edges, 2 * (genes + edges)
    room = Circuits(
        inputs=schema.inputs,
        node_start=np.zeros(genomes.size + 1, int),
        kind=np.empty(nodes, int),
        sizing=np.empty((nodes, SIZES + len(schema.relay_node) - columns[-1]), np.float32),
        nominal=np.empty((0, TARGETS), np.float32),
        offset=np.empty((0, ETAS), np.float32),
        branch_start=np.empty(nodes + 1, int),
        source=np.empty(branches, np.int32),
        siemens=np.empty(branches, np.float32),
        outputs=np.empty((genomes.size, schema.outputs), int),
    )
    sources = schema.inputs + genes
    by_source = np.empty(sources, bool), np.empty((2, sources), int)
    notes = _Notes(*by_source, np.empty(genes + 1, int), np.empty(genes, np.float32), np.empty(edges, int))
    _decode(process.parts, columns, genomes, notes, room)
    nodes = room.node_start[-1]
    kind, sizing, branches = room.kind[:nodes], room.sizing[:nodes], room.branch_start[nodes]
    return room._replace(
        kind=kind,
        sizing=sizing,
        nominal=characterise(process.parts.surrogates, kind, sizing),
        offset=np.zeros((nodes, ETAS), np.float32),
        branch_start=room.branch_start[: nodes + 1],
        source=room.source[:branches],
        siemens=room.siemens[:branches],
    )


@inline
def _find_printed(parts: Parts, inputs: int, genomes: Genomes, genome: int, notes: _Notes) -> None:
    """Walk back from the outputs, noting the nodes and edges that get printed."""
    first, stop = genomes.node_start[genome], genomes.node_start[genome + 1]
    base, edge = genomes.edge_start[genome], genomes.edge_start[genome + 1]
    for source in range(inputs + stop - first):
        notes.needed[source], notes.signal[0, source], notes.signal[1, source] = False, FIRST_INPUT + source, 0
    for key in genomes.output_key[genome]:
        notes.needed[inputs + place_of(genomes.node_key, first, stop, key) - first] = True
    notes.first_edge[stop - first] = edge
    for node in range(stop - 1, first - 1, -1):
        rails, edge_stop = genomes.node_values[node], edge
        largest = max(rails[GROUND], rails[BIAS], np.float32(1e-6))
        while edge > base and target_of(genomes.edge_key[edge - 1]) == genomes.node_key[node]:
            edge -= 1
            largest = max(largest, abs(genomes.edge_values[edge, 0]) * genomes.edge_enabled[edge])
        notes.first_edge[node - first] = edge
        if not notes.needed[inputs + node - first]:
            continue
        floor, smallest = largest * np.float32(parts.min_siemens / parts.max_siemens), largest
        for rail in (GROUND, BIAS):
            smallest = min(smallest, rails[rail] if rails[rail] >= floor else largest)
        for own in range(edge, edge_stop):
            size, source = abs(genomes.edge_values[own, 0]) * genomes.edge_enabled[own], -1
            if size >= floor:
                smallest, source = min(smallest, size), source_of(genomes.edge_key[own])
                if source >= FIRST_NODE_KEY:
                    source = inputs + place_of(genomes.node_key, first, node, source) - first
                notes.needed[source] = True
            notes.source[own] = source
        notes.smallest[node - first] = smallest


@inline
def _add_branch(circuits: Circuits, node: int, signal: int, siemens: float) -> None:
    branch = circuits.branch_start[node + 1]
    circuits.source[branch], circuits.siemens[branch] = signal, siemens
    circuits.branch_start[node + 1] = branch + 1


@inline
def _add_node(parts: Parts, circuits: Circuits, circuit: int, kind: int, sizing: Floats) -> tuple[int, int]:
    """Append a node with no branches yet, and return it and its signal."""
    node = circuits.node_start[circuit + 1]
    circuits.kind[node], circuits.branch_start[node + 1] = kind, circuits.branch_start[node]
    for size in range(circuits.sizing.shape[1]):
        circuits.sizing[node, size] = sizing[size] if size < min(len(sizing), SIZES) else 0
    keep_backed(parts.balls, kind, circuits.sizing[node])
    circuits.node_start[circuit + 1] = node + 1
    return node, FIRST_INPUT + circuits.inputs + node - circuits.node_start[circuit]


@kernel
def _decode(parts: Parts, columns: Ints, genomes: Genomes, notes: _Notes, circuits: Circuits) -> None:
    inputs, can_negate, circuits.branch_start[0] = circuits.inputs, parts.available[NEGATION], 0
    for genome in range(len(genomes.traits)):
        first, stop = genomes.node_start[genome], genomes.node_start[genome + 1]
        _find_printed(parts, inputs, genomes, genome, notes)
        circuits.node_start[genome + 1] = circuits.node_start[genome]
        for own in range(stop - first):
            if not notes.needed[inputs + own]:
                continue
            edges = range(notes.first_edge[own], notes.first_edge[own + 1])
            for edge in edges:
                source = notes.source[edge]
                if source >= 0 and can_negate and genomes.edge_values[edge, 0] < 0 and not notes.signal[1, source]:
                    node, notes.signal[1, source] = _add_node(parts, circuits, genome, NEGATION, genomes.traits[genome])
                    _add_branch(circuits, node, notes.signal[0, source], 1.0)
            kind, values = genomes.node_kind[first + own], genomes.node_values[first + own]
            while not parts.available[kind]:
                kind = (kind + 1) % NEGATION
            smallest = notes.smallest[own]
            sizing, scale = values[columns[kind] : columns[kind + 1]], parts.min_siemens / smallest
            node, notes.signal[0, inputs + own] = _add_node(parts, circuits, genome, kind, sizing)
            copy_row(genomes.node_values[:, columns[-1] :], first + own, circuits.sizing[:, SIZES:], node)
            for rail in (GROUND, BIAS):
                if values[rail] >= smallest:
                    _add_branch(circuits, node, rail, values[rail] * scale)
            for edge in edges:
                source, value = notes.source[edge], genomes.edge_values[edge, 0]
                if source >= 0:
                    _add_branch(circuits, node, notes.signal[int(can_negate and value < 0), source], abs(value) * scale)
            if circuits.branch_start[node + 1] == circuits.branch_start[node]:
                _add_branch(circuits, node, GROUND, parts.min_siemens)  # a gate must not float
        for output, key in enumerate(genomes.output_key[genome]):
            circuits.outputs[genome, output] = notes.signal[
                0, inputs + place_of(genomes.node_key, first, stop, key) - first
            ]
