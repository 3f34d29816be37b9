"""Random numbers as a pure function of (seed, purpose, iteration, particle, coordinate).

The generator is SplitMix64 (Steele, Lea and Flood 2014), used by counter: `split(key, i)` is
output i of the stream that `key` seeds, and serves in turn as the key of the next level.
"""

import hashlib
import secrets
from typing import Any, TypeAlias

import numpy as np

from .arithmetic import Real, formula
from .checks import whole

Key: TypeAlias = Any  # a uint64 inside Numba, an array of them elsewhere

SEED_BITS = 49  # derived seeds have at most 15 digits, so floats and spreadsheets keep them

GAMMA = np.uint64(0x9E3779B97F4A7C15)  # the state's step from one output to the next
_MIX_1, _MIX_2 = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_27, _30, _31, _32 = (np.uint64(bits) for bits in (27, 30, 31, 32))
_LOW_HALF = np.uint64(2**32 - 1)
_TWO_20 = np.float64(2.0**20).view(np.uint64)  # floats from here up are 2⁻³² apart
SECOND_PAIR = np.uint64(2**32)  # added to a coordinate for its third and fourth uniform


@formula
def mix(z: Key) -> Key:
    """SplitMix64's output for the state `z`. An array is changed in place."""
    z ^= z >> _30
    z *= _MIX_1
    z ^= z >> _27
    z *= _MIX_2
    z ^= z >> _31
    return z


@formula
def split(key: Key, i: Key) -> Key:
    """Output `i` of SplitMix64 seeded with `key`."""
    return mix(key + (i * GAMMA + GAMMA))


@formula
def _unit(half: Key) -> Real:
    """32 bits as the float (half + ½) / 2³², which is never 0 or 1."""
    half |= _TWO_20
    u = np.uint64(half).view(np.float64)
    u -= 2.0**20 - 2.0**-33
    return u


@formula
def halves(z: Key) -> tuple[Real, Real]:
    """One output as two uniforms in (0, 1)."""
    return _unit(z >> _32), _unit(z & _LOW_HALF)


def counter(value: Any) -> Key:
    """Whole numbers, or a name's hash, as an array of uint64."""
    if isinstance(value, str):
        value = int.from_bytes(hashlib.blake2b(value.encode(), digest_size=8).digest())
    return np.atleast_1d(np.asarray(value, dtype=np.uint64))


def key(seed: Any, *path: Any) -> Key:
    """The key at `path` below `seed`. Names, numbers and arrays that broadcast may be mixed."""
    result = counter(seed)
    for step in path:
        result = split(result, counter(step))
    return result


def uniforms(keys: Key, size: int, count: int = 1) -> tuple[Real, ...]:
    """`count` arrays (at most 4) of shape `keys.shape + (size,)`, uniform in (0, 1)."""
    drawn: tuple[Real, ...] = ()
    for first in (0, int(SECOND_PAIR))[: (count + 1) // 2]:
        drawn += halves(split(keys[..., None], np.arange(first, first + size, dtype=np.uint64)))
    return drawn[:count]


def permutations(keys: Key, size: int) -> np.ndarray:
    """A random order of `range(size)` for each key."""
    return np.argsort(split(keys[..., None], np.arange(size, dtype=np.uint64)))


def derive(seed: Any, *path: Any) -> np.ndarray:
    """Seeds of their own for the things at `path` below `seed`."""
    return (key(seed, *path) >> np.uint64(64 - SEED_BITS)).astype(np.int64)


def seed_or_new(seed: int | None) -> int:
    """`seed`, checked, or a new one from the system's entropy."""
    return secrets.randbits(SEED_BITS) if seed is None else whole("seed", seed, 0, 2**64 - 1)
