"""A swarm behind SciPy's interface."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from .. import checks
from ..problems.problem import Problem, as_problem, is_ioh
from ..swarm import Binary, Inertia, Swarm
from ..topologies import von_neumann
from . import engines
from .budget import PATIENCE, Budget
from .run import run
from .scipy_options.monitor import Monitor
from .scipy_options.outcome import found_by, judge
from .scipy_options.polishing import check_polish, polish_result
from .scipy_options.population import seed_of, size_of, with_starts
from .scipy_options.restrictions import Restricted
from .scipy_options.workers import mapper_of

if TYPE_CHECKING:
    from scipy.optimize import OptimizeResult

ORDERS = {"immediate": "sequential", "deferred": "synchronous"}


def default_swarm(problem: Problem, budget: Budget, size: int | None = None) -> Swarm:
    """Give the swarm that was tuned on BBOB; see docs/performance.md."""
    # Not every size has a torus. A ring with chords of √size is the same lattice, with a twist.
    graph = nx.circulant_graph(size, [1, math.isqrt(size)]) if size else von_neumann(20)
    lattice = Swarm(graph)
    if problem.bits is not None:
        return lattice.replace(rule=Binary())
    rule = Inertia(0.7, 1.6, 1.6, final=0.5, over=max(1, budget.iterations(lattice.size)))
    return lattice.replace(rule=rule, include_self=False)


def minimize(
    fun: Any = None,
    bounds: Any = None,
    args: Any = (),
    *,
    iterations: int | None = None,
    evaluations: int | None = None,
    seed: Any = None,
    vectorized: bool = False,
    swarm: engines.Algorithm | None = None,
    x0: Any = None,
    callback: Callable[..., Any] | None = None,
    engine: str = "auto",
    progress: bool = True,
    constraints: Any = (),
    integrality: Any = None,
    workers: Any = 1,
    init: Any = "random",
    popsize: int | None = None,
    updating: str | None = None,
    tol: float | None = None,
    atol: float | None = None,
    stagnation: int | None = None,
    polish: Any = False,
    disp: bool = False,
    rng: Any = None,
    maxiter: int | None = None,
    func: Any = None,
    **others: Any,
) -> OptimizeResult:
    """Minimize `fun(x, *args)` with a swarm, called as SciPy's `differential_evolution` is.

    Parameters
    ----------
    fun, func : callable, Problem or ioh problem
        The objective. A problem brings its own bounds, and is maximized if it says so.
    bounds : sequence of (low, high) or scipy.optimize.Bounds
        One pair a coordinate.
    args : tuple
        More arguments for `fun`.
    iterations, maxiter, evaluations : int, optional
        The budget: at most one of them. By default, 1,000 iterations.
    seed, rng : int or numpy.random.Generator, optional
        Either fixes every random number.
    vectorized : bool
        `fun` takes an (n, d) array, with each point a row. SciPy passes columns.
    swarm : Swarm or GeneticAlgorithm, optional
        By default, 20 particles on a lattice, whose inertia falls as the budget is spent.
    x0 : array_like, optional
        Where the first particle starts.
    callback : callable, optional
        Called after each step as `callback(xk)`, `callback(xk, convergence)` or
        `callback(intermediate_result)`. It stops the run by returning True or raising
        StopIteration.
    engine, progress
        As in `run`.
    constraints : NonlinearConstraint, LinearConstraint, Bounds or a list of them
        A feasible point beats an infeasible one, and a smaller total violation beats a larger.
    integrality : bool or array of bool, optional
        Which coordinates are whole numbers.
    workers : int or callable
        How many processes share a step's evaluations, -1 for all cores, or a function like `map`.
    init : {"random", "latinhypercube", "sobol", "halton"} or array_like
        How the starts are spread, or the starts themselves, a row for each particle.
    popsize : int, optional
        Particles for each coordinate that is not fixed.
    updating : {"deferred", "immediate"}, optional
        Whether the particles move together, the default, or in turn.
    tol, atol : float, optional
        Stop when the particles' best values have `std <= atol + tol * abs(mean)`.
    stagnation : int, optional
        Stop after this many steps in a row without a better value.
    polish : bool or callable
        Finish with a local search by SciPy, whose evaluations are not held to the budget.
    disp : bool
        Print the best value after each step.
    **others
        Refused. `strategy`, `mutation` and `recombination` mean nothing to a swarm.

    Returns
    -------
    scipy.optimize.OptimizeResult
        With `x`, `fun`, `nit`, `nfev`, `population`, `success` and `message`, among others. No
        swarm can prove an optimum: `success` says that the search ended soundly.

    Examples
    --------
    >>> found = minimize(lambda x: (x[0] - 1) ** 2 + x[1] ** 2, [(-5, 5)] * 2, seed=1)
    >>> found.x.round(6) + 0
    array([1., 0.])
    """
    _refuse(others)
    problem = _problem(_either(fun=fun, func=func), bounds, args, vectorized, x0)
    iterations, seed = _either(iterations=iterations, maxiter=maxiter), seed_of(seed, rng)
    size = size_of(problem, popsize, init)
    if swarm is None:
        swarm = default_swarm(problem, Budget.of(iterations, evaluations, None, PATIENCE), size)
    if updating is not None:
        swarm = _in_order(swarm, updating, together=workers != 1 or vectorized)
    engines.check(swarm, problem, Budget.of(iterations, evaluations, None, PATIENCE), False)
    if size not in (None, swarm.size):
        raise ValueError(f"popsize or init asks for {size} particles, and swarm has {swarm.size}")

    with mapper_of(workers, problem) as mapper:
        restricted = Restricted(problem, constraints, integrality, mapper)
        check_polish(polish, restricted)
        monitor = Monitor(restricted, callback, disp, tol, atol, stagnation)
        result = run(
            swarm,
            with_starts(restricted.searched(), init, swarm.size, seed),
            iterations,
            evaluations=evaluations,
            seed=seed,
            engine=engine,
            callback=monitor if monitor.is_needed else None,
            progress=progress,
            _on_start=monitor.watch,
        )
    found = found_by(result, restricted, monitor)
    if polish:
        polish_result(found, polish, restricted)
    judge(found, result, restricted, monitor)
    return found


def _refuse(others: dict[str, Any]) -> None:
    for name in others:
        if name in ("strategy", "mutation", "recombination"):
            raise TypeError(
                f"{name} belongs to differential evolution, and means nothing to a swarm. Leave it "
                "out. To change how particles move, pass swarm=ss.Swarm(graph, rule)"
            )
        raise TypeError(f"minimize() got an unexpected keyword argument {name!r}")


def _either(**synonyms: Any) -> Any:
    """Give the value of whichever name was used."""
    given = [value for value in synonyms.values() if value is not None]
    if len(given) > 1:
        raise TypeError(f"{' and '.join(synonyms)} are the same setting; give only one")
    return given[0] if given else None


def _with_args(fun: Callable[..., Any], args: tuple[Any, ...], x: np.ndarray) -> Any:
    return fun(x, *args)


def _problem(fun: Any, bounds: Any, args: Any, vectorized: bool, x0: Any) -> Problem:
    args = args if isinstance(args, tuple) else (args,)
    if isinstance(fun, Problem) or is_ioh(fun):
        if args or vectorized:
            raise ValueError("args and vectorized go with a function; a problem brings its own")
        problem = as_problem(fun)
        if bounds is not None:
            if problem.shift is not None or problem.rotate is not None:
                raise ValueError(
                    "a shift or rotation depends on the bounds; set them in the Problem"
                )
            problem = problem.replace(bounds=bounds, init_range=None)
        return problem if x0 is None else problem.replace(x0=x0)
    if bounds is None:
        raise ValueError("bounds must hold one (low, high) pair a coordinate; got None")
    if x0 is not None and np.size(getattr(bounds, "lb", ())) == 1:
        bounds = [(bounds.lb.item(), bounds.ub.item())] * np.atleast_1d(x0).shape[-1]
    function = partial(_with_args, fun, args) if args else fun
    return Problem(
        function, bounds, vectorized=vectorized, x0=x0, name=getattr(fun, "__name__", "")
    )


def _in_order(swarm: Any, updating: str, together: bool) -> Swarm:
    """Give the swarm in the order that `updating` names. As in SciPy, `together` overrides it."""
    checks.choice("updating", updating, ORDERS)
    if not isinstance(swarm, Swarm):
        raise ValueError(f"updating is the order of an ss.Swarm's particles; got {swarm!r}")
    if together and updating == "immediate":
        warnings.warn("workers or vectorized makes updating 'deferred'", stacklevel=3)
    return swarm.replace(order=ORDERS["deferred" if together else updating])
