"""The kernel's loops over coordinates that move one particle by a rule."""

# mypy: allow-untyped-defs
# (Numba types these functions.)

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import uint64

from ...arithmetic import clamp, formula
from ...draws import GAMMA, halves, mix, split
from ...problems.problem import FAR
from ...swarm.boundaries import clip, inside
from ...swarm.links import fitness_weight, link_holds
from .jit import restrict
from .layout import span
from .spec import Spec


@formula
def outputs(key, bits, count):
    """Fill `bits` with `split(key, j)`. In a loop of its own, which runs faster than one fused."""
    for j in range(count):
        key += GAMMA
        bits[j] = mix(key)


def mover(spec: Spec, inline: Callable[..., Any]) -> Any:
    velocity, position, draws = spec.rule.velocity, spec.rule.position, spec.rule.draws
    binary, limited, bounded = spec.rule.binary, spec.limited, spec.bounded
    boundary, d, width = spec.boundary or clip, spec.d, spec.width
    confined = spec.boundary is not None

    @inline
    def uniforms(bits, j):
        return (halves(bits[j]) + halves(bits[width + j]))[:draws]

    def move(rule, x, v, p, g, bits, t, low, high, vmax):
        """Move one particle. Tell whether its new position is to be evaluated."""
        restrict()
        usual = 0  # coordinates that are within bounds; or bits that stay as they were
        if binary:  # two short loops overlap better than one long one
            for j in range(span(x, width)):
                v[j] = velocity(rule, x[j], v[j], p[j], g[j], uniforms(bits, j), t)
        for j in range(span(x, width)):
            r, speed = uniforms(bits, j), v[j]
            if not binary:
                speed = velocity(rule, x[j], speed, p[j], g[j], r, t)
            if limited:
                speed = clamp(speed, -vmax[j], vmax[j])
            there = position(rule, x[j], speed, p[j], g[j], r, t)
            if binary:
                usual += (there == x[j]) | (j >= d)
            else:
                usual += inside(there, low[j], high[j]) if bounded else np.abs(there) <= FAR
            x[j], v[j] = there, speed
        if usual == width:
            return not binary
        if confined:
            for j in range(span(x, width)):
                stays = inside(x[j], low[j], high[j])
                there, speed = boundary(x[j], v[j], low[j], high[j])
                x[j], v[j] = x[j] if stays else there, v[j] if stays else speed
        elif not binary:
            for j in range(d):  # since it may be only the padding that has strayed
                if not inside(x[j], low[j], high[j]):
                    return False
        return True

    return inline(move)


def blender(spec: Spec, inline: Callable[..., Any]) -> Any:
    pull, width = spec.rule.pull, spec.width
    by_edge, by_fitness = spec.weighting == "edge", spec.weighting == "fitness"

    def blend(rule, i, x, p, cost, informant, heard, key, bits, g):
        """Fill g with the position plus the weighted mean of every pull."""
        restrict()
        edges, sources, weights, link_key, failure = heard
        alone, total = informant < 0, 0.0
        for j in range(span(x, width)):
            g[j] = 0.0
        for e in range(edges[i], edges[i] + 1 if alone else edges[i + uint64(1)]):
            source, weight = i, 1.0
            if not alone:
                source = uint64(sources[e])
                if cost[source] == np.inf:
                    continue
                if failure > 0 and not link_holds(link_key, i, source, failure):
                    continue
                if by_edge:
                    weight = weights[e]
                if by_fitness:
                    weight = fitness_weight(cost[source], cost[informant])
            q = p[source]
            outputs(split(key, source), bits, span(x, width))
            for j in range(span(x, width)):
                g[j] += weight * pull(rule, x[j], q[j], halves(bits[j])[0])
            total += weight
        for j in range(span(x, width)):
            g[j] = x[j] + g[j] / total

    return inline(blend)
