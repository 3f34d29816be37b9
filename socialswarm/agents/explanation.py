"""A particle's last move in numbers."""

from __future__ import annotations

import copy
import dataclasses
import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from ..swarm import BareBones, Binary, Rule
from .particle import Particle

if TYPE_CHECKING:
    from ..swarm.search_space import SearchSpace

Terms = dict[str, np.ndarray]
SHOWN = 8  # offers and coordinates in the printed form


class Offer(NamedTuple):
    """A personal best that was heard: whose it is, its value, and when it was found."""

    label: Hashable
    value: float
    iteration: int


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Whom a particle heard in one step, whom it chose, and the terms of its move.

    Attributes:
        heard: Every offer, the best first.
        informant: The label of the one that it chose, or None.
        start: Where it was. None if it made no move that can be explained.
        position: Where it landed.
        terms: Arrays that add up to `step`; for bits, to the new velocity. "momentum", "own" and
            "social" come first. Any of "noise", "vmax", "boundary" and "custom" follow.
        draw: For `Binary`, the uniforms. A bit became 1 if its draw fell below its `chance`.
    """

    label: Hashable
    iteration: int
    heard: tuple[Offer, ...]
    informant: Hashable | None
    position: np.ndarray
    velocity: np.ndarray
    binary: bool
    start: np.ndarray | None = None
    terms: Terms = field(default_factory=dict)
    draw: np.ndarray | None = None
    notes: tuple[str, ...] = ()

    @property
    def step(self) -> np.ndarray | None:
        with np.errstate(all="ignore"):
            return None if self.start is None else self.position - self.start

    @property
    def momentum(self) -> np.ndarray | None:
        """What it kept of its last velocity. None, like the next two, if the move has no parts."""
        return self.terms.get("momentum")

    @property
    def own(self) -> np.ndarray | None:
        """The pull of its own best."""
        return self.terms.get("own")

    @property
    def social(self) -> np.ndarray | None:
        """The pull of what it heard."""
        return self.terms.get("social")

    @property
    def chance(self) -> np.ndarray | None:
        """For `Binary`, each bit's chance of becoming 1."""
        return None if self.draw is None else 0.5 + 0.5 * np.tanh(self.velocity / 2)

    @property
    def table(self) -> pd.DataFrame:
        """A row a coordinate: where it was, each term, their sum, and where it landed."""
        total = {"= velocity": self.velocity} if self.binary else {"= step": self.step}
        columns = {"from": self.start, **self.terms, **(total if self.terms else {})}
        columns |= {"chance of 1": self.chance, "draw": self.draw, "to": self.position}
        table = pd.DataFrame({name: c for name, c in columns.items() if c is not None})
        return table.rename_axis(columns="bit" if self.binary else "coordinate") + 0.0  # no -0

    def __repr__(self) -> str:
        lines = [f"Particle {self.label!r} in step {self.iteration}"]
        if self.iteration:
            offers = [f"{offer.label!r} (best {offer.value:.4g})" for offer in self.heard[:SHOWN]]
            more = f" and {len(self.heard) - SHOWN:,} more" if len(self.heard) > SHOWN else ""
            chosen = repr(self.informant) + " (itself)" * (self.informant == self.label)
            lines.append(f"heard: {', '.join(offers) or 'nobody'}{more}")
            lines.append(f"chose: {'nobody' if self.informant is None else chosen}")
        table = self.table.to_string(max_rows=SHOWN, float_format="{:.4g}".format, col_space=9)
        return "\n".join([*lines, table, *self.notes])


def explain(particle: Particle, iteration: int | None = None) -> Explanation:
    """The last move of a particle, or of a copy that was made of it after step `iteration`."""
    model = particle.model
    t = model.iteration if iteration is None else iteration
    nodes, sign, rule = model.swarm.nodes, model.problem.sign, model.swarm.rule
    heard = [Offer(nodes[b.finder], sign * b.cost, b.iteration) for b in sorted(particle.heard)]
    known = Explanation(
        particle.label,
        t,
        tuple(heard),
        particle.informant,
        np.array(particle.position),
        np.array(particle.velocity),
        rule.binary,
    )
    move, kind = particle._last_move, type(particle).__name__
    if move is None or move[-1] != t:
        why = f"{kind} made this move without Particle.move, so its terms are unknown."
        return dataclasses.replace(known, notes=(why if t else "It has not moved yet.",))

    with np.errstate(all="ignore"):
        terms = _terms(model.space, move, known)
    notes = []
    if rule.hears_all:
        notes.append("Under this rule everyone heard pulls, and social is their weighted mean.")
    elif particle.guide is None:
        notes.append("With nobody to hear, its own best gave the social pull too.")
    if "rule" in terms:
        notes.append(f"{type(rule).__name__} is not a sum of momentum, own and social terms.")
    if type(particle).move is not Particle.move:
        notes.append(f"{kind}.move is your own: the step counts from where Particle.move began.")
    draw = move[4][2].copy() if type(rule) is Binary and "custom" not in terms else None
    return dataclasses.replace(
        known, start=move[0].copy(), terms=terms, draw=draw, notes=tuple(notes)
    )


def _terms(space: SearchSpace, move: tuple[Any, ...], result: Explanation) -> Terms:
    """Follow `Particle.move`, and name what each of its stages added."""
    x, v, p, g, r, t = move
    rule = space.rule
    free = copy.copy(rule)
    if isinstance(rule, Binary):  # which applies its own limit
        vars(free)["vmax"] = math.inf
    wanted = free.velocity(x, v, p, g, r, t)
    limited = space.limit(rule.velocity(x, v, p, g, r, t))
    aimed = rule.position(x, limited, p, g, r, t)
    landed, velocity = space.confine(aimed, limited)

    extras = {"vmax": limited - wanted}
    if rule.binary:
        terms = _split(free, move)
        extras["custom"] = result.velocity - velocity
    else:
        extras |= {"boundary": landed - aimed, "custom": result.position - landed}
        if type(rule) is BareBones:
            terms = {"momentum": np.zeros(len(x)), "own": (p - x) / 2, "social": (g - x) / 2}
            terms["noise"] = aimed - (p + g) / 2
        elif type(rule).position is Rule.position:
            terms = _split(rule, move)
        else:
            terms = {"rule": aimed - x - extras["vmax"]}
    return terms | {name: term for name, term in extras.items() if np.any(term)}


def _split(rule: Rule, move: tuple[Any, ...]) -> Terms:
    """The rule's velocity with one cause at a time, if those add up to it; else in one piece."""
    x, v, p, g, r, t = move
    still = np.zeros(len(x))
    whole = still + rule.velocity(x, v, p, g, r, t)
    causes = {"momentum": (v, x, x), "own": (still, p, x), "social": (still, x, g)}
    terms = {name: still + rule.velocity(x, *cause, r, t) for name, cause in causes.items()}
    rounding = 64 * math.ulp(1.0) * sum(np.abs(part) for part in (x, p, g, *terms.values()))
    return {"rule": whole} if np.any(np.abs(sum(terms.values()) - whole) > rounding) else terms
