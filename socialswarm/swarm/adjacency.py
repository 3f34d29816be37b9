"""Who can hear whom: a graph as arrays, in particle order."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from numbers import Real as Number
from typing import Any, TypeAlias

import networkx as nx
import numpy as np

from ..topologies.labels import ordered

Attributes: TypeAlias = tuple[dict[str, Any], ...] | None  # None where there are none at all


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
    node_data: Attributes = None
    edge_data: Attributes = None

    @staticmethod
    def of(graph: nx.Graph, nodes: tuple[Hashable, ...] | None = None) -> "Adjacency":
        """Read a networkx graph. Given `nodes`, the graph must have no others."""
        if not isinstance(graph, nx.Graph):
            raise TypeError(f"graph must be a networkx graph; got {graph!r}")
        if nodes is None:
            nodes = ordered(graph)
        if not nodes:
            raise ValueError("graph must have at least one node; got an empty graph")
        index = _index(nodes, graph)
        node_data = _copies([graph.nodes.get(label, {}) for label in nodes])
        neighbors = dict(graph.adjacency())
        heard_by = [neighbors.get(label, {}) for label in nodes]
        counts, n = [len(others) for others in heard_by], len(nodes)
        plain = not any(any(others.values()) for others in heard_by)
        if plain and sum(counts) - nx.number_of_selfloops(graph) == n * (n - 1):
            return Complete(nodes, graph.is_directed(), node_data)
        targets = np.fromiter(map(index.__getitem__, chain.from_iterable(heard_by)), np.intp)
        sources = np.repeat(np.arange(n), counts)
        kept = np.argsort(targets, kind="stable")
        kept = kept[sources[kept] != targets[kept]]
        weights, edge_data = np.ones(len(kept)), None
        if not plain:
            given = list(chain.from_iterable(others.values() for others in heard_by))
            data = [given[e] for e in kept.tolist()]
            edge_data = _copies(list(map(_common, data)) if graph.is_multigraph() else data)
            weights = np.fromiter(map(_weight, edge_data), float) if edge_data else weights
        edges = sources[kept], targets[kept], weights
        return Adjacency(nodes, *edges, graph.is_directed(), node_data, edge_data)

    @cached_property
    def index(self) -> dict[Hashable, int]:
        """Each particle's place, by label."""
        return _index(self.nodes, ())

    @property
    def size(self) -> int:
        """The number of edges, with an undirected one counted both ways."""
        return len(self.sources)

    @property
    def complete(self) -> bool:
        return self.size == len(self.nodes) * (len(self.nodes) - 1)

    def graph(self) -> nx.Graph:
        """Make a networkx graph under the user's labels, with their attributes."""
        graph = nx.DiGraph() if self.directed else nx.Graph()
        graph.add_nodes_from(zip(self.nodes, self.node_data or repeat({}), strict=False))
        ends = ([self.nodes[i] for i in side.tolist()] for side in (self.sources, self.targets))
        graph.add_edges_from(zip(*ends, self._edge_dicts(), strict=False))
        return graph

    def same_edges(self, other: "Adjacency") -> bool:
        """Whether the edges, and their attributes, are the same."""
        names = ("sources", "targets", "weights")
        arrays = (np.array_equal(getattr(self, k), getattr(other, k), True) for k in names)
        return all(arrays) and same_attributes(self.edge_data, other.edge_data)

    def on(self, swarm: "Adjacency") -> "Adjacency":
        """The same edges among a swarm's nodes. Those keep their attributes unless it has some."""
        if self.nodes == swarm.nodes:
            if self.node_data or not swarm.node_data:
                return self
            edges = self.sources, self.targets, self.weights
            return Adjacency(self.nodes, *edges, self.directed, swarm.node_data, self.edge_data)
        index = _index(swarm.nodes, self.nodes)
        place = np.array([index[label] for label in self.nodes])  # rising: both are in order
        edges = place[self.sources], place[self.targets], self.weights
        return Adjacency(swarm.nodes, *edges, self.directed, swarm.node_data, self.edge_data)

    def has_edge(self, u: Hashable, v: Hashable) -> bool:
        return bool(np.any((self.sources == self.index[u]) & (self.targets == self.index[v])))

    def with_edge(self, u: Hashable, v: Hashable, data: tuple | None) -> "Adjacency":
        """A copy in which the edge from u to v has these (name, value) pairs, or None to go.

        The last answer is kept, since the trials of a batch ask one after another.
        """
        asked, answer = vars(self).get("_edited", (None, None))
        if asked != (u, v, data):
            graph = self.graph()
            graph.remove_edges_from([(u, v)])
            if data is not None:
                graph.add_edges_from([(u, v, dict(data))])
            answer = Adjacency.of(graph, self.nodes)
            vars(self)["_edited"] = (u, v, data), answer
        return answer

    def amounts(self, setting: str, given: Any, check: Callable[[str, Any], float]) -> np.ndarray:
        """A link setting for each edge: the number `given`, or the attribute that it names."""
        if not isinstance(given, str):
            return np.broadcast_to(float(given), self.size)
        known = vars(self).setdefault("_amounts", {})
        if (setting, given) not in known:
            ends = zip(self.sources.tolist(), self.targets.tolist(), strict=True)
            edges = (f"edge {(self.nodes[j], self.nodes[i])}" for j, i in ends)
            known[setting, given] = read(setting, given, check, edges, self._edge_dicts())
        return known[setting, given]

    def check_weights(self) -> None:
        """Refuse weights that cannot weigh a mean."""
        for e in np.flatnonzero(~(np.isfinite(self.weights) & (self.weights > 0))):
            edge = self.nodes[self.sources[e]], self.nodes[self.targets[e]]
            got = "no single number" if np.isnan(self.weights[e]) else self.weights[e]
            raise ValueError(f"edge weights must be finite and above 0; edge {edge} has {got}")

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k in self._STORED}

    _STORED = ("nodes", "directed", "node_data", "sources", "targets", "weights", "edge_data")

    def _edge_dicts(self) -> Any:
        if self.edge_data or (self.weights == 1).all():
            return self.edge_data or repeat({})
        return ({"weight": weight} for weight in self.weights.tolist())


class Complete(Adjacency):
    """Every edge, with no attributes. Most runs never look at them, so they are made on demand."""

    _STORED = ("nodes", "directed", "node_data")  # type: ignore[assignment]

    def __init__(self, nodes: tuple[Hashable, ...], directed: bool, node_data: Attributes) -> None:
        vars(self).update(nodes=nodes, directed=directed, node_data=node_data)

    @property
    def size(self) -> int:
        return len(self.nodes) * (len(self.nodes) - 1)

    @cached_property
    def targets(self) -> np.ndarray:
        return np.arange(len(self.nodes)).repeat(len(self.nodes) - 1)

    @cached_property
    def sources(self) -> np.ndarray:
        others = np.tile(np.arange(len(self.nodes) - 1), len(self.nodes))
        return others + (others >= self.targets)

    @cached_property
    def weights(self) -> np.ndarray:
        return np.broadcast_to(1.0, self.size)


def read(
    setting: str, name: str, check: Callable[..., float], owners: Any, data: Any
) -> np.ndarray:
    """The attribute `name` of each node or edge, checked as a value of `setting`."""
    values = []
    for owner, attributes in zip(owners, data, strict=False):
        if name not in attributes:
            raise ValueError(
                f"{setting}={name!r} names an attribute, but {owner} has no single value for it; "
                f"its attributes are {list(attributes)}"
            )
        values.append(check(f"{setting}, the attribute {name!r} of {owner},", attributes[name]))
    return np.array(values, float)


def same_attributes(a: Attributes, b: Attributes) -> bool:
    try:
        return a == b
    except ValueError:  # they hold arrays, and not the very same ones
        return False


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


def _index(nodes: tuple[Hashable, ...], used: Any) -> dict[Hashable, int]:
    index = {label: i for i, label in enumerate(nodes)}
    if odd := [label for label in used if label not in index]:
        raise ValueError(f"a new graph must have the swarm's nodes and no others; got {odd[:5]}")
    return index


def _copies(dicts: list[dict[str, Any]]) -> Attributes:
    return tuple(map(dict, dicts)) if any(dicts) else None


def _weight(data: dict[str, Any]) -> float:
    weight = data.get("weight", 1.0)
    return float(weight) if isinstance(weight, Number) else np.nan


def _common(repeats: dict[Any, dict[str, Any]]) -> dict[str, Any]:
    """The attributes on which an edge's repeats agree. A weight on which they do not is NaN."""
    first, *others = repeats.values()
    common = {
        k: v for k, v in first.items() if all(k in o and np.array_equal(o[k], v) for o in others)
    }
    return common | ({"weight": np.nan} if len(set(map(_weight, repeats.values()))) > 1 else {})
