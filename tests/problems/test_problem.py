from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import Bounds

import socialswarm as ss


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bounds": [(0, 1), (2, 1)]}, r"coordinate 1 has \[2, 1\]"),
        ({"bounds": [(0, np.nan)]}, "coordinate 0"),
        ({"bounds": [(0, 1), (0, np.inf)]}, "coordinate 1"),
        ({"bounds": [(0, 1), (0, None)]}, "coordinate 1"),
        ({"bounds": [(0, 1), (0, 1, 2)]}, "coordinate 1"),
        ({"bounds": (0, 1)}, "coordinate 0"),
        ({"bounds": []}, "one .low, high. pair a coordinate"),
        ({"bounds": [(0, 1)] * 2, "init_range": [(0, 1)] * 3}, "coordinate 2 is missing"),
        ({"bounds": [(0, 1)] * 2, "init_range": [(0, 1), (0, 2)]}, "init_range .* coordinate 1"),
        ({"bounds": [(0, 1)] * 2, "x0": [0, 2]}, "x0 .* coordinate 1"),
        ({"bounds": [(0, 1)] * 2, "x0": [0]}, "x0 must have 2 coordinates"),
        ({"bounds": [(0, 1)], "bits": 3}, "or else bits"),
        ({"bounds": [(0, 1)], "criterion": np.nan}, "criterion"),
        ({"bounds": [(0, 1)], "maximize": "False"}, "maximize must be True or False"),
        ({"bits": 2, "x0": [0, 0.5]}, "only 0 and 1"),
        ({"bounds": ([-5, -5], [5, 5])}, "not all the lows and then all the highs"),
        ({}, "give bounds"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        ss.Problem(sum, **settings)


def test_scipy_bounds():
    assert ss.Problem(sum, Bounds([0, 1], 5)).bounds.tolist() == [[0, 5], [1, 5]]


@pytest.mark.parametrize("returned", [2, 2.0, np.float32(2), np.array(2.0), [2], Fraction(2)])
def test_any_single_number_will_do(returned):
    assert ss.Problem(lambda x: returned, [(0, 1)])([0]) == 2


@pytest.mark.parametrize("returned", [None, "2", 2j])
def test_other_things_will_not(returned):
    with pytest.raises(TypeError, match="real numbers"):
        ss.Problem(lambda x: returned, [(0, 1)])([0])


def test_a_function_of_bits_gets_integers():
    assert ss.Problem(lambda x: (x ^ 1).sum(), bits=3)([0, 0, 1]) == 2


def test_the_given_bounds_can_change_afterwards():
    bounds = np.array([[0.0, 1.0]])
    problem = ss.Problem(sum, bounds)
    bounds[0, 1] = 9
    assert problem.bounds.tolist() == [[0, 1]]


def test_a_built_in_function_keeps_its_size():
    with pytest.raises(ValueError, match="takes 2 coordinates; got 3"):
        ss.problems.griewank(2).replace(init_range=[(0, 1)] * 3)
    with pytest.raises(ValueError, match="takes 9 coordinates; got 8"):
        ss.problems.peaks(9, 2, 1).replace(bits=8)


def test_a_function_may_return_the_same_array_each_time():
    out = np.zeros(1)
    problem = ss.Problem(lambda x: np.multiply(x, 2, out=out), [(0, 9)])
    assert problem.values(np.array([[1.0], [2.0]])).tolist() == [2, 4]


@pytest.mark.parametrize("vectorized", [False, True])
def test_a_masked_value_is_no_value(vectorized):
    problem = ss.Problem(lambda x: np.ma.log(x[..., 0]), [(-1, 1)], vectorized=vectorized)
    np.testing.assert_equal(problem.values(np.array([[1.0], [-1.0]])), [0, np.nan])


def test_an_objective_compiled_with_our_arithmetic_gives_the_same_run_in_each_engine():
    @ss.njit
    def rastrigin(x):
        for j in range(len(x)):
            x[j] = x[j] * x[j] - 10 * ss.arithmetic.cos2pi(x[j]) + 10
        return x.sum()

    problem, swarm = ss.Problem(rastrigin, [(-5, 5)] * 9), ss.Swarm(ss.topologies.ring(5))
    assert problem([0.3] * 9) == pytest.approx(ss.problems.rastrigin(9)([0.3] * 9))
    numpy, compiled = (ss.run(swarm, problem, 30, seed=1, engine=e) for e in ("numpy", "compiled"))
    assert numpy.curve.tolist() == compiled.curve.tolist()


@pytest.mark.parametrize("d", [2, 5, 9])
@pytest.mark.parametrize(
    "of_columns", [lambda x: (x**2).sum(axis=0), lambda x: x[0] * x[1], lambda x: np.ones(7) @ x]
)
def test_a_function_of_columns_is_told_so(of_columns, d):
    with pytest.raises((ValueError, IndexError), match="SciPy passes each as a column"):
        ss.Problem(of_columns, [(0, 1)] * d, vectorized=True).values(np.ones((5, d)))
