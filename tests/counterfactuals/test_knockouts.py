from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

import socialswarm as ss
from socialswarm.counterfactuals import knockout
from socialswarm.counterfactuals.knockouts import _effects

SPHERE, KITE = ss.problems.sphere(3), nx.Graph(["ab", "ac", "bc", "cd"])


def stepped(swarm, problem, seed, change=lambda model: None):
    """A run of 12 steps as agents, changed before step 4."""
    model = ss.SwarmModel(swarm, problem, seed)
    for t in range(1, 13):
        if t == 4:
            change(model)
        model.step()
    return model


@pytest.mark.parametrize("on", ["best_value", "mean_value"])
@pytest.mark.parametrize("edges", [False, True])
def test_a_knockout_is_what_intervening_by_hand_gives(edges, on, tmp_path):
    swarm, hill = ss.Swarm(KITE), ss.Problem(lambda x: -x @ x, bounds=[(-5, 5)] * 2, maximize=True)
    table = knockout(swarm, hill, 8, 12, edges=edges, at=4, on=on, seed=1, folder=tmp_path)
    seeds = ss.load_results(tmp_path / "intact").table["seed"]
    intact = [stepped(swarm, hill, seed) for seed in seeds]

    def value(model):
        return (np.max if on == "best_value" else np.mean)([p.best_value for p in model.particles])

    for row in table.itertuples():

        def change(model, row=row):
            model.remove_edge(row.u, row.v) if edges else model.silence(row.particle)

        loss = np.sign([value(m) - value(stepped(swarm, hill, m.seed, change)) for m in intact])
        assert (row.worse, row.tied, row.better) == tuple((loss == k).sum() for k in (1, 0, -1))
        assert row.effect == pytest.approx(0.5 + loss.mean() / 2)
        graphs = [model.trace.influence_graph(4) for model in intact]
        for column, weight in (("share", "weight"), ("discovery_share", "discoveries")):
            part = [
                g.subgraph([row.u, row.v]).size(weight)
                if edges
                else g.out_degree(row.particle, weight)
                for g in graphs
            ]
            shares = pd.Series(part) / [g.size(weight) for g in graphs]
            assert getattr(row, column) == pytest.approx(shares.mean())
    assert len(table) == 4 and table["worse"].sum() > 0
    assert table["betweenness"].max() == pytest.approx(1 / 2 if edges else 2 / 3)


def test_a_planted_answer_is_found():
    """Nobody hears "unheard". Only through "hub" does anyone hear anything."""
    graph = nx.DiGraph(nx.star_graph(["hub", *"abcde"]))
    graph.add_edge("hub", "unheard")
    table = knockout(graph, ss.problems.sphere(10), 60, 100, seed=1).set_index("particle")
    unheard, hub = table.loc["unheard"], table.loc["hub"]
    assert unheard[["effect", "tied", "p_holm", "share"]].tolist() == [0.5, 60, 1, 0]
    assert unheard["effect_low"] < 0.5 < unheard["effect_high"]
    assert hub["effect_low"] > 0.5 and hub["p_holm"] < 0.05


@pytest.mark.parametrize("trials", [10, 200])
@pytest.mark.parametrize(
    "chances",
    [
        (0.5, 0, 0.5),
        (0.1, 0.8, 0.1),
        (0.05, 0.9, 0.05),
        (0, 0.97, 0.03),
        (0.2, 0.2, 0.6),
        (0.02, 0, 0.98),
    ],
)
def test_intervals_cover_and_the_sign_test_is_exact(chances, trials):
    outcomes = np.random.default_rng(1).choice([-1.0, 0, 1], (2000, trials), p=chances)
    table, true = _effects(outcomes, np.zeros((1, trials))), chances[1] / 2 + chances[2]
    assert ((table["effect_low"] <= true) & (true <= table["effect_high"])).mean() > 0.94
    for row in table.query("tied < @trials").head(3).itertuples():
        assert row.p_value == pytest.approx(stats.binomtest(row.worse, trials - row.tied).pvalue)
    assert table["p_holm"].min() == pytest.approx(min(1, 2000 * table["p_value"].min()))


def test_workers_and_a_folder_change_nothing(tmp_path):
    first = knockout(KITE, SPHERE, 4, 20, particles=["c"], folder=tmp_path)
    with ThreadPoolExecutor(2) as executor:
        more = knockout(KITE, SPHERE, 9, 20, folder=tmp_path, executor=executor)
    assert more.attrs["seed"] == first.attrs["seed"]
    assert more.equals(knockout(KITE, SPHERE, 9, 20, seed=first.attrs["seed"]))
    with pytest.raises(ValueError, match="other settings"):
        knockout(KITE, SPHERE, 9, 20, at=2, folder=tmp_path)


def test_a_family_of_landscapes_and_a_swarm_that_rewires():
    group = ss.Swarm(nx.cycle_graph(5), ss.Imitation(), rewire=ss.AdaptiveRandom())
    table = knockout(group, ss.ProblemFamily(ss.problems.nk, bits=8, k=3), 5, 10, seed=1)
    assert table["share"].sum() == pytest.approx(1) and "degree" not in table


def test_a_failed_run_is_never_left_out():
    def fragile(x):
        return 1 / 0 if x[0] < 0.002 else x[0]

    problem = ss.Problem(fragile, bounds=[(0, 1)])
    with pytest.raises(RuntimeError, match="runs failed"), pytest.warns(UserWarning):
        knockout(
            ss.Swarm(KITE, rewire=ss.AdaptiveRandom(), boundary="wrap"), problem, 40, 5, seed=1
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"swarm": "ring"}, "swarm must be"),
        ({"particles": ["x"]}, "nodes of the graph; got 'x'"),
        ({"particles": "a"}, "particles must be a list"),
        ({"particles": ["a", "a"]}, "all be different"),
        ({"edges": [("a", "d")]}, "that the graph has"),
        ({"edges": ("a", "b")}, "must be pairs"),
        ({"edges": [("a", "b"), ("b", "a")]}, "all be different"),
        ({"edges": True, "particles": ["a"]}, "not both"),
        ({"edges": True, "swarm": nx.empty_graph(3)}, "one or more edges"),
        ({"edges": True, "swarm": ss.Swarm(KITE, rewire=ss.AdaptiveRandom())}, "rewire=None"),
        ({"at": 1001}, "at must be .* at most 1,000"),
        ({"trials": 0}, "trials must be"),
        ({"on": "speed"}, "on must be one of"),
        ({"centralities": {"effect": nx.pagerank}}, "new column names"),
        ({"centralities": {"x": lambda graph: {}}}, "a number for each"),
        ({"edges": True, "swarm": ss.Swarm(KITE, events=[ss.Cut("b", "a", 5)])}, "no event"),
        ({"jobs": 0}, "jobs"),
        ({"engine": "fast"}, "engine must be"),
        ({"problem": ss.ProblemFamily(ss.problems.sphere, d=[2, 3])}, "one level"),
    ],
)
def test_bad_input_is_refused_before_any_work(options, message, tmp_path):
    untouched = ss.Problem(lambda x: pytest.fail("evaluated"), bounds=[(0, 1)])
    with pytest.raises((ValueError, TypeError), match=message):
        knockout(**{"swarm": KITE, "problem": untouched, "folder": tmp_path} | options)
    assert not list(tmp_path.iterdir())


def test_the_plot_ranks_the_effects_and_fills_the_clear_ones():
    effect = np.array([0.5, 0.9, 0.3])
    table = pd.DataFrame(
        {"particle": ["$a", (1, 2), 3], "effect": effect, "p_holm": [1, 0.01, 0.2]}
    )
    table = table.assign(effect_low=effect - 0.1, effect_high=effect + 0.05, degree=[1, 5, 2])
    ax = ss.plots.knockout(table, Figure().subplots())
    lines, clear, unclear = ax.collections
    assert [label.get_text() for label in ax.get_yticklabels()] == ["(1, 2)", r"\$a", "3"]
    np.testing.assert_allclose(lines.get_segments()[0], [(0.8, 0), (0.95, 0)])
    assert (clear.get_offsets().tolist(), len(unclear.get_offsets())) == ([[0.9, 0]], 2)
    ax = ss.plots.knockout(table, Figure().subplots(), against="degree")
    assert [(text.get_text(), text.xy) for text in ax.texts] == [("(1, 2)", (5, 0.9))]
    with pytest.raises(TypeError, match="must have the columns"):
        ss.plots.knockout(table[["effect"]])
