"""Drawings of a study's statistics."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .. import checks
from .style import COLORS, axes, line_style, plain


def intervals(
    table: pd.DataFrame, measure: str, ax: Axes | None = None, *, by: Any = "algorithm"
) -> Axes:
    """Draw one measure of `summary` or `rank` with its interval, a row a group.

    An interval with no end runs off the edge, and an infinite estimate is an arrowhead there.
    """
    checks.choice("measure", measure, [c for c in table if f"{c}_low" in table])
    names = table[[by] if isinstance(by, str) else by].astype(str).agg(", ".join, axis=1)
    if not names.is_unique:
        raise ValueError(f"by must name columns that tell the rows apart; got {by!r}")
    ax, rows = axes(ax, (6.4, 1.2 + 0.25 * len(table))), np.arange(len(table))
    values = table[[measure, f"{measure}_low", f"{measure}_high"]].to_numpy(float)
    finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    margin = 0.06 * (np.ptp(finite) or 1)
    edges = finite.min() - margin, finite.max() + margin
    (center, low, high), beyond = values.clip(*edges).T, np.isinf(values[:, 0])
    ax.hlines(rows, low, high, color=COLORS[0])
    ax.plot(center[~beyond], rows[~beyond], "o", color=COLORS[0], markersize=5)
    if beyond.any():
        ax.plot(center[beyond], rows[beyond], ">", color=COLORS[0], clip_on=False)
    ax.set_yticks(rows, map(plain, names), fontsize=8)
    ax.set(xlim=edges, ylim=(len(rows) - 0.5, -0.5), xlabel=measure.replace("_", " "))
    ax.locator_params(axis="x", nbins=5)
    ax.grid(axis="y", color="#eeeeee")
    return ax


def ecdf(table: pd.DataFrame, ax: Axes | None = None, *, by: Any = "algorithm") -> Axes:
    """Draw `Results.ecdf`: the share of each group's trials that have met the criterion."""
    ax, unit = axes(ax), "iterations" if "iterations" in table else "evaluations"
    if table.duplicated([*([by] if isinstance(by, str) else by), unit, "proportion"]).any():
        raise ValueError(f"by must name columns that tell the curves apart; got {by!r}")
    groups = table.groupby(by, sort=False)
    for k, (name, group) in enumerate(groups):
        time, share = group[unit].tolist(), group["proportion"].tolist()
        if share[-1] == 1:  # and so it stays
            time, share = [*time, table[unit].max()], [*share, 1]
        ax.step(time, share, where="post", label=plain(name), **line_style(k))
    ax.set(xlabel=unit, ylabel="share of trials that met the criterion", ylim=(-0.02, 1.02))
    ax.legend(fontsize=8, ncols=1 + len(groups) // 11)
    return ax
