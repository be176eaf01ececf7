"""Wall time and peak memory of whole commands, small and large: python -m benchmarks.commands DATA_FOLDER

Each time is also given as a multiple of starting Python and importing numba and pandas.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WRITE_TABLE = """
import sys, pandas
from sklearn.datasets import make_classification
rows, columns, classes = map(int, sys.argv[2:])
values, labels = make_classification(rows, columns, n_informative=8, n_classes=classes, random_state=3)
pandas.DataFrame(values.round(4)).add_prefix("x").assign(label=labels).to_csv(sys.argv[1], index=False)
"""


def measured(arguments: list[str], folder: str) -> tuple[float, float]:
    """Return the seconds and megabytes of one Python process."""
    environment, start = {**os.environ, "NUMBA_CACHE_DIR": f"{folder}/cache"}, time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, env=environment, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main(data: Path) -> None:
    """Print a row per command."""
    commands = {
        "`run iris`, compiling": "run iris",
        "`run iris`": "run iris --out iris",
        "`--help`": "--help",
        "`show`": "show iris",
        "`predict`, iris": "predict iris iris",
        "`evaluate`, iris": "evaluate iris iris",
        "`run`, pendigits": "run pendigits.csv",
        "`run`, 100,000 rows of 20 columns": "run long.csv",
        "`run`, 1,000,000 rows of 20 columns": "run longer.csv --out longer",
        "`predict`, those rows": "predict longer longer.csv",
        "`evaluate`, those rows": "evaluate longer longer.csv",
        "`run`, 5,000 rows of 200 columns": "run wide.csv",
    }
    tables = {"long.csv": "100000 20 3", "longer.csv": "1000000 20 3", "wide.csv": "5000 200 3"}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pendigits.csv").symlink_to(data.resolve() / "tabular" / "pendigits.csv")
        for name, shape in tables.items():
            measured(["-c", WRITE_TABLE, name, *shape.split()], folder)
        unit = min(measured(["-c", "import numba, pandas"], folder)[0] for _ in range(3))
        print("| Command | Seconds | In imports | Peak MB |\n|---|---|---|---|")
        for name, command in commands.items():
            seconds, megabytes = measured(["-m", "evocircuit", *command.split()], folder)
            print(f"| {name} | {seconds:.2f} | {seconds / unit:.1f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
