"""A table of simulated circuits, and the distance between curves."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from hardware.arrays import Floats
from hardware.printed.components import Components
from hardware.printed.curves import CIRCUITS, ETAS, curve

SWEEP_V = np.linspace(-2, 2, 401)


@dataclass(frozen=True)
class SpiceTable:
    """One row per SPICE run of one kind of circuit."""

    kind: int
    rows: pd.DataFrame
    components: Components
    sizing: Floats  # (rows, SIZES)
    eta: Floats  # (rows, ETAS)


def read_table(folder: Path, circuit: str) -> SpiceTable:
    """Read `<circuit>.csv.gz`."""
    rows = pd.read_csv(folder / f"{circuit}.csv.gz")
    q = {str(name): column.to_numpy() for name, column in rows.filter(regex="_(ohm|m)$").items()}
    components = Components({name: (float(column.min()), float(column.max())) for name, column in q.items()})
    eta = rows.reindex(columns=[f"eta{n + 1}" for n in range(ETAS)], fill_value=0.0).to_numpy()
    return SpiceTable(CIRCUITS.index(circuit), rows, components, components.sizing(q), eta)


def sweep(kind: int, eta: Floats, volts: Floats = SWEEP_V) -> Floats:
    """Return the curves, (rows, points), of `eta` (rows, ETAS)."""
    curves: Floats = curve(kind, tuple(eta.T[:ETAS, :, None]), volts)
    return curves


def gap_v(curves: Floats, others: Floats) -> Floats:
    """Return the RMS gap between swept curves."""
    gap: Floats = np.sqrt(np.mean((curves - others) ** 2, axis=-1))
    return gap
