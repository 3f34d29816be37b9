"""Arithmetic that gives the same bits on scalars, on arrays and inside Numba.

`exp`, `log` and `cos` differ in the last place between NumPy and Numba, so they are built here
from operations that IEEE 754 rounds in one way only. Use these in a rule of your own.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

__all__ = [
    "clamp",
    "cos2pi",
    "exp",
    "formula",
    "log",
    "logistic_beats",
    "norm",
    "normal",
    "select",
    "sinpi_squared",
    "total",
]

Real: TypeAlias = Any  # a float inside Numba, an array of floats elsewhere
F = TypeVar("F", bound=Callable[..., Any])

FORMULAS: list[Callable[..., Any]] = []
ELEMENTWISE = ("clamp", "cos2pi", "exp", "log", "logistic_beats", "normal", "sinpi_squared")

# Chebyshev fits, highest power first: sin(πr)/r in r² for |r| ≤ 1/2; (eʳ - 1)/r for |r| ≤ ln(2)/2;
# 2ʳ for |r| ≤ 1/2.
_SIN = (
    -2.113362735205297e-05, 0.0004659870158043378, -0.0073703643265304155, 0.08214587881631043,
    -0.599264528825224, 2.5501640398618677, -5.1677127800497855, 3.1415926535897927,
)  # fmt: skip
_EXP = (
    2.7620075879983367e-07, 2.7632640675430236e-06, 2.4801521322368692e-05, 0.0001984119064754424,
    0.0013888888917196719, 0.008333333367311603, 0.041666666666624164, 0.16666666666615648,
    0.5000000000000001, 1.0000000000000013,
)  # fmt: skip
_EXP2 = (
    1.5303700711365693e-05, 0.00015469729214118296, 0.0013333478473685416, 0.009618025613318034,
    0.055504109063258665, 0.24022651213498092, 0.6931471805568324, 0.9999999999595618,
)  # fmt: skip
_ATANH = tuple(2 / k for k in range(23, 0, -2))
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # k * high is exact
_MANTISSA = np.uint64(52)
_ROOT_HALF_TO_ONE = np.float64(1).view(np.uint64) - np.sqrt(0.5).view(np.uint64)
_TWO_52 = np.float64(2.0**52).view(np.uint64)


def formula(function: F) -> F:
    """Mark a helper function, so that a compiled rule may call it. Use it as a decorator.

    Parameters
    ----------
    function : callable
        A function of numbers or arrays, written with what Numba can compile.

    Returns
    -------
    callable
        The same function.

    Examples
    --------
    >>> @formula
    ... def midpoint(a, b):
    ...     return (a + b) / 2
    >>> midpoint(1, 2)
    1.5
    """
    FORMULAS.append(function)
    return function


def select(condition: Any, a: Real, b: Real) -> Real:
    """Choose between two values. Use it in place of `if`, which fails on arrays.

    Parameters
    ----------
    condition : bool or array
        Which to take.
    a, b : float or array
        The values where it is true, and where it is false.

    Returns
    -------
    float or array

    Examples
    --------
    >>> select(np.array([True, False]), 1.0, 2.0)
    array([1., 2.])
    """
    return (a if condition else b) if type(condition) is np.bool_ else np.where(condition, a, b)


@formula
def clamp(x: Real, low: Real, high: Real) -> Real:
    """Hold a value within limits.

    Parameters
    ----------
    x : float or array
        The value. NaN becomes `low`.
    low, high : float or array
        The limits.

    Returns
    -------
    float or array

    Examples
    --------
    >>> clamp(np.array([-3.0, 0.5, 3.0]), -1.0, 1.0)
    array([-1. ,  0.5,  1. ])
    """
    return select(x > low, select(x < high, x, high), low)


@formula
def _polynomial(x: Real, coefficients: tuple[float, ...]) -> Real:
    """Of an even number of coefficients, in two Horner chains that a processor can overlap."""
    square = x * x
    odd, even = square * coefficients[0], square * coefficients[1]
    for k in range(2, len(coefficients) - 2, 2):
        odd += coefficients[k]
        odd *= square
        even += coefficients[k + 1]
        even *= square
    odd += coefficients[-2]
    odd *= x
    even += coefficients[-1]
    even += odd
    return even


@formula
def _power_of_two(k: Real) -> Real:
    biased = np.float64(k + (2.0**52 + 1023.0)).view(np.uint64)
    return np.uint64(biased << _MANTISSA).view(np.float64)


@formula
def sinpi_squared(x: Real) -> Real:
    """Give sin²(πx), to within 2e-15.

    Parameters
    ----------
    x : float or array
        The angle, in half turns.

    Returns
    -------
    float or array

    Examples
    --------
    >>> sinpi_squared(np.array([0.25, 0.5])).round(12)
    array([0.5, 1. ])
    """
    r = x - np.rint(x)
    r *= r
    s = _polynomial(r, _SIN)
    s *= s
    s *= r
    return s


@formula
def cos2pi(x: Real) -> Real:
    """Give cos(2πx), to within 3e-15.

    Parameters
    ----------
    x : float or array
        The angle, in whole turns.

    Returns
    -------
    float or array

    Examples
    --------
    >>> cos2pi(np.array([0.0, 0.5])).round(12)
    array([ 1., -1.])
    """
    return 1.0 - 2.0 * sinpi_squared(x)


@formula
def exp(x: Real) -> Real:
    """Give eˣ, with a relative error of 1e-15.

    Parameters
    ----------
    x : float or array
        The power, which is held to ±700.

    Returns
    -------
    float or array

    Examples
    --------
    >>> exp(np.array([0.0, 1.0])).round(3)
    array([1.   , 2.718])
    """
    x = clamp(x, -700.0, 700.0)
    k = np.rint(x * 1.4426950408889634)
    r = (x - k * _LN2_HIGH) - k * _LN2_LOW
    return (1.0 + r * _polynomial(r, _EXP)) * _power_of_two(k)


@formula
def logistic_beats(v: Real, r: Real) -> Any:
    """Tell whether r < 1 / (1 + e⁻ᵛ), which is how the binary swarm draws a bit.

    The chance is exact to 1e-10, which is finer than the 32 bits of a uniform number.

    Parameters
    ----------
    v : float or array
        A velocity, within ±700.
    r : float or array
        A uniform random number.

    Returns
    -------
    bool or array

    Examples
    --------
    >>> logistic_beats(np.array([-4.0, 4.0]), 0.5)
    array([False,  True])
    """
    y = v * -1.4426950408889634
    k = np.rint(y)
    return r * _power_of_two(k) * _polynomial(y - k, _EXP2) < 1.0 - r


@formula
def log(x: Real) -> Real:
    """Give the natural logarithm, with a relative error of 1e-15.

    Parameters
    ----------
    x : float or array
        From 1e-300 to 1e300.

    Returns
    -------
    float or array

    Examples
    --------
    >>> log(np.array([1.0, 10.0])).round(3)
    array([0.   , 2.303])
    """
    exponent = (np.float64(x).view(np.uint64) + _ROOT_HALF_TO_ONE) >> _MANTISSA
    k = np.uint64(exponent | _TWO_52).view(np.float64) - (2.0**52 + 1023.0)
    m = x * _power_of_two(-k)  # in [√½, √2)
    s = (m - 1.0) / (m + 1.0)
    return k * _LN2_HIGH + (k * _LN2_LOW + s * _polynomial(s * s, _ATANH))


@formula
def normal(r1: Real, r2: Real) -> Real:
    """Turn two uniform random numbers into a standard normal one, by the Box-Muller method.

    Parameters
    ----------
    r1, r2 : float or array
        Independent uniform numbers in (0, 1).

    Returns
    -------
    float or array

    Examples
    --------
    >>> normal(np.array([0.5]), np.array([0.5])).round(3)
    array([-1.177])
    """
    return np.sqrt(-2.0 * log(r1)) * cos2pi(r2)


LANES = 8


def total(x: Real) -> Real:
    """Add up a vector, in an order that every engine keeps to. `np.sum` has no such order.

    Every eighth number goes to one of eight sums, left to right, and then those are added.

    Parameters
    ----------
    x : array
        A vector. Of several rows, each is added up, and the result is a column.

    Returns
    -------
    float

    Examples
    --------
    >>> float(total(np.arange(101.0)))
    5050.0
    """
    *rows, d = np.shape(x)
    padded = np.zeros((*rows, -(-d // LANES) + 1, LANES))
    padded.reshape(*rows, -1)[..., LANES : LANES + d] = x
    sums = np.add.accumulate(np.add.accumulate(padded, -2)[..., -1, :], -1)
    return sums[..., -1:] if rows else sums[-1]


@formula
def norm(x: Real) -> Real:
    """Give a vector's Euclidean length, the same in every engine.

    Parameters
    ----------
    x : array
        A vector, or several rows as for `total`.

    Returns
    -------
    float

    Examples
    --------
    >>> float(norm(np.array([3.0, 4.0])))
    5.0
    """
    return np.sqrt(total(x * x))
