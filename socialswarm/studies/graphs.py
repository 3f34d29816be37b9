"""A study's graphs as the rows of `graphs.parquet`, and back."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

import networkx as nx
import numpy as np

from ..swarm import Schedule, Swarm
from ..swarm.adjacency import Adjacency
from ..topologies import describe, measurable
from ..topologies.labels import decode, encode

Graphs = dict[str, dict[str, Any]]  # rows by id

LISTED = 200  # the edges of a larger complete graph without weights are not listed


class GraphWriter:
    """Adds graphs to `rows`, and reads each only once however many conditions share it."""

    def __init__(self, rows: Graphs, measures: bool, last_step: int) -> None:
        self.rows, self.measures, self.last_step = rows, measures, last_step
        self._ids: dict[Any, str] = {}
        self._labels: dict[int, tuple[str, Any]] = {}

    def add(self, adjacency: Adjacency, drawing: tuple[str, Mapping[Any, Any]] = ("", {})) -> str:
        """Give the graph's id, which depends on its nodes and edges alone."""
        if adjacency not in self._ids:
            labels = self._labels_of(adjacency.nodes)
            content = hashlib.sha256(labels.encode() + bytes([adjacency.directed]))
            for block in _edge_bytes(adjacency):
                content.update(block.data)
            graph_id = self._ids[adjacency] = content.hexdigest()[:16]
            if graph_id not in self.rows:
                self.rows[graph_id] = {"graph_id": graph_id, **_row(adjacency, labels, drawing)}
        return self._ids[adjacency]

    def measure(self, swarm: Swarm) -> str:
        """Give the id of the graph whose measures describe a swarm, and take them.

        Under a schedule, that graph has every edge that is in use at some step of the budget.
        """
        key = swarm.adjacency, swarm.rewire if isinstance(swarm.rewire, Schedule) else None
        if key not in self._ids:
            adjacency = _union(*key, self.last_step) if key[1] else swarm.adjacency
            row = self.rows[self._ids.setdefault(key, self.add(adjacency, swarm.drawing))]
            if self.measures and not row.get("edges", -1) >= 0:
                row |= _measures(adjacency)
        return self._ids[key]

    def _labels_of(self, nodes: tuple[Any, ...]) -> str:
        if id(nodes) not in self._labels:
            self._labels[id(nodes)] = json.dumps(list(map(encode, nodes))), nodes
        return self._labels[id(nodes)][0]


def labels_of(row: Mapping[str, Any]) -> tuple[Any, ...]:
    """Give a stored graph's nodes, in the order of its particles."""
    return tuple(map(decode, json.loads(row["labels"])))


def graph_of(row: Mapping[str, Any]) -> nx.Graph:
    """Give the graph that a row describes."""
    nodes, directed = labels_of(row), bool(row["directed"])
    if row.get("complete"):
        graph = nx.complete_graph(nodes, nx.DiGraph if directed else nx.Graph)
    else:
        sources, targets, weights = (np.asarray(row[k]) for k in ("sources", "targets", "weights"))
        graph = Adjacency(nodes, sources, targets, weights, directed).graph()
    graph.name = row["name"]
    places = map(tuple, np.reshape(row["pos"], (-1, 2)).tolist())
    nx.set_node_attributes(graph, dict(zip(nodes, places, strict=False)), "pos")
    return graph


def _is_implied(adjacency: Adjacency) -> bool:
    return len(adjacency.nodes) > LISTED and adjacency.complete and (adjacency.weights == 1).all()


def _edge_bytes(adjacency: Adjacency) -> Iterator[np.ndarray]:
    """Give the sources, then the targets, then the weights, a piece at a time."""
    if not _is_implied(adjacency):
        yield from (adjacency.sources.astype("<i4"), adjacency.targets.astype("<i4"))
        yield np.ascontiguousarray(adjacency.weights)
        return
    everyone = np.arange(len(adjacency.nodes), dtype="<i4")
    yield from (np.delete(everyone, i) for i in everyone)
    yield from (np.full(len(everyone) - 1, i) for i in everyone)
    yield from [np.ones(len(everyone) - 1)] * len(everyone)


def _row(adjacency: Adjacency, labels: str, drawing: tuple[str, Any]) -> dict[str, Any]:
    (name, places), complete = drawing, _is_implied(adjacency)
    return {
        "name": name,
        "labels": labels,
        "directed": adjacency.directed,
        "complete": complete,
        **{
            side: np.asarray([] if complete else getattr(adjacency, side), kind)
            for side, kind in (("sources", "<i4"), ("targets", "<i4"), ("weights", "<f8"))
        },
        "pos": np.array(
            [places[node] for node in adjacency.nodes] if places else [], float
        ).ravel(),
    }


def _union(start: Adjacency, schedule: Any, last_step: int) -> Adjacency:
    """Give the graph of all edges in use from step 1 to `last_step`."""
    used = {1: start} | {t: a for t, a in schedule.adjacencies.items() if t <= last_step}
    graphs, n = dict.fromkeys(used.values()), len(start.nodes)
    for graph in graphs:
        if graph.complete or len(graphs) == 1:
            return graph
    edges = np.unique(np.concatenate([g.targets.astype(np.intp) * n + g.sources for g in graphs]))
    directed = any(graph.directed for graph in graphs)
    return Adjacency(start.nodes, edges % n, edges // n, np.ones(len(edges)), directed)


def _measures(adjacency: Adjacency) -> dict[str, float]:
    n = float(len(adjacency.nodes))
    if n > LISTED and adjacency.complete:  # known without building millions of edges
        edges = n * (n - 1) / (1 if adjacency.directed else 2)
        local = {"nodes": n, "edges": edges, "k": n - 1, "C": n - 2, "sdk": 0.0, "sdC": 0.0}
        return local | {"mean_path_length": 1.0, "diameter": 1.0, "algebraic_connectivity": n}
    graph = adjacency.graph()
    return describe(graph, measurable(graph))
