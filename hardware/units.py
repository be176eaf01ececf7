"""Terms carry their unit in their name. This spells them out for people."""

_UNITS = {"mm2": "mm²", "uw": "µW", "nj": "nJ", "uj": "µJ", "days": "days"}
_NAMES = {"paper_energy": "energy in the paper's accounting", "energy_uj": "energy over the training rows"}


def name_and_unit(term: str) -> tuple[str, str]:
    """Return, say, ("area", "mm²") for `area_mm2`."""
    stem, _, suffix = term.rpartition("_")
    name, unit = (stem, _UNITS[suffix]) if suffix in _UNITS else (term, "")
    return _NAMES.get(term, _NAMES.get(name, name.replace("_", " "))), unit


def quantity(term: str, value: float) -> str:
    """Return, say, "area 90.3 mm²"."""
    name, unit = name_and_unit(term)
    return f"{name} {number(value)} {unit}".rstrip()


def number(value: float) -> str:
    """Return four digits, or all before the point."""
    return f"{value:.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def axis_label(term: str) -> str:
    """Return, say, "area (mm²)"."""
    name, unit = name_and_unit(term)
    return f"{name} ({unit})" if unit else name


def ohms(value: float) -> str:
    """Return a resistance to three digits, say "219k"."""
    value = float(f"{value:.3g}")
    scale, prefix = next((own for own in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if value >= own[0]), (1, ""))
    return f"{value / scale:.3g}{prefix}"
