"""GraphML, GML, Pajek and node-link JSON: networkx's readers, guarded where they would misread."""

import json
import re
from collections import Counter
from collections.abc import Hashable, Iterable
from pathlib import Path

import networkx as nx


def read_graphml(path: Path) -> nx.Graph:
    graph = nx.read_graphml(path)
    defaults = graph.graph.pop("edge_default", {})
    for *_, data in graph.edges(data=True):
        data.update(defaults | data)
    return graph


def read_gml(text: str) -> nx.Graph:
    graph = nx.parse_gml(text, label=None)
    labels = {node: data.pop("label", node) for node, data in graph.nodes(data=True)}
    _refuse_repeats(labels.values())
    return nx.relabel_nodes(graph, labels)


def read_json(text: str, directed: bool | None) -> nx.Graph:
    data = json.loads(text)
    key = "links" if "links" in data else "edges"
    if not isinstance(data, dict) or "nodes" not in data or key not in data:
        raise ValueError('expected an object with "nodes", and "edges" or "links"')
    _refuse_repeats(str(node.get("id", i)) for i, node in enumerate(data["nodes"]))
    graph = nx.node_link_graph(data, directed=bool(directed), edges=key)
    if len(graph) > len(data["nodes"]):
        stray = list(graph)[len(data["nodes"])]
        raise ValueError(f'an edge ends at {stray!r}, which is not the "id" of any node')
    return graph


def read_pajek(text: str) -> nx.Graph:
    """Hands networkx one section at a time, since it takes all later ones for part of the first."""
    sections: list[tuple[str, list[str]]] = []
    for line in map(str.strip, text.split("\n")):
        if line.startswith("*"):
            sections.append((line.lower(), []))
        elif sections and line and not line.startswith("%"):
            sections[-1][1].append(line)
    sections = [section for section in sections if not section[0].startswith("*network")]
    if not sections or not (size := re.match(r"\*vertices\s+(\d{1,7})\b", sections[0][0])):
        raise ValueError("expected a line such as '*Vertices 20' first, with under 10 million")

    labels = {str(i): str(i) for i in range(1, int(size[1]) + 1)}
    for line in sections[0][1]:  # a vertex need not be listed, and its label need not be quoted
        number, *rest = (a or b for a, b in re.findall(r'"([^"]*)"|(\S+)', line))
        if number not in labels:
            raise ValueError(f"vertices must be numbered 1 to {size[1]}, got {line!r}")
        labels[number] = rest[0] if rest and rest[0] else number
    _refuse_repeats(labels.values())

    parts = [_pajek_section(title.split()[0], lines) for title, lines in sections[1:] if lines]
    graph = nx.MultiDiGraph() if any(part.is_directed() for part in parts) else nx.MultiGraph()
    graph.add_nodes_from(labels)
    for part in parts:
        graph.add_edges_from((part.to_directed() if graph.is_directed() else part).edges(data=True))
    if len(graph) > len(labels):
        raise ValueError(f"an edge ends at {list(graph)[len(labels)]!r}, which is not a vertex")
    return nx.relabel_nodes(graph, labels)


def _pajek_section(title: str, lines: list[str]) -> nx.Graph:
    kind = nx.MultiDiGraph if title.startswith("*arcs") else nx.MultiGraph
    if title in ("*arcslist", "*edgeslist"):
        return nx.parse_adjlist(lines, create_using=kind)
    if title not in ("*arcs", "*edges"):
        raise ValueError(f"sections must be *Edges, *Arcs, *Edgeslist or *Arcslist, got {title!r}")
    if short := [line for line in lines if len(line.split()) < 2]:
        raise ValueError(f"an edge needs two vertices, got {short[0]!r}")
    triples = (" ".join(line.split()[:3]) for line in lines)  # the rest is how to draw the edge
    return nx.parse_edgelist(triples, create_using=kind, data=[("weight", float)])


def _refuse_repeats(labels: Iterable[Hashable]) -> None:
    for label, times in Counter(labels).items():
        if times > 1:
            raise ValueError(f"each node needs its own label, but {times} are labeled {label!r}")
