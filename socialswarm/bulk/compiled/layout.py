"""Rows padded and aligned for vector instructions."""

import math
from typing import Any

import numpy as np

from ...arithmetic import formula

SHORT = 16


@formula
def span(row: Any, width: int) -> int:
    """The width, hidden from LLVM where it is short: it would unroll the loop, not vectorize it."""
    return min(len(row), SHORT) & -8 if 2 < width <= SHORT else width


def aligned(shape: tuple[int, ...], offset: int) -> np.ndarray:
    """Zeros that start `offset` bytes into a page. More follow: a chained term reads past a row."""
    size = math.prod(shape)
    block = np.zeros(size + 512)
    return block[(offset - block.ctypes.data) % 4096 // 8 :][:size].reshape(shape)


def padded(array: np.ndarray, offset: int, width: int) -> np.ndarray:
    """An aligned copy whose rows are filled up with zeros to `width`."""
    copy = aligned((*array.shape[:-1], width), offset)
    copy[..., : array.shape[-1]] = array
    return copy
