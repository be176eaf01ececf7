"""Fit the aging law, g(t)/g(0) = omega1*exp(-omega2*t) + 1 - omega1, with t in lifetimes."""

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from hardware.errors import InputError
from hardware.printed.effects import LIFETIME_DAYS


def fit_omegas(readings: pd.DataFrame) -> pd.DataFrame:
    """Return omega1 and omega2 for each resistor, from its `resistance_ohm` by `day`."""
    rows = []
    for name, own in readings.sort_values("day").groupby("resistor"):
        if own["day"].nunique() < 3 or (own["resistance_ohm"] <= 0).any():
            raise InputError(f"Resistor {name!r} needs positive readings on at least 3 days.")
        days, ohms = own["day"].to_numpy(), own["resistance_ohm"].to_numpy()
        points = (days - days[0]) / LIFETIME_DAYS, ohms[0] / ohms
        rows.append(least_squares(_miss, [0.2, 3], bounds=([1e-6, 1e-2], [0.99, 1e3]), args=points).x)
    return pd.DataFrame(rows, columns=["omega1", "omega2"])


def _miss(omega: np.ndarray, ages: np.ndarray, left: np.ndarray) -> np.ndarray:
    return np.asarray(omega[0] * np.exp(-omega[1] * ages) + 1 - omega[0] - left)


def aging_law(omegas: pd.DataFrame) -> dict[str, list[float]]:
    """Return the log-normal distributions of both omegas."""
    if (omegas <= 0).any(axis=None) or (omegas["omega1"] >= 1).any():
        raise InputError("Aging needs an omega1 between 0 and 1, and an omega2 above 0.")
    logs = np.log(omegas[["omega1", "omega2"]].to_numpy())
    return {"mean": logs.mean(axis=0).round(7).tolist(), "deviation": logs.std(axis=0).round(7).tolist()}
