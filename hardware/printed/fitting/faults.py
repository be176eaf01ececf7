"""Fit the curves of broken circuits, in the form of the healthy one and within the rails."""

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from hardware.arrays import Floats
from hardware.printed.curves import CLIPPED_RELU, NEGATION, RELU
from hardware.printed.fitting.table import SpiceTable, eta_of, sweep

_RAIL_TO_RAIL_V = np.linspace(-1, 1, 101)


def fit_faults(table: SpiceTable, broken: pd.DataFrame | None) -> Floats:
    """Return eta, (faults, ETAS). A circuit with no simulated faults is assumed to stick at either end."""
    if broken is None:
        ends = np.median(sweep(table.kind, table.eta, _RAIL_TO_RAIL_V[[0, -1]]), axis=0)
        return np.array([_stuck(table.kind, float(volts)) for volts in ends])
    eta = eta_of(broken)
    return np.array([_fit(table.kind, volts) for volts in np.clip(sweep(table.kind, eta, _RAIL_TO_RAIL_V), -1, 1)])


def _stuck(kind: int, volts: float) -> list[float]:
    if kind == CLIPPED_RELU:
        return [volts, volts, 0, 1, 0]
    if kind == RELU:
        return [0, 0, 0, volts, 1]
    return [-volts if kind == NEGATION else volts, 0, 0, 1, 0]


def _fit(kind: int, volts: Floats) -> Floats:
    start = np.array(_stuck(kind, float(volts.mean())))
    if np.ptp(volts) < 1e-3:
        return start

    def miss(eta: Floats) -> Floats:
        return np.append(sweep(kind, eta[None], _RAIL_TO_RAIL_V)[0] - volts, 1e-4 * eta)

    eta: Floats = least_squares(miss, start).x
    return eta
