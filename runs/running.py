"""What a new run and a resumed one have in common."""

import logging
from collections.abc import Iterable
from pathlib import Path

from evo.family import family_class
from evo.problem import Problem
from fitness.goal import Goal, make_goal
from runs.checkpoint import State
from runs.choice import write_choice
from runs.folder import (
    Inputs,
)
from runs.progress import progress as show_progress
from runs.search import search, stop_reason
from runs.settings import Settings
from runs.signals import act_on, deferred_signals
from runs.workers.start import start_workers

log = logging.getLogger("evocircuit")


def run_to_end(
    folder: Path, problem: Problem, settings: Settings, inputs: Inputs, state: State, progress: bool
) -> None:
    """Search from a state, and write the designs. After a signal, end as it asks once they are written."""
    if reason := stop_reason(problem, settings.limits, state):
        write_choice(folder, problem, inputs.dataset, state, reason)
        return
    with (
        show_progress(progress, problem.family.costs[0]) as show,
        start_workers(problem, settings.execution) as workers,
        deferred_signals() as signals,
    ):
        state, reason = search(folder, problem, settings, state, workers, show, signals)
        if signals:
            log.warning("Interrupted after generation %d. To go on: evocircuit resume %s", state.generation, folder)
    if state.generation:
        write_choice(folder, problem, inputs.dataset, state, reason)
    act_on(signals)


def goal_of(settings: Settings, fitness: object, terms: Iterable[object]) -> Goal:
    """Return the goal of these settings, with the fitness as text or as the user built it."""
    return make_goal(fitness, settings.task.max, family_class(settings.task.hardware).terms, terms)
