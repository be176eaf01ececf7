"""A mrDANNA network in torch."""

import numpy as np
import torch
from torch import Tensor

from hardware.mrdanna.design import MrdannaBlueprint
from hardware.mrdanna.networks import MAX_DELAY, MIN_CHARGE


class MrdannaModule(torch.nn.Module):
    """Takes (rows, features) in the data's own units, and gives (rows, classes) spike counts. It has no gradient."""

    fill: Tensor
    bins: Tensor
    threshold: Tensor
    weight: Tensor

    def __init__(self, design: MrdannaBlueprint) -> None:
        super().__init__()
        number, features = {own.id: at for at, own in enumerate(design.neurons)}, design.features()
        self.cycles, self.outputs = design.cycles, [number[own] for own in design.outputs]
        self.inputs = [number[own.neuron] for own in design.inputs]
        self.columns = [features.index(own.feature) for own in design.inputs]
        bins = np.array([(own.low if own.equals is None else 1, own.high) for own in design.inputs], float).reshape(
            -1, 2
        )
        weight = torch.zeros(MAX_DELAY, len(number), len(number))
        for own in design.synapses:
            weight[own.delay - 1, number[own.source], number[own.target]] = own.weight
        self.register_buffer("fill", torch.tensor(np.array([own.fill for own in features], float)))
        self.register_buffer("bins", torch.tensor(np.where(np.isnan(bins), [-np.inf, np.inf], bins).T))
        self.register_buffer("threshold", torch.tensor([float(own.threshold) for own in design.neurons]))
        self.register_buffer("weight", weight)

    def forward(self, values: Tensor) -> Tensor:
        levels, charge = torch.where(values.isnan(), self.fill, values)[:, self.columns], self.weight.new_zeros(())
        fired = self.weight.new_zeros(len(values), len(self.threshold))
        fired[:, self.inputs] = ((self.bins[0] <= levels) & (levels < self.bins[1])).to(fired)
        recent, spikes = [fired], fired
        for _ in range(1, self.cycles):
            arriving = sum(earlier @ weight for earlier, weight in zip(recent, self.weight, strict=False))
            charge = (charge + arriving * (1 - fired)).clamp_min(MIN_CHARGE)
            fired = (charge >= self.threshold).to(charge)
            charge, spikes, recent = charge * (1 - fired), spikes + fired, [fired, *recent[: MAX_DELAY - 1]]
        return spikes[:, self.outputs]
