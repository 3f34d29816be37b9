"""The network of a snapshot: personal bests as colors, and informants as arrows."""

from collections.abc import Hashable, Mapping

import networkx as nx
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, Bbox
from scipy.spatial import KDTree

from ...plots.graphs import layout
from ...plots.style import GRAY
from ...swarm.adjacency import Adjacency
from .snapshot import Snapshot
from .style import PICKED, STAR, Panel, shortened

REACH = 1.18  # of the axes, around a layout that reaches 1
MOST_EDGES = 2000  # more would be a gray smudge, and slow
MOST_LABELS = 60
MOST_LAID_OUT = 500  # nodes; a larger graph with no "pos" goes on a circle


def places(graph: nx.Graph) -> np.ndarray:
    """Where to draw the nodes: a row each, in the swarm's order."""
    if len(graph) > MOST_LAID_OUT:
        graph = nx.create_empty_copy(graph)
    return _spread(np.array(list(layout(graph).values())))


class NetworkPanel(Panel):
    def __init__(
        self, ax: Axes, places: Mapping[Hashable, np.ndarray], adjacency: Adjacency
    ) -> None:
        super().__init__(ax)
        self.xy = _spread(np.array(list(places.values())))
        self.unit = ax.bbox.width * 72 / ax.figure.dpi / (2 * REACH)  # points in a layout's unit
        self.size = float(np.clip(0.6 * _gap(self.xy) * self.unit, 4.5, 17))
        ax.set(xlim=(-REACH, REACH), ylim=(-REACH, REACH))
        ax.set_axis_off()
        self.inside = self.size >= 8.5 and all(len(str(label)) <= 2 for label in places)
        self.labels = self._label(adjacency) if len(places) <= MOST_LABELS else None

    def draw(self, now: Snapshot, colors: np.ndarray, picked: int | None) -> None:
        self.wipe()
        self._arrows(now, picked)
        self.particles(self.xy, self.size, colors, now.improved)
        if self.labels is not None and self.inside:
            self.labels.set_facecolor(
                ["black" if green > 0.55 else "white" for green in colors.T[1]]
            )
        if np.isfinite(now.best_values[now.leader]):
            self.dots(self.xy[now.leader], 1.7 * self.size + 8, zorder=2, **STAR)
        if picked is not None:
            self.pick(self.xy[picked], self.size)

    def paint_edges(self, adjacency: Adjacency) -> None:
        """Put the edges straight on the canvas. They do not stay in the figure."""
        u, v = adjacency.sources, adjacency.targets
        if not adjacency.directed:
            u, v = u[u < v], v[u < v]
        edges: Artist
        if len(u) > MOST_EDGES:
            note = f"{len(u):,} edges, not drawn"
            edges = self.ax.text(0, -REACH, note, ha="center", fontsize=8, color="0.25")
        else:
            pen = np.stack([self.xy[u], self.xy[v], np.full((len(u), 2), np.nan)], 1).reshape(-1, 2)
            alpha = 0.6 if len(u) < 150 else 0.3
            (edges,) = self.ax.plot(*pen.T, color=GRAY, linewidth=0.7, alpha=alpha)
        self.ax.draw_artist(edges)
        edges.remove()

    def _arrows(self, now: Snapshot, picked: int | None) -> None:
        n = len(self.xy)
        listeners = np.flatnonzero((now.informants >= 0) & (now.informants != np.arange(n)))
        if not len(listeners):
            return
        tails = self.xy[now.informants[listeners]]
        spans = self.xy[listeners] - tails
        lengths = np.maximum(np.hypot(*spans.T), 1e-9)[:, None]
        # An arrow stops at the listener's rim, and its tail may hide under the informant.
        spans = spans * np.maximum(1 - self.size / 2 / self.unit / lengths, 0)
        arrows = self.ax.quiver(
            *tails.T,
            *spans.T,
            color=[PICKED if i == picked else "0.15" for i in listeners],
            angles="xy",
            scale_units="xy",
            scale=1,
            units="inches",
            width=0.012 if n <= MOST_LABELS else 0.005,
            headwidth=6,
            headlength=7,
            headaxislength=6,
            zorder=3,
        )
        self.marks.append(arrows)

    def _label(self, adjacency: Adjacency) -> PathCollection:
        """Labels on the nodes if all fit there; otherwise beside them, wherever there is room."""
        centers, radius = self.xy * self.unit, self.size / 2
        taken = [Bbox([center - radius, center + radius]) for center in centers]
        font = min(8, 0.66 * self.size) if self.inside else 7
        paths = []
        for i, (label, center) in enumerate(zip(adjacency.nodes, centers, strict=True)):
            others = np.append(
                adjacency.sources[adjacency.targets == i], adjacency.targets[adjacency.sources == i]
            )
            text = TextPath((0, 0), shortened(label, 12) or "·", size=font)
            low, high = text.vertices.min(axis=0), text.vertices.max(axis=0)
            place = center if self.inside else self._beside(i, others, (high - low) / 2, taken)
            if place is None:
                paths.append(Path(np.zeros((1, 2))))
            else:
                paths.append(Path(text.vertices - (low + high) / 2 + place - center, text.codes))
        # As one collection they draw many times faster than as a Text each.
        collection = PathCollection(paths, offsets=self.xy, offset_transform=self.ax.transData)
        collection.set(facecolor="black", linewidth=0, zorder=5)
        if not self.inside:
            collection.set_path_effects([withStroke(linewidth=2, foreground="white")])
        collection.set_transform(Affine2D().scale(self.ax.figure.dpi / 72))
        self.ax.add_collection(collection, autolim=False)
        return collection

    def _beside(
        self, i: int, others: np.ndarray, half: np.ndarray, taken: list[Bbox]
    ) -> np.ndarray | None:
        """Take a free place for a label that reaches `half` each way, far from the node's edges."""
        sides, edges = np.array([(0, 1), (0, -1), (1, 0), (-1, 0)]), self.xy[others] - self.xy[i]
        cosines = sides @ edges.T / np.maximum(np.hypot(*edges.T), 1e-9)
        sides = sides[np.argsort(cosines.max(axis=1, initial=0.3), kind="stable")]
        center, limit = self.xy[i] * self.unit, REACH * self.unit - half
        for shift in sides * (half + self.size / 2 + 3):
            place = np.clip(center + shift, -limit, limit)
            if not (box := Bbox([place - half, place + half])).count_overlaps(taken):
                taken.append(box.padded(1))
                return place
        return None


def _gap(xy: np.ndarray) -> float:
    """The usual distance from a node to the nearest other."""
    return float(np.median(np.minimum(KDTree(xy).query(xy, [2])[0], 1)))


def _spread(xy: np.ndarray) -> np.ndarray:
    """The layout with room for arrows: a full circle zigzags, and nodes that touch move apart."""
    n, on_circle = len(xy), np.abs(np.hypot(*xy.T) - 1) < 0.01
    if n > 32 and on_circle.mean() > 0.9:
        order = np.argsort(np.arctan2(*xy.T))
        xy[order[on_circle[order]][::2]] *= 0.82
        return xy
    room = _gap(xy) if on_circle.mean() > 0.75 else min(1.4 / np.sqrt(n), 0.24)
    for _ in range(40):
        i, j = KDTree(xy).query_pairs(0.98 * room, output_type="ndarray").T
        apart = xy[i] - xy[j] + 1e-6
        push = apart * (room / np.hypot(*apart.T)[:, None] - 1) / 4
        np.add.at(xy, i, push)
        np.add.at(xy, j, -push)
        xy = xy.clip(-1.05, 1.05)
    return xy
