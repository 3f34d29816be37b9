"""What the kernel is given beside a batch's `State`, `Edges` and `Log`."""

from typing import Any, NamedTuple

import numpy as np

from ...problems.objective import Objective
from ...swarm.links import EFFECTS
from ...swarm.search_space import SearchSpace
from .attention import Picks
from .layout import aligned, padded
from .objectives import lay_out
from .spec import RuleSpec, Spec

BLEND, NEW_X, NEW_V, COORDINATES, DRAWS = range(5)  # rows of `Room.vectors`; DRAWS is first of 4


class Rules(NamedTuple):
    """How particles move. The first two have an entry for each of `Swarm.rules`."""

    which: np.ndarray  # a place in `Spec.rules`
    numbers: np.ndarray  # the settings that are not compiled in
    memories: tuple[np.ndarray, ...]  # for each of `Spec.rules`: a record a particle
    low: np.ndarray
    high: np.ndarray
    vmax: np.ndarray
    width: np.ndarray  # of the initial range
    links: int  # that each particle draws, where the kernel does so for `AdaptiveRandom`
    # These change from one stretch to the next.
    keys: Any = None  # a row a trial, a column for each of `Spec.purposes`
    order: np.ndarray = np.empty((0, 0, 0), np.intp)  # of the turns, unless it is the usual one
    together: bool = True  # all particles move before any remembers
    record: Any = None  # each trial's best cost when links were last due

    @classmethod
    def of(cls, spec: Spec, space: SearchSpace, role: np.ndarray, memories: list[Any]) -> "Rules":
        """Lay the rules out. Roles of one kind come to share one array of `memories`."""
        rules = [RuleSpec.of(rule, spec.d) for rule in space.rules]
        numbers = np.zeros((len(rules), 1 + max(len(rule.settings) for rule in rules)))
        for row, values in zip(numbers, map(RuleSpec.numbers, rules, space.rules), strict=True):
            row[: len(values)] = values
        which, shared = [spec.rules.index(rule) for rule in rules], []
        for k, memory in enumerate(memories):
            first = memories[which.index(which[k])]
            if memory is not first:
                first[role == k], memories[k] = memory[role == k], first
        for kind in range(len(spec.rules)):
            memory = memories[which.index(kind)]
            shared.append(np.empty(0) if memory is None else np.asarray(memory))
        limits = space.low, space.high, np.inf if space.vmax is None else space.vmax, space.width
        rows = np.array([np.broadcast_to(limit, spec.d) for limit in limits])
        low, high, vmax, width = padded(rows, 512, spec.width)
        links = getattr(space.swarm.rewire, "k", 0) if spec.redraws else 0
        return cls(np.array(which), numbers, tuple(shared), low, high, vmax, width, links)


class Goal(NamedTuple):
    """What is evaluated. Where Python does that, the kernel hands over `points` and `rows`."""

    instances: np.ndarray
    which: np.ndarray  # each trial's instance
    work: np.ndarray
    sign: float
    points: np.ndarray
    rows: np.ndarray
    costs: np.ndarray  # of the points, in return
    allowance: Any = None  # the evaluations that each trial has left

    @classmethod
    def of(cls, spec: Spec, objective: Objective, particles: int) -> "Goal":
        """Lay the objective out for a batch of so many particles."""
        instances, work, which = np.empty((1, 0, 0)), np.empty((0, 0)), 0 * objective.which
        if spec.objective is not None:
            (instances, work), which, particles = lay_out(objective, spec.width), objective.which, 0
        points, rows = np.empty((particles, spec.d)), np.empty(particles, np.intp)
        return cls(
            instances, which, work, objective.problem.sign, points, rows, np.empty(particles)
        )


class Room(NamedTuple):
    """Spare arrays, since the kernel allocates nothing."""

    keys: np.ndarray  # of the step, for each purpose
    bits: np.ndarray  # random ones for a row
    u: np.ndarray  # a column for each particle: the numbers that it draws as a whole
    vectors: np.ndarray  # see the constants above
    via: np.ndarray  # for each particle, the edge by which it heard its guide; -1 for its own
    known: np.ndarray  # the same row and edge over perfect links, kept up to date by `Edges.out`
    due: np.ndarray  # whether each is to be evaluated
    better: np.ndarray  # the particles that improved in this turn
    attention: Picks
    audible: np.ndarray  # the rows of others' bests that reach one particle,
    audible_via: np.ndarray  # and their edges
    # A list of the bests that it hears, with its own.
    heard: np.ndarray  # their rows
    heard_via: np.ndarray
    costs: np.ndarray
    owners: np.ndarray
    uses: np.ndarray  # how often a second-level rule used each
    blurred: np.ndarray  # their positions
    counting: np.ndarray  # 0, 1, 2, ...

    @classmethod
    def of(cls, spec: Spec, n: int) -> "Room":
        """Make room for swarms of n."""
        blurs = any(EFFECTS[name].blur for name in spec.effects)
        vectors = aligned((DRAWS + 4, spec.width), 3584)
        vectors[COORDINATES] = np.arange(spec.width)
        return cls(
            keys=np.empty(len(spec.purposes), np.uint64),
            bits=aligned((2 * spec.width,), 2560).view(np.uint64),
            u=np.empty((4, n)),
            vectors=vectors,
            via=np.full(n, -1),
            known=np.full((n, 2), -1),
            due=np.empty(n, bool),
            better=np.empty(n + 1, np.uint64),
            attention=Picks.of(n * spec.attentive),
            audible=np.empty(n + 1, np.uint64),
            audible_via=np.empty(n + 1, np.intp),
            heard=np.empty(n + 1, np.uint64),
            heard_via=np.empty(n + 1, np.intp),
            costs=np.empty(n + 1),
            owners=np.empty(n + 1, np.intp),
            uses=np.zeros(n + 1, np.intp),
            blurred=np.empty((n * blurs, spec.width)),
            counting=np.arange(n, dtype=np.uint64),
        )


class Turn(NamedTuple):
    """Where the kernel stands. It is made inside the kernel."""

    t: int
    base: np.uint64  # the row of the trial's first particle
    graph: np.uint64
    entry: np.uint64  # the log's entry for that particle in this step
    all_audible: bool  # every edge is sure to carry a best
    knows: bool  # `Room.known` is up to date
