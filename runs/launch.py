"""Start a run, or go on with one."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from evo.family import family_class
from evo.problem import Problem
from fitness.goal import Goal, make_goal
from hardware.errors import InputError, listed, unknown
from runs.checkpoint import State, first_state, load_checkpoint
from runs.choice import write_choice
from runs.data.dataset import prepare
from runs.data.split import SPLITS, TRAIN
from runs.data.table import Data
from runs.folder import (
    Inputs,
    RunRecord,
    check_unused,
    machine,
    new_folder,
    read_inputs,
    read_record,
    sole_writer,
    write_inputs,
    write_record,
)
from runs.founders import Source, read_ancestry
from runs.layout import CHECKPOINTS, DATA, FOUNDERS, HISTORY, RUN, SPLIT
from runs.problem import make_family, make_problem
from runs.progress import progress as show_progress
from runs.result import Result
from runs.search import search, stop_reason
from runs.settings import Execution, Limits, Settings, overlay, read_config, resolve, restore
from runs.signals import act_on, deferred_signals
from runs.workers.start import start_workers

log = logging.getLogger("evocircuit")


def evolve(
    data: Data,
    target: Any = None,
    *,
    fitness: object = None,
    terms: Iterable[object] = (),
    start_from: Source | Sequence[Source] | None = None,
    config: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: bool = True,
    **settings: Any,
) -> Result:
    """Design hardware that classifies labelled rows, and write the run to a folder.

    Args:
        data: A file, a built-in name, a DataFrame, or an array of (rows, columns).
        target: The name of the label column, or the labels themselves. By default `label`, or else the last column.
        fitness: What to maximise: text, arithmetic on `ec.terms`, or a function of the measurements.
        terms: Functions or terms of your own that a text fitness or a budget names.
        start_from: Run folders, results or designs to begin with.
        config: A TOML file of settings. Keywords take precedence.
        out: An unused folder. By default a new one under `results`.
        progress: Whether to show progress on stderr.
        **settings: Any key of docs/settings.md, such as `max={"area_mm2": 150}` or `variation=0.1`.
    """
    labels = None if target is None or isinstance(target, str) else target
    given = overlay(read_config(config) if config else {}, {**settings, "target": target if labels is None else None})
    resolved = resolve(overlay(given, {"fitness": None if fitness is None else str(fitness)}))
    goal = _goal(resolved, resolved.task.fitness if fitness is None else fitness, terms)
    resolved = restore({**resolved.flat(), "fitness": str(goal.fitness)})
    if out is not None:
        check_unused(Path(out))
    inputs = _prepare_inputs(data, labels, resolved, goal, start_from)
    problem = make_problem(resolved, goal, inputs)
    folder = new_folder(inputs.record.data_name) if out is None else Path(out)
    with sole_writer(folder):
        check_unused(folder)
        write_inputs(folder, inputs)
        log.info("Writing the run to %s.", folder)
        try:
            _run(folder, problem, resolved, inputs, first_state(problem), progress)
        except Exception:
            if not any(folder.glob(CHECKPOINTS)):  # nothing was found, so let the same command be tried again
                for name in (RUN, HISTORY, DATA, SPLIT, FOUNDERS):
                    (folder / name).unlink(missing_ok=True)
            raise
    return Result(folder)


def resume(
    folder: str | os.PathLike[str],
    *,
    fitness: object = None,
    terms: Iterable[object] = (),
    progress: bool = True,
    **changes: Any,
) -> Result:
    """Go on with a run from its latest checkpoint, exactly as if it had never stopped.

    Args:
        folder: The run folder.
        fitness: For a run with terms of your own, the same fitness again. `terms` serves as well.
        terms: Those terms.
        progress: Whether to show progress on stderr.
        **changes: `generations` (in all) or `time` (seconds more), which replace the run's limits; and `workers`,
            `ray`, `ray_wait` and `checkpoint_every`. Other settings cannot change.
    """
    folder, changes = Path(folder), overlay({}, changes)
    read_record(folder)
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
        log.info("Resuming after generation %d.", state.generation)
        _run(folder, problem, settings, inputs, state, progress)
    return Result(folder)


def _run(folder: Path, problem: Problem, settings: Settings, inputs: Inputs, state: State, progress: bool) -> None:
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


def _goal(settings: Settings, fitness: object, terms: Iterable[object]) -> Goal:
    return make_goal(fitness, settings.task.max, family_class(settings.task.hardware).terms, terms)


def _prepare_inputs(
    data: Data, labels: Any, settings: Settings, goal: Goal, start_from: Source | Sequence[Source] | None
) -> Inputs:
    ancestry = read_ancestry(start_from, settings.task.hardware)
    earlier = ancestry.run.record if ancestry.run else None
    dataset = prepare(data, labels, settings.data, settings.search.seed, earlier.description if earlier else None)
    dataset, description = ancestry.with_earlier_split(dataset), dataset.description
    rows = ", ".join(f"{len(dataset.rows_of(split))} {name}" for split, name in enumerate(SPLITS))
    sizes = len(description.classes), len(description.features)
    log.info("Target %r with %d classes; %d inputs; %s rows.", description.target, *sizes, rows)
    for note in description.notes:
        log.warning("%s", note)
    learn, known = family_class(settings.task.hardware).learn_encoding, [own.blueprint for own in ancestry.designs]
    record = RunRecord(
        settings=settings.flat(),
        own_terms=list(goal.own_terms()),
        data_name=Path(data).name if isinstance(data, str | os.PathLike) else "data",
        data_digest=dataset.digest(),
        description=description,
        encoding=earlier.encoding
        if earlier
        else learn(settings.hardware, description.features, dataset.values[dataset.split == TRAIN], known),
        **machine(),
    )
    return Inputs(record, dataset, ancestry.founders(make_family(settings, record), dataset))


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
        goal = _goal(settings, settings.task.fitness if fitness is None else fitness, terms)
    except InputError as error:
        raise (
            InputError(advice if fitness is None and not terms else f"{error} {advice}") if record.own_terms else error
        ) from None
    if str(goal.fitness) != settings.task.fitness:
        raise InputError(f"The setting 'fitness' cannot change on resume: the run has '{settings.task.fitness}'.")
    return goal
