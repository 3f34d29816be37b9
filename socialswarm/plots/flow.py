"""Drawings of influence: who was followed, and who led."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import MaxNLocator

from .. import checks
from ..flow import Trace
from ..flow.influence import ancestral
from ..flow.networks import graph_over
from .graphs import layout
from .style import COLORS, GRAY, axes, plain

FILL = "#FBD5B5"
LABELED = 60  # particles up to which each is named
ARROWS = 600  # edges up to which each is an arrow
LINES = 20_000  # edges drawn at most: the strongest


def influence(
    trace: Trace,
    ax: Axes | None = None,
    *,
    first: int = 1,
    last: int | None = None,
    weight: str = "discoveries",
) -> Axes:
    """Draw the network with influence as the width of each arrow and the size of each node.

    Particles in the final best's ancestry are filled, and edges along which nobody followed are
    dotted. A changing graph is laid out by all the edges that it had in those steps.

    Parameters
    ----------
    trace : Trace
        The run to draw.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.
    first, last : int, optional
        The steps to count; by default all.
    weight : {"discoveries", "weight"}
        Count the steps of following that led to a discovery, or all of them.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import socialswarm as ss
    >>> from matplotlib.figure import Figure
    >>> swarm = ss.Swarm(ss.topologies.ring(9))
    >>> trace = ss.run(swarm, ss.problems.sphere(2), 30, seed=1, trace=True).trace
    >>> ax = influence(trace, Figure().subplots(), last=10)
    """
    checks.choice("weight", weight, ("weight", "discoveries"))
    graph = _checked(trace).influence_graph(first, last)
    ax, places = axes(ax, (6, 6)), layout(graph_over(trace, first, graph.graph["last"]))
    unused = [np.array([places[u], places[v]]) for u, v in trace.unused_edges(first, last)[:LINES]]
    ax.add_collection(LineCollection(unused, colors=GRAY, linewidths=0.6, linestyles=":", zorder=1))

    exerted = np.array([total for _, total in graph.out_degree(weight=weight)], float)
    smallest = float(np.clip(5000 / len(graph), 4, 170))
    sizes = smallest * (1 + 2.5 * exerted / (exerted.max() or 1))
    radius = dict(zip(graph, np.sqrt(sizes) / 2, strict=True))
    edges = sorted((e for e in graph.edges(data=weight) if e[2]), key=lambda e: e[2])[-LINES:]
    strongest = edges[-1][2] if edges else 0
    strengths = np.array([amount / strongest for _, _, amount in edges])
    if len(edges) > ARROWS:
        lines = [np.array([places[u], places[v]]) for u, v, _ in edges]
        widths = 0.1 + 2 * strengths
        ax.add_collection(LineCollection(lines, colors=COLORS[0], linewidths=widths, alpha=0.5))
    for (u, v, _), strength in zip(edges, strengths, strict=True) if len(edges) <= ARROWS else ():
        arrow = FancyArrowPatch(
            tuple(places[u]),
            tuple(places[v]),
            arrowstyle="-|>",
            connectionstyle="arc3,rad=0.15",  # so that the two ways do not overlap
            mutation_scale=5 + 5 * strength,
            linewidth=0.2 + 4 * strength * min(1, 120 / len(edges)),
            shrinkA=radius[u],
            shrinkB=radius[v],
            color=COLORS[0],
            alpha=0.35 + 0.5 * strength,
            joinstyle="miter",
        )
        ax.add_artist(arrow)
    x, y = np.transpose([places[node] for node in graph])
    built_on = ancestral(trace, first, graph.graph["last"]) > 0
    ax.scatter(
        x, y, s=sizes, color=np.where(built_on, FILL, "white"), edgecolor=COLORS[1], zorder=3
    )
    for node in graph if len(graph) <= LABELED else ():
        ax.annotate(
            plain(node), tuple(places[node]), ha="center", va="center", fontsize=7, zorder=4
        )
    unit = "steps" if weight == "weight" else "discoveries"
    span = f"steps {first:,} to {graph.graph['last']:,}"
    key = "\nFilled: the final best was built on its discoveries" * bool(built_on.any())
    ax.set_title(f"Influence in {span} (widest: {strongest:,.0f} {unit}){key}", fontsize=10)
    for limit, along in ((ax.set_xlim, x), (ax.set_ylim, y)):  # widen a narrow layout
        middle, half = (along.max() + along.min()) / 2, max(np.ptp(along) / 2, 0.5) * 1.12
        limit(middle - half, middle + half)
    ax.set_box_aspect(1)
    ax.set_axis_off()
    return ax


def leaders(trace: Trace, ax: Axes | None = None) -> Axes:
    """Draw who holds the swarm's best over time: a row a particle, and a bar while it leads.

    Parameters
    ----------
    trace : Trace
        The run to draw.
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
    >>> ax = leaders(trace, Figure().subplots())
    """
    events, n = _checked(trace).events, len(trace.nodes)
    ax, holder = axes(ax), events.particle[trace.records].astype(int)
    new = np.diff(holder, prepend=-1) != 0
    holder, start = holder[new], events.iteration[trace.records][new]
    end = np.append(start, trace.iterations + 1)[1:]
    ax.plot(np.c_[start, end].ravel(), holder.repeat(2), color=GRAY, linewidth=0.4, alpha=0.6)
    ax.hlines(holder, start, end, COLORS[0], linewidth=np.clip(160 / n, 2, 8), zorder=3)
    name_rows(ax, list(trace.nodes))
    ax.set(xlabel="iteration", ylabel="holder of the swarm's best", xlim=(0, trace.iterations + 1))
    ax.set_title(f"Changes of leader: {max(0, len(holder) - 1):,}", fontsize=10)
    return ax


def name_rows(ax: Axes, names: list) -> None:
    """Name the rows 0, 1, ... from the top down, or as many of them as there is room for."""
    rows = range(0, len(names), 1 if len(names) <= 40 else len(names) // 20)
    ax.set_yticks(rows, [plain(names[row]) for row in rows], fontsize=7)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def _checked(trace: Trace) -> Trace:
    if not isinstance(trace, Trace):
        raise TypeError(f"trace must be an ss.Trace, as from ss.run(trace=True); got {trace!r}")
    return trace
