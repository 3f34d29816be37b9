"""The picture of a run: its panels, their layout, and the curve of the best value."""

import io
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from PIL import Image

from ...plots.curves import convergence
from ...plots.style import line_style
from ...swarm.adjacency import Adjacency
from .network import NetworkPanel
from .snapshot import Snapshot, Subject
from .space import SpacePanel
from .style import REACHED, SHADES, Scale, shortened

DPI = 100
FOOT = 0.2  # inches below the panels, for the key's second line


class Picture:
    """The network, the search space and the curve of one run, or of several side by side.

    It keeps its figure between drawings, and lays it out by hand, so that a redraw is quick.
    """

    def __init__(self, subjects: Sequence[Subject], caption: str) -> None:
        self.subjects, self.caption = subjects, caption
        k = len(subjects)
        self.figure = Figure((10.0, 4.0 + FOOT) if k == 1 else (2.9 * k + 3.0, 6.3 + FOOT), DPI)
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
                NetworkPanel(network, subject),
                SpacePanel(space, subject.adjacency.nodes),
            )
            self._panels.append(panels)

        self._bar.imshow(np.linspace(1, 0, 64)[:, None], SHADES, aspect="auto", extent=(0, 1, 0, 1))
        self._bar.set_xticks([])
        self._bar.set_title("personal\nbest", fontsize=8, loc="right", y=1.02)
        self._heading = self.figure.text(0.5, 1 - 0.1 / self.figure.get_figheight(), "")
        self._heading.set(ha="center", va="top", fontsize=11)
        self._key = self.figure.text(0.5, 0.012, "", ha="center", va="bottom", fontsize=8)
        self._key.set(color="0.25", animated=True)  # which leaves it to `_paint`
        self.figure.patch.set_visible(False)
        self._painted: Any = None  # what the background shows
        self._background: Any = None

    def draw(
        self,
        snapshots: Sequence[Snapshot],
        curves: Sequence[np.ndarray],
        *,
        picked: Sequence[int | None] = (),
        scale: Scale | None = None,
    ) -> Image.Image:
        """Draw a snapshot of each subject, and its curve up to that snapshot.

        `picked` has a particle to mark in each. The curve's axes fit the whole of `curves`.
        By default the colors fit these snapshots.
        """
        values = np.concatenate([snapshot.best_values for snapshot in snapshots])
        scale = scale or Scale(values, self.subjects[0].maximize)
        keys: dict[str, None] = {}
        for subject, now, (network, space), pick in zip(
            self.subjects, snapshots, self._panels, picked or [None] * len(snapshots), strict=True
        ):
            colors = SHADES(scale.shade(now.best_values))
            if now.spread is not None:
                colors[:] = to_rgba("white")
                colors[now.spread.reached] = to_rgba(REACHED)
            colors[now.removed] = to_rgba("0.9")
            keys |= dict.fromkeys(network.draw(now, colors, pick))
            if subject.landscape is None:
                space.draw_bits(now, pick, subject.strings)
            else:
                space.draw_landscape(subject.landscape(now.best_position), now, colors, pick)
                keys["tail: last move"] = None
        self._bar.set_yticks(*scale.ticks())
        self._bar.set_visible(any(now.spread is None for now in snapshots))
        self._key.set_text(_lines(list(keys), int(16.5 * self.figure.get_figwidth())))
        self._draw_curves(snapshots, curves)
        step = max(snapshot.iteration for snapshot in snapshots)
        self._heading.set_text(f"{shortened(self.caption, 80)}, step {step:,}")
        return self._paint([snapshot.adjacency for snapshot in snapshots])

    def spots(self) -> np.ndarray:
        """Where the first network's particles are, from (0, 0) at the top left to (1, 1)."""
        network = self._panels[0][0]
        x, y = (network.ax.transData.transform(network.xy) / self.figure.bbox.size).T
        return np.column_stack([x, 1 - y])

    def _paint(self, adjacencies: list[Adjacency]) -> Image.Image:
        """Render the figure on a background of the key and edges, kept until either changes."""
        renderer = self._canvas.get_renderer()
        if (shown := (adjacencies, self._key.get_text())) != self._painted:
            np.asarray(renderer.buffer_rgba())[:] = 255
            self._key.draw(renderer)
            for (network, _), adjacency in zip(self._panels, adjacencies, strict=True):
                network.paint_edges(adjacency)
            self._painted, self._background = shown, renderer.copy_from_bbox(self.figure.bbox)
        renderer.restore_region(self._background)
        self.figure.draw(renderer)
        return Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB")

    def _axes(self, left: float, bottom: float, width: float, height: float) -> Axes:
        """Make new axes, placed in inches."""
        w, h = self.figure.get_size_inches()
        ax = self.figure.add_axes((left / w, (bottom + FOOT) / h, width / w, height / h))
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
        names = [shortened(subject.title, 18) for subject in self.subjects]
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
        better = "higher" if self.subjects[0].maximize else "lower"
        ax.set(xlabel="step", ylabel=f"best value ({better} is better)")
        bests = [f"{now.best_value:.6g}" for now in snapshots]
        if len(snapshots) == 1:
            ax.set_title(f"best: {bests[0]}", fontsize=9, y=1, loc="right")
        else:
            labels = [f"{name}: {best}" for name, best in zip(names, bests, strict=True)]
            ax.legend(ax.lines, labels, loc=(-0.1, 1.02), fontsize=8, frameon=False)


def _lines(keys: list[str], width: int) -> str:
    """Give the keys in lines of up to `width` characters, none of them split."""
    whole = "    ".join(key.replace(" ", "\N{NO-BREAK SPACE}") for key in keys)
    return textwrap.fill(whole, width, break_on_hyphens=False, max_lines=3, placeholder=" …")


def as_png(image: Image.Image) -> bytes:
    """Make a small PNG file of a picture."""
    file = io.BytesIO()
    reduced(image, 256).save(file, "png")
    return file.getvalue()


def reduced(image: Image.Image, colors: int) -> Image.Image:
    """Give the image in so many colors, of which one is pure white."""
    image = image.quantize(colors, Image.Quantize.FASTOCTREE)
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    palette[palette.sum(axis=1).argmax()] = 255
    image.putpalette(palette.ravel().tolist())
    return image
