"""What a run is after: a fitness to maximise, within hard budgets."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from fitness.expression import NAMED_FITNESS, Expression, Term, TermError, as_expression, term
from fitness.parsing import parse
from hardware.arrays import Floats
from hardware.errors import InputError, listed, unknown
from hardware.measurements import Measurements

OVER_BUDGET = -1e200
"""Scores at or below this belong to designs that break a budget or have no fitness."""


@dataclass(frozen=True)
class Goal:
    """A fitness and the most that each of some terms may be."""

    fitness: Expression
    budgets: tuple[tuple[Term, float], ...] = ()

    def score(self, measurements: Measurements) -> Floats:
        """Return the fitness of designs within budget. The others rank below, by their excess, and NaN last."""
        with np.errstate(all="ignore"):
            fitness = self.fitness.value(measurements) + np.zeros(len(measurements["accuracy"]))
            score = np.where(np.isfinite(fitness), np.maximum(fitness, OVER_BUDGET / 2), -np.inf)
            if not self.budgets:
                return score
            excess = sum(np.maximum(own.value(measurements) - most, 0) / (abs(most) or 1) for own, most in self.budgets)
            return np.where(excess == 0, score, np.fmax(np.minimum(score, OVER_BUDGET * (1 + excess)), -np.inf))

    def no_number(self, measurements: Measurements) -> TermError:
        """Describe why no design has a score."""
        with np.errstate(all="ignore"):
            culprits = [name for name, own in self.terms().items() if not np.isfinite(own.value(measurements)).all()]
        cause = f"The term {listed(culprits)}" if culprits else f"The fitness '{self.fitness}'"
        return TermError(f"{cause} is NaN or infinite for every design, so there is nothing to select.")

    def terms(self) -> dict[str, Term]:
        """Return the terms in use, by name."""
        return {own.name: own for own in (*self.fitness.terms(), *(own for own, _ in self.budgets))}

    def limits(self) -> dict[str, float]:
        """Return the budgets by name."""
        return {own.name: most for own, most in self.budgets}

    @property
    def balanced(self) -> bool:
        """Whether a local search should weigh all classes alike."""
        return "balanced_accuracy" in self.terms()

    def own_terms(self) -> dict[str, Term]:
        """Return the terms that a user wrote."""
        return {name: own for name, own in self.terms().items() if own.function}


def make_goal(
    fitness: object, budgets: Mapping[str, float], measured: Iterable[str], own_terms: Iterable[object] = ()
) -> Goal:
    """Check a fitness, given as text, an expression or a function, against the `measured` terms of the hardware."""
    terms = {name: Term(name) for name in measured}
    terms |= {name: Term(name) for name, costs in NAMED_FITNESS.items() if terms.keys() >= set(costs)}
    expression = None if isinstance(fitness, str) else as_expression(fitness)
    given = [own if isinstance(own, Term) else _function_term(own) for own in own_terms]
    for own in (*given, *(expression.terms() if expression else ())):
        if own.function is None and own.name not in terms:
            raise unknown("term", own.name, terms)
        if terms.setdefault(own.name, own) != own:
            raise InputError(f"Two terms are called {own.name!r}. Rename yours: ec.term(function, name=...).")
    for name in budgets:
        if name not in terms:
            raise unknown("term for a budget", name, terms)
    limits = tuple((terms[name], most) for name, most in sorted(budgets.items()))
    return Goal(expression or parse(str(fitness), terms), limits)


def _function_term(function: object) -> Term:
    if not callable(function):
        raise InputError(f"`terms` holds functions or terms made by ec.term, not {function!r}.")
    return term(function)
