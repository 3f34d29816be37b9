"""A trace as networkx graphs, under the user's labels and with the user's attributes."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

from . import influence
from .recording import Recording


def graph_at(trace: Recording, step: int) -> nx.Graph:
    """Give the graph of one step."""
    graph = trace.adjacency_at(step).graph()
    graph.add_nodes_from(_nodes(trace, step))
    return graph


def graph_over(trace: Recording, first: int, last: int) -> nx.Graph:
    """Give the graph of all edges that stood in some steps."""
    if len(trace.graphs_during(first, last)) <= 1:
        return graph_at(trace, first)
    (keys, steps), directed = influence.stood(trace, first, last)
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_nodes_from(_nodes(trace, last or 1))
    graph.add_edges_from(_edges(trace, first, last, keys, steps=steps.astype(int)))
    return graph


def influence_graph(trace: Recording, first: int, last: int) -> nx.DiGraph:
    """Give the graph of who followed whom in some steps."""
    n, counts = len(trace.nodes), influence.follows(trace, first, last)
    keys, steps = (column[counts.keys % (n + 1) != 0] for column in counts)  # no loops
    made = influence.totals_at(influence.fruitful(trace, first, last), keys)
    own = influence.exerted(counts, n)[1].tolist()
    graph = nx.DiGraph(first=first, last=last)
    for (label, data), followed in zip(_nodes(trace, last or 1), own, strict=True):
        graph.add_nodes_from([(label, _beside({"followed_self": followed}, data))])
    graph.add_edges_from(_edges(trace, first, last, keys, weight=steps, discoveries=made))
    return graph


def _nodes(trace: Recording, step: int) -> list[tuple[Any, dict[str, Any]]]:
    data: Any = trace.adjacency_at(step).node_data or trace.node_data or [{}] * len(trace.nodes)
    return list(zip(trace.nodes, data, strict=True))


def _edges(
    trace: Recording, first: int, last: int, keys: np.ndarray, **columns: np.ndarray
) -> Iterator[tuple[Any, Any, dict[str, Any]]]:
    """Give the edges with these keys, with `columns` and the attributes that each last had."""
    n = len(trace.nodes)
    theirs: dict[int, dict[str, Any]] = {}
    for graph, _ in trace.graphs_during(first, last):
        if graph.edge_data:
            own = graph.sources * np.intp(n) + graph.targets
            theirs.update(zip(own.tolist(), graph.edge_data, strict=True))
    for key, *values in zip(keys.tolist(), *(c.tolist() for c in columns.values()), strict=True):
        ours = dict(zip(columns, values, strict=True))
        yield trace.nodes[key // n], trace.nodes[key % n], _beside(ours, theirs.get(key, {}))


def _beside(ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    """Join our attributes and the user's, which get "graph_" in front where names clash."""
    return ours | {f"graph_{name}" if name in ours else name: v for name, v in theirs.items()}
