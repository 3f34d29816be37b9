"""95% intervals for all groups at once. The sample size is that of independent units, not rows."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special, stats

from .groups import Groups, cross, firsts

TAIL = 0.025
FEWEST = 6  # replicates; five all fall on one side by chance in over 5% of studies

Estimate = tuple[np.ndarray, np.ndarray, np.ndarray]  # value, low, high


def named(name: str, estimate: Estimate) -> dict[str, np.ndarray]:
    """Name an estimate's three columns."""
    return dict(zip([name, f"{name}_low", f"{name}_high"], estimate, strict=True))


class Tally(NamedTuple):
    """The sums from which a proportion's interval is computed. A hit is a row that succeeded."""

    extra: np.ndarray  # how many imaginary rows `bound` adds
    units: np.ndarray
    rows: np.ndarray
    hits: np.ndarray
    size: np.ndarray
    hits_squared: np.ndarray
    hits_by_size: np.ndarray
    size_squared: np.ndarray

    @classmethod
    def of(cls, groups: Groups, hits: np.ndarray, size: np.ndarray) -> "Tally":
        """Each group's tally, from its rows' hits and sizes."""
        cell = cross(groups.group, groups.unit)
        owner = groups.group[firsts(cell)]
        h, s = np.bincount(cell, hits), np.bincount(cell, size)
        terms = (None, np.bincount(cell), h, s, h * h, h * s, s * s)
        return cls(groups.part_size(), *(np.bincount(owner, term, len(groups)) for term in terms))

    def bound(self, upper: bool) -> np.ndarray:
        """Give one end of the interval for the proportion hits / size.

        A small study can miss a rare outcome altogether. To allow for that, one imaginary unit is
        added: all hits for the upper end, and all misses for the lower. A beta distribution is
        then fitted to the proportion and its variance among units, and the end is its quantile.
        If each unit is a single row, this is exactly the Clopper-Pearson interval.
        """
        with np.errstate(divide="ignore", invalid="ignore"):
            extra = self.extra
            total = self.size + extra
            share = (self.hits + upper * extra) / total
            squares = self.hits_squared - 2 * share * self.hits_by_size
            squares += share**2 * self.size_squared + (extra * (upper - share)) ** 2
            variance = squares / total**2 * (self.units + 1) / (self.units + 2)
            weight = np.maximum(share * (1 - share) / variance - 1, 1e-9)
            end = special.betaincinv(
                share * weight, (1 - share) * weight, 1 - TAIL if upper else TAIL
            )
        return np.where(np.isclose(share, upper, rtol=0, atol=1e-12), float(upper), end)


class Ordered:
    """Each group's values in rising order, and the tally of any number of its lowest."""

    def __init__(self, values: np.ndarray, groups: Groups) -> None:
        order = np.lexsort((values, groups.group))
        groups = groups.take(order)
        self.order, self.values, self.group = order, values[order], groups.group
        self.sizes = np.bincount(self.group, minlength=len(groups))
        self.starts = np.cumsum(self.sizes) - self.sizes
        self._whole = Tally.of(groups, np.ones(len(order)), np.ones(len(order)))
        cell = cross(groups.group, groups.unit)
        earlier = pd.Series(cell).groupby(cell).cumcount().to_numpy()
        self._hits_squared = np.r_[0, np.cumsum(2 * earlier + 1)]
        self._hits_by_size = np.r_[0, np.cumsum(np.bincount(cell)[cell])]

    def lowest(self, count: np.ndarray, group: np.ndarray | slice = slice(None)) -> Tally:
        """Give the tally in which a group's `count` lowest values are the hits."""
        start = self.starts[group]
        return Tally(*(field[group] for field in self._whole))._replace(
            hits=count,
            hits_squared=self._hits_squared[start + count] - self._hits_squared[start],
            hits_by_size=self._hits_by_size[start + count] - self._hits_by_size[start],
        )

    def count(self, group: int, limits: np.ndarray) -> np.ndarray:
        """How many of a group's values are at most each limit."""
        start = self.starts[group]
        return np.searchsorted(self.values[start : start + self.sizes[group]], limits, "right")

    def value(self, place: np.ndarray) -> np.ndarray:
        """Each group's value at a place counted from 1; infinite beyond either end."""
        inside = np.r_[self.values, np.nan].take(self.starts + place - 1, mode="clip")
        return np.select(
            [self.sizes == 0, place < 1, place > self.sizes], [np.nan, -np.inf, np.inf], inside
        )


def proportion(hits: np.ndarray, groups: Groups) -> Estimate:
    """Give the share of ones among the values that are not NaN."""
    known = ~np.isnan(hits)
    tally = Tally.of(groups.take(known), hits[known], np.ones(known.sum()))
    return groups.mean(hits), tally.bound(upper=False), tally.bound(upper=True)


def median(values: np.ndarray, groups: Groups) -> Estimate:
    """Give the median and its interval.

    Half of all trials lie below the true median. So a value is ruled out as the median if the
    proportion of rows below it clearly differs from 50%. The interval holds the values that are
    not ruled out. If each unit is a single row, this is the exact interval of the sign test.
    """
    ordered = Ordered(values, groups)
    sizes = ordered.sizes

    def end(upper: bool) -> np.ndarray:
        low, high = np.zeros_like(sizes), sizes + 1
        while (searching := low < high).any():
            middle = (low + high) // 2
            reached = ordered.lowest(np.minimum(middle, sizes)).bound(not upper) > 0.5
            high = np.where(searching & reached, middle, high)
            low = np.where(searching & ~reached, middle + 1, low)
        return ordered.value(low)

    center = ordered.value((sizes + 1) // 2) / 2 + ordered.value(sizes // 2 + 1) / 2
    return center, end(upper=False), end(upper=True)


def mean(values: np.ndarray, groups: Groups) -> Estimate:
    """Give the mean with Student's interval over units, widened on the side of a long tail."""
    center = groups.mean(values)
    cell = cross(groups.group, groups.unit)
    owner = groups.group[firsts(cell)]
    deviation = np.bincount(cell, values - center[groups.group])
    units = np.bincount(owner)
    squares, cubes = (np.bincount(owner, deviation**power) for power in (2, 3))
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.sqrt(squares * units / (units - 1)) / np.bincount(groups.group)
        t = stats.t.isf(TAIL, units - 1)
        # Hall's cubic transformation takes the skew out of t; this is its inverse.
        skew = cubes / squares**1.5 / 6
        below, above = ((np.cbrt(1 + 6 * skew * (q - skew)) - 1) / (2 * skew) for q in (t, -t))
    skewed = np.abs(skew) > 1e-8
    below = np.where(skewed, np.maximum(t, below), t)
    above = np.where(skewed, np.maximum(t, -above), t)
    # If a group's trials are all equal, its error is 0. Yet up to a share `unseen` of further
    # trials could differ, so allow for those lying at either end of the table's range.
    unseen = (1 - TAIL ** (1 / units)) * np.where(units > 1, 1, np.nan)
    varied = np.bincount(groups.group, values != values[firsts(groups.group)][groups.group]) > 0
    low = np.where(varied, center - below * error, center + unseen * (values.min() - center))
    high = np.where(varied, center + above * error, center + unseen * (values.max() - center))
    return center, low, high
