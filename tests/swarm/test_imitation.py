import networkx as nx
import numpy as np
import pytest

import socialswarm as ss
from socialswarm.swarm.rules import Heard, Me

OWN, A, B, C = [0.0, 0, 0, 0], [1.0, 1, 0, 0], [0.0, 1, 1, 0], [1.0, 1, 1, 1]


def tried(rule, strings, costs, u=(0.5, 0.6, 0.5)):
    """What particle 0 tries, whose own string costs 5, on hearing itself and then these."""
    own, costs = np.array(OWN), np.array([5.0, *costs])
    me = Me(own, own, own, own, np.arange(4.0), 5.0, 0, False, 0, 9, None)
    heard = Heard(np.array([OWN, *strings]), costs, np.arange(len(costs)), costs.argmin())
    x, _, used = rule.move(me, heard, (), u, 1)
    return x.tolist(), used


FLIPPED = [0, 0, 1, 0], -1


def test_it_copies_the_best_only_if_that_is_strictly_better_and_it_looks():
    assert tried(ss.Imitation(), [A, B], [4, 3]) == (B, 2)
    assert tried(ss.Imitation(), [A, B], [5, 6]) == FLIPPED
    assert tried(ss.Imitation(rate=0.4), [A, B], [4, 3]) == FLIPPED


def test_it_conforms_only_to_a_better_string_heard_twice_from_others():
    common = ss.Imitation("common")
    assert tried(common, [A, C, A], [4, 1, 4])[0] == A
    assert tried(common, [A, C, A], [6, 1, 6]) == FLIPPED
    assert tried(common, [A, B, C], [4, 3, 1]) == FLIPPED
    assert tried(common, [OWN, A, A], [5, 4, 4], u=(0.5, 0.6, 0.01))[0] == A
    ties = [
        tried(common, [A, B, C, B, A], [4, 3, 1, 3, 4], (0, 0, u)) for u in (0.1, 0.3, 0.6, 0.9)
    ]
    assert ties == [(A, 1), (B, 2), (B, 4), (A, 5)]


def test_under_noise_it_may_copy_its_own_string_from_a_luckier_holder():
    common = ss.Imitation("common")
    assert tried(common, [OWN, OWN, A], [5, 5, 1]) == FLIPPED
    assert tried(common, [OWN, OWN, A], [5, 4, 1]) == (OWN, 2)
    assert tried(common, [OWN, A, OWN, A], [5, 4, 5, 4], (0, 0, 0.3)) == (A, 2)


@pytest.mark.parametrize("choose", ["best", "common"])
def test_each_discovery_is_a_copy_or_one_bit_from_its_own_last(choose):
    problem = ss.problems.nk(10, 3, seed=1)
    model = ss.SwarmModel(
        ss.Swarm(nx.complete_graph(12), ss.Imitation(choose, 0.3)), problem, seed=1
    )
    kinds = []
    for _ in range(25):
        before = [particle.best for particle in model.particles]
        model.step()
        for particle, old in zip(model.particles, before, strict=True):
            if particle.best is not old:
                kinds.append(particle.informant != particle.label)
                distance = np.abs(particle.best_position - before[particle.guide.source].position)
                assert distance.sum() == (0 if kinds[-1] else 1)
    assert model.trace.discoveries.copied[12:].tolist() == kinds
    assert 0 < sum(kinds) < len(kinds)
