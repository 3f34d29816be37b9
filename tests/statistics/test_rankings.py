import numpy as np
import pandas as pd
import pytest

from socialswarm.statistics import rank, summary

INF = np.inf


def test_mean_rank_by_hand(table_of):
    values = {"a": [1] * 6, "b": [2] * 6, "c": [3] * 6}
    table = table_of(values, time={"a": [1, 1, INF] * 2, "b": [9] * 6, "c": [5] * 6})
    result = rank(table, paired=False).set_index("algorithm")
    assert result["mean_rank"].to_dict() == {"a": 5 / 3, "b": 6.5 / 3, "c": 6.5 / 3}
    assert result["rank"].tolist() == [1, 2.5, 2.5]
    assert rank(table, on="time", paired=False)["algorithm"].tolist() == ["a", "c", "b"]
    result = rank(table, on="proportion", paired=False)
    assert result["algorithm"].tolist() == ["b", "c", "a"]
    assert result["rank_high"].tolist() == [3, 3, 3]  # six trials may all tie
    assert result["share_first"].sum() == pytest.approx(1)
    assert rank(table[table["trial"] < 5], paired=False)["rank_high"].isna().all()


@pytest.mark.parametrize("median_over", ["runs", "replicates"])
def test_measures_are_those_of_summary(simulated, median_over):
    table = simulated(1, 5, trials=2, cut=1.5).sample(frac=0.9, random_state=0)
    columns = ["algorithm", "performance", "proportion", "median_iterations"]
    result = rank(table, median_over=median_over, resamples=1, paired=True)[columns]
    expected = summary(table, median_over=median_over, paired=True)[columns]
    pd.testing.assert_frame_equal(result.sort_values("algorithm", ignore_index=True), expected)


def test_pairing_sharpens_and_the_seed_decides(table_of):
    base = np.arange(20.0)
    table = table_of({"a": base + 0.1, "b": base})
    result = rank(table, paired=True)
    assert result[["rank_low", "rank_high", "share_first"]].values.tolist() == [
        [1, 1, 1],
        [2, 2, 0],
    ]
    first, again, other = (rank(table, seed=seed, paired=False) for seed in (1, 1, 2))
    assert first["rank_high"].tolist() == [2, 2]
    assert first.equals(again)
    assert not first.equals(other)


def test_ranks_within_problems(table_of):
    values = {"a": [1e-90] * 2, "b": [1e-60] * 2, "c": [1, 1]}
    table = pd.concat([table_of(values), table_of(values, problem="g", maximize=True)])
    result = rank(table, by=["algorithm", "problem"], on="best_value", paired=False)
    assert "".join(result["algorithm"]) == "abccba"
    assert result["rank"].tolist() == [1, 2, 3] * 2


def test_one_replicate_gives_no_interval(simulated):
    result = rank(simulated(0, replicates=1, trials=9), resamples=10, paired=False)
    assert result[["rank_low", "rank_high", "share_first"]].isna().all(axis=None)


@pytest.mark.parametrize("spread", [0.01, 2])
def test_coverage(simulated, design, spread):
    table = simulated(2, 300, shift=np.linspace(-spread, spread, 300), cut=1, **design)
    result = rank(table, resamples=199, paired="block" in design)
    truth = result["algorithm"].cat.codes + 1
    assert truth.between(result["rank_low"], result["rank_high"]).mean() > 0.91  # 0.95 - 3 errors
    assert ((result["rank_high"] - result["rank_low"]).mean() < 150) == (spread == 2)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"on": "luck"}, "on must"),
        ({"on": "time"}, "criterion"),
        ({"resamples": 0}, "resamples must"),
        ({"resamples": 10**9}, "at most"),
        ({"seed": None}, "seed must"),
    ],
)
def test_bad_settings(table_of, settings, message):
    with pytest.raises(ValueError, match=message):
        rank(table_of({"a": [1], "b": [2]}), paired=False, **settings)
