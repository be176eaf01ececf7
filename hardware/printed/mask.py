"""Split manufacturing: a mask that is printed in bulk, and the reprints that make it serve one task.

Conductances here are tables of (neurons, sources) siemens, whose sources are 0 V, 1 V, the inputs and the neurons.
A task takes the first inputs and the first outputs. It ties the other inputs to 0 V.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from hardware.arrays import Bools, Floats
from hardware.printed.circuits import BIAS, FIRST_INPUT, GROUND
from hardware.printed.curves import ACTIVATIONS
from hardware.printed.design import (
    BIAS_NAME,
    GROUND_NAME,
    Neuron,
    PrintedBlueprint,
    StoredProcess,
    check_block,
)
from hardware.printed.inputs import Input
from hardware.printed.process import process_of
from hardware.printed.records import written
from hardware.strict import Strict


class Mask(Strict):
    """The contents of a mask file. The inputs are x0, x1, ..., the neurons n0, n1, ..., and the outputs come last."""

    format: Literal[1]
    inputs: int = Field(ge=1, le=2000)
    outputs: int = Field(ge=2)
    neurons: list[Neuron]
    process: StoredProcess

    @model_validator(mode="after")
    def _is_layered(self) -> Self:
        if self.outputs > len(self.neurons):
            raise ValueError("The mask has more outputs than neurons.")
        sources, process = self.sources, process_of(self.process)
        for at, neuron in enumerate(self.neurons):
            earlier = sources[: FIRST_INPUT + self.inputs + min(at, self.hidden)]
            if neuron.name != f"n{at}" or neuron.circuit not in ACTIVATIONS:
                raise ValueError(f"Neuron {at} of the mask must be called n{at}, and have an activation circuit.")
            if any(own.negated or own.source not in earlier for own in neuron.resistors()):
                raise ValueError(
                    f"Neuron {neuron.name!r} can read only inputs and earlier hidden neurons, not negated."
                )
            check_block(neuron, ACTIVATIONS.index(neuron.circuit), neuron.name, process)
        return self

    @property
    def hidden(self) -> int:
        """The number of neurons that are no outputs."""
        return len(self.neurons) - self.outputs

    @property
    def sources(self) -> list[str]:
        """The names of the columns of a table of conductances."""
        return [GROUND_NAME, BIAS_NAME, *(f"x{at}" for at in range(self.inputs)), *(own.name for own in self.neurons)]

    def siemens(self) -> Floats:
        """Return the mask's own conductances."""
        table, sources = np.zeros((len(self.neurons), len(self.sources))), self.sources
        for row, neuron in zip(table, self.neurons, strict=True):
            for source, ohm, _ in neuron.resistors():
                row[sources.index(source)] += 1 / ohm
        return table

    def with_siemens(self, table: Floats) -> "Mask":
        """Return the mask with other resistors."""
        neurons = [own.model_dump() | self._crossbar(row) for own, row in zip(self.neurons, table, strict=True)]
        return Mask.model_validate({**dict(self), "neurons": neurons})

    def in_use(self, reprint: Floats, classes: int) -> Bools:
        """Mark the neurons that reach a task's outputs."""
        reads, used = (self.siemens() + reprint)[:, FIRST_INPUT + self.inputs :] > 0, np.zeros(len(self.neurons), bool)
        used[self.hidden :][:classes] = True
        for neuron in range(self.hidden - 1, -1, -1):
            used[neuron] = reads[used, neuron].any()
        return used

    def design(self, reprint: Floats, inputs: Sequence[Input], header: Mapping[str, Any]) -> PrintedBlueprint:
        """Return the parts that a task uses, with each reprint in parallel to the mask's resistor."""
        table, classes = self.siemens() + reprint, len(header["classes"])
        spare = slice(FIRST_INPUT + len(inputs), FIRST_INPUT + self.inputs)
        table[:, GROUND] += table[:, spare].sum(axis=1)
        table[:, spare] = 0
        used = np.flatnonzero(self.in_use(reprint, classes))
        record = {
            "format": 1,
            "hardware": "printed",
            **header,
            "outputs": [own.name for own in self.neurons[self.hidden :][:classes]],
            "inputs": [own for own, column in zip(inputs, table[used, FIRST_INPUT:].T, strict=False) if column.any()],
            "negations": [],
            "neurons": [self.neurons[at].model_dump() | self._crossbar(table[at]) for at in used],
            "process": self.process.for_design(),
        }
        return PrintedBlueprint.model_validate(record)

    def reprint_list(self, reprint: Floats, inputs: Sequence[Input]) -> list[dict[str, Any]]:
        """Return a row for each resistor to add."""
        own, sources, columns = self.siemens(), self.sources, {entry.name: entry.feature.label for entry in inputs}
        return [
            {
                "neuron": self.neurons[neuron].name,
                "source": sources[source],
                "column": columns.get(sources[source]),
                "mask_ohm": _ohm(own[neuron, source]),
                "reprint_ohm": _ohm(reprint[neuron, source]),
                "total_ohm": _ohm(own[neuron, source] + reprint[neuron, source]),
            }
            for neuron, source in np.argwhere(reprint)
        ]

    def _crossbar(self, row: Floats) -> dict[str, Any]:
        joined = zip(self.sources[FIRST_INPUT:], row[FIRST_INPUT:], strict=True)
        edges = [{"source": source, "ohm": _ohm(siemens), "negated": False} for source, siemens in joined if siemens]
        return {"ground_ohm": _ohm(row[GROUND]), "bias_ohm": _ohm(row[BIAS]), "edges": edges}


def _ohm(siemens: float) -> float | None:
    return written(1 / siemens) if siemens else None
