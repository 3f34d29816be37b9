"""What a run means, by cases small enough to work by hand."""

import random

import networkx as nx
import numpy as np
import pytest

import socialswarm as ss
from socialswarm.swarm.order import priorities, shuffles

SPHERE = ss.problems.sphere(3)
both = pytest.mark.parametrize("engine", ["agents", "numpy"])


def scripted(*rows):
    """A problem that gives these values in this order, and then 99."""
    values = iter(np.ravel(rows))
    return ss.Problem(lambda x: next(values, 99), init_range=[(-1, 1)])


def informants(graph, problem, steps, engine, seed=1, **settings):
    swarm = ss.Swarm(graph, **settings)
    return ss.run(swarm, problem, steps, seed=seed, engine=engine, trace=True).trace.informants


@both
def test_an_edge_from_u_to_v_means_that_u_informs_v(engine):
    assert informants(nx.DiGraph([(0, 1)]), scripted(1, 2), 1, engine).tolist() == [[0, 0]]
    assert informants(nx.DiGraph([(1, 0)]), scripted(1, 2), 1, engine).tolist() == [[0, 1]]


@both
def test_include_self_alone_decides(engine):
    looped = nx.MultiGraph([(0, 0), (0, 1), (0, 1, {"weight": 9}), (2, 2)])
    assert informants(looped, scripted(1, 2, 3), 1, engine).tolist() == [[0, 0, 2]]
    selfless = informants(looped, scripted(1, 2, 3), 1, engine, include_self=False)
    assert selfless.tolist() == [[1, 0, -1]]


def test_with_nobody_to_hear_a_particle_follows_its_own_best(engine):
    alone = ss.Swarm(nx.empty_graph(3))
    runs = [
        ss.run(swarm, SPHERE, 20, seed=1, engine=engine).curve
        for swarm in (alone, alone.replace(include_self=False))
    ]
    assert np.array_equal(*runs)


@both
def test_a_best_changes_only_on_strict_improvement_and_the_earliest_wins_a_tie(engine):
    for seed in range(6):
        problem = scripted([5, 1, 5], [1, 1, 5])
        result = ss.run(
            ss.Swarm(nx.path_graph(3)), problem, 2, seed=seed, engine=engine, trace=True
        )
        assert result.trace.informants[1].tolist() == [1, 1, 1]
        assert result.trace.discoveries.iteration.tolist() == [0, 0, 0, 1]


def test_other_ties_go_by_a_priority_from_the_seed_and_not_by_label(engine):
    flat = ss.problems.sphere(3).replace(init_range=[(0, 0)] * 3)
    leaders = [informants(nx.complete_graph(4), flat, 1, engine, s)[0, 0] for s in range(60)]
    assert leaders == priorities(np.arange(60), 4).argmin(axis=1).tolist()
    assert set(leaders) == {0, 1, 2, 3}


@both
def test_news_waits_a_step_in_synchronous_order_and_not_in_sequential(engine):
    def heard(order):
        problem = scripted([5, 4, 3], [1, 99, 99])  # particle 0 strikes gold in step 1
        return informants(nx.path_graph(3), problem, 2, engine, order=order).tolist()

    assert heard("synchronous") == [[1, 2, 2], [0, 0, 2]]
    assert heard("sequential") == [[1, 0, 2], [0, 0, 2]]


@both
def test_shuffled_order_is_sequential_in_a_new_order_each_step(engine):
    problem = scripted(np.arange(100, 0, -1))  # each evaluation is the best yet
    heard = informants(nx.complete_graph(5), problem, 6, engine, order="shuffled")
    turns = shuffles(1, np.arange(1, 7), 5)[0]
    in_turn = np.take_along_axis(heard, turns, axis=1).ravel()
    assert in_turn.tolist() == [4, *turns.ravel()[:-1]]
    assert len({tuple(order) for order in turns}) > 3


def test_one_step_by_hand():
    model = ss.SwarmModel(ss.Swarm(nx.path_graph(2), vmax=30), SPHERE, seed=4)
    leader, follower = sorted(model.particles, key=lambda particle: particle.best_value)
    x, v, g = follower.position, follower.velocity, leader.position
    model.step()
    _, r2 = follower.draw("move", 2)
    expected = (0.729844 * (v + 2.05 * r2 * (g - x))).clip(-30, 30)
    assert 0 < (np.abs(expected) == 30).sum() < 3
    np.testing.assert_allclose(follower.velocity, expected)
    np.testing.assert_allclose(follower.position, x + expected)
    assert follower.informant == leader.label


def test_the_order_in_which_a_graph_was_built_changes_nothing(engine):
    labels = ["b", "a10", "a9", (0, 1), 7, 2.5]
    edges = [(u, v) for i, u in enumerate(labels) for v in labels[i + 1 : i + 3]]
    graphs = nx.Graph(edges), nx.Graph([(v, u) for u, v in reversed(edges)])
    a, b = (ss.run(ss.Swarm(g), SPHERE, 30, seed=1, engine=engine, trace=True) for g in graphs)
    assert a.trace.nodes == b.trace.nodes == (2.5, 7, (0, 1), "a9", "a10", "b")
    assert np.array_equal(a.trace.informants, b.trace.informants)
    assert a.best_value == b.best_value


def test_two_graphs_of_one_size_share_starts_and_draws():
    graphs = nx.path_graph(5), nx.star_graph(4)
    models = [ss.SwarmModel(ss.Swarm(graph), SPHERE, seed=3) for graph in graphs]
    assert np.array_equal(*(model.positions for model in models))
    for model in models:
        model.step()
    assert np.array_equal(*(model.particle(2).draw("move", 2) for model in models))


def test_no_global_random_state_is_read_or_moved(engine):
    def states():
        return random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002

    before = states()
    swarm = ss.Swarm(nx.cycle_graph(5), order="shuffled")
    first, second = (ss.run(swarm, SPHERE, 5, engine=engine) for _ in range(2))
    assert states() == before
    assert first.seed != second.seed
    assert ss.run(swarm, SPHERE, 5, seed=first.seed).best_value == first.best_value


@both
@pytest.mark.parametrize("boundary", ["clip", "reflect", "wrap", "skip"])
@pytest.mark.parametrize("rule", [ss.Constriction(), ss.Inertia(w=1e9), ss.BareBones()], ids=repr)
def test_bounds_are_hard_and_a_fixed_coordinate_stays_fixed(engine, boundary, rule):
    seen = []
    problem = ss.Problem(lambda x: seen.append(x) or -x.sum(), [(-1, 0.3), (0.1, 0.1), (5, 6)])
    swarm = ss.Swarm(nx.cycle_graph(5), rule, boundary=boundary)
    result = ss.run(swarm, problem, 50, seed=1, engine=engine)
    assert ((seen >= problem.bounds[:, 0]) & (seen <= problem.bounds[:, 1])).all()
    assert result.evaluations == len(seen)
    assert (len(seen) < 255) == (boundary == "skip")


def test_init_range_only_says_where_particles_start():
    problem = ss.Problem(lambda x: (x[0] - 20) ** 2, init_range=[(0, 1)])
    result = ss.run(ss.Swarm(nx.complete_graph(10)), problem, 300, seed=1)
    assert result.best_position[0] == pytest.approx(20)
    assert not result.diverged
