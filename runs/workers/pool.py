"""The one interface behind which threads and Ray actors do the same work."""

import logging
import os
from typing import NamedTuple, Protocol

from evo.island import Island, Step
from genomes.genes import Genomes

log = logging.getLogger("evocircuit")


class Job(NamedTuple):
    """The arguments of `advance`, after the problem."""

    island: Island
    until: int
    arrivals: Genomes | None


class Workers(Protocol):
    """Workers that know one problem and have its kernels ready."""

    def submit(self, job: Job) -> None:
        """Queue a job."""

    def collect(self, timeout: float) -> Step | None:
        """Return a finished step, or None if there is none within `timeout` seconds. Raises what a job raised."""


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
