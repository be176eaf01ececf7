"""A spiking printed circuit in torch."""

import torch
from torch import Tensor

from hardware.printed.torch_model import PrintedModule
from hardware.spiking.design import SpikingBlueprint


def _gate(x: Tensor, centre: float, slope: float) -> Tensor:
    share = (0.5 + slope / 2 * (x - centre)).clamp(0, 1)
    return share * share * (3 - 2 * share)


class SpikingModule(PrintedModule):
    """Takes (rows, inputs) in the data's own units, and gives the mean output volts, (rows, classes)."""

    def __init__(self, design: SpikingBlueprint) -> None:
        super().__init__(design)
        self.steps, self.generator = design.steps, design.generator

    def forward(self, values: Tensor) -> Tensor:
        return self.output_volts(self.input_volts(values).repeat(self.steps, 1)).unflatten(0, (self.steps, -1)).mean(0)

    def dynamics(self, neurons: slice, volts: Tensor) -> Tensor:
        own, drives = self.generator, _gate(volts, *self.generator[:2]).chunk(self.steps, -1)
        membrane = fire = delay = torch.zeros_like(drives[0])
        fires = []
        for drive in drives:
            fires.append(fire)
            kept = (1 - own.leak) * (1 - own.discharging * _gate(delay, own.reset_centre, own.reset_slope))
            membrane = (membrane + own.charging * drive * (1 - membrane)) * kept
            on = _gate(membrane, own.fire_centre, own.fire_slope)
            fire = fire + own.fire_rise * on * (1 - fire) - own.fire_fall * (1 - on) * fire
            on = _gate(fire, own.delay_centre, own.delay_slope)
            delay = delay + own.delay_rise * on * (1 - delay) - own.delay_fall * (1 - on) * delay
        return own.rest_v + own.swing_v * _gate(torch.cat(fires, -1), own.output_centre, own.output_slope)
