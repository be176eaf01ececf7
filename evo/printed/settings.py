"""The settings that only printed circuits have, and their presets."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from evo.gradient.settings import TrainingSettings
from evo.settings import NO_BLIND_MUTATION
from hardware.errors import unknown
from hardware.printed.effects import Conditions
from hardware.printed.process import ProcessChanges

Move = Literal["add_neuron", "add_neurons", "drop_neuron", "replace_neuron", "negate", "swap_circuit", "swap_outputs"]


class CircuitSettings(Conditions, ProcessChanges):
    """The defaults here are the thesis's, which has no refinement."""

    copies: int = Field(8, ge=1, le=1024, description="Printed copies that score each genome; 8 times more with faults")
    clip_share: float = Field(0.0, ge=0, le=0.2, description="The share of training values cut off at 0 V and at 1 V")
    refine_steps: int = Field(0, ge=0, le=100_000, description="Gradient steps that each child gets")
    start_hidden: int = Field(0, ge=0, le=100, description="The most hidden neurons of a starting circuit")
    skip_moves: list[Move] = Field([], description="Changes of structure that children never get")


class PrintedSettings(CircuitSettings, TrainingSettings):
    """These circuits can also be trained by gradient."""

    @model_validator(mode="after")
    def _can_be_trained(self) -> Self:
        if self.epochs and self.activation not in self.process.circuits:
            raise unknown("activation for this process", self.activation, self.process.circuits.keys() - {"negation"})
        if not self.epochs and (changed := [key for key, own in TrainingSettings() if getattr(self, key) != own]):
            raise ValueError(f"The setting {changed[0]!r} is only for `train`, or the preset 'gradient'.")
        return self


def _default_fitness(conditions: Conditions) -> str:
    """A single ideal copy is easier to overfit than many varied ones, so there a part must gain more to stay."""
    return f"accuracy - {0.00025 if conditions.ideal else 0.00017}*area_mm2"


REFINING: dict[str, Any] = {
    "population": 32,
    "islands": 4,
    "migrate_every": 5,
    "patience": 30,
    "horizon": 80,
    "max_species": 3,
    "stagnation": 10,
    "protected_species": 1,
    "parents": 2,
    "elites": 1,
    "crossover": 0.0,
    **NO_BLIND_MUTATION,
    "choose_on": "all",
    "copies": 16,
    "clip_share": 0.01,
    "refine_steps": 1000,
    "start_hidden": 8,
    "blur": 0.4,
}
PRESETS: dict[str, dict[str, Any]] = {
    "default": REFINING | {"fitness": _default_fitness, "max": {"load": 0.1}},
    "thesis": {"fitness": "accuracy - cross_entropy"},
    "gradient": {
        "fitness": "accuracy - 0.00005*area_mm2",
        "epochs": 1200,
        "population": 8,
        "horizon": 1,
        "migrate_every": 1,
        "max_species": 1,
        "elites": 1,
        **NO_BLIND_MUTATION,
        "copies": 16,
    },
}
