import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import socialswarm as ss


@pytest.fixture
def ax():
    return Figure().subplots()


def model_on(graph, steps=40, **settings):
    model = ss.SwarmModel(ss.Swarm(graph, **settings), ss.problems.sphere(3), seed=2)
    for _ in range(steps):
        model.step()
    return model


def rows(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_width_is_influence_and_a_ring_is_round(ax):
    trace = model_on(ss.topologies.ring(10)).trace
    ss.plots.influence(trace, ax, first=5, last=8, weight="weight")
    weights = np.sort([w for _, _, w in trace.influence_graph(5, 8).edges(data="weight")])
    widths = np.array([arrow.get_linewidth() for arrow in ax.patches])
    np.testing.assert_allclose(widths, 0.2 + 4 * weights / weights.max())
    unused, nodes = ax.collections
    assert len(unused.get_segments()) == len(trace.unused_edges(5, 8)) > 0
    np.testing.assert_allclose(np.hypot(*nodes.get_offsets().T), 1, rtol=1e-6)


def test_influence_leads_with_what_led_to_discoveries(ax):
    trace = model_on(ss.topologies.ring(10)).trace
    ss.plots.influence(trace, ax)
    assert len(ax.patches) == sum(
        n > 0 for *_, n in trace.influence_graph().edges(data="discoveries")
    )
    filled = (ax.collections[-1].get_facecolors() < 1).any(axis=1)
    assert set(np.flatnonzero(filled)) == set(trace.ancestry()["particle"]) != set(range(10))


def test_early_arrivals_stay_apart_beside_a_late_one(ax):
    paths = [tuple("a"), tuple("ab"), tuple("abc"), None, tuple("abce")]
    table = pd.DataFrame({"particle": list("abcde"), "delay": [0, 1, 2, 3, 165], "path": paths})
    ss.plots.cascade(table, ax)
    pixels = ax.transData.transform([(delay, 0) for delay in table["delay"]])[:, 0]
    assert np.diff(pixels).min() > 0.05 * np.ptp(pixels)
    assert "descent unknown" in ax.get_legend_handles_labels()[1]


def test_the_bars_are_the_leaders(ax):
    trace = model_on(nx.path_graph(5)).trace
    bars = ss.plots.leaders(trace, ax).collections[0].get_segments()
    drawn = [y for (start, y), (end, _) in bars for _ in range(int(start), int(end))]
    assert drawn == trace.leaders["particle"].tolist()


def test_a_tree_hangs_each_particle_from_its_path(ax):
    paths = [tuple("a"), (), tuple("ab"), tuple("axc"), tuple("abd")]
    table = pd.DataFrame({"particle": list("aebcd"), "delay": [0, 1, 2, 3, 5], "path": paths})
    elbows, descendants, independent = ss.plots.cascade(table, ax).collections
    assert rows(ax) == list("abdce")
    assert sorted(tuple(line[[0, 2]].ravel()) for line in elbows.get_segments()) == [
        (0, 0, 2, 1),
        (0, 0, 3, 3),
        (2, 1, 5, 2),
    ]
    assert (len(descendants.get_offsets()), independent.get_offsets().tolist()) == (4, [[1, 4]])


def test_the_line_is_the_median_delay_of_those_reached(ax):
    table = pd.DataFrame({"distance": [1, 1, 1, 2, 2, np.inf], "delay": [1, 2, 9, 7, np.inf, 3]})
    median, limit = ss.plots.delay_by_distance(table, ax).lines
    assert (median.get_xydata().tolist(), limit.get_xydata()[[0, -1]].tolist()) == (
        [[1, 2], [2, 7]],
        [[0, 0], [2, 2]],
    )


def test_the_difference_is_drawn_nearest_first(ax):
    model = model_on(nx.path_graph("abcd"), 3)
    what_if = model.fork()
    what_if.plant("d", [0, 0, 0])
    spread = ss.counterfactuals.difference(model, what_if, 8)
    image = ss.plots.difference(spread, ax).images[0].get_array()
    assert rows(ax) == list("dcba")
    np.testing.assert_array_equal(image.filled(0), spread.gaps[list("dcba")].T)


@pytest.mark.parametrize(
    ("graph", "steps", "settings"),
    [
        (nx.cycle_graph(["$x_1", "$a^$", "_b", "<b>x</b>", (1, 2), 3]), 9, {"order": "shuffled"}),
        (nx.grid_2d_graph(2, 2), 9, {}),
        (nx.empty_graph(1), 3, {}),
        (nx.path_graph(3), 0, {}),
        (nx.empty_graph(6), 9, {"rewire": ss.AdaptiveRandom()}),
        (nx.complete_graph(65), 2, {"rule": ss.FullyInformed()}),
    ],
)
def test_every_plot_makes_its_own_axes_and_renders(graph, steps, settings):
    model = model_on(graph, steps, **settings)
    trace, plots = model.trace, ss.plots
    caught = trace.cascade(0, "catch-up")
    for plot, data in [
        (plots.influence, trace),
        (plots.leaders, trace),
        (plots.cascade, caught),
        (plots.delay_by_distance, {"$a^$": caught, "_b": trace.cascade(0)}),
        (plots.takeover, trace.takeover()),
        (plots.difference, ss.counterfactuals.difference(model, model, 1)),
    ]:
        ax = plot(data)
        ax.figure.draw_without_rendering()
        assert ax.has_data()
        plt.close(ax.figure)


@pytest.mark.parametrize(
    "name", ["influence", "leaders", "cascade", "delay_by_distance", "takeover", "difference"]
)
def test_the_wrong_data_is_refused_before_a_figure_opens(name):
    before = plt.get_fignums()
    with pytest.raises(TypeError, match=r"must .* got None"):
        getattr(ss.plots, name)(None)
    assert plt.get_fignums() == before
