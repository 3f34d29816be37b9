import runpy
import sys
from pathlib import Path

import pytest

import socialswarm as ss

SCENARIOS = Path(__file__).parents[2] / "scenarios"


def test_it_prints_each_row_of_the_header(tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(SCENARIOS)
    monkeypatch.setattr(sys, "argv", ["", "--quick", "--jobs", "1", "--out", str(tmp_path)])
    runpy.run_path(str(SCENARIOS / "standard_pso_2007.py"), run_name="__main__")
    assert capsys.readouterr().out.count("spso2007") == 4


def test_the_sphere_ends_where_the_header_says():
    sphere = ss.problems.sphere(30).replace(bounds=[(-100, 100)] * 30)
    study = ss.Study({"2007": ss.variants.spso2007(30)}, [sphere], 50, evaluations=6000, seed=1)
    values = study.run(engine="numpy", progress=False).table["best_value"]
    assert values.mean() == pytest.approx(0.69, abs=3 * values.sem())
