"""The kernel's move under a second-level rule: what the rule is given, and what comes of it."""

# mypy: allow-untyped-defs
# (Numba types these functions.)

from typing import Any

import numba
import numpy as np
from numba.core.cgutils import unpack_tuple
from numba.extending import intrinsic, overload
from numpy import int64, uint64

from ...arithmetic import formula
from ...draws import SECOND_PAIR, halves, split
from ...swarm.boundaries import restrained
from ...swarm.rules import Heard, Me
from .arguments import COORDINATES, DRAWS, NEW_V, NEW_X
from .heard_rows import rows_of
from .jit import read_only, restrict, settings_reader, unowned
from .layout import span
from .moves import add_voice, drawer
from .rows import copy
from .spec import RuleSpec, Spec
from .vectors import INLINE, LONGEST, loader, store


@formula
def draw_for_each(key, u, start, end):
    """Fill some particles' columns of `Room.u`. Side by side, they take vector instructions."""
    a, b, c, d = u[0], u[1], u[2], u[3]
    for i in range(start, end):
        a[i], b[i] = halves(split(split(key, i), uint64(0)))
        c[i], d[i] = halves(split(split(key, i), SECOND_PAIR))


def by_vector(spec: Spec, rule: RuleSpec, hear: Any, walls: Any, inline: Any) -> Any:
    """Give the move of one particle under a second-level rule."""
    hears_all, width, limited, draws = rule.hears_all, spec.width, spec.limited, rule.draws
    read = settings_reader(rule.settings)
    draw = drawer(rule, width, inline)
    call = _caller(spec, rule, inline)
    gather = hear.gather
    heard_at = hear.position
    blurring = hear.blurring
    is_usual, confine = walls
    keeps_offers = spec.keeps_offers
    which = spec.rules.index(rule)
    particle_draws = rule.particle_draws
    part = width if width <= LONGEST else 4  # of a row, which lands at once
    load = loader(part, part)

    @inline
    def unpack(bits, a, b):
        restrict()
        for j in range(span(a, width)):
            a[j], b[j] = halves(bits[j])

    @inline
    def land(x, v, vectors, low, high, vmax):
        usual = 0
        for j in range(0, width, part):
            here, there, speed = load(x, j), load(vectors[NEW_X], j), load(vectors[NEW_V], j)
            if limited:
                there, speed = restrained(here, there, speed, load(vmax, j))
            limits = load(low, j), load(high, j), load(vectors[COORDINATES], j)
            usual += np.count_nonzero(is_usual(here, there, *limits))
            store(here, there, x, j)
            store(here, speed, v, j)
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
            guide, via = state.guide[own], room.via[i]
            count, best = (1, 0) if guide >= 0 else (0, -1)
            room.heard[0], room.heard_via[0] = guide, via
            room.costs[0] = state.standing[guide].real
            room.owners[0] = guide % state.n if keeps_offers else guide - int64(turn.base)
        table, places = state.p, room.heard
        if blurring:
            table, places = room.blurred, room.counting
            for k in range(uint64(count)):
                row = heard_at(state, edges, rules, room, i, room.heard[k], room.heard_via[k])
                copy(state.p[row], table[k], width)
        g = p if best < 0 else table[places[uint64(best)]]
        alone, found = best < 0 or room.heard[uint64(best)] == own, int64(mine.imag / state.n)
        facts = mine.real, found, alone, int64(i), state.n, rules.memories[which][own]
        costs, owners = read_only(room.costs, count), read_only(room.owners, count)
        news = read_only(table, len(table)), read_only(places, count), costs, owners, best

        draw(split(room.keys[0], i), room.bits, span(x, width))
        if draws > 0:
            unpack(room.bits, vectors[DRAWS], vectors[DRAWS + 1])
        if draws > 2:
            unpack(room.bits[width:], vectors[DRAWS + 2], vectors[DRAWS + 3])
        u = (room.u[0, i], room.u[1, i], room.u[2, i], room.u[3, i])[:particle_draws]
        self, tracing = read(rules.numbers[uint64(state.role[own])]), len(log.voice_moves) > 0
        call((self, (x, v, p, g), facts, news, u, turn.t, vectors, room.uses, tracing))
        if tracing:
            credit(state, room, log, turn, i, count)
        usual = land(x, v, vectors, rules.low, rules.high, rules.vmax)
        return confine(usual, x, v, rules.low, rules.high)

    return inline(move)


def _caller(spec: Spec, rule: RuleSpec, inline: Any) -> Any:
    """Give a function that calls the rule: with Vectors if it compiles so, or else with arrays."""
    move, d, width, draws = rule.methods["move"], spec.d, spec.width, rule.draws
    load = loader(d, width)

    def with_vectors(self, rows, facts, news, u, t, vectors, uses, tallies):
        (x, v, p, g), (table, places, costs, owners, best) = rows, news
        me = Me(load(x), load(v), load(p), load(g), load(vectors[COORDINATES]), *facts)
        r = vectors[DRAWS], vectors[DRAWS + 1], vectors[DRAWS + 2], vectors[DRAWS + 3]
        r = (load(r[0]), load(r[1]), load(r[2]), load(r[3]))[:draws]
        heard = Heard(rows_of(me.x, table, places), costs, owners, best)
        there, speed, used = move(self, me, heard, r, u, t)
        store(me.x, there, vectors[NEW_X], 0)
        store(me.x, speed, vectors[NEW_V], 0)
        if tallies:
            _tally(uses, used, len(costs))

    def with_arrays(self, rows, facts, news, u, t, vectors, uses, tallies):
        def row(padded):
            return read_only(padded, d)

        (x, v, p, g), (table, places, costs, owners, best) = rows, news
        me = Me(row(x), row(v), row(p), row(g), row(vectors[COORDINATES]), *facts)
        r = vectors[DRAWS], vectors[DRAWS + 1], vectors[DRAWS + 2], vectors[DRAWS + 3]
        r = (row(r[0]), row(r[1]), row(r[2]), row(r[3]))[:draws]
        positions = np.empty((len(places), d))
        for k in range(len(places)):
            copy(table[places[k]], positions[k], d)
        heard = Heard(read_only(positions, len(places)), costs, owners, best)
        there, speed, used = move(self, me, heard, r, u, t)
        if len(there) != d or len(speed) != d:
            raise ValueError("a vector has the wrong length")
        copy(there, vectors[NEW_X], d)
        copy(speed, vectors[NEW_V], d)
        if tallies:
            _tally(uses, used, len(costs))

    quick, general = inline(with_vectors, allocates=True), inline(with_arrays, allocates=True)

    @intrinsic
    def call(context, arguments):
        types = tuple(map(numba.types.unliteral, arguments))
        try:
            chosen = quick if d <= LONGEST else general
            chosen.compile(types)
        except Exception:  # not always a NumbaError: `+=` on a Vector raises another
            chosen = general
        function = context.resolve_value_type(chosen)
        signature = context.resolve_function_type(function, types, {})

        def emit(context, builder, outer, args):
            values = unpack_tuple(builder, unowned(context, builder, outer.args[0], args[0]))
            return context.get_function(function, signature)(builder, values)

        return numba.void(numba.types.Tuple(types)), emit

    return call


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
