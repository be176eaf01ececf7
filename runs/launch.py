"""Start a run."""

import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from evo.family import family_class
from fitness.goal import Goal
from runs.checkpoint import first_state
from runs.data.dataset import prepare
from runs.data.split import SPLITS, TRAIN
from runs.data.table import Data
from runs.folder import (
    Inputs,
    RunRecord,
    check_unused,
    machine,
    new_folder,
    sole_writer,
    write_inputs,
)
from runs.founders import Source, read_ancestry
from runs.layout import CHECKPOINTS, DATA, FOUNDERS, HISTORY, RUN, SPLIT
from runs.problem import make_family, make_problem
from runs.result import Result
from runs.running import goal_of, run_to_end
from runs.settings import Settings, overlay, read_config, resolve, restore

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
    goal = goal_of(resolved, resolved.task.fitness if fitness is None else fitness, terms)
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
            run_to_end(folder, problem, resolved, inputs, first_state(problem), progress)
        except Exception:
            if not any(folder.glob(CHECKPOINTS)):  # nothing was found, so let the same command be tried again
                for name in (RUN, HISTORY, DATA, SPLIT, FOUNDERS):
                    (folder / name).unlink(missing_ok=True)
            raise
    return Result(folder)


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
    if earlier:
        encoding = earlier.encoding
    else:
        family, known = family_class(settings.task.hardware), [own.blueprint for own in ancestry.designs]
        train = dataset.values[dataset.rows_of(TRAIN)]
        encoding = family.learn_encoding(settings.hardware, description.features, train, known)
    record = RunRecord(
        settings=settings.flat(),
        own_terms=list(goal.own_terms()),
        data_name=Path(data).name if isinstance(data, str | os.PathLike) else "data",
        data_digest=dataset.digest(),
        description=description,
        encoding=encoding,
        **machine(),
    )
    return Inputs(record, dataset, ancestry.founders(make_family(settings, record), dataset))
