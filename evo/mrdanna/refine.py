"""Local search: reheat a network, and cool it down again within the budgets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evo.mrdanna.annealing import WORST_ROW, Loss, Plan, anneal, take_over
from evo.mrdanna.edits import SIZES, SYNAPSES, blank_work
from evo.mrdanna.moves import Rules
from evo.mrdanna.settings import MrdannaSettings
from genomes.genes import Genomes
from genomes.mrdanna import Columns, decode, whole
from genomes.mrdanna_draft import SLOTS, draft_of_network, genome_of_draft
from hardware.arrays import Floats
from hardware.mrdanna.levels import Rows
from hardware.mrdanna.networks import MAX_FAN_IN
from hardware.random import new_key
from hardware.short_lanes import short_array

_STAGES = 10
_MOST_BINS = 1000
_MOST_WORK = 480  # synapses times outputs. Past it a child gets fewer moves per synapse, so that runs stay short
_WEIGHT = 256  # of a row of the rarest class


class Habits(NamedTuple):
    """How a genome is refined. They are traits, so evolution tunes them to the data and the fitness."""

    price: float  # of a synapse, in rows that are badly wrong
    neuron_price: float  # in synapses
    heat: float  # the first temperature, in synapses
    slots: int


def habits_of(traits: Floats) -> Habits:
    """Read a genome's traits."""
    price, neuron_price, heat = ((traits[:3].astype(float) + 1) / 2).tolist()
    return Habits(0.5 * 200**price, 0.03 * 100**neuron_price, 0.5 * 10**heat, whole(traits[3], (1, SLOTS)))


@dataclass(frozen=True)
class Refiner:
    """What the children of one generation are refined on, and for."""

    settings: MrdannaSettings
    columns: Columns
    rows: Rows
    balanced: bool
    budgets: Mapping[str, float]
    max_hidden: int

    def refine(self, genome: Genomes, traits: Floats, rng: np.random.Generator, effort: float = 1) -> Genomes:
        """Return a single genome after annealing with these traits."""
        habits, rows = habits_of(traits), self.rows
        slots = max(int(min(2 * habits.slots, self.settings.max_cycles, self._most("cycles"))) // 2, 1)
        rules = Rules(self.columns, slots, self.max_hidden, int(min(self._most("fan_in"), MAX_FAN_IN)))
        network = decode(self.columns, self.settings.max_cycles, genome)
        given = draft_of_network(network, min(self.columns.input_start[-1], _MOST_BINS), self.max_hidden)
        work = blank_work(given._replace(weight=np.zeros_like(given.weight), slot=given.slot.copy()), rows)
        take_over(work, rules, given)

        loss, most = self._loss(), np.array([*map(self._most, SIZES)])
        most[1] = min(most[1], self._affordable_neurons(2 * slots))
        one_row = WORST_ROW * loss.row_weight.sum() / rows.per_class.sum()
        price = one_row * habits.price * np.array([1, habits.neuron_price, 1e-3])
        surcharge, stream = np.ones(len(SIZES)), np.array([new_key(rng), 0])
        for heat in np.geomspace(habits.heat, 0.2, _STAGES):
            size = min(20 + work.tally[SYNAPSES], _MOST_WORK / len(rows.per_class))
            moves = int(effort * self.settings.anneal_moves * size / _STAGES)
            anneal(work, rules, loss, Plan(moves, heat * price[0], one_row, price, surcharge, most), stream)
        return genome_of_draft(work.draft, self.columns, traits)

    def _most(self, term: str) -> float:
        return self.budgets.get(term, np.inf)

    def _affordable_neurons(self, cycles: int) -> float:
        """Nearly all energy goes to idle neurons. Allow for half a spike each, into two synapses."""
        model = self.settings
        spike_pj = model.neuron_firing_pj - model.neuron_idle_pj + 2 * model.synapse_active_pj
        return 1e3 * self._most("energy_nj") / max(cycles * model.neuron_idle_pj + spike_pj / 2, 1e-9)

    def _loss(self) -> Loss:
        labels, counts, weight = self.rows.labels, self.rows.per_class, short_array(len(self.rows.labels))
        weight[:] = labels >= 0
        if self.balanced:
            weight[:] = weight * np.ceil(_WEIGHT * counts[counts > 0].min() / counts.clip(1))[labels]
        return Loss(labels, weight, np.zeros((2, len(labels)), int))
