import numpy as np
from scipy import special, stats

from socialswarm import arithmetic

rng = np.random.default_rng(0)


def test_sine_and_cosine_are_as_close_as_stated():
    x = rng.uniform(-50, 50, 100_000)
    reduced = x - np.rint(x)
    assert np.abs(arithmetic.sinpi_squared(x) - np.sin(np.pi * reduced) ** 2).max() < 2e-15
    assert np.abs(arithmetic.cos2pi(x) - np.cos(2 * np.pi * reduced)).max() < 3e-15
    assert arithmetic.cos2pi(np.array([0.0, 3.0])).tolist() == [1, 1]


def test_exp_and_log_are_as_close_as_stated():
    x = np.append(rng.uniform(-690, 690, 100_000), rng.uniform(-1, 1, 100_000))
    np.testing.assert_allclose(arithmetic.exp(x), np.exp(x), rtol=1e-15)
    np.testing.assert_allclose(arithmetic.log(np.exp(x)), np.log(np.exp(x)), rtol=1e-15)
    assert (arithmetic.exp(0.0), arithmetic.log(1.0)) == (1, 0)


def test_normal_deviates():
    z = arithmetic.normal(*rng.uniform(size=(2, 50_000)))
    assert stats.kstest(z, special.ndtr).pvalue > 0.001


def test_clamp_lets_nothing_through():
    x = np.array([-np.inf, -2, 0.5, 2, np.inf, np.nan])
    assert arithmetic.clamp(x, -1.0, 1.0).tolist() == [-1, -1, 0.5, 1, 1, -1]


def test_the_logistic_test_is_as_close_as_stated():
    v = rng.uniform(-8, 8, 100_000)
    assert arithmetic.logistic_beats(v, special.expit(v) - 1e-10).all()
    assert not arithmetic.logistic_beats(v, special.expit(v) + 1e-10).any()
