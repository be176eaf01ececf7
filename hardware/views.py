"""How a design is shown and handed on. Each family has a class `VIEWS` in `hardware/<family>/views.py`."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from hardware.arrays import Floats, Ints
from hardware.design import Blueprint
from hardware.drawing import Drawing
from hardware.errors import InputError

if TYPE_CHECKING:
    import networkx as nx
    import torch

Own = TypeVar("Own", bound=Blueprint)


class Views(ABC, Generic[Own]):
    """`values` are rows of the design's features."""

    verified_rows: ClassVar[int] = 10_000

    def __init__(self, design: Own) -> None:
        self.design = design

    @abstractmethod
    def assumptions(self) -> list[str]:
        """Return what the figures of the design rest on."""

    @abstractmethod
    def drawing(self) -> Drawing:
        """Return a picture of all parts with their values."""

    def activity(self, values: Floats, labels: Ints) -> Drawing | None:
        """Return a picture of what happens over time, for hardware that runs in time."""
        return None

    @abstractmethod
    def breakdown(self, values: Floats) -> dict[str, dict[str, float]]:
        """Return, for some of the design's sizes, the shares that add up to it."""

    @abstractmethod
    def parts(self) -> list[dict[str, Any]]:
        """Return a row for each part."""

    @abstractmethod
    def graph(self) -> "nx.DiGraph[Any]":
        """Return the parts as nodes and edges, whose attributes are numbers, booleans and texts."""

    @abstractmethod
    def torch_module(self) -> "torch.nn.Module":
        """Return a module that takes `values` and gives the design's outputs."""

    @abstractmethod
    def netlists(self) -> Mapping[str, Callable[[], str]]:
        """Return, by format, a function that writes the design for another simulator."""

    def in_ngspice(self, values: Floats) -> Floats:
        """Return the outputs that ngspice finds for the `spice` netlist."""
        raise InputError(f"A {self.design.hardware} design has no SPICE netlist to verify.")

    def step_error(self, values: Floats) -> float:
        """Return the most volts by which our steps in time move an output from where much finer steps put it."""
        return 0.0


def views_of(design: Blueprint) -> Views[Any]:
    """Return the views of any design."""
    views: Views[Any] = importlib.import_module(f"hardware.{design.hardware}.views").VIEWS(design)
    return views


def need_torch() -> None:
    """Say how to install torch, if it is missing."""
    try:
        importlib.import_module("torch")
    except ImportError:
        raise InputError("This needs torch, which is optional. Install it with: pip install torch") from None
