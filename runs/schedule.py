"""Keep workers busy with the steps of all islands.

A round takes every island to the same generation. An island that is done may run one round ahead of the slowest,
so workers rarely wait for each other, and the driver's own work overlaps theirs.
"""

import time
from collections import defaultdict
from collections.abc import Sequence

from evo.archipelago import arrivals, common_log, next_stop
from evo.island import Island, Step
from evo.problem import Problem
from hardware.arrays import Floats
from runs.workers.pool import Job, Workers

_ROUND_S, _ROUND_S_PER_ISLAND = 1.0, 0.005  # short enough to stop promptly, long enough to spare the driver


class Schedule:
    """Rounds up to generation `last`. Their length follows the clock, which has no bearing on the result."""

    def __init__(
        self, problem: Problem, workers: Workers, islands: Sequence[Island], last: float, one_by_one: bool
    ) -> None:
        self.settled, self._growth = islands, 1 if one_by_one else 4
        self._problem, self._workers, self._last = problem, workers, last
        self._ends: dict[int, int] = {}  # of the rounds under way, by their start
        self._done: dict[int, dict[int, Step]] = defaultdict(dict)  # by their end, then by island
        self._stride, self._settled_at = 1, time.monotonic()
        for island in islands:
            self._dispatch(island)

    def poll(self, timeout: float) -> Floats | None:
        """Wait for one step. If that completes a round, update `settled` and return the round's log."""
        start = self.settled[0].generation
        end = self._ends[start]
        if len(self._done[end]) < len(self.settled) and (step := self._workers.collect(timeout)):
            self._done[step.island.generation][step.island.index] = step
            if step.island.generation == end:
                self._dispatch(step.island)
        if len(self._done[end]) < len(self.settled):
            return None
        steps = [step for _, step in sorted(self._done.pop(end).items())]
        self.settled = [step.island for step in steps]
        del self._ends[start]
        took, self._settled_at = time.monotonic() - self._settled_at, time.monotonic()
        wanted_s = max(_ROUND_S, _ROUND_S_PER_ISLAND * len(steps))
        self._stride = max(min(int((end - start) * wanted_s / max(took, 1e-6)), self._growth * self._stride), 1)
        for step in self._done[self._ends[end]].values() if end in self._ends else ():
            self._dispatch(step.island)
        return common_log([step.log for step in steps])

    def _dispatch(self, island: Island) -> None:
        start = island.generation
        if start < self._last:
            end = self._ends.setdefault(
                start, int(min(start + self._stride, next_stop(self._problem, start), self._last))
            )
            self._workers.submit(Job(island, end, arrivals(self._problem, self.settled, island)))
