"""Pack a problem, with the user's own terms, for workers that do not have the user's files."""

import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import cloudpickle

from evo.problem import Problem
from hardware.errors import InputError

_OURS = ("evocircuit", "runs", "evo", "fitness", "genomes", "hardware")


def packed(problem: Problem) -> bytes:
    """Return the problem as bytes. A term that cannot travel is refused by name."""
    own_terms = problem.goal.own_terms()
    with _by_value(_users_modules() if own_terms else []):
        for name, term in own_terms.items():
            try:
                cloudpickle.dumps(term)
            except Exception as error:  # noqa: BLE001 (pickling runs the user's code)
                raise InputError(f"The term {name!r} cannot be sent to Ray workers: {error}") from None
        return bytes(cloudpickle.dumps(problem))


def _users_modules() -> list[ModuleType]:
    """Return the imported modules that are Python files outside any installation."""
    installed = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
    found = []
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        if not file or not file.endswith(".py") or name != module.__name__ or name.partition(".")[0] in _OURS:
            continue
        if not file.startswith(installed) and "site-packages" not in Path(file).parts:
            found.append(module)
    return found


@contextmanager
def _by_value(modules: list[ModuleType]) -> Iterator[None]:
    added = [module for module in modules if module.__name__ not in cloudpickle.list_registry_pickle_by_value()]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)
