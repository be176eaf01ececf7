"""The local search and the moves of printed circuits, with filters."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evo.printed.descent import Plan
from evo.printed.layout import Layout, lay_out
from evo.printed.moves import Moves
from evo.printed.refine import Refiner, habits_of
from evo.recurrent.descent import Studio, descend, find_gradient, studio
from genomes.printed_draft import Draft
from hardware.arrays import Floats
from hardware.printed.in_time import Series
from hardware.random import new_key
from hardware.recurrent.filters import FILTER, number_of


@dataclass(frozen=True)
class SeriesRefiner(Refiner):
    """See `Refiner`."""

    rows: Series  # type: ignore[assignment]
    printable: tuple[float, float]
    variation: float
    filter_area_mm2: float

    def spare_area(self, draft: Draft) -> float:
        return super().spare_area(draft) - self.filter_area_mm2 * _filters(draft)

    def spare_devices(self, draft: Draft) -> float:
        return super().spare_devices(draft) - 2 * _filters(draft)

    def source_volts(self, draft: Draft, rng: np.random.Generator) -> Floats:
        layout, loss = lay_out(draft), self._loss(habits_of(draft.traits, self.parts))
        room = self._studio(layout)
        find_gradient(self.parts, layout.circuit, self.rows, self.draws, loss, room, new_key(rng))
        volts = room.by_step.signals.volts.swapaxes(0, 1)[layout.signal][..., room.mean.labels[0] >= 0]
        return volts.reshape(len(volts), -1)

    def _run(self, layout: Layout, plan: Plan, key: int) -> None:
        descend(self.parts, layout.circuit, self.rows, self.draws, plan, self._studio(layout), key)

    def _studio(self, layout: Layout) -> Studio:
        return studio(layout.circuit, self.rows.steps, self.printable, self.variation)


def _filters(draft: Draft) -> int:
    return int((draft.sizing[:, FILTER] > 0).sum())


@dataclass(frozen=True)
class SeriesMoves(Moves):
    """Most new neurons get a filter."""

    refiner: SeriesRefiner

    def odds(self, draft: Draft) -> dict[Callable[[Draft], None], float]:
        return super().odds(draft) | {self.negate: 2, self.change_filter: 2}

    def add_neuron(self, draft: Draft) -> None:
        before = draft.key
        super().add_neuron(draft)
        if len(draft.key) > len(before) and self.rng.random() < 0.7:
            self._give_filter(draft, int(np.isin(draft.key, before).argmin()))

    def change_filter(self, draft: Draft) -> None:
        """Give a neuron that feeds others a new filter, or take its filter away."""
        feeding = draft.conductance[:, draft.first_neuron :].any(axis=0) | (draft.sizing[:, FILTER] > 0)
        if feeding.any():
            neuron = self.rng.choice(np.flatnonzero(feeding))
            had, draft.sizing[neuron, FILTER] = draft.sizing[neuron, FILTER] > 0, -1
            if not had or self.rng.random() < 0.6:
                self._give_filter(draft, neuron)

    def _give_filter(self, draft: Draft, neuron: int) -> None:
        if _filters(draft) + 1 <= self.refiner.most("filters"):
            wanted = self.rng.uniform(number_of(1), number_of(self.refiner.rows.steps))
            draft.sizing[neuron, FILTER] = np.clip(wanted, *self.refiner.printable)
