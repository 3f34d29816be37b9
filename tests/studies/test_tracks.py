"""What a study keeps beside its rows: curves of the whole group, and values of single nodes."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import socialswarm as ss

TRACKS = ["mean_value", "distinct", "diversity"]
GRAPH = nx.relabel_nodes(nx.cycle_graph(6), {0: "a", 1: (1, "b")})
SPHERE = ss.problems.sphere(3)


def study(swarm=GRAPH, problem=SPHERE, **options):
    return ss.Study(
        {"a": swarm}, {"p": problem}, **({"trials": 3, "iterations": 12, "seed": 1} | options)
    )


def seen(model):
    particles = [particle for particle in model.particles if not particle.removed]
    positions = np.array([particle.position for particle in particles])
    return {
        "mean_value": np.mean([particle.best_value for particle in particles]),
        "distinct": len({tuple(particle.best.position) for particle in particles}),
        "diversity": np.linalg.norm(positions - positions.mean(axis=0), axis=1).mean(),
    }


@pytest.mark.parametrize("engine", ["agents", "numpy"])
@pytest.mark.parametrize("budget", [{}, {"iterations": None, "evaluations": 57}])
@pytest.mark.parametrize(
    ("rule", "problem"),
    [(ss.Constriction(), SPHERE), (ss.Imitation(), ss.problems.peaks(60, 3, 1))],
)
def test_tracks_and_final_bests_are_what_the_agents_hold(engine, budget, rule, problem):
    swarm = ss.Swarm(GRAPH, rule, events=[ss.Remove("a", at=4)])
    results = study(swarm, problem, track=TRACKS, particle_bests=True, **budget).run(engine=engine)
    assert results.table.equals(study(swarm, problem, **budget).run(engine=engine).table)
    for trial_id, nodes in results.nodes.groupby("trial_id"):
        model = results.replay(trial_id)
        for at in results.curves.columns:
            while (model.evaluations if budget else model.iteration) < at:
                model.step()
            tracked = {name: results.tracks[name].loc[trial_id, at] for name in TRACKS}
            assert tracked == pytest.approx(seen(model))
        for node in nodes.itertuples():
            assert node.best_value == model.particle(node.node).best_value
            assert np.array_equal(node.best_position, model.particle(node.node).best.position)


def test_running_on_leaves_the_bests_at_the_budget():
    options = {"iterations": None, "evaluations": 57, "track": TRACKS[:2], "particle_bests": True}
    short, long = (study(trials=9, run_on=run_on, **options).run() for run_on in (None, 500))
    assert short.nodes.best_value.equals(long.nodes.best_value)
    assert all(short.tracks[name].equals(long.tracks[name]) for name in TRACKS[:2])


def test_a_trial_that_stalls_keeps_its_last_state():
    still = ss.Swarm(nx.complete_graph(3), ss.Binary(vmax=700, phi=700))
    options = {"iterations": None, "evaluations": 5000, "patience": 20, "track": "mean_value"}
    results = study(still, ss.problems.peaks(4, 1, 1), **options).run(engine="numpy")
    assert set(results.table.stop_reason) == {"stalled"}
    assert results.tracks["mean_value"][5000].equals(
        results.tracks["mean_value"][4000].rename(5000)
    )


def test_they_are_stored_and_resumed(tmp_path):
    flow = {"heard": lambda trace: {"a": trace.seed}, "place": lambda trace: np.arange(6)}
    flow["share"] = lambda trace: trace.influence().set_index("particle")["share"]
    options = {"track": TRACKS, "particle_bests": True, "flow": flow | {"one": lambda trace: 1}}
    study(trials=2, **options).run(tmp_path)
    study(**options).run(tmp_path)
    loaded, whole = ss.load_results(tmp_path), study(**options).run()
    pd.testing.assert_frame_equal(loaded.nodes, whole.nodes)
    for name in TRACKS:
        pd.testing.assert_frame_equal(loaded.tracks[name], whole.tracks[name])
        assert loaded.tracks[name].columns.equals(loaded.curves.columns)
    assert loaded.curves_by(track="distinct")["a"].equals(whole.tracks["distinct"])
    assert set(loaded.table) & {*flow, "one"} == {"one"}
    assert loaded.nodes.dropna().heard.tolist() == loaded.table.seed.tolist()
    row = loaded.table.iloc[2]
    result = ss.run(ss.Swarm(GRAPH), SPHERE, 12, seed=row.seed, trace=True, particle_bests=True)
    nodes = loaded.nodes[loaded.nodes.trial == 2]
    assert nodes.node.tolist() == list(result.trace.nodes) == result.particle_bests.index.tolist()
    assert nodes.best_value.tolist() == result.particle_bests.best_value.tolist()
    assert dict(zip(nodes.node, nodes.share, strict=True)) == dict(
        flow["share"](result.trace).items()
    )
    with pytest.raises(ValueError, match="track"):
        study(**options | {"track": ["distinct"]}).run(tmp_path)


def test_noisy_bests_are_evaluated_afresh():
    noise = ss.Problem(lambda x, rng: rng.normal(), [(0, 1)], noisy=True)
    results = study(problem=noise, trials=20, track="mean_value", particle_bests=True).run()
    assert abs(results.tracks["mean_value"][12].mean()) < 4 / 120**0.5  # the lucky ones are -1.7
    assert abs(results.nodes.best_value.mean()) < 4 / 600**0.5


def test_a_run_keeps_its_positions_and_leaves_removed_particles_out_of_its_diversity():
    swarm = ss.Swarm(GRAPH, events=[ss.Remove("a", at=2)])
    result = ss.run(swarm, SPHERE, 5, seed=1, run_on=50, trace=True, positions=True, diversity=True)
    model = ss.SwarmModel(swarm, SPHERE, seed=1)
    assert len(result.trace.trajectory) == 6
    for positions, diversity in zip(result.trace.trajectory, result.diversity, strict=True):
        assert np.array_equal(positions, model.positions)
        assert diversity == pytest.approx(seen(model)["diversity"])
        model.step()
    with pytest.raises(ValueError, match="needs trace=True"):
        ss.run(swarm, SPHERE, 5, positions=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"track": ["mean"]}, "a track must be one of 'mean_value'"),
        ({"track": True}, "a track must be one of"),
        ({"swarm": ss.GeneticAlgorithm(4), "track": TRACKS}, "personal bests of a Swarm"),
        ({"flow": {"f": lambda trace: {"b": 1}}}, "'b', which is no node"),
        ({"flow": {"f": lambda trace: [1, 2]}}, "one for each of the 6 nodes"),
        ({"flow": {"f": lambda trace: {} if trace.seed % 2 else 1}, "trials": 9}, "it gave both"),
        ({}, "kept nothing about single nodes"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises((ValueError, RuntimeError), match=message):
        study(**options).run().nodes  # noqa: B018


@pytest.mark.parametrize("problem", [ss.problems.nk(8, 2, seed=1), ss.problems.sphere(2)])
def test_the_mean_alone_is_the_same_though_it_is_worked_out_from_the_costs(problem):
    swarm = ss.Swarm(ss.topologies.ring(9), ss.Imitation() if problem.bits else ss.Constriction())
    options = {"seed": 1, "run_on": None if problem.bits else 90, "checkpoints": [0, 1, 7, 8, 40]}
    alone, beside = (
        ss.Study({"a": swarm}, [problem], 4, 40, track=track, **options).run(engine="numpy")
        for track in (["mean_value"], ["mean_value", "distinct"])
    )
    assert alone.tracks["mean_value"].equals(beside.tracks["mean_value"])
