"""Make a generation of children: crossover, then structural mutation, then mutation of single genes."""

from typing import NamedTuple

import numpy as np

from genomes.crossover import cross, splice
from genomes.genes import Genomes, Schema, blank, input_genes
from genomes.structure import NEW_EDGES, NEW_NODES, add_edge, add_node, delete_edge, delete_node
from hardware.arrays import Floats, Ints
from hardware.kernels import kernel, subroutine
from hardware.random import new_key, pick, scramble, uniform


class Rates(NamedTuple):
    """Chances of each mutation. The first four are per child, the next three per gene or value."""

    add_node: float
    add_edge: float
    delete_node: float
    delete_edge: float
    toggle: float
    move_pointer: float
    perturb: float
    step: float  # the standard deviation of a perturbation
    max_hidden: int
    mutation: float = 1.0  # the chance that a child is offered any of these


def breed(
    schema: Schema, parents: Genomes, fitter: Ints, other: Ints, elites: int, rates: Rates, rng: np.random.Generator
) -> Genomes:
    """Return a child for each pair of parents. The first `elites` children are not mutated."""
    donors = np.concatenate([fitter, other]) if schema.recurrent else fitter
    nodes = (parents.node_start[donors + 1] - parents.node_start[donors]).sum() + NEW_NODES * len(fitter)
    edges = (parents.edge_start[donors + 1] - parents.edge_start[donors]).sum() + NEW_EDGES * len(fitter)
    children = blank(schema, len(fitter), nodes, edges)
    # Parents are drawn independently, so sparing the first children is as fair as sparing any.
    spared = elites + (int(rng.binomial(len(fitter) - elites, 1 - rates.mutation)) if rates.mutation < 1 else 0)
    _build(schema, parents, fitter, other, spared, rates, children, np.array([new_key(rng), 0]))
    children = children.trimmed()
    _mutate_genes(schema, children, spared, rates, new_key(rng))
    return children


@kernel
def _build(
    schema: Schema,
    parents: Genomes,
    fitter: Ints,
    other: Ints,
    elites: int,
    rates: Rates,
    children: Genomes,
    stream: Ints,
) -> None:
    for child in range(len(fitter)):
        stream[1] = child << 32
        if schema.recurrent:
            splice(parents, fitter[child], other[child], children, child, stream)
        else:
            cross(parents, fitter[child], other[child], children, child, stream)
        if child < elites:
            continue
        hidden = children.node_start[child + 1] - children.node_start[child] - schema.outputs - input_genes(schema)
        if uniform(stream) < rates.add_node and hidden < rates.max_hidden:
            add_node(schema, children, child, stream)
        if uniform(stream) < rates.delete_node:
            delete_node(schema, children, child, stream)
        if uniform(stream) < rates.add_edge:
            add_edge(schema, children, child, stream)
        if uniform(stream) < rates.delete_edge:
            delete_edge(children, child, stream)


@kernel
def _mutate_genes(schema: Schema, children: Genomes, elites: int, rates: Rates, key: int) -> None:
    first_node, first_edge, fine = children.node_start[elites], children.edge_start[elites], 1 << 24
    _perturb(children.node_values[first_node:], rates, key)
    _perturb(children.edge_values[first_edge:], rates, key + 1)
    _perturb(children.traits[elites:], rates, key + 2)
    kinds, enabled = children.node_kind[first_node:], children.edge_enabled[first_edge:]
    for node in range(len(kinds)):
        moved = kinds[node] + (1 + pick(key + 3, node, schema.kinds - 1)) * (
            pick(key + 4, node, fine) < rates.move_pointer * fine
        )
        kinds[node] = moved - schema.kinds * (moved >= schema.kinds)
    for edge in range(len(enabled)):
        enabled[edge] ^= pick(key + 5, edge, fine) < rates.toggle * fine


@subroutine
def _perturb(table: Floats, rates: Rates, key: int) -> None:
    """Add a near-normal step, the sum of three uniform draws, to some values, and keep them in [-1, 1]."""
    values, one = table.flat, np.float32(1)
    scale, limit = np.float32(2 * rates.step / 0xFFFF), int(rates.perturb * 0x10000)
    for at in range(table.size):
        bits = np.int64(scramble(key, at))
        step = np.float32(np.int32((bits & 0xFFFF) + (bits >> 16 & 0xFFFF) + (bits >> 32 & 0xFFFF) - 3 * 0xFFFF // 2))
        values[at] = min(max(values[at] + scale * step * np.float32(bits >> 48 & 0xFFFF < limit), -one), one)
