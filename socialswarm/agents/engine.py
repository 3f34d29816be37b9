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
        self.model = SwarmModel(swarm, problem, seed)
        self.p = self.model.positions[None]
        self._costs = np.full(swarm.size, np.inf)  # of p, which a subclass may not keep itself
        self._counted = 0

    @property
    def x(self) -> np.ndarray:
        return self.model.positions[None]

    def advance(
        self, t: int, steps: int, allowance: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        model = self.model
        model.budget = None if allowance is None else model.evaluations + int(allowance[0])
        costs = np.empty((steps, model.swarm.size))
        for row in costs:
            if t > 0:
                model.step()
            row[:] = [particle.cost for particle in model.particles]  # None becomes NaN
            for i in np.flatnonzero(row < self._costs):
                self._costs[i], self.p[0, i] = row[i], model.particles[i].position
        self._counted += int(np.count_nonzero(~np.isnan(costs)))
        if self._counted != model.evaluations:
            raise ValueError(
                "in run and Study a particle evaluates at most once a step, and keeps the result "
                "as its cost; step a SwarmModel yourself to try other behavior"
            )
        shuffled = t > 0 and model.swarm.order == "shuffled"
        turns = (
            shuffles(model.seed, np.arange(t, t + steps), len(self._costs)) if shuffled else None
        )
        return costs[None], turns

    def diverged(self, trials: np.ndarray) -> np.ndarray:
        return np.array([self.model.diverged])

    def take_trace(self, trial: int) -> Trace:
        return self.model.trace

    def keep(self, trials: np.ndarray) -> None:
        """The driver drops the only trial when it has no more steps to ask for."""
