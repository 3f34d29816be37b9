"""The table with a row for each trial and node. A trial stores such values as one list."""

import numpy as np
import pandas as pd
import pyarrow as pa

from . import columns
from .design import of_replicate
from .graphs import labels_of
from .trials import Trials


def node_table(trials: Trials) -> pd.DataFrame:
    """Give the flow measures of nodes and the particles' final bests, a row a node."""
    rows: pa.Table = trials.rows
    settings = trials.record["settings"]
    lists = {name: rows[name] for name in columns.of_nodes(rows)}
    if settings.get("particle_bests"):
        lists["best_value"] = trials.table("positions")["particle_values"]
    if not lists:
        raise ValueError(
            "this study kept nothing about single nodes. Give it particle_bests=True, or a flow "
            "function that returns a value for each node"
        )
    table = rows.select(["trial_id", "algorithm", "problem", "trial"]).to_pandas()
    graph_ids = [
        of_replicate(trials.record["algorithms"][name]["graphs"], trial // settings["repeats"])
        for name, trial in zip(table["algorithm"], table["trial"], strict=True)
    ]
    labels = {each: labels_of(trials.graphs[each]) for each in set(graph_ids)}
    sizes = [len(labels[each]) for each in graph_ids]
    table = table.take(np.arange(len(table)).repeat(sizes)).reset_index(drop=True)
    nodes = pd.Series([label for each in graph_ids for label in labels[each]], dtype=object)
    kinds = {type(label) for each in labels.values() for label in each}
    table["node"] = nodes.infer_objects() if len(kinds) == 1 else nodes
    for name, values in lists.items():
        table[name] = values.combine_chunks().flatten().to_numpy()
    if settings.get("particle_bests"):
        flat = trials.table("positions")["particle_positions"].to_numpy()
        each_trial = zip(flat, sizes, strict=True)
        table["best_position"] = [x for points, n in each_trial for x in points.reshape(n, -1)]
    return table
