"""The picture of a run: its panels, their layout, and the curve of the best value."""

import io
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from PIL import Image

from ...plots.curves import convergence
from ...plots.style import line_style
from ...swarm.adjacency import Adjacency
from .network import NetworkPanel
from .snapshot import Snapshot
from .space import Slice, SpacePanel
from .style import SHADES, Scale, shortened

DPI = 100


@dataclass(frozen=True)
class Subject:
    """What stays the same in all the snapshots of a run."""

    title: str
    places: Mapping[Hashable, np.ndarray]
    adjacency: Adjacency  # at the start
    maximize: bool
    hears_all: bool
    landscape: Callable[[np.ndarray], Slice] | None  # through a point; None for bit strings


class Picture:
    """The network, the search space and the curve of one run, or of several side by side.

    It keeps its figure between drawings, and lays it out by hand, so that a redraw is quick.
    """

    def __init__(self, subjects: Sequence[Subject], caption: str) -> None:
        self.subjects, self.caption = subjects, caption
        k = len(subjects)
        self.figure = Figure((10.0, 4.0) if k == 1 else (2.9 * k + 3.0, 6.3), DPI)
        self._canvas = FigureCanvasAgg(self.figure)
        if k == 1:
            networks = [self._axes(0.85, 0.3, 3.2, 3.2)]
            spaces = [self._axes(4.7, 0.8, 2.35, 2.35)]
            self._curve = self._axes(7.95, 0.8, 1.9, 2.35)
            self._bar = self._axes(0.72, 0.8, 0.1, 2.35)
        else:
            networks = [self._axes(0.3 + 2.9 * i, 3.2, 2.6, 2.6) for i in range(k)]
            spaces = [self._axes(0.65 + 2.9 * i, 0.75, 2.05, 2.05) for i in range(k)]
            self._curve = self._axes(2.9 * k + 0.85, 0.75, 2.0, 2.05)
            self._bar = self._axes(2.9 * k + 1.0, 3.75, 0.12, 1.7)
        self._panels = []
        for subject, network, space in zip(subjects, networks, spaces, strict=True):
            network.set_title(shortened(subject.title, 42 if k == 1 else 30), fontsize=10, pad=2)
            panels = (
                NetworkPanel(network, subject.places, subject.adjacency),
                SpacePanel(space, list(subject.places)),
            )
            self._panels.append(panels)

        self._bar.imshow(np.linspace(1, 0, 64)[:, None], SHADES, aspect="auto", extent=(0, 1, 0, 1))
        self._bar.set_xticks([])
        self._bar.set_title("personal\nbest", fontsize=8, loc="right", y=1.02)
        self._heading = self.figure.text(0.5, 1 - 0.1 / self.figure.get_figheight(), "")
        self._heading.set(ha="center", va="top", fontsize=11)
        arrow = "best neighbor (all of them pull)" if subjects[0].hears_all else "informant"
        keys = [f"arrow: from a particle's {arrow}", "orange rim: just improved", "☆ swarm's best"]
        key = "     ".join(keys + ["tail: last move"] * bool(subjects[0].landscape))
        self._key = self.figure.text(0.5, 0.012, key, ha="center", va="bottom", fontsize=8)
        self._key.set(color="0.25", animated=True)  # which leaves it to `_paint`
        self.figure.patch.set_visible(False)
        self._adjacencies: list[Adjacency] = []
        self._background: Any = None

    def draw(
        self,
        snapshots: Sequence[Snapshot],
        curves: Sequence[np.ndarray],
        *,
        picked: int | None = None,
        scale: Scale | None = None,
    ) -> Image.Image:
        """Draw a snapshot of each subject, and its curve up to that snapshot.

        The curve's axes fit the whole of `curves`. By default the colors fit these snapshots.
        """
        values = np.concatenate([snapshot.best_values for snapshot in snapshots])
        scale = scale or Scale(values, self.subjects[0].maximize)
        for subject, now, (network, space) in zip(
            self.subjects, snapshots, self._panels, strict=True
        ):
            colors = SHADES(scale.shade(now.best_values))
            network.draw(now, colors, picked)
            if subject.landscape is None:
                space.draw_bits(now, picked)
            else:
                space.draw_landscape(subject.landscape(now.best_position), now, colors, picked)
        self._bar.set_yticks(*scale.ticks())
        self._draw_curves(snapshots, curves)
        step = max(snapshot.iteration for snapshot in snapshots)
        self._heading.set_text(f"{shortened(self.caption, 80)}, step {step:,}")
        return self._paint([snapshot.adjacency for snapshot in snapshots])

    def _paint(self, adjacencies: list[Adjacency]) -> Image.Image:
        """Render the figure on a background of the key and edges, kept until a graph changes."""
        renderer = self._canvas.get_renderer()
        if adjacencies != self._adjacencies:
            np.asarray(renderer.buffer_rgba())[:] = 255
            self._key.draw(renderer)
            for (network, _), adjacency in zip(self._panels, adjacencies, strict=True):
                network.paint_edges(adjacency)
            self._adjacencies, self._background = (
                adjacencies,
                renderer.copy_from_bbox(self.figure.bbox),
            )
        renderer.restore_region(self._background)
        self.figure.draw(renderer)
        return Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB")

    def _axes(self, left: float, bottom: float, width: float, height: float) -> Axes:
        """New axes, placed in inches."""
        w, h = self.figure.get_size_inches()
        ax = self.figure.add_axes((left / w, bottom / h, width / w, height / h))
        ax.tick_params(labelsize=8, length=2, pad=2)
        ax.xaxis.set_tick_params(pad=4)
        for axis in (ax.xaxis, ax.yaxis):
            axis.label.set_fontsize(9)
        return ax

    def _draw_curves(self, snapshots: Sequence[Snapshot], curves: Sequence[np.ndarray]) -> None:
        ax = self._curve
        for line in list(ax.lines):
            line.remove()
        ax.set_yscale("linear")
        ax.relim()
        ax.set_autoscaley_on(True)
        names = [shortened(subject.title, 16) for subject in self.subjects]
        convergence(dict(enumerate(curves)), ax, legend=False)
        if ax.get_yscale() == "log":  # the default ticks and their math text are slow to draw
            ax.yaxis.set(major_locator=LogLocator(numticks=6), major_formatter="{x:g}")
            ax.yaxis.set_minor_locator(NullLocator())
        else:
            ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
            ax.yaxis.get_offset_text().set(fontsize=8, x=-0.25)
            ax.ticklabel_format(axis="y", scilimits=(-3, 5))
        ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], integer=True))
        ax.set(xlim=(0, 1.04 * max(5, *(len(c) - 1 for c in curves))), ylim=ax.get_ylim())
        for k, (line, now) in enumerate(zip(ax.lines, snapshots, strict=True)):
            end = now.iteration + 1
            line.set_data(np.arange(end), curves[k][:end])
            line.set(marker="o", markersize=4, markevery=[end - 1], **line_style(k))
        bests = [f"{now.best_values[now.leader]:.6g}" for now in snapshots]
        if len(snapshots) == 1:
            ax.set_title(f"best: {bests[0]}", fontsize=9, y=1, loc="right")
        else:
            labels = [f"{name}: {best}" for name, best in zip(names, bests, strict=True)]
            ax.legend(ax.lines, labels, loc=(-0.1, 1.02), fontsize=8, frameon=False)


def as_png(image: Image.Image) -> bytes:
    """A small PNG file of a picture."""
    file = io.BytesIO()
    reduced(image, 256).save(file, "png")
    return file.getvalue()


def reduced(image: Image.Image, colors: int) -> Image.Image:
    """The image in so many colors, of which one is pure white."""
    image = image.quantize(colors, Image.Quantize.FASTOCTREE)
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    palette[palette.sum(axis=1).argmax()] = 255
    image.putpalette(palette.ravel().tolist())
    return image
