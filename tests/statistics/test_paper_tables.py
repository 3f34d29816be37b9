import numpy as np
import pandas as pd
import pytest
from scipy import stats

from socialswarm.statistics import friedman, paper_table

RISING = np.arange(1.0, 9)


@pytest.fixture
def table(table_of):
    values = {"ring": RISING, "a_b": RISING / 10, "star": RISING[::-1]}
    return pd.concat([table_of(values), table_of(values, problem="50%", maximize=True)])


def test_the_table_by_hand(table):
    frame = paper_table(table, baseline="ring", digits=2, paired=True).frame
    assert frame.T.to_dict("list") == {
        "f (value)": ["4.5e+00 ± 2.4e+00", "*4.5e-01 ± 2.4e-01 +", "4.5e+00 ± 2.4e+00 ="],
        "50% (value, maximized)": [
            "*4.5e+00 ± 2.4e+00",
            "4.5e-01 ± 2.4e-01 −",
            "*4.5e+00 ± 2.4e+00 =",
        ],
        "+ / = / −": ["", "1 / 0 / 1", "0 / 2 / 0"],
    }


def test_latex_by_hand(table):
    lines = paper_table(table, baseline="ring", digits=1, paired=True).to_latex().splitlines()
    assert r"problem & ring & a\_b & star \\" in lines
    assert (
        r"f (value) & 4e+00 $\pm$ 2e+00 & \textbf{5e-01 $\pm$ 2e-01 +} & 4e+00 $\pm$ 2e+00 = \\"
    ) in lines


@pytest.mark.parametrize(("paired", "test"), [(True, stats.wilcoxon), (False, stats.mannwhitneyu)])
def test_numbers_are_those_of_numpy_and_scipy(simulated, paired, test):
    table = simulated(1, 3, shift=[0, 0.8, -0.8])
    values = dict(list(table.groupby(["problem", "algorithm"], observed=True)["best_value"]))
    numbers = paper_table(table, baseline="a0", paired=paired).numbers
    for row in numbers[numbers["algorithm"] != "a0"].itertuples():
        own, base = (values[row.problem, name].to_numpy() for name in (row.algorithm, "a0"))
        assert [row.mean, row.std] == pytest.approx([own.mean(), own.std(ddof=1)])
        assert row.p_value == test(own, base).pvalue
        assert (row.verdict == "unclear") == (row.p_value >= 0.05)
    corrected = paper_table(table, baseline="a0", holm=True, paired=paired).numbers.dropna()
    assert (corrected["verdict"] == "unclear").equals(corrected["p_holm"] >= 0.05)


def test_errors_are_distances_from_a_known_optimum(table):
    table["optimum"] = np.where(table["maximize"], 10, np.nan)
    numbers = paper_table(table, paired=True).numbers.query("algorithm == 'ring'")
    assert numbers[["measure", "mean"]].values.tolist() == [["value", 4.5], ["error", 5.5]]
    assert paper_table(table, errors=False, paired=True).numbers["mean"][3] == 4.5


@pytest.mark.parametrize("scale", [1e-250, 1e300])
def test_extreme_values_keep_their_deviation_and_no_value_is_never_best(table_of, scale):
    paper = paper_table(table_of({"a": RISING * scale, "b": [0] * 7 + [np.nan]}), paired=True)
    assert paper.numbers["std"][0] / scale == pytest.approx(RISING.std(ddof=1))
    assert paper.numbers["best"].tolist() == [True, False]
    assert paper.frame["b"]["f"] == "no value"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"baseline": "z"}, "baseline must"),
        ({"by": "problem"}, "by names"),
        ({"test": "t"}, "test"),
    ],
)
def test_bad_settings(table, settings, message):
    with pytest.raises(ValueError, match=message):
        paper_table(table, paired=True, **settings)


def test_friedman_equals_scipy_and_the_published_critical_difference(table_of):
    values = np.random.default_rng(0).integers(0, 5, (14, 4))
    table = pd.concat(
        table_of(dict(zip("abcd", row[:, None], strict=True)), problem=k)
        for k, row in enumerate(values)
    )
    result = friedman(table, paired=True).sort_values("algorithm")
    assert result["mean_rank"].tolist() == pytest.approx(
        stats.rankdata(values, axis=1).mean(axis=0)
    )
    expected = stats.friedmanchisquare(*values.T)
    assert result[["statistic", "p_value"]].iloc[0].tolist() == pytest.approx(list(expected))
    assert result["critical_difference"][0] == pytest.approx(1.25, abs=0.005)  # Demšar's example
    with pytest.raises(ValueError, match="every group on every problem"):
        friedman(table[1:], paired=True)
    with pytest.raises(ValueError, match="two or more problems"):
        friedman(table[:4], paired=True)
