import math
import random
import tracemalloc
from statistics import fmean, pstdev

import networkx as nx
import numpy as np
import pytest

from socialswarm.topologies import describe, measurable, ring, star, von_neumann


def by_networkx(graph):
    heard = graph.reverse() if graph.is_directed() else graph
    degrees = [len(heard[v]) for v in graph]
    shared = [fmean([len({*heard[v]} & {*heard[u]}) for u in heard[v]] or [0]) for v in graph]
    connected = nx.is_strongly_connected(graph.to_directed())
    return {
        "nodes": len(graph),
        "edges": graph.size(),
        "k": fmean(degrees),
        "C": fmean(shared),
        "sdk": pstdev(degrees),
        "sdC": pstdev(shared),
        "mean_path_length": nx.average_shortest_path_length(graph) if connected else math.inf,
        "diameter": nx.diameter(graph) if connected else math.inf,
        "algebraic_connectivity": nx.laplacian_spectrum(graph.to_undirected())[1],
    }


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("n", "p"), [(2, 0.5), (20, 0.1), (20, 0.4), (80, 0.2), (200, 0.035)])
def test_against_networkx(n, p, directed):
    for seed in range(3):
        graph = nx.gnp_random_graph(n, p, seed=seed, directed=directed)
        assert describe(graph) == pytest.approx(by_networkx(graph), abs=1e-9)


def test_a_triangle_with_a_tail_by_hand():
    measures = describe(nx.Graph(["ab", "bc", "ca", "cd"]))
    assert measures == pytest.approx(
        {
            "nodes": 4,
            "edges": 4,
            "k": 2,
            "C": (1 + 1 + 2 / 3 + 0) / 4,
            "sdk": math.sqrt(1 / 2),
            "sdC": math.sqrt(1 / 6),
            "mean_path_length": 8 / 6,
            "diameter": 2,
            "algebraic_connectivity": 1,
        }
    )
    assert {type(value) for value in measures.values()} == {float}


def test_neighbors_are_those_that_a_node_hears():
    broadcast = nx.DiGraph([(0, 1), (0, 2), (0, 3)])
    assert describe(broadcast, "sdk") == {"sdk": pytest.approx(pstdev([0, 1, 1, 1]))}


def test_one_node_and_two_parts():
    assert describe(nx.empty_graph(1)) == dict.fromkeys(describe(ring(3)), 0) | {"nodes": 1}
    apart = describe(nx.disjoint_union(ring(7), ring(9)))
    assert (apart["diameter"], apart["algebraic_connectivity"]) == (math.inf, 0)


def test_only_the_shape_counts():
    graph = nx.karate_club_graph()
    edges = [(v, u) for u, v in graph.edges] * 2 + [(3, 3)]
    random.Random(1).shuffle(edges)
    assert describe(nx.MultiGraph(edges)) == describe(graph)
    assert describe(nx.relabel_nodes(graph, lambda v: (v % 5, str(v)))) == describe(graph)


def test_a_long_ring():
    measures = describe(ring(600))
    assert (measures["sdk"], measures["sdC"], measures["diameter"]) == (0, 0, 300)
    exact = 2 - 2 * np.cos(2 * np.pi / 600)
    assert measures["algebraic_connectivity"] == pytest.approx(exact, abs=1e-10)


@pytest.mark.parametrize("build", [von_neumann, star])
def test_a_large_graph_gets_the_local_measures_only(build):
    graph = build(30_000)
    with pytest.raises(ValueError, match=r"limited to 5,000 nodes.*measures=\['nodes'"):
        describe(graph)
    measures = describe(graph, measurable(graph))
    assert (measures["edges"], measures["C"], len(measures)) == (graph.size(), 0, 6)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("n", [2, 3, 9])
def test_complete_graphs(n, kind):
    graph = nx.complete_graph(n, kind)
    paths = {"mean_path_length": 1, "diameter": 1}
    paths["algebraic_connectivity"] = round(nx.laplacian_spectrum(nx.Graph(graph))[1])
    expected = {"nodes": n, "edges": graph.size(), "k": n - 1, "C": n - 2, "sdk": 0, "sdC": 0}
    graph.add_edge(0, 0)
    assert describe(graph) == expected | paths


def test_a_complete_graph_takes_no_memory_for_its_edges():
    graph = nx.complete_graph(1300)  # past the limit on nodes × edges
    tracemalloc.start()
    measures = describe(graph, measurable(graph))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert measures["diameter"] == 1 and peak < graph.size()
    graph.remove_edge(0, 1)
    assert "diameter" not in measurable(graph)
    shared = 2 * 1297 + 1298 * (1298 - 2 / 1299)  # the two ends, and the others
    assert describe(graph, "C")["C"] == pytest.approx(shared / 1300, abs=1e-9)


def test_bad_input():
    with pytest.raises(ValueError, match="at least one node"):
        describe(nx.Graph())
    with pytest.raises(TypeError, match="got list"):
        describe([(0, 1)])
    with pytest.raises(ValueError, match=r"among nodes, .*got 'girth'"):
        describe(ring(5), ["girth"])
