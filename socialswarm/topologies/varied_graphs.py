"""Many graphs of one size that differ in as many ways as possible."""

import math
import secrets
from collections.abc import Callable
from itertools import cycle

import networkx as nx
import numpy as np

from socialswarm.topologies.checks import affordable, whole
from socialswarm.topologies.specification import _fingerprint, _graph

MAX_NODES = 500
PATIENCE = 200  # draws in a row that give no new shape end the search

Rng = np.random.Generator


def _weighted(weights: np.ndarray, k: float, rng: Rng) -> np.ndarray:
    """n·k / 2 different pairs, each drawn with a chance in proportion to its weight."""
    pairs = np.column_stack(np.triu_indices(len(weights), 1))
    arrival = rng.exponential(size=len(pairs)) / weights[tuple(pairs.T)]
    return pairs[np.argsort(arrival)[: round(len(weights) * k / 2)]]


def _random(n: int, k: float, rng: Rng) -> np.ndarray:
    return _weighted(np.ones((n, n)), k, rng)


def _hubs(n: int, k: float, rng: Rng) -> np.ndarray:
    fame = np.arange(1, n + 1) ** -rng.uniform(0.5, 2.5)
    return _weighted(np.outer(fame, fame), k, rng)


def _communities(n: int, k: float, rng: Rng) -> np.ndarray:
    group = rng.integers(rng.integers(2, 7), size=n)
    return _weighted(np.where(group[:, None] == group, 10 ** rng.uniform(1, 3), 1), k, rng)


def _two_sided(n: int, k: float, rng: Rng) -> np.ndarray:
    side = np.arange(n) < rng.integers(1, n // 2 + 1)
    return _weighted(np.where(side[:, None] != side, 10 ** rng.uniform(1, 3), 1), k, rng)


def _geometric(n: int, k: float, rng: Rng) -> np.ndarray:
    places = rng.random((n, rng.integers(1, 4)))
    distance = np.linalg.norm(places[:, None] - places, axis=2)
    return _weighted((distance + 0.01) ** -20, k, rng)


def _small_world(n: int, k: float, rng: Rng) -> np.ndarray:
    reach, p = max(round(k / 2), 1), 10 ** rng.uniform(-1.7, -0.3)
    return np.array(nx.watts_strogatz_graph(n, 2 * reach, p, _seed(rng)).edges)


def _regular(n: int, k: float, rng: Rng) -> np.ndarray:
    degree = round(k) - round(k) * n % 2
    sparse = nx.random_regular_graph(min(degree, n - 1 - degree), n, _seed(rng))
    return np.array((sparse if 2 * degree < n else nx.complement(sparse)).edges)


def _lattice(n: int, k: float, rng: Rng) -> np.ndarray:
    offsets = 1 + rng.permutation(n // 2)[: max(round(k / 2), 1)]
    edges = np.array(nx.circulant_graph(n, offsets.tolist()).edges)
    return rng.permutation(edges)[rng.integers(4) :]


def _seed(rng: Rng) -> int:
    return int(rng.integers(2**32))


FAMILIES: dict[str, Callable[[int, float, Rng], np.ndarray]] = {
    "random": _random,
    "hubs": _hubs,
    "communities": _communities,
    "two-sided": _two_sided,
    "geometric": _geometric,
    "small world": _small_world,
    "regular": _regular,
    "lattice": _lattice,
}


def varied(n: int, count: int, seed: int | None = None) -> list[nx.Graph]:
    """`count` connected graphs on the nodes 0 to n - 1, no two of them isomorphic.

    Eight families take turns: random; with hubs; with communities; two-sided; geometric; small
    world; regular; and circulant lattices less up to three edges. The mean degree is drawn evenly
    on a log scale from 2 to n - 1. Components are joined by single edges, and nodes are numbered
    at random. `graph.graph` holds the "family" and the "seed". A larger count extends the list.

    >>> [graph.graph["family"] for graph in varied(20, 3, seed=1)]
    ['random', 'hubs', 'communities']
    """
    n, count = whole("n", n, 4), whole("count", count, 1)
    if n > MAX_NODES:
        raise ValueError(f"n must be at most {MAX_NODES}, got {n:,}")
    affordable(f"count={count}", round(count * n * (n - 3) / (2 * math.log((n - 1) / 2))))
    seed = secrets.randbits(32) if seed is None else whole("seed", seed, 0)
    rng, families = np.random.default_rng(seed), cycle(FAMILIES.items())
    shapes: dict[int, nx.Graph] = {}
    misses = 0
    while len(shapes) < count:
        if misses > PATIENCE:
            raise ValueError(
                f"count is {count}, but only {len(shapes)} shapes of {n} nodes turned up"
            )
        family, draw = next(families)
        k = 2 * ((n - 1) / 2) ** rng.random()
        graph = _graph(n, rng.permutation(n)[draw(n, k, rng)])
        _connect(graph, rng)
        graph.graph.update(name=family, family=family, seed=seed)
        known = shapes.setdefault(_fingerprint(n, np.array(graph.edges)), graph)
        misses = 0 if known is graph else misses + 1
    return list(shapes.values())


def _connect(graph: nx.Graph, rng: Rng) -> None:
    reached, *others = map(sorted, nx.connected_components(graph))
    for component in others:
        graph.add_edge(int(rng.choice(reached)), int(rng.choice(component)))
        reached += component
