"""Moves one agent by its rule, and keeps a record of what went into the move."""

from collections import Counter
from math import inf
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from ..swarm.rules import Heard, Me, VectorRule
from ..swarm.rules.base import WEIGHTINGS, pull_weight
from .news import Best, frozen

Voice = tuple[int, Best, float]  # who told it, the best as heard, and its share of the move


class Move(NamedTuple):
    """One move by a rule. Traces, `explain` and pictures read this, and replay nothing."""

    iteration: int
    start: np.ndarray
    given: tuple[Any, ...]  # to a coordinate-wise rule: x, v, p, g, r and t
    voices: tuple[Voice, ...]
    position: np.ndarray  # as the rule left them
    velocity: np.ndarray


def move_by_rule(particle: Any) -> tuple[np.ndarray, np.ndarray]:
    """Give a particle's new position and velocity, before any wall."""
    model, rule = particle.model, particle.rule
    x, t, r = particle.position, model.iteration, model.draws("move", rule.draws)[particle.index]
    given: tuple[Any, ...] = ()
    voices: tuple[Voice, ...]
    if isinstance(rule, VectorRule):
        moved, v, voices = _move_vectors(particle, r)
    else:
        if rule.hears_all:
            g, voices = _blend(particle)
        elif (guide := particle.guide) is None:
            g, voices = particle.best.position, ()
        else:
            g, voices = guide.position, ((guide.source, guide, 1.0),)
        given = x, particle.velocity, particle.best.position, g, r, t
        moved, v = model.search_space.fly(rule, *given)
    particle.last_move = Move(t, x, given, voices, moved, v)
    # A subclass may go on to change them in place.
    return (moved, v) if model.swarm.particle is None else (np.array(moved), np.array(v))


def _blend(particle: Any) -> tuple[np.ndarray, tuple[Voice, ...]]:
    """Give the position plus the weighted mean of every pull."""
    rule, x, links = particle.rule, particle.position, particle.model.links
    heard = sorted(particle.heard or [particle.best], key=attrgetter("source"))
    r = particle.draw_on_edges("pull", [best.source for best in heard])
    how, pull, total, weights = WEIGHTINGS.index(rule.weighting), np.zeros(len(x)), 0.0, []
    for best, r_edge in zip(heard, r, strict=True):
        edge, lowest = links.weight(best.source, particle.index), (particle.guide or best).cost
        weights.append(float(pull_weight(how, edge, best.cost, lowest)))
        pull, total = pull + weights[-1] * rule.pull(x, best.position, r_edge), total + weights[-1]
    shares = zip(heard if particle.heard else (), weights, strict=False)
    return x + pull / total, tuple((best.source, best, w / total) for best, w in shares if w > 0)


def _move_vectors(particle: Any, r: Any) -> tuple[np.ndarray, np.ndarray, tuple[Voice, ...]]:
    rule, own, guide, d = particle.rule, particle.best, particle.guide, len(particle.position)
    bests = sorted(particle.heard, key=attrgetter("source")) if rule.hears_all else []
    if guide is not None and not any(best is guide for best in bests):
        bests.append(guide)
    heard = Heard(
        positions=frozen([best.position for best in bests]).reshape(-1, d),
        costs=frozen([best.cost for best in bests]),
        owners=frozen([best.source for best in bests], int),
        best=next((k for k, best in enumerate(bests) if best is guide), -1),
    )
    particle.memory = particle.memory.copy()  # so that a step which raises can be undone
    me = Me(
        x=frozen(particle.position),
        v=frozen(particle.velocity),
        p=frozen(own.position),
        g=frozen((guide or own).position),
        coordinates=frozen(np.arange(d)),
        cost=np.float64(own.cost),
        found=own.iteration,
        own_informant=np.bool_((guide or own).source == particle.index),
        place=particle.index,
        size=particle.model.swarm.size,
        state=particle.memory[0],
    )
    u = tuple(row[0] for row in particle.draw("particle", rule.particle_draws))
    x, v, used = rule.checked_move(me, heard, r, u, particle.model.iteration)

    named = [bests[k] if k >= 0 else own for k in used.tolist() if k >= 0 or own.cost < inf]
    counts, by_source = Counter(best.source for best in named), {b.source: b for b in named}
    voices = tuple((j, by_source[j], counts[j] / len(named)) for j in sorted(counts))
    particle.guide = max(voices, key=lambda voice: voice[2])[1] if voices else None
    return np.array(x), np.array(v), voices
