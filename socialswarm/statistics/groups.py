"""The layout of a study's table: which rows form a group, and which depend on each other.

A *group* is a set of rows that is summarized or compared, such as one algorithm's trials. A *unit*
is a set of rows that count as one observation, because they share a seed or a random graph. The
manual calls it a replicate. A *contest* is a set of groups that are compared with each other.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from socialswarm import checks

Columns = str | Sequence[str]


@dataclass(frozen=True)
class Groups:
    """A table's rows, sorted into groups and into independent units."""

    keys: pd.DataFrame  # a row a group: its values in the grouping columns
    group: np.ndarray  # by row of the table
    unit: np.ndarray  # by row of the table; rows of different units are independent
    # By row: the trials that could all fail for one reason. On a fixed graph those are a unit's
    # trials on one problem. On a random graph they are the whole unit.
    part: np.ndarray | None = None

    @classmethod
    def of(cls, table: pd.DataFrame, by: Columns, paired: bool, setting: str = "by") -> "Groups":
        """Sort a table's rows by some columns. `setting` names the argument in errors."""
        columns = [by] if isinstance(by, str) else list(by)
        if not columns or len(set(columns)) < len(columns):
            raise ValueError(f"{setting} must name one or more different columns; got {by!r}")
        for column in columns:
            checks.choice(setting, column, table.columns)
        if table.empty:
            raise ValueError("the table has no trials")
        if table["budget_unit"].nunique() > 1:
            raise ValueError("the table mixes budgets of iterations and of evaluations")
        group = codes(table, columns)
        keys = table[columns].iloc[firsts(group)].reset_index(drop=True)
        unit = _units(table, checks.flag("paired", paired))
        return cls(keys, group, unit, _parts(table, group, unit))

    def __len__(self) -> int:
        """Count the groups."""
        return len(self.keys)

    def count(self, labels: np.ndarray) -> np.ndarray:
        """How many different labels each group's rows have."""
        return np.bincount(self.group[firsts(cross(self.group, labels))], minlength=len(self))

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Each group's mean of the values that are not NaN."""
        return pd.Series(values).groupby(self.group).mean().reindex(range(len(self))).to_numpy()

    def by_unit(self, values: np.ndarray) -> sparse.csr_array:
        """Give the values' sums, with a row a group and a column a unit."""
        shape = (len(self), self.unit.max() + 1)
        return sparse.csr_array((values, (self.group, self.unit)), shape=shape)

    def take(self, rows: np.ndarray) -> "Groups":
        """Give the same groups with only some of their rows."""
        part = None if self.part is None else self.part[rows]
        return Groups(self.keys, self.group[rows], self.unit[rows], part)

    def part_size(self) -> np.ndarray:
        """Give each group's mean number of rows in a part: rows that could fail for one reason."""
        parts = self.count(self.unit if self.part is None else self.part)
        return np.bincount(self.group, minlength=len(self)) / np.maximum(parts, 1)

    def frame(self, columns: dict[str, np.ndarray]) -> pd.DataFrame:
        """Make a table with a row a group: its keys, then the columns."""
        return beside(self.keys, pd.DataFrame(columns))


def _units(table: pd.DataFrame, paired: bool) -> np.ndarray:
    """Give each row's unit. Replicates that share a seed or a family's graph form one unit."""
    unit = codes(table, ["algorithm", "replicate"])
    if paired:
        return components(unit, codes(table, ["trial"]))[unit]
    if "graph_id" not in table:
        return unit
    units = table[["algorithm", "replicate", "graph_id"]].iloc[firsts(unit)]
    drawn = units.groupby("algorithm", observed=True)["graph_id"].transform("nunique") > 1
    own = len(units) + np.arange(len(units))
    return pd.factorize(np.where(drawn, codes(units, ["replicate", "graph_id"]), own))[0][unit]


def _parts(table: pd.DataFrame, group: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """Give each row's part: its unit and problem, or just its unit if the graph is random."""
    if "graph_id" not in table:
        return unit
    drawn = table.groupby("algorithm", observed=True)["graph_id"].transform("nunique") > 1
    whole = np.bincount(group, drawn.to_numpy())[group] > 0
    return cross(unit, np.where(whole, 0, codes(table, ["problem"])))


def beside(keys: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Join keys and results. A key named like a result, such as n, becomes n_factor."""
    keys = keys.rename(columns={column: f"{column}_factor" for column in results})
    return pd.concat([keys.reset_index(drop=True), results.reset_index(drop=True)], axis=1)


def codes(table: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    """Give each combination of the columns' values a code from 0. A missing value counts too."""
    code = np.zeros(len(table), dtype=np.int64)
    for column in columns:
        level, values = pd.factorize(table[column], sort=True, use_na_sentinel=False)
        code = pd.factorize(code * len(values) + level, sort=True)[0]
    return code


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Give each combination of two codes a code from 0."""
    return pd.factorize(a.astype(np.int64) * (b.max(initial=0) + 1) + b)[0]


def firsts(code: np.ndarray) -> np.ndarray:
    """Give the first row of each code."""
    return np.unique(code, return_index=True)[1]


def components(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Find connected components, where two codes of `a` are linked by sharing a code of `b`."""
    offset = a.max() + 1
    size = offset + b.max() + 1
    links = sparse.coo_array((np.ones(len(a)), (a, b + offset)), shape=(size, size))
    return connected_components(links, directed=False)[1][:offset]


def contests(table: pd.DataFrame, groups: Groups) -> tuple[list[str], np.ndarray]:
    """Give the grouping columns that describe the problem, and each group's code on them.

    Groups are compared and ranked only against those with the same code.
    """
    cells = table.iloc[firsts(cross(groups.group, codes(table, ["problem"])))]
    problems = cells["problem"].nunique()
    columns = [c for c in groups.keys if codes(cells, ["problem", c]).max() + 1 == problems]
    return columns, codes(groups.keys, columns)


def require_equal_effort(table: pd.DataFrame, groups: Groups, allow_unequal_sizes: bool) -> None:
    """Refuse to compare, at equal iterations, groups whose swarms differ in size."""
    allowed = checks.flag("allow_unequal_sizes", allow_unequal_sizes)
    if allowed or table["budget_unit"].iloc[0] != "iterations":
        return
    sizes = table["particles"].to_numpy()
    if sizes.min() == sizes.max():
        return
    # Size may be a factor crossed with the groups: each then holds the same mix of sizes.
    rows = firsts(cross(groups.group, codes(table, ["algorithm", "particles"])))
    mix = pd.crosstab(groups.group[rows], sizes[rows], normalize="index").to_numpy()
    if not np.allclose(mix, mix[0]):
        raise ValueError(
            f"these groups differ in particles ({sizes.min()} to {sizes.max()}), so at equal "
            "iterations the larger swarms get more evaluations. Give the study evaluations= in "
            "place of iterations=, or pass allow_unequal_sizes=True to compare them as they are"
        )


def require_same_problems(table: pd.DataFrame, groups: Groups) -> None:
    """Refuse to pool problems if the algorithms' trials are spread unequally over them."""
    problem = codes(table, ["problem"])
    if (groups.count(problem) <= 1).all():
        return
    counts = np.zeros((table["algorithm"].nunique(), problem.max() + 1))
    np.add.at(counts, (codes(table, ["algorithm"]), problem), 1)
    shares = counts / counts.sum(axis=1, keepdims=True)
    for uneven in np.flatnonzero(shares.max(axis=0) > 1.5 * shares.min(axis=0)):
        name = table["problem"].iloc[firsts(problem)[uneven]]
        raise ValueError(
            f"the algorithms differ in their share of trials on {name!r}, so pooling the problems "
            "would mislead. Finish the study, filter the table, or add 'problem' to by="
        )
