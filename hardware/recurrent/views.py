"""How a recurrent circuit is shown and handed on."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from hardware.arrays import Floats, Ints
from hardware.drawing import Drawing
from hardware.ngspice import sampled_outputs
from hardware.printed.circuits import FIRST_INPUT
from hardware.printed.spice import netlist
from hardware.printed.views import PrintedViews
from hardware.recurrent.design import RecurrentBlueprint
from hardware.recurrent.filters import FIRST_VOLTS

if TYPE_CHECKING:
    import torch

_SUBSTEPS = 200


class RecurrentViews(PrintedViews):
    """See `Views`."""

    design: RecurrentBlueprint
    verified_rows: ClassVar[int] = 40

    def assumptions(self) -> list[str]:
        design = self.design
        return [
            *super().assumptions(),
            f"A series has {design.steps} samples, {design.sample_period_s:g} s apart, from -1 V to 1 V. "
            "Outputs are compared by their mean over time; the circuit that takes that mean is not counted.",
            "Filters advance by one backward Euler step per sample. Each has a coupling factor from 1 to 1.3 and a "
            "first voltage from 0 V to 1 V; as designed, 1 and 0.5 V. They have no faults.",
            "A filter draws far more current than a crossbar, and the load leaves that out. Its driver needs a buffer.",
            f"Assumed: a capacitor takes {design.capacitor_area_mm2:g} mm².",
        ]

    def activity(self, values: Floats, labels: Ints) -> Drawing:
        return self._waveforms(values, labels, self.design.traces, self.design.sample_period_s, with_inputs=True)

    def torch_module(self) -> "torch.nn.Module":
        from hardware.recurrent.torch_model import RecurrentModule  # noqa: PLC0415 (torch is optional)

        return RecurrentModule(self.design)

    def netlists(self) -> Mapping[str, Callable[[], str]]:
        return {"spice": lambda: netlist(self.design, -1, FIRST_VOLTS)}

    def in_ngspice(self, values: Floats) -> Floats:
        design = self.design
        volts = design.traces(values)[:, :, FIRST_INPUT : FIRST_INPUT + len(design.inputs)]
        return sampled_outputs(self.netlists()["spice"](), volts, len(design.classes), design.sample_period_s).mean(
            axis=1
        )

    def step_error(self, values: Floats) -> float:
        outputs = self.design.circuits().outputs[0]
        coarse, fine = (self.design.traces(values, own)[:, :, outputs].mean(axis=1) for own in (1, _SUBSTEPS))
        return float(np.abs(coarse - fine).max())


VIEWS = RecurrentViews
