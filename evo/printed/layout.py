"""A draft as the simulator takes it, with the way back."""

from typing import NamedTuple

import numpy as np

from genomes.printed_draft import Draft
from hardware.arrays import Bools, Ints
from hardware.printed.circuits import FIRST_INPUT, Circuits
from hardware.printed.curves import ETAS, NEGATION
from hardware.printed.surrogate import SIZES, TARGETS


class Layout(NamedTuple):
    """A single circuit whose crossbars each sum to 1, and where its parts are in the draft."""

    circuit: Circuits
    neuron: Ints  # the node of each neuron
    signal: Ints  # by source of the draft
    is_resistor: Bools  # by branch
    place: tuple[Ints, Ints]  # of each resistor, in (neurons, 2 * sources): each source plain, then negated


def lay_out(draft: Draft, grow: Bools | None = None) -> Layout:
    """Lay out the draft's resistors.

    `grow`, (sources, 2), marks plain and negated signals. Each that exists is also joined to all later neurons, by
    a branch of no conductance that the gradient may raise.
    """
    (neurons, sources), first = draft.conductance.shape, draft.first_neuron
    both = np.stack([draft.conductance, -draft.conductance], axis=2).clip(0).reshape(neurons, -1)
    wanted = both > 0
    exists = wanted.sum(axis=0) > 0
    exists[::2] = True
    if grow is not None:
        earlier = np.arange(2 * sources) < 2 * (first + np.arange(neurons))[:, None]
        wanted |= earlier & exists & grow.ravel()
    is_node = exists.copy()
    is_node[: 2 * first : 2] = False
    signal = np.where(is_node, first + is_node.cumsum() - 1, np.arange(2 * sources) // 2)
    nodes = np.flatnonzero(is_node)
    is_neuron = nodes % 2 == 0
    counts, kind = np.ones(len(nodes), int), np.full(len(nodes), NEGATION)
    counts[is_neuron], kind[is_neuron] = wanted.sum(axis=1), draft.kind
    sizing = np.zeros((len(nodes), draft.sizing.shape[1]), np.float32)
    sizing[is_neuron], sizing[~is_neuron, :SIZES] = draft.sizing, draft.traits[:SIZES]
    place, is_resistor = wanted.nonzero(), is_neuron.repeat(counts)
    source, siemens = np.empty(len(is_resistor), np.int32), np.ones(len(is_resistor), np.float32)
    source[is_resistor], source[~is_resistor] = signal[place[1]], signal[nodes[~is_neuron] - 1]
    siemens[is_resistor] = (both / both.sum(axis=1, keepdims=True))[place]
    circuit = Circuits(
        inputs=first - FIRST_INPUT,
        node_start=np.array([0, len(nodes)]),
        kind=kind,
        sizing=sizing,
        nominal=np.zeros((0, TARGETS), np.float32),
        offset=np.zeros((len(nodes), ETAS), np.float32),
        branch_start=np.concatenate([[0], counts.cumsum()]),
        source=source,
        siemens=siemens,
        outputs=signal[None, 2 * (first + draft.key.searchsorted(draft.output_key))],
    )
    return Layout(circuit, np.flatnonzero(is_neuron), signal[::2], is_resistor, (place[0], place[1]))


def read_back(layout: Layout, draft: Draft) -> None:
    """Copy a laid-out circuit's values into its draft. Of a source and its negation, the stronger stays."""
    both = np.zeros((len(draft.key), 2 * draft.conductance.shape[1]), np.float32)
    both[layout.place] = layout.circuit.siemens[layout.is_resistor]
    draft.conductance = np.where(both[:, ::2] >= both[:, 1::2], both[:, ::2], -both[:, 1::2])
    draft.sizing = layout.circuit.sizing[layout.neuron]
    if len(layout.neuron) < len(layout.circuit.kind):
        draft.traits[:SIZES] = layout.circuit.sizing[layout.circuit.kind.argmax(), :SIZES]
