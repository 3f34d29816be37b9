import networkx as nx
import numpy as np
import pytest

import socialswarm as ss

ORDERS = ["synchronous", "sequential", "shuffled"]


def stepped(model, steps=1):
    for _ in range(steps):
        model.step()
    return model


def start(graph=None, steps=0, problem=None, **settings):
    swarm = ss.Swarm(nx.path_graph("abcd") if graph is None else graph, **settings)
    return stepped(ss.SwarmModel(swarm, problem or ss.problems.sphere(2), seed=3), steps)


def heard(model, label):
    """What a particle heard in the last step: a value for each source."""
    return {model.swarm.nodes[best.finder]: best.cost for best in model.particle(label).heard}


def assert_same(a, b):
    np.testing.assert_array_equal(a.positions, b.positions)
    assert a.trace.discoveries.equals(b.trace.discoveries)
    assert a.trace.voices().equals(b.trace.voices())
    assert a.evaluations == b.evaluations


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("rule", [ss.Constriction(), ss.FullyInformed(), ss.BareBones()])
def test_an_unchanged_fork_stays_identical(order, rule):
    settings = {"order": order, "rule": rule, "link_failure": 0.2, "rewire": ss.AdaptiveRandom(2)}
    model = start(steps=4, **settings)
    fork = model.fork()
    assert_same(stepped(fork, 10), stepped(model, 10))
    assert_same(fork, start(steps=14, **settings))


def test_no_intervention_reaches_the_parent():
    model = start(steps=4)
    fork = model.fork()
    fork.remove_edge("a", "b")
    fork.add_edge("a", "d")
    fork.silence("c")
    fork.plant("d", [0, 0])
    fork.withhold(fork.trace.best)
    fork.reseed(5)
    stepped(fork, 3)
    assert_same(stepped(model, 6), start(steps=10))
    assert set(model.graph.edges) == set(nx.path_graph("abcd").edges)


def test_a_fork_of_a_fork_keeps_its_interventions():
    model = start(steps=2)
    model.silence("b")
    model.withhold(particle="c", iteration=3)
    model.add_edge("a", "c")
    assert_same(stepped(model.fork(), 8), stepped(model, 8))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_edges_come_and_go_from_the_next_step(kind):
    model = start(nx.path_graph("abcd", kind), 2, include_self=False)
    model.add_edge("a", "d")
    model.remove_edge("b", "c")
    model.step()
    expected = {"a": "", "b": "a", "c": "", "d": "ac"}
    if kind is nx.Graph:
        expected = {"a": "bd", "b": "a", "c": "d", "d": "ac"}
    assert {label: "".join(heard(model, label)) for label in "abcd"} == expected
    assert [model.trace.graph(t).has_edge("a", "d") for t in (2, 3)] == [False, True]


def test_cutting_an_edge_and_adding_it_back_changes_nothing():
    graph = nx.karate_club_graph()
    model = start(graph, 2, rule=ss.FullyInformed(weights="edge"))
    fork = model.fork()
    fork.remove_edge(32, 33)
    fork.add_edge(33, 32, weight=graph[32][33]["weight"])
    assert_same(stepped(fork, 3), stepped(model, 3))


def test_an_edge_can_be_cut_from_a_complete_graph():
    model = start(nx.complete_graph(4))
    model.plant(0, [0, 0])
    model.remove_edge(0, 1)
    assert [p.informant == 0 for p in stepped(model).particles] == [True, False, True, True]


def test_a_silenced_particle_listens_but_is_not_heard():
    model = start()
    model.plant("b", [0, 0])
    model.silence("b")
    model.silence("b")
    model.step()
    assert ["".join(sorted(heard(model, label))) for label in "abc"] == ["a", "abc", "cd"]
    assert model.trace.silenced == ((1, 1),)


def test_neighbors_hear_the_best_before_a_withheld_one_until_the_next():
    model = start()
    model.plant("b", [0, 2e-3])
    model.plant("b", [0, 1e-3])
    model.withhold(model.trace.best)
    model.step()
    assert (heard(model, "a")["b"], heard(model, "b")["b"]) == (4e-6, 1e-6)
    model.plant("b", [0, 0])
    assert heard(stepped(model), "a")["b"] == 0


def test_withholding_ahead_hides_a_discovery_within_its_own_step():
    trace = start(steps=15, order="sequential").trace
    found = trace.discoveries
    quick = found[(found["parent"] >= 0) & (found["iteration"] > 0)]
    quick = quick[quick["iteration"].to_numpy() == found["iteration"].to_numpy()[quick["parent"]]]
    child, parent = quick.iloc[0], found.loc[quick["parent"].iloc[0]]
    model = start(order="sequential")
    model.withhold(particle=parent["particle"], iteration=parent["iteration"])
    stepped(model, parent["iteration"])
    assert model.particle(parent["particle"]).best_value == parent["value"]
    assert heard(model, child["particle"])[parent["particle"]] > parent["value"]


def test_a_planted_best_is_free_has_no_parent_and_is_heard_next():
    problem = ss.Problem(lambda x: -(x @ x), bounds=[(-1, 1)] * 2, maximize=True)
    model = start(steps=3, problem=problem)
    before = model.positions
    model.plant("d", [0, 0])
    np.testing.assert_array_equal(model.positions, before)
    assert (model.best_value, model.evaluations) == (0, 16)
    assert model.trace.ancestry().iloc[:, 1:5].to_numpy().tolist() == [[3, "d", 0, -1]]
    assert stepped(model).particle("c").informant == "d"


def test_reseeding_changes_the_future_and_keeps_the_past():
    model = start(steps=5, order="shuffled", link_failure=0.3, rule=ss.FullyInformed())
    a, b, same = model.fork(), model.fork(), model.fork()
    for fork, seed in ((a, 8), (b, 8), (same, 3)):
        fork.reseed(seed)
        stepped(fork, 5)
    assert_same(a, b)
    assert_same(same, stepped(model, 5))
    assert (a.positions != model.positions).all()
    assert a.trace.voices(1, 5).equals(model.trace.voices(1, 5))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: m.add_edge("a", "b"), ValueError, "already has"),
        (lambda m: m.add_edge("a", "a"), ValueError, "include_self"),
        (lambda m: m.add_edge("a", "z"), KeyError, "no node 'z'"),
        (lambda m: m.add_edge("a", "c", 0), ValueError, "weight must be"),
        (lambda m: m.remove_edge("a", "c"), ValueError, "no edge"),
        (lambda m: m.silence(0), KeyError, "no node 0"),
        (lambda m: m.withhold(), TypeError, "takes a discovery's id"),
        (lambda m: m.withhold(0, iteration=0), TypeError, "takes a discovery's id"),
        (lambda m: m.withhold(particle="a"), ValueError, "iteration must be"),
        (lambda m: m.withhold(9999), ValueError, "discovery must be"),
        (lambda m: m.withhold(0), ValueError, "no longer the best of 'a'"),
        (lambda m: m.withhold(particle="a", iteration=0), ValueError, "holds no best from"),
        (lambda m: m.plant("a", [1e3, 1e3]), ValueError, "must beat the best"),
        (lambda m: m.plant("a", [0]), ValueError, "position"),
        (lambda m: m.plant("a", [np.nan, 0]), ValueError, "position"),
        (lambda m: m.reseed(None), ValueError, "seed must be"),
    ],
)
def test_a_refused_intervention_changes_nothing(call, error, message):
    model = start(steps=20)
    with pytest.raises(error, match=message):
        call(model)
    assert_same(stepped(model, 2), start(steps=22))


def test_planting_is_refused_out_of_bounds_and_behind_a_withheld_best():
    model = start(problem=ss.Problem(np.sum, bounds=[(0, 1)] * 2))
    with pytest.raises(ValueError, match="position"):
        model.plant("a", [-1, 0])
    model.withhold(0)
    with pytest.raises(ValueError, match="would hide the planted position"):
        model.plant("a", [0, 0])
