"""Spiking networks beside Schuman et al.: python -m benchmarks.mrdanna DATA_FOLDER

The runs of the paper's algorithm go to results/, and are not repeated if they are there already.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import evocircuit as ec
from benchmarks.measuring import markdown, timed, warm_up

FOLDER, SEEDS, EONS_SEEDS = Path("results/mrdanna"), 5, 2


class Case(NamedTuple):
    """A data set, the synapses that we allow, and the size at which the front is read."""

    file: str
    most: int
    small: int


CASES = {"MAGIC": Case("magic.csv.gz", 128, 50), "Satellite": Case("satellite.csv", 300, 90)}


def figures(result: ec.Result, seconds: float, case: Case) -> dict[str, float]:
    """Describe one run. The small design is picked from the front without its test accuracy."""
    best, front, record = result.metrics, result.front, result.best.to_dict()
    small = front.loc[front.accuracy.where(front.synapses <= case.small, 0).idxmax()]
    dropped = (best["neurons"] + record["task"]["input_neurons"] - len(record["inputs"])) / best["neurons"]
    return {
        "test accuracy": best["test"]["accuracy"],
        **{key: best[key] for key in ("synapses", "neurons", "cycles", "cores")},
        "seconds": seconds,
        "small design: test accuracy": small.test_accuracy,
        "small design: synapses": small.synapses,
        "nJ as built": best["energy_nj"],
        "nJ in the paper's accounting": best["paper_energy_nj"],
        "factor from dropped inputs": dropped,
        "factor from fewer cycles": best["paper_energy_nj"] / best["energy_nj"] / dropped,
    }


def default_search(data: Path) -> pd.DataFrame:
    """Return the medians over seeds."""
    medians = {}
    for name, case in CASES.items():
        rows = []
        for seed in range(SEEDS):
            with timed(
                data / case.file, hardware="mrdanna", fitness="AS", max={"synapses": case.most}, seed=seed
            ) as run:
                rows.append(figures(*run, case))
        medians[name] = pd.DataFrame(rows).median()
        medians[name]["seconds, at most"] = max(row["seconds"] for row in rows)
    return pd.DataFrame(medians)


def eons(data: Path) -> None:
    """Print the paper's experiment, with the differences from `A`."""
    for name, case in CASES.items():
        settings = {"hardware": "mrdanna", "preset": "eons", "seeds": EONS_SEEDS, "out": FOLDER / f"{name}-eons"}
        comparison = ec.compare(data / case.file, ["A", "AS", "AE", "ASE"], **settings)
        metrics = ["test_accuracy", "neurons", "synapses", "paper_energy_nj", "seconds"]
        print(name, markdown(comparison.runs.groupby("variant", sort=False)[metrics].mean()), sep="\n")
        print(comparison.summary(metrics=["test_accuracy", "synapses"]).round(4))


if __name__ == "__main__":
    warm_up(hardware="mrdanna")
    print(markdown(default_search(Path(sys.argv[1], "eons"))), flush=True)
    eons(Path(sys.argv[1], "eons"))
