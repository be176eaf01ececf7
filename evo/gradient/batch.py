"""Circuits of one shape, as tensors that train together. The first dimension is the circuit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from evo.gradient.printing import Effects, printable, straight_through
from genomes.printed_draft import Draft
from hardware.printed.circuits import FIRST_INPUT
from hardware.printed.curves import ETAS, NEGATION
from hardware.printed.process import Parts
from hardware.printed.surrogate import POWER, SIZES
from hardware.printed.torch_model import Characteristics, Response, Values, respond, stages_of

_KNEE = 10  # in least conductances: the width of the soft counts


class Batch:
    """`theta` holds signed conductances in units of the largest printable one. Only those `allowed` exist.

    `sizing` has the neurons and then the one that all negation circuits share.
    """

    def __init__(self, drafts: Sequence[Draft], parts: Parts, device: torch.device) -> None:
        self._model, self.parts, self.first = drafts[0], parts, drafts[0].first_neuron
        conductance = np.array([own.conductance for own in drafts])
        sizing = np.array([np.vstack([own.sizing, own.traits[:SIZES]]) for own in drafts])
        self.theta = torch.tensor(conductance, dtype=torch.float32, device=device, requires_grad=True)
        self.sizing = torch.tensor(sizing, dtype=torch.float32, device=device, requires_grad=True)
        self.allowed = (self.theta != 0).float()
        self.lowest = self.theta.new_full((len(drafts), 1, conductance.shape[2]), -float(parts.available[NEGATION]))
        self.lowest[..., :FIRST_INPUT] = 0
        self.least = 1.001 * parts.min_siemens / parts.max_siemens
        self.outputs = self._model.key.searchsorted(self._model.output_key).tolist()
        self.hidden = torch.tensor(self._model.hidden, device=device)
        self._stages = stages_of(self._model.kind.tolist(), np.abs(conductance).sum(axis=0)[:, self.first :] > 0)
        self.kinds = [*self._model.kind.tolist(), NEGATION]
        self._designed = Characteristics(parts, self.kinds, device)
        self._printed = Characteristics(parts, self.kinds + [NEGATION] * (conductance.shape[2] - 1), device)

    def conductance(self) -> Tensor:
        """Return what would be printed of `theta`."""
        return printable(self.theta, self.least) * self.allowed

    def respond(
        self, conductance: Tensor, inputs: Tensor, effects: Effects | None, awake: Tensor | None = None
    ) -> Response:
        """Simulate (inputs, rows) volts. With `effects`, the copies come before the circuits."""
        neurons, sources = conductance.shape[1:]
        if effects is None:
            eta = self._designed(self.sizing)[..., :ETAS]
            eta = torch.cat([eta, eta[:, -1:].expand(-1, sources - 1, -1)], 1)
        else:
            sizing = torch.cat([self.sizing, self.sizing[:, -1:].expand(-1, sources - 1, -1)], 1)
            eta = self._printed(self._printed.varied(sizing, effects.log_resistance, effects.log_ratio))[..., :ETAS]
            conductance = conductance * effects.conductance
        # At 0 the gradient flows to one side only, so a conductance that is too small to print can grow again.
        is_plain = self.theta.detach() >= 0
        values = Values(
            conductance * is_plain, conductance * (is_plain.float() - 1), eta[..., :neurons, :], eta[..., neurons:, :]
        )
        return respond(self._stages, values, inputs, None if awake is None else lambda own, volts: volts * awake[own])

    def costs(self, conductance: Tensor, response: Response) -> dict[str, Tensor]:
        """Return the sizes of each circuit. Counts are exact, with the gradient of a smooth count."""
        size, parts, new = conductance.abs(), self.parts, conductance.new_tensor
        relaxed = torch.sigmoid(self.theta.abs() / (_KNEE * self.least)) * self.allowed
        neuron = self._built(size > 0)
        resistor = straight_through((size > 0).float(), relaxed) * neuron[..., None]
        negation = (resistor * (self.theta < 0)).amax(1)
        neuron = torch.where(self.hidden, resistor[..., self.first :].amax(1), neuron)
        blocks = torch.cat([neuron, negation.sum(1, keepdim=True)], 1)

        weakest = torch.where(size > 0, size, 1).amin(2, keepdim=True).detach()
        siemens = parts.min_siemens * size / weakest * neuron.detach()[..., None]
        plain, negated = siemens * (self.theta >= 0), siemens * (self.theta < 0)
        sources, opposites, crossbars = (
            torch.cat([_mean_square(own, len(size)) for own in stages], 1) for stages in response
        )
        # Σ g·(V - Vz)² is Σ g·(V² - Vz²), because Vz is the g-weighted mean of V.
        watts = (plain.sum(1) * sources).sum(1) + (negated.sum(1)[:, : opposites.shape[1]] * opposites).sum(1)
        watts = watts - (siemens.sum(2) * crossbars).sum(1) + (blocks * self._designed(self.sizing)[..., POWER]).sum(1)
        driven = torch.cat([plain.sum(1)[:, self.first :], negated.sum(1).amax(1, keepdim=True)], 1)
        resistors = resistor.sum((1, 2))
        return {
            "area_mm2": blocks @ new(parts.area_mm2[self.kinds]) + parts.resistor_area_mm2 * resistors,
            "power_uw": 1e6 * watts,
            "load": (driven * self._designed.output_ohm(self.sizing)).amax(1),
            "neurons": neuron.sum(1),
            "negations": negation.sum(1),
            "synapses": resistor[..., FIRST_INPUT:].sum((1, 2)),
            "devices": blocks @ new(parts.devices[self.kinds]) + resistors,
        }

    @torch.no_grad()
    def keep_feasible(self) -> None:
        """Move the parameters back to what can be printed, and what the surrogates are backed for."""
        self.theta.clamp_(self.lowest, torch.ones_like(self.lowest))
        self.sizing.copy_(self._designed.backed(self.sizing))

    @torch.no_grad()
    def prune(self) -> None:
        """Forbid the resistors and the negation circuits that are not in use."""
        conductance = self.conductance()
        self.allowed = (conductance != 0) * self._built(conductance != 0)[..., None]
        self.lowest = self.lowest * (conductance * self.allowed < 0).any(1, keepdim=True)

    def drafts(self) -> list[Draft]:
        """Return the circuits as they would be printed."""
        drafts = []
        for conductance, sizing in zip(
            self.conductance().numpy(force=True), self.sizing.numpy(force=True), strict=True
        ):
            traits = np.concatenate([sizing[-1], self._model.traits[SIZES:]])
            drafts.append(replace(self._model, conductance=conductance, sizing=sizing[:-1].copy(), traits=traits))
            drafts[-1].ground_floating()
            drafts[-1].tidy()
        return drafts

    def _built(self, printed: Tensor) -> Tensor:
        """Mark the neurons that reach an output."""
        built = (~self.hidden).float().expand(len(printed), -1)
        for _ in self._stages[1:]:
            built = torch.maximum(built, (printed[..., self.first :] * built[..., None]).amax(1))
        return built


def _mean_square(volts: Tensor, circuits: int) -> Tensor:
    """Return (circuits, signals), as a mean over the rows and any copies."""
    squares = volts.square().mean(-1)
    return (squares.mean(0) if squares.ndim == 3 else squares).expand(circuits, -1)
