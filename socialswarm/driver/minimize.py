"""A swarm behind scipy's interface."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..problems.problem import Problem, as_problem, is_ioh
from ..swarm import Binary, Inertia, Swarm
from ..topologies import von_neumann
from . import engines
from .budget import PATIENCE, Budget
from .run import run

if TYPE_CHECKING:
    from scipy.optimize import OptimizeResult


def default_swarm(problem: Problem, budget: Budget) -> Swarm:
    """Tuned on BBOB; see docs/performance.md."""
    lattice = Swarm(von_neumann(20))
    if problem.bits is not None:
        return lattice.replace(rule=Binary())
    rule = Inertia(0.7, 1.6, 1.6, final=0.5, over=max(1, budget.iterations(lattice.size)))
    boundary = "clip" if problem.bounds is None else "reflect"
    return lattice.replace(rule=rule, include_self=False, boundary=boundary)


def minimize(
    fun: Any,
    bounds: Any = None,
    args: Any = (),
    *,
    iterations: int | None = None,
    evaluations: int | None = None,
    seed: int | None = None,
    vectorized: bool = False,
    swarm: engines.Algorithm | None = None,
    x0: Any = None,
    callback: Callable[..., Any] | None = None,
    engine: str = "auto",
    progress: bool = True,
) -> OptimizeResult:
    """Minimize `fun(x, *args)` within `bounds`. Returns scipy's `OptimizeResult`.

    Args:
        fun: A function of one point, or of an (n, d) array if `vectorized`. Or a `Problem` or an
            `ioh` problem, which brings its own bounds, and is maximized if it says so.
        bounds: One (low, high) a coordinate, or a `scipy.optimize.Bounds`.
        swarm: By default, 20 particles on a von Neumann lattice, whose inertia falls as the
            budget is spent.
        x0: Where one particle starts.
        callback: As in scipy: `callback(xk)` or `callback(intermediate_result)` after each step.
            It stops the run by returning True or raising StopIteration.

    The other arguments are those of `run`. `success` says that the run ended soundly with a finite
    value, and met the problem's criterion if it has one: no swarm can prove an optimum.

    >>> found = minimize(lambda x: (x[0] - 1) ** 2 + x[1] ** 2, [(-5, 5)] * 2, seed=1)
    >>> found.x.round(6) + 0
    array([1., 0.])
    """
    from scipy.optimize import OptimizeResult

    args = args if isinstance(args, tuple) else (args,)
    if isinstance(fun, Problem) or is_ioh(fun):
        if args or vectorized:
            raise ValueError("args and vectorized go with a function; a problem brings its own")
        problem = as_problem(fun)
        if bounds is not None:
            problem = problem.replace(bounds=bounds, init_range=None)
        if x0 is not None:
            problem = problem.replace(x0=x0)
    else:
        if bounds is None:
            raise ValueError("bounds must hold one (low, high) pair a coordinate; got None")
        if x0 is not None and np.size(getattr(bounds, "lb", ())) == 1:
            bounds = [(bounds.lb.item(), bounds.ub.item())] * np.size(x0)
        function = (lambda x: fun(x, *args)) if args else fun
        problem = Problem(function, bounds, vectorized=vectorized, x0=x0)

    watch: Any = callback
    if callable(callback):
        wants_result = set(inspect.signature(callback).parameters) == {"intermediate_result"}

        def watch(nit: int, value: float, x: np.ndarray) -> Any:
            if wants_result:
                return callback(intermediate_result=OptimizeResult(x=x, fun=value, nit=nit))
            return callback(x)

    if swarm is None:
        swarm = default_swarm(problem, Budget.of(iterations, evaluations, None, PATIENCE))
    result = run(
        swarm,
        problem,
        iterations,
        evaluations=evaluations,
        seed=seed,
        engine=engine,
        callback=watch,
        progress=progress,
    )
    sound = math.isfinite(result.best_value) and not result.diverged
    missed = "; it did not meet the criterion" if result.success is False else ""
    success = sound and result.stop_reason != "callback" and not missed
    return OptimizeResult(
        x=result.best_position,
        fun=result.best_value,
        success=success,
        status=0 if success else 1,
        message=result.message + missed,
        nit=result.iterations,
        nfev=result.evaluations,
        **{
            name: getattr(result, name)
            for name in ("non_finite", "diverged", "stop_reason", "seed", "curve", "settings")
        },
    )
