"""Samples an objective for a picture, without the run's noticing."""

from time import perf_counter

import numpy as np

from .. import checks
from ..problems import Problem
from ..problems.built_in import BuiltIn
from .drawing.snapshot import Slice
from .isolation import Generators, private

SECONDS = 0.25  # for one slice; a call that is under way cannot be cut short
COARSEST, FINEST = 8, 64  # cells along a side


class Landscape:
    """Gives the slice of a problem through a point, along two of its coordinates."""

    def __init__(
        self, problem: Problem, coordinates: tuple[int, int] | None = None, contours: bool = True
    ) -> None:
        d, (low, high) = problem.dimensions, problem.start
        if coordinates is None:
            self.shown = np.flatnonzero(low < high)[:2].tolist() or [0]
        elif np.shape(coordinates) != (2,) or coordinates[0] == coordinates[1]:
            raise ValueError(f"coordinates must be two that differ, as (0, 1); got {coordinates!r}")
        else:
            self.shown = [checks.whole("a coordinate", j, 0, d - 1) for j in coordinates]
        self.obstacle = "" if checks.flag("contours", contours) else "contours are off"
        if problem.reset is not None:
            self.obstacle = "no contours: the objective keeps state"
        self.problem = problem
        if not (self.obstacle or isinstance(problem.function, BuiltIn)):
            try:
                self.problem = private(problem)
            except Exception:
                self.obstacle = "no contours: the objective cannot be copied"
        self._last: tuple[bytes, Slice] | None = None

    def __call__(self, point: np.ndarray) -> Slice:
        """Give the slice through this point. It is sampled anew only if it has changed."""
        window, held = self._window(point), np.delete(point, self.shown)
        key = window.tobytes() + held.tobytes()
        if self._last is None or self._last[0] != key:
            values = None if self.obstacle else self._sample(point, window)
            note = self.obstacle or ("lighter is better" if len(window) == 2 else "the objective")
            if len(held):
                cut = ", cut through ☆" * (values is not None)
                note = f"{len(window)} of {len(point):,} coordinates{cut}\n{note}"
            self._last = key, Slice(tuple(self.shown), window, values, self.problem.maximize, note)
        return self._last[1]

    def _window(self, point: np.ndarray) -> np.ndarray:
        """Double the initial range until it holds the point; add a margin, within any bounds."""
        low, high = self.problem.start[:, self.shown]
        middle = (low + high) / 2
        half = np.where(low < high, high - middle, 1 + np.abs(middle))
        away = np.abs(np.nan_to_num(point[self.shown]) - middle) / half
        half = 1.1 * half * 2 ** np.ceil(np.log2(np.clip(away, 1, 1e100)))
        window = np.column_stack([middle - half, middle + half])
        if self.problem.bounds is not None:
            box = self.problem.bounds[self.shown]
            window = np.where(
                box[:, :1] < box[:, 1:], np.clip(window, box[:, :1], box[:, 1:]), window
            )
        return window

    def _sample(self, point: np.ndarray, window: np.ndarray) -> np.ndarray | None:
        """Values on the finest grid that there is time for. Each grid holds the one before it."""
        quick = isinstance(self.problem.function, BuiltIn) and len(point) <= 50
        k, deadline = len(window), np.inf if quick else perf_counter() + SECONDS
        finest = FINEST if len(point) > 2 else 4 * FINEST  # which is sampled once, not each step
        grid = np.stack(
            np.meshgrid(*np.linspace(window[:, 0], window[:, 1], finest + 1).T), axis=-1
        )
        values, known = np.empty(grid.shape[:-1]), np.zeros(grid.shape[:-1], bool)
        done, stride, batch = None, finest // COARSEST, 1
        while stride:
            every = (slice(None, None, stride),) * k
            wanted = np.zeros_like(known)
            wanted[every] = True
            todo = np.flatnonzero(wanted & ~known)
            while len(todo):
                started = perf_counter()
                if started > deadline:
                    if done is None:
                        self.obstacle = "no contours: the objective is slow"
                    return done
                part, todo = todo[:batch], todo[batch:]
                try:
                    values.flat[part] = self._values(point, grid.reshape(-1, k)[part])
                except Exception as error:  # at a point that the run itself may never try
                    self.obstacle = f"no contours: {type(error).__name__}"
                    return None
                if perf_counter() - started < SECONDS / 20 and batch * len(point) < 2**20:
                    batch *= 2
            known, done, stride = wanted, values[every], stride // 2
        return done

    def _values(self, point: np.ndarray, cells: np.ndarray) -> np.ndarray:
        points = np.tile(point, (len(cells), 1))
        points[:, self.shown] = cells
        if self.problem.bounds is not None:
            points = np.clip(points, *self.problem.bounds.T)
        with Generators().in_use(), np.errstate(all="ignore"):
            # One key for all points gives a noisy objective the same draws at each.
            return self.problem.values(points, np.zeros(len(points), np.uint64))
