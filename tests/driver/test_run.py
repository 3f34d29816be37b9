import json
import pickle
from dataclasses import dataclass

import networkx as nx
import numba
import numpy as np
import pytest

import socialswarm as ss
from socialswarm.driver import ask_tell, engines, loop

RING, SPHERE = ss.Swarm(nx.cycle_graph(7)), ss.problems.sphere(3)
both = pytest.mark.parametrize("engine", ["agents", "numpy"])


def logged(problem):
    """The same problem as a Python function, and the list of what it has returned."""
    values = []

    def function(x):
        values.append(problem(x))
        return values[-1]

    return problem.replace(function=function, vectorized=False), values


def test_a_result_is_consistent(engine):
    result = ss.run(RING, SPHERE, iterations=40, seed=1, engine=engine)
    assert (result.iterations, result.evaluations, result.stop_reason) == (40, 287, "iterations")
    assert result.curve[0] == ss.SwarmModel(RING, SPHERE, seed=1).best_value
    assert result.curve[-1] == result.best_value == SPHERE(result.best_position)
    assert len(result.curve) == 41
    assert (np.diff(result.curve) <= 0).all()
    assert json.loads(json.dumps(result.settings))["algorithm"]["order"] == "synchronous"


@both
@pytest.mark.parametrize("order", ["synchronous", "shuffled"])
@pytest.mark.parametrize("evaluations", [7, 8, 69, 70, 100])
def test_a_budget_of_evaluations_is_met_exactly(engine, order, evaluations):
    problem, values = logged(SPHERE)
    swarm = RING.replace(order=order)
    result = ss.run(swarm, problem, evaluations=evaluations, seed=2, engine=engine)
    assert len(values) == result.evaluations == result.curve_evaluations[-1] == evaluations
    assert (result.best_value, result.stop_reason) == (min(values), "evaluations")


@pytest.mark.parametrize("order", ["synchronous", "shuffled"])
@pytest.mark.parametrize("budget", [{"iterations": 9}, *({"evaluations": e} for e in range(8, 30))])
def test_running_on_leaves_the_result_at_the_budget(order, budget):
    swarm, (problem, values) = RING.replace(order=order), logged(SPHERE)
    plain = ss.run(swarm, SPHERE, seed=3, **budget)
    for long in (ss.run(swarm, p, seed=3, run_on=5000, **budget) for p in (SPHERE, problem)):
        assert (long.best_value, long.evaluations) == (plain.best_value, plain.evaluations)
        assert np.array_equal(long.best_position, plain.best_position)
        assert np.array_equal(long.curve, plain.curve)
        assert (plain.success, long.success, long.stop_reason) == (False, True, "criterion")
        assert long.total_iterations == long.iterations_to_criterion
    first = np.flatnonzero(np.array(values) <= 0.01)[0]
    assert (long.evaluations_to_criterion, long.iterations_to_criterion) == (first + 1, first // 7)
    assert len(values) - first <= 7


def test_running_on_adds_nothing_to_the_trace():
    for seed in range(20):
        options = {"evaluations": 15, "seed": seed, "trace": True}
        plain, long = (ss.run(RING, SPHERE, run_on=limit, **options) for limit in (None, 40))
        assert long.trace.discoveries.equals(plain.trace.discoveries)


def test_a_criterion_met_in_the_step_that_ends_the_budget():
    met = int(ss.run(RING, SPHERE, 500, seed=2).evaluations_to_criterion)
    for budget, ending in [(met - 1, (met, "criterion")), (met + 1, (met + 1, "evaluations"))]:
        result = ss.run(RING, SPHERE, evaluations=budget, run_on=9999, seed=2)
        assert (result.total_evaluations, result.stop_reason) == ending


def test_running_on_ends_at_its_limit(engine):
    result = ss.run(RING, SPHERE.replace(criterion=-1), 5, run_on=12, seed=1, engine=engine)
    assert (result.iterations, result.total_iterations, result.success) == (5, 12, False)
    assert result.iterations_to_criterion == np.inf


def test_the_length_of_a_stretch_changes_nothing(monkeypatch):
    swarm = ss.Swarm(nx.cycle_graph(7), ss.Inertia(w=1.2), order="shuffled", boundary="skip")
    problem = SPHERE.replace(bounds=SPHERE.init_range)
    options = {"evaluations": 5000, "seed": 1, "patience": 40, "trace": True}
    long = ss.run(swarm, problem, **options)
    monkeypatch.setattr(loop, "RECORD", 1)
    short = ss.run(swarm, problem, **options)
    assert long.stop_reason == short.stop_reason == "stalled"
    assert np.array_equal(long.curve_evaluations, short.curve_evaluations)
    assert (long.curve_evaluations[-41:] == long.evaluations).all()
    assert long.curve_evaluations[-42] < long.evaluations
    assert long.trace.discoveries.equals(short.trace.discoveries)


@both
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("maximize", [False, True])
def test_values_that_are_not_finite_never_become_a_best_and_are_counted(engine, bad, maximize):
    values = []

    def holed(x):
        values.append(bad if x[0] > 0 else x[0] * x[1])
        return values[-1]

    problem = ss.Problem(holed, [(-1, 1)] * 2, maximize=maximize)
    result = ss.run(RING, problem, 30, seed=1, engine=engine)
    finite = [value for value in values if np.isfinite(value)]
    assert result.best_value == (max if maximize else min)(finite)
    assert result.non_finite == len(values) - len(finite) > 0
    assert "gave NaN or inf" in result.message


@both
def test_an_objective_that_is_never_finite_claims_nothing(engine):
    problem = ss.Problem(lambda x: -np.inf, [(0, 1)], criterion=0)
    result = ss.run(RING, problem, 5, seed=1, engine=engine, trace=True)
    assert (result.success, result.best_value) == (False, np.inf)
    assert np.isnan(result.best_position).all()
    assert "never gave a finite value" in result.message
    assert (result.trace.informants == -1).all()


@both
def test_shapes_from_a_vectorized_objective(engine):
    def run(function):
        problem = ss.Problem(function, [(0, 1)] * 3, vectorized=True)
        return ss.run(RING, problem, 3, seed=1, engine=engine).best_value

    assert run(lambda x: x[:, :1]) == run(lambda x: x[:, 0])
    for wrong in (np.sum, np.square):
        with pytest.raises(ValueError, match=r"must return shape \(\d,\)"):
            run(wrong)


@both
@pytest.mark.parametrize("vectorized", [False, True])
def test_an_objective_may_spoil_its_argument(engine, vectorized):
    def vandal(x):
        value = SPHERE.function(x)
        x[:] = 1e9
        return value

    problem = SPHERE.replace(function=vandal, vectorized=vectorized)
    result = ss.run(RING, problem, 20, seed=1, engine=engine)
    assert result.best_value == SPHERE(result.best_position)
    assert result.best_value == ss.run(RING, SPHERE, 20, seed=1).best_value


@numba.njit
def refuses(x):
    if x[0] > 0:
        raise ArithmeticError("no")
    return x[0]


def test_an_exception_in_the_objective_reaches_the_user(engine):
    with pytest.raises(ArithmeticError, match="no"):
        ss.run(RING, ss.Problem(refuses, [(-1, 1)]), 5, seed=1, engine=engine)


@pytest.mark.parametrize("chi", [1.5, 1e30])
def test_an_exploding_swarm_says_so_and_raises_no_warning(engine, chi):
    swarm = RING.replace(rule=ss.Constriction(chi=chi))
    result = ss.run(swarm, SPHERE, 200, seed=1, engine=engine)
    assert result.diverged
    assert "diverged" in result.message
    assert np.isfinite(result.best_value)


def test_walls_do_not_hide_an_explosion_and_an_optimum_in_a_corner_is_none():
    corner = ss.Problem(np.sum, [(0, 1)] * 3)
    assert not ss.run(RING, corner, 100, seed=1).diverged
    model = ss.SwarmModel(
        RING.replace(rule=ss.Constriction(chi=5)), SPHERE.replace(bounds=SPHERE.init_range), 1
    )
    for _ in range(30):
        model.step()
    assert model.diverged


def test_a_function_of_columns_is_caught_even_when_the_batch_is_square():
    problem = ss.Problem(lambda x: (x * x).sum(axis=0), [(0, 1)] * 7, vectorized=True)
    with pytest.raises(ValueError, match="Each point is a row"):
        ss.run(RING, problem, 3)


def test_one_particle_in_one_dimension(engine):
    swarm, problem = ss.Swarm(nx.empty_graph(1), include_self=False), ss.problems.sphere(1)
    result = ss.run(swarm, problem, 30, seed=1, engine=engine)
    assert result.evaluations == 31
    assert result.best_value == problem(result.best_position)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"iterations": 0}, "iterations must be a whole number of at least 1; got 0"),
        ({"iterations": 2.5}, "iterations must be a whole number"),
        ({"evaluations": -5}, "evaluations must be"),
        ({"evaluations": 6}, "at least 7, to evaluate each start"),
        ({"iterations": 5, "evaluations": 50}, "not both"),
        ({"iterations": 5, "run_on": 4}, "run_on.* at least 5"),
        ({"patience": 5}, "patience applies to a budget of evaluations"),
        ({"engine": "numba"}, "engine must be one of"),
        ({"trace": "yes"}, "trace must be True or False"),
        ({"callback": 1}, "callback must be callable"),
        ({"iters": 5}, "iters"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ss.run(RING, SPHERE, **options)


def test_a_graph_or_a_function_in_the_wrong_place():
    with pytest.raises(TypeError, match=r"ss.Swarm\(graph\)"):
        ss.run(nx.cycle_graph(4), SPHERE)
    with pytest.raises(TypeError, match=r"ss.Problem\(f"):
        ss.run(RING, sum)


def test_a_trace_past_memory_is_refused_with_the_estimate():
    with pytest.raises(MemoryError, match=r"trace of 1,000,000,000,000 entries .* [\d,.]+ GB"):
        ss.run(ss.Swarm(nx.cycle_graph(1000)), SPHERE, 10**9, trace=True)


def test_auto_compiles_only_where_it_pays(python):
    chosen = python("""
        import sys, socialswarm as ss
        swarm, sphere = ss.Swarm(ss.topologies.ring(20)), ss.problems.sphere(3)
        print(ss.run(swarm, sphere, 100).engine, "numba" in sys.modules)
        print(ss.run(swarm, sphere, 300_000, progress=False).engine)
    """)
    assert chosen.split() == ["numpy", "False", "compiled"]


def test_auto_turns_to_compiled_steps_once_short_runs_have_paid_for_them(python):
    chosen = python("""
        import socialswarm as ss
        swarm = ss.Swarm(ss.topologies.ring(20))
        problem = ss.Problem(lambda x: (x * x).sum(1), [(-1, 1)] * 3, vectorized=True)
        runs = [ss.run(swarm, problem, 1000, seed=1, progress=False) for _ in range(90)]
        print(runs[0].engine, runs[-1].engine, len({run.best_value for run in runs}))
    """)
    assert chosen.split() == ["numpy", "compiled", "1"]


def test_ask_and_tell_is_the_same_run_after_it_turns_to_compiled_steps(monkeypatch):
    monkeypatch.setattr(ask_tell, "STRETCH", 30)
    swarm = RING.replace(order="shuffled")
    problem = ss.Problem(lambda x: x @ x, [(-1, 1)] * 3)
    search = ss.AskTell(swarm, problem.bounds, seed=1)
    while search.iteration < 20:
        monkeypatch.setattr(engines, "worth_compiling", lambda *_, due=search.iteration > 5: due)
        search.tell(problem.values(search.ask()))
        search = pickle.loads(pickle.dumps(search)) if search.evaluations % 7 == 0 else search
    result = ss.run(swarm, problem, 20, seed=1, trace=True, engine="numpy")
    assert type(search._engine).__name__ == "CompiledEngine"
    assert np.array_equal(search.best_position, result.best_position)
    assert np.array_equal(search.trace.positions, result.trace.positions)
    assert search.trace.discoveries.equals(result.trace.discoveries)


def test_the_compiled_engine_says_what_it_cannot_run():
    @dataclass(frozen=True)
    class Fancy(ss.Rule):
        def velocity(self, x, v, p, g, r, t):
            return self.toward(x, g)

        def toward(self, x, g):
            return (g - x) / 2

    with pytest.raises(ValueError, match=r"cannot be compiled: it reads self\.toward"):
        ss.run(RING.replace(rule=Fancy()), SPHERE, engine="compiled")


def test_a_schedule_switches_graphs_at_its_iterations(engine):
    schedule = ss.Schedule({3: nx.empty_graph(7), 5: nx.cycle_graph(7)})
    swarm = RING.replace(rewire=schedule, include_self=False)
    trace = ss.run(swarm, SPHERE, 6, seed=1, engine=engine, trace=True).trace
    assert (trace.informants == -1).all(axis=1).tolist() == [0, 0, 1, 1, 0, 0]


def test_the_adaptive_topology_is_redrawn_after_each_failure_to_improve():
    swarm = ss.Swarm(nx.empty_graph(40), rewire=ss.AdaptiveRandom())
    result = ss.run(swarm, SPHERE, 60, seed=1, trace=True)
    failures = 1 + np.flatnonzero(np.diff(result.curve)[:-1] == 0)
    assert [t for t, _ in result.trace.adjacencies] == [1, *(failures + 1)]
    informed = np.array([np.bincount(w.sources) for _, w in result.trace.adjacencies])
    assert informed.max() == 3
    assert informed.mean() == pytest.approx(39 * (1 - (39 / 40) ** 3), abs=0.05)


def test_links_fail_as_often_as_asked_and_both_ways_at_once():
    swarm = ss.Swarm(nx.path_graph(2), include_self=False, link_failure=0.3)
    unheard = ss.run(swarm, SPHERE, 4000, seed=1, trace=True).trace.informants == -1
    assert np.array_equal(*unheard.T)
    assert unheard.mean() == pytest.approx(0.3, abs=0.03)


def test_a_rewiring_function_must_keep_the_nodes():
    with pytest.raises(ValueError, match=r"no others; got \[7\]"):
        ss.run(RING.replace(rewire=lambda now: nx.cycle_graph(8)), SPHERE, 2)


def test_undeclared_noise_near_the_optimum_alone_gives_no_lucky_result():
    rng = np.random.default_rng(1)
    problem = ss.Problem(lambda x: x @ x + (rng.normal() if x @ x < 0.01 else 0), [(-1, 1)] * 2)
    with pytest.raises(ValueError, match=r"was luck.*noisy=True"):
        ss.run(ss.Swarm(ss.topologies.ring(6)), problem, 50, seed=1)


def test_a_numba_objective_that_has_frozen_an_old_value_is_refused():
    offset, swarm = 1.0, ss.Swarm(ss.topologies.ring(3))

    def function(x):
        return 0 * x[0] + offset

    problem = ss.Problem(ss.njit(function), [(0, 1)])
    assert [ss.run(swarm, problem, 1, engine="numpy").best_value for _ in range(2)] == [1, 1]
    offset = 2.0
    for attempt in (lambda: ss.run(swarm, problem, 1), ss.Study({"a": swarm}, [problem], 1, 1).run):
        with pytest.raises(ValueError, match="offset has changed since Numba compiled function"):
            attempt()
    anew = ss.Problem(ss.njit(function), [(0, 1)])
    assert ss.run(swarm, anew, 1, engine="numpy").best_value == 2
