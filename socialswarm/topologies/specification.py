"""Random connected graphs annealed to a specification, after Kennedy and Mendes (2002)."""

import math
import secrets
from collections.abc import Iterator
from itertools import islice
from numbers import Real
from typing import Any, overload

import networkx as nx
import numpy as np

from ..checks import whole
from .description import describe, hops
from .named import affordable

Target = float | str | tuple[float, float] | None
Edges = np.ndarray  # (edges, 2) node numbers

THRESHOLD = 1.5  # between "low" and "high"
TOLERANCE = {"C": 0.5, "sdk": 0.1, "sdC": 0.1}  # a number is met by anything nearer than this
AIM = 0.05  # and the search keeps trying to come this near,
PULL = 0.25  # with this weight beside the requirements
MARGIN = 1e-6  # keeps rounding error from deciding which side of a limit a graph is on

TEMPERATURES = np.geomspace(3, 0.03, 24)
MOVES_PER_EDGE = (20, 20, 40, 40, 80, 160, 320)  # at each temperature, in successive attempts
MAX_WORK = 200_000_000  # no further attempt starts that would take moves × k past this
PATIENCE = 600  # fruitless walks per known shape that end the search; fewer past 100 edges

MAX_NODES = 5_000
MAX_EDGES = 25_000


@overload
def to_specification(
    n: int, k: float, C: Target = ..., sdk: Target = ..., sdC: Target = ...,
    seed: int | None = ..., *, count: None = ..., effort: int = ...,
) -> nx.Graph: ...  # fmt: skip
@overload
def to_specification(
    n: int, k: float, C: Target = ..., sdk: Target = ..., sdC: Target = ...,
    seed: int | None = ..., *, count: int, effort: int = ...,
) -> list[nx.Graph]: ...  # fmt: skip
def to_specification(
    n: int,
    k: float,
    C: Target = None,
    sdk: Target = None,
    sdC: Target = None,
    seed: int | None = None,
    *,
    count: int | None = None,
    effort: int = 1,
) -> nx.Graph | list[nx.Graph]:
    """Make a random connected graph with a chosen degree, clustering and unevenness.

    Starting from a random graph, one edge is moved at a time while the temperature falls
    exponentially. The measures are those of `describe`.

    Parameters
    ----------
    n : int
        The number of nodes.
    k : float
        The mean number of neighbors. The graph has the whole number of edges nearest to n·k / 2.
    C, sdk, sdC : float, "high", "low" or (least, most), optional
        The mean clustering, and the standard deviations of degree and of clustering. A number is
        met within 0.5 for `C` and 0.1 for the others, but a deviation of 0 exactly. "high" and
        "low" mean above and below 1.5. By default the measure is left to chance.
    seed : int, optional
        By default one is drawn.
    count : int, optional
        Return a list of this many distinct graphs. They are non-isomorphic for as long as the
        search finds new shapes; the rest are earlier ones renumbered.
    effort : int
        Multiplies the length of the search. If that fails, ValueError tells the nearest it came.

    Returns
    -------
    networkx.Graph or list of them
        On the nodes 0 to n - 1. `graph.graph` holds the "k", "C", "sdk" and "sdC" achieved, the
        "seed", and a "shape" that two graphs of a list share exactly when they are isomorphic.

    References
    ----------
    J. Kennedy and R. Mendes (2002). Population structure and particle swarm performance. CEC.

    Examples
    --------
    >>> graph = to_specification(20, k=5, C=2, sdk="high", sdC="low", seed=1)
    >>> graph.graph["k"], round(graph.graph["C"]), graph.graph["sdk"] > 1.5
    (5.0, 2, True)
    """
    n, effort = whole("n", n, 1), whole("effort", effort, 1)
    wanted = 1 if count is None else whole("count", count, 1)
    seed = _seed_or_new(seed)
    search = _Search(n, _edge_count(n, k), {"C": C, "sdk": sdk, "sdC": sdC}, seed, effort)
    affordable(f"count={wanted}", wanted * search.m)
    graphs = []
    for shape, edges in islice(search.distinct(), wanted):
        graph = _graph(n, edges)
        graph.graph.update(describe(graph, ["k", *TOLERANCE]), seed=seed, shape=shape)
        graph.name = search.name
        graphs.append(graph)
    if len(graphs) < wanted:
        raise ValueError(
            f"count is {wanted}, but the search found only {len(graphs)} distinct "
            f"graph{'s' * (len(graphs) > 1)} with {search.name}"
        )
    return graphs[0] if count is None else graphs


class _Search:
    """The search for graphs of one specification, with its own stream of random numbers."""

    def __init__(self, n: int, m: int, targets: dict[str, Any], seed: int, effort: int) -> None:
        self.n, self.m, self.effort = n, m, effort
        self.patience = effort * math.ceil(PATIENCE * 100 / max(m, 100))
        asked = (f"{name}={target}" for name, target in targets.items() if target is not None)
        self.name = ", ".join([f"n={n}", f"k={2 * m / n:g}", *asked])
        required = [(i, *_window(*item), 1) for i, item in enumerate(targets.items())]
        numbers = [(i, float(x)) for i, x in enumerate(targets.values()) if isinstance(x, Real)]
        self.goals = np.array(required + [(i, x - AIM, x + AIM, PULL) for i, x in numbers], float)
        self.required = self.goals[:3]
        # The specification is part of the seed, or a study's cells would share their starts.
        self.rng = np.random.default_rng([seed, n, m, *self.required.view(np.uint64).flat])

    def distinct(self) -> Iterator[tuple[int, Edges]]:
        """Yield graphs with their shapes' numbers: new shapes first, and then renumberings."""
        edges, met = self.anneal(self.goals)
        if not met:
            nearest = describe(_graph(self.n, edges), TOLERANCE)
            raise ValueError(
                f"found no connected graph with {self.name}; the nearest had "
                f"{', '.join(f'{name}={value:.3f}' for name, value in nearest.items())}. "
                f"There may be none; an effort above {self.effort} searches for longer"
            )
        yield 0, edges
        shapes, known = [edges], {_fingerprint(self.n, edges)}
        while True:
            for edges, met in self.candidates(shapes):
                if met and (fingerprint := _fingerprint(self.n, edges)) not in known:
                    break
            else:
                break
            yield len(shapes), edges
            shapes.append(edges)
            known.add(fingerprint)
        yield from self.renumbered(shapes)

    def candidates(self, shapes: list[Edges]) -> Iterator[tuple[Edges, bool]]:
        """Yield tries at a new shape: a fresh start, some more without the aim, and then walks."""
        for goals in [self.goals] + [self.required] * (self.patience // 20):
            edges, met = self.anneal(goals)
            if not met:
                break
            yield edges, met
        yield from self.walks(shapes)

    def anneal(self, aim: np.ndarray) -> tuple[Edges, bool]:
        """Cool random starts. Give the best graph, and whether it meets the requirements."""
        from .annealing import rewire

        best, lowest, work = np.empty(0), (math.inf, math.inf), 0.0
        for attempt, moves_per_edge in enumerate(MOVES_PER_EDGE):
            moves = moves_per_edge * self.m
            work += len(TEMPERATURES) * moves * 2 * self.m / self.n
            if lowest[0] == 0 or (attempt and work > MAX_WORK):
                break
            edges = self.random_start()
            goals = self.required if attempt % 2 else aim  # the aim may be in the way
            for temperature in TEMPERATURES:
                energy = rewire(edges, self.n, goals, temperature, 0, moves * self.effort, self.rng)
                if energy < lowest:
                    best, lowest = edges.copy(), energy
                if energy[1] == 0:
                    break
        return best, lowest[0] == 0

    def walks(self, shapes: list[Edges]) -> Iterator[tuple[Edges, bool]]:
        """Make a few blind moves from a known shape, then cool back within the requirements.

        This finds the symmetric shapes, which have few numberings and so seldom come by chance.
        """
        from .annealing import rewire

        n, rng = self.n, self.rng
        for _ in range(self.patience * min(len(shapes), 20)):
            edges, blind = shapes[rng.integers(len(shapes))].copy(), int(rng.integers(2, 8))
            energy, _ = rewire(edges, n, self.required, math.inf, blind, blind, rng)
            for temperature in TEMPERATURES[-8::7]:
                if energy:
                    energy, _ = rewire(edges, n, self.required, temperature, 0, 10 * self.m, rng)
            yield edges, energy == 0

    def renumbered(self, shapes: list[Edges]) -> Iterator[tuple[int, Edges]]:
        """Yield each shape in turn under new numberings, until none has another."""
        seen = {_pairs(edges) for edges in shapes}
        misses = 0
        while misses < self.patience:
            for shape, edges in enumerate(shapes):
                copy = self.rng.permutation(self.n)[edges]
                if (pairs := _pairs(copy)) not in seen:
                    seen.add(pairs)
                    misses = 0
                    yield shape, copy
            misses += 1

    def random_start(self) -> Edges:
        """Make a random spanning tree, filled up with random edges."""
        n, rng = self.n, self.rng
        later = np.arange(1, n)
        tree = rng.permutation(n)[np.column_stack([later, rng.integers(later)])]
        # Counting round a circle, one hop further each lap, meets every pair once.
        lap, u = np.divmod(rng.choice(n * (n - 1) // 2, self.m, replace=False), n)
        edges = np.sort(np.vstack([tree, np.column_stack([u, (u + lap + 1) % n])]))
        _, first = np.unique(edges[:, 0] * n + edges[:, 1], return_index=True)
        return edges[np.sort(first)[: self.m]]


def _seed_or_new(seed: int | None) -> int:
    return secrets.randbits(32) if seed is None else whole("seed", seed, 0, 2**128)


def _edge_count(n: int, k: float) -> int:
    if not _is_amount(k) or k > n - 1 or (m := math.floor(n * k / 2 + 0.5)) < n - 1:
        raise ValueError(
            f"k must be a number from {2 * (n - 1) / n:g} to {n - 1} for a connected graph of "
            f"{n} nodes, got {k!r}"
        )
    if n > MAX_NODES or m > MAX_EDGES:
        raise ValueError(
            f"annealing is limited to {MAX_NODES:,} nodes and {MAX_EDGES:,} edges, "
            f"got {n:,} nodes and {m:,} edges"
        )
    return m


def _window(name: str, target: Any) -> tuple[float, float]:
    """Give the least and the most that meet a target."""
    match target:
        case None:
            return 0, math.inf
        case Real() if _is_amount(target) and target == 0 and name != "C":
            return 0, MARGIN  # no deviation means none: a regular graph
        case Real() if _is_amount(target) and target != math.inf:
            slack = TOLERANCE[name] - MARGIN
            return float(target) - slack, float(target) + slack
        case str("low"):
            return 0, THRESHOLD - MARGIN
        case str("high"):
            return THRESHOLD + MARGIN, math.inf
        case (low, high) if _is_amount(low) and _is_amount(high) and math.inf > low <= high:
            return low - MARGIN, high + MARGIN
    raise ValueError(
        f'{name} must be a number of at least 0, "high", "low", a pair (least, most) or None, '
        f"got {target!r}"
    )


def _is_amount(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and float(value) >= 0


def _pairs(edges: Edges) -> tuple[tuple[int, ...], ...]:
    return tuple(sorted(map(tuple, np.sort(edges).tolist())))


def _graph(n: int, edges: Edges) -> nx.Graph:
    graph = nx.empty_graph(n)
    graph.add_edges_from(_pairs(edges))
    return graph


def _fingerprint(n: int, edges: Edges) -> int:
    """Give a number that is equal for isomorphic graphs, and for hardly any others.

    Two rounds of the Weisfeiler-Leman test on pairs of nodes, starting from their distances. The
    usual test, on single nodes, cannot tell any two regular graphs apart.
    """
    adjacency = np.zeros((n, n), bool)
    adjacency[edges, edges[:, ::-1]] = True
    colors = _scramble(hops(adjacency).astype(np.uint64))
    for _ in range(2):  # products of 16-bit numbers add up exactly in floats
        left, right = (colors >> 48).astype(float), (colors & 0xFFFF).astype(float)
        colors = _scramble(colors + (left @ right).astype(np.uint64))
    return int(_scramble(colors.sum(axis=1)).sum())


def _scramble(x: np.ndarray) -> np.ndarray:
    for _ in range(2):
        x = (x + 1) * 0x9E3779B97F4A7C15
        x ^= x >> 31
    return x
