"""The figures. Every band and bar is a 95% interval."""

from collections.abc import Mapping
from itertools import product
from operator import itemgetter

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import published
from .runs import Estimate, Runs

BLUE, RED, GREEN, PINK, ORANGE = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"
STYLES = {
    "GA_c": {"color": GREEN, "marker": "^"},
    "GA_m": {"color": RED, "marker": "v"},
    "GA": {"color": PINK, "marker": "s"},
    "PS as it fits": {"color": BLUE, "marker": "o"},
    "PS as printed": {"color": ORANGE, "marker": "o", "linestyle": "--"},
}
OTHERS = [
    {"color": BLUE, "marker": "o"},
    {"color": ORANGE, "marker": "D", "linestyle": "--"},
    {"color": "black", "marker": "x", "linestyle": ":"},
    {"color": "#56B4E9", "marker": "+", "linestyle": "-."},
]


def figures_1_to_4(runs: Runs) -> Figure:
    figure, panels = plt.subplots(2, 2, figsize=(9, 6.4), layout="constrained", sharey="row")
    curves = runs.estimate(lambda r: r.mean_curves).map(_at_most_1)
    for ax, (L, P) in zip(panels.flat, product([20, 100], repeat=2), strict=True):
        shown = slice(6000 if L == 20 else None)
        for name, style in STYLES.items():
            _band(
                ax,
                curves.map(lambda c, row=(L, P, name), at=shown: c.loc[row].loc[at]),
                name,
                style,
            )
        _fitness_axes(ax, f"P = {P}, L = {L}")
    panels[0, 0].legend()
    return figure


def f_over_time(readings: Mapping[str, Estimate]) -> Figure:
    figure, panels = plt.subplots(2, 4, figsize=(11, 5.4), layout="constrained")
    for ax, (effect, printed) in zip(panels.flat, published.APPENDIX.items(), strict=False):
        for reading, f in readings.items():
            style = STYLES[f"PS {reading}"] | {"marker": ""}
            _band(ax, f.map(itemgetter(effect)), f"PS {reading}", style)
        ax.plot(printed, "k.", label="published")
        ax.set_ylim(0)
        ax.set_yscale("function", functions=(lambda f: np.sqrt(np.maximum(f, 0)), np.square))
        ax.set(title=effect, xlabel="evaluations", ylabel="F", xticks=[0, 10_000, 20_000])
        ax.xaxis.set_major_formatter("{x:,.0f}")
        ax.yaxis.set_major_formatter("{x:,.0f}")
    panels[1, 3].axis("off")
    panels[1, 3].legend(*panels[0, 0].get_legend_handles_labels(), loc="center")
    return figure


def sweep(table: pd.DataFrame, marks: Mapping[str, float]) -> Figure:
    """A panel for each measure of `marks` against Vmax, with a line at the paper's value."""
    figure, panels = plt.subplots(1, len(marks), figsize=(11, 3.3), layout="constrained")
    for ax, (measure, mark) in zip(panels, marks.items(), strict=True):
        groups = table.set_index("Vmax").groupby("neighborhood", sort=False)
        for (name, rows), style in zip(groups, OTHERS, strict=False):
            _band(
                ax, Estimate(*(rows[measure + end] for end in ("", "_low", "_high"))), name, style
            )
        ax.axhline(mark, color="gray", linewidth=1, label="published")
        ax.set(title=measure, xlabel="Vmax", xticks=range(2, 7))
        ax.title.set_fontsize(11)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def suggestions(runs: Runs, panels: Mapping[str, list[str]]) -> Figure:
    figure, row = plt.subplots(1, len(panels), figsize=(11, 3.8), layout="constrained", sharey=True)
    curves = runs.estimate(lambda r: r.mean_curves.groupby("algorithm").mean()).map(_at_most_1)
    for ax, (title, names) in zip(row, panels.items(), strict=True):
        spare = iter(OTHERS)
        for name in names:
            style = STYLES.get(name) or next(spare)
            _band(ax, curves.map(lambda c, name=name: c.loc[name]), name, style)
        _fitness_axes(ax, title)
        ax.legend(loc="lower right", fontsize=9)
    return figure


def _at_most_1(fitness: pd.DataFrame) -> pd.DataFrame:
    return fitness.clip(upper=1)


def _band(ax: Axes, line: Estimate, name: str, style: Mapping[str, str]) -> None:
    ax.plot(line.value, label=name, markersize=3.5, linewidth=1.3, **style)
    at = np.asarray(line.value.index, float)
    ax.fill_between(at, line.low, line.high, color=style["color"], alpha=0.17, linewidth=0)


def _fitness_axes(ax: Axes, title: str) -> None:
    ax.set(title=title, xlabel="evaluations", ylabel="mean best fitness so far")
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.locator_params("x", nbins=5)
