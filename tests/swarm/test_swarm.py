import pickle

import networkx as nx
import numpy as np
import pytest

import socialswarm as ss
from socialswarm.swarm.search_space import SearchSpace

RING = nx.cycle_graph(5)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"order": "async"}, "order must be one of 'synchronous', .*; got 'async'"),
        ({"boundary": "bounce"}, "boundary must be one of"),
        ({"initial_velocity": None}, "initial_velocity must be one of"),
        ({"vmax": 0}, "vmax.* above 0; got 0"),
        ({"vmax": -1}, "vmax"),
        ({"include_self": "no"}, "include_self must be True or False"),
        ({"link_failure": 1.5}, "link_failure must be .* from 0 to 1"),
        ({"rule": ss.Constriction}, "rule must be a Rule"),
        ({"rewire": 3}, "rewire must be"),
        ({"particle": int}, "subclass of ss.Particle"),
        ({"rule": ss.BareBones(), "vmax": 1}, "no velocity"),
        ({"rule": ss.Binary(), "vmax": 1}, "vmax is the rule's"),
        ({"rewire": ss.Schedule({3: nx.cycle_graph(6)})}, "must have the swarm's nodes"),
        ({"topology": "ring"}, "topology"),
    ],
)
def test_bad_settings(settings, message):
    for make in (lambda **given: ss.Swarm(RING, **given), ss.Swarm(RING).replace):
        with pytest.raises((ValueError, TypeError), match=message):
            make(**settings)


def test_bad_graphs():
    with pytest.raises(ValueError, match="empty graph"):
        ss.Swarm(nx.Graph())
    with pytest.raises(TypeError, match="networkx graph"):
        ss.Swarm([(0, 1)])


@pytest.mark.parametrize("weights", [[0], [-1], ["heavy"], [np.inf], [1, 2]])
def test_weights_matter_only_where_the_rule_asks(weights):
    graph = nx.MultiGraph([("a", "b", {"weight": w}) for w in weights])
    swarm = ss.Swarm(graph, ss.FullyInformed())
    with pytest.raises(ValueError, match=r"edge \('b', 'a'\)"):
        swarm.replace(rule=ss.FullyInformed(weights="edge"))


def test_a_rule_must_be_a_dataclass_so_that_its_settings_are_saved():
    class Hasty(ss.Rule):
        speed: float = 2.0

    with pytest.raises(TypeError, match="@dataclass"):
        ss.Swarm(RING, Hasty())


def test_a_swarm_does_not_change():
    graph = nx.path_graph(3)
    swarm = ss.Swarm(graph)
    graph.add_edge(0, 2)
    assert swarm.graph.size() == 2
    with pytest.raises(AttributeError, match="replace"):
        swarm.order = "shuffled"
    other = pickle.loads(pickle.dumps(swarm)).replace(graph=graph, order="shuffled")
    assert (other.graph.size(), other.order, swarm.order) == (3, "shuffled", "synchronous")
    assert other.kind != swarm.kind


def test_rule_and_problem_must_match():
    with pytest.raises(ValueError, match=r"Binary moves bits, but .* real vectors"):
        ss.run(ss.Swarm(RING, ss.Binary()), ss.problems.sphere(2))
    with pytest.raises(ValueError, match=r"Constriction moves real vectors, but .* bits"):
        ss.SwarmModel(ss.Swarm(RING), ss.problems.peaks(5, 2, 1))


def test_a_boundary_without_bounds_is_not_ignored_in_silence():
    with pytest.warns(UserWarning, match="has no bounds"):
        ss.run(ss.Swarm(RING, boundary="wrap"), ss.problems.sphere(2), 1)


def test_initial_velocities():
    problem = ss.Problem(sum, init_range=[(10, 14)] * 200)

    def start(**settings):
        return SearchSpace(ss.Swarm(RING, **settings), problem).start(1)

    x, v = start()
    second_point = x + 2 * v
    for points in (x, second_point):
        assert 10 < points.min() < 10.1
        assert 13.9 < points.max() < 14
    assert abs(np.corrcoef(x.ravel(), second_point.ravel())[0, 1]) < 0.1
    np.testing.assert_allclose(start(initial_velocity="uniform")[1], second_point - 12, atol=1e-12)
    assert not start(initial_velocity="zero")[1].any()
    assert np.array_equal(start(vmax=0.5)[1], v.clip(-0.5, 0.5))


@pytest.mark.parametrize("pos", ["1,2!", ("a", "b"), (1, 2, 3), (np.nan, 1)])
def test_a_pos_that_is_no_point_of_the_plane_is_not_drawn_at(pos):
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, pos, "pos")
    assert not ss.Swarm(graph).drawing[1]
