import numpy as np
import pytest

import socialswarm as ss
from socialswarm.genetic import GeneticEngine

GA, PEAKS = ss.GeneticAlgorithm, ss.problems.peaks(40, 5, seed=1)


def started(ga, trials=1, problem=PEAKS):
    engine = GeneticEngine(ga, [problem] * trials, np.arange(trials))
    engine.advance(0, 1, None)
    return engine


@pytest.mark.parametrize(
    ("scaling", "shares"),
    [
        ("raw", [1, 2, 3, 6]),
        ("window", [0, 1, 2, 5]),
        ("running-mean", [0, 0.5, 1.5, 4.5]),  # less half of the earlier generation's mean, 3
        ("sigma", np.array([1, 2, 3, 6]) - 3 + 2 * np.sqrt(3.5)),
    ],
)
def test_universal_sampling_gives_each_its_share_to_within_one(scaling, shares):
    engine = started(GA(4, scaling=scaling), trials=4000)
    engine.cost[:] = [-1, -2, -3, -6]
    engine.select(1)
    copies = (engine.select(2)[..., None] == np.arange(4)).sum(axis=1)
    expected = 4 * np.array(shares) / np.sum(shares)
    assert (np.abs(copies - expected) < 1).all()
    np.testing.assert_allclose(copies.mean(axis=0), expected, atol=0.03)


@pytest.mark.parametrize(("kind", "most"), [("one-point", 1), ("two-point", 2), ("uniform", 39)])
def test_crossover_swaps_segments_between_mates(kind, most):
    engine = started(GA(2000, crossover=kind))
    children = np.zeros_like(engine.x)
    children[:, 1::2] = True
    engine.cross(1, children)
    first, second = children[0, ::2], children[0, 1::2]
    assert (first != second).all()
    seams = np.diff(first).sum(axis=1)
    assert min(most, 20) <= seams.max() <= most
    assert first.any(axis=1).mean() == pytest.approx(0.6, abs=0.06)


@pytest.mark.parametrize(("rate", "expected"), [(0.001, 0.001), ("1/L", 0.025), (0.5, 0.5), (1, 1)])
def test_every_bit_flips_at_the_mutation_rate(rate, expected):
    engine = started(GA(50, mutation_rate=rate), trials=400)
    flipped = np.zeros_like(engine.x)
    engine.mutate(1, flipped)
    for part in (flipped, flipped[:, 0], flipped[:, -1], flipped[..., 0], flipped[..., -1]):
        error = np.sqrt(expected * (1 - expected) / part.size)
        assert abs(part.mean() - expected) <= 4 * error


def test_a_rate_moves_with_the_evaluations_spent():
    engine = started(GA(100, mutation_rate=0.1, final_mutation_rate=0, over=400))
    assert engine.rate(0.1, 0).item() == pytest.approx(0.075)


def test_only_changed_strings_are_evaluated_and_all_carry_their_own_fitness():
    engine = started(GA(31, mutation_rate=0.005, elitism=2), trials=3)
    for t in range(1, 20):
        before, best = engine.x.copy(), engine.cost.min(axis=1)
        (costs,) = engine.advance(t, 1, None)[0].swapaxes(0, 1)
        assert np.array_equal(engine.cost, -PEAKS.values(engine.x))
        inherited = (engine.x[:, :, None] == before[:, None]).all(axis=3).any(axis=2)
        assert inherited[np.isnan(costs)].all()
        assert np.isnan(costs).any()
        assert (engine.cost.min(axis=1) <= best).all()


def test_a_converged_crossover_only_ga_ends_as_stalled():
    result = ss.run(GA(20, mutation_rate=0), PEAKS, evaluations=10**6, seed=1, patience=50)
    assert result.stop_reason == "stalled"
    assert result.evaluations < 2000
    assert PEAKS(result.best_position) == result.best_value


def test_it_climbs_a_peak_within_an_exact_budget():
    calls = []
    problem = PEAKS.replace(function=lambda x: calls.append(1) or PEAKS(x), vectorized=False)
    result = ss.run(GA(), problem, evaluations=7777, seed=1)
    assert (len(calls), result.best_value) == (7777, 1)


def test_trials_in_a_batch_equal_trials_alone():
    ga = GA(30, mutation_rate=0.02, final_mutation_rate=0, over=500, crossover="uniform")
    family = ss.ProblemFamily(ss.problems.peaks, bits=70, peaks=4)
    study = ss.Study({"ga": ga}, [family], trials=5, evaluations=600, seed=1, patience=20)
    for row, problem in zip(study.run().table.itertuples(), study.problems[0].members, strict=True):
        alone = ss.run(ga, problem, evaluations=600, seed=row.seed, patience=20)
        assert (alone.best_value, alone.iterations) == (row.best_value, row.iterations)


def test_it_minimizes_and_passes_over_values_that_are_not_finite():
    problem = ss.Problem(lambda x: np.nan if x[0] else x.sum() - 50, bits=20)
    result = ss.run(GA(scaling="sigma"), problem, evaluations=3000, seed=1)
    assert result.best_value == -50
    assert result.non_finite > 0


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: GA(0), "population"),
        (lambda: GA(mutation_rate=2), "mutation_rate must be .* from 0 to 1"),
        (lambda: GA(10, elitism=10), "elitism"),
        (lambda: GA(crossover="three-point"), "crossover must be one of"),
        (lambda: GA(final_mutation_rate=0), "go together"),
        (lambda: ss.run(GA(), ss.problems.sphere(2)), "real vectors"),
        (lambda: ss.run(GA(), ss.Problem(sum, bits=4)), "scaling='window' or 'sigma'"),
        (lambda: ss.run(GA(), ss.Problem(lambda x: -1, bits=4, maximize=True)), "at least 0"),
        (lambda: ss.run(GA(), PEAKS, trace=True), "no trace"),
        (lambda: ss.run(GA(), PEAKS, engine="compiled"), "NumPy alone"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(ValueError, match=message):
        make()
