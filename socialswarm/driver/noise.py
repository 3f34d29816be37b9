"""Judging a noisy result. The best value seen is mostly luck, so its position is evaluated anew."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import draws
from ..problems import Problem
from ..problems.built_in import BuiltIn
from .fingerprints import Fingerprint
from .loop import BatchRun
from .step_costs import StepCosts

FOR_A_RESULT, FOR_A_CURVE = 100, 5  # fresh evaluations of one position


def fresh_cost(problem: Problem, position: np.ndarray, key: draws.Key, count: int) -> float:
    """Give the mean cost of `count` new evaluations, leaving out any that are not finite."""
    points, keys = np.tile(position, (count, 1)), draws.key(key, np.arange(count))
    costs = problem.costs(problem.values(points, keys))
    costs = costs[costs < np.inf]
    return float(costs[0] + (costs - costs[0]).mean()) if len(costs) else np.inf


def value_somewhere(problem: Problem) -> str:
    """Give the value at one fixed point of the initial range, to ten digits, or the error there."""
    low, high = problem.start
    point = low + (high - low) * (np.arange(1, len(low) + 1) * 0.618 % 1)
    try:
        with np.errstate(all="ignore"):
            if problem.reset:
                problem.reset()
            cost = problem.cost(point if problem.bits is None else point.round(), draws.key(0))
        return f"{problem.sign * cost:.10g}"
    except Exception as error:  # a trial that meets such a point will report it
        return type(error).__name__


def repeats(problem: Problem) -> bool:
    """Tell whether a second evaluation gives the same value and leaves its generators the same."""
    code = Fingerprint({"objective": problem.function}, deep=False)
    first, second = ((value_somewhere(problem), code.generator_states()) for _ in range(2))
    return first == second


def is_noisy(problem: Problem) -> bool:
    """Tell whether it says so, or shows it. Only code that can reach a generator is tried out."""
    return problem.noisy or (_may_be_random(problem) and not repeats(problem))


def check_result(problem: Problem, position: np.ndarray, cost: float) -> None:
    """Refuse a result that came from noise which `is_noisy` missed, being rare or local."""
    if np.isfinite(cost) and _may_be_random(problem):
        with np.errstate(all="ignore"):
            again = problem.cost(position)
        if not np.isclose(again, cost, rtol=1e-6, atol=1e-12):
            raise ValueError(
                f"the objective gave {problem.sign * cost} at the best position and now gives "
                f"{problem.sign * again}, so that result was luck. Write it as f(x, rng), draw "
                "from that rng alone and pass noisy=True to ss.Problem"
            )


def _may_be_random(problem: Problem) -> bool:
    """Tell whether it can reach a generator, without having declared noise or state."""
    if problem.noisy or problem.reset or isinstance(problem.function, BuiltIn):
        return False
    return Fingerprint({"objective": problem.function}, deep=False).may_be_random


@dataclass
class Leader:
    """A position that became a trial's best."""

    iteration: int
    evaluation: int
    lucky_cost: float
    position: np.ndarray
    cost: float | None = None  # by fresh evaluations


class NoisyRun(BatchRun):
    """Takes each result, and each decision on the criterion, from fresh evaluations.

    They are not counted against the budget, and the particles never learn of them.
    """

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.keys = draws.key(self.seeds, "judge")
        self.leaders: list[list[Leader]] = [[] for _ in self.live]
        self.lowest = np.full(len(self.live), np.inf)

    def next_steps(self, pace: int) -> int:
        """Take one step at a time, since a later step may replace a leader's position."""
        return 1

    def note_criterion(self, taken: StepCosts) -> None:
        """Note each new leader, and judge those of the trials that are running on."""
        places = np.arange(len(self.live))
        costs, number = taken.in_turn(places, 0 * places)
        lowest = np.fmin.accumulate(np.column_stack([self.lowest[self.live], costs]), axis=1)
        self.lowest[self.live] = lowest[:, -1]
        for k, turn in np.argwhere(costs < lowest[:, :-1]).tolist():
            own_turn = turn - (taken.planted is not None)  # a planted best comes first
            if taken.planted is not None and turn == 0:
                particle = taken.planted[k, 0].argmin()
            else:
                particle = own_turn if taken.turns is None else taken.turns[k, 0, own_turn]
            trial = self.live[k]
            (position,) = self.engine.found(np.array([k]), np.array([particle])).astype(float)
            self.leaders[trial].append(Leader(self.t, number[k, turn], costs[k, turn], position))
            if not self.in_budget[trial]:
                self.find_success(trial, self.leaders[trial][-1:])

    def close(self, k: np.ndarray) -> None:
        """End the budget of some live trials, and judge what they found."""
        for trial in self.live[k].tolist():
            leaders = self.leaders[trial]
            within = [each for each in leaders if each.evaluation <= self.evaluations[trial]]
            if np.isfinite(self.cost[trial]) and within:
                last = within[-1]
                last.position = self.position[trial]  # a tie may have gone to another particle
                self.cost[trial] = self.judge(trial, last)
                if self.cost[trial] <= self.goal:
                    last.lucky_cost = -np.inf
                    self.find_success(trial, within)
                self.redraw_curve(trial, within)
            self.find_success(trial, leaders[len(within) :])
        super().close(k)

    def judge(self, trial: int, leader: Leader) -> float:
        """Give a leader's cost. All get the same noise, so trying many does not favor luck."""
        if leader.cost is None:
            leader.cost = fresh_cost(self.problem, leader.position, self.keys[trial], FOR_A_RESULT)
        return leader.cost

    def find_success(self, trial: int, leaders: list[Leader]) -> None:
        """Note the first of these that seemed to meet the criterion, and does."""
        for leader in leaders:
            hopeful = np.isinf(self.met_iteration[trial]) and leader.lucky_cost <= self.goal
            if hopeful and self.judge(trial, leader) <= self.goal:
                self.met_iteration[trial] = leader.iteration
                self.met_evaluation[trial] = leader.evaluation

    def redraw_curve(self, trial: int, leaders: list[Leader]) -> None:
        """Replace each lucky cost on a trial's curve by a fresh one of the same position."""
        at = np.arange(len(self.history)) if self.checkpoints is None else self.checkpoints
        by_evaluations = self.by_evaluations and self.checkpoints is not None
        since = [each.evaluation if by_evaluations else each.iteration for each in leaders]
        leading = np.searchsorted(since, at, "right") - 1
        costs = np.full(len(leaders) + 1, np.inf)  # the last is for the time before any leader
        for k in np.unique(leading[leading >= 0]).tolist():
            leader, key = leaders[k], draws.key(self.keys[trial], "curve", k)
            known = leader.cost
            costs[k] = (
                fresh_cost(self.problem, leader.position, key, FOR_A_CURVE)
                if known is None
                else known
            )
        if self.checkpoints is None:
            self.history = [(costs[leading], np.concatenate([spent for _, spent in self.history]))]
        else:
            self.curves[trial] = costs[leading]
