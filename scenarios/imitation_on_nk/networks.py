"""The networks of the 2016 study, from fast to slow. All but the first have degree 19."""

import random
from collections.abc import Callable

import networkx as nx

AGENTS, DEGREE = 100, 19
FULL, FAST, SLOW = "fully connected", "least betweenness", "most clustering"
LATTICE = "directed lattice"

Neighbors = dict[int, set[int]]
Score = Callable[[Neighbors, int, int], int]  # of the edge u, v


def triangles(neighbors: Neighbors, u: int, v: int) -> int:
    """The triangles on an edge. At a fixed degree, mean clustering grows with their number."""
    return len(neighbors[u] & neighbors[v])


def within_two_hops(neighbors: Neighbors, u: int, v: int) -> int:
    """How many nodes each end reaches in two hops. Shorter paths mean less betweenness."""
    return sum(len(neighbors[w].union(*(neighbors[x] for x in neighbors[w]))) for w in (u, v))


def rewired(graph: nx.Graph, score: Score, tries: int, seed: int) -> nx.Graph:
    """Swap edges a-b and c-d for a-c and b-d, unless that lowers their score or splits the graph.

    Every node keeps its degree. c is drawn two hops from a, where a swap is likeliest to pay.
    """
    rng, neighbors = random.Random(seed), {node: set(graph[node]) for node in sorted(graph)}

    def beside(node: int) -> int:
        return sorted(neighbors[node])[int(rng.random() * DEGREE)]

    def toggle(*edges: tuple[int, int]) -> None:
        for u, v in edges:
            neighbors[u] ^= {v}
            neighbors[v] ^= {u}

    for _ in range(tries):
        a = int(rng.random() * AGENTS)
        c = beside(beside(a))
        if c == a or c in neighbors[a]:
            continue
        b, d = beside(a), beside(c)
        if b == d or d in neighbors[b]:
            continue
        old, new = [(a, b), (c, d)], [(a, c), (b, d)]
        before = sum(score(neighbors, *edge) for edge in old)
        toggle(*old, *new)
        worse = sum(score(neighbors, *edge) for edge in new) < before
        if worse or not (neighbors[a] & neighbors[b] or nx.is_connected(nx.Graph(neighbors))):
            toggle(*old, *new)
    return nx.Graph(neighbors)


def networks(tries: int = 1_000_000) -> dict[str, nx.Graph]:
    """Six networks by name, from fast to slow. The longest rewiring has so many tries.

    With a million it ends in five cliques, joined in a ring by five bridges.
    """
    regular = nx.circulant_graph(AGENTS, [*range(1, DEGREE // 2 + 1), AGENTS // 2])
    shuffled = rewired(regular, lambda *_: 0, 20_000, seed=1)
    lattice = nx.empty_graph(AGENTS, nx.DiGraph)  # each agent hears the next 19
    lattice.add_edges_from(((i + k) % AGENTS, i) for i in lattice for k in range(1, DEGREE + 1))
    return {
        FULL: nx.complete_graph(AGENTS),
        FAST: rewired(shuffled, within_two_hops, tries // 100, seed=2),
        "a little clustering": rewired(shuffled, triangles, tries // 50, seed=4),
        "some clustering": rewired(shuffled, triangles, tries // 10, seed=3),
        LATTICE: lattice,
        SLOW: rewired(shuffled, triangles, tries, seed=5),
    }
