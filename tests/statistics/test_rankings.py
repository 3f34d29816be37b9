import numpy as np
import pandas as pd
import pytest

from socialswarm.statistics import compare, rank, summary

INF = np.inf


def test_mean_rank_by_hand(table_of):
    values = {"a": [1] * 6, "b": [2] * 6, "c": [3] * 6}
    table = table_of(values, time={"a": [1, 1, INF] * 2, "b": [9] * 6, "c": [5] * 6})
    result = rank(table, on="mean_rank", paired=False).set_index("algorithm")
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
    result = rank(table, on="mean_rank", median_over=median_over, resamples=1, paired=True)[columns]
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


@pytest.mark.parametrize(("on", "size"), [("wins", 100), ("mean_rank", 300)])
@pytest.mark.parametrize("spread", [0.01, 2])
def test_coverage(simulated, design, spread, on, size):
    shift = np.linspace(-spread, spread, size)
    table = simulated(2, size, problems=5, shift=shift, cut=1, **design)
    result = rank(table, on=on, resamples=199, paired="block" in design)
    truth = result["algorithm"].cat.codes + 1
    assert truth.between(result["rank_low"], result["rank_high"]).mean() > 0.91  # 0.95 - 3 errors
    assert ((result["rank_high"] - result["rank_low"]).mean() < size / 2) == (spread == 2)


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


def test_wins_by_hand(table_of):
    result = rank(table_of({"a": [1, 2, 6], "b": [3, 4, 5], "c": [5, 7, 8]}), paired=False)
    assert result["wins"].tolist() == [2, 1, 0]
    beats = np.array([[6 + 8], [3 + 8.5], [1 + 0.5]]).ravel() / 18  # of nine pairs with each rival
    assert result["effect"].tolist() == pytest.approx(beats)


def test_groups_that_beat_each_other_in_a_circle_share_a_rank(table_of):
    dice = {"a": [2, 4, 9], "b": [1, 6, 8], "c": [3, 5, 7]}
    assert rank(table_of(dice), paired=False)["rank"].tolist() == [2, 2, 2]


@pytest.mark.parametrize("control", [1e9, 0.9, 3])
def test_a_control_does_not_reorder_the_others(table_of, control):
    # Controls at 0.9 give the erratic group the better mean percentile.
    values = {"steady": [1.0] * 20, "erratic": [0.5] * 8 + [2.0] * 12}
    controls = {f"control {k}": [control] * 20 for k in range(4)}
    for table in (table_of(values), table_of(values | controls)):
        ranks = rank(table, paired=True).set_index("algorithm")["rank"]
        assert ranks["steady"] < ranks["erratic"]


def test_tiny_values_are_told_apart_beside_a_huge_control(table_of):
    noise = np.arange(1, 21)
    table = table_of({"gbest": 1e-40 * noise, "ring": 1e-18 * noise, "empty": 1e4 * noise})
    result = rank(table, paired=True)
    assert result["algorithm"].tolist() == ["gbest", "ring", "empty"]
    assert result["rank_low"].tolist() == result["rank_high"].tolist() == [1, 2, 3]


def test_effects_are_those_of_compare(simulated, design):
    table = simulated(5, shift=[0, 0.3], **design).sample(frac=0.9, random_state=0)
    options = {"paired": "block" in design}
    effect = rank(table, **options).set_index("algorithm")["effect"]["a0"]
    assert effect == pytest.approx(compare(table, **options)["effect"][0])


def test_share_first_is_that_of_a_plain_bootstrap(table_of):
    rng = np.random.default_rng(3)
    a, b = rng.normal(size=(2, 60))
    picks = rng.integers(60, size=(4000, 60))
    first = ((a[picks][:, :, None] < b[picks][:, None]).mean(axis=(1, 2)) > 0.5).mean()
    result = rank(table_of({"a": a, "b": b}), resamples=4000, paired=True).set_index("algorithm")
    assert result["share_first"]["a"] == pytest.approx(first, abs=0.03)


@pytest.mark.parametrize("on", ["performance", "mean_rank"])
def test_a_rank_by_means_has_an_interval_only_over_many_problems(simulated, on):
    for problems in (1, 5):
        result = rank(simulated(0, problems=problems), on=on, resamples=20, paired=True)
        assert result["rank_low"].isna().all() == (problems == 1)
