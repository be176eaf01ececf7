"""Progress on stderr: a bar on a terminal, and plain lines anywhere else."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

from hardware.units import quantity

Item = TypeVar("Item")
Show = Callable[[Mapping[str, float], float], None]
"""Takes the latest row of the history and the seconds that are probably left."""


def _describe(row: Mapping[str, float], cost: str, left_s: float) -> str:
    return (
        f"generation {row['generation']:.0f}  best accuracy {row['accuracy']:.3f}  "
        f"{quantity(cost, round(row[cost]))}  {left_s:.0f} s left"
    )


@contextmanager
def progress(wanted: bool, cost: str) -> Iterator[Show]:
    """Show the fittest design's training accuracy and one of its costs."""
    if not wanted:
        yield lambda row, left_s: None
    elif sys.stderr.isatty():
        with _bar(cost) as show:
            yield show
    else:
        yield _lines(cost)


def counted(wanted: bool, runs: Iterable[Item], total: int, signals: Sequence[int]) -> Iterator[Item]:
    """Pass on runs as they finish, and show how many have."""
    if wanted and sys.stderr.isatty():
        from rich.console import Console  # noqa: PLC0415 (slow to import)
        from rich.progress import track  # noqa: PLC0415

        yield from track(runs, f"{total} runs", total, console=Console(stderr=True))
        return
    for done, run in enumerate(runs, 1):
        yield run
        if wanted and not signals:
            sys.stderr.write(f"{done} of {total} runs done\n")


def _lines(cost: str) -> Show:
    due = 0.0

    def show(row: Mapping[str, float], left_s: float) -> None:
        nonlocal due
        if row["seconds"] >= due or left_s <= 0:
            due = row["seconds"] + min(max(row["seconds"] / 10, 2), 60)
            sys.stderr.write(_describe(row, cost, left_s) + "\n")

    return show


@contextmanager
def _bar(cost: str) -> Iterator[Show]:
    from rich.console import Console  # noqa: PLC0415 (slow to import)
    from rich.progress import BarColumn, Progress, TextColumn  # noqa: PLC0415

    with Progress(BarColumn(20), TextColumn("{task.description}"), console=Console(stderr=True)) as bar:
        task = bar.add_task("starting; the first run on a machine also compiles", total=None)

        def show(row: Mapping[str, float], left_s: float) -> None:
            done = row["seconds"]
            bar.update(task, description=_describe(row, cost, left_s), completed=done, total=done + left_s)

        yield show
