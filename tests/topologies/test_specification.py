import re
import subprocess
import sys
from itertools import combinations
from statistics import fmean, pstdev

import networkx as nx
import numpy as np
import pytest

from socialswarm.topologies import to_specification

# The appendix of Kennedy and Mendes (2002): k, C, sdk and sdC, and half of its n.
APPENDIX = """
    3,0,HL,20 3,0,LL,82 3,1,HL,40 3,1,LL,89 5,0,HL,20 5,0,LL,39 5,1,HL,20 5,1,LH,33 5,1,LL,75
    5,2,HL,20 5,2,LH,20 5,2,LL,20 5,3,HL,18 5,3,LH,1 5,3,LL,45 10,0,LL,21 10,1,HH,12 10,1,HL,22
    10,1,LL,40 10,2,HH,129 10,2,HL,11 10,2,LH,22 10,2,LL,50 10,3,HL,60 10,3,LL,62 10,4,HL,20
    10,4,LH,22 10,4,LL,130 10,6,HL,21 10,6,LL,13 10,7,HH,22 10,7,HL,37 10,7,LL,47 10,8,HH,38
    10,8,HL,22
"""


def measured(graph):
    degrees = [degree for _, degree in graph.degree]
    shared = [fmean(len(nx.common_neighbors(graph, v, u)) for u in graph[v]) for v in graph]
    return {"k": fmean(degrees), "C": fmean(shared), "sdk": pstdev(degrees), "sdC": pstdev(shared)}


def edge_sets(graphs):
    return [frozenset(map(frozenset, graph.edges)) for graph in graphs]


@pytest.mark.parametrize("cell", APPENDIX.split())
def test_every_cell_of_the_appendix_builds(cell):
    k, C, levels, count = cell.split(",")
    sdk, sdC = ({"H": "high", "L": "low"}[level] for level in levels)
    graphs = to_specification(20, int(k), int(C), sdk, sdC, seed=1, count=int(count))
    assert len(set(edge_sets(graphs))) == int(count)
    for graph in graphs:
        got = measured(graph)
        assert list(graph) == list(range(20))
        assert nx.is_connected(graph) and not nx.number_of_selfloops(graph)
        assert got["k"] == int(k) and abs(got["C"] - int(C)) < 0.5
        assert (got["sdk"] > 1.5, got["sdC"] > 1.5) == (sdk == "high", sdC == "high")
        assert {name: graph.graph[name] for name in got} == pytest.approx(got)


@pytest.mark.parametrize("n", [21, 60, 300])
def test_numbers_and_pairs_at_any_size(n):
    graph = to_specification(n, 5, C=1.7, sdk=2, sdC=(0.8, 1), seed=1)
    got = measured(graph)
    assert nx.is_connected(graph) and graph.size() == (5 * n + 1) // 2
    assert abs(got["C"] - 1.7) < 0.1 and abs(got["sdk"] - 2) < 0.1
    assert 0.8 - 1e-5 < got["sdC"] < 1 + 1e-5


@pytest.mark.parametrize(("n", "k"), [(1, 0), (2, 1), (7, 6), (8, 7), (10, 1.8)])
def test_the_fewest_and_most_edges(n, k):
    graph = to_specification(n, k, seed=1)
    assert (len(graph), graph.size()) == (n, n * k / 2)
    assert nx.is_connected(graph)


@pytest.mark.parametrize(("n", "k", "sdk"), [(6, 3, None), (7, 12 / 7, None), (6, 3, 0), (7, 4, 0)])
def test_all_shapes_are_found_before_any_repeats(n, k, sdk):
    exist = sum(
        len(g) == n and g.size() == round(n * k / 2) and nx.is_connected(g)
        for g in nx.graph_atlas_g()
        if sdk is None or (len(g) and nx.is_regular(g))
    )
    graphs = to_specification(n, k, sdk=sdk, seed=1, count=exist + 3)
    assert [graph.graph["shape"] for graph in graphs[:exist]] == list(range(exist))
    assert len(set(edge_sets(graphs))) == exist + 3
    for a, b in combinations(graphs, 2):
        assert nx.is_isomorphic(a, b) == (a.graph["shape"] == b.graph["shape"])


def test_regular_shapes_are_told_apart():
    """There are 19 connected cubic graphs on 10 nodes, some with the same distances."""
    graphs = to_specification(10, 3, sdk=0, seed=1, count=19)
    assert all(nx.is_regular(graph) for graph in graphs)
    assert not any(nx.is_isomorphic(a, b) for a, b in combinations(graphs, 2))


def test_what_is_left_to_chance_is_not_pushed():
    got = measured(to_specification(300, 4, sdk=0, seed=1))
    assert got["sdk"] == 0
    assert got["C"] < 0.1  # about (k - 1)² / n = 0.03 in a random regular graph


def test_the_seed_decides_and_is_reported():
    def build(seed, count=3):
        return to_specification(20, 4, 1, "high", "low", seed, count=count)

    assert edge_sets(build(1)) == edge_sets(build(np.int64(1), 5))[:3] != edge_sets(build(2))
    assert edge_sets([build(1, None)]) == edge_sets(build(1, 1))
    unseeded = build(None)
    assert edge_sets(build(unseeded[0].graph["seed"])) == edge_sets(unseeded)


def test_an_impossible_request_reports_the_nearest():
    with pytest.raises(ValueError, match="no connected graph with n=12, k=3, C=5") as error:
        to_specification(12, 3, C=5, seed=1)
    assert 1 < float(re.search(r"nearest had C=([\d.]+)", str(error.value))[1]) < 3


def test_more_graphs_than_exist():
    with pytest.raises(ValueError, match="count is 4, but the search found only 3 distinct"):
        to_specification(4, 2, sdk=0, seed=1, count=4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"n": 0}, "n must be"),
        ({"k": 1}, "k must be a number from 1.9 to 19 .*got 1"),
        ({"k": 20}, "k must be"),
        ({"k": float("nan")}, "k must be"),
        ({"k": "high"}, "k must be"),
        ({"C": -1}, "C must be .*got -1"),
        ({"C": float("inf")}, "C must be"),
        ({"sdk": "H"}, "sdk must be .*got 'H'"),
        ({"sdC": (2, 1)}, "sdC must be"),
        ({"sdC": True}, "sdC must be"),
        ({"seed": -1}, "seed must be"),
        ({"count": 0}, "count must be"),
        ({"count": 10**9}, "the limit is"),
        ({"effort": 0}, "effort must be"),
        ({"n": 10**6}, "limited to 5,000 nodes"),
    ],
)
def test_bad_requests(change, message):
    with pytest.raises(ValueError, match=message):
        to_specification(**{"n": 20, "k": 4} | change)


def test_it_works_where_numba_cannot_cache():
    code = (
        "from numba.core.caching import CacheImpl; CacheImpl._locator_classes = []\n"
        "from socialswarm.topologies import to_specification\n"
        "print(list(to_specification(20, 4, C=2, seed=1).edges))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.strip() == str(list(to_specification(20, 4, C=2, seed=1).edges))
