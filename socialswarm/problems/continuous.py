"""The five test functions of Kennedy and Mendes (2002). They have no bounds."""

import math

import numpy as np

from ..arithmetic import Real, cos2pi, formula, sinpi_squared
from ..checks import whole
from .makers import documented, make
from .problem import Problem
from .terms import PRODUCT, Terms


@formula
def square(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    """Give the term x²."""
    return x * x, 0.0


@documented
def sphere(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make the sphere, a round bowl: Σ x².

    It starts in ±100, and its criterion is 0.01.

    References
    ----------
    Kennedy and Mendes (2002), Population structure and particle swarm performance, Table 1.

    Examples
    --------
    >>> sphere(2)([3, 4])
    25.0
    """
    return make("sphere", Terms(square), d, shift, rotate, 100, bounded=False)


@formula
def rippled_square(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    """Give Rastrigin's term."""
    return x * x + 20.0 * sinpi_squared(x), 0.0


@documented
def rastrigin(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make Rastrigin's function, a bowl with a grid of pits: Σ (x² - 10 cos 2πx + 10).

    It starts in ±5.12, and its criterion is 100 (d/30)².

    References
    ----------
    Kennedy and Mendes (2002), Population structure and particle swarm performance, Table 1.

    Examples
    --------
    >>> rastrigin(2)([1, 2])
    5.0
    """
    terms, criterion = Terms(rippled_square), 100 * (whole("d", d) / 30) ** 2
    return make("rastrigin", terms, d, shift, rotate, 5.12, criterion=criterion, bounded=False)


@formula
def _griewank(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    return x * x, cos2pi(x * c)


@formula
def _griewank_value(a: Real, b: Real, d: int) -> Real:
    return a / 4000.0 + (1.0 - b)


@documented
def griewank(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make Griewank's function, a bowl with fine ripples: Σ x²/4000 - Π cos(xⱼ/√j) + 1.

    It starts in ±600, and its criterion is 0.05.

    References
    ----------
    Kennedy and Mendes (2002), Population structure and particle swarm performance, Table 1.

    Examples
    --------
    >>> griewank(2)([0, 0])
    0.0
    """
    terms = Terms(_griewank, _griewank_value, combine=PRODUCT)
    return make(
        "griewank",
        terms,
        d,
        shift,
        rotate,
        600,
        criterion=0.05,
        bounded=False,
        constants=lambda j: 1 / (math.tau * np.sqrt(j)),
    )


@formula
def _rosenbrock(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    valley, slope = y - x * x, x - 1.0
    return 100.0 * (valley * valley) + slope * slope, 0.0


@documented
def rosenbrock(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make Rosenbrock's function, a curved valley: Σ (100 (xⱼ₊₁ - xⱼ²)² + (xⱼ - 1)²).

    It starts in ±30, and its criterion is 100 (d/30)².

    References
    ----------
    Kennedy and Mendes (2002), Population structure and particle swarm performance, Table 1.

    Examples
    --------
    >>> rosenbrock(2)([2, 1])
    901.0
    """
    terms, criterion = Terms(_rosenbrock, chained=True), 100 * (whole("d", d, 2) / 30) ** 2
    return make(
        "rosenbrock", terms, d, shift, rotate, 30, criterion=criterion, bounded=False, center=1.0
    )


@formula
def _f6_value(a: Real, b: Real, d: int) -> Real:
    damping = 1.0 + 0.001 * a
    return 0.5 + (sinpi_squared(np.sqrt(a) / math.pi) - 0.5) / (damping * damping)


@documented
def schaffer_f6(*, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Make Schaffer's f6, rings in the plane: ½ + (sin² r - ½) / (1 + r²/1000)².

    It starts in ±100, and its criterion is 0.00001.

    References
    ----------
    Kennedy and Mendes (2002), Population structure and particle swarm performance, Table 1.

    Examples
    --------
    >>> schaffer_f6()([0, 0])
    0.0
    """
    terms = Terms(square, _f6_value)
    return make("schaffer_f6", terms, None, shift, rotate, 100, criterion=1e-5, bounded=False)
