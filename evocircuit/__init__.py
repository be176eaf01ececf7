"""Design neuromorphic hardware by evolution.

import evocircuit as ec

result = ec.evolve("sensors.csv", target="state", max={"area_mm2": 150})
result.best.predict(rows)
"""

import pkgutil
from typing import TYPE_CHECKING, Any

from evocircuit.shadowing import check_imports

if TYPE_CHECKING:
    from fitness.expression import TermError, term, terms
    from hardware.errors import EvocircuitError, InputError
    from runs.comparing.comparison import Comparison
    from runs.comparing.launch import compare
    from runs.design import Design
    from runs.estimator import CircuitClassifier
    from runs.launch import evolve
    from runs.neat_genome import CircuitGenome
    from runs.report import plots
    from runs.result import Result
    from runs.resuming import resume

__all__ = [
    "CircuitClassifier",
    "CircuitGenome",
    "Comparison",
    "Design",
    "EvocircuitError",
    "InputError",
    "Result",
    "TermError",
    "compare",
    "evolve",
    "plots",
    "resume",
    "term",
    "terms",
]

# Names load on first use, so that `evocircuit --help` does not wait for numba and pandas.
_HOMES = {
    "CircuitClassifier": "runs.estimator:CircuitClassifier",
    "CircuitGenome": "runs.neat_genome:CircuitGenome",
    "Comparison": "runs.comparing.comparison:Comparison",
    "Design": "runs.design:Design",
    "EvocircuitError": "hardware.errors:EvocircuitError",
    "InputError": "hardware.errors:InputError",
    "Result": "runs.result:Result",
    "TermError": "fitness.expression:TermError",
    "compare": "runs.comparing.launch:compare",
    "evolve": "runs.launch:evolve",
    "plots": "runs.report.plots",
    "resume": "runs.resuming:resume",
    "term": "fitness.expression:term",
    "terms": "fitness.expression:terms",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evocircuit' has no attribute {name!r}")
    return pkgutil.resolve_name(_HOMES[name])


def __dir__() -> list[str]:
    return __all__


check_imports()
