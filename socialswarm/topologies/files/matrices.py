"""Adjacency matrices, in delimited text and in the Matrix Market format."""

import io
from collections import Counter

import networkx as nx
import numpy as np

from .edge_lists import Edge, join
from .layout import below_titles
from .rows import MAX_NODES, Row, decimal_mark, numeric, weight_in


def read_matrix(
    rows: list[Row], directed: bool | None, header: bool | None, decimal: str | None
) -> nx.Graph:
    """Read a table in which each row informs the columns where it is not 0 or blank."""
    if header is False:
        names = columns = [str(i) for i in range(len(rows))]
        rows = [Row(row.line, [name, *row.cells]) for name, row in zip(names, rows, strict=True)]
    else:
        top, *rows = below_titles(rows)
        names = [row.cells[0] for row in rows]
        columns = top.cells if Counter(top.cells) == Counter(names) else top.cells[1:]
        counts = Counter(names), Counter(columns)
        if odd := sorted(x for x in names + columns if not x or {c[x] for c in counts} != {1}):
            advice = "mend it, or pass header=False if the matrix has no labels"
            raise ValueError(f"{odd[0]!r} must label one row and one column; {advice}")
    n, lengths = len(rows), [len(row.cells) - 1 for row in rows]
    # Where zeros are written out, a short row has lost an entry, unless all form a triangle.
    whole = any("0" in row.cells[1:] for row in rows) and set(np.diff(lengths)) != {1}
    mark = decimal or decimal_mark(cell for row in rows for cell in row.cells[1:])
    entries: list[Edge] = []
    for row, length in zip(rows, lengths, strict=True):
        if length > n or (whole and length < n - (row is rows[-1])):  # the diagonal may be blank
            raise row.error(f"expected {n} entries, got {length}")
        for column, cell in zip(columns, row.cells[1:], strict=False):
            if cell not in ("", "0") and (column != row.cells[0] or numeric(cell)):
                entries.append((row, row.cells[0], column, {"weight": weight_in(row, cell, mark)}))
    return _graph(names, entries, directed)


def read_matrix_market(text: str, directed: bool | None) -> nx.Graph:
    from scipy.io import mminfo, mmread
    from scipy.sparse import coo_array

    data = f"%%{text.strip().lstrip('%')}\n".encode()  # some archives write one %
    n, m, count, *_ = mminfo(io.BytesIO(data))
    if n != m or n > MAX_NODES or count > len(data):
        size = f"{n:,} by {m:,} with {count:,} entries"
        raise ValueError(f"it must be whole and square, of up to {MAX_NODES:,} rows; got {size}")
    matrix = coo_array(mmread(io.BytesIO(data), spmatrix=False))
    names = [str(i + 1) for i in range(n)]
    triples = zip(matrix.row, matrix.col, matrix.data.tolist(), strict=True)
    entries = [(Row(0, []), names[i], names[j], {"weight": x}) for i, j, x in triples]
    return _graph(names, entries, directed)


def _graph(names: list[str], entries: list[Edge], directed: bool | None) -> nx.Graph:
    entries = [entry for entry in entries if entry[3]["weight"]]
    values = {(u, v): data["weight"] for _, u, v, data in entries}
    if directed is None and any(values.get((v, u)) != x for (u, v), x in values.items()):
        index = {name: i for i, name in enumerate(names)}
        if len({index[u] < index[v] for u, v in values if u != v}) < 2:
            raise ValueError(
                "only one triangle of the matrix is filled; pass directed=False if it stands for "
                "both, or directed=True if each row informs its columns"
            )
        directed = True
    if set(values.values()) == {1}:
        entries = [(row, u, v, {}) for row, u, v, _ in entries]
    return join(names, entries, bool(directed))
