"""What all figures share: colors for color-blind readers, and users' text kept as text."""

from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes

# Okabe and Ito's palette, without its yellow, which is faint on white.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES = ("-", "--", ":", "-.")
GRAY = "#999999"


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4.2)) -> Axes:
    """`ax`, or new axes on a new pyplot figure."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(figsize=size, layout="constrained")[1]
    return ax


def line_style(k: int) -> dict[str, Any]:
    """Give the look of the k-th line: 28 in a row all differ."""
    return {"color": COLORS[k % len(COLORS)], "linestyle": DASHES[k // len(COLORS) % len(DASHES)]}


def plain(text: Any) -> str:
    """Text that matplotlib shows as typed: never as math, nor left out of a legend."""
    escaped = str(text).replace("$", r"\$")
    return "\N{ZERO WIDTH SPACE}" + escaped if escaped.startswith("_") else escaped


def which_way(higher: bool) -> str:
    """Say which way is better, for an axis label."""
    return "higher is better" if higher else "lower is better"


def quartiles(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find the three quartiles along the first axis, rounding outward so that inf is allowed."""
    ordered = np.sort(values, axis=0)
    place = np.array([0.25, 0.5, 0.75]) * (len(ordered) - 1)
    below, above = ordered[np.floor(place).astype(int)], ordered[np.ceil(place).astype(int)]
    return below[0], below[1] / 2 + above[1] / 2, above[2]


def fit_scale(ax: Axes, axis: Literal["x", "y"], values: np.ndarray) -> None:
    """Make the "x" or "y" axis logarithmic if the values span over two powers of ten.

    Exact zeros get a place of their own below the smallest power.
    """
    values = values[np.isfinite(values)]
    positive = values[values > 0]
    if not len(positive) or values.min() < 0 or positive.max() <= 100 * positive.min():
        return
    if values.min() > 0:
        ax.set(**{f"{axis}scale": "log"})
        ax.locator_params(axis, numticks=7)
        return
    high = int(np.ceil(np.log10(positive.max())))
    low = max(int(np.floor(np.log10(positive.min()))), high - 250, -300)  # or the scale overflows
    step = -(-(high - low) // 5)
    getattr(ax, f"set_{axis}scale")("symlog", linthresh=10.0**low, linscale=step)
    ticks = [0, *10.0 ** np.arange(low, high + 1, step)]
    ax.set(**{f"{axis}ticks": ticks})
    ax.set(**{f"{axis}lim": (-0.3 * 10.0**low, positive.max() * 10 ** (step / 4))})
