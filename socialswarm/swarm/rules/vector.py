"""The second level of rule, which moves a particle as a whole."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from ... import checks
from .base import Draws, Rule

Moved: TypeAlias = tuple[Any, Any, Any]  # the new position, the new velocity, the bests used
CANNOT_HOLD = (
    "state {name!r} starts as a whole number or truth value, so it cannot hold {value}. "
    "Start it as a float, such as 0.0"
)


class Me(NamedTuple):
    """The particle that a `VectorRule` moves."""

    x: Any  # its position
    v: Any  # its velocity
    p: Any  # its personal best
    g: Any  # the best that it heard, or p if it heard none
    coordinates: Any  # 0.0, 1.0, 2.0, ...: to single one out, compare with its number
    cost: Any  # of p: the value, negated where the problem is maximized
    found: Any  # the step in which it found p
    own_informant: Any  # whether g is p: its own is the best that it heard, or it heard none
    place: Any  # its place among the particles, from 0
    size: int  # the number of particles
    state: Any  # what `VectorRule.state` names, to read and to assign


class Heard(NamedTuple):
    """The bests that a particle heard in one step, in order of their owners."""

    positions: Any  # a row each
    costs: Any
    owners: Any  # the place of each among the particles
    best: Any  # which of them is the best; -1 if it heard none


@dataclass(frozen=True)
class VectorRule(Rule):
    """The base of a rule that sees whole vectors and every best heard, and has a memory.

    A subclass is a frozen dataclass whose fields are its settings. It writes `move` in plain
    NumPy. The agents call that method and Numba compiles it.

    Attributes
    ----------
    draws : int
        How many vectors of uniform numbers `r` holds, at most 4.
    particle_draws : int
        How many single uniform numbers `u` holds, at most 4.
    binary : bool
        Whether positions are bits.
    has_velocity : bool
        Whether particles start with a velocity.
    hears_all : bool
        With False, `heard` holds the best alone, which is quicker.

    Examples
    --------
    >>> import socialswarm as ss
    >>> @dataclass(frozen=True)
    ... class FollowAnyone(ss.VectorRule):
    ...     particle_draws = 1
    ...
    ...     def move(self, me, heard, r, u, t):
    ...         k = int(u[0] * len(heard.costs))
    ...         q = heard.positions[k]
    ...         v = 0.6 * me.v + 1.5 * (r[0] * (me.p - me.x) + r[1] * (q - me.x))
    ...         return me.x + v, v, k
    >>> swarm = ss.Swarm(ss.topologies.ring(10), FollowAnyone())
    >>> ss.run(swarm, ss.problems.sphere(2), 300, seed=1).success
    True

    A rule with a memory, which takes ever smaller random steps around its informant's best:

    >>> @dataclass(frozen=True)
    ... class Cooling(ss.VectorRule):
    ...     def state(self, d):
    ...         return {"reach": 50.0}
    ...
    ...     def move(self, me, heard, r, u, t):
    ...         me.state.reach *= 0.9
    ...         return me.g + me.state.reach * (r[0] - r[1]), me.v, heard.best
    ...
    ...     def move_all(self, me, heard, r, u, t):  # optional: a row for each particle
    ...         me.state.reach *= 0.9
    ...         return me.g + me.state.reach[:, None] * (r[0] - r[1]), me.v, heard.best
    >>> ss.run(swarm.replace(rule=Cooling()), ss.problems.sphere(2), 100, seed=1).success
    True
    """

    particle_draws: ClassVar[int] = 0
    hears_all = True
    has_velocity = True
    weighting = None

    def state(self, d: int) -> dict[str, Any]:
        """Say what each particle remembers from step to step.

        Parameters
        ----------
        d : int
            The number of dimensions.

        Returns
        -------
        dict
            Each number or array as it starts, by its name in `me.state`.
        """
        return {}

    def move(self, me: Me, heard: Heard, r: Draws, u: Draws, t: int) -> Moved:
        """Move one particle.

        Parameters
        ----------
        me : Me
            The particle. Change nothing in it but `me.state`.
        heard : Heard
            The bests that reached it, its own among them under `include_self`.
        r : tuple of arrays
            `draws` vectors with one uniform number in (0, 1) for each coordinate.
        u : tuple of floats
            `particle_draws` uniform numbers for the particle as a whole.
        t : int
            The step, from 1.

        Returns
        -------
        x, v : array
            The new position and velocity. Vmax and the walls are applied afterwards.
        used : int or array of int
            Which of `heard` guided the move; -1 stands for the particle's own best. In a trace
            each entry of an array has an equal share, so repeats add up.
        """
        raise NotImplementedError(f"{type(self).__name__} must define move(me, heard, r, u, t)")

    def move_all(self, me: Me, heard: Heard, r: Draws, u: Draws, t: int) -> Moved:
        """Move many particles at once, for the NumPy engine. By default, one after another.

        Every array gains a first axis, with a row for each particle, and numbers become columns.
        `heard` is padded with owners of -1 and infinite costs. `used` has a row a particle too.

        Parameters
        ----------
        me, heard, r, u, t
            As in `move`, for all the particles.

        Returns
        -------
        x, v, used : array
            As from `move`, with a row for each particle.
        """
        x, v, used = np.empty(me.x.shape), np.empty(me.x.shape), []
        numbers = np.hstack([me.cost, *u]).tolist()
        wholes = np.hstack([me.found, me.place, heard.best, (heard.owners >= 0).sum(1)[:, None]])
        for k, (found, place, best, m) in enumerate(wholes.tolist()):
            vectors = me.x[k], me.v[k], me.p[k], me.g[k], me.coordinates
            cost, *draws = map(np.float64, numbers[k])
            one = Me(*vectors, cost, found, me.own_informant[k, 0], place, me.size, me.state[k])
            lists = Heard(heard.positions[k, :m], heard.costs[k, :m], heard.owners[k, :m], best)
            x[k], v[k], places = self.checked_move(one, lists, tuple(a[k] for a in r), (*draws,), t)
            used.append(places)
        padded = np.full((len(x), max(map(len, used))), UNUSED)
        for row, places in zip(padded, used, strict=True):
            row[: len(places)] = places
        return x, v, padded

    def checked_move(self, me: Me, heard: Heard, r: Draws, u: Draws, t: int) -> Moved:
        """Call `move`, and refuse what it gives unless it is two vectors and places in `heard`."""
        if not self.built_in:
            me = me._replace(state=_GuardedState(me.state))
        moved, name = self.move(me, heard, r, u, t), f"{type(self).__name__}.move"
        if not (isinstance(moved, tuple) and len(moved) == 3):
            raise TypeError(f"{name} must return x, v and the bests that it used; got {moved!r}")
        x, v, used = np.asarray(moved[0], float), np.asarray(moved[1], float), np.ravel(moved[2])
        if not x.shape == v.shape == me.x.shape:
            raise ValueError(
                f"{name} must return x and v of shape {me.x.shape}; got {x.shape} and {v.shape}"
            )
        if self.binary and np.count_nonzero(x * (1 - x)):
            raise ValueError(f"{name} must return a position of 0s and 1s; got {x}")
        if used.dtype.kind not in "iu" or not all(
            -1 <= k < len(heard.costs) for k in used.tolist()
        ):
            raise ValueError(
                f"{name} must name the bests that it used by their places in heard, 0 to "
                f"{len(heard.costs) - 1}, or -1 for its own; got {moved[2]!r}"
            )
        return x, v, used

    def first_state(self, d: int) -> np.recarray:
        """Give `state` as an array of one record."""
        values = {name: np.asarray(value) for name, value in self.state(d).items()}
        for name, value in values.items():
            if value.dtype.kind not in "biuf" or hasattr(np.recarray, name):
                raise TypeError(
                    f"{type(self).__name__}.state must give numbers or arrays, under names that "
                    f"NumPy's arrays do not use; got {name}={value!r}"
                )
        fields: list[Any] = [(name, value.dtype, value.shape) for name, value in values.items()]
        dtype = np.dtype(fields or [("nothing", bool)], align=True)
        return np.array([tuple(values.values()) or (False,)], dtype).view(np.recarray)

    def check(self) -> None:
        """Refuse a subclass that could not be saved, or asks for too many draws."""
        checks.whole(f"{type(self).__name__}.particle_draws", self.particle_draws, 0, 4)
        super().check()

    def _is_coordinate_wise(self) -> bool:
        return True  # nothing to check: every engine gives it whole vectors


class _GuardedState:
    """A particle's state, which refuses a fraction where NumPy would silently drop it."""

    def __init__(self, record: Any) -> None:
        vars(self)["_record"] = record

    def __getattr__(self, name: str) -> Any:
        return getattr(self._record, name)

    def __getitem__(self, name: str) -> Any:
        return self._record[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._record[name] = value
        if self._record.dtype[name].base.kind != "f" and np.any(self._record[name] != value):
            raise TypeError(CANNOT_HOLD.format(name=name, value=value))

    __setattr__ = __setitem__


UNUSED = -2  # pads the rows of `used`
