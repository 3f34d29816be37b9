"""The explorer's page: its text, tables and controls. explorer.js fills them in."""

from html import escape
from importlib.resources import files

from bokeh import models as bk
from bokeh.document import Document
from bokeh.embed import file_html
from bokeh.events import DocumentReady
from bokeh.layouts import column, row
from bokeh.resources import INLINE

from ...plots.style import COLORS
from ..drawing.style import PICKED, REACHED
from .contents import Contents
from .plots import WIDE, ancestry, curve, network, spread

NUMBER = "<%- isNaN(value) ? 'unknown' : +value.toPrecision(6) %>"
TEMPLATE = """
{% block postamble %}
<link rel="icon" href="data:,">
<style>body {max-width: 1300px; margin: 0 auto; padding: 0 8px; background: white}</style>
{% endblock %}
"""

# The columns of what the script draws.
SHOWN = {
    "nodes": "x y name color rim size state",
    "labels": "x y name",
    "lines": "x0 y0 x1 y1",
    "arrows": "x0 y0 x1 y1 angle color",
    "spread": "x y x0 y0 color name index source step delay id value",
    "curve": "step value id name",
    "heard": "source id finder found age value share",
    "line": "step index name id value weight",
}
# Each table's tab, the sentence above it, and its columns.
TABLES = {
    "spread": (
        "Who passed it to whom",
        "A particle is reached when it first improves its best by building on the discovery, or "
        "on one that descends from it. Click a row to go to that step.",
        {
            "name": "Particle",
            "source": "Had it from",
            "step": "In step",
            "delay": "Steps later",
            "id": "Its discovery",
            "value": "Value",
        },
    ),
    "heard": (
        "What a particle heard",
        "",
        {
            "source": "Told by",
            "id": "Discovery",
            "finder": "Found by",
            "found": "In step",
            "age": "Age in steps",
            "value": "Value",
            "share": "Share of the pull",
        },
    ),
    "line": (
        "The final best's ancestry",
        "The discoveries that the final best was built on, oldest first. Weight is an ancestor's "
        "share of the credit. Click a row or a point to follow that discovery.",
        {"id": "Discovery", "name": "Found by", "step": "In step", "value": "Value"}
        | {"weight": "Weight"},
    ),
    "influence": (
        "Influence",
        "Each particle's share of the credit for the final best, of the discoveries that others "
        "made while following someone, and of all following, fruitful or not. Click a row to pick "
        "a particle.",
        {
            "name": "Particle",
            "ancestry_share": "Of the final best's ancestry",
            "discovery_share": "Of others' discoveries",
            "share": "Of all following",
        },
    ),
}


def page(contents: Contents, title: str) -> str:
    """Make the whole page as HTML."""
    shown = {
        name: bk.ColumnDataSource({field: [] for field in fields.split()}, name=name)
        for name, fields in SHOWN.items()
    }
    shown["influence"] = bk.ColumnDataSource(contents.influence.round(4).to_dict("list"))
    controls, clock = _controls(contents), bk.Span(dimension="height", line_dash="dotted")
    plots = {
        "network": network(shown),
        "spread": spread(shown["spread"]),
        "curve": curve(contents, shown["curve"], clock),
        "line": ancestry(contents, shown["line"]),
    }
    texts = {name: _text(TABLES[name][1]) for name in TABLES} | {"story": _text("")}
    tabs = bk.Tabs(tabs=[_tab(name, texts[name], shown[name], plots) for name in TABLES], **WIDE)

    held = ("discoveries", "voices", "cascades", "records", "ancestry", "edges")
    script = bk.CustomJS(
        module=True,
        code=files(__package__).joinpath("explorer.js").read_text("utf-8"),
        args={
            "held": {name: bk.ColumnDataSource(getattr(contents, name)) for name in held},
            "facts": {
                "names": contents.names,
                "places": contents.places.round(4).tolist(),
                "whole": contents.whole,
                "offered": contents.offered.tolist(),
                "maximize": contents.trace.maximize,
                "last": contents.trace.iterations,
                "colors": {"reached": REACHED, "finder": COLORS[4], "picked": PICKED},
            },
        }
        | {"shown": shown, "controls": controls, "plots": plots, "texts": texts}
        | {"tabs": tabs, "clock": clock},
    )
    for control in controls.values():
        if isinstance(control, bk.Button):
            control.js_on_event("button_click", script)
        else:
            control.js_on_change("value", script)
    for name in ("nodes", "spread", "curve", "heard", "line", "influence"):
        shown[name].selected.js_on_change("indices", script)
    plots["network"].js_on_event("rangesupdate", script)

    def line(*names: str) -> bk.Row:
        return row([controls[name] for name in names], **WIDE)

    document = Document()
    document.add_root(
        column(
            _text(_opening(contents, title)),
            line("record", "discovery", "definition", "particle"),
            line("watch", "back", "play", "forward", "step"),
            texts["story"],
            row(plots["network"], column(plots["spread"], plots["curve"], **WIDE), **WIDE),
            tabs,
            **WIDE,
        )
    )
    document.js_on_event(DocumentReady, script)
    return file_html(document, INLINE, title, template=TEMPLATE)


def _opening(contents: Contents, title: str) -> str:
    """Give the heading, the main findings, and what was thinned."""
    trace, top = contents.trace, contents.influence.iloc[0]
    best = trace.discoveries.loc[contents.best]
    sentences = [
        f"{contents.summary}. A discovery is a particle's new personal best, and "
        f"{'higher' if trace.maximize else 'lower'} values are better.",
        f"The final best is {best['value']:.6g}, from step {best['iteration']:,}.",
    ]
    if top["ancestry_share"] > 0:
        sentences.append(
            f"It was built most on the discoveries of particle {top['name']}, which make up "
            f"{top['ancestry_share']:.0%} of its ancestry."
        )
    notes = "".join(f"<p><i>{escape(note)}</i></p>" for note in contents.notes)
    return f"<h2>{escape(title)}</h2><p>{escape(' '.join(sentences))}</p>{notes}"


def _controls(contents: Contents) -> dict[str, bk.Widget]:
    last, buttons = contents.trace.iterations, {"align": "end", "width": 70}
    names = [(str(i), name) for i, name in enumerate(contents.names)]
    return {
        "record": bk.Select(title="Follow one of the swarm's best discoveries", **WIDE),
        "discovery": bk.Spinner(title="or any, by its id", value=contents.first, low=0, width=130),
        "definition": bk.Select(
            title="through",
            options=[("lineage", "all built on it"), ("copies", "its exact copies")],
            value="lineage",
            visible=contents.whole and bool(contents.discoveries["copied"].any()),
            width=150,
        ),
        "particle": bk.Select(
            title="Pick a particle", options=[("-1", "(none)"), *names], value="-1", width=170
        ),
        "watch": bk.Button(label="Watch it spread", button_type="primary", align="end"),
        "back": bk.Button(label="Back", **buttons),
        "play": bk.Button(label="Play", **buttons),
        "forward": bk.Button(label="Forward", **buttons | {"width": 80}),
        "step": bk.Slider(
            title="Step", start=0, end=max(1, last), value=0, disabled=not last, **WIDE
        ),
    }


def _text(words: str) -> bk.Div:
    return bk.Div(text=words, disable_math=True, styles={"font-size": "14px"}, **WIDE)


def _tab(name: str, text: bk.Div, source: bk.ColumnDataSource, plots: dict) -> bk.TabPanel:
    title, _, headings = TABLES[name]
    columns = [bk.TableColumn(field=field, title=words) for field, words in headings.items()]
    for each in columns:
        if each.field.endswith("share"):
            each.formatter = bk.NumberFormatter(format="0.[00]%", nan_format="unknown")
        elif each.field in ("value", "weight"):
            each.formatter = bk.HTMLTemplateFormatter(template=NUMBER)
    table = bk.DataTable(source=source, columns=columns, index_position=None, height=260, **WIDE)
    table.reorderable = False
    body = row(table, plots[name], **WIDE) if name == "line" else table
    return bk.TabPanel(title=title, child=column(text, body, **WIDE))
