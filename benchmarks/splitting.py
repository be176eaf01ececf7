"""Split manufacturing on the 30 sets of the thesis's Table 5.1: python -m benchmarks.splitting DATA_FOLDER

There is no variation, as in the thesis. The last rows repeat the training on a mask with no resistors, which shows
how much of the saving is due to the mask, and how much to the penalty.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import evocircuit as ec
from benchmarks.measuring import markdown

SEEDS = range(3)
COLUMNS = ["reprint_us", "reprint_share", "mask_us", "test_accuracy", "test_share"]


def main(data: Path) -> None:
    """Print the means over seeds."""
    index = pd.read_csv(data / "index.csv", dtype=str).query("folder == 'tabular'")
    tasks = [data / "tabular" / f"{name}.csv" for name in index.name[index.thesis_table.str.contains("5.1")]]
    fronts, seconds = [], []
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            result = ec.split(tasks, variation=0, seed=seed, out=Path(folder, "split"))
            seconds.append(time.perf_counter() - start)
            mask = json.loads(result.mask.read_bytes())
            mask["neurons"] = [own | {"bias_ohm": None, "ground_ohm": None, "edges": []} for own in mask["neurons"]]
            Path(folder, "bare.json").write_text(json.dumps(mask), encoding="utf-8")
            bare = ec.split(tasks, variation=0, seed=seed, mask=Path(folder, "bare.json"), out=Path(folder, "bare"))
            fronts += [result.front.assign(mask="shared"), bare.front[1:].assign(mask="bare")]
            fronts.append(result.front.query("chosen").assign(mask="shared", penalty_weight="as chosen"))
    table = pd.concat(fronts).astype({"penalty_weight": object}).fillna({"penalty_weight": "individual circuits"})
    means = table.groupby(["mask", "penalty_weight"], sort=False)[COLUMNS].mean()
    print(markdown(means.set_axis([f"{mask}, {weight}" for mask, weight in means.index])))
    print(f"{len(tasks)} tasks took {sum(seconds) / len(seconds):.0f} s.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
