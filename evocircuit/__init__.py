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
    from runs.launch import evolve, train
    from runs.neat_genome import CircuitGenome
    from runs.process_fitting import fit_process, sample_process
    from runs.report import plots
    from runs.result import Result
    from runs.resuming import resume
    from runs.splitting.launch import split
    from runs.splitting.result import SplitResult

__all__ = [
    "CircuitClassifier",
    "CircuitGenome",
    "Comparison",
    "Design",
    "EvocircuitError",
    "InputError",
    "Result",
    "SplitResult",
    "TermError",
    "compare",
    "evolve",
    "fit_process",
    "plots",
    "resume",
    "sample_process",
    "split",
    "term",
    "terms",
    "train",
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
    "SplitResult": "runs.splitting.result:SplitResult",
    "TermError": "fitness.expression:TermError",
    "compare": "runs.comparing.launch:compare",
    "evolve": "runs.launch:evolve",
    "fit_process": "runs.process_fitting:fit_process",
    "plots": "runs.report.plots",
    "resume": "runs.resuming:resume",
    "sample_process": "runs.process_fitting:sample_process",
    "split": "runs.splitting.launch:split",
    "term": "fitness.expression:term",
    "terms": "fitness.expression:terms",
    "train": "runs.launch:train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evocircuit' has no attribute {name!r}")
    return pkgutil.resolve_name(_HOMES[name])


def __dir__() -> list[str]:
    return __all__


check_imports()
