"""Drive a search to its end, with its history and checkpoints."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from evo.archipelago import patience_ends
from evo.problem import Problem
from runs.checkpoint import State, save_checkpoint
from runs.history import open_history
from runs.progress import Show
from runs.schedule import Schedule
from runs.settings import Limits, Settings
from runs.workers.pool import Workers

INTERRUPTED = "interrupted"
_POLL_S = 0.05

Callback = Callable[[Mapping[str, float]], object]


class Watchers(NamedTuple):
    """What follows a search, and what can stop it."""

    show: Show
    callbacks: Sequence[Callback]
    signals: Sequence[int]


def stop_reason(problem: Problem, limits: Limits, state: State) -> str | None:
    """Return why the search is over at this state, if it is."""
    if not state.generation:
        return None
    if state.generation >= _last_generation(problem, limits):
        return "generations" if limits.generations else "horizon"
    if limits.time and state.seconds >= limits.time:
        return "time"
    return "patience" if limits == Limits() and state.generation >= patience_ends(problem, state.islands) else None


def search(
    folder: Path, problem: Problem, settings: Settings, state: State, workers: Workers, watchers: Watchers
) -> tuple[State, str]:
    """Return the last state and why the search stopped there. However it ends, that state is checkpointed."""
    limits, saved = settings.limits, state
    origin = time.monotonic() - state.seconds
    schedule = Schedule(problem, workers, state.islands, _last_generation(problem, limits), bool(watchers.callbacks))
    with open_history(folder, problem, state.generation) as history:

        def save() -> State:
            if state.generation and state is not saved:
                history.secure()
                save_checkpoint(folder, state)
            return state

        try:
            while not watchers.signals:
                log, seconds = schedule.poll(_POLL_S), time.monotonic() - origin
                if log is not None:
                    reached = State(schedule.settled, seconds)
                    row, state = history.add(state, reached, log), reached
                    watchers.show(row, _seconds_left(problem, limits, state))
                    answers = [callback(dict(row)) for callback in watchers.callbacks]
                    if reason := stop_reason(problem, limits, state) or ("callback" if any(answers) else None):
                        return state, reason
                    if not saved.generation or seconds - saved.seconds >= settings.execution.checkpoint_every:
                        saved = save()
                elif state.generation and seconds >= (limits.time or math.inf):
                    state = state._replace(seconds=seconds)
                    return state, "time"
            return state, INTERRUPTED
        finally:
            save()


def _last_generation(problem: Problem, limits: Limits) -> float:
    return limits.generations or (math.inf if limits.time else problem.settings.horizon)


def _seconds_left(problem: Problem, limits: Limits, state: State) -> float:
    last = _last_generation(problem, limits)
    if limits == Limits():
        last = min(last, patience_ends(problem, state.islands))
    by_pace = (last - state.generation) * state.seconds / state.generation
    return max(min(by_pace, (limits.time or math.inf) - state.seconds), 0)
