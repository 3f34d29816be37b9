"""Traces that the first release saved, against the answers that it gave for them."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest

import socialswarm as ss
from socialswarm.flow import format_1

SAVED = Path(__file__).with_name("format-1")
ORDERS, RULES = ("synchronous", "sequential", "shuffled"), ("best", "equal", "edge", "fitness")


@pytest.mark.parametrize("block", [100, format_1.BLOCK])
@pytest.mark.parametrize("name", ["-".join(pair) for pair in product(ORDERS, RULES)])
def test_an_old_trace_gives_its_old_answers(name, block, tmp_path, monkeypatch):
    """Between them, the runs had failing links, rewiring, no self and every intervention."""
    monkeypatch.setattr(format_1, "BLOCK", block)
    migrated = ss.Trace.load(SAVED / f"{name}.npz")
    migrated.save(tmp_path / "again")
    for trace in (migrated, ss.Trace.load(tmp_path / "again")):
        ours = {
            "voices": trace.voices().iloc[:, :5],
            "discoveries": trace.discoveries.iloc[:, :5],
            "ancestry": trace.ancestry()[["id", "weight"]],
            "spread_speed": ss.flow.MEASURES["spread_speed"](trace),
        }
        with np.load(SAVED / "answers.npz") as answers:
            for what, found in ours.items():
                np.testing.assert_allclose(np.array(found, float), answers[f"{name} {what}"], 1e-12)


def test_an_old_trace_does_not_guess_at_copies():
    trace = ss.Trace.load(SAVED / "synchronous-best.npz")
    assert trace.discoveries[["copied", "origin"]].isna().all(axis=None)
    with pytest.raises(ValueError, match="format 1, which did not record copies"):
        trace.cascade(0, "copies")


def test_an_old_trace_keeps_its_drawing():
    graph = ss.Trace.load(SAVED / "drawn.npz").graph()
    assert dict(graph.nodes(data="pos")) == dict(ss.topologies.von_neumann(12).nodes(data="pos"))
