"""The random networks that the paper's algorithm starts from."""

import numpy as np

from genomes.genes import Genomes
from genomes.mrdanna import DELAYS, THRESHOLDS, TRAITS, WEIGHTS, Columns
from genomes.mrdanna_draft import Neurons, genome_of
from hardware.mrdanna.networks import NO_COLUMN


def random_network(columns: Columns, outputs: int, hidden: int, rng: np.random.Generator) -> Genomes:
    """Return a genome whose bins divide the levels evenly, with about as many synapses as neurons.

    Half of them may end at any neuron, and half at those that are no inputs.
    """
    inputs, counts = columns.input_start[-1], np.diff(columns.input_start)
    neurons, column = inputs + hidden + outputs, np.arange(len(counts)).repeat(counts)
    place, span = np.arange(inputs) - columns.input_start[column], (columns.levels - columns.lowest)[column]
    low, high = (columns.lowest[column] + span * at // counts[column] for at in (place, place + 1))
    column = np.concatenate([column, np.full(hidden + outputs, NO_COLUMN)])
    threshold = rng.integers(*THRESHOLDS, size=neurons, endpoint=True)
    targets = rng.integers(inputs * rng.integers(2, size=neurons), neurons)
    source, target = np.unique([rng.integers(neurons, size=neurons), targets], axis=1)
    weight, delay = (rng.integers(*span, size=len(source), endpoint=True) for span in (WEIGHTS, DELAYS))
    cells = Neurons(threshold, column, low, high, np.arange(neurons - outputs, neurons))
    return genome_of(cells, np.array([source, target, weight, delay]), columns, np.zeros(TRAITS))
