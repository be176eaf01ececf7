"""How sensor readings become voltages."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from hardware.arrays import Floats
from hardware.design import Feature
from hardware.strict import Strict


class Input(Strict):
    """clip((x - low) / (high - low), 0, 1) volts, or 1 V where a text column `equals` a value."""

    name: str
    column: str
    low: float | None = None
    high: float | None = None
    fill: float | None = None
    equals: str | None = None

    @model_validator(mode="after")
    def _is_numeric_or_text(self) -> Self:
        numeric = self.low is not None and self.high is not None and self.low != self.high
        if numeric == (self.equals is not None):
            raise ValueError("an input needs either 'equals', or a 'low' and a 'high' that differ")
        return self

    @property
    def feature(self) -> Feature:
        """What this input reads from a table."""
        return Feature(self.column, self.equals, self.fill)


def learn_inputs(features: Sequence[Feature], values: Floats, clip_share: float) -> list[Input]:
    """Scale each numeric feature so that the training `values`, (rows, features), span 0 to 1 V.

    The highest and lowest `clip_share` of them fall outside, so that a few outliers do not squeeze all the rest.
    """
    inputs = []
    for at, feature in enumerate(features):
        least, low, high, most = np.quantile(values[:, at], [0, clip_share, 1 - clip_share, 1]).tolist()
        low, high = (low, high) if high > low else (least, most)
        span = {"low": low, "high": high if high > low else low + max(1, abs(low))} if feature.equals is None else {}
        inputs.append(Input.checked({"name": f"x{at}", **feature._asdict(), **span}, "input"))
    return inputs


def input_spans(inputs: Sequence[Input]) -> tuple[Floats, Floats]:
    """Return the values that give 0 V, and those that give 1 V."""
    low = np.array([entry.low or 0.0 for entry in inputs])
    return low, np.array([1.0 if entry.high is None else entry.high for entry in inputs])


def input_volts(inputs: Sequence[Input], values: Floats) -> Floats:
    """Return the voltages, (..., inputs), for a column of `values` per input."""
    low, high = input_spans(inputs)
    volts: Floats = values - low
    volts /= high - low
    return np.clip(volts, 0, 1, out=volts)
