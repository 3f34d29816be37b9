import gzip
from collections import Counter

import networkx as nx
import numpy as np
import pytest

import socialswarm as ss

ROWS = [(100, 7, 8), (120, 8, 7), (120, 8, 9), (160, 9, 10), (460, 7, 10)]
MINUTES = {1: {(7, 8): 2, (8, 9): 1}, 2: {(9, 10): 1}, 3: {}, 7: {(7, 10): 1}, 8: {}}


def lines(form, rows=ROWS):
    return "".join(form.format(t=t, i=i, j=j, m=t // 60, s=t % 60) + "\n" for t, i, j in rows)


@pytest.fixture
def read(tmp_path):
    def read(text, step=60, name="contacts.dat", **options):
        data = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return ss.read_contacts(tmp_path / name, step=step, **options)

    return read


def edges(schedule):
    graphs = {t: adjacency.graph() for t, adjacency in schedule.adjacencies.items()}
    return {
        t: {(u, v): w for u, v, w in graph.edges(data="weight", default=1)}
        for t, graph in graphs.items()
    }


@pytest.mark.parametrize(
    "text",
    [
        lines("{t}\t{i}\t{j}"),
        lines("{t} {i} {j} 2BIO1 2BIO1"),
        lines("{t},{i},{j}", ROWS[::-1]),
        "Ward B\n\n# a note\nt\ti\tj\tCi\tCj\n" + lines("{t}\t{i}\t{j}\tNUR\tPAT"),
        ",contact_time,day,id1,id2\n" + lines("0,{t},1,{i},{j}"),
        "source,target,time\n" + lines("{i},{j},{t}").replace("\n", "\nsource,target,time\n", 1),
        "when;who;whom\n" + lines("{t},5;{i};{j}"),
        lines("2024-01-31 09:{m:02}:{s:02},{i},{j}"),
        lines("2024-01-31T09:{m:02}:{s:02}+01:00 {i} {j}"),
    ],
)
@pytest.mark.parametrize("name", ["contacts.dat_", "contacts.csv.gz"])
def test_spellings_of_one_contact_list(read, text, name):
    assert edges(read(text, name=name)) == MINUTES


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (lines("{i} {j} {t}"), (2, 0, 1)),
        (lines("{t} {t}0 {i} {j}"), (0, 2, 3)),
        ("a,b,c,d\n" + lines("x,{i},{j},{t}"), ("d", "b", "c")),
        ("time,room1,room2,id1,id2\n" + lines("{t},1,2,{i},{j}"), (0, 3, 4)),
    ],
)
def test_columns_in_another_order_are_asked_for(read, text, columns):
    with pytest.raises(ValueError, match="pass columns="):
        read(text)
    assert edges(read(text, columns=columns)) == MINUTES


def test_gaps_and_repeats(read):
    text, (first, second, _, last, _) = lines("{t} {i} {j}"), MINUTES.values()
    assert edges(read(text, max_gap=2)) == {1: first, 2: second, 3: {}, 5: last, 6: {}}
    twice = edges(read(text, max_gap=0, repeat=2))
    assert twice == dict(enumerate([first, second, last, first, second, last, {}], 1))


def test_fractions_of_time_are_not_rounded_into_the_wrong_step(read):
    assert [*read("0.1 a b\n0.3 b c", step=0.1).adjacencies] == [1, 2, 3, 4]
    assert [*read("1.100 a b\n1.300 b c", step=0.1, decimal=".").adjacencies] == [1, 2, 3, 4]


@pytest.mark.parametrize("directed", [False, True])
def test_random_contacts_equal_graphs_built_by_hand(read, directed):
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.integers(1000, 3000, 300), rng.integers(12, size=(300, 2))])
    schedule = read(lines("{t} {i} {j}", rows.tolist()), step=25, directed=directed)
    start, kind = rows[:, 0].min(), nx.DiGraph if directed else nx.Graph
    for step, adjacency in schedule.adjacencies.items():
        now = [(i, j) for t, i, j in rows.tolist() if (t - start) // 25 + 1 == step and i != j]
        counts = Counter(pair if directed else tuple(sorted(pair)) for pair in now)
        graph = nx.empty_graph(12, kind)
        graph.add_weighted_edges_from((u, v, count) for (u, v), count in counts.items())
        expected = ss.Schedule({1: graph}).adjacencies[1]
        for name in ("nodes", "sources", "targets", "weights"):
            assert np.array_equal(getattr(adjacency, name), getattr(expected, name))
    assert {(t - start) // 25 + 1 for t in rows[:, 0]} <= set(schedule.adjacencies)


def test_a_swarm_hears_the_contacts_of_each_step_and_no_run_outlasts_them(read):
    schedule = read(lines("{t} {i} {j}"))
    swarm = ss.Swarm(schedule)
    trace = ss.run(swarm, ss.problems.sphere(2), 7, seed=1, trace=True).trace
    assert [trace.graph(t).size() for t in range(1, 8)] == [2, 1, 0, 0, 0, 0, 1]
    for budget in ({"iterations": 8}, {"evaluations": 9 * swarm.size}):
        with pytest.raises(ValueError, match="end at step 7, but the run may take 8"):
            ss.run(swarm, ss.problems.sphere(2), **budget)


def test_the_swarms_graph_has_the_total_contacts_and_runs_only_without_the_schedule(read):
    swarm = ss.Swarm(read("1 a b\n1 a b\n2 b c\n3 b a", step=1))
    assert list(swarm.graph.edges(data="weight")) == [("a", "b", 3), ("b", "c", 1)]
    with pytest.raises(ValueError, match="pass rewire=None too"):
        swarm.replace(graph=swarm.graph)
    assert swarm.replace(graph=swarm.graph, rewire=None).rewire is None


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1 a b", {"step": 0}, "step must be a finite number above 0"),
        ("1 a b", {"repeat": 0}, "repeat must be"),
        ("1 a b", {"max_gap": -1}, "max_gap must be"),
        ("1 a b", {"columns": (1, 2)}, "columns must be three"),
        ("1 a b", {"directed": "no"}, "directed must be"),
        ("1 a b\n1e300 a b", {}, "step must be at least"),
        ("t,i,j", {}, "no contacts"),
        ("1 a b\n2 b", {}, "line 2: a contact needs a time and two ends"),
        ("1 a b\nnan b a", {}, "line 2: times must all be"),
        ("1,a,b\n2024-01-31,b,a", {}, "line 2: times must all be"),
        ("01/02/2024,ann,bob\n02/02/2024,bob,ann", {}, "line 1: times must all be"),
        ("1 7 8\n2 8 NaN", {}, "'NaN' among numbers may be a missing value"),
        ("980;a;b\n1.000;b;a", {}, "decimal= for decimals"),
        ("45322.375 a b\n45322.5 b a", {}, "step must be in the unit of its times"),
        ("time,who,room\n1,a,x\n2,b,x", {}, "cannot tell what the columns"),
        ("day,time,i,j\n1,50,a,b\n2,10,b,a", {}, "may start anew each day"),
        ("1 ann bob\n2 bob ANN", {}, "'ann' and 'ANN' may be one"),
    ],
)
def test_bad_input(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)
