"""Keeps voices in a few bytes each: a run can have one for every edge in every step."""

from typing import Any, NamedTuple

import numpy as np

from .recording import PackedVoices


class Voices(NamedTuple):
    """The bests that guided some moves, by move and then source. A move's shares add up to 1."""

    move: np.ndarray  # a position among those moves
    source: np.ndarray
    tag: np.ndarray
    share: np.ndarray


def index_type(highest: int) -> np.dtype:
    """Give the smallest signed type that holds the numbers up to `highest`."""
    return np.min_scalar_type(-highest - 1)


def narrowed(tags: Any) -> np.ndarray:
    """Give tags in the smallest type that holds them."""
    tags = np.asarray(tags)
    return tags.astype(index_type(int(tags.max(initial=0))), copy=False)


def pack(voices: Voices, informants: np.ndarray) -> PackedVoices:
    """Pack the voices of the steps that have these informants."""
    move, source, tag, share = map(np.asarray, voices)
    start = np.zeros(informants.size + 1, np.intp)
    np.bincount(move.astype(np.intp, copy=False), minlength=informants.size).cumsum(out=start[1:])
    equal = ((share[1:] == share[:-1]) | (move[1:] != move[:-1])).all()
    shares = None if equal else share.astype(float)
    return PackedVoices(start, source.astype(informants.dtype), narrowed(tag), shares)


def joined(parts: list[PackedVoices]) -> PackedVoices:
    """Join the voices of consecutive runs of steps."""
    starts, sources, tags, shares = zip(*parts, strict=True)
    offsets = np.cumsum([0, *map(len, sources)])
    start = [start[:-1] + offset for start, offset in zip(starts, offsets, strict=False)]
    share = None
    if any(share is not None for share in shares):
        share = np.concatenate([part.of(slice(0, len(part.start) - 1)).shares for part in parts])
    return PackedVoices(
        np.concatenate([*start, offsets[-1:]]), np.concatenate(sources), np.concatenate(tags), share
    )
