"""Hops along a graph's edges, in the direction that news travels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..swarm.adjacency import Adjacency


def hops_from(origins: Sequence[int], *adjacencies: Adjacency) -> np.ndarray:
    """Each particle's distance from the nearest origin, on all these edges; inf for none."""
    from scipy.sparse import csgraph

    if not len(origins):
        return np.full(len(adjacencies[0].nodes), np.inf)
    return csgraph.dijkstra(_matrix(*adjacencies), indices=origins, unweighted=True, min_only=True)


def closeness(adjacency: Adjacency) -> np.ndarray:
    """Each particle's mean of 1 / distance to the others: its harmonic closeness."""
    from scipy.sparse import csgraph

    n, matrix, sums = len(adjacency.nodes), _matrix(adjacency), []
    if adjacency.complete:
        return np.full(n, float(n > 1))
    for origins in np.array_split(np.arange(n), 1 + n * n // 2**22):
        hops = csgraph.dijkstra(matrix, indices=origins, unweighted=True)
        sums.append((1 / np.where(hops > 0, hops, np.inf)).sum(axis=1))
    return np.concatenate(sums) / (n - 1)


def _matrix(*adjacencies: Adjacency) -> Any:
    from scipy.sparse import csr_array

    n = len(adjacencies[0].nodes)
    sources = np.concatenate([adjacency.sources for adjacency in adjacencies], dtype=np.int32)
    targets = np.concatenate([adjacency.targets for adjacency in adjacencies], dtype=np.int32)
    return csr_array((np.ones(len(sources)), (sources, targets)), (n, n))
