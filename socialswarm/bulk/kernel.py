"""The compiled loops. `build` joins one rule, boundary and objective into one function.

Rows are padded to a width fixed at compile time, so that loops over coordinates become whole
vector instructions. Whatever lands in the padding is never read into a result.
"""

# mypy: allow-untyped-defs
# (Numba types the inner functions.)

from collections import namedtuple
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from ..arithmetic import clamp, formula
from ..draws import GAMMA, SECOND_PAIR, halves, mix, split
from ..problems.built_in import Terms
from ..problems.multimodal import nearest_peak
from ..problems.problem import FAR
from ..swarm.boundaries import Boundary, clip, inside
from ..swarm.hearing import fitness_weight, link_holds
from .jit import popcount, restrict


class Spec(NamedTuple):
    """All that is fixed at compile time."""

    rule: Any  # the class
    settings: tuple[tuple[str, Any], ...]  # the rule's, by name and Numba type
    weighting: str
    limited: bool  # whether there is a Vmax
    bounded: bool
    boundary: Boundary | None
    objective: Any  # a built-in formula, or the user's Numba function
    rows: int  # of a built-in's data
    d: int

    @property
    def width(self) -> int:
        return self.d if self.d < 3 else -(-self.d // 4) * 4


def build(spec: Spec, inline: Callable[..., Any]) -> Any:
    """The kernel. It advances every trial of a batch by as many steps as `costs` has room for."""
    move, blend, evaluate = _move(spec, inline), _blend(spec, inline), _evaluate(spec, inline)
    Settings = namedtuple("Settings", [name for name, _ in spec.settings])  # type: ignore[misc]
    hears_all, draws, width = spec.rule.hears_all, spec.rule.draws, spec.width

    def kernel(t0, state, links, limits, goal, settings, costs, informants):
        xs, vs, ps, best_costs, stamps, priority, keys, allowance, turns, together, scratch = state
        guide, better = scratch[0], scratch[1]
        graph, indptr, sources, weights, failure, complete, include_self = links
        data, instance, sign, work, integers, bits = goal
        z, a, b, blended = work[0], work[1], work[2], work[3]
        low, high, vmax = limits[0], limits[1], limits[2]
        rule = Settings(*settings)
        trials, steps, n = costs.shape
        group = n if together else 1  # how many listen before any of them remembers
        for k in range(trials):
            x, v, p, cost, stamp = xs[k], vs[k], ps[k], best_costs[k], stamps[k]
            edges, constants, left = indptr[graph[k]], data[instance[k]], allowance[k]
            first = second = -1  # the swarm's two best
            for i in range(n if complete else 0):
                if precedes(i, first, cost, stamp):
                    first, second = i, first
                elif precedes(i, second, cost, stamp):
                    second = i
            for s in range(steps):
                t, found = t0 + s, costs[k, s]
                move_key, link_key = split(keys[k, 0], uint64(t)), split(keys[k, 1], uint64(t))
                for start in range(0, n, group):
                    at = turns[k, s, start] if len(turns) else start
                    movers = range(uint64(at), uint64(at + group))
                    for i in movers:
                        if t == 0:
                            guide[i] = -1
                        elif complete:
                            guide[i] = first if include_self or first != np.int64(i) else second
                        else:
                            guide[i] = listen(i, edges, sources, cost, stamp, link_key, failure)
                    improved = 0
                    for i in movers:
                        due = True
                        if t > 0:
                            g = p[i if guide[i] < 0 else uint64(guide[i])]
                            if hears_all:
                                key, g = split(split(keys[k, 2], uint64(t)), i), blended
                                heard = edges, sources, weights, link_key, failure
                                blend(rule, i, x[i], p, cost, guide[i], heard, key, bits, g)
                            key = split(move_key, i)
                            if draws > 0:
                                outputs(key, bits, width)
                            if draws > 2:
                                outputs(key + SECOND_PAIR * GAMMA, bits[width:], width)
                            due = move(rule, x[i], v[i], p[i], g, bits, t, low, high, vmax)
                        found[i] = np.nan
                        if due and left > 0:
                            left -= 1
                            value = evaluate(x[i], constants, z, a, b, integers)
                            found[i] = sign * value if np.isfinite(value) else np.inf
                        if len(informants):
                            informants[k, s, i] = guide[i]
                        better[uint64(improved)] = i  # a list costs less than a branch
                        improved += found[i] < cost[i]
                    for place in range(improved):
                        me = better[place]
                        i = uint64(me)
                        cost[i], stamp[i] = found[i], t * n + priority[k, i]
                        copy(x[i], p[i], width)
                        if complete and me != first:
                            if precedes(me, first, cost, stamp):
                                first, second = me, first
                            elif not include_self and precedes(me, second, cost, stamp):
                                second = me
            allowance[k] = left

    return inline(kernel)


@formula
def copy(source, target, count):
    restrict()
    for j in range(count):
        target[j] = source[j]


@formula
def outputs(key, bits, count):
    """Fill `bits` with `split(key, j)`. In a loop of its own, which runs faster than one fused."""
    for j in range(count):
        key += GAMMA
        bits[j] = mix(key)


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


@formula
def precedes(i: int, j: int, cost: np.ndarray, stamp: np.ndarray) -> bool:
    """Whether particle i has a best, and one ahead of j's. j may be -1, nobody."""
    if j < 0:
        return cost[i] < np.inf
    return cost[i] < cost[j] or (cost[i] == cost[j] and stamp[i] < stamp[j])


@formula
def listen(i, edges, sources, cost, stamp, link_key, failure):
    """The informant of particle i, or -1. Chosen without branches, which would mispredict."""
    informant, best, earliest = -1, np.inf, -1
    for e in range(uint64(edges[i]), uint64(edges[i + uint64(1)])):
        j = uint64(sources[e])
        if failure > 0 and not link_holds(link_key, i, j, failure):
            continue
        ahead = (cost[j] < best) | ((cost[j] == best) & (stamp[j] < earliest))
        informant = np.int64(j) if ahead else informant
        earliest = stamp[j] if ahead else earliest
        best = min(best, cost[j])
    return informant


def _move(spec: Spec, inline: Callable[..., Any]) -> Any:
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
            for j in range(width):
                v[j] = velocity(rule, x[j], v[j], p[j], g[j], uniforms(bits, j), t)
        for j in range(width):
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
            for j in range(width):
                x[j], v[j] = boundary(x[j], v[j], low[j], high[j])
        elif not binary:
            for j in range(d):  # since it may be only the padding that has strayed
                if not inside(x[j], low[j], high[j]):
                    return False
        return True

    return inline(move)


def _blend(spec: Spec, inline: Callable[..., Any]) -> Any:
    pull, width = spec.rule.pull, spec.width
    by_edge, by_fitness = spec.weighting == "edge", spec.weighting == "fitness"

    def blend(rule, i, x, p, cost, informant, heard, key, bits, g):
        """Fill g with the position plus the weighted mean of every pull."""
        restrict()
        edges, sources, weights, link_key, failure = heard
        alone, total = informant < 0, 0.0
        for j in range(width):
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
            outputs(split(key, source), bits, width)
            for j in range(width):
                g[j] += weight * pull(rule, x[j], q[j], halves(bits[j])[0])
            total += weight
        for j in range(width):
            g[j] = x[j] + g[j] / total

    return inline(blend)


def _evaluate(spec: Spec, inline: Callable[..., Any]) -> Any:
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
        for k in range(len(integers)):
            integers[k] = 0
        for w in range(rows):
            word, peak_words = pack(x[64 * w :], min(64, d - 64 * w)), data[w]
            for k in range(len(integers)):
                integers[k] += np.int64(popcount(word ^ peak_words[k]))
        nearest = d
        for k in range(len(integers)):
            nearest = min(nearest, integers[k])
        return (d - nearest) / d

    if not isinstance(objective, Terms):
        return inline(
            peaks if objective is nearest_peak else users_bits if spec.rule.binary else users
        )
    term, value, product, chained, optimum = objective

    def terms(x, data, z, a, b, integers):
        restrict()
        c = data[0]
        if rows == 2:
            for j in range(width):
                z[j] = (x[j] - data[1, j]) + optimum
        elif rows > 2:
            for j in range(width):
                z[j] = 0.0
            for k in range(d):
                shifted, turn = x[k] - data[1, k], data[2 + k]
                for j in range(width):
                    z[j] += shifted * turn[j]
            for j in range(width):
                z[j] += optimum
        else:
            z = x
        for j in range(width):
            a[j], b[j] = term(z[j], z[j + chained], c[j])
        count = d - chained
        return value(in_lanes(a, count, False), in_lanes(b, count, product), d)

    return inline(terms)
