import os
import shutil
from pathlib import Path

import pytest

import socialswarm as ss

RUN = """
    import socialswarm as ss
    swarm, sphere = ss.Swarm(ss.topologies.ring(4)), ss.problems.sphere(1)
    numpy, compiled = (ss.run(swarm, sphere, 3, seed=1, engine=e) for e in ("numpy", "compiled"))
    assert numpy.best_value == compiled.best_value
    print(compiled.best_value, "reused" if ready else "compiled", ss.__file__)
"""
IS_READY = """
    import socialswarm as ss
    from socialswarm.bulk.compiled import is_ready
    from socialswarm.swarm.search_space import SearchSpace
    ready = is_ready(SearchSpace(ss.Swarm(ss.topologies.ring(4)), ss.problems.sphere(1)))
"""


@pytest.fixture
def copy(tmp_path):
    """An install of its own, which code run in `tmp_path` imports."""
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(Path(ss.__file__).parent, tmp_path / "socialswarm", ignore=ignore)


def test_importing_loads_nothing_heavy_and_touches_nothing(python, tmp_path):
    python("""
        import logging, os, sys, warnings
        import networkx, numpy
        def state():
            loggers = dict(logging.root.manager.loggerDict), list(logging.root.handlers)
            return loggers, list(warnings.filters), numpy.geterr(), dict(os.environ)
        before = state()
        import socialswarm
        assert state() == before
        heavy = {"mesa", "numba", "matplotlib", "pandas", "scipy", "statsmodels"}
        assert not heavy & set(sys.modules)
    """)
    assert not list(tmp_path.iterdir())


def test_every_public_name_exists():
    assert all(getattr(ss, name) is not None for name in ss.__all__)
    with pytest.raises(AttributeError, match="no attribute 'Swam'"):
        ss.Swam  # noqa: B018


def test_a_kernel_is_cached_between_processes_and_never_stale(python, copy):
    first, second = (python(IS_READY + RUN).split() for _ in range(2))
    assert first[1:] == ["compiled", str(copy / "__init__.py")]
    assert second[:2] == [first[0], "reused"]
    formulas = copy / "problems" / "continuous.py"
    formulas.write_text(formulas.read_text("utf-8").replace("return x * x, 0.0", "return x, 0.0"))
    changed = python(IS_READY + RUN).split()
    assert changed[1] == "compiled"
    assert changed[0] != first[0]


def test_a_kernel_is_not_cached_if_a_source_changed_after_the_import(python, copy):
    edit = """
    import socialswarm as ss
    with open("socialswarm/arithmetic.py", "a") as file:
        file.write("# edited")"""
    python(edit + IS_READY + RUN)
    assert not list(copy.rglob("*.nbc"))


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_it_compiles_where_it_cannot_write(python, copy, tmp_path, home_is_writable):
    (copy / "bulk" / "compiled" / "__pycache__").write_text("in the way, for root too")
    home = tmp_path / "home" if home_is_writable else Path(os.devnull)
    python(IS_READY + RUN, HOME=str(home), XDG_CACHE_HOME=str(home))
    assert bool(list(tmp_path.rglob("*.nbc"))) == home_is_writable


def test_a_damaged_cache_costs_only_a_compile(python, copy):
    first = python(IS_READY + RUN).split()[0]
    (file,) = copy.rglob("*kernel*.nbc")
    file.write_bytes(file.read_bytes()[:100])
    assert python(IS_READY + RUN).split()[0] == first
    assert not file.exists()
