from collections import defaultdict

import networkx as nx
import numpy as np
import pytest

import socialswarm as ss
from socialswarm.flow.recording import Events
from socialswarm.swarm.adjacency import Adjacency


class Watcher:
    """Learns who heard what by looking inside the agents after each step, never at a trace."""

    def __init__(self, model):
        self.model = model
        self.ids = {}  # of the discoveries, by finder and cost
        self.found = []  # iteration, finder, cost
        self.parents = []
        self.descent = nx.DiGraph()
        self.voices = {}  # by step and listener: each source's discovery and share
        self.leaders = []
        self.edges = defaultdict(set)
        self.look()

    def step(self):
        self.model.step()
        t = self.model.iteration
        self.edges[t] = set(self.model.graph.to_directed().edges)
        new = self.look()
        for particle in self.model.particles:
            shares = self.shares(particle)
            self.voices[t, particle.index] = shares
            if particle.index in new:
                child = new[particle.index]
                self.parents[child] = self.id(particle.guide) if particle.guide else -1
                for guide, share in shares.values():
                    self.descent.add_edge(guide, child, share=share)

    def look(self):
        new = {}
        for particle in self.model.particles:
            best = particle.best
            if best.cost < np.inf and (best.finder, best.cost) not in self.ids:
                new[best.finder] = self.ids[best.finder, best.cost] = len(self.found)
                self.descent.add_node(len(self.found))
                self.found.append((best.iteration, best.finder, best.cost))
                self.parents.append(-1)
        self.leaders[self.model.iteration :] = [self.id(self.model.best)]
        return new

    def id(self, best):
        return self.ids.get((best.finder, best.cost), -1)

    def shares(self, particle):
        rule, weights = self.model.swarm.rule, {}
        for best in particle.heard:
            weight = float(rule.hears_all or best is particle.guide)
            if rule.hears_all and rule.weights == "edge":
                weight = self.model.links.weight(best.finder, particle.index)
            elif rule.hears_all and rule.weights == "fitness" and best.cost > particle.guide.cost:
                top = particle.guide.cost
                weight = abs(top) / (abs(top) + best.cost - top)
            if weight:
                weights[best.finder] = self.id(best), weight
        total = sum(weight for _, weight in weights.values())
        return {source: (id_, weight / total) for source, (id_, weight) in weights.items()}

    def follows(self, first, last):
        counts = np.zeros((self.model.swarm.size,) * 2)
        for (t, listener), shares in self.voices.items():
            for source, (_, share) in shares.items() if first <= t <= last else ():
                counts[source, listener] += share
        return counts

    def arrivals(self, discovery, definition):
        """The first discovery of each particle that is in the cascade."""
        if definition == "lineage":
            members = nx.descendants(self.descent, discovery) | {discovery}
        else:
            members = [k for k, row in enumerate(self.found) if row[2] <= self.found[discovery][2]]
        return {self.found[k][1]: k for k in sorted(members, reverse=True)}


@pytest.fixture(scope="session")
def watcher():
    return Watcher


@pytest.fixture
def by_hand():
    """The path a - b - c - d, over four steps.

    id         0   1   2   3 |  4   5 |  6   7 |  8 |  9
    iteration  0   0   0   0 |  1   1 |  2   2 |  3 |  4
    particle   a   b   c   d |  b   d |  c   d |  b |  a
    value      5   9   8   7 |  6   6.5| 4   4.5| 3 |  3
    """
    adjacency = Adjacency.of(nx.path_graph("abcd"))
    events = Events(
        np.array([0, 0, 0, 0, 1, 1, 2, 2, 3, 4], np.int32),
        np.array([0, 1, 2, 3, 1, 3, 2, 3, 1, 0], np.int8),
        np.array([5, 9, 8, 7, 6, 6.5, 4, 4.5, 3, 3]),
        np.zeros(10, bool),
    )
    informants = np.array([[0, 0, 3, 3], [0, 0, 1, 3], [0, 2, 2, 2], [1, 1, 1, 2]], np.int8)
    positions = np.array([[0.0, 3], [0, -3], [1, 0], [-1, 0]])
    serials = np.array([[0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 1, 1], [2, 2, 2, 1]])
    moves, settings = (informants, serials * 4 + informants), (1, False, "synchronous")
    copied = np.zeros(10, bool)
    return ss.Trace(
        adjacency.nodes, *moves, events, ((1, adjacency),), positions, *settings, copied
    )
