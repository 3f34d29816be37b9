import json
import pickle

import ioh
import networkx as nx
import numpy as np
import pytest
from scipy.optimize import Bounds, OptimizeResult

import socialswarm as ss

BOX = [(-5, 5)] * 3


def bowl(x, center=1.0):
    return ((x - center) ** 2).sum(axis=-1)


def test_it_finds_a_minimum_the_same_per_point_and_vectorized():
    found, quick = (
        ss.minimize(bowl, BOX, iterations=200, seed=1, vectorized=v) for v in (False, True)
    )
    assert isinstance(found, OptimizeResult)
    assert found.success
    np.testing.assert_allclose(found.x, 1, atol=1e-4)
    assert (found.fun, found.nit, found.nfev) == (quick.fun, 200, quick.nfev)
    assert found.fun == bowl(found.x)


def test_bounds_args_and_x0_as_in_scipy():
    found = ss.minimize(bowl, Bounds(-5, 5), args=(2.0,), x0=[2, 2], iterations=1, seed=1)
    assert (found.x.tolist(), found.fun) == ([2, 2], 0)


def test_callbacks_as_in_scipy():
    seen = []
    found = ss.minimize(bowl, BOX, iterations=5, seed=1, callback=seen.append)
    assert [bowl(x) for x in seen] == found.curve[1:].tolist()

    def impatient(intermediate_result):
        if intermediate_result.fun < 0.1:
            raise StopIteration

    found = ss.minimize(bowl, BOX, seed=1, callback=impatient)
    assert found.curve[-1] < 0.1 <= found.curve[-2]
    assert (found.success, found.stop_reason) == (False, "callback")
    assert ss.minimize(bowl, BOX, seed=1, callback=lambda x: True).nit == 1


def test_no_claim_of_success_without_a_finite_value_or_after_diverging():
    found = ss.minimize(lambda x: np.nan, BOX, iterations=3)
    assert not found.success
    assert "never gave a finite value" in found.message
    wild = ss.Swarm(nx.cycle_graph(5), ss.Inertia(w=3), boundary="wrap")
    assert not ss.minimize(bowl, BOX, iterations=100, swarm=wild, seed=1).success


@pytest.mark.parametrize("order", ["synchronous", "shuffled"])
def test_ask_and_tell_is_the_same_trial_as_run_even_when_pickled(order):
    swarm = ss.Swarm(nx.cycle_graph(6), order=order, boundary="skip", rewire=ss.AdaptiveRandom())
    result = ss.run(swarm, ss.Problem(bowl, BOX), 25, seed=1, trace=True)
    search = ss.AskTell(swarm, BOX, seed=1)
    while search.evaluations < result.evaluations:
        points = search.ask()
        search = pickle.loads(pickle.dumps(search))
        assert np.array_equal(search.ask(), points)
        search.tell([bowl(x) for x in points])
    assert search.best_value == result.best_value
    assert np.array_equal(search.best_position, result.best_position)
    assert np.array_equal(search.trace.informants[:24], result.trace.informants[:24])


def test_a_wrong_tell_loses_nothing():
    search = ss.AskTell(ss.Swarm(nx.cycle_graph(4)), BOX, seed=1)
    with pytest.raises(RuntimeError, match="call ask"):
        search.tell([1])
    points = search.ask()
    with pytest.raises(ValueError, match=r"shape \(4,\)"):
        search.tell([1, 2])
    search.tell([3, np.nan, 1, 2])
    assert (search.best_value, search.non_finite) == (1, 1)
    assert np.array_equal(search.best_position, points[2])


@pytest.mark.parametrize("engine", ["agents", "numpy"])
def test_an_ioh_problem_is_reset_and_its_budget_is_exact(engine):
    problem = ioh.get_problem(1, 1, 5)
    for _ in range(2):
        found = ss.minimize(problem, evaluations=1234, seed=1, engine=engine)
        assert problem.state.evaluations == found.nfev == 1234
        assert problem.state.current_best.y == found.fun


def test_a_pbo_problem_is_maximized():
    problem = ioh.get_problem("OneMax", 1, 30, ioh.ProblemClass.PBO)
    found = ss.minimize(problem, evaluations=2000, seed=1)
    assert (found.fun, found.x.tolist(), found.success) == (30, [1] * 30, True)


def test_a_study_of_ioh_problems_logs_a_run_a_trial(tmp_path):
    problem = ioh.get_problem(8, 1, 2)
    logger = ioh.logger.Analyzer(root=str(tmp_path), folder_name="log", algorithm_name="ring")
    problem.attach_logger(logger)
    study = ss.Study({"ring": ss.topologies.ring(10)}, [problem], 3, evaluations=255, seed=1)
    table = study.run(tmp_path / "out", jobs=2).table
    study.run(tmp_path / "out")  # which has nothing to do, and so evaluates nothing
    logger.close()
    (index,) = (tmp_path / "log").glob("IOHprofiler_f8_*.json")
    (scenario,) = json.loads(index.read_text())["scenarios"]
    assert [run["evals"] for run in scenario["runs"]] == [255] * 3
    logged = [run["best"]["y"] + problem.optimum.y for run in scenario["runs"]]
    np.testing.assert_allclose(logged, table.best_value)
    assert (tmp_path / "log" / scenario["path"]).read_text().count("evaluations") == 3
