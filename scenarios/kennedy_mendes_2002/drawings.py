"""The report's figures."""

from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import socialswarm as ss

BLUE, ORANGE, GRAY = "#0072B2", "#D55E00", "#999999"
COLORS = [BLUE, ORANGE, "#009E73", "#CC79A7", "#E69F00"]
K_COLORS = dict(zip([5, 10, 3, 4], COLORS, strict=False))


def panels(
    count: int, width: float, height: float, across: int = 4, **shared: bool | str
) -> tuple[Figure, list]:
    """A figure with `count` axes of that size each."""
    across, down = min(count, across), -(-count // across)
    figure = Figure((width * across, height * down), layout="constrained")
    axes = list(figure.subplots(down, across, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def networks(graphs: dict[str, nx.Graph], across: int = 4) -> Figure:
    """Graphs side by side, under their titles."""
    figure, axes = panels(len(graphs), 2.4, 2.8, across)
    for ax, (title, graph) in zip(axes, graphs.items(), strict=True):
        ss.plots.network(graph, ax, title=title)
    return figure


def unrolled(torus: nx.Graph, columns: int) -> nx.Graph:
    """A torus that is numbered row by row, less the edges that wrap round."""
    flat = nx.Graph([edge for edge in torus.edges if abs(edge[0] - edge[1]) in (1, columns)])
    nx.set_node_attributes(flat, {v: (v % columns, -(v // columns)) for v in flat}, "pos")
    return flat


def bars(ax, table: pd.DataFrame, name: str, colors: list[str] | str = BLUE) -> None:
    """Each row's estimate as a dot on its interval, from the top down."""
    y = -np.arange(len(table))
    ax.hlines(y, table[f"{name}_low"], table[f"{name}_high"], colors, linewidth=1.2)
    ax.scatter(table[name], y, s=16, c=colors, zorder=3)
    ax.set_yticks(y, table.index)
    ax.set_ylim(-len(table) + 0.3, 0.7)
    ax.grid(axis="x", color="#eeeeee")


def ranking(ranks: pd.DataFrame) -> Figure:
    """Every group's rank, with the special graphs picked out."""
    figure, (ax,) = panels(1, 7, 9.5)
    special = ~ranks.index.str.startswith("k=")
    bars(ax, ranks, "rank", np.where(special, ORANGE, GRAY).tolist())
    for label, is_special in zip(ax.get_yticklabels(), special, strict=True):
        label.set(fontsize=7, color=ORANGE if is_special else "black")
    ax.set_xlabel("rank by the mean of three ranks (1 is best), with 95% interval")
    return figure


def by_function(table: pd.DataFrame) -> Figure:
    """For each function, the groups' mean percentiles, and under them their proportions."""
    functions = dict(list(table.set_index("group").groupby("problem")))
    figure, axes = panels(2 * len(functions), 2.1, 2.7, len(functions), sharey=True, sharex="row")
    labels = {"percentile": "percentile of the best value", "proportion": "proportion of successes"}
    for ax, (name, problem) in zip(axes, product(labels, functions), strict=True):
        rows = functions[problem]
        bars(ax, rows, name, np.where(rows.index.str.startswith("k"), BLUE, ORANGE).tolist())
        ax.set_title(problem, size=10)
        ax.locator_params(axis="x", nbins=5)
        ax.set_xlabel(labels[name], size=8)
    return figure


def second_stage(second: pd.DataFrame) -> Figure:
    """The finalists' one run against their many, and speed against success."""
    figure, axes = panels(3, 3.6, 3.4)
    labels = {
        "single performance": "performance in the single run",
        "single iterations": "mean iterations in the single run",
        "performance": "performance when run again",
        "iterations": "median iterations when run again",
        "proportion": "proportion when run again",
    }
    views = [
        ("single performance", "performance"),
        ("single iterations", "iterations"),
        ("iterations", "proportion"),
    ]
    for ax, (x, y) in zip(axes, views, strict=True):
        for k, rows in second.groupby("k"):
            ax.scatter(
                rows[x],
                rows[y],
                s=12,
                alpha=0.7,
                linewidths=0,
                color=K_COLORS[k],
                label=f"k = {k:g}",
            )
        ax.set(xlabel=labels[x], ylabel=labels[y])
    figure.legend(
        *axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False
    )
    return figure
