import ioh
import numpy as np
import pytest

import socialswarm as ss
from socialswarm.problems.problem import as_problem


@pytest.mark.parametrize("number", range(1, 26))
def test_a_pbo_optimum_is_the_best_of_all_strings_or_is_not_given(number):
    given = 0
    for bits in (4, 9, 16) if number in (20, 21, 23) else (4, 7, 10):
        strings = np.arange(2**bits)[:, None] >> np.arange(bits) & 1
        for instance in (1, 2, 51):
            problem = as_problem(ioh.get_problem(number, instance, bits, ioh.ProblemClass.PBO))
            assert (problem.criterion is None) == (problem.optimum is None)
            if problem.optimum is not None:
                assert problem.values(strings).max() == pytest.approx(problem.optimum, abs=1e-9)
                given += 1
    assert given or number in (18, 25)  # ioh itself knows none for these


def test_a_wrong_optimum_gives_no_success():
    trap = ioh.get_problem(24, 1, 16, ioh.ProblemClass.PBO)
    assert ss.run(ss.Swarm(ss.topologies.ring(5), ss.Binary()), trap, 3, seed=1).success is None


def test_an_optimum_that_is_beaten_is_refused_and_the_advice_works():
    p = ioh.wrap_problem(
        lambda x: float(np.sum(x)),
        "mistaken",
        dimension=2,
        lb=-1,
        ub=1,
        calculate_objective=lambda instance, d: ([0.0] * d, 0.0),
    )
    swarm = ss.Swarm(ss.topologies.ring(10))
    with pytest.raises(ValueError, match="so that is no criterion") as refusal:
        ss.run(swarm, p, 20, seed=1)
    advised = eval(str(refusal.value).partition(", as ")[2])
    result = ss.run(swarm, advised, 20, seed=1)
    assert (result.success, advised.optimum) == (None, None)
    assert result.best_value < -1


def test_a_batch_is_worth_what_its_points_are():
    given, points = ioh.get_problem(8, 1, 3), np.random.default_rng(0).random((3, 3))
    problem = as_problem(given)
    assert problem.values(points).tolist() == [given(x) for x in points]
    assert problem.optimum == given.optimum.y
    assert "optimum" not in problem.settings()
