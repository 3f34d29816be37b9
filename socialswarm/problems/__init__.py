"""Things to optimize: the papers' test functions, and `Problem` for your own."""

from .continuous import griewank, rastrigin, rosenbrock, schaffer_f6, sphere
from .many_minima import (
    ackley,
    noncontinuous_rastrigin,
    penalized_1,
    penalized_2,
    salomon,
    schwefel,
    weierstrass,
)
from .multimodal import peaks
from .nk_landscape import nk
from .problem import Problem
from .unimodal import (
    bent_cigar,
    elliptic,
    schwefel_1_2,
    schwefel_2_21,
    schwefel_2_22,
    step,
    zakharov,
)

__all__ = [
    "Problem",
    "ackley",
    "bent_cigar",
    "elliptic",
    "griewank",
    "nk",
    "noncontinuous_rastrigin",
    "peaks",
    "penalized_1",
    "penalized_2",
    "rastrigin",
    "rosenbrock",
    "salomon",
    "schaffer_f6",
    "schwefel",
    "schwefel_1_2",
    "schwefel_2_21",
    "schwefel_2_22",
    "sphere",
    "step",
    "weierstrass",
    "zakharov",
]
