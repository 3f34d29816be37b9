"""Factorial analysis of variance on one response."""

import numpy as np
import pandas as pd
from scipy import stats

from socialswarm import checks

from .factorial import Factorial, label
from .groups import Columns
from .responses import losses, measure

UNEQUAL = 1.2  # how far an effect's own error variance may exceed the pooled one


def anova(
    table: pd.DataFrame,
    factors: Columns,
    *,
    on: str = "performance",
    interactions: bool | int = True,
    ranks: bool = False,
    allow_unequal_sizes: bool = False,
    paired: bool,
) -> pd.DataFrame:
    """Test which factors affect an outcome, by a type II analysis of variance.

    An observation is a replicate's mean in one combination of the factors. Trials that lack the
    outcome, such as success without a criterion, are left out.

    Parameters
    ----------
    table : pandas.DataFrame
        A study's `results.table`, whole or filtered.
    factors : str or list of str
        The columns to test. Each value in a column is a level.
    on : str
        The outcome: "performance", "time" or any column of numbers.
    interactions : bool or int
        True for all interactions, False for none, or the highest order wanted.
    ranks : bool
        Analyze the observations' ranks, which allows infinite times.
    allow_unequal_sizes : bool
        Accept swarms of different sizes at equal iterations, which favors the larger.
    paired : bool
        Whether the algorithms shared their starts: `results.paired`.

    Returns
    -------
    pandas.DataFrame
        A row an effect: `F`, `df`, `df_error`, `epsilon`, `p_value` and `partial_eta_squared`.
        Where a replicate appears in several combinations, the analysis is of repeated measures,
        and p uses both degrees of freedom times Greenhouse and Geisser's `epsilon`.

    Examples
    --------
    >>> import socialswarm as ss
    >>> graphs = {"gbest": ss.topologies.gbest(9), "ring": ss.topologies.ring(9)}
    >>> table = ss.Study(graphs, [ss.problems.sphere(3)], 10, 60, seed=1).run().table
    >>> anova(table, "algorithm", paired=True)[["effect", "df", "df_error"]].round()
          effect  df  df_error
    0  algorithm   1       9.0
    """
    values = losses(table) if on == "best_value" else measure(table, on, "on")
    ranks = checks.flag("ranks", ranks)
    known = ~np.isnan(values)
    table, values = table[known], values[known]
    if np.isinf(values).any() and not ranks:
        raise ValueError(
            f"on={on!r} is infinite or has no value in {np.isinf(values).sum():,} trials, "
            "so it has no mean: pass ranks=True"
        )
    model = Factorial(
        table, values[:, None], factors, interactions, allow_unequal_sizes, paired, ranks
    )
    error = _Errors(model)
    rows = []
    for term, basis in model.effects():
        df = basis.shape[1]
        with np.errstate(divide="ignore", invalid="ignore"):
            mean_square, df_error, epsilon = error.of(basis)
            f = np.square(model.project(basis)).sum() / df / mean_square
            p = stats.f.sf(f, df * epsilon, df_error * epsilon)
            if not model.repeated and df:
                p = np.maximum(p, _unequal_variances(model, basis, mean_square))
            rows.append((label(term), f, df, df_error, epsilon, p, 1 / (1 + df_error / (f * df))))
    columns = ["effect", "F", "df", "df_error", "epsilon", "p_value", "partial_eta_squared"]
    return pd.DataFrame(rows, columns=columns)


def _unequal_variances(model: Factorial, basis: np.ndarray, mean_square: float) -> float:
    """Box's approximate p from each cell's own variance, or 0 if the ordinary F test will do.

    That test finds false effects where the small cells vary more than the large ones.
    """
    df = model.counts * (1 - np.square(model.basis).sum(axis=1))
    own = np.bincount(model.cell, np.square(model.residuals[:, 0])) / df
    variance = model.counts * np.where(df > 1e-8, own, mean_square)  # of each cell's total
    scatter = basis.T @ (variance[:, None] * basis)
    total = np.trace(scatter)
    if not total > UNEQUAL * basis.shape[1] * mean_square:
        return 0.0
    parts = variance * np.square(basis).sum(axis=1)
    df_error = total**2 / (np.square(parts) / np.maximum(df, 1)).sum()
    f = np.square(model.project(basis)).sum() / total
    return stats.f.sf(f, total**2 / np.square(scatter).sum(), df_error)


class _Errors:
    """The error term of each effect: its mean square, degrees of freedom and epsilon."""

    def __init__(self, model: Factorial) -> None:
        self.model = model
        if model.repeated:
            residuals = model.observations.by_unit(model.residuals[:, 0])
            present = model.observations.by_unit(np.ones(len(model.cell)))
            # For each two cells: the sum over units of their residuals' product, and units shared.
            self.products = (residuals @ residuals.T).toarray()
            self.shared = (present @ present.T).toarray()
            self.hat = model.basis @ model.basis.T

    def of(self, basis: np.ndarray) -> tuple[float, float, float]:
        model, df = self.model, basis.shape[1]
        if not model.repeated:
            return np.square(model.residuals).sum() / model.df_error, model.df_error, 1.0
        # Each unit's residuals, projected on the effect. In a balanced design this is the
        # textbook's error stratum: units within groups, or effect by unit.
        scatter = basis.T @ self.products @ basis
        projection = basis @ basis.T
        expected = df - (self.shared * self.hat * projection).sum()  # of its trace, at variance 1
        if expected < 1e-8:
            return np.nan, 0, np.nan
        df_error = df * expected / (self.shared * projection**2).sum()
        total = np.trace(scatter)
        if total <= 1e-12 * np.trace(self.products) * projection.diagonal().max():
            return 0.0, df_error, 1.0
        return total / expected, df_error, total**2 / (df * np.square(scatter).sum())
