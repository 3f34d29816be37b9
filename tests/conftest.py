import os
import subprocess
import sys
import textwrap

import pytest
from hypothesis import HealthCheck, settings

os.environ["MPLBACKEND"] = "agg"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(params=["agents", "numpy", "compiled"])
def engine(request):
    return request.param


@pytest.fixture
def python(tmp_path):
    """Run code in a new process, in an empty folder, and give what it prints."""

    def run(code, **environment):
        done = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(code)],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
