"""The charts of the report, as matplotlib figures.

Those that take `data` read it as `Design.evaluate` does. Without it, they use the test rows of the design's run.
"""

from typing import Any

from matplotlib.figure import Figure

from evo.family import family_class
from hardware.errors import InputError
from hardware.views import views_of
from runs.data.table import Data
from runs.design import Design
from runs.report import charts, facts
from runs.result import Result

__all__ = ["confusion", "costs", "front", "history", "raster", "robustness", "schematic"]


def front(result: Result) -> Figure:
    """Plot the Pareto front."""
    return charts.front_chart(result.front, family_class(result.settings["hardware"]).costs)


def history(result: Result) -> Figure:
    """Plot the fitness and the species over the generations."""
    return charts.history_chart(result.history)


def schematic(design: Design) -> Figure:
    """Draw a circuit with its component values, or a spiking network as a graph."""
    return charts.drawing_chart(views_of(design.blueprint).drawing())


def raster(design: Design, data: Data | None = None, target: Any = None) -> Figure:
    """Draw the spikes or the waveforms for a row of each of the first classes."""
    if (drawing := views_of(design.blueprint).activity(*design.rows(data, target)[:2])) is None:
        raise InputError(f"A {design.blueprint.hardware} design does not run in time.")
    return charts.drawing_chart(drawing)


def confusion(design: Design, data: Data | None = None, target: Any = None) -> Figure:
    """Plot true against predicted classes."""
    return charts.confusion_chart(facts.confusion(design.blueprint, design.rows(data, target)), design.classes)


def robustness(design: Design, data: Data | None = None, target: Any = None) -> Figure:
    """Plot the accuracy against variation and age: the mean over printed copies, and dashed its 5th percentile."""
    if not design.blueprint.stresses():
        raise InputError(f"The model of {design.blueprint.hardware} has no variation or aging.")
    return charts.stress_chart([facts.stress_curves(design.blueprint, design.rows(data, target))])


def costs(design: Design, data: Data | None = None, target: Any = None) -> Figure:
    """Plot where the area and the power go, or the energy."""
    return charts.breakdown_chart(views_of(design.blueprint).breakdown(design.rows(data, target).values))
