"""Where the nodes of a network are drawn."""

import networkx as nx
import numpy as np
from scipy.spatial import KDTree

from ...plots.graphs import layout

MOST_LAID_OUT = 500  # nodes; a larger graph with no "pos" goes on a circle


def places(graph: nx.Graph) -> np.ndarray:
    """Where to draw the nodes: a row each, in the swarm's order."""
    if len(graph) > MOST_LAID_OUT:
        graph = nx.create_empty_copy(graph)
    return _spaced(np.array(list(layout(graph).values())))


def gap(xy: np.ndarray) -> float:
    """Give the usual distance from a node to the nearest other."""
    return float(np.median(np.minimum(KDTree(xy).query(xy, [2])[0], 1)))


def _spaced(xy: np.ndarray) -> np.ndarray:
    """Make room for arrows: a full circle zigzags, and nodes that touch move apart."""
    n, on_circle = len(xy), np.abs(np.hypot(*xy.T) - 1) < 0.01
    if n > 32 and on_circle.mean() > 0.9:
        order = np.argsort(np.arctan2(*xy.T))
        xy[order[on_circle[order]][::2]] *= 0.82
        return xy
    room = gap(xy) if on_circle.mean() > 0.75 else min(1.4 / np.sqrt(n), 0.24)
    for _ in range(40):
        i, j = KDTree(xy).query_pairs(0.98 * room, output_type="ndarray").T
        apart = xy[i] - xy[j] + 1e-6
        push = apart * (room / np.hypot(*apart.T)[:, None] - 1) / 4
        np.add.at(xy, i, push)
        np.add.at(xy, j, -push)
        xy = xy.clip(-1.05, 1.05)
    return xy
