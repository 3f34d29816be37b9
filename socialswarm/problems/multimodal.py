"""The multimodal problem generator of Kennedy and Spears (1998)."""

from typing import Any

import numpy as np

from .. import draws
from ..checks import fits, whole
from .built_in import BuiltIn
from .problem import Problem


def peaks(bits: int, peaks: int, seed: int | None = None) -> Problem:
    """P-peaks: the share of its L bits that a string has in common with the nearest peak.

    The P peaks are random strings. Fitness is maximized, and the criterion is the optimum, 1.

    >>> peaks(1, 20, seed=1)([0])
    1.0
    """
    bits, peaks, seed = whole("bits", bits), whole("peaks", peaks), draws.seed_or_new(seed)
    fits(f"{peaks:,} peaks of {bits:,} bits", 32.0 * bits * peaks)
    strings = draws.uniforms(draws.key(seed, "peaks", np.arange(peaks)), bits)[0] < 0.5
    data = np.ascontiguousarray(pack(strings).T)
    return Problem(
        BuiltIn(nearest_peak, data, "peaks", {"bits": bits, "peaks": peaks, "seed": seed}),
        bits=bits,
        criterion=1.0,
        vectorized=True,
        maximize=True,
        name=f"peaks-L{bits}-P{peaks}-seed{seed}",
    )


def pack(strings: np.ndarray) -> np.ndarray:
    """Bit strings as 64-bit words, first bit lowest."""
    bits = strings.shape[-1]
    padded = np.zeros((*strings.shape[:-1], -(-bits // 64) * 64), dtype=bool)
    padded[..., :bits] = strings
    return np.packbits(padded, axis=-1, bitorder="little").view("<u8")


def nearest_peak(x: np.ndarray, data: np.ndarray, which: Any) -> np.ndarray:
    """The fitness of each row of `x` on instance `which` of `data`: (instances, words, peaks)."""
    words, bits = pack(x), x.shape[-1]
    hamming = np.zeros((*x.shape[:-1], data.shape[2]), dtype=np.min_scalar_type(bits))
    for w in range(data.shape[1]):
        hamming += np.bitwise_count(words[..., w, None] ^ data[which, w])
    return (bits - hamming.min(axis=-1)) / bits
