"""The compiled inner loop of `to_specification`: Metropolis moves of one edge at a time.

Importing this module loads Numba. Everything that is compiled is in this file, so that Numba's
cache notices every change.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from numpy import ndarray

# Allocates nothing, so it can do without reference counts, which would cost more than its work.
_helper = njit(_nrt=False, error_model="numpy")  # type: ignore[call-overload]


def _cached(function: Callable[..., Any]) -> Callable[..., Any]:
    try:
        return njit(cache=True, error_model="numpy")(function)
    except RuntimeError:  # Numba found no folder that it may write to
        return njit(error_model="numpy")(function)


@_helper
def _tally(graph: tuple, v: int, triangles: int, degree: int) -> None:
    """Add to a node's triangles and degree, and keep the sums over all nodes in step."""
    _, _, degrees, shared, clustering, sums = graph
    sums[2] += degree * (2 * degrees[v] + degree)
    degrees[v] += degree
    shared[v] += 2 * triangles
    old, new = clustering[v], shared[v] / max(degrees[v], 1)
    clustering[v] = new
    sums[0] += new - old
    sums[1] += new * new - old * old


@_helper
def _toggle(graph: tuple, u: int, v: int, sign: int) -> None:
    """Add the edge u-v (sign 1) or remove it (sign -1)."""
    linked, neighbors, degrees = graph[0], graph[1], graph[2]
    common = 0
    for i in range(degrees[u]):
        if linked[v, neighbors[u, i]]:
            _tally(graph, np.int64(neighbors[u, i]), sign, np.int64(0))
            common += 1
    linked[u, v] = linked[v, u] = sign > 0
    for a, b in ((u, v), (v, u)):
        if sign > 0:
            neighbors[a, degrees[a]] = b
        else:
            i = degrees[a] - 1
            while neighbors[a, i] != b:
                i -= 1
            neighbors[a, i] = neighbors[a, degrees[a] - 1]
        _tally(graph, a, sign * common, sign)


@_helper
def _joined(graph: tuple, u: int, v: int, queue: ndarray, seen: ndarray, stamp: int) -> bool:
    """Whether a path joins u and v. Searches from both ends in turn, marking ±stamp."""
    neighbors, degrees = graph[1], graph[2]
    queue[0], queue[1], seen[u], seen[v] = u, v, stamp, -stamp
    head, tail, from_u = 0, 2, 1
    while 0 < from_u < tail - head:  # neither side has run out
        a = queue[head]
        head += 1
        from_u -= seen[a] > 0
        for i in range(degrees[a]):
            b = neighbors[a, i]
            if seen[b] == -seen[a]:
                return True
            if seen[b] != seen[a]:
                seen[b], queue[tail] = seen[a], b
                tail += 1
                from_u += seen[a] > 0
    return False


@_helper
def _energy(sums: ndarray, n: int, k: float, goals: ndarray) -> float:
    """How far C, sdk and sdC lie outside their goals: rows of (measure, low, high, weight)."""
    C = sums[0] / n
    sdk, sdC = math.sqrt(abs(sums[2] / n - k * k)), math.sqrt(abs(sums[1] / n - C * C))
    energy = 0.0
    for i in range(len(goals)):
        value = (C, sdk, sdC)[int(goals[i, 0])]
        energy += goals[i, 3] * max(goals[i, 1] - value, value - goals[i, 2], 0.0)
    return energy


@_cached
def rewire(
    edges: ndarray,
    n: int,
    goals: ndarray,
    temperature: float,
    least: int,
    most: int,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """Try between `least` and `most` moves on a connected graph's `edges`, in place.

    Stops early when all goals are met. Returns the energy of the first three goals, which are the
    required ones, and of all of them.
    """
    m = len(edges)
    k = 2 * m / n
    linked, neighbors = np.zeros((n, n), np.bool_), np.empty((n, n), np.int16)
    degrees, queue, seen = np.zeros(n, np.int64), np.zeros(n, np.int64), np.zeros(n, np.int64)
    sums = np.zeros(3)  # of clustering, its square, and the square of the degree
    graph = (linked, neighbors, degrees, np.zeros(n, np.int64), np.zeros(n), sums)
    add, remove = np.int64(1), np.int64(-1)  # as literals, each would compile its own _toggle
    for e in range(m):
        _toggle(graph, edges[e, 0], edges[e, 1], add)
    energy = _energy(sums, n, k, goals)
    wants_triangles = goals[0, 1] > 0 or goals[2, 1] > 0  # C or sdC has a floor

    for step in range(most):
        if energy == 0 and step >= least:
            break
        e, kind = divmod(int(rng.random() * m * 8), 8)
        a, b = edges[e, kind & 1], edges[e, 1 - (kind & 1)]
        u = a if kind & 2 else int(rng.random() * n)  # swing the edge, or move both of its ends
        v = int(rng.random() * n)
        if kind & 4 and wants_triangles:  # chance seldom closes one in a large graph
            via = neighbors[u, int(rng.random() * degrees[u])]
            v = neighbors[via, int(rng.random() * degrees[via])]
        if u == v or linked[u, v]:
            continue
        _toggle(graph, a, b, remove)
        _toggle(graph, u, v, add)
        moved = _energy(sums, n, k, goals)
        accepted = rng.random() < math.exp((energy - moved) * m / temperature)
        if accepted and _joined(graph, a, b, queue, seen, step + 1):
            edges[e, 0], edges[e, 1], energy = u, v, moved
        else:
            _toggle(graph, u, v, remove)
            _toggle(graph, a, b, add)
    return _energy(sums, n, k, goals[:3]), energy
