"""The search space of a snapshot: particles on a landscape, or their bits as a raster."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from .snapshot import Slice, Snapshot
from .style import PICKED, STAR, Panel, shortened

BANDS = ListedColormap([str(gray) for gray in np.linspace(1, 0.62, 8)]).with_extremes(
    bad="mistyrose"
)


class SpacePanel(Panel):
    """Draws where one run's particles are."""

    def __init__(self, ax: Axes, labels: Sequence[Hashable]) -> None:
        super().__init__(ax)
        self.labels = labels
        self._slice: Slice | None = None
        self._ground: list[Any] = []

    def draw_bits(self, now: Snapshot, picked: int | None, what: str) -> None:
        """Draw a row of bits for each particle."""
        self.wipe()
        ax, (n, bits) = self.ax, now.positions.shape
        blend = "nearest" if max(n, bits) <= ax.bbox.width else "auto"  # where bits share a pixel
        self.marks.append(
            ax.imshow(now.positions, "Greys", vmin=0, vmax=1, aspect="auto", interpolation=blend)
        )
        self.dots(np.array([1.025 * bits - 0.5, now.leader]), 10, **STAR)
        if picked is not None:
            row = Rectangle((-0.5, picked - 0.5), bits, 1, fill=False, color=PICKED, linewidth=1.5)
            self.marks.append(ax.add_patch(row))
        rows = range(0, n, -(-n // 10))
        ax.set_yticks(rows, [shortened(self.labels[i], 4) for i in rows])
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        ax.set(xlabel="bit", ylabel="particle", xlim=(-0.5, bits - 0.5), ylim=(n - 0.5, -0.5))
        ax.set_title(f"each particle's {what}: black is 1", fontsize=8, y=1)

    def draw_landscape(
        self, ground: Slice, now: Snapshot, colors: np.ndarray, picked: int | None
    ) -> None:
        """Draw the particles on a slice of the objective."""
        self.wipe()
        if ground is not self._slice:
            self._draw_ground(ground, now)
        shown = list(ground.coordinates)
        xy, best = now.positions[:, shown], now.best_position[shown]
        if len(shown) == 1:
            xy, best = (
                np.column_stack([xy, now.values]),
                np.append(best, now.best_value),
            )
        else:
            pen = np.stack([now.previous[:, shown], xy, np.full(xy.shape, np.nan)], axis=1)
            pen = np.clip(pen.reshape(-1, 2), -1e100, 1e100)
            alpha = 0.7 if len(xy) <= 60 else 0.25
            self.marks += self.ax.plot(*pen.T, color="0.15", zorder=3, alpha=alpha, linewidth=0.6)
        edge = np.clip(xy, *np.transpose([self.ax.get_xlim(), self.ax.get_ylim()]))
        within, size = (edge == xy).all(axis=1), 6.5 if len(xy) <= 60 else 4
        for which, marker in ((within, "o"), (~within & np.isfinite(edge).all(axis=1), "X")):
            if (which := which & ~now.removed).any():
                self.particles(edge[which], size, colors[which], now.improved[which], marker=marker)
        if np.isfinite(now.best_value):
            self.dots(best, 11, zorder=5, **STAR)
        if picked is not None:
            self.pick(edge[picked], size)
        outside = np.count_nonzero(~within & ~now.removed)
        note = ground.note + f"; ✖ {outside:,} out of view" * bool(outside)
        self.ax.set_title(note, fontsize=8, y=1)

    def _draw_ground(self, ground: Slice, now: Snapshot) -> None:
        ax, self._slice = self.ax, ground
        while self._ground:
            self._ground.pop().remove()
        values = np.ma.masked_invalid(np.empty(0) if ground.values is None else ground.values)
        grid = [np.linspace(low, high, len(values)) for low, high in ground.window]
        names, window = [f"coordinate {j}" for j in ground.coordinates], list(ground.window)
        if len(grid) == 1:
            self._ground += ax.plot(grid[0], values, color="0.5", linewidth=1)
            seen = np.append(values.compressed(), now.values[np.isfinite(now.values)])
            low, high = (seen.min(), seen.max()) if len(seen) else (0, 1)
            margin = 0.06 * (high - low) or 0.06 * abs(high) or 1
            names, window = [*names, "value"], [*window, (low - margin, high + margin)]
        elif values.count():
            # Bands by rank, narrowest at the best, show the relief whatever the values' range. As
            # an image they draw in the same time however rugged it is.
            costs = (-values if ground.maximize else values).filled(np.nan)
            shares = np.searchsorted(np.sort(costs, axis=None), costs) / values.count()
            shares[np.isnan(costs)] = np.nan
            left, right, bottom, top = (ground.window + np.diff(grid)[:, :1] * [-0.5, 0.5]).flat
            image = ax.imshow(
                shares**0.6,
                BANDS,
                vmin=0,
                vmax=1,
                aspect="auto",
                extent=(left, right, bottom, top),
                origin="lower",
            )
            image.set(interpolation="bilinear", interpolation_stage="data")
            self._ground.append(image)
        ax.set(xlabel=names[0], ylabel=names[1], xlim=window[0], ylim=window[1])
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
