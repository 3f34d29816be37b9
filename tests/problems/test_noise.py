import networkx as nx
import numpy as np
import pytest

import socialswarm as ss
from socialswarm import draws
from socialswarm.problems.objective import Objective

BOX = [(-5, 5)] * 3
PER_POINT = ss.Problem(lambda x, rng: (x * x).sum() + rng.normal(), BOX, noisy=True, name="f")
VECTORIZED = PER_POINT.replace(
    function=lambda x, rng: (x * x).sum(axis=1) + rng.normal(size=len(x)), vectorized=True
)
PURE = ss.Problem(lambda x, rng: rng.random(), BOX, noisy=True)


@pytest.mark.parametrize("order", ["synchronous", "shuffled"])
def test_noise_is_the_same_in_every_engine_and_vectorized_or_not(order):
    swarm = ss.Swarm(nx.cycle_graph(5), order=order)
    curves = [
        ss.run(swarm, problem, 12, seed=3, engine=engine).curve.tolist()
        for problem in (PER_POINT, VECTORIZED)
        for engine in ("agents", "numpy")
    ]
    assert curves == curves[:1] * 4


def test_noise_follows_the_seed_step_and_particle_and_not_the_batch():
    objective, x = Objective([PURE] * 3, [7, 8, 9]), np.zeros((6, 3))
    first = objective.costs(x, np.arange(6), 2, 4)
    assert len({*first, *objective.costs(x, np.arange(6), 2, 5)}) == 12
    assert first[3] == PURE.cost(x[0], draws.key(8, "noise", 4, 1))
    objective.keep(np.array([0, 2]))
    objective.reseed(0, 8)
    assert objective.costs(x[:4], np.arange(4), 2, 4).tolist() == first[2:].tolist()


def test_the_noise_has_the_distribution_asked_for():
    from scipy.stats import kstest

    keys = draws.key(1, "noise", 0, np.arange(4000))
    assert kstest(PER_POINT.values(np.zeros((4000, 3)), keys), "norm").pvalue > 0.01


def test_a_call_by_hand_draws_fresh_noise():
    assert len({PURE([0, 0, 0]), PURE([0, 0, 0]), *PURE.values(np.zeros((3, 3)))}) == 5


def test_the_generator_can_spawn_others():
    problem = PURE.replace(function=lambda x, r: r.spawn(1)[0].random() - r.spawn(1)[0].random())
    first, again, other = problem.values(np.zeros((3, 3)), [1, 1, 2])
    assert 0 != first == again != other


def test_a_built_in_function_takes_no_generator():
    with pytest.raises(ValueError, match="cannot be noisy"):
        ss.problems.sphere(2).replace(noisy=True)


def test_each_instance_of_a_noisy_family_is_judged_on_itself():
    family = ss.ProblemFamily(lambda seed: PER_POINT.replace(shift=seed))
    study = ss.Study({"ring": nx.cycle_graph(8)}, {"family": family}, 12, 40, seed=1)
    assert study.run(jobs=1).table.best_value.abs().max() < 4  # on another's it is about 30
    assert PER_POINT.replace(shift=1).kind != PER_POINT.replace(shift=2).kind
