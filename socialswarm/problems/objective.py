"""The objective of a batch of trials, which may each have an instance of their own."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from .. import draws
from .problem import Problem

T = TypeVar("T")


def distinct(items: Sequence[T]) -> tuple[list[T], np.ndarray]:
    """Give the distinct objects among `items`, and the index of each item among them."""
    index: dict[T, int] = {}
    which = [index.setdefault(item, len(index)) for item in items]
    return list(index), np.array(which, dtype=np.intp)


class Objective:
    """Evaluates points for trials whose problems are of one `Problem.kind`."""

    def __init__(self, problems: Sequence[Problem], seeds: Any) -> None:
        instances, self.which = distinct(problems)
        self.problem, self.shared = problems[0], len(instances) == 1
        self.data = np.stack([problem.data for problem in instances])
        self.noise = draws.key(seeds, "noise")

    def costs(self, points: np.ndarray, rows: Any, n: int, t: Any) -> np.ndarray:
        """Give each point's cost in step `t`.

        Point k is particle `rows[k] % n` of live trial `rows[k] // n`.
        """
        problem = self.problem
        keys = draws.key(self.noise[rows // n], t, rows % n) if problem.noisy else None
        which = 0 if self.shared else self.which[rows // n]
        return problem.costs(problem.evaluation(points, keys, self.data, which))

    def keep(self, trials: np.ndarray) -> None:
        """Drop every trial but these."""
        self.which, self.noise = self.which[trials], self.noise[trials]

    def reseed(self, trial: int, seed: int) -> None:
        """Take a live trial's noise from another seed."""
        self.noise[trial] = draws.key(seed, "noise")[0]
