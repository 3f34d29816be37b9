import numpy as np
import pandas as pd
import pytest

from socialswarm.studies import Predictor, cross_validate, noise_ceiling


def sample(seed, rows=1500):
    """Two noisy measurements of a curve in a and a product of a and b; c is irrelevant."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(-1, 1, (rows, 3)), columns=["a", "b", "c"])
    table["truth"] = np.sin(3 * table["a"]) + 2 * table["a"] * table["b"]
    table[["y", "again"]] = table[["truth"]].to_numpy() + rng.normal(size=(rows, 2))
    return table


def r_squared(predicted, observed):
    return 1 - np.mean((observed - predicted) ** 2) / np.var(observed)


def test_a_model_nears_the_truth_and_the_truth_meets_the_ceiling():
    new = sample(2)
    predicted = Predictor(sample(1), ["a", "b", "c"], "y").predict(new)
    assert r_squared(predicted, new["truth"]) > 0.95
    repeats = new[["y", "again"]]
    best = r_squared(new["truth"], repeats.mean(axis=1))
    assert noise_ceiling(repeats) == pytest.approx(best, abs=0.04)


def test_only_the_order_of_a_feature_counts():
    table = sample(1, 200)
    stretched = table.assign(a=np.exp(9 * table["a"]))
    stretched.loc[table["a"].idxmax(), "a"] = np.inf
    first, second = (Predictor(t, "a", "y").predict(t) for t in (table, stretched))
    pd.testing.assert_series_equal(first, second)


def test_missing_and_constant_features_do_no_harm():
    table = sample(1, 200).assign(none=np.nan, same=1)
    alone = Predictor(table, "a", "y").predict(table)
    with_them = Predictor(table, ["a", "none", "same"], "y").predict(table)
    assert np.allclose(alone, with_them)


@pytest.mark.parametrize("folds", [4, "family"])
def test_a_row_has_no_say_in_its_own_prediction(folds):
    table = sample(1, 80).assign(family=np.arange(80) % 5)
    changed = table.assign(y=table["y"].mask(table.index == 0, 1000))
    before, after = (cross_validate(t, ["a", "b"], "y", folds=folds) for t in (table, changed))
    untouched = before == after
    assert untouched[0] and untouched.sum() == (20 if folds == 4 else 16)
    assert folds == 4 or untouched.equals(table["family"] == 0)


def test_noise_cannot_be_predicted():
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(300, 11))).add_prefix("x")
    predicted = cross_validate(table, table.columns[1:], "x0")
    assert -0.05 < r_squared(predicted, table["x0"]) < 0.02


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: Predictor(t, ["a", "y"], "y"), "must not include the target"),
        (lambda t: Predictor(t, ["z"], "y"), "a feature must be one of"),
        (lambda t: Predictor(t, [], "y"), "number of features"),
        (lambda t: Predictor(t.assign(a="text"), ["a"], "y"), "must hold numbers"),
        (lambda t: Predictor(t.assign(y=np.inf), ["a"], "y"), "must be finite"),
        (lambda t: cross_validate(t, "a", "y", folds=1), "folds must be"),
        (lambda t: cross_validate(t.assign(f=1), "a", "y", folds="f"), "values of 'f'"),
        (lambda t: noise_ceiling(t[["y"]]), "2 or more"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call(sample(1, 10))
