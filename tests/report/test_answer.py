import networkx as nx
import numpy as np
import pytest

import socialswarm as ss
from socialswarm.report import glossary
from socialswarm.report.answer import Answer, printed

PROBLEMS = {name: ss.problems.sphere(2) for name in "fgh"}


def study_with(levels, trials=12):
    """Real results, with best values set to each algorithm's level on f, g and h, plus noise."""
    graphs = dict.fromkeys(levels, nx.cycle_graph(4))
    results = ss.Study(graphs, PROBLEMS, trials, 2, seed=1).run()
    table = results.table
    level = [levels[a]["fgh".index(p)] for a, p in zip(table.algorithm, table.problem, strict=True)]
    table["best_value"] = level + np.random.default_rng(0).random(len(table))
    return results


def test_a_clear_winner_and_its_exception_are_named_with_or_without_a_control():
    levels = {"ring": (5, 5, 1), "grid": (1, 1, 5)}
    for control in ({}, {"empty": (1e9, 1e9, 1e9)}):
        overall, exceptions = Answer(study_with(levels | control)).paragraphs()
        assert overall.startswith("The best is grid.")
        assert "ring, the next in rank, 67% of the time" in overall
        assert "On h, grid is clearly beaten by ring. On f and g, grid clearly beats" in exceptions


def test_equals_get_no_winner():
    overall, _ = Answer(study_with({"a": (1, 1, 1), "b": (1, 1, 1), "c": (9, 9, 9)})).paragraphs()
    assert overall.startswith("No algorithm is clearly the best.")
    assert "It clearly beats c" in overall


def test_too_few_trials_are_said_to_be_so():
    assert "they have 3." in printed(study_with({"a": (1, 1, 1), "b": (9, 9, 9)}, trials=3))


@pytest.mark.parametrize(("gap", "start"), [(9, "The best is a0."), (0, "No algorithm")])
def test_among_many_algorithms_the_leader_is_tested_against_each(gap, start):
    levels = {f"a{k}": (gap * (k > 0),) * 3 for k in range(16)}
    assert Answer(study_with(levels, trials=20)).paragraphs()[0].startswith(start)


def test_every_column_on_the_page_is_explained():
    graphs = {"ring": nx.cycle_graph(5), "star": nx.star_graph(4)}
    report = ss.Study(graphs, PROBLEMS, 6, 40, seed=1, flow=True).run().report()
    assert set(glossary.FLOW) >= set(ss.flow.MEASURES)
    html = report.html()
    for name in ("ranking", "comparisons", "by-problem", "running-times", "graphs", "flow"):
        for column in set(ss.Report.readable(report.tables[name])):
            if column not in ("algorithm", "problem", "first", "second"):
                assert f"<dt>{column.replace('_', ' ')}</dt>" in html


def test_an_interrupted_folder_says_so_first(tmp_path):
    calls = []

    def interrupted(x):
        calls.append(1)
        if len(calls) > 250:  # a trial makes 12 calls
            raise KeyboardInterrupt
        return x @ x

    graphs = {"ring": nx.cycle_graph(4), "path": ss.Swarm(nx.path_graph(4), vmax=1)}
    study = ss.Study(graphs, {"f": ss.Problem(interrupted, [(-1, 1)])}, 12, 2, seed=1)
    with pytest.raises(KeyboardInterrupt):
        study.run(tmp_path)
    with pytest.warns(UserWarning, match="missing"):
        results = ss.load_results(tmp_path)
    assert 0 < len(results) < 24
    notice = f"This study is incomplete: it lacks {24 - len(results)} of its trials."
    assert notice in printed(results)
    report = results.report()
    assert f'<div class="lead"><p>{notice}' in report.html()
    assert report.tables["missing"]["algorithm"].tolist() == ["path"]


def test_a_paper_table_shows_errors_from_a_problems_optimum():
    problem = ss.Problem(lambda x: 5 + x @ x, [(-1, 1)], optimum=5)
    results = ss.Study({"ring": nx.cycle_graph(4)}, {"f": problem}, 3, 2, seed=1).run()
    mean = results.paper_table().numbers["mean"][0]
    assert mean == pytest.approx(results.table["best_value"].mean() - 5)
