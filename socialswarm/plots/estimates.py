"""Drawings of a study's statistics."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .. import checks
from .style import COLORS, axes, line_style, plain, which_way

HIGHER_IS_BETTER = {
    **dict.fromkeys(["wins", "effect", "proportion"], True),
    **dict.fromkeys(["rank", "mean_rank", "percentile", "performance"], False),
    **dict.fromkeys(["median_iterations", "median_evaluations"], False),
    **dict.fromkeys(["expected_iterations", "expected_evaluations"], False),
}


def intervals(
    table: pd.DataFrame, measure: str, ax: Axes | None = None, *, by: Any = "algorithm"
) -> Axes:
    """Draw one measure of each group as a dot, with a line for its interval if it has one.

    An interval with no end runs off the edge, and an infinite estimate is an arrowhead there.

    Parameters
    ----------
    table : pandas.DataFrame
        What `summary`, `rank` or `expected_running_time` returns.
    measure : str
        The column to draw. Its interval is in `<measure>_low` and `<measure>_high`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    by : str or list of str
        The columns whose values name the groups.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> table = pd.DataFrame({"algorithm": ["ring"], "x": 2, "x_low": 1, "x_high": 4})
    >>> intervals(table, "x", Figure().add_subplot()).get_xlabel()
    'x'
    """
    checks.choice("measure", measure, table.select_dtypes("number").columns)
    names = table[[by] if isinstance(by, str) else by].astype(str).agg(", ".join, axis=1)
    if not names.is_unique:
        raise ValueError(f"by must name columns that tell the rows apart; got {by!r}")
    ax, rows = axes(ax, (6.4, 1.2 + 0.25 * len(table))), np.arange(len(table))
    values = table.reindex(columns=[measure, f"{measure}_low", f"{measure}_high"]).to_numpy(float)
    finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    margin = 0.06 * (np.ptp(finite) or 1)
    edges = finite.min() - margin, finite.max() + margin
    (center, low, high), beyond = values.clip(*edges).T, np.isinf(values[:, 0])
    ax.hlines(rows, low, high, color=COLORS[0])
    ax.plot(center[~beyond], rows[~beyond], "o", color=COLORS[0], markersize=5)
    if beyond.any():
        ax.plot(center[beyond], rows[beyond], ">", color=COLORS[0], clip_on=False)
    label = measure.replace("_", " ")
    if measure in HIGHER_IS_BETTER:
        label += f"\n({which_way(HIGHER_IS_BETTER[measure])})"
    ax.set_yticks(rows, map(plain, names), fontsize=8)
    ax.set(xlim=edges, ylim=(len(rows) - 0.5, -0.5), xlabel=plain(label))
    ax.locator_params(axis="x", nbins=5)
    ax.grid(axis="y", color="#eeeeee")
    return ax


def ecdf(table: pd.DataFrame, ax: Axes | None = None, *, by: Any = "algorithm") -> Axes:
    """Draw the share of each group's trials that have met the criterion, over time.

    Parameters
    ----------
    table : pandas.DataFrame
        What `Results.ecdf` returns.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    by : str or list of str
        The columns whose values name the groups.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> table = pd.DataFrame({"algorithm": "ring", "iterations": [0, 9], "proportion": [0, 0.5]})
    >>> ecdf(table, Figure().add_subplot()).get_xlabel()
    'iterations'
    """
    ax, unit = axes(ax), "iterations" if "iterations" in table else "evaluations"
    if table.duplicated([*([by] if isinstance(by, str) else by), unit, "proportion"]).any():
        raise ValueError(f"by must name columns that tell the curves apart; got {by!r}")
    groups = table.groupby(by, sort=False)
    for k, (name, group) in enumerate(groups):
        time, share = group[unit].tolist(), group["proportion"].tolist()
        if share[-1] == 1:  # and so it stays
            time, share = [*time, table[unit].max()], [*share, 1]
        ax.step(time, share, where="post", label=plain(name), **line_style(k))
    ax.set(xlabel=unit, ylabel="share of trials solved (higher is better)", ylim=(-0.02, 1.02))
    ax.legend(fontsize=8, ncols=1 + len(groups) // 11)
    return ax
