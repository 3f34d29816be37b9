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
