"""The errors that a user can act on, as opposed to faults in this program."""

import difflib
from collections.abc import Iterable


class EvocircuitError(Exception):
    """A failure whose message says all that the user needs."""


class InputError(EvocircuitError, ValueError):
    """Data, a setting or a file that cannot be used as given."""


def unknown(what: str, name: object, known: Iterable[object]) -> InputError:
    """Describe a name that does not exist, with the nearest one that does."""
    names = [str(entry) for entry in known]
    by_lower_case = {entry.lower(): entry for entry in names}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1)
    hint = f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
    return InputError(f"Unknown {what} {name!r}.{hint} Choose from: {listed(names, most=30)}.")


def listed(names: Iterable[object], most: int = 8) -> str:
    """Join names for a message, cutting a long list short."""
    shown = [repr(str(name)) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")
