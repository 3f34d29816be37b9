import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols
from statsmodels.multivariate.manova import MANOVA
from statsmodels.stats.anova import anova_lm

from socialswarm.statistics import anova_over_time, manova

FACTORS = ["algorithm", "P", "L"]


def curves_of(table, steps):
    return pd.DataFrame(np.cumsum(steps, axis=1), table["trial_id"]).rename(
        columns=lambda i: 1000 * i
    )


@pytest.fixture
def paper(simulated):
    """The design of Kennedy and Spears: 4 algorithms, 2 P, 2 L, 20 problems, 21 measurements."""
    table = simulated(1, 4, problems=4).assign(budget_unit="evaluations", maximize=True)
    table["P"], table["L"] = np.divmod(table["problem"].cat.codes, 2)
    steps = np.random.default_rng(1).random((320, 21)) + 0.2 * table[["L"]].to_numpy()
    return table, curves_of(table, steps)


def test_the_papers_degrees_of_freedom_and_statsmodels_values(paper):
    table, curves = paper
    result = manova(table, curves[::-1], FACTORS, paired=True).set_index("effect")
    assert result.loc["time", ["df", "df_error"]].tolist() == [20, 285]
    assert result.loc["time × algorithm", ["df", "df_error"]].tolist() == pytest.approx(
        [60, 851.12], abs=0.005
    )
    data = table.join(pd.DataFrame(np.diff(curves)).add_prefix("d"))
    formula = "+".join(f"d{i}" for i in range(20)) + "~ C(algorithm, Sum) * C(P, Sum) * C(L, Sum)"
    tests = MANOVA.from_formula(formula, data).mv_test().results
    assert len(tests) == len(result) == 8
    for name, test in tests.items():
        effect = " × ".join(["time", *(f for f in FACTORS if f"C({f}," in name)])
        ours = result.loc[effect, ["wilks_lambda", "df", "df_error", "F"]].tolist()
        assert ours == pytest.approx(test["stat"].iloc[0, :4].tolist())
    assert result["p_value"]["time × L"] == 0.001
    assert set(result["p_from"]) == {"sign flips"}


def test_f_over_time_equals_statsmodels(paper):
    table, curves = paper
    curves[20000] = 0.3
    result = anova_over_time(table, curves, FACTORS, resamples=9, paired=True)
    assert len(result) == 21 * 7
    fit = ols(
        "y ~ algorithm + P + L + algorithm * P * L", table.assign(y=curves[3000].values)
    ).fit()
    expected = anova_lm(fit, typ=2)["F"][:-1].rename(lambda name: name.replace(":", " × "))
    ours = result[result["evaluations"] == 3000].set_index("effect")["F"]
    assert ours.to_dict() == pytest.approx(expected.to_dict())
    assert result[result["evaluations"] == 20000][["F", "p_value"]].isna().all(axis=None)


def test_differences_without_variance_are_left_out(paper):
    table, curves = paper
    curves[3000] = 2 * curves[2000] - curves[1000]  # repeats the difference before it
    curves.loc[:, 4000:] = curves[[3000] * 17].to_numpy()
    result = manova(table, curves, "algorithm", paired=False)
    assert result["differences"].tolist() == [2, 2]
    assert set(result["p_from"]) == {"F"}
    early = manova(table, curves, "algorithm", checkpoints=[0, 1000, 2000], paired=False)
    pd.testing.assert_frame_equal(result, early)
    with pytest.raises(ValueError, match="do not vary"):
        manova(table, curves, "algorithm", checkpoints=[5000, 6000], paired=False)


def test_identical_algorithms_and_one_difference(simulated):
    table = simulated(0, block=1, problems=1)
    curves = curves_of(table, table[["latent", "latent"]].to_numpy())
    row = manova(table, curves, "algorithm", paired=True).iloc[1]
    assert row[["wilks_lambda", "F", "p_value"]].tolist() == [1, 0, 1]


def test_false_positives(simulated, design):
    p = []
    for seed in range(0, 150, 3):
        tables = [simulated(seed + i, 3, **design) for i in range(3)]
        curves = curves_of(tables[0], np.column_stack([t["latent"] for t in tables]))
        settings = {"resamples": 99, "seed": seed, "paired": "block" in design}
        p += manova(tables[0], curves, ["algorithm", "problem"], **settings)["p_value"].tolist()
    assert np.mean(np.less_equal(p, 0.05)) < 0.096  # 0.05 and three standard errors
    assert 0.43 < np.mean(p) < 0.57


def test_bad_curves(paper):
    table, curves = paper
    with pytest.raises(ValueError, match="fewer checkpoints"):
        manova(table[table["trial"] < 3], curves, "algorithm", paired=False)
    with pytest.raises(ValueError, match="checkpoints must"):
        manova(table, curves, "algorithm", checkpoints=[7], paired=False)
    with pytest.raises(ValueError, match="two or more checkpoints"):
        manova(table, curves, "algorithm", checkpoints=[0], paired=False)
    with pytest.raises(ValueError, match="such as '0'"):
        manova(table, curves[1:], "algorithm", paired=False)


def test_a_small_group_that_varies_more_gives_no_false_effects(table_of):
    table = table_of({"wild": np.zeros(10), "tame": np.zeros(40)})
    rng, spread = np.random.default_rng(0), np.repeat([5, 1], [10, 40])[:, None]
    shapes, times = [], []
    for _ in range(60):
        given = table, curves_of(table, spread * rng.normal(size=(50, 5))), "algorithm"
        shapes.append(manova(*given, resamples=199, paired=False).p_value[1])
        times.append(anova_over_time(*given, resamples=199, paired=False).p_value[0])
    assert np.mean(np.less(shapes, 0.05)) < 0.15  # F alone finds one in most of these studies
    assert np.mean(np.less(times, 0.05)) < 0.15
