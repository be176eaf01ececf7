"""The settings that only mrDANNA networks have, and their presets."""

from typing import Any, Literal

from pydantic import Field

from evo.settings import MAX_POPULATION, NO_BLIND_MUTATION
from hardware.mrdanna.design import MAX_BINS
from hardware.mrdanna.energy import PAPER_CYCLES, EnergyModel
from hardware.mrdanna.networks import MAX_CYCLES


class MrdannaSettings(EnergyModel):
    """The defaults here are the paper's, which has no local search."""

    bins: int = Field(8, ge=2, le=MAX_BINS, description="The most input neurons of a numeric column")
    edges: Literal["equal_width", "evolved"] = Field("equal_width", description="Where the bins of a column may end")
    max_cycles: int = Field(PAPER_CYCLES, ge=2, le=MAX_CYCLES, description="The most cycles of an inference")
    anneal_moves: int = Field(0, ge=0, le=100_000, description="Moves of local search that a child gets per synapse")
    random_hidden: int = Field(
        20, ge=0, le=1000, description="Without local search, a starting network's hidden neurons"
    )


PRESETS: dict[str, dict[str, Any]] = {
    "default": {
        "fitness": "accuracy - 0.00005*synapses",
        "population": 12,
        "islands": 4,
        "migrate_every": 2,
        "patience": 10,
        "horizon": 20,
        "max_species": 1,
        "parents": 1,
        "elites": 1,
        "crossover": 0.0,
        **NO_BLIND_MUTATION,
        "sample_rows": 40_000,
        "synthetic": 8,
        "choose_on": "all",
        "edges": "evolved",
        "anneal_moves": 450,
    },
    "eons": {
        "fitness": "A",
        "population": 500,
        "patience": 1000,
        "horizon": 1000,
        "max_species": 1,
        "parents": MAX_POPULATION,
        "tournament": 25,
        "crossover": 0.5,
        "mutation": 0.9,
        "add_node": 0.1,
        "add_edge": 0.6,
        "delete_node": 0.1,
        "delete_edge": 0.6,
        "toggle": 0.0,
        "move_pointer": 0.0,
        "perturb": 0.01,
        "step": 0.4,
        "max_hidden": 200,
        "sample_rows": 8192,
        "choose_on": "all",
        "accounting": "paper",
    },
}
