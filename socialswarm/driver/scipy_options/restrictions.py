"""Constraints and whole numbers, folded into an ordinary problem that any engine can search."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...problems import Problem

# The swarm sees one cost for each point. A feasible point keeps its own, which is below CEILING.
# An infeasible one gets INFEASIBLE times the 32nd root of its violation, which is above CEILING.
CEILING, INFEASIBLE = 2.0**900, 2.0**960


class Restricted:
    """Evaluates a problem at rounded points, and only at those that meet the constraints.

    `mapper`, if given, takes the place of the built-in `map` over the points.
    """

    takes_rows = True

    def __init__(
        self,
        problem: Problem,
        constraints: Any,
        integrality: Any,
        mapper: Callable[..., Any] | None,
    ) -> None:
        self.problem, self.mapper = problem, mapper
        several = isinstance(constraints, list | tuple)
        self.constraints = list(constraints) if several else [constraints]
        for constraint in self.constraints:
            if not (hasattr(constraint, "lb") and hasattr(constraint, "ub")):
                raise TypeError(
                    "constraints must be a NonlinearConstraint, LinearConstraint or Bounds from "
                    f"scipy.optimize, or a list of them; got {constraint!r}"
                )
        self.whole = _whole(integrality, problem.dimensions) & (problem.bits is None)
        d = problem.dimensions
        box = np.tile([-np.inf, np.inf], (d, 1)) if problem.bounds is None else problem.bounds
        self.low = np.where(self.whole, np.ceil(box[:, 0]), box[:, 0])
        self.high = np.where(self.whole, np.floor(box[:, 1]), box[:, 1])
        for j in np.flatnonzero(self.low > self.high):
            raise ValueError(
                f"integrality needs a whole number within the bounds; coordinate {j} has "
                f"{box[j].tolist()}"
            )
        self.skipped = 0  # points that broke a constraint, and so were not evaluated

    def searched(self) -> Problem:
        """Give the problem for the swarm. Each whole number has an equal share of its range."""
        problem = self.problem
        if not (self.constraints or self.whole.any() or self.mapper):
            return problem
        bounds = problem.bounds
        if bounds is not None:
            bounds = np.column_stack([self.low - self.whole / 2, self.high + self.whole / 2])
        unmoved = dict.fromkeys(["shift", "rotate", "center"])
        return problem.replace(function=self, bounds=bounds, vectorized=True, **unmoved)

    def __call__(self, points: np.ndarray, rng: Any = None) -> np.ndarray:
        """Give a number for each point that ranks it: the feasible by value, then the others."""
        points, problem = self.rounded(points), self.problem
        if not self.constraints:
            return self._values(points, rng)
        violation = np.array([sum(map(np.sum, self.violations(x))) for x in points])
        feasible, costs = violation == 0, INFEASIBLE * violation ** (1 / 32)
        self.skipped += int(np.count_nonzero(~feasible))
        if feasible.any():
            found = problem.sign * self._values(points[feasible], rng)
            costs[feasible] = np.where(found < CEILING, found, np.inf)
        return problem.sign * costs

    def rounded(self, points: np.ndarray) -> np.ndarray:
        """Give the points with whole numbers where those are required."""
        if not self.whole.any():
            return points
        return np.where(self.whole, np.clip(np.rint(points), self.low, self.high) + 0.0, points)

    def true_values(self, ranking: Any) -> np.ndarray:
        """Turn what `__call__` gave into values. An infeasible point's is infinitely bad."""
        sign = self.problem.sign
        infeasible = bool(self.constraints) & (sign * np.asarray(ranking) >= CEILING)
        return np.where(infeasible, sign * np.inf, ranking)

    def violations(self, x: np.ndarray) -> list[np.ndarray]:
        """Give, for each constraint, how far each of its parts is from being met at `x`."""
        found = []
        for constraint in self.constraints:
            if hasattr(constraint, "fun"):
                value = constraint.fun(x.copy())
            else:
                value = constraint.A @ x if hasattr(constraint, "A") else x
            value, low, high = np.ravel(value).astype(float), constraint.lb, constraint.ub
            if any(np.size(limit) not in (1, value.size) for limit in (low, high)):
                raise ValueError(
                    f"a constraint gave {value.size} values for {np.size(low)} lower and "
                    f"{np.size(high)} upper limits; it needs one limit for all, or one for each"
                )
            with np.errstate(invalid="ignore"):
                excess = np.fmax(np.fmax(low - value, value - high), 0.0)
            found.append(np.where(np.isnan(value), np.inf, excess))
        return found

    def _values(self, points: np.ndarray, rng: Any) -> np.ndarray:
        if self.mapper:
            return np.array(list(self.mapper(self.problem, list(points))), float)
        keys = None if rng is None else rng.integers(2**63, size=len(points))
        return self.problem.values(points, keys)


def _whole(integrality: Any, d: int) -> np.ndarray:
    """Mark the coordinates that must be whole numbers."""
    marks = np.atleast_1d(False if integrality is None else integrality)
    if marks.shape not in ((1,), (d,)) or not np.isin(marks, (0, 1)).all():
        raise ValueError(
            f"integrality must be True or False, for all or for each of the {d} coordinates; "
            f"got {integrality!r}"
        )
    return np.broadcast_to(marks.astype(bool), d)
