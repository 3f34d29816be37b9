import networkx as nx
import pandas as pd
import pytest

import socialswarm as ss
from socialswarm.studies import search_graphs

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


@pytest.mark.parametrize("odd", [nx.path_graph(5), nx.empty_graph(12), nx.DiGraph(LINE)])
def test_starts_must_be_like_the_rival(odd):
    with pytest.raises(ValueError, match="number 1 is not"):
        search([LINE, odd])


def test_one_start_is_no_search():
    with pytest.raises(ValueError, match="number of starts"):
        search(LINE)
