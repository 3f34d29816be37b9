import inspect
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import (
    Bounds,
    LinearConstraint,
    NonlinearConstraint,
    OptimizeResult,
    differential_evolution,
    rosen,
)

import socialswarm as ss

BOX = [(-5, 5)] * 2


def bowl(x, center=1.0):
    return ((x - center) ** 2).sum(axis=-1)


def search(fun=bowl, bounds=BOX, **options):
    return ss.minimize(fun, bounds, **{"iterations": 200, "seed": 1} | options)


def test_each_of_scipys_keywords_is_taken_or_explained():
    theirs, ours = (inspect.signature(f).parameters for f in (differential_evolution, ss.minimize))
    for name in theirs.keys() - ours.keys():
        with pytest.raises(TypeError, match="means nothing to a swarm"):
            search(**{name: theirs[name].default})
    assert ss.minimize(func=bowl, bounds=BOX, maxiter=3).nit == 3


@pytest.mark.parametrize(
    "constraints",
    [
        LinearConstraint([[1, 1]], ub=1),
        NonlinearConstraint(np.sum, -np.inf, 1),
        [Bounds(-np.inf, [0.5, np.inf]), NonlinearConstraint(lambda x: -x, [-9, -0.5], np.inf)],
    ],
)
def test_constraints_hold_and_the_objective_sees_only_feasible_points(constraints):
    seen = []
    found = search(lambda x: seen.append(x) or bowl(x), constraints=constraints, iterations=600)
    np.testing.assert_allclose(found.x, 0.5, atol=0.01)
    assert (found.success, found.maxcv, found.fun) == (True, 0, bowl(found.x))
    assert found.nfev == len(seen)
    assert np.sum(seen, axis=1).max() <= 1


@pytest.mark.parametrize("sign", [1, -1])
def test_smaller_violations_lead_to_a_tiny_feasible_region_however_bad_its_values(sign):
    problem = ss.Problem(lambda x: sign * 1e200 * bowl(x), BOX, maximize=sign < 0)
    speck = NonlinearConstraint(lambda x: bowl(x, -4), 0, 1e-8)
    found = search(problem, None, constraints=speck)
    np.testing.assert_allclose(found.x, -4, atol=1e-4)
    assert (found.success, found.curve[0], found.fun) == (True, sign * np.inf, problem(found.x))


def test_the_result_says_if_no_point_was_feasible():
    found = search(constraints=LinearConstraint([[1, 1]], lb=12))
    assert (found.success, found.fun, found.nfev) == (False, np.inf, 0)
    assert found.maxcv == pytest.approx(2, abs=0.01)
    assert "no feasible point" in found.message
    assert not search(constraints=NonlinearConstraint(lambda x: np.nan, 0, 1)).success


def test_integrality_gives_each_whole_number_in_the_bounds_an_equal_start():
    seen = []
    found = search(
        lambda x: seen.append(x[0]) or bowl(x, 1.3),
        [(-0.7, 2.9), (-5, 5)],
        integrality=[True, False],
        init="latinhypercube",
        popsize=15,
    )
    assert np.unique(seen[:30], return_counts=True)[1].tolist() == [10, 10, 10]
    assert set(seen) == {0, 1, 2} >= set(found.population[:, 0])
    assert found.x.tolist() == [1, pytest.approx(1.3)]


def test_a_noisy_problem_can_be_constrained_and_repeated():
    problem = ss.Problem(lambda x, rng: bowl(x) + rng.normal(0, 0.01), BOX, noisy=True)
    first, again = (search(problem, None, constraints=Bounds(2, 5), iterations=30) for _ in "12")
    assert first.fun == again.fun == pytest.approx(bowl(first.x), abs=0.005)
    assert (first.x >= 2).all()


def test_workers_give_the_result_of_one_process():
    here = os.getpid()
    alone = search(args=(2.0,), iterations=4)
    apart = search(lambda x: ((x - 2) ** 2).sum() + (os.getpid() == here), workers=2, iterations=4)
    with ThreadPoolExecutor(2) as pool:
        mapped = search(args=(2.0,), workers=pool.map, iterations=4)
    assert alone.curve.tolist() == apart.curve.tolist() == mapped.curve.tolist()


def test_workers_refuse_what_would_differ_there(tmp_path, monkeypatch):
    rng, lock = np.random.default_rng(1), threading.Lock()
    with pytest.raises(ValueError, match="random generator"):
        search(lambda x: rng.random(), workers=2)
    with pytest.raises(ValueError, match="cannot be sent"):
        search(lambda x: lock.locked(), workers=2)
    (tmp_path / "targeted.py").write_text("TARGET = 1\ndef f(x): return abs(x[0] - TARGET)")
    monkeypatch.syspath_prepend(tmp_path)
    module = __import__("targeted")
    monkeypatch.setitem(sys.modules, "targeted", module)
    module.TARGET = 2
    with pytest.raises(ValueError, match="TARGET"):
        search(module.f, workers=2)


@pytest.mark.parametrize("make", [int, np.random.default_rng, np.random.RandomState])
def test_rng(make):
    first, again, other = (search(seed=None, rng=make(s), iterations=2) for s in (1, 1, 2))
    assert first.fun == again.fun == search(seed=first.seed, iterations=2).fun != other.fun


def test_a_starting_population_is_clipped_and_x0_comes_first():
    seen, starts = [], np.arange(14.0).reshape(7, 2) - 4
    search(lambda x: seen.append(x) or 0, init=starts, x0=[0, 0], iterations=1)
    assert np.array_equal(seen[:7], [[0, 0], *starts[1:].clip(-5, 5)])
    assert len(seen) == 14


def test_a_genetic_algorithm_starts_from_the_rows_of_x0():
    problem = ss.Problem(np.sum, bits=40, maximize=True, x0=[[0] * 40, [1] * 40])
    assert ss.run(ss.GeneticAlgorithm(4), problem, 1, seed=1).curve[0] == 40
    with pytest.raises(ValueError, match="x0 must have at most 4 rows"):
        ss.run(ss.GeneticAlgorithm(4), problem.replace(x0=np.ones((5, 40))), 1)


@pytest.mark.parametrize("init", ["random", "latinhypercube", "sobol", "halton"])
def test_popsize_counts_as_in_scipy(init):
    options = {"popsize": 3, "init": init, "maxiter": 1, "polish": False, "rng": 1}
    box = [(0, 1), (2, 2), (0, 1)]
    ours, theirs = (f(bowl, box, **options) for f in (ss.minimize, differential_evolution))
    assert ours.population.shape == theirs.population.shape
    assert ours.population_energies.tolist() == bowl(ours.population).tolist()


def test_tol_stops_at_the_first_step_whose_convergence_passes_one():
    seen = []
    found = search(args=(6.0,), tol=0.01, callback=lambda x, convergence: seen.append(convergence))
    assert max(seen[:-1]) < 1 <= seen[-1]
    assert (found.success, found.stop_reason, found.nit) == (True, "converged", len(seen))
    assert found.population_energies.std() <= 0.01 * found.population_energies.mean()
    short = search(atol=1e-9, iterations=3)
    assert not short.success and "had not converged" in short.message


def test_a_second_parameter_with_a_default_is_not_given_the_convergence():
    seen = []
    search(callback=lambda x, log=seen: log.append(x), iterations=3)
    assert len(seen) == 3


def test_stagnation_counts_as_success():
    found = search(lambda x: np.floor(10 * bowl(x)), stagnation=15)
    assert (found.success, found.stop_reason) == (True, "stagnation")
    assert found.curve[-17] > found.curve[-16] == found.curve[-1]
    assert "did not improve in 15 steps" in found.message


def test_updating():
    swarm = ss.Swarm(nx.cycle_graph(5))
    in_turn = search(swarm=swarm.replace(order="sequential"), iterations=9).fun
    assert search(swarm=swarm, updating="immediate", iterations=9).fun == in_turn
    with pytest.warns(UserWarning, match="deferred"):
        together = search(swarm=swarm, updating="immediate", vectorized=True, iterations=9).fun
    assert together == search(swarm=swarm, iterations=9).fun != in_turn


def test_polish_improves_the_result_within_its_restrictions():
    rough, polished = (search(rosen, iterations=5, polish=polish) for polish in (False, True))
    assert polished.fun == rosen(polished.x) < 1e-8 < rough.fun
    assert polished.nfev > rough.nfev
    half = LinearConstraint([[1, 1]], ub=1.5)
    held = search(iterations=5, polish=True, integrality=[1, 0], constraints=half)
    assert held.x.tolist() == [1, pytest.approx(0.5, abs=1e-3)] and held.success
    cheat = search(constraints=half, polish=lambda f, x, **_: OptimizeResult(x=np.ones(2)))
    assert cheat.x.sum() <= 1.5


def test_an_equality_needs_a_polish():
    line = LinearConstraint([[1, 1]], 1, 1)
    with pytest.raises(ValueError, match="Pass polish=True"):
        search(constraints=line)
    found = search(constraints=line, polish=True)
    np.testing.assert_allclose(found.x, 0.5, atol=1e-5)
    assert found.success and found.maxcv <= 1e-8
    assert search(constraints=line, integrality=True).x.sum() == 1


def test_disp(capsys):
    found = search(iterations=2, disp=True)
    assert capsys.readouterr().out.splitlines()[1] == f"minimize step 2: f(x)= {found.fun}"


def test_an_unsettled_search_of_bits_is_no_success():
    ones = ss.Problem(lambda x: x.sum(axis=1), bits=400, maximize=True, vectorized=True)
    restless = ss.Swarm(ss.topologies.von_neumann(20), ss.Binary(vmax=3))
    for found in (
        search(ones, None, swarm=restless, iterations=1000),
        search(ones, None, iterations=20),
    ):
        assert found.fun < 400
        assert not found.success and "had not settled" in found.message
    found = search(ones.replace(bits=30), None)
    assert (found.fun, found.success) == (30, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"constraints": {"type": "ineq", "fun": sum}}, "must be a NonlinearConstraint"),
        ({"constraints": NonlinearConstraint(sum, [0, 0], 1)}, "gave 1 values for 2 lower"),
        ({"integrality": [True] * 3}, "each of the 2 coordinates"),
        ({"integrality": True, "bounds": [(0.2, 0.8)]}, "coordinate 0 has"),
        ({"init": np.zeros((5, 3))}, r"shape \(particles, 2\)"),
        ({"init": "grid"}, "init must be one of"),
        ({"popsize": 4, "swarm": ss.Swarm(nx.cycle_graph(5))}, "8 particles, and swarm has 5"),
        ({"workers": 0}, "workers"),
        ({"rng": 1}, "seed or rng"),
        ({"maxiter": 5}, "same setting"),
        ({"tol": -1}, "tol must"),
        ({"updating": "later"}, "updating must be one of"),
        ({"fun": ss.problems.peaks(5, 2, 1), "bounds": None, "polish": True}, "gradients"),
        ({"options": {}}, "unexpected keyword argument 'options'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        search(**options)


def test_undeclared_noise_is_not_polished_into_a_lucky_value():
    rng = np.random.default_rng(1)
    with pytest.raises(ValueError, match="noisy values"):
        ss.minimize(lambda x: bowl(x) + rng.normal(), BOX, maxiter=5, polish=True)
