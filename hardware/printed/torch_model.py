"""Printed circuits in torch: the twin of the kernels. All functions take any leading batch dimensions.

A crossbar's sources are 0 V, 1 V, the inputs and then the neurons.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hardware.printed.circuits import FIRST_INPUT
from hardware.printed.curves import CIRCUITS, CLIPPED_RELU, ETAS, NEGATION, RELU, SIGMOID, has_gain
from hardware.printed.design import BIAS_NAME, GROUND_NAME, PrintedBlueprint
from hardware.printed.inputs import input_spans
from hardware.printed.process import Parts
from hardware.printed.surrogate import GAIN, POWER, SIZES, TARGETS


class Stage(NamedTuple):
    """The neurons start:stop, which are of one kind and read only what comes before them."""

    kind: int
    start: int
    stop: int


class Values(NamedTuple):
    """What is printed."""

    plain: Tensor  # (..., neurons, sources) conductances
    negated: Tensor | None  # likewise, from the negation circuit of each source
    eta: Tensor  # (..., neurons, ETAS)
    negation_eta: Tensor | None  # (..., sources, ETAS)


class Response(NamedTuple):
    """Volts of (..., signals, rows), stage by stage. Joining them would cost more than finding them."""

    sources: list[Tensor]  # the rails and the inputs come first
    negated: list[Tensor]  # likewise, without the last stage
    crossbars: list[Tensor]

    def last(self, count: int) -> Tensor:
        """Return the volts of the last neurons."""
        return (self.sources[-1] if self.sources[-1].shape[-2] >= count else torch.cat(self.sources[1:], -2))[
            ..., -count:, :
        ]

    def of_neurons(self, neurons: Sequence[int], count: int) -> Tensor:
        """Return the volts of some of all `count` neurons."""
        is_tail = list(neurons) == list(range(count - len(neurons), count))
        return self.last(len(neurons)) if is_tail else self.last(count)[..., neurons, :]


def curve(kind: int, eta: Tensor, x: Tensor) -> Tensor:
    """Return the outputs of circuits, (..., circuits, rows), whose `eta` is (..., circuits, ETAS)."""
    eta1, eta2, eta3, eta4, eta5 = eta.unsqueeze(-1).unbind(-2)
    if kind == CLIPPED_RELU:
        return eta1 + (eta2 - eta1) * ((x - eta3) / (eta4 - eta3)).clamp(0, 1)
    if kind == RELU:
        return eta1 * (x - eta3) + eta2 / eta5 * torch.nn.functional.softplus(eta5 * (x - eta3)) + eta4
    if kind == NEGATION:
        # There is one for each input, so on a wide table this is most of the work. It uses tanh(u) = 2·sigmoid(2u) - 1,
        # which torch finds several times sooner, and makes as few new tensors as it can.
        share = (x * (2 * eta4)).sub_(2 * eta4 * eta3).sigmoid_()
        return (share * (-2 * eta2)).add_(eta2 - eta1)
    swing = (torch.sigmoid if kind == SIGMOID else torch.tanh)(torch.addcmul(-eta3 * eta4, x, eta4))
    return torch.addcmul(eta1, eta2, swing)


def respond(
    stages: Sequence[Stage], values: Values, inputs: Tensor, after: Callable[[slice, Tensor], Tensor] | None = None
) -> Response:
    """Vz = Σ g·V / Σ g and V = curve(Vz), stage by stage, for `inputs` of (..., inputs, rows) volts.

    `after` gets each stage's neurons and the volts of their curves, and returns what the neurons give.
    """
    conductances = [own for own in (values.plain, values.negated) if own is not None]
    per_siemens = 1 / sum(conductances[1:], conductances[0]).sum(-1, keepdim=True).clamp_min(1e-20)
    weights = [own * per_siemens for own in conductances]
    rails = torch.arange(FIRST_INPUT).to(inputs)[:, None].expand(*inputs.shape[:-2], -1, inputs.shape[-1])
    groups, spans = [torch.cat([rails, inputs], -2)], [slice(0, FIRST_INPUT + inputs.shape[-2])]
    opposites, crossbars = [], []
    for kind, start, stop in stages:
        if values.negation_eta is not None:
            opposites.append(curve(NEGATION, values.negation_eta[..., spans[-1], :], groups[-1]))
        sums = [
            own[..., start:stop, span] @ volts
            for own, signals in zip(weights, (groups, opposites), strict=False)
            for span, volts in zip(spans, signals, strict=True)
        ]
        crossbars.append(sum(sums[1:], sums[0]))
        volts = curve(kind, values.eta[..., start:stop, :], crossbars[-1])
        groups.append(volts if after is None else after(slice(start, stop), volts))
        spans.append(slice(spans[0].stop + start, spans[0].stop + stop))
    return Response(groups, opposites, crossbars)


class Characteristics:
    """The surrogates of a list of circuits. Sizings are (..., circuits, SIZES)."""

    def __init__(self, parts: Parts, kinds: Sequence[int], device: torch.device) -> None:
        def table(array: np.ndarray) -> Tensor:
            return torch.tensor(array[list(kinds)], device=device)

        self._into, self._out, self._linear = map(table, parts.surrogates[1:])
        self._balls, self._per_log = table(parts.balls), table(parts.sizing_per_log)
        self._is_resistor = table(np.arange(SIZES) < parts.resistors[:, None])
        self._is_log = table(
            np.array(
                [
                    [own == POWER or (own == GAIN and has_gain(kind)) for own in range(TARGETS)]
                    for kind in range(len(CIRCUITS))
                ]
            )
        )
        per_log = np.take_along_axis(parts.sizing_per_log, parts.output_size[:, None], 1)
        self._output = table(((np.arange(SIZES) == parts.output_size[:, None]) / per_log).astype(np.float32))
        self._output_ohm = table(parts.output_ohm.astype(np.float32))

    def __call__(self, sizing: Tensor) -> Tensor:
        """Return eta and watts, (..., circuits, TARGETS)."""
        inputs = torch.nn.functional.pad(sizing, (0, 1), value=1.0).flatten(0, -3).transpose(0, 1)
        units = inputs @ self._into.mT
        raw = torch.baddbmm(inputs @ self._linear.mT, units * (1 + units * units).rsqrt(), self._out)
        raw = raw.transpose(0, 1).unflatten(0, sizing.shape[:-2])
        return torch.where(self._is_log, (raw * self._is_log).exp(), raw)

    def varied(self, sizing: Tensor, log_resistance: Tensor, log_ratio: Tensor) -> Tensor:
        """Return the sizings after these changes to the resistors and the transistors."""
        return sizing + self._per_log * torch.where(self._is_resistor, log_resistance, log_ratio)

    def output_ohm(self, sizing: Tensor) -> Tensor:
        """Return the resistor through which each circuit drives what follows it."""
        return self._output_ohm * (sizing * self._output).sum(-1).exp()

    def backed(self, sizing: Tensor) -> Tensor:
        """Return the nearest sizings that the SPICE tables back."""
        offset = sizing.clamp(-1, 1)[..., None] - self._balls[:, :SIZES]
        distance = offset.square().sum(-2).sqrt()
        gap, ball = (distance - self._balls[:, SIZES]).min(-1, keepdim=True)
        share = gap.clamp_min(0) / distance.gather(-1, ball).clamp_min(1e-9)
        return sizing.clamp(-1, 1) - share * offset.take_along_dim(ball[..., None], -1)[..., 0]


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
        self.outputs = [number[name] - first for name in design.outputs]
        self.log_ohm = torch.nn.Parameter(torch.tensor([own.ohm for _, own in resistors]).log())
        low, high = input_spans(design.inputs)
        fill = [np.nan if own.fill is None else own.fill for own in design.inputs]
        for name, array in {"low": low, "span": high - low, "fill": np.array(fill), "place": place}.items():
            self.register_buffer(name, torch.tensor(array))
        self.register_buffer("eta", torch.tensor([[*own.eta, 0.0][:ETAS] for own in design.neurons]))
        self.register_buffer("negation_eta", torch.tensor(negation_eta).float())

    def forward(self, values: Tensor) -> Tensor:
        return self.output_volts(self.input_volts(values))

    def input_volts(self, values: Tensor) -> Tensor:
        """Scale (rows, inputs) to 0-1 V."""
        return ((torch.where(values.isnan(), self.fill, values) - self.low) / self.span).clamp(0, 1).to(self.eta)

    def output_volts(self, volts: Tensor) -> Tensor:
        """Return (rows, classes) for (rows, inputs)."""
        room = self.log_ohm.new_zeros(2, len(self.eta), len(self.negation_eta))
        plain, negated = room.index_put(tuple(self.place), (-self.log_ohm).exp(), accumulate=True)
        values = (
            Values(plain, negated, self.eta, self.negation_eta)
            if self.place[0].any()
            else Values(plain, None, self.eta, None)
        )
        return respond(self.stages, values, volts.T, self.dynamics).of_neurons(self.outputs, len(self.eta)).T

    def dynamics(self, neurons: slice, volts: Tensor) -> Tensor:
        """In a family that runs in time, the rows are the steps of all series, one step after the other."""
        return volts
