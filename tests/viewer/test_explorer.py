import math

import networkx as nx
import pytest

import socialswarm as ss
from socialswarm.viewer.explorer import contents


def traced(graph, steps, problem=None, **settings):
    swarm, problem = ss.Swarm(graph, **settings), problem or ss.problems.sphere(10)
    return ss.run(swarm, problem, steps, seed=1, trace=True, engine="numpy").trace


@pytest.mark.parametrize(("size", "steps", "thinned"), [(200, 1000, False), (400, 2700, True)])
def test_the_file_stays_under_ten_megabytes(tmp_path, size, steps, thinned):
    explorer = ss.viewer.explore(traced(ss.topologies.von_neumann(size), steps))
    assert explorer.save(tmp_path / "flow.html").stat().st_size < 10**7
    assert any("thinned" in note for note in explorer.notes) == thinned


def test_a_page_that_comes_out_too_large_is_thinned(make, monkeypatch):
    monkeypatch.setattr(ss.viewer.explorer, "MOST_BYTES", 1000)
    assert "thinned" in ss.viewer.explore(make(steps=3).trace).notes[0]


def test_it_leads_with_the_particle_that_the_final_best_was_built_on(make):
    model = make(nx.DiGraph([(0, 1), (0, 2), (0, 3), (4, 0)]), steps=20)
    model.plant(3, [0, 0])
    trace = model.trace
    assert trace.influence().set_index("particle")["share"][3] == 0  # nobody can follow it
    assert "discoveries of particle 3, which make up 100%" in ss.viewer.explore(trace).html


def test_each_new_graph_is_kept_from_its_first_step(make):
    model = make(nx.path_graph(3), steps=2)
    model.remove_edge(0, 1)
    model.step()
    model.remove_edge(1, 2)
    model.step()
    edges = contents.Contents(model.trace, None).edges
    assert list(zip(*edges.values(), strict=True)) == [(1, 0, 1), (1, 1, 2), (3, 1, 2), (4, 0, 0)]


def test_a_lone_particle_that_has_not_moved(make):
    assert "1 particle made 1 discovery in 0 steps" in repr(
        ss.viewer.explore(make(nx.empty_graph(1)).trace)
    )


def test_refusals(make, tmp_path):
    trace = make(steps=1).trace
    with pytest.raises(TypeError, match="trace=True"):
        ss.viewer.explore(None)
    with pytest.raises(ValueError, match=r"discovery must be .* got 99"):
        ss.viewer.explore(trace, 99)
    with pytest.raises(ValueError, match=r"end in \.html"):
        ss.viewer.explore(trace).save(tmp_path / "flow.npz")
    with pytest.raises(ValueError, match="no finite value"):
        ss.viewer.explore(make(problem=ss.Problem(lambda x: math.nan, [(0, 1)])).trace)
