"""The genetic algorithms that Kennedy and Spears (1998) set against the binary swarm."""

import dataclasses
import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import checks, draws
from .arithmetic import log
from .problems import Problem
from .problems.objective import Objective

SCALINGS = ("running-mean", "raw", "window", "sigma")
CROSSOVERS = ("two-point", "one-point", "uniform")


@dataclass(frozen=True)
class GeneticAlgorithm:
    """A generational GA on bit strings: select, shuffle, cross neighbors, flip bits.

    Selection is stochastic universal sampling. A child that equals its parent costs no evaluation.

    Args:
        population: The number of strings.
        crossover_rate: The chance that a pair is crossed; 0 for mutation only.
        mutation_rate: The chance that a bit flips, or "1/L"; 0 for crossover only.
        crossover: "two-point", "one-point" or "uniform".
        scaling: What is taken off each fitness before selection, down to no less than 0:
            "running-mean" (half the mean fitness of all earlier generations), "raw" (nothing),
            "window" (this generation's worst) or "sigma" (its mean less two deviations).
            The first two need a maximized fitness that is never negative.
        elitism: How many of the best strings pass on unchanged.
        final_crossover_rate: With `over`, the rate that crossover moves to, linearly.
        final_mutation_rate: The same for mutation.
        over: The evaluations that those moves take.
    """

    population: int = 100
    _: dataclasses.KW_ONLY
    crossover_rate: float = 0.6
    mutation_rate: float | str = 0.001
    crossover: str = "two-point"
    scaling: str = "running-mean"
    elitism: int = 0
    final_crossover_rate: float | None = None
    final_mutation_rate: float | None = None
    over: int | None = None

    def __post_init__(self) -> None:
        own = vars(self)
        own["population"] = checks.whole("population", self.population)
        own["elitism"] = checks.whole("elitism", self.elitism, 0, self.population - 1)
        checks.choice("crossover", self.crossover, CROSSOVERS)
        checks.choice("scaling", self.scaling, SCALINGS)
        finals = [k for k in ("final_crossover_rate", "final_mutation_rate") if own[k] is not None]
        fixed = ["crossover_rate"] + ["mutation_rate"] * (self.mutation_rate != "1/L")
        for name in fixed + finals:
            own[name] = checks.number(name, own[name], 0, 1)
        if bool(finals) != (self.over is not None):
            raise ValueError(f"a final rate and over go together; got {finals}, over={self.over}")
        if finals:
            own["over"] = checks.whole("over", self.over)

    @property
    def size(self) -> int:
        return self.population

    @property
    def kind(self) -> Hashable:
        return self

    def replace(self, **settings: Any) -> "GeneticAlgorithm":
        """A copy with some settings changed."""
        names = [field.name for field in dataclasses.fields(self)]
        known = {checks.choice("a GA setting", k, names): v for k, v in settings.items()}
        return dataclasses.replace(self, **known)

    def settings(self) -> dict[str, Any]:
        """Every setting, as plain data."""
        return dataclasses.asdict(self)

    def check(self, problem: Problem) -> None:
        """Refuse a problem that this algorithm cannot search."""
        if problem.bits is None:
            raise ValueError(f"a GA breeds bits, but problem {problem.name!r} is of real vectors")
        if self.scaling in ("running-mean", "raw") and not problem.maximize:
            raise ValueError(
                f"scaling={self.scaling!r} needs a fitness to maximize, but {problem.name!r} is "
                "minimized; use scaling='window' or 'sigma'"
            )


class GeneticEngine:
    """Breeds a batch of trials of one GA. `x` holds the strings, `p` the best seen in each place."""

    def __init__(
        self, ga: GeneticAlgorithm, problems: Sequence[Problem], seeds: np.ndarray
    ) -> None:
        self.ga, self.objective, self.bits = ga, Objective(problems), problems[0].dimensions
        checks.fits(f"{ga.size:,} strings of {self.bits:,} bits", 40.0 * ga.size * self.bits)
        self.seeds = draws.counter(seeds)
        keys = draws.key(self.seeds[:, None], "start", 0, np.arange(ga.size))
        self.x = draws.uniforms(keys, self.bits)[0] > 0.5  # as a binary swarm of this seed starts
        if problems[0].x0 is not None:
            self.x[:, 0] = problems[0].x0
        self.p = self.x.copy()
        self.cost = np.full(keys.shape, np.inf)
        self.best_cost = self.cost.copy()
        self.spent = np.zeros(len(seeds), np.int64)
        self.sum_of_means = np.zeros(len(seeds))  # of fitness, over the generations before this

    def advance(self, t: int, steps: int, allowance: np.ndarray | None) -> tuple[np.ndarray, None]:
        n = self.ga.size
        found = np.full((steps, *self.cost.shape), np.nan)
        for generation, costs in enumerate(found, t):
            due = self.breed(generation) if generation else np.ones(self.cost.shape, bool)
            if allowance is not None:
                due &= due.cumsum(axis=1) <= allowance[:, None]
                allowance -= due.sum(axis=1)
            rows = np.flatnonzero(due)
            if len(rows):
                strings = self.x.reshape(-1, self.bits)[rows]
                costs.flat[rows] = self.cost.flat[rows] = self.objective.costs(strings, rows, n)
                better = costs < self.best_cost
                self.p[better], self.best_cost[better] = self.x[better], costs[better]
                self.spent += due.sum(axis=1)
        return found.swapaxes(0, 1), None

    def breed(self, t: int) -> np.ndarray:
        """Replace the population, and tell which children differ from their parents."""
        ga = self.ga
        parents = self.select(t)
        parents = np.take_along_axis(
            parents, draws.permutations(draws.key(self.seeds, "mate", t), parents.shape[1]), axis=1
        )
        if ga.elitism:
            elite = np.argsort(self.cost, axis=1, kind="stable")[:, : ga.elitism]
            parents = np.concatenate([parents, elite], axis=1)
        parents += ga.size * np.arange(len(parents))[:, None]
        before = self.x.reshape(-1, self.bits)
        self.x, self.cost = before.take(parents, axis=0), self.cost.take(parents)
        children, touched = self.x[:, : ga.size - ga.elitism], np.zeros(parents.shape, bool)
        if ga.crossover_rate or ga.final_crossover_rate:
            touched[self.cross(t, children)] = True
        if ga.mutation_rate or ga.final_mutation_rate:
            touched[self.mutate(t, children)] = True
        touched[touched] = (self.x[touched] != before[parents[touched]]).any(axis=1)
        return touched

    def select(self, t: int) -> np.ndarray:
        """Each trial's parents, by stochastic universal sampling."""
        fitness, finite = -self.cost, self.cost < np.inf
        if not finite.all():  # these get no children, and leave the others' scaling alone
            fitness = np.where(finite, fitness, 0.0)
        count = np.maximum(finite.sum(axis=1, keepdims=True), 1)
        mean = fitness.cumsum(axis=1)[:, -1:] / count
        if self.ga.scaling == "window":
            floor = fitness.min(axis=1, keepdims=True, where=finite, initial=np.inf)
        elif self.ga.scaling == "sigma":
            squares = (finite * (fitness - mean) ** 2).cumsum(axis=1)[:, -1:]
            floor = mean - 2 * np.sqrt(squares / count)
        elif fitness.min() < 0:
            raise ValueError(
                f"scaling={self.ga.scaling!r} needs a fitness of at least 0; got {fitness.min():g}. "
                "Use scaling='window' or 'sigma'"
            )
        else:
            floor = self.sum_of_means[:, None] / max(t - 1, 1) / 2 * (self.ga.scaling != "raw")
        self.sum_of_means += mean[:, 0]
        share = np.maximum(fitness - floor, 0.0) * finite
        for fallback in (finite, True):  # with nothing to choose by, all are equal
            if (blank := ~share.any(axis=1)).any():
                share[blank] = np.broadcast_to(fallback, share.shape)[blank]
        wheel, wanted = share.cumsum(axis=1), self.ga.size - self.ga.elitism
        (offset,) = draws.uniforms(draws.key(self.seeds, "select", t), 1)
        passed = np.minimum(wheel / wheel[:, -1:] * wanted + offset, wanted).astype(np.intp)
        copies = passed.copy()
        copies[:, 1:] -= passed[:, :-1]
        return (
            np.tile(np.arange(self.ga.size), len(wheel)).repeat(copies.ravel()).reshape(-1, wanted)
        )

    def cross(self, t: int, children: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Cross strings 0 and 1, 2 and 3, and so on, in place. Give those crossed."""
        rate = self.rate(self.ga.crossover_rate, self.ga.final_crossover_rate)
        keys = draws.key(
            draws.key(self.seeds, "cross", t)[:, None], np.arange(children.shape[1] // 2)
        )
        trial, couple = np.nonzero(draws.uniforms(keys, 1)[0][..., 0] < rate)
        keys, bit = draws.key(keys[trial, couple], "cuts"), np.arange(self.bits, dtype=np.int32)
        if self.ga.crossover == "uniform":
            swapped = draws.uniforms(keys, self.bits)[0] < 0.5
        else:
            r1, r2 = draws.uniforms(keys, 1, 2)
            if self.ga.crossover == "one-point":
                swapped = bit > (r1 * (self.bits - 1)).astype(np.int32)
            else:
                cuts = (np.array([r1, r2]) * self.bits).astype(np.int32)
                swapped = (bit >= cuts[0]) != (bit >= cuts[1])
        a, b = (trial, 2 * couple), (trial, 2 * couple + 1)
        swapped &= children[a] != children[b]
        children[a] ^= swapped
        children[b] ^= swapped
        return np.append(trial, trial), np.append(a[1], b[1])

    def mutate(self, t: int, children: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Flip bits in place, drawing the gaps between flips, not each bit. Give those mutated."""
        start = 1 / self.bits if self.ga.mutation_rate == "1/L" else float(self.ga.mutation_rate)
        rate = self.rate(start, self.ga.final_mutation_rate)
        genes, keys = children[0].size, draws.key(self.seeds, "mutate", t)
        size = math.ceil(genes * rate.max() + 4 * math.sqrt(genes * rate.max())) + 2
        while True:
            logs = log(
                np.concatenate([np.maximum(1 - rate, 1e-300), *draws.uniforms(keys, size)], 1)
            )
            gaps = np.floor(np.abs(logs[:, 1:] / logs[:, :1]))  # geometric; inf at a rate of 0
            flips = (gaps + 1).cumsum(axis=1) - 1
            if flips[:, -1].min() >= genes - 1:
                break
            size *= 2
        trial, k = np.nonzero(flips < genes)
        string, bit = np.divmod(flips[trial, k].astype(np.intp), self.bits)
        children[trial, string, bit] ^= True
        return trial, string

    def rate(self, start: float, final: float | None) -> np.ndarray:
        """A rate as it stands now in each trial, as a column."""
        progress = np.minimum(self.spent / (self.ga.over or 1), 1.0)[:, None]
        return start + (0.0 if final is None else final - start) * progress

    def diverged(self, trials: np.ndarray) -> np.ndarray:
        return np.zeros(len(trials), bool)

    def take_trace(self, trial: int) -> None:
        """A GA has no informants."""

    def keep(self, trials: np.ndarray) -> None:
        for name in ("seeds", "x", "p", "cost", "best_cost", "spent", "sum_of_means"):
            setattr(self, name, getattr(self, name)[trials])
        self.objective.keep(trials)
