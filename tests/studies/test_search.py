import networkx as nx
import numpy as np
import pandas as pd
import pytest

import socialswarm as ss
from socialswarm.studies import search_graphs
from socialswarm.studies.mutations import mutant

LINE, SPHERE = nx.path_graph(12), ss.problems.sphere(5)


def search(starts, problem=SPHERE, **options):
    options = {"trials": 8, "generations": 0, "seed": 1, "progress": False} | options
    return search_graphs(starts, ss.Swarm(LINE), [problem], 40, **options)


def upside_down(x):
    return -(x * x).sum(axis=1)


@pytest.mark.parametrize(
    "problem",
    [SPHERE, ss.Problem(upside_down, [(-9, 9)] * 5, vectorized=True, maximize=True)],
)
def test_a_race_finds_the_one_good_graph(problem):
    found = search([LINE, LINE, nx.complete_graph(12), LINE], problem, trials=30)
    assert found.graph.size() == 66
    rounds = found.history.groupby("round")["trials"]
    assert (rounds.size().tolist(), rounds.first().tolist()) == ([4, 2], [30, 60])
    assert found.history.query("k < 2")["score"].mean() == pytest.approx(0.5, abs=0.1)


def test_digits_past_decimals_tie():
    found = search([LINE, nx.complete_graph(12)], decimals=-6)
    assert found.history["score"].tolist() == [0.5, 0.5]


def test_breeding_improves_on_every_start():
    found = search([LINE] * 16, generations=8)
    assert nx.is_connected(found.graph) and set(found.graph) == set(LINE)
    swarms = {"line": LINE, "found": found.graph}
    fresh = ss.Study(swarms, [SPHERE], 200, 40, seed=2).run(progress=False)
    assert fresh.compare()["better"].item() == "found"


def test_a_search_resumes_and_keeps_each_rounds_seeds_apart(tmp_path):
    first = search([LINE] * 4, generations=1, folder=tmp_path)
    written = {file: file.stat().st_mtime_ns for file in tmp_path.glob("*/results.parquet")}
    again = search([LINE] * 4, generations=1, folder=tmp_path)
    pd.testing.assert_frame_equal(first.history, again.history)
    assert nx.utils.graphs_equal(first.graph, again.graph)
    assert len(written) == 4 and all(f.stat().st_mtime_ns == t for f, t in written.items())
    assert pd.concat(map(pd.read_parquet, written))["seed"].is_unique
    with pytest.raises(ValueError, match="seed"):
        search([LINE] * 4, folder=tmp_path, seed=2)


def lineage(start, regular):
    """Sixty generations of one child each."""
    rng = np.random.default_rng(1)
    return [start := mutant(start, 40, regular, rng) for _ in range(60)]


def test_arrows_change_one_way_at_a_time_and_keep_everyone_in_reach():
    children = lineage(nx.DiGraph(LINE), False)
    assert all(map(nx.is_strongly_connected, children)) and nx.reciprocity(children[-1]) < 1


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_regular_children_look_the_same_from_every_node(kind):
    children = lineage(nx.cycle_graph(12, kind), True)
    assert len({child.size() for child in children}) > 2
    for child in children:
        assert nx.is_strongly_connected(child.to_directed())
        assert all(child.has_edge((u + 1) % 12, (v + 1) % 12) for u, v in child.edges)


def test_a_schedules_stages_come_and_go_within_the_run():
    steps = [list(child.adjacencies) for child in lineage(ss.Schedule({1: LINE}), False)]
    assert all(each[0] == 1 and each[-1] <= 40 for each in steps)
    assert {-1, 0, 1} == set(np.diff(list(map(len, steps))))


def test_the_rivals_schedule_is_not_passed_on():
    rival = ss.Swarm(ss.Schedule({1: LINE, 2: nx.complete_graph(12)}))
    starts = [LINE, ss.Schedule({1: LINE, 3: nx.complete_graph(12)})]
    found = search_graphs(starts, rival, [SPHERE], 40, trials=30, generations=0, seed=1)
    assert found.graph is starts[1] and found.history["score"].min() < 0.25


ODD = [
    nx.path_graph(5),
    nx.empty_graph(12),
    nx.path_graph(12, nx.DiGraph),
    ss.Schedule({2: LINE}),
    ss.Schedule({1: LINE, 41: LINE}),
]


@pytest.mark.parametrize("odd", ODD)
def test_starts_must_be_like_the_rival(odd):
    with pytest.raises(ValueError, match="number 1 is not"):
        search([LINE, odd])


def test_one_start_is_no_search():
    with pytest.raises(ValueError, match="number of starts"):
        search(LINE)
