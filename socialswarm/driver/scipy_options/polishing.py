"""A local search from the swarm's best point."""

import warnings
from functools import partial
from typing import Any

import numpy as np

from ... import checks
from ..noise import is_noisy
from .restrictions import Restricted

SLACK = 1e-8  # a local search ends on a constraint, and by rounding may end just past it


def check_polish(polish: Any, restricted: Restricted) -> None:
    """Refuse a polish that could not work, and a search that could not work without one."""
    problem, polished = restricted.problem, callable(polish) or checks.flag("polish", polish)
    if polished and (problem.bits or is_noisy(problem)):
        raise ValueError(
            f"polish follows gradients, which {'bit strings' if problem.bits else 'noisy values'} "
            "do not have; leave it False"
        )
    equality = any(np.any(np.equal(c.lb, c.ub)) for c in restricted.constraints)
    if equality and not (polished or problem.bits or restricted.whole.any()):
        raise ValueError(
            "a swarm cannot move along an equality constraint on real numbers. Pass polish=True, "
            "or use the equality to work out one coordinate from the others"
        )


def polish_result(found: Any, polish: Any, restricted: Restricted) -> None:
    """Search on from `found.x`, and update `found` if that ends on a better, allowed point."""
    from scipy.optimize import Bounds, minimize

    problem, constraints = restricted.problem, restricted.constraints
    fixed = restricted.whole | (restricted.low == restricted.high)
    if fixed.all() or not np.isfinite(found.x).all():
        return
    low, high = (np.where(fixed, found.x, wall) for wall in (restricted.low, restricted.high))

    def cost(x: np.ndarray) -> float:
        found.nfev += 1
        return problem.cost(np.clip(x, low, high))

    if not callable(polish):
        polish = partial(minimize, method="trust-constr" if constraints else "L-BFGS-B")
    with warnings.catch_warnings():  # of a function that is flat or linear, which does no harm
        warnings.filterwarnings("ignore", module="scipy.optimize")
        polished = polish(cost, found.x.copy(), bounds=Bounds(low, high), constraints=constraints)
    x = np.clip(polished.x, low, high)
    allowed = all((part <= SLACK).all() for part in restricted.violations(x))
    if allowed and (new := cost(x)) < problem.sign * found.fun:
        found.update(x=x, fun=problem.sign * new, jac=polished.get("jac"))
