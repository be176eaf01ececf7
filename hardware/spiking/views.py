"""How a spiking printed circuit is shown and handed on."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from hardware.arrays import Floats, Ints
from hardware.drawing import Drawing
from hardware.printed.design import Neuron
from hardware.printed.views import PrintedViews
from hardware.spiking.design import SpikingBlueprint
from hardware.spiking.generator import DEVICES, STEP_S
from hardware.views import Views

if TYPE_CHECKING:
    import torch

# Thesis Table 6.3.
_VALUES: dict[str, dict[str, float]] = {
    "transistor": {"width_um": 600, "length_um": 40},
    "resistor": {"ohm": 1e4},
    "capacitor": {"farad": 1e-5},
}


class SpikingViews(PrintedViews):
    """There is no netlist, since the generator's wiring and transistors are not published as one."""

    design: SpikingBlueprint

    def assumptions(self) -> list[str]:
        design = self.design
        return [
            "The generator is a model of three states, fitted to 45 SPICE waveforms: constant inputs, sines, and one "
            "generator driving another. None has the mix of spikes and steady levels that a crossbar of both gives.",
            f"Assumed: a generator takes {design.generator_area_mm2:g} mm² and {design.generator_power_uw:g} µW, "
            "varies only in the gain of its input, and breaks by falling silent or by firing all the time.",
            f"A row stays on the inputs for {design.steps * STEP_S:g} s, with all generators at rest at the start. "
            "Inputs feed the crossbars directly.",
            "Outputs are compared by their mean over time; the circuit that takes that mean is not counted.",
            *super().assumptions()[1:3],
            *super().assumptions()[4:],
        ]

    def activity(self, values: Floats, labels: Ints) -> Drawing:
        return self._waveforms(values, labels, self.design.traces, STEP_S, with_inputs=False)

    def torch_module(self) -> "torch.nn.Module":
        from hardware.spiking.torch_model import SpikingModule  # noqa: PLC0415 (torch is optional)

        return SpikingModule(self.design)

    def netlists(self) -> Mapping[str, Callable[[], str]]:
        return {}

    def in_ngspice(self, values: Floats) -> Floats:
        return Views.in_ngspice(self, values)

    def _circuit_parts(self, instance: str, neuron: Neuron) -> Iterator[dict[str, Any]]:
        for kind, count in DEVICES.items():
            common = {"type": kind, "circuit": neuron.title, "belongs_to": neuron.name, **_VALUES[kind]}
            yield from ({"part": f"{instance}.{kind[0].upper()}{at + 1}", **common} for at in range(count))


VIEWS = SpikingViews
