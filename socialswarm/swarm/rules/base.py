"""The first level of rule, which moves each coordinate on its own."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from ... import checks, draws
from ...arithmetic import Real, formula, select
from ...problems import Problem

Draws: TypeAlias = Sequence[Real]

WEIGHTINGS = ("equal", "edge", "fitness")
BUILT_IN: dict[str, type["Rule"]] = {}  # by name; the package fills it in


@dataclass(frozen=True)
class Rule:
    """The base of a rule that moves each coordinate on its own: a new velocity, then a position.

    A subclass is a frozen dataclass whose fields are its settings. Its methods get floats in the
    compiled engine and arrays in the others, and must leave their arguments as they are:

    - x, v, p: the particle's position, velocity and personal best
    - g: its informant's best; for a rule that hears all, x plus the weighted mean `pull`
    - r: `draws` uniform numbers in (0, 1)
    - t: the step, from 1

    Attributes
    ----------
    draws : int
        How many uniform numbers each coordinate gets, at most 4.
    binary : bool
        Whether positions are bits.
    hears_all : bool
        Whether every neighbor counts, and not only the best.

    See Also
    --------
    VectorRule : For a rule that needs whole vectors, several bests, or a memory.

    Examples
    --------
    >>> import socialswarm as ss
    >>> @dataclass(frozen=True)
    ... class SocialOnly(ss.Rule):
    ...     draws = 1
    ...
    ...     def velocity(self, x, v, p, g, r, t):
    ...         return 0.7 * v + 2.0 * r[0] * (g - x)
    >>> ss.run(ss.Swarm(ss.topologies.ring(10), SocialOnly()), ss.problems.sphere(2), 200).success
    True
    >>> SocialOnly().settings()
    {'name': 'SocialOnly'}

    A rule with no velocity, which steps toward the mean of all the bests that it hears:

    >>> @dataclass(frozen=True)
    ... class Averaging(ss.Rule):
    ...     hears_all = True
    ...
    ...     def pull(self, x, q, r):
    ...         return 2.0 * r * (q - x)
    ...
    ...     def position(self, x, v, p, g, r, t):
    ...         return g
    >>> ss.run(ss.Swarm(ss.topologies.ring(10), Averaging()), ss.problems.sphere(2), 5).iterations
    5
    """

    draws: ClassVar[int] = 2
    binary: ClassVar[bool] = False
    hears_all: ClassVar[bool] = False

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if field.type in (float, "float") or isinstance(value, float):
                vars(self)[field.name] = checks.number(field.name, value)
            elif isinstance(value, np.generic):
                vars(self)[field.name] = value.item()

    def velocity(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        """Give the new velocity. A rule that has none leaves this out.

        Parameters
        ----------
        x, v, p, g : float or array
            The position, the velocity, the personal best and the informant's best.
        r : tuple
            `draws` uniform numbers in (0, 1).
        t : int
            The step, from 1.

        Returns
        -------
        float or array
        """
        return v

    def position(self, x: Real, v: Real, p: Real, g: Real, r: Draws, t: int) -> Real:
        """Give the new position. By default it is x + v.

        Parameters
        ----------
        x, v, p, g : float or array
            The position, the new velocity, the personal best and the informant's best.
        r : tuple
            `draws` uniform numbers in (0, 1).
        t : int
            The step, from 1.

        Returns
        -------
        float or array
        """
        return x + v

    def pull(self, x: Real, q: Real, r: Real) -> Real:
        """Give the pull of one neighbor's best, for a rule that hears all.

        Parameters
        ----------
        x, q : float or array
            The particle's position, and the neighbor's best.
        r : float or array
            A uniform number in (0, 1), drawn for that edge.

        Returns
        -------
        float or array
        """
        return q - x

    def for_problem(self, problem: Problem) -> Self:
        """Give the rule with any setting filled in that depends on the problem."""
        return self

    def settings(self) -> dict[str, Any]:
        """Give every setting, as plain data.

        Returns
        -------
        dict
        """
        return {"name": type(self).__name__, **dataclasses.asdict(self)}

    @property
    def has_velocity(self) -> bool:
        """Whether particles have a velocity under this rule."""
        return type(self).velocity is not Rule.velocity

    @property
    def weighting(self) -> str | None:
        """How the pulls are weighted: the `weights` setting. None if the rule has no pulls."""
        return getattr(self, "weights", "equal") if self.hears_all else None

    @property
    def built_in(self) -> bool:
        """Whether the rule is one of this package's."""
        return type(self) in BUILT_IN.values()

    def check(self) -> None:
        """Refuse a subclass that could not be saved, or would not be the same in every engine."""
        name = type(self).__name__
        if "__dataclass_fields__" not in vars(type(self)):
            raise TypeError(f"put @dataclass(frozen=True) on {name}, so its settings are saved")
        for setting, value in self.settings().items():
            if not isinstance(value, float | int | str | None):
                raise TypeError(f"{name}.{setting} must be a number, text or None; got {value!r}")
        checks.whole(f"{name}.draws", self.draws, 0, 4)
        checks.choice("weights", self.weighting or "equal", WEIGHTINGS)
        if not (self.built_in or self._is_coordinate_wise()):
            raise TypeError(
                f"{name} must move each coordinate by that coordinate's x, v, p, g and r alone. "
                "For a norm, a sum or an index, subclass ss.VectorRule; for random numbers, use r"
            )

    def _is_coordinate_wise(self) -> bool:
        """Whether a coordinate moves alone as it does among others, at any scale and step."""
        a, b = (draws.uniforms(draws.key(k, np.arange(3)), 5, 4) for k in range(2))
        stand_in = Problem(sum, bits=5) if self.binary else Problem(sum, [(-1, 1)] * 5)
        rule = self.for_problem(stand_in)

        def moved(at: Any, scale: float, t: int) -> list[Real]:
            x, v, p, g = (scale * (part[at] - 0.5) for part in a)
            if self.binary:
                x, p, g = (1.0 * (part > 0) for part in (x, p, g))
            r = tuple(part[at] for part in b)
            given = x, v, p, g, r[: self.draws], t
            before = np.array([x, v, p, g, *r])
            parts = rule.velocity(*given), rule.position(*given), rule.pull(x, g, r[0])
            if not np.array_equal(before, [x, v, p, g, *r]):
                raise TypeError(
                    f"{type(self).__name__} must leave its arguments as they are; write "
                    "v = v + ... in place of v += ..."
                )
            return [part + np.zeros(x.shape) for part in parts]

        with np.errstate(all="ignore"):
            for t in (1, 2, 3, 10, 60, 100, 420, 1000, 10**4, 10**6):
                for scale in (1e-9, 1.0, 1e6):
                    together = np.array(moved(..., scale, t))[:, 1, 3:4]
                    try:
                        alone = moved(np.s_[1, 3:4], scale, t)
                    except (IndexError, ValueError):
                        return False
                    if not np.allclose(together, alone, 1e-9, 0, equal_nan=True):
                        return False
        return True


@formula
def pull_weight(weighting: int, edge: Real, cost: Real, best: Real) -> Real:
    """How much one pull counts, under `WEIGHTINGS[weighting]`.

    By fitness it is 1 / cost, scaled to 1 for the best heard, and extended to costs of any sign.
    """
    if weighting == 2:
        return select(cost > best, np.abs(best) / (np.abs(best) + (cost - best)), 1.0)
    return edge if weighting == 1 else 1.0
