"""The formats of network software: networkx's readers, guarded where they would misread."""

import io
import json
import re
from collections import Counter
from collections.abc import Hashable, Iterable
from xml.etree import ElementTree

import networkx as nx

from ..labels import decode as as_label
from .rows import MAX_NODES, decode


def read(kind: str, data: bytes, encoding: str | None, directed: bool | None) -> nx.Graph:
    text = "" if kind in ("graphml", "gexf") else decode(data, encoding)
    readers = {"gml": _gml, "pajek": _pajek, "konect": _konect}
    try:
        if kind == "json":
            graph = _json(text, directed)
        else:
            graph = readers[kind](text) if kind in readers else _xml(data)
    except Exception as error:  # networkx's parsers raise errors of many kinds on a bad file
        detail = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ValueError(f"cannot read it as {kind}: {detail}") from error
    if directed not in (None, graph.is_directed()):
        raise ValueError(f"it says that it is {'un' * bool(directed)}directed; omit directed=")
    simple = nx.DiGraph(graph) if graph.is_directed() else nx.Graph(graph)
    return simple if simple.size() == graph.size() else graph


def _xml(data: bytes) -> nx.Graph:
    """Read GraphML or GEXF. The nodes and edges of nested graphs join the outer one."""
    # Nodes and edges are the same in later versions of GEXF, so read those as networkx's version.
    data = re.sub(rb"(www\.)?gexf\.net/1\.[2-9](draft)?", b"www.gexf.net/1.2draft", data)
    root = ElementTree.fromstring(data)
    if len(graphs := root.findall("{*}graph")) != 1:
        raise ValueError(f"it must hold one graph, got {len(graphs)}")
    for nested in graphs[0].findall(".//{*}graph"):
        if nested.get("edgedefault") not in (None, graphs[0].get("edgedefault")):
            raise ValueError("a nested graph's edgedefault differs from the outer graph's")
        graphs[0].extend(nested.findall("{*}node") + nested.findall("{*}edge"))
        nested.clear()
    read = nx.read_gexf if root.tag.endswith("gexf") else nx.read_graphml
    graph = read(io.BytesIO(ElementTree.tostring(root)))
    _check_nodes(graph, [node.get("id") for node in root.findall(".//{*}node")])
    for kind, items in ("node", graph.nodes(data=True)), ("edge", graph.edges(data=True)):
        defaults = graph.graph.pop(f"{kind}_default", {})
        for *_, attributes in items:
            attributes.update(defaults | attributes)
    return graph


def _gml(text: str) -> nx.Graph:
    # networkx takes 1e-05 for 1, and refuses a repeated edge unless the file announces it.
    parts = re.split(r'("[^"]*"|#.*)', text)
    for i in range(0, len(parts), 2):
        parts[i] = re.sub(r"(?<![\w.])(\d+)(?=[eE][+-]?\d)", r"\1.0", parts[i])
        parts[i] = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", parts[i])
    graph = nx.parse_gml("".join(parts), label=None)
    labels = {node: data.pop("label", node) for node, data in graph.nodes(data=True)}
    return _check_nodes(nx.relabel_nodes(graph, labels), labels.values())


def _json(text: str, directed: bool | None) -> nx.Graph:
    data = json.loads(text)
    key = "links" if "links" in data else "edges"
    if not isinstance(data, dict) or "nodes" not in data or key not in data:
        raise ValueError('expected an object with "nodes", and "edges" or "links"')
    nodes = [as_label(node.get("id", i)) for i, node in enumerate(data["nodes"])]
    return _check_nodes(nx.node_link_graph(data, directed=bool(directed), edges=key), nodes)


def _konect(text: str) -> nx.Graph:
    """Read KONECT's edge list. Where it has two kinds of node, each kind is numbered from 1."""
    if not (stated := re.match(r"\s*%\s*(sym|asym|bip)\b(?!\s+dynamic)", text)):
        raise ValueError("expected '% sym', '% asym' or '% bip' first, and no 'dynamic' edges")
    rows = [line.split() for line in text.split("\n") if line.strip()[:1] not in "%"]
    if stated[1] == "bip":
        rows = [[side + x for side, x in zip("LR", row, strict=False)] + row[2:] for row in rows]
    return _edges(rows, stated[1] == "asym")


def _pajek(text: str) -> nx.Graph:
    """Hand networkx one section at a time, since it takes all later ones for part of the first."""
    blocks = re.split(r"^[ \t]*\*", re.sub(r"(?im)^[ \t]*(%|\*network).*", "", text), flags=re.M)
    sections = [[x for x in block.split("\n") if x.strip()] for block in blocks[1:]]
    size = re.match(r"vertices\s+(\d+)\b", sections[0][0].lower()) if sections else None
    if not size or int(size[1]) > MAX_NODES:
        raise ValueError(f"expected a line such as '*Vertices 20' first, up to {MAX_NODES:,}")
    labels = {str(i): str(i) for i in range(1, int(size[1]) + 1)}
    for line in sections[0][1:]:  # a vertex need not be listed, and its label need not be quoted
        number, *rest = (a or b for a, b in re.findall(r'"([^"]*)"|(\S+)', line))
        if number not in labels:
            raise ValueError(f"vertices must be numbered 1 to {size[1]}, got {line!r}")
        labels[number] = rest[0] if rest and rest[0] else number
    directed = any(top.lower().startswith("arcs") and lines for top, *lines in sections)
    graph = nx.empty_graph(labels, nx.MultiDiGraph if directed else nx.MultiGraph)
    for top, *lines in sections[1:]:
        title, rows = top.lower().split()[0], [line.split() for line in lines]
        if rows and title not in ("edges", "arcs", "edgeslist", "arcslist"):
            raise ValueError(f"sections must be *Edges, *Arcs, *Edgeslist or *Arcslist; got {top}")
        rows = [[u, v] for u, *ends in rows for v in ends] if title.endswith("list") else rows
        part = _edges(rows, title.startswith("arcs"))
        graph.add_edges_from((part.to_directed() if directed else part).edges(data=True))
    return _check_nodes(nx.relabel_nodes(_check_nodes(graph, labels), labels), labels.values())


def _edges(rows: list[list[str]], directed: bool) -> nx.Graph:
    """Read rows of two ends and perhaps a weight, after which come times or how to draw them."""
    if short := [row for row in rows if len(row) < 2]:
        raise ValueError(f"an edge needs two ends, got {short[0]}")
    edges = [(u, v, {"weight": rest[0]} if rest else {}) for u, v, *rest in rows]
    return nx.from_edgelist(edges, nx.MultiDiGraph if directed else nx.MultiGraph)


def _check_nodes(graph: nx.Graph, declared: Iterable[Hashable]) -> nx.Graph:
    counts = Counter(iter(declared))
    if odd := [node for node in (*counts, *graph) if counts[node] != 1]:
        raise ValueError(f"nodes must be declared once, but {odd[0]!r} is {counts[odd[0]]} times")
    return graph
