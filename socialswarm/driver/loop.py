"""Runs a batch of trials to its budget. An engine only takes steps and says what each cost."""

import time
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from ..flow import Trace
from ..problems import Problem
from ..problems.built_in import BuiltIn
from ..swarm.order import priorities
from .budget import Budget
from .step_costs import StepCosts

RECORD = 2**18  # costs that an engine may return at once


class Engine(Protocol):
    """A batch of trials. Trials are numbered by their place among those still live."""

    @property
    def x(self) -> np.ndarray:
        """Positions, (trials, n, d)."""

    @property
    def p(self) -> np.ndarray:
        """Personal bests, (trials, n, d)."""

    def advance(
        self, t: int, steps: int, allowance: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Take `steps` steps from step `t`, where step 0 only evaluates the starts.

        Evaluate no more than `allowance` points in each trial. Give the costs, (trials, steps, n)
        with NaN where none was evaluated, and the order of turns unless it is 0, 1, 2, ...
        """

    @property
    def plants(self) -> Sequence[tuple[int, int, int, float]]:
        """The bests that were planted before the steps just taken: trial, step, particle, cost."""

    def found(self, trials: np.ndarray, particles: np.ndarray) -> np.ndarray:
        """Give the best point that each of these particles has evaluated, or been handed."""

    def diverged(self, trials: np.ndarray) -> np.ndarray:
        """Tell whether each of these trials has exploded."""

    def take_trace(self, trial: int) -> Trace | None:
        """Give a trial's trace, and stop recording it."""

    def keep(self, trials: np.ndarray) -> None:
        """Drop every trial but these."""


class BatchRun:
    """One batch on its way to the budget, and what has become of each trial.

    The curves are read at `checkpoints`, in the budget's unit. With None the batch must be one
    trial, whose every iteration is kept in `history`. `on_trace` takes a trial's number and its
    trace when its budget is spent, and `tracker` is a `tracks.Tracker`.
    """

    def __init__(
        self,
        engine: Engine,
        problem: Problem,
        seeds: np.ndarray,
        budget: Budget,
        checkpoints: np.ndarray | None,
        on_trace: Callable[[int, Any], None] | None = None,
        tracker: Any = None,
    ) -> None:
        self.engine, self.problem, self.seeds, self.budget = engine, problem, seeds, budget
        self.checkpoints, self.on_trace, self.tracker = checkpoints, on_trace, tracker
        trials, self.n, d = engine.x.shape
        self.priority = priorities(seeds, self.n)
        self.goal = np.nan if problem.criterion is None else problem.sign * problem.criterion
        self.last_step: int = getattr(engine, "last_step", 2**62)  # where an optimizer returned
        self.by_evaluations = budget.unit == "evaluations"
        self.t, self.live = 0, np.arange(trials)  # the next step, and the trials that will take it

        # At the budget, or so far while it lasts.
        self.cost, self.position = np.full(trials, np.inf), np.full((trials, d), np.nan)
        self.iterations, self.evaluations, self.non_finite = np.zeros((3, trials), np.int64)
        self.diverged, self.in_budget = np.zeros(trials, bool), np.ones(trials, bool)
        self.curves = np.full((trials, 0 if checkpoints is None else len(checkpoints)), np.nan)
        self.history: list[tuple[np.ndarray, np.ndarray]] = []  # best costs, evaluations spent
        # To the end of the trial.
        self.met_iteration, self.met_evaluation = np.full((2, trials), np.inf)
        self.total_iterations, self.total_evaluations, self.idle = np.zeros((3, trials), np.int64)
        self.stop_reason = np.full(trials, budget.unit, dtype=object)

    def run(self, watch: Callable[["BatchRun"], Any], every_step: bool = False) -> "BatchRun":
        """Step until all trials end. `watch` is called often, and stops them by returning true."""
        pace = 16 if isinstance(self.problem.function, BuiltIn) else 1  # steps between calls
        while len(self.live):
            began, steps = time.perf_counter(), self.next_steps(1 if every_step else pace)
            if self.tracker:
                steps = self.tracker.before_steps(self, steps)
            with np.errstate(all="ignore"):
                self.step(steps)
            seconds = time.perf_counter() - began
            if steps == pace or seconds > 0.2:
                pace = max(1, int(steps * min(16, 0.1 / (seconds + 1e-6))))
            if watch(self) and len(self.live):
                self.stop_reason[self.live] = "callback"
                with np.errstate(all="ignore"):
                    self.close(np.flatnonzero(self.in_budget[self.live]))
                break
        return self

    def next_steps(self, pace: int) -> int:
        """Give how many steps can be taken with no budget or limit ending before the last."""
        live, budget = self.live, self.budget
        if self.t == 0:
            return 1
        steps = min(pace, RECORD // (len(live) * self.n), self.last_step - self.t + 1)
        if not self.in_budget[live].all():  # steps past meeting the criterion are wasted
            steps = min(steps, 128 if isinstance(self.problem.function, BuiltIn) else 1)
        ends = np.where(self.in_budget[live], budget.amount, budget.limit)
        if not self.by_evaluations:
            return max(1, min(steps, int(ends.min()) - self.t + 1))
        room = (ends - self.total_evaluations[live]).min() // self.n
        return max(1, min(steps, int(room), budget.patience - int(self.idle[live].max())))

    def step(self, steps: int) -> None:
        """Take some steps, and note what they gave."""
        live, budget = self.live, self.budget
        spent, was_in_budget = self.total_evaluations[live], self.in_budget[live]
        ends = np.where(np.isfinite(self.met_iteration[live]), budget.amount, budget.limit)
        binding = self.by_evaluations and (ends - spent < steps * self.n).any()
        costs, turns = self.engine.advance(self.t, steps, ends - spent if binding else None)
        planted = np.full(costs.shape, np.inf) if self.engine.plants else None
        for k, t, i, cost in self.engine.plants:
            planted[k, t - self.t, i] = cost  # type: ignore[index]
        taken = StepCosts(costs, turns, self.cost[live], spent, planted)
        if self.t == 0:
            self.first_cost = costs[:, 0, 0].copy()
        self.total_iterations[live] = self.t + steps - 1
        self.total_evaluations[live] = taken.spent[:, -1]
        self.note_criterion(taken)
        if was_in_budget.any():
            over = self.by_evaluations and taken.spent[was_in_budget, -1].max() > budget.amount
            within = taken.cut_at(budget.amount) if over else taken
            self.note_best(within, was_in_budget)
            self.unevaluated = np.isnan(within.costs[:, -1])
        self.t += steps
        if self.tracker:
            self.tracker.after_steps(self, costs)
        self.end_trials(taken)

    def end_trials(self, taken: StepCosts) -> None:
        """Read the results of trials whose budget these steps spent, and drop those that end."""
        live, budget, steps = self.live, self.budget, taken.steps
        used = (self.total_evaluations if self.by_evaluations else self.total_iterations)[live]
        stalled = np.zeros(len(live), bool)
        if self.by_evaluations:
            idle = (taken.spent[:, :-1] == taken.spent[:, -1:]).sum(axis=1)
            self.idle[live] = np.where(idle == steps, self.idle[live] + steps, idle)
            stalled = self.idle[live] >= budget.patience
        returned = self.t > self.last_step
        due = stalled | returned | (used >= budget.amount)
        self.close(np.flatnonzero(self.in_budget[live] & due))
        met = np.isfinite(self.met_iteration[live]) | np.isnan(self.goal)
        spent_all = used >= np.where(met, budget.amount, budget.limit)
        stalled |= returned & ~spent_all
        ended = stalled | spent_all
        if ended.any():
            self.stop_reason[live[stalled]] = "stalled"
            done = live[ended & np.isfinite(self.met_iteration[live])]  # forget any overshoot
            self.total_evaluations[done] = self.evaluations[done]
            late = done[self.met_evaluation[done] > self.evaluations[done]]
            self.stop_reason[late] = "criterion"
            self.total_iterations[late] = self.met_iteration[late]
            self.total_evaluations[late] = self.met_evaluation[late]
            self.live = live[~ended]
            if len(self.live):
                self.engine.keep(np.flatnonzero(~ended))

    def note_criterion(self, taken: StepCosts) -> None:
        """Note the iteration and the evaluation at which trials first met the criterion."""
        reached = taken.best[:, 1:] <= self.goal
        k = np.flatnonzero(reached[:, -1] & np.isinf(self.met_iteration[self.live]))
        if len(k):
            steps = reached[k].argmax(axis=1)
            costs, number = taken.in_turn(k, steps)
            self.met_iteration[self.live[k]] = self.t + steps
            first = (costs <= self.goal).argmax(axis=1)
            self.met_evaluation[self.live[k]] = number[np.arange(len(k)), first]

    def note_best(self, taken: StepCosts, counted: np.ndarray) -> None:
        """Bring the results at the budget up to date, for the live trials that are `counted`."""
        k = np.flatnonzero(counted)
        trials, best = self.live[k], taken.best[k]
        self.cost[trials], self.evaluations[trials] = best[:, -1], taken.spent[k, -1]
        self.iterations[trials] = self.t + taken.steps - 1
        if not taken.all_finite:
            self.non_finite[trials] += (taken.costs[k] == np.inf).sum(axis=(1, 2))

        improved = best[:, -1] < best[:, 0]
        if improved.any():  # the finder cannot have done better since, so it still holds the point
            lowest, rows = best[improved, -1:], k[improved]
            steps = (best[improved, 1:] == lowest).argmax(axis=1)
            priority = self.priority[self.live[rows]]
            ranks = np.where(taken.costs[rows, steps] == lowest, priority, self.n)
            if taken.planted is not None:  # which is older, and so wins a tie
                ranks = np.where(taken.planted[rows, steps] == lowest, priority - self.n, ranks)
            self.position[self.live[rows]] = self.engine.found(rows, ranks.argmin(axis=1))

        if self.checkpoints is None:
            self.history.append((best[0, 1:], taken.spent[0, 1:]))
        elif self.by_evaluations:
            before, after = taken.spent[k, :1], taken.spent[k, -1:]
            j, c = np.nonzero((self.checkpoints > before) & (self.checkpoints <= after))
            if len(j):
                self.curves[trials[j], c] = taken.best_after(k[j], self.checkpoints[c])
        else:
            due = slice(*np.searchsorted(self.checkpoints, [self.t, self.t + taken.steps]))
            self.curves[trials, due] = best[:, self.checkpoints[due] - self.t + 1]

    def close(self, k: np.ndarray) -> None:
        """End the budget of some live trials."""
        if not len(k):
            return
        trials = self.live[k]
        self.in_budget[trials], self.diverged[trials] = False, self.engine.diverged(k)
        self.curves[trials] = np.where(
            np.isnan(self.curves[trials]), self.cost[trials, None], self.curves[trials]
        )
        if self.tracker:
            self.tracker.close(self, k)
        if self.on_trace:
            for place, trial in zip(k.tolist(), trials.tolist(), strict=True):
                trace: Any = self.engine.take_trace(place)
                if self.by_evaluations and self.budget.run_on:  # the step may have gone on past it
                    trace = trace.without_last(self.unevaluated[place])
                self.on_trace(trial, trace)

    def columns(self) -> dict[str, np.ndarray]:
        """Give each trial's outcome, in the problem's terms. NaN means that it has no criterion."""
        unset = 0 * self.goal
        return {
            "best_value": self.problem.sign * self.cost,
            "success": np.isfinite(self.met_iteration) + unset,
            "iterations_to_criterion": self.met_iteration + unset,
            "evaluations_to_criterion": self.met_evaluation + unset,
            "iterations": self.iterations,
            "evaluations": self.evaluations,
            "total_iterations": self.total_iterations,
            "total_evaluations": self.total_evaluations,
            "non_finite": self.non_finite,
            "diverged": self.diverged,
            "stop_reason": self.stop_reason,
        }
