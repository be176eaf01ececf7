"""Workers that are Ray actors.

All actors are asked for at once. Those that do not fit wait in Ray's queue, where an autoscaler sees them, and
start when a node joins. A step is a pure function, so one that is lost with its actor is simply sent again.
"""

import functools
import pickle
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import metadata
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from evo.archipelago import warm_up
from evo.island import Step, advance
from evo.problem import Problem
from hardware.errors import EvocircuitError
from runs.workers.pool import Job, Pool, Submit, log
from runs.workers.shipping import packed

_ATTEMPTS = 5


class IslandWorker:
    """The actor. Jobs and steps travel as plain pickles, which gives kernels the writable arrays they expect."""

    def __init__(self) -> None:
        self._problems: dict[str, Problem] = {}

    def version(self) -> str:
        """Answer as soon as the actor has a CPU."""
        return metadata.version("evocircuit")

    def work(self, parcel: list[Any], job: bytes) -> bytes:
        """Advance an island, or with no job only get ready to. The list keeps Ray from fetching a known problem."""
        key = parcel[0].hex()
        if key not in self._problems:
            self._problems = {**dict(list(self._problems.items())[-2:]), key: pickle.loads(ray.get(parcel[0]))}
        problem, arguments = self._problems[key], pickle.loads(job)
        if not arguments:
            warm_up(problem)
        return pickle.dumps(arguments and advance(problem, *arguments), pickle.HIGHEST_PROTOCOL)


@dataclass
class _Order:
    parcel: Any
    job: bytes
    cancelled: threading.Event
    future: Future[Step] = field(default_factory=Future)
    losses: int = 0


class Actors:
    """See `Pool`. Other threads only post events; `manage` handles them, and alone touches the actors."""

    def __init__(self, size: int, wait_s: float) -> None:
        self.size, self._wait_s = size, wait_s
        self._class = ray.remote(num_cpus=1)(IslandWorker)
        self._events: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._orders: deque[_Order] = deque()
        self._failure: Exception | None = None
        self._failed_starts = 0
        self._actors: set[Any] = set()
        self._placed: set[Any] = set()  # those that have a CPU
        self._idle: deque[Any] = deque()

    @contextmanager
    def serve(self, problem: Problem, cancelled: threading.Event) -> Iterator[Submit]:
        parcel = ray.put(packed(problem))

        def submit(job: Job | None) -> Future[Step]:
            order = _Order(parcel, pickle.dumps(job, pickle.HIGHEST_PROTOCOL), cancelled)
            self._events.put(functools.partial(self._orders.append, order))
            return order.future

        submit(None).result()
        yield submit

    def manage(self) -> None:
        """Run until `close`."""
        for _ in range(self.size):
            self._events.put(self._hire)
        placed_at = time.monotonic()
        while event := self._next_event():
            try:
                event()
                if self._placed:
                    placed_at = time.monotonic()
                elif time.monotonic() - placed_at > self._wait_s:
                    raise EvocircuitError(
                        f"The Ray cluster has had no free CPU for {self._wait_s:g} s. "
                        "Free one, add a node, or wait longer with the setting ray_wait."
                    )
                self._dispatch()
            except Exception as error:  # noqa: BLE001 (the runs that wait for us raise it)
                self._failure = self._failure or error
            while self._failure and self._orders:
                self._orders.popleft().future.set_exception(self._failure)
        for actor in self._actors:
            ray.kill(actor)

    def close(self) -> None:
        """End `manage`."""
        self._events.put(None)

    def _next_event(self) -> Callable[[], object] | None:
        try:
            return self._events.get(timeout=0.1)
        except queue.Empty:
            return bool

    def _hire(self) -> None:
        actor: Any = self._class.remote()
        self._actors.add(actor)
        self._watch(actor, None, actor.version.remote())

    def _dispatch(self) -> None:
        while self._orders and self._idle and not self._failure:
            order = self._orders[0]
            if not order.cancelled.is_set():
                actor = self._idle.popleft()
                self._watch(actor, order, actor.work.remote([order.parcel], order.job))
            self._orders.popleft()

    def _watch(self, actor: Any, order: _Order | None, reference: Any) -> None:
        def post(answer: Future[Any]) -> None:
            self._events.put(lambda: self._answered(actor, order, answer, reference))

        reference.future().add_done_callback(post)

    def _answered(self, actor: Any, order: _Order | None, answer: Future[Any], _kept_alive: object) -> None:
        error = answer.exception()
        if isinstance(error, RayError) and not (order and isinstance(error, RayTaskError)):
            self._replace(actor, order, error)
            return
        self._idle.append(actor)
        if order and error:
            order.future.set_exception(_as_failure(error))
        elif order:
            order.future.set_result(pickle.loads(answer.result()))
        elif answer.result() != (ours := metadata.version("evocircuit")):
            raise EvocircuitError(f"A node has evocircuit {answer.result()}, and this one {ours}.")
        else:
            self._placed.add(actor)
            self._failed_starts = 0

    def _replace(self, actor: Any, order: _Order | None, error: RayError) -> None:
        self._actors.remove(actor)
        self._placed.discard(actor)
        if order:
            self._orders.appendleft(order)
            order.losses += 1
        else:
            self._failed_starts += 1
        ray.kill(actor)
        # When a large node goes, one job can meet many of its idle actors in turn, and all its new ones fail at once.
        if (order.losses - len(self._idle) if order else self._failed_starts - len(self._actors)) >= _ATTEMPTS:
            raise EvocircuitError(f"Ray workers keep dying at the same point. Is evocircuit on every node? {error}")
        log.warning("A Ray worker was lost. It is replaced, and its work repeated.")
        self._hire()


def _as_failure(error: BaseException) -> EvocircuitError:
    """Keep the kind of an error of ours, and the worker's traceback."""
    cause = getattr(error, "cause", error)
    failure = cause if isinstance(cause, EvocircuitError) else EvocircuitError(f"A Ray worker failed: {cause!r}")
    failure.add_note(str(error))
    return failure


def cluster_cpus() -> int:
    """Return the CPUs of the Ray that is connected."""
    return int(ray.cluster_resources().get("CPU", 0))


@contextmanager
def actor_pool(size: int, wait_s: float) -> Iterator[Pool]:
    """Start actors on the Ray that is connected."""
    actors = Actors(size, wait_s)
    manager = threading.Thread(target=actors.manage, daemon=True)
    manager.start()
    try:
        yield actors
    finally:
        actors.close()
        manager.join()
