"""Numbers that describe a graph's shape."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property

import networkx as nx
import numpy as np

from .labels import ordered

LOCAL = ("nodes", "edges", "k", "C", "sdk", "sdC")
ALL_PAIRS = ("mean_path_length", "diameter", "algebraic_connectivity")
MEASURES = LOCAL + ALL_PAIRS

# Limits on the all-pairs measures: the eigenvalue costs nodes³, the paths nodes × edges.
MAX_NODES = 5_000
MAX_NODES_TIMES_EDGES = 1_000_000_000


def describe(graph: nx.Graph, measures: Iterable[str] = MEASURES) -> dict[str, float]:
    """Measure a graph's shape, ignoring self-loops, repeated edges and weights.

    A node's neighbors are those that it hears: in a directed graph, its predecessors.

    Parameters
    ----------
    graph : networkx.Graph
        Any graph with at least one node.
    measures : str or list of str
        By default all of these. The last three are refused on large graphs: see `measurable`.

        - "nodes", "edges": counts.
        - "k", "sdk": the mean and population standard deviation of the number of neighbors.
        - "C", "sdC": the same of a node's clustering, which is how many neighbors it shares with
          each of its neighbors, on average (0 if it has none).
        - "mean_path_length", "diameter": the mean and the most hops from one node to another.
          Infinite if some node cannot reach another; 0 for a single node.
        - "algebraic_connectivity": the Laplacian's second eigenvalue, with directions ignored.
          0 for a disconnected graph or a single node.

    Returns
    -------
    dict
        Each measure as a float, by name.

    References
    ----------
    J. Kennedy and R. Mendes (2002). Population structure and particle swarm performance. CEC.

    Examples
    --------
    >>> describe(nx.complete_graph(5), ["k", "C", "diameter"])
    {'k': 4.0, 'C': 3.0, 'diameter': 1.0}
    """
    names = [measures] if isinstance(measures, str) else list(measures)
    if not isinstance(graph, nx.Graph):
        raise TypeError(f"graph must be a networkx graph, got {type(graph).__name__}")
    if not len(graph):
        raise ValueError("graph must have at least one node, got an empty graph")
    allowed = measurable(graph)
    for name in names:
        if name not in MEASURES:
            raise ValueError(f"measures must be among {', '.join(MEASURES)}; got {name!r}")
        if name not in allowed:
            raise ValueError(
                f"{name} is limited to {MAX_NODES:,} nodes and nodes × edges of "
                f"{MAX_NODES_TIMES_EDGES:,}, got {len(graph):,} nodes and {graph.size():,} edges; "
                f"ask for measures={list(allowed)}"
            )
    shape = _Shape(graph)
    return {name: float(getattr(shape, name)) for name in names}


def measurable(graph: nx.Graph) -> tuple[str, ...]:
    """List the measures that `describe` will give for a graph of this size.

    Parameters
    ----------
    graph : networkx.Graph
        Any graph.

    Returns
    -------
    tuple of str
        Those that compare all pairs of nodes are left out past 5,000 nodes, or nodes × edges of
        10⁹, unless the graph is complete.

    Examples
    --------
    >>> measurable(nx.path_graph(10_000))
    ('nodes', 'edges', 'k', 'C', 'sdk', 'sdC')
    """
    fits = len(graph) <= MAX_NODES and len(graph) * graph.size() <= MAX_NODES_TIMES_EDGES
    return MEASURES if fits or _Shape(graph).complete else LOCAL


def hops(adjacency: np.ndarray) -> np.ndarray:
    """Give the lengths of the shortest paths between all pairs; infinite where there is none."""
    if len(adjacency) > 64:
        from scipy.sparse import csgraph, csr_array

        return csgraph.shortest_path(csr_array(adjacency), unweighted=True)
    # Floyd-Warshall: on a small graph it is done before scipy has checked its input.
    distance = np.where(adjacency, 1.0, np.inf)
    np.fill_diagonal(distance, 0)
    for via in range(len(distance)):
        np.minimum(distance, distance[:, via, None] + distance[via], out=distance)
    return distance


class _Shape:
    """Each measure as an attribute, computed only when it is asked for."""

    def __init__(self, graph: nx.Graph) -> None:
        self.heard = graph.pred if graph.is_directed() else graph.adj
        self.index = {node: i for i, node in enumerate(ordered(graph))}
        self.degrees = np.array([len(self.heard[v]) - (v in self.heard[v]) for v in self.index])
        self.nodes = len(self.index)
        self.edges = self.degrees.sum() / (1 if graph.is_directed() else 2)
        self.k = self.degrees.sum() / self.nodes
        self.complete = self.k == self.nodes - 1  # then no measure needs to look at the edges

    def neighbors(self) -> Iterator[set[int]]:
        return ({*map(self.index.__getitem__, self.heard[v])} - {i} for v, i in self.index.items())

    @cached_property
    def adjacency(self) -> np.ndarray:
        matrix = np.zeros((self.nodes, self.nodes), np.float32)  # exact for counts below 2²⁴
        for row, neighbors in zip(matrix, self.neighbors(), strict=True):
            row[np.fromiter(neighbors, int)] = 1
        return matrix

    @cached_property
    def clustering(self) -> np.ndarray:
        if self.complete:
            shared = self.degrees * (self.nodes - 2)
        elif self.k > self.nodes / 25:  # dense enough for a matrix product to be the quicker
            a = self.adjacency
            blocks = np.split(a, range(512, self.nodes, 512))  # so that no second matrix is held
            shared = np.concatenate([(b @ a.T * b).sum(axis=1, dtype=float) for b in blocks])
        else:
            sets = list(self.neighbors())
            shared = np.array([sum(len(own & sets[u]) for u in own) for own in sets])
        return shared / np.maximum(self.degrees, 1)

    @cached_property
    def distances(self) -> np.ndarray:
        return hops(self.adjacency)

    @property
    def C(self) -> float:
        return _mean(self.clustering)

    @property
    def sdk(self) -> float:
        return _deviation(self.degrees)

    @property
    def sdC(self) -> float:
        return _deviation(self.clustering)

    @property
    def mean_path_length(self) -> float:
        if self.complete:
            return self.diameter
        return self.distances.sum() / (self.nodes * (self.nodes - 1))

    @property
    def diameter(self) -> float:
        return min(self.k, 1) if self.complete else self.distances.max()

    @property
    def algebraic_connectivity(self) -> float:
        if self.complete:
            return self.nodes * (self.nodes > 1)
        laplacian = -np.maximum(self.adjacency, self.adjacency.T, dtype=float)
        np.fill_diagonal(laplacian, -laplacian.sum(axis=1))
        value = np.linalg.eigvalsh(laplacian)[1]
        # Digits past these vary with the linear-algebra library. No connected graph rounds to 0:
        # its value is at least 4 / nodes².
        return abs(round(float(value), 10))


def _mean(values: np.ndarray) -> float:
    return math.fsum(values.tolist()) / len(values)  # fsum: the same in any order


def _deviation(values: np.ndarray) -> float:
    above = values - values.min()  # so that equal values give exactly 0
    return math.sqrt(_mean(np.square(above - _mean(above))))
