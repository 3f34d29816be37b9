"""What one reading's trials show: the analyses that the claims and the report draw on."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import numpy as np
import pandas as pd
from scipy import optimize, special

import socialswarm as ss

from . import published, scores
from .experiment import Outcome
from .scores import spearman

RESPONSES = {"performance": "performance", "proportion": "success", "iterations": "time"}
EFFECTS = ["include_self", *published.FACTORS]
SEEN_IN_SECOND_STAGE = ["von-neumann", "gbest"]  # the special graphs that section VI names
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
        kept = ["graph", "cell", "include_self", "k", "measured_C", "mean_path_length"]
        return self._bootstrap(scores.runs(self.appendix, *kept), _of_random, "graph", "cell")

    @cached_property
    def special_estimates(self) -> pd.DataFrame:
        runs = scores.runs(pd.concat([self.appendix, self.outcome.special], ignore_index=True))
        runs = runs[runs["swarm"].str.startswith(("gbest", "ring", "von-neumann"))]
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
        return self._bootstrap(self.second.reset_index(drop=True), _of_finalists)

    @cached_property
    def lattice_estimates(self) -> pd.DataFrame:
        """Von Neumann, with all its trials, less the average finalist."""
        lattice = self.outcome.special.query("swarm == 'von-neumann, self'")
        runs = scores.runs(pd.concat([self.outcome.finalists, lattice], ignore_index=True))
        runs["lattice"] = runs["swarm"] == "von-neumann, self"
        runs["unit"] = runs["swarm"].mask(runs["lattice"], runs["trial"].astype(str))
        units = runs.groupby("unit")[["lattice", "performance", "proportion"]].mean()
        return self._bootstrap(
            units, lambda t: t.groupby("lattice").mean().diff().iloc[1], strata="lattice"
        )

    @property
    def _swarms(self) -> pd.Series:
        return self.appendix["swarm"]

    def _bootstrap(self, table, statistic, unit=None, strata=None) -> pd.DataFrame:
        table = table.astype(
            {name: "category" for name in ("swarm", unit, strata) if name in table}
        )
        resamples = self.outcome.size.resamples
        with np.errstate(invalid="ignore"):  # two infinite medians have no difference
            return ss.studies.bootstrap(
                table, statistic, unit=unit, strata=strata, resamples=resamples
            )


def _of_random(runs: pd.DataFrame) -> dict[str, float]:
    column = {name: runs[name].to_numpy() for name in [*published.MEASURES, *scores.NAMES]}
    k, with_self = runs["k"].to_numpy(), runs["include_self"].to_numpy()
    found = {
        "no self - self": column["proportion"][~with_self].mean()
        - column["proportion"][with_self].mean()
    }
    for name, values in column.items():
        center = np.median if name == "iterations" else np.mean
        level = {level: center(values[k == level]) for level in (3, 5, 10)}
        found |= {
            f"{name}: k={a} - k={b}": level[a] - level[b] for a in level for b in level if a != b
        }
    for a, b in combinations(published.MEASURES, 2):
        found[f"{a} ~ {b}"] = spearman(column[a], column[b])
    paths = runs["mean_path_length"].to_numpy()[with_self]
    for name in ("k", "measured_C"):
        found[f"paths ~ {name}"] = spearman(paths, runs[name].to_numpy()[with_self])
    return found


def _of_special(runs: pd.DataFrame) -> dict[str, float]:
    groups = runs.groupby("swarm", observed=True)
    measured = {name: scores.measured(own).to_dict() for name, own in groups}
    return {
        f"{measure}: {a} - {b}": measured[a][measure] - measured[b][measure]
        for a, b in permutations(measured, 2)
        for measure in published.MEASURES
    }


def _of_finalists(table: pd.DataFrame) -> dict[str, float]:
    k, top = table["k"].to_numpy(), min(TOP, len(table) // 2)
    found = {"share of k=10": np.mean(k == 10)}
    for name in [*published.MEASURES, "combined"]:
        values = table[name].to_numpy()
        found[f"single ~ aggregated {name}"] = spearman(table[f"single {name}"], values)
        found[f"k ~ {name}"] = spearman(k, values)
        weight = _in_top(-values if name == "proportion" else values, top)
        found |= {
            f"k={level} in the top by {name}": weight[k == level].sum() / top for level in (5, 10)
        }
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
        return root / (root + observations)

    chances = {"share": 0.5, "share_low": 0.975, "share_high": 0.025}
    return anova.assign(
        **{name: anova.apply(share, axis=1, args=(p,)) for name, p in chances.items()}
    )
