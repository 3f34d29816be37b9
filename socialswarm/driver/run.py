"""One trial, start to finish."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from .. import checks, draws
from ..flow import Trace
from ..flow.recorder import trace_size
from ..problems.problem import as_problem
from ..swarm.search_space import spatial_diversity
from . import engines
from .budget import PATIENCE, Budget
from .loop import BatchRun
from .progress import progress_bar


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What one trial found. All but the `total_` and `_to_criterion` figures are at the budget."""

    best_value: float  # infinitely bad if the objective never gave a finite value
    best_position: np.ndarray
    success: bool | None  # whether it met the criterion; None if the problem has none
    iterations_to_criterion: float  # inf if it did not; NaN if the problem has none
    evaluations_to_criterion: float
    iterations: int
    evaluations: int
    total_iterations: int  # with any that it ran on for
    total_evaluations: int
    non_finite: int  # evaluations that gave NaN or ±inf
    diverged: bool
    stop_reason: str  # "iterations", "evaluations", "criterion", "stalled" or "callback"
    curve: np.ndarray  # the best value after each iteration; [0] is the initial swarm's
    curve_evaluations: np.ndarray  # evaluations spent by then
    diversity: np.ndarray | None  # the particles' mean distance from their centroid by then
    trace: Trace | None
    seed: int
    engine: str
    settings: dict[str, Any]

    @property
    def message(self) -> str:
        """Why the run ended, and anything that went wrong."""
        parts = [_ENDINGS[self.stop_reason]]
        if self.non_finite == self.evaluations:
            parts.insert(0, "the objective never gave a finite value")
        elif self.non_finite:
            parts.append(f"{self.non_finite:,} evaluations gave NaN or inf")
        if self.diverged:
            parts.insert(0, "the swarm diverged, so check the rule's coefficients or set vmax")
        return "; ".join(parts)

    def __repr__(self) -> str:
        return (
            f"<Result: best {self.best_value:.6g} after {self.iterations:,} iterations and "
            f"{self.evaluations:,} evaluations, seed {self.seed}; {self.message}>"
        )


_ENDINGS = {
    "iterations": "the iterations are spent",
    "evaluations": "the evaluations are spent",
    "criterion": "it ran on and met the criterion",
    "stalled": "it stalled, with no new point to evaluate",
    "callback": "the callback stopped it",
}


def run(
    algorithm: engines.Algorithm,
    problem: Any,
    iterations: int | None = None,
    *,
    evaluations: int | None = None,
    seed: int | None = None,
    engine: str = "auto",
    trace: bool = False,
    diversity: bool = False,
    run_on: int | None = None,
    patience: int = PATIENCE,
    callback: Callable[[int, float, np.ndarray], Any] | None = None,
    progress: bool = True,
) -> Result:
    """Run one trial of a `Swarm` or `GeneticAlgorithm` on a `Problem` or an `ioh` problem.

    Args:
        iterations: The budget in steps; 1,000 if no budget is given.
        evaluations: The budget in evaluations, which is met exactly.
        seed: Fixes every random number. By default one is drawn, and reported in the result.
        engine: "auto", "agents", "numpy" or "compiled". All give the same result.
        trace: Record who learned what from whom.
        diversity: Record the swarm's spatial diversity at each step, which is slower.
        run_on: If the criterion is not met within the budget, go on until it is or until this
            many iterations or evaluations have passed in all.
        patience: End as "stalled" after this many iterations in a row without an evaluation.
        callback: Called with the iteration, best value and best position after each step of
            the budget. It stops the run by returning True or raising StopIteration.
        progress: Show a progress bar if the run takes more than two seconds.

    >>> import socialswarm as ss
    >>> result = run(ss.Swarm(ss.topologies.ring(10)), ss.problems.sphere(2), 200, seed=1)
    >>> result.success, result.evaluations, len(result.curve)
    (True, 2010, 201)
    """
    problem, seed = as_problem(problem), draws.seed_or_new(seed)
    budget = Budget.of(iterations, evaluations, run_on, patience)
    trace, diversity = checks.flag("trace", trace), checks.flag("diversity", diversity)
    if not (callback is None or callable(callback)):
        raise TypeError(f"callback must be callable or None; got {callback!r}")
    engines.check(algorithm, problem, budget, trace)
    if run_on is not None and problem.criterion is None:
        raise ValueError(f"run_on needs a criterion to run on to, and {problem.name!r} has none")
    steps = budget.iterations(algorithm.size)
    what = f"a trace of {steps * algorithm.size:,} entries" if trace else f"{steps:,} iterations"
    checks.fits(what, 32.0 * steps + trace * trace_size(steps, algorithm.size))
    engine = engines.choose(engine, algorithm, problem, budget, [1])
    seeds = draws.counter(seed)
    traces: list[Trace] = []
    spreads: list[float] = []

    def watch(batch_run: BatchRun) -> bool:
        used = batch_run.evaluations if batch_run.by_evaluations else batch_run.iterations
        advance_bar(int(used[0]))
        if batch_run.total_iterations[0] > batch_run.iterations[0]:  # running on
            return False
        if diversity:
            with np.errstate(all="ignore"):
                spreads.append(float(spatial_diversity(batch_run.engine.x[0].astype(float))))
        if callback is None or batch_run.t == 1:
            return False
        try:
            best = float(problem.sign * batch_run.cost[0]), batch_run.position[0].copy()
            answer = callback(batch_run.t - 1, *best)
            return answer is True or answer is np.True_
        except StopIteration:
            return True

    with progress_bar(budget.amount, budget.unit, progress) as advance_bar:
        batch = engines.start(engine, [algorithm], [problem], seeds, trace)
        on_trace = (lambda _, made: traces.append(made)) if trace else None
        batch_run = BatchRun(batch, problem, seeds, budget, None, on_trace)
        batch_run.run(watch, every_step=diversity or callback is not None)

    row = {name: column.tolist()[0] for name, column in batch_run.columns().items()}
    row["success"] = None if problem.criterion is None else bool(row["success"])
    curve, spent = map(np.concatenate, zip(*batch_run.history, strict=True))
    as_bits = problem.bits is not None and np.isfinite(row["best_value"])
    return Result(
        **row,
        best_position=batch_run.position[0].astype(int if as_bits else float),
        curve=problem.sign * curve,
        curve_evaluations=spent,
        diversity=np.array(spreads) if diversity else None,
        trace=traces[0] if trace else None,
        seed=seed,
        engine=engine,
        settings={
            "algorithm": {"particles": algorithm.size, **algorithm.settings()},
            "problem": problem.settings(),
            "budget": asdict(budget),
        },
    )
