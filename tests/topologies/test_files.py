import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from socialswarm.topologies import files, read_graph


@pytest.fixture
def read(tmp_path):
    def read(content, name="g.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_graph(path, **options)

    return read


def facts(graph):
    ends = tuple if graph.is_directed() else frozenset
    edges = {ends((u, v)): weight for u, v, weight in graph.edges(data="weight")}
    return type(graph), set(graph), edges


def weighted(edges, kind=nx.Graph):
    graph = kind()
    graph.add_weighted_edges_from(edges)
    return graph


PATH = nx.path_graph(["Ann", "José", "Cy"])
HEAVY = weighted([("Ann", "José", 0.5), ("José", "Cy", 2)])


@pytest.mark.parametrize(
    "text",
    [
        "Ann,José\nJosé,Cy",
        "source,target\nAnn,José\nJosé,Cy\n",
        "\ufeffSource;Target\r\nAnn;José\r\nJosé;Cy\r\n",
        "From Node\tTo Node\rAnn\tJosé\rJosé\tCy",
        "# friends, 2002\n\nAnn   José # close\n% more\n  José Cy\n\n",
        '"from" , "to"\n"Ann" , "José"\nJose\u0301 , Cy ,,\n,,\n',
        "Our class,\n,\nsource,target\nAnn,José\nsource,target\nJosé,Cy",
        "sep=|\nAnn|José\nJosé|Cy",
        "Ann,\tJosé\nJosé,\tCy",
        ",a,b\n0,Ann,José\n1,José,Cy",
        "id,kind,target,source\n1,x,José,Ann\n2,y,Cy,José",
        "Ann,José\nJosé,Ann\nJosé,Cy\nCy,José\nAnn,José",
        ",Ann,José,Cy\nAnn,0,1,0\nJosé,1,0,1\nCy,0,1,0",
        "Our class,,,\n\n,Ann,José,Cy\nAnn,0,1,0\nJosé,1,0,1\nCy,0,1,0",
        "name;Cy;Ann;José\nAnn;;-;1\nJosé;1;1;-\nCy;-;;1",
        '"Ann" "José" "Cy"\n"Ann" 0 1 0\n"José" 1 0 1\n"Cy" 0 1 0',
    ],
)
def test_spellings_of_one_graph(read, text):
    assert facts(read(text)) == facts(PATH)


@pytest.mark.parametrize(
    "text",
    [
        "Ann,José,.5\nJosé,Cy,2",
        "Ann José 5e-1\nJosé Cy 2",
        "one,other,Weight\nAnn,José,0.5\nJosé,Cy,2",
        "weight,year,from,to\n0.5,1999,Ann,José\n2,2002,José,Cy",
        "Ann José {'weight': np.float64(0.5), 'a': 'x, y'}\nJosé Cy {'weight': 2}",
        ",Ann,José,Cy\nAnn,0,0.5,0\nJosé,0.5,0,2\nCy,0,2,0",
    ],
)
def test_spellings_of_weights(read, text):
    assert facts(read(text)) == facts(HEAVY)


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("1 2\n2 -10\n7", {1, 2, -10, 7}),
        ("p,q\n1,2\n2,3", {1, 2, 3}),
        ("007,7\n7,8", {"007", "7", "8"}),
        ("NA,null\nnull,nan\nTrue,", {"NA", "null", "nan", "True"}),
        ('from,to\n"Lee, Ann",=1+1\n<b>x</b>,C#', {"Lee, Ann", "=1+1", "<b>x</b>", "C#"}),
        ("from\tto\nLee, Ann\tRay, Bob\nDoe, Cy", {"Lee, Ann", "Ray, Bob", "Doe, Cy"}),
        ("from,to\nAnn Lee,Bob\nAnn\xa0Lee,1.1\n1.10,1.1", {"Ann Lee", "Bob", "1.1", "1.10"}),
        ("from,to\nAnn Lee,Bob\nCy Doe", {"Ann Lee", "Bob", "Cy Doe"}),
    ],
)
def test_labels_stay_as_typed(read, text, nodes):
    assert set(read(text)) == nodes


ARCS = nx.DiGraph([(1, 2), (2, 1), (2, 3)])


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("who,whom\nAnn,José\nJosé,Cy", {"header": True}, PATH),
        ("a,b\nc,d", {"header": False}, nx.Graph(["ab", "cd"])),
        ("source,target\ntarget,x", {"header": False}, nx.path_graph(["source", "target", "x"])),
        ("1,2\n2,1\n2,3", {"directed": True}, ARCS),
        ("1,2\n2,1\n2,3", {"directed": False}, nx.Graph(ARCS)),
        ("1,2,5\n2,1,6", {"directed": True}, weighted([(1, 2, 5), (2, 1, 6)], nx.DiGraph)),
        (",1,2,3\n1,0,1,0\n2,0,0,1\n3,0,0,0", {"directed": False}, nx.Graph(ARCS)),
        ("0 1 0\n1 0 1\n0 1 0", {"format": "matrix", "header": False}, nx.path_graph(3)),
        ("0,1,2\n1,2,1\n2,0,1", {"format": "edges"}, weighted([(0, 1, 2), (1, 2, 1), (2, 0, 1)])),
        ("from;to;w\nAnn;José;0,5\nJosé;Cy;2", {"decimal": ","}, HEAVY),
        ("Ann;José,x\nJosé,x;Cy", {"delimiter": ";"}, nx.path_graph(["Ann", "José,x", "Cy"])),
        ("from\tto\nAnn\tJosé\nJosé Cy", {"delimiter": " "}, PATH),
        ("Ann José 0,5\nJosé Cy 2,0", {"delimiter": " ", "decimal": ","}, HEAVY),
        ("from,to,hours\nAnn,José,0.5\nJosé,Cy,2", {"weight": "hours"}, HEAVY),
        ("from,to,year\nAnn,José,1999\nJosé,Cy,2002", {"weight": False}, PATH),
        ("Ann,José,1\nJosé,Cy,0", {"weight": False}, PATH),
        ("Ann,José,1\nJosé,Cy,2\nAnn,José,3", {"weight": False}, PATH),
        ("Ann,José,1\nJosé,Cy,NA", {"weight": False}, PATH),
        ("day,p,q\nMo,Ann,José\nTu,José,Cy", {"columns": ("p", "q")}, PATH),
        ("a,b\n#c,b", {"comments": ""}, nx.path_graph(["a", "b", "#c"])),
        ("#a,b\nAnn,José\nJosé,Cy", {"comments": "#"}, PATH),
        ("Ann,José\nJosé,Cy".encode("cp1252"), {"encoding": "cp1252"}, PATH),
        ("Ann,José\nJosé,Cy".encode("utf-16"), {"encoding": "utf-16"}, PATH),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(read, text, options, expected):
    with pytest.raises(ValueError, match=rf"g\.csv: .*{next(iter(options))}="):
        read(text)
    assert facts(read(text, **options)) == facts(expected)


def test_directions_that_a_table_states(read):
    assert facts(read(",1,2,3\n1,0,1,0\n2,1,0,1\n3,0,0,0")) == facts(ARCS)
    assert facts(read("Source,Target,Type\n1,2,Directed\n2,1,Directed\n2,3,Directed")) == facts(
        ARCS
    )


def write_json(graph, path, key="edges"):
    path.write_text(json.dumps(nx.node_link_data(graph, edges=key)))


WRITERS = {
    "g.graphml": nx.write_graphml,
    "g.gml": nx.write_gml,
    "g.net": nx.write_pajek,
    "g.json": write_json,
    "links.json": lambda graph, path: write_json(graph, path, "links"),
    "g.csv": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("labels", [[3, 10, 2, 0, 7], ["007", "NA", "Zoë Lee", "1", "<b>"]])
def test_round_trips(tmp_path, name, directed, labels):
    a, b, c, d, alone = labels
    graph = weighted(
        [(a, b, 0.1), (b, c, 2), (c, a, 3), (d, c, 1)], [nx.Graph, nx.DiGraph][directed]
    )
    graph.add_node(alone)
    WRITERS[name](graph, tmp_path / name)
    assert facts(read_graph(tmp_path / name)) == facts(graph)
    assert not nx.get_edge_attributes(read_graph(tmp_path / name, weight=False), "weight")


@pytest.mark.parametrize(
    "write",
    [
        nx.write_edgelist,
        nx.write_weighted_edgelist,
        lambda graph, path: nx.write_edgelist(graph, path, delimiter=","),
        lambda graph, path: nx.to_pandas_edgelist(graph).to_csv(path),
        lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path, sep=" "),
    ],
)
def test_what_networkx_and_pandas_write(tmp_path, write):
    write(nx.karate_club_graph(), tmp_path / "karate.txt")
    graph = read_graph(str(tmp_path / "karate.txt"))
    assert facts(graph) == facts(nx.karate_club_graph())
    assert graph.name == "karate"


def test_no_random_table_is_misread(tmp_path):
    """Small tables are the ambiguous ones: each is read exactly, or refused."""
    rng = np.random.default_rng(0)
    path, accepted = tmp_path / "g.csv", 0
    for trial in range(400):
        n = int(rng.integers(2, 6))
        graph = nx.gnm_random_graph(n, rng.integers(1, n + 2), seed=trial)
        graph = nx.relabel_nodes(graph, [int, "abcde".__getitem__][trial % 2])
        if rng.random() < 0.5:
            nx.set_edge_attributes(graph, {e: rng.integers(2, 4) for e in graph.edges}, "weight")
        if rng.random() < 0.4:
            nx.to_pandas_adjacency(graph, dtype=int).to_csv(path)
        else:
            graph.remove_nodes_from(list(nx.isolates(graph)))
            table = pd.DataFrame(nx.to_pandas_edgelist(graph))
            table = table.rename(columns=[{}, {"source": "p", "target": "q"}][rng.integers(2)])
            table.to_csv(path, index=False, header=rng.random() < 0.5)
        try:
            result = read_graph(path)
        except ValueError as error:
            assert "; pass " in str(error), path.read_text()
        else:
            assert facts(result) == facts(graph), path.read_text()
            accepted += 1
    assert accepted > 300


def test_pajek_with_both_arcs_and_edges(read):
    text = '% note\n*Vertices 4\n1 "a b" 0.1 0.2\n2 O\'Neil\n*Arcs\n1 2 3 c Blue\n*Edgeslist\n3 1 2'
    expected = weighted([("a b", "O'Neil", 3)], nx.DiGraph)
    expected.add_edges_from([("3", "a b"), ("a b", "3"), ("3", "O'Neil"), ("O'Neil", "3")])
    expected.add_node("4")
    assert facts(read(text, "g.net")) == facts(expected)
    assert facts(read("*Vertices 3\n*Arcs\n*Edges\n1 2\n2 3", "g.net")) == facts(nx.Graph(ARCS))


def test_gml_without_labels_and_with_values(read):
    text = "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 value 4 ] ]"
    assert facts(read(text, "g.gml")) == facts(weighted([(1, 2, 4)]))


def test_graphml_default_weight(tmp_path):
    graph = nx.Graph([(1, 2, {"weight": 3.0}), (2, 3)], edge_default={"weight": 0.5})
    nx.write_graphml(graph, tmp_path / "g.graphml")
    assert facts(read_graph(tmp_path / "g.graphml")) == facts(weighted([(1, 2, 3), (2, 3, 0.5)]))


def test_parallel_edges_and_tuple_labels_survive_json(tmp_path):
    graph = nx.MultiGraph([((0, 1), 2, {"weight": 1.0}), ((0, 1), 2, {"weight": 5.0})])
    write_json(graph, tmp_path / "g.json")
    assert nx.utils.edges_equal(
        read_graph(tmp_path / "g.json").edges(data=True), graph.edges(data=True)
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.csv", "", "no nodes"),
        ("g.csv", "source,target\n", "no nodes"),
        ("g.csv", "from,to\n1,2\n,3", "line 3: an edge needs a source and a target"),
        ("g.csv", "from,to\n1,2\n2,3,4", "line 3: it has 3 cells, but the header 2"),
        ("g.csv", "from,to\na,b\nExported on Monday,", "line 3: .* stands alone"),
        ("g.csv", "a,b\nb,c\nc;d", "line 3: 'c;d' stands alone"),
        ("g.csv", "Class,2002\nfrom,to\na,b", "line 2: this looks like the header"),
        ("g.csv", 'from,to\n"a,b\nb,c', "line 2: its quotes"),
        ("g.csv", "from,to\n1,2.0\n2,3.0", "'2' and '2.0' may be one"),
        ("g.csv", "from;to\n1,000;2\n2;1000", "'1000' and '1,000' may be one"),
        ("g.csv", "from,to\na,b\n---", "line 3: '---' stands alone"),
        ("g.csv", "name\nAnn\nBob", "no line has two cells"),
        ("g.csv", "target,weight\na,1\nb,2", "cannot tell which"),
        ("g.csv", "a,b,1\nb,c,inf", "line 2: a weight must be a finite number, got 'inf'"),
        ("g.csv", "a,b,1\nb,c", "line 2: a weight must be a finite number, got ''"),
        ("g.csv", ",a,b,c,d\na,0,1,1,1\nb,1,0,1,1\nc,1,1,0,1\nD,1,1,1,0", "'D' is on only one"),
        ("g.csv", ",a,b,c\na,0,1,1\nb,1,0\nc,1,1,0", "line 3: expected 3 entries, got 2"),
        ("g.csv", ",a,b,c\na,0,1,x\nb,1,0,1\nc,1,1,0", "line 2: .* got 'x'"),
        ("g.xlsx", "PK", "cannot tell the format from '.xlsx'"),
        ("g.graphml", "<graphml", "cannot read it as graphml"),
        ("g.gml", "graph [", "cannot read it as gml"),
        ("g.gml", 'graph [ node [ id 1 label "a" ] node [ id 2 label "a" ] ]', "2 are labeled 'a'"),
        ("g.json", "[1, 2]", 'expected an object with "nodes"'),
        (
            "g.json",
            '{"nodes": [{"id": "a"}], "links": [{"source": 0, "target": "a"}]}',
            "ends at 0",
        ),
        ("g.json", '{"nodes": [{"id": 1}], "links": [{"from": 1}]}', "'source' is missing"),
        ("g.net", "1 2", r"\*Vertices"),
        ("g.net", "*Vertices 2\n*Edges\n1 3", "'3', which is not a vertex"),
        ("g.net", "*Vertices 2\n*Matrix\n0 1\n1 0", "sections must be"),
    ],
)
def test_broken_files(read, name, text, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read(text, name)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "csv"}, "format must be one of edges, .*got 'csv'"),
        ({"directed": "no"}, "directed must be True or False, got 'no'"),
        ({"header": 0}, "header must be True or False, got 0"),
        ({"columns": "ab"}, "columns must be a pair"),
        ({"encoding": "klingon"}, "encoding must be"),
        ({"header": True}, "header= does not apply to the format 'pajek'"),
        ({"directed": True}, "the file says that it is undirected"),
        ({"weight": "cost"}, "weight must be an edge attribute .*got 'cost'"),
    ],
)
def test_no_option_is_ignored(read, options, message):
    with pytest.raises(ValueError, match=message):
        read("*Vertices 2\n*Edges\n1 2", "g.net", **options)


def test_missing_and_oversized_files(read, tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError):
        read_graph(tmp_path / "absent.csv")
    monkeypatch.setattr(files, "MAX_BYTES", 5)
    with pytest.raises(ValueError, match="limited to 5 bytes, got 7"):
        read("1,2\n2,3")
