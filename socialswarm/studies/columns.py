"""A study's three tables: its rows, curves and positions, and the columns that its design adds."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..topologies.description import MEASURES
from .manifest import Graphs, Record

IDENTITY = ["trial_id", "algorithm", "problem", "trial", "seed"]
OUTCOMES = [
    "best_value",
    "success",
    "iterations_to_criterion",
    "evaluations_to_criterion",
    "iterations",
    "evaluations",
    "total_iterations",
    "total_evaluations",
    "non_finite",
    "diverged",
    "stop_reason",
]
GRAPH_MEASURES = [name for name in MEASURES if name != "nodes"]
DERIVED = ["replicate", "particles", "maximize", "budget_unit", "graph_id", *GRAPH_MEASURES]
POSITIONS = ["best_position", "first_position", "first_value"]
RESERVED = [*IDENTITY, *OUTCOMES, *DERIVED, *POSITIONS, "graph", "row", "curve"]
PROBED = 10  # trials of a condition that keep their first point, to check the objective against


def stored_columns(record: Record) -> dict[str, list[str]]:
    """What each table holds of what the trials gave."""
    settings = record["settings"]
    return {
        "results": [*IDENTITY, *OUTCOMES, *settings["flow"]],
        "curves": ["trial_id", *(f"{at}" for at in settings["checkpoints"])],
        "positions": ["trial_id", *POSITIONS],
    }


def part(identity: pa.Table, batches: list[dict[str, np.ndarray]], record: Record) -> pa.Table:
    """One task's trials, with the columns of all three tables. `identity` has a row a trial."""
    given = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
    identity, names = identity.take(given["row"]), stored_columns(record)
    columns: dict[str, Any] = dict(zip(IDENTITY, identity.columns, strict=True))
    columns |= {name: given[name] for name in names["results"] if name not in IDENTITY}
    columns["success"] = pa.array(given["success"] == 1, mask=np.isnan(given["success"]))
    columns |= zip(names["curves"][1:], np.ascontiguousarray(given["curve"].T), strict=True)
    columns["best_position"] = _lists(given["best_position"], np.ones(len(identity), bool))
    columns["first_position"] = _lists(
        given["first_position"], identity["trial"].to_numpy() < PROBED
    )
    columns["first_value"] = given["first_value"]
    return pa.table(columns)


def _lists(rows: np.ndarray, kept: np.ndarray) -> pa.Array:
    offsets = np.append(0, kept.cumsum()) * rows.shape[1]
    return pa.LargeListArray.from_arrays(offsets, rows[kept].ravel())


def gather(tables: Iterable[pa.Table | None], columns: list[str]) -> pa.Table | None:
    """Some columns of several tables as one."""
    present = [table.select(columns).replace_schema_metadata() for table in tables if table]
    return pa.concat_tables(present) if present else None


def lookup(table: pa.Table | None, trial_ids: Any) -> pa.Table:
    """The rows of these trials, in their order."""
    if table is not None and table["trial_id"].equals(trial_ids):
        return table
    if table is None or (rows := pc.index_in(trial_ids, table["trial_id"])).null_count:
        raise ValueError("the folder's tables disagree on its trials: a file is missing or altered")
    return table.take(rows)


def in_order(rows: pa.Table, record: Record) -> pa.Table:
    """Each trial once: by algorithm and problem as the record lists them, then by number."""
    algorithm, problem = (_codes(rows, record, kind) for kind in ("algorithm", "problem"))
    trial = rows["trial"].to_numpy()
    key = (algorithm * len(record["problems"]) + problem) * (trial.max() + 1) + trial
    return rows if (np.diff(key) > 0).all() else rows.take(np.unique(key, return_index=True)[1])


def _codes(rows: pa.Table, record: Record, kind: str) -> np.ndarray:
    names = pa.array(list(record[f"{kind}s"]), rows[kind].type)
    return pc.index_in(rows[kind], names).to_numpy().astype(np.int64)


def assemble(rows: pa.Table, record: Record, graphs: Graphs) -> pd.DataFrame:
    """The table that users see: what the trials gave, and what the design says of each."""
    table = rows.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get)
    table["diverged"] = table["diverged"].astype(bool)
    settings = record["settings"]
    algorithms, problems = list(record["algorithms"].values()), list(record["problems"].values())
    algorithm, problem = (_codes(rows, record, kind) for kind in ("algorithm", "problem"))
    replicate = table["trial"].to_numpy() // settings["repeats"]

    counts = np.array([len(entry["particles"]) for entry in algorithms])
    member = (counts.cumsum() - counts)[algorithm] + np.where(counts[algorithm] > 1, replicate, 0)
    added: dict[str, Any] = {
        "replicate": replicate,
        "particles": np.concatenate([entry["particles"] for entry in algorithms])[member],
        "maximize": np.array([entry["settings"]["maximize"] for entry in problems])[problem],
        "budget_unit": pd.Series([settings["budget"]["unit"]]).array.take(0 * problem),
    }
    for prefix, entries, codes in (
        ("graph", algorithms, algorithm),
        ("problem", problems, problem),
    ):
        for name in dict.fromkeys(name for entry in entries for name in entry["columns"]):
            taken = name in table or name in DERIVED or name in added
            levels = _levels([entry["columns"] for entry in entries], name)
            added[f"{prefix}_{name}" if taken else name] = levels.take(codes)
    ids = [graph_id for entry in algorithms for graph_id in entry.get("graphs", [None])]
    added["graph_id"] = pd.Series(ids).array.take(member)
    for name in GRAPH_MEASURES:
        values = np.array([graphs.get(graph_id, {}).get(name) for graph_id in ids], float)[member]
        if not np.isnan(values).all():
            added[name] = values
    return pd.concat([table, pd.DataFrame(added)], axis=1)


def _levels(conditions: list[Mapping[str, Any]], name: str) -> Any:
    """A factor's level in each condition. Levels of mixed kinds, None among them, become text."""
    kinds = {float if type(c[name]) is int else type(c[name]) for c in conditions if name in c}
    if len(kinds) > 1 or type(None) in kinds:
        return pd.Series([str(c[name]) if name in c else None for c in conditions]).array
    levels = pd.Series([condition.get(name) for condition in conditions])
    return levels.astype("boolean").array if kinds == {bool} and levels.hasnans else levels.array
