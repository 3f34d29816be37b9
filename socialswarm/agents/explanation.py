"""A particle's last move in numbers."""

from __future__ import annotations

import copy
import dataclasses
import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..swarm import BareBones, Binary, Rule
from .moves import Move

Terms = dict[str, np.ndarray]
SHOWN = 8  # offers and coordinates in the printed form


class Offer(NamedTuple):
    """A personal best that was heard: who told it, its value, and when it was found."""

    label: Hashable
    value: float
    iteration: int


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Whom a particle heard in one step, whom it chose, and the terms of its move.

    Attributes
    ----------
    heard : tuple
        Every offer that reached it, the best first: its `label`, `value`, and the `iteration` in
        which it was found. The printed age is the number of steps since then.
    informant : hashable or None
        The label of the one that it chose.
    shares : dict
        Each label whose best the move used, with its share.
    start, position : array
        Where it was, or None if it made no move that can be explained; and where it landed.
    terms : dict
        Arrays that add up to `step`, or under `Binary` to the new velocity. "momentum", "own" and
        "social" come first. Any of "noise", "vmax", "boundary" and "custom" follow.
    draw : array or None
        Under `Binary`, the uniforms. A bit became 1 if its draw fell below its `chance`.
    """

    label: Hashable
    iteration: int
    heard: tuple[Offer, ...]
    informant: Hashable | None
    position: np.ndarray
    velocity: np.ndarray
    binary: bool
    by_chance: bool  # whether a velocity sets each bit's chance
    start: np.ndarray | None = None
    terms: Terms = field(default_factory=dict)
    draw: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    shares: dict[Hashable, float] = field(default_factory=dict)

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
        total = {"= velocity": self.velocity} if self.by_chance else {"= step": self.step}
        columns = {"from": self.start, **self.terms, **(total if self.terms else {})}
        columns |= {"chance of 1": self.chance, "draw": self.draw, "to": self.position}
        table = pd.DataFrame({name: c for name, c in columns.items() if c is not None})
        return table.rename_axis(columns="bit" if self.binary else "coordinate") + 0.0  # no -0

    def __repr__(self) -> str:
        lines = [f"Particle {self.label!r} in step {self.iteration}"]
        if self.iteration:
            offers = [
                f"{offer.label!r} (best {offer.value:.4g}, age {self.iteration - offer.iteration})"
                for offer in self.heard[:SHOWN]
            ]
            more = f" and {len(self.heard) - SHOWN:,} more" if len(self.heard) > SHOWN else ""
            chosen = repr(self.informant) + " (itself)" * (self.informant == self.label)
            lines.append(f"heard: {', '.join(offers) or 'nobody'}{more}")
            lines.append(f"chose: {'nobody' if self.informant is None else chosen}")
            if len(self.shares) > 1:
                used = [f"{label!r} ({share:.0%})" for label, share in self.shares.items()]
                lines[-1] = f"used: {', '.join(used[:SHOWN])}{', ...' * (len(used) > SHOWN)}"
        table = self.table.to_string(max_rows=SHOWN, float_format="{:.4g}".format, col_space=9)
        return "\n".join([*lines, table, *self.notes])


def explain(particle: Any, iteration: int | None = None) -> Explanation:
    """Explain the last move of a particle, or of a copy made of it after step `iteration`."""
    model, rule, move = particle.model, particle.rule, particle.last_move
    t = model.iteration if iteration is None else iteration
    nodes, sign, kind = model.swarm.nodes, model.problem.sign, type(particle).__name__
    heard = [Offer(nodes[b.source], sign * b.cost, b.iteration) for b in sorted(particle.heard)]
    known = Explanation(
        particle.label,
        t,
        tuple(heard),
        particle.informant,
        np.array(particle.position),
        np.array(particle.velocity),
        rule.binary,
        rule.binary and rule.has_velocity,
    )
    if move is None or move.iteration != t:
        why = f"{kind} made this move without Particle.move, so its terms are unknown."
        why = "It has been removed." if particle.removed else why if t else "It has not moved yet."
        return dataclasses.replace(known, notes=(why,))

    with np.errstate(all="ignore"):
        terms = _terms(model.search_space, rule, move, known)
    notes = []
    if rule.weighting:
        notes.append("Under this rule everyone heard pulls, and social is their weighted mean.")
    elif particle.guide is None and move.given:
        notes.append("With nobody to hear, its own best gave the social pull too.")
    if "rule" in terms and move.given:
        notes.append(f"{type(rule).__name__} is not a sum of momentum, own and social terms.")
    if model.swarm.noise and any(j != particle.index for j, _, _ in move.voices):
        notes.append("The links blur what it hears, and it moved by the blurred position.")
    if not type(particle).move.__module__.startswith("socialswarm."):
        notes.append(f"{kind}.move is your own: the step counts from where Particle.move began.")
    return dataclasses.replace(
        known,
        start=move.start.copy(),
        terms=terms,
        draw=move.given[4][2].copy() if type(rule) is Binary and "custom" not in terms else None,
        notes=tuple(notes),
        shares={nodes[j]: share for j, _, share in move.voices},
    )


def _terms(space: Any, rule: Rule, move: Move, result: Explanation) -> Terms:
    """Name what the rule, Vmax, the walls and a subclass each added to the recorded move."""
    x, aimed, velocity = move.start, move.position, move.velocity
    if not move.given:  # a second-level rule, which is not taken apart
        aimed, velocity = space.restrain(x, aimed, velocity)
        terms = {"rule": velocity if result.by_chance else move.position - x}
        extras = {"vmax": aimed - move.position}
    else:
        _, _, p, g, _, _ = move.given
        free = copy.copy(rule)
        if isinstance(rule, Binary):  # which applies its own limit
            vars(free)["vmax"] = math.inf
        extras = {"vmax": velocity - free.velocity(*move.given)}
        if type(rule) is BareBones:
            terms = {"momentum": np.zeros(len(x)), "own": (p - x) / 2, "social": (g - x) / 2}
            terms["noise"] = aimed - (p + g) / 2
        elif result.by_chance or type(rule).position is Rule.position:
            terms = _split(free, move.given)
        else:
            terms = {"rule": aimed - x - extras["vmax"]}
    landed, velocity = space.confine(aimed, velocity)
    if result.by_chance:
        extras["custom"] = result.velocity - velocity
    else:
        extras |= {"boundary": landed - aimed, "custom": result.position - landed}
    return terms | {name: term for name, term in extras.items() if np.any(term)}


def _split(rule: Rule, given: tuple[Any, ...]) -> Terms:
    """The rule's velocity with one cause at a time, if those add up to it; else in one piece."""
    x, v, p, g, r, t = given
    still = np.zeros(len(x))
    whole = still + rule.velocity(x, v, p, g, r, t)
    causes = {"momentum": (v, x, x), "own": (still, p, x), "social": (still, x, g)}
    terms = {name: still + rule.velocity(x, *cause, r, t) for name, cause in causes.items()}
    rounding = 64 * math.ulp(1.0) * sum(np.abs(part) for part in (x, p, g, *terms.values()))
    return {"rule": whole} if np.any(np.abs(sum(terms.values()) - whole) > rounding) else terms
