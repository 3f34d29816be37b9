import dataclasses
import runpy
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import socialswarm as ss

SCENARIOS = Path(__file__).parents[2] / "scenarios"


def part(name):
    return import_module(f"kennedy_mendes_2002.{name}")


@pytest.fixture(scope="module")
def script():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(SCENARIOS)
        yield runpy.run_path(str(SCENARIOS / "population_structure.py"))


@pytest.fixture(scope="module")
def out(script, tmp_path_factory):
    folder = tmp_path_factory.mktemp("population")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["", "--quick", "--jobs", "1", "--out", str(folder)])
        script["main"]()
    return folder / "quick"


@pytest.fixture(scope="module")
def outcome(script, out):
    """The quick run's main reading, resumed from its folder."""
    size, written = script["QUICK"], (out / "main/random/results.parquet").stat().st_mtime_ns
    graphs = part("design").random_graphs(size.share, script["SEEDS"]["graphs"])
    resumed = script["Experiment"](graphs, script["MAIN"], out, 1).run(size)
    assert (out / "main/random/results.parquet").stat().st_mtime_ns == written
    return resumed


def exported(out, name):
    return pd.read_csv(out / "exports" / f"{name}.csv")


def test_the_full_size_is_the_papers(script):
    appendix, size = part("published").APPENDIX, script["FULL"]
    assert appendix.groupby("k")["n"].sum().tolist() == [462, 622, 1602]  # Table 2's n
    assert (size.share, size.finalists, size.finalist_trials, size.run_on) == (1, 306, 20, 10_000)


def test_the_report_has_every_part(out):
    page = (out / "report.html").read_text("utf-8")
    for text in ["Table 2", "Table 3", "Appendix", *(f"Figure {n}." for n in range(1, 6))]:
        assert text in page
    assert len(exported(out, "appendix")) == 35
    assert len(exported(out, "special-graphs-longer")) == 12
    assert exported(out, "anova-iterations")["df"].tolist() == [1, 2, 7, 1, 1]  # the paper's 12
    verdicts = exported(out, "verdicts-by-reading").set_index("claim")
    assert verdicts.index.is_unique and "synchronous" in verdicts
    assert verdicts.isin(["holds", "does not hold", "cannot tell"]).all(axis=None)


def test_tables_2_and_3_follow_from_the_stored_trials(out):
    trials = pd.read_parquet(out / "main/random/results.parquet").query("k != 4")
    trials["z"] = trials.groupby("problem")["best_value"].transform(stats.zscore, ddof=1)
    trials["met"] = trials["success"].astype(float)
    runs = trials.groupby("algorithm")[["k", "z", "met", "iterations_to_criterion"]].agg(
        lambda column: np.mean(column.to_numpy())
    )
    by_k, table = runs.groupby("k"), exported(out, "table-2")
    assert np.allclose(table[["performance", "proportion"]], by_k[["z", "met"]].mean())
    assert np.allclose(table["iterations"], by_k["iterations_to_criterion"].median())
    rho = stats.spearmanr(runs.drop(columns="k")).statistic[np.triu_indices(3, 1)]
    assert np.allclose(exported(out, "table-3")["value"], rho)


def test_no_two_trials_share_a_seed(out):
    stages = list(map(pd.read_parquet, out.glob("main/*/results.parquet")))
    assert len(stages) == 4 and pd.concat(stages)["seed"].is_unique


def test_the_finalists_are_different_graphs_that_did_well(outcome):
    assert outcome.chosen["graph"].is_unique
    assert set(outcome.finalists["swarm"]) == set(outcome.chosen.index)
    assert outcome.chosen["proportion"].min() > outcome.random["success"].mean()


def test_every_reading_changes_the_run(script):
    readings = [script["MAIN"], *script["OTHER_READINGS"]]
    runs = (ss.run(r.swarm(ss.topologies.ring(20)), r.problems[0], 30, seed=1) for r in readings)
    assert len({run.best_value for run in runs}) == len(readings)


@pytest.mark.parametrize(("sign", "verdict"), [(1, "holds"), (-1, "does not hold")])
def test_verdicts_follow_a_planted_truth(script, outcome, sign, verdict):
    """With sign 1, k = 5 and von Neumann are made good, and selfless gbest bad."""
    rng = np.random.default_rng(1)

    def planted(trials):
        good = (trials["k"] == 5) + 3 * trials["graph"].eq("von-neumann")
        badness = sign * (3 * trials["swarm"].eq("gbest, no self") - good)
        noisy = badness + 0.05 * rng.normal(size=len(trials))
        return trials.assign(
            best_value=noisy, iterations_to_criterion=500 + 100 * noisy, success=badness < 2
        )

    tables = {name: planted(getattr(outcome, name)) for name in ("random", "special")}
    found = script["Findings"](dataclasses.replace(outcome, **tables))
    claims = [claim for own in part("claims").claims(found).values() for claim in own]
    for start in [
        "k = 5 beats k = 3 in performance",
        "k = 5 beats k = 10 in iterations",
        "Von Neumann is among the best in performance",
        "In performance, von Neumann beats the ring",
        "Selfless gbest is the worst of all",
    ]:
        assert [claim.verdict for claim in claims if claim.text.startswith(start)] == [verdict]
    assert [c.verdict for c in claims if c.text.startswith("k affects performance")] == ["holds"]


def test_intervals_cover_an_effects_share_of_variance(script):
    f = stats.ncf.rvs(2, 997, 20, size=300, random_state=1)
    anova = pd.DataFrame({"F": f, "df": 2, "df_error": 997, "epsilon": 1})
    table, truth = part("findings")._with_shares(anova, 1000), 20 / 1020
    assert 0.92 < ((table["share_low"] < truth) & (truth < table["share_high"])).mean() < 0.98


def test_ties_share_the_last_places_of_the_top(script):
    assert part("findings")._in_top(np.array([5, 1, 2, 2, 2, 2]), 3).tolist() == [0, 1] + [0.5] * 4
