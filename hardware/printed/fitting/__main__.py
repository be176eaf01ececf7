"""Refit the built-in process: python -m hardware.printed.fitting DATA_FOLDER > hardware/printed/process.json"""

import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hardware.arrays import Floats
from hardware.printed.fitting.faults import fit_faults
from hardware.printed.fitting.network import fit_network
from hardware.printed.fitting.support import fit_balls
from hardware.printed.fitting.table import gap_v, read_table, sweep

CREDIT = (
    "Coefficients fitted by the evocircuit project to SPICE runs and aging measurements by H. Zhao, P. Pal, "
    "M. Hefenbrock, M. Beigl, M. Tahoori and co-authors (the Neuromophic repositories on GitHub)."
)


class Recipe(NamedTuple):
    """What the tables do not say about a circuit."""

    units: int
    tolerance_v: float
    area_mm2: float
    output: str


RECIPES = {
    "ptanh": Recipe(8, 0.036, 30, "r2_ohm"),
    "sigmoid": Recipe(8, 0.027, 30, "r2_ohm"),
    "clipped_relu": Recipe(4, 0.009, 30, "r1_ohm"),
    "relu": Recipe(10, 0.018, 30, "r3_ohm"),
    "negation": Recipe(16, 0.135, 22, "r3_ohm"),
}


def _rounded(array: Floats) -> Any:
    return np.round(array, 7).tolist()


def _fit_circuit(data: Path, circuit: str, recipe: Recipe) -> dict[str, Any]:
    table = read_table(data / "spice", circuit)
    network = fit_network(table, recipe.units)
    balls = fit_balls(table, network, table.components.resistors.index(recipe.output), recipe.tolerance_v)
    error = gap_v(sweep(table.kind, network.eta(table.kind, table.sizing)), sweep(table.kind, table.eta))
    inside = (np.linalg.norm(table.sizing[:, None] - balls[:, :-1], axis=2) <= balls[:, -1]).any(axis=1).mean()
    sys.stderr.write(
        f"{circuit}: {1e3 * error[table.rows.split == 'valid'].mean():.2f} mV RMS on validation rows; "
        f"{inside:.0%} of the rows lie in the backed region\n"
    )
    return {
        "area_mm2": recipe.area_mm2,
        "output": recipe.output,
        "ranges": table.components.ranges,
        **{name: _rounded(array) for name, array in network._asdict().items()},
        "balls": _rounded(balls),
        "faults": _rounded(fit_faults(table, data / "faults")),
    }


def main(data: Path) -> None:
    """Write the process file to stdout, and the errors of its fits to stderr."""
    omegas = np.log(pd.read_csv(data / "aging" / "fits.csv")[["omega1", "omega2"]].to_numpy())
    record = {
        "credit": CREDIT,
        "resistor_area_mm2": 0.15,
        "aging": {"mean": _rounded(omegas.mean(axis=0)), "deviation": _rounded(omegas.std(axis=0))},
        "circuits": {circuit: _fit_circuit(data, circuit, recipe) for circuit, recipe in RECIPES.items()},
    }
    sys.stdout.write(json.dumps(record) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
