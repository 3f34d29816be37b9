"""Edge lists and adjacency lists in delimited text."""

import ast
import re
from collections.abc import Iterable
from typing import Any
from unicodedata import normalize

import networkx as nx

from . import layout
from .layout import Column, Columns, plain, position
from .rows import DELIMITERS, Row, decimal_mark, numeric, value, weight_in

Edge = tuple[Row, str, str, dict[str, Any]]

WEIGHTS = ("weight", "weights", "w", "value", "strength")
ROW_NUMBERS = ("", "id", "index", "unnamed0", "key")
LINK_SETTINGS = ("delay", "linkfailure", "noise")
_WHOLE, _MISSING = r"-?\d+([, ]\d{3})*(\.0+)?", r"n/?a|nan|null|none|inf|#.*|\W*"
CONTACTS = "; if each row is a contact at some time, ss.read_contacts makes a schedule of them"


def read_adjacency_list(rows: list[Row], directed: bool | None) -> nx.Graph:
    edges: list[Edge] = [(row, row.cells[0], v, {}) for row in rows for v in row.cells[1:] if v]
    return join((row.cells[0] for row in rows), edges, directed)


def read_edge_list(
    rows: list[Row],
    directed: bool | None,
    weight: Column | None,
    header: bool | None,
    columns: Columns,
    decimal: str | None,
) -> nx.Graph:
    """Read rows that hold a source, a target and perhaps attributes, or one node alone."""
    if header is None:
        header = any(isinstance(c, str) for c in columns or ()) or layout.has_header(rows, columns)
    top, *rows = layout.below_titles(rows) if header else [Row(0, []), *rows]
    source, target = (position(top, c) for c in columns) if columns else _ends(top, rows, weight)
    others = [row for row in rows if row.cells != top.cells]  # joined files repeat their header
    names = {row.cell(c) for row in others for c in (source, target)}
    rows = rows if numeric(top.cell(source)) or top.cell(source) in names else others
    width = len(top.cells) or max(len(row.cells) for row in rows)
    spare = {c: plain(top.cell(c)) for c in range(width) if c not in (source, target)}
    braces = not header and any(row.cell(2).startswith("{") for row in rows)
    weights = None if braces or weight is False else _weights(top, rows, spare, weight)
    marks = {c: decimal or decimal_mark(row.cell(c) for row in rows) for c in spare}
    kept = [c for c in spare if spare[c] not in (*ROW_NUMBERS, "weight")]
    edges: list[Edge] = []
    for row in rows:
        u, v = row.cell(source), row.cell(target)
        if len(row.cells) > width:
            raise row.error(f"it has {len(row.cells)} cells, but the header {width}")
        data = {top.cells[c]: value(row.cells[c], marks[c]) for c in kept if row.cell(c)}
        if braces and v:
            data = _written_by_networkx(row)
        elif weights is not None and (v or row.cell(weights)):
            remedy = f"; mend the row, or pass weight=False if {u!r} and {v!r} are joined anyway"
            data["weight"] = weight_in(row, row.cell(weights), marks.get(weights, "."), remedy)
            if not data["weight"]:
                raise row.error(f"a weight of 0 may or may not mean an edge{remedy}")
        alone = u and not (v or data) and len(row.cells) <= max(source, target) + 1
        edges += [] if alone else [(row, u, v, data)]
    kinds = {row.cell(c).lower() for c in spare if spare[c] == "type" for row in rows} - {""}
    if directed is None and kinds and kinds <= {"directed", "undirected"}:  # as Gephi writes it
        if len(kinds) > 1:
            raise ValueError("it mixes directed and undirected edges; pass directed= for all")
        directed = kinds == {"directed"}
    graph = join((), edges, directed)
    _add_isolated(graph, [row for row in rows if not row.cell(target)], source)
    return choose_weights(graph, weight) if braces else graph


def join(nodes: Iterable[str], edges: list[Edge], directed: bool | None) -> nx.Graph:
    """Make a graph in which a repeated edge stands once, with the attributes that agree."""
    pairs = dict.fromkeys((u, v) for _, u, v, _ in edges if u != v)
    mutual = [(u, v) for u, v in pairs if (v, u) in pairs]
    if directed is None and 0 < len(mutual) < len(pairs):
        raise ValueError(
            f"some edges, such as {mutual[0]}, are listed both ways and others one way; pass "
            "directed=True if the first node informs the second, or else directed=False"
        )
    graph = nx.empty_graph(nodes, nx.DiGraph if directed else nx.Graph)
    for row, u, v, data in edges:
        if not (u and v):
            raise row.error(f"an edge needs a source and a target, got {row.cells}")
        if (old := graph.get_edge_data(u, v)) is None:
            graph.add_edges_from([(u, v, data)])
            continue
        for name in [name for name in old | data if old.get(name) != data.get(name)]:
            if name == "weight" or plain(str(name)) in LINK_SETTINGS:
                ways = ", or pass directed=True if each way has its own" * ((v, u) in pairs)
                rest = f", or pass weight=False if these are nodes{CONTACTS}" * (name == "weight")
                edge = f"the edge from {u!r} to {v!r} comes again with another {name}"
                raise row.error(f"{edge}; keep one{'' if directed else ways}{rest}")
            old.pop(name, None)
    return graph


def choose_weights(graph: nx.Graph, weight: Column | None) -> nx.Graph:
    """Leave the chosen edge attribute in "weight", as a float."""
    found = {name for *_, data in graph.edges(data=True) for name in data}
    if weight is None:
        weight = next((name for name in ("weight", "Weight", "value") if name in found), False)
    elif weight is not False and weight not in found:
        raise ValueError(f"weight must be an edge attribute of {sorted(found)}, got {weight!r}")
    for u, v, data in graph.edges(data=True):
        if weight is False or weight not in data:
            data.pop("weight", None)
        else:
            remedy = f" from {u!r} to {v!r}; pass weight=False to ignore weights"
            data["weight"] = weight_in(Row(0, []), str(data[weight]), ".", remedy)
    return graph


def check_names(names: Iterable[str]) -> None:
    """Refuse doubtful names: two spellings, as in North and NORTH, or a missing value like NaN."""
    seen, advice = dict[str, str](), "mend the file if so, or else pass exact_labels=True"
    for name in names:
        key = " ".join(normalize("NFKC", name).casefold().rstrip(".").split())
        key = re.sub(r"[, ]|\.0+", "", key) if re.fullmatch(_WHOLE, key) else key
        if (twin := seen.setdefault(key, name)) != name:
            raise ValueError(f"the nodes {twin!r} and {name!r} may be one; {advice}")
    words = [key for key in seen if not numeric(key)]
    if 0 < len(words) < len(seen) and all(re.fullmatch(_MISSING, key) for key in words):
        raise ValueError(f"{seen[words[0]]!r} among numbers may be a missing value; {advice}")


def _ends(top: Row, rows: list[Row], weight: Column | None) -> tuple[int, int]:
    """Find the source and target columns: by name, or else as the only two that they can be."""
    aside = (*WEIGHTS, *LINK_SETTINGS, *ROW_NUMBERS * (len(top.cells) > 2))
    chosen = None if weight is False else weight
    free = [c for c, x in enumerate(top.cells) if plain(x) not in aside and chosen not in (c, x)]
    if (named := layout.named_ends(top)) or len(free) == 2:
        return named or (free[0], free[1])
    widest = top if top.cells else max(rows, key=lambda row: len(row.cells))
    if top.cells or len(widest.cells) > 3 or layout.times_first(rows):
        raise widest.error(
            f"cannot tell which of {widest.cells[:8]} are an edge's ends; pass columns=(source, "
            f"target) by name or position, or format='matrix' for an adjacency matrix{CONTACTS}"
        )
    return 0, 1


def _weights(top: Row, rows: list[Row], spare: dict[int, str], weight: Column | None) -> int | None:
    if weight is not None:
        return position(top, weight)
    found = [c for name in WEIGHTS for c in spare if spare[c] == name]
    if found or (not top.cells and list(spare) == [2]):
        return found[0] if found else 2
    known = (*ROW_NUMBERS, *LINK_SETTINGS) if top.cells else ()
    if odd := [c for c in spare if spare[c] not in known and any(numeric(r.cell(c)) for r in rows)]:
        raise ValueError(
            f"cannot tell whether a column of {[top.cell(c) or c for c in odd]} holds weights; "
            f"pass weight= with the name or position of one, or weight=False{CONTACTS}"
        )
    return None


def _written_by_networkx(row: Row) -> dict[str, Any]:
    try:  # NumPy's numbers print as np.float64(0.5)
        return dict(ast.literal_eval(re.sub(r"np\.\w+(?=\()", "", row.cell(2))))
    except (ValueError, SyntaxError, TypeError):
        raise row.error(f"cannot read the attributes {row.cell(2)!r}; remove them") from None


def _add_isolated(graph: nx.Graph, alone: list[Row], source: int) -> None:
    """Add the nodes that stand alone on a row, unless they look like notes or broken edges."""
    words = max((len(name.split()) for name in graph), default=1)
    numbers, odd = graph and all(map(numeric, graph)), set(DELIMITERS + ":`=").difference(*graph)
    for row in alone:
        name = row.cell(source)
        like = numeric(name) if numbers else any(map(str.isalnum, name))
        if not like or len(name.split()) > words or odd.intersection(name):
            raise row.error(
                f"{name!r} stands alone and is unlike the other nodes; start the line with # if it "
                "is a note, write it as both source and target if it is an isolated node, or pass "
                "delimiter= if it is an edge"
            )
        graph.add_node(name)
