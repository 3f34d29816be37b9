"""The three engines agree bit for bit, at every step."""

from dataclasses import dataclass

import networkx as nx
import numba
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import socialswarm as ss
from socialswarm import problems as p
from socialswarm.agents import Particle
from socialswarm.bulk.arrays import NumpyEngine
from socialswarm.bulk.compiled import CompiledEngine

LABELS = [0, 1, 2, 10, 11, "a", "b2", "b10", (0, 1), (1, "x"), -4, 2.5]


@numba.njit
def terraces(x):
    """Full of ties and holes. It allocates, and spoils its argument."""
    value = np.floor(np.abs(x)).sum()
    if x[0] > 1:
        value = np.nan if x[1] > 0 else -np.inf
    x[:] = 0
    return value


@numba.njit
def leading_ones(x):
    return np.cumprod(x).sum()


@dataclass(frozen=True)
class Jittery(ss.Rule):
    noise: float = 0.1
    draws = 4

    def velocity(self, x, v, p, g, r, t):
        jitter = self.noise / t * ss.arithmetic.normal(r[2], r[3])
        return 0.6 * v + r[0] * (p - x) + r[1] * (g - x) + jitter


def bounded(problem):
    return problem.replace(bounds=problem.init_range)


# Each case is one compiled kernel: (problem for an instance's seed, rule, fixed settings).
HOLES = ss.Problem(terraces, [(-3, 3), (-3, 3), (0.5, 0.5)])
ONES = ss.Problem(leading_ones, bits=5, maximize=True)
CASES = {
    "sphere": (lambda s: p.sphere(3), ss.Constriction(), {}),
    "exploding": (lambda s: p.sphere(3), ss.Constriction(chi=1e20), {}),
    "rastrigin": (lambda s: bounded(p.rastrigin(30)), ss.Constriction(), {"vmax": "range"}),
    "griewank": (lambda s: p.griewank(9, shift=s), ss.Inertia(0.9, final=0.4, over=5), {}),
    "rosenbrock": (
        lambda s: bounded(p.rosenbrock(8, rotate=s)),
        ss.FullyInformed(weights="edge"),
        {"boundary": "reflect"},
    ),
    "f6": (lambda s: bounded(p.schaffer_f6()), ss.BareBones(), {"boundary": "wrap"}),
    "ackley": (lambda s: p.ackley(1), Jittery(), {"boundary": "skip", "vmax": 20}),
    "schwefel": (lambda s: p.schwefel(5), ss.FullyInformed(), {}),
    "holes": (lambda s: HOLES, ss.Constriction(), {}),
    "holes, all heard": (lambda s: HOLES, ss.FullyInformed(weights="fitness"), {}),
    "peaks": (lambda s: p.peaks(70, 5, s), ss.Binary(vmax=9), {}),
    "own bits": (lambda s: ONES, ss.Binary(), {}),
}


def link_best_to_a_stranger(now):
    if not now.improved:
        nodes = list(now.graph)
        best = min(nodes, key=now.best_values.get)
        now.graph.add_edge(best, nodes[now.rng.integers(len(nodes))])


@st.composite
def graphs(draw, labels):
    graph = draw(st.sampled_from([nx.Graph, nx.DiGraph]))()
    graph.add_nodes_from(draw(st.permutations(labels)))
    node = st.sampled_from(labels)
    edges = draw(st.lists(st.tuples(node, node, st.floats(0.1, 9)), max_size=25))
    graph.add_weighted_edges_from(edges)
    return graph


@st.composite
def batches(draw, case):
    """Swarms on different graphs, with their problems and seeds."""
    make, rule, fixed = CASES[case]
    labels = draw(st.permutations(LABELS))[: draw(st.sampled_from([5, 1, 2, 3, 8]))]
    complete = draw(st.booleans())
    changing = draw(st.sampled_from([None, None, "schedule", "adaptive", "function", "failure"]))
    rewire = {"adaptive": ss.AdaptiveRandom(2), "function": link_best_to_a_stranger}.get(changing)
    if changing == "schedule":
        rewire = ss.Schedule({2: draw(graphs(labels)), 7: draw(graphs(labels))})
    starts = ["zero", "half-difference"] + ["uniform"] * rule.has_velocity
    swarm = ss.Swarm(
        nx.complete_graph(labels),
        rule,
        include_self=draw(st.booleans()),
        order=draw(st.sampled_from(["synchronous", "sequential", "shuffled"])),
        initial_velocity=draw(st.sampled_from(starts)),
        link_failure=0.4 * (changing == "failure"),
        rewire=rewire,
        **fixed,
    )
    swarms = [swarm if complete else swarm.replace(graph=draw(graphs(labels))) for _ in range(3)]
    swarms = [other for other in swarms if other.kind == swarms[0].kind]
    seeds = [draw(st.integers(0, 2**64 - 1)) for _ in swarms]
    return swarms, [make(k) for k in range(len(swarms))], seeds


def same_bits(a, b):
    a, b = (np.where(np.isnan(c), np.nan, c).view(np.uint64) for c in (np.array(a), np.array(b)))
    return np.array_equal(a, b)


def assert_engines_agree(swarms, problems, seeds, steps=12):
    models = [ss.SwarmModel(*trial) for trial in zip(swarms, problems, seeds, strict=True)]
    engines = [kind(swarms, problems, seeds, trace=True) for kind in (NumpyEngine, CompiledEngine)]
    for t in range(steps):
        for model in models if t else ():
            model.step()
        for engine in engines:
            with np.errstate(all="ignore"):
                costs, _ = engine.advance(t, 1, None)
            for k, model in enumerate(models):
                particles = model.particles
                assert same_bits(engine.x[k], [q.position for q in particles])
                assert same_bits(engine.v[k], [q.velocity for q in particles])
                assert same_bits(engine.p[k], [q.best_position for q in particles])
                assert same_bits(costs[k, 0], np.array([q.cost for q in particles], float))
        if t == steps // 2 and len(models) > 1:  # one trial ends early
            models.pop(0)
            for engine in engines:
                engine.keep(np.arange(1, len(models) + 1))
    for engine in engines:
        for k, model in enumerate(models):
            ours, theirs = engine.take_trace(k), model.trace
            assert np.array_equal(ours.informants, theirs.informants)
            assert all(map(np.array_equal, ours.events, theirs.events))
            for (t, a), (u, b) in zip(ours.adjacencies, theirs.adjacencies, strict=True):
                assert t == u
                assert a.same_edges(b)


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=40)
@given(data=st.data())
def test_every_step_is_identical(case, data):
    assert_engines_agree(*data.draw(batches(case)))


@pytest.mark.parametrize("case", ["sphere", "ackley", "holes", "peaks"])
@settings(max_examples=20)
@given(data=st.data(), evaluations=st.integers(8, 150))
def test_whole_runs_are_identical_under_a_budget_of_evaluations(case, data, evaluations):
    (swarm, *_), (problem, *_), (seed, *_) = data.draw(batches(case))
    options = {"evaluations": evaluations, "seed": seed, "patience": 5, "trace": True}
    first, *others = (
        ss.run(swarm, problem, engine=engine, **options)
        for engine in ("agents", "numpy", "compiled")
    )
    for other in others:
        for name, value in vars(first).items():
            if name not in ("trace", "engine"):
                np.testing.assert_equal(getattr(other, name), value, err_msg=name)
        assert np.array_equal(other.trace.parents, first.trace.parents)


def accept_ties(self):
    self.cost = self.model.evaluate(self.position)
    if self.cost <= self.best.cost < np.inf or self.cost < self.best.cost:
        self.remember(self.position, self.cost)


def nudged(method):
    """The same, but with one velocity off in its last place."""

    def wrong(self, *args):
        result = method(self, *args)
        self.v[0, 0, 0] = np.nextafter(self.v[0, 0, 0], np.inf)
        return result

    return wrong


@pytest.mark.parametrize(
    ("owner", "name", "bug"),
    [
        (Particle, "evaluate", accept_ties),
        (NumpyEngine, "_update_top", lambda self, rows, at: None),
        (NumpyEngine, "run", nudged(NumpyEngine.run)),
        (CompiledEngine, "run", nudged(CompiledEngine.run)),
    ],
)
def test_a_planted_bug_is_caught(monkeypatch, owner, name, bug):
    @settings(max_examples=40, phases=[Phase.generate], report_multiple_bugs=False)
    @given(batches("holes"))
    def check(batch):
        assert_engines_agree(*batch)

    monkeypatch.setattr(owner, name, bug)
    with pytest.raises(AssertionError):
        check()
