"""The NumPy engine. Row k * n + i of its flat arrays is particle i of live trial k."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .. import draws
from ..problems import Problem
from ..swarm import Swarm
from ..swarm.adjacency import spans
from ..swarm.boundaries import inside
from ..swarm.links import fitness_weight, link_holds
from .base import Bulk

BLOCK = 2**15  # numbers in an array that stays in the processor's cache


class Edges(NamedTuple):
    """All that some listeners hear, listener by listener."""

    listener: np.ndarray  # a position among the listeners
    source: np.ndarray  # a row; one more entry, for nobody, ends the array
    weight: np.ndarray
    first: np.ndarray  # each listener's first edge
    deaf: np.ndarray  # the listeners with no edges


# Particles that move together, all of them or one of each trial: the iteration, their rows, the
# same as a slice if they are all, and their draws.
Turn: TypeAlias = tuple[int, np.ndarray, Any, Sequence[np.ndarray]]


class NumpyEngine(Bulk):
    """Keeps each personal best's rank as one complex number, its standing.

    NumPy orders complex numbers by the real part, here the cost, and then by the imaginary part,
    here the iteration and the priority. So the best neighbor is a plain minimum.
    """

    per_trial = (*Bulk.per_trial, "x", "v", "p", "_seats")
    _edges: dict[int, Edges]  # by a turn's first row
    _heard: tuple[np.ndarray, np.ndarray] | None  # informants and g, until a best changes

    def __init__(
        self, swarms: Sequence[Swarm], problems: Sequence[Problem], seeds: np.ndarray, trace: bool
    ) -> None:
        super().__init__(swarms, problems, seeds, trace)
        # Once glibc has seen one large block freed, it stops handing our temporaries back to the
        # system after each step, which would nearly double a fresh process's time.
        np.empty(3_000_000)
        self.x, self.v = map(np.ascontiguousarray, self.space.start(self.seeds))
        self.p = self.x.copy()
        size = self.priority.size
        self._seats = self.priority + self.space.n * np.arange(len(seeds))[:, None]
        self._period, self._nobody = size + 1, complex(np.inf, size)
        self._complete = self.swarm.everyone_hears_the_best
        self._steady = self.swarm.order == "synchronous" and not self.swarm.link_failure
        self._standing = np.full(size + 1, self._nobody)  # row -1 is nobody's
        self._top = np.full((len(seeds), 2), self._nobody)  # each swarm's two best
        self._index()

    def run(
        self, t: int, turns: np.ndarray | None, steps: int, allowance: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        n, size = self.space.n, len(self._rows)
        costs = np.empty((steps, size))
        informants = np.full((steps if self.tracing else 0, size), -1)
        for turn in self.schedule(t, turns, steps):
            now, rows, at, _ = turn
            x, due, informant = self.move(turn)
            if allowance is not None:
                due = np.ones(len(x), bool) if due is None else due
                wanted = due.reshape(len(allowance), -1).cumsum(axis=1)
                due = due & (wanted <= allowance[:, None]).ravel()
                allowance -= np.minimum(wanted[:, -1], allowance)
            if due is None:
                found = self.objective.costs(x, rows, n, now)
            else:
                found = np.full(len(x), np.nan)
                if due.any():
                    found[due] = self.objective.costs(x[due], rows[due], n, now)
            self.remember(turn, x, found)
            costs[now - t, at] = found
            if self.tracing:
                informants[now - t, at] = informant
        informants = np.where(informants < 0, -1, informants % n)
        shape = (-1, len(self.seeds), n)
        return costs.reshape(shape).swapaxes(0, 1), informants.reshape(shape).swapaxes(0, 1)

    def schedule(self, t: int, turns: np.ndarray | None, steps: int) -> Iterator[Turn]:
        """The turns of some steps, with their draws, which are made a block at a time."""
        n, d = self.space.n, self.space.d
        together = t == 0 or self.swarm.order == "synchronous"
        if together:
            rows = np.broadcast_to(self._rows, (steps, len(self._rows)))
        else:
            order = np.tile(np.arange(n), steps) if turns is None else turns.reshape(-1, steps * n)
            rows = (self._rows[::n, None] + order).T
        times = t + np.arange(len(rows)) // (1 if together else n)
        keys = draws.key(draws.key(self.seeds, "move"), times[:, None])[..., None]
        keys = draws.key(keys, rows.reshape(len(rows), len(self.seeds), -1) % n).reshape(rows.shape)
        block, count = max(1, BLOCK // (rows.shape[1] * d)), self.space.rule.draws if t else 0
        at = repeat(slice(None)) if together else iter(rows)
        for start in range(0, len(rows), block):
            span = slice(start, start + block)
            r = zip(*draws.uniforms(keys[span], d, count), strict=True) if count else repeat(())
            yield from zip(times[span].tolist(), rows[span], at, r, strict=False)

    def move(self, turn: Turn) -> tuple[np.ndarray, np.ndarray | None, Any]:
        """Give the new positions, which of them to evaluate (None for all), and the informants."""
        t, rows, at, r = turn
        space, rule = self.space, self.space.rule
        x, v, p = self._x[at], self._v[at], self._p[at]
        if t == 0:
            return x, None, -1
        informant, g = self._heard or self._listen(t, rows, x)
        v = space.limit(rule.velocity(x, v, p, g, r, t))
        moved, v = space.confine(rule.position(x, v, p, g, r, t), v)
        due = None
        if rule.binary:
            due = (moved != x).any(axis=1)
        elif space.boundary is None and not space.allows(moved):
            due = inside(moved, space.low, space.high).all(axis=1)
        self._x[at], self._v[at] = moved, v
        return moved, due, informant

    def remember(self, turn: Turn, x: np.ndarray, costs: np.ndarray) -> None:
        """Keep each position that is strictly better than its particle's best."""
        t, rows, at, _ = turn
        (better,) = (costs < self._cost[at]).nonzero()
        if len(better):
            improved = better if isinstance(at, slice) else rows[better]
            self._p[improved] = x.take(better, 0)
            self._cost[improved] = costs[better]
            self._stamp[improved] = self._seat[improved] + float(t * self._period)
            self._heard = None
            if self._complete:
                self._update_top(rows, at)

    def leader(self) -> tuple[float, np.ndarray]:
        """The lowest cost in the batch, and where it was found."""
        best = self._standing.min(keepdims=True)
        (row,) = self._row(best)
        return float(best.real[0]), self._p[row].copy() if row >= 0 else self._p[0] * np.nan

    def keep(self, trials: np.ndarray) -> None:
        standing = self._standing[:-1].reshape(-1, self.space.n)[trials]
        self._standing, self._top = np.append(standing, self._nobody), self._top[trials]
        super().keep(trials)
        self._index()

    def stack_edges(self) -> None:
        super().stack_edges()
        self._edges, self._heard = {}, None

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._index()  # pickle turns views into copies

    def _index(self) -> None:
        d = self.space.d
        self._x, self._v, self._p = (a.reshape(-1, d) for a in (self.x, self.v, self.p))
        self._cost, self._stamp = self._standing.real[:-1], self._standing.imag[:-1]
        self._seat, self._rows = self._seats.ravel().astype(float), np.arange(self._seats.size)
        self._occupant = np.full(self._period, -1)
        self._occupant[self._seats.ravel()] = self._rows
        self._edges, self._heard = {}, None

    def _row(self, standing: np.ndarray) -> np.ndarray:
        """Whose standing each is; -1 for nobody's."""
        return self._occupant[standing.imag.astype(np.intp) % self._period]

    def _listen(self, t: int, rows: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each mover's informant, as a row, and its g."""
        if self._complete:
            each = len(rows) // len(self._top)
            informant = self._row(self._top[:, 0]).repeat(each)
            if not self.swarm.include_self:
                informant = np.where(
                    informant == rows, self._row(self._top[:, 1]).repeat(each), informant
                )
        else:
            edges = self._edges_of(rows)
            heard = self._standing[edges.source]
            if self.swarm.link_failure:
                heard[:-1][~self._holds(t, rows, edges)] = self._nobody
            best = np.minimum.reduceat(heard, edges.first)
            if len(edges.deaf):
                best[edges.deaf] = self._nobody
            informant = self._row(best)
            if self.space.rule.hears_all:
                return informant, self._blend(t, rows, x, edges, heard.real[:-1], best.real)
        all_hear = informant[informant.argmin()] >= 0
        guide = informant if all_hear else np.where(informant < 0, rows, informant)
        chosen = informant, self._p.take(guide, 0)
        self._heard = chosen if self._steady else None
        return chosen

    def _update_top(self, rows: np.ndarray, at: Any) -> None:
        """Follow each swarm's two best in O(1) a particle. The second matters only without self."""
        moved = self._standing[:-1][at].reshape(len(self._top), -1)
        if moved.shape[1] < self.space.n:
            kept = np.where(self._row(self._top) == rows[:, None], self._nobody, self._top)
            moved = np.concatenate([kept, moved], axis=1)
        if self.swarm.include_self or self.space.n == 1:
            self._top[:, 0] = moved.min(axis=1)
        else:
            self._top = np.partition(moved, 1, axis=1)[:, :2]

    def _edges_of(self, rows: np.ndarray) -> Edges:
        name = int(rows[0])  # in a fixed order, the first row tells which turn this is
        if name not in self._edges or self.swarm.order == "shuffled":
            trial, i = np.divmod(rows, self.space.n)
            start = self.indptr[self.graph[trial], i]
            count = self.indptr[self.graph[trial], i + 1] - start
            first = count.cumsum() - count
            listener = np.arange(len(i)).repeat(count)
            e = spans(start, count)
            source = np.append(self.sources[e] + (rows - i)[listener], -1)
            deaf = np.flatnonzero(count == 0)
            self._edges[name] = Edges(listener, source, self.weights[e], first, deaf)
        return self._edges[name]

    def _holds(self, t: int, rows: np.ndarray, edges: Edges) -> np.ndarray:
        trial, i = np.divmod(rows[edges.listener], self.space.n)
        ends = draws.counter(i), draws.counter(edges.source[:-1] % self.space.n)
        keys = draws.key(self.seeds, "link", t)[trial]
        return link_holds(keys, *ends, self.swarm.link_failure)

    def _blend(
        self,
        t: int,
        rows: np.ndarray,
        x: np.ndarray,
        edges: Edges,
        costs: np.ndarray,
        best: np.ndarray,
    ) -> np.ndarray:
        """The position plus the weighted mean of every pull, added up in order of source."""
        rule, n, d = self.space.rule, self.space.n, self.space.d
        live, alone = costs < np.inf, np.flatnonzero(best == np.inf)
        listener = np.append(edges.listener[live], alone)
        source = np.append(edges.source[:-1][live], rows[alone])
        weight = np.ones(len(source))
        if rule.weighting == "edge":
            weight[: live.sum()] = edges.weight[live]
        elif rule.weighting == "fitness":
            weight = fitness_weight(self._cost[source], best[listener])
        keys = draws.key(draws.key(self.seeds, "pull", t)[rows // n], rows % n)
        pull, block = np.zeros(x.size), max(1, BLOCK // d)
        for e in (slice(k, k + block) for k in range(0, len(source), block)):
            (r,) = draws.uniforms(draws.key(keys[listener[e]], source[e] % n), d)
            pulls = weight[e, None] * rule.pull(x[listener[e]], self._p[source[e]], r)
            np.add.at(pull, (listener[e, None] * d + np.arange(d)).ravel(), pulls.ravel())
        return x + pull.reshape(x.shape) / np.bincount(listener, weight)[:, None]
