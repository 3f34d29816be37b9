import subprocess
import sys
from importlib import import_module
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import socialswarm as ss

SCENARIOS = Path(__file__).parents[2] / "scenarios"


@pytest.fixture(scope="module")
def paper():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(SCENARIOS)
        names = ["claims", "design", "published", "runs"]
        return SimpleNamespace(**{n: import_module(f"kennedy_spears_1998.{n}") for n in names})


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    script = SCENARIOS / "multimodal_generator.py"
    command = [sys.executable, "-W", "error", script, "--quick", "--jobs", "1", "--out", folder]
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    assert done.returncode == 0, done.stderr[-3000:]
    return folder / "quick"


def export(out, name):
    return pd.read_csv(out / "exports" / f"{name}.csv", index_col=0)


def made_up(paper, finish):
    """Twenty noisy runs a cell, which climb in a line to the optimum by `finish(name, L, P)`."""
    cells = product(["GA_c", "GA_m", "GA", "PS"], [20, 100], [20, 100], range(20))
    table = pd.DataFrame(cells, columns=["algorithm", "L", "P", "trial"])
    rng, at = np.random.default_rng(0), np.array(paper.design.MEASUREMENTS)
    when = np.array([finish(*row) for row in table[["algorithm", "L", "P"]].to_numpy()])
    when = when * rng.uniform(0.95, 1.05, len(table))
    below = np.maximum(1 - at / when[:, None], 0) * rng.uniform(0.39, 0.41, (len(table), len(at)))
    table = table.assign(
        trial_id=table.index.astype(str),
        problem=table["L"].astype(str) + "/" + table["P"].astype(str),
        replicate=table["trial"],
        best_value=1 - below[:, -1],
        evaluations_to_criterion=np.where(when <= 20_000, when, np.inf),
        maximize=True,
        budget_unit="evaluations",
    )
    return paper.runs.Runs(table, pd.DataFrame(1 - below, table["trial_id"], at))


def test_the_quick_run_makes_the_whole_report(out):
    assert (out / "report.html").read_text("utf-8").count("<img") == 4
    verdicts = export(out, "verdicts").set_index("claim")
    assert verdicts.filter(like="measured").notna().all(axis=None)
    assert verdicts.loc["PS finds the optimum in every run", "as printed"] == "does not hold"
    assert export(out, "sweep")["share at the optimum"].tolist() == [0, 1]
    assert export(out, "suggestion-verdicts")["measured"].notna().all()
    assert export(out, "appendix-as-it-fits-main-effects").loc[2000, "L, published"] == 14679.93


def test_its_f_is_that_of_the_stored_runs(out):
    results = ss.load_results(out / "runs")
    rows = results.table[
        results.table["algorithm"].isin(["GA_c", "GA_m", "GA", "PS, ring, Vmax 4"])
    ]
    rows = rows.sort_values(["algorithm", "L", "P"])
    y = results.curves.loc[rows["trial_id"], 2000].to_numpy().reshape(4, 4, 4)
    by_hand = 16 * y.mean(axis=(1, 2)).var(ddof=1) / y.var(axis=2, ddof=1).mean()
    assert export(out, "appendix-as-it-fits-main-effects").loc[2000, "algorithm"] == pytest.approx(
        by_hand
    )


def test_all_algorithms_meet_the_same_problems_from_their_own_starts(paper, out):
    design = paper.design
    gas, swarm = design.study(design.GAS, 20), design.study(design.swarms(("ring", 4)), 20)
    names = [[p.name for cell in s.problems for p in cell.members] for s in (gas, swarm)]
    assert names[0] == names[1]
    assert len(set(names[0])) == 80
    assert len(gas) + len(swarm) == 320
    assert ss.load_results(out / "runs").table["seed"].is_unique


def test_the_design_gives_the_published_degrees_of_freedom(paper):
    manova = made_up(paper, lambda name, L, P: 300 * L).manova
    printed = paper.published.MANOVA
    np.testing.assert_allclose(
        manova.loc[printed.index, ["df", "df_error"]], printed[["df", "df_error"]], atol=0.015
    )


def test_the_appendix_obeys_the_identities_that_the_paper_states(paper):
    late = paper.published.APPENDIX.loc[5000:]
    for effect in ["algorithm", "P", "algorithm × P"]:
        assert late[effect].equals(late[f"{effect} × L"])


def test_the_interval_of_a_mean_is_students(paper):
    runs = made_up(paper, lambda name, L, P: 5000)
    ids = runs.table.query("algorithm == 'PS' and L == 20 and P == 100")["trial_id"]
    expected = stats.ttest_1samp(runs.curves.loc[ids, 2000], 0).confidence_interval()
    found = runs.estimate(lambda r: r.at(2000).loc[(20, 100), "PS"])
    assert found[1:] == pytest.approx(tuple(expected))


def test_verdicts_follow_the_data(paper):
    def verdicts(speeds):
        runs = made_up(paper, lambda name, L, P: speeds[name] * L * (1 + (name == "GA") * P / 500))
        return {claim.text: claim.verdict for _, claim in paper.claims.of_the_paper(runs)}

    one = verdicts({"PS": 60, "GA_c": 100, "GA": 110, "GA_m": 400})
    other = verdicts({"PS": 400, "GA_c": 130, "GA": 60, "GA_m": 40})
    for text in [
        "PS finds the optimum in every run",
        "PS needs at most 14,620 evaluations",
        "At L = 100, GA_m almost never finds the optimum (published: 1 of 40)",
        "At L = 100, GA and GA_c end above GA_m",
        "At L = 100, PS reaches the optimum first",
        "At L = 20 and P = 100, PS reaches the optimum first",
        "Longer strings affect GA_m most",
        "Longer strings affect PS least",
    ]:
        assert (one[text], other[text]) == ("holds", "does not hold"), text
    fastest = "GA_m always starts fastest"
    assert (one[fastest], other[fastest]) == ("does not hold", "holds")
    assert one["More peaks hurt GA most"] == one["More peaks hardly affect PS"] == "holds"
