"""Test accuracy beside the thesis: python -m benchmarks.quality DATA_FOLDER

Each run is appended to results/quality.jsonl, and runs that are there already are not repeated.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.measuring import ACTIVATIONS, markdown, run, run_side_by_side, warm_up
from benchmarks.published import PUBLISHED, ROUTING_FACTOR

SEEDS = range(3)
LOG = Path("results/quality.jsonl")
FAULT = {"extra": {"healthy": {"faults": 0}, "faulty": {"faults": 1}}}
SETTINGS: dict[str, dict[str, Any]] = {
    "5%": FAULT,
    "no variation": {"variation": 0},
    "10%": {"variation": 0.1},
    "10%, aging, noise 0.1": {"variation": 0.1, "aging": True, "noise": 0.1},
    "5%, 30 µW": {"max": {"power_uw": 30}},
    "thesis, no variation": {"preset": "thesis", "variation": 0},
    "thesis, 5%": {"preset": "thesis"},
    "thesis, 10%": {"preset": "thesis", "variation": 0.1},
    "5%, any load": {"max": {"load": math.inf}},
    "5%, one fault": {"faults": 1, **FAULT},
}


def logged() -> pd.DataFrame:
    """Return the runs so far."""
    lines = LOG.read_text(encoding="utf-8").splitlines() if LOG.exists() else []
    return pd.DataFrame(map(json.loads, lines)) if lines else pd.DataFrame(columns=["setting"])


def measure(data: Path, setting: str) -> None:
    """Run one setting on all sets and seeds. The default has all cores to itself, since its time is a target."""
    tasks = []
    for name in PUBLISHED.index:
        for seed in SEEDS:
            settings = {**SETTINGS[setting], "seed": seed}
            if settings.get("faults"):
                default = logged().set_index(["setting", "set", "seed"]).area_mm2["5%", name, seed]
                settings["max"] = {"area_mm2": 2 * float(default)}
            tasks.append(({"setting": setting, "set": name, "seed": seed}, data / "tabular" / f"{name}.csv", settings))
    rows = list(map(run, tasks)) if setting == "5%" else run_side_by_side(tasks)
    LOG.parent.mkdir(exist_ok=True)
    with LOG.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def with_means(table: pd.DataFrame) -> pd.DataFrame:
    """Add the means to a table of the sets."""
    means = pd.DataFrame([table.mean(), table.drop("pendigits").mean()], ["**Mean**", "**Without pendigits**"])
    return pd.concat([table, means])


def report(runs: pd.DataFrame) -> None:
    """Print the tables of docs/benchmarks.md."""
    by_set = runs.groupby(["setting", "set"]).mean()
    summary = by_set.groupby("setting").mean().loc[list(SETTINGS)]
    summary["without pendigits"] = by_set.accuracy.drop("pendigits", level="set").groupby("setting").mean()
    summary["standard error"] = runs.groupby(["setting", "seed"]).accuracy.mean().groupby("setting").sem()
    print(markdown(summary[["accuracy", "standard error", "without pendigits", "area_mm2", "power_uw", "load"]]))

    for prefix in ("", "thesis, "):
        columns = {}
        for setting in ("no variation", "5%", "10%"):
            columns[f"{setting}: published"] = PUBLISHED[setting]
            columns[f"{setting}: ours"] = by_set.accuracy[prefix + setting]
            if setting == "no variation":
                columns["mm²: published"] = PUBLISHED.routed_mm2 / ROUTING_FACTOR
                columns["mm²: ours"] = by_set.area_mm2[prefix + setting]
        if not prefix:
            columns |= {setting: by_set.accuracy[setting] for setting in ("10%, aging, noise 0.1", "5%, 30 µW")}
        print(markdown(with_means(pd.DataFrame(columns))))

    shares = summary.loc[
        [f"{prefix}{own}" for prefix in ("thesis, ", "") for own in ("no variation", "5%", "10%")], ACTIVATIONS
    ]
    print(markdown(shares.div(shares.sum(axis=1), axis=0)))
    faults = summary.loc[["5%", "5%, one fault"], ["healthy", "faulty", "area_mm2"]]
    print(
        markdown(faults.assign(loss=faults.healthy - faults.faulty, below_default=faults.healthy["5%"] - faults.faulty))
    )
    seconds = runs[runs.setting == "5%"].set_index("set").seconds
    print(
        f"A default run took {seconds.median():.1f} s at the median, {seconds.drop('pendigits').max():.1f} s at most,"
    )
    print(f"and {seconds['pendigits'].max():.1f} s at most on pendigits.")


if __name__ == "__main__":
    warm_up()
    for setting in SETTINGS:
        if setting not in set(logged().setting):
            measure(Path(sys.argv[1]), setting)
    report(logged())
