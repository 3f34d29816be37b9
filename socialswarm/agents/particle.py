"""One particle: it listens, moves, and evaluates where it landed."""

from __future__ import annotations

from collections.abc import Hashable
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from mesa.discrete_space import FixedAgent

from ..swarm.links import fitness_weight

if TYPE_CHECKING:
    from .explanation import Explanation
    from .model import SwarmModel


class Best(NamedTuple):
    """A personal best. The better sorts first: by cost, then age, then the finder's priority."""

    cost: float  # the value, negated where the problem is maximized; inf until one is finite
    iteration: int
    priority: int
    position: np.ndarray
    finder: int  # its place in model.particles


class Particle(FixedAgent):
    """An agent that holds a position, a velocity and a personal best.

    Override `listen`, `move` or `evaluate` to try a new behavior, take random numbers from
    `draw`, and pass the class as `Swarm(graph, particle=...)`.
    """

    model: SwarmModel

    def __init__(
        self, model: SwarmModel, index: int, x: np.ndarray, v: np.ndarray, priority: int
    ) -> None:
        super().__init__(model)
        self.index, self.label = index, model.swarm.nodes[index]
        self.cell = model.grid[self.label]
        self.cell.particle = self
        self.position, self.velocity = x, v
        self.cost: float | None = None  # here; None if this position was not evaluated
        self.best = Best(inf, 0, priority, x.copy(), index)
        self.heard: list[Best] = []
        self.guide: Best | None = None  # the best that it heard
        self.silent = False
        self.withheld: frozenset[int] = frozenset()  # iterations whose discovery it keeps secret
        self._offer: Best | None = None  # its latest best that is not withheld
        self._earlier_offer: Best | None = None
        self._string: list[float] = []  # its bits at the last turn
        self._last_move: tuple[Any, ...] | None = None

    def listen(self) -> None:
        """Ask each neighbor for its best, and pick the best of those."""
        heard = [best for other in self.model.neighbors(self) if (best := other.tell()) is not None]
        if self.model.swarm.include_self and self.best.cost < inf:
            heard.append(self.best)
        self.heard, self.guide = heard, min(heard) if heard else None

    def move(self) -> None:
        """Fly toward the personal best p and the neighborhood's best g."""
        space, t = self.model.space, self.model.iteration
        rule = space.rule
        x, v, p = self.position, self.velocity, self.best.position
        g = self._blend() if rule.hears_all else (self.guide or self.best).position
        r = self.draw("move", rule.draws)
        self._last_move = x, v, p, g, r, t

        v = space.limit(rule.velocity(x, v, p, g, r, t))
        self.position, self.velocity = space.confine(rule.position(x, v, p, g, r, t), v)

    def evaluate(self) -> None:
        """Evaluate the new position, and remember it if it is strictly better."""
        if self.model.problem.bits:  # a string that has not changed costs no evaluation
            string, self._string = self._string, self.position.tolist()
            if string == self._string:
                self.cost = None
                return
        self.cost = self.model.evaluate(self.position, self.index)
        if self.cost is not None and self.cost < self.best.cost:
            self.remember(self.position, self.cost)

    def remember(self, position: np.ndarray, cost: float) -> None:
        """Make this the personal best."""
        t = self.model.iteration
        self.best = Best(cost, t, self.best.priority, position.copy(), self.index)
        if t not in self.withheld:
            self._earlier_offer, self._offer = self._offer, self.best

    def tell(self) -> Best | None:
        """The answer to a neighbor who asks: its best, if it has one and will say."""
        return None if self.silent else self._offer

    def draw(self, purpose: str, count: int = 1) -> tuple[np.ndarray, ...]:
        """`count` arrays (at most 4) of one uniform a coordinate.

        They depend on the seed, `purpose`, the iteration and this particle alone, so asking twice
        in a step gives the same numbers.
        """
        return self.model.draws(purpose, count)[self.index]

    def draw_on_edges(self, purpose: str, others: list[int]) -> np.ndarray:
        """Like `draw`, with one row for each of the `others`, which are particles' indices."""
        return self.model.edge_draws(purpose, self.index, others)

    def explain(self) -> Explanation:
        """Its last move in numbers: whom it heard, whom it chose, and the terms of the step."""
        from .explanation import explain

        return explain(self)

    @property
    def best_position(self) -> np.ndarray:
        return self.best.position.copy()

    @property
    def best_value(self) -> float:
        return self.model.problem.sign * self.best.cost

    @property
    def value(self) -> float | None:
        """The value at the current position; None if it was not evaluated."""
        return None if self.cost is None else self.model.problem.sign * self.cost

    @property
    def informant(self) -> Hashable | None:
        """The label of the particle whose best it chose in the last step."""
        return None if self.guide is None else self.model.swarm.nodes[self.guide.finder]

    def _blend(self) -> np.ndarray:
        """For a rule that hears all: the position plus the weighted mean of every pull."""
        rule, x = self.model.space.rule, self.position
        heard = sorted(self.heard or [self.best], key=lambda best: best.finder)
        r = self.draw_on_edges("pull", [best.finder for best in heard])
        pull, total = np.zeros(len(x)), 0.0
        for best, r_edge in zip(heard, r, strict=True):
            weight = 1.0
            if rule.weighting == "edge":
                weight = self.model.weight(best.finder, self.index)
            elif rule.weighting == "fitness":
                weight = float(fitness_weight(best.cost, (self.guide or best).cost))
            pull, total = pull + weight * rule.pull(x, best.position, r_edge), total + weight
        return x + pull / total

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} {self.label!r}: best {self.best_value:.6g} "
            f"from iteration {self.best.iteration}, informant {self.informant!r}>"
        )
