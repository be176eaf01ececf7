"""Workers that are threads of this process. The kernels release the GIL."""

import queue
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from evo.archipelago import warm_up
from evo.island import Step, advance
from evo.problem import Problem
from runs.workers.pool import Job, Workers, note_idle, usable_cpus


class _Threads:
    def __init__(self, problem: Problem, executor: ThreadPoolExecutor) -> None:
        self._problem, self._executor = problem, executor
        self._finished: queue.SimpleQueue[Future[Step]] = queue.SimpleQueue()
        self.closing = threading.Event()

    def submit(self, job: Job) -> None:
        self._executor.submit(advance, self._problem, *job, self.closing.is_set).add_done_callback(self._finished.put)

    def collect(self, timeout: float) -> Step | None:
        try:
            return self._finished.get(timeout=timeout).result()
        except queue.Empty:
            return None


@contextmanager
def thread_workers(problem: Problem, count: int | None) -> Iterator[Workers]:
    """Start threads. Steps that are under way when the block ends stop after their current generation."""
    islands = problem.settings.islands
    note_idle(count or 1, islands)
    warm_up(problem)
    with ThreadPoolExecutor(min(count or usable_cpus(), islands), "evocircuit") as executor:
        threads = _Threads(problem, executor)
        try:
            yield threads
        finally:
            threads.closing.set()
