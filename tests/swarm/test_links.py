"""Imperfect links, roles and events, in cases small enough to work by hand."""

import networkx as nx
import numpy as np
import pytest

import socialswarm as ss

SPHERE = ss.problems.sphere(3)
BYPASS = ss.Schedule({2: nx.Graph([(0, 2)])})
ORDERS = ["synchronous", "sequential", "shuffled"]


def models(swarm, steps, problem=SPHERE):
    """The model after each step."""
    model = ss.SwarmModel(swarm, problem, seed=1)
    for _ in range(steps):
        model.step()
        yield model


def others(particle):
    return [best for best in particle.heard if best.source != particle.index]


@pytest.mark.parametrize(("order", "ahead"), [("synchronous", 0), ("sequential", 1)])
def test_a_delayed_listener_hears_what_the_source_held_then(order, ahead):
    swarm = ss.Swarm(nx.DiGraph([(0, 1)]), order=order, delay=3)
    held = [ss.SwarmModel(swarm, SPHERE, seed=1).particle(0).best_value]
    for model in models(swarm, 30):
        held.append(model.particle(0).best_value)
        then = model.iteration - 1 - 3 + ahead  # in sequential order, 0 has had its turn
        assert [best.cost for best in others(model.particle(1))] == held[then : then + 1] * (
            then >= 0
        )
    assert len(set(held)) > 3


def test_news_needs_a_step_more_than_each_edges_delay():
    graph = nx.DiGraph([(0, 1, {"lag": 4}), (0, 2, {"lag": 0}), (0, 3, {"lag": 1})])
    swarm = ss.Swarm(graph, delay="lag", events=[ss.Plant(0, [0, 0, 0], at=6)])
    trace = ss.run(swarm, SPHERE, 12, seed=1, trace=True).trace
    moves = trace.moves()
    first = moves[moves.heard == trace.best].groupby("particle", observed=True).iteration.min()
    assert first.to_dict() == {0: 6, 1: 10, 2: 6, 3: 7}


def test_attention_draws_evenly_among_those_that_could_be_heard():
    graph = nx.star_graph(5)
    nx.set_edge_attributes(graph, {e: float(e == (0, 5)) for e in graph.edges}, "down")
    swarm = ss.Swarm(graph, attention=2, link_failure="down")
    pairs = [tuple(b.source for b in m.particle(0).heard) for m in models(swarm, 600)]
    counts = np.array([pairs.count((i, j, 0)) for i in range(1, 5) for j in range(i + 1, 5)])
    assert counts.sum() == 600  # two others, never the same one or the fifth, and its own
    assert np.abs(counts - 100).max() < 3.5 * np.sqrt(600 * 1 / 6 * 5 / 6)


def test_a_particle_hears_all_if_there_are_no_more():
    graph = nx.star_graph(3)
    nx.set_node_attributes(graph, {0: 1, 1: 9, 2: 1, 3: 1}, "ears")
    (model,) = models(ss.Swarm(graph, attention="ears"), 1)
    assert [len(particle.heard) for particle in model.particles] == [2, 2, 2, 2]
    ring = ss.Swarm(ss.topologies.ring(6))
    a, b = (ss.run(s, SPHERE, 30, seed=1).best_value for s in (ring, ring.replace(attention=2)))
    assert a == b


def test_noise_blurs_the_position_and_not_the_value_or_its_own_best():
    problem = ss.Problem(lambda x: x[0], init_range=[(0, 10)] * 2000 + [(0, 1000)] * 2000)
    swarm = ss.Swarm(nx.path_graph(2), noise=0.05)
    told = ss.SwarmModel(swarm, problem, seed=1).particles
    (model,) = models(swarm, 1, problem)
    other, own = model.particle(0).heard
    errors = (other.position - told[1].best_position).reshape(2, -1)
    np.testing.assert_allclose(errors.std(axis=1), [0.5, 50], rtol=0.06)
    assert np.all(np.abs(errors.mean(axis=1)) < 3.5 * errors.std(axis=1) / np.sqrt(2000))
    assert other.cost == told[1].best_value
    assert np.array_equal(own.position, told[0].best_position)


def test_noise_flips_bits_with_that_chance():
    swarm, problem = (
        ss.Swarm(nx.path_graph(2), ss.Binary(), noise=0.2),
        ss.problems.peaks(4000, 1, 1),
    )
    told = ss.SwarmModel(swarm, problem, seed=1).particle(1).best_position
    (model,) = models(swarm, 1, problem)
    assert np.mean(model.particle(0).heard[0].position != told) == pytest.approx(0.2, abs=0.022)


def test_a_role_is_another_rule_for_some_nodes():
    def hub_sits_still(graph):
        return {max(graph, key=graph.degree): ss.Inertia(0, 0, 0)}

    swarm = ss.Swarm(nx.star_graph(3), roles=hub_sits_still)
    for graph, hub in [(nx.star_graph(3), 0), (nx.star_graph([2, 0, 1, 3]), 2)]:
        start = ss.SwarmModel(swarm.replace(graph=graph), SPHERE, seed=1).positions
        end = ss.run(swarm.replace(graph=graph), SPHERE, 5, seed=1, trace=True).trace.positions
        assert np.flatnonzero((start == end).all(axis=1)).tolist() == [hub]


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    ("event", "call"),
    [
        (ss.Silence(2, at=5), lambda m: m.silence(2)),
        (ss.Remove(2, at=5), lambda m: m.particle(2).remove()),
        (ss.Cut(1, 2, at=5), lambda m: m.remove_edge(1, 2)),
        (ss.Connect(0, 2, at=5, weight=2), lambda m: m.add_edge(0, 2, 2)),
        (ss.Plant(2, [0, 0, 1], at=5), lambda m: m.plant(2, [0, 0, 1])),
        (ss.Reseed(9, at=5), lambda m: m.reseed(9)),
    ],
)
def test_an_event_is_the_models_method_called_before_that_step(event, call, order):
    swarm = ss.Swarm(nx.cycle_graph(5), ss.FullyInformed(weights="edge"), order=order)
    for model in models(swarm, 20):
        if model.iteration == 4:
            call(model)
    plain, result = (
        ss.run(s, SPHERE, 20, seed=1, trace=True) for s in (swarm, swarm.replace(events=[event]))
    )
    assert np.array_equal(result.trace.positions, model.positions)
    assert (result.best_value, result.evaluations) == (model.best_value, model.evaluations)
    assert result.trace.voices().equals(model.trace.voices())
    assert not np.array_equal(result.trace.positions, plain.trace.positions)


def test_a_withheld_discovery_under_way_is_replaced_by_the_one_before():
    events = [ss.Plant(0, [0, 0, 2], at=2), ss.Plant(0, [0, 0, 1], at=4), ss.Withhold(0, 3, at=5)]
    swarm = ss.Swarm(nx.DiGraph([(0, 1)]), ss.Inertia(0, 0, 0), delay=2, events=events)
    heard = [[best.cost for best in others(m.particle(1))] for m in models(swarm, 8)]
    assert heard[3:] == [[4]] * 5


def test_a_planted_best_meets_the_criterion_at_no_cost():
    swarm = ss.Swarm(nx.cycle_graph(5), events=[ss.Plant(3, [0, 0, 0], at=4)])
    for engine in ("agents", "numpy"):
        result = ss.run(swarm, SPHERE, evaluations=32, seed=1, engine=engine)
        assert (result.iterations_to_criterion, result.evaluations_to_criterion) == (4, 20)
        assert result.best_position.tolist() == [0, 0, 0]


def test_an_event_that_a_budget_of_evaluations_might_never_reach_is_refused():
    swarm = ss.Swarm(nx.cycle_graph(5), ss.Binary(), events=[ss.Silence(0, at=10)])
    with pytest.raises(ValueError, match="may be spent by step 9"):
        ss.run(swarm, ss.problems.peaks(9, 2, seed=1), evaluations=50)


def test_attributes_survive():
    club, seen = nx.karate_club_graph(), []

    def remember(now):
        seen.append((now.graph.nodes[0]["club"], now.graph[0][1].get("visits"), now.positions[3]))
        now.graph[0][1]["visits"] = now.iteration

    *_, model = models(ss.Swarm(club, rewire=remember), 3)
    assert [row[:2] for row in seen] == [("Mr. Hi", None), ("Mr. Hi", 1), ("Mr. Hi", 2)]
    assert np.array_equal(seen[-1][2], model.particle(3).last_move.start)
    model.remove_edge(0, 2)
    assert (model.graph.nodes[33]["club"], model.graph[0][1]) == (
        "Officer",
        {"weight": 4, "visits": 3},
    )
    assert nx.utils.graphs_equal(nx.Graph(model.swarm.graph), club)


def test_a_scheduled_graph_need_not_list_every_node():
    schedule = ss.Schedule({1: nx.Graph([("a", "b")]), 2: nx.Graph([("b", "c")])})
    for swarm in (ss.Swarm(schedule), ss.Swarm(nx.complete_graph("abcd"), rewire=schedule)):
        trace = ss.run(swarm.replace(include_self=False), SPHERE, 2, seed=1, trace=True).trace
        assert trace.informants[:, :3].tolist() == [[1, 0, -1], [-1, 2, 1]]


def test_settings_rebuild_the_swarm():
    graph = nx.Graph([((0, 1), "b", {"lag": 2})])
    events = [ss.Cut((0, 1), "b", 3), ss.Connect("b", (0, 1), 4, attributes={"lag": 1})]
    swarm = ss.Swarm(graph, delay="lag", roles={(0, 1): ss.BareBones()}, events=events, attention=1)
    again = ss.Swarm.from_settings(graph, swarm.settings())
    assert (again.kind, again.events, again.assigned) == (swarm.kind, swarm.events, swarm.assigned)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"delay": 1.5}, "delay must be a whole number of at least 0"),
        ({"delay": "time"}, r"delay='time' names an attribute, but edge \(1, 0\) has no"),
        ({"delay": "lag"}, r"the attribute 'lag' of edge \(2, 1\), must be .* got -1"),
        ({"noise": -0.1}, "noise must be .* from 0 to 1"),
        ({"attention": 0}, "attention must be a whole number of at least 1"),
        ({"attention": "ears"}, "node 0 has no"),
        ({"roles": {"0": ss.Inertia()}}, "roles names '0', which is no node"),
        ({"roles": {0: ss.Binary()}}, "all move bits or all move real vectors"),
        ({"roles": {0: "hub"}}, "a role must be a Rule"),
        ({"roles": lambda graph: [0]}, "roles must map labels to rules"),
        ({"events": [ss.Silence(7)]}, "names 7, which is no node"),
        ({"events": [ss.Cut(0, 1, 2), ss.Cut(1, 0, 3)]}, r"no edge \(1, 0\)"),
        ({"events": [ss.Connect(0, 1)]}, "already has"),
        ({"events": [ss.Cut(0, 1, 2)], "rewire": BYPASS}, "would do nothing"),
        ({"events": [ss.Cut(0, 1, 3)], "rewire": BYPASS}, r"no edge \(0, 1\)"),
        ({"events": [ss.Connect(0, 2)], "noise": "blur"}, "noise='blur' names an attribute"),
        ({"events": ["silence"]}, "events must be a list of Silence"),
        ({"events": [ss.Silence(0, at=11)]}, "past the end of the run, which is step 10"),
        ({"events": [ss.Plant(0, [1])]}, "must have 3 coordinates"),
        ({"noise": "blur", "rewire": ss.AdaptiveRandom()}, "give noise a number"),
        ({"delay": 10**12}, "delays of 1,000,000,000,000 steps would need"),
    ],
)
def test_bad_settings_are_refused_before_any_work(settings, message):
    graph = nx.Graph([(0, 1, {"lag": 1, "blur": 0}), (1, 2, {"lag": -1, "blur": 0})])
    never = ss.Problem(lambda x: 1 / 0, [(0, 1)] * 3)
    with pytest.raises((ValueError, TypeError, MemoryError), match=message):
        ss.run(ss.Swarm(graph, **settings), never, 10, engine="numpy")
