"""How unlike two genomes are."""

from genomes.genes import Genomes
from hardware.arrays import Bools, Floats, Ints
from hardware.kernels import inline, kernel, subroutine


@inline
def _gene_distance(start: Ints, keys: Ints, choice: Ints | Bools, values: Floats, one: int, two: int) -> float:
    """Count 1 for each gene that only one genome has, and up to 1 for a shared one, per gene of the larger."""
    a, b, shared, unlike, apart = start[one], start[two], 0, 0, values.dtype.type(0)
    while a < start[one + 1] and b < start[two + 1]:
        key_a, key_b = keys[a], keys[b]
        if key_a == key_b:
            shared += 1
            unlike += choice[a] != choice[b]
            row_a, row_b = values[a], values[b]
            for column in range(len(row_a)):
                apart += abs(row_a[column] - row_b[column])
        a += key_a <= key_b
        b += key_b <= key_a
    size_one, size_two = start[one + 1] - start[one], start[two + 1] - start[two]
    difference = size_one + size_two - 2 * shared + unlike / 2 + apart / (4 * values.shape[1])
    return float(difference / max(size_one, size_two, 1))


@subroutine
def distance(genomes: Genomes, one: int, two: int) -> float:
    """Return a distance from 0, for equal genes, to 4, for none in common."""
    nodes = _gene_distance(genomes.node_start, genomes.node_key, genomes.node_kind, genomes.node_values, one, two)
    edges = _gene_distance(genomes.edge_start, genomes.edge_key, genomes.edge_enabled, genomes.edge_values, one, two)
    return nodes + edges


@kernel
def distance_between(genomes: Genomes, one: int, two: int) -> float:
    """`distance`, for Python to call."""
    return distance(genomes, one, two)
