"""Fit a circuit's curve to the points of a DC sweep."""

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from hardware.arrays import Floats
from hardware.errors import InputError
from hardware.printed.curves import CLIPPED_RELU, ETAS, NEGATION, RELU, SIGMOID, curve, curve_slopes, eta_count

_FEWEST_POINTS = 8


def fit_sweeps(kind: int, points: pd.DataFrame, components: list[str]) -> pd.DataFrame:
    """Return a row for each design among the `points`, with its eta, its mean power and the RMS `misfit_v`."""
    rows = []
    for values, own in points.sort_values("vin_v").groupby(components, sort=True):
        x, y = own["vin_v"].to_numpy(), own["vout_v"].to_numpy()
        if len(np.unique(x)) < _FEWEST_POINTS:
            raise InputError(f"The design {values} has fewer than {_FEWEST_POINTS} values of vin_v.")
        eta, misfit = fit_curve(kind, x, y)
        row = dict(zip(components, values, strict=True)) | {f"eta{at}": value for at, value in enumerate(eta, 1)}
        rows.append(row | {"power_w": own["power_w"].mean(), "misfit_v": misfit})
    return pd.DataFrame(rows)


def fit_curve(kind: int, x: Floats, y: Floats) -> tuple[Floats, float]:
    """Return eta and the RMS gap, for points in order of x."""
    count, span = eta_count(kind), x[-1] - x[0]

    def padded(eta: Floats) -> tuple[float, float, float, float, float]:
        return (*eta, 0.0)[:ETAS]  # type: ignore[return-value]

    def slopes(eta: Floats) -> Floats:
        return np.column_stack(np.broadcast_arrays(*curve_slopes(kind, padded(eta), x)[1][:count]))

    # A step between two points would send a gain to infinity, and a straight line would send it to 0.
    low, high = np.full(count, -np.inf), np.full(count, np.inf)
    if kind != CLIPPED_RELU:
        low[-1], high[-1] = 0.1 / span, 20 * len(x) / span
    start = np.clip(_first_guess(kind, x, y), low * 1.01, high * 0.99)
    found = least_squares(lambda eta: curve(kind, padded(eta), x) - y, start, slopes, (low, high), max_nfev=100)
    return found.x, float(np.sqrt(np.mean(found.fun**2)))


def _first_guess(kind: int, x: Floats, y: Floats) -> list[float]:
    """The curve's rises, taken as a distribution over x, give where it switches and over how many volts."""
    rise, between = np.abs(np.diff(y)) + 1e-12, (x[1:] + x[:-1]) / 2
    middle = float(np.average(between, weights=rise))
    width = float(np.sqrt(np.average((between - middle) ** 2, weights=rise)) + np.ptp(x) / len(x) / 4)
    if kind == CLIPPED_RELU:
        return [y[0], y[-1], middle - 1.7 * width, middle + 1.7 * width]
    if kind == RELU:
        knee = min(middle - 1.7 * width, x[-1] - width)
        return [0, (y[-1] - y[0]) / (x[-1] - knee), knee, y[0], 10 / width]
    if kind == SIGMOID:
        return [y[0], y[-1] - y[0], middle, 1.8 / width]
    sign = -1 if kind == NEGATION else 1
    return [sign * (y[-1] + y[0]) / 2, sign * (y[-1] - y[0]) / 2, middle, 0.9 / width]
