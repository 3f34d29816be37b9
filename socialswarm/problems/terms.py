"""Functions of real vectors that add up one term for each coordinate."""

# mypy: allow-untyped-defs
# (Numba types the loops.)

from collections.abc import Callable
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from ..arithmetic import Real, formula
from .built_in import Formula, Target


@dataclass(frozen=True, repr=False)
class Terms(Formula):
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

    padded = True

    def __call__(self, x: np.ndarray, data: np.ndarray, which: Any) -> np.ndarray:
        """Give the value of each row of `x` on instance `which` of `data`."""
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

    def loop(self, target: Target) -> Callable[..., Any]:
        """Give the same function as loops over one point."""
        d, width, rows, inline, restrict, span = target
        term, value, product, chained, optimum = astuple(self)

        @inline
        def terms(x, data, z, a, b):
            restrict()
            c = data[0]
            if rows == 2:
                for j in range(span(x, width)):
                    z[j] = (x[j] - data[1, j]) + optimum
            elif rows > 2:
                for j in range(span(x, width)):
                    z[j] = 0.0
                for k in range(d):
                    shifted, turn = x[k] - data[1, k], data[2 + k]
                    for j in range(span(x, width)):
                        z[j] += shifted * turn[j]
                for j in range(span(x, width)):
                    z[j] += optimum
            else:
                z = x
            for j in range(span(x, width)):
                a[j], b[j] = term(z[j], z[j + chained], c[j])
            count = d - chained
            return value(_in_lanes(a, count, False), _in_lanes(b, count, product), d)

        return lambda x, data, work: terms(x, data, work[0], work[1], work[2])

    def __repr__(self) -> str:
        return f"Terms{tuple(getattr(part, '__qualname__', part) for part in astuple(self))}"


def _in_order(operation: np.ufunc, terms: np.ndarray) -> np.ndarray:
    """Reduce the first axis in lanes. NumPy keeps to the order only along a slow axis."""
    whole, rest = len(terms) // 4 * 4, terms.shape[1:]
    lanes = operation.reduce(terms[:whole].reshape(-1, 4, *rest))
    if whole < len(terms):
        ends = lanes[: len(terms) - whole]
        operation(ends, terms[whole:], out=ends)
    return operation.reduce(lanes) if lanes.size > 4 else operation.accumulate(lanes)[-1]


@formula
def _in_lanes(terms, count, product):
    """Add, or multiply, one point's terms in the order of `_in_order`."""
    s0 = s1 = s2 = s3 = neutral = 1.0 if product else 0.0
    for j in range(0, count, 4):
        t0, t1 = terms[j], terms[j + 1] if j + 1 < count else neutral
        t2 = terms[j + 2] if j + 2 < count else neutral
        t3 = terms[j + 3] if j + 3 < count else neutral
        if product:
            s0, s1, s2, s3 = s0 * t0, s1 * t1, s2 * t2, s3 * t3
        else:
            s0, s1, s2, s3 = s0 + t0, s1 + t1, s2 + t2, s3 + t3
    return s0 * s1 * s2 * s3 if product else s0 + s1 + s2 + s3
