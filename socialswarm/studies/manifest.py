"""A study's settings as plain data, and back. The record is what `study.json` holds."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np

from .. import problems
from ..genetic import GeneticAlgorithm
from ..problems.problem import Problem, as_problem, is_ioh
from ..swarm import AdaptiveRandom, Schedule, Swarm
from ..swarm.adjacency import Adjacency
from ..swarm.rules import RULES
from ..topologies.labels import decode, encode
from .design import Condition, of_replicate
from .probes import own_code

Record = dict[str, Any]
Graphs = dict[str, dict[str, Any]]  # by id, as the rows of `graphs.parquet`


def add_graph(graphs: Graphs, adjacency: Adjacency, drawing: tuple[str, Mapping[Any, Any]]) -> str:
    """Put a graph among `graphs`. Give its id, which depends on its nodes and edges alone."""
    nodes = json.dumps(list(map(encode, adjacency.nodes)))
    edges = adjacency.sources.astype("<i4"), adjacency.targets.astype("<i4"), adjacency.weights
    content = b"".join([nodes.encode(), bytes([adjacency.directed]), *(a.tobytes() for a in edges)])
    name, places = drawing
    graph_id = hashlib.sha256(content).hexdigest()[:16]
    if graph_id not in graphs:
        xy = np.array([places[node] for node in adjacency.nodes] if places else [], float).ravel()
        graphs[graph_id] = {
            **{"graph_id": graph_id, "name": name, "labels": nodes, "directed": adjacency.directed},
            **dict(zip(("sources", "targets", "weights"), edges, strict=True)),
            "pos": xy,
        }
    return graph_id


def graph_of(row: Mapping[str, Any]) -> nx.Graph:
    """The graph that a row of `Graphs` describes."""
    nodes = tuple(map(decode, json.loads(row["labels"])))
    edges = (np.asarray(row[name]) for name in ("sources", "targets", "weights"))
    sources, targets, weights = edges
    graph = Adjacency(nodes, sources, targets, weights, bool(row["directed"])).graph()
    graph.name = row["name"]
    places = map(tuple, np.reshape(row["pos"], (-1, 2)).tolist())
    nx.set_node_attributes(graph, dict(zip(nodes, places, strict=False)), "pos")
    return graph


def algorithm_record(condition: Condition, graphs: Graphs) -> Record:
    first = condition.members[0]
    record = {"type": type(first).__name__, "settings": first.settings()}
    record |= {"columns": condition.columns, "particles": [m.size for m in condition.members]}
    if isinstance(first, Swarm):
        record["type"], record["own_code"] = "Swarm", own_code(first)
        record["graphs"] = [add_graph(graphs, m.adjacency, m.drawing) for m in condition.members]
        if isinstance(first.rewire, Schedule):
            scheduled = first.rewire.adjacencies.values()
            record["settings"]["rewire"]["graphs"] = [
                add_graph(graphs, w, ("", {})) for w in scheduled
            ]
    return record


def problem_record(condition: Condition) -> Record:
    first, *others = (member.settings() for member in condition.members)
    for other in (o for o in others if o["maximize"] != first["maximize"]):
        raise ValueError(
            f"{other['name']!r} and {first['name']!r} of one family differ in maximize"
        )
    changes = [{k: v for k, v in other.items() if v != first[k]} for other in others]
    return {"settings": first, "columns": condition.columns, "instances": [{}, *changes]}


def algorithm_of(
    record: Record, replicate: int, graphs: Graphs, code: Mapping[str, Any]
) -> Swarm | GeneticAlgorithm:
    """The algorithm of one replicate. `code` gives again whatever was the user's own."""
    settings = dict(record["settings"])
    if record["type"] != "Swarm":
        return GeneticAlgorithm(**settings)
    if set(code) != set(record["own_code"]):
        wanted = ", ".join(f"{name}=" for name in record["own_code"]) or "none"
        raise ValueError(f"give this swarm's own code again: {wanted}; got {sorted(code)}")
    if "rule" not in code:
        rule = dict(settings["rule"])
        settings["rule"] = RULES[rule.pop("name")](**rule)
    if (rewire := settings["rewire"]) and "rewire" not in code:
        if rewire["name"] == "AdaptiveRandom":
            settings["rewire"] = AdaptiveRandom(rewire["k"])
        else:
            scheduled = (graph_of(graphs[graph_id]) for graph_id in rewire["graphs"])
            settings["rewire"] = Schedule(dict(zip(rewire["iterations"], scheduled, strict=True)))
    return Swarm(
        graph_of(graphs[of_replicate(record["graphs"], replicate)]), **{**settings, **code}
    )


def problem_of(record: Record, replicate: int, objective: Any) -> Problem:
    """The problem of one replicate. `objective` gives the function again unless it is built in."""
    settings = record["settings"] | of_replicate(record["instances"], replicate)
    function = settings.pop("function")
    settings["reset"] = None
    if isinstance(objective, Problem) or is_ioh(objective):
        given = as_problem(objective)
        if is_ioh(given.function) and given.name != settings["name"]:
            raise ValueError(f"objective must be {settings['name']}; got {given.name}")
        objective, settings["reset"] = given.function, given.reset
        settings["vectorized"] = given.vectorized
    if objective is None:
        if not isinstance(function, dict):
            raise ValueError(f"give the function {function} again, as objective=")
        arguments = dict(function)
        objective = getattr(problems, arguments.pop("built_in"))(**arguments).function
    return Problem(objective, **settings)


def merged(stored: Record, new: Record) -> Record:
    """The record of a folder once `new` has run in it. Refuses any change to what it holds."""
    _same("", stored["settings"], new["settings"])
    result = {**new, "versions": stored["versions"]}
    result["versions"] += [v for v in new["versions"] if v not in stored["versions"]]
    for kind in ("algorithms", "problems"):
        result[kind] = dict(stored[kind])
        for name, record in new[kind].items():
            old = stored[kind].get(name, record)
            kept = {}
            for key in dict.fromkeys([*old, *record]):
                a, b = old.get(key), record.get(key)
                if key in ("graphs", "instances", "particles") and a and b:  # a list a replicate
                    kept[key] = max(a, b, key=len)
                    a, b = dict(enumerate(a[: len(b)])), dict(enumerate(b[: len(a)]))
                _same(f"{kind[:-1]} {name!r}: {key}", a, b)
            result[kind][name] = old | kept
    return result


def only_with_rows(record: Record, rows: Any) -> Record | None:
    """The record without the conditions that no finished trial rests on, which may be mended."""
    if rows is None:
        return None
    kept = dict(record)
    for kind in ("algorithm", "problem"):
        used = set(rows[kind].unique().to_pylist())
        kept[f"{kind}s"] = {name: e for name, e in record[f"{kind}s"].items() if name in used}
    return kept


def _same(where: str, stored: Any, new: Any) -> None:
    if isinstance(stored, dict) and isinstance(new, dict):
        for key in dict.fromkeys([*stored, *new]):
            _same(f"{where}.{key}".lstrip("."), stored.get(key), new.get(key))
    elif stored != new:
        raise ValueError(
            f"the folder holds a study with other settings: {where} is {stored!r:.200} there and "
            f"{new!r:.200} here. Use another folder, or another name for what has changed"
        )
