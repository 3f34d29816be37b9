"""Anyone's optimizer as an algorithm, under the same counting and budgets as a swarm."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from .. import checks, draws
from ..problems import Problem
from ..problems.boxes import FAR
from .budget import Budget


class Optimizer:
    """Another library's optimizer, or your own, for `run` and `Study`.

    Every call of the objective is counted, and the optimizer is interrupted once the budget is
    spent. The result is the best point that it evaluated, whatever it returns.

    Parameters
    ----------
    function : callable
        Called as `function(f, bounds, evaluations, seed, **options)`. It must minimize `f`, which
        takes one point; a problem that is maximized is negated. `bounds` is a list of (low, high)
        pairs: the problem's bounds, or else its initial range. `evaluations` is the most that it
        may spend. It must take all its random numbers from `seed`, a whole number below 2³¹.
    restart : bool
        If it returns before the budget is spent, call it again with another seed.
    **options
        Numbers, text or None for the function. They are saved, and may be a study's factors.

    Examples
    --------
    >>> import socialswarm as ss
    >>> def random_search(f, bounds, evaluations, seed):
    ...     rng = np.random.default_rng(seed)
    ...     while True:
    ...         f(rng.uniform(*np.transpose(bounds)))
    >>> optimizer = ss.Optimizer(random_search)
    >>> result = ss.run(optimizer, ss.problems.sphere(2), evaluations=500, seed=1)
    >>> result.evaluations, result.best_value < 100
    (500, True)
    >>> optimizer.replace(restart=False).settings()
    {'optimizer': 'random_search', 'restart': False, 'options': {}}
    """

    size = 1  # to the driver it is one particle, whose every evaluation is a step

    def __init__(
        self, function: Callable[..., Any], /, *, restart: bool = False, **options: Any
    ) -> None:
        if not callable(function):
            raise TypeError(
                f"an Optimizer needs a function of (f, bounds, evaluations, seed); got {function!r}"
            )
        self.function, self.restart = function, checks.flag("restart", restart)
        self.options = {k: v.item() if isinstance(v, np.generic) else v for k, v in options.items()}
        for name, value in self.options.items():
            if not isinstance(value, float | int | str | None):
                raise TypeError(f"option {name} must be a number, text or None; got {value!r}")

    @property
    def kind(self) -> Hashable:
        """Equal for algorithms that can share a batch."""
        return self

    def replace(self, **settings: Any) -> "Optimizer":
        """Give a copy with `restart` or some of its options changed.

        Parameters
        ----------
        **settings
            New values, by name.

        Returns
        -------
        Optimizer
        """
        known = {"restart": self.restart, **self.options}
        for name in settings:
            checks.choice("a setting of this optimizer", name, known)
        return Optimizer(self.function, **known | settings)

    def settings(self) -> dict[str, Any]:
        """Give the settings as plain data. The function appears by name.

        Returns
        -------
        dict
        """
        name = getattr(self.function, "__name__", type(self.function).__name__)
        return {"optimizer": name, "restart": self.restart, "options": self.options}

    def own_code(self) -> dict[str, Any]:
        """Give the code that cannot be saved."""
        return {"optimizer": self.function}

    def check(self, problem: Problem) -> None:
        """Refuse a problem whose start an optimizer would not be told."""
        if problem.x0 is not None:
            raise ValueError(
                f"an Optimizer chooses its own start, but {problem.name!r} has an x0; "
                "give it problem.replace(x0=None)"
            )

    def check_budget(self, unit: str, limit: int) -> None:
        """Refuse a budget of iterations, which cannot be counted from outside."""
        if unit != "evaluations":
            raise ValueError(f"an Optimizer needs evaluations= as its budget; got {limit:,} {unit}")
        checks.fits(f"{limit:,} evaluations", 48.0 * limit)

    def __repr__(self) -> str:
        given = ({"restart": True} if self.restart else {}) | self.options
        parts = [self.settings()["optimizer"], *(f"{k}={v!r}" for k, v in given.items())]
        return f"Optimizer({', '.join(parts)})"


class _Spent(BaseException):
    """Interrupts an optimizer. One that catches every Exception lets this through."""


class OptimizerEngine:
    """Runs one trial to its end, and then hands the driver its evaluations, one a step."""

    plants: Sequence[Any] = ()

    def __init__(self, optimizer: Optimizer, problem: Problem, seed: int, budget: Budget) -> None:
        self.problem, self.budget, self.noise = problem, budget, draws.key(seed, "noise")
        self.walls = np.array([[-FAR], [FAR]]) if problem.bounds is None else problem.bounds.T
        # What noise makes look like a success may be none, so a noisy trial goes on to its limit.
        criterion = None if problem.noisy else problem.criterion
        self.goal = -np.inf if criterion is None else problem.sign * criterion
        self.costs: list[float] = []
        self.steps: list[int] = []  # those that gave the first point or a new best
        self.points: list[np.ndarray] = []
        self.lowest, self.refused, self.t = np.inf, 0, 0

        box = problem.start if problem.bounds is None else self.walls
        bounds = [(low, high) for low, high in box.T.tolist()]
        while not self.spent:
            before = len(self.costs)
            own_seed = 1 + int(draws.derive(seed, "optimizer", before)[0]) % (2**31 - 1)
            try:
                arguments = self.evaluate, list(bounds), budget.limit - before, own_seed
                optimizer.function(*arguments, **optimizer.options)
            except (_Spent, Exception):  # a library in C may pass it on as an error of its own
                if not self.spent:
                    raise
            if not optimizer.restart or len(self.costs) == before:
                break
        if not self.costs:
            raise ValueError(f"{optimizer} never called f with a point within the bounds")
        self.last_step = len(self.costs) - 1

    def __getstate__(self) -> None:
        raise TypeError(
            "f cannot be copied to another process, where its calls would not be counted. Run the "
            "optimizer with one worker, and use more cores through Study.run(jobs=)"
        )

    @property
    def spent(self) -> bool:
        """Whether the trial is over."""
        end = self.budget.amount if self.lowest <= self.goal else self.budget.limit
        return len(self.costs) >= end or self.refused >= self.budget.patience

    def evaluate(self, x: Any) -> float:
        """Give a point's cost. Outside the bounds it is infinite, and nothing is spent."""
        if self.spent:
            raise _Spent
        problem, t, point = self.problem, len(self.costs), np.array(x, float)
        if point.shape != (problem.dimensions,) or problem.bits is not None:
            point = problem.point("the point given to f", x)
        if not ((point >= self.walls[0]) & (point <= self.walls[1])).all():
            self.refused += 1
            return np.inf
        with np.errstate(all="ignore"):
            cost = problem.cost(point, draws.key(self.noise, t, 0) if problem.noisy else None)
        if cost < self.lowest or t == 0:
            self.lowest = cost
            self.steps.append(t)
            self.points.append(point)
        self.costs.append(cost)
        self.refused = 0
        return cost

    @property
    def p(self) -> np.ndarray:
        """The best point up to the last step handed out, (1, 1, d)."""
        return self.points[bisect_right(self.steps, self.t) - 1][None, None]

    x = p

    @property
    def best_costs(self) -> np.ndarray:
        """That point's cost, (1, 1)."""
        return np.array([[self.costs[self.steps[bisect_right(self.steps, self.t) - 1]]]])

    def advance(self, t: int, steps: int, allowance: np.ndarray | None) -> tuple[np.ndarray, None]:
        """Give the costs of the next evaluations."""
        self.t = t + steps - 1
        return np.reshape(self.costs[t : t + steps], (1, steps, 1)), None

    def found(self, trials: np.ndarray, particles: np.ndarray) -> np.ndarray:
        """Give the best point so far."""
        return self.p[0]

    def diverged(self, trials: np.ndarray) -> np.ndarray:
        """Say no: there are no velocities to tell by."""
        return np.zeros(1, bool)

    def take_trace(self, trial: int) -> None:
        """Give nothing, since there are no informants."""

    def keep(self, trials: np.ndarray) -> None:
        """Do nothing: the driver drops the only trial when it ends."""
