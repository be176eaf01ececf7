"""Train masks together with the reprints of many tasks. Conductances are in units of the least printable one."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from evo.gradient.masks import Split, Task, first_reprint, reprint_places, resized, tidied, wiring_of
from evo.gradient.printing import Printer, straight_through, torch_device
from evo.gradient.trainer import one_thread, row_losses
from evo.printed.settings import PrintedSettings
from hardware.arrays import Floats
from hardware.printed.curves import CIRCUITS, ETAS
from hardware.printed.mask import Mask
from hardware.printed.process import process_of
from hardware.printed.torch_model import Characteristics, Values, respond, stages_of

_POOL_ROWS, _STEP_ROWS = 2048, 64
_RATE, _SIZING_RATE = 0.5, 0.02
_RAMP, _GROWING = 0.4, 0.8  # shares of the steps


def train_splits(
    tasks: Sequence[Task], mask: Mask, fixed: bool, settings: PrintedSettings, rng: np.random.Generator
) -> list[Split]:
    """Return individual circuits on a mask with no resistors, and then a split for each penalty weight.

    A `fixed` mask stays as it is. The loss of a task is its cross-entropy plus the weight times its reprints.
    """
    training = _Training(tasks, mask, fixed, settings, rng)
    groups = [{"params": [training.own, training.shared][: 2 - fixed], "lr": _RATE}]
    groups += [] if fixed else [{"params": [training.sizing], "lr": _SIZING_RATE}]
    adam = torch.optim.Adam(groups, betas=(0.9, 0.98), foreach=False)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(adam, settings.epochs)
    with one_thread():
        for step in range(settings.epochs):
            if step == math.floor(_GROWING * settings.epochs):
                training.settle_wiring()
            adam.zero_grad()
            # At full price, a task could never get going.
            training.loss(price_share=min(step / (_RAMP * settings.epochs), 1)).backward()
            adam.step()
            schedule.step()
            training.keep_printable(floor=float(step >= _GROWING * settings.epochs))
    return training.splits()


class _Training:
    """Tensors are (tasks, weights, neurons, ...), so that each task meets another printed copy in a step."""

    def __init__(
        self, tasks: Sequence[Task], mask: Mask, fixed: bool, settings: PrintedSettings, rng: np.random.Generator
    ) -> None:
        self._tasks, self._mask, self._fixed, self._settings, self._rng = tasks, mask, fixed, settings, rng
        self._process, self._device = process_of(mask.process), torch_device(settings.device)
        self._kinds, wiring = [CIRCUITS.index(own.circuit) for own in mask.neurons], wiring_of(mask)
        self._weights, parts = self._tensor([0, *settings.penalty_weights]), self._process.parts

        places = np.array([reprint_places(mask, wiring, task) for task in tasks])
        may_reprint = places[:, None].repeat(len(self._weights), axis=1)
        may_share = wiring * (np.arange(len(self._weights)) > 0)[:, None, None]
        first = np.array([first_reprint(mask, task, own, rng) for task, own in zip(tasks, places, strict=True)])
        components = (self._process.components[kind] for kind in self._kinds)
        sizings = [own.sizing(neuron.q) for own, neuron in zip(components, mask.neurons, strict=True)]
        self.own = self._tensor(first[:, None] * may_reprint, True)
        self.shared = self._tensor(may_share * (mask.siemens() / parts.min_siemens if fixed else 0.4), not fixed)
        self.sizing = self._tensor([sizings] * len(self._weights), not fixed)
        self._may_share, self._may_reprint = self._tensor(may_share), self._tensor(may_reprint)

        self._volts, self._labels, self._absent = map(self._tensor, _pool(tasks, mask, rng))
        self._surrogates = Characteristics(parts, self._kinds, self._device)
        self._printer = Printer(self._process, settings, wiring.shape, rng, self._device)
        self._stages = stages_of(self._kinds, wiring[:, -len(self._kinds) :])

    def loss(self, price_share: float) -> Tensor:
        """Return the sum over tasks and weights, on some rows and new printed copies."""
        common, reprint = self._conductances()
        start, effects = int(self._rng.integers(_POOL_ROWS - _STEP_ROWS)), self._printer.copies(len(self._tasks))
        rows = slice(start, start + _STEP_ROWS)
        total, sizing, inputs = common + reprint, self.sizing, self._volts[..., rows]
        if effects:
            changes = (table[..., : len(self._kinds), :] for table in (effects.log_resistance, effects.log_ratio))
            total, sizing = total * effects.conductance, self._surrogates.varied(sizing, *changes)
            if effects.noise:
                inputs = inputs * self._tensor(self._rng.normal(1, effects.noise, inputs.shape))
        response = respond(self._stages, Values(total, None, self._surrogates(sizing)[..., :ETAS], None), inputs)
        outputs = response.last(self._mask.outputs) - self._absent
        losses = row_losses(outputs, self._labels[..., rows], self._settings.margin, self._settings.loss_gain)
        return (losses.mean(-1) + self._weights * price_share * reprint.sum((-1, -2))).sum()

    def settle_wiring(self) -> None:
        """From here on, resistors neither come nor go."""
        self._may_share, self._may_reprint = ((own > 0).float() for own in self._conductances())

    @torch.no_grad()
    def keep_printable(self, floor: float) -> None:
        """Move the parameters back into their ranges."""
        most = self._process.parts.max_siemens / self._process.parts.min_siemens
        if not self._fixed:
            self.shared.clamp_(floor, most - 1)
            self.sizing.copy_(self._surrogates.backed(self.sizing))
        self.own.copy_(self.own.clamp_min(floor).minimum(most - _printed(self.shared) * self._may_share))

    def splits(self) -> list[Split]:
        """Return what would be printed for each weight."""
        least, splits = self._process.parts.min_siemens, []
        common, reprints = (least * own.numpy(force=True).astype(float) for own in self._conductances())
        for at, sizings in enumerate(self.sizing.numpy(force=True)):
            mask = self._mask
            if not (self._fixed and at):
                mask = resized(mask, self._process, self._kinds, sizings).with_siemens(common[at])
            by_task = zip(reprints[:, at], self._tasks, strict=True)
            splits.append(Split(mask, np.array([tidied(mask, own, task, least, not at) for own, task in by_task])))
        return splits

    def _conductances(self) -> tuple[Tensor, Tensor]:
        return self._may_share * _printed(self.shared), self._may_reprint * _printed(self.own)

    def _tensor(self, array: object, grad: bool = False) -> Tensor:
        return torch.tensor(np.asarray(array), dtype=torch.float32, device=self._device, requires_grad=grad)


def _printed(value: Tensor) -> Tensor:
    return straight_through(value.detach().clamp_min(1) * (value.detach() >= 0.5), value)


def _pool(tasks: Sequence[Task], mask: Mask, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    """Return as many rows of each task, and the volts that keep an output that it lacks from winning."""
    volts, labels = np.zeros((len(tasks), 1, mask.inputs, _POOL_ROWS)), np.zeros((len(tasks), 1, _POOL_ROWS))
    for at, task in enumerate(tasks):
        rows = rng.permutation(np.resize(rng.permutation(len(task.labels)), _POOL_ROWS))
        volts[at, 0, : task.volts.shape[1]], labels[at] = task.volts[rows].T, task.labels[rows]
    return volts, labels, 10.0 * np.array([np.arange(mask.outputs) >= task.classes for task in tasks])[:, None, :, None]
