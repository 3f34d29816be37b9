import dataclasses
import runpy
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import socialswarm as ss

SCENARIOS = Path(__file__).parents[2] / "scenarios"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The script's names, and the folder of its quick run."""
    folder = tmp_path_factory.mktemp("good")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(SCENARIOS)
        patch.setattr(sys, "argv", ["", "--quick", "--jobs", "1", "--out", str(folder)])
        path = SCENARIOS / "what_makes_a_good_topology.py"
        return runpy.run_path(str(path), run_name="__main__"), folder / "quick"


@pytest.fixture(scope="module")
def survey(run):
    script, out = run
    return script["survey"](*script["QUICK"][:4], out, 1)


def trials(out, pattern):
    return pd.concat(map(pd.read_parquet, out.glob(f"{pattern}/results.parquet")))


def test_it_writes_a_report_and_a_usable_winner(run):
    script, out = run
    assert script["Size"]().fitted >= 10_000
    assert "The contest" in (out / "report.html").read_text("utf-8")
    winner = ss.read_graph(out / "winner.graphml")
    assert len(winner) == 20 and nx.is_connected(winner)
    judged = ss.load_results(out / "contest/seen").graph("the winner/sphere-30/0")
    assert nx.is_isomorphic(winner, judged)


def test_what_is_held_out_is_never_seen(run):
    _, out = run
    fitting, testing, probes = (trials(out, name) for name in ("fitting", "testing", "probes"))
    search, unseen = trials(out, "search/*"), trials(out, "contest/unseen")
    assert not set(fitting["graph_id"]) & set(testing["graph_id"])
    assert not set(search["graph_id"]) & set(testing["graph_id"])
    assert not set(unseen["problem"]) & set(pd.concat([fitting, probes, search])["problem"])
    assert not set(probes["problem"]) & set(testing["problem"])
    assert trials(out, "**")["seed"].is_unique


def test_the_chances_are_mann_and_whitneys(run):
    _, out = run
    values = trials(out, "contest/*").groupby(["problem", "algorithm"])["best_value"].agg(list)
    table = pd.read_csv(out / "exports/chances.csv", index_col="outcome")["against von Neumann"]
    for problem in table.index[3:]:
        winner, lattice = values[problem, "the winner"], values[problem, "von Neumann"]
        u = stats.mannwhitneyu(np.round(lattice, 5), np.round(winner, 5)).statistic
        assert table[problem] == pytest.approx(u / len(winner) / len(lattice))
    assert table["the four unseen"] == pytest.approx(table.iloc[-4:].mean())


def test_held_out_outcomes_change_no_prediction(run, survey):
    script, _ = run
    flipped = dataclasses.replace(survey, testing=100 - survey.testing)
    before, after = (script["Predictions"](s, 10) for s in (survey, flipped))
    assert before.predict(["k", "C"]).equals(after.predict(["k", "C"]))
    assert before.most_promising(9).equals(after.most_promising(9))


def test_a_planted_cause_is_found(run, survey):
    script, _ = run
    rng, cause = np.random.default_rng(1), 100 * survey.measures["sdk"].rank(pct=True)

    def planted(table):
        level = cause[table.index.get_level_values("graph")].to_numpy()[:, None]
        return 0 * table + level + rng.normal(0, 10, table.shape)

    tables = {name: planted(getattr(survey, name)) for name in ("fitting", "testing")}
    found = script["Predictions"](dataclasses.replace(survey, **tables), 20)
    assert found.best_measure == found.measures.index[0] == "sdk"
    assert found.models.loc["graph measures", "share of ceiling"] == pytest.approx(1, abs=0.05)
    assert found.models.loc["graph measures over k alone", "R²_low"] > 0
    assert cause[found.most_promising(5)].max() < 20
