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


def test_it_writes_a_report_and_the_fixed_graph_that_it_judged(run):
    _, out = run
    assert "The test on BBOB" in (out / "report.html").read_text("utf-8")
    judged = ss.load_results(out / "bbob").graph("best fixed graph/f3 in 10-D, instance 1/0")
    assert nx.is_isomorphic(ss.read_graph(out / "best-fixed.graphml"), judged)


def test_no_trial_that_judges_shares_a_seed_with_one_that_chose(run):
    _, out = run
    files = [f for name in ("search/*/*", "parts", "bbob") for f in out.glob(f"{name}/results.*")]
    assert len(files) > 5 and pd.concat(map(pd.read_parquet, files))["seed"].is_unique


def test_the_chances_are_mann_and_whitneys(run):
    _, out = run
    trials = ss.load_results(out / "bbob").table
    trials["error"] = (trials["best_value"] - trials["optimum"]).round(8)
    trials["d"] = trials["problem"].str.extract(r"(\d+)-D").astype(int)
    errors = trials.groupby(["algorithm", "d"])["error"].agg(list)
    table = pd.read_csv(out / "exports/bbob.csv")
    assert len(table) == 6
    for rival, network, chance in table[["against", "network", "chance"]].to_numpy():
        wins = [stats.mannwhitneyu(errors[rival, d], errors[network, d])[0] for d in (10, 20)]
        assert chance == pytest.approx(np.mean(wins) / 16)


def test_the_rival_is_the_better_one(run):
    script, _ = run
    index = pd.MultiIndex.from_product([["a", "b"], range(4)], names=["problem", "trial"])
    errors = pd.DataFrame({"ours": 1.0, "weak": 2.0, "strong": [1.0] * 4 + [2.0] * 4}, index)
    found = script["against_the_better"](errors, ["weak", "strong"])
    assert found.loc["ours", ["chance", "rival"]].tolist() == [0.75, "strong"]
