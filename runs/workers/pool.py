"""The one interface behind which threads and Ray actors do the same work."""

import logging
import os
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple, Protocol

from evo.island import Island, Step
from evo.problem import Problem
from genomes.genes import Genomes

log = logging.getLogger("evocircuit")


class Job(NamedTuple):
    """The arguments of `advance`, after the problem."""

    island: Island
    until: int
    arrivals: Genomes | None


Submit = Callable[[Job], Future[Step]]


class Pool(Protocol):
    """Workers that any number of runs can share, each from its own thread."""

    size: int

    def serve(self, problem: Problem, cancelled: threading.Event) -> AbstractContextManager[Submit]:
        """Take jobs of a problem within the block, which begins once its kernels are ready."""


class Workers:
    """One run's use of a pool."""

    def __init__(self, submit: Submit) -> None:
        self._submit = submit
        self._finished: queue.SimpleQueue[Future[Step]] = queue.SimpleQueue()

    def submit(self, job: Job) -> None:
        """Queue a job."""
        self._submit(job).add_done_callback(self._finished.put)

    def collect(self, timeout: float) -> Step | None:
        """Return a finished step, or None if there is none within `timeout` seconds. Raises what a job raised."""
        try:
            return self._finished.get(timeout=timeout).result()
        except queue.Empty:
            return None


@contextmanager
def workers_of(pool: Pool, problem: Problem) -> Iterator[Workers]:
    """Jobs that are left when the block ends are dropped."""
    cancelled = threading.Event()
    with pool.serve(problem, cancelled) as submit:
        try:
            yield Workers(submit)
        finally:
            cancelled.set()


def usable_cpus() -> int:
    """Return the CPUs that this process may use, under affinity, a container's quota and Slurm."""
    import joblib  # noqa: PLC0415 (slow to import)

    granted = os.environ.get("SLURM_CPUS_PER_TASK", "")
    cpus = int(joblib.cpu_count())
    return max(min(cpus, int(granted)), 1) if granted.isdigit() else cpus


def note_idle(workers: int, islands: int) -> None:
    """Tell the user if there are more workers than islands."""
    if workers > islands:
        log.warning(
            "%d of %d workers would sit idle, because each of the %d island(s) keeps one busy. "
            "A new run with --islands %d uses them all.",
            *(workers - islands, workers, islands, workers),
        )
