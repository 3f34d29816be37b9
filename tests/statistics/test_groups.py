import numpy as np
import pandas as pd
import pytest

from socialswarm import statistics


@pytest.mark.parametrize("name", ["compare", "rank", "anova", "manova", "anova_over_time"])
def test_unequal_swarms_are_not_compared_at_equal_iterations(simulated, name):
    table = simulated(0, 4, replicates=5)
    number = table["algorithm"].cat.codes
    table = table.assign(particles=20 + 20 * (number % 2), graph=number // 2)
    curves = pd.DataFrame(np.random.default_rng(0).random((len(table), 3)), table["trial_id"])

    def call(table, column, **settings):
        if name in ("compare", "rank"):
            return getattr(statistics, name)(table, by=column, paired=False, **settings)
        data = [table] if name == "anova" else [table, curves]
        return getattr(statistics, name)(*data, column, paired=False, **settings)

    with pytest.raises(ValueError, match=r"20 to 40.*evaluations=.*allow_unequal_sizes"):
        call(table, "algorithm")
    assert len(call(table, "algorithm", allow_unequal_sizes=True))
    assert len(call(table.assign(budget_unit="evaluations"), "algorithm"))
    assert len(call(table, "graph"))  # each graph has both sizes


def test_an_empty_table_is_refused(simulated):
    with pytest.raises(ValueError, match="no trials"):
        statistics.summary(simulated(0)[:0], paired=False)


def test_a_familys_graph_is_one_unit_under_all_settings_but_a_fixed_graph_is_not(simulated):
    def replicates(graph_id):
        table = simulated(0).assign(graph_id=graph_id)
        return statistics.summary(table, by="particles", paired=False)["replicates"][0]

    assert replicates(lambda table: table["replicate"].astype(str)) == 20
    assert replicates("ring") == replicates(None) == 40
