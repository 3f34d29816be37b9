"""Reading a graph from a user's file."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import networkx as nx

from socialswarm.topologies import formats, tables
from socialswarm.topologies.edge_lists import Column, read_edge_list
from socialswarm.topologies.matrices import is_matrix, read_matrix

MAX_BYTES = 200_000_000

# What the parsers raise on a file that is not as they expect.
_MALFORMED = (nx.NetworkXError, ValueError, SyntaxError, LookupError, TypeError, AttributeError)

_TABLE = {"encoding", "header", "delimiter", "comments", "decimal"}
#: The options that each format takes, besides `directed` and `weight`.
OPTIONS = {
    "edges": _TABLE | {"columns"},
    "matrix": _TABLE,
    "graphml": set(),
    "gml": {"encoding"},
    "pajek": {"encoding"},
    "json": {"encoding"},
}
SUFFIXES = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".dat", ""], "table"),
    **dict.fromkeys([".edges", ".edgelist"], "edges"),
    **dict.fromkeys([".graphml", ".xml"], "graphml"),
    **dict.fromkeys([".net", ".paj", ".pajek"], "pajek"),
    ".gml": "gml",
    ".json": "json",
}


def read_graph(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    directed: bool | None = None,
    weight: Column | bool | None = None,
    header: bool | None = None,
    columns: Sequence[Column] | None = None,
    delimiter: str | None = None,
    comments: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> nx.Graph:
    """Read an edge list, an adjacency matrix, GraphML, GML, Pajek or node-link JSON.

    Labels become integers if all are plain integers, and otherwise stay as typed. Weights go in
    the edge attribute "weight". Where a file can be read in two ways, ValueError names the cause
    and the option that settles it:

    - `format`: "edges", "matrix", "graphml", "gml", "pajek" or "json". By default the suffix
      decides, and the content between an edge list and a matrix.
    - `directed`: whether an edge's source (a matrix's row) informs only its target. An edge list
      is undirected by default.
    - `weight`: the column or edge attribute that holds the weights, or False for no weights.
    - `header`: whether an edge list has a header, or a matrix has labels.
    - `columns`: an edge list's (source, target), by name or by position from 0.
    - `delimiter`: the character between cells; " " means any white space.
    - `comments`: the characters that start a comment line; "#%" by default.
    - `decimal`: "." (the default) or ",".
    - `encoding`: UTF-8 by default.
    """
    path = Path(path)
    options = {"header": header, "columns": columns, "delimiter": delimiter, "comments": comments}
    options |= {"decimal": decimal, "encoding": encoding}
    _check(format=format, directed=directed, weight=weight, **options)
    kind = format or SUFFIXES.get(path.suffix.lower())
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise ValueError(f"files are limited to {MAX_BYTES:,} bytes, got {size:,}")
        if kind is None:
            raise ValueError(
                f"cannot tell the format from {path.suffix!r}; pass format= if it is one of "
                f"{', '.join(OPTIONS)}, or save it as CSV"
            )
        text = "" if kind == "graphml" else path.read_text(encoding or "utf-8").lstrip("\ufeff")
        rows = (
            tables.split(text, delimiter, comments) if kind in ("table", "edges", "matrix") else []
        )
        if kind == "table":
            kind = "matrix" if columns is None and is_matrix(rows) else "edges"
        for name, value in options.items():
            if value is not None and name not in OPTIONS[kind]:
                raise ValueError(f"{name}= does not apply to the format {kind!r}, got {value!r}")

        if kind == "edges":
            graph = read_edge_list(rows, directed, header, columns, weight, decimal or ".")
        else:
            if kind == "matrix":
                graph = read_matrix(rows, directed, header, decimal or ".")
            else:
                graph = _read_structured(kind, path, text, directed)
            _choose_weights(graph, weight)
        graph = _with_labels(graph)
    except UnicodeError:
        raise ValueError(
            f"{path}: it is not {encoding or 'UTF-8'} text; save it as UTF-8 or pass encoding=, "
            "such as 'cp1252' or 'utf-16'"
        ) from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    graph.name = graph.name or path.stem
    return graph


def _check(**given: object) -> None:
    def column(x: object) -> bool:
        return isinstance(x, str) or (type(x) is int and x >= 0)

    def pair(x: object) -> bool:
        return isinstance(x, tuple | list) and len(x) == 2 and all(map(column, x))

    def codec(x: object) -> bool:
        try:
            return isinstance(x, str) and bool("x".encode(x))
        except LookupError:
            return False

    rules = {
        "format": (f"one of {', '.join(OPTIONS)}", lambda x: x in list(OPTIONS)),
        "directed": ("True or False", lambda x: isinstance(x, bool)),
        "header": ("True or False", lambda x: isinstance(x, bool)),
        "weight": ("a name, a position or False", lambda x: x is False or column(x)),
        "columns": ("a pair of names or positions", pair),
        "delimiter": ("one character", lambda x: isinstance(x, str) and len(x) == 1),
        "comments": ("a string of characters", lambda x: isinstance(x, str)),
        "decimal": ("'.' or ','", lambda x: x in (".", ",")),
        "encoding": ("the name of a text encoding", codec),
    }
    for name, (allowed, accepts) in rules.items():
        if given[name] is not None and not accepts(given[name]):
            raise ValueError(f"{name} must be {allowed}, got {given[name]!r}")


def _read_structured(kind: str, path: Path, text: str, directed: bool | None) -> nx.Graph:
    try:
        if kind == "graphml":
            graph = formats.read_graphml(path)
        elif kind == "json":
            graph = formats.read_json(text, directed)
        else:
            graph = formats.read_gml(text) if kind == "gml" else formats.read_pajek(text)
    except _MALFORMED as error:
        detail = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ValueError(f"cannot read it as {kind}: {detail}") from error
    if directed not in (None, graph.is_directed()):
        raise ValueError(
            f"the file says that it is {'un' * bool(directed)}directed, got directed={directed}"
        )
    if graph.is_multigraph():
        simple = nx.DiGraph(graph) if graph.is_directed() else nx.Graph(graph)
        return simple if simple.size() == graph.size() else graph
    return graph


def _choose_weights(graph: nx.Graph, weight: Column | bool | None) -> None:
    """Leave the chosen attribute in "weight", as a float."""
    found = {name for *_, data in graph.edges(data=True) for name in data}
    if weight is None:
        weight = next((name for name in ("weight", "Weight", "value") if name in found), False)
    elif weight is not False and weight not in found:
        raise ValueError(f"weight must be an edge attribute of {sorted(found)}, got {weight!r}")
    for u, v, data in graph.edges(data=True):
        if weight is False or weight not in data:
            data.pop("weight", None)
        elif (value := tables.number(str(data[weight]), ".")) is not None:
            data["weight"] = value
        else:
            raise ValueError(
                f"a weight must be a finite number, got {data[weight]!r} from {u!r} to {v!r}; "
                "pass weight=False to ignore weights"
            )


def _with_labels(graph: nx.Graph) -> nx.Graph:
    """Make the labels integers if all of them are written as plain integers."""
    if not len(graph):
        raise ValueError("it has no nodes")
    if all(isinstance(node, str) and re.fullmatch("0|-?[1-9][0-9]*", node) for node in graph):
        return nx.relabel_nodes(graph, int)
    return graph
