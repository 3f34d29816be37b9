"""Drawings of spread: of a discovery, and of the difference that an intervention makes."""

from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.ticker import MaxNLocator

from .flow import name_rows
from .style import COLORS, GRAY, axes, line_style, plain

DELAY = "delay (steps)"


def cascade(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw `trace.cascade(...)` as a tree: a row a particle, marked at the delay when it joined.

    Each hangs from the last particle on its path that had joined by then. One that caught up
    with no help from the discovery hangs from nothing, and is a hollow square.
    """
    _check("table", table, ["particle", "delay", "path"], "trace.cascade(discovery)")
    ax, names, delay = axes(ax), table["particle"].tolist(), table["delay"].to_numpy()
    index = {name: k for k, name in enumerate(names)}
    tree = nx.empty_graph(len(names), nx.DiGraph)
    for k, path in enumerate(table["path"]):
        upstream = (index[name] for name in reversed(path) if name in index)
        for j in (j for j in upstream if j != k and delay[j] <= delay[k]):
            if delay[j] < delay[k] or not nx.has_path(tree, k, j):
                tree.add_edge(j, k)
                break
    roots = [k for k in tree if not tree.in_degree(k)]
    order = [k for root in roots for k in nx.dfs_preorder_nodes(tree, root)]
    row = np.argsort(order)
    elbows = [
        np.array([(delay[j], row[j]), (delay[j], row[k]), (delay[k], row[k])])
        for j, k in tree.edges
    ]
    ax.add_collection(LineCollection(elbows, colors=GRAY, linewidths=1, zorder=1))
    size = float(np.clip(1200 / len(names), 4, 36))
    descends = np.array([bool(path) for path in table["path"]], bool)
    ax.scatter(delay[descends], row[descends], size, COLORS[0], label="by a descendant")
    if not descends.all():
        look: dict[str, Any] = {"marker": "s", "edgecolor": COLORS[1], "label": "independently"}
        ax.scatter(delay[~descends], row[~descends], size, "white", **look)
        ax.legend(fontsize=8)
    name_rows(ax, [names[k] for k in order])
    ax.set(xlabel=DELAY, ylabel="particle")
    return ax


def delay_by_distance(
    tables: pd.DataFrame | Mapping[Any, pd.DataFrame], ax: Axes | None = None
) -> Axes:
    """Draw delay against graph distance, with a line through the median at each distance.

    Takes a table with those columns, such as a cascade, several cascades concatenated or
    `Difference.particles`, or a dict of tables by name. Particles never reached are left out.
    """
    named = tables if isinstance(tables, Mapping) else {"median": tables}
    for table in named.values():
        _check("tables", table, ["distance", "delay"], "trace.cascade(discovery)")
    ax, farthest = axes(ax), 1.0
    for k, (name, table) in enumerate(named.items()):
        reached = table[np.isfinite(table["distance"]) & np.isfinite(table["delay"])]
        style, shift = line_style(k), 0.3 * (k - (len(named) - 1) / 2) / len(named)
        dots: dict[str, Any] = {"color": style["color"], "alpha": 0.35, "linewidth": 0}
        ax.scatter(reached["distance"] + shift, reached["delay"], 16, **dots)
        median = reached.groupby("distance")["delay"].median()
        ax.plot(median.index + shift, median, label=plain(name), **style)
        farthest = reached["distance"].to_numpy(float).max(initial=farthest)
    ax.plot([0, farthest], [0, farthest], ":", color=GRAY, label="one hop a step")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="graph distance (hops)", ylabel=DELAY)
    ax.legend(fontsize=8)
    return ax


def takeover(curves: pd.Series | Mapping[Any, pd.Series], ax: Axes | None = None) -> Axes:
    """Draw `trace.takeover(...)`, or a dict of such curves by name."""
    named = curves if isinstance(curves, Mapping) else {getattr(curves, "name", ""): curves}
    for curve in (curve for curve in named.values() if not isinstance(curve, pd.Series)):
        raise TypeError(f"curves must be from trace.takeover(), or a dict of those; got {curve!r}")
    ax = axes(ax)
    for k, (name, curve) in enumerate(named.items()):
        ax.step(curve.index, curve, where="post", label=plain(name), **line_style(k))
    ax.set(xlabel=DELAY, ylabel="share of the swarm reached", ylim=(0, 1.02))
    ax.legend(fontsize=8)
    return ax


def difference(spread: Any, ax: Axes | None = None) -> Axes:
    """Draw `ss.counterfactuals.difference(...)`: how far apart each particle's two selves are.

    Rows are in order of distance from the intervention, and blank while the two are at one point.
    The line marks one hop a step, which nothing outruns in synchronous order on a fixed graph.
    """
    if not hasattr(spread, "gaps"):
        raise TypeError(f"spread must be from ss.counterfactuals.difference(); got {spread!r}")
    ax, rows = axes(ax), spread.particles.sort_values(["distance", "delay"], kind="stable")
    gaps = spread.gaps.to_numpy().T[rows.index]
    shown = np.ma.masked_where(~np.isfinite(gaps) | (gaps == 0), gaps)
    low, high = (shown.min(), shown.max()) if shown.count() else (1, 1)
    norm = LogNorm(min(low, high / 10), high)
    image = ax.imshow(shown, cmap="cividis", norm=norm, aspect="auto", interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label="gap between the two positions")
    near = rows["distance"].to_numpy()[np.isfinite(rows["distance"])]
    if len(near):
        y = np.arange(len(near) + 1).repeat(2)[1:-1] - 0.5
        ax.plot(near.repeat(2) - 0.5, y, color=COLORS[1], label="one hop a step")
        ax.legend(fontsize=8, loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
    name_rows(ax, rows["particle"].tolist())
    ax.set(xlabel=DELAY, ylabel="particle, nearest first", xlim=(-0.5, gaps.shape[1] - 0.5))
    return ax


def _check(name: str, table: Any, columns: list[str], source: str) -> None:
    if not (isinstance(table, pd.DataFrame) and set(columns) <= set(table)):
        got = f"columns {list(table)}" if isinstance(table, pd.DataFrame) else repr(table)
        raise TypeError(f"{name} must have the columns {columns}, as {source} has; got {got}")
