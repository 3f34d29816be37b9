import numpy as np
import pytest

import socialswarm as ss
from socialswarm import draws
from socialswarm.genetic import GeneticEngine, selection, variation
from socialswarm.problems.bit_strings import unpack
from socialswarm.problems.multimodal import LARGE, NearestPeak

GA, PEAKS = ss.GeneticAlgorithm, ss.problems.peaks(40, 5, seed=1)


def started(ga, trials=1, problem=PEAKS):
    engine = GeneticEngine(ga, [problem] * trials, np.arange(trials))
    engine.advance(0, 1, None)
    return engine


def as_bits(masks, bits):
    return unpack(np.moveaxis(masks, 0, -1), bits)


@pytest.mark.parametrize(
    ("scaling", "shares"),
    [
        ("raw", [1, 2, 3, 6]),
        ("window", [0, 1, 2, 5]),
        ("running-mean", [0, 0.5, 1.5, 4.5]),  # less half of the earlier generations' mean, 3
        ("sigma", np.array([1, 2, 3, 6]) - 3 + 2 * np.sqrt(3.5)),
    ],
)
@pytest.mark.parametrize("scale", [1, 2.9e307, 1e-290])
def test_shares_by_hand_at_any_scale_and_beside_a_failed_string(scaling, shares, scale):
    cost = -scale * np.array([[1, 2, 3, 6, -np.inf]])
    (share,), _ = selection.shares(cost, scaling, np.array([[3.0 * scale]]))
    np.testing.assert_allclose(share / share.sum(), [*shares, 0] / np.sum(shares))


@pytest.mark.parametrize("scaling", selection.SCALINGS)
def test_with_nothing_to_choose_by_all_tie(scaling):
    cost = np.array([[0, 0, np.inf], [np.inf] * 3])
    share, _ = selection.shares(cost, scaling, np.zeros((2, 1)))
    assert share.tolist() == [[1, 1, 0], [1, 1, 1]]


def test_universal_sampling_gives_each_its_share_to_within_one():
    share, offsets = np.tile([0, 0.5, 1.5, 4.5, 0], (1000, 1)), np.arange(0.5, 1000)[:, None] / 1000
    parents = selection.universal_sample(share, 4, offsets)
    copies, expected = np.bincount(parents, minlength=5000).reshape(-1, 5), 4 * share[0] / 6.5
    assert (copies.sum(axis=1) == 4).all()
    assert (np.abs(copies - expected) < 1).all()
    np.testing.assert_allclose(copies.mean(axis=0), expected, atol=0.001)


@pytest.mark.parametrize(("kind", "most"), [("one-point", 1), ("two-point", 2), ("uniform", 149)])
def test_crossover_swaps_segments_that_may_span_words(kind, most):
    (swapped,) = as_bits(variation.swaps(draws.key(1), 4000, 150, 0.6, kind), 150)
    seams = np.diff(swapped)
    assert min(most, 75) <= seams.sum(axis=1).max() <= most
    assert seams.any(axis=0).all()  # a cut can fall between any two bits
    assert swapped.any(axis=1).mean() == pytest.approx(0.6, abs=0.04)


@pytest.mark.parametrize("rate", [0, 0.001, 0.025, 0.5, 1])
def test_every_bit_flips_at_the_mutation_rate(rate):
    flipped = as_bits(variation.flips(draws.key(1, np.arange(400)), 50, 70, rate), 70)
    for part in (flipped, flipped[:, 0], flipped[:, -1], flipped[..., 0], flipped[..., -1]):
        assert abs(part.mean() - rate) <= 4 * np.sqrt(rate * (1 - rate) / part.size)


def test_rates_move_with_the_evaluations_spent():
    settings = {"crossover_rate": 0, "final_crossover_rate": 0.8, "over": 400}
    ga = GA(mutation_rate=0.1, final_mutation_rate="1/L", **settings)
    expected = [[0, 0.2, 0.8, 0.8], [0.1, 0.08, 0.02, 0.02]]
    np.testing.assert_allclose(ga.rates(50, np.array([0, 100, 400, 900])), expected)


def test_once_its_rates_have_fallen_to_nothing_it_spends_nothing():
    ga = GA(20, crossover_rate=0, mutation_rate=1, final_mutation_rate=0, over=100)
    result = ss.run(ga, PEAKS, evaluations=10_000, seed=1, patience=30)
    assert result.stop_reason == "stalled"
    assert 100 <= result.evaluations < 120


@pytest.mark.parametrize(("n", "elite", "bits"), [(9, 0, 70), (10, 3, 12), (1, 0, 1)])
def test_it_equals_the_algorithm_written_out_a_string_at_a_time(n, elite, bits):
    problem, seed, wanted = ss.problems.peaks(bits, 3, seed=2), 0, n - elite
    engine = started(GA(n, mutation_rate=0.01, elitism=elite), problem=problem)
    strings, means = engine.x[0], []
    with np.errstate(all="ignore"):
        (costs,), _ = engine.advance(1, 30, None)
    for t, found in enumerate(costs, 1):
        fitness = problem.values(strings)
        wheel = np.cumsum(np.maximum(0, fitness - (np.mean(means) / 2 if means else 0)))
        means.append(fitness.mean())
        offset = draws.uniforms(draws.key(seed, "select", t), 1)[0].item()
        parents = np.searchsorted(wheel, (np.arange(wanted) + 1 - offset) / wanted * wheel[-1])
        parents = parents[draws.permutations(draws.key(seed, "mate", t), wanted)[0]]
        parents = [*parents, *np.argsort(-fitness, kind="stable")[:elite]]
        children = strings[parents]
        swaps = variation.swaps(draws.key(seed, "cross", t), wanted // 2, bits, 0.6, "two-point")
        for k, swapped in enumerate(as_bits(swaps, bits)[0]):
            children[2 * k : 2 * k + 2, swapped] = children[2 * k : 2 * k + 2, swapped][::-1]
        flips = variation.flips(draws.key(seed, "mutate", t), wanted, bits, 0.01)
        children[:wanted] ^= as_bits(flips, bits)[0]
        changed, strings = (children != strings[parents]).any(axis=1), children
        np.testing.assert_array_equal(found, np.where(changed, -problem.values(strings), np.nan))
    assert np.array_equal(engine.x[0], strings)


def test_it_starts_from_the_strings_of_a_binary_swarm_with_its_seed():
    swarm = ss.Swarm(ss.topologies.ring(30), ss.Binary())
    a, b = (ss.run(each, PEAKS, evaluations=30, seed=4) for each in (GA(30), swarm))
    assert np.array_equal(a.best_position, b.best_position)


def test_a_curve_is_exact_in_the_middle_of_a_generation():
    seen = []
    problem = PEAKS.replace(function=lambda x: seen.append(PEAKS(x)) or seen[-1], vectorized=False)
    study = ss.Study(
        {"ga": GA(30)}, [problem], 1, evaluations=500, checkpoints=range(1, 501), seed=1
    )
    assert study.run().curves.iloc[0].tolist() == np.maximum.accumulate(seen).tolist()


def test_large_and_small_calls_give_the_same_fitness():
    problems = [ss.problems.peaks(1000, 500, seed) for seed in (1, 2)]
    data, which = np.stack([p.function.data for p in problems]), np.arange(140) % 2
    x = np.random.default_rng(1).random((140, 1000)) < 0.5
    x[0], x[1] = unpack(data[0, :, 0], 1000), unpack(data[1, :, -1], 1000)
    assert len(x) * data[0].size >= LARGE
    one_by_one = [problems[k](row) for k, row in zip(which, x, strict=True)]
    assert NearestPeak()(x, data, which).tolist() == one_by_one
    assert problems[0].values(x)[::2].tolist() == one_by_one[::2]
    assert one_by_one[:2] == [1, 1]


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


@pytest.mark.parametrize(
    "ga",
    [
        GA(30, mutation_rate=0.02, final_mutation_rate=0, over=500, crossover="uniform"),
        GA(31, elitism=2, scaling="sigma"),
        GA(30, mutation_rate=0),
    ],
)
def test_trials_in_a_batch_equal_trials_alone(ga):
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
        (lambda: GA(mutation_rate=2), "mutation_rate, unless '1/L', must be .* from 0 to 1"),
        (lambda: GA(crossover_rate="1/L"), "crossover_rate must be"),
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
