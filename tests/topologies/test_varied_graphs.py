from collections import Counter
from hashlib import sha256
from itertools import combinations

import networkx as nx
import pandas as pd
import pytest

from socialswarm.topologies import NAMED, describe, to_specification, varied


@pytest.mark.parametrize("n", [7, 20, 45])
def test_graphs_are_simple_and_connected(n):
    for graph in varied(n, 48, seed=1):
        assert list(graph) == list(range(n))
        assert nx.is_connected(graph) and not nx.number_of_selfloops(graph)


def test_no_two_are_isomorphic():
    assert not any(nx.is_isomorphic(a, b) for a, b in combinations(varied(6, 60, seed=1), 2))


def test_they_span_the_measures_and_the_families():
    graphs = varied(20, 400, seed=1)
    table = pd.DataFrame(map(describe, graphs))
    assert table["k"].min() < 2.2 and table["k"].max() > 17
    middling = table[table["k"].between(4, 6)]  # so that density alone does not make the variety
    assert middling["sdk"].min() == 0 and middling["sdk"].max() > 4
    assert middling["C"].min() == 0 and middling["C"].max() > 3
    assert middling["diameter"].min() == 2 and middling["diameter"].max() > 6
    families = Counter(graph.graph["family"] for graph in graphs)
    assert len(families) == 8 and min(families.values()) > 30


def test_a_seed_gives_the_same_graphs_on_any_version_of_networkx():
    def digest(graphs):
        listed = [(list(graph), list(graph.edges)) for graph in graphs]
        return sha256(repr(listed).encode()).hexdigest()[:12]

    assert digest(varied(7, 200, seed=3)) == "90c45e81923d"
    assert digest(varied(33, 200, seed=5)) == "401efc0f3cbe"
    assert digest(build(20) for build in NAMED.values()) == "fa886fadff86"
    assert digest(to_specification(20, 5, C=2, sdk="high", seed=1, count=4)) == "2f93e8068e89"


def test_the_reported_seed_repeats_and_extends_the_list():
    few = varied(12, 5)
    more = varied(12, 9, few[0].graph["seed"])
    assert all(map(nx.utils.graphs_equal, few, more))


@pytest.mark.parametrize(
    ("n", "count", "message"),
    [(4, 7, "only 6 shapes"), (3, 1, "n must be"), (501, 1, "at most"), (20, 10**9, "the limit")],
)
def test_refusals(n, count, message):
    with pytest.raises(ValueError, match=message):
        varied(n, count, seed=1)
