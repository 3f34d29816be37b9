"""What the panels of a snapshot share: its colors, its marks, and the scale of its values."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from ...plots.style import COLORS, plain

SHADES = colormaps["viridis"].with_extremes(bad="white")  # from the worst, dark, to the best
REACHED, IMPROVED, PICKED = COLORS[0], COLORS[1], "#E4007C"
OUTDATED, CUT = COLORS[5], "#C00000"
STAR: dict[str, Any] = {"marker": "*", "color": "white", "edgecolor": "black", "linewidth": 0.7}


class Scale:
    """Puts values between 0, the worst, and 1, the best: by logarithm if they span two decades."""

    def __init__(self, values: np.ndarray, maximize: bool) -> None:
        values = values[np.isfinite(values)]
        positive = values[values > 0]
        self.log = len(positive) > 0 and values.min() >= 0 and values.max() / 100 > positive.min()
        self.zero = self.log and values.min() == 0  # which stands one decade below the rest
        if self.zero:
            values = np.append(positive, max(positive.min() / 10, 5e-324))
        self.low: float = values.min() if len(values) else np.nan
        self.high: float = values.max() if len(values) else np.nan
        self.maximize = maximize

    def shade(self, values: np.ndarray) -> np.ndarray:
        """NaN for a value that is not finite."""
        points = np.append(np.clip(values, self.low, self.high), [self.low, self.high])
        *inside, low, high = np.log(points) if self.log else points / 2
        rise = (np.array(inside) - low) / (high - low) if high > low else float(self.maximize)
        return np.where(np.isfinite(values), rise if self.maximize else 1 - rise, np.nan)

    def ticks(self) -> tuple[np.ndarray, list[str]]:
        """Give some shades, and the values that they stand for."""
        if np.isnan(self.low):
            return np.empty(0), []
        values = np.unique((np.geomspace if self.log else np.linspace)(self.low, self.high, 3))
        labels = [f"{value:.{4 if 1000 <= abs(value) < 9999 else 3}g}" for value in values]
        if self.zero:
            labels[0] = "0"
        if len(set(labels)) < len(labels):  # too close to tell apart, so give the gap to the best
            gaps = values - (self.high if self.maximize else self.low)
            labels = [f"{gap:+.2g}" if gap else "best" for gap in gaps]
        return self.shade(values), labels


class Panel:
    """Axes whose marks are replaced at each drawing."""

    def __init__(self, ax: Axes) -> None:
        self.ax = ax
        self.marks: list[Artist] = []

    def wipe(self) -> None:
        """Take away the last drawing's marks."""
        while self.marks:
            self.marks.pop().remove()

    def dots(self, xy: np.ndarray, size: float, **style: Any) -> None:
        """Mark each row of `xy`, `size` points across."""
        (x, y), style = np.reshape(xy, (-1, 2)).T, {"zorder": 4, "clip_on": False} | style
        self.marks.append(self.ax.scatter(x, y, size * size, **style))

    def particles(
        self, xy: np.ndarray, size: float, colors: np.ndarray, improved: np.ndarray, **style: Any
    ) -> None:
        """Draw particles, with a rim around those that improved."""
        rims = np.where(improved[:, None], to_rgba(IMPROVED), to_rgba("0.2"))
        widths = np.where(improved, np.clip(size / 7, 0.9, 2.0), 0.4)
        self.dots(xy, size, color=colors, edgecolor=rims, linewidth=widths, **style)

    def pick(self, xy: np.ndarray, size: float) -> None:
        """Ring the picked particle."""
        self.dots(xy, size + 7, color="none", edgecolor=PICKED, linewidth=2, zorder=6)


def counted(count: int, one: str, many: str = "") -> str:
    """Give a number with its noun, as in "1 step" and "2 steps"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def shortened(text: Any, most: int) -> str:
    """Text as typed, on one line, cut to `most` characters."""
    line = " ".join(str(text).split())
    return plain(line if len(line) <= most else line[: most - 1] + "…")
