"""The explorer's plots, as Bokeh models."""

from typing import Any

import numpy as np
from bokeh import models as bk
from bokeh.plotting import figure

from ...plots.style import GRAY
from ..drawing.style import REACHED
from .contents import Contents

WIDE: dict[str, Any] = {"sizing_mode": "stretch_width"}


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


def network(shown: dict[str, bk.ColumnDataSource]) -> Any:
    """Plot the particles, their edges, and arrows for who told whom."""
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


def spread(source: bk.ColumnDataSource) -> Any:
    """Plot the order in which particles were reached, against the delay."""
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


def curve(contents: Contents, source: bk.ColumnDataSource, clock: bk.Span) -> Any:
    """Plot the swarm's best over time."""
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
    plot.yaxis.minor_tick_line_color = None
    plot.step("step", "value", source=source, mode="after", color=GRAY)
    tip = "discovery @id, by @name in step @step"
    _points(plot, "step", "value", tip, source=source, size=6, color="#444444")
    plot.add_layout(clock)
    return plot


def ancestry(contents: Contents, source: bk.ColumnDataSource) -> Any:
    """Who made the ancestors of the final best, and when."""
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
