"""The report of a run."""

from pathlib import Path
from typing import Any

import pandas as pd

from evo.family import family_class
from hardware.design import Blueprint
from hardware.views import views_of
from runs.data.split import TEST, VALID
from runs.design import Design
from runs.design_rows import Labelled, dataset_rows
from runs.files import read_json, write_text
from runs.folder import read_inputs, read_record
from runs.layout import BEST, FRONT, HISTORY, REPORT, RESULT
from runs.report import charts, facts
from runs.report.pages import render
from runs.summary import finished, run_facts

_MOST_ROWS, _MOST_DESIGNS, _MOST_CLASSES = 20_000, 60, 40
_MOST_SHAPES = 3000  # of a design that is not the best; many large pictures would choke a browser


def write_report(folder: Path) -> Path:
    """Write report.html, and return its path."""
    inputs, result, best = read_inputs(folder), read_json(finished(folder) / RESULT), Design.load(folder)
    front, dataset, costs = pd.read_csv(folder / FRONT), inputs.dataset, family_class(best.blueprint.hardware).costs
    whole = len(front)
    front = front[front["best"] | (front.index % max(-(-whole // _MOST_DESIGNS), 1) == 0)]
    table = front.drop(columns=["balanced_accuracy", "cross_entropy"], errors="ignore").to_dict("records")
    if not front["best"].any():
        figures = result | {"test_accuracy": (result["test"] or {}).get("accuracy")}
        table.append(
            {name: figures.get(name) for name in front if not table or name in table[0]}
            | {"design": BEST, "best": True}
        )
    split, name = (TEST, "test") if result["test"] else (VALID, "validation")
    rows = dataset.rows_of(split)
    rows = rows[:: -(-len(rows) // _MOST_ROWS)]
    blueprints = [Design.load(folder / row["design"]).blueprint for row in table]
    panels = [
        _panel(own, dataset_rows(own, dataset, rows), row["best"]) for own, row in zip(blueprints, table, strict=True)
    ]
    page = render(
        "run.html",
        record=inputs.record,
        facts=run_facts(inputs.record, result, best),
        table=table,
        whole_front=whole,
        front_chart=charts.front_chart(front, costs),
        panels=panels,
        rows=f"{len(rows):,} {name} rows",
        stress_chart=charts.stress_chart([own["stresses"] for own in panels]) if best.blueprint.stresses() else None,
        history_chart=charts.history_chart(pd.read_csv(folder / HISTORY)) if result["generations"] > 1 else None,
        assumptions=views_of(best.blueprint).assumptions(),
    )
    write_text(folder / REPORT, page)
    return folder / REPORT


def _panel(blueprint: Blueprint, rows: Labelled, is_best: bool) -> dict[str, Any]:
    views, counts = views_of(blueprint), facts.confusion(blueprint, rows)
    drawing, shown = views.drawing(), sorted((counts.diagonal() - counts.sum(axis=1)).argsort()[:_MOST_CLASSES])
    return {
        "drawing": drawing if is_best or len(drawing.lines) + len(drawing.boxes) <= _MOST_SHAPES else None,
        "activity": views.activity(rows.values, rows.labels),
        "classes": [blueprint.classes[at] for at in shown],
        "confusion": counts[shown][:, shown].tolist(),
        "breakdown": views.breakdown(rows.values),
        "stresses": facts.stress_curves(blueprint, rows),
    }


def notebook_view(folder: Path) -> str | None:
    """Return the main figures, the front and the best design, if the run has written them."""
    if not (folder / RESULT).exists():
        return None
    record, best = read_record(folder), Design.load(folder)
    chart = charts.front_chart(pd.read_csv(folder / FRONT), family_class(best.blueprint.hardware).costs)
    known = run_facts(record, read_json(folder / RESULT), best)
    return render("notebook.html", facts=known, front_chart=chart, drawing=views_of(best.blueprint).drawing())
