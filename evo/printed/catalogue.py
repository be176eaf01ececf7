"""Sizings to give a new circuit. Most of the SPICE designs switch too steeply to be useful; these rarely do."""

from typing import NamedTuple

import numpy as np

from hardware.arrays import Bools, Floats
from hardware.printed.curves import CIRCUITS, ETAS, curve
from hardware.printed.process import Parts
from hardware.printed.support import BALLS
from hardware.printed.surrogate import POWER, SIZES, characterise

_WORKING_V = np.linspace(-0.2, 1, 25)


class Entry(NamedTuple):
    """One sized circuit."""

    kind: int
    sizing: Floats
    eta: Floats


class Catalogue:
    """The centres of the backed region, `BALLS` for each kind of circuit."""

    def __init__(self, parts: Parts) -> None:
        self.sizing = np.ascontiguousarray(parts.balls[:, :SIZES].swapaxes(1, 2)).reshape(-1, SIZES)
        self.kind = np.arange(len(parts.balls)).repeat(BALLS)
        nominal = characterise(parts.surrogates, self.kind, self.sizing)
        self.eta, self.power_uw = nominal[:, :ETAS], 1e6 * nominal[:, POWER]
        curves = [curve(int(kind), tuple(eta), _WORKING_V) for kind, eta in zip(self.kind, self.eta, strict=True)]
        rise = np.abs(np.diff(curves))
        width = rise.sum(axis=1) ** 2 / np.maximum((rise**2).sum(axis=1), 1e-9)
        # Favour a large swing that is spread over many volts of input.
        worth = ((width * rise.sum(axis=1)) ** 6).reshape(-1, BALLS)
        self._odds = (worth / worth.sum(axis=1, keepdims=True)).ravel() * parts.available[self.kind]

    def draw(self, kind_odds: tuple[float, ...], allowed: Bools, rng: np.random.Generator) -> Entry | None:
        """Return one of the allowed entries, if there is any."""
        odds = (self._odds * allowed * np.take(kind_odds, self.kind)).cumsum()
        if not odds[-1]:
            return None
        at = odds.searchsorted(rng.random() * odds[-1], side="right")
        return Entry(int(self.kind[at]), self.sizing[at], self.eta[at])

    def of_kind(self, kind: int, rng: np.random.Generator) -> Entry:
        """Return any entry of a kind that the process has."""
        entry = self.draw(tuple(np.arange(len(CIRCUITS)) == kind), np.full(len(self.kind), True), rng)
        assert entry is not None
        return entry
