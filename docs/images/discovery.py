"""Draws the README's picture: how the oldest ancestor of a run's final best spread."""

from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
from matplotlib.patheffects import withStroke

import socialswarm as ss

REACHED, NEW, OTHERS = "#9CCBEA", "#D55E00", "#BBBBBB"
NAME = {"ha": "center", "fontsize": 7.5, "path_effects": [withStroke(linewidth=2, foreground="w")]}

families = nx.florentine_families_graph()
trace = ss.run(ss.Swarm(families), ss.problems.sphere(10), 100, seed=1, trace=True).trace
cascade = trace.cascade(trace.ancestry()["id"].iloc[0])
places, delays = ss.plots.layout(families), sorted(set(cascade["delay"]))
moments = [delays[1], delays[len(delays) // 2], delays[-1]]

figure, axes = plt.subplots(1, 3, figsize=(10, 3.3), layout="constrained")
for ax, before, now in zip(axes, [0, *moments], moments, strict=False):
    reached = cascade[cascade["delay"] <= now]
    nx.draw(families, places, ax, node_size=130, node_color="white", edge_color=OTHERS)
    ax.collections[0].set_edgecolor(OTHERS)
    for delay, path in zip(reached["delay"][1:], reached["path"][1:], strict=True):
        color = NEW if delay > before else REACHED
        look = {"edge_color": color, "width": 1.8, "node_size": 130, "ax": ax}
        nx.draw_networkx_edges(nx.DiGraph([path[-2:]]), places, **look)
        ax.scatter(*places[path[-1]], 130, color, zorder=3)
    ax.scatter(*places[cascade["particle"][0]], 420, "gold", marker="*", ec="black", zorder=4)
    for name, place in places.items():
        ax.annotate(name, place, (0, 9), textcoords="offset points", **NAME)
    ax.set_title(f"Step {now}: {len(reached) - 1} of 14 have built on it", fontsize=11)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=130)
