"""Traces of real runs in which what is heard is late, copied or made up."""

import networkx as nx
import numpy as np
import pytest

import socialswarm as ss

RING, SPHERE = ss.topologies.ring(8), ss.problems.sphere(3)


@pytest.mark.parametrize("rule", [ss.Constriction(), ss.FullyInformed()])
def test_news_is_as_old_as_the_delay(rule):
    trace = ss.run(ss.Swarm(RING, rule, delay=3), SPHERE, 40, seed=1, trace=True).trace
    voices = trace.voices()
    own = voices["source"] == voices["particle"]
    assert (voices["age"][own].min(), voices["age"][~own].min()) == (1, 4)
    cascade = max(map(trace.cascade, range(20)), key=len)
    assert len(cascade) > 1 and (cascade["delay"] >= 4 * cascade["distance"]).all()


def test_copies_hold_the_very_string_of_their_origin():
    swarm, landscape = ss.Swarm(RING, ss.Imitation()), ss.problems.nk(12, 5, seed=1)
    model = ss.SwarmModel(swarm, landscape, seed=1)
    strings = {}
    for _ in range(40):
        model.step()
        for particle, k in zip(model.particles, model.trace.held[-1], strict=True):
            strings[k] = particle.best_position.tolist()
    trace = ss.run(swarm, landscape, 40, seed=1, trace=True).trace
    table = trace.discoveries.query("iteration > 0")
    for row in table.itertuples():
        changed = np.not_equal(strings[row.id], strings.get(row.parent, strings[row.id])).sum()
        assert changed == (not row.copied) or row.parent not in strings
        assert row.value == trace.events.value[row.origin]
    assert 0 < table["copied"].mean() < 1
    holders = trace.discoveries.query("origin == @trace.best")["particle"]
    assert trace.cascade(trace.best, "copies")["particle"].tolist() == holders.tolist()


def test_what_a_subclass_makes_up_has_no_ancestry():
    class Boaster(ss.Particle):
        def tell(self):
            return self.best._replace(cost=self.best.cost / 2, position=self.best.position + 1)

    swarm = ss.Swarm(nx.path_graph(2), include_self=False, particle=Boaster)
    trace = ss.run(swarm, SPHERE, 20, seed=1, trace=True).trace
    assert trace.discoveries["parent"][2:].isna().all() and len(trace.discoveries) > 2
    assert trace.influence()["ancestry_share"].isna().all()
    spread = ss.counterfactuals.causal_spread(swarm, SPHERE, 3, after=0, steps=20)
    assert spread.runs["lineage"].isna().all() and spread.runs["catch_up"].notna().all()
