"""A trace as tidy DataFrames and networkx graphs, under the user's labels."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from .. import checks
from . import influence, leadership, listening
from .distances import closeness

if TYPE_CHECKING:
    import pandas as pd

    from .trace import Trace

Centralities = Mapping[str, Callable[[nx.Graph], Mapping[Any, float]]]

SAMPLED_GRAPHS = 20  # of a graph that changes more often, centralities are taken on so many


def labels(nodes: Sequence[Hashable]) -> pd.Index:
    """The labels, none of them converted to the type of another."""
    import pandas as pd

    alike = len(set(map(type, nodes))) == 1
    return pd.Index(list(nodes), dtype=None if alike else object, tupleize_cols=False)


def discoveries(trace: Trace, ids: np.ndarray) -> pd.DataFrame:
    return _frame(
        id=ids,
        iteration=trace.events.iteration[ids],
        particle=labels(trace.nodes)[trace.events.particle[ids]],
        value=trace.events.value[ids],
        parent=trace.parents[ids],
    )


def moves(trace: Trace, first: int, last: int) -> pd.DataFrame:
    n = len(trace.nodes)
    held = trace.held[first : last + 1].flatten()
    return _frame(
        iteration=np.arange(first, last + 1, dtype=np.int32).repeat(n),
        particle=_named(trace, np.tile(np.arange(n, dtype=np.int32), last - first + 1)),
        informant=_named(trace, trace.informants[first - 1 : last].flatten()),
        best=held,
        best_value=_values(trace, held),
    )


def voices(trace: Trace, first: int, last: int) -> pd.DataFrame:
    rows = len(trace.nodes) * (last - first + 1)
    if trace.weighting is not None:
        rows += sum(len(w.sources) * len(steps) for w, steps in trace.graphs_during(first, last))
    checks.fits(f"a table of {rows:,} voices", 160.0 * rows)
    t, listener = listening.moves(trace, range(first, last + 1))
    move, source, share = listening.voices(trace, t, listener)
    order = np.lexsort((source, move))
    t, listener, source = t[move[order]], listener[move[order]], source[order]
    return _frame(
        iteration=t,
        particle=_named(trace, listener),
        source=_named(trace, source),
        discovery=listening.heard(trace, t, listener, source),
        share=share[order],
    )


def leaders(trace: Trace) -> pd.DataFrame:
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


def influence_graph(trace: Trace, first: int, last: int) -> nx.DiGraph:
    n, nodes = len(trace.nodes), trace.nodes
    counts, fruitful = trace._follows(first, last), influence.fruitful(trace, first, last)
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


def influence_shares(trace: Trace, first: int, last: int, extra: Centralities) -> pd.DataFrame:
    n = len(trace.nodes)
    followed, own = influence.exerted(trace._follows(first, last), n)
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


def _named(trace: Trace, indices: np.ndarray) -> pd.Categorical:
    """Labels in a byte or two each; missing for -1."""
    import pandas as pd

    return pd.Categorical.from_codes(indices, labels(trace.nodes))


def _values(trace: Trace, ids: np.ndarray) -> np.ndarray:
    return np.append(trace.events.value, -np.inf if trace.maximize else np.inf)[ids]
