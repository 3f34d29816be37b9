from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest

import socialswarm as ss
from socialswarm.counterfactuals import causal_spread, difference, effect_of

SPHERE, RING = ss.problems.sphere(3), ss.Swarm(ss.topologies.ring(8))

INTERVENTIONS = {  # and the particles at which each acts
    "cut": (lambda model: model.remove_edge(0, 1), [0, 1]),
    "add": (lambda model: model.add_edge(0, 3), [0, 3]),
    "silence": (lambda model: model.silence(0), [0]),
    "withhold": (lambda model: model.withhold(model.trace.held[-1, 0]), [0]),
    "plant": (lambda model: model.plant(0, [0, 0, 0]), [0]),
}


def model_at(steps, swarm=RING, seed=1):
    model = ss.SwarmModel(swarm, SPHERE, seed)
    for _ in range(steps):
        model.step()
    return model


def test_an_unchanged_fork_makes_no_difference():
    model = model_at(3)
    spread = difference(model, model.fork(), 10)
    assert not spread.gaps.to_numpy().any() and not spread.curve["differed"].any()
    assert np.isinf(spread.particles[["distance", "delay"]]).all(axis=None)
    assert (model.iteration, spread.model.iteration) == (3, 13)


@pytest.mark.parametrize("name", INTERVENTIONS)
@pytest.mark.parametrize("rule", [ss.Constriction(), ss.FullyInformed()])
def test_no_effect_travels_faster_than_one_hop_a_step(name, rule):
    (intervene, sites), graph, farthest = INTERVENTIONS[name], nx.cycle_graph(16), 0
    hops = nx.multi_source_dijkstra_path_length(graph, sites)
    for seed in range(6):
        model = model_at(3, ss.Swarm(graph, rule, link_failure=0.1), seed)
        what_if = model.fork()
        intervene(what_if)
        table = difference(model, what_if, 16).particles
        assert table["distance"].tolist() == [hops[node] for node in graph]
        assert (table["delay"] >= table["distance"] + (name in ("cut", "add"))).all()
        farthest = max([farthest, *table["distance"][np.isfinite(table["delay"])]])
    assert farthest >= 2


def test_in_sequential_order_an_effect_can_travel_faster():
    delays = []
    for seed in range(5):
        model = model_at(
            0, ss.Swarm(nx.path_graph(6), ss.FullyInformed(), order="sequential"), seed
        )
        what_if = model.fork()
        what_if.plant(0, [0, 0, 0])
        delays.append(difference(model, what_if, 2).particles["delay"][2])
    assert min(delays) == 1


def test_the_difference_is_that_of_stepping_both_models():
    model = model_at(2, ss.Swarm(nx.path_graph("abcd", nx.DiGraph)))
    what_if = model.fork()
    what_if.plant("b", [0, 0, 0])
    spread = difference(model, what_if, 4)
    for _ in range(4):
        model.step()
        what_if.step()
    gaps = np.sqrt(((model.positions - what_if.positions) ** 2).sum(axis=1))
    np.testing.assert_allclose(spread.gaps.loc[4, list("abcd")], gaps)
    last = spread.curve.iloc[-1]
    assert (last["iteration"], last["best_value"], last["best_value_what_if"]) == (
        6,
        model.best_value,
        0,
    )
    assert spread.particles["distance"].tolist() == [np.inf, 0, 1, 2]
    assert spread.particles["delay"].tolist()[:3] == [np.inf, 0, 1]
    assert spread.curve["differed"].tolist()[:2] == [0.25, 0.5]


def test_only_forks_can_be_compared():
    with pytest.raises(ValueError, match="same seed; got 1 and 2"):
        difference(model_at(0), model_at(0, seed=2))
    with pytest.raises(ValueError, match="same iteration; got 1 and 0"):
        difference(model_at(1), model_at(0))
    with pytest.raises(TypeError, match="what_if must be"):
        difference(model_at(0), None)
    with pytest.raises(ValueError, match="steps must be"):
        difference(model_at(0), model_at(0), 0)


@pytest.mark.parametrize("order", ["synchronous", "sequential", "shuffled"])
@pytest.mark.parametrize("after", [0, 4])
def test_causal_spread_is_what_withholding_by_hand_gives(order, after):
    swarm = RING.replace(order=order)
    spread = causal_spread(swarm, SPHERE, [5, 6, 7], after=after, steps=12)
    for run in spread.runs.itertuples():
        trace = ss.run(swarm, SPHERE, run.iteration + 12, seed=run.seed, trace=True).trace
        assert run.discovery == min(k for k in trace.records if trace.events.iteration[k] >= after)
        rows = spread.table[spread.table["seed"] == run.seed].set_index("particle")
        for column, definition in (("lineage", "lineage"), ("catch_up", "catch-up")):
            delays = trace.cascade(run.discovery, definition).set_index("particle")["delay"][1:]
            assert rows[column][np.isfinite(rows[column])].to_dict() == delays.to_dict()
        model = model_at(0, swarm, run.seed)
        model.withhold(particle=run.finder, iteration=run.iteration)
        while model.iteration < trace.iterations:
            model.step()
        as_good = sum(p.best_value <= run.value for p in model.particles) - 1
        assert (run.catch_up_withheld, run.caused) == (as_good, run.catch_up - as_good)
        assert run.gain == model.best_value - trace.events.value.min()
    assert (spread.runs["changed"] > 0).any()


@pytest.mark.parametrize("order", ["synchronous", "shuffled"])
@pytest.mark.parametrize(
    ("problem", "settings"),
    [
        (SPHERE, {"delay": 1, "link_failure": 0.2}),
        (ss.problems.peaks(30, 3, seed=1), {"rule": ss.Binary()}),  # velocities differ first
    ],
)
def test_changed_is_the_difference_of_two_forks(order, problem, settings):
    swarm = RING.replace(order=order, **settings)
    spread = causal_spread(swarm, problem, 4, after=2, steps=8)
    for run in spread.runs.itertuples():
        model = ss.SwarmModel(swarm, problem, run.seed)
        for _ in range(run.iteration - 1):
            model.step()
        what_if = model.fork()
        what_if.withhold(particle=run.finder, iteration=run.iteration)
        delays = difference(model, what_if, 9).particles["delay"].drop(run.finder) - 1
        assert spread.table.query("seed == @run.seed")["changed"].tolist() == delays.tolist()
    assert spread.runs["changed"].sum() > 0


def test_engines_workers_and_a_folder_give_the_same_spread(engine, tmp_path):
    options, seeds = {"after": 3, "steps": 6, "engine": engine}, [9, 2**64 - 1, 4]
    expected = causal_spread(RING, SPHERE, seeds, after=3, steps=6, engine="numpy")
    causal_spread(RING, SPHERE, [4], folder=tmp_path, **options)
    with ThreadPoolExecutor(2) as executor:
        spread = causal_spread(RING, SPHERE, seeds, folder=tmp_path, executor=executor, **options)
    assert spread.runs.equals(expected.runs) and spread.table.equals(expected.table)
    assert spread.runs["seed"].tolist() == seeds


def test_the_effect_of_a_planted_optimum():
    swarm = RING.replace(events=[ss.Plant(0, [0, 0, 0], at=4), ss.Silence(3, at=40)])
    trace = ss.run(swarm, SPHERE, 40, seed=1, trace=True).trace
    runs = effect_of(swarm, SPHERE, trace, trace.best, futures=3, steps=10).runs
    assert (runs[["iteration", "finder", "value", "gain"]] == [3, 0, 0, 0]).all(axis=None)
    assert (runs["changed"] >= 2).all()


def test_with_no_edges_catching_up_is_never_caused():
    lone = ss.Swarm(nx.empty_graph(6))
    spread = causal_spread(lone, SPHERE, 8, after=2, steps=10, particle=2)
    assert spread.runs["catch_up"].sum() > 0 and (spread.runs["finder"] == 2).all()
    assert not spread.runs[["lineage", "changed", "caused", "gain"]].to_numpy().any()
    assert spread.table["catch_up"].isna().any()  # those that were as good before


def test_runs_with_no_discovery_are_reported():
    spread = causal_spread(RING, SPHERE, 12, after=6, steps=1)
    assert spread.skipped and sorted([*spread.skipped, *spread.runs["seed"]]) == list(range(12))
    flat = ss.Problem(lambda x: 0.0, bounds=[(0, 1)])
    with pytest.raises(ValueError, match="no run made such a discovery"):
        causal_spread(RING, flat, 2, steps=2)


def test_one_discovery_over_many_futures():
    swarm = RING.replace(order="shuffled")
    trace = ss.run(swarm, SPHERE, 30, seed=4, trace=True).trace
    one = causal_spread(swarm, SPHERE, [4], after=3, steps=10).runs
    many = effect_of(swarm, SPHERE, trace, one["discovery"][0], futures=6, steps=10)
    assert many.runs.iloc[:1].equals(one)
    assert many.runs[["seed", "value"]].nunique().tolist() == [6, 1]
    assert many.runs["gain"].nunique() > 1
    summary = many.summary().set_index("measure")
    assert summary["mean"].to_dict() == pytest.approx(many.runs[summary.index].mean().to_dict())
    assert summary.eval("mean_low <= mean <= mean_high").all()
    with pytest.raises(ValueError, match="do not repeat the trace"):
        effect_of(swarm, ss.problems.rastrigin(3), trace, 9)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"seeds": 0}, ValueError, "seeds must be"),
        ({"seeds": [1, 1]}, ValueError, "different numbers"),
        ({"after": -1}, ValueError, "after must be"),
        ({"particle": "x"}, KeyError, "no node 'x'"),
        ({"swarm": "ring"}, TypeError, "swarm must be"),
    ],
)
def test_bad_input(options, error, message):
    with pytest.raises(error, match=message):
        causal_spread(**{"swarm": RING, "problem": SPHERE} | options)
