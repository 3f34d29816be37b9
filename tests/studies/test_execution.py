import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import networkx as nx
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import socialswarm as ss


def study(*more, trials=6):
    problems = [ss.problems.sphere(3), ss.Problem(lambda x: abs(x).max(), [(-1, 2)] * 2), *more]
    graphs = {"ring": nx.cycle_graph(6), "gnp": ss.GraphFamily(nx.gnp_random_graph, n=6, p=0.5)}
    return ss.Study(graphs, problems, trials=trials, iterations=30, seed=1)


def assert_same(a, b):
    pd.testing.assert_frame_equal(a.table, b.table, check_exact=True)
    pd.testing.assert_frame_equal(a.curves, b.curves, check_exact=True)


def test_jobs_change_nothing_and_carry_a_lambda():
    assert_same(study().run(jobs=2), study().run())
    built_in = ss.Study({"ring": nx.cycle_graph(6)}, [ss.problems.sphere(3)], 50, 30, seed=1)
    assert_same(built_in.run(jobs=-1, engine="compiled"), built_in.run(engine="numpy"))


def test_jobs_are_other_processes():
    where = ss.Problem(lambda x: os.getpid(), [(0, 1)])
    table = (
        ss.Study({"ring": nx.cycle_graph(3)}, [where], 4, 1)
        .run(jobs=2, check_objective=False)
        .table
    )
    assert os.getpid() not in set(table.best_value)


def test_an_objective_that_workers_would_see_otherwise_is_refused(python, tmp_path):
    (tmp_path / "mine.py").write_text("SHIFT = 0\ndef f(x): return x @ x + SHIFT")
    printed = python("""
        import mine, random, socialswarm as ss
        def run(f):
            problem = ss.Problem(f, [(0, 1)])
            return ss.Study({"a": ss.topologies.ring(3)}, [problem], 2, 1).run(jobs=2)
        print(len(run(mine.f)), len(run(lambda x: random.random())))
        mine.SHIFT = 100
        try:
            run(mine.f)
        except ValueError as error:
            print(error)
    """)
    assert printed.startswith("2 2\nthe objective of 'f' does something else in a worker")


@pytest.mark.parametrize(
    "pool",
    [ThreadPoolExecutor, lambda n: ProcessPoolExecutor(n, multiprocessing.get_context("spawn"))],
)
def test_the_standard_executors(pool):
    with pool(2) as executor:
        assert_same(study().run(executor=executor), study().run())


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning:distributed")
def test_a_dask_worker_killed_midway_changes_nothing(tmp_path):
    tombstone, parent = tmp_path / "killed", os.getpid()

    def deadly(x):
        if os.getpid() != parent and x[0] > 0.9 and not tombstone.exists():
            tombstone.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return x @ x

    design = study(ss.Problem(deadly, [(-1, 1)] * 2))
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, **options)
    with cluster, Client(cluster) as client:
        results = design.run(tmp_path / "out", executor=client.get_executor())
    assert tombstone.exists()
    assert_same(results, design.run())


@pytest.mark.parametrize(("engine", "jobs"), [("compiled", 1), ("compiled", 2), ("numpy", 2)])
def test_ctrl_c_ends_a_run_that_would_take_days(engine, jobs):
    code = f"""if True:
        import signal, socialswarm as ss
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def run(steps):
            study = ss.Study({{"ring": ss.topologies.ring(6)}}, [ss.problems.sphere(3)], 4, steps)
            study.run(engine={engine!r}, jobs={jobs})
        run(1)
        print(flush=True)
        run(10**12)
    """
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as process:
        try:
            process.stdout.readline()
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()
