"""The thesis's training: Adam with early stopping, then pruning, then fine-tuning."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from evo.gradient.batch import Batch
from evo.gradient.printing import Effects, Printer
from evo.printed.settings import PrintedSettings
from hardware.printed.forward import Rows

_COPIES, _CHECK_EVERY, _CHECK_BATCHES, _LAST_RATE = 4, 10, 4, 1e-4
_FINE_SHARE = 0.3  # of the epochs, on top of them
_HEADROOM = 0.98  # of a budget on a size that is no count, and so differs a little from batch to batch
_MOST_WEIGHT = 30.0
_UNITS = (0.15, 0.02)  # what a rate of 1 is, in the largest conductance and in a sizing


class Examples(NamedTuple):
    """Rows for torch."""

    volts: Tensor  # (inputs, rows)
    labels: Tensor

    @classmethod
    def of(cls, rows: Rows, device: torch.device) -> "Examples":
        """Unpack the simulator's blocks."""
        real = rows.labels >= 0
        return cls(
            torch.tensor(rows.volts.swapaxes(0, 1)[:, real], device=device),
            torch.tensor(rows.labels[real], device=device).long(),
        )

    def sample(self, count: int, rng: np.random.Generator) -> "Examples":
        """Return a random stretch of the rows, which are shuffled."""
        start = int(rng.integers(max(len(self.labels) - count, 0) + 1))
        return Examples(self.volts[:, start : start + count], self.labels[start : start + count])


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums must not depend on the number of cores, and these tensors are too small to gain from more."""
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(usual)


def row_losses(outputs: Tensor, labels: Tensor, margin: float, gain: float) -> Tensor:
    """Return the cross-entropy of each row, for (..., classes, rows) volts, with the margin taken off the right one."""
    is_own = (labels[..., None, :] == torch.arange(outputs.shape[-2], device=outputs.device)[:, None]).to(outputs)
    logits = gain * (outputs - margin * is_own)
    return logits.logsumexp(-2) - (logits * is_own).sum(-2)


@dataclass(frozen=True)
class Trainer:
    """Each circuit has its own learning rate, multipliers and best state, as if it were trained alone."""

    settings: PrintedSettings
    train: Examples
    valid: Examples
    class_weight: Tensor
    budgets: Mapping[str, float]
    printer: Printer
    rng: np.random.Generator
    pointless: Callable[[], bool]

    def fit(self, batch: Batch, weights: Tensor, rate: float) -> None:
        """Train with these penalty weights, remove what is not printed, and train the rest without a penalty."""
        # Once glibc has freed a block this large, it keeps the tensors' memory between steps, and maps none anew.
        np.empty(31 << 20, np.uint8)
        self._descend(batch, weights, rate, self.settings.epochs)
        batch.prune()
        self._descend(
            batch, 0 * weights, self.settings.learning_rate / 10, math.ceil(_FINE_SHARE * self.settings.epochs)
        )

    def _descend(self, batch: Batch, weights: Tensor, first_rate: float, steps: int) -> None:
        """A circuit's rate halves when its validation loss has stood for a while, and it ends at its best state."""
        settings, tensors = self.settings, [batch.theta, batch.sizing]
        groups = [{"params": [own], "lr": unit} for own, unit in zip(tensors, _UNITS, strict=True)]
        adam = torch.optim.Adam(groups[: 1 + settings.learn_components], foreach=False)
        checked_on = self.valid.sample(_CHECK_BATCHES * settings.batch_rows, self.rng), self.printer.copies(2 * _COPIES)
        best, lowest = [own.detach().clone() for own in tensors], torch.full_like(weights, math.inf)
        rate = torch.full_like(weights, first_rate)
        waited = 0 * weights
        multipliers = weights.new_zeros(len(self.budgets), len(weights))
        with torch.no_grad():
            scale = self._check(batch, *checked_on, costly=True)[1].clamp_min(1e-9)
        for step in range(steps + 1):
            if step % _CHECK_EVERY == 0 or step == steps:
                with torch.no_grad():
                    loss, penalty, excess = self._check(batch, *checked_on, costly=bool(weights.any()))
                    # A state within the budgets beats any that is not.
                    loss = (
                        (1 - weights) * loss + weights * penalty / scale + 100 * (excess.sign() + excess).relu().sum(0)
                    )
                    gained, lowest = loss < lowest, torch.minimum(loss, lowest)
                    best = [
                        torch.where(gained[:, None, None], own, kept) for own, kept in zip(tensors, best, strict=True)
                    ]
                    waited = torch.where(gained, 0, waited + _CHECK_EVERY)
                    rate = torch.where(waited >= settings.halve_after, rate / 2, rate)
                    waited = waited * (waited < settings.halve_after)
                if step == steps or bool((rate < _LAST_RATE).all()) or self.pointless():
                    break
            rows, effects = self.train.sample(settings.batch_rows, self.rng), self.printer.copies(_COPIES)
            loss, penalty, excess = self._measure(
                batch, rows, effects, costly=bool(weights.any()), dropout=settings.dropout
            )
            # The augmented Lagrangian for inequalities, whose weight grows over the steps.
            weight = 1 + _MOST_WEIGHT * step / steps
            lagrangian = ((multipliers + weight * excess).relu().square() - multipliers.square()).sum(0) / (2 * weight)
            adam.zero_grad()
            ((1 - weights) * loss + weights * penalty / scale + lagrangian).sum().backward()
            with torch.no_grad():
                before = [own.clone() for own in tensors]
                adam.step()
                for own, old in zip(tensors, before, strict=True):
                    own.copy_(old.lerp(own, (rate * (rate >= _LAST_RATE))[:, None, None]))
                if step % _CHECK_EVERY == 0:
                    multipliers = (multipliers + weight * excess / _CHECK_EVERY).relu()
            batch.keep_feasible()
        with torch.no_grad():
            for own, kept in zip(tensors, best, strict=True):
                own.copy_(kept)

    def _check(self, batch: Batch, rows: Examples, effects: Effects | None, costly: bool) -> list[Tensor]:
        """`_measure`, as a mean over batches of rows, whose tensors are small enough for their memory to be reused."""
        count = math.ceil(len(rows.labels) / self.settings.batch_rows)
        parts = map(Examples, rows.volts.tensor_split(count, -1), rows.labels.tensor_split(count))
        found = [self._measure(batch, own, effects, costly) for own in parts]
        return [torch.stack(own).mean(0) for own in zip(*found, strict=True)]

    def _measure(
        self, batch: Batch, rows: Examples, effects: Effects | None, costly: bool, dropout: float = 0
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return each circuit's loss and penalty, and the shares by which it is over each budget."""
        settings, volts, awake, conductance = self.settings, rows.volts, None, batch.conductance()
        if effects and effects.noise:
            volts = volts * volts.new_tensor(
                self.rng.normal(1, effects.noise, (len(effects.conductance), 1, *volts.shape))
            )
        if dropout:
            awake = 1 - batch.hidden[:, None] * volts.new_tensor(
                self.rng.random((len(batch.hidden), volts.shape[-1])) < dropout
            )
        response = batch.respond(conductance, volts, effects, awake)
        losses = row_losses(
            response.of_neurons(batch.outputs, len(batch.hidden)), rows.labels, settings.margin, settings.loss_gain
        )
        loss = (losses * self.class_weight[rows.labels]).mean(-1).reshape(-1, len(conductance)).mean(0)
        costs = batch.costs(conductance, response) if self.budgets or (costly and settings.penalty != "lasso") else {}
        if settings.penalty == "lasso":
            theta = batch.theta * batch.allowed
            penalty = theta.abs().sum((1, 2)) + theta.norm(dim=1)[:, batch.first :].sum(1)
        else:
            penalty = costs.get({"area": "area_mm2", "power": "power_uw"}[settings.penalty], 0 * loss)
        excess = [
            (costs[name] - most * (_HEADROOM if name in ("power_uw", "load") else 1)) / (most or 1)
            for name, most in self.budgets.items()
        ]
        return loss, penalty, torch.stack(excess).asinh() if excess else loss.new_zeros(0, len(loss))
