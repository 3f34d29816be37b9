"""The kernel's hear phase: loops over one particle's edges."""

# mypy: allow-untyped-defs
# (Numba types these functions.)

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy import int64, uint64

from ...arithmetic import formula
from ...draws import split
from ...swarm.links import EFFECTS, LOST
from .attention import FEW, ONE, pick_any, pick_few
from .jit import either
from .links import ages_of, blurs_of
from .spec import Spec


@formula
def precedes(a, b):
    """Whether standing a is ahead of b. Without branches, which would mispredict."""
    return (a.real < b.real) | ((a.real == b.real) & (a.imag < b.imag))


@formula
def _own(state, edges, own):
    """The row, edge, cost and stamp to beat before any other is heard: its own best's, or none."""
    news = state.standing[own]
    if edges.include_self and news.real < np.inf:
        return int64(own), -1, news.real, np.float64(news.imag).view(np.int64)
    return -1, -1, np.inf, -1


@formula
def _better(place, news, best, cost, stamp):
    """The place, cost and stamp of the better of some news and the best so far."""
    found = np.float64(news.imag).view(np.int64)  # orders as the float does
    ahead = (news.real < cost) | ((news.real <= cost) & (found < stamp))
    return either(ahead, place, best), min(cost, news.real), either(ahead, found, stamp)


def hearing(spec: Spec, inline: Callable[..., Any]) -> Any:
    """Give the functions that listen, with the spec's link effects compiled in."""
    age_of, blur = ages_of(spec, inline), blurs_of(spec, inline)
    attentive, keeps_offers, redraws = spec.attentive, spec.keeps_offers, spec.redraws
    aging = any(EFFECTS[name].age for name in spec.effects)
    blurring = any(EFFECTS[name].blur for name in spec.effects)
    blends = any(rule.hears_all and rule.particle_draws is None for rule in spec.rules)
    edges_matter = blurring or keeps_offers or blends  # otherwise the lists leave them out
    attention = spec.purposes.index("attention") if attentive else 0

    @inline
    def offer(state, edges, room, turn, i, e):
        """The row of the best that edge e carries. It may be nobody's."""
        source, nobody = uint64(edges.sources[e]), uint64(len(state.standing) - 1)
        row = turn.base + source
        age = age_of(edges.amounts, room.keys, e, source, i) if aging else 0.0
        if keeps_offers:
            slot = state.head[row] - int64(min(age, state.slots - 1.0))
            row += uint64((1 + slot + (slot < 0) * state.slots) * len(state.x))
        return nobody if age == LOST or (redraws and edges.sources[e] < 0) else row

    @inline
    def scan(state, edges, room, turn, i, with_links):
        """The best news on all of i's edges, and the edge; over perfect links, if so asked."""
        guide, via, cost, stamp = _own(state, edges, turn.base + i)
        indptr = edges.indptr[turn.graph]
        for e in range(uint64(indptr[i]), uint64(indptr[i + ONE])):
            row = turn.base + uint64(edges.sources[e])
            if with_links:
                row = offer(state, edges, room, turn, i, e)
            chosen, cost, stamp = _better(int64(row), state.standing[row], guide, cost, stamp)
            guide, via = chosen, via if chosen == guide else int64(e)
        return guide, via

    @inline
    def audible(state, edges, room, turn, i):
        """Count the edges that carry a best to i. Lists them in `room`, unless all are sure to."""
        indptr = edges.indptr[turn.graph]
        start, end, count = uint64(indptr[i]), uint64(indptr[i + ONE]), 0
        if turn.all_audible:
            return int64(end - start)
        for e in range(start, end):
            row = offer(state, edges, room, turn, i, e)
            room.audible[uint64(count)], room.audible_via[uint64(count)] = row, e
            count += state.standing[row].real < np.inf
        return count

    @inline
    def owner(edges, turn, row, via):
        return edges.sources[via] if keeps_offers and via >= 0 else int64(row - turn.base)

    @inline
    def foresee(state, edges, room, turn, start, end):
        """Draw for the attention of some particles together, if their edges are known."""
        if attentive and turn.all_audible:
            wanted, indptr = state.attention[turn.base :], edges.indptr[turn.graph]
            pick_few(room.keys[attention], wanted, indptr, start, end, room.attention)

    @inline
    def attend(state, edges, room, turn, i, count):
        """Leave in `room.audible` those of its `count` edges that i hears.

        Gives their number, and how many come from particles before i.
        """
        wanted = min(count, state.attention[turn.base + i]) if attentive else count
        first, picks, step = uint64(edges.indptr[turn.graph, i]), room.attention.picks, ONE
        if attentive and turn.all_audible and wanted <= FEW:
            picks, step = picks[uint64(state.n) + i :], uint64(state.n)
        elif attentive:
            pick_any(split(room.keys[attention], i), wanted, count, room.attention)
        earlier = uint64(0)
        for k in range(uint64(wanted)):
            pick = uint64(picks[k * step]) if attentive else k
            if not turn.all_audible:
                row, via = room.audible[pick], room.audible_via[pick]
            elif count == state.n - 1:  # all others: spare the cache their list
                row, via = turn.base + pick + uint64(pick >= i), int64(first + pick)
            else:
                row, via = turn.base + uint64(edges.sources[first + pick]), int64(first + pick)
            room.audible[k] = row
            if edges_matter:
                room.audible_via[k] = via
            earlier += uint64(owner(edges, turn, row, via) < int64(i))
        return uint64(wanted), earlier

    @inline
    def gather(state, edges, room, turn, i):
        """List all that i hears in `room`, in order of source. Give the count, and the best."""
        own, count = turn.base + i, audible(state, edges, room, turn, i)
        with_own = edges.include_self and state.standing[own].real < np.inf
        if turn.knows and turn.all_audible and with_own and count == state.n - 1:  # everyone
            for k in range(uint64(state.n)):
                room.heard[k], room.owners[k] = turn.base + k, k
                room.heard_via[k] = edges.indptr[turn.graph, i] + int64(k) - (k > i)
                room.costs[k] = state.standing[turn.base + k].real
            room.heard_via[i] = -1
            return state.n, room.known[i, 0] - int64(turn.base)
        others, earlier = attend(state, edges, room, turn, i, count)
        place = earlier if with_own else others
        room.audible[others], room.audible_via[others] = own, -1
        best, cost, stamp = -1, np.inf, -1
        for k in range(others + uint64(with_own)):
            at = either(k == place, others, k - uint64(k > place))
            row, via = room.audible[at], room.audible_via[at]
            source, news = owner(edges, turn, row, via), state.standing[row]
            room.heard[k], room.owners[k], room.costs[k] = row, source, news.real
            if edges_matter:
                room.heard_via[k] = via
            best, cost, stamp = _better(int64(k), news, best, cost, stamp)
        return int64(others) + with_own, best

    @inline
    def best(state, edges, room, turn, i):
        """The row of the best that i hears, or -1, and the edge that carried it."""
        if attentive:
            guide, via, cost, stamp = _own(state, edges, turn.base + i)
            count = audible(state, edges, room, turn, i)
            for k in range(attend(state, edges, room, turn, i, count)[0]):
                row = room.audible[k]
                chosen, cost, stamp = _better(int64(row), state.standing[row], guide, cost, stamp)
                if edges_matter:
                    via = either(chosen == guide, via, room.audible_via[k])
                guide = chosen
            return guide, via
        if not (keeps_offers or redraws):  # most links hold, so ask only the best one's
            guide, via = room.known[i, 0], room.known[i, 1]
            if not turn.knows:
                guide, via = scan(state, edges, room, turn, i, False)
            if (
                not aging
                or via < 0
                or int64(offer(state, edges, room, turn, i, uint64(via))) == guide
            ):
                return guide, via
        return scan(state, edges, room, turn, i, True)

    @inline
    def announce(state, edges, room, turn, j):
        """Bring `room.known` up to date with j's new best, which is quicker than a new scan."""
        own, out = turn.base + j, edges.out_indptr[turn.graph]
        news, known = state.standing[own], room.known
        for k in range(uint64(out[j]), uint64(out[j + ONE])):
            e, i = edges.out[k, 0], uint64(edges.out[k, 1])
            ahead = precedes(news, state.standing[known[i, 0]])
            known[i, 0] = int64(own) if ahead else known[i, 0]
            known[i, 1] = e if ahead else known[i, 1]
        if edges.include_self:
            ahead = precedes(news, state.standing[known[j, 0]])
            known[j, 0] = int64(own) if ahead else known[j, 0]
            known[j, 1] = -1 if ahead else known[j, 1]

    @inline
    def position(state, edges, rules, room, i, row, via):
        """The row of `state.p` that has this best as i hears it: nobody's row serves to blur it."""
        if blurring and via >= 0:
            source, spare = uint64(edges.sources[via]), uint64(len(state.p) - 1)
            return blur(edges.amounts, room, via, source, i, state.p, row, spare, rules.width)
        return row

    parts = {
        "foresee": foresee,
        "best": best,
        "gather": gather,
        "scan": scan,
        "announce": announce,
        "position": position,
    }
    return SimpleNamespace(**parts, aging=aging, blurring=blurring)
