"""Plain loops over arrays. Python runs them while they are short, and Numba once that pays.

A loop takes arrays and numbers, allocates nothing, and calls no other function of ours.
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

Kinds = tuple[Any, ...]  # of a loop's arguments

# Rough costs in seconds. They decide speed alone: the results are the same either way.
ROUND, LOAD_NUMBA, COMPILE = 3e-7, 0.5, 1.0
TRIFLE = 0.03  # a loop that has taken less than this is never worth compiling
_spent = 0.0  # by all loops, in Python


class Loop:
    """A decorator for such a loop.

    Numba is loaded, and compiles, only once the process has spent about that long in Python. So
    one small run never waits for it, and many small runs lose at most as long as the wait.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._spent: dict[Kinds, float] = defaultdict(float)
        self._compiled: dict[Kinds, Callable[..., Any]] = {}

    def __call__(self, *arguments: Any, rounds: int) -> Any:
        """Run the loop. `rounds` is about how often its innermost part will run."""
        kinds = tuple(map(_kind, arguments))
        if kinds not in self._compiled:
            if not self._worth_compiling(kinds, rounds * ROUND):
                # A memory view gives Python's own numbers, which are quick and cannot overflow.
                views = (a.data if isinstance(a, np.ndarray) else a for a in arguments)
                return self._function(*views)
            self._compiled[kinds] = _cached(self._function, kinds).bound_to(*arguments)
        return self._compiled[kinds](*arguments)

    def _worth_compiling(self, kinds: Kinds, seconds: float) -> bool:
        global _spent
        _spent += seconds
        self._spent[kinds] += seconds
        if _spent < LOAD_NUMBA and "numba" not in sys.modules:
            return False
        overdue = _spent >= COMPILE and self._spent[kinds] >= TRIFLE
        return overdue or _is_on_disk(self._function, kinds)


def _kind(argument: Any) -> Any:
    """Give what Numba's type for an argument depends on."""
    if isinstance(argument, np.ndarray):
        flags = argument.flags
        return argument.dtype, argument.ndim, flags.c_contiguous, flags.f_contiguous, flags.behaved
    return type(argument)


@cache
def _cached(function: Callable[..., Any], kinds: Kinds) -> Any:
    from .disk_cache import CachedFunction

    return CachedFunction(function, repr(kinds), boundscheck=True)


@cache
def _is_on_disk(function: Callable[..., Any], kinds: Kinds) -> bool:
    return _cached(function, kinds).is_ready
