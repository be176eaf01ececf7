"""The settings of the evolution itself. The defaults here are the thesis's; a family's presets change them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from genomes.breeding import Rates
from hardware.strict import Strict

MAX_POPULATION = 200_000
Chance = Annotated[float, Field(ge=0, le=1)]
NO_BLIND_MUTATION = dict.fromkeys(
    ["add_node", "add_edge", "delete_node", "delete_edge", "toggle", "move_pointer", "perturb"], 0.0
)


class SearchSettings(Strict):
    """All that decides the course of a search, beside the data, the goal and the hardware."""

    seed: int = Field(0, ge=0, lt=2**63, description="Decides the split and every random choice")
    population: int = Field(1000, ge=2, le=MAX_POPULATION, description="Genomes on all islands together")
    islands: int = Field(1, ge=1, le=4096, description="Populations that evolve apart; the unit of work")
    migrate_every: int = Field(10, ge=1, description="Generations between migrations and updates of the front")
    migrants: int = Field(1, ge=0, description="Genomes that each island sends to the next")
    patience: int = Field(100, ge=1, description="With no limit given, generations without gain that end the run")
    horizon: int = Field(10_000, ge=1, description="With no limit given, the most generations")

    species_threshold: float = Field(1.5, ge=0, description="The distance, from 0 to 4, that founds a species")
    max_species: int = Field(20, ge=1, description="The most species on an island")
    stagnation: int = Field(20, ge=1, description="Generations without gain after which a species dies")
    protected_species: int = Field(2, ge=1, description="The best species, which never die")
    parents: int = Field(10, ge=1, description="The best genomes of a species, which breed")
    tournament: int = Field(1, ge=1, description="Each parent is the best of this many drawn from those")
    elites: int = Field(3, ge=1, description="The best genomes of a species, which live on unchanged")

    crossover: Chance = Field(1.0, description="Chance that a child has two parents")
    mutation: Chance = Field(1.0, description="Chance that a child is open to the mutations below")
    add_node: Chance = Field(0.7, description="Chance per child")
    add_edge: Chance = Field(0.7, description="Chance per child")
    delete_node: Chance = Field(0.3, description="Chance per child")
    delete_edge: Chance = Field(0.3, description="Chance per child")
    toggle: Chance = Field(0.1, description="Chance per edge that it is enabled or disabled")
    move_pointer: Chance = Field(0.1, description="Chance per node that it switches activation circuit or bin")
    perturb: Chance = Field(0.5, description="Chance per value that it changes")
    step: float = Field(0.1, ge=0, le=2, description="Standard deviation of that change; values span -1 to 1")
    max_hidden: int = Field(32, ge=0, le=1000, description="The most hidden nodes in a genome")

    sample_rows: int = Field(4096, ge=32, description="The most training rows that one generation is scored on")
    blur: float = Field(0.0, ge=0, le=2, description="How much noise the training rows of a small data set get")
    synthetic: int = Field(0, ge=0, le=100, description="Model-labelled rows per training or validation row")
    choose_on: Literal["valid", "all"] = Field(
        "valid", description="Choose designs on validation rows, or all but test"
    )
    front_size: int = Field(40, ge=4, le=1000, description="The most designs on the front")

    @model_validator(mode="after")
    def _islands_can_breed(self) -> Self:
        if self.population < 2 * self.islands:
            raise ValueError(f"A population of {self.population} is too small for {self.islands} islands of 2 or more.")
        return self

    @property
    def rates(self) -> Rates:
        """The mutation settings, as the kernels take them."""
        return Rates(*(getattr(self, name) for name in Rates._fields))

    def island_size(self, index: int) -> int:
        """Return one island's share of the population."""
        return self.population // self.islands + (index < self.population % self.islands)
