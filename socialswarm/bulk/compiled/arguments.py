"""What the kernel is given beside a batch's `State`, `Edges` and `Log`."""

from typing import NamedTuple

import numpy as np


class Rules(NamedTuple):
    """How particles move. The first three have an entry for each of `Swarm.rules`."""

    which: np.ndarray  # a place in `Spec.rules`
    numbers: np.ndarray  # the settings that are not compiled in
    memories: tuple[np.ndarray, ...]  # for each of `Spec.rules`: a record a particle
    low: np.ndarray
    high: np.ndarray
    vmax: np.ndarray
    width: np.ndarray  # of the initial range
    keys: np.ndarray  # a row a trial, a column for each of `Spec.purposes`
    order: np.ndarray  # of the turns; empty where it is the particles' own
    together: bool  # all particles move before any remembers
    links: int  # that each particle draws under `AdaptiveRandom`
    record: np.ndarray  # each trial's best cost when they were last due


class Goal(NamedTuple):
    """What is evaluated. Where Python does that, the kernel hands over `points` and `rows`."""

    instances: np.ndarray
    which: np.ndarray  # each trial's instance
    work: np.ndarray
    sign: float
    allowance: np.ndarray
    points: np.ndarray
    rows: np.ndarray
    costs: np.ndarray  # of the points, in return


class Room(NamedTuple):
    """Spare arrays, since the kernel allocates nothing."""

    keys: np.ndarray  # of the step, for each purpose
    bits: np.ndarray  # random ones for a row
    vectors: np.ndarray  # see the constants below
    via: np.ndarray  # for each particle, the edge by which it heard its guide; -1 for its own
    known: np.ndarray  # the same row and edge over perfect links, kept up to date by `Edges.out`
    due: np.ndarray  # whether each is to be evaluated
    better: np.ndarray  # the particles that improved in this turn
    # A list of the bests that one particle hears.
    heard: np.ndarray  # their rows
    heard_via: np.ndarray
    costs: np.ndarray
    owners: np.ndarray
    picks: np.ndarray  # those that attention draws,
    marks: np.ndarray  # and a bit for each of them
    uses: np.ndarray  # how often a second-level rule used each
    blurred: np.ndarray  # their positions
    counting: np.ndarray  # 0, 1, 2, ...


class Turn(NamedTuple):
    """Where the kernel stands. It is made inside the kernel."""

    t: int
    base: np.uint64  # the row of the trial's first particle
    graph: np.uint64
    entry: np.uint64  # the log's entry for that particle in this step
    all_audible: bool  # every edge is sure to carry a best
    knows: bool  # `Room.known` is up to date


BLEND, NEW_X, NEW_V, COORDINATES, DRAWS = range(
    5
)  # rows of `Room.vectors`; DRAWS is the first of 4
