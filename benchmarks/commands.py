"""Wall time and peak memory of all commands and functions: python -m benchmarks.commands [TABLE...]

Each family runs with its defaults on made-up tables, which nothing was tuned to. Times are of whole processes, and are
to be read against the first row, which only starts Python and imports numba and pandas.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.measuring import markdown

FAMILIES = ("printed", "mrdanna", "recurrent", "spiking")
TABLES = {  # rows, columns, classes
    "small": "300 8 3",
    "100k": "100000 20 3",
    "1M": "1000000 20 3",
    "200-columns": "5000 200 3",
    "26-classes": "20000 16 26",
}
# Named as steps, so that one table serves as rows and as series.
WRITE_TABLE = """
import sys, pandas
from sklearn.datasets import make_classification
rows, columns, classes = map(int, sys.argv[1:])
values, labels = make_classification(rows, columns, n_informative=6, n_classes=classes, random_state=3)
table = pandas.DataFrame(values.round(4)).add_prefix("t").assign(label=labels)
table.to_csv("data.csv", index=False)
table.iloc[::100, :-1] = None
table.to_csv("typed.csv", sep=";", decimal=",", na_rep="NA", index=False)
"""
ON_ALL = {
    "run": "run data.csv --hardware {0} --out {0}",
    "predict": "predict {0} data.csv",
    "evaluate": "evaluate {0} data.csv",
    "report": "report {0}",
    "show": "show {0}",
    "resume, with nothing left": "resume {0}",
    "export": "export {0} --format bom",
    "export, rounded": "export {0} --format bom --series E24",
    "verify": "verify {0} data.csv",
    "compare, 2 runs of 1 generation": "compare data.csv --hardware {0} --seeds 2 --generations 1",
    "to_torch, to_networkx": "-c import evocircuit as ec; d = ec.Design.load('{0}'); d.to_torch(); d.to_networkx()",
    "plots": "-c import evocircuit as ec; r = ec.Result('{0}'); ec.plots.front(r); ec.plots.schematic(r.best)",
}
PRINTED_ON_ALL = {
    "predict, with NA and decimal commas": "predict {0} typed.csv",
    "train": "train data.csv",
    "split": "split data.csv iris",
    "CircuitClassifier, 5 generations": "-c import evocircuit as ec, pandas; t = pandas.read_csv('data.csv'); "
    "y = t.pop('label'); ec.CircuitClassifier(generations=5).fit(t, y).predict(t)",
}
FIRST_ON_SMALL = {
    "imports": "-c import numba, pandas",
    "first run of 2 generations, compiling": "run data.csv --hardware {0} --generations 2",
}
ON_SMALL = {
    "a population of 20,000, 10 generations": "run data.csv --hardware {0} --population 20000 --generations 10 {1}"
}
PRINTED_ON_SMALL = {"--help": "--help", "run iris": "run iris"}
UNREFINED = {"printed": "--preset thesis", "mrdanna": "--preset eons"}
NO_SUCH = {("export, rounded", "mrdanna"), ("verify", "mrdanna"), ("verify", "spiking")}


def measured(command: str, folder: str) -> str:
    """Return the seconds and megabytes of one of our commands, or of `-c` and some code."""
    arguments = ["-c", command[3:]] if command.startswith("-c ") else ["-m", "evocircuit", *command.split()]
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    return "failed" if status else f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def timings(table: str, folder: str) -> pd.DataFrame:
    """Return a row per command and a column per family."""
    subprocess.run([sys.executable, "-c", WRITE_TABLE, *TABLES[table].split()], cwd=folder, check=True)
    found: dict[str, dict[str, str]] = {}
    for family in FAMILIES:
        commands = ON_ALL | (PRINTED_ON_ALL if family == "printed" else {})
        if table == "small":
            commands = FIRST_ON_SMALL | commands | ON_SMALL | (PRINTED_ON_SMALL if family == "printed" else {})
        for name, command in commands.items():
            if (name, family) not in NO_SUCH:
                unrefined = UNREFINED.get(family, "--set refine_steps=0 --set add_edge=0.7 --set perturb=0.5")
                found.setdefault(name, {})[family] = measured(command.format(family, unrefined), folder)
    return pd.DataFrame.from_dict(found, orient="index").fillna("").rename_axis(table)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root:
        if "small" in (wanted := sys.argv[1:] or list(TABLES)):
            os.environ["NUMBA_CACHE_DIR"] = f"{root}/cache"
        for name in wanted:
            Path(root, name).mkdir()
            print(markdown(timings(name, f"{root}/{name}")), flush=True)
