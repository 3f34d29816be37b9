"""What a particle makes of its neighbors: which links hold, and how much each voice counts."""

from typing import Any

import numpy as np

from ..arithmetic import Real, formula, select
from ..draws import Key, halves, split


@formula
def link_holds(step_key: Key, i: Key, j: Key, failure: float) -> Any:
    """Whether i and j can hear each other in this step. A particle always hears itself."""
    r, _ = halves(split(split(step_key, np.minimum(i, j)), np.maximum(i, j)))
    return (i == j) | (r >= failure)


@formula
def fitness_weight(cost: Real, best: Real) -> Real:
    """1 / cost, scaled to 1 for the best neighbor, and extended to costs of any sign."""
    return select(cost > best, np.abs(best) / (np.abs(best) + (cost - best)), 1.0)
