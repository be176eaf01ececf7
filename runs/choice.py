"""Choose the designs of a finished search, and write them with their figures.

Every figure is measured afresh, on the design as its file has it. Test rows are read last, and decide nothing.
"""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evo.archipelago import common_front
from evo.family import family_class
from evo.front import fittest, objectives_of, pareto_set
from evo.problem import Problem
from evo.settings import SearchSettings
from fitness.expression import Term
from fitness.goal import OVER_BUDGET, Goal
from genomes.genes import concatenate
from hardware.arrays import Floats, Ints
from hardware.design import Blueprint
from hardware.errors import EvocircuitError
from hardware.measurements import Measurements
from runs.accuracy import accuracy_report, copies_for
from runs.checkpoint import State
from runs.data.dataset import Dataset
from runs.data.split import SPLITS, TEST, TRAIN
from runs.design import Design
from runs.design_rows import dataset_rows
from runs.files import write_json, write_text
from runs.layout import BEST, DESIGNS, FRONT, REPORT, RESULT
from runs.problem import choice_rows

_CHOOSING, _REPORTING = 1, 2  # streams of random numbers that the search has not seen


def write_choice(folder: Path, problem: Problem, dataset: Dataset, state: State, reason: str, threads: int) -> None:
    """Write the designs of a search."""
    family, settings, header = problem.family, problem.settings, dataset.description.header()
    genomes = concatenate([common_front(problem, state.islands).genomes, family.smallest()])
    blueprints = [family.blueprint(genomes.take([at]), header) for at in range(genomes.size)]
    facts: dict[str, Any] = {"generations": state.generation, "evaluations": state.generation * settings.population}
    facts |= {"seconds": round(state.seconds, 3), "stopped": reason}
    write_result(folder, blueprints, problem.goal, settings, dataset, facts, threads)


def write_result(
    folder: Path,
    blueprints: Sequence[Blueprint],
    goal: Goal,
    settings: SearchSettings,
    dataset: Dataset,
    facts: Mapping[str, Any],
    threads: int = 1,
) -> None:
    """Choose among designs, and write best.json, designs/, front.csv and, last, result.json with these `facts`."""
    family, rows = family_class(blueprints[0].hardware), choice_rows(dataset, settings)
    copies = copies_for(10 * len(rows), blueprints[0], 256)
    measured = measure_each(blueprints, dataset, rows, (settings.seed, _CHOOSING, 0), copies, threads)
    score = goal.score(measured)
    if score.max() <= OVER_BUDGET:
        raise EvocircuitError(f"No design is within the budgets. To search on: evocircuit resume {folder} --time 60")
    guessing = np.bincount(dataset.labels[rows]).max() / len(rows)
    best, front = _choose(score, objectives_of(measured, family.costs), guessing)

    names = [f"{DESIGNS}/{at:02d}.json" for at in range(len(front))]
    table = pd.DataFrame({"design": names, "best": front == best, "fitness": score[front]})
    for name, term in ({name: Term(name) for name in family.terms} | goal.own_terms()).items():
        table[name] = term.value(measured)[front]

    def reported(designs: Iterable[int], rows: Ints) -> Measurements:
        chosen, copies = [blueprints[at] for at in designs], copies_for(len(rows), blueprints[0])
        return measure_each(chosen, dataset, rows, (settings.seed, _REPORTING, 0), copies, threads)

    majority = int(np.bincount(dataset.labels[dataset.rows_of(TRAIN)]).argmax())
    result: dict[str, Any] = dict.fromkeys(SPLITS)
    for split, name in enumerate(SPLITS):
        if len(rows := dataset.rows_of(split)):
            designs = [best, *front[front != best]] if split == TEST else [best]
            found = reported(designs, rows)
            result[name] = accuracy_report(found, dataset.labels[rows], majority)
            if split == TEST:
                table["test_accuracy"] = found["accuracy"][[designs.index(at) for at in front]]
    result |= {name: float(measured[name][best]) for name in family.sizes}

    for outdated in (RESULT, REPORT):
        (folder / outdated).unlink(missing_ok=True)
    _write_designs(folder, dict(zip([BEST, *names], (blueprints[at] for at in (best, *front)), strict=True)))
    write_text(folder / FRONT, table.to_csv(index=False))
    write_json(folder / RESULT, {**result, "fitness": float(score[best]), **facts})


def _choose(score: Floats, objectives: Floats, guessing: float) -> tuple[int, Ints]:
    """Return the best design, and the front from the smallest up without those that do no better than `guessing`."""
    best, front = fittest(score, objectives), pareto_set(score, objectives, len(score))
    accuracy = -objectives[0]
    front = front[(accuracy[front] > guessing) | (accuracy[front] >= accuracy[best])]
    return best, front[np.lexsort(objectives[:0:-1, front])]


def _write_designs(folder: Path, blueprints: Mapping[str, Blueprint]) -> None:
    """Write design files by name, and remove the numbered ones that are left from a larger front."""
    (folder / DESIGNS).mkdir(exist_ok=True)
    for name, blueprint in blueprints.items():
        Design(blueprint).save(folder / name)
    for path in (folder / DESIGNS).glob("*.json"):
        if path.stem.isdigit() and f"{DESIGNS}/{path.name}" not in blueprints:
            path.unlink()


def measure_each(
    blueprints: Sequence[Blueprint],
    dataset: Dataset,
    rows: Ints,
    stream: tuple[int, ...],
    copies: int,
    threads: int = 1,
) -> Measurements:
    """Measure each design under the same draws."""

    def measured(own: Blueprint) -> Measurements:
        return own.measure(*dataset_rows(own, dataset, rows)[:2], {}, np.random.default_rng(stream), copies)

    with ThreadPoolExecutor(threads) as pool:
        each = list(pool.map(measured, blueprints))
    return {name: np.concatenate([own[name] for own in each]) for name in each[0]}
