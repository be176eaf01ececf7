"""Two kinds of crossover. Each writes genome `child` behind the one before it. A genome crossed with itself stays."""

from genomes.genes import FIRST_NODE_KEY, Genomes, copy_row, place_of, source_of, target_of
from hardware.arrays import Ints
from hardware.kernels import inline, subroutine
from hardware.random import below, pick


@inline
def _donor(keys: Ints, own: int, other: int, other_stop: int, stream: Ints) -> tuple[int, int]:
    """Return the gene to copy for gene `own`, and how far the other parent's genes have been read."""
    while other < other_stop and keys[other] < keys[own]:
        other += 1
    shared = other < other_stop and keys[other] == keys[own]
    return own + (other - own) * shared * below(stream, 2), other + shared


@inline
def cross(parents: Genomes, fitter: int, other: int, children: Genomes, child: int, stream: Ints) -> None:
    """NEAT's: the child has the genes of its fitter parent, and takes each shared gene from either."""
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
    _inherit_rest(parents, fitter, other, children, child, stream)


@subroutine
def splice(parents: Genomes, fitter: int, other: int, children: Genomes, child: int, stream: Ints) -> None:
    """EONS's: each node comes from one parent, with the edges that leave it. The parents must have the same outputs."""
    coin, node, edge = below(stream, 1 << 31), children.node_start[child], children.edge_start[child]
    one, two = parents.node_start[fitter], parents.node_start[other]
    while one < parents.node_start[fitter + 1] or two < parents.node_start[other + 1]:
        donor, one, two = _next_gene(parents.node_key, parents.node_start, fitter, other, one, two, coin)
        if donor >= 0:
            children.node_key[node], children.node_kind[node] = parents.node_key[donor], parents.node_kind[donor]
            copy_row(parents.node_values, donor, children.node_values, node)
            node += 1
    one, two = parents.edge_start[fitter], parents.edge_start[other]
    while one < parents.edge_start[fitter + 1] or two < parents.edge_start[other + 1]:
        donor, one, two = _next_gene(parents.edge_key, parents.edge_start, fitter, other, one, two, coin)
        if donor < 0:
            continue
        target = target_of(parents.edge_key[donor])
        if target >= FIRST_NODE_KEY:
            place = place_of(children.node_key, children.node_start[child], node, target)
            if place == node or children.node_key[place] != target:
                continue
        children.edge_key[edge], children.edge_enabled[edge] = parents.edge_key[donor], parents.edge_enabled[donor]
        copy_row(parents.edge_values, donor, children.edge_values, edge)
        edge += 1
    children.node_start[child + 1], children.edge_start[child + 1] = node, edge
    _inherit_rest(parents, fitter, other, children, child, stream)


@inline
def _next_gene(keys: Ints, start: Ints, fitter: int, other: int, one: int, two: int, coin: int) -> tuple[int, int, int]:
    """Step over the next key of either parent. Return its gene, or -1 if the parent that `coin` picks has none."""
    past = (1 << 63) - 1
    key_one, key_two = keys[one] if one < start[fitter + 1] else past, keys[two] if two < start[other + 1] else past
    key = min(key_one, key_two)
    gene, own = (one, key_one) if pick(coin, source_of(key), 2) else (two, key_two)
    return gene if own == key else -1, one + (key_one == key), two + (key_two == key)


@inline
def _inherit_rest(parents: Genomes, fitter: int, other: int, children: Genomes, child: int, stream: Ints) -> None:
    for output in range(parents.output_key.shape[1]):
        children.output_key[child, output] = parents.output_key[fitter, output]
    copy_row(parents.traits, fitter + (other - fitter) * below(stream, 2), children.traits, child)
