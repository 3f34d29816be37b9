import numpy as np
import pytest
from scipy import stats

from socialswarm import draws


def test_splitmix64_known_answers():
    assert draws.key(1234567, np.arange(5)).tolist() == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ]
    assert draws.key(0, 0).tolist() == [0xE220A8397B1DCDAF]


def test_a_pair_is_the_two_halves_of_one_output():
    high, low = draws.uniforms(draws.counter(0), 1, 2)
    assert high.item() == (0xE220A839 + 0.5) / 2**32
    assert low.item() == (0x7B1DCDAF + 0.5) / 2**32


def test_a_draw_does_not_depend_on_what_is_drawn_beside_it():
    many = draws.uniforms(draws.key(7, "move", 3, np.arange(10)), 30, 4)
    one = draws.uniforms(draws.key(7, "move", 3, 6), 5, 4)
    assert all(np.array_equal(a[6, :5], b[0]) for a, b in zip(many, one, strict=True))


def test_draws_are_uniform_and_unrelated_along_every_axis():
    seeds, iterations = np.arange(12)[:, None, None], np.arange(12)[:, None]
    u = np.array(draws.uniforms(draws.key(seeds, "move", iterations, np.arange(12)), 12, 4))
    assert stats.kstest(u.ravel(), "uniform").pvalue > 0.001
    for axis in range(u.ndim):
        along = np.moveaxis(u, axis, 0)
        assert stats.pearsonr(along[1:].ravel(), along[:-1].ravel()).pvalue > 0.001


@pytest.mark.parametrize("seed", [-1, 1.5, "1", True, 2**64])
def test_bad_seeds(seed):
    with pytest.raises(ValueError, match="seed must be a whole number"):
        draws.seed_or_new(seed)
