from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import socialswarm as ss

RING, SPHERE = ss.topologies.ring(6), ss.problems.sphere(3)
BOXED = SPHERE.replace(bounds=SPHERE.init_range)


def moves(swarm, problem=SPHERE, steps=6):
    """Each move's explanation, with the particle's position, velocity and best before it."""
    model = ss.SwarmModel(swarm, problem, seed=1)
    for _ in range(steps):
        before = [(p.position.copy(), p.velocity.copy(), p.best_position) for p in model.particles]
        model.step()
        for particle, state in zip(model.particles, before, strict=True):
            yield particle.explain(), particle, *state


def test_the_terms_are_the_papers():
    for told, particle, x, v, p in moves(ss.Swarm(RING, ss.Constriction(0.5, 2.0))):
        r1, r2 = particle.draw("move", 2)
        assert list(told.terms) == ["momentum", "own", "social"]
        assert_allclose(told.momentum, v / 2)
        assert_allclose(told.own, r1 * (p - x))
        assert_allclose(told.social, r2 * (particle.guide.position - x))


def test_it_tells_what_was_heard_before_the_step():
    problem = ss.Problem(lambda x: x[0], [(0, 1)], maximize=True)
    model = ss.SwarmModel(ss.Swarm(nx.path_graph("abcd")), problem, seed=1)
    bests = {label: model.particle(label).best_value for label in "abc"}
    model.step()
    told = model.particle("b").explain()
    ranked = sorted(bests, key=bests.get, reverse=True)
    assert told.heard == tuple((label, bests[label], 0) for label in ranked)
    assert told.informant == ranked[0]
    assert f"chose: {ranked[0]!r}" in repr(told)
    assert list(told.table)[:4] == ["from", "momentum", "own", "social"]


@pytest.mark.parametrize("order", ["synchronous", "shuffled"])
@pytest.mark.parametrize(
    ("settings", "extras"),
    [
        ({"vmax": 20}, {"vmax", "boundary"}),
        ({"boundary": "reflect"}, {"boundary"}),
        ({"boundary": "wrap"}, {"boundary"}),
        ({"boundary": "skip"}, set()),
        ({"rule": ss.Inertia(0.9, final=0.4, over=4), "link_failure": 0.5}, {"boundary"}),
        ({"rule": ss.FullyInformed(weights="fitness")}, {"boundary"}),
        ({"rule": ss.BareBones()}, {"noise", "boundary"}),
    ],
)
def test_the_terms_add_up_to_the_step(settings, extras, order):
    names = set()
    for told, particle, x, *_ in moves(ss.Swarm(RING, order=order, **settings), BOXED):
        assert_array_equal(told.step, particle.position - x)
        assert_allclose(sum(told.terms.values()), told.step, atol=1e-11)
        names |= set(told.terms)
    assert {"momentum", "own", "social"} | extras - {"boundary"} <= names
    assert names <= {"momentum", "own", "social"} | extras


def test_a_wall_takes_off_what_would_have_crossed_it():
    problem = ss.Problem(lambda x: x[0], [(0, 1)])
    stopped = [
        (t, x)
        for t, _, x, *_ in moves(ss.Swarm(RING, boundary="clip"), problem)
        if "boundary" in t.terms
    ]
    assert stopped
    for told, x in stopped:
        assert told.position == 0
        assert_allclose(told.terms["boundary"], -(x + told.momentum + told.own + told.social))


def test_bare_bones_aims_halfway():
    for told, particle, x, _, p in moves(ss.Swarm(RING, ss.BareBones())):
        assert not told.momentum.any()
        assert_allclose(x + told.own + told.social, (p + particle.guide.position) / 2)


def test_the_terms_of_bits_add_up_to_the_velocity_and_are_not_clamped_singly():
    swarm, pulls = ss.Swarm(RING, ss.Binary(vmax=1)), []
    for told, particle, _, v, _ in moves(swarm, ss.problems.peaks(30, 3, seed=1)):
        assert_allclose(sum(told.terms.values()), particle.velocity, atol=1e-14)
        assert_array_equal(told.momentum, v)
        assert_allclose(told.chance, 1 / (1 + np.exp(-particle.velocity)))
        assert_array_equal(told.draw < told.chance, particle.position)
        pulls.append(abs(told.social).max())
    assert max(pulls) > 1


@dataclass(frozen=True)
class Squashed(ss.Rule):
    def velocity(self, x, v, p, g, r, t):
        return np.tanh(v + (g - x))


@dataclass(frozen=True)
class Leap(ss.Rule):
    def position(self, x, v, p, g, r, t):
        return g + r[0]


@pytest.mark.parametrize("rule", [Squashed(), Leap()])
def test_a_rule_that_is_no_sum_is_not_split(rule):
    whole = [told for told, *_ in moves(ss.Swarm(RING, rule)) if told.momentum is None]
    assert whole
    for told in whole:
        assert_allclose(told.terms["rule"], told.step)
        assert "not a sum" in repr(told)


def test_what_a_subclass_adds_is_its_own_term():
    class Drifter(ss.Particle):
        def move(self):
            super().move()
            self.position += 1

    for told, *_ in moves(ss.Swarm(RING, particle=Drifter)):
        assert_allclose(told.terms["custom"], 1)
        assert_allclose(sum(told.terms.values()), told.step)


def test_an_old_move_is_not_passed_off_as_the_last():
    class Tiring(ss.Particle):
        def move(self):
            if self.model.iteration == 1:
                super().move()

    for told, *_ in moves(ss.Swarm(RING, particle=Tiring), steps=2):
        assert bool(told.terms) == (told.step is not None) == (told.iteration == 1)
    assert "terms are unknown" in repr(told)
    assert len(told.heard) == 3


def test_before_the_first_step_and_with_nobody_to_hear():
    model = ss.SwarmModel(ss.Swarm(nx.empty_graph(1), include_self=False), SPHERE, seed=1)
    assert "not moved yet" in repr(model.particle(0).explain())
    model.step()
    assert "heard: nobody\nchose: nobody" in repr(model.particle(0).explain())


def test_a_large_move_prints_briefly():
    *_, (told, *_) = moves(ss.Swarm(ss.topologies.gbest(50)), ss.problems.sphere(500), 1)
    assert "and 42 more" in repr(told)
    assert len(repr(told).splitlines()) < 15
    assert len(told.table) == 500
