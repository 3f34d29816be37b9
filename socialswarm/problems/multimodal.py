"""The multimodal problem generator of Kennedy and Spears (1998)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from .. import draws
from ..arithmetic import formula
from ..checks import fits, whole
from .bit_strings import pack
from .built_in import BuiltIn, Formula, Target
from .problem import Problem

# Comparisons of two words that take NumPy a millisecond. Searches that make such calls soon repay
# the second that it takes to load Numba and compile. Both ways count the same whole numbers.
LARGE = 2**20

_TWOS, _FOURS, _EIGHTS, _BYTES = (np.uint64((2**64 - 1) // k) for k in (3, 5, 17, 255))


def peaks(bits: int, peaks: int, seed: int | None = None) -> Problem:
    """Make a P-peaks problem: the share of a string's bits that agree with the nearest peak.

    Parameters
    ----------
    bits : int
        L, the length of the strings.
    peaks : int
        P, the number of peaks, which are random strings.
    seed : int, optional
        Fixes the peaks. By default one is drawn, and shown in the problem's name.

    Returns
    -------
    Problem
        To be maximized. Its criterion is the optimum, 1.

    References
    ----------
    Kennedy and Spears (1998), Matching algorithms to problems.

    Examples
    --------
    >>> peaks(1, 20, seed=1)([0])
    1.0
    """
    bits, peaks, seed = whole("bits", bits), whole("peaks", peaks), draws.seed_or_new(seed)
    fits(f"{peaks:,} peaks of {bits:,} bits", 32.0 * bits * peaks)
    strings = draws.uniforms(draws.key(seed, "peaks", np.arange(peaks)), bits)[0] < 0.5
    data = np.ascontiguousarray(pack(strings).T)
    arguments = {"bits": bits, "peaks": peaks, "seed": seed}
    return Problem(
        BuiltIn(NearestPeak(), data, "peaks", arguments, optimum=1.0, maximize=True),
        bits=bits,
        criterion=1.0,
        vectorized=True,
        maximize=True,
        name=f"peaks-L{bits}-P{peaks}-seed{seed}",
    )


@dataclass(frozen=True)
class NearestPeak(Formula):
    """An instance's data holds its peaks, packed, as (words, peaks)."""

    def __call__(self, x: np.ndarray, data: np.ndarray, which: Any) -> np.ndarray:
        """Give the fitness of each row of `x` on instance `which` of `data`."""
        words, bits = pack(x), x.shape[-1]
        if words.size * data.shape[2] >= LARGE:
            rows, instances = words.reshape(-1, data.shape[1]), np.full(x.shape[:-1], which).ravel()
            return (bits - _compiled()(rows, data, instances).reshape(x.shape[:-1])) / bits
        hamming = np.zeros((*x.shape[:-1], data.shape[2]), dtype=np.min_scalar_type(bits))
        for w in range(data.shape[1]):
            hamming += np.bitwise_count(words[..., w, None] ^ data[:, w].take(which, axis=0))
        return (bits - hamming.min(axis=-1)) / bits

    def loop(self, target: Target) -> Callable[..., Any]:
        """Give the same function as loops over one string."""
        d, rows, restrict, word = target.d, target.rows, target.restrict, target.word

        @target.inline
        def fitness(x: Any, data: Any, words: Any, hamming: Any) -> float:
            restrict()
            for w in range(rows):
                words[w] = word(x, w)
            return (d - least_distance(words, data, hamming)) / d

        return lambda x, data, work: fitness(
            x, data, work[0].view(np.uint64), work[1][: data.shape[1]].view(np.int64)
        )

    def spare(self, data: np.ndarray) -> int:
        """Ask for room for the distance to each peak."""
        return data.shape[1]


@formula
def least_distance(words: np.ndarray, peaks: np.ndarray, hamming: np.ndarray) -> int:
    """Find one string's distance to its nearest peak, for Numba. `hamming` is spare room."""
    for k in range(len(hamming)):
        hamming[k] = 0
    for w in range(len(peaks)):
        word, peak_words = words[w], peaks[w]
        for k in range(len(hamming)):
            z = word ^ peak_words[k]  # the usual sideways sum, which LLVM knows as popcount
            z -= (z >> np.uint64(1)) & _TWOS
            z = (z & _FOURS) + ((z >> np.uint64(2)) & _FOURS)
            z = (z + (z >> np.uint64(4))) & _EIGHTS
            hamming[k] += np.int64((z * _BYTES) >> np.uint64(56))
    least = hamming[0]
    for k in range(len(hamming)):
        least = min(least, hamming[k])
    return least


@cache
def _compiled() -> Callable[..., np.ndarray]:
    import numba

    one = numba.njit(least_distance)

    def each(words: np.ndarray, data: np.ndarray, which: np.ndarray) -> np.ndarray:
        least, hamming = np.empty(len(words), np.int64), np.empty(data.shape[2], np.int64)
        for i in range(len(words)):
            least[i] = one(words[i], data[which[i]], hamming)
        return least

    return numba.njit(nogil=True)(each)
