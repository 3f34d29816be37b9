"""The table of a paper on optimizers: mean and standard deviation, problem by algorithm."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from socialswarm import checks

from . import latex
from .comparisons import ALPHA, compare, group_labels
from .groups import Columns, Groups, beside, codes, firsts, require_equal_effort
from .responses import losses, numbers, signs

MARKS = {"better": "+", "unclear": "=", "worse": "−"}
TESTS = {"signed-rank": "Wilcoxon signed-rank test", "rank-sum": "Wilcoxon rank-sum test"}


@dataclass(frozen=True, repr=False)
class PaperTable:
    """What `paper_table` returns. It shows as a table when printed, and in a notebook.

    Attributes
    ----------
    frame : pandas.DataFrame
        The table as text, with a row a problem and a column a group. The best mean has a `*`.
    numbers : pandas.DataFrame
        The same in full precision, with a row for each problem and group.
    caption : str
        What the cells and marks mean.

    Examples
    --------
    >>> import socialswarm as ss
    >>> study = ss.Study({"ring": ss.topologies.ring(9)}, [ss.problems.sphere(2)], 3, 9, seed=1)
    >>> paper = study.run().paper_table()
    >>> paper.frame.shape
    (1, 1)
    >>> "toprule" in paper.to_latex()
    True
    """

    frame: pd.DataFrame
    numbers: pd.DataFrame
    caption: str

    def to_latex(self) -> str:
        """Write a `table` environment for the booktabs package, with the best means in bold.

        Returns
        -------
        str
        """

        def cell(text: str) -> str:
            plain = latex.escape(text.removeprefix("*"))
            return rf"\textbf{{{plain}}}" if text.startswith("*") else plain

        head = [latex.escape(name) for name in ["problem", *self.frame.columns]]
        body = [[latex.escape(name), *map(cell, row)] for name, *row in self.frame.itertuples()]
        caption = latex.escape(self.caption.replace("An asterisk marks", "Bold marks"))
        # A table wider than the line is shrunk to fit; `graphicx` provides the box.
        fit = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        tabular = latex.tabular(head, body).rstrip() + "}"
        lines = [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}", fit, tabular]
        return "\n".join([*lines, r"\end{table}", ""])

    def __repr__(self) -> str:
        """Show the table above its caption."""
        return f"{self.frame.to_string()}\n\n{self.caption}"

    def _repr_html_(self) -> str:
        from html import escape

        return f"{self.frame.to_html()}<p>{escape(self.caption)}</p>"


def paper_table(
    table: pd.DataFrame,
    *,
    by: Columns = "algorithm",
    baseline: Any = None,
    test: str | None = None,
    holm: bool = False,
    errors: bool = True,
    digits: int = 3,
    allow_unequal_sizes: bool = False,
    paired: bool,
) -> PaperTable:
    """Make a paper's table of means and standard deviations, with tests against a baseline.

    Parameters
    ----------
    table : pandas.DataFrame
        A study's `results.table`, whole or filtered.
    by : str or list of str
        The columns whose values name the groups. Each group is a column of the table.
    baseline : optional
        The group to test the others against. Without one there are no tests.
    test : {"signed-rank", "rank-sum"}, optional
        `scipy.stats.wilcoxon` or `scipy.stats.mannwhitneyu`, on the values shown. By default the
        first for a paired study, and the second otherwise.
    holm : bool
        Mark a cell only if its p stays under 0.05 after Holm's correction for the whole table.
    errors : bool
        Show the distance from the optimum on problems whose optimum is known.
    digits : int
        Significant digits in the text.
    allow_unequal_sizes : bool
        Accept swarms of different sizes at equal iterations, which favors the larger.
    paired : bool
        Whether the algorithms shared their starts: `results.paired`.

    Returns
    -------
    PaperTable
        With `frame`, `to_latex()`, and `numbers`. That has `measure`, `n`, `mean`, `std` (with
        n - 1), `median` and `best`, and against a baseline `p_value`, `p_holm` and `verdict`:
        "better", "worse" or "unclear".

    Examples
    --------
    >>> import socialswarm as ss
    >>> graphs = {"gbest": ss.topologies.gbest(9), "ring": ss.topologies.ring(9)}
    >>> table = ss.Study(graphs, [ss.problems.sphere(3)], 10, 60, seed=1).run().table
    >>> paper = paper_table(table, baseline="ring", paired=True)
    >>> paper.frame.index.tolist()
    ['sphere-3', '+ / = / −']
    """
    test = ("signed-rank" if paired else "rank-sum") if test is None else test
    checks.choice("test", test, TESTS)
    holm, digits = checks.flag("holm", holm), checks.whole("digits", digits, 1, 17)
    groups = Groups.of(table, by, paired)
    if "problem" in groups.keys:
        raise ValueError(f"by names the table's columns, and its rows are the problems; got {by!r}")
    require_equal_effort(table, groups, allow_unequal_sizes)
    loss, is_error = _losses(table, checks.flag("errors", errors))

    # Problems and groups keep the study's order.
    problem, (group, order) = pd.factorize(table["problem"])[0], pd.factorize(groups.group)
    labels = group_labels(groups.keys.iloc[order])
    trials = table.assign(problem=problem, column=group, loss=loss)
    cell = codes(trials, ["problem", "column"])
    first = firsts(cell)
    found = _moments(loss, cell)
    found["best"] = found["mean"] == found["mean"].groupby(problem[first]).transform("min")
    found["best"] &= np.isfinite(found["mean"])
    found[["mean", "median"]] *= np.where(is_error, 1, signs(table))[first, None]
    maximized = np.where(signs(table) < 0, "value, maximized", "value")
    found.insert(0, "measure", np.where(is_error, "error", maximized)[first])

    if baseline is not None:
        checks.choice("baseline", baseline, labels)
        options: dict[str, Any] = {"test": test, "allow_unequal_sizes": True, "paired": paired}
        tests = compare(
            trials, by=["problem", "column"], on="loss", baseline=labels.index(baseline), **options
        )
        clear = tests["p_holm" if holm else "p_value"] < ALPHA
        verdict = np.where(
            clear, np.where(tests["ahead"] == tests["first"], "better", "worse"), "unclear"
        )
        tests = tests.assign(verdict=verdict)[tests["p_value"].notna()].set_index(
            ["problem", "first"]
        )
        own = pd.MultiIndex.from_arrays([problem[first], group[first]])
        found = found.join(
            tests[["p_value", "p_holm", "verdict"]].reindex(own).reset_index(drop=True)
        )

    keys = table[["problem", *groups.keys]].iloc[first]
    names = [", ".join(map(str, key)) if isinstance(key, tuple) else str(key) for key in labels]
    frame = _frame(found, keys["problem"], group[first], names, digits)
    against = None if baseline is None else names[labels.index(baseline)]
    return PaperTable(frame, beside(keys, found), _caption(found, against, test, holm))


def _losses(table: pd.DataFrame, errors: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's loss, and whether that is its error from a known optimum."""
    if not errors or "optimum" not in table:
        return losses(table), np.zeros(len(table), dtype=bool)
    optimum = numbers(table, "optimum") * signs(table)
    problem = codes(table, ["problem"])
    known = np.bincount(problem, np.isnan(optimum))[problem] == 0
    return losses(table) - np.where(known, optimum, 0), known


def _moments(loss: np.ndarray, cell: np.ndarray) -> pd.DataFrame:
    """Each cell's trials, mean, standard deviation and median."""
    finite = pd.Series(loss).replace(np.inf, np.nan)
    # Scale by a power of two first, since the square of 1e-200 or 1e200 is no float.
    power = np.frexp(finite.abs().groupby(cell).max().fillna(0).to_numpy())[1]
    scaled = np.ldexp(finite, -power[cell]).groupby(cell)
    whole = scaled.count() == scaled.size()
    columns = {
        "n": scaled.size(),
        "mean": np.ldexp(scaled.mean(), power).where(whole, np.inf),
        "std": np.ldexp(scaled.std(), power).where(whole),
        "median": pd.Series(loss).groupby(cell).median(),
    }
    return pd.DataFrame(columns)


def _frame(
    found: pd.DataFrame, problems: pd.Series, column: np.ndarray, names: list[str], digits: int
) -> pd.DataFrame:
    """Give the cells as text, and under them the count of each mark."""
    row = pd.factorize(problems)[0]
    cells = np.full((row.max() + 1, len(names)), "", dtype=object)
    for i, j, one in zip(row, column, found.to_dict("records"), strict=True):
        text = f"{one['mean']:z.{digits - 1}e}" if np.isfinite(one["mean"]) else "no value"
        text += f" ± {one['std']:.{digits - 1}e}" if np.isfinite(one["std"]) else ""
        cells[i, j] = f"{'*' * one['best']}{text} {MARKS.get(one.get('verdict', ''), '')}".strip()
    measures = found["measure"].iloc[firsts(row)]
    index = [
        f"{problem} ({measure})" if measures.nunique() > 1 else str(problem)
        for problem, measure in zip(problems.iloc[firsts(row)], measures, strict=True)
    ]
    if "verdict" in found:
        counts = np.array([np.bincount(column, found["verdict"] == v) for v in MARKS], dtype=int).T
        cells = np.vstack([cells, [" / ".join(map(str, c)) if c.any() else "" for c in counts]])
        index.append(" / ".join(MARKS.values()))
    return pd.DataFrame(cells, index, names)


def _caption(found: pd.DataFrame, baseline: str | None, test: str, holm: bool) -> str:
    measures = {
        "error": "the error from the optimum (lower is better)",
        "value": "the best value (lower is better)",
        "value, maximized": "the best value of a maximized problem (higher is better)",
    }
    what = " or ".join(measures[measure] for measure in found["measure"].unique())
    trials = " to ".join(f"{n:,}" for n in sorted({found["n"].min(), found["n"].max()}))
    caption = (
        f"Mean ± standard deviation of {what} over {trials} trials. "
        "An asterisk marks the best mean."
    )
    if baseline is not None:
        corrected = "with Holm's correction over the table" if holm else "each test on its own"
        caption += (
            f" Against {baseline}: + is better, − is worse, and = is no clear difference "
            f"({TESTS[test]}, two-sided, p < {ALPHA}, {corrected})."
        )
    return caption
