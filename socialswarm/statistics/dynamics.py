"""Analysis of variance on best-so-far curves, after Kennedy and Spears (1998)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import linalg, stats

from socialswarm import checks

from .factorial import Factorial, label
from .groups import Columns
from .responses import signs, time_unit

DOUBT = 0.001  # the F test is set aside if it makes the flips' outcome less likely than this


def manova(
    table: pd.DataFrame,
    curves: pd.DataFrame,
    factors: Columns,
    *,
    checkpoints: Sequence[int] | None = None,
    interactions: bool | int = True,
    resamples: int = 999,
    seed: int = 0,
    allow_unequal_sizes: bool = False,
    paired: bool,
) -> pd.DataFrame:
    """Test which factors change the shape of the best-so-far curves.

    This is a repeated-measures MANOVA on the differences between successive checkpoints.

    Parameters
    ----------
    table : pandas.DataFrame
        A study's `results.table`, whole or filtered.
    curves : pandas.DataFrame
        The study's `results.curves`.
    factors : str or list of str
        The columns to test. Each value in a column is a level.
    checkpoints : list of int, optional
        The columns of `curves` to use. By default, all.
    interactions : bool or int
        True for all interactions, False for none, or the highest order wanted.
    resamples, seed : int
        The number of random sign flips, and their seed.
    allow_unequal_sizes : bool
        Accept swarms of different sizes at equal iterations, which favors the larger.
    paired : bool
        Whether the algorithms shared their starts: `results.paired`.

    Returns
    -------
    pandas.DataFrame
        A row for time, and one for each effect with time: `wilks_lambda`, Rao's `F`, `df`,
        `df_error`, `p_value`, `p_from`, and the number of `differences` that varied enough to use.
        `p_from` is "F", or "sign flips" of whole replicates' residuals where the F test would
        mislead: if a replicate appears in several groups, or the groups differ much in spread.

    Examples
    --------
    >>> import socialswarm as ss
    >>> graphs = {"gbest": ss.topologies.gbest(9), "ring": ss.topologies.ring(9)}
    >>> results = ss.Study(graphs, [ss.problems.sphere(3)], 10, 60, seed=1).run()
    >>> times = results.curves.columns[:3]
    >>> manova(results.table, results.curves, "algorithm", checkpoints=times, paired=True).effect[1]
    'time × algorithm'

    References
    ----------
    Kennedy and Spears (1998), "Matching algorithms to problems".
    """
    from statsmodels.multivariate.multivariate_ols import multivariate_stats

    flips = _Flips(resamples, seed)
    values = _values(table, curves, checkpoints).to_numpy()
    if values.shape[1] < 2:
        raise ValueError(f"manova needs two or more checkpoints; got {values.shape[1]}")
    model = Factorial(table, np.diff(values), factors, interactions, allow_unequal_sizes, paired)
    kept = _informative(model)
    error = model.residuals[:, kept].T @ model.residuals[:, kept]
    rows = []
    for term, basis in [((), model.constant()), *model.effects()]:
        row = {"effect": label(("time", *term)), "df": 0, "differences": len(kept)}
        if basis.shape[1]:
            effect = model.project(basis)[:, kept]
            roots = linalg.eigvalsh(effect.T @ effect, error + effect.T @ effect).clip(0, 1)
            with np.errstate(divide="ignore", invalid="ignore"):  # in the criteria not used here
                tests = multivariate_stats(roots, len(kept), len(effect), model.df_error, -1)
            wilks, df, df_error, f, p = tests.loc["Wilks' lambda"].astype(float)
            p, p_from = flips.checked(p, model, basis, kept)
            row |= {
                "wilks_lambda": wilks,
                "F": f,
                "df": int(df),
                "df_error": df_error,
                "p_value": p,
                "p_from": p_from,
            }
        rows.append({"p_from": _p_from(model)} | row)
    columns = ["effect", "wilks_lambda", "F", "df", "df_error", "p_value", "p_from", "differences"]
    return pd.DataFrame(rows, columns=columns)


def anova_over_time(
    table: pd.DataFrame,
    curves: pd.DataFrame,
    factors: Columns,
    *,
    checkpoints: Sequence[int] | None = None,
    interactions: bool | int = True,
    resamples: int = 999,
    seed: int = 0,
    allow_unequal_sizes: bool = False,
    paired: bool,
) -> pd.DataFrame:
    """Test each factor at each checkpoint, to see when in a run it matters.

    Parameters
    ----------
    table : pandas.DataFrame
        A study's `results.table`, whole or filtered.
    curves : pandas.DataFrame
        The study's `results.curves`.
    factors : str or list of str
        The columns to test. Each value in a column is a level.
    checkpoints : list of int, optional
        The columns of `curves` to use. By default, all.
    interactions : bool or int
        True for all interactions, False for none, or the highest order wanted.
    resamples, seed : int
        The number of random sign flips, and their seed.
    allow_unequal_sizes : bool
        Accept swarms of different sizes at equal iterations, which favors the larger.
    paired : bool
        Whether the algorithms shared their starts: `results.paired`.

    Returns
    -------
    pandas.DataFrame
        A row for each checkpoint (in a column `iterations` or `evaluations`) and effect: `F`, `df`,
        `df_error`, `p_value` and `p_from`, as in `manova`. F and p are NaN where nothing varies
        within groups.

    Examples
    --------
    >>> import socialswarm as ss
    >>> graphs = {"gbest": ss.topologies.gbest(9), "ring": ss.topologies.ring(9)}
    >>> results = ss.Study(graphs, [ss.problems.sphere(3)], 10, 60, seed=1).run()
    >>> found = anova_over_time(results.table, results.curves, "algorithm", paired=True)
    >>> len(found) == len(results.curves.columns)
    True
    """
    flips = _Flips(resamples, seed)
    values = _values(table, curves, checkpoints)
    model = Factorial(table, values.to_numpy(), factors, interactions, allow_unequal_sizes, paired)
    error = np.square(model.residuals).sum(axis=0) / model.df_error
    frames = []
    for term, basis in model.effects():
        df = basis.shape[1]
        f = np.square(model.project(basis)).sum(axis=0) / np.where(error * df, error * df, np.nan)
        p, p_from = stats.f.sf(f, df, model.df_error), [_p_from(model)] * len(f)
        for i in np.flatnonzero(~np.isnan(f)):
            p[i], p_from[i] = flips.checked(p[i], model, basis, np.array([i]))
        columns = {time_unit(table): values.columns, "effect": label(term), "F": f, "df": df}
        columns |= {"df_error": model.df_error, "p_value": p, "p_from": p_from}
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames).sort_index(kind="stable").reset_index(drop=True)


def _values(
    table: pd.DataFrame, curves: pd.DataFrame, checkpoints: Sequence[int] | None
) -> pd.DataFrame:
    """Give the table's curves, in its order and all improving in one direction."""
    chosen = sorted(set(curves.columns if checkpoints is None else checkpoints))
    if not chosen or not set(chosen) <= set(curves.columns):
        raise ValueError(f"checkpoints must be among {list(curves.columns)}; got {checkpoints!r}")
    values = curves[chosen].reindex(table["trial_id"].to_numpy()).astype(float)
    bad = values.index[~np.isfinite(values).all(axis=1)]
    if len(bad):
        raise ValueError(
            f"curves must be finite at every checkpoint; {len(bad):,} trials, such as {bad[0]!r}, "
            "have none or lack a value. Choose later checkpoints="
        )
    return values * signs(table)[:, None]


def _informative(model: Factorial) -> np.ndarray:
    """Drop the responses that do not vary within cells, or that the others determine."""
    lengths = np.linalg.norm(model.residuals, axis=0)
    varying = np.flatnonzero(lengths)
    if not len(varying):
        raise ValueError("the curves' differences do not vary within cells: nothing can be tested")
    if len(varying) > model.df_error:
        raise ValueError(
            f"manova takes at most as many differences as the error's {model.df_error} degrees of "
            f"freedom; got {len(varying)}. Choose fewer checkpoints=, or run more trials"
        )
    scaled = model.residuals[:, varying] / lengths[varying]
    _, triangle, order = linalg.qr(scaled, mode="economic", pivoting=True)
    return np.sort(varying[order[np.abs(triangle.diagonal()) > 1e-6]])


def _p_from(model: Factorial) -> str:
    return "sign flips" if model.repeated else "F"


class _Flips:
    """A permutation test. With no effect, each unit's residuals could have either sign."""

    def __init__(self, resamples: int, seed: int) -> None:
        self.resamples = checks.whole("resamples", resamples, 1, 10**6)
        self.seed = checks.whole("seed", seed, 0, 2**64)

    def checked(
        self, p: float, model: Factorial, basis: np.ndarray, responses: np.ndarray
    ) -> tuple[float, str]:
        """Give a p-value and its source: the F test's `p`, unless the flips contradict it.

        That test needs independent groups of equal spread. The flips need neither.
        """
        extreme = self._extreme(model, basis, responses)
        too_small = stats.binom.sf(extreme - 1, self.resamples, p) < DOUBT
        if model.repeated or too_small:
            return (extreme + 1) / (self.resamples + 1), "sign flips"
        return p, "F"

    def _extreme(self, model: Factorial, basis: np.ndarray, responses: np.ndarray) -> int:
        """Count the random flips that give an effect at least as large as the one observed."""
        effect = model.project(basis)[:, responses]
        residuals = model.residuals[:, responses] + (basis @ effect)[model.cell]
        total = residuals.T @ residuals
        by_unit = [model.observations.by_unit(column) for column in residuals.T]

        def log_lambda(flips: np.ndarray) -> np.ndarray:
            sums = np.stack([(matrix @ flips).T for matrix in by_unit], axis=-1)
            fitted, tested = model.basis.T @ sums, basis.T @ sums
            error = total - fitted.mT @ fitted
            with np.errstate(divide="ignore", invalid="ignore"):
                return (
                    np.linalg.slogdet(error)[1] - np.linalg.slogdet(error + tested.mT @ tested)[1]
                )

        units = by_unit[0].shape[1]
        observed = log_lambda(np.ones((units, 1)))
        rng = np.random.default_rng(self.seed)
        batch = max(1, 2**22 // max(units, len(responses) * max(len(basis), len(responses))))
        extreme = 0
        for done in range(0, self.resamples, batch):
            flips = rng.choice([-1.0, 1.0], (min(batch, self.resamples - done), units)).T
            extreme += int(np.count_nonzero(~(log_lambda(flips) > observed + 1e-9)))
        return extreme
