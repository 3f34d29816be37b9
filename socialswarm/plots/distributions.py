"""Box plots of a study's best values."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .. import checks
from .style import COLORS, axes, fit_scale, plain, which_way


def boxes(
    table: pd.DataFrame,
    problem: str | None = None,
    ax: Axes | None = None,
    *,
    by: Any = "algorithm",
) -> Axes:
    """Draw a box plot of each group's best values on one problem.

    A box covers the middle half of the trials, with a line at the median. Whiskers reach the
    farthest trials within 1.5 box lengths, and dots are the trials beyond. A trial without a
    finite value is drawn at the worst value found, and counted beside its group's name.

    Parameters
    ----------
    table : pandas.DataFrame
        A study's `results.table`.
    problem : str, optional
        The problem's name. It may be left out if the table has only one.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    by : str or list of str
        The columns whose values name the groups.

    Returns
    -------
    matplotlib.axes.Axes
        Its scale is logarithmic if the values span over two powers of ten.

    Examples
    --------
    >>> import socialswarm as ss
    >>> from matplotlib.figure import Figure
    >>> study = ss.Study({"ring": ss.topologies.ring(9)}, [ss.problems.sphere(2)], 5, 9, seed=1)
    >>> boxes(study.run().table, ax=Figure().add_subplot()).get_xlabel()
    'best value (lower is better)'
    """
    from matplotlib.cbook import boxplot_stats

    names, columns = table["problem"].unique().tolist(), [by] if isinstance(by, str) else list(by)
    problem = checks.choice(
        "problem", names[0] if problem is None and len(names) == 1 else problem, names
    )
    for column in columns:
        checks.choice("by", column, table.columns)
    rows = table[table["problem"] == problem]
    maximize, values = bool(rows["maximize"].iloc[0]), rows["best_value"].to_numpy(float)
    finite = values[np.isfinite(values)]
    worst = (finite.min() if maximize else finite.max()) if len(finite) else np.nan
    groups = pd.Series(values, rows.index).groupby(
        [rows[c] for c in columns], sort=False, dropna=False, observed=True
    )

    ax, labels = axes(ax, (6.4, 1.4 + 0.35 * len(groups))), []
    for k, (key, own) in enumerate(groups):
        lacking = ~np.isfinite(own.to_numpy())
        note = f" ({lacking.sum()} with no value)" if lacking.any() else ""
        labels.append(plain(", ".join(map(str, key)) + note))
        if lacking.all():
            continue
        (box,) = boxplot_stats(np.where(lacking, worst, own))
        ax.hlines(k, box["whislo"], box["whishi"], color=COLORS[0], linewidth=1, zorder=1)
        ax.fill_betweenx([k - 0.3, k + 0.3], box["q1"], box["q3"], fc="#cfe4f2", ec=COLORS[0])
        ax.vlines(box["med"], k - 0.3, k + 0.3, color="black", linewidth=2)
        ax.plot(box["fliers"], np.full(len(box["fliers"]), k), ".", color=COLORS[0])
    fit_scale(ax, "x", finite)
    ax.set_yticks(range(len(labels)), labels, fontsize=9)
    ax.set(xlabel=f"best value ({which_way(maximize)})", title=plain(problem))
    ax.set_ylim(len(labels) - 0.5, -0.5)
    return ax
