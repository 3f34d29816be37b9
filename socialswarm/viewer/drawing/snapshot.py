"""A run as the plain data that a picture is drawn from. Particles are indices."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...swarm.adjacency import Adjacency


class Pulls(NamedTuple):
    """The bests of others that guided the moves of one step: an entry each."""

    source: np.ndarray
    listener: np.ndarray
    share: np.ndarray
    age: np.ndarray  # steps since the best was found
    cost: np.ndarray
    outdated: np.ndarray  # whether the source had a better one before the step


class Spread(NamedTuple):
    """Whom a discovery has reached, the finder first."""

    reached: np.ndarray
    source: np.ndarray  # whom each had it from; the finder from itself


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A swarm after one step. Arrays have a row a particle."""

    iteration: int
    adjacency: Adjacency
    positions: np.ndarray
    previous: np.ndarray  # where they were a step before
    values: np.ndarray  # at the positions; NaN if not evaluated
    best_values: np.ndarray
    improved: np.ndarray  # whether the personal best is of this step
    silenced: np.ndarray
    removed: np.ndarray
    pulls: Pulls
    leader: int  # who found the swarm's best
    best_value: float
    best_position: np.ndarray
    spread: Spread | None = None  # if given, it is drawn in place of the bests and pulls


@dataclass(frozen=True, eq=False)
class Slice:
    """An objective along one or two of its coordinates."""

    coordinates: tuple[int, ...]
    window: np.ndarray  # a row (low, high) for each of them
    values: np.ndarray | None  # on an even grid over the window, x along the last axis
    maximize: bool
    note: str  # what is shown, or why nothing is


@dataclass(frozen=True, eq=False)
class Subject:
    """What stays the same in all the snapshots of a run."""

    title: str
    places: np.ndarray
    adjacency: Adjacency  # at the start
    rewired: bool  # whether a rewiring changes the edges, so that a missing one was not cut
    imperfect: frozenset[tuple[int, int]]  # edges with a delay, loss or noise of their own
    roles: Mapping[str, list[int]]  # the particles with each rule other than the swarm's
    maximize: bool
    strings: str  # what the positions of a swarm of bits are
    landscape: Callable[[np.ndarray], Slice] | None  # through a point; None for bit strings
