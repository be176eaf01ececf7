"""Our packages have common names, which a user's own file can hide. Say so, in place of a baffling import error."""

import importlib.util
from pathlib import Path

_PACKAGES = ("evo", "fitness", "genomes", "hardware", "runs")


def check_imports() -> None:
    """Raise an `ImportError` that names the file which hides one of our packages."""
    root = Path(__file__).resolve().parent.parent
    for name in _PACKAGES:
        spec = importlib.util.find_spec(name)
        found = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
        if found and Path(found).resolve() != root / name / "__init__.py":
            raise ImportError(f"{found} hides evocircuit's own package {name!r}. Rename it, say to my_{name}.")
