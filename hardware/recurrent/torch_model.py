"""A recurrent circuit in torch."""

import torch
from torch import Tensor

from hardware.printed.torch_model import PrintedModule
from hardware.recurrent.design import RecurrentBlueprint
from hardware.recurrent.filters import FIRST_VOLTS


class RecurrentModule(PrintedModule):
    """Takes (rows, channels, steps), or those flattened, and gives the mean output volts, (rows, classes)."""

    beta: Tensor

    def __init__(self, design: RecurrentBlueprint) -> None:
        super().__init__(design)
        self.steps, self.filtered = design.steps, [own.filter is not None for own in design.neurons]
        seconds = torch.tensor([own.filter.r_ohm * own.filter.c_f if own.filter else 0 for own in design.neurons])
        self.register_buffer("beta", seconds / (seconds + design.sample_period_s))

    def forward(self, values: Tensor) -> Tensor:
        by_step = values.reshape(len(values), len(self.low), self.steps).permute(2, 0, 1).flatten(0, 1)
        return self.output_volts(2 * self.input_volts(by_step) - 1).unflatten(0, (self.steps, -1)).mean(0)

    def dynamics(self, neurons: slice, volts: Tensor) -> Tensor:
        if not any(self.filtered[neurons]):
            return volts
        held = [volts.new_tensor(FIRST_VOLTS)]
        for fresh in volts.chunk(self.steps, -1):
            held.append(fresh.lerp(held[-1], self.beta[neurons, None]))
        return torch.cat(held[1:], -1)
