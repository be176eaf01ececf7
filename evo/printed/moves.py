"""The changes of structure that a child gets, one each, before it is refined."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from evo.printed.catalogue import Catalogue
from evo.printed.refine import Refiner
from genomes.printed_draft import Draft
from hardware.arrays import Bools, Floats, Ints
from hardware.printed.circuits import BIAS, FIRST_INPUT, GROUND
from hardware.printed.curves import has_gain
from hardware.printed.surrogate import POWER, SIZES, characterise

# The odds of each kind of circuit. A ptanh's wide swing outweighs the variation of the crossbars that it feeds;
# a clipped ReLU's threshold hardly varies, which matters most where outputs are compared.
HIDDEN_ODDS, OUTPUT_ODDS, NEGATION_ODDS = (0.75, 0.15, 0.05, 0.05, 0), (0.25, 0.1, 0.55, 0.1, 0), (0, 0, 0, 0, 1)
THRESHOLD = 2


def centred(weights: Floats, volts: Floats | float, wanted: float) -> Floats:
    """Add the bias or ground that brings crossbars, (neurons, sources), from `volts` to `wanted`."""
    wanted, whole = min(max(wanted, 0.03), 0.9), np.abs(weights).sum(axis=1)
    weights[:, GROUND] += whole * np.maximum(volts / wanted - 1, 0)
    weights[:, BIAS] += whole * np.maximum(wanted - volts, 0) / (1 - wanted)
    return weights / np.abs(weights).sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Moves:
    """Each move changes a draft in place, or leaves it if the budgets have no room."""

    catalogue: Catalogue
    refiner: Refiner
    max_hidden: int
    skipped: Sequence[str]
    rng: np.random.Generator

    def vary(self, draft: Draft) -> None:
        """Make one move or none, and nudge the habits of refinement."""
        moves = self.odds(draft)
        odds = np.cumsum([0 if move.__name__ in self.skipped else odds for move, odds in moves.items()], dtype=float)
        list(moves)[odds.searchsorted(self.rng.random() * odds[-1], side="right")](draft)
        habits = draft.traits[SIZES:]
        nudge = self.rng.normal(0, 0.25, len(habits)) * (self.rng.random(len(habits)) < 0.5)
        habits[:] = np.clip(habits + nudge, -1, 1)

    def odds(self, draft: Draft) -> dict[Callable[[Draft], None], float]:
        """Return the moves, each with its odds."""
        hidden, negated = bool(draft.hidden.any()), len(draft.negated) > 0
        return {
            self.stay: 2,
            self.add_neuron: 2,
            self.add_neurons: 1,
            self.drop_neuron: 3 * hidden,
            self.replace_neuron: 1.5 * hidden,
            self.negate: 0.5,
            self.drop_negation: 1 * negated,
            self.swap_circuit: 0.7,
            self.swap_outputs: 0.5,
        }

    def stay(self, draft: Draft) -> None:
        """Leave the child to refinement alone."""

    def add_neurons(self, draft: Draft) -> None:
        """Add two or three neurons, for boundaries that one alone does not improve."""
        for _ in range(self.rng.integers(2, 4)):
            self.add_neuron(draft)

    def add_neuron(self, draft: Draft) -> None:
        """Add a neuron with random weights, which switches at some row and feeds the later outputs weakly."""
        rng, catalogue, hidden = self.rng, self.catalogue, draft.hidden
        allowed = self._affordable(draft) & self.refiner.can_drive(catalogue.kind, catalogue.sizing)
        entry = catalogue.draw(HIDDEN_ODDS, allowed, rng)
        if entry is None or hidden.sum() >= self.max_hidden or len(hidden) + 1 > self.refiner.most("neurons"):
            return
        place = int(rng.integers(hidden.argmin() + 1 if rng.random() < 0.8 else len(hidden)))
        volts, sources = self.refiner.source_volts(draft, rng), draft.first_neuron + place
        weights = np.zeros((1, len(volts) + 1), np.float32)
        # The higher the power, the fewer sources count.
        weights[0, FIRST_INPUT:sources] = rng.exponential(size=sources - FIRST_INPUT) ** rng.uniform(1, 6) + 1e-12
        at_some_row = np.average(volts[:sources, rng.integers(volts.shape[1])], weights=weights[0, :sources])
        if draft.insert(place, entry.kind, entry.sizing, rng):
            draft.conductance[place] = centred(weights, float(at_some_row), entry.eta[THRESHOLD])
            outputs = np.flatnonzero(~hidden[place:]) + place + 1
            share = rng.uniform(0.01, 0.06, len(outputs))
            draft.conductance[outputs, sources] = share * np.abs(draft.conductance[outputs]).sum(axis=1)

    def drop_neuron(self, draft: Draft) -> None:
        """Remove a hidden neuron, most likely a weak one. What it fed reads its sources in its place."""
        hidden = np.flatnonzero(draft.hidden)
        shares = draft.conductance / np.abs(draft.conductance).sum(axis=1)[:, None]
        strength = np.abs(shares[:, draft.first_neuron + hidden]).sum(axis=0)
        neuron = hidden[(strength * self.rng.exponential(size=len(hidden))).argmin()]
        draft.conductance = shares + np.maximum(shares[:, draft.first_neuron + neuron, None], 0) * shares[neuron]
        draft.keep(np.arange(len(draft.key)) != neuron)

    def replace_neuron(self, draft: Draft) -> None:
        """Trade a hidden neuron for a new one."""
        self.drop_neuron(draft)
        self.add_neuron(draft)

    def negate(self, draft: Draft) -> None:
        """Give a source a negation circuit. Refinement then finds all the crossbars that gain from it."""
        rng, first, neurons = self.rng, draft.first_neuron, len(draft.key)
        entry, negations = self.catalogue.draw(NEGATION_ODDS, self._affordable(draft), rng), len(draft.negated)
        if entry is None or negations + 1 > self.refiner.most("negations"):
            return
        if not negations:
            draft.traits[:SIZES] = entry.sizing
        among = (FIRST_INPUT, first) if rng.random() < 0.6 else (first, first + neurons - 1)
        source = int(rng.integers(*among))
        target = int(rng.integers(max(source - first + 1, 0), neurons))
        draft.conductance[target, source] = -0.05 * np.abs(draft.conductance[target]).sum()

    def drop_negation(self, draft: Draft) -> None:
        """Remove a negation circuit, and ground the resistors that it fed."""
        source = self.rng.choice(draft.negated)
        draft.conductance[:, GROUND] -= np.minimum(draft.conductance[:, source], 0)
        draft.conductance[:, source] = np.maximum(draft.conductance[:, source], 0)

    def swap_circuit(self, draft: Draft) -> None:
        """Give one neuron another activation circuit."""
        neuron = self.rng.integers(len(draft.key), size=1)
        self._swap(draft, neuron, HIDDEN_ODDS if draft.hidden[neuron[0]] else OUTPUT_ODDS)

    def swap_outputs(self, draft: Draft) -> None:
        """Give all outputs the same new activation circuit, so that they stay comparable."""
        self._swap(draft, np.flatnonzero(~draft.hidden), OUTPUT_ODDS)

    def _swap(self, draft: Draft, neurons: Ints, odds: tuple[float, ...]) -> None:
        spare_uw = self._spare_power(draft, without=neurons)
        if (entry := self.catalogue.draw(odds, len(neurons) * self.catalogue.power_uw <= spare_uw, self.rng)) is None:
            return
        means, weights = self.refiner.source_volts(draft, self.rng).mean(axis=1), draft.conductance[neurons]
        weights[:, :FIRST_INPUT] = 1e-6
        volts = np.where(weights > 0, weights * means, 0.8 * weights).sum(axis=1) / np.abs(weights).sum(axis=1)
        wanted = entry.eta[THRESHOLD] if has_gain(entry.kind) or len(neurons) == 1 else volts.mean()
        draft.kind[neurons], draft.sizing[neurons, :SIZES] = entry.kind, entry.sizing
        draft.conductance[neurons] = centred(weights, volts, wanted)

    def _spare_power(self, draft: Draft, without: Ints | None = None) -> float:
        if self.refiner.most("power_uw") == np.inf:
            return np.inf
        watts = characterise(self.refiner.parts.surrogates, draft.kind, draft.sizing)[:, POWER]
        return float(self.refiner.most("power_uw") - 1e6 * np.delete(watts, [] if without is None else without).sum())

    def _affordable(self, draft: Draft) -> Bools:
        """Mark the entries of the catalogue that fit into the budgets, if most resistors were given up."""
        parts = self.refiner.parts
        given_up = np.count_nonzero(draft.conductance) - 3 * len(draft.key)
        fits = (
            parts.area_mm2[self.catalogue.kind] <= self.refiner.spare_area(draft) + parts.resistor_area_mm2 * given_up
        )
        fits &= parts.devices[self.catalogue.kind] + 3 <= self.refiner.spare_devices(draft) + given_up
        return np.asarray(fits & (self.catalogue.power_uw <= self._spare_power(draft)))
