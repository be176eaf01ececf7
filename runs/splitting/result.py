"""Split manufacturing as users read it back. It needs only the folder."""

import os
from pathlib import Path

import pandas as pd

from hardware.errors import InputError, unknown
from runs.layout import FRONT, MASK, REPRINTS, TASKS
from runs.result import Result


class SplitResult:
    """The outcome of `split`. `mask` is the file of the chosen mask."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).absolute()
        self.mask = self.folder / MASK
        if not self.mask.exists():
            raise InputError(f"{folder} holds no split manufacturing: it has no {MASK}.")

    @property
    def front(self) -> pd.DataFrame:
        """A row for the individual circuits and one for each penalty weight, with their accuracy and their ink."""
        return pd.read_csv(self.folder / FRONT)

    @property
    def tasks(self) -> list[str]:
        """The names of the tasks."""
        return sorted(path.name for path in (self.folder / TASKS).iterdir() if path.is_dir())

    def result(self, task: str) -> Result:
        """Return a task's design on the chosen mask, as a run."""
        if task not in self.tasks:
            raise unknown("task", task, self.tasks)
        return Result(self.folder / TASKS / task)

    def reprints(self, task: str) -> pd.DataFrame:
        """Return the resistors that a task adds to the chosen mask."""
        return pd.read_csv(self.result(task).folder / REPRINTS)

    def __str__(self) -> str:
        table = self.front.replace({"chosen": {True: "*", False: ""}}).to_string(
            index=False, float_format="{:.4g}".format
        )
        return f"{len(self.tasks)} task(s). Shares are of the individual circuits' figures, and ink is in µS.\n{table}"

    def __repr__(self) -> str:
        return f"<SplitResult in {self.folder}>"
