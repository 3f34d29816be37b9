"""Shi and Eberhart's inertia weight."""

from dataclasses import dataclass
from typing import Any

from ... import checks
from ...arithmetic import Real, formula
from .base import Draws, Rule


@dataclass(frozen=True)
class Inertia(Rule):
    """The swarm with an inertia weight: v ← w v + U(0, c₁)(p - x) + U(0, c₂)(g - x).

    Parameters
    ----------
    w : float
        The inertia: how much of its velocity a particle keeps.
    c1, c2 : float
        The greatest acceleration toward its own best, and toward its informant's.
    final : float, optional
        With `over`, the inertia moves linearly from `w` to this value, and then stays.
    over : int, optional
        The number of steps that this takes.

    References
    ----------
    Shi and Eberhart (1998), "A modified particle swarm optimizer".

    Examples
    --------
    >>> falling = Inertia(w=0.9, final=0.4, over=1000)
    >>> falling.velocity(x=0, v=1, p=0, g=0, r=(0.5, 0.5), t=501)
    0.65
    """

    w: float = 0.729844
    c1: float = 1.49618
    c2: float = 1.49618
    final: float | None = None
    over: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number("c1", self.c1, 0)
        checks.number("c2", self.c2, 0)
        if (self.final is None) != (self.over is None):
            raise ValueError(
                "a scheduled inertia needs both final and over; "
                f"got final={self.final!r}, over={self.over!r}"
            )
        if self.over is not None:
            vars(self)["final"] = checks.number("final", self.final)
            vars(self)["over"] = checks.whole("over", self.over)

    def velocity(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        """Keep part of the velocity, and accelerate toward both bests."""
        w = scheduled(self.w, self.final, self.over, t)
        return w * v + self.c1 * r[0] * (p - x) + self.c2 * r[1] * (g - x)


@formula
def scheduled(start: float, final: Any, over: Any, t: int) -> float:
    """The value in step t of a setting that moves from `start` to `final` over so many steps."""
    if final is None:
        return start
    return start + (final - start) * (min(t - 1, over) / over)
