import networkx as nx
import pytest


def test_the_quick_run_correlates_each_nodes_effect_with_its_predictors(quick_run):
    tables = quick_run("who_matters")
    nodes = tables["nodes-sphere-florentine-families"].set_index("particle")
    assert nodes["degree"].to_dict() == dict(nx.florentine_families_graph().degree)
    assert nodes["share"].idxmax() == "Medici"
    assert not nodes["rerun"].equals(nodes["effect"])
    fits = tables["pearson"].set_index(["problem", "network"]).loc["sphere", "Florentine families"]
    assert fits["degree"] == pytest.approx(nodes["effect"].corr(nodes["degree"]), abs=0.005)
