"""The critical-difference diagram of Friedman's mean ranks."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .style import COLORS, GRAY, axes, plain

OVERHANG = 0.03  # of a bar at each end, so that it shows where ranks are equal


def critical_difference(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the groups' mean ranks, with bars that join those that do not clearly differ.

    A bar joins groups that lie within the critical difference of each other. If Friedman's test
    finds no difference at 0.05, one bar joins them all.

    Parameters
    ----------
    table : pandas.DataFrame
        What `Results.friedman` returns.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ranks = pd.DataFrame({"algorithm": ["ring", "star"], "mean_rank": [1.1, 1.9]})
    >>> ranks = ranks.assign(p_value=0.01, critical_difference=0.62)
    >>> critical_difference(ranks, Figure().add_subplot()).get_xlabel()
    'mean rank (lower is better)'

    References
    ----------
    Demšar (2006), "Statistical comparisons of classifiers over multiple data sets".
    """
    if "critical_difference" not in table:
        raise ValueError(f"table must be what friedman() returns; got the columns {list(table)}")
    table = table.sort_values("mean_rank", kind="stable")
    keys = table.iloc[:, : list(table).index("mean_rank")]
    ranks, count = table["mean_rank"].to_numpy(float), len(table)
    gap, p = table[["critical_difference", "p_value"]].iloc[0]
    last = np.searchsorted(ranks, ranks + (gap if p < 0.05 else np.inf), "right") - 1
    bars = [(i, j) for i, j in enumerate(last) if j > i and (i == 0 or j > last[i - 1])]

    half, top = -(-count // 2), 1 + 0.5 * len(bars)  # the names start below the bars
    ax, end = axes(ax, (7.5, 1.3 + 0.28 * (top + half))), max(count, ranks.max(), 1 + gap)
    for k, (key, rank) in enumerate(zip(keys.itertuples(index=False), ranks, strict=True)):
        left = k < half
        x, y = (0.9, top + k) if left else (end + 0.1, top + count - 1 - k)
        ax.plot([rank, rank, x], [0, y, y], color=COLORS[0], linewidth=1, clip_on=False)
        name = plain(f" {', '.join(map(str, key))} ({rank:.2f}) ")
        ax.text(x, y, name, ha="right" if left else "left", va="center", fontsize=9)
    for k, (i, j) in enumerate(bars):
        ax.plot(
            ranks[[i, j]] + [-OVERHANG, OVERHANG],
            [0.5 + 0.5 * k] * 2,
            "k",
            linewidth=4,
            solid_capstyle="round",
            clip_on=False,
        )
    below = top + half
    ax.plot([1, 1 + gap], [below, below], "|-", color=GRAY, clip_on=False)
    note = f"critical difference {gap:.2f}; Friedman's p = {p:.2g}"
    ax.text(1, below + 0.35, note, va="top", fontsize=9)
    ax.set(xlim=(1, end), ylim=(below + 1, 0), yticks=[], xlabel="mean rank (lower is better)")
    ax.xaxis.set(
        major_locator=MaxNLocator(integer=True), ticks_position="top", label_position="top"
    )
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    return ax
