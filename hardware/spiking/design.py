"""The design file of a spiking printed circuit."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, PlainSerializer, field_validator

from hardware.arrays import Floats, Ints
from hardware.measurements import Measurements
from hardware.printed.circuits import COSTS, Circuits
from hardware.printed.design import Neuron, PrintedBlueprint
from hardware.printed.effects import Conditions
from hardware.printed.in_time import pack_series
from hardware.printed.inputs import input_volts
from hardware.printed.process import Process
from hardware.spiking.generator import Coefficients
from hardware.spiking.simulate import PASSES_ON, RESISTOR_OHM, Spiking, generator_process, measure, respond


class SpikingNeuron(Neuron):
    """A crossbar and a generator. All generators are alike, so the file says nothing of each one's circuit."""

    circuit: Literal["relu"] = Field("relu", exclude=True)
    q: dict[str, float] = Field({"r1_ohm": RESISTOR_OHM}, exclude=True)
    eta: list[float] = Field(list(PASSES_ON), exclude=True)

    @field_validator("circuit", "q", "eta", mode="before")
    @classmethod
    def _is_fixed(cls, _: Any) -> Any:
        raise ValueError("a spike generator has no such entry")

    @property
    def title(self) -> str:
        return "generator"


class SpikingBlueprint(PrintedBlueprint, Spiking):
    """The output with the highest mean over all `steps` wins."""

    sizes: ClassVar[tuple[str, ...]] = ("devices", *COSTS[:-1])

    hardware: Literal["spiking"] = "spiking"  # type: ignore[assignment]
    neurons: list[SpikingNeuron]  # type: ignore[assignment]
    generator: Annotated[Coefficients, PlainSerializer(Coefficients._asdict)]

    @field_validator("generator")
    @classmethod
    def _is_bounded(cls, own: Coefficients) -> Coefficients:
        for name, value in own._asdict().items():
            if not 0 <= value <= (100 if name.endswith(("slope", "centre", "_v")) else 1):
                raise ValueError(f"{name} is out of range")
        return own

    def printing(self) -> Process:
        return generator_process(self.process, self)

    @property
    def effort(self) -> int:
        return self.steps

    def scores(self, values: Floats) -> Floats:
        return respond(self.printing(), self.generator, self.circuits(), self.rows(values, np.zeros(len(values), int)))

    def traces(self, values: Floats) -> Floats:
        """Return all signals as designed, (rows, steps, signals)."""
        return respond(
            self.printing(), self.generator, self.circuits(), self.rows(values, np.zeros(len(values), int)), True
        )

    def simulate(
        self, conditions: Conditions, circuits: Circuits, rows: Any, rng: np.random.Generator, copies: int
    ) -> Measurements:
        return measure(self.printing(), conditions, self.generator, circuits, rows, rng, copies)

    def rows(self, values: Floats, labels: Ints) -> Any:
        return pack_series(input_volts(self.inputs, values)[:, None], labels, len(self.classes), self.steps)


BLUEPRINT = SpikingBlueprint
