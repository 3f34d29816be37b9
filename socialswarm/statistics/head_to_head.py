"""Every group against every other, on the order of their trials within each problem."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse


class Matches(NamedTuple):
    """How each group fares against one rival."""

    effect: np.ndarray  # the chance that its trial beats the rival's; 0.5 with no common problem
    influence: sparse.csr_array  # how far each unit moves that chance: groups × units


def matches(
    loss: np.ndarray, problem: np.ndarray, group: np.ndarray, unit: np.ndarray, units: int
) -> Iterator[Matches]:
    """Each group's matches in turn. An effect depends on the two groups' trials alone.

    The arguments have an entry a trial. The influences are the structural components of DeLong,
    DeLong and Clarke-Pearson (1988), summed within units: their squares add up to the variance.
    """
    problem, group = (np.unique(code, return_inverse=True)[1] for code in (problem, group))
    shape, rows = (group.max() + 1, problem.max() + 1), len(loss)
    cell = group * shape[1] + problem
    place = np.unique(loss, return_inverse=True)[1]
    ordered = np.sort(cell * rows + place)
    counts = np.bincount(cell, minlength=shape[0] * shape[1])
    ends, sizes = counts.cumsum(), np.maximum(counts, 1)

    def beaten(cells: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Give the share of a cell's trials that are worse than a place, ties counting half."""
        keys = cells * rows + places
        middle = (ordered.searchsorted(keys, "left") + ordered.searchsorted(keys, "right")) / 2
        return (ends[cells] - middle) / sizes[cells]

    present = counts.reshape(shape) > 0
    for rival in range(shape[0]):
        common = present & present[rival]
        weight = (common / np.maximum(common.sum(axis=1, keepdims=True), 1)).ravel()
        wins = beaten(rival * shape[1] + problem, place)
        chance = np.bincount(cell, wins, len(counts)) / sizes
        effect = 0.5 + (weight * (chance - 0.5)).reshape(shape).sum(axis=1)

        theirs = np.tile(np.flatnonzero(group == rival), shape[0])
        against = np.arange(shape[0]).repeat(len(theirs) // shape[0])
        met = against * shape[1] + problem[theirs]
        moves = np.r_[
            weight[cell] * (wins - chance[cell]) / sizes[cell],
            weight[met] * (1 - beaten(met, place[theirs]) - chance[met]) / sizes[cell[theirs]],
        ]
        where = np.r_[group, against], np.r_[unit, unit[theirs]]
        yield Matches(effect, sparse.csr_array((moves, where), shape=(shape[0], units)))


def points(effect: np.ndarray) -> np.ndarray:
    """1 for a win, 0.5 for a draw and 0 for a loss. A rounding error decides no match."""
    return (np.sign((effect - 0.5).round(12)) + 1) / 2
