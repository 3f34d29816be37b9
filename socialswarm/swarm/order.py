"""Who wins a tie, and whose turn comes first."""

from typing import Any

import numpy as np

from .. import draws


def priorities(seeds: Any, n: int) -> np.ndarray:
    """Each particle's rank in ties, (seeds, n): the lowest wins."""
    return draws.permutations(draws.key(seeds, "priority"), n)


def shuffles(seeds: Any, iterations: Any, n: int) -> np.ndarray:
    """The particles in the order of their turns in shuffled steps: (seeds, iterations, n)."""
    return draws.permutations(draws.key(draws.counter(seeds)[:, None], "order", iterations), n)
