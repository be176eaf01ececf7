"""The report of a comparison."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from runs.comparing.record import ComparisonRecord
from runs.files import write_text
from runs.layout import REPORT
from runs.report.charts import box_plots
from runs.report.pages import render


def write_comparison_report(folder: Path, record: ComparisonRecord, runs: pd.DataFrame, summary: pd.DataFrame) -> Path:
    """Write report.html, and return its path."""
    metrics: Sequence[str] = list(summary.index.unique("metric"))
    first = record.variants[0].settings
    differing = [key for key in first if any(own.settings.get(key) != first[key] for own in record.variants)]
    page = render(
        "comparison.html",
        record=record,
        variants=[
            {"variant": own.name} | {key: own.settings.get(key) for key in ("fitness", *differing)}
            for own in record.variants
        ],
        chart=box_plots(runs, metrics),
        summary=summary.reset_index().to_dict("records"),
        runs=runs[["variant", "seed", *metrics, "seconds", "run"]].to_dict("records"),
        shared={key: value for key, value in first.items() if key not in (*differing, "seed")},
    )
    write_text(folder / REPORT, page)
    return folder / REPORT
