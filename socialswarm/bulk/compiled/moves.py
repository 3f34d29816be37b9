"""The kernel's choose, move and confine phases: loops over one particle's coordinates."""

# mypy: allow-untyped-defs
# (Numba types these functions.)

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import int64, uint64

from ...arithmetic import clamp, formula
from ...draws import GAMMA, SECOND_PAIR, halves, split
from ...problems.problem import FAR
from ...swarm.boundaries import clip, inside
from ...swarm.rules.base import WEIGHTINGS, pull_weight
from .arguments import BLEND
from .jit import restrict, settings_reader
from .layout import span
from .rows import outputs
from .spec import RuleSpec, Spec


@formula
def add_voice(log, move, source, tag, weight):
    k = uint64(log.filled[0])
    log.voice_moves[k], log.voice_sources[k] = move, source
    log.voice_tags[k], log.voice_weights[k] = tag, weight
    log.filled[0] += 1


def walls_of(spec: Spec, inline: Callable[..., Any]) -> Any:
    binary, bounded, d, width = spec.binary, spec.bounded, spec.d, spec.width
    boundary, confined = spec.boundary or clip, spec.boundary is not None

    @inline
    def is_usual(old, new, low, high, j):
        """Whether a coordinate is within bounds; or a bit stays as it was."""
        if binary:
            return (new == old) | (j >= d)
        return inside(new, low, high) if bounded else np.abs(new) <= FAR

    @inline
    def confine(usual, x, v, low, high):
        """Apply the walls, unless all coordinates are `usual`. Tell whether to evaluate."""
        restrict()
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

    return is_usual, confine


def drawer(rule: RuleSpec, width: int, inline: Callable[..., Any]) -> Any:
    draws = rule.draws

    @inline
    def draw(key, bits, count):
        if draws > 0:
            outputs(key, bits, count)
        if draws > 2:
            outputs(key + SECOND_PAIR * GAMMA, bits[width:], count)

    return draw


def by_coordinate(spec: Spec, rule: RuleSpec, hear: Any, walls: Any, inline: Any) -> Any:
    """Give the move of one particle under a coordinate-wise rule."""
    velocity, position = rule.methods["velocity"], rule.methods["position"]
    binary, limited, width, draws = spec.binary, spec.limited, spec.width, rule.draws
    read = settings_reader(rule.settings)
    draw = drawer(rule, width, inline)
    is_usual, confine = walls
    blend, hears_all, heard_at = _blend(spec, rule, hear, inline), rule.hears_all, hear.position
    voices = any(other.hears_all or other.particle_draws is not None for other in spec.rules)

    @inline
    def fly(self, x, v, p, g, bits, t, low, high, vmax):
        restrict()
        usual = 0
        if binary:  # two short loops overlap better than one long one
            for j in range(span(x, width)):
                r = (halves(bits[j]) + halves(bits[width + j]))[:draws]
                v[j] = velocity(self, x[j], v[j], p[j], g[j], r, t)
        for j in range(span(x, width)):
            r, speed = (halves(bits[j]) + halves(bits[width + j]))[:draws], v[j]
            if not binary:
                speed = velocity(self, x[j], speed, p[j], g[j], r, t)
            if limited:
                speed = clamp(speed, -vmax[j], vmax[j])
            there = position(self, x[j], speed, p[j], g[j], r, t)
            usual += is_usual(x[j], there, low[j], high[j], j)
            x[j], v[j] = there, speed
        return usual

    def move(state, edges, rules, room, log, turn, i):
        own = turn.base + i
        self, x, v = read(rules.numbers[uint64(state.role[own])]), state.x[own], state.v[own]
        if hears_all:
            blend(self, state, edges, rules, room, log, turn, i)
            g = room.vectors[BLEND]
        else:
            guide = state.guide[own]
            row = own if guide < 0 else uint64(guide)
            g = state.p[heard_at(state, edges, rules, room, i, row, room.via[i])]
            if voices and len(log.voice_moves) and guide >= 0:
                add_voice(log, turn.entry + i, guide % state.n, state.tags[row], 1.0)
        draw(split(room.keys[0], i), room.bits, span(x, width))
        usual = fly(
            self, x, v, state.p[own], g, room.bits, turn.t, rules.low, rules.high, rules.vmax
        )
        return confine(usual, x, v, rules.low, rules.high)

    return inline(move)


def _blend(spec: Spec, rule: RuleSpec, hear: Any, inline: Callable[..., Any]) -> Any:
    pull, width, gather, heard_at = rule.methods["pull"], spec.width, hear.gather, hear.position
    weighting = WEIGHTINGS.index(rule.weighting or "equal")
    purpose = spec.purposes.index("pull") if rule.weighting else 0

    @inline
    def add_pull(self, x, q, weight, bits, g):
        restrict()
        for j in range(span(x, width)):
            g[j] += weight * pull(self, x[j], q[j], halves(bits[j])[0])

    def blend(self, state, edges, rules, room, log, turn, i):
        """Fill BLEND with the position plus the weighted mean of every pull."""
        own, g, total = turn.base + i, room.vectors[BLEND], 0.0
        x, key = state.x[own], split(room.keys[purpose], i)
        count, best = gather(state, edges, room, turn, i)
        state.guide[own] = int64(room.heard[best]) if count else -1
        if not count:  # then its own best pulls
            room.heard[0], room.heard_via[0], room.owners[0], best = own, -1, i, 0
        lowest = state.standing[room.heard[best]].real
        for j in range(span(x, width)):
            g[j] = 0.0
        for k in range(uint64(max(count, 1))):
            row, via = room.heard[k], room.heard_via[k]
            source, edge = uint64(room.owners[k]), 1.0 if via < 0 else edges.weights[via]
            weight = pull_weight(weighting, edge, state.standing[row].real, lowest)
            q = state.p[heard_at(state, edges, rules, room, i, row, via)]
            outputs(split(key, source), room.bits, span(x, width))
            add_pull(self, x, q, weight, room.bits, g)
            total += weight
            if len(log.voice_moves) and count and weight > 0:
                add_voice(log, turn.entry + i, source, state.tags[row], weight)
        for j in range(span(x, width)):
            g[j] = x[j] + g[j] / total

    return inline(blend)
