"""The transfer curves of the five transistor circuits, for lanes or numpy arrays.

`eta` is the five curve parameters; only the ReLU uses the last.
"""

import numpy as np

from hardware.kernels import inline
from hardware.lanes import Lanes

CIRCUITS = ("ptanh", "sigmoid", "clipped_relu", "relu", "negation")
PTANH, SIGMOID, CLIPPED_RELU, RELU, NEGATION = range(5)
ACTIVATIONS = CIRCUITS[:NEGATION]
ETAS = 5

Eta = tuple[Lanes, Lanes, Lanes, Lanes, Lanes]


def eta_count(kind: int) -> int:
    """Return how many curve parameters a circuit has."""
    return 5 if kind == RELU else 4


@inline
def has_gain(kind: int) -> bool:
    """Tell whether eta4 is a gain, which spans decades and so is modelled by its logarithm."""
    return kind != CLIPPED_RELU and kind != RELU


@inline
def _tanh_form(kind: int) -> tuple[float, float, float, float]:
    """Return (a, b, c, d) such that the curve is a*eta1 + eta2*(b + c*tanh(d*eta4*(x - eta3)))."""
    if kind == SIGMOID:
        return 1.0, 0.5, 0.5, 0.5
    sign = -1.0 if kind == NEGATION else 1.0
    return sign, 0.0, sign, 1.0


@inline
def _softplus(u: Lanes) -> Lanes:
    return np.maximum(u, 0.0) + np.log(1 + np.exp(-np.abs(u)))


@inline
def _ramp(start: Lanes, stop: Lanes, x: Lanes) -> Lanes:
    """The reciprocal does not depend on x, so a loop over rows divides only once."""
    return np.minimum(np.maximum((x - start) * (1 / (stop - start)), 0.0), 1.0)


@inline
def curve(kind: int, eta: Eta, x: Lanes) -> Lanes:
    """Return a circuit's output in volts for an input of x volts."""
    eta1, eta2, eta3, eta4, eta5 = eta
    if kind == CLIPPED_RELU:
        return eta1 + (eta2 - eta1) * _ramp(eta3, eta4, x)
    if kind == RELU:
        return eta1 * (x - eta3) + eta2 / eta5 * _softplus(eta5 * (x - eta3)) + eta4
    a, b, c, d = _tanh_form(kind)
    return a * eta1 + b * eta2 + c * eta2 * np.tanh(d * eta4 * (x - eta3))


@inline
def curve_slopes(kind: int, eta: Eta, x: Lanes) -> tuple[Lanes, Eta]:
    """Return the derivatives of `curve` by x and by each entry of eta."""
    eta1, eta2, eta3, eta4, eta5 = eta
    past, zero = x - eta3, 0.0 * x
    if kind == CLIPPED_RELU:
        share = _ramp(eta3, eta4, x)
        slope = (eta2 - eta1) / (eta4 - eta3) * (share > 0.0) * (share < 1.0)
        return slope, (1 - share, share, slope * (share - 1), -slope * share, zero)
    if kind == RELU:
        ramp = _softplus(eta5 * past) * (1 / eta5)
        step = 1 / (1 + np.exp(-eta5 * past))
        slope = eta1 + eta2 * step
        return slope, (past, ramp, -slope, zero + 1, eta2 / eta5 * (step * past - ramp))
    a, b, c, d = _tanh_form(kind)
    swing = np.tanh(d * eta4 * past)
    steepness = c * d * eta2 * (1 - swing * swing)
    return steepness * eta4, (zero + a, b + c * swing, -steepness * eta4, steepness * past, zero)
