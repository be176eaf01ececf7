"""A printing process: what can be printed, what it costs and how it behaves."""

import functools
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import Field, PositiveFloat, field_validator, model_validator

from hardware.arrays import Bools, Floats, Ints
from hardware.errors import unknown
from hardware.printed.components import Components
from hardware.printed.curves import CIRCUITS, ETAS
from hardware.printed.process_file import AgingLaw, Ohm, ProcessFile, builtin_file
from hardware.printed.surrogate import SIZES, TARGETS, Surrogates
from hardware.strict import Strict


class Parts(NamedTuple):
    """What kernels need to know of a process. Arrays have a row per kind of circuit."""

    min_siemens: float
    max_siemens: float
    resistor_area_mm2: float
    available: Bools
    area_mm2: Floats
    devices: Ints
    resistors: Ints  # how many entries of a sizing are resistances; W/L ratios follow them
    sizing_per_log: Floats  # (kinds, SIZES): the change in a sizing when a value grows e-fold
    output_size: Ints  # the entry of a sizing that is the output resistor
    output_ohm: Floats  # that resistor in the middle of its range
    balls: Floats  # (kinds, SIZES + 1, BALLS): centres and radii of the sizings that the tables back
    fault_count: Ints
    fault_eta: Floats  # (kinds, faults, ETAS)
    surrogates: Surrogates


@dataclass(frozen=True)
class Process:
    """A process, as read from its file."""

    parts: Parts
    components: tuple[Components, ...]
    aging: AgingLaw


class ProcessChanges(Strict):
    """A process file, and the figures of it that are to be otherwise."""

    process: ProcessFile = Field(default_factory=builtin_file, description="A process file")
    min_ohm: Ohm | None = Field(None, description="The smallest printable crossbar resistor")
    max_ohm: Ohm | None = Field(None, description="The largest printable crossbar resistor")
    circuit_area_mm2: dict[str, PositiveFloat] = Field({}, description="Areas by circuit name")
    output_resistor: dict[str, str] = Field({}, description="By circuit name, the resistor that sets `load`")

    @field_validator("process", mode="before")
    @classmethod
    def _read_any_path(cls, given: Any) -> Any:
        try:
            return json.loads(Path(given).read_bytes()) if isinstance(given, str | os.PathLike) else given
        except (OSError, ValueError, RecursionError) as error:
            raise ValueError(f"cannot read it as JSON: {error}") from None

    @model_validator(mode="after")
    def _fits_the_circuits(self) -> Self:
        if (self.max_ohm or self.process.max_ohm) < 2 * (self.min_ohm or self.process.min_ohm):
            raise ValueError("max_ohm must be at least twice min_ohm.")
        for name in (*self.circuit_area_mm2, *self.output_resistor):
            if name not in self.process.circuits:
                raise unknown("circuit", name, self.process.circuits)
        for name, resistor in self.output_resistor.items():
            if resistor not in (resistors := Components(self.process.circuits[name].ranges).resistors):
                raise unknown(f"{name} resistor", resistor, resistors)
        return self

    def as_key(self) -> str:
        """Return JSON that reads back as these changes."""
        known = {"process"} if self.process is builtin_file() else set()
        return self.model_dump_json(include=set(ProcessChanges.model_fields) - known)

    def for_design(self) -> dict[str, Any]:
        """Return what a design file must say of its process. Of the built-in one, that is only what differs."""
        own = {} if self.process == builtin_file() else {"process": self.process}
        resistors = {"min_ohm": self.min_ohm or self.process.min_ohm, "max_ohm": self.max_ohm or self.process.max_ohm}
        return resistors | self.model_dump(include={"circuit_area_mm2", "output_resistor"}) | own


def process_of(changes: ProcessChanges) -> Process:
    """Return the process with its changes."""
    return _changed_process(changes.as_key())


@functools.lru_cache(maxsize=8)
def _changed_process(changes_json: str) -> Process:
    changes = ProcessChanges.model_validate_json(changes_json)
    record = changes.process.model_dump() | changes.model_dump(include={"min_ohm", "max_ohm"}, exclude_none=True)
    for name, entry in record["circuits"].items():
        entry["area_mm2"] = changes.circuit_area_mm2.get(name, entry["area_mm2"])
        entry["output"] = changes.output_resistor.get(name, entry["output"])
    return _read_process(record)


def _read_process(record: dict[str, Any]) -> Process:
    # Genes and tables have a place for every kind. The built-in circuits fill those that are not available.
    circuits = [record["circuits"].get(name) or builtin_file().circuits[name].model_dump() for name in CIRCUITS]
    components = tuple(Components(entry["ranges"]) for entry in circuits)
    outputs = [own.resistors.index(entry["output"]) for own, entry in zip(components, circuits, strict=True)]

    def stacked(key: str, columns: int) -> Floats:
        table = np.zeros((len(circuits), max(len(entry[key]) for entry in circuits), columns), np.float32)
        for rows, entry in zip(table, circuits, strict=True):
            rows[: len(entry[key])] = np.reshape(entry[key], (-1, columns))
        return table

    parts = Parts(
        min_siemens=1 / record["max_ohm"],
        max_siemens=1 / record["min_ohm"],
        resistor_area_mm2=float(record["resistor_area_mm2"]),
        available=np.array([name in record["circuits"] for name in CIRCUITS]),
        area_mm2=np.array([entry["area_mm2"] for entry in circuits], float),
        devices=np.array([entry["devices"] or own.count for own, entry in zip(components, circuits, strict=True)]),
        resistors=np.array([len(own.resistors) for own in components]),
        sizing_per_log=np.array([own.sizing_per_log for own in components], np.float32),
        output_size=np.array(outputs),
        output_ohm=np.array([np.exp(own.middle[at]) for own, at in zip(components, outputs, strict=True)]),
        balls=stacked("balls", SIZES + 1).swapaxes(1, 2).copy(),
        fault_count=np.array([len(entry["faults"]) for entry in circuits]),
        fault_eta=stacked("faults", ETAS),
        surrogates=Surrogates(
            units=np.array([len(entry["into"]) for entry in circuits]),
            into=stacked("into", SIZES + 1),
            out=stacked("out", TARGETS),
            linear=stacked("linear", SIZES + 1),
        ),
    )
    return Process(parts, components, AgingLaw(**record["aging"]))
