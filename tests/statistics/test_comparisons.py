import numpy as np
import pandas as pd
import pytest
from scipy import stats

from socialswarm.statistics import compare

INF = np.inf


def test_rank_sum_by_hand(table_of):
    table = table_of({"a": [1, 2, 3, 5], "b": [4, 6, 7, 8]})
    row = compare(table, paired=False).iloc[0]
    assert (row["test"], row["effect"], row["better"]) == (
        "rank-sum on pooled ranks",
        15 / 16,
        None,
    )
    assert row["p_value"] == pytest.approx(4 / 70)  # of 70 splits, 4 are as uneven
    assert compare(table.assign(maximize=True), paired=False)["effect"][0] == 1 / 16


def test_signed_rank_and_holm_by_hand(table_of):
    base = 10.0 * np.arange(7)
    result = compare(table_of({"a": base, "b": base + 1, "c": base}), paired=True)
    assert result["p_value"].tolist() == [2 / 128, 1, 2 / 128]
    assert result["p_holm"].tolist() == [6 / 128, 1, 6 / 128]
    assert result["better"].tolist() == ["a", None, "c"]
    assert result["effect"].tolist() == pytest.approx([28 / 49, 0.5, 21 / 49])


@pytest.mark.parametrize(("n", "method"), [(9, stats.PermutationMethod()), (150, "auto")])
def test_equals_scipy_on_ties(table_of, n, method):
    a, b = np.random.default_rng(1).integers(0, 6, (2, n))
    table = table_of({"a": a, "b": b})
    ranks = stats.rankdata([a, b]).reshape(2, n)
    expected = stats.wilcoxon(ranks[0] - ranks[1], method=method).pvalue
    assert compare(table, paired=True)["p_value"][0] == pytest.approx(expected)
    expected = stats.mannwhitneyu(a, b).pvalue
    assert compare(table, paired=False)["p_value"][0] == pytest.approx(expected)


@pytest.mark.parametrize("paired", [False, True])
def test_tiny_values_count_and_no_value_is_worst(table_of, paired):
    table = table_of({"a": [1e-90] * 9, "b": [1e-60] * 9, "c": [1e9] * 9, "d": [np.nan] * 9})
    result = compare(table, paired=paired)
    assert result["better"].tolist() == result["first"].tolist()
    assert compare(table.assign(best_value=0), paired=paired)["p_value"].eq(1).all()


def test_other_measures_and_a_baseline(table_of):
    time = {"a": [INF] * 8, "b": [5] * 8, "c": [9] * 8}
    table = table_of(time, time=time)

    def better(**settings):
        return compare(table, baseline="b", paired=True, **settings)["better"].tolist()

    assert better(on="time") == ["b", "b"]
    assert better(on="success") == ["b", None]
    assert better(on="total_iterations", higher_is_better=True) == ["a", "c"]


def test_problems_split_the_comparisons(simulated):
    table = simulated(2, shift=[0, 3], problems=2).assign(order="x")
    table["side"] = table["algorithm"] == "a0"
    result = compare(table, by=["algorithm", "problem", "side"], baseline=("a0", True), paired=True)
    assert result["problem"].tolist() == ["f0", "f1"]
    assert result["better"].tolist() == [("a0", True)] * 2


def test_incomplete_pairs_are_matched_by_problem(table_of):
    values = {"a": np.arange(9), "b": np.arange(9)}
    table = pd.concat([table_of(values), table_of(values, problem="g")[3:]])
    row = compare(table[1:], paired=True).iloc[0]
    assert (row["replicates"], row["p_value"]) == (8, 1)


def disjoint_pairs(table):
    """Make each two algorithms a contest of their own, on problems of their own."""
    number = table["algorithm"].cat.codes.astype(int)
    problem = number // 2 * 10 + table["problem"].cat.codes
    return table.assign(contest=number // 2, side=number % 2, problem=problem)


def test_false_positives_and_power(simulated, design):
    def rate(pairs, shift):
        table = disjoint_pairs(simulated(3, 2 * pairs, shift=[0, shift] * pairs, **design))
        table = table.sample(frac=0.97, random_state=0)
        result = compare(table, by=["contest", "side"], paired="block" in design)
        return (result["p_value"] < 0.05).mean()

    assert 0.015 < rate(500, 0) < 0.08  # 0.05, give or take three standard errors
    assert rate(40, 1.2) > 0.8


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"baseline": "z"}, "baseline must.*'z'"),
        ({"test": "t"}, "test must"),
        ({"test": "signed-rank"}, "needs a paired study"),
        ({"on": "nope"}, "on must"),
        ({"on": "problem"}, "must hold numbers"),
        ({"on": "time"}, "criterion"),
        ({"by": "problem"}, "two or more groups"),
        ({"higher_is_better": True}, "each problem says"),
    ],
)
def test_bad_settings(table_of, settings, message):
    with pytest.raises(ValueError, match=message):
        compare(table_of({"a": [1], "b": [2]}), paired=False, **settings)


def test_too_many_pairs_are_refused(simulated):
    with pytest.raises(ValueError, match="at most 20,000 pairs"):
        compare(simulated(0, 300, replicates=2), paired=False)


@pytest.mark.parametrize("n", [5, 12, 20, 60])
@pytest.mark.parametrize("ties", [False, True])
def test_raw_tests_equal_scipy_on_the_raw_values(table_of, n, ties):
    a, b = np.exp(4 * np.random.default_rng(n).normal(size=(2, n)) + [[0], [3]])
    a, b = (np.floor(np.log(x) / 3) if ties else x for x in (a, b))
    table = table_of({"a": a, "b": b})
    for test, scipys in [("signed-rank", stats.wilcoxon), ("rank-sum", stats.mannwhitneyu)]:
        row = compare(table, test=test, paired=True).iloc[0]
        assert (row["test"], row["p_value"]) == (test, scipys(a, b).pvalue)
    assert compare(table, paired=True)["test"][0] == "signed-rank on pooled ranks"


@pytest.mark.parametrize("test", ["signed-rank", "rank-sum"])
def test_raw_tests_take_no_value_as_worst_and_one_problem_at_a_time(table_of, simulated, test):
    table = table_of({"a": [*range(12), np.nan], "b": [np.nan] * 13, "c": [np.nan] * 13})
    result = compare(table, test=test, paired=True)
    assert result["better"].tolist() == ["a", "a", None]
    assert result["p_value"][2] == 1
    with pytest.raises(ValueError, match="add 'problem' to by="):
        compare(simulated(0), test=test, paired=True)
    assert len(compare(simulated(0), by=["algorithm", "problem"], test=test, paired=True)) == 3
