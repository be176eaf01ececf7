"""Design neuromorphic hardware by evolution.

import evocircuit as ec

result = ec.evolve("sensors.csv", target="state", max={"area_mm2": 150})
result.best.predict(rows)
"""

import importlib
from typing import TYPE_CHECKING, Any

from evocircuit.shadowing import check_imports

if TYPE_CHECKING:
    from fitness.expression import TermError, term, terms
    from hardware.errors import EvocircuitError, InputError
    from runs.design import Design
    from runs.launch import evolve
    from runs.result import Result
    from runs.resuming import resume

__all__ = ["Design", "EvocircuitError", "InputError", "Result", "TermError", "evolve", "resume", "term", "terms"]

# Names load on first use, so that `evocircuit --help` does not wait for numba and pandas.
_HOMES = {
    "Design": "runs.design",
    "EvocircuitError": "hardware.errors",
    "InputError": "hardware.errors",
    "Result": "runs.result",
    "TermError": "fitness.expression",
    "evolve": "runs.launch",
    "resume": "runs.resuming",
    "term": "fitness.expression",
    "terms": "fitness.expression",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evocircuit' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__


check_imports()
