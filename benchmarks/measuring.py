"""Run many searches, and print what they found as Markdown."""

import logging
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

import pandas as pd

import evocircuit as ec
from runs.workers.pool import usable_cpus

ACTIVATIONS = ["ptanh", "sigmoid", "clipped_relu", "relu"]
Task = tuple[Mapping[str, Any], Any, Mapping[str, Any]]
"""Labels for the row of results, the data, and the settings."""


@contextmanager
def timed(data: Any, **settings: Any) -> Iterator[tuple[ec.Result, float]]:
    """Provide a search and its seconds. Its folder is gone after the block."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        result = ec.evolve(data, out=folder, progress=False, **settings)
        yield result, time.perf_counter() - start


def warm_up(data: Any = "iris", **settings: Any) -> None:
    """Import and compile, so that no timed search does."""
    with timed(data, generations=2, **settings):
        pass


def run(task: Task) -> dict[str, Any]:
    """Return the figures of one search. `extra` in its settings names more conditions to test the design under."""
    labels, data, settings = task
    settings = dict(settings)
    logging.getLogger("evocircuit").setLevel(logging.ERROR)
    extra = settings.pop("extra", {})
    with timed(data, report=False, **settings) as (result, seconds):
        metrics, design, front = result.metrics, result.best, result.front
    circuits = Counter(neuron["circuit"] for neuron in design.to_dict()["neurons"])
    return {
        **labels,
        "accuracy": metrics["test"]["accuracy"],
        **{name: metrics[name] for name in ("area_mm2", "power_uw", "load", "fitness", "generations")},
        "seconds": seconds,
        "frugal": front.test_accuracy[front.accuracy.where(front.power_uw <= 30, 0).idxmax()],
        **{name: circuits[name] for name in ACTIVATIONS},
        **{name: design.evaluate(data, **conditions)["accuracy"] for name, conditions in extra.items()},
    }


def run_side_by_side(tasks: Iterable[Task]) -> list[dict[str, Any]]:
    """Give each search one core, which changes its time and nothing else."""
    with ProcessPoolExecutor(usable_cpus()) as pool:
        return list(pool.map(run, [(labels, data, {**settings, "workers": 1}) for labels, data, settings in tasks]))


def markdown(table: pd.DataFrame) -> str:
    """Return a table with its index. Shares get three decimals, and larger numbers fewer."""

    def cell(value: object) -> str:
        if not isinstance(value, float):
            return str(value)
        return "" if pd.isna(value) else f"{value:.{3 if abs(value) <= 1 else 1 if abs(value) < 30 else 0}f}"

    lines = [[table.index.name or "", *table.columns], ["---"] * (table.shape[1] + 1), *table.itertuples()]
    return "\n".join("| " + " | ".join(map(cell, line)) + " |" for line in lines) + "\n"
