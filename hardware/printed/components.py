"""Between a circuit's component values `q` and its sizing."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hardware.arrays import Floats
from hardware.printed.surrogate import SIZES


class Components:
    """The resistors and transistors of one kind of circuit, with the range that its SPICE table covers."""

    def __init__(self, ranges: Mapping[str, Sequence[float]]) -> None:
        self.ranges = ranges
        names = sorted(ranges)  # so that a sizing means the same after a tool has reordered a file's keys
        self.resistors = [name for name in names if name.startswith("r")]
        self.transistors = [(name, "l" + name[1:]) for name in names if name.startswith("w")]
        self.count = len(self.resistors) + len(self.transistors)
        low, high = (self._logs(self._along_ranges(np.full(SIZES, end))) for end in (0.0, 1.0))
        self.middle = (low + high) / 2
        self.sizing_per_log = np.divide(2, high - low, out=np.zeros(SIZES), where=high > low)

    def sizing(self, q: Mapping[str, Any]) -> Floats:
        """Return the sizing, (..., SIZES), of component values given as numbers or columns."""
        sizing: Floats = (self._logs(q) - self.middle) * self.sizing_per_log
        return sizing

    def values(self, sizing: Floats) -> dict[str, float]:
        """Return component values with this sizing. A transistor widens as it shortens, so both stay in range."""
        return self._along_ranges((np.asarray(sizing, float) + 1) / 2)

    def _along_ranges(self, shares: Floats) -> dict[str, float]:
        share = dict(zip(self.resistors, shares, strict=False))
        for (width, length), part in zip(self.transistors, shares[len(self.resistors) :], strict=False):
            share[width], share[length] = part, 1 - part
        return {name: float(low * (high / low) ** share[name]) for name, (low, high) in self.ranges.items()}

    def _logs(self, q: Mapping[str, Any]) -> Floats:
        values = [q[name] for name in self.resistors] + [q[width] / q[length] for width, length in self.transistors]
        logs = np.zeros((*np.shape(values[0]), SIZES))
        logs[..., : self.count] = np.log(np.stack(values, axis=-1))
        return logs
