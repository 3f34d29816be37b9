"""The compiled loops. `build` joins one rule, boundary and objective into one function.

Rows are padded to a width fixed at compile time, so that loops over coordinates become whole
vector instructions. Whatever lands in the padding is never read into a result.
"""

# mypy: allow-untyped-defs
# (Numba types these functions.)

from collections import namedtuple
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import uint64

from ...arithmetic import formula
from ...draws import GAMMA, SECOND_PAIR, split
from ...swarm.links import link_holds
from .jit import restrict
from .layout import span
from .moves import blender, mover, outputs
from .objectives import evaluator
from .spec import Spec


def build(spec: Spec, inline: Callable[..., Any]) -> Any:
    """The kernel. It advances every trial of a batch by as many steps as `costs` has room for."""
    move, blend = mover(spec, inline), blender(spec, inline)
    evaluate = evaluator(spec.objective, spec.d, spec.width, inline)
    Settings = namedtuple("Settings", [name for name, _ in spec.settings])  # type: ignore[misc]
    hears_all, draws, width = spec.rule.hears_all, spec.rule.draws, spec.width

    def kernel(t0, state, links, limits, goal, settings, costs, informants):
        xs, vs, ps, best_costs, stamps, priority, keys, allowance, turns, together, scratch = state
        guide, better = scratch[0], scratch[1]
        graph, indptr, sources, weights, failure, complete, include_self = links
        data, instance, sign, work, blended, bits = goal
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
                                outputs(key, bits, span(g, width))
                            if draws > 2:
                                outputs(key + SECOND_PAIR * GAMMA, bits[width:], span(g, width))
                            due = move(rule, x[i], v[i], p[i], g, bits, t, low, high, vmax)
                        found[i] = np.nan
                        if due and left > 0:
                            left -= 1
                            value = evaluate(x[i], constants, work)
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
