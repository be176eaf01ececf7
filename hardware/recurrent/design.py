"""The design file of a recurrent printed circuit."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from hardware.arrays import Floats, Ints
from hardware.design import Feature
from hardware.measurements import Measurements
from hardware.printed.circuits import COSTS, Circuits
from hardware.printed.curves import NEGATION
from hardware.printed.design import Neuron, PrintedBlueprint
from hardware.printed.effects import Conditions
from hardware.printed.in_time import Series, pack_series
from hardware.printed.inputs import Input, input_volts
from hardware.recurrent.filters import MAX_FARAD, MAX_OHM, MIN_FARAD, SHORTEST_STEPS, number_of
from hardware.recurrent.simulate import Sampling, measure, respond
from hardware.strict import Strict


class Channel(Input):
    """A series, read from its `columns` in order. `low` gives -1 V and `high` 1 V. `column` is the channel's name."""

    columns: list[str] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_numeric(self) -> Self:
        if (self.equals, self.fill) != (None, None):
            raise ValueError("a channel has no 'equals' or 'fill'")
        return self


class Filter(Strict):
    """A resistor in series, and a capacitor to ground."""

    r_ohm: float = Field(gt=0, le=MAX_OHM)
    c_f: float = Field(ge=MIN_FARAD, le=MAX_FARAD)


class FilteredNeuron(Neuron):
    """All that reads a neuron with a filter reads the capacitor's voltage."""

    filter: Filter | None = None

    def filter_parts(self) -> tuple[float, float] | None:
        return None if self.filter is None else (self.filter.r_ohm, self.filter.c_f)


def channel_series(channels: Sequence[Input], steps: int, values: Floats, labels: Ints, classes: int) -> Series:
    """Return the volts of `values`, whose columns go channel by channel."""
    volts = 2 * input_volts(channels, values.reshape(len(values), len(channels), steps).swapaxes(1, 2)) - 1
    return pack_series(volts, labels, classes, steps)


class RecurrentBlueprint(PrintedBlueprint, Sampling):
    """The output with the highest mean over all `steps` wins."""

    sizes: ClassVar[tuple[str, ...]] = ("devices", *COSTS[:-1], "filters")
    reads_series: ClassVar[bool] = True

    hardware: Literal["recurrent"] = "recurrent"  # type: ignore[assignment]
    steps: int = Field(ge=1, le=2000)
    inputs: list[Channel]  # type: ignore[assignment]
    neurons: list[FilteredNeuron]  # type: ignore[assignment]

    @model_validator(mode="after")
    def _fits_the_sampling(self) -> Self:
        if any(len(own.columns) != self.steps for own in self.inputs):
            raise ValueError(f"Each input needs {self.steps} columns, one for each of the 'steps'.")
        for own in self.neurons:
            if own.filter and own.filter.r_ohm * own.filter.c_f <= SHORTEST_STEPS * self.sample_period_s:
                raise ValueError(f"The filter of {own.name!r} has an RC of at most 0.1 sample periods.")
        return self

    def features(self) -> list[Feature]:
        return [Feature(column) for own in self.inputs for column in own.columns]

    @property
    def effort(self) -> int:
        return self.steps

    def scores(self, values: Floats) -> Floats:
        return respond(self.printing(), self.circuits(), self.rows(values, np.zeros(len(values), int)))

    def traces(self, values: Floats, substeps: int = 1) -> Floats:
        """Return all signals as designed, (rows, steps, signals). Each sample is held for `substeps` steps."""
        finer = self.model_copy(update={"sample_period_s": self.sample_period_s / substeps})
        series = self.rows(values, np.zeros(len(values), int))
        series = series._replace(volts=series.volts.repeat(substeps, axis=1), steps=self.steps * substeps)
        return respond(self.printing(), finer.circuits(), series, traced=True)[:, substeps - 1 :: substeps]

    def simulate(
        self, conditions: Conditions, circuits: Circuits, rows: Any, rng: np.random.Generator, copies: int
    ) -> Measurements:
        return measure(self.printing(), conditions, self, circuits, rows, rng, copies)

    def circuits(self, inputs: Sequence[Input] | None = None) -> Circuits:
        circuits = super().circuits(inputs)
        numbers = np.zeros((len(circuits.kind), 1), np.float32)
        numbers[circuits.kind != NEGATION, 0] = [
            number_of(own.filter.r_ohm * own.filter.c_f / self.sample_period_s) if own.filter else 0
            for own in self.neurons
        ]
        return circuits._replace(sizing=np.hstack([circuits.sizing, numbers]))

    def rows(self, values: Floats, labels: Ints) -> Any:
        return channel_series(self.inputs, self.steps, values, labels, len(self.classes))


BLUEPRINT = RecurrentBlueprint
