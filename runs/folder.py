"""The run folder: what a run was given, kept so that it can go on anywhere."""

import itertools
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

import llvmlite.binding as llvm
import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from genomes.genes import Genomes
from hardware.errors import InputError
from hardware.strict import Strict
from runs.data.dataset import Dataset, Description
from runs.data.split import SPLITS
from runs.files import PARTIAL, read_arrays, read_json, write_arrays, write_json, write_text
from runs.layout import COMPARISON, DATA, FORMAT, FOUNDERS, LOCK, RUN, SPLIT

_BEFORE_RUN = (DATA, SPLIT, FOUNDERS)


class RunRecord(Strict):
    """The contents of run.json. Its presence makes a folder a run."""

    format: Literal[1] = 1
    settings: dict[str, Any]
    own_terms: list[str]
    data_name: str
    data_digest: str
    description: Description
    encoding: Any
    versions: dict[str, str]
    cpu: str
    resumable: bool = True  # not if the design is tied to a mask


@dataclass(frozen=True)
class Inputs:
    """All that a run starts from."""

    record: RunRecord
    dataset: Dataset
    founders: Genomes | None


def machine() -> dict[str, Any]:
    """Return the entries of a record that describe this installation."""
    versions = {name: metadata.version(name) for name in ("evocircuit", "numpy", "numba")}
    return {"versions": {**versions, "python": platform.python_version()}, "cpu": llvm.get_host_cpu_name()}


def folder_name(name: str) -> str:
    """Return a user's name in letters that any file system takes."""
    return re.sub(r"[^\w-]+", "_", name)[:60] or "run"


def new_folder(data_name: str) -> Path:
    """Make and return the first unused folder for this data under results/."""
    stem = folder_name(data_name.partition(".")[0])
    for number in itertools.count(1):
        folder = Path("results", stem if number == 1 else f"{stem}-{number}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return folder


def check_unused(folder: Path) -> None:
    """Refuse a folder that holds anything but the leftovers of a run that was killed before it began."""
    if folder.is_file():
        raise InputError(f"{folder} is a file, not a folder.")
    names = {path.name.removesuffix(PARTIAL) for path in folder.iterdir()} if folder.exists() else set()
    if (folder / RUN).exists():
        raise InputError(f"{folder} already holds a run. Choose another folder, or go on with `evocircuit resume`.")
    if (folder / COMPARISON).exists():
        raise InputError(f"{folder} already holds a comparison. Choose another folder.")
    if names and not (LOCK in names and names <= {LOCK, RUN, COMPARISON, *_BEFORE_RUN}):
        raise InputError(f"{folder} is not empty. Choose another folder.")


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Hold the folder's lock. The system frees it when its holder dies, so it cannot go stale."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / LOCK).acquire(timeout=2)
    except Timeout:
        raise InputError(f"Another process is running in {folder}.") from None
    with held:
        yield


def write_inputs(folder: Path, inputs: Inputs) -> None:
    """Write what a new run starts from, run.json last."""
    dataset = inputs.dataset
    write_arrays(folder / DATA, dataset.arrays())
    split = pd.DataFrame({"row": dataset.rows, "split": np.array(SPLITS, object)[dataset.split]})
    write_text(folder / SPLIT, split.to_csv(index=False))
    if inputs.founders is None:
        (folder / FOUNDERS).unlink(missing_ok=True)
    else:
        write_arrays(folder / FOUNDERS, inputs.founders._asdict())
    write_record(folder, inputs.record)


def write_record(folder: Path, record: RunRecord) -> None:
    """Write run.json."""
    write_json(folder / RUN, record.model_dump(mode="json"))


def read_record(folder: Path) -> RunRecord:
    """Read run.json."""
    if (folder / COMPARISON).is_file():
        raise InputError(
            f"{folder} holds a comparison, not a run. To go on with it, repeat `compare` with it as --out."
        )
    if not (folder / RUN).is_file():
        raise InputError(f"{folder} is not a run folder: it has no {RUN}.")
    record = read_json(folder / RUN)
    if isinstance(record, dict) and record.get("format") != FORMAT:
        raise InputError(f"{folder} has format {record.get('format')!r}; this evocircuit reads format {FORMAT}.")
    return RunRecord.checked(record, f"{RUN} entry")


def read_inputs(folder: Path) -> Inputs:
    """Read back what `write_inputs` wrote."""
    record = read_record(folder)
    try:
        dataset = Dataset(record.description, **read_arrays(folder / DATA))
        founders = Genomes(**read_arrays(folder / FOUNDERS)) if (folder / FOUNDERS).exists() else None
    except TypeError as error:
        raise InputError(f"The arrays in {folder} are not those of a run: {error}") from None
    if dataset.digest() != record.data_digest:
        raise InputError(f"{folder / DATA} is not the data that {RUN} describes.")
    return Inputs(record, dataset, founders)
