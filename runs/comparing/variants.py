"""The variants of a comparison: each fitness function under each combination of the swept values."""

import itertools
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from fitness.expression import Expression, as_expression
from fitness.goal import Goal
from hardware.errors import InputError, listed, unknown
from runs.launch import settle
from runs.settings import Execution, Settings, overlay, resolve

MAX_RUNS = 100_000


class Variant(NamedTuple):
    """One way to run, short of its seed."""

    name: str
    labels: dict[str, Any]  # its cells in runs.csv
    settings: Settings
    goal: Goal


def make_variants(
    fitness: object, sweep: Mapping[str, Iterable[Any]], terms: Iterable[object], given: Mapping[str, Any]
) -> list[Variant]:
    """A key of `sweep` is a setting, an entry of a table such as `max.area_mm2`, or a weight that a fitness names."""
    functions, terms, known = _by_name(fitness), list(terms), resolve(given).flat()
    swept = {key: _values(key, values) for key, values in sweep.items()}
    for key in swept:
        if key in ("seed", "fitness", *Execution.model_fields):
            raise InputError(f"The setting {key!r} cannot be swept.")
        named = any(re.search(rf"\b{re.escape(key)}\b", str(own or given.get("fitness"))) for own in functions.values())
        if key.partition(".")[0] not in known and not named:
            raise unknown("setting or weight to sweep", key, known)
    if len(functions) * np.prod([len(values) for values in swept.values()], dtype=float) > MAX_RUNS:
        raise InputError(f"A comparison can have at most {MAX_RUNS:,} runs.")
    variants = []
    for (name, function), values in itertools.product(functions.items(), itertools.product(*swept.values())):
        own, labels, text = dict(given), dict(zip(swept, values, strict=True)), function
        for key, value in labels.items():
            table, dot, entry = key.partition(".")
            if table in known:
                own = overlay(own, {table: {entry: value} if dot else value})
            elif type(value) not in (int, float):
                raise InputError(f"The weight {key!r} takes numbers, not {value!r}.")
            elif (text := text or given.get("fitness")) is not None:
                text = re.sub(rf"\b{re.escape(key)}\b", f"({value!r})", str(text))
        within = [term for term in function.terms() if term.function] if isinstance(function, Expression) else []
        settings, goal = settle(own, text, [*terms, *within])
        title = [name] * (len(functions) > 1 or not labels) + [f"{key}={value}" for key, value in labels.items()]
        variants.append(Variant(", ".join(title), {"fitness": name, **labels}, settings, goal))
    return variants


def _by_name(fitness: Any) -> dict[str, Expression | str | None]:
    if fitness is None:
        return {"default": None}
    if isinstance(fitness, str) or not isinstance(fitness, Iterable):
        fitness = [fitness]
    given = fitness.values() if isinstance(fitness, Mapping) else fitness
    functions = [own if isinstance(own, str) else as_expression(own) for own in given]
    names = [str(name) for name in (fitness if isinstance(fitness, Mapping) else functions)]
    if not names or len(set(names)) < len(names):
        raise InputError(f"A comparison needs fitness functions whose names differ, not [{listed(names)}].")
    return dict(zip(names, functions, strict=True))


def _values(key: str, given: Any) -> list[Any]:
    several = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    values = [own.item() if isinstance(own, np.generic) else own for own in (given if several else [given])]
    if not values or len({str(own) for own in values}) < len(values):
        raise InputError(f"The sweep of {key!r} needs values that differ, not [{listed(values)}].")
    return values
