"""The kernel's loops over coordinates that evaluate one point."""

# mypy: allow-untyped-defs
# (Numba types these functions.)

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import uint64

from ...arithmetic import formula
from ...problems.built_in import Terms
from ...problems.multimodal import least_distance, nearest_peak
from .jit import restrict
from .spec import Spec, span


@formula
def copy(source, target, count):
    restrict()
    for j in range(count):
        target[j] = source[j]


@formula
def in_lanes(terms, count, product):
    """The sum, or product, in the order that `Terms` states."""
    s0 = s1 = s2 = s3 = neutral = 1.0 if product else 0.0
    for j in range(0, count, 4):
        t0, t1 = terms[j], terms[j + 1] if j + 1 < count else neutral
        t2 = terms[j + 2] if j + 2 < count else neutral
        t3 = terms[j + 3] if j + 3 < count else neutral
        if product:
            s0, s1, s2, s3 = s0 * t0, s1 * t1, s2 * t2, s3 * t3
        else:
            s0, s1, s2, s3 = s0 + t0, s1 + t1, s2 + t2, s3 + t3
    return s0 * s1 * s2 * s3 if product else s0 + s1 + s2 + s3


@formula
def pack(x, count):
    """Up to 64 bits as one word. The float 1.0 has bit 61 set."""
    word = uint64(0)
    for j in range(count):
        word |= (np.float64(x[j]).view(uint64) >> uint64(61)) << uint64(j)
    return word


def evaluator(spec: Spec, inline: Callable[..., Any]) -> Any:
    """z, a and b are spare rows, a little over the width; `integers` is as long as data's rows."""
    objective, d, width, rows = spec.objective, spec.d, spec.width, spec.rows

    def users(x, data, z, a, b, integers):
        point = z[:d]  # a copy, which the function may change
        copy(x, point, d)
        return np.float64(objective(point))

    def users_bits(x, data, z, a, b, integers):
        for j in range(d):
            integers[j] = np.int64(x[j])
        return np.float64(objective(integers))

    def peaks(x, data, z, a, b, integers):
        restrict()
        words = z.view(np.uint64)
        for w in range(rows):
            words[w] = pack(x[64 * w :], min(64, d - 64 * w))
        return (d - least_distance(words, data, integers)) / d

    if not isinstance(objective, Terms):
        return inline(
            peaks if objective is nearest_peak else users_bits if spec.rule.binary else users
        )
    term, value, product, chained, optimum = objective

    def terms(x, data, z, a, b, integers):
        restrict()
        c = data[0]
        if rows == 2:
            for j in range(span(x, width)):
                z[j] = (x[j] - data[1, j]) + optimum
        elif rows > 2:
            for j in range(span(x, width)):
                z[j] = 0.0
            for k in range(d):
                shifted, turn = x[k] - data[1, k], data[2 + k]
                for j in range(span(x, width)):
                    z[j] += shifted * turn[j]
            for j in range(span(x, width)):
                z[j] += optimum
        else:
            z = x
        for j in range(span(x, width)):
            a[j], b[j] = term(z[j], z[j + chained], c[j])
        count = d - chained
        return value(in_lanes(a, count, False), in_lanes(b, count, product), d)

    return inline(terms)
