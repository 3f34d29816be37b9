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
from socialswarm.bulk.compiled import CompiledEngine
from socialswarm.bulk.vectorized import NumpyEngine
from socialswarm.bulk.vectorized.hearing import Hearing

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


@dataclass(frozen=True)
class Pupil(ss.VectorRule):
    """Uses all that a second-level rule is given, and many exemplars."""

    patience: int = 2
    mood: str = "keen"
    draws = 3
    particle_draws = 3

    def state(self, d):
        return {"teachers": np.zeros(d), "bored": self.patience}

    def move(self, me, heard, r, u, t):
        me.state.bored += 1
        if me.state.bored > self.patience or me.found == t - 1:
            me.state.bored, me.state.teachers[:] = 0, r[2]
        used = np.floor(me.state.teachers * (len(heard.costs) + 1)).astype(np.int64) - 1
        q = me.p.copy()
        for j, k in enumerate(used):
            if k >= 0 and (heard.costs[k] < me.cost or heard.owners[k] > me.place):
                q[j] = heard.positions[k, j]
        pull = q - me.x if me.own_informant or self.mood != "keen" else (q + me.g) / 2 - me.x
        shake = u[2] * ss.arithmetic.norm(pull) / me.size * ss.arithmetic.normal(r[0], r[1])
        v = 0.6 * me.v + 2 * u[0] * pull + shake + (heard.best < 0) * u[1]
        return me.x + v, v, used


@dataclass(frozen=True)
class Dancer(ss.VectorRule):
    """Uses each operation that compiles without allocating."""

    particle_draws = 1

    def state(self, d):
        return {"last": np.ones(d)}

    def move(self, me, heard, r, u, t):
        k = int(u[0] * len(heard.costs)) if heard.best >= 0 else -1
        q = heard.positions[k] if k >= 0 else np.where(r[0] < 0.8, me.state.last, me.p)
        near = (np.abs(q - me.x) < 1) & (me.coordinates != 1) | (r[0] >= 0.9)
        pull = np.where(near, -(me.x - q), np.minimum(me.g, me.p) - me.x) + near * 0.01
        shake = ss.arithmetic.normal(r[0], r[1]) * ss.arithmetic.exp(-r[1]) / np.sqrt(r[0] + t)
        v = ss.arithmetic.clamp(0.5 * me.v + pull + shake * ss.arithmetic.norm(pull), -2.0, 2.0)
        me.state.last[:] = np.floor(v) + me.p[-1] + ss.arithmetic.total(me.state.last) / 99
        odd = near.any() + 2 * np.all(r[1] > 0.05) + 4 * (q == me.p).all() + 8 * np.any(q < -90)
        return me.x + v, v + (np.count_nonzero(near) + odd) / 64, k


def in_python(x):
    return np.inf if x[0] > 2 else float(np.floor(x @ x))


def bounded(problem):
    return problem.replace(bounds=problem.init_range)


# Each case is one compiled kernel: (problem for an instance's seed, rule, fixed settings).
HOLES = ss.Problem(terraces, [(-3, 3), (-3, 3), (0.5, 0.5)])
ONES = ss.Problem(leading_ones, bits=5, maximize=True)
PYTHON = ss.Problem(in_python, [(-3, 3)] * 3)
NOISY = ss.Problem(lambda x, rng: x @ x + rng.normal(), [(-3, 3)] * 3, noisy=True)
FAILING = {"link_failure": [0.4, "chance"]}
ALL_LINKS = FAILING | {
    "delay": [1, 3, "lag"],
    "noise": [0.2, "chance"],
    "attention": [1, 2, "ears"],
}
CASES = {
    "sphere": (lambda s: p.sphere(3), ss.Constriction(), {"rewire": [ss.AdaptiveRandom(2)]}),
    "exploding": (lambda s: p.sphere(3), ss.Constriction(chi=1e20), {}),
    "rastrigin": (lambda s: bounded(p.rastrigin(30)), ss.Constriction(), {"vmax": ["range"]}),
    "griewank": (lambda s: p.griewank(9, shift=s), ss.Inertia(0.9, final=0.4, over=5), FAILING),
    "rosenbrock": (
        lambda s: bounded(p.rosenbrock(8, rotate=s)),
        ss.FullyInformed(weights="edge"),
        {"boundary": ["clip"]},
    ),
    "f6": (lambda s: bounded(p.schaffer_f6()), ss.BareBones(), {"boundary": ["wrap"]}),
    "ackley": (lambda s: p.ackley(1), Jittery(), {"boundary": ["skip"], "vmax": [20]}),
    "holes": (lambda s: HOLES, ss.Constriction(), {}),
    "holes, all links": (lambda s: HOLES, ss.FullyInformed(weights="fitness"), ALL_LINKS),
    "peaks": (lambda s: p.peaks(70, 5, s), ss.Binary(vmax=9), {}),
    "own bits": (lambda s: ONES, ss.Imitation("common", 0.8), {"attention": [3, "ears"]}),
    "bits, all links": (
        lambda s: p.peaks(4, 2, s),
        ss.Imitation(),
        ALL_LINKS | {"roles": [[ss.Binary(), ss.Imitation("common"), ss.Imitation(rate=0.5)]]},
    ),
    "python, all links": (
        lambda s: PYTHON,
        ss.Constriction(),
        ALL_LINKS | {"vmax": [2], "roles": [[Pupil(), ss.FullyInformed(), Pupil(4)]]},
    ),
    "vectors": (lambda s: bounded(p.sphere(11)), Dancer(), {}),
    "python": (lambda s: PYTHON, ss.Constriction(), {}),
    "noisy": (lambda s: NOISY, ss.Constriction(), {}),
}


def link_best_to_a_stranger(now):
    if not now.improved:
        nodes = list(now.graph)
        best = min(nodes, key=lambda label: (now.best_values[label], now.positions[label][0]))
        now.graph.add_edge(best, nodes[now.rng.integers(len(nodes))], lag=0, chance=0.5)


@st.composite
def graphs(draw, labels, complete=False):
    graph = draw(st.sampled_from([nx.Graph, nx.DiGraph]))()
    graph.add_nodes_from(draw(st.permutations(labels)))
    node = st.sampled_from(labels)
    pairs = draw(st.lists(st.tuples(node, node), max_size=25))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    for u, v in nx.complete_graph(labels, nx.DiGraph).edges if complete else pairs:
        chance, lag = rng.choice([0, 0.3, 1]), rng.integers(4)
        graph.add_edge(u, v, weight=rng.uniform(0.1, 9), chance=chance, lag=lag)
    nx.set_node_attributes(graph, {label: rng.integers(1, 5) for label in labels}, "ears")
    return graph


@st.composite
def events(draw, swarm, problem):
    """Withholding is a kernel of its own unless there are delays, so it goes with those."""
    label, at = st.sampled_from(swarm.nodes), st.integers(1, 9)
    point = np.zeros(problem.dimensions) + (1 if problem.bits else 0.5)
    kinds = [
        st.builds(ss.Silence, label, at),
        st.builds(ss.Remove, label, at),
        st.builds(ss.Plant, label, st.just(point), at),
        st.builds(ss.Reseed, st.integers(0, 9), at),
    ]
    if swarm.delay:
        kinds += [st.builds(ss.Withhold, label, st.integers(0, 4), st.none() | at)] * 4
    chosen = draw(st.lists(st.one_of(kinds), min_size=1, max_size=8))
    if swarm.size > 1:
        u, v = draw(st.permutations(swarm.nodes))[:2]
        scheduled = getattr(swarm.rewire, "adjacencies", {})
        step = draw(at.filter(lambda t: t not in scheduled))
        graphs = [swarm.adjacency, *(graph for t, graph in scheduled.items() if t < step)]
        there = graphs[-1].on(swarm.adjacency).has_edge(u, v)
        link = ss.Connect(u, v, step, 2.0, {"lag": 1, "chance": 0.1})
        chosen.append(ss.Cut(u, v, step) if there else link)
    return chosen


@st.composite
def batches(draw, case):
    """Swarms on different graphs, with their problems and seeds."""
    make, rule, choices = CASES[case]
    labels = draw(st.permutations(LABELS))[: draw(st.sampled_from([5, 1, 2, 3, 8]))]
    complete, eventful = draw(st.booleans()), draw(st.booleans())
    changing = draw(st.sampled_from([None, None, "schedule", "function"]))
    rewire = link_best_to_a_stranger if changing == "function" else None
    if changing == "schedule":
        rewire = ss.Schedule({2: draw(graphs(labels)), 7: draw(graphs(labels[:3]))})
    starts = ["zero", "half-difference"] + ["uniform", "bounds"] * rule.has_velocity
    settings = {
        "include_self": draw(st.booleans()),
        "order": draw(st.sampled_from(["synchronous", "sequential", "shuffled"])),
        "initial_velocity": draw(st.sampled_from(starts)),
        "rewire": rewire,
    } | {name: draw(st.sampled_from(levels)) for name, levels in choices.items()}
    roles, swarms, problems = settings.pop("roles", ()), [], [make(k) for k in range(3)]
    for problem in problems:
        graph = draw(graphs(labels, complete))
        if complete and not any(
            isinstance(settings[name], str) for name in settings.keys() & ALL_LINKS
        ):
            graph = nx.complete_graph(labels)
        places = draw(st.permutations(labels)) if len(labels) > 3 else labels[:0]
        assigned = dict(
            zip(sorted(places[:3], key=ss.Swarm(graph).nodes.index), roles, strict=False)
        )
        swarm = ss.Swarm(graph, rule, roles=assigned, **settings)
        swarms.append(swarm.replace(events=draw(events(swarm, problem))) if eventful else swarm)
    alike = [k for k, swarm in enumerate(swarms) if swarm.kind == swarms[0].kind]
    seeds = [draw(st.integers(0, 2**64 - 1)) for _ in alike]
    return [swarms[k] for k in alike], [problems[k] for k in alike], seeds


def same_bits(a, b):
    a, b = (np.where(np.isnan(c), np.nan, c).view(np.uint64) for c in (np.array(a), np.array(b)))
    return np.array_equal(a, b)


def assert_engines_agree(swarms, problems, seeds):
    models = [ss.SwarmModel(*trial) for trial in zip(swarms, problems, seeds, strict=True)]
    kinds = (NumpyEngine, True), (CompiledEngine, True), (CompiledEngine, False)
    engines = [kind(swarms, problems, seeds, trace) for kind, trace in kinds]
    t = 0
    for steps in (1, 1, 1, 1, 3, 1, 4):
        for model in models * steps if t else ():
            model.step()
        for engine in engines:
            with np.errstate(all="ignore"):
                costs, _ = engine.advance(t, steps, None)
            for k, model in enumerate(models):
                particles = model.particles
                assert same_bits(engine.x[k], [q.position for q in particles])
                assert same_bits(engine.v[k], [q.velocity for q in particles])
                assert same_bits(engine.p[k], [q.best_position for q in particles])
                assert same_bits(costs[k, -1], np.array([q.cost for q in particles], float))
        t += steps
        if t == 7 and len(models) > 1:  # one trial ends early
            models.pop(0)
            for engine in engines:
                engine.keep(np.arange(1, len(models) + 1))
    for engine in engines[:2]:
        for k, model in enumerate(models):
            assert_same_trace(engine.take_trace(k), model.trace)


def assert_same_trace(ours, theirs):
    for name in ("informants", "tags", "copied", "silenced", "removed", "withheld", "reseeded"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name), name)
    assert all(map(np.array_equal, ours.events, theirs.events))
    assert ours.voices().to_dict("list") == theirs.voices().to_dict("list")
    for (t, a), (u, b) in zip(ours.adjacencies, theirs.adjacencies, strict=True):
        assert t == u
        assert a.same_edges(b)


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=30)
@given(data=st.data())
def test_every_step_is_identical(case, data):
    assert_engines_agree(*data.draw(batches(case)))


@pytest.mark.parametrize("order", ["synchronous", "shuffled"])
@pytest.mark.parametrize("density", [0.3, 1])
@pytest.mark.parametrize("choose", ["best", "common"])
def test_attention_agrees_for_few_and_many_picks_among_many_neighbors(choose, density, order):
    graph = nx.gnp_random_graph(70, density, seed=1)
    nx.set_node_attributes(graph, {i: 1 + i * (1 + i % 2) // 2 for i in graph}, "ears")
    swarm = ss.Swarm(graph, ss.Imitation(choose), attention="ears", order=order)
    assert_engines_agree([swarm], [ONES], [1])


def test_rows_too_long_for_registers_agree():
    swarm = ss.Swarm(ss.topologies.ring(5), Dancer(), vmax=1.5)
    assert_engines_agree([swarm], [bounded(p.sphere(130))], [1])


@pytest.mark.parametrize("case", ["sphere", "ackley", "holes", "peaks", "python, all links"])
@settings(max_examples=20)
@given(data=st.data(), evaluations=st.integers(80, 200))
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
        assert_same_trace(other.trace, first.trace)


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
        (Hearing, "_leaders", lambda self, rows: rows),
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
