"""Run netlists in ngspice."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from hardware.arrays import Floats
from hardware.errors import EvocircuitError

_CELLS_AT_ONCE, _TIME_LIMIT_S = 20_000, 600


def simulate(deck: list[str], analysis: list[str], nodes: list[str]) -> Floats:
    """Return the volts, (points, nodes), that an analysis of these cards finds."""
    if (program := shutil.which("ngspice")) is None:
        raise EvocircuitError("This needs the program ngspice. On Debian or Ubuntu: apt-get install ngspice")
    control = [
        "set wr_singlescale",
        "set numdgt=12",
        *analysis,
        f"wrdata volts.txt {' '.join(f'v({own})' for own in nodes)}",
    ]
    cards = ["evocircuit", *deck, ".options reltol=1e-7 vntol=1e-9 itl1=1000 itl2=1000", ".control", *control, "quit"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "deck.cir").write_text("\n".join([*cards, ".endc", ".end", ""]), encoding="ascii")
        try:
            command = [program, "--batch", "--no-spiceinit", "deck.cir"]
            done = subprocess.run(command, cwd=folder, capture_output=True, timeout=_TIME_LIMIT_S, check=False)
        except subprocess.TimeoutExpired:
            raise EvocircuitError(f"ngspice did not finish within {_TIME_LIMIT_S} s.") from None
        if done.returncode or not Path(folder, "volts.txt").exists():
            raise EvocircuitError(f"ngspice failed: {done.stderr[-1000:].decode(errors='replace')}")
        return np.loadtxt(Path(folder, "volts.txt"), ndmin=2)[:, 1:]


def steady_outputs(netlist: str, volts: Floats, outputs: int) -> Floats:
    """Return the outputs of `.subckt design` for each row of input `volts`. A DC sweep counts through the rows."""
    inputs, found = volts.shape[1], []
    pins = [*(f"in{at}" for at in range(inputs)), *(f"out{at}" for at in range(outputs))]
    for rows in np.array_split(volts, -(-len(volts) // min(max(_CELLS_AT_ONCE // max(inputs, 1), 1), 250))):
        deck = [netlist, "Vrow row 0 0", f"Xdesign {' '.join(pins)} design"]
        for at, column in enumerate(rows.T.tolist()):
            steps = ",".join(f"{row},{value!r}" for row, value in enumerate([*column, column[-1]]))
            deck.append(f"Bin{at} in{at} 0 V=pwl(V(row),{steps})")
        found.append(simulate(deck, [f"dc Vrow 0 {len(rows)} 1"], pins[inputs:])[:-1])
        if len(found[-1]) != len(rows):
            raise EvocircuitError("ngspice found no operating point for some rows.")
    return np.concatenate(found)


def sampled_outputs(netlist: str, volts: Floats, outputs: int, period_s: float) -> Floats:
    """Hold each sample of `volts` (rows, steps, inputs) for a period, and return the outputs at the end of each."""
    steps, inputs, found = volts.shape[1], volts.shape[2], []
    pins = [*(f"in{at}" for at in range(inputs)), *(f"out{at}" for at in range(outputs))]
    times = (period_s * (np.arange(steps)[:, None] + [1e-4, 1])).ravel().tolist()
    for series in volts:
        deck = [netlist, f"Xdesign {' '.join(pins)} design"]
        for at, samples in enumerate(series.T.repeat(2, axis=1).tolist()):
            deck += [
                f"Vin{at} in{at} 0 pwl(",
                *(f"+ {time!r} {value!r}" for time, value in zip(times, samples, strict=True)),
                "+ )",
            ]
        analysis = [f"tran {period_s!r} {steps * period_s!r} 0 {period_s / 20!r} uic", "linearize"]
        found.append(simulate(deck, analysis, pins[inputs:])[-steps:])
    return np.array(found)
