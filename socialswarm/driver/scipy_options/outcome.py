"""A run's result as SciPy's, and whether it counts as a success."""

import math
from typing import Any

import numpy as np

from ..run import ENDINGS, Result
from .monitor import Monitor
from .restrictions import Restricted

QUIET = 50  # the fewest steps without a better string that count as settled


def found_by(result: Result, restricted: Restricted, monitor: Monitor) -> Any:
    """Give what the swarm found, in the user's terms."""
    from scipy.optimize import OptimizeResult

    return OptimizeResult(
        x=restricted.rounded(result.best_position),
        fun=float(restricted.true_values(result.best_value)),
        nit=result.iterations,
        nfev=result.evaluations - restricted.skipped,
        **monitor.population(),
        stop_reason=monitor.stopped or result.stop_reason,
        curve=restricted.true_values(result.curve),
        settings=result.settings | {"problem": restricted.problem.settings()},
        **{name: getattr(result, name) for name in ("non_finite", "diverged", "seed")},
    )


def judge(found: Any, result: Result, restricted: Restricted, monitor: Monitor) -> None:
    """Add `success`, and a message that gives the reason for any failure."""
    problem, faults = restricted.problem, []
    if restricted.constraints:
        searched = np.isfinite(found.x).all()
        found.constr = restricted.violations(found.x) if searched else [np.array([np.inf])]
        found.maxcv = found.constr_violation = float(np.concatenate(found.constr).max(initial=0))
        if found.maxcv > 0 and not math.isfinite(found.fun):
            faults.append(f"no feasible point had a value, and x is off by up to {found.maxcv:g}")
    if problem.criterion is not None:
        if not problem.sign * found.fun <= problem.sign * problem.criterion:
            faults.append("it did not meet the criterion")
    elif found.stop_reason in ("iterations", "evaluations") and found.fun != problem.optimum:
        if monitor.has_rule:
            faults.append("it had not converged, so try a larger budget")
        elif problem.bits and not _has_settled(found.curve, found.population_energies):
            faults.append("the search had not settled, so try a larger budget")
    ending = {
        "converged": "the particles' best values agree within the tolerance",
        "stagnation": f"the best value did not improve in {monitor.stagnation} steps",
    }.get(found.stop_reason)
    message = result.message.replace(ENDINGS["callback"], ending) if ending else result.message
    sound = math.isfinite(found.fun) and not result.diverged and found.stop_reason != "callback"
    found.success = sound and not faults
    found.status, found.message = int(not found.success), "; ".join([message, *faults])


def _has_settled(curve: np.ndarray, energies: np.ndarray) -> bool:
    """Tell whether most particles hold the best value, and it stood for a quarter of the run."""
    quiet = np.count_nonzero(curve == curve[-1]) > max(QUIET, len(curve) // 4)
    return bool(quiet and np.mean(energies == curve[-1]) > 0.5)
