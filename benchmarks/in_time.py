"""Recurrent and spiking printed circuits beside the thesis: python -m benchmarks.in_time DATA_FOLDER

There is no variation, as in the thesis.
"""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.measuring import markdown, timed, warm_up
from benchmarks.published import PUBLISHED, RECURRENT

SEEDS = range(2)


def table(hardware: str, paths: dict[str, Path], seeds: range = SEEDS) -> pd.DataFrame:
    """Return the means over seeds, by set."""
    warm_up(next(iter(paths.values())), hardware=hardware)
    rows = []
    for name, path in paths.items():
        for seed in seeds:
            with timed(path, hardware=hardware, variation=0, seed=seed) as (result, seconds):
                test = result.metrics["test"]
                rows.append((name, test["accuracy"], test["step_accuracy"], result.metrics["devices"], seconds))
    runs = pd.DataFrame(rows, columns=["set", "accuracy", "per step", "devices", "seconds"])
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
