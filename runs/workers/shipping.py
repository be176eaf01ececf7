"""Pack a problem, with the user's own terms, for workers that do not have the user's files."""

import site
import sys
import sysconfig
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType

import cloudpickle

from evo.problem import Problem
from fitness.goal import Goal
from hardware.errors import InputError

_OURS = ("evocircuit", "runs", "evo", "fitness", "genomes", "hardware")
_REGISTRY = threading.Lock()  # cloudpickle has one for the whole process


def packed(problem: Problem) -> bytes:
    """Return the problem as bytes."""
    with _by_value(problem.goal):
        return bytes(cloudpickle.dumps(problem))


def check_travel(goal: Goal) -> None:
    """Refuse, by name, a term that cannot be packed."""
    with _by_value(goal):
        for name, term in goal.own_terms().items():
            try:
                cloudpickle.dumps(term)
            except Exception as error:  # noqa: BLE001 (pickling runs the user's code)
                raise InputError(f"The term {name!r} cannot be sent to Ray workers: {error}") from None


def _users_modules() -> list[ModuleType]:
    """Return the imported modules that are Python files outside any installation."""
    installed = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
    found = []
    for name, module in sys.modules.copy().items():
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        if not file or not file.endswith(".py") or name != module.__name__ or name.partition(".")[0] in _OURS:
            continue
        if not file.startswith(installed) and "site-packages" not in Path(file).parts:
            found.append(module)
    return found


@contextmanager
def _by_value(goal: Goal) -> Iterator[None]:
    with _REGISTRY, ExitStack() as stack:
        for module in _users_modules() if goal.own_terms() else ():
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield
