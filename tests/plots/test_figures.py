import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import socialswarm as ss


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_a_ring_looks_like_a_ring_whatever_its_labels():
    ring = nx.cycle_graph(["e", "b", (1, 2), "d", 7, "a", "c"])
    places = ss.plots.layout(ring)
    sides = [np.linalg.norm(places[u] - places[v]) for u, v in ring.edges]
    np.testing.assert_allclose(sides, sides[0], rtol=1e-5)
    assert sides[0] < 1


@pytest.mark.parametrize(
    "graph",
    [nx.empty_graph(1), nx.empty_graph(4), nx.karate_club_graph(), nx.DiGraph([(0, 1), (2, "$")])],
)
def test_any_graph_is_drawn_with_every_node_in_view(ax, graph):
    ss.plots.network(graph, ax, labels=True).figure.draw_without_rendering()
    points = ax.collections[-1].get_offsets()
    assert len(np.unique(points, axis=0)) == len(graph)
    assert np.abs(points).max() <= 1


def test_the_two_ends_of_a_barbell_are_drawn_apart():
    places = np.array([*ss.plots.layout(nx.barbell_graph(6, 0)).values()])
    gaps = np.linalg.norm(places[:, None] - places, axis=2)
    assert gaps[:5, 7:].min() > gaps[:5, :5].max()


def test_convergence_draws_medians_on_a_scale_that_suits(ax):
    curves = np.array([[1000.0, 1], [3000, 2], [2000, 9]])
    (line,) = ss.plots.convergence({"a": curves}, ax).lines
    assert (line.get_ydata().tolist(), ax.get_yscale()) == ([2000, 2], "log")
    assert ss.plots.convergence({"a": -curves}, Figure().add_subplot()).get_yscale() == "linear"


def test_infinite_estimates_and_ends_reach_the_edge(ax):
    table = pd.DataFrame({"algorithm": ["a", "b"], "t": [2, np.inf], "t_low": 1, "t_high": np.inf})
    dots, arrows = ss.plots.intervals(table, "t", ax).lines
    assert (dots.get_xdata().tolist(), arrows.get_xdata().tolist()) == ([2], [ax.get_xlim()[1]])


def test_a_group_that_has_solved_everything_stays_at_one(ax):
    table = pd.DataFrame(
        {"algorithm": list("aab"), "iterations": [0, 3, 9], "proportion": [0, 1, 0]}
    )
    assert ss.plots.ecdf(table, ax).lines[0].get_xydata().tolist() == [[0, 0], [3, 1], [9, 1]]


def test_a_curve_that_reaches_zero_stays_in_view_and_bars_stand_apart(ax):
    curves = np.outer([1, 2, 3], np.r_[np.logspace(0, -12, 30), 0])
    ss.plots.convergence({"a": curves, "b": curves}, ax).figure.draw_without_rendering()
    assert ax.get_ylim()[0] < 0 == ax.get_yticks()[0]
    first, second = ({bar[0, 0] for bar in bars.get_segments()} for bars in ax.collections)
    assert len(first | second) == 10
    assert "higher" in ss.plots.convergence({"a": -curves}, Figure().add_subplot()).get_ylabel()


def test_boxes_count_a_trial_without_a_value_as_the_worst(ax):
    table = pd.DataFrame(
        {"algorithm": "a", "problem": "f", "best_value": [1, 2, 3, np.nan, np.nan]}
    )
    ss.plots.boxes(table.assign(maximize=True), ax=ax)
    assert ax.collections[-1].get_segments()[0][0, 0] == 1  # the median
    assert ax.get_yticklabels()[0].get_text() == "a (2 with no value)"
    with pytest.raises(ValueError, match="problem must"):
        ss.plots.boxes(table, "g")


@pytest.mark.parametrize(("p", "bars"), [(0.01, [[1, 1.8], [1.8, 2.6]]), (0.2, [[1, 4]])])
def test_bars_join_the_ranks_within_the_critical_difference(ax, p, bars):
    table = pd.DataFrame({"algorithm": list("abcd"), "mean_rank": [1, 1.8, 2.6, 4]})
    ss.plots.critical_difference(table.assign(p_value=p, critical_difference=1.0), ax)
    drawn = [line.get_xdata() for line in ax.lines if line.get_linewidth() == 4]
    np.testing.assert_allclose(drawn, bars, atol=0.05)
