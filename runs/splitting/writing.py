"""Choose among the trained masks, and write them with their reprints and designs."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evo.gradient.masks import Split
from fitness.goal import Goal
from hardware.printed.design import PrintedBlueprint
from hardware.printed.effects import Conditions
from hardware.printed.inputs import Input
from runs.accuracy import copies_for
from runs.choice import measure_each, write_result
from runs.data.split import SPLITS, TEST, VALID
from runs.design import Design
from runs.files import csv_text, write_json, write_text
from runs.folder import Inputs, write_inputs
from runs.layout import FRONT, MASK, MASKS, REPRINTS, TASKS
from runs.settings import Settings

Designs = Mapping[str, PrintedBlueprint]
_REPRINT_COLUMNS = ["neuron", "source", "column", "mask_ohm", "reprint_ohm", "total_ohm"]


def scaled_inputs(task: Inputs) -> list[Input]:
    """Return how a task's columns become volts."""
    return [Input(**own) for own in task.record.encoding]


def write_splits(
    folder: Path,
    tasks: Mapping[str, Inputs],
    splits: Sequence[Split],
    settings: Settings,
    goal: Goal,
    keep: float,
    facts: Mapping[str, Any],
) -> None:
    """Write all masks, the front and, last, the chosen mask. Test rows are read once it is chosen."""
    places = [f"{MASKS}/{at:02d}" for at in range(len(splits))]
    ink = np.array([1e6 * own.reprints.sum() for own in splits])
    designs = [_write_split(folder / place, tasks, own, settings) for place, own in zip(places, splits, strict=True)]
    front = pd.DataFrame(
        {
            "folder": places,
            "chosen": False,
            "penalty_weight": [np.nan, *settings.flat()["penalty_weights"]],
            "reprint_us": ink,
            "reprint_share": ink / ink[0],
            "reprints": [np.count_nonzero(own.reprints) for own in splits],
            "mask_us": [1e6 * own.mask.siemens().sum() for own in splits],
            **_accuracies(designs, tasks, VALID),
        }
    )
    shares = front["valid_share"].to_numpy()[1:]
    chosen = 1 + int(np.where(shares >= min(keep, shares.max()), ink[1:], np.inf).argmin())
    front = front.assign(chosen=front.index == chosen, **_accuracies(designs, tasks, TEST))
    for name, task in tasks.items():
        (run := folder / TASKS / name).mkdir(parents=True)
        write_inputs(run, task)
        write_result(run, [designs[chosen][name]], goal, settings.search, task.dataset, facts)
        shutil.copy(folder / places[chosen] / TASKS / f"{name}.csv", run / REPRINTS)
    write_text(folder / FRONT, csv_text(front))
    write_text(folder / MASK, (folder / places[chosen] / MASK).read_text(encoding="utf-8"))


def _write_split(place: Path, tasks: Mapping[str, Inputs], split: Split, settings: Settings) -> Designs:
    (place / TASKS).mkdir(parents=True)
    write_json(place / MASK, split.mask.model_dump(mode="json", exclude_unset=True))
    made_for, designs = {"conditions": settings.hardware.model_dump(include=set(Conditions.model_fields))}, {}
    for (name, task), reprint in zip(tasks.items(), split.reprints, strict=True):
        inputs = scaled_inputs(task)
        designs[name] = split.mask.design(reprint, inputs, task.record.description.header() | made_for)
        Design(designs[name]).save(place / TASKS / f"{name}.json")
        added = pd.DataFrame(split.mask.reprint_list(reprint, inputs), columns=_REPRINT_COLUMNS)
        write_text(place / TASKS / f"{name}.csv", csv_text(added))
    return designs


def _accuracies(designs: Sequence[Designs], tasks: Mapping[str, Inputs], split: int) -> dict[str, Any]:
    """Return each mask's mean accuracy over the tasks, and its mean share of the individual circuits' accuracy."""
    by_task = {
        name: measure_each(
            [own[name] for own in designs], task.dataset, rows, (0,), copies_for(len(rows), designs[0][name], 256)
        )["accuracy"]
        for name, task in tasks.items()
        if len(rows := task.dataset.rows_of(split))
    }
    table = pd.DataFrame(by_task, range(len(designs)))
    shares = (table / table.iloc[0].where(table.iloc[0] > 0)).mean(axis=1)
    return {
        f"{SPLITS[split]}_accuracy": table.mean(axis=1),
        f"{SPLITS[split]}_share": shares.fillna(0) if by_task else shares,
    }
