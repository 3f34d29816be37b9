"""Drawings of progress over time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .style import axes, fit_scale, line_style, plain, quartiles, which_way

BARS = 15  # quartile bars in a figure, roughly, so that many curves get fewer each


def convergence(
    curves: Mapping[Any, Any],
    ax: Axes | None = None,
    *,
    title: str = "",
    legend: bool = True,
    label: str | None = None,
) -> Axes:
    """Draw each group's median best value over time, with bars over the middle half of its trials.

    Parameters
    ----------
    curves : dict
        For each name, one curve, or a table with a row a trial and a column a checkpoint, as
        `Results.curves_by` gives.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    title : str
        Shown above the axes.
    legend : bool
        Whether to name the curves.
    label : str, optional
        What the values are, if not the best value so far.

    Returns
    -------
    matplotlib.axes.Axes
        Its scale is logarithmic if the values span over two powers of ten.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> convergence({"ring": [9.0, 4.0, 1.0]}, Figure().add_subplot()).get_ylabel()
    'best value so far (lower is better)'
    """
    ax, unit, drawn, moves = axes(ax), "iterations", [np.empty(0)], set()
    bars = min(5, 1 + BARS // max(len(curves), 1))
    for k, (name, given) in enumerate(curves.items()):
        table = given if isinstance(given, pd.DataFrame) else pd.DataFrame(np.atleast_2d(given))
        unit, style = str(table.columns.name or unit), line_style(k)
        low, median, high = quartiles(table.to_numpy(float))
        ax.plot(table.columns, median, label=plain(name), **style)
        if len(table) > 1:
            # Each curve has its bars at times of its own, so that none hides another.
            share = (np.arange(bars) + (k + 1) / len(curves)) / bars
            at = np.unique((share * (len(median) - 1)).round().astype(int))
            at = at[np.isfinite(low[at]) & np.isfinite(high[at])]
            ax.vlines(table.columns[at], low[at], high[at], color=style["color"], alpha=0.45, lw=3)
            drawn += [low[at], high[at]]
        drawn.append(median)
        moves |= set(np.sign(np.diff(median[np.isfinite(median)])).tolist()) - {0}
    fit_scale(ax, "y", np.concatenate(drawn))
    if label is None:  # a best value only ever moves toward the better
        label = "best value so far" + (f" ({which_way(1 in moves)})" if len(moves) == 1 else "")
    ax.set(xlabel=unit, ylabel=plain(label), title=plain(title))
    if legend:
        ax.legend(fontsize=8, ncols=1 + len(curves) // 11)
    return ax
