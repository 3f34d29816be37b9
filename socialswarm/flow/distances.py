"""Hops along a graph's edges, in the direction that news travels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..swarm.wiring import Wiring


def hops_from(origins: Sequence[int], *wirings: Wiring) -> np.ndarray:
    """Each particle's distance from the nearest origin, on all the wirings' edges; inf for none."""
    from scipy.sparse import csgraph

    if not len(origins):
        return np.full(len(wirings[0].nodes), np.inf)
    return csgraph.dijkstra(_matrix(*wirings), indices=origins, unweighted=True, min_only=True)


def closeness(wiring: Wiring) -> np.ndarray:
    """Each particle's mean of 1 / distance to the others: its harmonic closeness."""
    from scipy.sparse import csgraph

    n, matrix, sums = len(wiring.nodes), _matrix(wiring), []
    if wiring.complete:
        return np.full(n, float(n > 1))
    for origins in np.array_split(np.arange(n), 1 + n * n // 2**22):
        hops = csgraph.dijkstra(matrix, indices=origins, unweighted=True)
        sums.append((1 / np.where(hops > 0, hops, np.inf)).sum(axis=1))
    return np.concatenate(sums) / (n - 1)


def _matrix(*wirings: Wiring) -> Any:
    from scipy.sparse import csr_array

    n = len(wirings[0].nodes)
    sources = np.concatenate([wiring.sources for wiring in wirings], dtype=np.int32)
    targets = np.concatenate([wiring.targets for wiring in wirings], dtype=np.int32)
    return csr_array((np.ones(len(sources)), (sources, targets)), (n, n))
