"""The calls that Mesa's users make."""

import matplotlib.pyplot as plt
import mesa
import networkx as nx
import pandas as pd
import pytest

import socialswarm as ss

SWARM, SPHERE = ss.Swarm(nx.cycle_graph(5)), ss.problems.sphere(2)


def batch_run(max_steps, **parameters):
    given = {"swarm": [SWARM], "problem": [SPHERE]} | parameters
    options = {"max_steps": max_steps, "data_collection_period": 1, "display_progress": False}
    return pd.DataFrame(mesa.batch_run(ss.SwarmModel, given, **options))


@pytest.mark.parametrize(("budget", "steps"), [(None, 6), (25, 4)])
def test_batch_run_keeps_the_seeds_the_swarms_best_and_the_last_step(budget, steps):
    table = batch_run(6, seed=[3, 4], evaluations=[budget])
    for seed, rows in table.groupby("seed"):
        curve = ss.run(SWARM, SPHERE, steps, seed=seed).curve.tolist()
        assert rows.groupby("Step").best_value.max().tolist() == curve
        assert rows.groupby("Step").personal_best.min().tolist() == curve
    assert len(table) == 2 * 5 * (steps + 1)


def test_rng_is_the_seed():
    assert (
        ss.SwarmModel(SWARM, SPHERE, rng=5).seed == ss.SwarmModel(SWARM, SPHERE, seed=5).seed == 5
    )
    with pytest.raises(TypeError, match="seed or rng"):
        ss.SwarmModel(SWARM, SPHERE, rng=5, seed=6)
    with pytest.raises(TypeError, match="'sede'"):
        ss.SwarmModel(SWARM, SPHERE, sede=5)


def test_neighborhoods_follow_the_edges():
    model = ss.SwarmModel(ss.Swarm(nx.path_graph(4)), SPHERE, seed=1)

    def near(**options):
        return [a.label for a in model.particle(0).cell.get_neighborhood(2, **options).agents]

    assert (near(), near(include_center=True)) == ([1, 2], [0, 1, 2])
    model.remove_edge(1, 2)
    assert near() == [1]


@pytest.mark.filterwarnings("ignore:draw_space.. is deprecated")
@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.cycle_graph(5, nx.DiGraph)])
def test_mesa_can_draw_the_grid(graph):
    pytest.importorskip("solara")  # for mesa.visualization; `.ci/installs newest` has it
    from mesa.visualization import mpl_space_drawing as drawing
    from mesa.visualization.components import AgentPortrayalStyle

    model = ss.SwarmModel(ss.Swarm(graph), SPHERE, seed=1)
    ax = drawing.draw_space(model.grid, lambda agent: AgentPortrayalStyle(color="red"))
    assert sum(len(dots.get_offsets()) for dots in ax.collections if dots.get_zorder()) == len(
        graph
    )
    plt.close("all")
