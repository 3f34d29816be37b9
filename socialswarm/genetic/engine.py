"""Breeds many trials of one genetic algorithm side by side."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .. import checks, draws
from ..problems import Problem
from ..problems.bit_strings import pack, unpack
from ..problems.objective import Objective
from . import selection, variation
from .algorithm import GeneticAlgorithm

AHEAD = 2**15  # random words drawn at once: more would not fit the processor's cache


class Luck(NamedTuple):
    """The random draws of one generation."""

    offset: np.ndarray  # of each trial's wheel
    shuffle: np.ndarray  # of the parents, as indices into those of all trials
    swaps: np.ndarray | None
    flips: np.ndarray


class GeneticEngine:
    """A batch of trials. Strings are held 64 bits to a word, as (words, trials, population)."""

    plants = ()

    def __init__(
        self, ga: GeneticAlgorithm, problems: Sequence[Problem], seeds: np.ndarray
    ) -> None:
        self.ga, self.bits = ga, problems[0].dimensions
        self.objective = Objective(problems, seeds)
        checks.fits(f"{ga.size:,} strings of {self.bits:,} bits", 40.0 * ga.size * self.bits)
        self.seeds, self.children = draws.counter(seeds), ga.size - ga.elitism
        keys = draws.key(self.seeds[:, None], "start", 0, np.arange(ga.size))
        strings = draws.uniforms(keys, self.bits)[0] > 0.5  # as a binary swarm of this seed starts
        problems[0].put_x0(strings)
        self.words = np.ascontiguousarray(np.moveaxis(pack(strings), -1, 0))
        self.cost = np.full(keys.shape, np.inf)
        self.best_words, self.best_cost = self.words.copy(), self.cost.copy()
        self.spent = np.zeros(len(seeds), np.int64)
        self.earlier = np.zeros((len(seeds), 1))  # the mean fitness of the generations before

    @property
    def x(self) -> np.ndarray:
        return unpack(np.moveaxis(self.words, 0, -1), self.bits)

    @property
    def p(self) -> np.ndarray:
        """The best string seen in each place of the population."""
        return unpack(np.moveaxis(self.best_words, 0, -1), self.bits)

    @property
    def best_costs(self) -> np.ndarray:
        return self.best_cost

    @property
    def active(self) -> np.ndarray:
        return np.ones(self.cost.shape, bool)

    def advance(self, t: int, steps: int, allowance: np.ndarray | None) -> tuple[np.ndarray, None]:
        found = np.full((steps, *self.cost.shape), np.nan)
        luck = self.draw(max(t, 1), t + steps)
        for generation, costs in enumerate(found, t):
            due = self.breed(generation, next(luck)) if generation else np.ones(costs.shape, bool)
            if allowance is not None:
                due &= due.cumsum(axis=1) <= allowance[:, None]
                allowance -= due.sum(axis=1)
            self.evaluate(np.flatnonzero(due), costs, generation)
        return found.swapaxes(0, 1), None

    def draw(self, t: int, end: int) -> Iterator[Luck]:
        """Draw the random numbers of each generation from `t` to before `end`."""
        n, trials = self.children, len(self.seeds)
        flipping = trials * n * self.bits * self.ga.rates(self.bits, 0)[1]
        ahead = max(1, int(AHEAD / (self.words.size + flipping)))
        for first in range(t, end, ahead):
            generations = np.arange(first, min(first + ahead, end))[:, None]
            select, mate, cross, mutate = (
                draws.key(self.seeds, purpose, generations)
                for purpose in ("select", "mate", "cross", "mutate")
            )
            (offsets,) = draws.uniforms(select, 1)
            shuffles = draws.permutations(mate, n) + n * np.arange(trials)[:, None]
            # A changing rate depends on the evaluations spent, so its masks cannot be drawn ahead.
            span = 1 if self.ga.over else ahead
            for k, (offset, shuffle) in enumerate(zip(offsets, shuffles, strict=True)):
                if k % span == 0:
                    swaps, flips = self.masks(cross[k : k + span], mutate[k : k + span])
                swap = None if swaps is None else swaps[:, k % span]
                yield Luck(offset, shuffle, swap, flips[:, k % span])

    def masks(self, cross: draws.Key, mutate: draws.Key) -> tuple[np.ndarray | None, np.ndarray]:
        """Draw which bits are exchanged and which are flipped, at the current rates."""
        crossover, mutation = self.ga.rates(self.bits, self.spent)
        flips = variation.flips(mutate, self.children, self.bits, mutation)
        if not np.any(crossover):
            return None, flips
        couples = self.children // 2
        return variation.swaps(cross, couples, self.bits, crossover, self.ga.crossover), flips

    def breed(self, t: int, luck: Luck) -> np.ndarray:
        """Replace the population, and tell which children differ from their parents."""
        share, mean = selection.shares(self.cost, self.ga.scaling, self.earlier)
        self.earlier += (mean - self.earlier) / t
        parents = selection.universal_sample(share, self.children, luck.offset).take(luck.shuffle)
        change = luck.flips
        if self.ga.elitism:  # the elite come last, and are not changed
            elite = np.argsort(self.cost, axis=1, kind="stable")[:, : self.ga.elitism]
            parents = np.hstack([parents, elite + self.ga.size * np.arange(len(elite))[:, None]])
            change = np.dstack([change, np.zeros((len(change), *elite.shape), np.uint64)])
        self.words, self.cost = _rows(self.words).take(parents, axis=1), self.cost.take(parents)
        if luck.swaps is not None:
            first, second = np.s_[..., : self.children - 1 : 2], np.s_[..., 1 : self.children : 2]
            swapped = (self.words[first] ^ self.words[second]) & luck.swaps
            change[first] ^= swapped
            change[second] ^= swapped
        self.words ^= change
        return np.bitwise_or.reduce(change) != 0

    def evaluate(self, rows: np.ndarray, found: np.ndarray, t: int) -> None:
        """Evaluate these strings, counted through all trials, and note their costs in `found`."""
        if not len(rows):
            return
        words, n = _rows(self.words).take(rows, axis=1), self.ga.size
        costs = self.objective.costs(unpack(words.T, self.bits), rows, n, t)
        found.put(rows, costs)
        self.cost.put(rows, costs)
        self.spent += np.bincount(rows // n, minlength=len(self.spent))
        if (better := costs < self.best_cost.take(rows)).any():
            self.best_cost.put(rows[better], costs[better])
            _rows(self.best_words)[:, rows[better]] = words[:, better]

    def found(self, trials: np.ndarray, particles: np.ndarray) -> np.ndarray:
        return self.p[trials, particles]

    def diverged(self, trials: np.ndarray) -> np.ndarray:
        return np.zeros(len(trials), bool)

    def take_trace(self, trial: int) -> None:
        """A GA has no informants."""

    def keep(self, trials: np.ndarray) -> None:
        for name in ("seeds", "cost", "best_cost", "spent", "earlier"):
            setattr(self, name, getattr(self, name)[trials])
        self.words, self.best_words = self.words.take(trials, 1), self.best_words.take(trials, 1)
        self.objective.keep(trials)


def _rows(words: np.ndarray) -> np.ndarray:
    """A view with the strings of all trials in one row."""
    return words.reshape(len(words), -1)
