"""The form of an objective that every engine can run: a formula, and one instance's data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


class Target(NamedTuple):
    """What the compiled engine tells a formula about the kernel that it will be part of."""

    d: int
    width: int  # of a padded row
    rows: int  # of an instance's data
    inline: Callable[..., Any]  # compiles a function as a part of this kernel
    restrict: Any  # restrict() promises that the caller's array arguments do not overlap
    span: Callable[[Any, int], int]  # span(row, width): how far a vector loop should run
    word: Callable[[Any, int], Any]  # word(x, w): what `bit_strings.pack` gives as word w of x


class Formula:
    """A kind of objective, stated once for NumPy and once as a loop, with the same bits.

    Subclasses are frozen dataclasses. Problems whose formulas are equal share a kernel and a
    batch, so whatever tells one instance from another belongs in its data, a 2-D array.
    """

    padded = False  # whether the data's rows are coordinates, to be padded like a point

    def __call__(self, x: np.ndarray, data: np.ndarray, which: Any) -> np.ndarray:
        """Give the value of each row of `x` on instance `which` of `data`."""
        raise NotImplementedError

    def loop(self, target: Target) -> Callable[..., Any]:
        """Give `evaluate(x, data, work)`, for Numba to compile. It cannot allocate arrays.

        `x` is one padded point and `data` one instance's. `work` has four spare rows of floats,
        each longer than a padded point and at least `spare(data)` long. They start as zeros, and
        for as long as they last, each instance's data keeps an address of its own.
        """
        raise NotImplementedError

    def spare(self, data: np.ndarray) -> int:
        """Give the length of the spare rows that the loop needs, if a point's is too short."""
        return 0

    def prepare(self) -> None:
        """Compile whatever must be compiled before the kernel is."""


@dataclass(frozen=True, eq=False)
class BuiltIn:
    """One instance of a built-in objective, and the call that makes it again."""

    formula: Any  # a Formula
    data: np.ndarray
    maker: str
    arguments: dict[str, Any]
    optimum: float | None = 0.0
    maximize: bool = False  # the direction in which that is the optimum
    center: float | None = None  # each coordinate of the optimum; None if it cannot be moved

    @property
    def dimensions(self) -> int:
        """The number of coordinates or bits."""
        return self.arguments.get("bits") or self.data.shape[1]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """Give the value of each row of `x`."""
        return self.formula(x, self.data[None], 0)
