from pathlib import Path

import pandas as pd

SCRIPT = Path(__file__).parents[2] / "scenarios" / "information_flow.py"


def test_the_quick_run_finds_that_short_paths_spread_faster(python, tmp_path):
    python(f"""
        import runpy, sys
        sys.argv[1:] = ["--quick"]
        runpy.run_path({str(SCRIPT)!r})
    """)
    out = tmp_path / "out" / "information_flow"
    speed = pd.read_csv(out / "topologies.csv", index_col=0)["spread_speed"]
    assert len(speed) == 6 + 12
    assert speed["gbest"] > speed["von-neumann"] > speed["ring"]
    tests = pd.read_csv(out / "correlations.csv").set_index(["sample", "speed_against"])
    assert tests.loc[("all small worlds", "mean_path_length"), "spearman"] < -0.5
    assert tests.loc[("small worlds, k=2", "mean_path_length"), "n"] == 4 * 3
    assert (out / "information_flow.png").read_bytes().startswith(b"\x89PNG")
