"""What happens after printing: variation, aging, sensor noise and faults, as tables of random draws."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from hardware.arrays import Floats
from hardware.lanes import LANES
from hardware.printed.process_file import AgingLaw
from hardware.strict import Strict

LIFETIME_DAYS = 37
_NOISE_BLOCKS = 256


class Conditions(Strict):
    """The conditions under which a circuit has to be right."""

    margin: float = Field(0.01, ge=0, le=2, description="Volts by which the right output must lead all others")
    variation: float = Field(0.05, ge=0, le=0.5, description="Each printed value is off by up to this share")
    aging: bool = Field(False, description="Each copy is between 0 and 37 days old")
    age_days: float | None = Field(None, ge=0, le=LIFETIME_DAYS, description="Each copy is exactly this old")
    noise: float = Field(0.0, ge=0, le=1, description="Standard deviation of the factor on each input")
    faults: int = Field(0, ge=0, le=16, description="Broken parts in each copy")
    cross_entropy_gain: float = Field(1.0, gt=0, le=1e3, description="Logits per volt in the term `cross_entropy`")

    @property
    def aged(self) -> bool:
        """Whether the copies have aged."""
        return self.aging or self.age_days is not None

    @property
    def ideal(self) -> bool:
        """Whether all printed copies behave alike."""
        return not (self.variation or self.aged or self.noise or self.faults)


class Draws(NamedTuple):
    """Each table is (batches, slots, LANES): a lane is a printed copy, and each of its parts reads one slot."""

    copies: int
    faults: int
    conductance: Floats  # the factor on a crossbar resistor
    log_resistance: Floats  # the change of a resistor inside a circuit
    log_ratio: Floats  # the change of a transistor's W/L
    chance: Floats  # uniform in [0, 1), to place faults
    noise: Floats  # (blocks, LANES) factors on inputs; empty without noise


def draw(conditions: Conditions, aging: AgingLaw, rng: np.random.Generator, copies: int, slots: int) -> Draws:
    """Draw printed copies. More `slots` leave the first ones as they were, so all circuits face the same copies."""
    batches = -(-copies // LANES)
    noise = rng.standard_normal((_NOISE_BLOCKS if conditions.noise else 0, LANES), np.float32)
    ages = (np.resize(rng.permutation(copies), batches * LANES) + rng.random()) / copies
    if conditions.age_days is not None:
        ages[:] = conditions.age_days / LIFETIME_DAYS
    uniform = rng.random((max(slots, 2 * conditions.faults), 9 if conditions.aged else 5, batches * LANES), np.float32)
    crossbar, inner, width, length = 1 + conditions.variation * (2 * uniform[:, :4].swapaxes(0, 1) - 1)
    if conditions.aged:
        crossbar = crossbar * _aged(aging, ages, uniform[:, 5], uniform[:, 6])
        inner = inner / _aged(aging, ages, uniform[:, 7], uniform[:, 8])
    tables = (crossbar, np.log(inner), np.log(width / length), uniform[:, 4])
    by_batch = (np.array(table.reshape(-1, batches, LANES).swapaxes(0, 1), np.float32, order="C") for table in tables)
    return Draws(copies, conditions.faults, *by_batch, 1 + conditions.noise * noise)  # type: ignore[call-arg]


def _aged(aging: AgingLaw, ages: Floats, first: Floats, second: Floats) -> Floats:
    """Return g(t)/g(0) = omega1*exp(-omega2*t) + 1 - omega1, with log-normal omegas from two uniform draws."""
    radius, angle = np.sqrt(-2 * np.log1p(-first)), 2 * np.pi * second
    omega1 = np.exp(aging.mean[0] + aging.deviation[0] * radius * np.cos(angle))
    omega2 = np.exp(aging.mean[1] + aging.deviation[1] * radius * np.sin(angle))
    left: Floats = omega1 * np.exp(-omega2 * ages) + 1 - omega1
    return left.clip(0.01)  # the tail of a wide distribution would leave less than nothing
