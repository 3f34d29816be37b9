"""Seeded runs as the first release made them. Stored trials replay only while these hold."""

import hashlib
import json
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import socialswarm as ss

STORED = Path(__file__).with_name("seeded_results.json")
ORDERS = "synchronous", "sequential", "shuffled"
RULES = {
    "constriction": ss.Constriction(),
    "inertia": ss.Inertia(),
    "falling": ss.Inertia(0.9, 2.0, 2.0, final=0.4, over=10),
    "informed": ss.FullyInformed(),
    "by-edge": ss.FullyInformed(weights="edge"),
    "by-fitness": ss.FullyInformed(weights="fitness"),
    "bare-bones": ss.BareBones(),
    "binary": ss.Binary(),
}


def weighted():
    graph = nx.DiGraph()
    graph.add_nodes_from(range(7))
    pairs = [(0, 1), (1, 0), (1, 2), (2, 3), (3, 1), (4, 3), (0, 4), (2, 4), (4, 5), (3, 5)]
    graph.add_weighted_edges_from((u, v, 0.5 + u + v / 4) for u, v in pairs)
    return graph


def shortcut(now):
    if not now.improved:
        now.graph.add_edge(*now.rng.choice(7, size=2, replace=False).tolist())


def cases():
    box, bits = ss.problems.ackley(5, shift=1), ss.problems.peaks(20, 3, seed=1)
    graphs = {"weighted": weighted(), "gbest": nx.complete_graph(7)}
    rewirings = {
        "schedule": ss.Schedule({4: nx.cycle_graph(7), 9: nx.star_graph(6)}),
        "adaptive": ss.AdaptiveRandom(2),
        "function": shortcut,
    }

    def case(rule, graph="weighted", problem=box, **settings):
        if rule == "binary":
            return ss.Swarm(graphs[graph], RULES[rule], **settings), bits
        return ss.Swarm(graphs[graph], RULES[rule], **{"boundary": "clip", **settings}), problem

    for rule, order, graph, own, failure in product(RULES, ORDERS, graphs, (True, False), (0, 0.3)):
        settings = {"order": order, "include_self": own, "link_failure": failure}
        yield f"{rule} {order} {graph} self={own} failure={failure}", case(rule, graph, **settings)
    for rule, wall in product(list(RULES)[:-1], ("clip", "reflect", "wrap", "skip")):
        for vmax in (None,) if rule == "bare-bones" else (None, 3.0, "range"):
            yield f"{rule} {wall} vmax={vmax}", case(rule, boundary=wall, vmax=vmax)
    for rule, order, name in product(("constriction", "informed", "binary"), ORDERS, rewirings):
        yield f"{rule} {order} {name}", case(rule, order=order, rewire=rewirings[name])
    for start in ("uniform", "zero"):
        yield f"constriction {start}", case("constriction", initial_velocity=start)
    for name in ("sphere", "rastrigin", "griewank", "rosenbrock", "ackley", "schwefel"):
        for moved in ({}, {"shift": 2}, {"rotate": 3}, {"shift": 2, "rotate": 3}):
            problem = getattr(ss.problems, name)(6, **moved)
            yield f"constriction {problem.name}", case("constriction", problem=problem)
    yield "constriction schaffer", case("constriction", problem=ss.problems.schaffer_f6())
    scalings = "running-mean", "raw", "window", "sigma"
    for cross, scaling, elite in product(("two-point", "one-point", "uniform"), scalings, (0, 2)):
        ga = ss.GeneticAlgorithm(
            12, mutation_rate=0.05, crossover=cross, scaling=scaling, elitism=elite
        )
        yield f"ga {cross} {scaling} elitism={elite}", (ga, bits)


CASES = dict(cases())


def digest(algorithm, problem, engine):
    traced = isinstance(algorithm, ss.Swarm)
    result = ss.run(algorithm, problem, 15, seed=7, engine=engine, trace=traced)
    seen = [result.curve, result.curve_evaluations, result.best_position]
    if traced:
        trace = result.trace
        voices = trace.voices()
        seen += [trace.positions, trace.informants, trace.discoveries.value, trace.parents]
        seen += [voices.discovery, voices.share.round(6)]
    return hashlib.sha256(b"".join(np.asarray(a, "<f8").tobytes() for a in seen)).hexdigest()[:16]


def changed(engine, names):
    stored = json.loads(STORED.read_text())
    assert stored.keys() == CASES.keys()
    return [name for name in names if digest(*CASES[name], engine) != stored[name]]


def test_numpy_gives_the_stored_results():
    assert changed("numpy", CASES) == []


def test_agents_give_the_stored_results():
    assert changed("agents", [name for name in CASES if not name.startswith("ga ")]) == []


@pytest.mark.parametrize("rule", ["constriction", "by-fitness", "binary"])
def test_compiled_gives_the_stored_results(rule):
    """Each rule, wall and function is a kernel of its own, so this takes a few of them."""
    names = [name for name in CASES if name.split()[0] == rule and name.split()[1] in ORDERS]
    assert changed("compiled", names) == []
