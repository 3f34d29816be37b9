"""A user's Numba function of one point, as a formula for the compiled engine."""

# mypy: allow-untyped-defs
# (Numba types the loops.)

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from .built_in import Formula, Target


@dataclass(frozen=True)
class Jitted(Formula):
    """Calls `function` on a copy of the point, which it may change. Bits come as integers."""

    function: Any
    binary: bool

    def loop(self, target: Target) -> Callable[..., Any]:
        """Give the call as a part of the kernel."""
        function, d, restrict = self.function, target.d, target.restrict
        kind = np.int64 if self.binary else np.float64

        @target.inline
        def copy(x, point):
            restrict()
            for j in range(d):
                point[j] = x[j]

        def evaluate(x, data, work):
            point = work[0][:d].view(kind)
            copy(x, point)
            return np.float64(function(point))

        return evaluate

    def prepare(self) -> None:
        """Compile the function on its own, so that it may allocate arrays."""
        import numba

        with suppress(RuntimeError):  # it was given signatures, and takes no others
            self.function.compile(((numba.int64 if self.binary else numba.float64)[::1],))
