"""Adjacency matrices in delimited text."""

from collections import Counter

import networkx as nx
import numpy as np

from socialswarm.topologies.tables import Row, below_titles, numeric, weight_in


def is_matrix(rows: list[Row]) -> bool:
    """Whether a table is a labeled matrix rather than an edge list."""
    rows = below_titles(rows)
    top, body = rows[0], rows[1:]
    names = {row.cells[0] for row in body}
    if len(rows) > 1 and all(len(row.cells) == len(rows) for row in rows):
        cells = [cell for row in rows for cell in row.cells]
        hollow = all(row.cells[i] in ("0", "0.0") for i, row in enumerate(rows))
        if set(cells) <= {"0", "1"} or (hollow and all(map(numeric, cells)) and len(names) < 2):
            raise ValueError(
                "it may be a matrix without labels or an edge list; pass format='matrix' with "
                "header=False, or format='edges'"
            )
    if len(body) > 1 and names == set(top.cells) and len(top.cells) == len(body):
        return any(len(row.cells) > len(body) for row in body)  # R leaves out the corner
    if len(top.cells) > 3:  # a few wrong labels are for read_matrix to report
        shared = set(map(str.lower, names)) & set(map(str.lower, top.cells[1:]))
        return len(shared) > len(top.cells) / 2
    if not body or len(top.cells) != len(rows) or names != set(top.cells[1:]):
        return False
    if top.cells[0] and len(rows) == 3 and all(map(numeric, top.cells[1:])):
        raise ValueError("it may be a matrix or an edge list; pass format='matrix' or 'edges'")
    return not top.cells[0] or len(rows) == 3


def read_matrix(
    rows: list[Row], directed: bool | None, header: bool | None, decimal: str
) -> nx.Graph:
    """The graph in which each row informs the columns where it is not 0 or blank."""
    if header is False:
        names = columns = [str(i) for i in range(len(rows))]
        rows = [Row(row.line, ["", *row.cells]) for row in rows]
    else:
        top, *rows = below_titles(rows)
        names = [row.cells[0] for row in rows]
        columns = top.cells if Counter(top.cells) == Counter(names) else top.cells[1:]
        _check_labels(names, columns)

    index = {name: i for i, name in enumerate(names)}
    values = np.zeros((len(names), len(names)))
    for i, row in enumerate(rows):
        if len(row.cells) - 1 > len(names):
            raise row.error(f"expected {len(names)} entries, got {len(row.cells) - 1}")
        for column, cell in zip(columns, row.cells[1:], strict=False):
            if cell not in ("", "0") and (index[column] != i or numeric(cell)):
                values[i, index[column]] = weight_in(row, cell, decimal)
    _check_row_lengths(rows)

    symmetric = np.array_equal(values, values.T)
    if directed is None and not symmetric:
        if not (np.triu(values, 1).any() and np.tril(values, -1).any()):
            raise ValueError(
                "only one triangle of the matrix is filled; pass directed=False if it stands for "
                "both, or directed=True if each row informs its columns"
            )
        directed = True
    if (
        not directed
        and (clashes := np.argwhere((values != values.T) & (values * values.T != 0))).size
    ):
        u, v = (names[i] for i in clashes[0])
        raise ValueError(f"{u!r} and {v!r} give each other different weights; pass directed=True")
    graph = nx.from_numpy_array(
        values,
        create_using=nx.DiGraph if directed else nx.Graph,
        edge_attr=None if np.isin(values, (0, 1)).all() else "weight",
    )
    return nx.relabel_nodes(graph, dict(enumerate(names)))


def _check_labels(names: list[str], columns: list[str]) -> None:
    for labels in (names, columns):
        for label, times in Counter(labels).items():
            if times > 1 or not label:
                raise ValueError(
                    f"each row and column of a matrix needs its own label, got {label!r} "
                    f"{times} time{'s' * (times > 1)}; pass header=False if it has no labels"
                )
    if unmatched := sorted(set(names) ^ set(columns)):
        raise ValueError(
            f"a matrix needs the same labels on its rows and columns, but {unmatched[0]!r} is on "
            "only one of them; pass header=False if it has no labels"
        )


def _check_row_lengths(rows: list[Row]) -> None:
    """Where zeros are written out, a short row has lost an entry, unless all form a triangle."""
    lengths = [len(row.cells) - 1 for row in rows]
    if any("0" in row.cells[1:] for row in rows) and not np.all(np.diff(lengths) == 1):
        for row, length in zip(rows, lengths, strict=True):
            if length < len(rows) - (row is rows[-1]):  # the diagonal may be blank
                raise row.error(f"expected {len(rows)} entries, got {length}")
