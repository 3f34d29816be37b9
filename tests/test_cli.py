import io
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import socialswarm as ss
from socialswarm.cli import main

QUICK = ["--problem", "sphere", "--dimensions", "2", "--trials", "3", "--jobs", "1"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    edges = "".join(f"<b>{i}</b>,<b>{(i + 1) % 12}</b>\n" for i in range(12))
    Path("mine.csv").write_text("source,target\n" + edges)
    Path("seven.txt").write_text("".join(f"{i} {i + 1}\n" for i in range(6)))
    Path("vague.csv").write_text("ann,bob\ncid,dan\ndan,eve\n")


def test_compare_sizes_named_graphs_to_the_file_ranks_and_reports(capsys):
    command = ["compare", "ring", "von-neumann", "mine.csv", *QUICK, "--iterations", "40"]
    assert main([*command, "--out", "out"]) == 0
    printed, results = capsys.readouterr().out, ss.load_results("out")
    assert set(results.table.particles) == {12}
    assert [line.split()[0] for line in printed.splitlines()[3:6]] == list(results.rank().algorithm)
    assert "von-neumann" in Path("out/report.html").read_text("utf-8")
    assert Path("out/exports/ranking.tex").exists()
    by_graph = results.table.groupby("algorithm").best_value.agg(list)
    assert by_graph["mine.csv"] == by_graph["ring"]  # which it is, under other labels
    assert main([*command, "--out", "out"]) == 0
    assert capsys.readouterr().out == printed


def test_a_size_with_no_torus_gets_the_nearest_and_equal_evaluations(capsys):
    Path("club.txt").write_text("".join(f"{i} {i + 1}\n" for i in range(33)))
    assert main(["compare", "von-neumann", "club.txt", *QUICK, "--evaluations", "99"]) == 0
    assert "von-neumann has 33 particles, since it cannot have 34" in capsys.readouterr().out


def test_graphs_of_different_sizes_get_equal_evaluations(capsys):
    assert main(["compare", "mine.csv", "seven.txt", *QUICK]) == 0
    assert "20,000 evaluations" in capsys.readouterr().out


@pytest.mark.parametrize("options", [[], ["--problem", "peaks"], ["--rule", "fully-informed"]])
def test_trace_writes_the_explorer_and_on_request_a_report(options):
    command = ["trace", "mine.csv", "--iterations", "30", "--out", "here", "--report", "here"]
    assert main([*command, *options]) == 0
    explorer, report = (Path("here", f).read_text("utf-8") for f in ("flow.html", "report.html"))
    assert "Information flow on mine.csv" in explorer and "Bokeh" in explorer
    assert "<b>11" not in explorer
    assert "<img" in report and "&lt;b&gt;11" in report and "<b>" not in report


def test_output_in_an_encoding_that_lacks_some_characters(monkeypatch):
    Path("mine.csv").rename("∞.csv")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(output := io.BytesIO(), "cp1252"))
    assert main(["compare", "ring", "∞.csv", *QUICK, "--iterations", "5", "--out", "out"]) == 0
    sys.stdout.flush()
    assert rb"\N{INFINITY}.csv" in output.getvalue()
    assert "∞.csv" in Path("out/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("from,to\nann,bob\nbob,ANN", "--exact-labels"),
        ("from,to,year\nann,bob,1999", "--weight none"),
        ("1 2 3 4\n2 5", "--format 'adjlist'"),
        ("ann,bob\ncid,dan", "--no-header"),
    ],
)
def test_an_error_names_the_options_of_the_command(capsys, text, advice):
    Path("g.txt").write_text(text)
    command = ["compare", "g.txt", *QUICK, "--iterations", "2"]
    assert main(command) == 1
    assert advice.split("'")[0] in capsys.readouterr().err
    assert main([*command, *shlex.split(advice)]) == 0


def test_compare_crosses_repeated_settings_with_the_graphs():
    Path("post.csv").write_text("from,to,delay\n1,2,3\n2,3,0\n3,4,1")
    links = "--delay 0 --delay delay --link-failure 0.25 --noise 0.1 --attention 1 --rule inertia"
    command = f"compare post.csv {links} --iterations 20 --seed 1 --out out"
    assert main([*command.split(), *QUICK]) == 0
    swarm = ss.Swarm(
        ss.read_graph("post.csv"), ss.Inertia(), link_failure=0.25, noise=0.1, attention=1
    )
    swarms = {f"post.csv, delay={delay}": swarm.replace(delay=delay) for delay in (0, "delay")}
    expected = ss.Study(swarms, [ss.problems.sphere(2)], 3, 20, seed=1).run().table
    columns = ["algorithm", "best_value"]
    assert ss.load_results("out").table[columns].equals(expected[columns])


@pytest.mark.parametrize("option", ["--rule imitate-common", "--problem nk"])
def test_imitation_and_nk_landscapes_bring_each_other(option):
    command = f"compare ring {option} --dimensions 6 --k 2 --iterations 5 --trials 2 --jobs 1"
    assert main([*command.split(), "--out", "out"]) == 0
    settings = str(ss.load_results("out").settings)
    assert "Imitation" in settings and "nk" in settings


@pytest.mark.parametrize(
    ("row", "options"), [("{0} {1} {2}", ""), ("{1} {2} {0}", "--time 2 --columns 0 1")]
)
def test_contacts(capsys, row, options):
    rows = [(20, 1, 2), (40, 2, 3), (900, 3, 1), (920, 2, 1)]
    Path("met.txt").write_text("\n".join(row.format(*cells) for cells in rows))
    command = "trace met.txt --step 20 --max-gap 0 --repeat 3 --iterations 12 --seed 1"
    assert main([*command.split(), *options.split()]) == 0
    schedule = ss.read_contacts(
        "met.txt", 20, max_gap=0, repeat=3, columns=(2, 0, 1) if options else None
    )
    result = ss.run(ss.Swarm(schedule), ss.problems.rastrigin(30), 12, seed=1)
    printed = capsys.readouterr().out
    assert "contacts up to step 12;" in printed and f"Best value {result.best_value:.6g}" in printed


@pytest.mark.parametrize("edges", [False, True])
def test_knockout_prints_and_exports_the_effects_and_resumes(capsys, edges):
    Path("chain.txt").write_text("from to\nann bob\nbob cy")
    command = ["knockout", "chain.txt", "--directed", *QUICK, "--iterations", "9", "--out", "out"]
    command += ["--at", "2", *["--edges"] * edges]
    assert main([*command, "--seed", "1"]) == 0
    printed, exported = capsys.readouterr().out, pd.read_csv("out/exports/knockout.csv")
    chain, sphere = ss.read_graph("chain.txt", directed=True), ss.problems.sphere(2)
    expected = ss.counterfactuals.knockout(chain, sphere, 3, 9, edges=edges, at=2, seed=1)
    key = "u" if edges else "particle"
    effects = expected.set_index(key).effect.to_dict()
    assert exported.set_index(key).effect.to_dict() == pytest.approx(effects)
    assert "bob" in printed and "<img" in Path("out/report.html").read_text("utf-8")
    assert main(command) == 0
    assert capsys.readouterr().out == printed


def test_view_serves_the_live_page(monkeypatch):
    calls = []
    monkeypatch.setattr(ss.viewer, "serve", lambda **options: calls.append(options))
    assert main(["view", "--port", "0", "--no-browser"]) == 0
    assert calls == [{"port": 0, "open_browser": False}]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("compare rign", "'rign' is not a graph file, or one of gbest, ring"),
        ("compare von-neumann seven.txt", "Choose a size with --particles"),
        ("compare mine.csv seven.txt --iterations 5", "give --evaluations"),
        ("compare mine.csv seven.txt ring", "size ring with --particles"),
        ("compare mine.csv --particles 5", "sizes named graphs"),
        ("compare vague.csv", "--header"),
        ("compare ring --header", "is for graph files"),
        ("trace ring --problem sphere --problem ackley", "give --problem once"),
        ("trace ring --report flow.html", "must be different files"),
        ("compare ring --delay lag", "ring: "),
        ("compare mine.csv --repeat 2", "--repeat needs --step"),
        ("compare mine.csv --step 2 --weight none", "--weight cannot go with --step"),
        ("compare mine.csv --step 2", "--time COLUMN --columns ONE OTHER"),
        ("knockout ring --out .", "holds other files"),
        ("compare ring --k 3", "--k is for --problem nk"),
        ("trace ring --iterations 3 --out flow.pdf", "must end in .html"),
        ("compare ring --trials 0", "trials must be"),
        ("compare ring --rule binary --problem sphere", "Binary moves bits"),
        ("compare ring --out .", "and no study"),
        ("trace ring --iterations 100000000000", "GB"),
    ],
)
def test_errors_are_one_line(capsys, command, message):
    assert main(command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_the_installed_command_refuses_an_unknown_option_in_one_line():
    command = Path(sys.executable).with_name("socialswarm")
    done = subprocess.run([command, "compare", "ring", "--trails", "3"], capture_output=True)
    assert done.returncode == 2
    assert done.stderr.count(b"\n") == 1
