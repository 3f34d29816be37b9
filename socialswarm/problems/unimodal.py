"""Classic test functions with a single basin."""

import numpy as np

from ..arithmetic import Real, exp, formula
from .continuous import square
from .makers import documented, make
from .problem import Problem
from .terms import LARGEST, PRODUCT, Terms


@documented
def schwefel_1_2(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make Schwefel's problem 1.2, a slanted bowl: Σⱼ (x₁ + … + xⱼ)².

    Its bounds are ±100, and its criterion is 0.01.

    References
    ----------
    Yao, Liu and Lin (1999), Evolutionary programming made faster, function 3.

    Examples
    --------
    >>> schwefel_1_2(2)([1, 2])
    10.0
    """
    return make("schwefel_1_2", Terms(square, running=True), d, shift, rotate, 100)


@formula
def _size(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    return 0.0, np.abs(x)


@formula
def _sizes(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    return np.abs(x), np.abs(x)


@formula
def _both(a: Real, b: Real, d: int) -> Real:
    return a + b


@documented
def schwefel_2_21(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make Schwefel's problem 2.21, where only the worst coordinate counts: max |x|.

    Its bounds are ±100, and its criterion is 0.01.

    References
    ----------
    Yao, Liu and Lin (1999), Evolutionary programming made faster, function 4.

    Examples
    --------
    >>> schwefel_2_21(3)([1, -4, 2])
    4.0
    """
    return make("schwefel_2_21", Terms(_size, _both, LARGEST), d, shift, rotate, 100)


@documented
def schwefel_2_22(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make Schwefel's problem 2.22, a bowl with creases: Σ |x| + Π |x|.

    Its bounds are ±10, and its criterion is 0.01.

    References
    ----------
    Yao, Liu and Lin (1999), Evolutionary programming made faster, function 2.

    Examples
    --------
    >>> schwefel_2_22(2)([2, -3])
    11.0
    """
    return make("schwefel_2_22", Terms(_sizes, _both, PRODUCT), d, shift, rotate, 10)


@formula
def _step(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    level = np.floor(x + 0.5)
    return level * level, 0.0


@documented
def step(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make the step function, a bowl of flat terraces: Σ ⌊x + ½⌋².

    Its bounds are ±100, and its criterion is 0.01.

    References
    ----------
    Yao, Liu and Lin (1999), Evolutionary programming made faster, function 6.

    Examples
    --------
    >>> step(2)([0.4, 1.6])
    4.0
    """
    return make("step", Terms(_step), d, shift, rotate, 100)


@formula
def _weighted_square(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    return c * (x * x), 0.0


@documented
def elliptic(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make the elliptic function, a bowl with unequal axes: Σ 10^(6 (j - 1)/(d - 1)) xⱼ².

    Its bounds are ±100, and its criterion is 0.01.

    References
    ----------
    Suganthan and others (2005), Problem definitions for the CEC 2005 special session, F3.

    Examples
    --------
    >>> round(elliptic(3)([1, 1, 1]))
    1001001
    """

    def weights(j: np.ndarray) -> np.ndarray:
        return exp(13.815510557964274 * (j - 1) / max(1, len(j) - 1))  # that is ln 10⁶

    return make("elliptic", Terms(_weighted_square), d, shift, rotate, 100, constants=weights)


@documented
def bent_cigar(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make the bent cigar, a long and narrow valley: x₁² + 10⁶ (x₂² + x₃² + …).

    Its bounds are ±100, and its criterion is 0.01.

    References
    ----------
    Liang, Qu and Suganthan (2013), Problem definitions for the CEC 2014 special session, F2.

    Examples
    --------
    >>> bent_cigar(2)([2, 1])
    1000004.0
    """
    terms = Terms(_weighted_square)
    return make(
        "bent_cigar", terms, d, shift, rotate, 100, constants=lambda j: np.where(j > 1, 1e6, 1.0)
    )


@formula
def _zakharov(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    return x * x, c * x


@formula
def _zakharov_value(a: Real, b: Real, d: int) -> Real:
    return a + b * b * (1.0 + b * b)


@documented
def zakharov(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make Zakharov's function, a bowl with a steep fold: Σ x² + s² + s⁴, with s = Σ j xⱼ / 2.

    Its bounds are ±10, and its criterion is 0.01.

    Examples
    --------
    >>> zakharov(2)([2, 1])
    25.0
    """
    terms = Terms(_zakharov, _zakharov_value)
    return make("zakharov", terms, d, shift, rotate, 10, constants=lambda j: j / 2)
