import numpy as np
import pytest
from scipy import stats

from socialswarm.statistics import ecdf, expected_running_time

INF = np.inf


def test_expected_running_time_by_hand(table_of):
    time = {"some": [100, 300, INF, INF], "none": [INF] * 4, "at once": [0] * 4}
    table = table_of(time, time=time)
    result = expected_running_time(table, paired=False).set_index("algorithm")
    assert result["expected_iterations"].to_dict() == {"some": 1200, "none": INF, "at once": 0}
    best_rate = stats.binomtest(0, 4).proportion_ci().high
    assert result["expected_iterations_low"]["none"] == pytest.approx(1000 * (1 / best_rate - 1))
    assert result["expected_iterations_high"]["none"] == INF
    result = expected_running_time(table, unit="evaluations", paired=False).set_index("algorithm")
    assert result["expected_evaluations"]["some"] == 24000


@pytest.mark.parametrize("graph", [0, 0.7])
@pytest.mark.parametrize("share", [0.05, 0.5, 0.98])
def test_coverage(simulated, graph, share):
    cut = stats.norm.ppf(share)
    table = simulated(3, 1000, replicates=12, trials=3, problems=1, graph=graph, cut=cut)
    truth = 1000 * (np.exp(0.5 - cut) * stats.norm.cdf(cut - 1) + 1 - share) / share
    result = expected_running_time(table, paired=False)
    low, high = result["expected_iterations_low"], result["expected_iterations_high"]
    assert ((low <= truth) & (truth <= high)).mean() > 0.93
    result, truth = ecdf(table, at=[500], paired=False), stats.norm.cdf(cut - np.log(2))
    assert (
        (result["proportion_low"] <= truth) & (truth <= result["proportion_high"])
    ).mean() > 0.93


def test_ecdf_by_hand(table_of):
    time = {"a": [10, INF, 20, 40, INF]}
    table = table_of(time, time=time, total_iterations=[10, 20, 20, 40, 50])
    result = ecdf(table, paired=False)
    assert result["iterations"].tolist() == [0, 10, 20, 40, 50]
    # Unsolved: 4/5, then 3/4 of that, then 1/2 of that.
    assert result["proportion"].tolist() == pytest.approx([0, 0.2, 0.4, 0.7, 0.7])
    assert result["proportion_low"][3] == pytest.approx(stats.binomtest(3, 5).proportion_ci().low)
    assert result["proportion_high"][3] == pytest.approx(stats.binomtest(4, 5).proportion_ci().high)
    assert np.isnan(ecdf(table, at=[51], paired=False)["proportion"][0])


def test_ecdf_equals_scipy(simulated):
    table = simulated(4, algorithms=3, cut=0.5)
    table["total_iterations"] = np.random.default_rng(0).integers(1, 1000, len(table))
    result = ecdf(table, paired=False)
    for name, rows in table.groupby("algorithm", observed=True):
        won = rows["success"].to_numpy(bool)
        data = stats.CensoredData(
            rows["iterations_to_criterion"][won], right=rows["total_iterations"][~won]
        )
        ours = result[result["algorithm"] == name]
        expected = stats.ecdf(data).cdf.evaluate(ours["iterations"])
        assert ours["proportion"].tolist() == pytest.approx(expected)
        assert ours["proportion"].between(ours["proportion_low"], ours["proportion_high"]).all()


def test_problems_without_a_criterion(simulated, table_of):
    table = simulated(5)
    table.loc[table["problem"] == "f0", "iterations_to_criterion"] = np.nan
    result = expected_running_time(table, by="problem", paired=False)
    assert result["expected_iterations"].isna().tolist() == [True, False, False]
    assert set(ecdf(table, by="problem", paired=False)["problem"]) == {"f1", "f2"}
    with pytest.raises(ValueError, match="criterion"):
        ecdf(table_of({"a": [1]}), paired=False)


@pytest.mark.parametrize("settings", [{"unit": "seconds"}, {"at": [-1]}, {"at": [np.nan]}])
def test_bad_settings(simulated, settings):
    with pytest.raises(ValueError, match=f"{next(iter(settings))} must"):
        ecdf(simulated(0), paired=False, **settings)


def test_a_stalled_trial_stays_a_failure(table_of):
    time = {"a": [INF, INF, INF, 500]}
    table = table_of(time, time=time, total_iterations=[9, 9, 9, 500])
    assert ecdf(table, at=[500], paired=False)["proportion"][0] == 1
    table["stop_reason"] = ["stalled"] * 3 + ["criterion"]
    assert ecdf(table, at=[500], paired=False)["proportion"][0] == 0.25
