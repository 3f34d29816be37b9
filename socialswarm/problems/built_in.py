"""The form of a built-in objective: a formula that every engine knows, and its data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arithmetic import Real


class Terms(NamedTuple):
    """f(x) = value(Σ aⱼ, Σ bⱼ, d), where (aⱼ, bⱼ) = term(zⱼ, zⱼ₊₁, cⱼ).

    Sums run left to right in four lanes, every fourth term to a lane, and then across the lanes.
    An instance's data has the rows c and then, if it has them, a shift o and a rotation R.
    With them z = R(x - o) + optimum; without them z = x.
    """

    term: Callable[[Real, Real, Real], tuple[Real, Real]]
    value: Callable[[Real, Real, int], Real]
    product: bool = False  # multiply the b, do not add them
    chained: bool = False  # one term for each of the d - 1 pairs of neighbors
    optimum: float = 0.0  # every coordinate of the best z

    def __call__(self, x: np.ndarray, data: np.ndarray, which: Any) -> np.ndarray:
        """The value of each row of `x` on instance `which` of `data`."""
        z, rows = x, data.shape[1]
        if rows > 1:
            z = x - data[which, 1]
            if rows > 2:
                shifted, z = z, np.zeros(x.shape)
                for k in range(rows - 2):
                    z += shifted[..., k, None] * data[which, 2 + k]
            z += self.optimum
        z, c = np.ascontiguousarray(z.T), data[0, 0].reshape((-1,) + (1,) * (z.ndim - 1))
        a, b = self.term(z[:-1], z[1:], c[:-1]) if self.chained else self.term(z, z, c)
        if not isinstance(b, float):  # a formula with no second term gives a constant
            b = _in_order(np.multiply if self.product else np.add, b)
        return self.value(_in_order(np.add, a), b, len(z)).T


def _in_order(operation: np.ufunc, terms: np.ndarray) -> np.ndarray:
    """Reduce the first axis in lanes. NumPy keeps to the order only along a slow axis."""
    whole, rest = len(terms) // 4 * 4, terms.shape[1:]
    lanes = operation.reduce(terms[:whole].reshape(-1, 4, *rest))
    if whole < len(terms):
        ends = lanes[: len(terms) - whole]
        operation(ends, terms[whole:], out=ends)
    return operation.reduce(lanes) if lanes.size > 4 else operation.accumulate(lanes)[-1]


@dataclass(frozen=True, eq=False)
class BuiltIn:
    """One instance of a built-in objective, and the call that makes it again."""

    formula: Any  # called as `Terms` is
    data: np.ndarray
    maker: str
    arguments: dict[str, Any]

    @property
    def dimensions(self) -> int:
        return self.arguments.get("bits") or self.data.shape[1]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.formula(x, self.data[None], 0)
