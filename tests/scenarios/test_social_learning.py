import runpy
from pathlib import Path

import networkx as nx
import pytest
from scipy import stats

BASELINE = Path(__file__).parents[2] / "benchmarks" / "mesa_baseline.py"


def test_the_quick_run_shows_the_largest_effects(quick_run):
    tables = quick_run("social_learning")
    verdicts = tables["claims-2007"].set_index("claim")["verdict"]
    assert verdicts["The ring keeps more distinct strings (step 10)"] == "holds"
    shapes = tables["networks"].set_index("network")
    assert shapes["mean_path"].is_monotonic_increasing
    assert shapes.loc["least betweenness", "mean_path"] == pytest.approx(2 - 19 / 99)  # the least
    authors = pytest.approx([3.828, 0.984], abs=0.001)
    assert shapes.loc["most clustering"].tolist() == authors
    means = tables["means-2016"]
    assert len(means) == 4 * 6
    assert means["difference"].count() == 4 * 4
    assert tables["slow-or-fast"].set_index("learner").loc["common of 3", "mean"] < 0
    flow = tables["flow"].set_index("algorithm")
    assert flow.filter(like="best of 3", axis=0)["reach"].tolist() == [1, 1]
    assert flow.filter(like="swarm", axis=0)["copies"].max() < 0.5
    assert tables["bridges"].set_index("learner").loc["best of 3", "mean"] < 0


def test_rewiring_keeps_degrees_and_splits_nothing(scenario):
    graphs = scenario("imitation_on_nk.networks").networks(5000)
    del graphs["fully connected"]
    for graph in graphs.values():
        heard = graph.to_directed()
        assert len(graph) == 100
        assert {degree for _, degree in heard.in_degree} == {19}
        assert nx.is_strongly_connected(heard)
    assert sorted(graphs["directed lattice"].predecessors(0)) == list(range(1, 20))


def test_a_mean_has_students_interval(scenario):
    mean, values = scenario("estimates").mean, [1.0, 2.0, 4.0, 9.0]
    assert mean(values) == pytest.approx((4, *stats.ttest_1samp(values, 0).confidence_interval()))
    assert mean([1, 1], other_error=1)[2] == pytest.approx(1 + 12.706, abs=0.001)


@pytest.mark.parametrize("choose", ["best", "common"])
def test_the_mesa_baseline_gives_the_same_early_means(choose):
    baseline, graph = runpy.run_path(str(BASELINE)), nx.complete_graph(100)
    theirs, ours = (
        baseline[f"with_{way}"](graph, choose, 3, 40, 5) for way in ("mesa", "socialswarm")
    )
    assert theirs.shape == ours.shape == (40, 6)
    assert stats.ttest_ind(theirs, ours).pvalue.min() > 0.001
