import dataclasses
import json
import tracemalloc

import networkx as nx
import numpy as np
import pytest

import socialswarm as ss
from socialswarm.flow import MEASURES, cascades, distances


def traced(graph, iterations=30, seed=1, problem=None, engine="numpy", **settings):
    swarm, problem = ss.Swarm(graph, **settings), problem or ss.problems.sphere(3)
    return ss.run(swarm, problem, iterations, seed=seed, trace=True, engine=engine).trace


def test_parents_by_hand(by_hand):
    assert by_hand.discoveries["parent"].tolist() == [-1, -1, -1, -1, 0, 3, 4, 5, 6, 8]
    assert by_hand.ancestry()["particle"].tolist() == list("abcb")  # a's tie at 3 came later
    assert by_hand.ancestry(7)["id"].tolist() == [3, 5, 7]


def test_cascades_by_hand(by_hand):
    lineage = by_hand.cascade(0)
    assert lineage["path"].tolist() == [("a",), ("a", "b"), ("a", "b", "c")]
    assert lineage["delay"].tolist() == lineage["distance"].tolist() == [0, 1, 2]

    caught = by_hand.cascade(0, "catch-up").set_index("particle")
    assert caught["delay"].to_dict() == {"a": 0, "c": 2, "d": 2, "b": 3}
    assert caught["descendant"].to_dict() == {"a": True, "c": True, "d": False, "b": True}
    assert caught.loc["b", "path"] == ("a", "b", "c", "b")
    # a was better than 6 already, so it did not become as good.
    assert by_hand.cascade(4, "catch-up")["particle"].tolist() == list("bcd")

    assert by_hand.takeover().tolist() == [0.25, 0.5, 0.75, 0.75, 0.75]
    assert by_hand.takeover(0, "catch-up").tolist() == [0.25, 0.25, 0.75, 1, 1]


def test_influence_by_hand(by_hand):
    edges = {
        u + v: tuple(data.values()) for u, v, data in by_hand.influence_graph().edges(data=True)
    }
    assert edges == {
        **{"ab": (2, 1), "ba": (1, 1), "bc": (2, 1)},
        **{"cb": (1, 1), "cd": (2, 0), "dc": (1, 0)},
    }
    table = by_hand.influence(centralities={"between": nx.betweenness_centrality})
    assert table["share"].tolist() == pytest.approx([2 / 9, 3 / 9, 3 / 9, 1 / 9])
    assert table["discovery_share"].tolist() == [1 / 4, 2 / 4, 1 / 4, 0]
    assert table["ancestry_share"].tolist() == [1 / 4, 2 / 4, 1 / 4, 0]
    assert by_hand.influence(2, 3)["ancestry_share"].tolist() == [0, 1 / 2, 1 / 2, 0]
    assert table["followed_self"].tolist() == [3, 1, 1, 2]
    assert table["closeness"].tolist() == pytest.approx([11 / 18, 15 / 18, 15 / 18, 11 / 18])
    assert table["between"].tolist() == pytest.approx([0, 2 / 3, 2 / 3, 0])
    assert by_hand.unused_edges(1, 1) == [("b", "c")]
    assert by_hand.leaders["particle"].tolist() == list("aacbb")


def test_moves_by_hand(by_hand):
    assert by_hand.moves(2, 2).to_numpy().tolist() == [
        [2, "a", "a", 0, 5, 0, 2],
        [2, "b", "a", 4, 6, 0, 2],
        [2, "c", "b", 6, 4, 4, 1],
        [2, "d", "d", 7, 4.5, 5, 1],
    ]


def test_measures_by_hand(by_hand):
    assert {name: measure(by_hand) for name, measure in MEASURES.items()} == pytest.approx(
        {
            # Discoveries 0, 4, 6 and 8 reach others after (1, 2), (1, 3), (1, 2) and (1).
            "spread_speed": (1.5 + 4 / 3 + 1.5 + 1) / 12,
            # Records 0, 6 and 8 are matched after (2, 2, 3), (1, 2) and (1).
            "catch_up_speed": (4 / 3 + 1.5 + 1) / 9,
            "influence_gini": 7 / 36,
            "unused_edge_share": 0,
            "leader_changes": 2,
            "interaction_diversity": 0,  # all three ties weigh 3/8, and so are dropped at once
            "final_diversity": 2,
        }
    )
    # The ties weigh 2/4, 1/4 and 1/4 in the first half, and 1/4, 2/4 and 2/4 in the second.
    assert by_hand.tie_strength(1, 2) == pytest.approx(4 / 16)
    assert by_hand.tie_strength(3, 4) == pytest.approx(5 / 16)
    # Counted from the weakest, the ties of 2/4 last halfway from 0 to 1/4.
    assert by_hand.interaction_diversity(1, 2) == pytest.approx(1 / 8 / 4)
    assert by_hand.interaction_diversity(3, 4) == pytest.approx(2 / 8 / 4)
    # Steps 1 to 3 make one window of three, with ties of 2/6 each, and step 4 is left over.
    assert by_hand.tie_strength(window=[2, 3]) == pytest.approx((9 / 32 + 1 / 4) / 2)


@pytest.mark.parametrize("rule", [ss.Constriction(), ss.FullyInformed(weights="fitness")])
def test_engines_give_the_same_measures(engine, rule):
    settings = {
        "rule": rule,
        "order": "shuffled",
        "link_failure": 0.2,
        "rewire": ss.AdaptiveRandom(),
    }
    ours, theirs = (traced(nx.cycle_graph(8), engine=e, **settings) for e in (engine, "agents"))
    assert [f(ours) for f in MEASURES.values()] == [f(theirs) for f in MEASURES.values()]
    assert ours.voices().equals(theirs.voices())


@pytest.mark.parametrize("rule", [ss.Constriction(), ss.FullyInformed()])
def test_lineage_travels_one_hop_a_step_at_most(rule):
    trace = traced(nx.cycle_graph(15, nx.DiGraph), 80, rule=rule)
    rows = [row for k in trace.ancestry()["id"][:20] for row in trace.cascade(k).itertuples()]
    assert all(row.delay >= len(row.path) - 1 >= row.distance for row in rows)
    assert all(row.distance == (row.particle - row.path[0]) % 15 for row in rows)
    assert any(row.delay == row.distance > 1 for row in rows)


@pytest.mark.parametrize("order", ["synchronous", "shuffled"])
@pytest.mark.parametrize(
    ("problem", "rule"),
    [(ss.problems.sphere(3), ss.Constriction()), (ss.problems.peaks(8, 2, 1), ss.Binary())],
    ids=["smooth", "full of ties"],
)
def test_on_a_ring_no_label_is_more_influential(order, problem, rule):
    shares = {
        f"share_{i}": lambda trace, i=i: np.mean(np.delete(trace.informants, i, axis=1) == i)
        for i in range(6)
    }
    swarm = ss.Swarm(ss.topologies.ring(6), rule, order=order)
    study = ss.Study({"ring": swarm}, [problem], 1500, 15, seed=1, flow=shares)
    table = study.run(engine="numpy").table[list(shares)]
    excess = table.sub(table.mean(axis=1), axis=0)
    assert (excess.mean().abs() < 3.5 * excess.sem()).all()
    assert (3.5 * excess.sem() < 0.1 * table.mean()).all()  # it would have seen a bias of a tenth


def test_a_study_column_is_the_measure_of_that_trial():
    problem = ss.problems.sphere(3)
    table = ss.Study({"star": nx.star_graph(6)}, [problem], 3, 60, seed=1, flow=True).run().table
    trace = traced(nx.star_graph(6), 60, int(table["seed"][2]))
    assert table.loc[2, list(MEASURES)].tolist() == [f(trace) for f in MEASURES.values()]


def test_distance_and_centrality_follow_a_changing_graph():
    trace = traced(nx.path_graph(4), 40, rewire=ss.Schedule({11: nx.complete_graph(4)}))
    assert [trace.graph(t).size() for t in (10, 11)] == [3, 6]
    late = trace.cascade(trace.ancestry().query("iteration >= 10")["id"].iloc[0])
    assert late["distance"].tolist() == [0, 1, 1, 1]
    # News that sets out from 0 in step 10 reaches 3 in two steps, and in three if it is earlier.
    table = trace.influence(centralities={"met": lambda g: dict(g.degree(weight="steps"))})
    assert table["closeness"][0] == pytest.approx((9 * 11 / 18 + 2 / 3 + 30) / 40)
    assert table["met"].tolist() == [100, 110, 110, 100]


def test_contacts_carry_news_only_in_their_order():
    def contact(*edges):
        graph = nx.empty_graph("abc")
        graph.add_edges_from(edges)
        return graph

    meetings = {2: contact("ab"), 3: contact(), 4: contact("bc"), 5: contact()}
    trace = traced(contact(), 5, rewire=ss.Schedule(meetings))
    assert cascades.distances(trace, 0, np.zeros(3)).tolist() == [0, 1, 2]
    assert cascades.distances(trace, 2, np.zeros(3)).tolist() == [np.inf, 1, 0]
    from_a, from_c = 1 / 2 + 1 + 1 / 4 + 1 / 3, 1 / 4 + 1 / 3 + 1 / 2 + 1
    assert trace.influence()["closeness"][[0, 2]].tolist() == pytest.approx(
        [from_a / 10, from_c / 10]
    )


def test_closeness_of_a_long_changing_run_is_estimated_from_some_particles(monkeypatch):
    trace = traced(nx.star_graph(59), 60, rewire=ss.AdaptiveRandom())
    exact = trace.influence()["closeness"]
    monkeypatch.setattr(distances, "WORK", 1)
    assert 0 < abs(trace.influence()["closeness"] / exact - 1).max() < 0.1


@pytest.mark.parametrize("rule", [ss.Constriction(), ss.FullyInformed()])
@pytest.mark.parametrize("graph", [nx.empty_graph(1), nx.empty_graph(3)])
@pytest.mark.parametrize("include_self", [True, False])
def test_with_nobody_to_hear_nothing_spreads(graph, rule, include_self):
    trace = traced(graph, rule=rule, include_self=include_self)
    assert len(trace.cascade(0)) == 1
    assert trace.influence()["share"].isna().all()
    assert (trace.influence_graph().size(), trace.unused_edges()) == (0, [])
    assert trace.moves()["informant"].isna().all() != include_self
    measured = {name: measure(trace) for name, measure in MEASURES.items()}
    assert not measured["spread_speed"] > 0
    assert measured["interaction_diversity"] == 0
    assert np.isnan([measured["influence_gini"], measured["unused_edge_share"]]).all()


@pytest.mark.parametrize("rule", [ss.Constriction(), ss.FullyInformed(weights="fitness")])
def test_no_finite_value_and_no_step(rule):
    hopeless = ss.Problem(lambda x: np.nan, bounds=[(0, 1)])
    trace = traced(nx.path_graph(3), 5, problem=hopeless, rule=rule)
    assert trace.discoveries.empty and trace.leaders.empty and trace.voices().empty
    assert (trace.moves()["best_value"] == np.inf).all()
    assert np.isnan([f(trace) for f in MEASURES.values()]).sum() == 3
    with pytest.raises(ValueError, match="no finite value"):
        trace.ancestry()

    start = ss.SwarmModel(ss.Swarm(nx.path_graph(3), rule), ss.problems.sphere(2), 1).trace
    assert start.moves().empty and start.voices().empty
    assert len(start.cascade(0)) == len(start.ancestry()) == len(start.takeover()) == 1
    assert start.influence()["degree"].tolist() == [1, 2, 1]
    assert np.isnan([f(start) for f in MEASURES.values()]).sum() == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.cascade(10), "discovery must be .* at most 9; got 10"),
        (lambda t: t.cascade(-1), "discovery must be"),
        (lambda t: t.cascade(None), "discovery must be"),
        (
            lambda t: t.cascade(0, "catchup"),
            "definition must be one of 'lineage', 'copies'",
        ),
        (lambda t: t.influence_graph(0), "first must be .* at least 1"),
        (lambda t: t.influence_graph(3, 2), "last must be .* at least 3"),
        (lambda t: t.moves(1, 5), "last must be .* at most 4"),
        (lambda t: t.graph(5), "iteration must be"),
        (lambda t: t.interaction_diversity(window=5), "window must be .* at most 4"),
        (lambda t: t.interaction_diversity(window=[]), "window must be"),
        (lambda t: t.influence(centralities={"share": len}), "new column names"),
        (lambda t: t.influence(centralities=["betweenness"]), "functions of a graph"),
    ],
)
def test_bad_input(by_hand, call, message):
    with pytest.raises(ValueError, match=message):
        call(by_hand)


def test_editing_a_table_leaves_the_trace_alone(by_hand):
    before = [f(dataclasses.replace(by_hand)) for f in MEASURES.values()]
    for table in (by_hand.discoveries, by_hand.moves(), by_hand.leaders, by_hand.ancestry()):
        for column in table.select_dtypes("number"):
            table.loc[:, column] = 0
    assert [f(by_hand) for f in MEASURES.values()] == before


@pytest.mark.parametrize(
    "labels",
    [
        ["é", "<b>", "1"],
        [(0, 1), (1, 0), (1, (2, "x"))],
        [1, "two", (3,), 4.5],
        [1, 2.5, 3],
        [(0, 1), -4, 5],
    ],
)
def test_labels_come_back_as_they_were(labels, tmp_path):
    trace = traced(nx.cycle_graph(labels))
    trace.save(tmp_path / "run.trace")
    loaded = ss.Trace.load(tmp_path / "run.trace")
    assert loaded.voices().equals(trace.voices())
    for found in (
        loaded.nodes,
        loaded.influence_graph(),
        loaded.discoveries["particle"],
        loaded.moves()["particle"],
        loaded.influence()["particle"],
    ):
        assert set(map(repr, found)) == set(map(repr, labels))
    assert [path.name for path in tmp_path.iterdir()] == ["run.trace"]


def test_a_file_keeps_the_drawing_and_the_positions(tmp_path):
    trace = traced(ss.topologies.von_neumann(12))
    trace.save(tmp_path / "t.npz")
    loaded = ss.Trace.load(tmp_path / "t.npz")
    assert tuple(loaded.graph().nodes[5]["pos"]) == ss.topologies.von_neumann(12).nodes[5]["pos"]
    np.testing.assert_array_equal(loaded.positions, trace.positions)


@pytest.mark.parametrize("rewire", [None, ss.AdaptiveRandom()])
def test_the_users_attributes_survive(rewire, tmp_path):
    club = nx.karate_club_graph()
    club.nodes[0].update(followed_self="yes", pos=np.array([1.0, 2.0]))
    nx.set_edge_attributes(club, "friends", "kind")
    trace = traced(club, rewire=rewire)
    trace.save(tmp_path / "t")
    for t in (trace, ss.Trace.load(tmp_path / "t")):
        graph, followed = t.graph(30), t.influence_graph()
        assert graph.nodes[33]["club"] == followed.nodes[33]["club"] == "Officer"
        assert tuple(graph.nodes[0]["pos"]) == (1, 2)
        assert followed.nodes[0]["graph_followed_self"] == "yes"
        assert dict(t.graph(1).edges) == dict(club.edges)
        for u, v, data in t.influence_graph(1, 1).edges(data=True):
            assert (data["kind"], data["graph_weight"]) == ("friends", club[u][v]["weight"])
            assert data["weight"] == 1


def test_bad_files_are_refused(by_hand, tmp_path):
    path = tmp_path / "t.npz"
    by_hand.save(path)
    whole, arrays = path.read_bytes(), dict(np.load(path))
    for content in (b"", b"a,b\n", whole[: len(whole) // 2]):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="not a whole trace"):
            ss.Trace.load(path)
    np.savez(path, **arrays | {"value": np.array([{"pickled": 1}])})
    with pytest.raises(ValueError, match="allow_pickle"):
        ss.Trace.load(path)
    header = json.loads(arrays["header"].item()) | {"socialswarm_trace": 3}
    np.savez(path, **arrays | {"header": json.dumps(header)})
    with pytest.raises(ValueError, match="format 3; this version reads 1 to 2"):
        ss.Trace.load(path)


def test_voices_take_a_few_bytes_and_are_analyzed_in_blocks(monkeypatch):
    monkeypatch.setattr("socialswarm.flow.loops.COMPILE", 0)

    def peak(steps):
        trace = traced(nx.complete_graph(100), steps, rule=ss.FullyInformed())
        assert sum(a.nbytes for a in trace.packed if a is not None) < 5 * 100**2 * steps
        trace.influence_graph()  # so that Numba's own memory does not count
        tracemalloc.start()
        assert trace.influence_graph()[0][1]["weight"] == pytest.approx(steps / 100)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(300) < 1.2 * peak(100)


def test_a_tie_for_the_lead_goes_by_the_seed_and_not_by_label():
    flat, swarm = ss.Problem(lambda x: 0.0, bounds=[(0, 1)]), ss.Swarm(nx.complete_graph(4))
    traces = [ss.run(swarm, flat, 1, seed=seed, trace=True).trace for seed in range(30)]
    leaders = [trace.leaders["particle"][0] for trace in traces]
    assert leaders == [trace.informants[0, 0] for trace in traces]
    assert set(leaders) == {0, 1, 2, 3}
