"""Random graphs, written in random dialects, read back right or are refused."""

import gzip
import io
import json
import random

import networkx as nx
import pytest
import scipy.io

from socialswarm.topologies import read_graph

NAMES = ["Ann", "Zoë", "b", "NA", "x7", "<i>", "O'Neil", "1+1", "q"]


def random_graph(rng, labels):
    n = rng.randint(2, 8)  # small files are the ambiguous ones
    graph = nx.gnm_random_graph(n, rng.randint(1, 2 * n), rng, directed=rng.random() < 0.3)
    if weights := rng.choice([None, [2, 3, 4], [0.5, 1e-05, 2.25, 7]]):
        nx.set_edge_attributes(graph, {e: rng.choice(weights) for e in graph.edges}, "weight")
    return nx.relabel_nodes(graph, labels.__getitem__)


def table(rng, rows, **truth):
    delimiter = rng.choice(",;\t |")
    decimal = rng.choice(".,") if delimiter in ";\t" else "."
    quote = rng.choice(["{}", "{}", '"{}"']).format
    lines = [delimiter.join(quote(str(x).replace(".", decimal)) for x in row) for row in rows]
    lines.insert(rng.randint(0, len(lines)), rng.choice(["", "# a note"]))
    text = rng.choice(["", "\ufeff"]) + rng.choice(["\n", "\r\n"]).join(lines)
    return text.encode(), truth | {"delimiter": delimiter}


def edge_list(rng, graph):
    rows = [[u, v, *data.values()] for u, v, data in graph.edges(data=True)]
    top = rng.choice([[], ["source", "target", "weight"], ["p", "r", "w"]])[: len(rows[0])]
    rows += [[node] for node in nx.isolates(graph)]
    return table(rng, [top, *rows], format="edges", header=bool(top), columns=(0, 1))


def adjacency_list(rng, graph):
    for *_, data in graph.edges(data=True):
        data.clear()
    return table(rng, [line.split() for line in nx.generate_adjlist(graph)], format="adjlist")


def matrix(rng, graph):
    rows = [[graph[u][v].get("weight", 1) if v in graph[u] else 0 for v in graph] for u in graph]
    header = list(graph) != list(range(len(graph))) or rng.random() < 0.5
    if header:
        rows = [["name", *graph], *([u, *row] for u, row in zip(graph, rows, strict=True))]
    return table(rng, rows, format="matrix", header=header)


def lines_of(generate):
    return lambda rng, graph: ("\n".join(generate(graph)).encode(), {})


def matrix_market(rng, graph):
    scipy.io.mmwrite(file := io.BytesIO(), nx.to_scipy_sparse_array(graph, dtype=float))
    return file.getvalue(), {}


WRITERS = [
    *[("g.csv", edge_list)] * 4,
    ("g.txt", adjacency_list),
    ("g.txt", matrix),
    ("g.mtx", matrix_market),
    ("g.edges", lines_of(nx.generate_edgelist)),
    ("g.graphml", lines_of(nx.generate_graphml)),
    ("g.gexf", lines_of(nx.generate_gexf)),
    ("g.gml", lines_of(nx.generate_gml)),
    ("g.net", lines_of(nx.generate_pajek)),
    ("g.json", lines_of(lambda graph: [json.dumps(nx.node_link_data(graph, edges="links"))])),
]


def random_file(seed):
    """A graph, its file's name and bytes, and the options that tell the truth about the file."""
    rng = random.Random(seed)
    name, write = rng.choice(WRITERS)
    graph = random_graph(rng, range(1, 9) if name == "g.mtx" else rng.choice([range(8), NAMES]))
    if name == "g.edges":
        graph.remove_nodes_from(list(nx.isolates(graph)))
    data, truth = write(rng, graph)
    return graph, name, data, truth | {"directed": graph.is_directed()}


def arcs(graph):
    return set(graph), {
        (u, v): w for u, v, w in graph.to_directed().edges(data="weight", default=1)
    }


def follow_advice(path, truth):
    """Read as a user who knows the file, and passes only the options that an error names."""
    options = {"directed": True} if truth["directed"] else {}  # a one-way list cannot say so
    while True:
        try:
            return read_graph(path, **options), len(options) > truth["directed"]
        except ValueError as error:
            named = {name: x for name, x in truth.items() if f"{name}=" in str(error)}
            if named.keys() <= options.keys():
                raise
            options |= named


def test_a_file_reads_back_right_at_once_or_by_following_the_advice(tmp_path):
    asked = 0
    for seed in range(SEEDS := 1000):
        graph, name, data, truth = random_file(seed)
        path = tmp_path / (name + ".gz" * (seed % 5 == 0))
        path.write_bytes(gzip.compress(data) if seed % 5 == 0 else data)
        result, advised = follow_advice(path, truth)
        assert arcs(result) == arcs(graph), (seed, data)
        asked += advised
    assert asked < 0.2 * SEEDS


def damaged(rng, name, data):
    """The file with damage that a reader can notice."""
    lines, cut = data.split(b"\n"), rng.randrange(1, len(data))
    if rng.random() < 0.3:
        return name + ".gz", gzip.compress(data)[: -rng.randint(1, 20)]
    if name in ("g.graphml", "g.gexf", "g.gml", "g.json"):
        return name, data[:cut]
    lines.insert(rng.randint(1, len(lines)), rng.choice([b"\xff\xfe", b'"unclosed', b"\0"]))
    return name, b"\n".join(lines)


@pytest.mark.parametrize("noticeable", [True, False])
def test_a_damaged_file_reads_back_right_or_is_refused(tmp_path, noticeable):
    """A changed byte may spell another valid file, so of that only a clean end is asked."""
    for seed in range(SEEDS := 600):
        graph, name, data, truth = random_file(seed)
        rng = random.Random(SEEDS + seed)
        if noticeable:
            name, data = damaged(rng, name, data)
        else:
            at = rng.randrange(len(data))
            data = data[:at] + bytes(rng.choices(b'09,;" \n#%{<[*-e', k=2)) + data[at + 3 :]
        (tmp_path / name).write_bytes(data)
        try:
            result, _ = follow_advice(tmp_path / name, truth)
        except ValueError as error:
            assert name in str(error)
        else:
            assert not noticeable or arcs(result) == arcs(graph), (seed, data)
