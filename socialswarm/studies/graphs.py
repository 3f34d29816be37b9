"""A study's graphs as the rows of `graphs.parquet`, and back."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from ..swarm import Schedule, Swarm
from ..swarm.adjacency import Adjacency, Attributes, Complete
from ..topologies import describe, measurable
from ..topologies.labels import ADDRESS, decode, encode

Graphs = dict[str, dict[str, Any]]  # rows by id
Read = tuple[tuple[str, str], ...]  # attributes that links read, as ("edge_data", name) or the like

LISTED = 200  # the edges of a larger complete graph without attributes are not listed
ATTRIBUTES = ("node_data", "edge_data")


class GraphWriter:
    """Adds graphs to `rows`, and reads each only once however many conditions share it."""

    def __init__(self, rows: Graphs, measures: bool, last_step: int) -> None:
        self.rows, self.measures, self.last_step = rows, measures, last_step
        self._ids: dict[Any, tuple[str, str]] = {}
        self._in_use: dict[Any, Adjacency] = {}
        self._labels: dict[int, tuple[str, Any]] = {}

    def start(self, swarm: Swarm) -> tuple[str, str]:
        """Give the id of a swarm's graph, and that of the row which has all its attributes.

        The first rests only on what can change a run: nodes, edges, and what the links read.
        """
        return self._add(swarm.adjacency, _read_by(swarm), swarm.drawing)

    def scheduled(self, swarm: Swarm, schedule: Schedule) -> list[str]:
        """Give the id of each graph of a swarm's schedule."""
        read = tuple(pair for pair in _read_by(swarm) if pair[0] == "edge_data")
        return [self._add(each, read, ("", {}))[0] for each in schedule.adjacencies.values()]

    def measure(self, swarm: Swarm) -> str:
        """Give the id of the graph whose measures describe a swarm, and take them.

        Under a schedule, that graph has every edge that is in use at some step of the budget.
        """
        adjacency, graph_id = swarm.adjacency, self.start(swarm)[0]
        if isinstance(swarm.rewire, Schedule):
            if (key := (adjacency, swarm.rewire)) not in self._in_use:
                self._in_use[key] = _union(*key, self.last_step)
            adjacency = self._in_use[key]
            graph_id = self._add(adjacency, (), ("", {}))[0]
        if self.measures and not self.rows[graph_id].get("edges", -1) >= 0:
            self.rows[graph_id] |= _measures(adjacency)
        return graph_id

    def _add(self, adjacency: Adjacency, read: Read, drawing: Any) -> tuple[str, str]:
        if (adjacency, read) not in self._ids:
            if id(nodes := adjacency.nodes) not in self._labels:
                self._labels[id(nodes)] = json.dumps(list(map(encode, nodes))), nodes
            row = _row(adjacency, self._labels[id(nodes)][0], drawing)
            content = hashlib.sha256(row["labels"].encode() + bytes([adjacency.directed]))
            for block in _edge_bytes(row, len(nodes)):
                content.update(block.data)
            for side, name in read:
                values = [each[name] for each in getattr(adjacency, side) or ()]
                content.update(name.encode() + np.array(values, "<f8").tobytes())
            graph_id = own_id = content.hexdigest()[:16]
            first = self.rows.setdefault(graph_id, {"graph_id": graph_id} | row)
            if any(first[side] != row[side] for side in ATTRIBUTES):
                content.update(repr([row[side] for side in ATTRIBUTES]).encode())
                own_id = content.hexdigest()[:16]
                self.rows.setdefault(own_id, {"graph_id": own_id} | row)
            self._ids[adjacency, read] = graph_id, own_id
        return self._ids[adjacency, read]


def as_row(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Give a row as it was read, with the columns that version 0.1 lacked."""
    texts = {
        side: text if isinstance(text := stored.get(side), str) else None for side in ATTRIBUTES
    }
    return {"complete": False, **stored, **texts}


def labels_of(row: Mapping[str, Any]) -> tuple[Any, ...]:
    """Give a stored graph's nodes, in the order of its particles."""
    return tuple(map(decode, json.loads(row["labels"])))


def adjacency_of(row: Mapping[str, Any], nodes: tuple[Any, ...]) -> Adjacency:
    """Give the edges and attributes that a row describes, among its `nodes`."""
    node_data, edge_data = (row[side] and tuple(json.loads(row[side])) for side in ATTRIBUTES)
    if row["complete"]:
        return Complete(nodes, bool(row["directed"]), node_data)
    sources, targets = (np.array(row[side], np.intp) for side in ("sources", "targets"))
    edges = sources, targets, np.array(row["weights"])
    return Adjacency(nodes, *edges, bool(row["directed"]), node_data, edge_data)


def graph_of(row: Mapping[str, Any]) -> nx.Graph:
    """Give the graph that a row describes."""
    nodes = labels_of(row)
    graph = adjacency_of(row, nodes).graph()
    graph.name = row["name"]
    pos = np.reshape(row["pos"], (-1, 2)).tolist()
    for label, place in zip(nodes, pos, strict=False):
        graph.nodes[label]["pos"] = tuple(graph.nodes[label].get("pos", place))
    return graph


def schedule_of(steps: list[int], graph_ids: list[str], graphs: Graphs) -> Schedule:
    """Give the schedule that switches to these graphs at these steps."""
    by_labels = {graphs[each]["labels"]: graphs[each] for each in graph_ids}
    nodes = {labels: labels_of(row) for labels, row in by_labels.items()}
    made = {k: adjacency_of(graphs[k], nodes[graphs[k]["labels"]]) for k in set(graph_ids)}
    return Schedule({step: made[each] for step, each in zip(steps, graph_ids, strict=True)})


def _read_by(swarm: Swarm) -> Read:
    named = [("edge_data", getattr(swarm, effect)) for effect in swarm.effects]
    named.append(("node_data", swarm.attention))
    return tuple(sorted({(side, name) for side, name in named if isinstance(name, str)}))


def _row(adjacency: Adjacency, labels: str, drawing: tuple[str, Any]) -> dict[str, Any]:
    name, places = drawing
    complete = isinstance(adjacency, Complete) and len(adjacency.nodes) > LISTED
    xy = [places[node] for node in adjacency.nodes] if places else []
    return {
        "name": name,
        "labels": labels,
        "directed": adjacency.directed,
        "complete": complete,
        **{
            side: np.array([] if complete else getattr(adjacency, side), kind)
            for side, kind in (("sources", "<i4"), ("targets", "<i4"), ("weights", "<f8"))
        },
        "pos": np.array(xy, float).ravel(),
        **{side: _as_json(getattr(adjacency, side)) for side in ATTRIBUTES},
    }


def _as_json(attributes: Attributes) -> str | None:
    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        return float(value) if isinstance(value, Real) else ADDRESS.sub("", str(value))

    return json.dumps(attributes, skipkeys=True, default=plain) if attributes else None


def _edge_bytes(row: Mapping[str, Any], n: int) -> Iterator[np.ndarray]:
    """Give the sources, then the targets, then the weights, a piece at a time."""
    if not row["complete"]:
        yield from (row["sources"], row["targets"], row["weights"])
        return
    everyone = np.arange(n, dtype="<i4")
    yield from (np.delete(everyone, i) for i in everyone)
    yield from (np.full(n - 1, i, "<i4") for i in everyone)
    yield from [np.ones(n - 1, "<f8")] * n


def _union(start: Adjacency, schedule: Schedule, last_step: int) -> Adjacency:
    """Give the graph of all edges in use from step 1 to `last_step`."""
    used = {1: start} | {t: each for t, each in schedule.adjacencies.items() if t <= last_step}
    graphs, n = [each.on(start) for each in dict.fromkeys(used.values())], len(start.nodes)
    directed = any(graph.directed for graph in graphs)
    if any(graph.complete for graph in graphs):
        return Complete(start.nodes, directed, None)
    edges = np.unique(np.concatenate([g.targets.astype(np.intp) * n + g.sources for g in graphs]))
    return Adjacency(start.nodes, edges % n, edges // n, np.ones(len(edges)), directed)


def _measures(adjacency: Adjacency) -> dict[str, float]:
    n = float(len(adjacency.nodes))
    if n > LISTED and adjacency.complete:  # known without building millions of edges
        edges = n * (n - 1) / (1 if adjacency.directed else 2)
        local = {"nodes": n, "edges": edges, "k": n - 1, "C": n - 2, "sdk": 0.0, "sdC": 0.0}
        return local | {"mean_path_length": 1.0, "diameter": 1.0, "algebraic_connectivity": n}
    graph = adjacency.graph()
    return describe(graph, measurable(graph))
