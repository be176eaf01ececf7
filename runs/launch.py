"""Start a run."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evo.family import family_class
from fitness.goal import Goal
from hardware.errors import InputError
from hardware.views import need_torch
from runs.checkpoint import first_state
from runs.config import read_config
from runs.data.dataset import prepare
from runs.data.split import SPLITS, TRAIN
from runs.data.table import Data, Load, load_table
from runs.design import Design
from runs.folder import Inputs, RunRecord, check_unused, machine, new_folder, sole_writer, write_inputs
from runs.founders import Source, read_ancestry
from runs.layout import CHECKPOINTS, DATA, FOUNDERS, HISTORY, RUN, SPLIT
from runs.problem import make_family, make_problem
from runs.result import Result
from runs.running import Host, goal_of, run_to_end
from runs.search import Callback
from runs.settings import Settings, overlay, resolve, restore


class Sources(NamedTuple):
    """What a caller brings to a run."""

    data: Data
    labels: Any
    start_from: Source | Sequence[Source] | None
    load: Load = load_table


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
    callbacks: Callback | Iterable[Callback] = (),
    **settings: Any,
) -> Result:
    """Design hardware that classifies labelled rows, and write the run to a folder.

    Args:
        data: A file, a built-in name, a DataFrame, or an array of (rows, columns).
        target: The name of the label column, or the labels themselves. By default `label`, or else the last column.
        fitness: What to maximise: text, arithmetic on `ec.terms`, or a function of the measurements.
        terms: Functions or terms of your own that a text fitness or a budget names.
        start_from: Run folders, results or designs to begin with.
        config: A TOML file of settings, or a neat-python config file. Keywords take precedence.
        out: An unused folder. By default a new one under `results`.
        progress: Whether to show progress on stderr.
        callbacks: Functions that get each generation's row of the history. One that returns True stops the run.
        **settings: Any key of docs/settings.md, such as `max={"area_mm2": 150}` or `variation=0.1`.
    """
    given, labels = gather(config, settings, target)
    host = Host(progress, [callbacks] if callable(callbacks) else list(callbacks))
    return Result(begin(Sources(data, labels, start_from), *settle(given, fitness, terms), out, host))


def train(data: Data, target: Any = None, **arguments: Any) -> Result:
    """Train printed circuits by gradient, as the thesis does. It is `evolve` with the preset `gradient`.

    With `start_from`, that design is fine-tuned, or the best design of that run.
    """
    need_torch()
    if isinstance(start := arguments.get("start_from"), Result):
        arguments["start_from"] = start.best
    elif start is not None:
        sources = start if isinstance(start, list | tuple) else [start]
        arguments["start_from"] = [Design.load(own) if isinstance(own, str | os.PathLike) else own for own in sources]
    if arguments.get("hardware", "printed") != "printed" or arguments.get("preset", "gradient") != "gradient":
        raise InputError("`train` is for printed circuits, and takes no other preset.")
    return evolve(data, target, **{**arguments, "preset": "gradient"})


def gather(
    config: str | os.PathLike[str] | None, settings: Mapping[str, Any], target: Any
) -> tuple[dict[str, Any], Any]:
    """Return all settings that a caller gave, and the labels if those came in place of a column's name."""
    labels = None if target is None or isinstance(target, str) else target
    given = {**settings, "target": target if labels is None else None}
    return overlay(read_config(config) if config else {}, given), labels


def settle(given: Mapping[str, Any], fitness: object, terms: Iterable[object]) -> tuple[Settings, Goal]:
    """Check the settings and the fitness against each other."""
    resolved = resolve(overlay(given, {"fitness": None if fitness is None else str(fitness)}))
    goal = goal_of(resolved, resolved.task.fitness if fitness is None else fitness, terms)
    return restore({**resolved.flat(), "fitness": str(goal.fitness)}), goal


def begin(sources: Sources, settings: Settings, goal: Goal, out: str | os.PathLike[str] | None, host: Host) -> Path:
    """Do a new run, and return its folder."""
    if out is not None:
        check_unused(Path(out))
    inputs = prepare_inputs(sources, settings, goal, host)
    problem = make_problem(settings, goal, inputs)
    folder = new_folder(inputs.record.data_name) if out is None else Path(out)
    with sole_writer(folder):
        check_unused(folder)
        write_inputs(folder, inputs)
        host.tell(logging.INFO, "Writing the run to %s.", folder)
        try:
            run_to_end(folder, problem, settings, inputs, first_state(problem), host)
        except Exception:
            if not any(folder.glob(CHECKPOINTS)):  # nothing was found, so let the same command be tried again
                for name in (RUN, HISTORY, DATA, SPLIT, FOUNDERS):
                    (folder / name).unlink(missing_ok=True)
            raise
    return folder


def prepare_inputs(sources: Sources, settings: Settings, goal: Goal, host: Host) -> Inputs:
    """Read the data and any founders."""
    data, labels, start_from, load = sources
    ancestry = read_ancestry(start_from, settings.task.hardware)
    earlier = ancestry.run.record if ancestry.run else None
    if earlier and restore(earlier.settings).flat().get("process") != settings.flat().get("process"):
        raise InputError("The run to start from has another printing process. Give the same one with --process.")
    family, like = family_class(settings.task.hardware), earlier.description if earlier else None
    dataset = prepare(data, labels, settings.data, settings.search.seed, like, family.reads_series, load)
    dataset, description = ancestry.with_earlier_split(dataset), dataset.description
    rows = ", ".join(f"{len(dataset.rows_of(split))} {name}" for split, name in enumerate(SPLITS))
    sizes = len(description.classes), len(description.features)
    host.tell(logging.INFO, "Target %r with %d classes; %d inputs; %s rows.", description.target, *sizes, rows)
    for note in description.notes:
        host.tell(logging.WARNING, "%s", note)
    if earlier:
        encoding = earlier.encoding
    else:
        known = [own.blueprint for own in ancestry.designs]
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
