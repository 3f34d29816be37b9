"""The columns of a study's tables: those that its trials give, and those that its design adds."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..topologies.description import MEASURES
from .graphs import Graphs
from .manifest import Record, graph_ids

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
DERIVED = [
    "replicate",
    "particles",
    "maximize",
    "budget_unit",
    "optimum",
    "graph_id",
    *GRAPH_MEASURES,
]
POSITIONS = ["best_position", "first_position", "first_value"]
PARTICLES = ["particle_values", "particle_positions"]
RESERVED = [*IDENTITY, *OUTCOMES, *DERIVED, *POSITIONS, *PARTICLES, "graph", "node", "row", "curve"]
FIRST_POINTS = 10  # trials of a condition that keep their first point, to check the objective


def stored_columns(record: Record) -> dict[str, list[str]]:
    """Give what each table holds of what the trials gave. The results come last."""
    settings = record["settings"]
    checkpoints = settings["checkpoints"]
    tracks = [f"{name}@{at}" for name in settings.get("track", ()) for at in checkpoints]
    return {
        "curves": ["trial_id", *(f"{at}" for at in checkpoints)],
        **({"tracks": ["trial_id", *tracks]} if tracks else {}),
        "positions": ["trial_id", *POSITIONS, *(PARTICLES if "particle_bests" in settings else ())],
        "results": [*IDENTITY, *OUTCOMES, *settings["flow"]],
    }


def part(identity: pa.Table, batches: list[dict[str, np.ndarray]], record: Record) -> pa.Table:
    """Give one task's trials, with the columns of all tables. `identity` has a row a trial."""
    settings = record["settings"]
    for name in settings["flow"]:
        check_alike(name, {batch[name].ndim == 2 for batch in batches})
    given = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
    identity = identity.take(given.pop("row"))
    columns: dict[str, Any] = dict(zip(IDENTITY, identity.columns, strict=True))
    given[""] = given.pop("curve")
    for prefix in ["", *(f"{name}@" for name in settings.get("track", ()))]:
        names = (f"{prefix}{at}" for at in settings["checkpoints"])
        columns |= zip(names, np.ascontiguousarray(given.pop(prefix).T), strict=True)
    everyone, early = np.ones(len(identity), bool), identity["trial"].to_numpy() < FIRST_POINTS
    for name, values in given.items():
        kept = early if name == "first_position" else everyone
        columns[name] = _lists(values, kept) if values.ndim == 2 else values
    columns["success"] = pa.array(given["success"] == 1, mask=np.isnan(given["success"]))
    return pa.table(columns)


def of_nodes(rows: pa.Table) -> list[str]:
    """Give the columns that hold a list a trial, such as a value for each node."""
    return [field.name for field in rows.schema if pa.types.is_large_list(field.type)]


def check_alike(name: str, for_each_node: set[bool]) -> None:
    """Refuse a flow measure that gave one number in some trials, and one a node in others."""
    if len(for_each_node) > 1:
        raise ValueError(
            f"flow measure {name!r} must give one number in every trial, or a value for each node "
            "in every trial; it gave both. Where it has no values for the nodes, return {}"
        )


def _lists(rows: np.ndarray, kept: np.ndarray) -> pa.Array:
    offsets = np.append(0, kept.cumsum()) * rows.shape[1]
    return pa.LargeListArray.from_arrays(offsets, rows[kept].ravel())


def gather(tables: Iterable[pa.Table | None], columns: list[str]) -> pa.Table | None:
    """Join some columns of several tables."""
    try:
        present = [table.select(columns).replace_schema_metadata() for table in tables if table]
    except KeyError as error:
        raise ValueError(f"one of the folder's tables is damaged or altered ({error})") from None
    return pa.concat_tables(present) if present else None


def lookup(table: pa.Table | None, trial_ids: Any) -> pa.Table:
    """Give the rows of these trials, in their order."""
    if table is not None and table["trial_id"].equals(trial_ids):
        return table
    if table is None or (rows := pc.index_in(trial_ids, table["trial_id"])).null_count:
        raise ValueError("the folder's tables disagree on its trials: a file is missing or altered")
    return table.take(rows)


def in_order(rows: pa.Table, record: Record) -> pa.Table:
    """Give each trial once: by algorithm and problem as the record lists them, then by number."""
    algorithm, problem = (_codes(rows, record, kind) for kind in ("algorithm", "problem"))
    trial = rows["trial"].to_numpy()
    key = (algorithm * len(record["problems"]) + problem) * (trial.max() + 1) + trial
    return rows if (np.diff(key) > 0).all() else rows.take(np.unique(key, return_index=True)[1])


def _codes(rows: pa.Table, record: Record, kind: str) -> np.ndarray:
    names = pa.array(list(record[f"{kind}s"]), rows[kind].type)
    return pc.index_in(rows[kind], names).to_numpy().astype(np.int64)


def assemble(rows: pa.Table, record: Record, graphs: Graphs) -> pd.DataFrame:
    """Give the table that users see: what the trials gave, and what the design says of each."""
    plain = rows.drop_columns(of_nodes(rows))
    table = plain.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get)
    table["diverged"] = table["diverged"].astype(bool)
    return pd.concat([table, design(rows, record, graphs)], axis=1)


def design(rows: pa.Table, record: Record, graphs: Graphs) -> pd.DataFrame:
    """Give the columns that the design adds to these rows."""
    settings = record["settings"]
    algorithms, problems = list(record["algorithms"].values()), list(record["problems"].values())
    algorithm, problem = (_codes(rows, record, kind) for kind in ("algorithm", "problem"))
    replicate = rows["trial"].to_numpy() // settings["repeats"]

    def each_row(lists: list[list[Any]], codes: np.ndarray) -> tuple[list[Any], np.ndarray]:
        """Join lists that have an entry a replicate, or one for all, and index them by row."""
        counts = np.array(list(map(len, lists)))
        places = (counts.cumsum() - counts)[codes] + np.where(counts[codes] > 1, replicate, 0)
        return [entry for entries in lists for entry in entries], places

    sizes, places = each_row([entry["particles"] for entry in algorithms], algorithm)
    added: dict[str, Any] = {
        "replicate": replicate,
        "particles": np.array(sizes)[places],
        "maximize": np.array([entry["settings"]["maximize"] for entry in problems])[problem],
        "budget_unit": pd.Series([settings["budget"]["unit"]]).array.take(0 * problem),
    }
    optima, places = each_row(list(map(_optima, problems)), problem)
    if any(optimum is not None for optimum in optima):
        added["optimum"] = np.array(optima, float)[places]
    for prefix, entries, codes in (
        ("graph", algorithms, algorithm),
        ("problem", problems, problem),
    ):
        for name in dict.fromkeys(name for entry in entries for name in entry["columns"]):
            taken = name in rows.column_names or name in DERIVED or name in added
            levels = _levels([entry["columns"] for entry in entries], name)
            added[f"{prefix}_{name}" if taken else name] = levels.take(codes)
    ids, places = each_row([entry.get("graphs", [None]) for entry in algorithms], algorithm)
    added["graph_id"] = pd.Series(ids).array.take(places)
    ids, places = each_row([graph_ids(entry, "measured") for entry in algorithms], algorithm)
    for name in GRAPH_MEASURES:
        values = np.array([graphs.get(graph_id, {}).get(name) for graph_id in ids], float)[places]
        if not np.isnan(values).all():
            added[name] = values
    return pd.DataFrame(added)


def _optima(entry: Record) -> list[float | None]:
    """Give each replicate's optimum. Version 0.1 did not store any."""
    known = entry.get("optima", [])
    return known + [None] * (len(entry["instances"]) - len(known))


def _levels(conditions: list[Mapping[str, Any]], name: str) -> Any:
    """Give a factor's level in each condition. Levels of mixed kinds, or with None, become text."""
    kinds = {float if type(c[name]) is int else type(c[name]) for c in conditions if name in c}
    if len(kinds) > 1 or type(None) in kinds:
        return pd.Series([str(c[name]) if name in c else None for c in conditions]).array
    levels = pd.Series([condition.get(name) for condition in conditions])
    return levels.astype("boolean").array if kinds == {bool} and levels.hasnans else levels.array
