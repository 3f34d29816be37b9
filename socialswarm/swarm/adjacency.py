"""Who can hear whom: a graph as arrays, in particle order."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import chain
from numbers import Real as Number
from typing import Any

import networkx as nx
import numpy as np

from ..topologies.labels import ordered


@dataclass(frozen=True, eq=False)
class Adjacency:
    """Edge e runs from particle `sources[e]` to `targets[e]`, sorted by target and then source.

    There are no self-loops or repeats, and an undirected edge stands once each way.
    """

    nodes: tuple[Hashable, ...]
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray  # NaN where the graph's weight is not one number
    directed: bool

    @classmethod
    def of(cls, graph: nx.Graph, nodes: tuple[Hashable, ...] | None = None) -> "Adjacency":
        """The adjacency of a networkx graph, which must have just `nodes` if they are given."""
        if not isinstance(graph, nx.Graph):
            raise TypeError(f"graph must be a networkx graph; got {graph!r}")
        if not len(graph):
            raise ValueError("graph must have at least one node; got an empty graph")
        if nodes is None:
            nodes = ordered(graph)
        elif odd := set(nodes).symmetric_difference(graph):
            raise ValueError(
                f"a new graph must have the swarm's nodes; it differs in {ordered(odd)[:5]}"
            )
        index = {label: i for i, label in enumerate(nodes)}
        adjacency = dict(graph.adjacency())
        heard_by = [adjacency[label] for label in nodes]
        targets = np.fromiter(map(index.__getitem__, chain.from_iterable(heard_by)), np.intp)
        sources = np.repeat(np.arange(len(nodes)), [len(others) for others in heard_by])
        data = list(chain.from_iterable(others.values() for others in heard_by))
        weigh = _common_weight if graph.is_multigraph() else _weight
        weights = np.fromiter(map(weigh, data), float) if any(data) else np.ones(len(data))
        kept = np.argsort(targets, kind="stable")
        kept = kept[sources[kept] != targets[kept]]
        return cls(nodes, sources[kept], targets[kept], weights[kept], graph.is_directed())

    @property
    def complete(self) -> bool:
        return len(self.sources) == len(self.nodes) * (len(self.nodes) - 1)

    def same_edges(self, other: "Adjacency") -> bool:
        names = ("sources", "targets", "weights")
        return all(np.array_equal(getattr(self, k), getattr(other, k), True) for k in names)

    def graph(self) -> nx.Graph:
        """A new networkx graph under the user's labels."""
        graph = nx.DiGraph() if self.directed else nx.Graph()
        graph.add_nodes_from(self.nodes)
        ends = ([self.nodes[i] for i in side.tolist()] for side in (self.sources, self.targets))
        if (self.weights == 1).all():
            graph.add_edges_from(zip(*ends, strict=True))
        else:
            graph.add_weighted_edges_from(zip(*ends, self.weights.tolist(), strict=True))
        return graph

    def check_weights(self) -> None:
        """Refuse weights that cannot weigh a mean."""
        for e in np.flatnonzero(~(np.isfinite(self.weights) & (self.weights > 0))):
            edge = self.nodes[self.sources[e]], self.nodes[self.targets[e]]
            got = "no single number" if np.isnan(self.weights[e]) else self.weights[e]
            raise ValueError(f"edge weights must be finite and above 0; edge {edge} has {got}")


def spans(start: np.ndarray, count: np.ndarray) -> np.ndarray:
    """The ranges of `count` indices from each `start`, one after another."""
    return (start - count.cumsum() + count).repeat(count) + np.arange(count.sum())


def places(graph: nx.Graph) -> dict[Hashable, Any]:
    """The nodes' "pos" attributes, if each is a point of the plane."""
    given = nx.get_node_attributes(graph, "pos")
    try:
        points = np.array(list(given.values()), float)
    except (TypeError, ValueError):
        return {}
    return given if points.shape == (len(graph), 2) and np.isfinite(points).all() else {}


def _weight(data: dict[str, Any]) -> float:
    weight = data.get("weight", 1.0)
    return float(weight) if isinstance(weight, Number) else np.nan


def _common_weight(repeats: dict[Any, dict[str, Any]]) -> float:
    weights = set(map(_weight, repeats.values()))
    return weights.pop() if len(weights) == 1 else np.nan
