"""Printing, for tensors: what can be printed, and the copies that come out."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hardware.errors import InputError
from hardware.lanes import LANES
from hardware.printed.effects import Conditions, draw
from hardware.printed.process import Process
from hardware.printed.surrogate import SIZES

_POOL = 4 * LANES


def torch_device(name: str) -> torch.device:
    """Return the device, if this machine has it."""
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(f"torch finds no GPU {name!r} here. Use --device cpu, or install a build of torch with CUDA.")
    return device


def straight_through(value: Tensor, relaxed: Tensor) -> Tensor:
    """Return `value`, with the gradient of `relaxed`."""
    return relaxed + (value - relaxed).detach()


def printable(theta: Tensor, least: float) -> Tensor:
    """Return signed conductances, as shares of the largest printable one, that are 0 or from `least` to 1."""
    size = theta.detach().abs()
    return straight_through(theta.detach().clamp(-1, 1) * (size >= least), theta)


class Effects(NamedTuple):
    """Some printed copies, which are the first dimension. It is followed by one for the batch of circuits."""

    conductance: Tensor  # (copies, 1, neurons, sources) factors
    log_resistance: Tensor  # (copies, 1, circuits, SIZES)
    log_ratio: Tensor
    noise: float


class Printer:
    """Deals out copies from a pool that the simulator's own model has drawn."""

    def __init__(
        self,
        process: Process,
        conditions: Conditions,
        shape: tuple[int, int],
        rng: np.random.Generator,
        device: torch.device,
    ) -> None:
        self._shape, self._rng, self._conditions = shape, rng, conditions
        self._slots = max(shape[0] * shape[1], sum(shape) * SIZES)
        draws = draw(conditions, process.aging, rng, _POOL, self._slots + 256)
        tables = np.array([draws.conductance, draws.log_resistance, draws.log_ratio])
        self._pool = torch.tensor(tables.swapaxes(2, 3).reshape(3, _POOL, -1), device=device)

    def copies(self, count: int) -> Effects | None:
        """Return new copies, or None if all would be as designed."""
        if not (self._conditions.variation or self._conditions.aged or self._conditions.noise):
            return None
        (neurons, sources), shift = self._shape, int(self._rng.integers(256))
        tables = self._pool[:, self._rng.integers(_POOL, size=count).tolist(), None, shift:]
        inner = tables[1:, ..., : (neurons + sources) * SIZES].unflatten(-1, (-1, SIZES))
        return Effects(tables[0, ..., : neurons * sources].unflatten(-1, self._shape), *inner, self._conditions.noise)  # type: ignore[call-arg]
