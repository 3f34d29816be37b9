"""What is measured on some runs, and the 95% interval of any such measure."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

import socialswarm as ss

from .design import BUDGET, MEASUREMENTS

FACTORS = ["algorithm", "P", "L"]
TAIL = 0.025


class Estimate(NamedTuple):
    """A number or a table of them, with the ends of the interval."""

    value: Any
    low: Any
    high: Any

    def map(self, function: Callable[[Any], Any]) -> "Estimate":
        return Estimate(*map(function, self))

    def columns(self, name: str) -> dict[str, Any]:
        """As a `Report` shows an estimate in a table."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


class Runs:
    """Rows of a study with their curves. A measure has a row a cell and a column an algorithm."""

    def __init__(self, table: pd.DataFrame, curves: pd.DataFrame) -> None:
        self.table, self.curves = table, curves.loc[table["trial_id"]]

    def __add__(self, other: "Runs") -> "Runs":
        table = pd.concat([self.table, other.table], ignore_index=True)
        return Runs(table, pd.concat([self.curves, other.curves]))

    def only(self, names: Mapping[str, str]) -> "Runs":
        """The runs of some algorithms, each under a new name."""
        rows = self.table[self.table["algorithm"].isin(list(names))]
        return Runs(rows.assign(algorithm=rows["algorithm"].map(names)), self.curves)

    @cached_property
    def mean_curves(self) -> pd.DataFrame:
        """A row for each cell and algorithm, and a column a measurement."""
        return self._means(self.curves)

    def at(self, evaluations: int) -> pd.DataFrame:
        """The mean best fitness so far."""
        return self._by_cell[evaluations]

    @cached_property
    def area(self) -> pd.DataFrame:
        """The mean best fitness over the measurements from 1,000 on."""
        return self.mean_curves.loc[:, 1000:].mean(axis=1).unstack()

    @cached_property
    def time(self) -> pd.DataFrame:
        """The mean evaluations to the optimum. A failure counts as the whole budget."""
        return self._means(self.table["evaluations_to_criterion"].clip(upper=BUDGET)).unstack()

    @cached_property
    def manova(self) -> pd.DataFrame:
        """A row an effect, with the F that is significant at the paper's 0.0001 as `critical`."""
        table = self._analysis(ss.statistics.manova).set_index("effect")
        return table.assign(critical=stats.f.isf(0.0001, table["df"], table["df_error"]))

    @cached_property
    def f_over_time(self) -> pd.DataFrame:
        return self.f_at(MEASUREMENTS)

    def f_at(self, measurements: list[int]) -> pd.DataFrame:
        """The univariate F, with a row a measurement and a column an effect."""
        table = self._analysis(ss.statistics.anova_over_time, checkpoints=measurements)
        return table.pivot(index="evaluations", columns="effect", values="F")

    def estimate(self, measure: Callable[["Runs"], Any]) -> Estimate:
        """A measure with its jackknife interval. For a mean that is Student's interval."""
        value, others = measure(self), np.array([measure(runs) for runs in self._one_left_out])
        n = len(others)
        reach = stats.t.isf(TAIL, n - 1) * np.sqrt((n - 1) * others.var(axis=0))
        return Estimate(value, value - reach, value + reach)

    def f_estimate(self, measure: Callable[["Runs"], Any]) -> Estimate:
        """The same for F statistics, by way of their roots, which are nearer to normal."""
        roots = self.estimate(lambda runs: np.sqrt(measure(runs)))
        return roots.map(lambda root: np.maximum(root, 0) ** 2)

    def least(self, measure: Callable[["Runs"], Any]) -> Estimate:
        """The least of several measures, for a claim about all of them.

        The upper end has Bonferroni's correction: of many measures, one may be low by chance.
        """
        value, low, high = self.estimate(lambda runs: np.ravel(measure(runs)))
        t, wider = stats.t.isf([TAIL, TAIL / len(value)], len(self._one_left_out) - 1)
        high = value + (high - value) * wider / t
        return Estimate(value, low, high).map(lambda values: float(values.min()))

    @cached_property
    def _by_cell(self) -> pd.DataFrame:
        return self.mean_curves.unstack()

    @cached_property
    def _one_left_out(self) -> list["Runs"]:
        """Without the k-th problem of every cell, for each k."""
        trial = self.table["trial"]
        return [Runs(self.table[trial != k], self.curves) for k in trial.unique()]

    def _means(self, values: Any) -> Any:
        cells = [self.table[name].set_axis(values.index) for name in ("L", "P", "algorithm")]
        return values.groupby(cells).mean()

    def _analysis(self, analyze: Callable[..., pd.DataFrame], **options: Any) -> pd.DataFrame:
        """Only F is read, so no time goes into resampling for p."""
        return analyze(self.table, self.curves, FACTORS, paired=False, resamples=1, **options)


def share(hits: Any) -> Estimate:
    """The share of runs that are hits, with Clopper and Pearson's interval."""
    test = stats.binomtest(int(np.sum(hits)), len(hits))
    return Estimate(float(test.statistic), *map(float, test.proportion_ci()))


def lead(measure: pd.DataFrame, name: str) -> pd.DataFrame:
    """By how much one algorithm exceeds each of the others."""
    return measure.drop(columns=name).rsub(measure[name], axis=0)
