"""Edge lists in delimited text."""

import ast
import re
from collections.abc import Sequence

import networkx as nx

from socialswarm.topologies.tables import DELIMITERS, Row, below_titles, number, numeric, weight_in

Column = str | int

# Column names, as `_plain` leaves them.
ENDS = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("source", "destination"),
    ("origin", "destination"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("ego", "alter"),
)
WEIGHTS = ("weight", "weights", "w", "value", "strength")
ROW_NUMBERS = ("", "id", "index", "unnamed0", "key")


def read_edge_list(
    rows: list[Row],
    directed: bool | None,
    header: bool | None,
    columns: Sequence[Column] | None,
    weight: Column | bool | None,
    decimal: str,
) -> nx.Graph:
    """The graph of rows that hold a source, a target and perhaps a weight, or one node alone."""
    if all(len(row.cells) < 2 for row in rows):
        raise ValueError("no line has two cells; pass delimiter= if they are there")
    guessed = header is None
    if guessed:
        header = any(isinstance(c, str) for c in columns or ()) or _has_header(rows, columns)
    top = Row(0, [])
    if header:
        top, *rows = below_titles(rows)
    source, target = (_position(top, c) for c in columns) if columns else _ends(top, rows, weight)
    if source == target:
        raise ValueError(f"columns must be two different columns, got {columns!r}")
    weights = _weight_column(top, rows, (source, target), weight)

    arcs = nx.DiGraph()
    alone = []
    for row in rows:
        u, v = row.cell(source), row.cell(target)
        if header and len(row.cells) > len(top.cells):
            raise row.error(f"it has {len(row.cells)} cells, but the header {len(top.cells)}")
        if (u, v) == (top.cell(source), top.cell(target)) and u not in arcs and v not in arcs:
            continue  # the header again, where two files were joined
        if guessed and u not in arcs and (_plain(u), _plain(v)) in ENDS:
            raise row.error(f"{u!r} and {v!r} look like a header; remove the line, or pass header=")
        if u and v:
            data = {} if weights is None else _weight(row, weights, weight, decimal)
            if arcs.get_edge_data(u, v, data) != data:
                raise row.error(
                    f"the edge from {u!r} to {v!r} comes again with another weight; keep one, "
                    "or pass weight=False"
                )
            arcs.add_edge(u, v, **data)
        elif u and (weights is None or not row.cell(weights)):
            alone.append(row)
        else:
            raise row.error(f"an edge needs a source and a target, got {row.cells}")
    _add_isolated(arcs, alone, source)
    _refuse_twins(arcs)
    return _direct(arcs, _stated_direction(top, rows) if directed is None else directed)


def _plain(name: str) -> str:
    """A column's name without case or decoration: "FromNodeId" and "from_node" give "from"."""
    return re.sub(r"(?<=\w\w)(node)?(id|name|label)?$", "", re.sub(r"[\W_]", "", name.lower()))


def _named_ends(row: Row) -> tuple[int, int] | None:
    names = [_plain(cell) for cell in row.cells]
    found = ((names.index(u), names.index(v)) for u, v in ENDS if u in names and v in names)
    return next(found, None)


def _has_header(rows: list[Row], columns: Sequence[Column] | None) -> bool:
    first, *rest = below_titles(rows)
    for row in rest[:20]:
        if _named_ends(row) and row.cells != first.cells and not _named_ends(first):
            raise row.error(
                "this looks like the header, but other rows come before it; start those with #, "
                "or pass header=False if it is an edge"
            )
    rest = [row for row in rest if row.cells != first.cells]
    named = _named_ends(first)
    ends = [_position(first, c) for c in columns or named or (0, 1)]
    names = {first.cell(c) for c in ends}
    others = {row.cell(c) for row in rest for c in ends} - {""}
    if names & others:
        if not named:
            return False
    elif named or not first.cells[0]:
        return True
    else:
        # A header is text above numbers; an edge has numbers where the other rows do.
        over_numbers = [
            numeric(cell)
            for c, cell in enumerate(first.cells)
            if (below := [row.cell(c) for row in rest if row.cell(c)]) and all(map(numeric, below))
        ]
        if over_numbers and not any(over_numbers) and not any(map(numeric, names)):
            return True
        if all(map(numeric, names | others)) or first.cell(2).startswith("{"):
            return False
        if over_numbers and all(over_numbers) and not any(map(numeric, names)):
            return False
    raise first.error(
        f"{first.cells[:8]} may be a header or an edge; pass header=True or header=False"
        + ", and columns=(source, target)" * (len(first.cells) > 2 and not columns)
    )


def _position(top: Row, column: Column) -> int:
    if isinstance(column, int):
        return column
    if top.cells.count(column) != 1:
        raise ValueError(f"expected one column named {column!r}, but the header has {top.cells}")
    return top.cells.index(column)


def _ends(top: Row, rows: list[Row], weight: Column | bool | None) -> tuple[int, int]:
    """The source and target columns: by their names, or else the only two that they can be."""
    if named := _named_ends(top):
        return named
    if top.cells:
        aside = WEIGHTS + ROW_NUMBERS * (len(top.cells) > 2)
        free = [c for c, x in enumerate(top.cells) if _plain(x) not in aside and x != weight]
        if len(free) == 2:
            return free[0], free[1]
    widest = top if top.cells else max(rows, key=lambda row: len(row.cells))
    if len(widest.cells) > 3 or (top.cells and weight is None):
        raise widest.error(
            f"cannot tell which of {widest.cells[:8]} are an edge's ends; pass columns=(source, "
            "target) by name or position, or format='matrix' if it is an adjacency matrix"
        )
    return 0, 1


def _weight_column(
    top: Row, rows: list[Row], ends: tuple[int, int], weight: Column | bool | None
) -> int | None:
    if weight is False:
        return None
    if weight is not None and not (isinstance(weight, str) and not top.cells):
        return _position(top, weight)
    width = len(top.cells) or max(len(row.cells) for row in rows)
    spare = [c for c in range(width) if c not in ends]
    if top.cells:
        for name in WEIGHTS:
            if named := [c for c in spare if _plain(top.cells[c]) == name]:
                return named[0]
        spare = [c for c in spare if _plain(top.cells[c]) not in ROW_NUMBERS]
        spare = [c for c in spare if any(numeric(row.cell(c)) for row in rows)]
    elif spare == [2]:
        return 2
    if spare or weight is not None:
        candidates = [top.cell(c) or c for c in spare]
        raise ValueError(
            f"cannot tell whether a column of {candidates} holds weights; pass weight= with the "
            "name or position of one, or weight=False"
        )
    return None


def _weight(row: Row, column: int, name: Column | None, decimal: str) -> dict[str, float]:
    text = row.cell(column)
    if text.startswith("{"):
        try:  # NumPy's numbers print as np.float64(0.5)
            attributes = ast.literal_eval(re.sub(r"np\.\w+(?=\()", "", text))
            text = str(attributes[name if isinstance(name, str) else "weight"])
        except KeyError:
            return {}
        except (ValueError, SyntaxError, TypeError):
            raise row.error(f"cannot read {text!r}; pass weight=False to ignore it") from None
    value = weight_in(row, text, decimal, "; pass weight=False if the column holds no weights")
    if value == 0:
        raise row.error(
            "a weight of 0 may or may not mean an edge; remove the row if it does not, or pass "
            "weight=False if it does"
        )
    return {"weight": value}


def _add_isolated(arcs: nx.DiGraph, alone: list[Row], source: int) -> None:
    """Add the nodes that stand alone on a row, unless they look like notes or broken edges."""

    def marks(name: str) -> set[str]:
        return set(name) & set(DELIMITERS + ":`=") if any(map(str.isalnum, name)) else {""}

    words = max((len(name.split()) for name in arcs), default=1)
    numbers = len(arcs) > 0 and all(map(numeric, arcs))
    usual = set().union(*map(marks, arcs))
    for row in alone:
        name = row.cell(source)
        if len(name.split()) > words or marks(name) - usual or (numbers and not numeric(name)):
            raise row.error(
                f"{name!r} stands alone and is unlike the other nodes; start the line with # if it "
                "is a note, write it as both source and target if it is an isolated node, or pass "
                "delimiter= if it is an edge"
            )
        arcs.add_node(name)


def _refuse_twins(arcs: nx.DiGraph) -> None:
    """Catch a column of integers that a spreadsheet or pandas has rewritten, as 2.0 or 1,000."""
    for name in arcs:
        if not (name.isascii() and name.lstrip("-").isdigit()) and "_" not in name:
            value = number(re.sub(r"[, ](?=\d{3}\b)", "", name), ".")
            if value is not None and value.is_integer() and (twin := str(int(value))) in arcs:
                raise ValueError(f"the nodes {twin!r} and {name!r} may be one; spell them alike")


def _stated_direction(top: Row, rows: list[Row]) -> bool | None:
    """What a column "Type" of "Directed" or "Undirected" says, as Gephi writes it."""
    for c, name in enumerate(top.cells):
        kinds = {row.cell(c).lower() for row in rows} - {""} if _plain(name) == "type" else set()
        if kinds and kinds <= {"directed", "undirected"}:
            if len(kinds) > 1:
                raise ValueError("it mixes directed and undirected edges; pass directed= for all")
            return kinds == {"directed"}
    return None


def _direct(arcs: nx.DiGraph, directed: bool | None) -> nx.Graph:
    if directed:
        return arcs
    mutual = [(u, v) for u, v in arcs.edges if u != v and arcs.has_edge(v, u)]
    for u, v in mutual:
        if arcs[u][v] != arcs[v][u]:
            raise ValueError(
                f"{u!r} and {v!r} give each other different weights; pass directed=True, or "
                "weight=False"
            )
    if directed is None and 0 < len(mutual) < arcs.size() - nx.number_of_selfloops(arcs):
        raise ValueError(
            f"some edges, such as {mutual[0]}, are listed both ways and others one way; pass "
            "directed=True if the first node informs the second, or else directed=False"
        )
    return nx.Graph(arcs)
