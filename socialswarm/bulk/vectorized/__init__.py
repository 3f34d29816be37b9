"""The NumPy engine: each phase of a turn is a few operations on all the movers at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import draws
from ...swarm import VectorRule
from ...swarm.boundaries import inside
from ..base import Bulk
from .hearing import BLOCK, Hearing, Movers
from .moves import blend, move_vectors


class NumpyEngine(Bulk):
    """Steps all the trials of a batch side by side."""

    def prepare(self) -> None:
        # Once glibc has seen one large block freed, it stops handing our temporaries back to the
        # system after each step, which would nearly double a fresh process's time.
        np.empty(3_000_000)
        self._rows = np.arange(len(self.state.x))
        self._hearing: Hearing | None = None

    def begin(self, t: int, steps: int, allowance: np.ndarray | None) -> int:
        steps, n = super().begin(t, steps, allowance), self.space.n
        if self._hearing is None or self._hearing.edges is not self.edges:
            self._hearing = Hearing(self.swarm, self.space, self.state, self.edges)
        self._entries = self._rows + self._rows // n * ((steps - 1) * n)  # in the log, at step 0
        self._all_active = self.state.active.all()
        self._drawn: tuple[int, list[Any]] = 0, []
        self._guides: tuple[np.ndarray, np.ndarray] | None = None  # while no best changes
        return steps

    def ask(self) -> tuple[int, np.ndarray, np.ndarray]:
        state, space = self.state, self.space
        t, rows, keys, r = self._next_turn()
        at: Any = slice(len(rows)) if self.together else rows
        x, due = state.x[at], None
        if t > 0:
            movers = Movers(t, rows, at, keys, self._entries[at] + (t - self.log.first) * state.n)
            if len(space.rules) == 1 and self._all_active:
                moved, v = self._move(0, movers, r)
            else:
                moved, v, state.guide[at] = x.copy(), state.v[at].copy(), -1
                for role in range(len(space.rules)):
                    (these,) = ((state.role[at] == role) & state.active[at]).nonzero()
                    if len(these):
                        some = movers.some(these), [a[these] for a in r]
                        moved[these], v[these] = self._move(role, *some)
            moved, v = space.confine(moved, v)
            if space.binary:
                due = (moved != x).any(axis=1)
            elif space.boundary is None and not space.allows(moved):
                due = inside(moved, space.low, space.high).all(axis=1)
            if not self._all_active:
                due = state.active[at] if due is None else due & state.active[at]
            state.x[at], state.v[at], x = moved, v, moved
        if self.allowance is not None:
            due = np.ones(len(x), bool) if due is None else due
            wanted = due.reshape(len(self.allowance), -1).cumsum(axis=1)
            due = due & (wanted <= self.allowance[:, None]).ravel()
            self.allowance -= np.minimum(wanted[:, -1], self.allowance)
        self._asked = t, rows, at, x, due
        return (t, x, rows) if due is None else (t, x[due], rows[due])

    def tell(self, costs: np.ndarray) -> None:
        (t, rows, at, x, due), state, log = self._asked, self.state, self.log
        if due is not None:
            costs, told = np.full(len(x), np.nan), costs
            costs[due] = told
        entries = self._entries[at] + (t - log.first) * state.n
        log.costs[entries] = costs
        (better,) = (costs < state.standing.real[at]).nonzero()
        if self.tracing:
            guide = state.guide[at]
            log.informants[entries] = np.where(guide < 0, -1, guide % state.n)
            log.tags[entries], log.improved[entries[better]] = state.tags[guide], True
            same = better[(x[:, 0] == state.p[guide, 0])[better]]
            if len(same):  # which is rare on real vectors
                others = same[(guide[same] >= 0) & ((guide - rows)[same] % state.n != 0)]
                log.copied[entries[others]] = (x[others] == state.p[guide[others]]).all(axis=1)
        if state.slots:
            previous = state.offered(rows, 0)
            state.head[at] = (state.head[at] + 1) % state.slots
            state.copy(previous, state.offered(rows, 0))
        if len(better):
            improved, self._guides = rows[better], None
            state.remember(improved, x.take(better, 0), costs[better], t)
            if state.slots:
                state.offer(improved[state.secret[improved] != t])
        self.turn += 1

    def _next_turn(self) -> tuple[int, np.ndarray, dict[str, Any], Sequence[np.ndarray]]:
        """Give the step, the movers' rows, each trial's keys and the movers' draws."""
        first, turns = self._drawn
        if self.turn - first >= len(turns):
            first, turns = self._drawn = self.turn, self._draw_ahead()
        return turns[self.turn - first]

    def _draw_ahead(self) -> list[Any]:
        """Make a block of turns at once, which shares NumPy's overheads among them."""
        n, d, trials = self.space.n, self.space.d, len(self.trials)
        movers = trials * (n if self.together else 1)
        turns = np.arange(self.turn, min(self.last_turn, self.turn + 1 + BLOCK // (movers * d)))
        if self.together:
            steps, i = turns, np.broadcast_to(np.arange(n), (len(turns), trials, n))
        else:
            steps, place = np.divmod(turns, n)
            i = place[:, None] if self.order is None else self.order[:, steps, place].T
            i = np.broadcast_to(i, (len(turns), trials))[..., None]
        times = steps + self.log.first
        keys = draws.key(self.keys.T, times[:, None, None])  # turn, purpose, trial
        count = max(rule.draws for rule in self.space.rules) * (self.log.first > 0)
        r = draws.uniforms(draws.key(keys[:, 0, :, None], i).reshape(len(turns), -1), d, count)
        rows = (i + self._rows[::n, None]).reshape(len(turns), -1)
        return [
            (t, rows[k], dict(zip(self.purposes, keys[k], strict=True)), [a[k] for a in r])
            for k, t in enumerate(times.tolist())
        ]

    def _move(self, role: int, movers: Movers, r: Sequence[np.ndarray]) -> tuple[Any, Any]:
        """Hear, choose and move, for particles of one rule. Gives positions and velocities."""
        state, space, hearing, at = self.state, self.space, self._hearing, movers.at
        assert hearing is not None
        rule = space.rules[role]
        x, v, p, r = state.x[at], state.v[at], state.p[at], tuple(r[: rule.draws])
        log = self.log if len(self.log.voice_moves) else None
        if isinstance(rule, VectorRule):
            moved = move_vectors(rule, hearing, movers, self.memories[role], r, log)
            return space.restrain(x, *moved)
        if rule.hears_all:
            guide, g = blend(rule, hearing, movers, log)
        else:
            guide, g = self._guides or hearing.best(movers)
            if isinstance(at, slice) and not (self.swarm.effects or self.swarm.attention):
                self._guides = guide, g
            if log:
                (heard,) = (guide >= 0).nonzero()
                rows = guide[heard]
                log.add_voices(movers.entries[heard], rows % state.n, state.tags[rows], 1.0)
        state.guide[at] = guide
        return space.fly(rule, x, v, p, g, r, movers.t)
