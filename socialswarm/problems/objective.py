"""The objective of a batch of trials, which may each have an instance of their own."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from .built_in import BuiltIn
from .problem import Problem

T = TypeVar("T")


def distinct(items: Sequence[T]) -> tuple[list[T], np.ndarray]:
    """The distinct objects among `items`, and the index of each item among them."""
    index: dict[T, int] = {}
    which = [index.setdefault(item, len(index)) for item in items]
    return list(index), np.array(which, dtype=np.intp)


class Objective:
    """Evaluates points for trials whose problems are of one `Problem.kind`."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        instances, self.which = distinct(problems)
        self.problem = problems[0]
        self.data: Any = None
        if isinstance(self.problem.function, BuiltIn):
            self.data = np.stack([p.function.data for p in instances])  # type: ignore[attr-defined]
        self.shared = len(instances) == 1

    def costs(self, points: np.ndarray, rows: Any, n: int) -> np.ndarray:
        """The cost of each point. Point k belongs to trial `rows[k] // n`."""
        if self.shared:
            return self.problem.costs(self.problem.values(points))
        formula = self.problem.function.formula  # type: ignore[attr-defined]
        return self.problem.costs(formula(points, self.data, self.which[rows // n]))

    def keep(self, trials: np.ndarray) -> None:
        self.which = self.which[trials]
