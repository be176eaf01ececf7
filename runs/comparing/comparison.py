"""A comparison as users read it back. It needs only the folder."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from evo.family import family_class
from hardware.errors import InputError, unknown
from runs.comparing.record import read_comparison, runs_table
from runs.comparing.statistics import paired_summary
from runs.result import Result
from runs.summary import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Comparison:
    """The outcome of `compare`."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).absolute()
        self.record = read_comparison(Path(folder))

    @property
    def runs(self) -> pd.DataFrame:
        """A row per finished run: its variant, fitness, swept values and seed, then its accuracies and costs."""
        return runs_table(self.folder, self.record)

    @property
    def metrics(self) -> list[str]:
        """What `summary` and `plot` show by default: the accuracy, the neurons and the costs of the front."""
        return self._usual_metrics(self.runs)

    def result(self, variant: str, seed: int) -> Result:
        """Return one of the runs."""
        if variant not in (names := [entry.name for entry in self.record.variants]):
            raise unknown("variant", variant, names)
        return Result(self.record.run_folder(self.folder, variant, seed))

    def summary(self, baseline: str | None = None, metrics: Sequence[str] | None = None) -> pd.DataFrame:
        """Return each variant's means, and its paired difference from the baseline, by default the first variant.

        `ci_low` and `ci_high` bound that difference at 95%. `p` is from a paired t-test, and `p_holm` is corrected
        for all the tests of the table.
        """
        runs, metrics = self._checked(metrics)
        if baseline is not None and baseline not in set(runs["variant"]):
            raise unknown("variant", baseline, runs["variant"].unique())
        return paired_summary(runs, metrics, runs["variant"].iloc[0] if baseline is None else baseline)

    def plot(self, metrics: Sequence[str] | None = None) -> "Figure":
        """Return a box plot for each metric."""
        from runs.report.charts import box_plots  # noqa: PLC0415 (slow to import)

        return box_plots(*self._checked(metrics))

    def report(self) -> Path:
        """Write report.html, and return its path."""
        from runs.report.comparison_page import write_comparison_report  # noqa: PLC0415 (slow to import)

        runs, metrics = self._checked(None)
        summary = paired_summary(runs, metrics, runs["variant"].iloc[0])
        return write_comparison_report(self.folder, self.record, runs, summary)

    def __str__(self) -> str:
        table = self.summary().to_string(na_rep="", float_format="{:.4g}".format)
        return printable([f"Comparison on {self.record.data_name}; differences are from the first variant", table])

    def __repr__(self) -> str:
        return f"<Comparison in {self.folder}>"

    def _repr_html_(self) -> str:
        return self.summary().to_html(na_rep="", float_format="{:.4g}".format)

    def _checked(self, metrics: Sequence[str] | None) -> tuple[pd.DataFrame, Sequence[str]]:
        runs, metrics = self.runs, [metrics] if isinstance(metrics, str) else metrics
        if runs.empty:
            raise InputError(f"No run in {self.folder} has finished. Repeat the comparison with that folder as --out.")
        for metric in metrics or ():
            if metric not in (numeric := runs.select_dtypes("number").columns):
                raise unknown("metric", metric, numeric)
        return runs, metrics or self._usual_metrics(runs)

    def _usual_metrics(self, runs: pd.DataFrame) -> list[str]:
        costs = [cost for entry in self.record.variants for cost in family_class(entry.settings["hardware"]).costs]
        accuracy = "test_accuracy" if runs["test_accuracy"].notna().any() else "valid_accuracy"
        return list(dict.fromkeys([accuracy, "neurons", *costs]))
