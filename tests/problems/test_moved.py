import networkx as nx
import numba
import numpy as np
import pytest

import socialswarm as ss
from socialswarm.bulk.compiled.objectives import objective_spec
from socialswarm.problems.moved import SHIFT

BOX = [(0, 1), (0, 1000), (-3, 5), (2, 2), (0, 1)]
BEST = [0.9, 10, 4, 2, 0.5]


def cone(x):
    return abs(x[0] - 0.9) + abs(x[1] - 10) / 1000 + abs(x[2] - 4) + abs(x[3] - 2) + abs(x[4] - 0.5)


def leading_ones(x):
    return np.cumprod(x).sum()


CONE = ss.Problem(cone, BOX, optimum=0, center=BEST)
ONES = ss.Problem(leading_ones, bits=6, maximize=True, optimum=6)
STRINGS = np.arange(64)[:, None] >> np.arange(6) & 1


@pytest.mark.parametrize("rotate", [None, 2])
def test_the_optimum_moves_and_stays_within_the_bounds(rotate):
    moved = CONE.replace(shift=1, rotate=rotate)
    best = moved.point("the optimum", moved.data[SHIFT])
    assert moved(best) == moved.optimum == 0
    assert moved(BEST) > 0.1


def test_a_rotation_turns_about_the_center_in_units_of_each_range():
    seen = []
    problem = ss.Problem(lambda x: seen.append(x) or 0, [(0, 2), (0, 2000)], rotate=1)
    problem([1, 1000]), problem([1.5, 1000])
    assert seen[0].tolist() == [1, 1000]
    assert np.hypot(*(seen[1] / [1, 1000] - 1)) == pytest.approx(0.5)
    assert abs(seen[1][1] - 1000) > 10


def test_the_function_never_sees_a_point_outside_its_bounds():
    seen = []
    problem = CONE.replace(function=lambda x: seen.append(x) or 0, shift=1, rotate=1)
    problem.values(np.random.default_rng(0).uniform(*problem.start, size=(200, 5)))
    assert ((seen >= problem.start[0]) & (seen <= problem.start[1])).all()


@pytest.mark.parametrize("move", ["shift", "rotate"])
def test_bits_are_flipped_or_shuffled(move):
    before, after = ONES.values(STRINGS), ONES.replace(**{move: 1}).values(STRINGS)
    assert sorted(before) == sorted(after)
    assert before.tolist() != after.tolist()
    assert (after[-1] == 6) == (move == "rotate")


@pytest.mark.parametrize(("problem", "rule"), [(CONE, ss.Constriction()), (ONES, ss.Binary())])
def test_a_family_of_a_numba_function_is_one_kernel_and_one_batch(problem, rule):
    jitted = problem.replace(function=numba.njit(problem.function))

    def instance(seed):
        return jitted.replace(shift=seed, rotate=seed)

    assert instance(1).kind == instance(2).kind != problem.replace(shift=1, rotate=1).kind
    assert objective_spec(instance(1)) == objective_spec(instance(2))
    swarm = ss.Swarm(nx.cycle_graph(4), rule)
    study = ss.Study({"ring": swarm}, [ss.ProblemFamily(instance)], 6, 3, seed=1)
    curves = [study.run(engine=e, jobs=1).curves for e in ("agents", "numpy", "compiled")]
    assert curves[0].equals(curves[1]) and curves[0].equals(curves[2])


def test_settings_hold_only_what_is_set_and_make_the_problem_again():
    assert not {"optimum", "noisy", "shift", "center"} & ss.problems.sphere(2).settings().keys()
    moved = CONE.replace(shift=0, rotate=4)
    again = ss.Problem(**moved.settings() | {"function": cone, "reset": None})
    assert (again(BEST), again.optimum) == (moved(BEST), 0)


def test_another_function_or_direction_has_another_optimum():
    assert CONE.replace(function=sum).optimum is None
    assert ss.problems.sphere(2).replace(maximize=True).optimum is None
    assert ss.problems.sphere(2).replace(criterion=5).optimum == 0


@pytest.mark.parametrize(
    ("problem", "settings", "message"),
    [
        (CONE, {"shift": 1, "center": None}, "center="),
        (CONE, {"shift": [1, 2, 3, 4, 5]}, r"shift \(a seed\)"),
        (CONE, {"center": [2, 0, 0, 2, 0]}, "center must lie in"),
        (ss.problems.sphere(2, shift=1), {"rotate": 1}, "random instance already"),
        (ss.problems.peaks(5, 2, 1), {"shift": 1}, "another seed"),
    ],
)
def test_bad_moves(problem, settings, message):
    with pytest.raises(ValueError, match=message):
        problem.replace(**settings)
