import pickle

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import differential_evolution

import socialswarm as ss

BOX = [(-5, 5)] * 2
BOWL = ss.Problem(lambda x: x @ x, BOX, criterion=0.05, name="bowl")


def guess(f, bounds, evaluations, seed, most=10**9):
    rng = np.random.default_rng(seed)
    for _ in range(most):
        try:
            f(rng.uniform(*np.transpose(bounds)))
        except Exception:  # as a careless library might
            continue


def evolve(f, bounds, evaluations, seed, popsize):
    differential_evolution(f, bounds, popsize=popsize, maxiter=evaluations, tol=0, rng=seed)


@pytest.mark.parametrize("maximize", [False, True])
def test_the_budget_is_exact_and_the_result_is_the_best_evaluated(maximize):
    seen = []
    problem = ss.Problem(lambda x: seen.append(x @ x) or x @ x, BOX, maximize=maximize)
    result = ss.run(ss.Optimizer(evolve, popsize=5), problem, evaluations=137, seed=1)
    assert (len(seen), result.evaluations, result.stop_reason) == (137, 137, "evaluations")
    assert (
        result.curve.tolist() == (np.maximum if maximize else np.minimum).accumulate(seen).tolist()
    )
    assert result.best_value == result.best_position @ result.best_position == result.curve[-1]
    assert result.best_value > 40 if maximize else result.best_value < 1


def test_it_runs_on_until_the_criterion_is_met():
    seen = []
    problem = BOWL.replace(function=lambda x: seen.append(x @ x) or x @ x)
    result = ss.run(ss.Optimizer(guess), problem, evaluations=5, run_on=10**5, seed=1)
    assert (result.stop_reason, result.best_value) == ("criterion", min(seen[:5]))
    assert result.evaluations_to_criterion == result.total_evaluations == len(seen)
    assert seen[-1] <= 0.05 < min(seen[:-1])


@pytest.mark.parametrize(
    ("restart", "end"), [(False, (30, "stalled")), (True, (100, "evaluations"))]
)
def test_one_that_returns_early_ends_or_is_restarted(restart, end):
    seen = []
    problem = BOWL.replace(function=lambda x: seen.append(x @ x) or x @ x)
    result = ss.run(ss.Optimizer(guess, restart=restart, most=30), problem, evaluations=100, seed=1)
    assert (result.evaluations, result.stop_reason) == end
    assert len(set(seen)) == end[0]


def test_a_point_outside_the_bounds_is_never_evaluated():
    def wander(f, bounds, evaluations, seed):
        f([1, 1])
        while f([6, 0]) == np.inf:
            pass

    result = ss.run(ss.Optimizer(wander), BOWL, evaluations=50)
    assert (result.evaluations, result.best_value, result.stop_reason) == (1, 2, "stalled")


def test_minimize_takes_one_in_place_of_a_swarm():
    found = ss.minimize(BOWL, swarm=ss.Optimizer(evolve, popsize=5), evaluations=200, seed=1)
    assert (found.nfev, found.fun) == (200, found.x @ found.x)


def test_noise_is_judged_afresh():
    noisy = ss.Problem(lambda x, rng: x @ x + rng.normal(), BOX, noisy=True)
    result = ss.run(ss.Optimizer(guess), noisy, evaluations=500, seed=1)
    assert result.best_value == pytest.approx(result.best_position @ result.best_position, abs=0.4)


def test_in_a_study_it_is_stored_resumed_and_ranked(tmp_path):
    def study(trials, function=evolve):
        algorithms = {"de": ss.Optimizer(function, popsize=5), "ring": nx.cycle_graph(10)}
        algorithms["guess"] = ss.Optimizer(guess)
        return ss.Study(algorithms, [BOWL], trials, evaluations=200, seed=1)

    study(2).run(tmp_path)
    results = study(8).run(tmp_path, jobs=2)
    assert results.table.equals(study(8).run().table)
    assert set(results.table.evaluations) == {200}
    assert results.curves[200].tolist() == results.table.best_value.tolist()
    assert ss.load_results(tmp_path).rank().algorithm[0] == "de"
    assert results.report().tables

    def other(f, bounds, evaluations, seed, popsize):
        guess(f, bounds, evaluations, seed)

    other.__name__ = "evolve"
    with pytest.raises(ValueError, match="the code of optimizer"):
        study(8, other).run(tmp_path)


def test_its_options_are_factors():
    algorithms = {"guess": ss.Optimizer(guess, most=1)}
    study = ss.Study(algorithms, [BOWL], 1, evaluations=50, factors={"most": [3, 7]})
    assert study.run().table.evaluations.tolist() == [3, 7]


def test_one_that_ignores_its_seed_is_refused():
    unseeded = ss.Optimizer(lambda f, bounds, evaluations, seed: guess(f, bounds, 0, None))
    with pytest.raises(ValueError, match=r"optimizer does not repeat itself.*its seed"):
        ss.Study({"a": unseeded}, [BOWL], 2, evaluations=50).run()


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (guess, {"evaluations": None}, "needs evaluations="),
        (guess, {"trace": True}, "no trace"),
        (guess, {"callback": print}, "no callback"),
        (guess, {"engine": "compiled"}, "cannot run this"),
        (lambda f, *_: None, {}, "never called f"),
        (lambda f, *_: f([1, 2, 3]), {}, "must have 2 coordinates"),
    ],
)
def test_bad_requests(function, options, message):
    with pytest.raises(ValueError, match=message):
        ss.run(ss.Optimizer(function), BOWL, **({"evaluations": 10} | options))


def test_f_cannot_be_sent_where_its_calls_would_not_be_counted():
    def elsewhere(f, bounds, evaluations, seed):
        f([1, 1])
        pickle.loads(pickle.dumps(f))([0, 0])

    with pytest.raises(TypeError, match="one worker"):
        ss.run(ss.Optimizer(elsewhere), ss.problems.sphere(2), evaluations=10)
