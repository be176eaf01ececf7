"""history.csv, a row per generation. It grows on disk only, so a long run's memory and checkpoints stay flat."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import numpy as np

from evo.island import LOGGED
from evo.problem import Problem
from hardware.arrays import Floats
from runs.checkpoint import State
from runs.layout import HISTORY


class History:
    """Appends rows to the file."""

    def __init__(self, file: TextIO, problem: Problem) -> None:
        self._file, self._population = file, problem.settings.population
        self.columns = ("generation", "seconds", "evaluations", *LOGGED, *problem.family.costs)

    def add(self, before: State, after: State, log: Floats) -> dict[str, float]:
        """Write the generations of one step, whose time is spread evenly over them. Return the last row."""
        seconds = np.linspace(before.seconds, after.seconds, len(log) + 1)[1:].round(6)
        for generation, at, logged in zip(itertools.count(before.generation + 1), seconds.tolist(), log.tolist()):
            row = [generation, at, generation * self._population, *logged]
            self._file.write(",".join(f"{value:.12g}" for value in row) + "\n")
        return dict(zip(self.columns, row, strict=True))

    def secure(self) -> None:
        """Put the rows on disk, as must be done before a checkpoint that counts on them."""
        self._file.flush()
        os.fsync(self._file.fileno())


@contextmanager
def open_history(folder: Path, problem: Problem, generation: int) -> Iterator[History]:
    """Go on after `generation`. Rows that were written after the checkpoint are dropped, and will come again."""
    with (folder / HISTORY).open("a+b") as raw:
        raw.seek(0)
        kept = itertools.takewhile(lambda line: line.endswith(b"\n") and _generation(line) <= generation, raw)
        length = raw.truncate(sum(map(len, kept)))
    with (folder / HISTORY).open("a", encoding="utf-8") as file:
        history = History(file, problem)
        if not length:
            file.write(",".join(history.columns) + "\n")
        yield history


def _generation(line: bytes) -> int:
    first = line.partition(b",")[0]
    return int(first) if first.isdigit() else 0
