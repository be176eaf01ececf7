"""From transistors to a design: sample component values, sweep them in ngspice, fit a process, and evolve with it."""

import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

import evocircuit as ec

RECIPE = Path(__file__).with_suffix(".toml")
TRANSISTORS = """
.model printed nmos level=1 vto=0.1 kp=10u
Vsupply supply 0 1
R1 supply middle {r1_ohm}
M1 middle in 0 0 printed w={w1_m} l={l1_m}
R2 supply out {r2_ohm}
M2 out middle 0 0 printed w={w2_m} l={l2_m}
"""
SWEEP = (
    "Vin in 0 0\n.control\nset wr_singlescale\ndc Vin -0.5 1.5 0.02\nwrdata sweep.txt v(out) i(Vsupply)\nquit\n.endc\n"
)


def swept(values):
    """Return the points of one design's DC sweep."""
    Path("sweep.cir").write_text(f"sweep{TRANSISTORS.format(**values)}{SWEEP}.end\n")
    subprocess.run(["ngspice", "--batch", "sweep.cir"], check=True, capture_output=True)
    vin, vout, amperes = np.loadtxt("sweep.txt").T
    return pd.DataFrame({**values, "vin_v": vin, "vout_v": vout, "power_w": -amperes})


sample = ec.sample_process(RECIPE, "sigmoid", 256)
pd.concat(map(swept, sample.to_dict("records"))).to_csv("sigmoid.csv", index=False)
errors = ec.fit_process(RECIPE, out="process.json", data=".")
print(errors.to_string())

result = ec.evolve("iris", process="process.json", generations=10)
print(result)
