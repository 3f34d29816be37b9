import math

import numpy as np
import pytest

import socialswarm as ss
from socialswarm import problems as p

rng = np.random.default_rng(0)


def penalty(x, a):
    return np.sum(100 * np.select([x > a, x < -a], [x - a, -x - a]) ** 4)


def penalized_1(x):
    y = 1 + (x + 1) / 4
    waves = 10 * np.sin(np.pi * y) ** 2
    inner = waves[0] + (y[:-1] - 1) ** 2 @ (1 + waves[1:]) + (y[-1] - 1) ** 2
    return np.pi / len(x) * inner + penalty(x, 10)


def penalized_2(x):
    waves, last = (
        np.sin(3 * np.pi * x) ** 2,
        (x[-1] - 1) ** 2 * (1 + np.sin(2 * np.pi * x[-1]) ** 2),
    )
    return 0.1 * (waves[0] + (x[:-1] - 1) ** 2 @ (1 + waves[1:]) + last) + penalty(x, 5)


def weierstrass(x):
    a, b = 0.5 ** np.c_[:21], 3.0 ** np.c_[:21]
    return np.sum(a * np.cos(2 * np.pi * b * (x + 0.5))) - len(x) * np.sum(a * np.cos(np.pi * b))


TEXTBOOK = {
    p.sphere: lambda x: np.sum(x**2),
    p.rastrigin: lambda x: np.sum(x**2 - 10 * np.cos(2 * np.pi * x) + 10),
    p.griewank: lambda x: (
        np.sum(x**2) / 4000 - np.prod(np.cos(x / np.sqrt(np.arange(1, len(x) + 1)))) + 1
    ),
    p.rosenbrock: lambda x: np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (x[:-1] - 1) ** 2),
    p.ackley: lambda x: (
        20
        + np.e
        - 20 * np.exp(-0.2 * np.sqrt(np.mean(x**2)))
        - np.exp(np.mean(np.cos(2 * np.pi * x)))
    ),
    p.schwefel_1_2: lambda x: sum(x[: j + 1].sum() ** 2 for j in range(len(x))),
    p.schwefel_2_21: lambda x: max(abs(x)),
    p.schwefel_2_22: lambda x: abs(x).sum() + abs(x).prod(),
    p.step: lambda x: np.sum(np.floor(x + 0.5) ** 2),
    p.elliptic: lambda x: np.logspace(0, 6, len(x)) @ x**2,
    p.bent_cigar: lambda x: x[0] ** 2 + 1e6 * np.sum(x[1:] ** 2),
    p.zakharov: lambda x: x @ x + (s := np.arange(1, len(x) + 1) @ x / 2) ** 2 + s**4,
    p.salomon: lambda x: 1 - np.cos(2 * np.pi * (r := np.linalg.norm(x))) + r / 10,
    p.noncontinuous_rastrigin: lambda x: TEXTBOOK[p.rastrigin](
        np.where(abs(x) < 0.5, x, np.round(2 * x) / 2)
    ),
    p.penalized_1: penalized_1,
    p.penalized_2: penalized_2,
    p.weierstrass: weierstrass,
    p.schwefel: lambda x: np.sum(418.9828872724338 - x * np.sin(np.sqrt(np.abs(x)))),
}


@pytest.mark.parametrize(
    ("problem", "x", "value"),
    [
        (p.sphere(3), [1, 2, 3], 14),
        (p.rastrigin(2), [1, 0.5], 1 + 20.25),
        (p.rastrigin(1), [0.25], 10.0625),
        (p.griewank(2), [math.pi, 0], math.pi**2 / 4000 + 2),
        (p.griewank(2), [0, math.pi / math.sqrt(2)], math.pi**2 / 8000 + 1),
        (p.rosenbrock(3), [0, 0, 0], 2),
        (p.rosenbrock(2), [2, 1], 901),
        (p.schaffer_f6(), [0, math.pi], 0.5 - 0.5 / (1 + math.pi**2 / 1000) ** 2),
        (p.schaffer_f6(), [3, 4], 0.5 + (math.sin(5) ** 2 - 0.5) / 1.025**2),
        (p.ackley(2), [1, 1], 20 - 20 * math.exp(-0.2)),
        (p.schwefel(1), [0], 418.9828872724338),
    ],
)
def test_values_worked_by_hand(problem, x, value):
    assert problem(x) == pytest.approx(value, rel=1e-13)


def test_table_1_of_the_2002_paper():
    made = [p.sphere(30), p.rastrigin(30), p.griewank(30), p.rosenbrock(30), p.schaffer_f6()]
    assert [(q.dimensions, *q.init_range[0], q.criterion, q.bounds) for q in made] == [
        (30, -100, 100, 0.01, None),
        (30, -5.12, 5.12, 100, None),
        (30, -600, 600, 0.05, None),
        (30, -30, 30, 100, None),
        (2, -100, 100, 0.00001, None),
    ]


@pytest.mark.parametrize("maker", TEXTBOOK)
def test_agreement_with_the_textbook_formula_alone_and_in_a_batch(maker):
    problem = maker(11)
    points = rng.uniform(*problem.start, size=(300, 11))
    points[::2] /= 8  # where no penalty hides the rest
    values = problem.values(points)
    rtol = 1e-10 if maker is p.weierstrass else 1e-12  # its textbook form takes cos(10¹⁰)
    np.testing.assert_allclose(values, [TEXTBOOK[maker](x) for x in points], rtol=rtol)
    assert values.tolist() == [problem.cost(x) for x in points]


@pytest.mark.parametrize("maker", TEXTBOOK)
@pytest.mark.parametrize("rotate", [None, 4])
def test_a_shift_moves_the_optimum_and_nothing_lies_below_it(maker, rotate):
    problem = maker(5, shift=3, rotate=rotate)
    optimum = problem.function.data[1]
    assert problem(optimum) == pytest.approx(0, abs=1e-9)
    assert problem(np.zeros(5)) > 1
    assert problem.optimum == 0
    assert maker(5).replace(shift=3, rotate=rotate)(np.zeros(5)) == problem(np.zeros(5))
    assert (np.abs(optimum) <= 0.8 * problem.start[1]).all()
    assert problem.values(rng.uniform(*problem.start, size=(5000, 5))).min() > 0


@pytest.mark.parametrize(
    "problem",
    [
        p.schwefel_1_2(3),
        p.schwefel_2_21(7, shift=1),
        p.penalized_2(18, rotate=1),
        p.weierstrass(2, shift=1, rotate=2),
    ],
)
def test_each_form_of_sum_has_the_same_bits_when_compiled(problem):
    swarm = ss.Swarm(ss.topologies.ring(6))
    numpy, compiled = (ss.run(swarm, problem, 40, seed=1, engine=e) for e in ("numpy", "compiled"))
    assert numpy.curve.tolist() == compiled.curve.tolist()


def test_a_rotation_keeps_distances_and_the_optimum_but_not_the_axes():
    x = rng.uniform(-5, 5, 8)
    assert p.sphere(8, rotate=1)(x) == pytest.approx(p.sphere(8)(x), rel=1e-12)
    assert abs(p.rastrigin(8, rotate=1)(x) - p.rastrigin(8)(x)) > 1
    assert p.rosenbrock(8, rotate=1)(np.ones(8)) == 0


@pytest.mark.parametrize("bits", [1, 20, 64, 65, 300])
def test_peaks_is_the_share_of_bits_in_common_with_the_nearest_peak(bits):
    problem = p.peaks(bits, 7, seed=2)
    words = np.ascontiguousarray(problem.function.data.T).view(np.uint8)
    peaks = np.unpackbits(words, axis=1, bitorder="little")[:, :bits]
    strings = np.vstack([rng.integers(2, size=(50, bits)), peaks, 1 - peaks])
    expected = (strings[:, None] == peaks).mean(axis=2).max(axis=1)
    assert [problem(s) for s in strings] == expected.tolist()
    assert problem.maximize


def test_peaks_depend_on_the_seed():
    a, b, c = (p.peaks(100, 5, seed).function.data for seed in (1, 1, 2))
    assert np.array_equal(a, b)
    assert not np.array_equal(a, c)


@pytest.mark.parametrize(
    "make", [lambda: p.sphere(0), lambda: p.rosenbrock(1), lambda: p.peaks(5, 0)]
)
def test_impossible_sizes(make):
    with pytest.raises(ValueError, match="whole number of at least"):
        make()


def test_sizes_past_memory_are_refused():
    with pytest.raises(MemoryError, match="GB"):
        p.sphere(10**12)
