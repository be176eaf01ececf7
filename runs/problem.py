"""Set up the problem that a search solves."""

import math
from dataclasses import replace

import numpy as np

from evo.family import Family, Rows, family_class
from evo.problem import Problem
from evo.settings import SearchSettings
from fitness.goal import Goal
from genomes.validation import check_genomes
from hardware.arrays import Floats, Ints
from hardware.errors import InputError
from runs.data.blur import blurred
from runs.data.dataset import Dataset
from runs.data.split import TRAIN, VALID
from runs.data.synthetic import synthetic_rows
from runs.folder import Inputs, RunRecord
from runs.settings import Settings

_SEARCH_SAMPLES, _CHOICE_SAMPLES = 50, 4  # in multiples of `sample_rows`


def make_family(settings: Settings, record: RunRecord) -> Family:
    """Set a run's hardware family up for its data."""
    family = family_class(settings.task.hardware)(settings.hardware, record.encoding, len(record.description.classes))
    if family.width != len(record.description.features):
        raise InputError("The run's encoding does not fit its data.")
    return family


def make_problem(settings: Settings, goal: Goal, inputs: Inputs) -> Problem:
    """Return the problem, unless a budget is out of any design's reach."""
    family, dataset, search = make_family(settings, inputs.record), inputs.dataset, settings.search
    if inputs.founders is not None:
        check_genomes(family.schema, inputs.founders)
    train = family.pack(*_search_rows(dataset, search))
    rows = choice_rows(dataset, search)
    choice = family.pack(dataset.values[rows], dataset.labels[rows])
    return Problem(family, search, _working_goal(family, goal, choice, search), train, choice, inputs.founders)


def check_budgets(settings: Settings, goal: Goal, inputs: Inputs) -> None:
    """Refuse a budget that no design can meet."""
    family, rows = make_family(settings, inputs.record), choice_rows(inputs.dataset, settings.search)[:32]
    _working_goal(family, goal, family.pack(inputs.dataset.values[rows], inputs.dataset.labels[rows]), settings.search)


def _search_rows(dataset: Dataset, settings: SearchSettings) -> tuple[Floats, Ints]:
    rows = dataset.rows_of(TRAIN, VALID) if settings.synthetic else dataset.rows_of(TRAIN)
    rows = _shuffled(rows, settings.seed, _SEARCH_SAMPLES * settings.sample_rows)
    rng = np.random.default_rng(settings.seed)
    values, labels = dataset.values[rows], dataset.labels[rows]
    if settings.synthetic:
        values, labels = synthetic_rows(values, labels, settings.synthetic, settings.sample_rows, rng)
    return blurred(values, labels, settings.blur, rng)


def choice_rows(dataset: Dataset, settings: SearchSettings) -> Ints:
    """Return the rows on which designs are compared."""
    rows = dataset.rows_of(VALID) if settings.choose_on == "valid" else dataset.rows_of(TRAIN, VALID)
    return _shuffled(rows, settings.seed, _CHOICE_SAMPLES * settings.sample_rows)


def _shuffled(rows: Ints, seed: int, most: int) -> Ints:
    return np.random.default_rng(seed).permutation(rows)[:most]


def _working_goal(family: Family, goal: Goal, rows: Rows, settings: SearchSettings) -> Goal:
    """Refuse a budget that no design can meet, and take the family's headroom off the others."""
    rng, budgets = np.random.default_rng((settings.seed, 0, 0)), []
    smallest = family.measure(family.smallest(), rows.sample(1, rng), rng)
    for term, most in goal.budgets:
        least = float(smallest[term.name].min()) if term.name in family.sizes else -math.inf
        if least > most:
            raise InputError(
                f"No design can meet {term.name} <= {most:g}: with {family.schema.outputs} classes, "
                f"the least possible is {least:.6g}."
            )
        spare = family.headroom.get(term.name)
        budgets.append((term, most - spare * (most - least) if spare else most))
    return replace(goal, budgets=tuple(budgets))
