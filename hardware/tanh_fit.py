"""Refit the fraction that stands in for tanh in `lanes`: python -m hardware.tanh_fit"""

import sys

import numpy as np
from numpy.polynomial.polynomial import polyval, polyvander

from hardware.arrays import Floats

LIMIT = 8.0
"""Past it, tanh is 1 to within 3e-7."""


def fit() -> tuple[Floats, Floats]:
    """Return P and Q, lowest power first, such that x·P(x²)/Q(x²) has the least relative error at its worst.

    This is Lawson's method: least squares, again and again, with more weight wherever the error stays large.
    """
    x = LIMIT * np.sin(np.linspace(1e-3, np.pi / 2, 4000))
    exact, powers = np.tanh(x), polyvander(x * x, 4)
    terms = np.hstack([(x / exact)[:, None] * powers[:, :4], -powers[:, 1:]])
    weight, below = np.ones_like(x), np.ones_like(x)
    for _ in range(200):
        scale = np.sqrt(weight) / below
        found = np.linalg.lstsq(terms * scale[:, None], scale)[0]
        p, q = found[:4], np.append(1, found[4:])
        below = polyval(x * x, q)
        weight *= np.abs(x * polyval(x * x, p) / below / exact - 1) + 1e-12
        weight /= weight.mean()
    return p / p[-1], q / p[-1]


if __name__ == "__main__":
    for coefficients in fit():
        sys.stdout.write(" ".join(f"{own:.9g}" for own in coefficients) + "\n")
