"""The costs of some steps, read by iteration or by evaluation."""

import numpy as np


class StepCosts:
    """What some steps cost. Column s of `best` and `spent` is the state before step s of them.

    `planted` is None, or shaped like `costs`: the bests that were planted before each step.
    """

    def __init__(
        self,
        costs: np.ndarray,
        turns: np.ndarray | None,
        best: np.ndarray,
        spent: np.ndarray,
        planted: np.ndarray | None = None,
    ) -> None:
        self.costs, self.turns, self.planted = costs, turns, planted
        trials, self.steps, n = costs.shape
        flat, firsts = costs.ravel(), np.arange(0, costs.size, n)
        counts, highest = np.full(len(firsts), n, np.int32), flat.max()
        if np.isnan(highest):
            np.add.reduceat((flat == flat).view(np.uint8), firsts, out=counts)
            highest = np.fmax.reduce(flat)
        self.all_finite = highest != np.inf  # of those that were evaluated
        self.spent = np.column_stack([spent, counts.reshape(trials, -1)]).cumsum(axis=1)
        lowest = np.fmin.reduceat(flat, firsts).reshape(trials, -1)
        if planted is not None:
            lowest = np.fmin(lowest, planted.min(axis=2))
        self.best = np.fmin.accumulate(np.column_stack([best, lowest]), axis=1)

    def in_turn(self, trials: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give one step of each trial: its costs in order of turns, and which evaluation each was.

        Any planted best comes first, and counts as no evaluation.
        """
        costs = self.costs[trials, steps]
        if self.turns is not None:
            costs = np.take_along_axis(costs, self.turns[trials, steps], axis=1)
        spent = self.spent[trials, steps, None]
        number = spent + (costs == costs).cumsum(axis=1)
        if self.planted is None:
            return costs, number
        free = self.planted[trials, steps].min(axis=1, keepdims=True)
        return np.hstack([free, costs]), np.hstack([spent, number])

    def best_after(self, trials: np.ndarray, evaluations: np.ndarray) -> np.ndarray:
        """Give the best cost after exactly so many evaluations, which these steps must reach."""
        span = self.spent[:, -1].max() + 1  # makes one rising sequence of all trials' counts
        rising = (self.spent[:, 1:] + span * np.arange(len(self.spent))[:, None]).ravel()
        steps = np.searchsorted(rising, evaluations + span * trials) - self.steps * trials
        costs, number = self.in_turn(trials, steps)
        within = np.where(number <= evaluations[:, None], costs, np.nan)
        return np.fmin(self.best[trials, steps], np.fmin.reduce(within, axis=1))

    def cut_at(self, evaluations: int) -> "StepCosts":
        """Give the same without any evaluation past that number. For a single step."""
        trials = np.arange(len(self.costs))
        costs, number = self.in_turn(trials, np.zeros_like(trials))
        costs = np.where(number > evaluations, np.nan, costs)[:, -self.costs.shape[2] :]
        if self.turns is not None:
            np.put_along_axis(costs, self.turns[:, 0], costs.copy(), axis=1)
        return StepCosts(
            costs[:, None], self.turns, self.best[:, 0], self.spent[:, 0], self.planted
        )
