"""The kernel's draws for attention: which of its audible edges a particle hears, in order.

Both functions follow Floyd's method, as `links.candidate` says. One sorts a few picks of many
particles at once, in vector instructions. The other takes linear time for any number of picks.
"""

# mypy: allow-untyped-defs
# (Numba types these functions.)

from typing import NamedTuple

import numpy as np
from numpy import int32, int64, uint64

from ...arithmetic import formula
from ...draws import split
from ...swarm.links import candidate
from .jit import either, lowest_bit, restrict

FEW = 16
ONE, SIX, LOW_SIX = uint64(1), uint64(6), uint64(63)  # a word of marks has 2⁶ bits


class Picks(NamedTuple):
    """Room for the draws of a swarm of n. A pick is a place among a particle's audible edges."""

    picks: np.ndarray  # n for `pick_any`; then `pick_few` has n for each turn of the draw
    keys: np.ndarray
    spares: np.ndarray  # how many edges each particle passes over
    marks: np.ndarray  # a bit for each pick; zeros between uses

    @classmethod
    def of(cls, n: int) -> "Picks":
        picks, marks = np.empty((1 + FEW) * n, int32), np.zeros(n // 64 + 1, uint64)
        return cls(picks, np.empty(n, uint64), np.empty(n, int32), marks)


@formula
def pick_few(key, attention, indptr, start, end, room):
    """Draw for the particles from `start` to before `end`. It gives each at most FEW picks."""
    keys, spares, n = room.keys, room.spares, uint64(len(room.keys))
    most = 0
    for i in range(start, end):
        count = indptr[i + ONE] - indptr[i]
        wanted = min(count, attention[i])
        keys[i], spares[i] = split(key, i), count - wanted
        most = max(most, wanted if wanted <= FEW else 0)
    for k in range(uint64(most)):
        new, turn = room.picks[(k + ONE) * n :], int32(k)
        for i in range(start, end):
            last = int32(spares[i] + turn)
            drawn = int32(candidate(keys[i], k, int32(last + 1)))
            new[i] = drawn if turn < attention[i] else last
        for j in range(k):
            _insert(room.picks[(j + ONE) * n :], new, spares, turn, start, end)


@formula
def _insert(old, new, spares, turn, start, end):
    """Leave the lower pick in `old`. A new one that is taken gives way to the last choice."""
    restrict()
    for i in range(start, end):
        pick = int32(spares[i] + turn) if new[i] == old[i] else new[i]
        old[i], new[i] = min(old[i], pick), max(old[i], pick)


@formula
def pick_any(key, wanted, count, room):
    """Draw `wanted` of one particle's `count` edges."""
    picks, marks = room.picks, room.marks
    if wanted == count:
        for k in range(uint64(count)):
            picks[k] = k
        return
    for k in range(uint64(wanted)):
        last = uint64(count - wanted) + k
        pick = uint64(int64(candidate(key, k, int64(last) + 1)))
        pick = either(marks[pick >> SIX] >> (pick & LOW_SIX) & ONE != 0, last, pick)
        marks[pick >> SIX] |= ONE << (pick & LOW_SIX)
    w = uint64(0)
    for k in range(uint64(wanted)):
        while not marks[w]:
            w += ONE
        picks[k] = (w << SIX) + lowest_bit(marks[w])
        marks[w] &= marks[w] - ONE
