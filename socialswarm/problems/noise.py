"""The random generators that a noisy objective is given, a new one for each evaluation."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import PCG64, Generator, SeedSequence
from numpy.random.bit_generator import ISpawnableSeedSequence

from .. import draws


class _Words(ISpawnableSeedSequence):
    """Four words that are already well mixed. `SeedSequence` would take far longer to mix them."""

    def __init__(self, words: np.ndarray) -> None:
        self.words = words
        self.sequence: SeedSequence | None = None

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> np.ndarray:
        if n_words == 4 and dtype is np.uint64:  # what PCG64 asks for
            return self.words
        return SeedSequence(self.words).generate_state(n_words, dtype)

    def spawn(self, n_children: int) -> list[Any]:
        self.sequence = self.sequence or SeedSequence(self.words)
        return self.sequence.spawn(n_children)


def generators(keys: Any, count: int) -> Iterator[Generator]:
    """Give a generator for each of `count` keys. Without keys, the system's entropy seeds them."""
    if keys is None:
        keys = draws.key(draws.seed_or_new(None), np.arange(count))
    words = draws.key(draws.counter(keys).reshape(count, 1), np.arange(4))
    return (Generator(PCG64(_Words(row))) for row in words)  # type: ignore[arg-type]
