import math
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from socialswarm import topologies as T


def edges(graph):
    return sorted(tuple(sorted(edge)) for edge in graph.edges)


def listed(text):
    """Edges from "0: 1 2; 1: 2", each node with its higher neighbors."""
    rows = (row.split(":") for row in text.split(";"))
    return sorted((int(u), int(v)) for u, higher in rows for v in higher.split())


def test_gbest():
    assert edges(T.gbest(4)) == listed("0: 1 2 3; 1: 2 3; 2: 3")
    assert list(T.gbest(1)) == [0]


def test_ring():
    assert edges(T.ring(5)) == listed("0: 1 4; 1: 2; 2: 3; 3: 4")
    assert edges(T.ring(6, k=4)) == listed("0: 1 2 4 5; 1: 2 3 5; 2: 3 4; 3: 4 5; 4: 5")


def test_star():
    assert edges(T.star(20)) == [(0, i) for i in range(1, 20)]
    assert list(T.star(1)) == [0]


def test_von_neumann_of_nine():
    expected = "0: 1 2 3 6; 1: 2 4 7; 2: 5 8; 3: 4 5 6; 4: 5 7; 5: 8; 6: 7 8; 7: 8"
    assert edges(T.von_neumann(9)) == listed(expected)


@pytest.mark.parametrize(("rows", "columns"), [(4, 5), (3, 4), (6, 6), (3, 11), (6, 8)])
def test_von_neumann_is_the_squarest_torus(rows, columns):
    torus = nx.grid_2d_graph(rows, columns, periodic=True)
    numbered = nx.relabel_nodes(torus, lambda cell: cell[0] * columns + cell[1])
    assert edges(T.von_neumann(rows * columns)) == edges(numbered)


@pytest.mark.parametrize(("n", "nearby"), [(7, "try 9$"), (10, "9 or 12"), (34, "33 or 35")])
def test_a_size_with_no_torus_names_nearby_sizes(n, nearby):
    with pytest.raises(ValueError, match=nearby):
        T.von_neumann(n)


def test_pyramid():
    # Layers 0-9, 10-15, 16-18 and 19. Only the centers of faces (5, 11, 13, 14) touch unjoined.
    expected = """0: 1 4 10; 1: 2 4 5 10 11; 2: 3 5 6 11 12; 3: 6 12; 4: 5 7 10 13; 5: 6 7 8;
        6: 8 12 14; 7: 8 9 13 15; 8: 9 14 15; 9: 15; 10: 11 13 16; 11: 12 16 17; 12: 14 17;
        13: 15 16 18; 14: 15 17 18; 15: 18; 16: 17 18 19; 17: 18 19; 18: 19"""
    assert edges(T.pyramid()) == listed(expected)


def test_small():
    expected = """0: 1 2 3 4 5 14; 1: 2 3 4 5; 2: 3 4 5 15; 3: 4 5 16; 4: 5; 5: 6; 6: 7 8 9 10;
        7: 8 9 10 17; 8: 9 10; 9: 10 18; 10: 11; 11: 12 13 14; 12: 13 14 19; 13: 14"""
    assert edges(T.small()) == listed(expected)


@pytest.mark.parametrize("name", T.NAMED)
def test_named_graphs_are_plain_connected_and_named(name):
    graph = T.NAMED[name](np.int64(20))
    assert type(graph) is nx.Graph
    assert list(graph) == list(range(20))
    assert nx.is_connected(graph)
    assert graph.name == name


@pytest.mark.parametrize("name", [name for name in T.NAMED if name != "small"])
def test_drawings_keep_nodes_apart(name):
    points = [point for _, point in T.NAMED[name](20).nodes(data="pos")]
    assert all(type(x) is type(y) is float for x, y in points)
    assert min(math.dist(p, q) for p, q in combinations(points, 2)) > 0.2


@pytest.mark.parametrize("name", T.NAMED)
@pytest.mark.parametrize("n", [0, -3, 12.5, "20", True, None])
def test_bad_sizes(name, n):
    with pytest.raises(ValueError, match=f"n must be .*got {n!r}"):
        T.NAMED[name](n)


@pytest.mark.parametrize("k", [0, 3, 6, 2.5])
def test_bad_ring_neighbors(k):
    with pytest.raises(ValueError, match=f"k must be .*got {k}"):
        T.ring(6, k)


@pytest.mark.parametrize("build", [T.gbest, T.ring, T.von_neumann, T.star])
def test_huge_sizes_are_refused(build):
    with pytest.raises(ValueError, match="the limit is 20,000,000"):
        build(10**12)
