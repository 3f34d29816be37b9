"""The settings of a genetic algorithm."""

import dataclasses
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import checks
from ..problems import Problem
from .selection import SCALINGS
from .variation import CROSSOVERS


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

    >>> GeneticAlgorithm(crossover_rate=0, mutation_rate="1/L").rates(bits=50, spent=0)
    (0.0, 0.02)
    """

    population: int = 100
    _: dataclasses.KW_ONLY
    crossover_rate: float = 0.6
    mutation_rate: float | str = 0.001
    crossover: str = "two-point"
    scaling: str = "running-mean"
    elitism: int = 0
    final_crossover_rate: float | None = None
    final_mutation_rate: float | str | None = None
    over: int | None = None

    def __post_init__(self) -> None:
        own = vars(self)
        own["population"] = checks.whole("population", self.population)
        own["elitism"] = checks.whole("elitism", self.elitism, 0, self.population - 1)
        checks.choice("crossover", self.crossover, CROSSOVERS)
        checks.choice("scaling", self.scaling, SCALINGS)
        finals = [k for k in ("final_crossover_rate", "final_mutation_rate") if own[k] is not None]
        for name in ["crossover_rate", "mutation_rate", *finals]:
            if "crossover" in name:
                own[name] = checks.number(name, own[name], 0, 1)
            elif not (isinstance(own[name], str) and own[name] == "1/L"):
                own[name] = checks.number(f"{name}, unless '1/L',", own[name], 0, 1)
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

    def own_code(self) -> dict[str, Any]:
        """Give the settings that hold your own code: there are none."""
        return {}

    def check_budget(self, unit: str, limit: int) -> None:
        """Accept any budget."""

    def rates(self, bits: int, spent: Any) -> tuple[Any, Any]:
        """The crossover rate and the mutation rate once `spent` evaluations are spent."""

        def moved(start: Any, final: Any) -> Any:
            start, final = (1 / bits if rate == "1/L" else rate for rate in (start, final))
            if final is None:
                return start
            return start + (final - start) * np.minimum(spent / self.over, 1.0)

        return (
            moved(self.crossover_rate, self.final_crossover_rate),
            moved(self.mutation_rate, self.final_mutation_rate),
        )

    def check(self, problem: Problem) -> None:
        """Refuse a problem that this algorithm cannot search."""
        if problem.bits is None:
            raise ValueError(f"a GA breeds bits, but problem {problem.name!r} is of real vectors")
        if self.scaling in ("running-mean", "raw") and not problem.maximize:
            raise ValueError(
                f"scaling={self.scaling!r} needs a fitness to maximize, but {problem.name!r} is "
                "minimized; use scaling='window' or 'sigma'"
            )
