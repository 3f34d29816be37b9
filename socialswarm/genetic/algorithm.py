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
    """A genetic algorithm on bit strings, as a baseline for the binary swarm.

    Each generation selects parents by stochastic universal sampling, pairs them at random, crosses
    the pairs and flips bits. A child that equals its parent costs no evaluation.

    Parameters
    ----------
    population : int
        The number of strings.
    crossover_rate : float
        The chance that a pair is crossed; 0 for mutation only.
    mutation_rate : float or "1/L"
        The chance that a bit flips; 0 for crossover only. "1/L" flips one bit a string on average.
    crossover : {"two-point", "one-point", "uniform"}
        Which bits a pair exchanges.
    scaling : {"running-mean", "raw", "window", "sigma"}
        A string's share of the children is its fitness less a floor. In this order, the floor is
        half the mean fitness of all earlier generations; 0; this generation's worst; or its mean
        less two standard deviations. The first two need a maximized fitness of at least 0.
    elitism : int
        How many of the best strings pass on unchanged.
    final_crossover_rate : float, optional
        With `over`, the crossover rate moves in a straight line to this value, and stays there.
    final_mutation_rate : float or "1/L", optional
        The same for the mutation rate.
    over : int, optional
        The number of evaluations in which the rates reach their final values.

    References
    ----------
    Kennedy and Spears (1998). Matching algorithms to problems: an experimental test of the particle
    swarm and some genetic algorithms on the multimodal problem generator.

    Examples
    --------
    >>> import socialswarm as ss
    >>> algorithm = GeneticAlgorithm(20, mutation_rate="1/L", scaling="sigma", elitism=1)
    >>> ss.run(algorithm, ss.problems.peaks(20, 5, seed=1), evaluations=2000, seed=1).success
    True
    >>> algorithm.replace(elitism=2).settings()["elitism"]
    2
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
        """The number of strings."""
        return self.population

    @property
    def kind(self) -> Hashable:
        """Genetic algorithms share a batch only if all their settings are equal."""
        return self

    def replace(self, **settings: Any) -> "GeneticAlgorithm":
        """Give a copy with some settings changed.

        Parameters
        ----------
        **settings
            New values, by the names that the constructor takes.

        Returns
        -------
        GeneticAlgorithm
        """
        names = [field.name for field in dataclasses.fields(self)]
        known = {checks.choice("a GA setting", k, names): v for k, v in settings.items()}
        return dataclasses.replace(self, **known)

    def settings(self) -> dict[str, Any]:
        """Give every setting as plain data.

        Returns
        -------
        dict
        """
        return dataclasses.asdict(self)

    def own_code(self) -> dict[str, Any]:
        """Give the settings that hold your own code: there are none."""
        return {}

    def check_budget(self, unit: str, limit: int) -> None:
        """Accept any budget."""

    def rates(self, bits: int, spent: Any) -> tuple[Any, Any]:
        """Give the crossover and mutation rates once `spent` evaluations are spent."""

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
