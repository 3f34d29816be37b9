import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

SCENARIOS = Path(__file__).parents[2] / "scenarios"


@pytest.fixture
def scenario(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path)])
    yield lambda name: runpy.run_path(str(SCENARIOS / name))
    plt.close("all")


def test_the_demo_agrees_with_the_2002_paper_within_sampling_error(scenario, tmp_path, capsys):
    names = scenario("special_topologies.py")
    assert len(names["results"]) == 12 * 5 * 20
    table = names["table"].set_index(["graph", "include_self"])
    published = table.dropna(subset="paper_prop")
    # Both are proportions of 100 trials, so this is three standard errors of their difference.
    pooled = (published.proportion + published.paper_prop) / 2
    allowed = 3 * (2 * pooled * (1 - pooled) / 100) ** 0.5
    assert ((published.proportion - published.paper_prop).abs() < allowed).all()
    time = table.median_iterations.xs(True, level="include_self")
    assert time["gbest"] < time["ring"] < time["star"]
    assert names["model"].best_value == names["worst"]["best_value"]
    assert "von-neumann" in capsys.readouterr().out
    assert {path.name for path in tmp_path.glob("*.png")} == {"graphs.png", "convergence.png"}


def test_shortcuts_shorten_paths_and_speed_the_sphere(scenario, tmp_path):
    table = scenario("small_world.py")["results"].table.query("problem == 'sphere-30'")
    by_p = table.groupby("p")[["mean_path_length", "best_value"]].median()
    assert (by_p.loc[1] < by_p.loc[0]).all()
    assert (tmp_path / "report.html").exists()
