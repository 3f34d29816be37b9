"""Declared noise is reproducible and judged afresh. Undeclared randomness is refused."""

import itertools
import random

import networkx as nx
import numpy as np
import pytest

import socialswarm as ss

BOX = [(-5, 5)] * 3
NOISY = ss.Problem(lambda x, rng: x @ x + rng.normal(), BOX, noisy=True, criterion=0.05, name="p")
RING = ss.Swarm(nx.cycle_graph(8))


def study(problem=NOISY, swarm=RING, trials=4, **options):
    return ss.Study({"a": swarm}, [problem], trials, **({"iterations": 30, "seed": 1} | options))


def test_a_noisy_result_is_the_truth_and_not_the_luckiest_draw():
    results = study(trials=40, iterations=60).run()
    truth = np.array([x @ x for x in results.positions])
    error = results.table.best_value - truth
    assert abs(error.mean()) < 4 * 0.1 / 40**0.5
    assert 0.05 < error.std() < 0.2  # 100 evaluations of a deviation of 1
    assert results.table.success.equals((results.table.best_value <= 0.05).astype("boolean"))
    assert not results.table.success[truth > 0.45].any()
    assert results.curves[60].tolist() == results.table.best_value.tolist()
    assert results.curves.mean().min() > 0  # the lucky values would be near -2


@pytest.mark.parametrize("budget", [{"iterations": 12}, {"iterations": None, "evaluations": 101}])
@pytest.mark.parametrize("order", ["synchronous", "shuffled"])
def test_without_noise_the_fresh_evaluations_change_nothing(budget, order):
    plain = ss.Problem(lambda x: x @ x, BOX, criterion=0.3, name="p")
    declared = plain.replace(function=lambda x, rng: x @ x, noisy=True)
    options = {"swarm": RING.replace(order=order), "trials": 12, **budget}
    options["run_on"] = 24 if budget["iterations"] else 200
    a, b = (study(problem, **options).run() for problem in (plain, declared))
    assert "criterion" in set(a.table.stop_reason)
    assert a.table.equals(b.table)
    assert a.curves.equals(b.curves)


def test_noise_is_the_same_in_every_engine_worker_folder_and_replay(tmp_path):
    results = study(run_on=60).run()
    study(run_on=60, trials=2).run(tmp_path)
    for other in ({"engine": "agents"}, {"jobs": 2}, {"folder": tmp_path}):
        again = study(run_on=60).run(**other)
        assert again.table.equals(results.table)
        assert again.curves.equals(results.curves)
    row = results.table.iloc[3]
    alone = ss.run(RING, NOISY, 30, run_on=60, seed=row.seed)
    assert (alone.best_value, alone.success) == (row.best_value, row.success)
    assert alone.curve.tolist() == results.curves.iloc[3].tolist()
    model = ss.load_results(tmp_path).replay(row.trial_id, NOISY.function)
    for _ in range(30):
        model.step()
    assert np.array_equal(model.best_position, results.positions[row.trial_id])


def test_minimize_notices_undeclared_noise():
    rng = np.random.default_rng(1)
    found = ss.minimize(lambda x: x @ x + rng.normal(), BOX, iterations=50, seed=1)
    assert found.fun == pytest.approx(found.x @ found.x, abs=0.4)


def holding_a_generator():
    rng = np.random.default_rng(1)
    return lambda x: x @ x + (rng.random() < 0.0001)


def drifting():
    calls = itertools.count()
    return lambda x: x @ x + next(calls) // 100


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    "problem",
    [
        ss.Problem(holding_a_generator(), BOX),
        ss.Problem(lambda x: random.random(), BOX),
        ss.Problem(lambda x: x @ x + (np.random.rand() < 1e-9), BOX),  # noqa: NPY002
        ss.Problem(lambda x, rng: random.random(), BOX, noisy=True),
        ss.Problem(drifting(), BOX),
    ],
)
def test_an_objective_with_undeclared_randomness_or_state_is_refused(tmp_path, problem, jobs):
    with pytest.raises(ValueError, match=r"noisy=True.*reset="):
        study(problem).run(tmp_path, jobs=jobs)
    assert not list(tmp_path.glob("parts/*"))


def test_state_that_reset_puts_back_runs_and_resumes(tmp_path):
    calls = []
    moving = ss.Problem(lambda x: calls.append(1) or x @ x + len(calls), BOX, reset=calls.clear)
    study(moving, trials=2).run(tmp_path)
    assert study(moving).run(tmp_path, jobs=2).table.equals(study(moving).run().table)


def unseeded(now):
    return nx.gnm_random_graph(8, 8)


def rarely(now):
    return nx.star_graph(7) if random.random() < 1e-9 else None


def with_a_generator():
    rng = np.random.default_rng(1)
    return lambda now: nx.star_graph(7) if rng.random() < 0.0001 else None


class Impatient:
    def __call__(self, now):
        self.waited = 0 if now.iteration == 1 else self.waited + 1
        return nx.star_graph(7) if self.waited > 10 else None


@pytest.mark.parametrize("rewire", [unseeded, rarely, with_a_generator(), Impatient()])
def test_a_rewiring_function_with_undeclared_randomness_or_state_is_refused(tmp_path, rewire):
    with pytest.raises(ValueError, match=r"rewire does not repeat itself.*situation\.rng"):
        study(ss.problems.sphere(3), RING.replace(rewire=rewire)).run(tmp_path)
    assert not list(tmp_path.glob("parts/*"))
    seeded = RING.replace(rewire=lambda now: nx.gnm_random_graph(8, 8, seed=now.rng))
    assert len(study(ss.problems.sphere(3), seeded).run(tmp_path)) == 4


def test_code_that_seeds_a_global_generator_itself_is_accepted():
    def rewire(now):
        random.seed(now.seed + now.iteration)
        return nx.gnm_random_graph(8, 8)

    swarm = RING.replace(rewire=rewire)
    assert len(study(ss.problems.sphere(3), swarm, run_on=90).run()) == 4


def test_a_planted_best_is_judged_like_any_other():
    swarm = RING.replace(order="shuffled", events=[ss.Plant(3, [0, 0, 0], at=4)])
    quiet = NOISY.replace(function=lambda x, rng: x @ x + 1e-6 * rng.normal())
    result = ss.run(swarm, quiet, 8, seed=1)
    assert (result.iterations_to_criterion, result.best_position.tolist()) == (4, [0, 0, 0])
    assert result.curve[3] > 0.05 > result.curve[4]
