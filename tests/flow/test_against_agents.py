"""Every measure, against brute force on what the agents were seen to hear."""

import itertools

import networkx as nx
import numpy as np
import pytest

import socialswarm as ss
from socialswarm.flow import MEASURES, recording

STEPS, N = 16, 12  # N² overflows the byte in which a trace keeps a particle
RULES = {
    "best": ss.Constriction(),
    **{weights: ss.FullyInformed(weights=weights) for weights in ("equal", "edge", "fitness")},
}
SETTINGS = ["plain", "selfless", "failing", "adaptive", "scheduled", "meddled", "meddled-selfless"]


def weighted_graph(seed, directed):
    graph = nx.gnp_random_graph(N, 0.3, seed=seed, directed=directed)
    nx.set_edge_attributes(graph, {(u, v): 1 + (u + 2 * v) % 4 for u, v in graph.edges}, "weight")
    return graph


def terraces(x):
    """Has ties, both signs, and a region with no value."""
    return np.nan if x[0] > 3 else -np.floor(8 * (x @ x)) + 40


def meddle(watch, rng):
    """One intervention of any kind."""
    model = watch.model
    u, v = rng.choice(N, 2, replace=False).tolist()
    particle, kind = model.particle(u), rng.integers(12)
    if kind == 0:
        model.silence(u)
    elif kind == 1:
        model.reseed(int(rng.integers(2**63)) * 2)
    elif kind <= 3 and model.graph.has_edge(u, v):
        model.remove_edge(u, v)
    elif kind <= 3:
        model.add_edge(u, v, weight=2.5)
    elif kind <= 5 and particle.best.cost < np.inf:
        model.withhold(watch.id(particle.best))
    elif kind <= 7:
        model.withhold(particle=u, iteration=model.iteration + 1)
    elif (particle.index, model.iteration) not in model.links.withheld:
        for _ in range(kind % 2 + 1):
            point = particle.best_position * 0.8
            if model.problem.cost(point) < particle.best.cost:
                model.plant(u, point)
                watch.look()
        if kind >= 10 and particle.best.cost < np.inf:
            model.withhold(watch.id(particle.best))


CASES = list(itertools.product(["synchronous", "sequential", "shuffled"], RULES, SETTINGS))


@pytest.fixture(scope="module", params=CASES, ids="-".join)
def seen(request, watcher):
    (order, rule, setting), seed = request.param, CASES.index(request.param)
    schedule = ss.Schedule({1: weighted_graph(1, False), 9: weighted_graph(2, True)})
    swarm = ss.Swarm(
        weighted_graph(seed, directed=seed % 3 == 0),
        RULES[rule],
        order=order,
        include_self="selfless" not in setting,
        link_failure=0.3 * (setting in ("failing", "meddled-selfless")),
        rewire={"adaptive": ss.AdaptiveRandom(2), "scheduled": schedule}.get(setting),
    )
    problem = ss.problems.sphere(3)
    if seed % 2:
        problem = ss.Problem(terraces, bounds=[(-5, 5)] * 3, maximize=True)
    watch, rng = watcher(ss.SwarmModel(swarm, problem, seed)), np.random.default_rng(seed)
    for _ in range(STEPS):
        for _ in range(2 * ("meddled" in setting)):
            meddle(watch, rng)
        watch.step()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recording, "BLOCK", [40, 200, 2**19][seed // 2 % 3])
        yield watch, watch.model.trace


def test_discoveries_and_parents(seen):
    watch, trace = seen
    table = trace.discoveries
    costs = table["value"] * watch.model.problem.sign
    assert list(zip(table["iteration"], table["particle"], costs, strict=True)) == watch.found
    assert table["parent"].tolist() == watch.parents


def test_voices(seen):
    watch, trace = seen
    expected = [
        (t, listener, source, *shares[source], t - watch.found[shares[source][0]][0])
        for (t, listener), shares in watch.voices.items()
        for source in sorted(shares)
    ]
    np.testing.assert_allclose(trace.voices().to_numpy(float), expected, rtol=1e-12)


@pytest.mark.parametrize(("first", "last"), [(1, STEPS), (6, 11), (9, 9)])
def test_influence(seen, first, last):
    watch, trace = seen
    counts, graph = watch.follows(first, last), trace.influence_graph(first, last)
    own = np.diag([graph.nodes[i]["followed_self"] for i in range(N)])
    np.testing.assert_allclose(nx.to_numpy_array(graph) + own, counts)

    fruitful = np.zeros((N, N))
    for guide, child, share in watch.descent.edges(data="share"):
        t, listener, _ = watch.found[child]
        fruitful[watch.found[guide][1], listener] += share * (first <= t <= last)
    np.fill_diagonal(fruitful, 0)
    np.testing.assert_allclose(nx.to_numpy_array(graph, weight="discoveries"), fruitful)

    table, others = trace.influence(first, last), counts - np.diag(counts.diagonal())
    np.testing.assert_allclose(table["followed"], others.sum(axis=1))
    np.testing.assert_allclose(table["discoveries_guided"], fruitful.sum(axis=1))
    stood = [edge for t in range(first, last + 1) for edge in watch.edges[t]]
    degree = np.bincount([u for u, _ in stood], minlength=N) / (last - first + 1)
    np.testing.assert_allclose(table["degree"], degree)

    unused = {edge for edge in stood if not counts[edge]}
    if not any(trace.graph(t).is_directed() for t in range(first, last + 1)):
        unused = {(u, v) for u, v in unused if u < v and (v, u) in unused}
    assert trace.unused_edges(first, last) == sorted(unused)


def test_interaction_diversity(seen):
    """Drop edges threshold by threshold, and count the components."""
    watch, trace = seen
    areas, theirs = [], []
    for first in (3, 8):
        counts = watch.follows(first, first + 4)
        ties = (counts + counts.T).round(9) / 10 * (1 - np.eye(N))
        cuts = np.unique([0, 1, *ties.ravel()])
        components = [nx.number_connected_components(nx.Graph(ties > cut)) for cut in cuts[:-1]]
        areas.append(np.diff(cuts) @ components)
        x = np.unique(ties[ties > 0])  # their points, from the lowest; the nearest one counts
        y = [nx.number_connected_components(nx.Graph(ties > cut)) for cut in x]
        theirs.append(np.diff([0, *((x[1:] + x[:-1]) / 2 - x[0]), 1]) @ y)
    assert trace.tie_strength(3, window=5) == pytest.approx(1 - np.mean(areas) / N)
    assert trace.interaction_diversity(3, window=5) == pytest.approx(1 - np.mean(theirs) / N)


def earliest_hops(watch, origin, first, one_a_step):
    """The fewest hops to each particle after each step from `first`; the last graph stays."""
    hops = {origin: 0}
    for t in range(first, STEPS + N):
        for _ in range(1 if one_a_step else N):
            before = dict(hops)
            for u, v in watch.edges[min(t, STEPS)]:
                if u in before:
                    hops[v] = min(hops.get(v, N), before[u] + 1)
        yield t, dict(hops)


def test_distance_and_closeness_respect_time(seen):
    watch, trace = seen
    t, finder, _ = watch.found[2]
    routes = list(earliest_hops(watch, finder, 1, trace.order == "synchronous"))
    for row in trace.cascade(2, "catch-up").itertuples() if t == 0 else ():
        since = (hops for t, hops in routes if t >= row.iteration and row.particle in hops)
        assert row.distance == next(since, {row.particle: np.inf})[row.particle]

    speed = 0
    for first in range(1, STEPS + 1):
        arrival = {j: t for t, hops in [*earliest_hops(watch, 0, first, True)][::-1] for j in hops}
        speed += sum(1 / (t - first + 1) for j, t in arrival.items() if j)
    assert trace.influence()["closeness"][0] == pytest.approx(speed / STEPS / (N - 1))


def test_leaders(seen):
    watch, trace = seen
    assert trace.leaders["discovery"].tolist() == [k for k in watch.leaders if k >= 0]
    holders = [watch.found[k][1] for k in watch.leaders if k >= 0]
    changes = sum(a != b for a, b in itertools.pairwise(holders))
    assert trace.leaders["changed"].sum() == MEASURES["leader_changes"](trace) == changes


def test_cascades(seen):
    watch, trace = seen
    for discovery in range(1, len(watch.found), 19):
        t, finder, _ = watch.found[discovery]
        family = nx.descendants(watch.descent, discovery) | {discovery}
        passed = {(watch.found[a][1], watch.found[b][1]) for a, b in watch.descent.edges(family)}
        for definition in ("lineage", "catch-up"):
            table = trace.cascade(discovery, definition)
            planted = trace.events.planted[discovery]
            expected = {
                particle: k
                for particle, k in watch.arrivals(discovery, definition).items()
                if (k >= discovery if planted else watch.found[k][0] >= t)
            }
            assert dict(zip(table["particle"], table["discovery"], strict=True)) == expected
            for row in table.itertuples():
                assert row.delay == watch.found[row.discovery][0] - t
                assert row.descendant == (row.discovery in family) == bool(row.path)
                if row.path:
                    assert (row.path[0], row.path[-1]) == (finder, row.particle)
                    assert set(itertools.pairwise(row.path)) <= passed


def test_ancestry(seen):
    watch, trace = seen
    weights = {watch.leaders[-1]: 1}
    for child in reversed(list(nx.topological_sort(watch.descent))):
        for guide, _, share in watch.descent.in_edges(child, "share") if child in weights else ():
            weights[guide] = weights.get(guide, 0) + weights[child] * share
    table = trace.ancestry()
    assert dict(zip(table["id"], table["weight"], strict=True)) == pytest.approx(weights)
    assert table["id"].iloc[-1] == trace.best


def test_speeds(seen):
    watch, trace = seen

    def speed(discoveries, definition):
        total = sum(
            1 / max(1, watch.found[k][0] - watch.found[discovery][0])
            for discovery in discoveries
            for k in watch.arrivals(discovery, definition).values()
            if k != discovery
        )
        return pytest.approx(total / len(discoveries) / (N - 1))

    line = [watch.leaders[-1]]
    while watch.parents[line[-1]] >= 0:
        line.append(watch.parents[line[-1]])
    assert MEASURES["spread_speed"](trace) == speed(line, "lineage")
    assert MEASURES["catch_up_speed"](trace) == speed(set(watch.leaders) - {-1}, "catch-up")


def test_a_saved_trace_gives_the_same_answers(seen, tmp_path):
    _, trace = seen
    trace.save(tmp_path / "trace")
    loaded = ss.Trace.load(tmp_path / "trace")
    assert loaded.discoveries.equals(trace.discoveries)
    assert loaded.voices().equals(trace.voices())
    assert loaded.unused_edges() == trace.unused_edges()
    assert [f(loaded) for f in MEASURES.values()] == [f(trace) for f in MEASURES.values()]
