import numpy as np
import pandas as pd
import pytest

from socialswarm.studies import bootstrap


def mean(table):
    return {"mean": table["x"].to_numpy().mean()}


def test_the_interval_of_a_mean_is_the_normal_one():
    x = np.random.default_rng(1).normal(size=400)
    value, low, high = bootstrap(pd.DataFrame({"x": x}), mean, resamples=2000).loc["mean"]
    assert value == x.mean()
    assert [value - low, high - value] == pytest.approx([1.96 * x.std() / 20] * 2, rel=0.1)


def test_copies_of_a_unit_are_no_more_evidence():
    table = pd.DataFrame({"x": np.random.default_rng(1).normal(size=30), "graph": range(30)})
    copies = pd.concat([table] * 9)
    once = bootstrap(table, mean, resamples=200)
    pd.testing.assert_frame_equal(bootstrap(copies, mean, unit="graph", resamples=200), once)
    assert bootstrap(copies, mean, resamples=200).loc["mean", "value_high"] < once.iloc[0, 2]


def test_arrays_give_the_same():
    table = pd.DataFrame({"x": np.random.default_rng(1).normal(size=30)})
    quick = bootstrap(table, lambda t: {"mean": t["x"].mean()}, resamples=50, arrays=True)
    pd.testing.assert_frame_equal(quick, bootstrap(table, mean, resamples=50))


def test_strata_keep_their_sizes():
    table = pd.DataFrame({"x": [0, 1, 0, 1, 1, 0, 0, 0]})
    assert bootstrap(table, mean, strata="x", resamples=50).loc["mean"].tolist() == [3 / 8] * 3


def test_what_is_often_undefined_has_no_bounds():
    def largest(table):
        return {"nine": 9} if table["x"].max() == 9 else {}

    found = bootstrap(pd.DataFrame({"x": range(10)}), largest, resamples=100)
    assert found.loc["nine"].tolist() == [9, -np.inf, np.inf]


def test_one_unit_gives_no_interval():
    found = bootstrap(pd.DataFrame({"x": [1, 2], "graph": "a"}), mean, unit="graph", resamples=5)
    assert found.loc["mean"].isna().tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unit": "graf"}, "unit must be one of"),
        ({"unit": "graph", "strata": "x"}, "spans several"),
        ({"resamples": 0}, "resamples must be"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(ValueError, match=message):
        bootstrap(pd.DataFrame({"x": [1, 2], "graph": "a"}), mean, **options)


def test_coverage_with_few_units():
    samples = pd.DataFrame(np.random.default_rng(2).normal(size=(8, 1000)))
    found = bootstrap(samples, lambda table: table.mean(), resamples=300)
    assert ((found["value_low"] < 0) & (found["value_high"] > 0)).mean() > 0.92
    assert bootstrap(samples[:5], lambda t: t.mean(), resamples=5)["value_low"].isna().all()
