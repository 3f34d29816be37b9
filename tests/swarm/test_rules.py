from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest

import socialswarm as ss
from socialswarm.swarm.rules.base import WEIGHTINGS, pull_weight
from socialswarm.swarm.search_space import SearchSpace

X, V, P, G = 1.0, 2.0, 5.0, -3.0  # so p - x = 4 and g - x = -4


def test_constriction_by_hand():
    rule = ss.Constriction(chi=0.5, phi=2)
    assert rule.velocity(X, V, P, G, (0.75, 0.25), 1) == 0.5 * (2 + 6 - 2)
    assert rule.position(X, 3.0, P, G, (), 1) == 4
    assert ss.Constriction().settings() == {"name": "Constriction", "chi": 0.729844, "phi": 2.05}


def test_inertia_by_hand():
    assert ss.Inertia(0.5, 2, 1).velocity(X, V, P, G, (0.75, 0.25), 1) == 1 + 6 - 1
    falling = ss.Inertia(1, final=0.5, over=4)
    speeds = [falling.velocity(0.0, 1.0, 0.0, 0.0, (0.5, 0.5), t) for t in (1, 2, 5, 99)]
    assert speeds == [1, 0.875, 0.5, 0.5]


def test_bare_bones_by_hand():
    r = np.exp(-0.5), 0.5  # a deviate of -1
    assert ss.BareBones().position(X, 0.0, P, G, r, 1) == pytest.approx(1 - 8)


def test_binary_by_hand():
    rule = ss.Binary(phi=2, vmax=3)
    assert rule.velocity(0.0, 0.5, 1.0, 0.0, (0.5, 0.9), 1) == 1.5
    assert rule.velocity(1.0, -2.5, 0.0, 0.0, (0.5, 0.9), 1) == -3
    v = np.log(3)  # a chance of 3 in 4
    assert [rule.position(0.0, v, 0.0, 0.0, (0, 0, r), 1) for r in (0.749, 0.751)] == [1, 0]


@pytest.mark.parametrize("weights", ["equal", "edge", "fitness"])
def test_fully_informed_by_hand(weights):
    graph = nx.DiGraph([(1, 0, {"weight": 3}), (2, 0, {"weight": 1})])
    rule = ss.FullyInformed(chi=0.5, phi=2, weights=weights)
    model = ss.SwarmModel(ss.Swarm(graph, rule, include_self=False), ss.problems.sphere(3), 1)
    me, a, b = model.particles
    x, v, pa, pb = me.position, me.velocity, a.best_position, b.best_position
    wa, wb = {"equal": (1, 1), "edge": (3, 1), "fitness": (1 / a.value, 1 / b.value)}[weights]
    model.step()
    ra, rb = me.draw_on_edges("pull", [1, 2])
    mean_pull = (wa * 4 * ra * (pa - x) + wb * 4 * rb * (pb - x)) / (wa + wb)
    np.testing.assert_allclose(me.velocity, 0.5 * (v + mean_pull))


def test_fitness_weights_fall_with_cost_whatever_its_sign():
    fitness = WEIGHTINGS.index("fitness")
    assert pull_weight(fitness, 1.0, np.array([2.0, 4, 8]), 2.0).tolist() == [1, 0.5, 0.25]
    assert pull_weight(fitness, 1.0, np.array([-2.0, 0, 4]), -2.0).tolist() == [1, 0.5, 0.25]


@pytest.mark.parametrize(
    ("name", "x", "expected"),
    [
        ("clip", 12, (10, 0)),
        ("clip", -1, (2, 0)),
        ("reflect", 12, (8, -5)),
        ("reflect", -1, (5, -5)),
        ("reflect", 21, (5, 5)),  # off both walls
        ("wrap", 12, (4, 5)),
        ("wrap", -1, (7, 5)),
    ],
)
def test_boundaries_by_hand(name, x, expected):
    space = SearchSpace(ss.Swarm(nx.empty_graph(1), boundary=name), ss.Problem(sum, [(2, 10)] * 8))
    for count in (1, 5):  # few coordinates and many take different paths
        stay = [2.0, 2.1, 10.0, 3.0, 3.0, 3.0, 3.0][: 8 - count]
        moved, v = space.confine(np.array([float(x)] * count + stay), np.full(8, 5.0))
        assert moved.tolist() == [expected[0]] * count + stay
        assert v.tolist() == [expected[1]] * count + [5] * len(stay)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ss.Constriction(chi=0), "chi must be .* above 0; got 0"),
        (lambda: ss.Constriction(phi=float("nan")), "phi must be a finite number"),
        (lambda: ss.Inertia(final=0.4), "both final and over"),
        (lambda: ss.Binary(vmax=-1), "vmax must be .* above 0; got -1"),
        (lambda: ss.FullyInformed(weights="degree"), "'equal', 'edge', 'fitness'; got 'degree'"),
    ],
)
def test_bad_settings(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_vector_rule_with_a_generator_of_its_own_is_refused():
    rng = np.random.default_rng(1)

    @dataclass(frozen=True)
    class Wayward(ss.VectorRule):
        def move(self, me, heard, r, u, t):
            return me.x + rng.random(), me.v, -1

    with pytest.raises(ValueError, match="from r and u"):
        ss.run(ss.Swarm(nx.path_graph(3), Wayward()), ss.problems.sphere(2), 5, engine="numpy")


def test_a_rule_that_changes_its_arguments_is_refused():
    @dataclass(frozen=True)
    class InPlace(ss.Rule):
        def velocity(self, x, v, p, g, r, t):
            g -= x
            return 0.7 * v + r[0] * g

    with pytest.raises(TypeError, match="leave its arguments"):
        ss.Swarm(nx.path_graph(3), InPlace())


@pytest.mark.parametrize("engine", ["agents", "numpy", "compiled"])
def test_state_that_starts_whole_refuses_a_fraction(engine):
    @dataclass(frozen=True)
    class Fading(ss.VectorRule):
        def state(self, d):
            return {"w": 1}

        def move(self, me, heard, r, u, t):
            me.state.w *= 0.9
            return me.x + me.state.w * me.v, me.v, -1

    with pytest.raises(TypeError, match="state 'w' starts as a whole number"):
        ss.run(ss.Swarm(nx.path_graph(3), Fading()), ss.problems.sphere(2), 5, engine=engine)
