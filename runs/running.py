"""What a new run and a resumed one have in common."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from evo.family import family_class
from evo.problem import Problem
from fitness.goal import Goal, make_goal
from runs.checkpoint import State
from runs.choice import write_choice
from runs.folder import Inputs
from runs.progress import progress
from runs.search import Callback, Watchers, search, stop_reason
from runs.settings import Settings
from runs.signals import act_on, deferred_signals
from runs.workers.pool import Pool, usable_cpus, workers_of
from runs.workers.start import start_pool

log = logging.getLogger("evocircuit")
_MOST_THREADS = 4  # that measure the chosen designs; each holds a copy of the rows


@dataclass(frozen=True)
class Host:
    """What a run has around it. One of a comparison shares the `pool` and the `signals`, and logs nothing."""

    progress: bool = False
    callbacks: Sequence[Callback] = ()
    pool: Pool | None = None
    signals: Sequence[int] = ()

    def tell(self, level: int, message: str, *values: object) -> None:
        """Log a message about the run."""
        log.log(logging.DEBUG if self.pool else level, message, *values)


def run_to_end(folder: Path, problem: Problem, settings: Settings, inputs: Inputs, state: State, host: Host) -> None:
    """Search from a state, and write the designs. After a signal, end as it asks once they are written."""
    signals, reason = host.signals, stop_reason(problem, settings.limits, state)
    if reason is None:
        with ExitStack() as stack:
            show = stack.enter_context(progress(host.progress, problem.family.costs[0]))
            own_pool = start_pool(settings.execution, [problem.goal], problem.settings.islands)
            workers = stack.enter_context(workers_of(host.pool or stack.enter_context(own_pool), problem))
            signals = signals if host.pool else stack.enter_context(deferred_signals())
            state, reason = search(folder, problem, settings, state, workers, Watchers(show, host.callbacks, signals))
            if signals:
                advice = "Interrupted after generation %d. To go on: evocircuit resume %s"
                host.tell(logging.WARNING, advice, state.generation, folder)
    if state.generation:
        threads = 1 if host.pool else min(settings.execution.workers or _MOST_THREADS, usable_cpus(), _MOST_THREADS)
        write_choice(folder, problem, inputs.dataset, state, reason, threads)
        if settings.execution.report:
            from runs.report.run_page import write_report  # noqa: PLC0415 (slow to import)

            write_report(folder)
    if not host.pool:
        act_on(signals)


def goal_of(settings: Settings, fitness: object, terms: Iterable[object]) -> Goal:
    """Return the goal of these settings, with the fitness as text or as the user built it."""
    return make_goal(fitness, settings.task.max, family_class(settings.task.hardware).terms, terms)
