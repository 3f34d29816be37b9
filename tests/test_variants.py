import networkx as nx
import numpy as np
import pytest

import socialswarm as ss
from socialswarm import variants
from socialswarm.swarm.rules import Heard, Me

ARROWS = nx.DiGraph([(0, 1), (0, 3), (1, 2), (2, 3), (3, 1), (4, 3), (5, 3), (2, 5), (3, 5)])
RIVALS = {
    "spso2007": variants.spso2007(3),
    "spso2011": variants.spso2011(9),
    "clpso": variants.clpso(8, 20),
    "unified": variants.unified(8, 0.3),
}


@pytest.mark.parametrize("name", RIVALS)
def test_the_engines_agree_on_each_rival_and_its_trace(name):
    rival, terraces = RIVALS[name], ss.problems.step(3, shift=1)
    elsewhere = rival.replace(graph=ARROWS, rewire=None, events=[ss.Silence(2, at=9)])
    for swarm in rival, elsewhere.replace(order="synchronous", include_self=not rival.include_self):
        first, *others = (
            ss.run(swarm, terraces, 30, seed=1, engine=engine, trace=True).trace
            for engine in ("agents", "numpy", "compiled")
        )
        for other in others:
            assert np.array_equal(first.positions, other.positions)
            assert first.voices().equals(other.voices())
            assert first.discoveries.equals(other.discoveries)


def test_the_kernel_draws_a_standards_links_as_python_does():
    a, b = (
        ss.run(RIVALS["spso2011"], ss.problems.step(3, shift=1), 30, seed=1, engine=engine)
        for engine in ("numpy", "compiled")
    )
    assert np.array_equal(a.best_position, b.best_position) and np.array_equal(a.curve, b.curve)


def particle(x, p, g, own_informant=False, place=0, size=5, state=None, found=0):
    x, p, g = (np.array(a, float) for a in (x, p, g))
    vectors = x, np.ones(len(x)), p, g, np.arange(len(x), dtype=float)
    return Me(*vectors, 9.0, found, np.bool_(own_informant), place, size, state)


ONE = Heard(None, None, None, 0)


@pytest.mark.parametrize(("alone", "expected"), [(False, 0.5 + 4 + 2), (True, 0.5 + 4)])
def test_the_2007_standard_drops_the_social_term_for_its_own_informant(alone, expected):
    me = particle([0], [4], [4], alone)
    _, v, _ = variants.Standard2007(w=0.5, c=2).move(me, ONE, (0.5, 0.25), (), 1)
    assert v.tolist() == [expected]


@pytest.mark.parametrize(
    ("g", "alone", "center"), [([0, 6], False, [4, 4]), ([6, 0], True, [6, 0])]
)
def test_the_2011_standard_draws_from_a_ball_that_reaches_the_particle(g, alone, center):
    rule, r = variants.Standard2011(w=0, c=2), np.random.default_rng(1).random((2, 2))
    x, _, _ = rule.move(particle([0, 0], [6, 0], g, alone), ONE, r, (0.25,), 1)
    assert np.linalg.norm(x - center) == pytest.approx(0.25 * np.linalg.norm(center))


def test_the_2011_standard_rebounds_at_half_its_speed():
    swarm = variants.spso2011(1).replace(rule=ss.Inertia(1, 0, 0))
    model = ss.SwarmModel(swarm, ss.Problem(sum, [(0, 1)]), seed=1)
    (only,) = model.agents
    speed = only.velocity[0]
    while only.velocity[0] == speed:
        model.step()
    assert (only.position[0], only.velocity[0]) == (float(speed > 0), -speed / 2)


def test_the_unified_swarm_blends_the_global_and_the_ring_best():
    heard = Heard(
        np.array([[0], [8], [40], [16]]), np.array([9, 7, 1, 5]), np.array([0, 1, 2, 4]), 2
    )
    rule = variants.Unified(0.25, chi=0.5, phi=2)
    _, v, used = rule.move(particle([0], [0], [40]), heard, (0.5,) * 4, (), 1)
    assert (v.tolist(), used.tolist()) == ([0.5 * (1 + 0.25 * 40 + 0.75 * 16)], [2, 3, 3, 3])


def test_exemplars_win_a_tournament_and_stay_until_the_gap_has_passed():
    rule = variants.ComprehensiveLearning(w=0, final=0, c=1, gap=3)
    state = rule.first_state(2)[0]
    heard = Heard(np.array([[10.0, 20], [30, 40]]), np.array([2, 1]), np.array([1, 3]), 1)

    def target(t, learns, found=0, heard=heard):
        r = np.ones(2), np.array(learns), np.array([0.1, 0.1]), np.array([0.9, 0.1])
        me = particle([0, 0], [1, 2], [0, 0], state=state, found=found)
        return rule.move(me, heard, r, (0.7,), t)[0].tolist()

    assert target(1, [0.04, 0.06]) == [30, 2]  # the first particle's chance is 0.05
    assert target(3, [0.9, 0.9]) == target(4, [0.9, 0.9], found=1) == [30, 2]
    assert target(2, [0.9, 0.9], heard=Heard(*(part[:1] for part in heard[:3]), 0)) == [1, 2]
    assert target(5, [0.9, 0.9], found=1) == [1, 20]  # one coordinate always learns


def test_clpso_moves_at_most_a_fifth_of_each_range():
    problem = ss.Problem(sum, [(0, 10), (0, 1000)])
    model = ss.SwarmModel(variants.clpso(), problem, seed=1)
    model.step()
    assert np.abs([each.velocity for each in model.agents]).max(axis=0).tolist() == [2, 200]


@pytest.mark.parametrize("rival", RIVALS.values(), ids=RIVALS)
def test_a_rival_is_rebuilt_from_its_settings(rival):
    assert not rival.own_code()
    assert ss.Swarm.from_settings(rival.graph, rival.settings()).kind == rival.kind


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: variants.spso2007(0), "dimensions"),
        (lambda: variants.spso2011(2.5), "particles"),
        (lambda: variants.clpso(iterations=0), "iterations"),
        (lambda: variants.unified(unification=2), "unification"),
        (lambda: variants.clpso().replace(vmax="0%"), "vmax"),
    ],
)
def test_bad_settings_are_named(make, named):
    with pytest.raises(ValueError, match=named):
        make()


def stages(swarm):
    ((switch, dense),) = swarm.rewire.adjacencies.items()
    return swarm.graph, switch, dense.graph()


def test_the_recommended_network_is_the_searchs_winner_renumbered():
    sparse, switch, dense = stages(variants.recommended())
    for graph, hops in (sparse, {9, 15, 17, 18}), (dense, set(range(1, 20)) - {4, 12, 13}):
        assert set(graph.edges) == {(9 * i % 20, 9 * (i + h) % 20) for i in range(20) for h in hops}
    assert switch == 400


@pytest.mark.parametrize("n", [1, 2, 3, 5, 7, 20, 33, 100])
@pytest.mark.parametrize("iterations", [1, 300])
def test_the_recommended_network_joins_any_number_of_particles(n, iterations):
    sparse, switch, dense = stages(variants.recommended(n, iterations))
    assert len(sparse) == n and 1 <= switch <= iterations
    assert nx.is_strongly_connected(sparse) and nx.is_strongly_connected(dense)
    assert sparse.size() <= 4 * n and dense.size() >= 0.6 * n * (n - 1)


def test_a_standard_is_not_moved_to_a_network_that_its_own_links_would_replace():
    with pytest.raises(ValueError, match="pass rewire=None too"):
        ss.variants.spso2007(2).replace(graph=ARROWS)
