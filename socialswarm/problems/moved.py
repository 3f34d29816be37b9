"""Shifts and rotations, which turn one function into a family of instances."""

# mypy: allow-untyped-defs
# (Numba types the loops.)

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import checks, draws
from ..arithmetic import clamp, normal
from .built_in import Formula, Target

# The rows of an instance's data. Row 0 belongs to the function that is moved.
SHIFT, CENTER, LOW, HIGH, ROTATION = range(1, 6)
FLIPS, ORDER = 1, 2  # for bit strings


@dataclass(frozen=True)
class Move(Formula):
    """The `inner` formula at another point, z. Without one, only `place` can be used."""

    inner: Any

    padded = True

    def place(self, x: np.ndarray, data: np.ndarray, which: Any) -> np.ndarray:
        """Give z for each row of `x` on instance `which` of `data`."""
        raise NotImplementedError

    def placing_loop(self, target: Target) -> Callable[..., Any]:
        """Give `place(x, data, z)`, the same for Numba to compile."""
        raise NotImplementedError

    def __call__(self, x: np.ndarray, data: np.ndarray, which: Any) -> np.ndarray:
        """Give the value of each row of `x` on instance `which` of `data`."""
        return self.inner(self.place(x, data, which), data, which)

    def loop(self, target: Target) -> Callable[..., Any]:
        """Give the same function as loops over one point."""
        place, inner = map(target.inline, (self.placing_loop(target), self.inner.loop(target)))

        def moved(x, data, work):
            place(x, data, work[0])
            return inner(work[0], data, work[1:])

        return moved

    def prepare(self) -> None:
        """Prepare the inner formula."""
        self.inner.prepare()


@dataclass(frozen=True)
class Affine(Move):
    """z = R(x - shift) + center, with each sum taken left to right."""

    rotated: bool
    walled: bool  # z is held to the bounds

    def place(self, x: np.ndarray, data: np.ndarray, which: Any) -> np.ndarray:
        """Give z for each row of `x` on instance `which` of `data`."""
        z = x - data[which, SHIFT]
        if self.rotated:
            shifted, z = z, np.zeros(x.shape)
            for k in range(x.shape[-1]):
                z += shifted[..., k, None] * data[which, ROTATION + k]
        z += data[which, CENTER]
        return clamp(z, data[which, LOW], data[which, HIGH]) if self.walled else z

    def placing_loop(self, target: Target) -> Callable[..., Any]:
        """Give `place(x, data, z)`, the same for Numba to compile."""
        d, width, restrict, span = target.d, target.width, target.restrict, target.span
        rotated, walled, fours = self.rotated, self.walled, d // 4 * 4

        def place(x, data, z):
            restrict()
            o = data[SHIFT]
            for j in range(span(x, width)):
                z[j] = 0.0 if rotated else x[j] - o[j]
            if rotated:
                for k in range(0, fours, 4):  # four rows at a time, to load and store z less often
                    s0, s1 = x[k] - o[k], x[k + 1] - o[k + 1]
                    s2, s3 = x[k + 2] - o[k + 2], x[k + 3] - o[k + 3]
                    r0, r1 = data[ROTATION + k], data[ROTATION + k + 1]
                    r2, r3 = data[ROTATION + k + 2], data[ROTATION + k + 3]
                    for j in range(span(x, width)):
                        z[j] = z[j] + s0 * r0[j] + s1 * r1[j] + s2 * r2[j] + s3 * r3[j]
                for k in range(fours, d):
                    s0, r0 = x[k] - o[k], data[ROTATION + k]
                    for j in range(span(x, width)):
                        z[j] += s0 * r0[j]
            for j in range(span(x, width)):
                placed = z[j] + data[CENTER, j]
                z[j] = clamp(placed, data[LOW, j], data[HIGH, j]) if walled else placed

        return place


@dataclass(frozen=True)
class Shuffle(Move):
    """z is the string x in another order, with some bits flipped."""

    def place(self, x: np.ndarray, data: np.ndarray, which: Any) -> np.ndarray:
        """Give z for each row of `x` on instance `which` of `data`."""
        order = np.broadcast_to(data[which, ORDER], x.shape).astype(np.intp)
        return np.abs(np.take_along_axis(x, order, -1) - data[which, FLIPS])

    def placing_loop(self, target: Target) -> Callable[..., Any]:
        """Give `place(x, data, z)`, the same for Numba to compile."""
        d = target.d

        def place(x, data, z):
            for j in range(d):
                z[j] = abs(x[np.intp(data[ORDER, j])] - data[FLIPS, j])

        return place


def affine_rows(
    shift: int | None, rotate: int | None, center: Any, start: np.ndarray, walls: np.ndarray
) -> np.ndarray:
    """Give the rows of an `Affine` from SHIFT on. `start` and `walls` are the rows low and high."""
    d, middle, reach = start.shape[1], (start[0] + start[1]) / 2, (start[1] - start[0]) / 2
    checks.fits(f"a problem of {d:,} dimensions", 64.0 * d * (1 if rotate is None else d))
    center = new_center = np.broadcast_to(center, d)
    if shift is not None:
        new_center = middle + 0.8 * reach * (2 * _uniforms(shift, d) - 1)
    rows = [new_center, center, *walls]
    if rotate is not None:
        # Each coordinate is measured in its own range, or a wide one would swamp a narrow one.
        ratios = np.divide(reach, reach[:, None], out=np.zeros((d, d)), where=reach[:, None] > 0)
        rows.extend(_rotation(d, rotate) * ratios)
    return np.array(rows)


def shuffle_rows(shift: int | None, rotate: int | None, bits: int) -> np.ndarray:
    """Give the rows FLIPS and ORDER of a `Shuffle`."""
    flips, order = np.zeros(bits), np.arange(bits)
    if shift is not None:
        flips = np.rint(_uniforms(shift, bits))
    if rotate is not None:
        (order,) = draws.permutations(draws.key(rotate, "rotate"), bits)
    return np.array([flips, order])


def _uniforms(shift: int, d: int) -> np.ndarray:
    return draws.uniforms(draws.key(shift, "shift"), d)[0][0]


def _rotation(d: int, seed: int) -> np.ndarray:
    """Draw an orthogonal matrix uniformly, by Gram-Schmidt: LAPACK's bits vary by machine."""
    rows = normal(*draws.uniforms(draws.key(seed, "rotate", np.arange(d)), d, 2))
    for k in range(d):
        rows[k] /= math.sqrt(math.fsum(rows[k] * rows[k]))
        rest = rows[k + 1 :]
        rest -= np.add.accumulate(rest * rows[k], axis=1)[:, -1:] * rows[k]
    return rows
