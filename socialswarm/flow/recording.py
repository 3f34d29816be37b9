"""What the engines recorded in one run, as arrays. `Trace` adds the analysis."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from ..swarm.adjacency import Adjacency, Attributes, spans
from .loops import Loop

NOBODY, UNKNOWN = -1, -2  # in place of a particle, a discovery's id or its tag
INTERVENTIONS = ("silenced", "removed", "withheld", "reseeded")
BLOCK = 2**19  # voices analyzed at a time

Moves: TypeAlias = np.ndarray | slice  # their numbers
R = TypeVar("R", bound="Recording")


class Events(NamedTuple):
    """Discoveries as arrays, in order of iteration and then particle. A position is an id.

    Each particle's start is its first discovery, at iteration 0, if its value is finite. A
    planted one follows the discoveries of the iteration after which it was planted.
    """

    iteration: np.ndarray
    particle: np.ndarray
    value: np.ndarray
    planted: np.ndarray


class Heard(NamedTuple):
    """The voices of some moves, one move after another."""

    counts: np.ndarray | None  # of each move's voices; None if each has one
    source: np.ndarray
    tag: np.ndarray
    share: np.ndarray | None  # None if all are 1

    def each(self, values: np.ndarray) -> np.ndarray:
        """Repeat a value a move for each of its voices."""
        return values if self.counts is None else values.repeat(self.counts)

    @property
    def shares(self) -> np.ndarray:
        """`share` as an array."""
        return np.ones(len(self.source)) if self.share is None else self.share


class PackedVoices(NamedTuple):
    """Voices in less memory: those of move k are at `start[k] : start[k + 1]`."""

    start: np.ndarray
    source: np.ndarray
    tag: np.ndarray
    share: np.ndarray | None  # None if each move's shares are equal

    def of(self, moves: Moves) -> Heard:
        """Unpack the voices of some moves."""
        start, end = self.start[:-1][moves], self.start[1:][moves]
        count = end - start
        at = (
            spans(start, count)
            if isinstance(moves, np.ndarray)
            else slice(*self.start[[moves.start, moves.stop]])
        )
        share = (1 / count.clip(1)).repeat(count) if self.share is None else self.share[at]
        return Heard(count, self.source[at], self.tag[at], share)


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """The arrays of a trace. Particles are indices into `nodes`, and steps count from 1.

    Move `(t - 1) * n + i` is particle i's in step t. The *tag* `serial * n + finder` names the
    finder's best number `serial`, counted from 0. Unlike an id, an engine knows it at once.
    """

    nodes: tuple[Hashable, ...]
    informants: np.ndarray  # (iterations, particles): row t - 1 is step t; -1 for nobody
    tags: np.ndarray  # the same shape: the discovery that each informant told
    events: Events
    adjacencies: tuple[tuple[int, Adjacency], ...]  # each graph, with the first step taken on it
    positions: np.ndarray  # (particles, dimensions), after the last step
    seed: int
    maximize: bool
    order: str
    copied: np.ndarray | None = None  # for each discovery; None if the run did not record it
    packed: PackedVoices | None = None  # None if each move used its informant's best alone
    silenced: tuple[tuple[int, int], ...] = ()  # (particle, first step unheard)
    removed: tuple[tuple[int, int], ...] = ()  # (particle, first step without it)
    withheld: tuple[tuple[int, int, int], ...] = ()  # (particle, iteration, first step unheard)
    reseeded: tuple[tuple[int, int], ...] = ()  # (seed, first step drawn from it)
    node_data: Attributes = None  # the attributes of the swarm's nodes
    trajectory: np.ndarray | None = None  # (iterations + 1, particles, dimensions), on request

    @property
    def iterations(self) -> int:
        """The number of steps."""
        return len(self.informants)

    @cached_property
    def costs(self) -> np.ndarray:
        """The discoveries' values, negated where the problem is maximized."""
        return -self.events.value if self.maximize else self.events.value

    @cached_property
    def held(self) -> np.ndarray:
        """The id of each particle's best after each iteration, or -1: (iterations + 1, n)."""
        t, i, _, _ = self.events
        held = np.full((self.iterations + 1, len(self.nodes)), NOBODY, self._ids.dtype)
        held[t, i] = np.arange(len(t))  # of several in an iteration, the last stays
        return np.maximum.accumulate(held, axis=0, out=held)

    @cached_property
    def parents(self) -> np.ndarray:
        """For each discovery, the id of the one that its informant told; -1 none, -2 unknown."""
        (t, i, _, planted), told = self.events, np.empty(len(self.costs), np.intp)
        _look_up_tags(t, i, planted, self.tags, told, rounds=len(t))
        return self.guides(np.arange(len(t)), told)

    def ids(self, tags: np.ndarray) -> np.ndarray:
        """Give the ids of the discoveries with these tags. -1 and -2 stay as they are."""
        return self._ids.take(tags)

    def guides(self, children: np.ndarray, tags: np.ndarray) -> np.ndarray:
        """Give the ids of the discoveries, named by `tags`, that guided each of `children`.

        A subclass that takes a new best before it listens can make descent within a step run in
        a circle. What came first is then unknown.
        """
        guides, t = self.ids(tags), self.events.iteration
        if (guides >= children).any():
            from scipy.sparse import csgraph, csr_array

            within = np.flatnonzero((t.take(guides) == t.take(children)) & (guides >= 0))
            ends = np.array([children[within], guides[within]])
            a, b = ends = (ends - ends.min()).astype(np.int32)
            graph = csr_array((np.ones(len(a)), (a, b)), (ends.max() + 1,) * 2)
            _, circle = csgraph.connected_components(graph, connection="strong")
            guides[within[circle[a] == circle[b]]] = UNKNOWN
        return guides

    def voices_of(self, moves: Moves) -> Heard:
        """Give the voices that guided some moves."""
        if self.packed is not None:
            return self.packed.of(moves)
        informants, tags = self.informants.ravel()[moves], self.tags.ravel()[moves]
        if informants.min(initial=0) == 0:
            return Heard(None, informants, tags, None)
        heard = informants >= 0
        return Heard(heard, informants[heard], tags[heard], None)

    def moves_in(self, steps: range) -> slice:
        """Give the numbers of all moves in some steps."""
        return slice((steps.start - 1) * len(self.nodes), (steps.stop - 1) * len(self.nodes))

    def found_in(self, steps: range) -> tuple[np.ndarray, np.ndarray]:
        """Give the ids of the discoveries that moves made in some steps, and those moves."""
        t, i, _, planted = self.events
        low, high = np.searchsorted(t, np.array([steps.start, steps.stop], t.dtype))
        ids = low + np.flatnonzero(~planted[low:high])
        return ids, (t.take(ids) - 1) * np.intp(len(self.nodes)) + i.take(ids)

    def first_heard(self, discovery: int) -> int:
        """Give the first step in which a discovery could be heard."""
        too_late = self.order == "synchronous" or self.events.planted[discovery]
        return max(1, int(self.events.iteration[discovery]) + int(too_late))

    def blocks(self, first: int, last: int, multiple: int = 1) -> Iterator[range]:
        """Cut the steps from `first` to `last` into small runs that are a `multiple` long."""
        width = len(self.nodes)
        if self.packed is not None:
            width += len(self.packed.source) // max(1, self.iterations)
        length = multiple * max(1, BLOCK // (width * multiple))
        return (range(t, min(t + length, last + 1)) for t in range(first, last + 1, length))

    def adjacency_at(self, step: int) -> Adjacency:
        """Give the graph of one step, as arrays."""
        return self.adjacencies[bisect_right(self.adjacencies, step, key=itemgetter(0)) - 1][1]

    def graphs_during(self, first: int, last: int) -> list[tuple[Adjacency, range]]:
        """List each graph of some steps, as arrays, with those steps that were taken on it."""
        low, high = (bisect_right(self.adjacencies, t, key=itemgetter(0)) for t in (first, last))
        used = self.adjacencies[low - 1 : high] if first <= last else ()
        starts = [first, *(start for start, _ in used[1:]), last + 1]
        return [(adjacency, range(*starts[k : k + 2])) for k, (_, adjacency) in enumerate(used)]

    def without_last(self: R, particles: np.ndarray) -> R:
        """Drop what the marked particles found in the last step, as when a budget ends in it."""
        n, events, packed = len(self.nodes), self.events, self.packed
        kept = (events.iteration < self.iterations) | ~particles[events.particle]
        count = np.bincount(events.particle[kept], minlength=n)
        latest = np.maximum((count - 1) * n + np.arange(n), NOBODY)

        def clipped(tags: np.ndarray) -> np.ndarray:
            return np.minimum(tags, latest[tags % n]).astype(tags.dtype)

        return replace(
            self,
            events=Events(*(column[kept] for column in events)),
            copied=None if self.copied is None else self.copied[kept],
            tags=clipped(self.tags),
            packed=packed and packed._replace(tag=clipped(packed.tag)),
        )

    @cached_property
    def _ids(self) -> np.ndarray:
        """The id of the discovery with each tag. The last two entries serve -2 and -1."""
        tags = tags_of(self.events.particle, len(self.nodes))
        ids = np.full(tags.max(initial=0) + 3, UNKNOWN, np.int32 if len(tags) < 2**31 else np.int64)
        ids[tags], ids[NOBODY] = np.arange(len(tags)), NOBODY
        return ids


def tags_of(finders: np.ndarray, n: int) -> np.ndarray:
    """Give each discovery's tag, from the finders of all discoveries in order."""
    tags = np.empty(len(finders), np.intp)
    _number(finders, np.arange(n), tags, rounds=len(tags))
    return tags


@Loop
def _number(finders: np.ndarray, next_tag: np.ndarray, tags: np.ndarray) -> None:
    for discovery, finder in enumerate(finders):
        tags[discovery] = next_tag[finder]
        next_tag[finder] += len(next_tag)


@Loop
def _look_up_tags(
    t: np.ndarray, finder: np.ndarray, planted: np.ndarray, tags: np.ndarray, told: np.ndarray
) -> None:
    for d, step in enumerate(t):
        told[d] = NOBODY if planted[d] or step == 0 else tags[step - 1, finder[d]]
