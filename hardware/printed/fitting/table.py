"""A table of simulated circuits, and the distance between curves."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hardware.arrays import Floats
from hardware.printed.components import Components
from hardware.printed.curves import CIRCUITS, CLIPPED_RELU, ETAS, RELU, SIGMOID, curve, has_gain
from hardware.printed.process_file import COMPONENT, check_ranges
from hardware.printed.surrogate import GAIN

SWEEP_V = np.linspace(-2, 2, 401)
FEWEST_ROWS, _LEAST_SWING_V = 100, 1e-3


@dataclass(frozen=True)
class SpiceTable:
    """One row per SPICE run of one kind of circuit."""

    kind: int
    rows: pd.DataFrame
    components: Components
    sizing: Floats  # (rows, SIZES)
    eta: Floats  # (rows, ETAS)
    rejected: Floats  # the sizings of the runs whose curve has another form


def spice_table(kind: int, rows: pd.DataFrame, max_misfit_v: float = np.inf) -> SpiceTable:
    """Take the runs that have the circuit's form. Unless they state a split, every fifth one is held out."""
    q = rows[[name for name in rows.columns if COMPONENT.fullmatch(name)]]
    if (q <= 0).any(axis=None) or (rows["power_w"] <= 0).any():
        raise ValueError("component values and power_w must be above 0")
    eta = eta_of(rows)
    if has_gain(kind):  # two signs that cancel
        flipped = eta[:, GAIN] < 0
        eta[flipped, 0] += eta[flipped, 1] * (kind == SIGMOID)
        eta[flipped, 1::2] *= -1
    formed = eta[:, 4] > 0 if kind == RELU else eta[:, 3] > (eta[:, 2] if kind == CLIPPED_RELU else 0)
    kept = formed & np.asarray(rows.get("misfit_v", 0) <= max_misfit_v)
    kept[kept] = np.ptp(sweep(kind, eta[kept], SWEEP_V[::8]), axis=1) > _LEAST_SWING_V
    if kept.sum() < FEWEST_ROWS:
        raise ValueError(
            f"{kept.sum()} of its {len(rows)} designs have the form of a {CIRCUITS[kind]} circuit, and a fit needs "
            f"{FEWEST_ROWS}. Simulate more, narrow the ranges, or raise max_misfit_v"
        )
    ranges = {str(name): (float(column.min()), float(column.max())) for name, column in q[kept].items()}
    check_ranges(ranges)
    components, rows = Components(ranges), rows[kept]
    split = rows.get("split", np.where(np.random.default_rng(0).permutation(len(rows)) % 5, "train", "test"))
    rows = rows.assign(split=split, power_split=rows.get("power_split", split))
    sizing = components.sizing({name: q[name] for name in ranges})
    if any(not (rows[column] == name).any() for column in ("split", "power_split") for name in ("train", "test")):
        raise ValueError("a split needs both train and test rows")
    return SpiceTable(kind, rows, components, sizing[kept], eta[kept], sizing[~kept])


def eta_of(rows: pd.DataFrame) -> Floats:
    """Return (rows, ETAS)."""
    return rows.reindex(columns=[f"eta{n + 1}" for n in range(ETAS)], fill_value=0.0).to_numpy(float, copy=True)


def sweep(kind: int, eta: Floats, volts: Floats = SWEEP_V) -> Floats:
    """Return the curves, (rows, points), of `eta` (rows, ETAS)."""
    curves: Floats = curve(kind, tuple(eta.T[:ETAS, :, None]), volts)
    return curves


def gap_v(curves: Floats, others: Floats) -> Floats:
    """Return the RMS gap between swept curves."""
    gap: Floats = np.sqrt(np.mean((curves - others) ** 2, axis=-1))
    return gap
