"""What one reading's trials show: the analyses that the claims and the report draw on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import numpy as np
import pandas as pd
from scipy import optimize, special

import socialswarm as ss

from . import published, scores
from .experiment import Outcome
from .scores import Columns, spearman

RESPONSES = {"performance": "performance", "proportion": "success", "iterations": "time"}
EFFECTS = ["include_self", *published.FACTORS]
SEEN_IN_SECOND_STAGE = ["von-neumann", "gbest"]  # the special graphs that section VI names
COMPARED = ["gbest, self", "ring, self", "ring, no self", "von-neumann, self"]
TOP = 20


@dataclass(frozen=True)
class Findings:
    """The `*_estimates` have a row a quantity, with its value and bootstrap interval."""

    outcome: Outcome

    @cached_property
    def appendix(self) -> pd.DataFrame:
        """The trials of the appendix's cells: all random graphs but those with k = 4."""
        return self.outcome.random.query("paper_n > 0")

    def anova(self, measure: str, graph_as_unit: bool) -> pd.DataFrame:
        """Main effects. The paper takes a graph's runs with and without self as independent."""
        table = self.appendix if graph_as_unit else self.appendix.assign(algorithm=self._swarms)
        options = {"on": RESPONSES[measure], "ranks": measure == "iterations"}
        return ss.statistics.anova(table, EFFECTS, **options, interactions=False, paired=False)

    @cached_property
    def effects(self) -> pd.DataFrame:
        """The three analyses of variance with the graph as the unit, by measure and effect."""
        tables = {name: self.anova(name, True).set_index("effect") for name in RESPONSES}
        return _with_shares(pd.concat(tables, names=["measure"]), self._swarms.nunique())

    @cached_property
    def interaction(self) -> pd.DataFrame:
        """k by function, on the best values' percentiles within functions."""
        table = self.appendix.assign(percentile=scores.percentiles(self.appendix))
        anova = ss.statistics.anova(table, ["k", "problem"], on="percentile", paired=False)
        return _with_shares(anova.set_index("effect"), len(table))

    def ranked_trials(self, trials: float = np.inf) -> pd.DataFrame:
        """The trials of the larger cells, and the first few of each special graph."""
        special = self.outcome.special
        large = self.appendix[self.appendix["paper_n"] >= published.SMALLEST_RANKED_CELL]
        return pd.concat([large, special[special["trial"] < trials]], ignore_index=True)

    def ranking(
        self, on: str = "mean_rank", trials: float = np.inf, **options: str
    ) -> pd.DataFrame:
        """The special graphs among the groups of random ones."""
        table = self.ranked_trials(trials)
        resamples = self.outcome.size.resamples
        ranks = ss.statistics.rank(
            table, by="group", on=on, resamples=resamples, paired=False, **options
        )
        return ranks.set_index("group")

    @cached_property
    def random_estimates(self) -> pd.DataFrame:
        kept = ["graph", "include_self", "k", "measured_C", "mean_path_length"]
        return self._bootstrap(
            scores.runs(self.appendix, *kept), _of_random, unit="graph", strata="k"
        )

    @cached_property
    def special_estimates(self) -> pd.DataFrame:
        runs = scores.runs(pd.concat([self.appendix, self.outcome.special], ignore_index=True))
        runs = runs[runs["swarm"].isin(COMPARED)]
        return self._bootstrap(runs, _of_special, strata="swarm")

    @cached_property
    def second_runs(self) -> pd.DataFrame:
        """The finalists' runs, with as many of von Neumann's and gbest's, standardized together."""
        special, size = self.outcome.special, self.outcome.size
        rivals = special["graph"].isin(SEEN_IN_SECOND_STAGE) & (
            special["trial"] < size.finalist_trials
        )
        return scores.runs(
            pd.concat([self.outcome.finalists, special[rivals]], ignore_index=True), "k"
        )

    @cached_property
    def second(self) -> pd.DataFrame:
        """A row a finalist: its measures over the second stage, and its `single` run's before."""
        single = self.outcome.chosen[[*published.MEASURES, "combined"]].add_prefix("single ")
        return scores.aggregated(self.second_runs).join(single, how="inner")

    @cached_property
    def second_estimates(self) -> pd.DataFrame:
        return self._bootstrap(self.second, _of_finalists)

    @cached_property
    def lattice_estimates(self) -> pd.DataFrame:
        """Von Neumann, with all its trials, less the average finalist."""
        lattice = self.outcome.special.query("swarm == 'von-neumann, self'")
        runs = scores.runs(pd.concat([self.outcome.finalists, lattice], ignore_index=True))
        runs["lattice"] = runs["swarm"] == "von-neumann, self"
        runs["unit"] = runs["swarm"].mask(runs["lattice"], runs["trial"].astype(str))
        units = runs.groupby("unit")[["lattice", "performance", "proportion"]].mean()
        return self._bootstrap(units, _of_lattice, strata="lattice")

    @property
    def _swarms(self) -> pd.Series:
        return self.appendix["swarm"]

    def _bootstrap(self, table: pd.DataFrame, statistic: Callable, **design: str) -> pd.DataFrame:
        resamples = self.outcome.size.resamples
        with np.errstate(invalid="ignore"):  # two infinite medians have no difference
            return ss.studies.bootstrap(
                table, statistic, **design, resamples=resamples, arrays=True
            )


def _of_random(runs: Columns) -> dict[str, float]:
    with_self, success = runs["include_self"], runs["proportion"]
    found = {"no self - self": success[~with_self].mean() - success[with_self].mean()}
    levels = {k: np.flatnonzero(runs["k"] == k) for k in (3, 5, 10)}
    for name in [*published.MEASURES, *scores.NAMES]:
        center = np.median if name == "iterations" else np.mean
        at = {k: center(runs[name][rows]) for k, rows in levels.items()}
        found |= {f"{name}: k={a} - k={b}": at[a] - at[b] for a, b in permutations(at, 2)}
    for a, b in combinations(published.MEASURES, 2):
        found[f"{a} ~ {b}"] = spearman(runs[a], runs[b])
    for name in ("k", "measured_C"):
        found[f"paths ~ {name}"] = spearman(
            runs["mean_path_length"][with_self], runs[name][with_self]
        )
    return found


def _of_special(runs: Columns) -> dict[str, float]:
    measured = {name: scores.measured(runs, runs["swarm"] == name) for name in COMPARED}
    return {
        f"{measure}: {a} - {b}": measured[a][measure] - measured[b][measure]
        for a, b in permutations(measured, 2)
        for measure in published.MEASURES
    }


def _of_lattice(units: Columns) -> dict[str, float]:
    own, measures = units["lattice"] == 1, ("performance", "proportion")
    return {name: units[name][own].mean() - units[name][~own].mean() for name in measures}


def _of_finalists(table: Columns) -> dict[str, float]:
    k = table["k"]
    found, top = {"share of k=10": np.mean(k == 10)}, min(TOP, len(k) // 2)
    for name in [*published.MEASURES, "combined"]:
        found[f"single ~ aggregated {name}"] = spearman(table[f"single {name}"], table[name])
        found[f"k ~ {name}"] = spearman(k, table[name])
        weight = _in_top(-table[name] if name == "proportion" else table[name], top)
        for level in (5, 10):
            found[f"k={level} in the top by {name}"] = weight[k == level].sum() / top
    found["k=10 falls by"] = found["share of k=10"] - found["k=10 in the top by combined"]
    return found


def _in_top(values: np.ndarray, top: int) -> np.ndarray:
    """1 for the lowest values; those that tie for the last places share them."""
    last = np.sort(values)[top - 1]
    return (values < last) + (values == last) * (top - np.sum(values < last)) / np.sum(
        values == last
    )


def _with_shares(anova: pd.DataFrame, observations: int) -> pd.DataFrame:
    """Adds each effect's `share` of the observations' variance, with its interval.

    It comes from the noncentrality at which F would be at its median, or in either 2.5% tail.
    """

    def share(row: pd.Series, chance: float) -> float:
        df, df_error = row["df"] * row["epsilon"], row["df_error"] * row["epsilon"]

        def excess(noncentrality: float) -> float:
            return np.nan_to_num(special.ncfdtr(df, df_error, noncentrality, row["F"])) - chance

        if not np.isfinite(row[["F", "epsilon"]].to_numpy(float)).all():
            return np.nan
        most = 10 * df * row["F"] + 100
        root = optimize.brentq(excess, 0, most) / row["epsilon"] if excess(0) > 0 else 0
        if chance < 0.5:  # an F that is near 0 by luck would give an interval of no width
            root = max(root, 1.96**2)
        return root / (root + observations)

    chances = {"share": 0.5, "share_low": 0.975, "share_high": 0.025}
    return anova.assign(
        **{name: anova.apply(share, axis=1, args=(p,)) for name, p in chances.items()}
    )
