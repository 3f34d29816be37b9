"""Plain loops over arrays. Python runs them while they are short, and Numba once that pays.

A loop takes arrays and numbers, allocates nothing, and calls no other function of ours.
"""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

# Rough costs in seconds. They decide speed alone: the results are the same either way.
ROUND, LOAD_NUMBA, COMPILE = 3e-7, 0.5, 1.0
_spent = 0.0  # on loops in Python, by this process


class Loop:
    """A decorator for such a loop."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._compiled: dict[tuple[Any, ...], Callable[..., Any]] = {}

    def __call__(self, *arguments: Any, rounds: int) -> Any:
        """Run the loop. `rounds` is about how often its innermost part will run."""
        global _spent
        kinds = tuple(map(_kind, arguments))
        if kinds not in self._compiled:
            _spent += rounds * ROUND
            if not self._worth_compiling(kinds):
                # A memory view gives Python's own numbers, which are quick and cannot overflow.
                views = (a.data if isinstance(a, np.ndarray) else a for a in arguments)
                return self._function(*views)
            self._compiled[kinds] = _cached(self._function, kinds).bound_to(*arguments)
        return self._compiled[kinds](*arguments)

    def _worth_compiling(self, kinds: tuple[Any, ...]) -> bool:
        if _spent < LOAD_NUMBA and "numba" not in sys.modules:
            return False
        return _spent >= COMPILE or _is_on_disk(self._function, kinds)


def _kind(argument: Any) -> Any:
    """Give what Numba's type for an argument depends on."""
    if isinstance(argument, np.ndarray):
        flags = argument.flags
        return argument.dtype, argument.ndim, flags.c_contiguous, flags.f_contiguous, flags.behaved
    return type(argument)


def _cached(function: Callable[..., Any], kinds: tuple[Any, ...]) -> Any:
    from .disk_cache import CachedFunction

    return CachedFunction(function, repr(kinds), boundscheck=True)


@cache
def _is_on_disk(function: Callable[..., Any], kinds: tuple[Any, ...]) -> bool:
    return _cached(function, kinds).is_ready
