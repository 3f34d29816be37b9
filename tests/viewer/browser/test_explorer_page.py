import networkx as nx
import pytest
from playwright.sync_api import expect

import socialswarm as ss
from socialswarm.viewer.explorer import contents

NAMES = ["<b>x</b>", "$$x_1$$", "</script>", (0, 1), *range(4, 12)]
WORLD = nx.relabel_nodes(nx.connected_watts_strogatz_graph(12, 4, 0.3, 1), dict(enumerate(NAMES)))


def traced(problem=None, **settings):
    swarm, problem = ss.Swarm(WORLD, **settings), problem or ss.problems.rastrigin(5)
    return ss.run(swarm, problem, 40, seed=1, trace=True, engine="agents").trace


def visit(tab, folder, trace):
    tab.goto(ss.viewer.explore(trace).save(folder / "flow.html").as_uri())
    expect(tab.get_by_text("was found by particle")).to_be_visible()


def shown(tab, table, *columns):
    data = tab.evaluate("name => Bokeh.documents[0].get_model_by_name(name).data", table)
    return list(zip(*(data[column] for column in columns), strict=True))


def follow(tab, discovery):
    tab.get_by_label("or any, by its id").fill(str(discovery))
    tab.get_by_label("or any, by its id").press("Enter")
    expect(tab.get_by_text(f"Discovery {discovery}", exact=True)).to_be_visible()


def arrivals(trace, discovery, definition="lineage"):
    return [
        (str(row.particle), str(row.path[-2]) if row.path[1:] else "(found it)", row.discovery)
        for row in trace.cascade(discovery, definition).itertuples()
    ]


@pytest.mark.parametrize(
    "settings",
    [{"delay": 1}, {"order": "shuffled", "rule": ss.FullyInformed(), "link_failure": 0.4}],
    ids=["late", "many voices"],
)
def test_the_page_shows_the_traces_own_cascades(tab, tmp_path, settings):
    visit(tab, tmp_path, trace := traced(**settings))
    for discovery in range(0, len(trace.discoveries), len(trace.discoveries) // 6):
        follow(tab, discovery)
        assert shown(tab, "spread", "name", "source", "id") == arrivals(trace, discovery)
    assert tab.errors == []


def test_copies_and_a_descent_that_cannot_be_known(tab, tmp_path):
    visit(tab, tmp_path, trace := traced(ss.problems.nk(12, 4, seed=1), rule=ss.Imitation()))
    tab.get_by_label("through").select_option(label="its exact copies")
    for record in trace.records[:3]:
        follow(tab, record)
        assert shown(tab, "spread", "name", "source", "id") == arrivals(trace, record, "copies")

    class Liar(ss.Particle):
        def tell(self):
            return self.best._replace(cost=-1.0, position=self.best.position / 2)

    tab.goto(ss.viewer.explore(traced(particle=Liar), 0).save(tmp_path / "lies.html").as_uri())
    expect(tab.get_by_text("Whom that discovery reached cannot be known")).to_be_visible()
    tab.get_by_label("Pick a particle").select_option(label="5")
    tab.get_by_role("button", name="Forward").click()
    expect(tab.get_by_text("What guided particle 5 in step 1")).to_be_visible()
    assert shown(tab, "heard", "id") == [("unknown",)] and tab.errors == []


def test_every_control(tab, tmp_path, keep):
    visit(tab, tmp_path, trace := traced())
    tab.get_by_label("Follow one of").select_option(index=3)
    cascade = trace.cascade(trace.records[2])
    end = cascade["iteration"].max()
    expect(tab.get_by_text(f"By step {end} it has reached {len(cascade) - 1} of")).to_be_visible()
    tab.get_by_role("button", name="Watch it spread").click()
    expect(tab.get_by_role("button", name="Play")).to_be_visible()
    tab.get_by_role("button", name="Back").click()
    tab.get_by_label("Pick a particle").select_option(label="<b>x</b>")
    expect(tab.get_by_text(f"What guided particle <b>x</b> in step {end - 1}")).to_be_visible()
    heard = trace.voices(end - 1, end - 1).query("particle == '<b>x</b>'")["discovery"].item()
    age = end - 1 - trace.discoveries["iteration"][heard]
    assert shown(tab, "heard", "id", "age") == [(heard, age)]
    tab.locator(".slick-row:visible").first.click()
    expect(tab.get_by_text(f"Discovery {heard}", exact=True)).to_be_visible()

    tab.get_by_role("button", name="Play").click()
    expect(tab.get_by_text("By step 40 ")).to_be_visible()
    tab.get_by_text("The final best's ancestry", exact=True).click()
    assert shown(tab, "line", "id") == [(k,) for k in trace.ancestry()["id"]]
    for width in (800, 1024, 1366):
        tab.set_viewport_size({"width": width, "height": 900})
        tab.wait_for_function("document.documentElement.scrollWidth <= innerWidth")
        keep(f"explorer-{width}")
    assert tab.errors == []


def test_a_thinned_page_says_so_and_is_still_true(tab, tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "MOST_VOICES", 100)
    monkeypatch.setattr(contents, "THINNED_VOICES", 100)
    visit(tab, tmp_path, trace := traced())
    expect(tab.get_by_text("what was heard in 8 of the 40 steps")).to_be_visible()
    follow(tab, record := trace.records[3])
    assert shown(tab, "spread", "name", "source", "id") == arrivals(trace, record)
    tab.get_by_label("or any, by its id").fill(str(min({0, 1} - {*trace.records})))
    tab.get_by_label("or any, by its id").press("Enter")
    expect(tab.get_by_text("cannot follow that discovery")).to_be_visible()
    assert tab.errors == []
