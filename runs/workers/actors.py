"""Workers that are Ray actors.

All actors are asked for at once. Those that do not fit wait in Ray's queue, where an autoscaler sees them, and
start when a node joins. A step is a pure function, so one that is lost with its actor is simply sent again.
"""

import pickle
import queue
import time
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from importlib import metadata
from typing import Any, Literal, NamedTuple

import ray
from ray.exceptions import RayError, RayTaskError

from evo.archipelago import warm_up
from evo.island import Step, advance
from evo.problem import Problem
from hardware.errors import EvocircuitError
from runs.workers.pool import Job, Workers, log, note_idle

_ATTEMPTS = 5


class IslandWorker:
    """The actor. Jobs and steps travel as plain pickles, which gives kernels the writable arrays they expect."""

    def version(self) -> str:
        """Answer as soon as the actor has a CPU."""
        return metadata.version("evocircuit")

    def load(self, problem: bytes) -> None:
        """Keep the problem, and compile unless another actor on this node already has."""
        self._problem: Problem = pickle.loads(problem)
        warm_up(self._problem)

    def work(self, job: bytes) -> bytes:
        """Advance an island."""
        return pickle.dumps(advance(self._problem, *pickle.loads(job)), pickle.HIGHEST_PROTOCOL)


class _Call(NamedTuple):
    actor: Any
    stage: Literal["version", "load", "work"]
    job: Job | None
    reference: Any
    future: Future[Any]


class Actors:
    """See `Workers`."""

    def __init__(self, problem: bytes, count: int, wait_s: float) -> None:
        self._problem, self._wait_s = ray.put(problem), wait_s
        self._class = ray.remote(num_cpus=1)(IslandWorker)
        self._answered: queue.SimpleQueue[_Call] = queue.SimpleQueue()
        self._jobs: deque[Job] = deque()
        self._losses: Counter[object] = Counter()
        self._placed_at = time.monotonic()
        self.actors: set[Any] = set()
        self.placed: set[Any] = set()  # those that have a CPU
        self.idle: deque[Any] = deque()
        for _ in range(count):
            self._hire()

    def submit(self, job: Job) -> None:
        self._jobs.append(job)
        self._dispatch()

    def collect(self, timeout: float) -> Step | None:
        if self.placed:
            self._placed_at = time.monotonic()
        try:
            call = self._answered.get(timeout=timeout)
        except queue.Empty:
            if time.monotonic() - self._placed_at > self._wait_s and not self.placed:
                raise EvocircuitError(
                    f"The Ray cluster has had no free CPU for {self._wait_s:g} s. "
                    "Free one, add a node, or wait longer with the setting ray_wait."
                ) from None
            return None
        try:
            answer = call.future.result()
        except RayTaskError as error:
            raise _as_failure(error) from None
        except RayError as error:
            self._replace(call, error)
            return None
        if call.stage == "version":
            if answer != metadata.version("evocircuit"):
                raise EvocircuitError(f"A node has evocircuit {answer}, and this one {metadata.version('evocircuit')}.")
            self.placed.add(call.actor)
            self._call(call.actor, "load", None, self._problem)
            return None
        self._losses.pop(_task(call), None)
        self.idle.append(call.actor)
        self._dispatch()
        return pickle.loads(answer) if call.stage == "work" else None

    def _hire(self) -> None:
        actor = self._class.remote()
        self.actors.add(actor)
        self._call(actor, "version", None)

    def _dispatch(self) -> None:
        while self._jobs and self.idle:
            job = self._jobs.popleft()
            self._call(self.idle.popleft(), "work", job, pickle.dumps(job, pickle.HIGHEST_PROTOCOL))

    def _call(self, actor: Any, stage: Any, job: Job | None, *arguments: Any) -> None:
        reference = getattr(actor, stage).remote(*arguments)
        call = _Call(actor, stage, job, reference, reference.future())
        call.future.add_done_callback(lambda _: self._answered.put(call))

    def _replace(self, call: _Call, error: RayError) -> None:
        self.actors.remove(call.actor)
        self.placed.discard(call.actor)
        ray.kill(call.actor)
        # When a large node goes, one job can meet many of its idle actors in turn, and all its new ones fail at once.
        self._losses[_task(call)] += 1
        if self._losses[_task(call)] >= _ATTEMPTS + (len(self.idle) if call.job else len(self.actors)):
            raise EvocircuitError(f"Ray workers keep dying at the same point. Is evocircuit on every node? {error}")
        log.warning("A Ray worker was lost. It is replaced, and its work repeated.")
        if call.job:
            self._jobs.appendleft(call.job)
        self._hire()
        self._dispatch()


def _task(call: _Call) -> object:
    return (call.job.island.index, call.job.until) if call.job else "start"


def _as_failure(error: RayTaskError) -> EvocircuitError:
    """Keep the kind of an error of ours, and the worker's traceback."""
    cause = error.cause
    failure = cause if isinstance(cause, EvocircuitError) else EvocircuitError(f"A Ray worker failed: {cause!r}")
    failure.add_note(str(error))
    return failure


@contextmanager
def actor_workers(problem: bytes, islands: int, count: int | None, wait_s: float) -> Iterator[Workers]:
    """Start actors on the Ray that is connected, and wait until the first is ready."""
    note_idle(count or int(ray.cluster_resources().get("CPU", 0)), islands)
    actors = Actors(problem, min(count or islands, islands), wait_s)
    try:
        while not actors.idle:
            actors.collect(0.1)
        yield actors
    finally:
        for actor in actors.actors:
            ray.kill(actor)
