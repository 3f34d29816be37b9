"""The statistics, as methods of `Results`."""

from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from ..statistics import PaperTable


def _statistics() -> Any:
    from .. import statistics  # scipy.stats is slow to import

    return statistics


class Analysis:
    """Each method calls the function of that name in `ss.statistics`, which lists the options."""

    table: pd.DataFrame
    curves: pd.DataFrame
    paired: bool

    def standardize(self) -> pd.Series:
        """Each trial's best value, standardized within its problem."""
        return _statistics().standardize(self.table)

    def summary(self, by: Any = "algorithm", **options: Any) -> pd.DataFrame:
        """Each group's best values, successes and speed."""
        return _statistics().summary(self.table, by=by, paired=self.paired, **options)

    def rank(self, by: Any = "algorithm", **options: Any) -> pd.DataFrame:
        """The groups from best to worst, with the uncertainty of each rank."""
        return _statistics().rank(self.table, by=by, paired=self.paired, **options)

    def compare(self, by: Any = "algorithm", **options: Any) -> pd.DataFrame:
        """Tests between groups, with Holm's correction and effect sizes."""
        return _statistics().compare(self.table, by=by, paired=self.paired, **options)

    def paper_table(self, by: Any = "algorithm", **options: Any) -> "PaperTable":
        """Means and standard deviations by problem, with tests, as a DataFrame and as LaTeX."""
        return _statistics().paper_table(self.table, by=by, paired=self.paired, **options)

    def friedman(self, by: Any = "algorithm", **options: Any) -> pd.DataFrame:
        """Mean ranks across the problems, with Friedman's test and the critical difference."""
        return _statistics().friedman(self.table, by=by, paired=self.paired, **options)

    def expected_running_time(self, by: Any = "algorithm", **options: Any) -> pd.DataFrame:
        """The time spent per success."""
        return _statistics().expected_running_time(self.table, by=by, paired=self.paired, **options)

    def ecdf(self, by: Any = "algorithm", **options: Any) -> pd.DataFrame:
        """The share of trials that have met the criterion, over time."""
        return _statistics().ecdf(self.table, by=by, paired=self.paired, **options)

    def anova(self, factors: Any, **options: Any) -> pd.DataFrame:
        """A factorial analysis of variance."""
        return _statistics().anova(self.table, factors, paired=self.paired, **options)

    def manova(self, factors: Any, **options: Any) -> pd.DataFrame:
        """A repeated-measures analysis of the curves."""
        return _statistics().manova(self.table, self.curves, factors, paired=self.paired, **options)

    def anova_over_time(self, factors: Any, **options: Any) -> pd.DataFrame:
        """Each effect's F at each checkpoint."""
        analyze = _statistics().anova_over_time
        return analyze(self.table, self.curves, factors, paired=self.paired, **options)
