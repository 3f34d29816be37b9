"""Records a trial as format 1 did, for engines that report no tags."""

from typing import Any

import numpy as np

from ..swarm.adjacency import Adjacency
from ..swarm.search_space import SearchSpace
from .format_1 import migrate
from .recorder import _places
from .recording import Events
from .trace import Trace

BUFFER = 2**18  # personal bests held before they are boiled down to discoveries


class Recorder:
    """Keeps every informant, and a personal best only where it changes."""

    def __init__(self, space: SearchSpace, seed: int, adjacency: Adjacency) -> None:
        self.space, self.seed = space, seed
        self._adjacencies = [(1, adjacency)]
        self.silenced: tuple[tuple[int, int], ...] = ()
        self.withheld: tuple[tuple[int, int, int], ...] = ()
        self.reseeded: tuple[tuple[int, int], ...] = ()
        self._index = np.min_scalar_type(-space.n - 1)
        self._informants: list[np.ndarray] = []
        self._events: list[Events] = []
        self._pending: list[np.ndarray] = []
        self._costs = np.full((1, space.n), np.inf)  # the last row that was boiled down
        self._done = self._waiting = 0  # rows boiled down, and rows pending

    def add(self, best_costs: np.ndarray, informants: np.ndarray) -> None:
        """Record some iterations, a row each. The first row ever added is iteration 0."""
        self._informants.append(informants.astype(self._index))
        self._pending.append(best_costs)
        self._waiting += len(best_costs)
        if self._waiting * self.space.n >= BUFFER:
            self._boil_down()

    def plant(self, particle: int, cost: float) -> None:
        """Record a best that was put there, after the last iteration, and not found."""
        self._boil_down()
        self._costs = self._costs.copy()
        self._costs[0, particle] = cost
        self._found([self._done - 1], [particle], np.array([cost]), planted=True)

    def rewire(self, iteration: int, adjacency: Adjacency) -> None:
        """Record the graph that steps use from `iteration` on."""
        # A graph may change at every step, so keep a copy that takes a few bytes an edge.
        sources, targets = (
            adjacency.sources.astype(self._index),
            adjacency.targets.astype(self._index),
        )
        plain = (adjacency.weights == 1).all()
        weights = np.broadcast_to(1.0, len(sources)) if plain else adjacency.weights
        copy = Adjacency(adjacency.nodes, sources, targets, weights, adjacency.directed)
        self._adjacencies.append((iteration, copy))

    def logs(self) -> list[list[Any]]:
        """The lists of what was recorded. They only grow, and their entries never change."""
        return [self._informants, self._events, self._pending, self._adjacencies]

    def trace(self, positions: np.ndarray) -> Trace:
        self._boil_down()
        swarm = self.space.swarm
        old = Trace(
            tags=np.empty(0),
            nodes=self._adjacencies[0][1].nodes,
            informants=np.concatenate(self._informants)[1:],
            events=Events(*map(np.concatenate, zip(*self._events, strict=True))),
            adjacencies=tuple(dict(self._adjacencies).items()),
            positions=positions,
            seed=self.seed,
            maximize=self.space.problem.maximize,
            order=swarm.order,
            silenced=self.silenced,
            withheld=self.withheld,
            reseeded=self.reseeded,
            places=_places(swarm),
        )
        weighting = swarm.rule.weighting if swarm.rule.hears_all else None
        return migrate(old, swarm.include_self, swarm.link_failure, weighting)

    def _boil_down(self) -> None:
        if not self._pending:
            return
        costs = np.concatenate([self._costs, *self._pending])
        changed = np.flatnonzero(costs[1:] != costs[:-1])
        steps, particles = np.divmod(changed, self.space.n)
        self._found(steps + self._done, particles, costs[1:].ravel()[changed], planted=False)
        self._costs, self._pending = costs[-1:].copy(), []
        self._done, self._waiting = self._done + self._waiting, 0

    def _found(self, iterations: Any, particles: Any, costs: np.ndarray, planted: bool) -> None:
        self._events.append(
            Events(
                np.asarray(iterations, np.int32),
                np.asarray(particles, self._index),
                self.space.problem.sign * costs,
                np.full(len(costs), planted),
            )
        )
