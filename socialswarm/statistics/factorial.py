"""The linear model of a factorial design. It uses no formula, so any column name is safe."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import linalg

from .groups import Columns, Groups, codes, cross, firsts, require_equal_effort

MAX_CELLS = 2_000
MAX_EFFECTS = 255
NEGLIGIBLE = 1e-10  # anything below this share of a response's size is rounding error

Term = tuple[str, ...]


class Factorial:
    """Responses fitted to factors. An observation is a unit's mean in one cell of the design.

    A cell is one combination of the factors' levels, and a unit is an independent replicate.
    Observations in one cell have the same row in a design matrix, so each matrix (a "basis") is
    stored with one row a cell. With its rows repeated for every observation, its columns would be
    orthonormal.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        responses: np.ndarray,
        factors: Columns,
        interactions: bool | int,
        allow_unequal_sizes: bool,
        paired: bool,
        ranks: bool = False,
    ) -> None:
        cells = Groups.of(table, factors, paired, "factors")
        require_equal_effort(table, cells, allow_unequal_sizes)
        self._keys = cells.keys
        self._terms = _terms(cells.keys, interactions)
        observation = cross(cells.group, cells.unit)
        self.observations = cells.take(firsts(observation))
        self.cell, self.unit = self.observations.group, self.observations.unit
        self.counts = np.bincount(self.cell)
        self.repeated = np.bincount(self.unit).max() > 1  # is some unit in several cells?

        self.basis = self._span(self._terms)
        self.df_error = len(self.cell) - self.basis.shape[1]
        if self.df_error < 1 or np.ptp(self.unit) == 0:
            raise ValueError(
                f"factors {list(cells.keys)} leave no replicates to estimate the error from: "
                "run more trials, or use fewer factors or interactions"
            )
        sizes = np.bincount(observation)
        means = pd.DataFrame(
            {i: np.bincount(observation, r) / sizes for i, r in enumerate(responses.T)}
        )
        if ranks:
            means = means.rank()
        # F does not depend on a response's scale, and at size 1 its square cannot overflow.
        means /= means.abs().max().replace(0, 1)
        self._totals = means.groupby(self.cell).sum().to_numpy()
        fitted = self.basis @ self.project(self.basis)
        self.residuals = _denoised(means.to_numpy() - fitted[self.cell])

    def effects(self) -> Iterator[tuple[Term, np.ndarray]]:
        """Give each effect with its basis, adjusted for the effects that lack it (type II)."""
        for term in self._terms:
            others = [other for other in self._terms if not set(term) <= set(other)]
            without = self._span(others)
            root = np.sqrt(self.counts)[:, None]
            own, without = root * self._span([term]), root * without
            left, lengths, _ = linalg.svd(own - without @ (without.T @ own), full_matrices=False)
            yield term, left[:, lengths > 1e-7] / root

    def constant(self) -> np.ndarray:
        """Give the basis of the overall mean."""
        return self._span([])

    def project(self, basis: np.ndarray) -> np.ndarray:
        """Give the responses' coordinates in a basis, whose squares add to its sum of squares."""
        coordinates = basis.T @ self._totals
        noise = np.linalg.norm(coordinates, axis=0) < NEGLIGIBLE * np.sqrt(len(self.cell))
        return np.where(noise, 0, coordinates)

    def _span(self, terms: list[Term]) -> np.ndarray:
        largest = [t for t in terms if not any(set(t) < set(other) for other in terms)] or [()]
        levels = [codes(self._keys, term) for term in largest]
        root = np.sqrt(self.counts)[:, None]
        columns = np.hstack([root * (level[:, None] == np.unique(level)) for level in levels])
        if len(levels) == 1:  # one term's indicators are already orthogonal
            return columns / np.linalg.norm(columns, axis=0) / root
        return linalg.orth(columns, rcond=1e-10) / root


def label(term: Term) -> str:
    """Name a main effect or an interaction."""
    return " × ".join(term)


def _denoised(residuals: np.ndarray) -> np.ndarray:
    return np.where(np.abs(residuals).max(axis=0) < NEGLIGIBLE, 0, residuals)


def _terms(keys: pd.DataFrame, interactions: bool | int) -> list[Term]:
    if len(keys) > MAX_CELLS:
        raise ValueError(
            f"factors must give at most {MAX_CELLS:,} cells; got {len(keys):,}. "
            "Each value of a factor is a level: bin continuous measures first"
        )
    for factor in keys:
        if keys[factor].nunique(dropna=False) < 2:
            raise ValueError(f"a factor needs two or more levels; {factor!r} has one")
    if not isinstance(interactions, int) or interactions < 0:
        raise ValueError(
            f"interactions must be True, False or the highest order wanted; got {interactions!r}"
        )
    highest = keys.shape[1] if interactions is True else min(max(interactions, 1), keys.shape[1])
    terms: list[Term] = []
    for order in range(1, highest + 1):
        terms += combinations(keys.columns, order)
        if len(terms) > MAX_EFFECTS:
            raise ValueError(
                f"a model may have at most {MAX_EFFECTS} effects; got {len(terms)} by order "
                f"{order}. Set interactions= to a lower order"
            )
    return terms
