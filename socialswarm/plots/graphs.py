"""Drawings of graphs."""

from collections.abc import Hashable
from inspect import signature

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ..swarm.adjacency import Adjacency
from ..swarm.adjacency import places as given_places
from .style import COLORS, GRAY, axes, plain

# The energy method untangles large graphs and keeps separate parts near. It came in networkx 3.5.
_ENERGY = {"method": "energy"} if "method" in signature(nx.spring_layout).parameters else {}


def layout(graph: nx.Graph) -> dict[Hashable, np.ndarray]:
    """Choose where to draw each node. The same graph always gets the same places.

    Nodes' own "pos" attributes come first. A cycle, a complete graph or a rewired ring lattice
    goes on a circle; any other graph is laid out by distance along its edges.

    Parameters
    ----------
    graph : networkx.Graph
        Any graph with at least one node.

    Returns
    -------
    dict
        Each node's (x, y) in the square from -1 to 1.

    Examples
    --------
    >>> layout(nx.cycle_graph(4))[0].round().tolist() == [1, 0]
    True
    """
    adjacency = Adjacency.of(graph)
    n, given = len(adjacency.nodes), given_places(graph)
    simple = nx.empty_graph(n)
    simple.add_edges_from(zip(adjacency.sources.tolist(), adjacency.targets.tolist(), strict=True))
    around = sum(simple.has_edge(i, (i + 1) % n) for i in range(n))
    if given:
        places = {i: given[label] for i, label in enumerate(adjacency.nodes)}
    elif n < 3 or not simple.edges or (around >= 0.8 * n and _is_clustered_loop(simple)):
        places = nx.circular_layout(simple)
    elif not nx.is_connected(simple) or n > 300:
        places = nx.spring_layout(simple, seed=0, **_ENERGY)
    elif all(degree == 2 for _, degree in simple.degree):
        places = nx.circular_layout(nx.dfs_preorder_nodes(simple, 0))
    else:
        places = nx.kamada_kawai_layout(simple, pos=nx.spring_layout(simple, seed=0))
    xy = nx.rescale_layout(np.array([places[i] for i in range(n)], dtype=float))
    return dict(zip(adjacency.nodes, xy, strict=True))


def network(
    graph: nx.Graph, ax: Axes | None = None, *, title: str | None = None, labels: bool = False
) -> Axes:
    """Draw a graph at the places that `layout` gives, with arrows if it is directed.

    Parameters
    ----------
    graph : networkx.Graph
        Any graph with at least one node.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default a new figure is made.
    title : str, optional
        By default the graph's name.
    labels : bool
        Whether to write each node's label on it.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> network(nx.karate_club_graph(), Figure().subplots(), labels=True).get_title()
    "Zachary's Karate Club"
    """
    ax, places = axes(ax, (4, 4)), layout(graph)
    size = float(np.clip(4000 / len(graph), 6, 260 if labels else 60))
    edges = [(u, v) for u, v in graph.edges() if u != v]
    if graph.is_directed() and len(edges) <= 2000:
        nx.draw_networkx_edges(graph, places, edges, edge_color=GRAY, node_size=size, ax=ax)
    else:
        lines = [np.array([places[u], places[v]]) for u, v in edges]
        ax.add_collection(LineCollection(lines, colors=GRAY, linewidths=0.8, zorder=1))
    x, y = np.transpose(list(places.values()))
    ax.scatter(x, y, s=size, color="white" if labels else COLORS[0], edgecolor=COLORS[0], zorder=2)
    for label, (x, y) in places.items() if labels else ():
        ax.text(x, y, plain(label), ha="center", va="center", fontsize=7)
    ax.set(xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), aspect="equal")
    ax.set_title(plain(graph.name if title is None else title), fontsize=10)
    ax.set_axis_off()
    return ax


def _is_clustered_loop(graph: nx.Graph) -> bool:
    """Tell a ring lattice from a chain of cliques, whose bridges a circle would hide."""
    return nx.transitivity(graph) > 0.2 and not nx.has_bridges(graph)
