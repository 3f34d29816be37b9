import numpy as np
import pandas as pd
import pytest
from scipy import stats

from socialswarm.statistics import intervals, standardize, summary
from socialswarm.statistics.groups import Groups

INF = np.inf


def ends(row, name):
    return [row[f"{name}_low"], row[f"{name}_high"]]


def coverage(result, name, truth):
    return ((result[f"{name}_low"] <= truth) & (truth <= result[f"{name}_high"])).mean()


@pytest.mark.parametrize("scale", [1, 1e-250, 1e300])
def test_scores_are_within_problem_and_negative_is_better(table_of, scale):
    values = {"a": np.array([1, 2, 3]) * scale}
    table = pd.concat(
        [
            table_of(values),
            table_of(values, problem="up", maximize=True),
            table_of({"a": [0.1] * 3}, problem="flat"),
            table_of({"a": [np.nan] * 3}, problem="void"),
        ]
    )
    assert standardize(table).tolist() == pytest.approx([-1, 0, 1, 1, 0, -1] + [0] * 6)


@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize("finite", [[1, 2, 9], [0, 0, 0]])
def test_no_value_is_strictly_worst(table_of, maximize, finite):
    table = table_of({"a": finite, "b": [np.nan] * 3}, maximize=maximize)
    scores = standardize(table)
    assert scores[3:].min() > scores[:3].max()
    result = summary(table, paired=False)
    assert result["no_value"].tolist() == [0, 3]
    assert result["median_best_value"][1] == (-INF if maximize else INF)


@pytest.mark.parametrize("successes", [0, 1, 7, 12, 19, 20])
def test_independent_trials_get_the_exact_intervals(table_of, successes):
    values = np.arange(1.0, 21)
    time = np.where(values <= successes, values, INF)
    row = summary(table_of({"a": values}, time={"a": time}), paired=False).iloc[0]
    assert (row["n"], row["proportion"]) == (20, successes / 20)
    assert ends(row, "proportion") == pytest.approx(stats.binomtest(successes, 20).proportion_ci())
    assert row["median_iterations"] == np.median(time)
    assert ends(row, "median_iterations") == [time[5], time[14]]  # the 6th and 15th of 20
    assert ends(row, "median_best_value") == [6, 15]


def test_five_trials_cannot_bound_a_median(table_of):
    values = {"a": [1, 2, 3, 4, 5]}
    row = summary(table_of(values, time=values), paired=False).iloc[0]
    assert ends(row, "median_iterations") == [0, INF]


def test_the_two_medians_of_time(table_of):
    zeros = {"a": [0] * 4}
    table = pd.concat(
        [
            table_of(zeros, time={"a": [10, 20, 30, 1]}),
            table_of(zeros, time={"a": [100, 200, INF, 0]}, problem="g")[:3],
            table_of(zeros, problem="no criterion"),
        ]
    )
    assert summary(table, paired=False)["median_iterations"][0] == 30
    result = summary(table, median_over="replicates", paired=False)
    assert result["median_iterations"][0] == 110  # of 55, 110 and inf; the fourth lacks g
    assert result["proportion"][0] == 6 / 7
    assert np.isnan(result["median_best_value"][0])
    evaluations = summary(table.assign(budget_unit="evaluations"), paired=False)
    assert evaluations["median_evaluations"][0] == 600


@pytest.mark.parametrize("median_over", ["runs", "replicates"])
def test_without_a_criterion_only_values_are_summarized(table_of, median_over):
    result = summary(table_of({"a": [1], "b": [2]}), median_over=median_over, paired=True)
    assert result.filter(regex="proportion|iterations").isna().all(axis=None)
    assert result["median_best_value"].tolist() == [1, 2]


def test_copies_of_a_trial_add_no_evidence(simulated):
    table = simulated(1, algorithms=1, problems=1).assign(family="x")
    once = summary(table, by="family", paired=True).filter(regex="replicates|proportion|median")
    copies = pd.concat([table.assign(algorithm=name) for name in "abcd"])
    pd.testing.assert_frame_equal(summary(copies, by="family", paired=True)[once.columns], once)
    assert summary(copies, by="family", paired=False)["replicates"][0] == 80


def test_blocks_follow_shared_trials_where_fixed_graphs_meet_a_family(simulated):
    table = simulated(1, replicates=5, trials=4).assign(everything=0)
    table["replicate"] = table["replicate"].where(table["algorithm"] == "a0", table["trial"])
    assert summary(table, by="everything", paired=True)["replicates"][0] == 5


def test_any_column_groups(table_of):
    table = table_of({"a": [1, 2], "b": [3, 4]}, n=[5, 5, None, None])
    result = summary(table, by=["n", "problem"], paired=False)
    assert result["n_factor"].tolist() == pytest.approx([5, np.nan], nan_ok=True)
    assert result["median_best_value"].tolist() == [1.5, 3.5]


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"by": "nope"}, "by must.*'nope'"), ({"by": []}, "by must"), ({"median_over": "x"}, "runs")],
)
def test_bad_settings(table_of, settings, message):
    with pytest.raises(ValueError, match=message):
        summary(table_of({"a": [1]}), paired=False, **settings)


@pytest.mark.parametrize("graph", [0, 0.5, 0.95])
@pytest.mark.parametrize("share", [0.03, 0.45, 0.55, 0.9, 0.99])
def test_coverage(simulated, graph, share):
    cut = stats.norm.ppf(share)
    table = simulated(2, 1000, replicates=12, trials=4, problems=1, graph=graph, cut=cut)
    result = summary(table.assign(best_value=table["latent"]), paired=False)
    floor = 0.93  # three standard errors below 0.95
    assert coverage(result, "proportion", share) > floor
    assert coverage(result, "median_iterations", 1000 * np.exp(-cut) if cut > 0 else INF) > floor
    assert coverage(result, "median_best_value", 0) > floor


def test_a_mean_of_best_values_gets_no_interval(simulated):
    assert summary(simulated(0), paired=True).filter(like="performance").shape[1] == 1


@pytest.mark.parametrize("share", [0.03, 0.5, 0.8, 0.99])
def test_problems_pooled_on_a_fixed_graph_are_all_evidence(simulated, share):
    table = simulated(4, 1000, problems=5, cut=stats.norm.ppf(share)).assign(graph_id="ring")
    result = summary(table, paired=False)
    assert coverage(result, "proportion", share) > 0.93
    exact = stats.binomtest(round(100 * share), 100).proportion_ci()
    width = (result["proportion_high"] - result["proportion_low"]).mean()
    assert width < 1.1 * (exact.high - exact.low)


def test_a_familys_graph_may_fail_on_every_problem_at_once(simulated):
    table = simulated(0, 1, problems=5, cut=9)
    table["graph_id"] = table["replicate"].astype(str)
    low = summary(table, paired=False)["proportion_low"][0]
    assert low == pytest.approx(stats.binomtest(20, 20).proportion_ci().low)


def test_the_interval_of_a_symmetric_mean_is_students(table_of):
    values = np.arange(1.0, 21)
    groups = Groups.of(table_of({"a": values}), "algorithm", paired=False)
    expected = [values.mean(), *stats.ttest_1samp(values, 0).confidence_interval()]
    assert np.ravel(intervals.mean(values, groups)).tolist() == pytest.approx(expected)
