"""Joins a problem's formula to the kernel. The formulas themselves are in `problems`."""

# mypy: allow-untyped-defs
# (Numba types the inner functions.)

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np

from ...problems import Problem
from ...problems.built_in import BuiltIn, Formula, Target
from ...problems.objective import Objective
from .jit import learn_formulas, restrict
from .layout import aligned, padded, span
from .vectors import as_word, loader


@dataclass(frozen=True)
class ObjectiveSpec:
    """What is compiled in of an objective. A built-in one has the same repr in every process."""

    formula: Formula
    rows: int  # of an instance's data
    built_in: bool  # so that its kernel may be cached on disk


def objective_spec(problem: Problem) -> ObjectiveSpec | None:
    """Give what the kernel needs to know of `problem`, or None if it cannot be compiled."""
    if problem.formula is None:
        return None
    return ObjectiveSpec(problem.formula, len(problem.data), isinstance(problem.function, BuiltIn))


def evaluator(spec: ObjectiveSpec, d: int, width: int, inline: Callable[..., Any]) -> Any:
    """Give `evaluate(x, data, work)`: the value of a padded row on one instance."""
    target = Target(d, width, spec.rows, inline, restrict, span, _packer(d, inline))
    return inline(spec.formula.loop(target))


def _packer(d: int, inline: Callable[..., Any]) -> Any:
    """Give `Target.word`. It may read up to four numbers past the row, as `aligned` allows."""
    last = (d - 1) // 64
    whole, rest = loader(64, 64), loader(d - 64 * last, -(-(d - 64 * last) // 8) * 8)

    def word(x, w):
        return as_word(rest(x, 64 * w) != 0) if w == last else as_word(whole(x, 64 * w) != 0)

    return inline(word)


def lay_out(objective: Objective, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Give each instance's data, and the spare rows. Call it before the kernel's first call."""
    formula, data = objective.problem.formula, objective.data
    assert formula is not None
    formula.prepare()
    work = aligned((4, max(width + 4, formula.spare(data[0]))), 3072)
    if formula.padded:
        data = padded(data.view(float), 1536, width).view(data.dtype)
    return data, work


def njit(function: Callable[..., Any]) -> Any:
    """Compile an objective as `numba.njit` does, and let it call the formulas of `ss.arithmetic`.

    Unlike `np.cos` and `np.exp`, those become vector instructions inside a loop.

    Parameters
    ----------
    function : callable
        Takes one point and returns a number.

    Returns
    -------
    callable
        The compiled function, for `Problem`.

    Examples
    --------
    >>> from socialswarm.arithmetic import cos2pi
    >>> njit(lambda x: cos2pi(x[0]))(np.array([1.0]))
    1.0
    """
    learn_formulas()
    return numba.njit(function)
