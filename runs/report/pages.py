"""Fill the templates. Whatever they are given is escaped, unless it is `Markup`."""

import functools
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from hardware.drawing import Drawing, plain
from hardware.units import axis_label, number
from runs.report.charts import svg_of


def render(template: str, **values: Any) -> str:
    """Return a page, or a part of one."""
    return _environment().get_template(template).render(values)


@functools.cache
def _environment() -> jinja2.Environment:
    loader = jinja2.PackageLoader("runs.report")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"picture": _picture, "cell": _cell, "label": axis_label, "plain": plain}
    return environment


def _picture(picture: Figure | Drawing) -> Markup:
    """Both kinds escape their own texts."""
    return Markup(picture.svg() if isinstance(picture, Drawing) else svg_of(picture))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else number(value)
    return "" if value is None else plain(str(value), 400)
