"""Results as text for a terminal."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from hardware.errors import InputError
from runs.data.split import SPLITS
from runs.design import Design
from runs.files import read_json
from runs.folder import read_record
from runs.layout import FRONT, RESULT

_STOPPED = {
    "generations": "it ran the generations asked for",
    "time": "its time was up",
    "patience": "it had stopped gaining",
    "horizon": "it reached its horizon",
    "interrupted": "it was interrupted; `evocircuit resume` goes on",
}
_COSTS = {"area_mm2": "area {:.1f} mm²", "power_uw": "power {:.1f} µW", "load": "load {:.2g}"}
_COUNTS = ("neurons", "negations", "synapses", "devices")
_FRONT_ROWS = 12


def finished(folder: Path) -> Path:
    """Return the folder, if its run has written designs."""
    if not (folder / RESULT).exists():
        raise InputError(f"The run in {folder} has written no designs yet. If it has ended, use `evocircuit resume`.")
    return folder


def run_summary(folder: Path) -> str:
    """Describe a run's best design and its front."""
    record = read_record(folder)
    result, design = read_json(finished(folder) / RESULT), Design.load(folder)
    front = pd.read_csv(folder / FRONT)
    shown = front[front["best"] | (front.index % -(-len(front) // _FRONT_ROWS) == 0)] if len(front) else front
    columns = [name for name in ("design", "best", "accuracy", *_COSTS, "neurons") if name in front]
    lines = [
        f"Best design for {record.data_name}, target {record.description.target!r}",
        f"  fitness     {record.settings['fitness']}",
        *(f"  budget      {term} <= {most:g}" for term, most in record.settings["max"].items()),
        f"  conditions  {_conditions(design.blueprint.conditions_with({}))}",
        *(f"  {split:<12}{_accuracy(result[split])}" for split in SPLITS if result[split]),
        f"  costs       {_costs(result)}",
        f"  search      {result['generations']} generations in {result['seconds']:.1f} s",
        f"  stopped     {_STOPPED[result['stopped']]}",
        "",
        *(f"  {line}" for line in design.blueprint.describe()),
        "",
        f"Pareto front ({len(shown)} of {len(front)} designs; accuracy on the rows that they were chosen on)",
        shown[columns].replace({"best": {True: "*", False: ""}}).to_string(index=False, float_format="{:.3f}".format),
    ]
    return "\n".join("".join(filter(lambda letter: letter.isprintable() or letter == "\n", line)) for line in lines)


def evaluation_summary(report: Mapping[str, Any]) -> str:
    """Describe what `Design.evaluate` returned."""
    lines = [
        f"conditions  {_conditions(report['conditions'])}",
        f"{report['split']:<12}{_accuracy(report)}",
        f"balanced    {report['balanced_accuracy']:.3f}",
        f"yield       {report['yield']:.1%} of {report['copies']} printed copies reach {report['yield_at']:g}",
        f"costs       {_costs(report)}",
        *(f"day {age['days']:<8g}accuracy {age['accuracy']:.3f}" for age in report.get("lifetime", ())),
    ]
    return "\n".join(lines)


def _accuracy(report: Mapping[str, Any]) -> str:
    low, high = report["accuracy_ci95"]
    return (
        f"accuracy {report['accuracy']:.3f} (95% interval {low:.3f}-{high:.3f}, {report['rows']} rows), "
        f"5th percentile {report['accuracy_p5']:.3f}, majority baseline {report['majority_baseline']:.3f}"
    )


def _costs(report: Mapping[str, Any]) -> str:
    costs = [form.format(report[name]) for name, form in _COSTS.items() if name in report]
    return ", ".join([*costs, *(f"{report[name]:.0f} {name}" for name in _COUNTS if name in report)])


def _conditions(conditions: Mapping[str, Any]) -> str:
    shown = {name: value for name, value in conditions.items() if value and name != "cross_entropy_gain"}
    return ", ".join(name if value is True else f"{name} {value:g}" for name, value in shown.items()) or "ideal"
