"""One trial, start to finish."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from .. import checks, draws
from ..flow import Trace
from ..flow.recorder import trace_size
from ..problems.problem import as_problem
from . import engines
from .budget import PATIENCE, Budget
from .fingerprints import Fingerprint, check_compiled
from .loop import BatchRun
from .noise import NoisyRun, check_result, is_noisy
from .optimizer import Optimizer
from .progress import progress_bar
from .tracks import Tracker, check_has_bests, spread


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What one trial found, from `run`.

    All but the `total_` and `_to_criterion` figures are read at the budget.

    Attributes
    ----------
    best_value : float
        The best value found. Infinitely bad if the objective never gave a finite one. For a noisy
        objective, the mean of 100 fresh evaluations of `best_position`.
    best_position : numpy.ndarray
        Where it was found.
    success : bool or None
        Whether the criterion was met. None if the problem has none.
    iterations_to_criterion, evaluations_to_criterion : float
        When it was met: inf if never, and NaN if the problem has none.
    iterations, evaluations : int
        Spent within the budget.
    total_iterations, total_evaluations : int
        Spent in all, with running on.
    non_finite : int
        Evaluations that gave NaN or an infinite value.
    diverged : bool
        Whether the swarm exploded.
    stop_reason : str
        "iterations", "evaluations", "criterion", "stalled" or "callback".
    curve, curve_evaluations : numpy.ndarray
        The best value after each iteration, and the evaluations spent by then. Entry 0 is the
        initial swarm's.
    diversity : numpy.ndarray or None
        On request, the particles' mean distance from their centroid after each iteration.
    particle_bests : pandas.DataFrame or None
        On request, each particle's `best_value` and `best_position`, by node.
    trace : Trace or None
        On request, who learned what from whom.
    seed : int
        The seed, which repeats the trial.
    engine : str
        The engine that ran it.
    settings : dict
        The settings of the algorithm, the problem and the budget.

    Examples
    --------
    >>> import socialswarm as ss
    >>> result = ss.run(ss.Swarm(ss.topologies.ring(10)), ss.problems.sphere(2), 200, seed=1)
    >>> result.best_value < 0.01, result.message
    (True, 'the iterations are spent')
    """

    best_value: float
    best_position: np.ndarray
    success: bool | None
    iterations_to_criterion: float
    evaluations_to_criterion: float
    iterations: int
    evaluations: int
    total_iterations: int
    total_evaluations: int
    non_finite: int
    diverged: bool
    stop_reason: str
    curve: np.ndarray
    curve_evaluations: np.ndarray
    diversity: np.ndarray | None
    trace: Trace | None
    seed: int
    engine: str
    settings: dict[str, Any]
    particle_bests: Any = None

    @property
    def message(self) -> str:
        """Why the run ended, and anything that went wrong."""
        parts = [ENDINGS[self.stop_reason]]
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


ENDINGS = {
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
    positions: bool = False,
    diversity: bool = False,
    particle_bests: bool = False,
    run_on: int | None = None,
    patience: int = PATIENCE,
    callback: Callable[[int, float, np.ndarray], Any] | None = None,
    progress: bool = True,
    _on_start: Callable[[Any], None] = lambda engine: None,  # lets `minimize` see the particles
) -> Result:
    """Run one trial of an algorithm on a problem.

    Parameters
    ----------
    algorithm : Swarm, GeneticAlgorithm or Optimizer
        What searches.
    problem : Problem or ioh problem
        What it searches.
    iterations : int, optional
        The budget in steps; 1,000 if no budget is given.
    evaluations : int, optional
        The budget in evaluations, which is met exactly.
    seed : int, optional
        Fixes every random number. By default one is drawn, and reported in the result.
    engine : {"auto", "agents", "numpy", "compiled"}
        All give the same result.
    trace : bool
        Record who learned what from whom.
    positions : bool
        Keep every particle's position at every step, as the trace's `trajectory`.
    diversity : bool
        Record the swarm's spatial diversity at each step, which is slower.
    particle_bests : bool
        Keep each particle's final best.
    run_on : int, optional
        If the criterion is not met within the budget, go on until it is or until this many
        iterations or evaluations have passed in all.
    patience : int
        End as "stalled" after this many iterations in a row without an evaluation.
    callback : callable, optional
        Called with the iteration, the best value seen and its position after each step of the
        budget. It stops the run by returning True or raising StopIteration.
    progress : bool
        Show a progress bar if the run takes more than two seconds.

    Returns
    -------
    Result
        What the trial found.

    Examples
    --------
    >>> import socialswarm as ss
    >>> result = run(ss.Swarm(ss.topologies.ring(10)), ss.problems.sphere(2), 200, seed=1)
    >>> result.success, result.evaluations, len(result.curve)
    (True, 2010, 201)
    """
    problem, seed = as_problem(problem), draws.seed_or_new(seed)
    budget = Budget.of(iterations, evaluations, run_on, patience)
    trace, diversity = checks.flag("trace", trace), checks.flag("diversity", diversity)
    if checks.flag("positions", positions) and not trace:
        raise ValueError("positions are kept in the trace, so positions=True needs trace=True")
    if not (callback is None or callable(callback)):
        raise TypeError(f"callback must be callable or None; got {callback!r}")
    engines.check(algorithm, problem, budget, trace)
    check_compiled(problem)
    if checks.flag("particle_bests", particle_bests):
        check_has_bests(algorithm)
    if isinstance(algorithm, Optimizer) and (callback or diversity):
        raise ValueError("an Optimizer runs in one go, so it takes no callback or diversity")
    if run_on is not None and problem.criterion is None:
        raise ValueError(f"run_on needs a criterion to run on to, and {problem.name!r} has none")
    steps = budget.iterations(algorithm.size)
    what = f"a trace of {steps * algorithm.size:,} entries" if trace else f"{steps:,} iterations"
    each_step = 32.0 + positions * 16.0 * algorithm.size * problem.dimensions
    checks.fits(what, each_step * steps + trace * trace_size(steps, algorithm))
    engine = engines.choose(engine, algorithm, problem, budget, [1])
    seeds = draws.counter(seed)
    traces: list[Trace] = []
    spreads: list[float] = []
    trajectory: list[np.ndarray] = []
    noisy = is_noisy(problem)
    own = {name: code for name, code in algorithm.own_code().items() if name in ("rule", "roles")}
    rules = Fingerprint(own, deep=False)
    generators = rules.generator_states()
    tracker = Tracker((), np.empty(0), True, 1, noisy) if particle_bests else None

    def watch(batch_run: BatchRun) -> bool:
        used = batch_run.evaluations if batch_run.by_evaluations else batch_run.iterations
        advance_bar(int(used[0]))
        if batch_run.total_iterations[0] > batch_run.iterations[0]:  # running on
            return False
        if positions:
            trajectory.append(batch_run.engine.x[0].astype(float))
        if diversity:
            with np.errstate(all="ignore"):
                spreads.append(float(spread(batch.x, getattr(batch, "active", None))[0]))
        if callback is None or batch_run.t == 1:
            return False
        try:
            best = float(problem.sign * batch_run.cost[0]), batch_run.position[0].copy()
            answer = callback(batch_run.t - 1, *best)
            return answer is True or answer is np.True_
        except StopIteration:
            return True

    with progress_bar(budget.amount, budget.unit, progress) as advance_bar:
        batch = engines.start(engine, [algorithm], [problem], seeds, trace, budget)
        _on_start(batch)
        on_trace = (lambda _, made: traces.append(made)) if trace else None
        kind = NoisyRun if noisy else BatchRun
        batch_run = kind(batch, problem, seeds, budget, None, on_trace, tracker)
        batch_run.run(watch, every_step=diversity or positions or callback is not None)
    if not noisy:  # or else the objective may have drawn from the same generator
        if rules.generator_states() != generators:
            raise ValueError(
                "the rule draws random numbers of its own, so no seed could repeat this run. Take "
                "them from r and u, by setting the rule's draws and particle_draws"
            )
        check_result(problem, batch_run.position[0], batch_run.cost[0])
    if positions:
        traces[0] = replace(traces[0], trajectory=np.array(trajectory))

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
        particle_bests=tracker and _by_node(algorithm, tracker),
        seed=seed,
        engine=engine,
        settings={
            "algorithm": {"particles": algorithm.size, **algorithm.settings()},
            "problem": problem.settings(),
            "budget": asdict(budget),
        },
    )


def _by_node(swarm: Any, tracker: Tracker) -> Any:
    import pandas as pd

    bests = {"best_value": tracker.values[0], "best_position": list(tracker.positions[0])}
    return pd.DataFrame(bests, pd.Index(swarm.nodes, name="node", tupleize_cols=False))
