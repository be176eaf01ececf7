"""Train many tasks over one mask."""

import logging
import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from evo.gradient.masks import Task, blank_mask
from evo.printed.settings import PrintedSettings
from fitness.goal import Goal
from hardware.errors import InputError, listed, unknown
from hardware.printed.effects import Conditions
from hardware.printed.inputs import input_volts
from hardware.printed.mask import Mask
from hardware.printed.process import ProcessChanges
from hardware.strict import Strict
from hardware.views import need_torch
from runs.data.blur import blurred
from runs.data.settings import DataSettings
from runs.data.split import TRAIN
from runs.data.table import Data
from runs.files import read_json
from runs.folder import Inputs, check_unused, folder_name, new_folder, sole_writer
from runs.launch import Sources, gather, prepare_inputs, settle
from runs.layout import MASK
from runs.running import Host
from runs.settings import Settings
from runs.splitting.result import SplitResult
from runs.splitting.writing import scaled_inputs, write_splits

log = logging.getLogger("evocircuit")
_MOST_TASKS = 1000
_DEFAULTS = {"preset": "gradient", "epochs": 3000, "loss_gain": 16, "blur": 0.4, "report": False}
_DEFAULTS |= {"penalty_weights": [0.0005, 0.001, 0.0015, 0.002, 0.003, 0.004, 0.006, 0.012]}
_SETTINGS = (
    *(key for record in (DataSettings, Conditions, ProcessChanges) for key in record.model_fields),
    *("seed", "epochs", "layers", "activation", "penalty_weights", "loss_gain", "blur", "clip_share", "device"),
)


class _Choice(Strict):
    keep: float = Field(ge=0, le=2)


def split(
    tasks: Iterable[Data] | Mapping[str, Data],
    *,
    mask: str | os.PathLike[str] | None = None,
    keep: float = 0.99,
    config: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> SplitResult:
    """Design one mask for many tasks, and for each task the resistors to print on top of it.

    Args:
        tasks: Files, or a dict of any data by name.
        mask: A mask file, or the folder of an earlier call. It stays as it is, and only the reprints are trained.
        keep: The chosen mask is the cheapest that keeps this share of the individual circuits' validation accuracy.
        config: A TOML file of settings.
        out: An unused folder. By default a new one under `results`.
        **settings: Those for the data, the process and the conditions, and a few of gradient training.
    """
    need_torch()
    from evo.gradient.splitting import train_splits  # noqa: PLC0415 (torch is optional)

    keep = _Choice.checked({"keep": keep}).keep
    known = _read_mask(mask)
    given = gather(config, settings, settings.get("target"))[0]
    for key in given.keys() - set(_SETTINGS):
        raise unknown("setting of `split`", key, _SETTINGS)
    if known and (changed := given.keys() & set(ProcessChanges.model_fields)):
        raise InputError(f"A mask brings its own process, so {listed(sorted(changed))} cannot be set.")
    resolved, goal = settle(_DEFAULTS | given | (known.process.model_dump() if known else {}), None, ())
    hardware, rng = resolved.hardware, np.random.default_rng(resolved.search.seed)
    assert isinstance(hardware, PrintedSettings)
    if len(hardware.layers) > 1 or not hardware.epochs:
        raise InputError("A mask has at most one hidden layer, and needs at least one epoch.")
    if out is not None:
        check_unused(Path(out))
    named, rows = {name: _prepared(name, data, resolved, goal, known) for name, data in _by_name(tasks).items()}, []
    for inputs in named.values():
        dataset, train = inputs.dataset, inputs.dataset.rows_of(TRAIN)
        values, labels = blurred(dataset.values[train], dataset.labels[train], resolved.search.blur, rng)
        rows.append(Task(input_volts(scaled_inputs(inputs), values), labels, len(dataset.description.classes)))
    log.info("Training %d task(s) under %d penalty weight(s).", len(rows), len(hardware.penalty_weights))
    start = time.monotonic()
    splits = train_splits(rows, known or blank_mask(rows, hardware, rng), known is not None, hardware, rng)
    facts = {
        "generations": 1,
        "evaluations": len(splits),
        "seconds": round(time.monotonic() - start, 3),
        "stopped": "horizon",
    }
    folder = new_folder("split") if out is None else Path(out)
    with sole_writer(folder):
        check_unused(folder)
        write_splits(folder, named, splits, resolved, goal, keep, facts)
    log.info("The masks and the reprints are in %s.", folder)
    return SplitResult(folder)


def _read_mask(path: str | os.PathLike[str] | None) -> Mask | None:
    return (
        None
        if path is None
        else Mask.checked(read_json(Path(path, MASK) if Path(path).is_dir() else Path(path)), "mask entry")
    )


def _by_name(tasks: Any) -> dict[str, Data]:
    tasks = [tasks] if isinstance(tasks, str | os.PathLike | pd.DataFrame) else tasks
    pairs = (
        list(tasks.items())
        if isinstance(tasks, Mapping)
        else [
            (Path(own).name.partition(".")[0] if isinstance(own, str | os.PathLike) else f"task-{at}", own)
            for at, own in enumerate(tasks)
        ]
    )
    names = [folder_name(str(name)) for name, _ in pairs]
    if not 1 <= len(names) <= _MOST_TASKS or len({name.casefold() for name in names}) < len(names):
        raise InputError(f"`split` takes 1 to {_MOST_TASKS} tasks whose names differ, not [{listed(names)}].")
    return {name: data for name, (_, data) in zip(names, pairs, strict=True)}


def _prepared(name: str, data: Data, settings: Settings, goal: Goal, mask: Mask | None) -> Inputs:
    log.info("Task %s:", name)
    try:
        inputs = prepare_inputs(Sources(data, None, None), settings, goal, Host())
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    sizes = len(inputs.record.description.features), len(inputs.record.description.classes)
    if mask and (sizes[0] > mask.inputs or sizes[1] > mask.outputs):
        raise InputError(
            f"{name} has {sizes[0]} inputs and {sizes[1]} classes; the mask has {mask.inputs} and {mask.outputs}."
        )
    return Inputs(inputs.record.model_copy(update={"resumable": False}), inputs.dataset, None)
