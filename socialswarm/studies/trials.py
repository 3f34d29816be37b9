"""A study's finished trials, wherever each is held: in the tables of a folder, or in parts."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from . import columns
from .graphs import Graphs
from .manifest import KINDS, Record, algorithm_of, merged, problem_of
from .storage import Folder


@dataclass(frozen=True)
class Trials:
    """The rows of a study, with the record and the graphs that they rest on."""

    record: Record
    graphs: Graphs
    parts: list[pa.Table]
    held: dict[str, pa.Table | None]  # those of the tables that have been read
    folder: Folder | None = None  # where the others are
    only: pa.ChunkedArray | None = None  # the ids to show, in order; by default all
    _tables: dict[str, pa.Table] = field(default_factory=dict, init=False)

    @cached_property
    def rows(self) -> pa.Table | None:
        """What each trial gave; None if there is none."""
        rows = self._gather("results")
        if rows is None or self.only is None:
            return rows and columns.in_order(rows, self.record)
        return columns.lookup(rows, self.only.filter(pc.is_in(self.only, rows["trial_id"]))) or None

    def table(self, name: str) -> pa.Table:
        """Give one of the tables as it is stored, in the order of `rows`."""
        assert self.rows is not None
        if name == "results":
            design = columns.design(self.rows, self.record, self.graphs)
            added = pa.Table.from_pandas(design, preserve_index=False)
            names = self.rows.column_names + added.column_names
            return pa.table(self.rows.columns + added.columns, names)
        if name not in self._tables:
            self._tables[name] = columns.lookup(self._gather(name), self.rows["trial_id"])
        return self._tables[name]

    def outcome(self, place: int) -> dict[str, Any]:
        """Give all that is stored of the trial at a place in `rows`, under a batch's names."""
        tables: Any = self.rows, self.table("positions"), self.table("curves")
        row, positions, curve = (table.slice(place, 1).to_pylist()[0] for table in tables)
        return row | positions | {"curve": list(curve.values())[1:]}

    def lacks(self, trial_ids: pa.ChunkedArray) -> np.ndarray:
        """Give the places of the ids that have no row."""
        if self.rows is None:
            return np.arange(len(trial_ids))
        return np.flatnonzero(~pc.is_in(trial_ids, self.rows["trial_id"]).to_numpy())

    def missing(self, failures: pd.DataFrame) -> pd.DataFrame:
        """Give a row for each algorithm and problem that has fewer trials than were planned."""
        assert self.rows is not None
        pair = ["algorithm", "problem"]
        rows = self.rows.select([*pair, "trial"]).to_pandas()
        plans = self.record.get("planned")
        if plans is None:  # version 0.1 kept none, and had parts only while it was unfinished
            tried = pd.concat([rows, failures[[*pair, "trial"]]]) if len(failures) else rows
            planned = tried.groupby(pair, sort=False)["trial"].max() + 1
            if self.parts:
                everything = pd.MultiIndex.from_product([self.record[k] for k in KINDS], names=pair)
                planned = pd.Series(planned.max(), everything)
        else:
            wanted = [
                pd.Series(
                    plan["trials"], pd.MultiIndex.from_product(map(plan.get, KINDS), names=pair)
                )
                for plan in (plans if self.only is None else plans[-1:])
                if all(map(plan.get, KINDS))
            ]
            planned = pd.concat(wanted).groupby(pair, sort=False).max()
        counts = {"planned": planned}
        for name, trials in (("finished", rows), ("failed", failures)):
            sizes = trials.groupby(pair, sort=False).size()
            counts[name] = sizes.reindex(planned.index, fill_value=0)
        table = pd.DataFrame(counts).astype(int).reset_index()
        return table[table["finished"] < table["planned"]].reset_index(drop=True)

    def needs_code(self, kind: str, name: str) -> bool:
        """Tell whether an algorithm or a problem cannot be made from the record alone."""
        entry = self.record[kind][name]
        if kind == "algorithms":
            return bool(entry.get("own_code"))
        return not isinstance(entry["settings"]["function"], dict)

    def rebuild(self, kind: str, name: str, replicate: int, code: Any = None) -> Any:
        """Make an algorithm or a problem from the record, with any own code that it needs."""
        if kind == "algorithms":
            return algorithm_of(self.record[kind][name], replicate, self.graphs, code or {})
        return problem_of(self.record[kind][name], replicate, code)

    def _gather(self, name: str) -> pa.Table | None:
        stored_columns = columns.stored_columns(self.record)[name]
        stored = None
        if self.folder and name not in self.held:
            stored = self.folder.table(name)
            merged(self.folder.record() or self.record, self.record)  # it may hold another by now
        return columns.gather([self.held.get(name, stored), *self.parts], stored_columns)
