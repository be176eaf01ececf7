"""The contents of a process file: what a lab can print, what it costs and how it behaves."""

import functools
import json
import re
from importlib import resources
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from hardware.errors import listed, unknown
from hardware.printed.components import Components
from hardware.printed.curves import ACTIVATIONS, CIRCUITS, ETAS
from hardware.printed.support import BALLS
from hardware.printed.surrogate import SIZES, TARGETS
from hardware.strict import Strict

COMPONENT = re.compile(r"r\d+_ohm|[wl]\d+_m")
Number = Annotated[float, Field(ge=-1e6, le=1e6)]
Ohm = Annotated[float, Field(ge=1, le=1e12)]


def check_ranges(ranges: dict[str, tuple[float, float]]) -> None:
    """Refuse components that a surrogate cannot be made of."""
    if strange := [name for name in ranges if not COMPONENT.fullmatch(name)]:
        raise ValueError(f"components are called r1_ohm, w1_m, l1_m and so on, not {listed(strange)}")
    if {name[1:] for name in ranges if name[0] == "w"} != {name[1:] for name in ranges if name[0] == "l"}:
        raise ValueError("each transistor needs both a width and a length")
    if any(low > high for low, high in ranges.values()):
        raise ValueError("a range must be given as its lowest value and then its highest")
    if not 1 <= sum(name[0] != "l" for name in ranges) <= SIZES or not any(name[0] == "r" for name in ranges):
        raise ValueError(f"a circuit needs a resistor, and can have at most {SIZES} resistors and transistors")
    components = Components(ranges)
    names = [*components.resistors, *(width for width, _ in components.transistors)]
    if fixed := [name for name, per_log in zip(names, components.sizing_per_log, strict=False) if not per_log]:
        raise ValueError(f"{listed(fixed)} must take more than one value, or variation cannot be modelled")


class CircuitRecord(Strict):
    """One kind of transistor circuit. The tables are those of `Surrogates` and `Parts`."""

    area_mm2: PositiveFloat
    output: str
    ranges: dict[str, tuple[PositiveFloat, PositiveFloat]]
    into: list[list[Number]] = Field(min_length=1, max_length=64)
    out: list[list[Number]]
    linear: list[list[Number]]
    balls: list[list[Number]]
    faults: list[list[Number]] = Field(min_length=1, max_length=1000)
    devices: int | None = Field(None, ge=1, le=1000)  # by default, those in `ranges`

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        check_ranges(self.ranges)
        if self.output not in (resistors := Components(self.ranges).resistors):
            raise unknown("output resistor", self.output, resistors)
        units = len(self.into)
        shapes = {"into": (units, SIZES + 1), "out": (units, TARGETS), "linear": (TARGETS, SIZES + 1)}
        for name, (rows, columns) in (
            shapes | {"balls": (BALLS, SIZES + 1), "faults": (len(self.faults), ETAS)}
        ).items():
            if [len(row) for row in getattr(self, name)] != [columns] * rows:
                raise ValueError(f"{name!r} must have {rows} rows of {columns} numbers")
        if min(ball[-1] for ball in self.balls) < 0:
            raise ValueError("a ball's radius cannot be negative")
        return self


class AgingLaw(Strict):
    """Mean and standard deviation of log omega1 and log omega2."""

    mean: tuple[Annotated[float, Field(ge=-50, le=0)], Annotated[float, Field(ge=-10, le=10)]]
    deviation: tuple[Annotated[float, Field(ge=0, le=3)], Annotated[float, Field(ge=0, le=3)]]


class ProcessFile(Strict):
    """Designs use only the circuits that it has."""

    format: Literal[1]
    credit: str = ""
    min_ohm: Ohm
    max_ohm: Ohm
    resistor_area_mm2: PositiveFloat
    aging: AgingLaw
    circuits: dict[str, CircuitRecord]

    @model_validator(mode="after")
    def _can_make_a_neuron(self) -> Self:
        for name in self.circuits:
            if name not in CIRCUITS:
                raise unknown("circuit", name, CIRCUITS)
        if not self.circuits.keys() & set(ACTIVATIONS):
            raise ValueError(f"A process needs at least one of {listed(ACTIVATIONS)}.")
        if self.max_ohm < 2 * self.min_ohm:
            raise ValueError("max_ohm must be at least twice min_ohm.")
        return self


@functools.cache
def builtin_file() -> ProcessFile:
    """Return the thesis's process."""
    return ProcessFile.checked(json.loads(resources.files(__package__).joinpath("process.json").read_bytes()))
