import csv
import io
import re
from html.parser import HTMLParser

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import socialswarm as ss
from socialswarm.report.formats import to_csv, to_latex

NAMES = ["<b>x</b>", "$x_1", "=1+1", "../a", "_$a^b^c$"]
SPHERE = ss.problems.sphere(2)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text.append(data)


@pytest.fixture(scope="module")
def report():
    graphs = {name: nx.gnp_random_graph(6, 0.5, seed=k) for k, name in enumerate(NAMES)}
    study = ss.Study(graphs, {"<i>$f$": SPHERE}, trials=6, iterations=60, seed=1)
    return study.run().report("<script>alert(1)</script>")


def test_the_page_is_self_contained_and_names_stay_text(report, tmp_path):
    page = Page(report.save(tmp_path / "new" / "report.html").read_text("utf-8"))
    assert not page.tags & {"b", "i", "script", "link"}
    assert set(NAMES) <= set(page.text)
    assert len(page.links) == len(report.figures) > 0
    assert all(link.startswith("data:image/png") for link in page.links)
    assert any('"include_self": true' in text for text in page.text)


@pytest.mark.parametrize(("kind", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_exports(report, tmp_path, kind, start):
    report.export(tmp_path / "out", figures=kind)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert (tmp_path / f"out/convergence.{kind}").read_bytes().startswith(start)
    trials = pd.read_csv(tmp_path / "out/trials.csv", converters={"best_value": float})
    assert trials.best_value.tolist() == report.tables["trials"].best_value.tolist()
    assert set(trials.algorithm) == {name.replace("=", "'=") for name in NAMES}
    assert r"\$x\_1 &" in (tmp_path / "out/ranking.tex").read_text()


def test_figures_show_names_as_typed(report):
    legend = report.figures["convergence"].legends[0]
    assert {re.sub(r"[\\\u200b]", "", text.get_text()) for text in legend.get_texts()} == set(NAMES)


def test_no_cell_of_a_csv_is_a_formula():
    table = pd.DataFrame({"@name": ["=1", "+1", "-a", " =1", "\tx", "fine"], "number": -1.5})
    rows = list(csv.reader(io.StringIO(to_csv(table))))
    assert [row[0] for row in rows] == ["'@name", "'=1", "'+1", "'-a", "' =1", "'\tx", "fine"]
    assert rows[1][1] == "-1.5"


def test_latex_by_hand():
    table = pd.DataFrame(
        {"a_b": ["50% & \\up"], "t": [1234.5], "t_low": 0.012345, "t_high": np.inf}
    )
    assert to_latex(table).splitlines()[2:5] == [
        r"a\_b & t \\",
        r"\midrule",
        r"50\% \& \textbackslash{}up & 1,234 {[}0.0123, $\infty$] \\",
    ]


def test_file_names_stay_in_their_folder_and_apart(tmp_path):
    report = ss.Report("")
    for name in ("../a", "A", "///"):
        report.table(name, pd.DataFrame({"x": [1]}))
    assert list(report.tables) == ["a", "a-2", "item"]
    with pytest.raises(ValueError, match=r"end in \.html"):
        report.save(tmp_path / "thesis.tex")


def test_swarms_of_different_sizes_get_no_ranking_at_equal_iterations():
    sizes = {"small": nx.cycle_graph(4), "large": nx.cycle_graph(9)}
    report = ss.Study(sizes, [SPHERE], 2, 5, seed=1).run().report()
    assert "ranking" not in report.tables
    assert "differ in particles" in report.html()


@pytest.mark.parametrize(
    ("algorithm", "problem", "says"),
    [
        (ss.GeneticAlgorithm(6, mutation_rate=0), ss.problems.peaks(9, 2, 1), "trials stalled"),
        (nx.empty_graph(1), ss.Problem(lambda x: np.nan, [(0, 1)]), "NaN or infinite"),
        (ss.Swarm(nx.path_graph(3), ss.Constriction(chi=9)), SPHERE, "trials diverged"),
    ],
)
def test_awkward_studies_get_a_report_that_says_so(algorithm, problem, says):
    study = ss.Study({"a": algorithm}, [problem], 1, evaluations=900, patience=9, seed=1)
    assert says in study.run().report().html()


@pytest.mark.parametrize(
    ("low", "high", "limits", "verdict"),
    [
        (1, 2, {"above": 0}, "holds"),
        (-1, 2, {"above": 0}, "cannot tell"),
        (-2, 0, {"above": 0}, "does not hold"),
        (1, np.inf, {"above": 0}, "holds"),
        (-0.5, 0.5, {"above": -1, "below": 1}, "holds"),
        (0.5, 1.5, {"above": -1, "below": 1}, "cannot tell"),
        (2, 3, {"above": -1, "below": 1}, "does not hold"),
        (np.nan, np.nan, {"below": 0}, "cannot tell"),
    ],
)
def test_verdicts(low, high, limits, verdict):
    assert ss.Claim("", "", 0.0, low, high, **limits).verdict == verdict


def test_claims_export_numbers(tmp_path):
    report = ss.Report("")
    report.claims("claims", [ss.Claim("It falls", "stated", -0.123456, -1.5, 0.25, below=0)])
    report.export(tmp_path)
    row = pd.read_csv(tmp_path / "claims.csv").iloc[0]
    assert row.filter(regex="measured|below").tolist() == [-0.123456, -1.5, 0.25, 0]
    assert "-0.123 {[}-1.5, 0.25]" in (tmp_path / "claims.tex").read_text()


def test_a_wide_table_is_cut_into_parts_that_each_name_the_rows():
    report = ss.Report("")
    report.table("wide", pd.DataFrame({"name": ["ring"], **{f"x{k}": 9.1e-9 for k in range(30)}}))
    text = Page(report.html()).text
    assert text.count("9.1e-09") == 30
    assert text.count("ring") == report.html().count("<table>") > 2
