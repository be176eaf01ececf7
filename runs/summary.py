"""Results as text for a terminal."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from hardware.errors import InputError
from hardware.units import quantity
from runs.data.split import SPLITS
from runs.design import Design
from runs.files import read_json
from runs.folder import RunRecord, read_record
from runs.layout import FRONT, RESULT

_STOPPED = {
    "generations": "it ran the generations asked for",
    "time": "its time was up",
    "patience": "it had stopped gaining",
    "horizon": "it reached its horizon",
    "callback": "a callback asked it to",
    "interrupted": "it was interrupted; `evocircuit resume` goes on",
}
_FRONT_ROWS = 12


def finished(folder: Path) -> Path:
    """Return the folder, if its run has written designs."""
    if not (folder / RESULT).exists():
        raise InputError(f"The run in {folder} has written no designs yet. If it has ended, use `evocircuit resume`.")
    return folder


def run_facts(record: RunRecord, result: Mapping[str, Any], design: Design) -> list[tuple[str, str]]:
    """Return what there is to say of a run and its best design, each with a name."""
    return [
        ("fitness", record.settings["fitness"]),
        *(("budget", f"{term} <= {most:g}") for term, most in record.settings["max"].items()),
        ("conditions", _conditions(design.blueprint.conditions_with({}))),
        *((split, _accuracy(result[split], design)) for split in SPLITS if result[split]),
        ("costs", _costs(result, design)),
        (
            "search",
            f"{result['generations']} generation{'s' * (result['generations'] > 1)} in {result['seconds']:.1f} s",
        ),
        ("stopped", _STOPPED[result["stopped"]]),
    ]


def run_summary(folder: Path) -> str:
    """Describe a run's best design and its front."""
    record = read_record(folder)
    result, design = read_json(finished(folder) / RESULT), Design.load(folder)
    front = pd.read_csv(folder / FRONT)
    shown = front[front["best"] | (front.index % -(-len(front) // _FRONT_ROWS) == 0)] if len(front) else front
    columns = ["design", "best", "accuracy", *design.blueprint.sizes[:4]]
    lines = [
        f"Best design for {record.data_name}, target {record.description.target!r}",
        *(f"  {name:<12}{text}" for name, text in run_facts(record, result, design)),
        "",
        *(f"  {line}" for line in design.blueprint.describe()),
        "",
        f"Pareto front ({len(shown)} of {len(front)} designs; accuracy on the rows that they were chosen on)",
        shown[columns].replace({"best": {True: "*", False: ""}}).to_string(index=False, float_format="{:.3f}".format),
    ]
    return printable(lines)


def printable(lines: Iterable[str]) -> str:
    """Join lines, without the control characters that a user's names may hold."""
    return "\n".join("".join(filter(lambda letter: letter.isprintable() or letter == "\n", line)) for line in lines)


def evaluation_summary(design: Design, report: Mapping[str, Any]) -> str:
    """Describe what `Design.evaluate` returned."""
    lines = [
        f"conditions  {_conditions(report['conditions'])}",
        f"{report['split']:<12}{_accuracy(report, design)}",
        f"balanced    {report['balanced_accuracy']:.3f}",
        *[f"yield       {report['yield']:.1%} of {report['copies']} printed copies reach {report['yield_at']:g}"]
        * (report["copies"] > 1),
        f"costs       {_costs(report, design)}",
        *(f"day {age['days']:<8g}accuracy {age['accuracy']:.3f}" for age in report.get("lifetime", ())),
    ]
    return "\n".join(lines)


def _accuracy(report: Mapping[str, Any], design: Design) -> str:
    low, high = report["accuracy_ci95"]
    spread = f"5th percentile {report['accuracy_p5']:.3f}, " if design.blueprint.stresses() else ""
    spread += f"per step {report['step_accuracy']:.3f}, " if "step_accuracy" in report else ""
    return (
        f"accuracy {report['accuracy']:.3f} (95% interval {low:.3f}-{high:.3f}, {report['rows']} rows), "
        f"{spread}majority baseline {report['majority_baseline']:.3f}"
    )


def _costs(report: Mapping[str, Any], design: Design) -> str:
    return ", ".join(quantity(name, report[name]) for name in design.blueprint.sizes)


def _conditions(conditions: Mapping[str, Any]) -> str:
    shown = {name: value for name, value in conditions.items() if value and name != "cross_entropy_gain"}
    return ", ".join(name if value is True else f"{name} {value:g}" for name, value in shown.items()) or "ideal"
