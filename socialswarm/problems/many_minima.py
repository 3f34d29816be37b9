"""Classic test functions with many local minima."""

import math

import numpy as np

from ..arithmetic import Real, clamp, cos2pi, exp, formula, select, sinpi_squared
from ..checks import whole
from .continuous import rippled_square, square
from .makers import documented, make
from .problem import Problem
from .terms import Terms


@formula
def _ackley(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    return x * x, sinpi_squared(x)


@formula
def _ackley_value(a: Real, b: Real, d: int) -> Real:
    return 20.0 * (1.0 - exp(-0.2 * np.sqrt(a / d))) + math.e * (1.0 - exp(-2.0 * b / d))


@documented
def ackley(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make Ackley's function, a funnel in a pitted plain.

    It is 20 + e - 20 exp(-0.2 √mean(x²)) - exp(mean(cos 2πx)).
    Its bounds are ±32.768, and its criterion is 0.01.

    References
    ----------
    Yao, Liu and Lin (1999), Evolutionary programming made faster, function 10.

    Examples
    --------
    >>> ackley(2)([0, 0])
    0.0
    """
    return make("ackley", Terms(_ackley, _ackley_value), d, shift, rotate, 32.768)


@formula
def _schwefel(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    inside = clamp(x, -500.0, 500.0)
    sine = cos2pi(np.sqrt(np.abs(inside)) / math.tau - 0.25)
    return 418.9828872724338 - inside * sine + (x - inside) * (x - inside) / 1000.0, 0.0


@documented
def schwefel(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make Schwefel's problem 2.26, whose best minima lie far apart: Σ (418.98 - x sin √|x|).

    Its bounds are ±500, and its criterion is 0.01.

    The formula falls below 0 past ±500, where a shift or rotation can carry a point. There it
    keeps its value at the wall, plus the squared excess over 1000.

    References
    ----------
    Yao, Liu and Lin (1999), Evolutionary programming made faster, function 8.

    Examples
    --------
    >>> round(schwefel(1)([0]), 2)
    418.98
    """
    return make("schwefel", Terms(_schwefel), d, shift, rotate, 500, center=420.9687463599821)


@formula
def _penalty(x: Real, free: float) -> Real:
    excess = clamp(np.abs(x) - free, 0.0, np.inf)
    return 100.0 * ((excess * excess) * (excess * excess))


@formula
def _penalized_1(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    w, following = (x + 1.0) / 4.0, (y + 1.0) / 4.0
    return w * w * (1.0 + 10.0 * sinpi_squared(following)), _penalty(x, 10.0)


@formula
def _penalized_1_ends(first: Real, last: Real) -> tuple[Real, Real]:
    w = (last + 1.0) / 4.0
    return 10.0 * sinpi_squared((first + 1.0) / 4.0) + w * w, _penalty(last, 10.0)


@formula
def _penalized_1_value(a: Real, b: Real, d: int) -> Real:
    return math.pi / d * a + b


@documented
def penalized_1(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make the first generalized penalized function, a rippled bowl with steep sides.

    With w = (x + 1)/4 it is π/d (10 sin² πw₁ + Σ wⱼ² (1 + 10 sin² πwⱼ₊₁) + w_d²), plus
    100 (|x| - 10)⁴ for each coordinate past ±10. Its bounds are ±50, and its criterion is 0.01.

    References
    ----------
    Yao, Liu and Lin (1999), Evolutionary programming made faster, function 12.

    Examples
    --------
    >>> penalized_1(2)([-1, -1])
    0.0
    """
    terms = Terms(_penalized_1, _penalized_1_value, chained=True, ends=_penalized_1_ends)
    return make("penalized_1", terms, whole("d", d, 2), shift, rotate, 50, center=-1.0)


@formula
def _penalized_2(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    return (x - 1.0) * (x - 1.0) * (1.0 + sinpi_squared(3.0 * y)), _penalty(x, 5.0)


@formula
def _penalized_2_ends(first: Real, last: Real) -> tuple[Real, Real]:
    tail = (last - 1.0) * (last - 1.0) * (1.0 + sinpi_squared(2.0 * last))
    return sinpi_squared(3.0 * first) + tail, _penalty(last, 5.0)


@formula
def _penalized_2_value(a: Real, b: Real, d: int) -> Real:
    return 0.1 * a + b


@documented
def penalized_2(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make the second generalized penalized function, which has finer ripples.

    It is 0.1 (sin² 3πx₁ + Σ (xⱼ - 1)² (1 + sin² 3πxⱼ₊₁) + (x_d - 1)² (1 + sin² 2πx_d)), plus
    100 (|x| - 5)⁴ for each coordinate past ±5. Its bounds are ±50, and its criterion is 0.01.

    References
    ----------
    Yao, Liu and Lin (1999), Evolutionary programming made faster, function 13.

    Examples
    --------
    >>> penalized_2(2)([0, 0])
    0.2
    """
    terms = Terms(_penalized_2, _penalized_2_value, chained=True, ends=_penalized_2_ends)
    return make("penalized_2", terms, whole("d", d, 2), shift, rotate, 50, center=1.0)


@formula
def _weierstrass(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    # 3ᵏ is odd, so cos(2π 3ᵏ (x + ½)) - cos(π 3ᵏ) is 2 sin²(π 3ᵏ x), which loses no digits near 0.
    total, height, frequency = 2.0 * sinpi_squared(x), 1.0, 3.0
    for _ in range(20):
        total = total + height * sinpi_squared(frequency * x)
        height, frequency = height / 2.0, frequency * 3.0
    return total, 0.0


@documented
def weierstrass(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make Weierstrass's function, which is rough at every scale.

    It is Σⱼ Σₖ 2⁻ᵏ (cos(2π 3ᵏ (xⱼ + ½)) - cos(π 3ᵏ)), for k from 0 to 20.
    Its bounds are ±0.5, and its criterion is 0.01.

    References
    ----------
    Liang, Qin, Suganthan and Baskar (2006), Comprehensive learning particle swarm optimizer.

    Examples
    --------
    >>> round(weierstrass(1)([0.5]), 3)
    4.0
    """
    return make("weierstrass", Terms(_weierstrass), d, shift, rotate, 0.5)


@formula
def _noncontinuous_rastrigin(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    size = np.abs(x)
    return rippled_square(select(size < 0.5, size, np.floor(2.0 * size + 0.5) / 2.0), y, c)


@documented
def noncontinuous_rastrigin(
    d: int = 30, *, shift: int | None = None, rotate: int | None = None
) -> Problem:
    """Make Rastrigin's function in terraces: outside ±½, x is rounded to a multiple of ½.

    Its bounds are ±5.12, and its criterion is 0.01.

    References
    ----------
    Liang, Qin, Suganthan and Baskar (2006), Comprehensive learning particle swarm optimizer.

    Examples
    --------
    >>> noncontinuous_rastrigin(2)([1.1, 1.9])
    5.0
    """
    return make("noncontinuous_rastrigin", Terms(_noncontinuous_rastrigin), d, shift, rotate, 5.12)


@formula
def _salomon_value(a: Real, b: Real, d: int) -> Real:
    return 2.0 * sinpi_squared(np.sqrt(a)) + 0.1 * np.sqrt(a)


@documented
def salomon(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make Salomon's function, rings around the optimum: 1 - cos 2πr + r/10, with r = √Σ x².

    Its bounds are ±100, and its criterion is 0.01.

    References
    ----------
    Salomon (1996), BioSystems 39, 263-278.

    Examples
    --------
    >>> salomon(2)([3, 4])
    0.5
    """
    return make("salomon", Terms(square, _salomon_value), d, shift, rotate, 100)
