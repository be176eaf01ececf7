"""Printed circuits in torch: the twin of the kernels. All functions take any leading batch dimensions.

A crossbar's sources are 0 V, 1 V, the inputs and then the neurons.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hardware.printed.circuits import FIRST_INPUT
from hardware.printed.curves import CIRCUITS, CLIPPED_RELU, ETAS, NEGATION, RELU, SIGMOID
from hardware.printed.design import BIAS_NAME, GROUND_NAME, PrintedBlueprint
from hardware.printed.inputs import input_spans


class Stage(NamedTuple):
    """The neurons start:stop, which are of one kind and read only what comes before them."""

    kind: int
    start: int
    stop: int


class Values(NamedTuple):
    """What is printed."""

    plain: Tensor  # (..., neurons, sources) conductances
    negated: Tensor  # likewise, from the negation circuit of each source
    eta: Tensor  # (..., neurons, ETAS)
    negation_eta: Tensor  # (..., sources, ETAS)


class Response(NamedTuple):
    """Volts, with the rows last."""

    sources: Tensor  # (..., sources, rows)
    negated: Tensor  # likewise, without the last stage
    crossbars: Tensor  # (..., neurons, rows)


def curve(kind: int, eta: Tensor, x: Tensor) -> Tensor:
    """Return the outputs of circuits, (..., circuits, rows), whose `eta` is (..., circuits, ETAS)."""
    eta1, eta2, eta3, eta4, eta5 = eta.unsqueeze(-1).unbind(-2)
    if kind == CLIPPED_RELU:
        return eta1 + (eta2 - eta1) * ((x - eta3) / (eta4 - eta3)).clamp(0, 1)
    if kind == RELU:
        return eta1 * (x - eta3) + eta2 / eta5 * torch.nn.functional.softplus(eta5 * (x - eta3)) + eta4
    swing = (torch.sigmoid if kind == SIGMOID else torch.tanh)(torch.addcmul(-eta3 * eta4, x, eta4))
    sign = -1 if kind == NEGATION else 1
    return torch.addcmul(sign * eta1, sign * eta2, swing)


def respond(stages: Sequence[Stage], values: Values, inputs: Tensor) -> Response:
    """Vz = Σ g·V / Σ g and V = curve(Vz), stage by stage, for `inputs` of (..., inputs, rows) volts."""
    whole = (values.plain + values.negated).sum(-1, keepdim=True).clamp_min(1e-20)
    plain, negated = values.plain / whole, values.negated / whole
    rails = torch.arange(FIRST_INPUT).to(inputs)[:, None].expand(*inputs.shape[:-2], -1, inputs.shape[-1])
    groups, opposites, crossbars, spans = (
        [torch.cat([rails, inputs], -2)],
        [],
        [],
        [slice(0, FIRST_INPUT + inputs.shape[-2])],
    )
    for kind, start, stop in stages:
        opposites.append(curve(NEGATION, values.negation_eta[..., spans[-1], :], groups[-1]))
        sums = [
            weights[..., start:stop, span] @ volts
            for weights, signals in ((plain, groups), (negated, opposites))
            for span, volts in zip(spans, signals, strict=True)
        ]
        crossbars.append(sum(sums[1:], sums[0]))
        groups.append(curve(kind, values.eta[..., start:stop, :], crossbars[-1]))
        spans.append(slice(spans[0].stop + start, spans[0].stop + stop))
    batch = groups[-1].shape[:-2]
    return Response(
        *(torch.cat([own.expand(*batch, -1, -1) for own in part], -2) for part in (groups, opposites, crossbars))
    )


def stages_of(kinds: Sequence[int], reads: np.ndarray) -> list[Stage]:
    """Group neurons that can be computed together. `reads` (neurons, neurons) marks who reads whom."""
    stages: list[Stage] = []
    for neuron, kind in enumerate(kinds):
        if stages and stages[-1].kind == kind and not reads[neuron, stages[-1].start :].any():
            stages[-1] = stages[-1]._replace(stop=neuron + 1)
        else:
            stages.append(Stage(kind, neuron, neuron + 1))
    return stages


class PrintedModule(torch.nn.Module):
    """Takes (rows, inputs) in the data's own units, and gives (rows, classes) volts.

    Its parameter is the logarithm of each crossbar resistor, so training keeps the wiring.
    """

    low: Tensor
    span: Tensor
    fill: Tensor
    place: Tensor
    eta: Tensor
    negation_eta: Tensor

    def __init__(self, design: PrintedBlueprint) -> None:
        super().__init__()
        names = [GROUND_NAME, BIAS_NAME, *(own.name for own in design.inputs), *(own.name for own in design.neurons)]
        number, first = {name: at for at, name in enumerate(names)}, FIRST_INPUT + len(design.inputs)
        resistors = [(at, own) for at, neuron in enumerate(design.neurons) for own in neuron.resistors()]
        place = np.array([(own.negated, at, number[own.source]) for at, own in resistors]).T
        reads, negation_eta = np.zeros((len(design.neurons), len(names)), bool), np.zeros((len(names), ETAS))
        reads[place[1], place[2]] = True
        for negation in design.negations:
            negation_eta[number[negation.source], : len(negation.eta)] = negation.eta
        self.stages = stages_of([CIRCUITS.index(own.circuit) for own in design.neurons], reads[:, first:])
        self.outputs = [number[name] for name in design.outputs]
        self.log_ohm = torch.nn.Parameter(torch.tensor([own.ohm for _, own in resistors]).log())
        low, high = input_spans(design.inputs)
        fill = [np.nan if own.fill is None else own.fill for own in design.inputs]
        for name, array in {"low": low, "span": high - low, "fill": np.array(fill), "place": place}.items():
            self.register_buffer(name, torch.tensor(array))
        self.register_buffer("eta", torch.tensor([[*own.eta, 0.0][:ETAS] for own in design.neurons]))
        self.register_buffer("negation_eta", torch.tensor(negation_eta).float())

    def forward(self, values: Tensor) -> Tensor:
        volts = ((torch.where(values.isnan(), self.fill, values) - self.low) / self.span).clamp(0, 1)
        room = self.log_ohm.new_zeros(2, len(self.eta), len(self.negation_eta))
        plain, negated = room.index_put(tuple(self.place), (-self.log_ohm).exp(), accumulate=True)
        response = respond(self.stages, Values(plain, negated, self.eta, self.negation_eta), volts.T.to(room))
        return response.sources[self.outputs].T
