"""Numbers as people write them: decimal commas, grouped thousands, currency and percent signs."""

import re
from collections.abc import Iterable

import numpy as np

MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "--", "<na>"])

_DECORATION = re.compile(r"[$€£¥%'’]|(?<=\d)\s(?=\d{3}\b)|^\s+|\s+$")
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_FORMS = {
    mark: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:\{group}\d{{3}})+|\d+)(?:\{mark}\d*)?|\{mark}\d+){_EXPONENT}", re.ASCII
    )
    for mark, group in (".,", ",.")
}


def readings(cell: str) -> dict[str, float]:
    """Return the number that a cell means under each decimal mark with which it can be read."""
    bare = _DECORATION.sub("", cell).strip().replace("\N{MINUS SIGN}", "-")
    if bare.casefold().lstrip("+-") in ("inf", "infinity"):
        return dict.fromkeys(_FORMS, np.inf)
    return {
        mark: float(bare.replace(",."[mark == ","], "").replace(",", "."))
        for mark, form in _FORMS.items()
        if form.fullmatch(bare)
    }


def is_number(cell: str) -> bool:
    """Tell whether a cell can be read as a number."""
    return bool(readings(cell))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark, if some cells can be read only with it and none only with the other."""
    marks = {next(iter(found)) for found in map(readings, cells) if len(found) == 1}
    return marks.pop() if len(marks) == 1 else None


def inert(text: str) -> str:
    """Return a cell that a spreadsheet shows as text, where it would otherwise run it as a formula."""
    return f"'{text}" if len(text) > 1 and text[0] in "=+-@\t\r" and not is_number(text) and text.strip("+-") else text
