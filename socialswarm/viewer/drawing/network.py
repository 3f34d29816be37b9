"""The network of a snapshot: personal bests as colors, and pulls as arrows."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, Bbox

from ...plots.style import GRAY
from ...swarm.adjacency import Adjacency
from .placement import gap
from .snapshot import Pulls, Snapshot, Spread, Subject
from .style import CUT, OUTDATED, PICKED, REACHED, STAR, Panel, counted, shortened

REACH = 1.18  # of the axes, around a layout that reaches 1
MOST_EDGES = 2000  # more would be a gray smudge, and slow
MOST_LABELS = 60
FRAMES = [("s", "□"), ("D", "◇"), ("H", "⬡")]  # around the particles of each role
SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (-1, -1), (0, 2), (0, -2), (0, 3), (0, -3)])
SLASH = Path([(-1, -1), (1, 1)])
CARD = {"facecolor": "white", "edgecolor": "0.6", "linewidth": 0.4, "pad": 1.5, "alpha": 0.9}
CALL_OUT: dict[str, Any] = {"size": 8, "ha": "center", "va": "center", "bbox": CARD, "zorder": 7}


class NetworkPanel(Panel):
    """Draws one run's particles on its graph."""

    def __init__(self, ax: Axes, subject: Subject) -> None:
        super().__init__(ax)
        self.subject, self.xy, nodes = subject, subject.places, subject.adjacency.nodes
        self.unit = ax.bbox.width * 72 / ax.figure.dpi / (2 * REACH)  # points in a layout's unit
        self.size = float(np.clip(0.6 * gap(self.xy) * self.unit, 4.5, 17))
        ax.set(xlim=(-REACH, REACH), ylim=(-REACH, REACH))
        ax.set_axis_off()
        self.inside = self.size >= 8.5 and all(len(str(label)) <= 2 for label in nodes)
        self._named: set[int] = set()  # the particles whose labels are always drawn
        self.labels = self._label(subject.adjacency) if len(nodes) <= MOST_LABELS else None

    def draw(self, now: Snapshot, colors: np.ndarray, picked: int | None) -> list[str]:
        """Draw a snapshot, and return the key to the marks that it used."""
        self.wipe()
        keys = self._pulls(now.pulls, picked) if now.spread is None else self._spread(now.spread)
        keys += ["orange rim: just improved", "☆ swarm's best"]
        self.particles(self.xy, self.size, colors, now.improved)
        if self.labels is not None and self.inside:
            self.labels.set_facecolor(["black" if g > 0.55 else "white" for g in colors.T[1]])
        if np.isfinite(now.best_value):
            self.dots(self.xy[now.leader], 1.7 * self.size + 8, zorder=2, **STAR)
        for (rule, who), (marker, sign) in zip(self.subject.roles.items(), cycle(FRAMES)):
            style = {"marker": marker, "color": "white", "edgecolor": "black", "linewidth": 0.8}
            self.dots(self.xy[who], self.size + 3.5, zorder=3.5, **style)
            keys.append(f"{sign} {shortened(rule, 36)}")
        for which, mark, key in (
            (now.silenced & ~now.removed, SLASH, "red slash: silenced"),
            (now.removed, "x", "red cross: removed"),
        ):
            if which.any():
                self.dots(self.xy[which], self.size + 5, marker=mark, color=CUT, zorder=4.5)
                keys.append(key)
        if picked is not None:
            self.pick(self.xy[picked], self.size)
        self._call_out(now, picked)
        keys += ["dashed edge: late, lossy or noisy"] * bool(self.subject.imperfect)
        return keys + ["red dotted edge: cut"] * bool(len(self._cut(now.adjacency)))

    def paint_edges(self, adjacency: Adjacency) -> None:
        """Put the edges straight on the canvas. They do not stay in the figure."""
        edges = _edges(adjacency)
        artists: list[Artist] = []
        if len(edges) > MOST_EDGES:
            note = f"{len(edges):,} edges, not drawn"
            artists.append(self.ax.text(0, -REACH, note, ha="center", fontsize=8, color="0.25"))
        else:
            poor = np.array([(u, v) in self.subject.imperfect for u, v in edges.tolist()], bool)
            alpha = 0.6 if len(edges) < 150 else 0.3
            artists += self._lines(edges[~poor], color=GRAY, linewidth=0.7, alpha=alpha)
            artists += self._lines(edges[poor], color="0.4", linewidth=0.7, dashes=(4, 3))
        artists += self._lines(self._cut(adjacency), color=CUT, linewidth=1.6, linestyle=":")
        for artist in artists:
            self.ax.draw_artist(artist)
            artist.remove()

    def _lines(self, edges: np.ndarray, **style: Any) -> list[Any]:
        pen = np.concatenate([self.xy[edges], np.full((len(edges), 1, 2), np.nan)], axis=1)
        return self.ax.plot(*pen.reshape(-1, 2).T, **style)

    def _cut(self, adjacency: Adjacency) -> np.ndarray:
        """Give the edges of the first graph that an intervention took out."""
        first, n = self.subject.adjacency, len(self.xy)
        if self.subject.rewired or adjacency is first:
            return np.empty((0, 2), int)
        edges = _edges(first)
        return edges[~np.isin(edges @ [n, 1], _edges(adjacency) @ [n, 1])]

    def _pulls(self, pulls: Pulls, picked: int | None) -> list[str]:
        keys = ["arrow: whose best pulled on a particle"]
        if len(pulls.source) > MOST_EDGES:
            keys = ["arrow: a pull on the picked particle (all are too many to draw)"]
            pulls = Pulls(*(column[pulls.listener == picked] for column in pulls))
        colors = to_rgba_array(["0.15", OUTDATED, PICKED])[
            np.where(pulls.listener == picked, 2, pulls.outdated)
        ]
        colors[:, 3] = np.where(pulls.listener == picked, 1, np.sqrt(pulls.share).clip(0.15, 1))
        order = np.argsort(pulls.listener == picked, kind="stable")  # the picked one's on top
        self._arrows(pulls.source[order], pulls.listener[order], colors[order])
        keys += ["fainter: a smaller share"] * bool((pulls.share < 1).any())
        return keys + ["light blue: outdated news"] * bool(pulls.outdated.any())

    def _spread(self, spread: Spread) -> list[str]:
        self._arrows(spread.source[1:], spread.reached[1:], REACHED)
        return ["blue: reached by the discovery", "blue arrow: who passed it on"]

    def _arrows(self, sources: np.ndarray, listeners: np.ndarray, colors: Any) -> None:
        if not len(listeners):
            return
        tails = self.xy[sources]
        spans = self.xy[listeners] - tails
        lengths = np.maximum(np.hypot(*spans.T), 1e-9)[:, None]
        # An arrow stops at the listener's rim, and its tail may hide under the source.
        spans = spans * np.maximum(1 - self.size / 2 / self.unit / lengths, 0)
        arrows = self.ax.quiver(
            *tails.T,
            *spans.T,
            color=colors,
            angles="xy",
            scale_units="xy",
            scale=1,
            units="inches",
            width=0.012 if len(listeners) <= MOST_LABELS else 0.007,
            headwidth=6,
            headlength=7,
            headaxislength=6,
            zorder=3,
        )
        self.marks.append(arrows)

    def _call_out(self, now: Snapshot, picked: int | None) -> None:
        """Name the particles that matter now, and say how old the picked one's best news was."""
        notes = dict.fromkeys([] if picked is None else [picked], "")
        if now.spread is None:
            heard = np.flatnonzero(now.pulls.listener == picked)
            for k in heard[np.argsort(now.pulls.cost[heard], kind="stable")][:1]:
                notes[now.pulls.source[k]] = f"{counted(now.pulls.age[k], 'step')} old"
        else:
            notes |= dict.fromkeys(now.spread.reached[:1], "found it")
        notes.setdefault(now.leader, "")
        # Where every particle is named, a call-out covers none; else, none that is called out.
        taken = [self._box(i) for i in (range(len(self.xy)) if self.inside else notes)]
        for i, note in notes.items():
            if note or i not in self._named:
                text = shortened(self.subject.adjacency.nodes[i], 18) + f" ({note})" * bool(note)
                half = np.array([2.3 * len(text) + 2, 6])  # in points
                place = self._free(i, SIDES * np.where(self.xy[i] < 0, -1, 1), half, taken)
                x, y = self.xy[i] + (0, 0.14) if place is None else place / self.unit
                color = PICKED if i == picked else "black"
                self.marks.append(self.ax.text(x, y, text, color=color, **CALL_OUT))

    def _box(self, i: int) -> Bbox:
        """Give the room that a particle takes, in points."""
        return Bbox(self.xy[i] * self.unit + np.array([[-0.5], [0.5]]) * self.size)

    def _label(self, adjacency: Adjacency) -> PathCollection:
        """Labels on the nodes if all fit there; otherwise beside them, wherever there is room."""
        centers, taken = self.xy * self.unit, [self._box(i) for i in range(len(self.xy))]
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
                self._named.add(i)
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
        return self._free(i, sides, half, taken)

    def _free(
        self, i: int, sides: np.ndarray, half: np.ndarray, taken: list[Bbox]
    ) -> np.ndarray | None:
        """Take the first of these sides of a particle that has room for a label."""
        center, limit = self.xy[i] * self.unit, REACH * self.unit - half
        for shift in sides * (half + self.size / 2 + 3):
            place = np.clip(center + shift, -limit, limit)
            if not (box := Bbox([place - half, place + half])).count_overlaps(taken):
                taken.append(box.padded(1))
                return place
        return None


def _edges(adjacency: Adjacency) -> np.ndarray:
    """Give a row an edge; an undirected one stands once."""
    edges = np.column_stack([adjacency.sources, adjacency.targets]).astype(int)
    return edges if adjacency.directed else edges[edges[:, 0] < edges[:, 1]]
