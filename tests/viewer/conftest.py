import itertools

import pytest

import socialswarm as ss
from socialswarm.viewer import landscape


@pytest.fixture(autouse=True)
def steady_clock(monkeypatch):
    """How fine a landscape gets must not depend on how busy the machine is."""
    monkeypatch.setattr(landscape, "perf_counter", itertools.count(0, 0.01).__next__)


@pytest.fixture
def make():
    """Make a model and step it. By default, a ring of 5 on the 2-D sphere."""

    def model(graph=None, problem=None, steps=0, evaluations=None, **settings):
        swarm = ss.Swarm(ss.topologies.ring(5) if graph is None else graph, **settings)
        made = ss.SwarmModel(swarm, problem or ss.problems.sphere(2), 1, evaluations=evaluations)
        for _ in range(steps):
            made.step()
        return made

    return model
