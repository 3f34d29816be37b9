"""Reading a graph from a user's file: the options, and the choice of a format."""

import encodings
import os
import re
from pathlib import Path
from typing import Any

import networkx as nx

from ... import checks
from . import edge_lists, exchange_formats, layout, matrices
from .rows import contents, decode, is_integer, split

_TABLE = "encoding delimiter comments"
#: Each format's suffixes, and the options that it takes besides `directed` and `weight`.
FORMATS = {
    "edges": (".edges .edgelist", f"{_TABLE} header decimal columns exact_labels"),
    "adjlist": (".adjlist", f"{_TABLE} exact_labels"),
    "matrix": ("", f"{_TABLE} header decimal"),
    "mtx": (".mtx", "encoding"),
    "graphml": (".graphml .xml", ""),
    "gexf": (".gexf", ""),
    "gml": (".gml", "encoding"),
    "pajek": (".net .paj .pajek", "encoding"),
    "json": (".json", "encoding"),
    "konect": ("", "encoding"),
}
_FIRST_LINES = {"mtx": rb"%%?MatrixMarket", "konect": rb"% ?(sym|asym|bip) \w+\s*[\r\n]"}


def read_graph(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    directed: bool | None = None,
    weight: str | int | None = None,
    header: bool | None = None,
    columns: layout.Columns = None,
    delimiter: str | None = None,
    comments: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    exact_labels: bool | None = None,
) -> nx.Graph:
    r"""Read a graph from a file. If it can be read in two ways, ValueError says what to pass.

    Parameters
    ----------
    path : str or path
        The file, which may be packed as .gz.
    format : str, optional
        "edges", "adjlist", "matrix", "mtx", "graphml", "gexf", "gml", "pajek", "json" or "konect".
    directed : bool, optional
        Whether an edge's source, or a matrix's row, informs only its target.
    weight : str, int or False, optional
        The column or edge attribute that holds the weights, or False for no weights.
    header : bool, optional
        Whether an edge list has a header, or a matrix has labels.
    columns : pair of str or int, optional
        An edge list's (source, target), by name or by position from 0.
    delimiter, comments, decimal, encoding : str, optional
        The character between cells (" " for any white space), those that start a comment line
        ("#%"), the decimal mark ("." or ",") and the text's encoding (UTF-8).
    exact_labels : bool, optional
        If True, names such as North and NORTH, or 2 and 2.0, are different nodes and no error.

    Returns
    -------
    networkx.Graph
        Labels are integers if all are plain integers. Weights are in the attribute "weight".

    Examples
    --------
    >>> path = getfixture("tmp_path") / "friends.csv"
    >>> _ = path.write_text("source,target,delay\nAnn,Bob,2")
    >>> list(read_graph(path).edges(data=True))
    [('Ann', 'Bob', {'delay': 2.0})]
    """
    options = {"header": header, "columns": columns, "delimiter": delimiter, "comments": comments}
    options |= {"decimal": decimal, "encoding": encoding, "exact_labels": exact_labels}
    check_options(format=format, directed=directed, weight=weight, **options)
    name = Path(re.sub(r"(?i)\.gz$", "", Path(path).name))
    with contents(Path(path)) as data:
        kind = _format(format, name.suffix.lower(), data)
        if kind in (None, "edges", "adjlist", "matrix"):
            rows = list(split(decode(data, encoding), delimiter, comments))
        kind = kind or ("edges" if columns else layout.table_format(rows, header))
        for option, value in options.items():
            if value is not None and option not in FORMATS[kind][1].split():
                raise ValueError(f"{option}= does not apply to the format {kind!r}, got {value!r}")
        if kind == "edges":
            graph = edge_lists.read_edge_list(rows, directed, weight, header, columns, decimal)
        elif kind == "adjlist":
            graph = edge_lists.read_adjacency_list(rows, directed)
        elif kind == "matrix":
            graph = matrices.read_matrix(rows, directed, header, decimal)
        elif kind == "mtx":
            graph = matrices.read_matrix_market(decode(data, encoding), directed)
        else:
            graph = exchange_formats.read(kind, data, encoding, directed)
        if not len(graph):
            raise ValueError("it has no nodes")
        if kind != "edges":
            edge_lists.choose_weights(graph, weight)
        if kind in ("edges", "adjlist") and not exact_labels:
            edge_lists.check_names(graph)
    graph.name = graph.name or name.stem
    return nx.relabel_nodes(graph, int) if all(map(is_integer, graph)) else graph


def check_options(**given: Any) -> None:
    """Refuse an option that is neither None nor of its kind."""
    for name, x in ((name, x) for name, x in given.items() if x is not None):
        if name in ("directed", "header", "exact_labels"):
            checks.flag(name, x)
        elif name in ("format", "decimal"):
            checks.choice(name, x, FORMATS if name == "format" else ".,")
        elif name in ("columns", "weight"):
            pair = isinstance(x, tuple | list) and len(x) == 2 and x[0] != x[1]
            for c in [x or 0] if name == "weight" else x if pair else [None]:
                if not (isinstance(c, str) or (type(c) is int and c >= 0)):
                    kind = "a pair of different columns" if name == "columns" else "one column"
                    raise ValueError(f"{name} must be {kind}, by name or position; got {x!r}")
        elif not isinstance(x, str) or (name == "delimiter" and len(x) != 1):
            raise ValueError(f"{name} must be text, and a delimiter one character; got {x!r}")
        elif name == "encoding" and not encodings.search_function(x.lower()):
            raise ValueError(f"encoding must be the name of one, such as 'cp1252'; got {x!r}")


def _format(given: str | None, suffix: str, data: bytes) -> str | None:
    """Give the format that the first line, the user or the suffix names; None for some table."""
    first = data[:100].removeprefix(b"\xef\xbb\xbf").lstrip()
    stated = next((kind for kind, line in _FIRST_LINES.items() if re.match(line, first)), None)
    if stated and given not in (None, stated):
        raise ValueError(f"its first line says that its format is {stated!r}; leave out format=")
    kind = stated or given or next((k for k in FORMATS if suffix in FORMATS[k][0].split()), None)
    if kind is None and suffix not in (".csv", ".tsv", ".txt", ".dat", ""):
        advice = f"pass format= if it is one of {', '.join(FORMATS)}, or save it as CSV"
        raise ValueError(f"cannot tell the format from {suffix!r}; {advice}")
    return kind
