"""Copies of ioh's standard problems, which can run in batches and in other processes."""

import gc
import sys
import traceback
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..problems import Problem


def is_standard(function: Any) -> bool:
    """Tell whether this is a BBOB or PBO problem, which its name identifies."""
    return not {"BBOB", "PBO"}.isdisjoint(kind.__name__ for kind in type(function).__mro__)


@dataclass
class Copy:
    """Makes its own ioh problem on first use, since ioh's objects cannot be pickled."""

    kind: type
    instance: int
    dimensions: int

    @cached_property
    def made(self) -> Any:
        """The ioh problem."""
        return self.kind(self.instance, self.dimensions)

    def __call__(self, points: np.ndarray) -> Any:
        """Give the value of each row."""
        return self.made(points)

    def __reduce__(self) -> Any:
        return Copy, (self.kind, self.instance, self.dimensions)


def copied(problem: Problem) -> Problem:
    """Give an unaltered standard problem as a copy that no logger sees, and any other as it is."""
    given: Any = problem.function
    if not (is_standard(given) and type(given).__module__.startswith("ioh.")):
        return problem
    copy = Copy(type(given), given.meta_data.instance, given.meta_data.n_variables)
    if _summary(copy.made) != _summary(given):
        return problem
    return problem.replace(function=copy, vectorized=True, reset=None)


def _summary(problem: Any) -> Any:
    about = problem.meta_data
    return repr(about), about.optimization_type, problem.constraints.n(), list(problem.optimum.x)


def a_logger_exists() -> bool:
    """Tell whether this process holds any ioh logger.

    An ioh problem does not say whether one is attached. But it does not keep its logger alive
    either, so an attached one is held by a Python object or by a running function.
    """
    logger = sys.modules["ioh"].logger.Logger
    stacks = map(traceback.walk_stack, sys._current_frames().values())
    held = [value for stack in stacks for frame, _ in stack for value in frame.f_locals.values()]
    held += gc.get_referents(*gc.get_objects())
    while held:
        if any(issubclass(kind, logger) for kind in set(map(type, held))):
            return True
        # The collector lists no dict or tuple that holds only plain objects, as loggers are.
        plain = (each for each in held if type(each) in (dict, tuple) and not gc.is_tracked(each))
        held = gc.get_referents(*plain)
    return False
