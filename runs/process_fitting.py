"""Make a process file from a lab's tables, as a recipe says."""

import json
import logging
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat

from hardware.errors import InputError, listed, unknown
from hardware.printed.curves import CIRCUITS, eta_count
from hardware.printed.fitting.aging import aging_law, fit_omegas
from hardware.printed.fitting.faults import fit_faults
from hardware.printed.fitting.network import fit_network, held_out_errors
from hardware.printed.fitting.support import fit_balls
from hardware.printed.fitting.sweeps import fit_sweeps
from hardware.printed.fitting.table import SpiceTable, spice_table
from hardware.printed.process_file import COMPONENT, Ohm, ProcessFile, builtin_file
from hardware.strict import Strict
from runs.config import read_config
from runs.data.cells import only_numbers, read_numbers
from runs.data.split import SPLITS, read_split
from runs.data.table import load_table
from runs.files import write_text

log = logging.getLogger("evocircuit")
_MOST_SAMPLES = 1 << 20


class _Circuit(Strict):
    table: str | None = None
    faults: str | None = None
    area_mm2: PositiveFloat
    output: str
    ranges: dict[str, tuple[PositiveFloat, PositiveFloat]] = Field(default={})
    units: int = Field(8, ge=1, le=32)
    tolerance_v: PositiveFloat = 0.03
    max_misfit_v: PositiveFloat = 0.05


class _Recipe(Strict):
    credit: str = ""
    min_ohm: Ohm
    max_ohm: Ohm
    resistor_area_mm2: PositiveFloat
    aging: str | None = None
    circuits: dict[str, _Circuit] = Field(min_length=1)


def fit_process(
    recipe: str | os.PathLike[str], out: str | os.PathLike[str], data: str | os.PathLike[str] | None = None
) -> pd.DataFrame:
    """Write a process file, and return each surrogate's error on designs that it was not fitted to.

    The recipe's tables are looked for in the folder `data`, by default the recipe's own.
    """
    asked, folder = _read_recipe(recipe), Path(recipe).parent if data is None else Path(data)
    if Path(out).suffix.lower() != ".json" or not Path(out).parent.is_dir():
        raise InputError(f"The process file needs a name that ends in .json, in a folder that exists; not {out}.")
    record: dict[str, Any] = {"format": 1, **asked.model_dump(exclude={"aging", "circuits"})}
    if asked.aging is None:
        log.warning("The recipe has no `aging` table, so the process gets the built-in aging law.")
    record["aging"] = _aging(folder / asked.aging) if asked.aging else builtin_file().aging.model_dump()
    record["circuits"], errors = {}, {}
    for name, table in {name: read_circuit(name, own, folder) for name, own in asked.circuits.items()}.items():
        log.info("Fitting %s to %d designs.", name, len(table.rows))
        own, network = asked.circuits[name], fit_network(table, asked.circuits[name].units)
        balls = fit_balls(table, network, table.components.resistors.index(own.output), own.tolerance_v)
        broken = None if own.faults is None else _numbers(folder / own.faults, lambda _: _etas(table.kind))  # noqa: B023
        tables = {**network._asdict(), "balls": balls, "faults": fit_faults(table, broken)}
        record["circuits"][name] = {"area_mm2": own.area_mm2, "output": own.output, "ranges": table.components.ranges}
        record["circuits"][name] |= {key: array.round(7).tolist() for key, array in tables.items()}
        errors[name] = held_out_errors(table, network, balls)
    ProcessFile.checked(record, "process entry")
    write_text(Path(out), json.dumps(record) + "\n")
    return pd.DataFrame.from_dict(errors, orient="index").rename_axis("circuit")


def sample_process(recipe: str | os.PathLike[str], circuit: str, count: int = 1024) -> pd.DataFrame:
    """Return component values to simulate: a Sobol sample of the logarithms of the recipe's `ranges`."""
    from scipy.stats import qmc  # noqa: PLC0415 (slow to import)

    circuits = _read_recipe(recipe).circuits
    if circuit not in circuits:
        raise unknown("circuit of the recipe", circuit, circuits)
    if not (ranges := circuits[circuit].ranges) or not 1 <= count <= _MOST_SAMPLES:
        raise InputError(
            f"A sample needs `ranges` for {circuit} in the recipe, and a count from 1 to {_MOST_SAMPLES:,}."
        )
    low, high = np.array(list(ranges.values())).T
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about counts that are no power of 2
        shares = qmc.Sobol(len(ranges), seed=0).random(count)
    return pd.DataFrame(low * (high / low) ** shares, columns=list(ranges)).map(lambda value: float(f"{value:.6g}"))


def _read_recipe(path: str | os.PathLike[str]) -> _Recipe:
    recipe = _Recipe.checked(read_config(path), "recipe key")
    for name in recipe.circuits.keys() - set(CIRCUITS):
        raise unknown("circuit", name, CIRCUITS)
    return recipe


def read_circuit(name: str, recipe: _Circuit, folder: Path) -> SpiceTable:
    """Read fitted curves, or fit raw sweeps."""
    if recipe.table is None:
        raise InputError(f"The recipe names no `table` for {name}.")
    kind = CIRCUITS.index(name)

    def wanted(names: list[str]) -> list[str]:
        measured = _etas(kind) if "eta1" in names else ["vin_v", "vout_v"]
        return [*filter(COMPONENT.fullmatch, names), *measured, "power_w"]

    rows = _numbers(folder / recipe.table, wanted)
    components = [name for name in rows.columns if COMPONENT.fullmatch(name)]
    if recipe.output not in (resistors := [own for own in components if own[0] == "r"]):
        raise unknown(f"output resistor of {name}", recipe.output, resistors)
    try:
        return spice_table(kind, rows if "eta1" in rows else fit_sweeps(kind, rows, components), recipe.max_misfit_v)
    except ValueError as error:
        raise InputError(f"{recipe.table}: {error}") from None


def _etas(kind: int) -> list[str]:
    return [f"eta{at + 1}" for at in range(eta_count(kind))]


def _aging(path: Path) -> dict[str, list[float]]:
    rows = _numbers(
        path, lambda names: ["omega1", "omega2"] if "omega1" in names else ["resistor", "day", "resistance_ohm"]
    )
    return aging_law(rows[["omega1", "omega2"]] if "omega1" in rows else fit_omegas(rows))


def _numbers(path: Path, wanted: Callable[[list[str]], list[str]]) -> pd.DataFrame:
    """Read the wanted columns of a table, whatever their letter case, and any that state a split."""
    try:
        table = load_table(path, lambda _: ())
        table.cells = table.cells.rename(columns=str.lower)
        if absent := [name for name in wanted(table.names) if table.names.count(name) != 1]:
            raise InputError(
                f"It needs exactly one column each called {listed(absent)}. It has {listed(table.names, 20)}."
            )
        found: dict[str, Any] = {}
        for name, column in table.cells[wanted(table.names)].items():
            found[str(name)] = (
                column.to_numpy() if name == "resistor" else only_numbers(table, column, *read_numbers(table, column))
            )
            if (missing := pd.isna(found[str(name)])).any():
                raise InputError(f"{table.where(column, missing)}: the value is missing.")
        for name in {"split", "power_split"} & set(table.names):
            found[name] = np.array(SPLITS)[read_split(table, table.cells[name])]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return pd.DataFrame(found)
