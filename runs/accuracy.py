"""Report an accuracy together with what it takes to judge it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from hardware.arrays import Floats, Ints
from hardware.design import Blueprint
from hardware.measurements import Measurements

_Z95 = 1.959964


def copies_for(rows: int, blueprint: Blueprint, most: int = 1000) -> int:
    """Return how many printed copies to simulate: fewer as the rows grow, so that the time stays short."""
    return min(max(most * 10_000 // (rows * blueprint.effort), 32 if blueprint.effort == 1 else 8), most)


def wilson_interval(accuracy: float, rows: int) -> list[float]:
    """Return the 95% confidence interval of an accuracy that was measured on this many rows."""
    shrink = 1 + _Z95**2 / rows
    middle = (accuracy + _Z95**2 / (2 * rows)) / shrink
    half = _Z95 * math.sqrt(accuracy * (1 - accuracy) / rows + (_Z95 / (2 * rows)) ** 2) / shrink
    return [max(middle - half, 0.0), min(middle + half, 1.0)]


def accuracy_report(measurements: Measurements, labels: Ints, majority: int) -> dict[str, Any]:
    """Summarise the measurements of the first design. `majority` is the class that the baseline always answers."""
    accuracy = float(measurements["accuracy"][0])
    return {
        "rows": len(labels),
        "accuracy": accuracy,
        "accuracy_ci95": wilson_interval(accuracy, len(labels)),
        "accuracy_p5": float(np.percentile(measurements["copy_accuracy"][0], 5)),
        "balanced_accuracy": float(measurements["balanced_accuracy"][0]),
        "majority_baseline": float(np.mean(labels == majority)),
        **{name: float(measurements[name][0]) for name in measurements.keys() & {"step_accuracy"}},
    }


def evaluate(
    blueprint: Blueprint,
    values: Floats,
    labels: Ints,
    changes: Mapping[str, Any],
    copies: int,
    seed: int,
    yield_at: float | None,
) -> dict[str, Any]:
    """Return all that `evocircuit evaluate` reports. The yield is by default taken 5 points below the mean."""

    def measured(more: Mapping[str, Any]) -> Measurements:
        return blueprint.measure(values, labels, {**changes, **more}, np.random.default_rng(seed), copies)

    measurements, conditions = measured({}), blueprint.conditions_with(changes)
    report = accuracy_report(measurements, labels, int(np.bincount(labels).argmax()))
    by_copy = measurements["copy_accuracy"][0]
    yield_at = max(round(report["accuracy"] - 0.05, 2), 0.0) if yield_at is None else yield_at
    report |= {"copies": len(by_copy), "yield_at": yield_at, "yield": float(np.mean(by_copy >= yield_at - 1e-12))}
    report |= {name: float(own[0]) for name, own in measurements.items() if own.ndim == 1 and name not in report}
    present = np.unique(labels)
    report["recall"] = {blueprint.classes[label]: float(measurements["recall"][0, label]) for label in present}
    if conditions.get("aging"):
        report["lifetime"] = [
            {"days": days, "accuracy": float(measured({"age_days": days})["accuracy"][0])}
            for days in blueprint.stresses()["age_days"]
        ]
    return report | {"conditions": conditions}
