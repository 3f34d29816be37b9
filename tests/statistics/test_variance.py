import numpy as np
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import AnovaRM, anova_lm

from socialswarm.statistics import anova


def with_factors(table):
    number = table["algorithm"].cat.codes
    return table.assign(k=number % 3, loop=number // 3)


def test_by_hand(table_of):
    row = anova(table_of({"a": [1, 2, 3], "b": [5, 6, 7]}), "algorithm", paired=False).iloc[0]
    # Sums of squares: 24 between, 4 within.
    assert row[["F", "df", "df_error", "partial_eta_squared"]].tolist() == pytest.approx(
        [24, 1, 4, 24 / 28]
    )


@pytest.mark.parametrize(("interactions", "sign"), [(True, "*"), (False, "+")])
def test_unbalanced_equals_statsmodels(simulated, interactions, sign):
    table = with_factors(simulated(1, 6, problems=1)).sample(frac=0.6, random_state=0)
    expected = anova_lm(ols(f"latent ~ C(k) {sign} C(loop)", table).fit(), typ=2)[:-1]
    text = "__import__('os') + `x` ~"
    table = table.rename(columns={"k": text})
    result = anova(table, [text, "loop"], on="latent", interactions=interactions, paired=False)
    assert result["effect"][0] == text
    np.testing.assert_allclose(result[["df", "F", "p_value"]], expected[["df", "F", "PR(>F)"]])


def test_blocks_equal_a_repeated_measures_anova(simulated):
    table = simulated(2, 4, block=0.5)
    factors = ["algorithm", "problem"]
    expected = AnovaRM(table, "latent", "replicate", factors).fit().anova_table
    result = anova(table, factors, on="latent", paired=True)
    np.testing.assert_allclose(result[["F", "df", "df_error"]], expected.iloc[:, :3])
    wide = table.pivot_table("latent", "replicate", "algorithm", observed=True)
    roots = np.linalg.eigvalsh(np.cov(wide.sub(wide.mean(axis=1), axis=0).T))
    assert result["epsilon"][0] == pytest.approx(roots.sum() ** 2 / (3 * (roots**2).sum()))


def test_a_graph_is_one_observation_whatever_ran_on_it(simulated):
    table = simulated(3, trials=3, graph=0.5)
    means = table.pivot_table("latent", "replicate", "algorithm", observed=True)
    expected = stats.ttest_ind(means["a0"], means["a1"]).pvalue
    for factors in (["algorithm"], ["algorithm", "problem"]):
        row = anova(table, factors, on="latent", paired=False).iloc[0]
        assert [row["df_error"], row["p_value"]] == pytest.approx([38, expected])


def test_infinite_times_need_ranks(table_of):
    time = {"a": [1, 2, 30], "b": [400, np.inf, np.inf]}
    table = table_of(time, time=time)
    with pytest.raises(ValueError, match="ranks=True"):
        anova(table, "algorithm", on="time", paired=False)
    result = anova(table, "algorithm", on="time", ranks=True, paired=False)
    assert result["F"][0] == pytest.approx(stats.f_oneway([1, 2, 3], [4, 5.5, 5.5]).statistic)


@pytest.mark.parametrize("paired", [False, True])
def test_what_cannot_be_tested_is_nan(simulated, paired):
    table = with_factors(simulated(4, 6))
    result = anova(table, ["algorithm", "k"], interactions=False, paired=paired)
    assert result["df"].tolist() == [3, 0]
    assert result["p_value"].isna().tolist() == [False, True]
    assert anova(table.assign(latent=0.1), "k", on="latent", paired=paired)["F"].isna().all()


def test_false_positives(simulated, design):
    p = []
    for seed in range(40):
        table = with_factors(simulated(seed, 6, **design)).sample(frac=0.9, random_state=0)
        table["latent"] *= 1 + table["problem"].cat.codes
        p += anova(table, ["k", "loop", "problem"], on="latent", paired="block" in design)[
            "p_value"
        ].tolist()
    assert 0.01 < np.mean(np.less(p, 0.05)) < 0.09  # 0.05, give or take three standard errors


@pytest.mark.parametrize(
    ("factors", "settings", "message"),
    [
        ("particles", {}, "two or more levels"),
        (["k", "k"], {}, "different columns"),
        ("k", {"interactions": "all"}, "interactions must"),
        (["algorithm", "replicate"], {}, "no replicates"),
        ("latent", {}, "at most 2,000 cells"),
    ],
)
def test_bad_designs(simulated, factors, settings, message):
    with pytest.raises(ValueError, match=message):
        anova(with_factors(simulated(0, 6, trials=6)), factors, paired=False, **settings)


def test_a_small_noisy_cell_gives_no_false_effect(table_of):
    rng = np.random.default_rng(0)
    tables = (table_of({"a": 5 * rng.normal(size=8), "b": rng.normal(size=80)}) for _ in range(200))
    p = [anova(table, "algorithm", paired=False)["p_value"][0] for table in tables]
    assert np.mean(np.less(p, 0.05)) < 0.1  # the ordinary F test gives about a half
