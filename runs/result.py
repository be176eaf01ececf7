"""A run as users read it back. It needs only the folder."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evo.problem import Problem
from evo.selection import ranking
from fitness.expression import Term
from fitness.goal import OVER_BUDGET, Goal
from genomes.genes import Genomes, concatenate
from hardware.errors import InputError
from runs.checkpoint import State, load_checkpoint
from runs.design import Design
from runs.files import read_json
from runs.folder import read_inputs, read_record
from runs.layout import FRONT, HISTORY, RESULT
from runs.problem import make_problem
from runs.settings import restore
from runs.summary import finished, run_summary


class Result:
    """The outcome of a run."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).absolute()
        self._record = read_record(Path(folder))

    @property
    def settings(self) -> dict[str, Any]:
        """All settings of the run, by key."""
        return dict(self._record.settings)

    @property
    def metrics(self) -> dict[str, Any]:
        """The best design's accuracy on `train`, `valid` and `test` rows, its costs, and why the run stopped."""
        metrics: dict[str, Any] = read_json(self._finished() / RESULT)
        return metrics

    @property
    def best(self) -> Design:
        """The design with the highest fitness."""
        return Design.load(self._finished())

    @property
    def front(self) -> pd.DataFrame:
        """A row per design of the Pareto front, from the smallest up."""
        return pd.read_csv(self._finished() / FRONT)

    @property
    def designs(self) -> list[Design]:
        """The designs of `front`, in its order."""
        return [Design.load(self.folder / name) for name in self.front["design"]]

    @property
    def history(self) -> pd.DataFrame:
        """A row per generation, about its fittest genome on the training rows."""
        return pd.read_csv(self.folder / HISTORY)

    def population(self) -> pd.DataFrame:
        """Return a row per genome of the latest checkpoint: its island, species, fitness, terms and `design`."""
        problem, state = self._checkpoint()
        family, header, rng = problem.family, self._record.description.header(), problem.rng(0, 0)
        genomes = concatenate([island.genomes for island in state.islands])
        measured = family.measure(genomes, problem.train.sample(problem.settings.sample_rows, rng), rng)
        score = np.concatenate([island.score for island in state.islands])
        columns = {
            "island": np.concatenate([np.full(island.genomes.size, island.index) for island in state.islands]),
            "species": np.concatenate([island.species.member for island in state.islands]),
            "fitness": np.where(score > OVER_BUDGET, score, np.nan),
            **{name: measured[name] for name in family.terms},
            "design": [Design(family.blueprint(genomes.take([at]), header), self.folder) for at in range(genomes.size)],
        }
        return pd.DataFrame(columns)

    def genomes(self) -> Genomes:
        """Return the fittest design of each island, then the population from the fittest down."""
        islands = self._checkpoint()[1].islands
        population = concatenate([island.genomes for island in islands])
        champions = [island.front.genomes.take(range(min(island.front.genomes.size, 1))) for island in islands]
        return concatenate([*champions, population.take(ranking(np.concatenate([own.score for own in islands])))])

    def report(self) -> Path:
        """Write report.html anew, and return its path."""
        from runs.report.run_page import write_report  # noqa: PLC0415 (slow to import)

        return write_report(self.folder)

    def _repr_html_(self) -> str | None:
        from runs.report.run_page import notebook_view  # noqa: PLC0415 (slow to import)

        return notebook_view(self.folder)

    def __str__(self) -> str:
        return run_summary(self.folder)

    def __repr__(self) -> str:
        return f"<Result in {self.folder}>"

    def _finished(self) -> Path:
        return finished(self.folder)

    def _checkpoint(self) -> tuple[Problem, State]:
        problem = make_problem(restore(self._record.settings), Goal(Term("accuracy")), read_inputs(self.folder))
        state = load_checkpoint(self.folder, problem)
        if not state.generation:
            raise InputError(f"The run in {self.folder} has no checkpoint yet.")
        return problem, state
