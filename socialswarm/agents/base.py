"""What a particle holds, apart from how it behaves."""

from collections.abc import Hashable
from math import inf
from typing import Any

import numpy as np
from mesa.discrete_space import FixedAgent

from ..swarm import Remove, Rule, VectorRule
from .explanation import Explanation, explain
from .moves import Move
from .news import NOBODY, Best


class ParticleBase(FixedAgent):
    """The fields of a `Particle`, its random numbers, and ways to look at it.

    Attributes
    ----------
    label, index
        Its node, and its place in `model.particles`.
    rule : Rule
        The swarm's, or that of its role.
    position, velocity : array
    cost : float or None
        At `position`; None if that was not evaluated. A cost is the value, negated where the
        problem is maximized.
    best : Best
        Its personal best.
    heard : list of Best
        What reached it in the last step.
    guide : Best or None
        The one of those that it chose.
    """

    model: Any

    def __init__(self, model: Any, index: int, x: np.ndarray, v: np.ndarray, priority: int) -> None:
        super().__init__(model)
        self.index, self.label = index, model.swarm.nodes[index]
        self.cell = model.grid[self.label]
        self.cell.particle = self
        self.rule: Rule = model.search_space.rules[model.swarm.role[index]]
        self.memory = self.rule.first_state(len(x)) if isinstance(self.rule, VectorRule) else None
        self.position, self.velocity = x, v
        self.cost: float | None = None
        self.best = Best(inf, 0, priority, index, x.copy(), index, NOBODY)
        self.heard: list[Best] = []
        self.guide: Best | None = None
        self.last_move: Move | None = None
        self.has_moved = True  # false for a bit string that is as it was: it costs no evaluation
        self.removed = False

    def draw(self, purpose: str, count: int = 1) -> tuple[np.ndarray, ...]:
        """Draw random numbers that the trial's seed fixes.

        They depend on the seed, `purpose`, the step and this particle alone, so asking twice in a
        step gives the same numbers.

        Parameters
        ----------
        purpose : str
            Any name. Another name gives other numbers.
        count : int
            How many arrays, at most 4.

        Returns
        -------
        tuple of numpy.ndarray
            Each has one uniform number in (0, 1) for each coordinate.
        """
        return self.model.draws(purpose, count)[self.index]

    def draw_on_edges(self, purpose: str, others: list[int]) -> np.ndarray:
        """Draw random numbers, as `draw` does, for the links to some other particles.

        Parameters
        ----------
        purpose : str
            Any name. Another name gives other numbers.
        others : list of int
            The `index` of each of the other particles.

        Returns
        -------
        numpy.ndarray
            A row for each of them, with one uniform number for each coordinate.

        Examples
        --------
        >>> import socialswarm as ss
        >>> model = ss.SwarmModel(ss.Swarm(ss.topologies.ring(5)), ss.problems.sphere(2), seed=1)
        >>> model.particle(0).draw_on_edges("trust", [1, 4]).shape
        (2, 2)
        """
        return self.model.edge_draws(purpose, self.index, others)[0]

    def remove(self) -> None:
        """Take the particle out: it stops moving, evaluating and being heard.

        Examples
        --------
        >>> import socialswarm as ss
        >>> model = ss.SwarmModel(ss.Swarm(ss.topologies.ring(5)), ss.problems.sphere(2), seed=1)
        >>> model.particle(3).remove()
        >>> len(model.agents)
        4
        """
        self.model.apply(Remove(self.label, at=self.model.next_step))

    def explain(self) -> Explanation:
        """Give its last move in numbers: whom it heard and chose, and the terms of the step.

        Returns
        -------
        Explanation
            Print it, or read its `heard`, `informant`, `terms` and `table`.

        Examples
        --------
        >>> import socialswarm as ss
        >>> model = ss.SwarmModel(ss.Swarm(ss.topologies.ring(5)), ss.problems.sphere(2), seed=1)
        >>> model.step()
        >>> list(model.particle(3).explain().terms)
        ['momentum', 'own', 'social']
        """
        return explain(self)

    @property
    def best_position(self) -> np.ndarray:
        """The position of its personal best."""
        return self.best.position.copy()

    @property
    def best_value(self) -> float:
        """The value of its personal best."""
        return self.model.problem.sign * self.best.cost

    @property
    def value(self) -> float | None:
        """The value at the current position; None if it was not evaluated."""
        return None if self.cost is None else self.model.problem.sign * self.cost

    @property
    def informant(self) -> Hashable | None:
        """The label of the particle that told it the best that it followed in the last step."""
        return None if self.guide is None else self.model.swarm.nodes[self.guide.source]

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} {self.label!r}: best {self.best_value:.6g} "
            f"from iteration {self.best.iteration}, informant {self.informant!r}>"
        )
