"""Start the workers that the settings ask for."""

from collections.abc import Iterator
from contextlib import contextmanager

from evo.problem import Problem
from runs.settings import Execution
from runs.workers.pool import Workers, usable_cpus
from runs.workers.threads import thread_workers


@contextmanager
def start_workers(problem: Problem, execution: Execution) -> Iterator[Workers]:
    """Provide workers within the block, and leave none behind."""
    if execution.ray is None:
        with thread_workers(problem, execution.workers) as workers:
            yield workers
        return
    from runs.workers.ray_session import ray_session  # noqa: PLC0415 (runs on threads never need these)
    from runs.workers.shipping import packed  # noqa: PLC0415

    parcel, islands = packed(problem), problem.settings.islands
    count = execution.workers or (min(usable_cpus(), islands) if execution.ray == "local" else None)
    with ray_session(execution.ray, min(count or islands, islands), execution.ray_wait):
        from runs.workers.actors import actor_workers  # noqa: PLC0415 (imports ray, so only once the session is set up)

        with actor_workers(parcel, islands, count, execution.ray_wait) as workers:
            yield workers
