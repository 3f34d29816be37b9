"""Functions of real vectors that add up one term for each coordinate."""

# mypy: allow-untyped-defs
# (Numba types the loops.)

from collections.abc import Callable
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from ..arithmetic import Real, formula
from .built_in import Formula, Target

SUM, PRODUCT, LARGEST = range(3)


@formula
def first_sum(a: Real, b: Real, d: int) -> Real:
    """Give Σ a as the value."""
    return a


@formula
def _no_ends(first: Real, last: Real) -> tuple[Real, Real]:
    return -0.0, -0.0  # adding these changes no number, so the compiler drops them


@dataclass(frozen=True, repr=False)
class Terms(Formula):
    """f(x) = value(Σ aⱼ, Σ bⱼ, d), where (aⱼ, bⱼ) = term(xⱼ, xⱼ₊₁, cⱼ).

    Sums run left to right in four lanes, every fourth term to a lane, and then across the lanes.
    The constants c are row 0 of the data, and are the same for all instances.
    """

    term: Callable[[Real, Real, Real], tuple[Real, Real]]
    value: Callable[[Real, Real, int], Real] = first_sum
    combine: int = SUM  # how the b are combined
    chained: bool = False  # one term for each of the d - 1 pairs of neighbors
    ends: Callable[[Real, Real], tuple[Real, Real]] = _no_ends  # one more term, of x₁ and x_d
    running: bool = False  # xⱼ is replaced by x₁ + … + xⱼ first

    padded = True

    def __call__(self, x: np.ndarray, data: np.ndarray, which: Any) -> np.ndarray:
        """Give the value of each row of `x`."""
        z, c = np.ascontiguousarray(x.T), data[0, 0].reshape((-1,) + (1,) * (x.ndim - 1))
        if self.running:
            z = np.add.accumulate(z)
        a, b = self.term(z[:-1], z[1:], c[:-1]) if self.chained else self.term(z, z, c)
        # A formula gives a constant in place of a term that it does not have.
        a = a if isinstance(a, float) else _in_order(a, SUM)
        b = b if isinstance(b, float) else _in_order(b, self.combine)
        if self.ends is not _no_ends:
            end_a, end_b = self.ends(z[0], z[-1])
            a, b = a + end_a, b + end_b
        return self.value(a, b, len(z)).T

    def loop(self, target: Target) -> Callable[..., Any]:
        """Give the same function as loops over one point."""
        d, width, inline = target.d, target.width, target.inline
        restrict, span = target.restrict, target.span
        term, value, combine, chained, ends, running = astuple(self)

        @inline
        def terms(x, c, z, a, b):
            restrict()
            if running:
                total = 0.0
                for j in range(d):
                    z[j] = total = total + x[j]
            else:
                z = x
            for j in range(span(x, width)):
                a[j], b[j] = term(z[j], z[j + chained], c[j])
            count, (end_a, end_b) = d - chained, ends(z[0], z[d - 1])
            return value(_in_lanes(a, count, SUM) + end_a, _in_lanes(b, count, combine) + end_b, d)

        return lambda x, data, work: terms(x, data[0], work[0], work[1], work[2])

    def __repr__(self) -> str:
        """Name the parts, which gives the same text in every process."""
        parts = (f"{p.__module__}.{p.__name__}" if callable(p) else p for p in astuple(self))
        return f"Terms{tuple(parts)}"


def _in_order(terms: np.ndarray, combine: int) -> np.ndarray:
    """Reduce the first axis in lanes. NumPy keeps to the order only along a slow axis."""
    operation: np.ufunc = (np.add, np.multiply, np.maximum)[combine]
    whole, rest = len(terms) // 4 * 4, terms.shape[1:]
    lanes = operation.reduce(terms[:whole].reshape(-1, 4, *rest), initial=float(combine == PRODUCT))
    if whole < len(terms):
        ends = lanes[: len(terms) - whole]
        operation(ends, terms[whole:], out=ends)
    return operation.reduce(lanes) if lanes.size > 4 else operation.accumulate(lanes)[-1]


@formula
def _in_lanes(terms, count, combine):
    """Combine one point's terms in the order of `_in_order`."""
    s0 = s1 = s2 = s3 = neutral = 1.0 if combine == PRODUCT else 0.0
    for j in range(0, count, 4):
        s0 = _combined(s0, terms[j], combine)
        s1 = _combined(s1, terms[j + 1] if j + 1 < count else neutral, combine)
        s2 = _combined(s2, terms[j + 2] if j + 2 < count else neutral, combine)
        s3 = _combined(s3, terms[j + 3] if j + 3 < count else neutral, combine)
    return _combined(_combined(_combined(s0, s1, combine), s2, combine), s3, combine)


@formula
def _combined(a, b, combine):
    return a + b if combine == SUM else a * b if combine == PRODUCT else max(a, b)
