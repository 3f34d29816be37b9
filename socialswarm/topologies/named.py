"""The six special graphs of Kennedy and Mendes (2002), on the nodes 0 to n - 1.

Each has its name in `graph.name`. All but `small` carry a drawing in the node attribute "pos".
"""

import math
from collections.abc import Callable, Iterable
from itertools import combinations, count, product

import networkx as nx

from ..checks import whole

Point = tuple[float, float]
MAX_EDGES = 20_000_000  # about 3 GB as a networkx graph


def gbest(n: int) -> nx.Graph:
    """Make the complete graph, in which everyone hears everyone.

    Parameters
    ----------
    n : int
        The number of nodes.

    Returns
    -------
    networkx.Graph
        On the nodes 0 to n - 1.

    Examples
    --------
    >>> gbest(20).number_of_edges()
    190
    """
    n = whole("n", n, 1)
    affordable(f"gbest({n})", n * (n - 1) // 2)
    return _drawn("gbest", _circle(n), combinations(range(n), 2))


def ring(n: int, k: int = 2) -> nx.Graph:
    """Make a ring, or lbest, in which each node hears its nearest neighbors on a circle.

    Parameters
    ----------
    n : int
        The number of nodes, at least 3.
    k : int
        The neighbors of each node, half on each side. It is even and less than `n`.

    Returns
    -------
    networkx.Graph
        On the nodes 0 to n - 1.

    Examples
    --------
    >>> sorted(ring(20)[0]), sorted(ring(20, k=4)[0])
    ([1, 19], [1, 2, 18, 19])
    """
    n, k = whole("n", n, 3), whole("k", k, 2)
    if k % 2 or k >= n:
        raise ValueError(f"k must be even and less than n = {n}, got {k}")
    affordable(f"ring({n}, k={k})", n * k // 2)
    edges = ((i, (i + hop) % n) for i in range(n) for hop in range(1, k // 2 + 1))
    return _drawn("ring" if k == 2 else f"ring-{k}", _circle(n), edges)


def von_neumann(n: int) -> nx.Graph:
    """Make a torus on which each node hears those above, below, left and right of it.

    The torus is the most nearly square one with both sides at least 3, so that the four neighbors
    are distinct. 20 nodes make 4 rows of 5.

    Parameters
    ----------
    n : int
        The number of nodes. If it has no such torus, the error names the nearest that do.

    Returns
    -------
    networkx.Graph
        On the nodes 0 to n - 1, numbered row by row.

    Examples
    --------
    >>> sorted(von_neumann(20)[0])
    [1, 4, 5, 15]
    """
    n = whole("n", n, 1)
    affordable(f"von_neumann({n})", 2 * n)
    rows = _rows(n)
    if rows < 3:
        below = next((m for m in range(n, 8, -1) if _rows(m) >= 3), None)
        above = next(m for m in count(n) if _rows(m) >= 3)
        raise ValueError(
            f"n must be rows × columns with both at least 3 for a von Neumann torus, got {n}; "
            f"try {f'{below} or ' if below else ''}{above}"
        )
    columns = n // rows
    cells = list(product(range(rows), range(columns)))
    right = ((r * columns + c, r * columns + (c + 1) % columns) for r, c in cells)
    down = ((i, (i + columns) % n) for i in range(n))
    # Rows and columns are bowed, or the edges that wrap around would hide behind the others.
    points = [(c + _bow(r, rows), _bow(c, columns) - r) for r, c in cells]
    return _drawn("von-neumann", points, [*right, *down])


def star(n: int) -> nx.Graph:
    """Make a star, in which a hub hears everyone and the others hear only the hub.

    Parameters
    ----------
    n : int
        The number of nodes, with the hub.

    Returns
    -------
    networkx.Graph
        On the nodes 0 to n - 1. Node 0 is the hub.

    Examples
    --------
    >>> list(star(4).edges)
    [(0, 1), (0, 2), (0, 3)]
    """
    n = whole("n", n, 1)
    affordable(f"star({n})", n - 1)
    return _drawn("star", [(0.0, 0.0), *_circle(n - 1)], ((0, i) for i in range(1, n)))


def pyramid() -> nx.Graph:
    """Make the "three-dimensional wire-frame triangle" of Kennedy and Mendes (2002).

    It is inferred from their description. The nodes are the 20 ways to write 3 as a sum of four
    non-negative integers, in lexical order: a tetrahedron with four points a side. Adjacent
    points are joined if they share a face.

    Returns
    -------
    networkx.Graph
        On the nodes 0 to 19.

    Examples
    --------
    >>> pyramid().number_of_edges(), nx.diameter(pyramid())
    (54, 4)
    """
    points = [p for p in product(range(4), repeat=4) if sum(p) == 3]

    def joined(p: tuple[int, ...], q: tuple[int, ...]) -> bool:
        pairs = list(zip(p, q, strict=True))
        return sum(abs(a - b) for a, b in pairs) == 2 and (0, 0) in pairs

    edges = ((i, j) for i, j in combinations(range(20), 2) if joined(points[i], points[j]))
    corners = (0j, 0.84 - 0.35j, 1 + 0.21j, 0.59 + 0.79j)  # seen from where no node hides another
    seen = [sum(w * corner for w, corner in zip(p, corners, strict=True)) for p in points]
    return _drawn("pyramid", [(z.real, z.imag) for z in seen], edges)


def small() -> nx.Graph:
    """Make a stand-in for the "small" graph of Kennedy and Mendes (2002), who do not list it.

    They describe "cliques and isolates". This has cliques of 6, 5 and 4 nodes (0-5, 6-10, 11-14),
    one edge between each two of them, and five nodes (15-19) with one neighbor each.

    Returns
    -------
    networkx.Graph
        On the nodes 0 to 19.

    Examples
    --------
    >>> sorted(degree for _, degree in small().degree)[:6]
    [1, 1, 1, 1, 1, 3]
    """
    graph = nx.Graph(name="small")
    graph.add_nodes_from(range(20))
    for clique in (range(6), range(6, 11), range(11, 15)):
        graph.add_edges_from(combinations(clique, 2))
    graph.add_edges_from([(5, 6), (10, 11), (14, 0)])
    graph.add_edges_from([(2, 15), (3, 16), (7, 17), (9, 18), (12, 19)])
    return graph


def affordable(what: str, edges: int) -> None:
    """Refuse to build more edges than memory is likely to hold."""
    if edges > MAX_EDGES:
        raise ValueError(f"{what} would have {edges:,} edges; the limit is {MAX_EDGES:,}")


def _drawn(name: str, points: list[Point], edges: Iterable[tuple[int, int]]) -> nx.Graph:
    graph = nx.Graph(name=name)
    graph.add_nodes_from((i, {"pos": point}) for i, point in enumerate(points))
    graph.add_edges_from(edges)
    return graph


def _circle(n: int) -> list[Point]:
    return [(math.sin(math.tau * i / n), math.cos(math.tau * i / n)) for i in range(n)]


def _rows(n: int) -> int:
    """Give the shorter side of the most nearly square rectangle of area `n`."""
    return next(rows for rows in range(math.isqrt(n), 0, -1) if n % rows == 0)


def _bow(i: int, length: int) -> float:
    return 0.35 * math.sin(math.pi * i / (length - 1))


def _of_twenty(build: Callable[[], nx.Graph]) -> Callable[[int], nx.Graph]:
    def sized(n: int) -> nx.Graph:
        if n != 20:
            raise ValueError(f"n must be 20 for the {build.__name__} topology, got {n!r}")
        return build()

    return sized


#: Each topology by its command-line name, as a function of the number of nodes.
NAMED: dict[str, Callable[[int], nx.Graph]] = {
    "gbest": gbest,
    "ring": ring,
    "von-neumann": von_neumann,
    "star": star,
    "pyramid": _of_twenty(pyramid),
    "small": _of_twenty(small),
}
