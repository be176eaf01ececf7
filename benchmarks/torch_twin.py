"""The kernels of the circuits in time beside the same models in torch: python -m benchmarks.torch_twin DATA_FOLDER

Both give a design's outputs on one core. The kernel and the torch module each get their inputs as volts, in their own
layout. The last column compares whole calls, which also scale the data and, for the kernel, lay the design out anew.
"""

import os
import sys
import timeit
from pathlib import Path

import numpy as np
import torch

import evocircuit as ec
from benchmarks.measuring import timed
from hardware.recurrent import simulate as recurrent
from hardware.spiking import simulate as spiking

CASES = (
    ("recurrent", "series/cbf.csv"),
    ("recurrent", "series/symbols.csv"),
    ("spiking", "tabular/seeds.csv"),
    ("spiking", "tabular/cardiotocography.csv"),
)


def ratios(design: ec.Design, rows: int) -> tuple[float, float]:
    """Return torch's time over ours, for the kernel and for the whole call."""
    own, module, values = design.blueprint, design.to_torch(), design.rows(split="train").values
    values = np.resize(values, (rows, values.shape[1]))
    process, circuits, series = own.printing(), own.circuits(), own.rows(values, np.zeros(rows, int))
    respond, model = (recurrent.respond, ()) if own.reads_series else (spiking.respond, (own.generator,))
    by_step = np.broadcast_to(series.volts.transpose(1, 0, 3, 2), (own.steps, rows // 32, 32, circuits.inputs))
    volts, raw = torch.tensor(by_step.reshape(-1, circuits.inputs)), torch.tensor(values)
    calls = (
        lambda: module.output_volts(volts).unflatten(0, (own.steps, -1)).mean(0),
        lambda: respond(process, *model, circuits, series),
        lambda: module(raw),
        lambda: own.scores(values),
    )
    with torch.no_grad():
        seconds = [min(timeit.repeat(call, number=1, repeat=7)) for call in calls]
    return seconds[0] / seconds[1], seconds[2] / seconds[3]


def main(data: Path) -> None:
    """Print a row per design and number of rows."""
    torch.set_num_threads(1)
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print("| Hardware | Data | Neurons | Rows | Kernel | Whole call |\n|---|---|---|---|---|---|")
    for hardware, name in CASES:
        with timed(data / name, hardware=hardware, variation=0, generations=3, report=False) as (result, _):
            for rows in (128, 4096):
                kernel, whole = ratios(result.best, rows)
                neurons = len(result.best.blueprint.neurons)
                print(f"| {hardware} | {Path(name).stem} | {neurons} | {rows} | {kernel:.0f} | {whole:.0f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
