"""Many graphs of one size that differ in as many ways as possible.

No generator of networkx is called, since what those give for a seed may change between versions.
"""

import math
import random
from collections import Counter
from collections.abc import Callable
from itertools import combinations, cycle

import networkx as nx
import numpy as np

from ..checks import whole
from .named import affordable
from .specification import _fingerprint, _graph, _seed_or_new

MAX_NODES = 500
PATIENCE = 200  # draws in a row that give no new shape end the search

Rng = np.random.Generator


def _weighted(weights: np.ndarray, k: float, rng: Rng) -> np.ndarray:
    """Draw n·k / 2 different pairs, each with a chance in proportion to its weight."""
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
    """Move one end of some edges of a ring lattice, as Watts and Strogatz (1998) do."""
    reach, p, chance = max(round(k / 2), 1), 10 ** rng.uniform(-1.7, -0.3), _python_random(rng)
    lattice = [(u, (u + hop) % n) for hop in range(1, reach + 1) for u in range(n)]
    graph = nx.Graph(lattice)
    for u, v in lattice:
        if chance.random() < p:
            new, full = chance.randrange(n), len(graph[u]) == n - 1
            while not full and (new == u or new in graph[u]):
                new = chance.randrange(n)
            if full:
                chance.randrange(n)  # a second try, which cannot succeed either
            else:
                graph.remove_edge(u, v)
                graph.add_edge(u, new)
    return np.array(graph.edges)


def _regular(n: int, k: float, rng: Rng) -> np.ndarray:
    """Pair up the nodes' loose ends, after Steger and Wormald (1999). A dense graph is inverted."""
    degree, chance = round(k) - round(k) * n % 2, _python_random(rng)
    everyone = [*range(n)] * min(degree, n - 1 - degree)
    edges, loose = set[tuple[int, int]](), everyone.copy()
    while loose:
        chance.shuffle(loose)
        refused = Counter[int]()
        for u, v in map(sorted, zip(loose[::2], loose[1::2], strict=True)):
            if u == v or (u, v) in edges:
                refused.update((u, v))
            else:
                edges.add((u, v))
        loose = [*refused.elements()]
        if loose and _stuck([*refused], edges):
            edges, loose = set(), everyone.copy()
    sparse = 2 * degree < n
    return np.array([pair for pair in combinations(range(n), 2) if (pair in edges) == sparse])


def _stuck(nodes: list[int], edges: set[tuple[int, int]]) -> bool:
    """Tell whether a quick search finds no new edge among some nodes. Seeded graphs rest on it."""
    for lowest in nodes:
        for other in nodes:
            if other == lowest:
                break
            lowest, higher = sorted((lowest, other))
            if (lowest, higher) not in edges:
                return False
    return True


def _lattice(n: int, k: float, rng: Rng) -> np.ndarray:
    """Join the nodes of a circle at some random distances, and leave out up to three edges."""
    offsets = (1 + rng.permutation(n // 2)[: max(round(k / 2), 1)]).tolist()
    ends = ((u, (u - offset) % n) for u in range(n) for offset in offsets)
    edges = sorted(dict.fromkeys((min(pair), max(pair)) for pair in ends), key=lambda e: e[0])
    return rng.permutation(np.array(edges))[rng.integers(4) :]


def _python_random(rng: Rng) -> random.Random:
    return random.Random(int(rng.integers(2**32)))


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
    """Make many connected graphs of one size and very different shapes.

    Use them to ask which features of a graph go with good results. Eight families take turns:
    random; with hubs; with communities; two-sided; geometric; small world; regular; and circulant
    lattices less up to three edges. The mean degree is drawn evenly on a log scale from 2 to
    n - 1. Components are joined by single edges, and nodes are numbered at random.

    Parameters
    ----------
    n : int
        The number of nodes, from 4 to 500.
    count : int
        The number of graphs. A larger count extends the same list.
    seed : int, optional
        By default one is drawn.

    Returns
    -------
    list of networkx.Graph
        Graphs on the nodes 0 to n - 1, no two of them isomorphic. `graph.graph` holds the
        "family" and the "seed".

    Examples
    --------
    >>> [graph.graph["family"] for graph in varied(20, 3, seed=1)]
    ['random', 'hubs', 'communities']
    """
    n, count = whole("n", n, 4), whole("count", count, 1)
    if n > MAX_NODES:
        raise ValueError(f"n must be at most {MAX_NODES}, got {n:,}")
    affordable(f"count={count}", round(count * n * (n - 3) / (2 * math.log((n - 1) / 2))))
    seed = _seed_or_new(seed)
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
    reached, *others = sorted(map(sorted, nx.connected_components(graph)))
    for component in others:
        graph.add_edge(int(rng.choice(reached)), int(rng.choice(component)))
        reached += component
