"""Write a design for other people and tools."""

from collections.abc import Callable

import pandas as pd

from hardware.design import Blueprint
from hardware.drawing import plain
from hardware.errors import InputError, listed
from hardware.views import views_of
from runs.files import csv_text, json_text


def export_text(blueprint: Blueprint, name: str) -> str:
    """Return the design in the format of this name."""
    views = views_of(blueprint)
    formats: dict[str, Callable[[], str]] = {
        **views.netlists(),
        "bom": lambda: csv_text(pd.DataFrame(views.parts()).convert_dtypes()),
        "graphml": lambda: _graphml(blueprint),
        "svg": lambda: views.drawing().svg(),
        "json": lambda: json_text(blueprint.model_dump(mode="json", exclude_unset=True)),
    }
    if str(name).lower() not in formats:
        raise InputError(f"A {blueprint.hardware} design has no format {name!r}. Choose from: {listed(formats)}.")
    return formats[name.lower()]()


def _graphml(blueprint: Blueprint) -> str:
    import networkx as nx  # noqa: PLC0415 (slow to import)

    graph = nx.relabel_nodes(views_of(blueprint).graph(), lambda node: plain(str(node)))
    for _, attributes in graph.nodes(data=True):
        attributes |= {key: plain(value) for key, value in attributes.items() if isinstance(value, str)}
    return "\n".join(nx.generate_graphml(graph, named_key_ids=True)) + "\n"
