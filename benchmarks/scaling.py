"""Speed-up, the cost of checkpoints, and a projection to many workers: python -m benchmarks.scaling DATA_FOLDER"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any
from unittest import mock

import evocircuit as ec
from runs import running, search
from runs.schedule import Schedule
from runs.settings import resolve

JOB_S = 60


def timed(data: Path, **settings: Any) -> Counter[str]:
    """Return a run's search seconds, the driver's CPU seconds in them, its steps, and its time in checkpoints."""
    spent: Counter[str] = Counter()

    def watched(function: Any, name: str, clock: Any) -> Any:
        def call(*arguments: Any) -> Any:
            start = clock()
            result = function(*arguments)
            spent.update({name: clock() - start, f"{name} calls": 1})
            return result

        return call

    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(search, "save_checkpoint", watched(search.save_checkpoint, "checkpoint", time.perf_counter)),
        mock.patch.object(running, "search", watched(running.search, "driver", time.process_time)),
        mock.patch.object(Schedule, "_dispatch", watched(Schedule._dispatch, "step", time.perf_counter)),  # noqa: SLF001
    ):
        spent["seconds"] = ec.evolve(data, out=folder, progress=False, report=False, **settings).metrics["seconds"]
    return spent


def main(data: Path) -> None:
    """Print the measurements, then the projection."""
    trial = 40
    generations = round(trial * JOB_S / timed(data, generations=trial, workers=1)["seconds"])
    ways = {"1 thread": {"workers": 1}, "2 threads": {"workers": 2}, "2 actors": {"workers": 2, "ray": "local"}}
    runs = {name: timed(data, generations=generations, **settings) for name, settings in ways.items()}
    print("| Workers | Seconds | Speed-up | Share in checkpoints |\n|---|---|---|---|")
    for name, spent in runs.items():
        seconds = spent["seconds"]
        speed_up = runs["1 thread"]["seconds"] / seconds
        print(f"| {name} | {seconds:.1f} | {speed_up:.2f} | {spent['checkpoint'] / seconds:.3%} |")

    many = timed(data, generations=30, islands=64, workers=2, ray="local")
    driver_s = many["driver"] / many["step calls"]
    generation_s = runs["1 thread"]["seconds"] / generations / resolve({}).search.islands
    print(f"\nWith 64 islands the driver spent {1e3 * driver_s:.2f} ms of CPU per island and step,")
    print(f"and {1e3 * many['checkpoint'] / many['checkpoint calls']:.0f} ms per checkpoint.")
    print(f"A generation of one island took {1e3 * generation_s:.1f} ms.\n")
    print("| Workers | Islands | Step | Driver busy | Projected efficiency |\n|---|---|---|---|---|")
    for workers in (64, 512):
        step_s = generation_s * resolve({"islands": 2 * workers}).search.migrate_every
        busy = workers * driver_s / step_s
        # A worker waits for the driver once per step, in a queue that grows as the driver fills up (M/M/1).
        efficiency = step_s / (step_s + driver_s / (1 - busy)) if busy < 1 else 1 / busy
        print(f"| {workers} | {2 * workers} | {step_s:.2f} s | {busy:.0%} | {efficiency:.0%} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "tabular" / "cardiotocography.csv")
