"""A study's finished trials, wherever each is held: in the tables of a folder, or in parts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..problems import Problem
from . import columns
from .design import Condition
from .manifest import Graphs, Record, merged
from .probes import is_own
from .storage import Folder


@dataclass(frozen=True)
class Trials:
    record: Record
    graphs: Graphs
    parts: list[pa.Table]
    held: dict[str, pa.Table | None]  # those of the three tables that have been read
    folder: Folder | None = None  # where the others are
    only: pa.ChunkedArray | None = None  # the ids to show, in order; by default all

    @cached_property
    def rows(self) -> pa.Table | None:
        """What each trial gave; None if there is none."""
        rows = self._gather("results")
        if rows is None or self.only is None:
            return rows and columns.in_order(rows, self.record)
        return columns.lookup(rows, self.only.filter(pc.is_in(self.only, rows["trial_id"]))) or None

    def table(self, name: str) -> pa.Table:
        """The "results", "curves" or "positions" as they are stored, in the order of `rows`."""
        assert self.rows is not None
        if name != "results":
            return columns.lookup(self._gather(name), self.rows["trial_id"])
        design = columns.assemble(self.rows, self.record, self.graphs).iloc[
            :, self.rows.num_columns :
        ]
        added = pa.Table.from_pandas(design, preserve_index=False)
        names = self.rows.column_names + added.column_names
        return pa.table(self.rows.columns + added.columns, names)

    def lacks(self, trial_ids: pa.ChunkedArray) -> np.ndarray:
        """The places of the ids that have no row."""
        if self.rows is None:
            return np.arange(len(trial_ids))
        return np.flatnonzero(~pc.is_in(trial_ids, self.rows["trial_id"]).to_numpy())

    def check_objectives(self, problems: Iterable[Condition]) -> None:
        """Refuse a function of the user's that no longer gives the values stored for it."""
        own = [condition for condition in problems if is_own(condition.members[0])]
        if self.rows is None or not own:
            return
        positions, trial = self.table("positions"), self.rows["trial"].to_numpy()
        replicate, seed = trial // self.record["settings"]["repeats"], self.rows["seed"].to_numpy()
        for condition in own:
            rows = np.flatnonzero(pc.equal(self.rows["problem"], condition.name).to_numpy())
            rows = rows[np.argsort(trial[rows], kind="stable")]
            if len(condition.members) > 1:  # a trial of each instance
                rows = rows[replicate[rows] < len(condition.members)]
                rows = rows[np.unique(replicate[rows], return_index=True)[1]]
            else:  # a few trials that started apart
                rows = rows[np.sort(np.unique(seed[rows], return_index=True)[1])][: columns.PROBED]
            for row in rows.tolist():
                self.check_objective(condition.member(replicate[row]), row, positions)

    def check_objective(self, problem: Problem, row: int, positions: pa.Table) -> None:
        """Evaluate a trial's best point again, and its first: an optimum alone may not tell."""
        assert self.rows is not None
        stored = self.rows.slice(row, 1).to_pylist()[0] | positions.slice(row, 1).to_pylist()[0]
        for which in ("best", "first"):
            x, then = np.array(stored[f"{which}_position"]), stored[f"{which}_value"]
            if len(x) and np.isfinite(x).all():
                with np.errstate(all="ignore"):
                    now = problem.sign * problem.cost(x)
                if not np.isclose(now, then, rtol=1e-9, atol=0):
                    raise ValueError(
                        f"the objective of {stored['problem']!r} has changed: it gave {then!r} at "
                        f"the {which} point of {stored['trial_id']!r}, and now gives {now!r}. "
                        "If it is noisy, pass check_objective=False. A new one needs a new name"
                    )

    def _gather(self, name: str) -> pa.Table | None:
        stored_columns = columns.stored_columns(self.record)[name]
        stored = None
        if self.folder and name not in self.held:
            stored = self.folder.table(name)
            merged(self.folder.record() or self.record, self.record)  # it may hold another by now
        return columns.gather([self.held.get(name, stored), *self.parts], stored_columns)
