"""Bit strings packed into 64-bit words."""

import numpy as np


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
