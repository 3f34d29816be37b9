"""Drawings of graphs."""

from collections.abc import Hashable

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ..swarm.adjacency import Adjacency
from ..swarm.adjacency import places as given_places
from .style import COLORS, GRAY, axes, plain


def layout(graph: nx.Graph) -> dict[Hashable, np.ndarray]:
    """A place for each node in the square from -1 to 1. The same graph always gets the same.

    Nodes' own "pos" attributes come first. A cycle, a complete graph or a rewired ring lattice
    goes on a circle; any other graph is laid out by distance along its edges.
    """
    adjacency = Adjacency.of(graph)
    n, given = len(adjacency.nodes), given_places(graph)
    simple = nx.empty_graph(n)
    simple.add_edges_from(zip(adjacency.sources.tolist(), adjacency.targets.tolist(), strict=True))
    around = sum(simple.has_edge(i, (i + 1) % n) for i in range(n))
    if given:
        places = {i: given[label] for i, label in enumerate(adjacency.nodes)}
    elif n < 3 or not simple.edges or (around >= 0.8 * n and nx.transitivity(simple) > 0.2):
        places = nx.circular_layout(simple)
    elif not nx.is_connected(simple) or n > 300:
        places = nx.spring_layout(simple, seed=0, method="energy")
    elif all(degree == 2 for _, degree in simple.degree):
        places = nx.circular_layout(nx.dfs_preorder_nodes(simple, 0))
    else:
        places = nx.kamada_kawai_layout(simple, pos=nx.spring_layout(simple, seed=0))
    xy = nx.rescale_layout(np.array([places[i] for i in range(n)], dtype=float))
    return dict(zip(adjacency.nodes, xy, strict=True))


def network(
    graph: nx.Graph, ax: Axes | None = None, *, title: str | None = None, labels: bool = False
) -> Axes:
    """Draw a graph, with arrows if it is directed."""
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
