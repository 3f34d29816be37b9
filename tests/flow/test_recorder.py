"""Traces of what an engine reports, on cases small enough to work by hand."""

import dataclasses

import networkx as nx
import numpy as np
import pytest

import socialswarm as ss
from socialswarm.flow import MEASURES
from socialswarm.flow.recorder import Recorder, Voices, trace_size

A, B, C = range(3)


def tag(finder, serial=0):
    return serial * 3 + finder


def started(order="synchronous"):
    """The path a - b - c, with starts 0, 1 and 2 of values 5, 9 and 8."""
    recorder = Recorder(ss.Swarm(nx.path_graph("abc"), order=order), ss.problems.sphere(1), 1)
    recorder.discover([0] * 3, [C, A, B], [8, 5, 9], [False] * 3, [False] * 3)
    return recorder


def find(recorder, t, particle, cost, planted=False, copied=False):
    recorder.discover([t], [particle], [cost], [planted], [copied])


def made(recorder):
    return recorder.trace(np.zeros((3, 1)))


def test_a_parent_is_what_was_told_however_late_or_relayed():
    recorder = started()
    find(recorder, 1, A, 4)
    find(recorder, 2, C, 7)
    recorder.move([[A, A, C], [A, A, B]], [[tag(A), tag(A), tag(C)], [tag(A, 1), tag(A), tag(A)]])
    trace = made(recorder)
    assert trace.discoveries["parent"].tolist() == [-1, -1, -1, 0, 0]
    assert trace.moves(2)["age"].tolist() == trace.voices(2)["age"].tolist() == [1, 2, 2]
    assert trace.cascade(0)["path"].tolist() == [("a",), ("a", "b", "c")]
    assert trace.influence_graph()["b"]["c"] == {"weight": 1, "discoveries": 1}


def test_several_bests_in_a_step_and_a_worse_one():
    recorder = started()
    recorder.discover([1] * 3, [B, A, B], [1, 4, 6], [False] * 3, [False] * 3)
    find(recorder, 1, A, 3, planted=True)
    recorder.move([[A, A, C], [B, B, B]], [[0, 0, tag(C)], [tag(B, 1), tag(B, 2), tag(B, 2)]])
    trace = made(recorder)
    assert trace.discoveries["value"].tolist() == [5, 9, 8, 4, 1, 6, 3]
    assert trace.moves(2)["heard"].tolist() == [4, 5, 5]
    assert trace.moves(2)["best_value"].tolist() == [3, 6, 8]
    assert trace.best == 4


def test_a_cascade_follows_a_solution_through_its_copies():
    recorder = started()
    find(recorder, 1, B, 5, copied=True)
    find(recorder, 2, C, 5, copied=True)
    find(recorder, 3, C, 2)
    find(recorder, 4, B, 2, copied=True)
    tags = [[0, 0, tag(C)], [0, 0, tag(B, 1)], [0, 0, tag(C, 1)], [0, tag(C, 2), tag(C, 2)]]
    recorder.move([[A, A, C], [A, A, B], [A, A, C], [A, C, C]], tags)
    trace = made(recorder)
    assert trace.discoveries["origin"].tolist() == [0, 1, 2, 0, 0, 5, 5]
    assert trace.cascade(0, "copies")["path"].tolist() == [("a",), ("a", "b"), ("a", "b", "c")]
    assert trace.cascade(5, "copies")["particle"].tolist() == ["c", "b"]
    assert trace.takeover(3, "copies").tolist() == pytest.approx([1 / 3, 2 / 3, 2 / 3, 2 / 3])


@pytest.mark.parametrize("many", [False, True])
def test_a_made_up_best_gives_no_number(many):
    recorder = started()
    find(recorder, 1, B, 1)
    informants, tags = np.array([[A, A, C]]), np.array([[0, -2, tag(C)]])
    voices = Voices(np.arange(3), informants[0], tags[0], np.ones(3))
    recorder.move(informants, tags, voices if many else None)
    trace = made(recorder)
    assert trace.discoveries["parent"].isna().tolist() == [False, False, False, True]
    assert trace.voices().loc[1, ["discovery", "age"]].isna().all()
    assert trace.moves().loc[1, ["heard", "age"]].isna().all()
    assert np.isnan(MEASURES["spread_speed"](trace))
    for ask in (trace.ancestry, trace.takeover, lambda: trace.cascade(0)):
        with pytest.raises(ValueError, match=r"cannot be known.* discovery 3"):
            ask()
    caught = trace.cascade(0, "catch-up")
    assert caught["descendant"].isna().tolist() == [False, True]
    assert caught["path"].tolist() == [("a",), None]
    assert trace.influence()["followed"].tolist() == [1, 0, 0]  # who told it is known
    assert len(trace.cascade(3)) == len(trace.ancestry(0)) == 1


def test_descent_in_a_circle_is_unknown():
    recorder = started("sequential")
    recorder.discover([1] * 3, [A, B, C], [3, 2, 1], [False] * 3, [False] * 3)
    recorder.move([[B, A, B]], [[tag(B, 1), tag(A, 1), tag(B, 1)]])
    assert made(recorder).parents.tolist() == [-1, -1, -1, -2, -2, 4]


def test_moves_with_one_voice_and_with_many(tmp_path):
    recorder = started()
    find(recorder, 2, B, 1)
    move, source = np.array([0, 1, 1]), np.array([A, A, C])
    for shares in ([1, 0.5, 0.5], [1, 0.75, 0.25]):
        recorder.move([[A, A, -1]], [[0, 0, -1]], Voices(move, source, source, np.array(shares)))
    recorder.note("removed", (C, 1))
    trajectory = np.arange(9.0).reshape(3, 3, 1)
    dataclasses.replace(made(recorder), trajectory=trajectory).save(tmp_path / "t")
    trace = ss.Trace.load(tmp_path / "t")
    assert trace.voices()["share"].tolist() == [1, 0.5, 0.5, 1, 0.75, 0.25]
    assert trace.ancestry()[["id", "weight"]].to_numpy().tolist() == [[0, 0.75], [2, 0.25], [3, 1]]
    assert trace.removed == ((C, 1),)
    np.testing.assert_array_equal(trace.trajectory, trajectory)


def test_a_guide_that_heard_nobody_starts_a_line_of_its_own():
    recorder = started("shuffled")
    recorder.discover([1] * 2, [B, C], [3, 2], [False] * 2, [False] * 2)
    voices = Voices(*map(np.array, ([B], [C], [tag(C, 1)], [1.0])))
    recorder.move([[-1, C, -1]], [[-1, tag(C, 1), -1]], voices)
    assert [made(recorder).cascade(k)["discovery"].tolist() for k in (0, 4)] == [[0], [4, 3]]


def test_cutting_the_logs_back_undoes_a_step():
    recorder = started()
    lengths = [len(log) for log in recorder.logs()]
    find(recorder, 1, A, 4)
    recorder.move([[A, A, C]], [[0, 0, 2]])
    recorder.note("silenced", (A, 1))
    for log, length in zip(recorder.logs(), lengths, strict=True):
        del log[length:]
    trace = made(recorder)
    assert (trace.iterations, len(trace.discoveries), trace.silenced) == (0, 3, ())


def test_a_budget_that_ends_within_a_step_drops_the_later_discoveries():
    recorder = started("sequential")
    recorder.discover([1] * 2, [A, B], [3, 2], [False] * 2, [False] * 2)
    recorder.move([[A, A, B]], [[0, tag(A, 1), tag(B, 1)]])
    trace = made(recorder).without_last(np.array([False, True, True]))
    assert trace.discoveries["value"].tolist() == [5, 9, 8, 3]
    assert trace.moves()["heard"].tolist() == [0, 3, 1]


def test_attention_limits_the_estimate_of_a_trace_and_the_trace_stays_within_it():
    swarm = ss.Swarm(nx.complete_graph(30), ss.FullyInformed(weights="fitness"), attention=2)
    trace = ss.run(swarm, ss.problems.sphere(2), 20, seed=1, trace=True).trace
    size = sum(a.nbytes for a in (trace.informants, trace.tags, *trace.events, *trace.packed))
    assert size < trace_size(21, swarm) < trace_size(21, swarm.replace(attention=None)) / 5
