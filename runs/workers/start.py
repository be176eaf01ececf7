"""Start the workers that the settings ask for."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from fitness.goal import Goal
from runs.settings import Execution
from runs.workers.pool import Pool, note_idle, usable_cpus
from runs.workers.threads import Threads


@contextmanager
def start_pool(execution: Execution, goals: Iterable[Goal], islands: int, runs: int = 1) -> Iterator[Pool]:
    """Provide workers for this many runs of up to this many islands, and leave none behind."""
    wanted, most = execution.workers, islands * runs
    if execution.ray is None:
        note_idle(wanted or 1, most)
        with Threads(min(wanted or usable_cpus(), most)) as threads:
            yield threads
        return
    from runs.workers.ray_session import ray_session  # noqa: PLC0415 (runs on threads never need these)
    from runs.workers.shipping import check_travel  # noqa: PLC0415

    for goal in goals:
        check_travel(goal)
    wanted = wanted or (min(usable_cpus(), most) if execution.ray == "local" else None)
    with ray_session(execution.ray, min(wanted or most, most), execution.ray_wait):
        from runs.workers.actors import actor_pool, cluster_cpus  # noqa: PLC0415 (imports ray, so only in a session)

        note_idle(wanted or cluster_cpus(), most)
        with actor_pool(min(wanted or max(cluster_cpus(), islands), most), execution.ray_wait) as actors:
            yield actors
