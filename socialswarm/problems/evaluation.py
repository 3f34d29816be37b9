"""How a problem's points become values: they are moved, and its function is called its own way."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import from_ioh
from .built_in import BuiltIn
from .jitted import Jitted
from .moved import Affine, Move, Shuffle, affine_rows, shuffle_rows
from .returned import ROWS, as_values, one_number


class Evaluation:
    """Evaluates one problem, or any instances of its kind, given their data.

    `formula` is what the compiled engine runs, or None. `data` is a stack of this one instance's.
    """

    def __init__(self, problem: Any) -> None:
        self.function, self.vectorized = problem.function, problem.vectorized
        self.noisy, self.maximize = problem.noisy, problem.maximize
        self.built_in, self.ioh = isinstance(self.function, BuiltIn), from_ioh.is_ioh(self.function)
        self.dtype = float if problem.bits is None else np.int64
        self.stated_optimum = None  # ioh's, where successes are counted against it
        if self.ioh and problem.criterion is not None and "optimum" not in problem.settings():
            self.stated_optimum = problem.optimum
        # Whether a vectorized function says that it takes rows, or has been seen to.
        self.takes_rows = getattr(self.function, "takes_rows", None) is True

        self.formula: Any = None
        data = np.zeros((1, problem.dimensions))
        if self.built_in:
            _check_built_in(problem)
            self.formula, data = self.function.formula, self.function.data
        elif hasattr(self.function, "py_func") and not (self.vectorized or self.noisy):
            self.formula = Jitted(self.function, problem.bits is not None)
        self.move: Move | None = None
        if problem.shift is not None or problem.rotate is not None:
            self.move, rows = _move(problem, self.formula)
            self.formula, data = self.formula and self.move, np.vstack([data, rows])
        self.data = data[None]

    @property
    def kind(self) -> Hashable:
        """Equal for instances of one function. None if this one must run apart from others."""
        if self.built_in:
            return self.formula, self.data.shape
        if self.noisy:  # a batch's results are judged by evaluating its first problem again
            return None
        return self.move and (self.move, _Same(self.function), self.vectorized)

    def __call__(self, points: np.ndarray, keys: Any, data: np.ndarray, which: Any) -> np.ndarray:
        """Give the value of each row of `points` on instance `which` of `data`."""
        if self.built_in:
            return self.formula(points, data, which)
        if self.move:
            points = self.move.place(points, data, which)
        if self.ioh:
            return self._of_ioh(points)
        f, points = self.function, points.astype(self.dtype)  # a copy, which f may change
        if self.noisy:
            from .noise import generators  # which loads numpy.random

            # A vectorized function gets one row at a time, or its noise would depend on the batch.
            rows = points[:, None] if self.vectorized else points
            return np.array([*map(one_number, map(f, rows, generators(keys, len(points))))])
        if self.vectorized:
            return as_values(f(points), len(points)) if self.takes_rows else self._first(points)
        return np.array([v if isinstance(v := f(x), float) else one_number(v) for x in points])

    def _of_ioh(self, points: np.ndarray) -> np.ndarray:
        """Evaluate in one call. ioh copies the points, and reads 32-bit integers fastest."""
        points = np.ascontiguousarray(points, float if self.dtype is float else np.int32)
        values = as_values(self.function(points), len(points))
        if self.stated_optimum is not None:
            from_ioh.check_unbeaten(self.function, values, self.stated_optimum, self.maximize)
        return values

    def _first(self, points: np.ndarray) -> np.ndarray:
        """Call a vectorized function that may have been written for columns."""
        # On a square, a function of columns would pass for a function of rows.
        parts = np.split(points, [1]) if len(points) == points.shape[1] > 1 else [points]
        try:
            returned = [as_values(self.function(part), len(part)).copy() for part in parts]
        except (IndexError, ValueError) as error:
            if ROWS not in str(error):
                error.add_note(f"The objective was given an array of points. {ROWS}.")
            raise
        self.takes_rows = True
        return np.concatenate(returned)


@dataclass(frozen=True, eq=False)
class _Same:
    """Compares a function by identity: a callable object may not be hashable."""

    function: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.function is self.function

    def __hash__(self) -> int:
        return id(self.function)


def _check_built_in(problem: Any) -> None:
    name, function = problem.name, problem.function
    if function.dimensions != problem.dimensions:
        raise ValueError(
            f"{name!r} takes {function.dimensions} coordinates; got {problem.dimensions}"
        )
    if problem.noisy:
        raise ValueError(
            f"{name!r} takes no generator, so it cannot be noisy. Add noise to a problem p with "
            "p.replace(function=lambda x, rng: p(x) + rng.normal(), noisy=True, vectorized=False)"
        )
    if function.center is None and (problem.shift is not None or problem.rotate is not None):
        raise ValueError(
            f"{name!r} is a random instance already, so it takes no further shift or rotation. "
            f"For another instance, give {function.maker}() another seed"
        )


def _move(problem: Any, inner: Any) -> tuple[Move, np.ndarray]:
    """Give the problem's kind of move, and its rows of data."""
    shift, rotate, function, start = problem.shift, problem.rotate, problem.function, problem.start
    if problem.bits is not None:
        return Shuffle(inner), shuffle_rows(shift, rotate, problem.bits)
    # A user's function never sees a point outside its bounds. A built-in one is safe anywhere.
    walled = problem.bounds is not None and not isinstance(function, BuiltIn)
    if problem.center is not None:
        center = problem.center
    elif isinstance(function, BuiltIn):
        center = function.center
    elif from_ioh.is_ioh(function) and problem.optimum is not None:
        center = function.optimum.x
    elif walled and (problem.optimum is not None or problem.criterion is not None):
        raise ValueError(
            f"a shift or rotation could carry the optimum of {problem.name!r} out of bounds. "
            "Say where it lies, as center=[...]"
        )
    else:
        center = start.mean(axis=0)
    rows = affine_rows(shift, rotate, center, start, problem.bounds.T if walled else start)
    return Affine(inner, rotate is not None, walled), rows
