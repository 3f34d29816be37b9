"""The hear phase for many listeners at once."""

from typing import Any, NamedTuple

import numpy as np

from ... import draws
from ...swarm import Swarm
from ...swarm.adjacency import spans
from ...swarm.links import LOST, candidate
from ...swarm.search_space import SearchSpace
from ..edges import Edges
from ..state import NO_BEST, State

BLOCK = 2**15  # numbers in an array that stays in the processor's cache


class Movers(NamedTuple):
    """The particles that move together."""

    t: int
    rows: np.ndarray
    at: Any  # the same rows, as a slice if they are all
    keys: dict[str, draws.Key]  # by purpose, of each trial in this step
    entries: np.ndarray  # their moves in the log

    def some(self, places: Any) -> "Movers":
        rows = self.rows[places]
        return Movers(self.t, rows, rows, self.keys, self.entries[places])


class News(NamedTuple):
    """What reaches some listeners, by listener and then source. Each has an entry for itself."""

    listener: np.ndarray  # a place among the movers
    source: np.ndarray  # a row
    edge: np.ndarray  # -1 for its own
    first: np.ndarray  # each listener's first entry
    row: np.ndarray  # of the best that it hears; -1 for none


class Hearing:
    """Finds what movers hear, for as long as the edges stay as they are."""

    def __init__(self, swarm: Swarm, space: SearchSpace, state: State, edges: Edges) -> None:
        self.swarm, self.space, self.state, self.edges = swarm, space, state, edges
        self._lists: dict[bytes, News] = {}
        self._blurs = any(effect.blur for effect in swarm.effects.values())

    def best(self, movers: Movers) -> tuple[np.ndarray, np.ndarray]:
        """Give the row of each mover's best news, or -1, and its position g."""
        rows, p = movers.rows, self.state.p
        if self.edges.complete:
            guide = self._leaders(rows)
        else:
            news = self.news(movers)
            chosen = self.choose(news)
            guide = np.full(len(rows), -1)
            guide[news.listener[chosen]] = news.row[chosen]
        g = p.take(guide if guide[guide.argmin()] >= 0 else np.where(guide < 0, rows, guide), 0)
        if self._blurs:
            g[news.listener[chosen]] = self.positions(movers, news, chosen)
        return guide, g

    def news(self, movers: Movers) -> News:
        """Give all that the movers hear."""
        news, state, swarm = self._plain(movers.rows), self.state, self.swarm
        if not (swarm.effects or state.slots or swarm.attention):
            return news
        (others,) = (news.edge >= 0).nonzero()
        source, listener = news.source[others], movers.rows[news.listener[others]]
        ends, age = (draws.counter(source % state.n), draws.counter(listener % state.n)), 0.0
        for effect, amounts in zip(swarm.effects.values(), self.edges.amounts, strict=True):
            if effect.age:
                keys = movers.keys[effect.purpose][listener // state.n]
                age = age + effect.age(amounts[news.edge[others]], *ends, keys)
        if state.slots:
            source = state.offered(source, np.minimum(age, state.slots - 1).astype(np.intp))
        row = news.row.copy()
        row[others] = np.where(age < LOST, source, -1)
        if swarm.attention:
            audible = others[state.standing.real[row[others]] < np.inf]
            row[audible[self._ignored(movers, news.listener[audible])]] = -1
        return news._replace(row=row)

    def choose(self, news: News) -> np.ndarray:
        """Give the entry of the best that each listener heard, if it heard any."""
        heard = self.state.standing[news.row]
        best = np.minimum.reduceat(heard, news.first)
        best[best.real == np.inf] = np.nan
        return (heard == best[news.listener]).nonzero()[0]

    def positions(self, movers: Movers, news: News, entries: np.ndarray) -> np.ndarray:
        """Give the positions of some entries, as they are heard."""
        q, n, space = self.state.p.take(news.row[entries], 0), self.state.n, self.space
        for effect, amounts in zip(self.swarm.effects.values(), self.edges.amounts, strict=True):
            if effect.blur:
                amount = np.append(amounts, 0.0)[news.edge[entries]]
                (hit,) = amount.nonzero()
                listener = movers.rows[news.listener[entries[hit]]]
                source = news.source[entries[hit]]
                keys = draws.key(
                    movers.keys[effect.purpose][listener // n], listener % n, source % n
                )
                width, r = None if space.binary else space.width, draws.uniforms(keys, space.d, 2)
                q[hit] = effect.blur(amount[hit, None], q[hit], width, r)
        return q

    def _leaders(self, rows: np.ndarray) -> np.ndarray:
        """On a complete graph, each mover's best news is its swarm's best or second best."""
        state = self.state
        standing, trial = state.standing[:-1].reshape(-1, state.n), rows // state.n
        firsts = np.arange(0, standing.size, state.n)
        top = standing.argmin(axis=1) + firsts
        guide = np.where(state.standing.real[top] < np.inf, top, -1)[trial]
        if not self.edges.include_self:
            rest = standing.copy()
            rest.flat[top] = NO_BEST
            second = rest.argmin(axis=1) + firsts
            second[rest.flat[second].real == np.inf] = -1
            guide = np.where(guide == rows, second[trial], guide)
        return guide

    def _plain(self, rows: np.ndarray) -> News:
        """Give what these rows would hear over perfect links."""
        if (news := self._lists.get(rows.tobytes())) is not None:
            return news
        edges, (trial, i) = self.edges, np.divmod(rows, self.state.n)
        start = edges.indptr[edges.graph[trial], i]
        count = edges.indptr[edges.graph[trial], i + 1] - start
        places, edge = np.arange(len(rows)), spans(start, count)
        listener = places.repeat(count)
        source = edges.sources[edge] + (rows - i)[listener]
        own = np.searchsorted(
            source + listener * len(self.state.x), rows + places * len(self.state.x)
        )
        listener, source = np.insert(listener, own, places), np.insert(source, own, rows)
        edge = np.insert(edge, own, -1)
        row = source if edges.include_self else np.where(edge < 0, -1, source)
        news = News(listener, source, edge, (count + 1).cumsum() - count - 1, row)
        if self.swarm.order == "shuffled" or len(self._lists) > 2 * self.state.n:
            self._lists.clear()
        self._lists[rows.tobytes()] = news
        return news

    def _ignored(self, movers: Movers, listener: np.ndarray) -> np.ndarray:
        """Tell which of the audible entries, with these listeners, attention passes over."""
        n, count = self.state.n, np.bincount(listener, minlength=len(movers.rows))
        attention, first = self.state.attention[movers.at], count.cumsum() - count
        taken = (count <= attention)[listener]
        keys = draws.key(movers.keys["attention"][movers.rows // n], movers.rows % n)
        for turn in range(attention[count > attention].max(initial=0)):
            (these,) = ((count > attention) & (turn < attention)).nonzero()
            choices = (count - attention)[these] + turn + 1
            pick = first[these] + candidate(keys[these], draws.counter(turn), choices).astype(
                np.intp
            )
            taken[np.where(taken[pick], first[these] + choices - 1, pick)] = True
        return ~taken
