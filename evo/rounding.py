"""The resistances that can be had: an E-series, or a few printable levels."""

import math
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from hardware.arrays import Floats
from hardware.strict import Strict

_E24 = (10, 11, 12, 13, 15, 16, 18, 20, 22, 24, 27, 30, 33, 36, 39, 43, 47, 51, 56, 62, 68, 75, 82, 91)
Series = Annotated[Literal["E6", "E12", "E24", "E48", "E96", "E192"], BeforeValidator(lambda name: str(name).upper())]


class Rounding(Strict):
    """One of the two."""

    series: Series | None = None
    levels: int | None = Field(None, ge=2, le=1000)

    @model_validator(mode="after")
    def _is_one(self) -> Self:
        if (self.series is None) == (self.levels is None):
            raise ValueError("Round either to a `series` or to a number of `levels`.")
        return self

    def grid(self, low: float, high: float, used: Floats | None = None) -> Floats:
        """Return the values from `low` to `high`. Levels have equal ratios, and span only what is `used`."""
        if self.series is None:
            low, high = (low, high) if used is None else (max(low, used.min()), min(high, used.max()))
            return np.unique([float(f"{value:.5g}") for value in np.geomspace(low, high, self.levels or 2)])
        count = int(self.series[1:])
        fine = [920 if value == 919 else value for value in np.rint(100 * 10 ** (np.arange(count) / count)).astype(int)]
        digits = [10 * value for value in _E24[:: 24 // count]] if count <= 24 else fine  # IEC 60063
        decades = range(math.floor(math.log10(low)) - 2, math.ceil(math.log10(high)))
        values = np.array([float(f"{value}e{decade}") for decade in decades for value in digits])
        return values[(values >= low * (1 - 1e-9)) & (values <= high * (1 + 1e-9))]
