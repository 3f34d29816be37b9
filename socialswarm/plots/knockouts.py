"""A drawing of knockouts: each effect with its interval, ranked or against another column."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .. import checks
from .spread import check_table
from .style import COLORS, GRAY, axes, plain

ALPHA = 0.05
ROWS = 100  # up to which each is named
NAMED = 8  # effects that are named beside their dots, the largest first
EFFECT = "chance of ending worse without it\n(0.5: no effect)"


def knockout(table: pd.DataFrame, ax: Axes | None = None, *, against: str | None = None) -> Axes:
    """Draw the effect of each knockout with its 95% interval.

    A filled dot differs from 0.5 after Holm's correction, and a hollow one does not.

    Parameters
    ----------
    table : pandas.DataFrame
        From `ss.counterfactuals.knockout`, whole or some of its rows.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.
    against : str, optional
        A column, such as "share" or "degree", to plot the effects against. By default they are
        listed from the largest down.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import socialswarm as ss
    >>> from matplotlib.figure import Figure
    >>> star, sphere = ss.topologies.star(5), ss.problems.sphere(2)
    >>> table = ss.counterfactuals.knockout(star, sphere, trials=10, iterations=30, seed=1)
    >>> knockout(table, Figure().subplots(), against="degree").get_xlabel()
    'degree'
    """
    ends = ["u", "v"] if "u" in getattr(table, "columns", ()) else ["particle"]
    needed = [*ends, "effect", "effect_low", "effect_high", "p_holm"]
    check_table("table", table, needed, "ss.counterfactuals.knockout()")
    table = table.sort_values("effect", ascending=False, kind="stable")
    names = [plain(" – ".join(map(str, row))) for row in table[ends].astype(object).to_numpy()]
    effect, low, high = (table[name].to_numpy() for name in needed[-4:-1])
    clear = table["p_holm"].to_numpy() < ALPHA
    colors = np.where(clear, COLORS[0], GRAY).tolist()
    if against is None:
        ax, x, y = (
            axes(ax, (6.4, 1.6 + 0.14 * min(len(table), ROWS))),
            effect,
            np.arange(len(table)),
        )
        ax.hlines(y, low, high, colors, linewidth=1)
        ax.axvline(0.5, color="black", linewidth=0.8, zorder=0)
        every = -(-len(table) // ROWS) or 1
        ax.set_yticks(y[::every], names[::every], fontsize=7)
        what = "silenced particle" if len(ends) == 1 else "cut edge"
        ax.set(xlabel=EFFECT, ylabel=what, ylim=(len(table) - 0.3, -0.7))
    else:
        checks.choice("against", against, table.select_dtypes("number").columns)
        ax, x, y = axes(ax), table[against].to_numpy(float), effect
        ax.vlines(x, low, high, colors, linewidth=1, alpha=0.5)
        ax.axhline(0.5, color="black", linewidth=0.8, zorder=0)
        largest = np.argsort(-abs(effect - 0.5), kind="stable")
        for k in largest[clear[largest]][:NAMED]:
            ax.annotate(names[k], (x[k], y[k]), (4, 2), textcoords="offset points", fontsize=7)
        ax.margins(x=0.12)  # room for the names
        ax.set(xlabel=plain(against), ylabel=EFFECT)
    kinds = (
        (clear, COLORS[0], f"p < {ALPHA} after Holm's correction"),
        (~clear, "white", "no clear effect"),
    )
    for these, fill, label in kinds:
        look: dict[str, Any] = {"edgecolor": GRAY if fill == "white" else fill, "label": label}
        ax.scatter(x[these], y[these], 18, fill, zorder=3, **look)
    ax.legend(fontsize=8, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
    return ax
