"""The kernel's choose, move and confine phases: loops over one particle's coordinates."""

# mypy: allow-untyped-defs
# (Numba types these functions.)

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import overload
from numpy import int64, uint64

from ...arithmetic import clamp, formula
from ...draws import GAMMA, SECOND_PAIR, halves, split
from ...problems.problem import FAR
from ...swarm.boundaries import clip, inside, restrained
from ...swarm.rules import Heard, Me
from ...swarm.rules.base import WEIGHTINGS, pull_weight
from .arguments import BLEND, DRAWS, NEW_V, NEW_X
from .hearing import copy, outputs
from .jit import INLINE, restrict, settings_reader
from .layout import span
from .spec import RuleSpec, Spec


def mover(spec: Spec, hear: Any, inline: Callable[..., Any]) -> Any:
    """Give a function that moves a particle by its rule, and tells whether to evaluate it."""

    def either(k, move, other):
        def dispatch(state, edges, rules, room, log, turn, i):
            if rules.which[state.role[turn.base + i]] == k:
                return move(state, edges, rules, room, log, turn, i)
            return other(state, edges, rules, room, log, turn, i)

        return inline(dispatch)

    walls, result = _walls(spec, inline), None
    for k, rule in reversed(list(enumerate(spec.rules))):
        build = _by_coordinate if rule.particle_draws is None else _by_vector
        move = build(spec, rule, hear, walls, inline)
        result = move if result is None else either(k, move, result)
    return result


@formula
def add_voice(log, move, source, tag, weight):
    k = uint64(log.filled[0])
    log.voice_moves[k], log.voice_sources[k] = move, source
    log.voice_tags[k], log.voice_weights[k] = tag, weight
    log.filled[0] += 1


def _walls(spec: Spec, inline: Callable[..., Any]) -> Any:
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


def _draws(rule: RuleSpec, width: int, inline: Callable[..., Any]) -> Any:
    draws = rule.draws

    @inline
    def draw(key, bits, count):
        if draws > 0:
            outputs(key, bits, count)
        if draws > 2:
            outputs(key + SECOND_PAIR * GAMMA, bits[width:], count)

    return draw


def _by_coordinate(spec: Spec, rule: RuleSpec, hear: Any, walls: Any, inline: Any) -> Any:
    velocity, position = rule.methods["velocity"], rule.methods["position"]
    binary, limited, width, draws = spec.binary, spec.limited, spec.width, rule.draws
    read, draw, (is_usual, confine) = (
        settings_reader(rule.settings),
        _draws(rule, width, inline),
        walls,
    )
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
            room.heard[0], room.heard_via[0], best = own, -1, 0
        lowest = state.standing[room.heard[best]].real
        for j in range(span(x, width)):
            g[j] = 0.0
        for k in range(uint64(max(count, 1))):
            row, via = room.heard[k], room.heard_via[k]
            source, edge = (i, 1.0) if via < 0 else (uint64(edges.sources[via]), edges.weights[via])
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


def _tally(uses, used, count):
    """Count the places in `used`, a number or an array. -1 counts at `count`, after the others."""


@overload(_tally, jit_options=INLINE)
def _tally_by_type(uses, used, count):
    def one(uses, used, count):
        if not -1 <= used < count:
            raise ValueError("a rule must name the bests that it used by their places in heard")
        uses[uint64(count if used < 0 else used)] += 1

    def each(uses, used, count):
        for k in range(len(used)):
            _tally(uses, used[k], count)

    return one if isinstance(used, numba.types.Integer) else each


def _by_vector(spec: Spec, rule: RuleSpec, hear: Any, walls: Any, inline: Any) -> Any:
    rule_move, hears_all, d, width = rule.methods["move"], rule.hears_all, spec.d, spec.width
    draws, particle_draws, limited = rule.draws, rule.particle_draws, spec.limited
    read, draw, (is_usual, confine) = (
        settings_reader(rule.settings),
        _draws(rule, width, inline),
        walls,
    )
    gather, heard_at, purpose = hear.gather, hear.position, spec.purposes.index("particle")
    which = spec.rules.index(rule)

    def call(self, me, heard, r, u, t, new_x, new_v, uses, tallies):
        x, v, used = rule_move(self, me, heard, r, u, t)
        if len(x) != d or len(v) != d:
            raise ValueError("a rule must return a position and a velocity of the problem's length")
        copy(x, new_x, d)
        copy(v, new_v, d)
        if tallies:
            _tally(uses, used, len(heard.costs))

    call = inline(call, allocates=True)

    @inline
    def unpack(bits, a, b):
        restrict()
        for j in range(span(a, width)):
            a[j], b[j] = halves(bits[j])

    @inline
    def land(x, v, new_x, new_v, low, high, vmax):
        restrict()
        usual = 0
        for j in range(span(x, width)):
            there, speed = new_x[j], new_v[j]
            if limited:
                there, speed = restrained(x[j], there, speed, vmax[j])
            usual += is_usual(x[j], there, low[j], high[j], j)
            x[j], v[j] = there, speed
        return usual

    @inline
    def credit(state, room, log, turn, i, count):
        """Log the bests that the move used, and make the one that it used most the guide."""
        own, most, uses = turn.base + i, 0, room.uses
        state.guide[own], room.heard[count], room.owners[count] = -1, own, i
        for k in range(count):
            if room.heard[k] == own:
                uses[k], uses[count] = uses[k] + uses[count], 0
        for k in range(count + 1):
            row, source = room.heard[k], room.owners[k]
            if uses[k] and state.standing[row].real < np.inf:
                add_voice(log, turn.entry + i, source, state.tags[row], uses[k])
                if uses[k] > most or (uses[k] == most and source < state.guide[own] % state.n):
                    state.guide[own], most = row, uses[k]
            uses[k] = 0

    def move(state, edges, rules, room, log, turn, i):
        own, vectors = turn.base + i, room.vectors
        x, v, p, mine = state.x[own], state.v[own], state.p[own], state.standing[own]
        if hears_all:
            count, best = gather(state, edges, room, turn, i)
        else:
            count, best = (1, 0) if state.guide[own] >= 0 else (0, -1)
            room.heard[0], room.heard_via[0] = state.guide[own], room.via[i]
        for k in range(uint64(count)):
            row, via = room.heard[k], room.heard_via[k]
            copy(state.p[heard_at(state, edges, rules, room, i, row, via)], room.positions[k], d)
            room.costs[k] = state.standing[row].real
            room.owners[k] = edges.sources[uint64(via)] if via >= 0 else int64(row) % state.n
        heard = Heard(room.positions[:count], room.costs[:count], room.owners[:count], best)
        g = p[:d] if best < 0 else room.positions[best]
        alone, found = best < 0 or room.heard[best] == own, int64(mine.imag / state.n)
        memory = rules.memories[which][own]
        me = Me(x[:d], v[:d], p[:d], g, mine.real, found, alone, int64(i), state.n, memory)

        draw(split(room.keys[0], i), room.bits, span(x, width))
        a, b, c, e = vectors[DRAWS], vectors[DRAWS + 1], vectors[DRAWS + 2], vectors[DRAWS + 3]
        if draws > 0:
            unpack(room.bits, a, b)
        if draws > 2:
            unpack(room.bits[width:], c, e)
        key = split(room.keys[purpose], i)
        u = (halves(split(key, uint64(0))) + halves(split(key, SECOND_PAIR)))[:particle_draws]
        self, r = read(rules.numbers[uint64(state.role[own])]), (a[:d], b[:d], c[:d], e[:d])[:draws]
        tracing = len(log.voice_moves) > 0
        call(self, me, heard, r, u, turn.t, vectors[NEW_X], vectors[NEW_V], room.uses, tracing)
        if tracing:
            credit(state, room, log, turn, i, count)
        usual = land(x, v, vectors[NEW_X], vectors[NEW_V], rules.low, rules.high, rules.vmax)
        return confine(usual, x, v, rules.low, rules.high)

    return inline(move)
