"""Drawings of progress over time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .style import axes, line_style, plain


def convergence(
    curves: Mapping[Any, Any], ax: Axes | None = None, *, title: str = "", legend: bool = True
) -> Axes:
    """Draw each group's median best-so-far value, in a band from its first to third quartile.

    `curves` maps a name to one curve, or to a table with a row a trial and a column a checkpoint,
    as `Results.curves_by` gives. The scale is logarithmic where values span over two decades.
    """
    ax, unit, drawn = axes(ax), "iterations", [np.empty(0)]
    for k, (name, given) in enumerate(curves.items()):
        table = given if isinstance(given, pd.DataFrame) else pd.DataFrame(np.atleast_2d(given))
        unit, style = str(table.columns.name or unit), line_style(k)
        ordered = np.sort(table.to_numpy(float), axis=0)
        place = np.array([0.25, 0.5, 0.75]) * (len(ordered) - 1)
        below, above = ordered[np.floor(place).astype(int)], ordered[np.ceil(place).astype(int)]
        low, median, high = below[0], below[1] / 2 + above[1] / 2, above[2]
        ax.plot(table.columns, median, label=plain(name), **style)
        if len(table) > 1:
            ax.fill_between(table.columns, low, high, color=style["color"], alpha=0.15, linewidth=0)
        drawn += [low, high]
    values = np.concatenate(drawn)
    positive = values[np.isfinite(values) & (values > 0)]
    if len(positive) and values.min() >= 0 and positive.max() > 100 * positive.min():
        ax.set_yscale("log")
    ax.set(xlabel=unit, ylabel="best value so far", title=plain(title))
    if legend:
        ax.legend(fontsize=8, ncols=1 + len(curves) // 11)
    return ax
