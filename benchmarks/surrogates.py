"""Our surrogates beside the authors', on their test rows: python -m benchmarks.surrogates DATA_FOLDER"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from hardware.printed.curves import CIRCUITS
from hardware.printed.fitting.table import gap_v, spice_table, sweep
from hardware.printed.process import ProcessChanges, process_of
from hardware.printed.surrogate import POWER, characterise


def main(spice: Path) -> None:
    """Print the mean RMS gap of the curves from -2 to 2 V, and the mean absolute error of the power."""
    surrogates = process_of(ProcessChanges()).parts.surrogates
    theirs = pd.read_csv(spice / "surrogate_baseline.csv").set_index(["circuit", "target"]).mae
    print("| Circuit | Curve, mV | The authors' | Power, nW | The authors' |\n|---|---|---|---|---|")
    for kind, circuit in enumerate(CIRCUITS):
        table = spice_table(kind, pd.read_csv(spice / f"{circuit}.csv.gz"))
        ours = characterise(surrogates, np.full(len(table.eta), kind), table.sizing.astype(np.float32))
        volts = gap_v(sweep(kind, ours), sweep(kind, table.eta))[table.rows.split == "test"].mean()
        watts = np.abs(ours[:, POWER] - table.rows.power_w)[table.rows.power_split == "test"].mean()
        print(
            f"| {circuit} | {1e3 * volts:.2f} | {1e3 * theirs[circuit, 'curve_rms_v']:.2f} "
            f"| {1e9 * watts:.3g} | {1e9 * theirs[circuit, 'power_w']:.3g} |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "spice")
