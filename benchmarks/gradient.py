"""Gradient training, and evolution beside pruning: python -m benchmarks.gradient DATA_FOLDER

All runs are without variation, as Tables 5.4 and 5.5 of the thesis are. Pruning starts from its layers of 4 and 3.
"""

import sys
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.measuring import markdown, timed, warm_up
from benchmarks.published import PUBLISHED

SEEDS = range(1)
PRUNING = {"preset": "gradient", "layers": [4, 3], "penalty_weights": [0, 0.05, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9]}
METHODS: dict[str, dict[str, Any]] = {
    "`train`": {"preset": "gradient"},
    "lasso pruning": PRUNING | {"penalty": "lasso"},
    "area-aware pruning": PRUNING,
    "evolution": {},
}
LEVELS = (1.0, 0.9, 0.8)


def run(path: Path, method: str, seed: int) -> tuple[dict[str, Any], pd.DataFrame]:
    """Return the figures of the best design, and the front."""
    with timed(path, variation=0, seed=seed, **METHODS[method]) as (result, seconds):
        return {
            "accuracy": result.metrics["test"]["accuracy"],
            "mm²": result.metrics["area_mm2"],
            "s": seconds,
        }, result.front


def main(data: Path, methods: list[str], seeds: range) -> None:
    """Print each method's best designs, and then what it takes to keep a share of the first method's accuracy."""
    warm_up(preset="gradient", epochs=1)
    best, trade_offs = [], []
    for name in PUBLISHED.index:
        for seed in seeds:
            found = {method: run(data / "tabular" / f"{name}.csv", method, seed) for method in methods}
            reference = found[methods[0]][0]["accuracy"]
            for method, (figures, front) in found.items():
                best.append({"set": name, "method": method, **figures})
                for level in LEVELS:
                    enough = front[front.test_accuracy >= min(level * reference, front.test_accuracy.max()) - 1e-9]
                    smallest = enough.loc[enough.area_mm2.idxmin(), ["area_mm2", "power_uw"]]
                    trade_offs.append({"method": method, "level": f"{level:.0%}", **smallest})
    table = pd.DataFrame(best).pivot_table(
        ["accuracy", "mm²", "s"], "set", "method", margins=True, margins_name="**Mean**"
    )
    table = table[[(figure, method) for method in methods for figure in ("accuracy", "mm²", "s")]]
    print(markdown(table.set_axis([f"{method}: {figure}" for figure, method in table], axis=1)))
    print("The longest runs took", pd.DataFrame(best).groupby("method").s.max().round(1).to_dict(), "seconds.\n")
    means = pd.DataFrame(trade_offs).groupby(["level", "method"], sort=False).mean().unstack(sort=False)
    print(markdown(means.set_axis([f"{method}: {figure}" for figure, method in means], axis=1)), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), ["`train`"], SEEDS)
    main(Path(sys.argv[1]), list(METHODS)[1:], SEEDS)
