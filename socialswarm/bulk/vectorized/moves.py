"""Moves that use many bests, for many particles at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import draws
from ...swarm.rules import Heard, Me, Rule, VectorRule
from ...swarm.rules.base import WEIGHTINGS, pull_weight
from ...swarm.rules.vector import UNUSED
from ..log import Log
from .hearing import BLOCK, Hearing, Movers


def blend(rule: Rule, hearing: Hearing, movers: Movers, log: Log | None) -> tuple[Any, Any]:
    """Give the row of each mover's best news, and its position plus the weighted mean pull."""
    state, d, news = hearing.state, hearing.space.d, hearing.news(movers)
    x, costs, chosen = state.x[movers.at], state.standing.real, hearing.choose(news)
    guide = np.full(len(x), -1)
    guide[news.listener[chosen]] = news.row[chosen]
    alone = (news.edge < 0) & (guide < 0)[news.listener]  # then its own best pulls
    (entries,) = ((costs[news.row] < np.inf) | alone).nonzero()
    news = news._replace(row=np.where(alone, news.source, news.row))
    listener = news.listener[entries]
    source = news.source[entries] % state.n
    row = news.row[entries]
    edge = np.append(hearing.edges.weights, 1.0)[news.edge[entries]]
    how = WEIGHTINGS.index(rule.weighting)
    weight = pull_weight(how, edge, costs[row], costs[guide][listener]) * np.ones(len(row))

    keys = draws.key(movers.keys["pull"][movers.rows // state.n], movers.rows % state.n)
    pull, block = np.zeros(x.size), max(1, BLOCK // d)
    for e in (slice(k, k + block) for k in range(0, len(entries), block)):  # in order of source
        (r,) = draws.uniforms(draws.key(keys[listener[e]], source[e]), d)
        q = hearing.positions(movers, news, entries[e])
        pulls = weight[e, None] * rule.pull(x[listener[e]], q, r)
        np.add.at(pull, (listener[e, None] * d + np.arange(d)).ravel(), pulls.ravel())
    if log:
        (e,) = (~alone[entries] & (weight > 0)).nonzero()
        log.add_voices(movers.entries[listener[e]], source[e], state.tags[row[e]], weight[e])
    return guide, x + pull.reshape(x.shape) / np.bincount(listener, weight)[:, None]


def move_vectors(
    rule: VectorRule, hearing: Hearing, movers: Movers, memory: Any, r: Sequence[Any], log: Any
) -> tuple[np.ndarray, np.ndarray]:
    """Give the new positions and velocities under a second-level rule."""
    most = int(np.diff(hearing.edges.indptr).max()) + 1 if rule.hears_all else 1
    block = max(1, 16 * BLOCK // (most * max(most, hearing.space.d)))
    if len(movers.rows) <= block:
        return _move_block(rule, hearing, movers, memory, r, log)
    parts = (
        _move_block(rule, hearing, movers.some(at), memory, tuple(a[at] for a in r), log)
        for at in (slice(k, k + block) for k in range(0, len(movers.rows), block))
    )
    x, v = zip(*parts, strict=True)
    return np.concatenate(x), np.concatenate(v)


def _move_block(
    rule: VectorRule, hearing: Hearing, movers: Movers, memory: Any, r: Sequence[Any], log: Any
) -> tuple[np.ndarray, np.ndarray]:
    state, at, own, every = hearing.state, movers.at, movers.rows, np.arange(len(movers.rows))
    rows, positions = _lists(rule, hearing, movers)
    standing, mine, n = state.standing[rows], state.standing[own, None], state.n
    best = np.where(rows[:, 0] < 0, -1, standing.argmin(axis=1))
    alone, owners = (best < 0)[:, None], np.where(rows < 0, -1, rows % n)
    heard = Heard(positions, _frozen(standing.real), _frozen(owners), best[:, None])
    me = Me(
        x=_frozen(state.x[at]),
        v=_frozen(state.v[at]),
        p=_frozen(state.p[at]),
        g=_frozen(np.where(alone, state.p[at], positions[every, best])),
        coordinates=_frozen(np.arange(float(hearing.space.d))),
        cost=mine.real,
        found=(mine.imag // n).astype(np.intp),
        own_informant=alone | (rows[every, best] == own)[:, None],
        place=(own % n)[:, None],
        size=n,
        state=memory[at],
    )
    keys = draws.key(movers.keys["particle"][own // n], own % n)
    u = draws.uniforms(keys, 1, rule.particle_draws)
    x, v, used = rule.move_all(me, heard, tuple(map(_frozen, r)), u, movers.t)
    memory[at] = me.state

    # Each place in `used` names a row; -1 is the particle's own best, if it has one.
    rows = np.column_stack([rows, np.where(mine.real[:, 0] < np.inf, own, -1)])
    mover, _ = (named := used != UNUSED).nonzero()
    row = rows[mover, used[named]]
    mover, row = mover[row >= 0], row[row >= 0]
    _, one, counts = np.unique(mover * n + row % n, return_index=True, return_counts=True)
    mover, row = mover[one], row[one]
    main = np.lexsort((-counts, mover))[np.diff(mover, prepend=-1) > 0]
    state.guide[at] = -1
    state.guide[own[mover[main]]] = row[main]
    if log:
        log.add_voices(movers.entries[mover], row % n, state.tags[row], counts)
    return x, v


def _lists(rule: Rule, hearing: Hearing, movers: Movers) -> tuple[np.ndarray, np.ndarray]:
    """Give the rows that each mover hears, padded with -1, and their positions as heard."""
    if not rule.hears_all:
        guide, g = hearing.best(movers)
        return guide[:, None], _frozen(g[:, None])
    news = hearing.news(movers)
    (entries,) = (hearing.state.standing.real[news.row] < np.inf).nonzero()
    listener = news.listener[entries]
    place = np.arange(len(entries)) - np.searchsorted(listener, listener)
    rows = np.full((len(movers.rows), place.max(initial=0) + 1), -1)
    positions = np.zeros((*rows.shape, hearing.space.d))
    rows[listener, place] = news.row[entries]
    positions[listener, place] = hearing.positions(movers, news, entries)
    return rows, _frozen(positions)


def _frozen(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view
