"""matplotlib figures. An artist of design N has the id `design-N-...`, by which the page finds it."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from hardware.arrays import Floats, Ints
from hardware.drawing import BLUE, FAINT, ORANGE, Drawing, plain
from hardware.units import axis_label

_MOST_POINTS = 1000


class Chart(Figure):
    """A figure that a notebook shows without pyplot."""

    def _repr_svg_(self) -> str:
        return svg_of(self)


def svg_of(figure: Figure) -> str:
    """Return a figure as an element for a page."""
    text = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "evocircuit"}):
        figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return text.getvalue()[text.getvalue().index("<svg") :]


def _panels(count: int, width: float = 4.6, height: float = 2.9, **options: Any) -> tuple[Figure, list[Axes]]:
    """Fixed margins, since a layout engine takes longer than all the drawing."""
    whole = count * width
    margins = {"left": 0.75 / whole, "right": 1 - 0.15 / whole, "bottom": 0.5 / height, "top": 1 - 0.1 / height}
    figure = Chart((whole, height), **options)
    panels = list(
        figure.subplots(1, count, squeeze=False, gridspec_kw={} if options else margins | {"wspace": 0.24})[0]
    )
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=9)
    return figure, panels


def front_chart(front: pd.DataFrame, costs: Sequence[str]) -> Figure:
    """Plot the accuracy against each cost, with a star on the best design."""
    figure, panels = _panels(len(costs))
    for axes, cost in zip(panels, costs, strict=True):
        for at, (x, y, best) in enumerate(zip(front[cost], front["accuracy"], front["best"], strict=True)):
            axes.plot(
                x,
                y,
                "*" if best else "o",
                color=BLUE,
                ms=14 if best else 7,
                mec="white",
                mew=0.7,
                zorder=3 + best,
                gid=f"design-{at}-{cost}",
            )
        axes.set(xlabel=axis_label(cost), ylabel="accuracy, without test rows")
        if front[cost].max() > 20 * front[cost].min() > 0:
            axes.set_xscale("log")
            axes.xaxis.set(
                major_locator=LogLocator(subs=(1, 3)),
                major_formatter=StrMethodFormatter("{x:g}"),
                minor_formatter=NullFormatter(),
            )
    return figure


def history_chart(history: pd.DataFrame) -> Figure:
    """Plot the fitness and the number of species over the generations."""
    figure, (fitness, species) = _panels(2)
    shown = history.iloc[np.unique(np.linspace(0, len(history) - 1, _MOST_POINTS).astype(int))]
    marker = "." if len(shown) < 5 else None
    fitness.plot(shown["generation"], shown["fitness"], color=BLUE, marker=marker, label="fittest")
    fitness.plot(shown["generation"], shown["mean_fitness"], color=FAINT, lw=1, marker=marker, label="mean")
    fitness.set(xlabel="generation", ylabel="fitness on training rows")
    fitness.legend(loc="lower right", fontsize=9, framealpha=0.9, edgecolor="white")
    species.step(shown["generation"], shown["species"], color=BLUE, marker=marker)
    species.set(xlabel="generation", ylabel="species on all islands", ylim=(0, shown["species"].max() + 1))
    for axis in (fitness.xaxis, species.xaxis, species.yaxis):
        axis.set_major_locator(MaxNLocator(7, integer=True))
    return figure


def stress_chart(designs: Sequence[Mapping[str, Floats]]) -> Figure:
    """Plot the accuracy of each design under each condition."""
    figure, panels = _panels(len(designs[0]))
    for axes, name in zip(panels, designs[0], strict=True):
        for at, curves in enumerate(designs):
            levels, mean, low = curves[name]
            axes.plot(levels, mean, color=BLUE, gid=f"design-{at}-mean-{name}")
            axes.plot(levels, low, "--", color=BLUE, lw=1, gid=f"design-{at}-low-{name}")
        axes.set(xlabel=axis_label(name), ylabel="accuracy")
        axes.locator_params("x", nbins=5)
        axes.grid(axis="y", color="#eef0f3")
    return figure


def confusion_chart(counts: Ints, classes: Sequence[str]) -> Figure:
    """Plot counts of true against predicted classes."""
    side = min(2.5 + 0.35 * len(classes), 16)
    figure, (axes,) = _panels(1, side, side, layout="constrained")
    shares, names = counts / counts.sum(axis=1, keepdims=True).clip(1), [plain(name, 24) for name in classes]
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", parse_math=False)
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set(xlabel="predicted", ylabel="true")
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.6 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, size=9)
    return figure


def breakdown_chart(breakdown: Mapping[str, Mapping[str, float]]) -> Figure:
    """Plot where each cost goes."""
    figure, panels = _panels(len(breakdown), layout="constrained")
    for axes, (term, shares) in zip(panels, breakdown.items(), strict=True):
        axes.bar_label(axes.barh(list(shares), list(shares.values()), color=BLUE), fmt="{:.3g}", padding=2)
        axes.set(xlabel=axis_label(term), xmargin=0.15)
        axes.invert_yaxis()
    return figure


def box_plots(runs: pd.DataFrame, metrics: Sequence[str]) -> Figure:
    """Plot each metric by variant, with a dot for each run."""
    groups = runs.groupby("variant", sort=False)
    figure, panels = _panels(len(metrics), 2.6, 1.2 + 0.4 * len(groups), layout="constrained")
    for axes, metric in zip(panels, metrics, strict=True):
        values = [own[metric].dropna().to_numpy(float) for _, own in groups]
        axes.boxplot(values, orientation="horizontal", widths=0.6, showfliers=False, medianprops={"color": ORANGE})
        for at, own in enumerate(values, 1):
            axes.plot(own, np.full(len(own), at), ".", color=BLUE, alpha=0.5)
        names = [plain(str(name), 48) if axes is panels[0] else "" for name, _ in groups]
        axes.set_yticks(range(1, len(names) + 1), names, parse_math=False)
        axes.set(xlabel=axis_label(metric), ylim=(len(names) + 0.6, 0.4))
        axes.locator_params("x", nbins=4)
    figure.set_figwidth(figure.get_figwidth() + 0.07 * max(len(own.get_text()) for own in panels[0].get_yticklabels()))
    return figure


def drawing_chart(drawing: Drawing) -> Figure:
    """Return a drawing as a figure in which a pixel is a point."""
    left, top, width, height = drawing.bounds()
    figure = Chart((width / 72, height / 72))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(left, left + width), ylim=(top + height, top))
    axes.set_axis_off()
    for layer, lines in ((1, drawing.lines), (3, drawing.curves)):
        if lines:
            points, colours, widths, opacities = zip(*lines, strict=True)
            axes.add_collection(
                LineCollection(points, colors=colours, linewidths=widths, alpha=opacities, zorder=layer)
            )
    for x, y, wide, high, fill, radius, outline in drawing.boxes:
        style = f"round,pad=0,rounding_size={radius}"
        axes.add_artist(FancyBboxPatch((x - wide / 2, y - high / 2), wide, high, style, fc=fill, ec=outline, zorder=2))
    for x, y, text, anchor, size, colour in drawing.texts:
        side = {"start": "left", "middle": "center", "end": "right"}[anchor]
        axes.text(x, y, plain(text), ha=side, va="center", size=0.92 * size, color=colour, parse_math=False, zorder=4)
    return figure
