"""Small random changes to a network, from which `search_graphs` breeds."""

from typing import TypeAlias

import networkx as nx
import numpy as np

from ..swarm import Schedule

Network: TypeAlias = nx.Graph | Schedule

MOST_CHANGES = 6  # to single edges of one child
MOST_REGULAR_CHANGES = 2  # each of which alters an edge of every node
SHIFT = 0.1  # the deviation of a change to a schedule's step, as a share of the run


def mutant(parent: Network, iterations: int, regular: bool, rng: np.random.Generator) -> Network:
    """Give a changed copy. In a schedule, one stage is edited, shifted, split in two or dropped."""
    if not isinstance(parent, Schedule):
        return _with_other_edges(parent, regular, rng)
    stages = {step: adjacency.graph() for step, adjacency in parent.adjacencies.items()}
    step = list(stages)[rng.integers(len(stages))]
    change = rng.choice(["edit", "shift", "split", "drop"], p=[0.4, 0.3, 0.2, 0.1])
    if change == "split":
        later = int(rng.integers(step, min([t for t in stages if t > step] or [iterations + 1])))
        stages[later] = _with_other_edges(stages[step], regular, rng)
    elif change == "edit" or step == 1:
        stages[step] = _with_other_edges(stages[step], regular, rng)
    else:
        graph = stages.pop(step)
        if change == "shift":
            stages[int(np.clip(rng.normal(step, SHIFT * iterations), 2, iterations))] = graph
    return Schedule(stages)


def _with_other_edges(parent: nx.Graph, regular: bool, rng: np.random.Generator) -> nx.Graph:
    """Give a copy with a few edges added, removed or moved, but no node cut off from another."""
    child, nodes = parent.copy(), list(parent)

    def alike(u: int, v: int) -> list[tuple]:
        turns = range(len(nodes) if regular else 1)
        return [(nodes[(u + k) % len(nodes)], nodes[(v + k) % len(nodes)]) for k in turns]

    for _ in range(rng.integers(1, (MOST_REGULAR_CHANGES if regular else MOST_CHANGES) + 1)):
        change = rng.choice(["add", "remove", "move"])
        edges = list(child.edges)
        if change != "remove" and len(absent := _absent(child)):
            child.add_edges_from(alike(*rng.choice(absent)))
        if change != "add" and edges:
            edge = edges[rng.integers(len(edges))]
            removed = [e for e in alike(*map(nodes.index, edge)) if child.has_edge(*e)]
            child.remove_edges_from(removed)
            if not all(nx.has_path(child, *e) for e in removed):
                child.add_edges_from(removed)
    return child


def _absent(graph: nx.Graph) -> np.ndarray:
    """Give the pairs of places that no edge joins."""
    gaps = nx.to_numpy_array(graph, weight=None) + np.eye(len(graph)) == 0
    return np.argwhere(gaps if graph.is_directed() else np.triu(gaps))
