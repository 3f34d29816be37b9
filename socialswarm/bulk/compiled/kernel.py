"""The compiled loops over trials, steps and particles. `build` joins the phases into one function.

Rows are padded to a width fixed at compile time, so that loops over coordinates become whole
vector instructions. Whatever lands in the padding is never read into a result.
"""

# mypy: allow-untyped-defs
# (Numba types these functions.)

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy import int64, uint64

from ...arithmetic import formula
from ...draws import split
from .arguments import Turn
from .hearing import hearing, precedes
from .links import draw_links
from .moves import by_coordinate, walls_of
from .objectives import evaluator
from .rows import copy
from .spec import Spec
from .vector_moves import by_vector, draw_for_each


def phases(spec: Spec, inline: Callable[..., Any]) -> tuple[Any, Any, Any]:
    """Give the parts that hear, move and remember. Kernels for other objectives share them."""
    hear = hearing(spec, inline)
    return hear, _mover(spec, hear, inline), _remember(spec, hear, inline)


def build(spec: Spec, parts: tuple[Any, Any, Any], inline: Callable[..., Any]) -> Any:
    """Give the kernel.

    With a compiled objective it takes each trial through the turns from `first` to before `last`.
    Otherwise it remembers what Python made of turn `first`, moves turn `last`, and gives the number
    of points that it hands over. Either turn may be -1, for none.
    """
    hear, move, remember = parts
    best, foresee = hear.best, hear.foresee
    purposes, d, redraws = len(spec.purposes), spec.d, spec.redraws
    external = spec.objective is None
    evaluate = None if external else evaluator(spec.objective, d, spec.width, inline)
    listens = not all(rule.hears_all for rule in spec.rules)  # those that do listen as they move
    lists = spec.attentive or any(rule.hears_all for rule in spec.rules)
    sure, scan = lists and not (hear.aging or spec.keeps_offers), hear.scan
    rewire = spec.purposes.index("rewire") if redraws else 0
    particle = spec.purposes.index("particle") if any(r.particle_draws for r in spec.rules) else -1

    @inline
    def locate(state, edges, rules, log, k, number, all_audible):
        """A turn by its number: where the kernel stands, its first mover, and the end of them."""
        n = state.n
        s, place = (number, 0) if rules.together else divmod(number, n)
        first = rules.order[k, s, place] if len(rules.order) else place
        knows = not external and len(edges.out) > 0
        rows = uint64(k * n), uint64(edges.graph[k]), uint64((k * log.steps + s) * n)
        turn = Turn(log.first + s, rows[0], rows[1], rows[2], all_audible, knows)
        return turn, uint64(first), uint64(first + (n if rules.together else 1)), place == 0

    @inline
    def start_step(state, edges, rules, room, k, turn, is_new, start, end):
        """Make the step's keys and links, and draw for the particles from `start` to `end`."""
        for purpose in range(purposes):
            room.keys[purpose] = split(rules.keys[k, purpose], uint64(turn.t))
        if redraws and is_new and turn.t > 0:
            lowest = np.inf
            for i in range(uint64(state.n)):
                lowest = min(lowest, state.standing[turn.base + i].real)
            indptr = edges.indptr[turn.graph]
            if indptr[0] == indptr[state.n] if turn.t == 1 else not lowest < rules.record[k]:
                draw_links(room.keys[rewire], rules.links, state.n, edges, turn.graph)
            rules.record[k] = lowest
        foresee(state, edges, room, turn, start, end)
        if particle >= 0:
            draw_for_each(room.keys[particle], room.u, start, end)

    @partial(inline, once=True)
    def take_turn(state, edges, rules, goal, room, log, k, turn, start, end, top, second, handed):
        """Hear, move and evaluate. Gives the number of points handed over so far.

        Each phase has a loop of its own, so that the processor can overlap the particles' work.
        """
        for i in range(start, end if listens and turn.t > 0 else start):
            own = turn.base + i
            if edges.complete:
                state.guide[own] = top if edges.include_self or top != int64(own) else second
            else:
                state.guide[own], room.via[i] = best(state, edges, room, turn, i)
        for i in range(start, end):
            own, due = turn.base + i, True
            if not state.active[own]:
                state.guide[own], due = -1, False
            elif turn.t > 0:
                due = move(state, edges, rules, room, log, turn, i)
            room.due[i] = due
        left, instance = goal.allowance[k], goal.instances[goal.which[k]]
        for i in range(start, end):
            own, cost = turn.base + i, np.nan
            if room.due[i] and left > 0:
                left -= 1
                if external:
                    copy(state.x[own], goal.points[handed], d)
                    goal.rows[handed], handed, cost = own, handed + 1, np.inf
                else:
                    value = evaluate(state.x[own], instance, goal.work)
                    cost = goal.sign * value if np.isfinite(value) else np.inf
            log.costs[turn.entry + i] = cost
        goal.allowance[k] = left
        return handed

    def whole(state, edges, rules, goal, room, log, first, last):
        for k in range(len(edges.graph)):
            top, second, all_have_bests = _survey(state, k, edges.complete or sure)
            for number in range(first, last):
                turn, start, end, is_new = locate(
                    state, edges, rules, log, k, number, sure and all_have_bests
                )
                for i in range(uint64(state.n * (turn.knows and number == first))):
                    room.known[i, 0], room.known[i, 1] = scan(state, edges, room, turn, i, False)
                if is_new:
                    start_step(state, edges, rules, room, k, turn, True, uint64(0), uint64(state.n))
                take_turn(state, edges, rules, goal, room, log, k, turn, start, end, top, second, 0)
                top, second = remember(state, edges, room, log, turn, start, end, top, second)
        return 0

    def around_python(state, edges, rules, goal, room, log, first, last):
        told = handed = 0
        for k in range(len(edges.graph)):
            if first >= 0:
                turn, start, end, _ = locate(state, edges, rules, log, k, first, False)
                for entry in range(turn.entry + start, turn.entry + end):
                    if log.costs[entry] == np.inf:
                        log.costs[entry], told = goal.costs[told], told + 1
                remember(state, edges, room, log, turn, start, end, -1, -1)
            if last >= 0:
                top, second, all_have_bests = _survey(state, k, edges.complete or sure)
                turn, start, end, is_new = locate(
                    state, edges, rules, log, k, last, sure and all_have_bests
                )
                start_step(state, edges, rules, room, k, turn, is_new, start, end)
                handed = take_turn(
                    state, edges, rules, goal, room, log, k, turn, start, end, top, second, handed
                )
        return handed

    return inline(around_python if external else whole, once=True)


def _mover(spec: Spec, hear: Any, inline: Callable[..., Any]) -> Any:
    """Give a function that moves a particle by its rule, and tells whether to evaluate it."""

    def either(k, move, other):
        def dispatch(state, edges, rules, room, log, turn, i):
            if rules.which[state.role[turn.base + i]] == k:
                return move(state, edges, rules, room, log, turn, i)
            return other(state, edges, rules, room, log, turn, i)

        return inline(dispatch)

    walls, result = walls_of(spec, inline), None
    for k, rule in reversed(list(enumerate(spec.rules))):
        build = by_coordinate if rule.particle_draws is None else by_vector
        move = build(spec, rule, hear, walls, inline)
        result = move if result is None else either(k, move, result)
    return result


@formula
def _ranked(state, row, top, second):
    """The rows of a swarm's two best, or -1, once this row's best is taken into account."""
    if row != top:
        if top < 0 or precedes(state.standing[row], state.standing[top]):
            return row, top
        if second < 0 or precedes(state.standing[row], state.standing[second]):
            return top, row
    return top, second


@formula
def _survey(state, k, needed):
    """The rows of trial k's two best, and whether all its particles have a best."""
    top, second, count = -1, -1, 0
    for row in range(k * state.n, (k + needed) * state.n):
        if state.standing[row].real < np.inf:
            top, second = _ranked(state, row, top, second)
            count += 1
    return top, second, count == state.n


@formula
def _copy_best(state, source, target, width):
    if source != target:
        copy(state.p[source], state.p[target], width)
        state.standing[target], state.tags[target] = state.standing[source], state.tags[source]


def _remember(spec: Spec, hear: Any, inline: Callable[..., Any]) -> Any:
    d, width, keeps_offers = spec.d, spec.width, spec.keeps_offers
    announce, announces = hear.announce, spec.announces

    @inline
    def trace(state, room, log, turn, start, end, improved):
        for i in range(start, end):
            guide = state.guide[turn.base + i]
            source = guide % state.n if keeps_offers else guide - int64(turn.base)
            log.informants[turn.entry + i] = -1 if guide < 0 else source
            log.tags[turn.entry + i] = state.tags[guide]
        for place in range(improved):
            i = room.better[place]
            own, entry = turn.base + i, turn.entry + i
            guide, j = state.guide[own], 0
            if guide >= 0 and log.informants[entry] != int64(i):
                while j < d and state.x[own, j] == state.p[guide, j]:
                    j += 1
            log.improved[entry], log.copied[entry] = True, j == d

    def remember(state, edges, room, log, turn, start, end, top, second):
        """Keep each position that is strictly better than its particle's best."""
        improved, size = int64(0), len(state.x)  # for a literal, Numba would compile `trace` twice
        for i in range(start, end):
            room.better[uint64(improved)] = i  # a list costs less than a branch
            improved += log.costs[turn.entry + i] < state.standing[turn.base + i].real
        if len(log.informants):
            trace(state, room, log, turn, start, end, improved)
        for row in range(int64(turn.base + start), int64(turn.base + end) if keeps_offers else 0):
            previous = state.head[row]
            state.head[row] = previous + 1 if previous + 1 < state.slots else 0
            _copy_best(
                state, row + size * (1 + previous), row + size * (1 + state.head[row]), width
            )
        for place in range(improved):
            i = room.better[place]
            own = turn.base + i
            stamp = turn.t * state.n + state.priority[own]
            state.standing[own] = complex(log.costs[turn.entry + i], stamp)
            state.tags[own] += state.n
            copy(state.x[own], state.p[own], width)
            if keeps_offers and state.secret[own] != turn.t:
                present = int64(own) + size * (1 + state.head[own])
                _copy_best(state, present, int64(own) + size * (1 + state.slots), width)
                _copy_best(state, int64(own), present, width)
            if announces and turn.knows:
                announce(state, edges, room, turn, i)
            elif edges.complete:
                top, second = _ranked(state, int64(own), top, second)
        return top, second

    return inline(remember)
