"""Bit strings packed into 64-bit words."""

import numpy as np

from ..arithmetic import formula


def pack(strings: np.ndarray) -> np.ndarray:
    """Pack bit strings into 64-bit words, first bit lowest."""
    *shape, bits = strings.shape
    words = -(-bits // 64)
    padded = np.zeros((*shape, 64 * words), dtype=bool)
    padded[..., :bits] = strings
    return np.packbits(padded, bitorder="little").view("<u8").reshape(*shape, words)


def unpack(words: np.ndarray, bits: int) -> np.ndarray:
    """Give the strings that `pack` made these words of."""
    padded = np.unpackbits(np.ascontiguousarray(words, "<u8").view(np.uint8), bitorder="little")
    return padded.view(bool).reshape(*words.shape[:-1], 64 * words.shape[-1])[..., :bits]


@formula
def pack_word(x: np.ndarray, count: int) -> np.uint64:
    """Pack up to 64 floats into one word, as a loop for Numba. The float 1.0 has bit 61 set."""
    word = np.uint64(0)
    for j in range(count):
        word |= (np.float64(x[j]).view(np.uint64) >> np.uint64(61)) << np.uint64(j)
    return word
