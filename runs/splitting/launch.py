"""Train many tasks over one mask, and write the masks, the reprints and the designs."""

import logging
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pydantic import Field

from evo.printed.settings import PrintedSettings
from fitness.goal import Goal
from hardware.errors import InputError, listed, unknown
from hardware.printed.design import PrintedBlueprint
from hardware.printed.effects import Conditions
from hardware.printed.inputs import Input, input_volts
from hardware.printed.mask import Mask
from hardware.printed.process import ProcessChanges
from hardware.strict import Strict
from hardware.views import need_torch
from runs.accuracy import copies_for
from runs.choice import write_result
from runs.data.blur import blurred
from runs.data.settings import DataSettings
from runs.data.split import SPLITS, TEST, TRAIN, VALID
from runs.data.table import Data
from runs.design import Design
from runs.design_rows import dataset_rows
from runs.files import csv_text, read_json, write_json, write_text
from runs.folder import Inputs, check_unused, folder_name, new_folder, sole_writer, write_inputs
from runs.launch import Sources, gather, prepare_inputs, settle
from runs.layout import FRONT, MASK, MASKS, REPRINTS, TASKS
from runs.running import Host
from runs.settings import Settings
from runs.splitting.result import SplitResult

if TYPE_CHECKING:
    from evo.gradient.splitting import Split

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
    from evo.gradient.splitting import Task, blank_mask, train_splits  # noqa: PLC0415 (torch is optional)

    keep, known, given = (
        _Choice.checked({"keep": keep}).keep,
        _read_mask(mask),
        gather(config, settings, settings.get("target"))[0],
    )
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
        rows.append(Task(input_volts(_inputs(inputs), values), labels, len(dataset.description.classes)))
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
        _write(folder, named, splits, resolved, goal, keep, facts)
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


def _inputs(inputs: Inputs) -> list[Input]:
    return [Input(**own) for own in inputs.record.encoding]


def _write(
    folder: Path,
    tasks: Mapping[str, Inputs],
    splits: Sequence["Split"],
    settings: Settings,
    goal: Goal,
    keep: float,
    facts: Mapping[str, Any],
) -> None:
    """Test rows are read once the mask is chosen."""
    conditions = settings.hardware.model_dump(include=set(Conditions.model_fields))
    places = [folder / MASKS / f"{at:02d}" for at in range(len(splits))]
    designs: list[dict[str, PrintedBlueprint]] = []
    for place, (mask, reprints) in zip(places, splits, strict=True):
        (place / TASKS).mkdir(parents=True)
        write_json(place / MASK, _record(mask))
        designs.append(own := {})
        for (name, inputs), reprint in zip(tasks.items(), reprints, strict=True):
            own[name] = mask.design(
                reprint, _inputs(inputs), inputs.record.description.header() | {"conditions": conditions}
            )
            Design(own[name]).save(place / TASKS / f"{name}.json")
            added = pd.DataFrame(mask.reprint_list(reprint, _inputs(inputs)), columns=_REPRINT_COLUMNS)
            write_text(place / TASKS / f"{name}.csv", csv_text(added))

    ink = np.array([1e6 * own.reprints.sum() for own in splits])
    front = pd.DataFrame({"folder": [own.relative_to(folder).as_posix() for own in places], "chosen": False})
    front["penalty_weight"] = [np.nan, *settings.flat()["penalty_weights"]]
    front["reprint_us"], front["reprint_share"] = ink, ink / ink[0]
    front["reprints"] = [np.count_nonzero(own.reprints) for own in splits]
    front["mask_us"] = [1e6 * own.mask.siemens().sum() for own in splits]
    front = front.assign(**_accuracies(designs, tasks, VALID))
    good = front[1:][front["valid_share"][1:] >= min(keep, front["valid_share"][1:].max())]
    chosen = int(good.index[int(good["reprint_us"].argmin())])
    front = front.assign(chosen=front.index == chosen, **_accuracies(designs, tasks, TEST))
    for name, inputs in tasks.items():
        (run := folder / TASKS / name).mkdir(parents=True)
        write_inputs(run, inputs)
        write_result(run, [designs[chosen][name]], goal, settings.search, inputs.dataset, facts)
        write_text(run / REPRINTS, (places[chosen] / TASKS / f"{name}.csv").read_text(encoding="utf-8"))
    write_text(folder / FRONT, csv_text(front))
    write_json(folder / MASK, _record(splits[chosen].mask))


_REPRINT_COLUMNS = ["neuron", "source", "column", "mask_ohm", "reprint_ohm", "total_ohm"]


def _record(mask: Mask) -> dict[str, Any]:
    return mask.model_dump(mode="json", exclude_unset=True)


def _accuracies(
    designs: Sequence[Mapping[str, PrintedBlueprint]], tasks: Mapping[str, Inputs], split: int
) -> dict[str, Any]:
    """Return each mask's mean accuracy over the tasks, and its mean share of the individual circuits' accuracy."""
    table = pd.DataFrame(index=range(len(designs)))
    for name, inputs in tasks.items():
        if len(rows := inputs.dataset.rows_of(split)):
            found = (
                own[name].measure(
                    *dataset_rows(own[name], inputs.dataset, rows)[:2],
                    {},
                    np.random.default_rng(0),
                    copies_for(len(rows), own[name], 256),
                )
                for own in designs
            )
            table = table.join(pd.Series([own["accuracy"][0] for own in found], name=name))
    shares = (table / table.iloc[0].where(table.iloc[0] > 0)).mean(axis=1).fillna(0)
    return {f"{SPLITS[split]}_accuracy": table.mean(axis=1), f"{SPLITS[split]}_share": shares}
