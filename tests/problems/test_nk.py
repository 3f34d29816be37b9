import pickle

import networkx as nx
import numpy as np
import pytest
from scipy.stats import kstest

import socialswarm as ss
from socialswarm.problems import nk
from socialswarm.problems.nk_landscape import LINKS
from socialswarm.problems.objective import Objective


def every_string(bits):
    return np.arange(2**bits)[:, None] >> np.arange(bits) & 1


def local_optima(problem):
    values, strings = problem.values(every_string(problem.bits)), np.arange(2**problem.bits)
    return np.all([values > values[strings ^ 1 << j] for j in range(problem.bits)], axis=0).sum()


@pytest.mark.parametrize(("bits", "k"), [(1, 0), (6, 2), (12, 11), (13, 0), (15, 7), (17, 3)])
def test_the_best_of_all_strings_is_worth_exactly_one(bits, k):
    for seed in range(3):
        problem = nk(bits, k, seed)
        assert problem.values(every_string(bits)).max() == problem.optimum == problem.criterion == 1


def test_no_partners_give_one_peak_and_all_give_those_of_a_random_landscape():
    assert local_optima(nk(10, 0, 1)) == 1
    peaks = [local_optima(nk(10, 9, seed)) for seed in range(40)]
    assert np.mean(peaks) == pytest.approx(2**10 / 11, rel=0.04)


@pytest.mark.parametrize(("bits", "k"), [(30, 5), (64, 20), (80, 10), (80, 79)])
def test_one_flip_redraws_k_plus_one_uniform_contributions(bits, k):
    problem, rng = nk(bits, k, 1, power=1), np.random.default_rng(0)
    x = rng.integers(2, size=(8000, bits))
    flipped = x ^ np.eye(bits, dtype=int)[rng.integers(bits, size=len(x))]
    change = bits * (problem.values(x) - problem.values(flipped))
    assert change.var() == pytest.approx((k + 1) / 6, rel=0.1)


def test_contributions_are_uniform():
    sums = [30 * nk(30, 4, seed, power=1)([1] * 30) for seed in range(300)]
    assert kstest(sums, "norm", (15, (30 / 12) ** 0.5)).pvalue > 0.01


def test_a_bit_is_its_own_partner_only_among_all():
    others, among_all = (
        np.array([nk(10, 4, seed, partners=partners).data[LINKS] for seed in range(100)])
        for partners in ("others", "all")
    )
    assert (np.bitwise_count(others) == 5).all()
    assert (np.bitwise_count(among_all) == 4).mean() == pytest.approx(0.4, abs=0.05)
    depends = (others[..., None] >> np.arange(10, dtype=np.uint64) & np.uint64(1)).mean(axis=0)
    assert (depends.diagonal() == 1).all()
    np.testing.assert_allclose((depends.sum(axis=0) - 1) / 9, 4 / 9, atol=0.06)


def test_power():
    x = every_string(5)
    np.testing.assert_allclose(nk(5, 2, 1, power=1).values(x) ** 7, nk(5, 2, 1, power=7).values(x))


def test_a_long_string_is_unscaled_and_says_so():
    problem = nk(25, 3, 1)
    assert (problem.optimum, problem.criterion) == (None, None)
    assert problem.name.endswith("unscaled")


def test_a_landscape_holds_no_table():
    assert len(pickle.dumps(nk(18, 17, 1))) < 2000


@pytest.mark.parametrize("bits", [9, 64, 70])
def test_landscapes_share_a_batch_and_engines_agree(bits):
    problems = [nk(bits, 3, seed) for seed in (1, 2)]
    assert problems[0].kind == problems[1].kind
    x = np.random.default_rng(0).random((2, bits)) < 0.5
    costs = Objective(problems, [0, 0]).costs(x, np.arange(2), 1, 0)
    assert costs.tolist() == [-problems[0](x[0]), -problems[1](x[1])]
    swarm = ss.Swarm(nx.cycle_graph(6), ss.Binary())
    curves = [
        ss.run(swarm, problems[1], 30, seed=1, engine=engine).curve.tolist()
        for engine in ("agents", "numpy", "compiled")
    ]
    assert curves == curves[:1] * 3


@pytest.mark.parametrize("bits", [4, 14, 64])
def test_a_kernel_never_recalls_the_value_of_another_string_or_landscape(bits):
    group = {"group": ss.Swarm(nx.cycle_graph(30), ss.Imitation())}
    worlds = ss.ProblemFamily(nk, bits=bits, k=3)
    study = ss.Study(group, [worlds], 6, 150, seed=1, track=["mean_value"])
    compiled, numpy = (study.run(engine=e).tracks["mean_value"] for e in ("compiled", "numpy"))
    np.testing.assert_array_equal(compiled, numpy)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k": 5}, "k must .* at most 4; got 5"),
        ({"k": -1}, "k must"),
        ({"k": 1, "power": 0.5}, "power must"),
        ({"k": 1, "partners": "near"}, "partners must be one of"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        nk(5, **settings)
