"""Workers that are threads of this process. The kernels release the GIL."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

from evo.archipelago import warm_up
from evo.island import advance
from evo.problem import Problem
from runs.workers.pool import Submit


class Threads(ThreadPoolExecutor):
    """See `Pool`. A step that is cancelled stops after its current generation."""

    def __init__(self, size: int) -> None:
        super().__init__(size, "evocircuit")
        self.size = size

    @contextmanager
    def serve(self, problem: Problem, cancelled: threading.Event) -> Iterator[Submit]:
        warm_up(problem)
        problem = replace(problem, pointless=cancelled.is_set)
        yield lambda job: self.submit(advance, problem, *job, cancelled.is_set)
