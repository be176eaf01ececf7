"""The default design beside an MLP, on data that nothing was tuned to: python -m benchmarks.unseen DATA_FOLDER

The MLP is scikit-learn's, with 8 hidden units, standardised inputs and the same training rows. It needs no margin
and suffers no variation, so our design is shown both as printed and on those terms.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.measuring import markdown, run_side_by_side

SEEDS = range(2)


def problems(data: Path, seed: int) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Return curved boundaries, many correlated inputs, and real sets."""
    rng = np.random.default_rng(seed)
    plane, factors = rng.uniform(-1, 1, (1500, 2)), rng.normal(size=(2000, 3))
    mixtures = factors @ rng.normal(size=(3, 40)) + rng.normal(0, 0.5, (2000, 40))
    found = {
        "wave": (plane, plane[:, 1] > 0.5 * np.sin(4 * plane[:, 0])),
        "quadrants": (plane, plane[:, 0] * plane[:, 1] > 0),
        "shells": datasets.make_gaussian_quantiles(n_samples=1500, n_features=3, n_classes=2, random_state=seed),
        "40 mixtures of 3 factors": (mixtures, np.digitize(factors[:, 0] + 0.5 * factors[:, 1] ** 2, [0, 1])),
        "24 redundant inputs": datasets.make_classification(
            2000, 24, n_informative=5, n_redundant=19, random_state=seed + 10
        ),
    }
    for name in (
        "tabular/blood.csv",
        "tabular/indian_liver.csv",
        "tabular/monks_3.csv",
        "eons/magic.csv.gz",
        "eons/satellite.csv",
    ):
        rows = pd.read_csv(data / name)
        found[Path(name).name.partition(".")[0]] = (
            rows.drop(columns=["label", "split"]).to_numpy(),
            rows.label.to_numpy(),
        )
    return found


def main(data: Path) -> None:
    """Print the means over seeds."""
    tasks = []
    for seed in SEEDS:
        for name, (values, labels) in problems(data, seed).items():
            split = np.random.default_rng(seed).permutation(np.resize(["train"] * 3 + ["valid", "test"], len(labels)))
            peer = make_pipeline(StandardScaler(), MLPClassifier((8,), max_iter=2000, random_state=seed))
            with warnings.catch_warnings(action="ignore"):
                peer.fit(values[split == "train"], labels[split == "train"])
            row = {"set": name, "MLP": peer.score(values[split == "test"], labels[split == "test"])}
            table = pd.DataFrame(values).add_prefix("x").assign(label=labels, split=split)
            tasks.append((row, table, {"seed": seed, "extra": {"as designed": {"variation": 0, "margin": 0}}}))
    runs = pd.DataFrame(run_side_by_side(tasks)).rename(columns={"accuracy": "as printed"})
    table = runs.groupby("set", sort=False)[["MLP", "as printed", "as designed", "area_mm2"]].mean()
    print(markdown(pd.concat([table, table.mean().to_frame("**Mean**").T])))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
