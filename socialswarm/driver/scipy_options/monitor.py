"""Watches the swarm after each step: it calls back, prints, and stops when the search is over."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ... import checks
from .restrictions import Restricted

EPSILON = np.finfo(float).eps
SCIPY_TOL = 0.01  # what `convergence` is measured against where no tol is given


class Monitor:
    """The callback that `minimize` gives to `run`. `stopped` names the rule that ended the run."""

    engine: Any

    def __init__(
        self, restricted: Restricted, callback: Any, disp: Any, tol: Any, atol: Any, stagnation: Any
    ) -> None:
        self.restricted, self.disp = restricted, checks.flag("disp", disp)
        self.callback = None if callback is None else _adapted(callback)
        self.tol = None if tol is None else checks.number("tol", tol, 0)
        self.atol = None if atol is None else checks.number("atol", atol, 0)
        self.stagnation = None if stagnation is None else checks.whole("stagnation", stagnation)
        self.has_rule = any(limit is not None for limit in (tol, atol, stagnation))
        self.is_needed = bool(self.has_rule or self.disp or self.callback)
        self.stopped: str | None = None
        self.record, self.improved_at = np.inf, 0

    def watch(self, engine: Any) -> None:
        """Follow this engine, whose only trial is the run."""
        self.engine = engine

    def population(self) -> dict[str, np.ndarray]:
        """Give the particles' best positions and values, under SciPy's names."""
        restricted, engine = self.restricted, self.engine
        positions = engine.p[0].astype(int if restricted.problem.bits else float)
        values = restricted.true_values(restricted.problem.sign * engine.best_costs[0])
        return {"population": restricted.rounded(positions), "population_energies": values}

    def __call__(self, nit: int, ranking: float, x: np.ndarray) -> bool:
        """Tell whether to stop after step `nit`, given the best so far."""
        from scipy.optimize import OptimizeResult

        restricted = self.restricted
        value, population = float(restricted.true_values(ranking)), self.population()
        energies = population["population_energies"]
        with np.errstate(all="ignore"):  # an infinite value makes the spread NaN: not converged
            spread, level = energies.std(), abs(energies.mean())
            ratio = (self.tol or SCIPY_TOL) / (spread / (level + EPSILON) + EPSILON)
        if self.disp:
            print(f"minimize step {nit}: f(x)= {value}")
        if self.callback:
            so_far = {"x": restricted.rounded(x), "fun": value, "nit": nit}
            convergence = float(np.nan_to_num(ratio))
            answer = self.callback(OptimizeResult(**so_far, **population, convergence=convergence))
            if answer is True or answer is np.True_:
                return True

        if (cost := restricted.problem.sign * ranking) < self.record:
            self.record, self.improved_at = cost, nit
        has_tolerance = self.tol is not None or self.atol is not None
        if has_tolerance and spread <= (self.atol or 0.0) + (self.tol or 0.0) * level:
            self.stopped = "converged"
        elif self.stagnation and nit - self.improved_at >= self.stagnation:
            self.stopped = "stagnation"
        return self.stopped is not None


def _adapted(callback: Any) -> Callable[[Any], Any]:
    """Give a callback of any of SciPy's three forms as a function of the result so far."""
    if not callable(callback):
        raise TypeError(f"callback must be callable or None; got {callback!r}")
    parameters = inspect.signature(callback).parameters
    if set(parameters) == {"intermediate_result"}:
        return lambda so_far: callback(intermediate_result=so_far)
    for second in list(parameters.values())[1:2]:
        positional = second.kind in (second.POSITIONAL_ONLY, second.POSITIONAL_OR_KEYWORD)
        if positional and (second.default is second.empty or second.name == "convergence"):
            return lambda so_far: callback(so_far.x, so_far.convergence)
    return lambda so_far: callback(so_far.x)
