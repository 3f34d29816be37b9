"""A trace as tidy DataFrames and networkx graphs, under the user's labels."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from .. import checks
from . import influence, leadership, lineage
from .distances import closeness
from .recording import UNKNOWN, Recording

if TYPE_CHECKING:
    import pandas as pd

Centralities = Mapping[str, Callable[[nx.Graph], Mapping[Any, float]]]

SAMPLED_GRAPHS = 20  # of a graph that changes more often, centralities are taken on so many


def labels(nodes: Sequence[Hashable]) -> pd.Index:
    """The labels, none of them converted to the type of another."""
    import pandas as pd

    alike = len(set(map(type, nodes))) == 1
    return pd.Index(list(nodes), dtype=None if alike else object, tupleize_cols=False)


def discoveries(trace: Recording, ids: np.ndarray) -> pd.DataFrame:
    """Tabulate some discoveries."""
    import pandas as pd

    unrecorded = trace.copied is None
    return _frame(
        id=ids,
        iteration=trace.events.iteration[ids],
        particle=labels(trace.nodes)[trace.events.particle[ids]],
        value=trace.events.value[ids],
        parent=_known(trace.parents[ids]),
        copied=pd.array([None], "boolean").repeat(len(ids)) if unrecorded else trace.copied[ids],
        origin=_known(lineage.origins(trace)[ids]),
    )


def moves(trace: Recording, first: int, last: int) -> pd.DataFrame:
    """Tabulate the moves of some steps."""
    n = len(trace.nodes)
    t = np.arange(first, last + 1, dtype=np.int32).repeat(n)
    held, heard = trace.held[first : last + 1].flatten(), trace.ids(trace.tags[first - 1 : last])
    return _frame(
        iteration=t,
        particle=_named(trace, np.tile(np.arange(n, dtype=np.int32), last - first + 1)),
        informant=_named(trace, trace.informants[first - 1 : last].flatten()),
        best=held,
        best_value=_values(trace, held),
        heard=_known(heard.ravel()),
        age=_ages(trace, t, heard.ravel()),
    )


def voices(trace: Recording, first: int, last: int) -> pd.DataFrame:
    """Tabulate the bests that guided the moves of some steps."""
    n, packed = len(trace.nodes), trace.packed
    rows = n * (last - first + 1)
    if packed is not None:
        rows = packed.start[last * n] - packed.start[(first - 1) * n]
    checks.fits(f"a table of {rows:,} voices", 100.0 * rows)
    move, source, tag, share = trace.voices_of(trace.moves_in(range(first, last + 1)))
    t, ids = move // n + first, trace.ids(tag)
    return _frame(
        iteration=t,
        particle=_named(trace, move % n),
        source=_named(trace, source),
        discovery=_known(ids),
        share=share,
        age=_ages(trace, t, ids),
    )


def leaders(trace: Recording) -> pd.DataFrame:
    ids = leadership.leading(trace)
    t = np.flatnonzero(ids >= 0)
    particle = trace.events.particle[ids[t]]
    return _frame(
        iteration=t,
        particle=labels(trace.nodes)[particle],
        discovery=ids[t],
        value=trace.events.value[ids[t]],
        changed=np.diff(particle, prepend=particle[:1]) != 0,
    )


def influence_graph(trace: Recording, first: int, last: int) -> nx.DiGraph:
    n, nodes = len(trace.nodes), trace.nodes
    counts, fruitful = influence.follows(trace, first, last), influence.fruitful(trace, first, last)
    found = np.zeros(len(counts.keys))
    found[np.searchsorted(counts.keys, fruitful.keys)] = fruitful.totals
    graph = nx.DiGraph(first=first, last=last)
    graph.add_nodes_from(nodes, followed_self=0.0)
    for key, steps, made in zip(*(a.tolist() for a in (*counts, found)), strict=True):
        source, listener = divmod(key, n)
        if source == listener:
            graph.nodes[nodes[source]]["followed_self"] = steps
        else:
            graph.add_edge(nodes[source], nodes[listener], weight=steps, discoveries=made)
    return graph


def influence_shares(trace: Recording, first: int, last: int, extra: Centralities) -> pd.DataFrame:
    n = len(trace.nodes)
    followed, own = influence.exerted(influence.follows(trace, first, last), n)
    spans = trace.graphs_during(first, last) or [(trace.adjacency_at(first), range(1))]
    steps = [len(span) for _, span in spans]
    degree = sum(len(span) * np.bincount(w.sources, minlength=n) for w, span in spans) / sum(steps)
    adjacencies = [adjacency for adjacency, _ in spans]
    if len(adjacencies) > SAMPLED_GRAPHS:
        adjacencies = [
            trace.adjacency_at(t) for t in np.linspace(first, last, SAMPLED_GRAPHS, dtype=int)
        ]
        steps = [1] * SAMPLED_GRAPHS
    columns = {
        "particle": labels(trace.nodes),
        "share": followed / (followed.sum() or np.nan),
        "followed": followed,
        "followed_self": own,
        "discoveries_guided": influence.exerted(influence.fruitful(trace, first, last), n)[0],
        "degree": degree,
        "closeness": np.average([closeness(adjacency) for adjacency in adjacencies], 0, steps),
    }
    if not isinstance(extra, Mapping) or any(k in columns or not callable(extra[k]) for k in extra):
        raise ValueError(
            "centralities must map new column names to functions of a graph, such as "
            f"{{'betweenness': nx.betweenness_centrality}}; got {extra!r}"
        )
    for name, function in extra.items():
        scores = (function(adjacency.graph()) for adjacency in adjacencies)
        columns[name] = np.average([[s[node] for node in trace.nodes] for s in scores], 0, steps)
    return _frame(**columns)


def _frame(**columns: Any) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(columns, copy=False)


def _named(trace: Recording, indices: np.ndarray) -> pd.Categorical:
    """Labels in a byte or two each; missing for -1."""
    import pandas as pd

    return pd.Categorical.from_codes(indices, labels(trace.nodes))


def _values(trace: Recording, ids: np.ndarray) -> np.ndarray:
    return np.append(trace.events.value, -np.inf if trace.maximize else np.inf)[ids]


def _ages(trace: Recording, t: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Give the steps from each discovery to step `t`; NaN for none, or an unknown one."""
    return t - np.append(trace.events.iteration, [np.nan, np.nan])[ids]


def _known(ids: np.ndarray) -> Any:
    """Give ids as a column in which the unknown ones are missing."""
    import pandas as pd

    unknown = ids == UNKNOWN
    return pd.arrays.IntegerArray(ids, unknown) if unknown.any() else ids
