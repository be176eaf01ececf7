"""Fitness as arithmetic on terms, built with Python's operators."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from hardware.arrays import Floats
from hardware.errors import EvocircuitError, InputError, unknown
from hardware.measurements import Measurements

MAX_DEPTH = 100
OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
}
FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.absolute,
    "sqrt": np.sqrt,
    "log": np.log,
    "exp": np.exp,
    "min": np.minimum,
    "max": np.maximum,
}
ALPHA = 1e-7
NAMED_FITNESS = {
    "A": (),
    "AS": ("neurons", "synapses"),
    "AE": ("energy_uj",),
    "ASE": ("neurons", "synapses", "energy_uj"),
}
"""Those of Schuman et al.: accuracy, less `ALPHA` times the sum of these terms."""
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "**": 4}


class TermError(EvocircuitError):
    """A user's term raised, or returned something other than a number per design."""


class Measured:
    """What a user's term gets: a read-only array per measurement, with an entry or a row per design."""

    def __init__(self, measurements: Measurements) -> None:
        self._measurements = measurements

    def __getattr__(self, name: str) -> Floats:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._measurements:
            raise AttributeError(str(unknown("measurement", name, self._measurements)))
        view = self._measurements[name].view()
        view.flags.writeable = False
        return view

    def __dir__(self) -> list[str]:
        return list(self._measurements)


def _operator(symbol: str, swapped: bool = False) -> Callable[["Expression", Any], "Expression"]:
    def apply(self: "Expression", other: Any) -> "Expression":
        operands = (self, as_expression(other))
        return Operation(symbol, operands[::-1] if swapped else operands)

    return apply


class Expression:
    """A fitness, or a part of one. `str` gives text that parses back to it."""

    __array_ufunc__ = None  # so that numpy numbers on the left defer to the operators here
    depth = 1

    __add__, __radd__ = _operator("+"), _operator("+", swapped=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", swapped=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", swapped=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", swapped=True)
    __pow__, __rpow__ = _operator("**"), _operator("**", swapped=True)

    def __neg__(self) -> "Expression":
        return Number(-1.0) * self

    def __repr__(self) -> str:
        return str(self)

    def value(self, measurements: Measurements) -> Floats | float:
        """Return the value for each design."""
        raise NotImplementedError

    def terms(self) -> Iterator["Term"]:
        """Yield the terms that the value depends on."""
        yield from ()


@dataclass(frozen=True, repr=False)
class Number(Expression):
    """A constant."""

    number: float

    def value(self, measurements: Measurements) -> float:
        return self.number

    def __str__(self) -> str:
        text = repr(self.number).removesuffix(".0")
        return f"({text})" if self.number < 0 else text


@dataclass(frozen=True, repr=False)
class Term(Expression):
    """A measurement by its name, or a user's `function` of the measurements."""

    name: str
    function: Callable[[Measured], Any] | None = None

    def value(self, measurements: Measurements) -> Floats:
        if self.function is None and self.name in NAMED_FITNESS:
            return measurements["accuracy"] - ALPHA * sum(measurements[name] for name in NAMED_FITNESS[self.name])
        if self.function is None:
            return measurements[self.name]
        designs = len(measurements["accuracy"])
        try:
            values = np.asarray(self.function(Measured(measurements)), float)
        except Exception as error:
            raise TermError(f"The term {self.name!r} raised {type(error).__name__}: {error}") from error
        if values.shape not in ((), (designs,)):
            raise TermError(f"The term {self.name!r} returned shape {values.shape}; expected one number per design.")
        return np.broadcast_to(values, designs)

    def terms(self) -> Iterator["Term"]:
        yield self

    def __str__(self) -> str:
        return self.name


class Operation(Expression):
    """One of `OPERATORS` or `FUNCTIONS`, applied."""

    def __init__(self, name: str, operands: tuple[Expression, ...]) -> None:
        self.name, self.operands = name, operands
        self.depth = 1 + max(operand.depth for operand in operands)
        if self.depth > MAX_DEPTH:
            raise InputError(f"The fitness is nested more than {MAX_DEPTH} operations deep.")

    def value(self, measurements: Measurements) -> Floats:
        apply = OPERATORS.get(self.name) or FUNCTIONS[self.name]
        values: Floats = apply(*(operand.value(measurements) for operand in self.operands))
        return values

    def terms(self) -> Iterator[Term]:
        for operand in self.operands:
            yield from operand.terms()

    def __str__(self) -> str:
        if self.name in FUNCTIONS:
            return f"{self.name}({', '.join(map(str, self.operands))})"
        binding, (left, right) = _BINDING[self.name], self.operands
        gap = " " if binding == 1 else ""
        return f"{_bracketed(left, binding + (self.name == '**'))}{gap}{self.name}{gap}{_bracketed(right, binding + 1)}"


def _bracketed(operand: Expression, binding: int) -> str:
    loose = isinstance(operand, Operation) and _BINDING.get(operand.name, binding) < binding
    return f"({operand})" if loose else str(operand)


def term(function: Callable[[Measured], Any], name: str | None = None) -> Term:
    """Make a term of a function that takes the measurements of many designs and returns a number for each."""
    name = name or getattr(function, "__name__", type(function).__name__).replace("<lambda>", "custom")
    if not name.isidentifier():
        raise InputError(f"A term's name must be a Python identifier, not {name!r}.")
    return Term(name, function)


def as_expression(value: object) -> Expression:
    """Accept an expression, a finite number or a plain function."""
    if isinstance(value, Expression):
        return value
    if isinstance(value, Real) and math.isfinite(value):
        return Number(float(value))
    if callable(value):
        return term(value)
    raise InputError(f"A fitness is made of terms, finite numbers and functions, not {value!r}.")


class _Terms:
    """The built-in terms as attributes: `terms.accuracy - 0.0002 * terms.area_mm2`. A run checks the names."""

    def __getattr__(self, name: str) -> Term:
        if name.startswith("_"):
            raise AttributeError(name)
        return Term(name)


terms = _Terms()
