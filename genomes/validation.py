"""Check genomes that come from a file. Kernels do not check bounds, so nothing broken may reach them."""

import numpy as np

from genomes.genes import FIRST_NODE_KEY, KEY_LIMIT, Genomes, Schema, blank, input_genes, source_of, target_of
from hardware.arrays import Ints
from hardware.errors import InputError


def check_genomes(schema: Schema, genomes: Genomes) -> None:
    """Raise an `InputError` unless the genomes keep every rule that the operators keep."""
    for name, array, model in zip(Genomes._fields, genomes, blank(schema, 0, 0, 0), strict=True):
        fits = array.dtype == model.dtype and array.ndim == model.ndim and array.shape[1:] == model.shape[1:]
        _require(fits and array.flags.c_contiguous, f"{name} has the wrong type or shape")
    nodes = _owners(genomes.node_start, genomes.size, (genomes.node_key, genomes.node_kind, genomes.node_values))
    edges = _owners(genomes.edge_start, genomes.size, (genomes.edge_key, genomes.edge_enabled, genomes.edge_values))
    _require(len(genomes.output_key) == genomes.size, "outputs are missing")
    place, fixed = np.arange(len(nodes)) - genomes.node_start[nodes], input_genes(schema)
    in_range = (genomes.node_key >= FIRST_NODE_KEY) & (genomes.node_key < KEY_LIMIT)
    _require(np.where(place < fixed, genomes.node_key == place, in_range).all(), "a node has a bad key")
    _require((np.diff(genomes.node_start) >= fixed).all(), "inputs are missing")
    _require(((genomes.node_kind >= 0) & (genomes.node_kind < schema.kinds)).all(), "a pointer is out of range")
    for values in (genomes.node_values, genomes.edge_values, genomes.traits):
        _require((np.abs(values) <= 1).all(), "a value is out of range")
    for owner, keys in ((nodes, genomes.node_key), (edges, genomes.edge_key)):
        _require(((np.diff(keys) > 0) | (np.diff(owner) > 0)).all(), "genes are out of order")

    def exist(owner: Ints, keys: Ints) -> bool:
        in_range = ((keys >= 0) & (keys < KEY_LIMIT)).all()
        return bool(in_range and np.isin(owner * KEY_LIMIT + keys, nodes * KEY_LIMIT + genomes.node_key).all())

    source, target = source_of(genomes.edge_key), target_of(genomes.edge_key)
    from_node = source >= schema.inputs
    _require(exist(edges, target) and exist(edges[from_node], source[from_node]), "an edge has a loose end")
    _require(schema.recurrent or (source < target).all(), "an edge runs backward")
    _require(exist(np.arange(genomes.size)[:, None], genomes.output_key), "an output is not a node")
    _require(np.diff(np.sort(genomes.output_key)).all(), "two classes share an output")


def _owners(start: Ints, genomes: int, columns: tuple[np.ndarray, ...]) -> Ints:
    """Return the genome of each gene."""
    tiles = len(start) == genomes + 1 and start[0] == 0 and (np.diff(start) >= 0).all() and (start >= 0).all()
    _require(tiles and all(len(column) == start[-1] for column in columns), "genes do not add up")
    return np.arange(genomes).repeat(np.diff(start))


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise InputError(f"The genomes are damaged: {problem}.")
