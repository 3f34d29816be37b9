"""Test functions of real vectors. The first five are Table 1 of Kennedy and Mendes (2002).

Every minimum is 0. `shift=` and `rotate=` take a seed each: the first moves the optimum to a random
point in the middle 80% of the initial range, the second turns the function about its optimum.
"""

import math
from typing import Any

import numpy as np

from .. import draws
from ..arithmetic import Real, clamp, cos2pi, exp, formula, normal, sinpi_squared
from ..checks import fits, whole
from .built_in import BuiltIn
from .problem import Problem
from .terms import Terms


@formula
def _sum(a: Real, b: Real, d: int) -> Real:
    return a


@formula
def _square(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    return x * x, 0.0


def sphere(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Σ x². Starts in ±100, criterion 0.01.

    >>> sphere(2)([3, 4])
    25.0
    """
    return _problem("sphere", Terms(_square, _sum), d, shift, rotate, 100, criterion=0.01)


@formula
def _rastrigin(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    return x * x + 20.0 * sinpi_squared(x), 0.0


def rastrigin(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Σ (x² - 10 cos 2πx + 10). Starts in ±5.12, criterion 100 (d/30)²."""
    terms, criterion = Terms(_rastrigin, _sum), 100 * (whole("d", d) / 30) ** 2
    return _problem("rastrigin", terms, d, shift, rotate, 5.12, criterion=criterion)


@formula
def _griewank(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    return x * x, cos2pi(x * c)


@formula
def _griewank_value(a: Real, b: Real, d: int) -> Real:
    return a / 4000.0 + (1.0 - b)


def griewank(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Σ x²/4000 - Π cos(xⱼ/√j) + 1. Starts in ±600, criterion 0.05."""
    terms = Terms(_griewank, _griewank_value, product=True)
    return _problem("griewank", terms, d, shift, rotate, 600, criterion=0.05)


@formula
def _rosenbrock(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    valley, slope = y - x * x, x - 1.0
    return 100.0 * (valley * valley) + slope * slope, 0.0


def rosenbrock(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Σ (100 (xⱼ₊₁ - xⱼ²)² + (xⱼ - 1)²). Starts in ±30, criterion 100 (d/30)²."""
    terms = Terms(_rosenbrock, _sum, chained=True, optimum=1.0)
    criterion = 100 * (whole("d", d, 2) / 30) ** 2
    return _problem("rosenbrock", terms, d, shift, rotate, 30, criterion=criterion)


@formula
def _f6_value(a: Real, b: Real, d: int) -> Real:
    damping = 1.0 + 0.001 * a
    return 0.5 + (sinpi_squared(np.sqrt(a) / math.pi) - 0.5) / (damping * damping)


def schaffer_f6(*, shift: int | None = None, rotate: int | None = None) -> Problem:
    """½ + (sin² r - ½) / (1 + r²/1000)² in the plane. Starts in ±100, criterion 0.00001."""
    terms = Terms(_square, _f6_value)
    return _problem("schaffer_f6", terms, None, shift, rotate, 100, criterion=1e-5)


@formula
def _ackley(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    return x * x, sinpi_squared(x)


@formula
def _ackley_value(a: Real, b: Real, d: int) -> Real:
    return 20.0 * (1.0 - exp(-0.2 * np.sqrt(a / d))) + math.e * (1.0 - exp(-2.0 * b / d))


def ackley(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """20 + e - 20 exp(-0.2 √mean(x²)) - exp(mean(cos 2πx)). Bounds ±32.768, criterion 0.01."""
    terms = Terms(_ackley, _ackley_value)
    return _problem("ackley", terms, d, shift, rotate, 32.768, criterion=0.01, bounded=True)


@formula
def _schwefel(x: Real, y: Real, c: Real) -> tuple[Real, Real]:
    inside = clamp(x, -500.0, 500.0)
    sine = cos2pi(np.sqrt(np.abs(inside)) / math.tau - 0.25)
    return 418.9828872724338 - inside * sine + (x - inside) * (x - inside) / 1000.0, 0.0


def schwefel(d: int = 30, *, shift: int | None = None, rotate: int | None = None) -> Problem:
    """Σ (418.98 - x sin √|x|). Bounds ±500, criterion 0.01.

    The formula falls below 0 past ±500, where a shift or rotation can carry a point. There it
    keeps its value at the wall, plus the squared excess over 1000.
    """
    terms = Terms(_schwefel, _sum, optimum=420.9687463599821)
    return _problem("schwefel", terms, d, shift, rotate, 500, criterion=0.01, bounded=True)


def _problem(
    maker: str,
    terms: Terms,
    dimensions: int | None,
    shift: int | None,
    rotate: int | None,
    reach: float,
    criterion: float,
    bounded: bool = False,
) -> Problem:
    d = 2 if dimensions is None else whole("d", dimensions)
    fits(f"a problem of {d:,} dimensions", 64.0 * d * (1 if rotate is None else d))
    arguments: dict[str, Any] = {} if dimensions is None else {"d": d}
    name = "-".join([maker.replace("_", "-"), *map(str, arguments.values())])
    rows = [1 / (math.tau * np.sqrt(np.arange(1, d + 1)))]  # Griewank's frequencies
    if shift is not None:
        arguments["shift"] = shift = whole("shift (a seed)", shift, 0)
        name += f"-shift{shift}"
        rows.append(0.8 * reach * (2 * draws.uniforms(draws.key(shift, "shift"), d)[0][0] - 1))
    if rotate is not None:
        arguments["rotate"] = rotate = whole("rotate (a seed)", rotate, 0)
        name += f"-rotate{rotate}"
        if shift is None:
            rows.append(np.full(d, terms.optimum))
        rows.extend(_rotation(d, rotate))
    box = np.tile([-reach, reach], (d, 1))
    return Problem(
        BuiltIn(terms, np.array(rows), maker, arguments),
        bounds=box if bounded else None,
        init_range=box,
        criterion=criterion,
        vectorized=True,
        name=name,
    )


def _rotation(d: int, seed: int) -> np.ndarray:
    """A uniformly random orthogonal matrix, by Gram-Schmidt: LAPACK's bits vary by machine."""
    rows = normal(*draws.uniforms(draws.key(seed, "rotate", np.arange(d)), d, 2))
    for k in range(d):
        rows[k] /= math.sqrt(math.fsum(rows[k] * rows[k]))
        rest = rows[k + 1 :]
        rest -= np.add.accumulate(rest * rows[k], axis=1)[:, -1:] * rows[k]
    return rows
