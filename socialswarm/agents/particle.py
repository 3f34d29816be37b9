"""One particle: it listens, moves, and evaluates where it landed."""

import numpy as np

from .base import ParticleBase
from .moves import move_by_rule
from .news import Best


class Particle(ParticleBase):
    """A Mesa agent that holds a position x, a velocity v and a personal best p.

    To try a new behavior, override any of these methods and pass the class as
    `Swarm(graph, particle=...)`. The model calls `step`, applies Vmax and the walls, and then
    calls `evaluate`. In synchronous order all particles step before any evaluates.

    Examples
    --------
    >>> import socialswarm as ss
    >>> class Careless(Particle):
    ...     def step(self):  # listens only half the time
    ...         if self.draw("whim")[0][0] < 0.5:
    ...             self.listen()
    ...         self.move()
    ...
    ...     def evaluate(self):  # keeps each new place, even a worse one
    ...         self.remember(self.position, self.model.evaluate(self.position))
    >>> swarm = ss.Swarm(ss.topologies.ring(5), particle=Careless)
    >>> ss.SwarmModel(swarm, ss.problems.sphere(2)).particle(3).tell().source
    3
    """

    def step(self) -> None:
        """Take a turn."""
        self.listen()
        self.move()

    def listen(self) -> None:
        """Hear the neighbors' bests, and take the best of them as the guide g."""
        self.heard = self.model.hear(self)
        self.guide = min(self.heard, default=None)

    def move(self) -> None:
        """Fly by the rule. By default v ← χ (v + U(0, φ)(p - x) + U(0, φ)(g - x)), x ← x + v."""
        self.position, self.velocity = move_by_rule(self)

    def evaluate(self) -> None:
        """Evaluate the new position, and remember it if it is strictly better."""
        self.cost = self.model.evaluate(self.position) if self.has_moved else None
        if self.cost is not None and self.cost < self.best.cost:
            self.remember(self.position, self.cost)

    def remember(self, position: np.ndarray, cost: float) -> None:
        """Make this the personal best.

        Parameters
        ----------
        position : numpy.ndarray
            The point.
        cost : float
            Its value, negated if the problem is maximized.
        """
        self.best = self.model.discover(self, position, cost)

    def tell(self) -> Best | None:
        """Give the best that the neighbors are to hear, or None to say nothing.

        Returns
        -------
        Best or None
        """
        return self.model.links.allowed(self.index, self.best)
