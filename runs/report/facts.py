"""What the charts and the page show of one design."""

import numpy as np

from hardware.arrays import Floats, Ints
from hardware.design import Blueprint
from runs.design_rows import Labelled

_STRESS_ROWS, _STRESS_COPIES = 1024, 64


def confusion(blueprint: Blueprint, rows: Labelled) -> Ints:
    """Count the rows, (true classes, predicted classes), for the design without variation or margin."""
    classes, predicted = len(blueprint.classes), blueprint.scores(rows.values).argmax(axis=1)
    return np.bincount(rows.labels * classes + predicted, minlength=classes**2).reshape(classes, classes)


def stress_curves(blueprint: Blueprint, rows: Labelled) -> dict[str, Floats]:
    """Return, by condition, its values and the mean and 5th percentile of the accuracy at each: (3, values)."""
    fewer = 1 if blueprint.effort == 1 else 4
    (values, labels, _), copies, curves = rows.at_most(_STRESS_ROWS // fewer // fewer), _STRESS_COPIES // fewer, {}
    for name, levels in blueprint.stresses().items():
        by_copy = [
            blueprint.measure(values, labels, {name: level}, np.random.default_rng(0), copies)["copy_accuracy"]
            for level in levels
        ]
        curves[name] = np.array([levels, [own.mean() for own in by_copy], [np.percentile(own, 5) for own in by_copy]])
    return curves
