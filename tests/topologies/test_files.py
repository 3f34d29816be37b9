import gzip
import json

import networkx as nx
import pytest

from socialswarm.topologies import read_graph
from socialswarm.topologies.files import rows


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
        "from;to;w\nAnn;José;0,5\nJosé;Cy;2",
        "Ann;José;0,5\nJosé;Cy;2,0",
        ";Ann;José;Cy\nAnn;0;0,5;0\nJosé;0,5;0;2\nCy;0;2;0",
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


STEPS = weighted([(0, 1, 2), (1, 2, 5)])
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
        ("from;to;w\n1;2;1,250", {"decimal": ","}, weighted([(1, 2, 1.25)])),
        ("from,to\nab,c\nc,AB", {"exact_labels": True}, nx.path_graph(["ab", "c", "AB"])),
        ("5 6 7\n6 8 9\n7\n8\n9", {"format": "adjlist"}, nx.Graph({5: [6, 7], 6: [8, 9]})),
        ("from,to\n1,2\n2,NA", {"exact_labels": True}, nx.path_graph(["1", "2", "NA"])),
        ("a b c d\nb e", {"format": "adjlist"}, nx.Graph({"a": "bcd", "b": "e"})),
        ("0 2 0\n2 0 5\n0 5 0", {"format": "matrix", "header": False}, STEPS),
        ("20 7 8\n20 8 9\n40 7 9", {"columns": (1, 2), "weight": False}, nx.cycle_graph([7, 8, 9])),
        ("Ann;José,x\nJosé,x;Cy", {"delimiter": ";"}, nx.path_graph(["Ann", "José,x", "Cy"])),
        ("from\tto\nAnn\tJosé\nJosé Cy", {"delimiter": " "}, PATH),
        ("Ann José 0,5\nJosé Cy 2,0", {"delimiter": " ", "decimal": ","}, HEAVY),
        ("from,to,hours\nAnn,José,0.5\nJosé,Cy,2", {"weight": "hours"}, HEAVY),
        ("from,to,year\nAnn,José,1999\nJosé,Cy,2002", {"weight": False}, PATH),
        ("Ann,José,1\nJosé,Cy,0", {"weight": False}, PATH),
        ("Ann,José,1\nJosé,Cy,2\nAnn,José,3", {"weight": False}, PATH),
        ("Ann,José,1\nJosé,Cy,NA", {"weight": False}, PATH),
        ("day,p,q\nMo,Ann,José\nMo,José,Cy", {"header": True, "columns": ("p", "q")}, PATH),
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
    "g.graphml.gz": nx.write_graphml,
    "g.gexf": nx.write_gexf,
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


def test_named_columns_become_edge_attributes(read):
    graph = read("from;to;delay;kind;weight\na;b;2;kin;0,5\nb;c;0;;1\nb;c;0;work;1")
    assert graph["a"]["b"] == {"delay": 2, "kind": "kin", "weight": 0.5}
    assert graph["b"]["c"] == {"delay": 0, "weight": 1}  # its rows disagree on the kind
    assert read("p,q,link_failure\n1,2,0.1")[1][2] == {"link_failure": 0.1}
    assert read("from,to,lag\n1,2,3", weight=False)[1][2] == {"lag": 3}
    assert read("1 2 {'a': 3, 'b': 4}", weight="b")[1][2] == {"a": 3, "b": 4, "weight": 4}
    both_ways = "from,to,delay\n1,2,3\n2,1,4"
    with pytest.raises(ValueError, match=r"another delay.*directed=True"):
        read(both_ways)
    assert list(read(both_ways, directed=True).edges(data="delay")) == [(1, 2, 3), (2, 1, 4)]


def test_an_edge_that_equals_the_header_is_kept(read):
    assert facts(read("0,1\n0,1\n1,2", header=True)) == facts(nx.path_graph(3))


@pytest.mark.parametrize("options", [{}, {"weight": False}, {"format": "edges"}])
@pytest.mark.parametrize(
    "text",
    [
        "20 7 8\n20 8 9\n40 7 8",
        "20 7 8 1A 1B\n20 7 9 1A 1A",
        "t,i,j\n20,7,8\n40,7,9",
        "1 17 18\n1 19 20\n2 21 22",
    ],
)
def test_times_never_become_nodes(read, text, options):
    with pytest.raises(ValueError, match="read_contacts"):
        read(text, **options)


@pytest.mark.parametrize("name", ["g.mtx", "g.txt"])
@pytest.mark.parametrize("start", ["%%", "%"])
def test_matrix_market(read, name, start):
    text = start + "MatrixMarket matrix coordinate real symmetric\n% note\n4 4 2\n2 1 .5\n3 2 2"
    expected = weighted([(1, 2, 0.5), (2, 3, 2)])
    expected.add_node(4)
    assert facts(read(text, name)) == facts(expected)
    with pytest.raises(ValueError, match="leave out format="):
        read(text, name, format="edges")


def test_konect(read):
    two_kinds = read("% bip unweighted\n% 3 2 2\n1 1\n2 1 \n2 2\n", "out.clubs")
    assert facts(two_kinds) == facts(nx.path_graph(["L1", "R1", "L2", "R2"]))
    timed = read("% asym posweighted\n1 2 5 1234567\n2 1 6 1234568", "out.mail")
    assert facts(timed) == facts(weighted([(1, 2, 5), (2, 1, 6)], nx.DiGraph))


def test_nested_graphml(read):
    text = """<graphml><graph edgedefault="directed"><node id="x"/>
        <node id="lab"><graph><node id="y"/>
            <node id="desk"><graph><node id="z"/><edge source="z" target="y"/></graph></node>
        </graph></node><edge source="x" target="z"/></graph></graphml>"""
    expected = nx.DiGraph({"x": ["z"], "z": ["y"], "lab": [], "desk": []})
    assert facts(read(text, "g.graphml")) == facts(expected)
    with pytest.raises(ValueError, match="nested graph's edgedefault"):
        read(text.replace("<graph>", '<graph edgedefault="undirected">'), "g.graphml")


def test_gexf_as_gephi_writes_it(read):
    text = """<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph defaultedgetype="directed">
        <nodes><node id="0" label="Ann"/><node id="1" label="Bob"/></nodes>
        <edges><edge id="0" source="0" target="1" weight="2.5"/></edges></graph></gexf>"""
    graph = read(text, "g.gexf")
    assert facts(graph) == facts(weighted([(0, 1, 2.5)], nx.DiGraph))
    assert graph.nodes[1]["label"] == "Bob"


def test_gml_with_exponents_and_repeated_edges(read):
    edge = "edge [ source 1 target 2 weight {} ]".format
    nodes = 'node [ id 1 label "2e5 graph [" ] node [ id 2 label "b" ]'
    graph = read(f"graph\n[ {nodes} {edge('3e-07')} {edge('1.5E+2')} ]", "g.gml")
    assert list(graph.edges(data="weight")) == [("2e5 graph [", "b", w) for w in (3e-7, 150)]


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
        ("g.csv", "", "no edges"),
        ("g.csv", "source,target\n", "no nodes"),
        ("g.csv", "from,to\n1,2\n,3", "line 3: an edge needs a source and a target"),
        ("g.csv", "from,to\n1,2\n2,3,4", "line 3: it has 3 cells, but the header 2"),
        ("g.csv", "from,to\na,b\nExported on Monday,", "line 3: .* stands alone"),
        ("g.csv", "a,b\nb,c\nc;d", "line 3: 'c;d' stands alone"),
        ("g.csv", "Class,2002\nfrom,to\na,b", "line 2: this looks like the header"),
        ("g.csv", 'from,to\n"a,b\nb,c', "line 2: its quotes"),
        ("g.csv", "from,to\n1,2.0\n2,3.0", "'2.0' and '2' may be one"),
        ("g.csv", "from;to\n1,000;2\n2;1000", "'1,000' and '1000' may be one"),
        ("g.csv", "from,to\na,b\n---", "line 3: '---' stands alone"),
        ("g.csv", "name\nAnn\nBob", "no line has two cells"),
        ("g.csv", "target,weight\na,1\nb,2", "cannot tell which"),
        ("g.csv", "a,b,1\nb,c,inf", "line 2: a weight must be a finite number, got 'inf'"),
        ("g.csv", "a,b,1\nb,c", "line 2: a weight must be a finite number, got ''"),
        ("g.csv", ",a,b,c,d\na,0,1,1,1\nb,1,0,1,1\nc,1,1,0,1\nD,1,1,1,0", "'D' must label one row"),
        ("g.csv", ",a,b,c\na,0,1,1\nb,1,0\nc,1,1,0", "line 3: expected 3 entries, got 2"),
        ("g.csv", ",a,b,c\na,0,1,x\nb,1,0,1\nc,1,1,0", "line 2: .* got 'x'"),
        ("g.xlsx", "PK", "cannot tell the format from '.xlsx'"),
        ("g.graphml", "<graphml", "cannot read it as graphml"),
        ("g.gml", "graph [", "cannot read it as gml"),
        ("g.gml", 'graph [ node [ id 1 label "a" ] node [ id 2 label "a" ] ]', "'a' is 2 times"),
        ("g.json", "[1, 2]", 'expected an object with "nodes"'),
        (
            "g.json",
            '{"nodes": [{"id": "a"}], "links": [{"source": 0, "target": "a"}]}',
            "0 is 0 times",
        ),
        ("g.json", '{"nodes": [{"id": 1}], "links": [{"from": 1}]}', "'source' is missing"),
        ("g.csv", "from,to\nDee,b\nb,Ｄｅｅ.", "'Dee' and 'Ｄｅｅ.' may be one"),
        ("g.csv", "from,to,delay\na,b,1\nTotal,,1", "line 3: an edge needs a source"),
        ("g.csv.gz", "1,2", "Not a gzipped file"),
        ("g.csv", "from;to;w\na;b;0,5\nb;c;1.5", "line 3: .*one decimal mark"),
        ("g.graphml", "<graphml><graph/><graph/></graphml>", "one graph, got 2"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 3", "2 by 3"),
        ("g.mtx", "%%MatrixMarket matrix array real general\n99999 99999\n1", "must be whole"),
        ("g.txt", "% sym dynamic\n1 2 +1 5\n1 2 -1 9", "no 'dynamic' edges"),
        ("g.net", "*Vertices 2000000", "up to 1,000,000"),
        ("g.net", "1 2", r"\*Vertices"),
        ("g.net", "*Vertices 2\n*Edges\n1 3", "'3' is 0 times"),
        ("g.net", "*Vertices 2\n*Matrix\n0 1\n1 0", "sections must be"),
    ],
)
def test_broken_files(read, name, text, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read(text, name)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "csv"}, "format must be one of 'edges', .*got 'csv'"),
        ({"directed": "no"}, "directed must be True or False; got 'no'"),
        ({"header": 0}, "header must be True or False; got 0"),
        ({"columns": "ab"}, "columns must be a pair"),
        ({"encoding": "klingon"}, "encoding must be"),
        ({"header": True}, "header= does not apply to the format 'pajek'"),
        ({"directed": True}, "it says that it is undirected"),
        ({"weight": "cost"}, "weight must be an edge attribute .*got 'cost'"),
    ],
)
def test_no_option_is_ignored(read, options, message):
    with pytest.raises(ValueError, match=message):
        read("*Vertices 2\n*Edges\n1 2", "g.net", **options)


def test_missing_and_oversized_files(read, tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError):
        read_graph(tmp_path / "absent.csv")
    monkeypatch.setattr(rows, "MAX_BYTES", 100)
    packed = gzip.compress(b"1,2\n" * 100)
    assert len(packed) < 100
    with pytest.raises(ValueError, match="limited to 100 bytes, unpacked"):
        read(packed, "g.csv.gz")


def test_rows_of_three_numbers_that_join_up_only_as_neighbors_are_asked_about(tmp_path):
    (path := tmp_path / "tree.txt").write_text("0 1 2\n1 3 4\n2 5 6\n")
    with pytest.raises(ValueError, match="several ways"):
        read_graph(path)
    assert read_graph(path, format="adjlist").size() == 6
