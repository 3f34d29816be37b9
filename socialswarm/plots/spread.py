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
LINEAR = 30  # the longest delay for which the axis is linear


def cascade(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw `trace.cascade(...)` as a tree: a row a particle, marked at the delay when it joined.

    Each hangs from the last particle on its path that had joined by then. One that caught up
    with no help from the discovery hangs from nothing, and is a hollow square.

    Parameters
    ----------
    table : pandas.DataFrame
        From `Trace.cascade`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import socialswarm as ss
    >>> from matplotlib.figure import Figure
    >>> swarm = ss.Swarm(ss.topologies.ring(9))
    >>> trace = ss.run(swarm, ss.problems.sphere(2), 30, seed=1, trace=True).trace
    >>> ax = cascade(trace.cascade(trace.records[0]), Figure().subplots())
    """
    check_table("table", table, ["particle", "delay", "path"], "trace.cascade(discovery)")
    ax, names, delay = axes(ax), table["particle"].tolist(), table["delay"].to_numpy()
    index = {name: k for k, name in enumerate(names)}
    tree = nx.empty_graph(len(names), nx.DiGraph)
    for k, path in enumerate(table["path"]):
        upstream = (index[name] for name in reversed(path or ()) if name in index)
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
    unknown = table["path"].isna().to_numpy()
    ax.scatter(delay[descends], row[descends], size, COLORS[0], label="by a descendant")
    others = (~descends & ~unknown, COLORS[1], "independently"), (unknown, GRAY, "descent unknown")
    for these, color, label in others:
        if these.any():
            look: dict[str, Any] = {"marker": "s", "edgecolor": color, "label": label}
            ax.scatter(delay[these], row[these], size, "white", **look)
            ax.legend(fontsize=8)
    name_rows(ax, [names[k] for k in order])
    ax.set(ylabel="particle")
    _delay_axis(ax, "x", delay.max())
    return ax


def delay_by_distance(
    tables: pd.DataFrame | Mapping[Any, pd.DataFrame], ax: Axes | None = None
) -> Axes:
    """Draw delay against graph distance, with a line through the median at each distance.

    Particles that were never reached are left out.

    Parameters
    ----------
    tables : pandas.DataFrame or dict
        A table with those two columns, such as a cascade, several cascades concatenated or
        `Difference.particles`; or a dict of such tables by name.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import socialswarm as ss
    >>> from matplotlib.figure import Figure
    >>> swarm = ss.Swarm(ss.topologies.ring(9))
    >>> trace = ss.run(swarm, ss.problems.sphere(2), 30, seed=1, trace=True).trace
    >>> ax = delay_by_distance(trace.cascade(trace.records[0]), Figure().subplots())
    """
    named = tables if isinstance(tables, Mapping) else {"median": tables}
    for table in named.values():
        check_table("tables", table, ["distance", "delay"], "trace.cascade(discovery)")
    ax, farthest, longest = axes(ax), 1.0, 0.0
    for k, (name, table) in enumerate(named.items()):
        reached = table[np.isfinite(table["distance"]) & np.isfinite(table["delay"])]
        style, shift = line_style(k), 0.3 * (k - (len(named) - 1) / 2) / len(named)
        dots: dict[str, Any] = {"color": style["color"], "alpha": 0.35, "linewidth": 0}
        ax.scatter(reached["distance"] + shift, reached["delay"], 16, **dots)
        median = reached.groupby("distance")["delay"].median()
        ax.plot(median.index + shift, median, label=plain(name), **style)
        farthest = reached["distance"].to_numpy(float).max(initial=farthest)
        longest = reached["delay"].to_numpy(float).max(initial=longest)
    hops = np.linspace(0, farthest)
    ax.plot(hops, hops, ":", color=GRAY, label="one hop a step")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="graph distance (hops)")
    _delay_axis(ax, "y", longest)
    ax.legend(fontsize=8)
    return ax


def takeover(curves: pd.Series | Mapping[Any, pd.Series], ax: Axes | None = None) -> Axes:
    """Draw the share of the swarm that a discovery has reached, against delay.

    Parameters
    ----------
    curves : pandas.Series or dict
        From `Trace.takeover`, or a dict of such curves by name.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import socialswarm as ss
    >>> from matplotlib.figure import Figure
    >>> swarm = ss.Swarm(ss.topologies.ring(9))
    >>> trace = ss.run(swarm, ss.problems.sphere(2), 30, seed=1, trace=True).trace
    >>> ax = takeover(trace.takeover(), Figure().subplots())
    """
    named = curves if isinstance(curves, Mapping) else {getattr(curves, "name", ""): curves}
    for curve in (curve for curve in named.values() if not isinstance(curve, pd.Series)):
        raise TypeError(f"curves must be from trace.takeover(), or a dict of those; got {curve!r}")
    ax = axes(ax)
    for k, (name, curve) in enumerate(named.items()):
        ax.step(curve.index, curve, where="post", label=plain(name), **line_style(k))
    ax.set(ylabel="share of the swarm reached", ylim=(0, 1.02))
    _delay_axis(ax, "x", max((curve.index.max() for curve in named.values()), default=0))
    ax.legend(fontsize=8)
    return ax


def difference(spread: Any, ax: Axes | None = None) -> Axes:
    """Draw `ss.counterfactuals.difference(...)`: how far apart each particle's two selves are.

    Rows are in order of distance from the intervention, and blank while the two are at one point.
    The line marks one hop a step, which nothing outruns in synchronous order on a fixed graph.

    Parameters
    ----------
    spread : Difference
        From `ss.counterfactuals.difference`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import socialswarm as ss
    >>> from matplotlib.figure import Figure
    >>> swarm = ss.Swarm(ss.topologies.ring(9))
    >>> model = ss.SwarmModel(swarm, ss.problems.sphere(2), seed=1)
    >>> what_if = model.fork()
    >>> what_if.plant(0, [0, 0])
    >>> ax = difference(ss.counterfactuals.difference(model, what_if, 5), Figure().subplots())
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


def _delay_axis(ax: Axes, along: str, longest: float) -> None:
    """Label an axis of delays. If some are long, make it logarithmic, so short ones stay apart."""
    ax.set(**{f"{along}label": DELAY if longest <= LINEAR else "delay (steps, log scale from 2)"})
    if longest > LINEAR:
        getattr(ax, f"set_{along}scale")("symlog", linthresh=2, linscale=0.5)
        ticks = [0, *(k * 10**e for e in range(9) for k in (1, 2, 5) if k * 10**e <= longest)]
        axis = getattr(ax, f"{along}axis")
        axis.set_ticks(ticks, [f"{tick:,}" for tick in ticks])
        axis.set_ticks([], minor=True)
        ax.set(**{f"{along}lim": (-0.3, 1.2 * longest)})


def check_table(name: str, table: Any, columns: list[str], source: str) -> None:
    """Refuse anything but a DataFrame with these columns."""
    if not (isinstance(table, pd.DataFrame) and set(columns) <= set(table)):
        got = f"columns {list(table)}" if isinstance(table, pd.DataFrame) else repr(table)
        raise TypeError(f"{name} must have the columns {columns}, as {source} has; got {got}")
