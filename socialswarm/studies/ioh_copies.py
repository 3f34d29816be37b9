"""Copies of ioh's standard problems, which can run in batches and in other processes."""

import gc
import sys
import traceback
from functools import cache
from itertools import filterfalse
from typing import Any

from ..problems import Problem


def is_standard(function: Any) -> bool:
    """Tell whether this is a BBOB or PBO problem, which its name identifies."""
    return not {"BBOB", "PBO"}.isdisjoint(kind.__name__ for kind in type(function).__mro__)


def copied(problem: Problem) -> Problem:
    """Give an unaltered standard problem as a copy that no logger sees, and any other as it is."""
    given = problem.function
    if not _can_be_made(given) or _summary(copy := _made(*_recipe(given))) != _summary(given):
        return problem
    return problem.replace(function=copy, reset=None, optimum=problem.optimum)


def reduced(thing: Any) -> Any:
    """Give pickle's recipe for one of these copies, since ioh has none, or else None."""
    is_copy = _can_be_made(thing) and _made(*_recipe(thing)) is thing
    return (_made, _recipe(thing)) if is_copy else None


def _can_be_made(function: Any) -> bool:
    return str(type(function).__module__).startswith("ioh.") and is_standard(function)


def _recipe(function: Any) -> tuple[Any, int, int]:
    return type(function), function.meta_data.instance, function.meta_data.n_variables


@cache
def _made(kind: Any, instance: int, dimensions: int) -> Any:
    return kind(instance, dimensions)


def _summary(problem: Any) -> Any:
    about = problem.meta_data
    return repr(about), about.optimization_type, problem.constraints.n(), list(problem.optimum.x)


def a_logger_exists() -> bool:
    """Tell whether this process holds any ioh logger.

    An ioh problem does not say whether one is attached. But it does not keep its logger alive
    either, so an attached one is held by a Python object or by a running function.
    """
    logger = sys.modules["ioh"].logger.Logger
    held = gc.get_objects()
    for top in sys._current_frames().values():
        held += [
            value for frame, _ in traceback.walk_stack(top) for value in frame.f_locals.values()
        ]
    try:
        while held:
            if any(issubclass(kind, logger) for kind in set(map(type, held))):
                return True
            # The collector does not list loggers, nor dicts and tuples that hold only such objects.
            held[:] = filterfalse(gc.is_tracked, gc.get_referents(*held))
        return False
    finally:
        held.clear()  # this frame is now in a cycle, which must not keep a logger alive
