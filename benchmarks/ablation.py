"""What each part of the default search is worth: python -m benchmarks.ablation DATA_FOLDER

The data are tuning sets, none of them from Table 4.1. Runs are short, so that there can be many. The parts
whose worth those leave open are tried again on runs of full length.
"""

import sys
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn import datasets

from benchmarks.measuring import markdown, run_side_by_side

SEEDS, GENERATIONS = range(3), 15
VARIANTS: dict[str, dict[str, Any]] = {
    "the default": {},
    "a tenth of the gradient steps": {"refine_steps": 100},
    "no hidden neurons at the start": {"start_hidden": 0},
    "no blur": {"blur": 0},
    "no clipping of outliers": {"clip_share": 0},
    "one species": {"max_species": 1},
    "no migration": {"migrants": 0},
    "no adding of several, no replacing": {"skip_moves": ["add_neurons", "replace_neuron"]},
    "no dropping": {"skip_moves": ["drop_neuron"]},
    "no negation": {"skip_moves": ["negate"]},
    "no swapping of circuits": {"skip_moves": ["swap_circuit", "swap_outputs"]},
}


def tuning_sets(data: Path) -> dict[str, Any]:
    """Return the data by name."""
    made = {
        "moons": datasets.make_moons(1000, noise=0.2, random_state=0),
        "circles": datasets.make_circles(1000, noise=0.1, factor=0.5, random_state=0),
        "correlated": datasets.make_classification(
            2000, 30, n_informative=6, n_redundant=20, n_classes=3, random_state=0
        ),
    }
    files = {name: data / "tabular" / f"{name}.csv" for name in ("monks_1", "monks_2", "ecoli", "pima")}
    tables = {
        name: pd.DataFrame(values).add_prefix("x").assign(label=labels) for name, (values, labels) in made.items()
    }
    return tables | files | {"breast_cancer": "breast_cancer"}


def main(data: Path, variants: list[str], generations: int | None) -> None:
    """Print each variant's mean difference from the default, in points, with its standard error."""
    tasks = [
        (
            {"variant": variant, "set": name, "seed": seed},
            own,
            {"seed": seed, "generations": generations, **VARIANTS[variant]},
        )
        for variant in ("the default", *variants)
        for name, own in tuning_sets(data).items()
        for seed in SEEDS
    ]
    runs = pd.DataFrame(run_side_by_side(tasks)).set_index(["variant", "set", "seed"])
    measures = {"fitness": "Fitness", "accuracy": "Test accuracy", "frugal": "Front at 30 µW", "area_mm2": "mm²"}
    runs = runs[list(measures)].rename(columns=measures) * [100, 100, 100, 1]
    table = {}
    for variant in variants:
        change = runs.loc[variant] - runs.loc["the default"]
        table[variant] = {name: f"{own.mean():+.1f} ± {own.sem():.1f}" for name, own in change.items()}
    print(markdown(pd.DataFrame(table).T))


if __name__ == "__main__":
    main(Path(sys.argv[1]), list(VARIANTS)[1:], GENERATIONS)
    main(Path(sys.argv[1]), ["one species", "no migration", "no negation"], None)
