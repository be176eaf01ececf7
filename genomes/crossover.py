"""Crossover: a child has the genes of its fitter parent, and takes each shared gene from either."""

from genomes.genes import Genomes, copy_row
from hardware.arrays import Ints
from hardware.kernels import inline
from hardware.random import below


@inline
def _donor(keys: Ints, own: int, other: int, other_stop: int, stream: Ints) -> tuple[int, int]:
    """Return the gene to copy for gene `own`, and how far the other parent's genes have been read."""
    while other < other_stop and keys[other] < keys[own]:
        other += 1
    shared = other < other_stop and keys[other] == keys[own]
    return own + (other - own) * shared * below(stream, 2), other + shared


@inline
def cross(parents: Genomes, fitter: int, other: int, children: Genomes, child: int, stream: Ints) -> None:
    """Write genome `child` behind the one before it. A genome crossed with itself is copied."""
    node, match = children.node_start[child], parents.node_start[other]
    for own in range(parents.node_start[fitter], parents.node_start[fitter + 1]):
        donor, match = _donor(parents.node_key, own, match, parents.node_start[other + 1], stream)
        children.node_key[node] = parents.node_key[own]
        children.node_kind[node] = parents.node_kind[donor]
        copy_row(parents.node_values, donor, children.node_values, node)
        node += 1
    edge, match = children.edge_start[child], parents.edge_start[other]
    for own in range(parents.edge_start[fitter], parents.edge_start[fitter + 1]):
        donor, match = _donor(parents.edge_key, own, match, parents.edge_start[other + 1], stream)
        children.edge_key[edge] = parents.edge_key[own]
        children.edge_enabled[edge] = parents.edge_enabled[donor]
        copy_row(parents.edge_values, donor, children.edge_values, edge)
        edge += 1
    children.node_start[child + 1], children.edge_start[child + 1] = node, edge
    for output in range(parents.output_key.shape[1]):
        children.output_key[child, output] = parents.output_key[fitter, output]
    copy_row(parents.traits, fitter + (other - fitter) * below(stream, 2), children.traits, child)
