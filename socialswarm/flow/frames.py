"""A trace as tidy DataFrames, under the user's labels."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from .. import checks
from . import influence, leadership, lineage, networks
from .distances import closeness
from .recording import UNKNOWN, Recording

if TYPE_CHECKING:
    import pandas as pd

Centralities = Mapping[str, Callable[[nx.Graph], Mapping[Any, float]]]


def labels(nodes: Sequence[Hashable]) -> pd.Index:
    """Make an index of the labels, none of them converted to the type of another."""
    import pandas as pd

    alike = len(set(map(type, nodes))) == 1
    return pd.Index(list(nodes), dtype=None if alike else object, tupleize_cols=False)


def discoveries(trace: Recording, ids: np.ndarray) -> pd.DataFrame:
    """Tabulate some discoveries."""
    import pandas as pd

    unrecorded = pd.array([None], "boolean").repeat(len(ids))
    return _frame(
        id=ids,
        iteration=trace.events.iteration[ids],
        particle=labels(trace.nodes)[trace.events.particle[ids]],
        value=trace.events.value[ids],
        parent=_known(trace.parents[ids]),
        copied=unrecorded if trace.copied is None else trace.copied[ids],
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
    heard = trace.voices_of(trace.moves_in(range(first, last + 1)))
    t, listener = np.divmod(heard.each(np.arange(first * n, (last + 1) * n)), n)
    ids = trace.ids(heard.tag)
    return _frame(
        iteration=t,
        particle=_named(trace, listener),
        source=_named(trace, heard.source.copy()),
        discovery=_known(ids),
        share=heard.shares.copy(),
        age=_ages(trace, t, ids),
    )


def leaders(trace: Recording) -> pd.DataFrame:
    """Tabulate who held the swarm's best after each iteration."""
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


def influence_shares(trace: Recording, first: int, last: int, extra: Centralities) -> pd.DataFrame:
    """Tabulate the particles' influence and centralities over some steps."""
    n = len(trace.nodes)
    followed, own = influence.exerted(influence.follows(trace, first, last), n)
    guided, _ = influence.exerted(influence.fruitful(trace, first, last), n)
    graphs = trace.graphs_during(first, last) or [(trace.adjacency_at(first), range(1))]
    degree = sum(len(steps) * np.bincount(w.sources, minlength=n) for w, steps in graphs)
    columns = {
        "particle": labels(trace.nodes),
        "ancestry_share": shares(influence.ancestral(trace, first, last)),
        "discovery_share": shares(guided),
        "share": shares(followed),
        "discoveries_guided": guided,
        "followed": followed,
        "followed_self": own,
        "degree": degree / sum(len(steps) for _, steps in graphs),
        "closeness": closeness(graphs),
    }
    check_centralities(extra, columns)
    for name, function in extra.items():
        scores = function(networks.graph_over(trace, first, last))
        columns[name] = looked_up(name, scores, trace.nodes)
    return _frame(**columns)


def check_centralities(given: Any, taken: Container[str]) -> None:
    """Refuse centralities that are no functions, or whose names are `taken`."""
    if not isinstance(given, Mapping) or any(k in taken or not callable(given[k]) for k in given):
        raise ValueError(
            "centralities must map new column names to functions of a graph, such as "
            f"{{'betweenness': nx.betweenness_centrality}}; got {given!r}"
        )


def looked_up(name: str, scores: Any, keys: Sequence[Hashable]) -> np.ndarray:
    """Give a centrality's scores of some nodes or edges."""
    try:
        return np.array([scores[key] for key in keys], float)
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(
            f"centrality {name!r} must give a dict with a number for each of {keys!r:.60}; "
            f"got {scores!r:.60}"
        ) from error


def shares(amounts: np.ndarray) -> np.ndarray:
    """Give each amount's part of their sum; NaN if that is 0."""
    return amounts / (amounts.sum() or np.nan)


def _frame(**columns: Any) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(columns, copy=False)


def _named(trace: Recording, indices: np.ndarray) -> Any:
    """Give labels in a byte or two each; missing for -1."""
    import pandas as pd

    if any(
        isinstance(label, tuple) for label in trace.nodes
    ):  # as categories, pandas fails on some
        return labels([*trace.nodes, None]).to_numpy()[indices]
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
