"""Choose the designs of a finished search, and write them with their figures.

Every figure is measured afresh, on the design as its file has it. Test rows are read last, and decide nothing.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evo.archipelago import common_front
from evo.front import fittest, objectives_of, pareto_set
from evo.problem import Problem
from fitness.goal import OVER_BUDGET
from genomes.genes import concatenate
from hardware.arrays import Ints
from hardware.design import Blueprint
from hardware.errors import EvocircuitError
from hardware.measurements import Measurements
from runs.accuracy import accuracy_report, copies_for
from runs.checkpoint import State
from runs.data.dataset import Dataset
from runs.data.split import SPLITS, TEST, TRAIN
from runs.design import Design
from runs.files import write_json, write_text
from runs.layout import BEST, DESIGNS, FRONT, RESULT
from runs.problem import choice_rows

_CHOOSING, _REPORTING = 1, 2  # streams of random numbers that the search has not seen


def write_choice(folder: Path, problem: Problem, dataset: Dataset, state: State, reason: str) -> None:
    """Write best.json, designs/, front.csv and, last, result.json."""
    family, settings = problem.family, problem.settings
    genomes = concatenate([common_front(problem, state.islands).genomes, family.smallest()])
    blueprints = [family.blueprint(genomes.take([at]), dataset.description.header()) for at in range(genomes.size)]
    rows = choice_rows(dataset, settings)
    measured = _measure(blueprints, dataset, rows, (settings.seed, _CHOOSING, 0), copies_for(10 * len(rows), 256))
    score, objectives = problem.goal.score(measured), objectives_of(measured, family.costs)
    if score.max() <= OVER_BUDGET:
        raise EvocircuitError(
            f"No design is within the budgets. The search can go on: evocircuit resume {folder} --time ..."
        )
    best, front = fittest(score, objectives), pareto_set(score, objectives, len(score))
    guessing = np.bincount(dataset.labels[rows]).max() / len(rows)
    front = front[
        (measured["accuracy"][front] > guessing) | (measured["accuracy"][front] >= measured["accuracy"][best])
    ]
    front = front[np.lexsort(objectives[::-1, front][:-1])]

    names = [f"{DESIGNS}/{at:02d}.json" for at in range(len(front))]
    table = pd.DataFrame({"design": names, "best": front == best, "fitness": score[front]})
    for name, term in (dict.fromkeys(family.terms) | problem.goal.own_terms()).items():
        table[name] = np.asarray(measured[name] if term is None else term.value(measured))[front]
    majority = int(np.bincount(dataset.labels[dataset.split == TRAIN]).argmax())
    reports: dict[str, Any] = dict.fromkeys(SPLITS)
    for split, name in enumerate(SPLITS):
        if len(rows := dataset.rows_of(split)):
            stream, copies = (settings.seed, _REPORTING, 0), copies_for(len(rows))
            own = _measure([blueprints[best]], dataset, rows, stream, copies)
            reports[name] = accuracy_report(own, dataset.labels[rows], majority)
            if split == TEST:
                table["test_accuracy"] = _measure([blueprints[at] for at in front], dataset, rows, stream, copies)[
                    "accuracy"
                ]

    (folder / RESULT).unlink(missing_ok=True)
    (folder / DESIGNS).mkdir(exist_ok=True)
    for name, at in zip(names, front, strict=True):
        Design(blueprints[at]).save(folder / name)
    for path in (folder / DESIGNS).glob("[0-9][0-9]*.json"):
        if path.stem.isdigit() and int(path.stem) >= len(front):
            path.unlink()
    Design(blueprints[best]).save(folder / BEST)
    write_text(folder / FRONT, table.to_csv(index=False))
    sizes = {name: float(measured[name][best]) for name in family.sizes}
    progress = {"generations": state.generation, "evaluations": state.generation * settings.population}
    ending = {"fitness": float(score[best]), **progress, "seconds": round(state.seconds, 3), "stopped": reason}
    write_json(folder / RESULT, {**reports, **sizes, **ending})


def _measure(
    blueprints: Sequence[Blueprint], dataset: Dataset, rows: Ints, stream: tuple[int, ...], copies: int
) -> Measurements:
    """Measure each design under the same draws."""
    place = {feature[:2]: at for at, feature in enumerate(dataset.description.features)}
    values, labels, each = dataset.values[rows], dataset.labels[rows], []
    for blueprint in blueprints:
        own = values[:, [place[feature[:2]] for feature in blueprint.features()]]
        each.append(blueprint.measure(own, labels, {}, np.random.default_rng(stream), copies))
    return {name: np.concatenate([own[name] for own in each]) for name in each[0]}
