"""Distances in the direction that news travels, on fixed graphs and on changing ones.

On a changing graph a path must respect time: it takes one edge a step at most, and each edge
must stand in its step. See Holme and Saramäki (2012), Temporal networks, Physics Reports 519.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..swarm.adjacency import Adjacency
from .loops import Loop

Graphs = Sequence[tuple[Adjacency, range]]  # each graph in turn, with the steps taken on it

WORK = 10**9  # table entries that the closeness of a changing graph may visit
TARGETS = 20  # particles that it looks at, however long that takes


def hops_from(origins: Sequence[int], *adjacencies: Adjacency) -> np.ndarray:
    """Give each particle's distance from the nearest origin, on all these edges; inf for none."""
    from scipy.sparse import csgraph

    if not len(origins):
        return np.full(len(adjacencies[0].nodes), np.inf)
    return csgraph.dijkstra(_matrix(*adjacencies), indices=origins, unweighted=True, min_only=True)


def hops_in_time(origin: int, graphs: Graphs, deadlines: np.ndarray, one_a_step: bool) -> Any:
    """Give the fewest hops on a time-respecting path to each particle; inf for none.

    The path must arrive by the particle's step in `deadlines` or, if none does, as early as any
    can. The last graph is taken to stay. Unless `one_a_step`, a step may take several hops.
    """
    if len(graphs) == 1:
        return hops_from([origin], graphs[0][0])
    hops = np.full(len(deadlines), np.inf)
    hops[origin] = 0
    found = hops.copy()
    for k, (graph, steps) in enumerate(graphs):
        for t in steps if k < len(graphs) - 1 else range(steps.start, steps.start + len(hops)):
            before, hops = hops, _one_more_hop(hops, graph)
            while not one_a_step and ((further := _one_more_hop(hops, graph)) < hops).any():
                hops = further
            np.copyto(found, hops, where=(t <= deadlines) | np.isinf(found))
            if (hops == before).all():
                break
        if steps.stop > deadlines.max() and np.isfinite(found).all():
            break
    return found


def closeness(graphs: Graphs) -> np.ndarray:
    """Give each particle's mean of 1 / (steps that its news needs to reach another particle).

    The mean is over the others and over the steps at which the news could set out. The last graph
    is taken to stay, so on a fixed graph this is harmonic closeness.
    """
    n = len(graphs[0][0].nodes)
    if n == 1 or all(graph.complete for graph, _ in graphs):
        return np.full(n, float(n > 1))
    work = sum(len(steps) * n + min(len(steps), n) * len(w.sources) for w, steps in graphs[:-1])
    targets = np.linspace(0, n - 1, min(n, max(TARGETS, WORK // max(1, work))), dtype=int)
    batches = np.array_split(targets, min(len(targets), 1 + n * len(targets) // 2**20))
    total = sum(_speeds(graphs, batch) for batch in batches)
    others = len(targets) - np.isin(np.arange(n), targets)
    return total / (others * sum(len(steps) for _, steps in graphs))


def _speeds(graphs: Graphs, targets: np.ndarray) -> np.ndarray:
    """Sum 1 / (steps to a target) over the targets and the starting steps, going back in time."""
    from scipy.sparse import csgraph

    graph, steps = graphs[-1]
    needed = csgraph.dijkstra(_matrix(graph).T, indices=targets, unweighted=True)
    needed = np.ascontiguousarray(needed.T, np.float32)  # which holds whole numbers exactly
    itself = targets, np.arange(len(targets))
    later, speed = np.empty_like(needed), np.empty(len(needed))
    _sum_reciprocals(needed, speed, rounds=needed.size)
    total = len(steps) * speed
    for graph, steps in reversed(graphs[:-1]):
        edges = graph.sources, graph.targets
        for left in range(len(steps), 0, -1):
            later, needed = needed, later
            np.copyto(needed, later)
            _look_one_hop_on(*edges, later, needed, rounds=graph.size * len(targets))
            needed += 1
            needed[itself] = 0
            _sum_reciprocals(needed, speed, rounds=needed.size)
            if left > 1 and (needed == later).all():  # the earlier steps on this graph are alike
                total += left * speed
                break
            total += speed
    return total


@Loop
def _look_one_hop_on(
    sources: np.ndarray, listeners: np.ndarray, later: np.ndarray, needed: np.ndarray
) -> None:
    for edge, i in enumerate(sources):
        j = listeners[edge]
        for target in range(needed.shape[1]):
            needed[i, target] = min(needed[i, target], later[j, target])


@Loop
def _sum_reciprocals(needed: np.ndarray, speed: np.ndarray) -> None:
    for i in range(len(speed)):
        total = 0.0
        for target in range(needed.shape[1]):
            if needed[i, target] > 0:
                total += 1.0 / needed[i, target]
        speed[i] = total


def _one_more_hop(hops: np.ndarray, graph: Adjacency) -> np.ndarray:
    further = hops.copy()
    np.minimum.at(further, graph.targets, hops[graph.sources] + 1)
    return further


def _matrix(*adjacencies: Adjacency) -> Any:
    from scipy.sparse import csr_array

    n = len(adjacencies[0].nodes)
    sources = np.concatenate([adjacency.sources for adjacency in adjacencies], dtype=np.int32)
    targets = np.concatenate([adjacency.targets for adjacency in adjacencies], dtype=np.int32)
    return csr_array((np.ones(len(sources)), (sources, targets)), (n, n))
