"""Recurrent and spiking printed circuits beside the thesis: python -m benchmarks.in_time DATA_FOLDER

There is no variation, as in the thesis. Each best design is then timed on one core beside its own torch module.
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

import evocircuit as ec
from benchmarks.measuring import markdown
from benchmarks.published import PUBLISHED, RECURRENT

SEEDS, TIMED_ROWS = range(2), 512


def least_seconds(function: Any, values: Any) -> float:
    """Return the shortest of a few calls."""
    times = []
    for _ in range(4):
        start = time.perf_counter()
        function(values)
        times.append(time.perf_counter() - start)
    return min(times)


def speed_up(design: ec.Design) -> float:
    """Return how many times quicker the kernel gives a design's outputs than torch does."""
    cpus, values = os.sched_getaffinity(0), design.rows(split="train").values
    values = np.resize(values, (TIMED_ROWS, values.shape[1]))
    os.sched_setaffinity(0, [min(cpus)])
    torch.set_num_threads(1)
    with torch.no_grad():
        ratio = least_seconds(design.to_torch(), torch.tensor(values)) / least_seconds(design.blueprint.scores, values)
    os.sched_setaffinity(0, cpus)
    return ratio


def table(hardware: str, paths: dict[str, Path], seeds: range = SEEDS) -> pd.DataFrame:
    """Return the means over seeds, by set."""
    ec.evolve(next(iter(paths.values())), hardware=hardware, generations=2, progress=False, out=tempfile.mkdtemp())
    rows = []
    for name, path in paths.items():
        for seed in seeds:
            with tempfile.TemporaryDirectory() as folder:
                start = time.perf_counter()
                result = ec.evolve(path, hardware=hardware, variation=0, seed=seed, out=folder, progress=False)
                test, seconds = result.metrics["test"], time.perf_counter() - start
                figures = (
                    test["accuracy"],
                    test["step_accuracy"],
                    result.metrics["devices"],
                    seconds,
                    speed_up(result.best),
                )
                rows.append((name, *figures))
    runs = pd.DataFrame(rows, columns=["set", "accuracy", "per step", "devices", "seconds", "times torch"])
    print(f"{hardware}: the longest run took {runs.seconds.max():.0f} s.")
    return runs.groupby("set", sort=False).mean()


def main(data: Path, seeds: range = SEEDS) -> None:
    """Print a table per family."""
    series = {name: next((data / "series").glob(f"{name}.csv*")) for name in RECURRENT.index}
    tabular = {name: data / "tabular" / f"{name}.csv" for name in PUBLISHED.index}
    for hardware, paths in (("recurrent", series), ("spiking", tabular)):
        found = table(hardware, paths, seeds)
        found = found.assign(published=RECURRENT) if hardware == "recurrent" else found
        print(markdown(pd.concat([found, found.mean().to_frame("**Mean**").T])), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
