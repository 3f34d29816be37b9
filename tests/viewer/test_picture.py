import io
import itertools
import math

import networkx as nx
import numpy as np
import pytest
from matplotlib.quiver import Quiver
from matplotlib.text import Text
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import socialswarm as ss
from socialswarm.viewer import display, landscape
from socialswarm.viewer.drawing.style import SHADES, Scale

BOX = [(-1, 1)] * 2


def drawn(model, **options):
    """The figure's axes: the network, the search space, the curve and the color bar."""
    picture = display.blank({display.title(model): model}, **options)
    display.draw(picture, model)
    return picture.figure.axes


def test_a_model_shows_itself_as_a_small_png(make):
    png = make(steps=2)._repr_png_()
    assert Image.open(io.BytesIO(png)).size == (1000, 420)
    assert len(png) < 40_000


def test_the_panels_show_the_model(make):
    model = make(ss.topologies.star(7), ss.problems.sphere(4), steps=3)
    network, space, curve, _ = drawn(model, coordinates=(3, 1))
    (arrows,) = network.findobj(Quiver)
    nodes = next(c for c in network.collections if len(c.get_linewidths()) == 7)
    xy = np.asarray(nodes.get_offsets())

    def nearest(points):
        return np.linalg.norm(points[:, None] - xy, axis=2).argmin(axis=1).tolist()

    ends = zip(nearest(arrows.XY), nearest(arrows.XY + np.c_[arrows.U, arrows.V]), strict=True)
    assert set(ends) == {(p.informant, p.label) for p in model.particles if p.informant != p.label}
    bests = [p.best_value for p in model.particles]
    assert_allclose(
        nodes.get_facecolors()[[np.argmin(bests), np.argmax(bests)]], SHADES([1.0, 0.0])
    )

    dots = np.vstack([c.get_offsets() for c in space.collections[:-1]])
    assert sorted(dots.tolist()) == sorted(
        model.positions[:, [3, 1]].clip(*space.get_xlim()).tolist()
    )
    assert (space.get_xlabel(), space.get_ylabel()) == ("coordinate 3", "coordinate 1")
    assert "2 of 4 coordinates, cut through" in space.get_title()
    same_run = ss.run(model.swarm, model.problem, iterations=3, seed=1, engine="numpy")
    assert_array_equal(curve.lines[0].get_ydata(), same_run.curve)


def key_of(figure):
    return figure.texts[1].get_text().replace("\N{NO-BREAK SPACE}", " ")


@pytest.mark.parametrize(
    "settings",
    [
        {"rule": ss.FullyInformed(weights="fitness"), "link_failure": 0.3},
        {"delay": 2, "attention": 1, "order": "shuffled"},
        {"roles": {0: ss.FullyInformed()}, "events": [ss.Silence(1, at=3), ss.Remove(3, at=4)]},
        {"rule": ss.Imitation("common"), "problem": ss.problems.nk(4, 1, seed=1)},
    ],
)
def test_the_arrows_are_the_traces_voices(make, settings):
    model, count = make(ss.topologies.gbest(8), **settings), 0
    for t in range(1, 8):
        model.step()
        voices = model.trace.voices(t, t)[["source", "particle", "share", "age"]].to_numpy(float)
        voices = voices[voices[:, 0] != voices[:, 1]]
        assert_allclose(np.transpose(display.snapshot(model).pulls[:4]), voices)
        count += len(voices)
    assert count and sum(q.N for q in drawn(model)[0].findobj(Quiver)) == len(voices)


def test_late_news_is_drawn_as_outdated_once_its_teller_has_better(make):
    model = make(nx.DiGraph([("a", "b")]), delay=2, include_self=False, steps=3)
    model.plant("a", [0, 0])
    seen = []
    for _ in range(3):
        model.step()
        seen += display.snapshot(model).pulls.outdated.tolist()
    assert seen == [True, True, False]
    assert display.snapshot(model).pulls.age.tolist() == [3]


def test_roles_links_and_events_are_in_the_key_only_when_there(make):
    graph = ss.topologies.ring(6)
    nx.set_edge_attributes(graph, 0, "lag")
    graph.edges[0, 1]["lag"] = 3
    events = [ss.Silence(1, at=2), ss.Remove(2, at=2), ss.Cut(3, 4, at=2)]
    model = make(graph, delay="lag", roles={5: ss.Constriction(phi=2.4)}, events=events, steps=1)
    before = key_of(drawn(model)[0].figure)
    model.step()
    after = key_of(drawn(model)[0].figure)
    assert "□ Constriction(phi=2.4)" in before and "dashed edge" in before
    for word in ("silenced", "removed", "cut"):
        assert word in after and word not in before


def test_a_large_network_names_the_picked_particle_its_informant_and_the_leader(make):
    model = make(nx.les_miserables_graph(), include_self=False, steps=3)
    picture, cosette = display.blank({"": model}), model.particle("Cosette")
    display.draw(picture, model, cosette.index)
    names = {text.get_text().split(" (")[0] for text in picture.figure.axes[0].texts}
    assert names == {"Cosette", cosette.informant, model.swarm.nodes[model.best.finder]}


def test_a_cut_edge_goes_from_a_picture_that_is_redrawn(make):
    model = make()
    picture = display.blank({display.title(model): model})
    before = display.draw(picture, model)
    model.remove_edge(0, 1)
    assert before != display.draw(picture, model) == ss.viewer.picture(model)


def test_bits_are_a_raster(make):
    model = make(problem=ss.problems.peaks(12, 2, seed=1), rule=ss.Binary(), steps=2)
    assert_array_equal(drawn(model)[1].images[0].get_array(), model.positions)


def test_imitators_show_the_strings_that_they_kept(make):
    model = make(problem=ss.problems.nk(8, 2, seed=1), rule=ss.Imitation(), steps=9)
    kept = [particle.best_position for particle in model.particles]
    assert_array_equal(drawn(model)[1].images[0].get_array(), kept)


def test_the_scale_runs_from_worst_to_best():
    values = np.array([1, 10, 1000, 0, np.inf])
    assert_allclose(Scale(values, maximize=False).shade(values), [0.75, 0.5, 0, 1, np.nan])
    assert Scale(values, maximize=False).ticks()[1] == ["0", "10", "1000"]
    values = np.array([-1.0, 0, 3])
    assert_allclose(Scale(values, maximize=True).shade(values), [0, 0.25, 1])


def test_the_contours_are_a_slice_through_the_point():
    problem = ss.Problem(lambda x: x[0] + 10 * x[2] + 100 * x[3], [(0, 1), (2, 2), (0, 3), (0, 9)])
    ground = landscape.Landscape(problem)(np.array([0.5, 2, 0.5, 7]))
    assert ground.coordinates == (0, 2)  # 1 is fixed
    assert_allclose(ground.values[[0, 0, -1], [0, -1, 0]], [700, 701, 730])


@pytest.mark.parametrize("maximize", [False, True])
def test_lighter_is_better(make, maximize):
    problem = ss.Problem(lambda x: x[:, 0] + 9 * x[:, 1], BOX, vectorized=True, maximize=maximize)
    (image,) = drawn(make(problem=problem))[1].images
    lowest, highest = image.to_rgba(image.get_array())[[0, -1], [0, -1], 0]
    assert (highest > lowest) == maximize and image.origin == "lower"


def test_the_window_follows_the_best_out_of_the_initial_range():
    problem = ss.Problem(lambda x: x @ x, init_range=[(10, 20)] * 2)
    low, high = landscape.Landscape(problem)(np.zeros(2)).window.T
    assert (low < 0).all() and (high > 20).all()


class Counted:
    calls = 0

    def __call__(self, x):
        Counted.calls += 1
        return x @ x


@pytest.mark.parametrize(("reset", "contours"), [(list, True), (None, False)])
def test_an_objective_that_keeps_state_or_is_turned_off_is_not_called(
    make, monkeypatch, reset, contours
):
    monkeypatch.setattr(landscape, "private", lambda problem: problem)
    model = make(problem=ss.Problem(Counted(), BOX, reset=reset))
    before = Counted.calls
    assert "contours" in drawn(model, contours=contours)[1].get_title()
    assert Counted.calls == before


@pytest.mark.parametrize(("seconds", "shape"), [(60, None), (0.001, (9, 9)), (1e-6, (65, 65))])
def test_a_slow_objective_gets_a_coarse_grid_or_none(monkeypatch, seconds, shape):
    monkeypatch.setattr(Counted, "calls", 0)
    monkeypatch.setattr(landscape, "private", lambda problem: problem)
    monkeypatch.setattr(landscape, "perf_counter", lambda: Counted.calls * seconds)
    view = landscape.Landscape(ss.Problem(Counted(), [(-1, 1)] * 3))
    assert getattr(view(np.zeros(3)).values, "shape", None) == shape
    assert (Counted.calls - 1) * seconds < 1.2 * landscape.SECONDS
    if shape is None:
        assert "slow" in view(np.ones(3)).note
        assert Counted.calls == 1  # and it is not tried again


def test_an_objective_that_raises_off_the_runs_path_costs_only_the_contours(make):
    model = make(problem=ss.Problem(lambda x: math.log(x[0]), [(0, 1)] * 2))
    assert "no contours: ValueError" in drawn(model)[1].get_title()


AWKWARD = {
    "one particle": {"graph": nx.empty_graph(1), "problem": ss.problems.sphere(1)},
    "200": {"graph": ss.topologies.gbest(200), "problem": ss.problems.rosenbrock(30)},
    "labels": {"graph": nx.DiGraph([("$x_1", "$a$"), ("", (1, 2)), ("<b>x</b>", "a\nb")])},
    "never finite": {"problem": ss.Problem(lambda x: math.nan, BOX, name="$x_1")},
    "flat and fixed": {"problem": ss.Problem(lambda x: 0, [(1, 1)] * 2)},
    "all removed": {"events": [ss.Remove(label) for label in range(5)]},
    "exploded": {"rule": ss.Inertia(1e200)},
    "negative": {"problem": ss.Problem(lambda x: -1e9 * x @ x, BOX, maximize=True)},
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_models_draw_with_no_text_overlapping_or_cut_off(make, case):
    axes = drawn(make(steps=3, **AWKWARD[case]))
    figure, texts = axes[0].figure, []
    for ax in axes[1:]:
        for axis in (ax.xaxis, ax.yaxis):
            low, high = sorted(axis.get_view_interval())
            ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=True)
            texts += [axis.label, *(label for at, label in ticks if low <= at <= high)]
    texts += [child for ax in axes for child in ax.get_children() if isinstance(child, Text)]
    boxes = {t: t.get_window_extent() for t in texts + figure.texts if t.get_text()}
    assert not [(a, b) for a, b in itertools.combinations(boxes, 2) if boxes[a].overlaps(boxes[b])]
    assert not [t for t in boxes if not all(figure.bbox.contains(*c) for c in boxes[t].corners())]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"coordinates": (0, 2)}, ValueError, "at most 1; got 2"),
        ({"coordinates": (1, 1)}, ValueError, "two that differ"),
        ({"contours": "no"}, ValueError, "True or False"),
        ({"particle": 9}, KeyError, "no node 9"),
    ],
)
def test_bad_options(make, options, error, message):
    with pytest.raises(error, match=message):
        ss.viewer.picture(make(), **options)
