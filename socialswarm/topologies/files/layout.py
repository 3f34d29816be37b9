"""How a table is laid out: what kind it is, and whether a header names its columns."""

import re
from collections.abc import Sequence

import networkx as nx

from .rows import Row, numeric, value

Column = str | int
Columns = Sequence[Column] | None

# Column names, as `plain` leaves them: each name of a source, with those of its target.
ENDS = {"source": "target destination", "from": "to", "src": "dst dest", "origin": "destination"}
ENDS |= {"sender": "receiver recipient", "ego": "alter"}


def plain(name: str) -> str:
    """Strip a column's name of case and decoration: "FromNodeId" and "from_node" give "from"."""
    return re.sub(r"(?<=\w\w)(node)?(id|name|label)?$", "", re.sub(r"[\W_]", "", name.lower()))


def named_ends(row: Row) -> tuple[int, int] | None:
    at = {plain(cell): c for c, cell in reversed(list(enumerate(row.cells)))}
    return next(((at[u], at[v]) for u in at for v in ENDS.get(u, "").split() if v in at), None)


def position(top: Row, column: Column) -> int:
    if isinstance(column, str) and top.cells.count(column) != 1:
        raise ValueError(f"expected one column named {column!r}, but the header has {top.cells}")
    return column if isinstance(column, int) else top.cells.index(column)


def below_titles(rows: list[Row]) -> list[Row]:
    if (start := next((i for i, row in enumerate(rows) if len(row.cells) > 1), None)) is None:
        raise ValueError("it has no edges: no line has two cells. Pass delimiter= if they do")
    return rows[start:]


def has_header(rows: list[Row], columns: Columns) -> bool:
    """Tell whether the first row of several cells is a header. Refuse if it may or may not be."""
    first, *rest = below_titles(rows)
    rest, named = [row for row in rest if row.cells != first.cells], named_ends(first)
    worded = (row for row in rest if not named and not row.cells[0].isdigit())
    if row := next(filter(named_ends, worded), None):
        advice = "remove it or the rows above it, or pass header=False if it is an edge"
        raise row.error(f"this looks like the header; {advice}")
    ends = [position(first, c) for c in columns or named or (0, 1)]
    names, others = {first.cell(c) for c in ends}, {r.cell(c) for r in rest for c in ends} - {""}
    # A header is text above numbers; an edge has numbers where the other rows do.
    below = ([row.cell(c) for row in rest if row.cell(c)] for c in range(len(first.cells)))
    kinds = {numeric(first.cells[c]) for c, x in enumerate(below) if x and all(map(numeric, x))}
    text = not any(map(numeric, names))
    if not names & others and (named or not first.cells[0] or (text and kinds == {False})):
        return True
    alike = all(map(numeric, names | others)) or (text and kinds == {True})
    if not named and (names & others or alike or first.cell(2).startswith("{")):
        return False
    raise first.error(f"{first.cells[:8]} may be a header; pass header=True or header=False")


def table_format(rows: list[Row], header: bool | None) -> str:
    """Tell an edge list from a labeled matrix, and refuse what may be something else."""
    top, *body = rows = below_titles(rows)
    names, cells = {row.cells[0] for row in body}, {cell for row in rows for cell in row.cells}
    widths, n = {len(row.cells) for row in rows}, len(rows)
    exact = names == {*top.cells[1 - n :]} and (not top.cells[0] or max(widths) == n > 2)
    shared = {*map(str.lower, names)} & {*map(str.lower, top.cells)}  # a few may be mistyped
    labeled = exact or (max(3, n - 3) < len(top.cells) < 2 * len(shared))
    bare = widths == {n} and all(value(row.cells[i]) == 0 for i, row in enumerate(rows))
    bare |= widths == {n} and (cells <= {"0", "1"} or (labeled and all(map(numeric, cells))))
    if (bare or _neighbors(rows)) and top.cells[0] and not named_ends(top) and not header:
        raise ValueError(
            "it can be read in several ways; pass format='edges' if each row is an edge, 'adjlist' "
            "if it is a node and its neighbors, or 'matrix', with header=False if it has no labels"
        )
    return "matrix" if labeled else "edges"


def _neighbors(rows: list[Row]) -> bool:
    """Tell whether the cells after a row's second could be more neighbors, and not weights."""
    heads, lists = {row.cells[0] for row in rows}, [row.cells[1:] for row in rows]
    more, listed = {name for names in lists for name in names[1:]}, set().union(*lists)
    if not more or len(heads) < len(rows) or any(len(set(x)) < len(x) for x in lists):
        return False
    if not all(name.isdigit() for name in heads | more):
        return more <= heads or not any(numeric(x) or x.startswith("{") for x in more)
    alone = {row.cells[0] for row in rows if len(row.cells) == 1}
    if listed <= heads or alone & listed or len({len(x) for x in lists if x}) > 1:
        return True
    as_edges = nx.Graph([row.cells[:2] for row in rows if len(row.cells) > 1])
    return bool(more & heads) and not nx.is_connected(as_edges)


def overlap(rows: list[Row], a: int, b: int) -> float:
    """Give the share of two columns' values that are in both. It is high for an edge's ends."""
    left, right = ({row.cell(c) for row in rows} - {""} for c in (a, b))
    return len(left & right) / max(len(left | right), 1)


def times_first(rows: list[Row]) -> bool:
    """Tell whether rows without a header look like a time and two ends."""
    rows = [row for row in rows if len(row.cells) > 2 and row.cells[1] != row.cells[2]]
    times, ends = {row.cells[0] for row in rows}, overlap(rows, 0, 1)
    timed = len(times) > 1 and all(time[:1].isdigit() for time in times)
    alike = all(len(r.cells[1]) == len(r.cells[2]) > 1 and r.cells[2].isdigit() for r in rows)
    return timed and (overlap(rows, 1, 2) > 2 * ends or (alike and not ends))
