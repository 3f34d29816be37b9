"""Factorial analysis of variance on one response."""

import numpy as np
import pandas as pd
from scipy import stats

from socialswarm import checks

from .factorial import Factorial, label
from .groups import Columns
from .responses import losses, measure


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
    """Type II analysis of variance of "performance", "time" or any column of numbers.

    An observation is a replicate's mean in one cell of the factors; `ranks=True` analyzes the
    observations' ranks, and so takes infinite times. `interactions` is True for all, False for
    none, or the highest order. Trials that lack the response, such as success without a
    criterion, are left out.

    A row an effect: `F`, `df`, `df_error`, `epsilon`, `p_value` and `partial_eta_squared`. Where
    replicates or blocks span several cells, each effect is tested against its own variation among
    them, and p comes from both degrees of freedom times Greenhouse and Geisser's `epsilon`.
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
            rows.append((label(term), f, df, df_error, epsilon, p, 1 / (1 + df_error / (f * df))))
    columns = ["effect", "F", "df", "df_error", "epsilon", "p_value", "partial_eta_squared"]
    return pd.DataFrame(rows, columns=columns)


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
