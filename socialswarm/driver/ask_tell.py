"""A swarm for objectives that are evaluated elsewhere."""

from typing import Any

import numpy as np

from .. import draws
from ..bulk.arrays import NumpyEngine, Turn
from ..flow import Trace
from ..problems.problem import Problem, as_values
from ..swarm import Swarm
from .budget import PATIENCE


def _elsewhere(x: np.ndarray) -> float:
    raise NotImplementedError("its values come through tell()")


class AskTell:
    """The trial that `run` would make, with you evaluating the points. It can be pickled.

    `bounds` and the other keywords are those of `Problem`.

    >>> import socialswarm as ss
    >>> search = AskTell(ss.Swarm(ss.topologies.ring(10)), [(-5, 5)] * 2, seed=1)
    >>> for _ in range(100):
    ...     points = search.ask()
    ...     search.tell((points**2).sum(axis=1))
    >>> search.best_value < 1e-3, search.evaluations
    (True, 1000)
    """

    def __init__(
        self, swarm: Swarm, bounds: Any = None, *, seed: int | None = None, **problem: Any
    ) -> None:
        if not isinstance(swarm, Swarm) or swarm.particle is not None:
            raise TypeError(f"swarm must be an ss.Swarm of plain particles; got {swarm!r}")
        for name in problem.keys() - {"init_range", "bits", "maximize", "x0"}:
            raise TypeError(f"AskTell takes init_range, bits, maximize and x0; got {name}")
        self.problem, self.seed = Problem(_elsewhere, bounds, **problem), draws.seed_or_new(seed)
        swarm.check(self.problem)
        self.iteration = -1  # the last whole step; 0 is the evaluation of the starts
        self.evaluations = self.non_finite = 0
        self._engine = NumpyEngine([swarm], [self.problem], draws.counter(self.seed), trace=True)
        self._turns: list[Turn] = []  # those left in this step
        self._asked: tuple[np.ndarray, np.ndarray] | None = None  # positions, and which are due
        self._costs = np.empty((1, 1, swarm.size))
        self._informants = np.empty((1, 1, swarm.size), int)

    def ask(self) -> np.ndarray:
        """The next points, a row each: a whole swarm's, or one in sequential or shuffled order.

        Asking again before `tell` gives the same points.
        """
        engine, last = self._engine, self.iteration + PATIENCE
        while self._asked is None:
            if self.iteration >= last:
                how = "diverged" if self.diverged else "stalled"
                raise RuntimeError(f"the swarm {how}: no new point in {PATIENCE} iterations")
            if not self._turns:
                t = self.iteration + 1
                engine.rewire(t)
                self._turns = list(engine.schedule(t, engine.turns(t, 1), 1))
            with np.errstate(all="ignore"):
                x, due, informants = engine.move(self._turns[0])
            self._informants[0, 0, self._turns[0][1]] = informants
            self._asked = x, np.ones(len(x), bool) if due is None else due
            if not self._asked[1].any():
                self.tell([])
        x, due = self._asked
        return x[due].astype(float if self.problem.bits is None else int)

    def tell(self, values: Any) -> None:
        """Give the values of the points that were asked for, in order. NaN marks a failure."""
        if self._asked is None:
            raise RuntimeError("tell() needs points to tell of: call ask() first")
        x, due = self._asked
        costs = np.full(len(x), np.nan)
        costs[due] = self.problem.costs(as_values(np.atleast_1d(values), int(due.sum())))
        turn, self._asked = self._turns.pop(0), None
        t, rows, _, _ = turn
        self._engine.remember(turn, x, costs)
        self._costs[0, 0, rows] = costs
        self.evaluations += int(due.sum())
        self.non_finite += int((costs == np.inf).sum())
        if not self._turns:
            self._engine.note(t, self._costs, self._informants)
            self.iteration = t

    @property
    def best_value(self) -> float:
        return self.problem.sign * self._engine.leader()[0]

    @property
    def best_position(self) -> np.ndarray:
        return self._engine.leader()[1]

    @property
    def diverged(self) -> bool:
        """Whether the swarm has exploded."""
        with np.errstate(all="ignore"):
            return bool(self._engine.diverged(np.zeros(1, int))[0])

    @property
    def trace(self) -> Trace:
        """The flow of information over the whole steps so far."""
        recorder = self._engine.recorders[0]
        if recorder is None or self.iteration < 0:
            raise RuntimeError("there is no trace until the starts are evaluated")
        return recorder.trace(self._engine.x[0].copy())
