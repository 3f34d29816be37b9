"""Crossover and mutation as masks of 64-bit words, with the word as the first axis.

A mask does not depend on the strings, so those of many generations can be drawn at once. `keys`
has one entry for each generation of each trial, and a rate broadcasts against it.
"""

import math

import numpy as np

from .. import draws
from ..arithmetic import Real, log

CROSSOVERS = ("two-point", "one-point", "uniform")

_ONES = np.uint64(2**64 - 1)


def swaps(keys: draws.Key, couples: int, bits: int, rate: Real, kind: str) -> np.ndarray:
    """The bits that each couple exchanges: (words, *keys.shape, couples)."""
    keys = draws.key(keys[..., None], np.arange(couples))
    crossed = draws.uniforms(keys, 1)[0][..., 0] < np.expand_dims(rate, -1)
    keys, word = draws.key(keys, "cuts"), np.arange(-(-bits // 64)).reshape(-1, *[1] * keys.ndim)
    if kind == "uniform":
        return draws.key(keys, word) * crossed

    def from_bit(cut: np.ndarray) -> np.ndarray:
        return _ONES << (cut.astype(np.int64) - 64 * word).clip(0, 64).view(np.uint64)

    r1, r2 = (r[..., 0] for r in draws.uniforms(keys, 1, 2))
    if kind == "one-point":
        return from_bit(r1 * (bits - 1) + 1) * crossed
    return from_bit(r1 * bits * crossed) ^ from_bit(r2 * bits * crossed)


def flips(keys: draws.Key, strings: int, bits: int, rate: Real) -> np.ndarray:
    """The bits that flip in each string: (words, *keys.shape, strings).

    The gaps between flips are drawn, not each bit, so the cost follows the number of flips.
    """
    masks = np.zeros((-(-bits // 64), *keys.shape, strings), np.uint64)
    genes, expected = strings * bits, strings * bits * np.max(rate)
    if not expected:
        return masks
    size = math.ceil(expected + 4 * math.sqrt(expected)) + 2
    log_kept = np.expand_dims(log(np.maximum(1 - np.atleast_1d(rate), 1e-300)), -1)
    while True:
        gaps = np.floor(np.abs(log(draws.uniforms(keys, size)[0]) / log_kept))  # inf at rate 0
        places = ((gaps + 1).cumsum(axis=-1) - 1).reshape(keys.size, size)
        if places[:, -1].min() >= genes - 1:
            break
        size += size // 2
    inside = np.flatnonzero(places < genes)
    string, bit = np.divmod(places.take(inside).astype(np.int64), bits)
    where = ((bit >> 6) * keys.size + inside // size) * strings + string
    np.add.at(masks.reshape(-1), where, (1 << (bit & 63)).view(np.uint64))
    return masks
