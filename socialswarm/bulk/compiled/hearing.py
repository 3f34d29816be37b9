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
from ...swarm.links import EFFECTS, LOST, candidate
from .jit import lowest_bit
from .links import ages_of, blurs_of
from .spec import Spec

ONE, SIX, LOW_SIX = uint64(1), uint64(6), uint64(63)  # a word of marks has 2⁶ bits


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
    ahead = (news.real < cost) | ((news.real == cost) & (found < stamp))
    return place if ahead else best, min(cost, news.real), found if ahead else stamp


def hearing(spec: Spec, inline: Callable[..., Any]) -> Any:
    """Give the functions that listen, with the spec's link effects compiled in."""
    age_of, blur = ages_of(spec, inline), blurs_of(spec, inline)
    attentive, keeps_offers, redraws = spec.attentive, spec.keeps_offers, spec.redraws
    aging = any(EFFECTS[name].age for name in spec.effects)
    blurring = any(EFFECTS[name].blur for name in spec.effects)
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
            room.heard[uint64(count)], room.heard_via[uint64(count)] = row, e
            count += state.standing[row].real < np.inf
        return count

    @inline
    def entry(state, edges, room, turn, i, k):
        """The row and the edge of the k-th that `audible` counted."""
        if turn.all_audible:
            indptr = edges.indptr[turn.graph]
            e = indptr[i] + int64(k)
            if indptr[i + ONE] - indptr[i] == state.n - 1:  # all others: spare the cache their list
                return turn.base + k + uint64(k >= i), e
            return turn.base + uint64(edges.sources[uint64(e)]), e
        return room.heard[k], room.heard_via[k]

    @inline
    def attend(state, room, turn, i, count):
        """Put in `room.picks` which of `count` audible edges i attends to. Give their number."""
        wanted = min(count, state.attention[turn.base + i]) if attentive else count
        key = split(room.keys[attention], i)
        for k in range(uint64(wanted if wanted == count else 0)):
            room.picks[k] = k
        for k in range(uint64(wanted if wanted < count else 0)):
            last = uint64(count - wanted) + k
            pick = uint64(int64(candidate(key, k, int64(last) + 1)))
            pick = last if room.marks[pick >> SIX] >> (pick & LOW_SIX) & ONE else pick
            room.marks[pick >> SIX] |= ONE << (pick & LOW_SIX)
            room.picks[k] = pick
        return wanted

    @inline
    def gather(state, edges, room, turn, i):
        """List all that i hears in `room`, in order of source. Give the count, and the best."""
        own, count = turn.base + i, audible(state, edges, room, turn, i)
        waiting = edges.include_self and state.standing[own].real < np.inf
        if turn.knows and turn.all_audible and waiting and count == state.n - 1:  # everyone
            for k in range(uint64(state.n)):
                room.heard[k], room.owners[k] = turn.base + k, k
                room.heard_via[k] = edges.indptr[turn.graph, i] + int64(k) - (k > i)
                room.costs[k] = state.standing[turn.base + k].real
            room.heard_via[i] = -1
            return state.n, room.known[i, 0] - int64(turn.base)
        wanted, w = attend(state, room, turn, i, count), uint64(0)
        for k in range(uint64(wanted)):
            pick = k
            if wanted < count:  # the marks give the picks in order
                w += uint64(room.marks[w] == 0)  # most often enough, and it needs no branch
                while not room.marks[w]:
                    w += ONE
                pick = (w << SIX) + lowest_bit(room.marks[w])
                room.marks[w] &= room.marks[w] - ONE
            room.heard[k], room.heard_via[k] = entry(state, edges, room, turn, i, pick)
        # From the back, make room for its own in its place. No branches: they would mispredict.
        best, cost, stamp, place = -1, np.inf, -1, uint64(wanted)
        for back in range(uint64(wanted)):
            k = uint64(wanted) - back - ONE
            row, via = room.heard[k], room.heard_via[k]
            source = edges.sources[uint64(via)] if keeps_offers else int64(row - turn.base)
            news = state.standing[row]
            later = waiting & (source > int64(i))
            place, k = k if later else place, k + uint64(later)
            room.heard[k], room.heard_via[k] = row, via
            room.owners[k], room.costs[k] = source, news.real
            best, cost, stamp = _better(int64(k), news, best, cost, stamp)
        if waiting:
            news = state.standing[own]
            room.heard[place], room.heard_via[place] = own, -1
            room.owners[place], room.costs[place] = i, news.real
            best, cost, stamp = _better(int64(place), news, best, cost, stamp)
        return wanted + waiting, best

    @inline
    def best(state, edges, room, turn, i):
        """The row of the best that i hears, or -1, and the edge that carried it."""
        if attentive:
            guide, via, cost, stamp = _own(state, edges, turn.base + i)
            count = audible(state, edges, room, turn, i)
            for k in range(uint64(attend(state, room, turn, i, count))):
                room.marks[room.picks[k] >> SIX] = 0
                row, e = entry(state, edges, room, turn, i, room.picks[k])
                chosen, cost, stamp = _better(int64(row), state.standing[row], guide, cost, stamp)
                guide, via = chosen, via if chosen == guide else e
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
        "best": best,
        "gather": gather,
        "scan": scan,
        "announce": announce,
        "position": position,
    }
    return SimpleNamespace(**parts, aging=aging, blurring=blurring)
