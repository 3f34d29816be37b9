"""The kernel's links: the effects that a swarm sets, chained, and links drawn at random."""

# mypy: allow-untyped-defs
# (Numba types these functions.)

from collections.abc import Callable
from typing import Any

from numpy import int64, uint64

from ...arithmetic import formula
from ...draws import halves, split
from ...swarm.links import EFFECTS
from ...swarm.rewiring import informed
from .jit import restrict
from .layout import span
from .rows import copy, outputs
from .spec import Spec


def ages_of(spec: Spec, inline: Callable[..., Any]) -> Any:
    """Give a function that adds up the ages that the effects give the news on one edge."""

    def add(earlier, age, k, purpose):
        def ages(amounts, keys, e, source, i):
            return earlier(amounts, keys, e, source, i) + age(
                amounts[k, e], source, i, keys[purpose]
            )

        return inline(ages)

    ages = inline(lambda amounts, keys, e, source, i: 0.0)
    for k, effect in enumerate(map(EFFECTS.__getitem__, spec.effects)):
        if effect.age:
            ages = add(ages, effect.age, k, spec.purposes.index(effect.purpose))
    return ages


def blurs_of(spec: Spec, inline: Callable[..., Any]) -> Any:
    """Give a function that blurs a row of p by each effect in turn, and gives where it now is."""
    width, binary = spec.width, spec.binary

    def add(earlier, blur, k, purpose):
        def blur_row(amount, scale, bits, heard):
            restrict()
            for j in range(span(heard, width)):
                if binary:
                    heard[j] = blur(amount, heard[j], None, halves(bits[j]))
                else:
                    heard[j] = blur(amount, heard[j], scale[j], halves(bits[j]))

        each = inline(blur_row)

        def blurs(amounts, room, e, source, i, p, row, spare, scale):
            row, heard = earlier(amounts, room, e, source, i, p, row, spare, scale), p[spare]
            if amounts[k, e] == 0:
                return row
            if row != spare:
                copy(p[row], heard, width)
            outputs(split(split(room.keys[purpose], i), source), room.bits, span(heard, width))
            each(amounts[k, e], scale, room.bits, heard)
            return spare

        return inline(blurs)

    blurs = inline(lambda amounts, room, e, source, i, p, row, spare, scale: row)
    for k, effect in enumerate(map(EFFECTS.__getitem__, spec.effects)):
        if effect.blur:
            blurs = add(blurs, effect.blur, k, spec.purposes.index(effect.purpose))
    return blurs


@formula
def draw_links(key, links, n, edges, graph):
    """Write the edges of `AdaptiveRandom` over a trial's. One may repeat, which changes nothing."""
    indptr, end = edges.indptr[graph], edges.indptr[graph, n]
    start = end - n * links
    indptr[:n] = 0
    for j in range(uint64(n)):  # the weights are not read, so they can hold the listeners
        for link in range(uint64(links)):
            i = informed(split(key, j), link, n)
            edges.weights[uint64(start) + j * uint64(links) + link] = i
            indptr[uint64(i)] += 1
    for i in range(uint64(n)):
        indptr[i] += start
        start = indptr[i]
    e = end - n * links
    for j in range(n):
        for _ in range(links):
            i = uint64(edges.weights[uint64(e)])
            indptr[i] -= 1

            edges.sources[uint64(indptr[i])] = (
                j if int64(i) != j else -1
            )  # a link to itself is none
            e += 1
