import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import networkx as nx
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import socialswarm as ss


def study(*more, trials=6, **options):
    problems = [ss.problems.sphere(3), ss.Problem(lambda x: abs(x).max(), [(-1, 2)] * 2), *more]
    graphs = {"ring": nx.cycle_graph(6), "gnp": ss.GraphFamily(nx.gnp_random_graph, n=6, p=0.5)}
    return ss.Study(graphs, problems, trials=trials, iterations=30, seed=1, **options)


def assert_same(a, b):
    pd.testing.assert_frame_equal(a.table, b.table, check_exact=True)
    pd.testing.assert_frame_equal(a.curves, b.curves, check_exact=True)


def test_jobs_change_nothing_and_carry_a_lambda():
    assert_same(study().run(jobs=2), study().run())
    built_in = ss.Study({"ring": nx.cycle_graph(6)}, [ss.problems.sphere(3)], 50, 30, seed=1)
    assert_same(built_in.run(jobs=-1, engine="compiled"), built_in.run(engine="numpy"))


def test_jobs_are_other_processes():
    flow = {"where": lambda trace: os.getpid()}
    assert os.getpid() not in set(study(flow=flow).run(jobs=2).table["where"])


def test_code_that_workers_would_see_otherwise_is_refused(python, tmp_path):
    (tmp_path / "mine.py").write_text(
        "CAPACITY, STEP, calls, log = 400, 2, [], []\n"
        "def f(x):\n"
        "    calls.append(1)\n"
        "    return -x[0] if x[0] < CAPACITY else 0\n"
        "def g(x, capacity): return -x[0] if x[0] < capacity else 0\n"
        "def rewire(now):\n"
        "    log.append(1)\n"
        "    if now.iteration == STEP: now.graph.remove_edge(0, 1)\n"
    )
    printed = python("""
        import functools, mine, socialswarm as ss
        def run(f, jobs=2):
            swarm = ss.Swarm(ss.topologies.ring(5), rewire=mine.rewire)
            study = ss.Study({"a": swarm}, {"p": ss.Problem(f, [(0, 600)])}, 3, 9, seed=1)
            try:
                return study.run(jobs=jobs).table.best_value.tolist()
            except ValueError as error:
                return error
        print(run(mine.f, 1) == run(mine.f))  # the lists have grown here, which is harmless
        mine.CAPACITY = 550
        print(run(mine.f))
        print(run(functools.partial(mine.g, capacity=550)) == run(mine.f, 1))
        mine.STEP = 5
        print(run(sum))
    """).splitlines()
    assert printed[0] == printed[2] == "True"
    assert "problem 'p' is not the same in a worker" in printed[1]
    assert "objective.CAPACITY (from 550 to 400)" in printed[1]
    assert "rewire.STEP (from 5 to 2)" in printed[3]


def test_an_objective_that_cannot_be_pickled_is_named():
    lock = threading.Lock()
    locked = ss.Problem(lambda x: lock.locked() + x @ x, [(0, 1)], name="locked")
    with pytest.raises(ValueError, match=r"problem 'locked' cannot be sent .* jobs=1"):
        study(locked).run(jobs=2)
    assert study(locked).run(jobs=1).failures.empty


def test_a_trial_that_crashes_its_worker_is_named():
    fatal = ss.Problem(lambda x: os._exit(1) if x[0] < 0.01 else x[0], [(0, 1)], name="fatal")
    with pytest.raises(RuntimeError, match=r"worker was lost .*'ring/fatal/0'.*jobs=1"):
        ss.Study({"ring": nx.cycle_graph(6)}, [fatal], 1, 200, seed=1).run(jobs=2)


def test_ioh_problems_use_all_cores_unless_a_logger_exists(python):
    printed = python("""
        import os, ioh, socialswarm as ss
        def run(problem, rule):
            swarms = {"a": ss.Swarm(ss.topologies.ring(5), rule)}
            flow = {"where": lambda trace: os.getpid()}
            study = ss.Study(swarms, [problem], 4, 9, seed=1, flow=flow)
            table = study.run(jobs=2, engine="numpy").table
            return os.getpid() in set(table["where"]), table.best_value.tolist()
        def logged(problem, rule):
            held = {"by": (ioh.logger.Store([ioh.logger.trigger.ALWAYS], []),)}
            problem.attach_logger(held["by"][0])
            found = run(problem, rule)
            problem.detach_logger()
            held.clear()
            return found
        bits = ioh.get_problem(3, 2, 16, ioh.ProblemClass.PBO)
        for problem, rule in (ioh.get_problem(8, 2, 5), ss.Constriction()), (bits, ss.Binary()):
            (here, values), (with_logger, same) = run(problem, rule), logged(problem, rule)
            print(here, with_logger, values == same)
        altered = ioh.get_problem(8, 2, 5)
        altered.enforce_bounds()
        print(run(altered, ss.Constriction())[0])
    """)
    assert printed.splitlines() == ["False True True", "False True True", "True"]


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
