"""The agent model as an engine for the driver."""

import numpy as np

from ..flow import Trace
from ..problems import Problem
from ..swarm import Swarm
from ..swarm.order import shuffles
from .model import SwarmModel


class AgentEngine:
    """Steps one model."""

    def __init__(self, swarm: Swarm, problem: Problem, seed: int) -> None:
        self.model: SwarmModel = (swarm.model or SwarmModel)(swarm, problem, seed)
        self.plants: list[tuple[int, int, int, float]] = []
        self._counted = self._planted = 0

    @property
    def x(self) -> np.ndarray:
        return self.model.positions[None]

    @property
    def v(self) -> np.ndarray:
        return np.array([[particle.velocity for particle in self.model.particles]])

    @property
    def p(self) -> np.ndarray:
        return np.array([[particle.best.position for particle in self.model.particles]])

    @property
    def best_costs(self) -> np.ndarray:
        return np.array([[particle.best.cost for particle in self.model.particles]])

    @property
    def active(self) -> np.ndarray:
        return np.array([[not particle.removed for particle in self.model.particles]])

    def found(self, trials: np.ndarray, particles: np.ndarray) -> np.ndarray:
        """Give the best position so far. A subclass may have let its finder forget it."""
        held = self.model.particles[particles[0]].best
        return (self.model.best if self.model.best.finder == held.finder else held).position[None]

    def advance(
        self, t: int, steps: int, allowance: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        model, ledger, n = self.model, self.model.ledger, self.model.swarm.size
        ledger.budget = None if allowance is None else model.evaluations + int(allowance[0])
        costs, seeds, self.plants = np.empty((steps, n)), [], []
        for row in costs:
            if t > 0:
                model.step()
            row[:] = ledger.costs  # None becomes NaN
            seeds.append(model.seed)
            new, self._planted = ledger.plants[self._planted :], len(ledger.plants)
            self.plants += [(0, model.iteration, i, cost) for i, cost in new]
        self._counted += int(np.count_nonzero(~np.isnan(costs)))
        if self._counted != model.evaluations or model.iteration != t + steps - 1:
            raise ValueError(
                "in run and Study a model's step() calls SwarmModel.step once, and a particle "
                "evaluates at most once a step; step a SwarmModel yourself to try other behavior"
            )
        if model.best.cost < (ledger.best.cost if ledger.best else np.inf):
            raise ValueError(
                "a particle remembers a cost below any that the run has evaluated, so the run "
                "could not count it; take each cost from self.model.evaluate(position)"
            )
        if t == 0 or model.swarm.order != "shuffled":
            return costs[None], None
        turns = [shuffles(seed, now, n) for now, seed in enumerate(seeds, t)]
        return costs[None], np.concatenate(turns, axis=1)

    def diverged(self, trials: np.ndarray) -> np.ndarray:
        return np.array([self.model.diverged])

    def take_trace(self, trial: int) -> Trace:
        return self.model.trace

    def keep(self, trials: np.ndarray) -> None:
        """The driver drops the only trial when it has no more steps to ask for."""
