"""Data, problems and processes that several test files use."""

import functools
import importlib.util
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evo.family import family_class
from evo.island import advance, empty_island
from evo.problem import Problem
from fitness.goal import make_goal
from hardware.design import Feature
from runs.settings import resolve

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests/fixtures/format-1"
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="needs the benchmark data in ../shared")
QUICK = {"generations": 6, "population": 12, "refine_steps": 60, "progress": False, "report": False}
SPIKING = {"hardware": "mrdanna", "generations": 3, "anneal_moves": 40, "progress": False, "report": False}
HOSTILE = {
    "classes": ["<img src=x><b>", "=1+$_$", 'a"\x07\n.control\nshell touch x'],
    "columns": ["=cmd|' /C calc'!A0", "</script>\n.endc\nshell touch y", "@{{7*7}}]]>&", "</title><iframe>"],
}


def sensor_table(rows=240, seed=0):
    """Three states that two numbers and a colour tell apart, but not perfectly."""
    rng = np.random.default_rng(seed)
    state = np.arange(rows) % 3
    return pd.DataFrame(
        {
            "humidity": (40 + 15 * state + rng.normal(0, 6, rows)).round(2),
            "warmth": (20 + 6 * (state == 1) + rng.normal(0, 2, rows)).round(2),
            "colour": np.where(rng.random(rows) < 0.2 + 0.3 * state, "red", "green"),
            "state": np.array(["dry", "damp", "wet"])[state],
        }
    )


def sensor_arrays():
    table = sensor_table()
    values = np.column_stack([table.humidity, table.warmth, table.colour == "red"])
    return values, np.arange(len(table)) % 3


def make_problem(fitness=None, **given):
    settings, (values, labels) = resolve(given), sensor_arrays()
    kind = family_class(settings.task.hardware)
    encoding = kind.learn_encoding(settings.hardware, [Feature(name) for name in "abc"], values, [])
    family = kind(settings.hardware, encoding, 3)
    goal = make_goal(settings.task.fitness if fitness is None else fitness, settings.task.max, family.terms)
    rows = family.pack(values[:150], labels[:150]), family.pack(values[150:], labels[150:])
    return Problem(family, settings.search, goal, *rows)


@functools.cache
def long_evolved():
    """A problem and its island after 400 generations with no cost on size."""
    problem = make_problem(preset="thesis", population=100, variation=0)
    return problem, advance(problem, empty_island(problem, 0), 400).island


@functools.cache
def checker():
    """The script that scores a design file without our code."""
    spec = importlib.util.spec_from_file_location("check_design", SHARED / "tools" / "check_design.py")
    module = importlib.util.module_from_spec(spec)
    exec(compile(Path(spec.origin).read_text(encoding="utf-8"), spec.origin, "exec"), vars(module))
    return module


def command(*arguments):
    return [sys.executable, "-m", "evocircuit", *map(str, arguments)]


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False, **options)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return found


def checkpointed(folder):
    """Return the generation of the newest checkpoint."""
    return max((int(path.stem.partition("-")[2]) for path in Path(folder).glob("checkpoint-*.npz")), default=0)


def outcome(folder):
    """All that must not depend on workers or interruptions."""
    folder = Path(folder)
    files = [folder / "best.json", folder / "front.csv", *sorted(folder.glob("designs/*"))]
    history = pd.read_csv(folder / "history.csv").drop(columns="seconds").to_csv()
    return {path.name: path.read_bytes() for path in files} | {"history": history}
