"""The confine phase: Vmax, and what happens to a coordinate that has left its bounds.

A boundary is a function (x, v, low, high) → (x, v), and an entry of `BOUNDARIES`.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ..arithmetic import Real, clamp, formula, select

Boundary: TypeAlias = Callable[[Real, Real, Real, Real], tuple[Real, Real]]


@formula
def inside(x: Real, low: Real, high: Real) -> Any:
    return (x >= low) & (x <= high)


@formula
def restrained(start: Real, x: Real, v: Real, vmax: Real) -> tuple[Real, Real]:
    """A move from `start` to x, with both its length and the velocity held to Vmax."""
    return clamp(x, start - vmax, start + vmax), clamp(v, -vmax, vmax)


@formula
def clip(x: Real, v: Real, low: Real, high: Real) -> tuple[Real, Real]:
    """Stop at the wall."""
    return clamp(x, low, high), 0.0


@formula
def rebound(x: Real, v: Real, low: Real, high: Real) -> tuple[Real, Real]:
    """Stop at the wall, and turn round at half the speed, as in Standard PSO 2011."""
    return clamp(x, low, high), -0.5 * v


@formula
def _modulo(x: Real, period: Real) -> Real:
    return x - period * np.floor(x / period)


@formula
def reflect(x: Real, v: Real, low: Real, high: Real) -> tuple[Real, Real]:
    """Bounce between the walls, turning round at each."""
    width = high - low
    there_and_back = width + width
    y = _modulo(x - low, there_and_back)
    returning = y > width
    mirrored = clamp(low + select(returning, there_and_back - y, y), low, high)
    return mirrored, select(returning, -v, v)


@formula
def wrap(x: Real, v: Real, low: Real, high: Real) -> tuple[Real, Real]:
    """Come back in through the opposite wall."""
    return clamp(low + _modulo(x - low, high - low), low, high), v


# With "skip", the particle flies on and is not evaluated until it is back inside.
BOUNDARIES: dict[str, Boundary | None] = {
    "reflect": reflect,
    "clip": clip,
    "rebound": rebound,
    "wrap": wrap,
    "skip": None,
}
