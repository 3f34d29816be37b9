"""One moment of a run as plain data."""

from dataclasses import dataclass

import numpy as np

from ...swarm.adjacency import Adjacency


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
    informants: np.ndarray  # -1 for nobody
    leader: int  # who holds the swarm's best
    best_position: np.ndarray
