"""A swarm for objectives that are evaluated elsewhere."""

from contextlib import nullcontext
from typing import Any

import numpy as np

from .. import draws
from ..bulk.base import Bulk
from ..bulk.vectorized import NumpyEngine
from ..flow import Trace
from ..problems.problem import Problem, as_values
from ..swarm import Plant, Swarm
from . import engines
from .budget import PATIENCE

STRETCH = 2**14  # moves between two looks at the trace's recorder, and at whether to compile
_AS_IT_IS = nullcontext()  # compiled steps raise no warnings, and silencing them takes time


def _elsewhere(x: np.ndarray) -> float:
    raise NotImplementedError("its values come through tell()")


class AskTell:
    """The trial that `run` would make, with you evaluating the points. It can be pickled.

    Use it where the objective is an experiment, or a job on another machine.

    Parameters
    ----------
    swarm : Swarm
        The graph and the settings.
    bounds : sequence of (low, high), optional
        One pair for each coordinate.
    seed : int, optional
        Fixes every random number. By default one is drawn, and kept as `seed`.
    **problem
        `init_range`, `bits`, `maximize` or `x0`, as for `Problem`.

    Attributes
    ----------
    iteration : int
        The last whole step. Step 0 is the evaluation of the starts.
    evaluations, non_finite : int
        How many values have been told, and how many of them were NaN or infinite.

    Examples
    --------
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
        if not isinstance(swarm, Swarm) or swarm.particle or swarm.model:
            raise TypeError(f"swarm must be an ss.Swarm of plain particles; got {swarm!r}")
        if any(isinstance(event, Plant) for event in swarm.events):
            raise ValueError("AskTell cannot evaluate a planted position; give it as x0")
        for name in problem.keys() - {"init_range", "bits", "maximize", "x0"}:
            raise TypeError(f"AskTell takes init_range, bits, maximize and x0; got {name}")
        self.problem, self.seed = Problem(_elsewhere, bounds, **problem), draws.seed_or_new(seed)
        swarm.check(self.problem)
        self.iteration, self.evaluations, self.non_finite = -1, 0, 0
        self._engine: Bulk = NumpyEngine([swarm], [self.problem], draws.counter(self.seed), True)
        self._engine.begin(0, 1, None)
        self._asked: np.ndarray | None = None
        self._may_compile = not swarm.own_code()

    def ask(self) -> np.ndarray:
        """Give the next points, a row each: a whole swarm's, or one in sequential order.

        Asking again before `tell` gives the same points.

        Returns
        -------
        numpy.ndarray
            Of shape (points, dimensions).
        """
        last = self.iteration + PATIENCE
        while self._asked is None:
            if self.iteration >= last:
                how = "diverged" if self.diverged else "stalled"
                raise RuntimeError(f"the swarm {how}: no new point in {PATIENCE} iterations")
            if self._engine.turn == self._engine.last_turn:
                self._next_stretch()
            quiet = np.errstate(all="ignore") if type(self._engine) is NumpyEngine else _AS_IT_IS
            with quiet:
                _, self._asked, _ = self._engine.ask()
            if not len(self._asked):
                self.tell([])
        return self._asked.astype(float if self.problem.bits is None else int)

    def tell(self, values: Any) -> None:
        """Take the values of the points that were asked for.

        Parameters
        ----------
        values : array_like
            One for each point, in order. NaN marks a failure.
        """
        if self._asked is None:
            raise RuntimeError("tell() needs points to tell of: call ask() first")
        engine, count = self._engine, len(self._asked)
        values = as_values(np.atleast_1d(values), count)
        costs = self.problem.costs(values)
        engine.tell(costs)
        self._asked, self.evaluations = None, self.evaluations + count
        if costs is not values:  # as they are where all are finite
            self.non_finite += int(np.count_nonzero(costs == np.inf))
        self.iteration = engine.log.first - 1 + engine.turn * engine.log.steps // engine.last_turn

    @property
    def best_value(self) -> float:
        """The best value told so far."""
        return self.problem.sign * float(self._settled().best_costs.min())

    @property
    def best_position(self) -> np.ndarray:
        """Its point; all NaN until a value is finite."""
        engine = self._settled()
        i = engine.state.standing[: engine.space.n].argmin()
        return engine.p[0, i] * (1.0 if engine.best_costs[0, i] < np.inf else np.nan)

    @property
    def diverged(self) -> bool:
        """Whether the swarm has exploded."""
        with np.errstate(all="ignore"):
            return bool(self._settled().diverged(np.zeros(1, int))[0])

    @property
    def trace(self) -> Trace:
        """The flow of information over the whole steps so far."""
        engine = self._settled()
        recorder = engine.trials[0].recorder
        if recorder is None or self.iteration < 0:
            raise RuntimeError("there is no trace until the starts are evaluated")
        engine.record_steps(self.iteration + 1 - engine.log.first)
        return recorder.trace(engine.x[0].copy())

    def _settled(self) -> Bulk:
        self._engine.settle()
        return self._engine

    def _next_stretch(self) -> None:
        engine = self._settled()
        engine.record_steps(engine.log.steps)
        forgone = engine.last_turn * engines.NUMPY_TURN
        if self._may_compile and engines.worth_compiling(engine.swarm, self.problem, forgone):
            from ..bulk.compiled import CompiledEngine

            self._engine, self._may_compile = CompiledEngine.taking_over(engine), False
        self._engine.begin(self.iteration + 1, 1 + STRETCH // engine.space.n, None)
