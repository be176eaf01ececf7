"""One printed circuit as a dense table that is easy to edit, and its way to and from a genome."""

from dataclasses import dataclass

import numpy as np

from genomes.genes import FIRST_NODE_KEY, Genomes, edge_key, source_of, spread_keys, target_of
from hardware.arrays import Bools, Floats, Ints
from hardware.printed.circuits import FIRST_INPUT, GROUND, Circuits
from hardware.printed.curves import NEGATION
from hardware.printed.surrogate import SIZES


@dataclass
class Draft:
    """Neurons, sources first. The sources of a crossbar are 0 V, 1 V, the inputs and the neurons."""

    key: Ints  # (neurons,) ascending
    kind: Ints
    sizing: Floats  # (neurons, SIZES), and then the family's own genes
    conductance: Floats  # (neurons, sources) in any unit; negative where the source is negated
    output_key: Ints
    traits: Floats

    @property
    def first_neuron(self) -> int:
        """The first source that is a neuron."""
        return int(self.conductance.shape[1] - len(self.key))

    @property
    def hidden(self) -> Bools:
        """Which neurons are not outputs."""
        hidden = np.ones(len(self.key), bool)
        hidden[self.key.searchsorted(self.output_key)] = False
        return hidden

    @property
    def negated(self) -> Ints:
        """The sources that have a negation circuit."""
        return np.flatnonzero((self.conductance < 0).any(axis=0))

    def keep(self, kept: Bools) -> None:
        """Remove all other neurons."""
        self.conductance = self.conductance[kept][:, np.concatenate([np.ones(self.first_neuron, bool), kept])]
        self.key, self.kind, self.sizing = self.key[kept], self.kind[kept], self.sizing[kept]
        self.ground_floating()

    def ground_floating(self) -> None:
        """Tie any crossbar that has no resistor to ground."""
        self.conductance[~self.conductance.any(axis=1), GROUND] = 1

    def tidy(self) -> None:
        """Remove the hidden neurons that reach no output."""
        while (idle := self.hidden & ~self.conductance[:, self.first_neuron :].any(axis=0)).any():
            self.keep(~idle)

    def insert(self, place: int, kind: int, sizing: Floats, rng: np.random.Generator) -> bool:
        """Add a neuron with no resistors before neuron `place`, if a key is free there."""
        low, high = self.key[place - 1] if place else FIRST_NODE_KEY, self.key[place]
        if high - low < 4:
            return False
        grown = np.insert(self.conductance, self.first_neuron + place, 0, axis=1)
        self.conductance = np.insert(grown, place, 0, axis=0)
        self.key = np.insert(self.key, place, low + int((high - low) * rng.uniform(0.3, 0.7)))
        self.kind, self.sizing = np.insert(self.kind, place, kind), np.insert(self.sizing, place, 0, axis=0)
        self.sizing[place, :SIZES] = sizing
        return True


def draft_of_genome(genomes: Genomes, genome: int, inputs: int, columns: Ints) -> Draft:
    """Read one genome, without its disabled edges and the activation circuits that are not in use."""
    nodes = slice(*genomes.node_start[genome : genome + 2])
    edges = np.arange(*genomes.edge_start[genome : genome + 2])
    edges = edges[genomes.edge_enabled[edges]]
    key, kind, values = genomes.node_key[nodes].copy(), genomes.node_kind[nodes].copy(), genomes.node_values[nodes]
    conductance = np.zeros((len(key), FIRST_INPUT + inputs + len(key)), np.float32)
    conductance[:, :FIRST_INPUT] = np.maximum(values[:, :FIRST_INPUT], 0)
    source, target = source_of(genomes.edge_key[edges]), target_of(genomes.edge_key[edges])
    source = FIRST_INPUT + np.where(source < FIRST_NODE_KEY, source, inputs + key.searchsorted(source))
    conductance[key.searchsorted(target), source] = genomes.edge_values[edges, 0]
    sizing = np.zeros((len(key), SIZES), np.float32)
    sizing[np.arange(SIZES) < np.diff(columns)[kind, None]] = values[:, : columns[-1]][_in_use(kind, columns)]
    sizing = np.hstack([sizing, values[:, columns[-1] :]])
    draft = Draft(key, kind, sizing, conductance, genomes.output_key[genome].copy(), genomes.traits[genome].copy())
    draft.ground_floating()
    return draft


def draft_of_circuit(circuits: Circuits, traits: int) -> Draft:
    """Read the first of some circuits. Its negation circuits all take the sizing of the first."""
    first_node, is_neuron = FIRST_INPUT + circuits.inputs, circuits.kind != NEGATION
    source = np.concatenate([np.arange(first_node), first_node + is_neuron.cumsum() - 1])
    sign = np.concatenate([np.ones(first_node), np.where(is_neuron, 1, -1)])
    source[first_node:][~is_neuron] = source[circuits.source[circuits.branch_start[:-1][~is_neuron]]]
    conductance = np.zeros((len(is_neuron), first_node + is_neuron.sum()), np.float32)
    owner = np.arange(len(is_neuron)).repeat(np.diff(circuits.branch_start))
    conductance[owner, source[circuits.source]] = sign[circuits.source] * circuits.siemens
    key = spread_keys(int(is_neuron.sum()))
    own_traits = np.zeros(traits, np.float32)
    own_traits[:SIZES] = circuits.sizing[is_neuron.argmin(), :SIZES] * (not is_neuron.all())
    outputs = key[source[circuits.outputs[0]] - first_node]
    return Draft(key, circuits.kind[is_neuron], circuits.sizing[is_neuron], conductance[is_neuron], outputs, own_traits)


def genome_of_draft(draft: Draft, columns: Ints) -> Genomes:
    """Return a single genome, whose unused activation circuits are sized in the middle of their ranges."""
    relative = draft.conductance / np.maximum(np.abs(draft.conductance).max(axis=1, keepdims=True), 1e-20)
    values = np.zeros((len(draft.key), columns[-1]), np.float32)
    values[:, :FIRST_INPUT] = relative[:, :FIRST_INPUT]
    values[_in_use(draft.kind, columns)] = draft.sizing[:, :SIZES][
        np.arange(SIZES) < np.diff(columns)[draft.kind, None]
    ]
    target, source = relative[:, FIRST_INPUT:].nonzero()
    source_keys = np.concatenate([np.arange(draft.first_neuron - FIRST_INPUT), draft.key])
    return Genomes(
        node_start=np.array([0, len(draft.key)]),
        node_key=draft.key,
        node_kind=draft.kind,
        node_values=np.hstack([values, draft.sizing[:, SIZES:]]).clip(-1, 1),
        edge_start=np.array([0, len(source)]),
        edge_key=edge_key(source_keys[source], draft.key[target]),
        edge_enabled=np.ones(len(source), bool),
        edge_values=relative[target, FIRST_INPUT + source, None].astype(np.float32),
        output_key=draft.output_key[None],
        traits=draft.traits[None].clip(-1, 1),
    )


def _in_use(kind: Ints, columns: Ints) -> Bools:
    """Mark, per node, the columns of its gene that size the circuit in use."""
    every = np.arange(columns[-1])
    return (columns[kind, None] <= every) & (every < columns[kind + 1, None])
