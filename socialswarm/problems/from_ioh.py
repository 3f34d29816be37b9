"""What a problem of the `ioh` package says of itself, and how far to believe it."""

import math
from typing import Any

import numpy as np

PRECISION = 1e-8  # BBOB's final target


def is_ioh(given: Any) -> bool:
    """Tell whether this is an `ioh` problem, without importing that package."""
    return all(hasattr(given, name) for name in ("meta_data", "bounds", "optimum", "reset"))


def settings_of(given: Any) -> dict[str, Any]:
    """Give the keywords of `Problem` for an `ioh` problem."""
    about, box = given.meta_data, given.bounds
    maximize = about.optimization_type.name == "MAX"
    binary = np.asarray(box.lb).dtype.kind == "i"
    if binary and (np.any(box.lb != 0) or np.any(box.ub != 1)):
        raise ValueError(f"integer problems must be of bits, 0 to 1; got {box!r}")
    optimum, margin = optimum_of(given, maximize), -PRECISION if maximize else PRECISION
    return {
        "bounds": None if binary else box,
        "bits": about.n_variables if binary else None,
        "criterion": None if optimum is None else optimum + margin,
        "maximize": maximize,
        "name": f"{about.name}-f{about.problem_id}-i{about.instance}-d{about.n_variables}",
        "reset": given.reset,
    }


def optimum_of(given: Any, maximize: bool) -> float | None:
    """Give the optimum that `ioh` states for this direction, unless it is known to be wrong."""
    about = given.meta_data
    wrong = {
        "MIS": about.instance != 1,  # the instance's transformation is applied twice
        "NQueens": about.n_variables in (4, 9),  # boards too small for a queen in each row
        "ConcatenatedTrap": about.n_variables % 5 != 0,  # the last, shorter block is misjudged
    }
    if wrong.get(type(given).__name__) or maximize != (about.optimization_type.name == "MAX"):
        return None
    return given.optimum.y if math.isfinite(given.optimum.y) else None


def check_unbeaten(given: Any, values: np.ndarray, optimum: float, maximize: bool) -> None:
    """Refuse to go on counting successes against an optimum that one of `values` beats."""
    best = max(values.tolist()) if maximize else min(values.tolist())
    if PRECISION * max(1.0, abs(optimum)) < (best - optimum) * (1 if maximize else -1) < math.inf:
        settings = settings_of(given)
        domain = f"bits={settings['bits']}" if settings["bits"] else "p.bounds"
        raise ValueError(
            f"ioh gives {optimum:g} as the optimum of {settings['name']}, but a point is worth "
            f"{best:g}, so that is no criterion. Run this problem p without one, as "
            f"ss.Problem(p, {domain}, maximize={maximize}, reset=p.reset)"
        )
