"""Every setting of a swarm is a factor, is stored and replays. Older folders still resume."""

import json
import tracemalloc
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest

import socialswarm as ss
from socialswarm.studies import graphs

SPHERE = ss.problems.sphere(3)


def study(algorithms, problems=(SPHERE,), **options):
    return ss.Study(algorithms, problems, **({"trials": 2, "iterations": 12, "seed": 1} | options))


def assert_replays(results, **code):
    for row in results.table.itertuples():
        model = results.replay(row.trial_id, **code)
        for _ in range(row.iterations):
            model.step()
        assert model.best_value == row.best_value


def marked(lag=2, team="red"):
    graph = nx.relabel_nodes(nx.cycle_graph(6), {5: (5, "x")})
    nx.set_edge_attributes(graph, np.int64(1), "lag")
    nx.set_edge_attributes(graph, np.float32(0.1), "loss")
    nx.set_node_attributes(graph, 1, "ears")
    nx.set_node_attributes(graph, team, "team")
    graph.edges[0, 1]["lag"] = lag
    return graph


def hub(graph):
    return {max(graph, key=graph.degree): ss.FullyInformed()}


@pytest.mark.parametrize(
    "factor",
    [
        {"delay": [0, 2, "lag"]},
        {"link_failure": [0, 0.5, "loss"]},
        {"noise": [0, 0.01, "loss"]},
        {"attention": {"all": None, "by node": "ears"}},
        {"roles": [None, {(5, "x"): ss.Constriction(phi=1)}, hub]},
        {
            "events": [
                [],
                [ss.Silence((5, "x"), at=2), ss.Cut(0, 1, at=3), ss.Connect(0, 3), ss.Remove(2)],
                [ss.Plant(1, [9, 9, 9], at=2), ss.Withhold(3, 0)],
            ]
        },
    ],
)
def test_a_setting_is_a_factor_that_is_stored_and_replays(tmp_path, factor):
    study({"a": marked()}, factors=factor, trials=2).run(tmp_path, engine="numpy")
    study({"a": marked()}, factors=factor, trials=3).run(tmp_path, engine="numpy")
    results = ss.load_results(tmp_path)
    ((name, levels),) = factor.items()
    assert results.table.groupby(name).best_value.sum().nunique() == len(levels)
    assert_replays(results)


def test_roles_follow_each_graph_of_a_family(tmp_path):
    def family(roles):
        return {"a": ss.GraphFamily(nx.gnm_random_graph, n=7, m=9, swarm={"roles": roles})}

    for trials in (1, 5):
        study(family(hub), trials=trials).run(tmp_path, engine="numpy")
    results = ss.load_results(tmp_path)
    assigned = [results.replay(each).swarm.assigned for each in results.table.trial_id]
    assert len({label for roles in assigned for label in roles}) > 1
    assert_replays(results)
    with pytest.raises(ValueError, match="roles"):
        study(family(assigned[0]), trials=5).run(tmp_path)


def test_own_roles_and_models_are_fingerprinted_and_replay(tmp_path):
    def code(pull, kick):
        @dataclass(frozen=True)
        class Pull(ss.Rule):
            def velocity(self, x, v, p, g, r, t):
                return pull * r[0] * (g - x)

        class Kicked(ss.SwarmModel):
            def step(self):
                super().step()
                if self.iteration == kick:
                    self.silence(1)

        return {"roles": {0: Pull()}, "model": Kicked}

    for trials in (1, 2):
        study({"a": ss.Swarm(marked(), **code(2, 3))}, trials=trials).run(tmp_path)
    assert_replays(ss.load_results(tmp_path), **code(2, 3))
    for graph, edited, named in [
        (marked(), code(3, 3), r"roles\.0\.Pull\.velocity\.pull"),
        (marked(), code(2, 4), r"model\.step\.kick"),
        (marked(team="blue"), code(2, 3), "node attribute 'team'"),
    ]:
        with pytest.raises(ValueError, match=named):
            study({"a": ss.Swarm(graph, **edited)}).run(tmp_path)


def test_attributes_are_kept_and_those_that_links_read_tell_graphs_apart(tmp_path):
    def algorithms(lag=2, team="red"):
        return {"late": ss.Swarm(marked(lag, team), delay="lag"), "plain": marked(lag, team)}

    study(algorithms() | {"blue": marked(team="blue")}).run(tmp_path, engine="numpy")
    results = ss.load_results(tmp_path)
    ids = results.table.groupby("algorithm").graph_id.first()
    assert ids["plain"] == ids["blue"] != ids["late"]
    for name, team in (("late", "red"), ("plain", "red"), ("blue", "blue")):
        stored, given = results.graph(f"{name}/sphere-3/0"), marked(team=team)
        assert (stored.nodes, stored.adj) == (given.nodes, given.adj)
    assert len(study(algorithms(team="green"), trials=3).run(tmp_path, engine="numpy")) == 6
    with pytest.raises(ValueError, match="algorithm 'late': graphs"):
        study(algorithms(lag=3)).run(tmp_path)


def test_an_event_past_the_end_is_refused_in_any_condition():
    with pytest.raises(ValueError, match="past the end"):
        study({"a": marked()}, factors={"events": [[ss.Silence(0, at=99)], [ss.Silence(0)]]})


def test_a_schedule_is_measured_over_the_whole_run_and_replays(tmp_path):
    contacts = ss.Schedule({t: nx.Graph([(t % 6, (t + 1) % 6)]) for t in range(1, 13)})
    late = ss.Schedule({5: nx.path_graph(6), 13: nx.complete_graph(6)})
    swarms = {"contacts": ss.Swarm(contacts), "late": ss.Swarm(nx.empty_graph(6), rewire=late)}
    for trials in (1, 2):
        study(swarms, trials=trials).run(tmp_path, engine="numpy")
    results = ss.load_results(tmp_path)
    assert results.table.edges.tolist() == [6, 6, 5, 5]
    assert_replays(results)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_a_large_complete_graph_has_the_same_id_and_measures_unlisted(tmp_path, monkeypatch, kind):
    design = study({"all": nx.complete_graph(9, kind)})
    listed = design.run().table
    monkeypatch.setattr(graphs, "LISTED", 5)
    assert design.run(tmp_path).table.equals(listed)
    assert_replays(ss.load_results(tmp_path))


def test_a_study_of_a_complete_graph_never_lists_its_edges(tmp_path):
    study({"small": nx.complete_graph(3)}).run(tmp_path / "imports", engine="numpy")
    design = study({"all": nx.complete_graph(1000)}, iterations=2)
    tracemalloc.start()
    design.run(tmp_path / "out", engine="numpy")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 28e6  # 24e6 of it is the NumPy engine's untouched block; the edges need 16e6 more
    assert "sources" not in vars(design.algorithms[0].members[0].adjacency)


def as_of_version_0_1(folder):
    record = json.loads((folder / "study.json").read_text())
    del record["code"], record["planned"]
    for entry in record["algorithms"].values():
        del entry["instances"], entry["attributed"], entry["measured"]
    (folder / "study.json").write_text(json.dumps(record))


def peaks(bits):
    return ss.problems.peaks(bits, 3, 1)


@pytest.mark.parametrize(
    ("old", "new", "harmless", "telling", "advice"),
    [
        ({}, {}, SPHERE, SPHERE.replace(bounds=SPHERE.init_range, name="boxed"), 'boundary="clip"'),
        ({"rule": ss.Binary(vmax=4)}, {"rule": ss.Binary()}, peaks(100), peaks(101), "vmax=4"),
    ],
)
def test_an_old_default_resumes_where_it_cannot_matter(
    tmp_path, old, new, harmless, telling, advice
):
    then = {"a": ss.Swarm(nx.cycle_graph(5), boundary="clip", **old)}
    now = {"a": ss.Swarm(nx.cycle_graph(5), **new)}
    for folder, problem in (("same", harmless), ("other", telling)):
        study(then, [problem]).run(tmp_path / folder, engine="numpy")
        as_of_version_0_1(tmp_path / folder)
    wider = study(now, [harmless, telling], trials=3)
    assert wider.run(tmp_path / "same", engine="numpy").table.equals(
        wider.run(engine="numpy").table
    )
    with pytest.raises(ValueError, match=f"pass {advice}"):
        wider.run(tmp_path / "other")
    assert len(study(then, [telling], trials=3).run(tmp_path / "other", engine="numpy")) == 3
    for folder in ("same", "other"):
        assert_replays(ss.load_results(tmp_path / folder))


def test_a_redefined_measure_takes_no_new_trials(tmp_path):
    options = {"algorithms": {"a": nx.cycle_graph(5)}, "flow": ["interaction_diversity"]}
    study(**options).run(tmp_path)
    as_of_version_0_1(tmp_path)
    assert len(study(**options).run(tmp_path)) == 2
    with pytest.raises(ValueError, match=r"interaction_diversity .* new folder"):
        study(**options, trials=3).run(tmp_path)


def test_the_old_default_vmax_resumes_as_a_factors_level(tmp_path):
    def design(rule, bits=20, **options):
        swarm = ss.Swarm(nx.cycle_graph(5), ss.Binary())
        return study({"a": swarm}, [peaks(bits)], factors={"rule": [rule]}, **options)

    design(ss.Binary(vmax=4)).run(tmp_path, engine="numpy")
    as_of_version_0_1(tmp_path)
    with pytest.raises(ValueError, match="pass vmax=4"):
        design(ss.Binary(), bits=101).run(tmp_path)
    for trials in (3, 4):
        design(ss.Binary(), trials=trials).run(tmp_path, engine="numpy")
    assert len(ss.load_results(tmp_path)) == 4


def test_reseeding_is_refused_where_trials_would_share_their_numbers(tmp_path):
    swarms = {"a": ss.Swarm(marked(), events=[ss.Reseed(7, at=5)])}
    with pytest.raises(ValueError, match="would not be independent"):
        study(swarms, trials=2)
    study(swarms, trials=1).run(tmp_path, engine="numpy")
    assert_replays(ss.load_results(tmp_path))
