"""Go on with a run."""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from fitness.goal import Goal
from hardware.errors import InputError, listed, unknown
from runs.checkpoint import load_checkpoint
from runs.folder import RunRecord, machine, read_inputs, read_record, sole_writer, write_record
from runs.problem import make_problem
from runs.result import Result
from runs.running import Host, goal_of, run_to_end
from runs.search import Callback
from runs.settings import Execution, Limits, Settings, overlay, restore

log = logging.getLogger("evocircuit")


def resume(
    folder: str | os.PathLike[str],
    *,
    fitness: object = None,
    terms: Iterable[object] = (),
    progress: bool = True,
    callbacks: Callback | Iterable[Callback] = (),
    **changes: Any,
) -> Result:
    """Go on with a run from its latest checkpoint, exactly as if it had never stopped.

    Args:
        folder: The run folder.
        fitness: For a run with terms of your own, the same fitness again. `terms` serves as well.
        terms: Those terms.
        progress: Whether to show progress on stderr.
        callbacks: As for `evolve`.
        **changes: `generations` (in all) or `time` (seconds more), which replace the run's limits; and `workers`,
            `ray`, `ray_wait`, `checkpoint_every` and `report`. Other settings cannot change.
    """
    host = Host(progress, [callbacks] if callable(callbacks) else list(callbacks))
    go_on(Path(folder), fitness, terms, overlay({}, changes), host)
    return Result(folder)


def go_on(folder: Path, fitness: object, terms: Iterable[object], changes: Mapping[str, Any], host: Host) -> None:
    """Take a run from its latest checkpoint to its end."""
    if not read_record(folder).resumable:
        raise InputError(
            f"The design in {folder} belongs to a mask. For a new run from it, use --start-from its best.json."
        )
    with sole_writer(folder):
        inputs = read_inputs(folder)
        settings = _changed(inputs.record, changes)
        problem = make_problem(settings, _same_goal(folder, settings, inputs.record, fitness, terms), inputs)
        state = load_checkpoint(folder, problem, set_aside=True)
        if (settings.limits.generations or state.generation) < state.generation:
            raise InputError(f"The run is already at generation {state.generation}; `generations` counts them all.")
        if "time" in changes:
            settings = restore({**settings.flat(), "time": state.seconds + changes["time"]})
        if (here := machine()) != {"versions": inputs.record.versions, "cpu": inputs.record.cpu}:
            log.warning("The run began on another CPU type or version, so it may now take another course (%s).", here)
        write_record(folder, inputs.record.model_copy(update={"settings": settings.flat()}))
        host.tell(logging.INFO, "Resuming after generation %d.", state.generation)
        run_to_end(folder, problem, settings, inputs, state, host)


def _changed(record: RunRecord, changes: Mapping[str, Any]) -> Settings:
    """Apply what may change on resume. Workers are chosen anew, since the machine may be another."""
    stored, free = restore(record.settings).flat(), [*Limits.model_fields, *Execution.model_fields]
    for key, value in changes.items():
        if key not in stored:
            raise unknown("setting", key, free)
        if key not in free and value != stored[key]:
            raise InputError(
                f"The setting {key!r} cannot change on resume; only {listed(free)} can. "
                "To change it, start a new run from this one with --start-from."
            )
    limits = Limits().model_dump() if set(changes) & set(Limits.model_fields) else {}
    return restore({**stored, "workers": None, "ray": None, **limits, **changes})


def _same_goal(folder: Path, settings: Settings, record: RunRecord, fitness: object, terms: Iterable[object]) -> Goal:
    terms = list(terms)
    advice = (
        f"The run uses your own term(s) {listed(record.own_terms)}, whose code a run folder does not keep. "
        f"Pass them again in Python: ec.resume({str(folder)!r}, terms=[{', '.join(record.own_terms)}])"
    )
    try:
        goal = goal_of(settings, settings.task.fitness if fitness is None else fitness, terms)
    except InputError as error:
        if not record.own_terms:
            raise
        raise InputError(advice if fitness is None and not terms else f"{error} {advice}") from None
    if str(goal.fitness) != settings.task.fitness:
        raise InputError(f"The setting 'fitness' cannot change on resume: the run has '{settings.task.fitness}'.")
    return goal
