"""The explorer's plots, tables and controls, as Bokeh models. explorer.js fills them in."""

from html import escape
from importlib.resources import files
from typing import Any

import numpy as np
from bokeh import models as bk
from bokeh.document import Document
from bokeh.embed import file_html
from bokeh.events import DocumentReady
from bokeh.layouts import column, row
from bokeh.plotting import figure
from bokeh.resources import INLINE

from ...plots.style import COLORS, GRAY
from ..drawing.style import PICKED, REACHED
from .contents import Contents

WIDE: dict[str, Any] = {"sizing_mode": "stretch_width"}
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
    """The whole page as HTML."""
    shown = {
        name: bk.ColumnDataSource({field: [] for field in fields.split()}, name=name)
        for name, fields in SHOWN.items()
    }
    shown["influence"] = bk.ColumnDataSource(contents.influence.round(4).to_dict("list"))
    controls, clock = _controls(contents), bk.Span(dimension="height", line_dash="dotted")
    plots = {
        "network": _network(shown),
        "spread": _spread(shown["spread"]),
        "curve": _curve(contents, shown["curve"], clock),
        "line": _ancestry(contents, shown["line"]),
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
    """The heading, the main findings, and what was thinned."""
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


def _figure(title: str, height: int, tools: str = "", **options: Any) -> Any:
    plot = figure(title=title, height=height, tools=tools, **WIDE, **options)
    plot.toolbar.logo, plot.toolbar_location = None, "right" if tools else None
    plot.axis.axis_label_text_font_style = plot.title.text_font_style = "normal"
    return plot


def _points(plot: Any, x: str, y: str, tip: str, **style: Any) -> None:
    """Points that have a tooltip, and can be clicked."""
    points = plot.scatter(x, y, **style)
    points.nonselection_glyph = None
    plot.add_tools(
        bk.HoverTool(renderers=[points], tooltips=tip, visible=False, limit=3),
        bk.TapTool(renderers=[points], mode="replace", visible=False),
    )


def _network(shown: dict[str, bk.ColumnDataSource]) -> Any:
    title = "Point at a particle for its name, or zoom in; click to pick it"
    plot = _figure(title, 480, "pan,wheel_zoom,zoom_in,reset", match_aspect=True)
    plot.axis.visible = plot.grid.visible = False
    plot.x_range.range_padding = plot.y_range.range_padding = 0.12
    ends = "x0", "y0", "x1", "y1"
    plot.segment(*ends, source=shown["lines"], color=GRAY, alpha=0.45)
    plot.segment(*ends, source=shown["arrows"], color="color", line_width=2)
    heads = {"marker": "triangle", "size": 10, "angle": "angle", "color": "color"}
    plot.scatter("x1", "y1", source=shown["arrows"], **heads)
    style = {"size": "size", "fill_color": "color", "line_color": "rim", "line_width": 2}
    _points(plot, "x", "y", "@name: @state", source=shown["nodes"], **style)
    plot.text(
        *("x", "y", "name"),
        source=shown["labels"],
        anchor="bottom_center",
        y_offset=-9,
        text_font_size="11px",
        text_color="black",
        background_fill_color="white",
        background_fill_alpha=0.6,
    )
    return plot


def _spread(source: bk.ColumnDataSource) -> Any:
    plot = _figure("The spread of the discovery", 240, y_axis_label="particles reached")
    plot.xaxis.axis_label = "steps after it was found (log scale)"
    delays = [0, 1, *(k * 10**e for e in range(7) for k in (3, 10))]
    plot.xaxis.ticker = np.log1p(delays).tolist()
    plot.xaxis.formatter = bk.CustomJSTickFormatter(code="return `${Math.round(Math.expm1(tick))}`")
    plot.yaxis.ticker.min_interval, plot.yaxis.minor_tick_line_color = 1, None
    plot.segment("x0", "y0", "x", "y", source=source, color="color", alpha=0.6)
    tip = "@name, in step @step, from @source"
    _points(plot, "x", "y", tip, source=source, size=8, color="color")
    return plot


def _curve(contents: Contents, source: bk.ColumnDataSource, clock: bk.Span) -> Any:
    values = contents.trace.discoveries["value"].to_numpy()[contents.records["id"]]
    logarithmic = values.min() > 0 and values.max() > 100 * values.min()
    plot = _figure(
        "The swarm's best; click one to follow it",
        240,
        x_axis_label="step",
        y_axis_label=f"{'higher' if contents.trace.maximize else 'lower'} is better",
        y_axis_type="log" if logarithmic else "linear",
        x_range=np.multiply([-0.02, 1.02], max(1, contents.trace.iterations)).tolist(),
    )
    plot.step("step", "value", source=source, mode="after", color=GRAY)
    tip = "discovery @id, by @name in step @step"
    _points(plot, "step", "value", tip, source=source, size=6, color="#444444")
    plot.add_layout(clock)
    return plot


def _ancestry(contents: Contents, source: bk.ColumnDataSource) -> Any:
    plot = _figure("", 260, "xpan,xwheel_zoom,reset", x_axis_label="step", y_axis_label="particle")
    plot.yaxis.ticker.min_interval, plot.yaxis.minor_tick_line_color = 1, None
    plot.yaxis.formatter = bk.CustomJSTickFormatter(
        args={"names": contents.names}, code="return (names[tick] ?? '').slice(0, 14)"
    )
    if (contents.ancestry["weight"] == 1).all():  # one line of descent
        plot.line("step", "index", source=source, color=GRAY)
    tip = "discovery @id, by @name in step @step"
    _points(plot, "step", "index", tip, source=source, size=6, color=REACHED)
    return plot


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
