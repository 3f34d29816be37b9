import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

SCENARIOS = Path(__file__).parents[2] / "scenarios"


@pytest.fixture
def scenario(monkeypatch):
    """Import a module of the scenarios."""
    monkeypatch.syspath_prepend(SCENARIOS)
    return import_module


@pytest.fixture
def quick_run(tmp_path):
    """Run a scenario at its small size, and give its exported tables by name."""

    def run(name):
        script = SCENARIOS / f"{name}.py"
        options = ["--quick", "--jobs", "1", "--out", tmp_path]
        done = subprocess.run(
            [sys.executable, "-W", "error", script, *options], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        assert "data:image/png" in (tmp_path / "quick" / "report.html").read_text("utf-8")
        return {path.stem: pd.read_csv(path) for path in tmp_path.glob("quick/exports/*.csv")}

    return run
