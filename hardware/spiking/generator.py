"""The printed spike generator, as three states that stand for its three capacitors.

The input charges the first. Each of the others follows a gate on the one before, and the last discharges the first.
That loop rings at nearly one rate, so the input moves a spike's width and delay more than its rate.
"""

import functools
import json
from importlib import resources
from typing import NamedTuple

import numpy as np

from hardware.arrays import Floats
from hardware.kernels import inline, subroutine
from hardware.lanes import Lanes, load, spread, store

STEP_S = 0.01
DEVICES = {"transistor": 6, "resistor": 7, "capacitor": 3}


class Coefficients(NamedTuple):
    """A gate is 0 below its centre and 1 above it, over a width of about 2/slope. Rates are shares per step."""

    input_centre: float
    input_slope: float
    charging: float
    leak: float
    discharging: float
    fire_centre: float
    fire_slope: float
    fire_rise: float
    fire_fall: float
    delay_centre: float
    delay_slope: float
    delay_rise: float
    delay_fall: float
    reset_centre: float
    reset_slope: float
    output_centre: float
    output_slope: float
    rest_v: float
    swing_v: float


@functools.cache
def fitted() -> Coefficients:
    """Return the coefficients that were fitted to the thesis's circuit."""
    return Coefficients(
        **json.loads(resources.files(__package__).joinpath("generator.json").read_bytes())["coefficients"]
    )


@inline
def _gate(x: Lanes, centre: float, slope: float) -> Lanes:
    """A smooth step, 3u² - 2u³, of u = clip(0.5 + slope·(x - centre)/2, 0, 1)."""
    share = np.minimum(np.maximum(x * (slope / 2) + (0.5 - centre * slope / 2), 0.0), 1.0)
    return share * share * (3 - 2 * share)


@inline
def _follow(state: Lanes, rise: float, fall: float, gate: Lanes) -> Lanes:
    """state + rise·gate·(1 - state) - fall·(1 - gate)·state, but never a denormal."""
    return state * (1 - fall) + 1e-12 + (rise + (fall - rise) * state) * gate


@inline
def _advance(
    own: Coefficients, x: Lanes, membrane: Lanes, fire: Lanes, delay: Lanes
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Return the output at the start of a step, and the three states after it. All states start at 0."""
    output = own.rest_v + own.swing_v * _gate(fire, own.output_centre, own.output_slope)
    # Each state waits for the gate before it, so all but one product and one sum is worked out ahead of that gate.
    charged = (membrane + own.charging * _gate(x, own.input_centre, own.input_slope) * (1 - membrane)) * (1 - own.leak)
    membrane = charged + 1e-12 - own.discharging * charged * _gate(delay, own.reset_centre, own.reset_slope)
    fire = _follow(fire, own.fire_rise, own.fire_fall, _gate(membrane, own.fire_centre, own.fire_slope))
    delay = _follow(delay, own.delay_rise, own.delay_fall, _gate(fire, own.delay_centre, own.delay_slope))
    return output, membrane, fire, delay


@subroutine
def generate(own: Coefficients, volts: Floats, signal: int) -> None:
    """Turn a signal of `volts` (steps, signals, LANES) into the output of a generator that it drives, in place."""
    membrane, fire, delay = spread(0.0), spread(0.0), spread(0.0)
    for step in range(len(volts)):
        output, membrane, fire, delay = _advance(own, load(volts, step, signal), membrane, fire, delay)
        store(output, volts, step, signal)
