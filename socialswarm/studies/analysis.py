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
        """Put best values on one scale. See `ss.statistics.standardize`.

        Returns
        -------
        pandas.Series
            A score for each trial. Negative is better.
        """
        return _statistics().standardize(self.table)

    def summary(self, by: Any = "algorithm", **options: Any) -> pd.DataFrame:
        """Say how well each group did. See `ss.statistics.summary`.

        Parameters
        ----------
        by : str or list of str
            The columns that name the groups.
        **options
            That function's other keywords.

        Returns
        -------
        pandas.DataFrame
            A row a group.
        """
        return _statistics().summary(self.table, by=by, paired=self.paired, **options)

    def rank(self, by: Any = "algorithm", **options: Any) -> pd.DataFrame:
        """Rank the groups from best to worst. See `ss.statistics.rank`.

        Parameters
        ----------
        by : str or list of str
            The columns that name the groups.
        **options
            That function's other keywords.

        Returns
        -------
        pandas.DataFrame
            A row a group, the best first.
        """
        return _statistics().rank(self.table, by=by, paired=self.paired, **options)

    def compare(self, by: Any = "algorithm", **options: Any) -> pd.DataFrame:
        """Test whether groups differ. See `ss.statistics.compare`.

        Parameters
        ----------
        by : str or list of str
            The columns that name the groups.
        **options
            That function's other keywords.

        Returns
        -------
        pandas.DataFrame
            A row for each pair of groups.
        """
        return _statistics().compare(self.table, by=by, paired=self.paired, **options)

    def paper_table(self, by: Any = "algorithm", **options: Any) -> "PaperTable":
        """Make a paper's table of means, with tests. See `ss.statistics.paper_table`.

        Parameters
        ----------
        by : str or list of str
            The columns that name the groups.
        **options
            That function's other keywords.

        Returns
        -------
        PaperTable
        """
        return _statistics().paper_table(self.table, by=by, paired=self.paired, **options)

    def friedman(self, by: Any = "algorithm", **options: Any) -> pd.DataFrame:
        """Test mean ranks across the problems. See `ss.statistics.friedman`.

        Parameters
        ----------
        by : str or list of str
            The columns that name the groups.
        **options
            That function's other keywords.

        Returns
        -------
        pandas.DataFrame
            A row a group, with its mean rank.
        """
        return _statistics().friedman(self.table, by=by, paired=self.paired, **options)

    def expected_running_time(self, by: Any = "algorithm", **options: Any) -> pd.DataFrame:
        """Estimate the time spent per success. See `ss.statistics.expected_running_time`.

        Parameters
        ----------
        by : str or list of str
            The columns that name the groups.
        **options
            That function's other keywords.

        Returns
        -------
        pandas.DataFrame
            A row a group.
        """
        return _statistics().expected_running_time(self.table, by=by, paired=self.paired, **options)

    def ecdf(self, by: Any = "algorithm", **options: Any) -> pd.DataFrame:
        """Estimate the share of trials solved by each time. See `ss.statistics.ecdf`.

        Parameters
        ----------
        by : str or list of str
            The columns that name the groups.
        **options
            That function's other keywords.

        Returns
        -------
        pandas.DataFrame
            A row for each group and time.
        """
        return _statistics().ecdf(self.table, by=by, paired=self.paired, **options)

    def anova(self, factors: Any, **options: Any) -> pd.DataFrame:
        """Test which factors affect an outcome. See `ss.statistics.anova`.

        Parameters
        ----------
        factors : str or list of str
            The columns whose effects to test.
        **options
            That function's other keywords.

        Returns
        -------
        pandas.DataFrame
        """
        return _statistics().anova(self.table, factors, paired=self.paired, **options)

    def manova(self, factors: Any, **options: Any) -> pd.DataFrame:
        """Test which factors shape the curves. See `ss.statistics.manova`.

        Parameters
        ----------
        factors : str or list of str
            The columns whose effects to test.
        **options
            That function's other keywords.

        Returns
        -------
        pandas.DataFrame
        """
        return _statistics().manova(self.table, self.curves, factors, paired=self.paired, **options)

    def anova_over_time(self, factors: Any, **options: Any) -> pd.DataFrame:
        """Test each factor at each checkpoint. See `ss.statistics.anova_over_time`.

        Parameters
        ----------
        factors : str or list of str
            The columns whose effects to test.
        **options
            That function's other keywords.

        Returns
        -------
        pandas.DataFrame
        """
        analyze = _statistics().anova_over_time
        return analyze(self.table, self.curves, factors, paired=self.paired, **options)
