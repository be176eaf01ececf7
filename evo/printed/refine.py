"""Local search: grow and tune a circuit's resistors by gradient, drop the weak ones, and tune again."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evo.printed.descent import Loss, Plan, Workshop, descend, find_gradient, load_floors, workshop
from evo.printed.layout import Layout, lay_out, read_back
from genomes.printed_draft import Draft
from hardware.arrays import Bools, Floats, Ints
from hardware.printed.curves import NEGATION
from hardware.printed.effects import Draws
from hardware.printed.forward import Rows
from hardware.printed.process import Parts
from hardware.printed.surrogate import SIZES
from hardware.random import new_key

_BATCH_BLOCKS = 4
_GROWING = 0.7  # the share of the steps in which resistors may come and go
_ROUND_UP = 0.6  # a resistor this near to the least conductance is raised to it, and a weaker one dropped
_HEADROOM = 0.97  # of the budget for load, which the last step may overshoot a little


class Habits(NamedTuple):
    """How a genome is refined. They are traits, so evolution tunes them to the data. See `Loss` and `Plan`."""

    gain: float
    leniency: float
    rate: float
    sparsity: float
    floor: float


def class_weights(per_class: Ints, balanced: bool) -> Floats:
    """Return what a row of each class counts for in the loss."""
    return (per_class.mean() / per_class.clip(1) if balanced else np.ones(len(per_class))).astype(np.float32)


def habits_of(traits: Floats, parts: Parts) -> Habits:
    """Read the traits that follow the negation circuit's sizing."""
    gain, leniency, rate, sparsity, floor = ((traits[SIZES:].astype(float) + 1) / 2).tolist()
    printable = 1.001 * parts.min_siemens / parts.max_siemens
    return Habits(
        gain=5 * 24**gain,  # a higher one fits the training rows better, and other rows worse
        leniency=0.7 * leniency,
        rate=0.01 * 10**rate,
        sparsity=3e-6 * 1000**sparsity,
        floor=printable * max(0.5 / printable, 1) ** max(2 * floor - 1, 0),
    )


@dataclass(frozen=True)
class Refiner:
    """What the children of one generation are refined on, and for."""

    parts: Parts
    rows: Rows
    draws: Draws
    margin: float
    class_weight: Floats
    steps: int
    budgets: Mapping[str, float]

    def most(self, term: str) -> float:
        """Return the budget for a term."""
        return self.budgets.get(term, np.inf)

    def can_drive(self, kind: Ints, sizing: Floats) -> Bools:
        """Tell which circuits could feed two resistors within the budget for `load`."""
        at = self.parts.output_size[kind]
        ohm = self.parts.output_ohm[kind] * np.exp(sizing[np.arange(len(at)), at] / self.parts.sizing_per_log[kind, at])
        return np.asarray(2 * ohm * self.parts.min_siemens <= self.most("load"))

    def spare_area(self, draft: Draft) -> float:
        """Return the mm² by which a draft is within its budget."""
        negations, area = len(draft.negated), self.parts.area_mm2
        resistors = self.parts.resistor_area_mm2 * np.count_nonzero(draft.conductance)
        return float(self.most("area_mm2") - area[draft.kind].sum() - negations * area[NEGATION] - resistors)

    def spare_devices(self, draft: Draft) -> float:
        """Return the devices by which a draft is within its budget."""
        circuits = self.parts.devices[draft.kind].sum() + len(draft.negated) * self.parts.devices[NEGATION]
        return float(self.most("devices") - circuits - np.count_nonzero(draft.conductance))

    def source_volts(self, draft: Draft, rng: np.random.Generator) -> Floats:
        """Return the volts, (sources, rows), of a draft's sources on some rows."""
        layout, loss = lay_out(draft), self._loss(habits_of(draft.traits, self.parts))
        shop = self._workshop(layout)
        find_gradient(self.parts, layout.circuit, self.rows, self.draws, loss, shop, new_key(rng))
        return shop.signals.volts.swapaxes(0, 1)[layout.signal][:, shop.labels >= 0]

    def refine(self, draft: Draft, rng: np.random.Generator, effort: float = 1) -> None:
        """Improve a draft in place."""
        habits, steps = habits_of(draft.traits, self.parts), int(self.steps * effort)
        loss, growing, slower = self._loss(habits), int(steps * _GROWING), 0.3 * habits.rate
        max_load = max(_HEADROOM * self.most("load"), 1e-9)
        grow = np.full((draft.conductance.shape[1], 2), True)
        grow[draft.first_neuron :, 0] = self.can_drive(draft.kind, draft.sizing)
        draft.conductance[(draft.conductance > 0) & ~grow[:, 0]] = 0
        draft.ground_floating()
        self._descend(draft, grow, Plan(growing, habits.rate, slower, 0.0, np.inf, habits.sparsity, loss), rng)
        self._prune(draft, habits.floor, max_load)
        self._descend(draft, None, Plan(steps - growing, slower, 0.0, habits.floor, max_load, 0.0, loss), rng)

    def _loss(self, habits: Habits) -> Loss:
        return Loss(self.margin, habits.gain, habits.leniency, self.class_weight)

    def _workshop(self, layout: Layout) -> Workshop:
        return workshop(layout.circuit, min(_BATCH_BLOCKS, len(self.rows.labels)))

    def _descend(self, draft: Draft, grow: Bools | None, plan: Plan, rng: np.random.Generator) -> None:
        layout = lay_out(draft, grow)
        self._run(layout, plan, new_key(rng))
        read_back(layout, draft)

    def _run(self, layout: Layout, plan: Plan, key: int) -> None:
        descend(self.parts, layout.circuit, self.rows, self.draws, plan, self._workshop(layout), key)

    def _prune(self, draft: Draft, floor: float, max_load: float) -> None:
        """Remove the resistors that are too weak to print or to afford, and the neurons that then feed nothing."""

        def remove_below(least: Floats) -> None:
            size = np.abs(draft.conductance)
            draft.conductance[size < np.minimum(_ROUND_UP * least, size.max(axis=1))[:, None]] = 0
            draft.tidy()

        remove_below(floor * np.abs(draft.conductance).max(axis=1))
        if max_load < np.inf:
            layout = lay_out(draft)
            remove_below(load_floors(self.parts, layout.circuit, max_load)[layout.neuron])
        if (excess := -min(self.spare_area(draft) / self.parts.resistor_area_mm2, self.spare_devices(draft))) > 0:
            size = np.abs(draft.conductance)
            size[np.arange(len(size)), size.argmax(axis=1)] = 0
            weakest = np.argsort(np.where(size > 0, size, np.inf), axis=None, kind="stable")
            count = min(int(np.ceil(excess - 1e-6)), np.count_nonzero(size))
            draft.conductance.flat[weakest[:count]] = 0
            draft.tidy()
