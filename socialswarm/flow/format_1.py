"""Migrates a saved trace of format 1, which kept informants but not what they told.

That is worked out here from the bests, the graphs and the seed, by the way in which particles
listened when that format was written. Nothing else replays a step.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from .. import checks, draws
from ..swarm.adjacency import spans
from ..swarm.links import LOST, failed
from ..swarm.order import shuffles
from ..swarm.rules.base import WEIGHTINGS, pull_weight
from .packing import Voices, joined, narrowed, pack
from .recording import BLOCK, Recording, tags_of

R = TypeVar("R", bound=Recording)


def filled_in(header: dict[str, Any], arrays: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Give a file's header and arrays as format 2 has them, but for what `migrate` works out."""
    node_data = [[["pos", place]] for place in arrays["places"].tolist()] or None
    which = [0] + [1, 1] * len(header["graphs"])
    return (
        header | {"removed": [], "attributes": [node_data, None]},
        {**arrays, "attributes": which, "tags": np.empty(0)},
    )


def migrate(old: R, include_self: bool, link_failure: float, weighting: str | None) -> R:
    """Fill in the tags and, under a rule that heard all, the voices."""
    n, replay = len(old.nodes), _Replay(old, include_self, link_failure, weighting)
    width = n + (max(len(w.sources) for _, w in old.adjacencies) if weighting else 0)
    checks.fits(f"a trace of {width * old.iterations:,} voices", 26.0 * width * old.iterations)
    tag_of = narrowed(np.append(tags_of(old.events.particle, n), -1))
    tags, packed = np.empty(old.informants.shape, tag_of.dtype), []
    length = max(1, BLOCK // width)
    for done in range(0, old.iterations, length):
        informants = old.informants[done : done + length]
        t, listener = np.divmod(np.arange(informants.size) + (done + 1) * n, n)
        best = replay.heard(t, listener, informants.ravel())
        tags[done : done + length] = tag_of[best].reshape(-1, n)
        if weighting:
            move, source, ids, share = replay.voices(t, listener, best)
            packed.append(pack(Voices(move, source, tag_of[ids], share), informants))
    return replace(old, tags=tags, packed=joined(packed) if packed else None)


@dataclass
class _Replay:
    old: Recording
    include_self: bool
    link_failure: float
    weighting: str | None  # None unless the rule heard every neighbor

    def heard(self, t: np.ndarray, listener: np.ndarray, source: np.ndarray) -> np.ndarray:
        """Give the id of the discovery that `source` offered `listener` in step `t`, or -1."""
        old, held, found = self.old, self.old.held, self.old.events.iteration
        if old.order == "synchronous":
            ids = held[t - 1, source]
        else:
            ids = held[t - (self.turns[t, source] >= self.turns[t, listener]), source]
            for late in np.flatnonzero(old.events.planted)[::-1]:  # put there only after its step
                ids[(ids == late) & (t == found[late])] = self.replaced(late)
        for particle, iteration, since in sorted(old.withheld, reverse=True):
            secret = held[min(iteration, old.iterations), particle]
            if secret >= 0 and found[secret] == iteration:
                ids[(ids == secret) & (listener != particle) & (t >= since)] = self.replaced(secret)
        ids[source < 0] = -1
        return ids

    def voices(
        self, t: np.ndarray, listener: np.ndarray, best: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """Give the move, source, discovery and share of each voice. `best` is each move's best."""
        move, source, weight = self.neighbors(t, listener)
        when, who = t[move], listener[move]
        ids = self.heard(when, who, source)
        audible = ids >= 0
        for particle, since in self.old.silenced:
            audible &= (source != particle) | (who == particle) | (when < since)
        if self.link_failure:
            keys = draws.key(self.seeds(t), "link", t)[move]
            ends = draws.counter(who), draws.counter(source)
            audible &= (who == source) | (failed(self.link_failure, *ends, keys) < LOST)
        move, source, ids, weight = move[audible], source[audible], ids[audible], weight[audible]
        if self.weighting == "equal":
            weight = np.ones(len(move))
        elif self.weighting == "fitness":
            with np.errstate(all="ignore"):
                weight = pull_weight(
                    WEIGHTINGS.index("fitness"),
                    1.0,
                    self.old.costs[ids],
                    self.old.costs[best[move]],
                )
        k = np.lexsort((source, move))
        k = k[weight[k] > 0]
        return move[k], source[k], ids[k], weight[k] / np.bincount(move[k], weight[k])[move[k]]

    def neighbors(self, t: np.ndarray, listener: np.ndarray) -> tuple[np.ndarray, ...]:
        """Give the move, source and weight of each edge into a mover on the graph of its step."""
        own = np.arange(len(t) if self.include_self else 0)
        parts = [(own, listener[own], np.ones(len(own)))]
        for graph, steps in self.old.graphs_during(int(t[0]), int(t[-1])):
            move = np.arange(*np.searchsorted(t, [steps.start, steps.stop]))
            indptr = np.searchsorted(graph.targets, np.arange(len(self.old.nodes) + 1))
            count = np.diff(indptr)[listener[move]]
            edge = spans(indptr[listener[move]], count)
            parts.append((move.repeat(count), graph.sources[edge], graph.weights[edge]))
        return tuple(map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def turns(self) -> np.ndarray:
        """When each particle had its turn in each step; row 0 is unused."""
        n, t = len(self.old.nodes), np.arange(self.old.iterations + 1)
        turns = np.tile(np.arange(n, dtype=self.old.informants.dtype), (len(t), 1))
        seeds = self.seeds(t)
        for seed in np.unique(seeds) if self.old.order == "shuffled" else ():
            these = t[seeds == seed]
            turns[these[:, None], shuffles(seed, these, n)[0]] = np.arange(n)
        return turns

    def replaced(self, discovery: int) -> int:
        """Give the personal best that a discovery replaced, or -1."""
        finder = self.old.events.particle
        return np.flatnonzero(finder[:discovery] == finder[discovery]).max(initial=-1)

    def seeds(self, t: np.ndarray) -> np.ndarray:
        """Give the seed that each step drew from."""
        seeds = np.full(len(t), self.old.seed, np.uint64)
        for seed, since in self.old.reseeded:
            seeds[t >= since] = seed
        return seeds
