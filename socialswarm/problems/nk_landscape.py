"""Kauffman's NK landscapes.

No table is stored. A bit's contribution is a hash of its own key and of the bits that it depends
on, so a landscape takes a few words a bit whatever K is. Contributions are 32-bit whole numbers,
whose sum is exact in any order.
"""

# mypy: allow-untyped-defs
# (Numba types the loops.)

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy import uint64

from .. import checks, draws
from ..arithmetic import Real, formula
from ..draws import GAMMA, mix
from .bit_strings import pack
from .built_in import BuiltIn, Formula, Target
from .problem import Problem

SCALED = 24  # the most bits for which every string is tried, to find the optimum
FEW = 12  # so few bits that trying every string does not repay loading Numba
RECENT = 12  # a kernel keeps 2¹² values
KEYS, SCALE, LINKS = range(3)  # the rows of an instance's data
_PURPOSES = np.array([draws.counter("partners"), draws.counter("contributions")])
_32 = uint64(32)


def nk(
    bits: int, k: int, seed: int | None = None, *, power: int = 8, partners: str = "others"
) -> Problem:
    """Make an NK landscape: a function of bit strings that grows more rugged with `k`.

    Each bit contributes a uniform random number that depends on itself and on `k` partners. The
    sum is divided by the largest sum of any string and raised to `power`, so the optimum is 1.

    Above 24 bits the largest sum is not known. The value is then the mean contribution raised to
    `power`, the problem has no `optimum` or `criterion`, and its name ends in "unscaled".

    Parameters
    ----------
    bits : int
        N, the length of the strings.
    k : int
        The number of partners of each bit. With 0 there is a single peak.
    seed : int, optional
        Fixes the landscape. By default one is drawn, and shown in the problem's name.
    power : int
        From 1 to 64. A high power leaves most strings worth little.
    partners : {"others", "all"}
        Where a bit's partners are drawn from. With "all" it may be one of its own partners, which
        makes the landscape a little smoother.

    Returns
    -------
    Problem
        To be maximized.

    References
    ----------
    Kauffman and Weinberger (1989), Journal of Theoretical Biology 141, 211-245.
    Lazer and Friedman (2007), Administrative Science Quarterly 52, 667-694.

    Examples
    --------
    >>> landscape = nk(2, 1, seed=1)
    >>> max(landscape(x) for x in ([0, 0], [0, 1], [1, 0], [1, 1]))
    1.0
    """
    bits, seed = checks.whole("bits", bits), draws.seed_or_new(seed)
    others = checks.choice("partners", partners, ("others", "all")) == "others"
    k, power = checks.whole("k", k, 0, bits - others), checks.whole("power", power, 1, 64)
    checks.fits(f"{bits:,} bits with {k:,} partners each", 48.0 * bits * (k + 3))

    own = np.arange(bits)
    for_partners, keys = draws.key(seed, _PURPOSES, own)
    chosen = _choose(k, bits - others, for_partners)
    links = np.vstack([own, chosen + (others & (chosen >= own))]).astype(uint64)
    if bits <= 64:
        links = np.bitwise_or.reduce(uint64(1) << links, keepdims=True)
    scaled = bits <= SCALED
    optimum = 1.0 if scaled else None
    scale = _largest_sum(keys, links[0]) if scaled else bits << 32
    data = np.vstack([keys, np.full(bits, scale, uint64), links])

    arguments = {"bits": bits, "k": k, "seed": seed, "power": power, "partners": partners}
    name = f"nk-N{bits}-K{k}" + f"-power{power}" * (power != 8) + "-all" * (not others)
    return Problem(
        BuiltIn(NK(power), data, "nk", arguments, optimum, maximize=True),
        bits=bits,
        criterion=optimum,
        vectorized=True,
        maximize=True,
        name=f"{name}-seed{seed}" + "-unscaled" * (not scaled),
    )


def _choose(k: int, among: int, keys: draws.Key) -> np.ndarray:
    """Draw a column of `k` distinct numbers below `among` for each key, by Floyd's method."""
    chosen = (draws.uniforms(keys, k)[0].T * np.c_[among - k + 1 : among + 1]).astype(np.int64)
    for step, row in enumerate(chosen):
        row[(chosen[:step] == row).any(axis=0)] = among - k + step
    return chosen


@dataclass(frozen=True)
class NK(Formula):
    """An instance's data has a column for each bit, and the rows KEYS, SCALE and LINKS.

    Up to 64 bits, LINKS is one row of masks. Above, it is K + 1 rows of indices.
    """

    power: int

    padded = True  # a key and a mask of 0 contribute 0

    def __call__(self, x: np.ndarray, data: np.ndarray, which: Any) -> np.ndarray:
        """Give the value of each row of `x` on instance `which` of `data`."""
        keys = data[which, KEYS]
        if x.shape[-1] <= 64:
            parts = _contribution(keys, pack(x) & data[which, LINKS])
        else:
            setting = np.zeros(x.shape, uint64)
            for row in range(LINKS, data.shape[1]):
                partner = np.broadcast_to(data[which, row], x.shape).astype(np.intp)
                setting = _extended(setting, np.take_along_axis(x, partner, -1).astype(uint64))
            parts = _contribution(keys, setting)
        return _raised(parts.sum(axis=-1) / data[which, SCALE, 0], self.power)

    def loop(self, target: Target) -> Callable[..., Any]:
        """Give the same function as loops over one string."""
        d, width, rows, power = target.d, target.width, target.rows, self.power
        span, word = target.span, target.word

        def short(x, data, work):
            # A group tries the same few strings again and again, so `work` keeps recent values.
            bits, landscape = word(x, 0), np.float64(data.ctypes.data)
            slot, keys, masks = bits * GAMMA >> uint64(64 - RECENT), data[KEYS], data[LINKS]
            if np.float64(work[0, slot]).view(uint64) != bits or work[1, slot] != landscape:
                total = uint64(0)
                for i in range(span(x, width)):
                    total += _contribution(keys[i], bits & masks[i])
                work[0, slot], work[1, slot] = uint64(bits).view(np.float64), landscape
                work[2, slot] = _raised(np.int64(total) / np.int64(data[SCALE, 0]), power)
            return work[2, slot]

        def long(x, data, work):
            total = uint64(0)
            for i in range(d):
                setting = uint64(0)
                for row in range(LINKS, rows):
                    setting = _extended(setting, uint64(x[data[row, i]] != 0))
                total += _contribution(data[KEYS, i], setting)
            return _raised(total / data[SCALE, 0], power)

        return short if d <= 64 else long

    def spare(self, data: np.ndarray) -> int:
        """Give the room for recent values."""
        return 2**RECENT


@formula
def _contribution(key: draws.Key, setting: draws.Key) -> draws.Key:
    return mix(key + setting * GAMMA) >> _32


@formula
def _extended(setting: draws.Key, bit: draws.Key) -> draws.Key:
    """Hash one more bit into `setting`. A shift would lose all but the last 64."""
    return mix(setting + GAMMA + bit)


@formula
def _raised(x: Real, power: int) -> Real:
    """Raise by squaring: `**` rounds differently in NumPy and Numba."""
    result = 1.0
    while power:
        if power & 1:
            result = result * x
        x, power = x * x, power >> 1
    return result


def _largest_sum(keys: np.ndarray, masks: np.ndarray) -> int:
    """Try every string."""
    if len(keys) > FEW:
        return _compiled_search()(keys, masks)
    strings = np.arange(2 ** len(keys), dtype=uint64)[:, None]
    return int(_contribution(keys, strings & masks).sum(axis=1).max())


@cache
def _compiled_search() -> Callable[..., int]:
    import numba

    mixed = numba.njit(mix)

    def search(keys, masks):
        # A row holds the strings that differ in the low 7 bits alone. A contribution is the same in
        # rows that differ in bits which it ignores, so it is hashed once in each block of 256 rows.
        parts, sums = np.empty((len(keys), 256, 128), np.uint32), np.empty(128, uint64)
        largest = uint64(0)
        for row in range(2 ** (len(keys) - 7)):
            place, high, sums[:] = uint64(row % 256), uint64(row << 7), 0
            for i in range(len(keys)):
                key, mask = keys[i], masks[i]
                first_alike = place & (mask >> uint64(7))
                part = parts[i, first_alike]
                if first_alike == place:
                    for low in range(len(sums)):
                        part[low] = mixed(key + ((high | uint64(low)) & mask) * GAMMA) >> _32
                for low in range(len(sums)):
                    sums[low] += part[low]
            for low in range(len(sums)):
                largest = max(largest, sums[low])
        return largest

    return numba.njit(nogil=True)(search)
