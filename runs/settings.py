"""All settings of a run. Users see one flat list of keys; each belongs to one of the records here."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from evo.family import family_class
from evo.settings import SearchSettings
from hardware.design import family_names
from hardware.errors import InputError, listed, unknown
from hardware.strict import Strict
from runs.data.settings import DataSettings

_ISLANDS_PER_INTERVAL = 100


class Task(Strict):
    """What to design."""

    hardware: str = Field("printed", description="The hardware family")
    preset: str = Field("default", description="A named set of defaults")
    fitness: str = Field(description="The expression to maximise")
    max: dict[str, Annotated[float, Field(allow_inf_nan=True, ge=-1e300)]] = Field(
        {}, description="Hard budgets, by term"
    )


class Limits(Strict):
    """When to stop. These may change when a run is resumed."""

    generations: int | None = Field(None, ge=1, description="Run exactly this many generations in all")
    time: float | None = Field(None, gt=0, description="Search for this many seconds")


class Execution(Strict):
    """Where to run. These never change the result."""

    workers: int | None = Field(None, ge=1, description="Threads or Ray actors; by default all that can be used")
    ray: str | None = Field(None, description="`local`, `auto` or HOST:PORT; by default threads do the work")
    ray_wait: float = Field(60, gt=0, description="Seconds to wait for a cluster to answer or to have a free CPU")
    checkpoint_every: float = Field(30, ge=0, description="Seconds between checkpoints")
    report: bool = Field(True, description="Write report.html at the end")


@dataclass(frozen=True)
class Settings:
    """Checked and complete settings."""

    task: Task
    data: DataSettings
    search: SearchSettings
    hardware: Strict
    limits: Limits
    execution: Execution

    def flat(self) -> dict[str, Any]:
        """Return the settings by key, as `resolve` takes them."""
        return {key: value for record in vars(self).values() for key, value in record.model_dump().items()}


def resolve(given: Mapping[str, Any]) -> Settings:
    """Lay the given settings over their preset and check them."""
    family = family_class(given.get("hardware", "printed"))
    records = (Task, DataSettings, SearchSettings, family.Settings, Limits, Execution)
    known = [key for record in records for key in record.model_fields]
    if strange := [key for key in given if key not in known]:
        if owners := [name for name in family_names() if strange[0] in family_class(name).Settings.model_fields]:
            raise InputError(f"The setting {strange[0]!r} is only for {listed(owners)} hardware.")
        raise unknown("setting", strange[0], known)
    if (name := given.get("preset", "default")) not in list(family.presets):
        raise unknown("preset", name, family.presets)
    preset = family.presets[name]
    values = {**preset, **given}

    def checked(record: Any) -> Any:
        return record.checked({key: value for key, value in values.items() if key in record.model_fields})

    hardware = checked(family.Settings)
    values |= {key: value(hardware) for key, value in preset.items() if callable(value) and key not in given}
    budgets = {**preset.get("max", {}), **checked(Task).max}
    values["max"] = {term: most for term, most in budgets.items() if most != math.inf}
    values |= _sizes(preset, given)
    return Settings(*(checked(record) for record in records))


def restore(stored: Mapping[str, Any]) -> Settings:
    """Return the settings of an earlier run, in which a budget that is absent had been lifted."""
    preset = family_class(stored.get("hardware", "printed")).presets.get(stored.get("preset", "default"), {})
    return resolve({**stored, "max": dict.fromkeys(preset.get("max", {}), math.inf) | stored.get("max", {})})


def _sizes(preset: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, int]:
    """Fit the preset to a given number of islands or genomes.

    More islands bring their own genomes, and take longer steps so that one driver can serve them all.
    """
    usual = SearchSettings.checked({key: value for key, value in preset.items() if key in SearchSettings.model_fields})
    population, islands, fitted = given.get("population"), given.get("islands"), {}
    if isinstance(islands, int) and islands > 0:
        fitted["population"] = islands * usual.island_size(0)
        fitted["migrate_every"] = usual.migrate_every * math.ceil(islands / _ISLANDS_PER_INTERVAL)
    elif isinstance(population, int):
        fitted["islands"] = max(min(usual.islands, population // 4), 1)
    return {key: value for key, value in fitted.items() if key not in given}


def overlay(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Return settings with others laid over them. Tables such as `max` merge, and None leaves a key as it is."""
    merged = dict(below)
    for key, value in above.items():
        if value is not None:
            both_tables = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
            merged[key] = {**merged[key], **value} if both_tables else value
    return merged
