"""Things to optimize: the papers' test functions, and `Problem` for your own."""

from .continuous import ackley, griewank, rastrigin, rosenbrock, schaffer_f6, schwefel, sphere
from .multimodal import peaks
from .nk_landscape import nk
from .problem import Problem

__all__ = [
    "Problem",
    "ackley",
    "griewank",
    "nk",
    "peaks",
    "rastrigin",
    "rosenbrock",
    "schaffer_f6",
    "schwefel",
    "sphere",
]
