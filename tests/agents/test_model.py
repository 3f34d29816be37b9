import gc
import pickle
import weakref

import mesa
import networkx as nx
import numpy as np
import pytest

import socialswarm as ss

SPHERE = ss.problems.sphere(3)
SWARM = ss.Swarm(nx.cycle_graph("abcde"), order="shuffled", rewire=ss.AdaptiveRandom())


def stepped(model, steps):
    for _ in range(steps):
        model.step()
    return model


def assert_same(a, b):
    assert np.array_equal(a.positions, b.positions)
    assert (a.iteration, a.evaluations, a.best_value) == (b.iteration, b.evaluations, b.best_value)
    assert a.trace.discoveries.equals(b.trace.discoveries)
    assert [t for t, _ in a.trace.adjacencies] == [t for t, _ in b.trace.adjacencies]
    for frame in ("get_model_vars_dataframe", "get_agent_vars_dataframe"):
        assert getattr(a.datacollector, frame)().equals(getattr(b.datacollector, frame)())


def test_it_is_a_mesa_model_with_one_agent_a_cell():
    model = ss.SwarmModel(ss.Swarm(nx.DiGraph([("u", "v")])), SPHERE, seed=1)
    assert isinstance(model, mesa.Model)
    assert isinstance(model.grid, mesa.discrete_space.Network)
    assert [agent.label for agent in model.agents] == ["u", "v"]
    assert list(model.particle("v").cell.neighborhood.agents) == [model.particle("u")]
    assert model.neighbors(model.particle("u")) == []
    with pytest.raises(KeyError, match="no node 'w'"):
        model.particle("w")


def test_particles_learn_only_through_the_space():
    model = ss.SwarmModel(ss.Swarm(nx.complete_graph(3), include_self=False), SPHERE, seed=1)
    model.particle(0).cell.connections.clear()
    model.step()
    assert [p.informant is None for p in model.particles] == [True, False, False]


def test_the_data_collector_has_every_step():
    model = stepped(ss.SwarmModel(SWARM, SPHERE, seed=1), 4)
    swarm_level = model.datacollector.get_model_vars_dataframe()
    result = ss.run(SWARM, SPHERE, 4, seed=1, diversity=True)
    assert swarm_level.best_value.tolist() == result.curve.tolist()
    assert swarm_level.diversity.tolist() == result.diversity.tolist()
    last = model.datacollector.get_agent_vars_dataframe().loc[4]
    assert last.informant.tolist() == [p.informant for p in model.particles]


@pytest.mark.parametrize("copy", [lambda m: pickle.loads(pickle.dumps(m)), ss.SwarmModel.fork])
def test_a_copy_made_at_step_3_goes_on_identically(copy):
    original = stepped(ss.SwarmModel(SWARM, SPHERE, seed=1), 3)
    resumed = stepped(copy(original), 17)
    assert original.iteration == 3
    assert_same(resumed, stepped(original, 17))
    assert resumed.best_value == ss.run(SWARM, SPHERE, 20, seed=1).best_value


def test_a_large_model_forks_without_overflowing_the_stack():
    model = stepped(ss.SwarmModel(ss.Swarm(nx.cycle_graph(2000)), SPHERE, seed=1), 1)
    assert stepped(model.fork(), 1).best_value == stepped(model, 1).best_value


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_an_exception_leaves_a_whole_step_and_the_model_steps_on(error):
    calls = iter(range(10**6))

    def flaky(x):
        if next(calls) in (7, 8, 31, 44):
            raise error
        return SPHERE(x)

    model, raised = ss.SwarmModel(SWARM, SPHERE.replace(function=flaky, vectorized=False), 1), 0
    for _ in range(14):
        try:
            model.step()
        except error:
            raised += 1
        assert model.evaluations == 5 * (model.iteration + 1)
    assert raised == 4
    assert_same(model, stepped(ss.SwarmModel(SWARM, SPHERE, seed=1), 10))


def test_a_finished_model_is_freed():
    reference = weakref.ref(stepped(ss.SwarmModel(SWARM, SPHERE, seed=1), 2))
    gc.collect()
    assert reference() is None


def test_a_budget_of_evaluations_ends_run_model():
    model = ss.SwarmModel(SWARM, SPHERE, seed=1, evaluations=23)
    model.run_model()
    assert (model.evaluations, model.iteration) == (23, 4)


class Restless(ss.Particle):
    def move(self):
        super().move()
        self.position += self.draw("jitter")[0] - 0.5  # in place


def test_a_subclass_changes_the_behavior_and_runs_as_agents_only():
    swarm = SWARM.replace(particle=Restless)
    result = ss.run(swarm, SPHERE, 30, seed=1)
    assert result.engine == "agents"
    assert result.best_value != ss.run(SWARM, SPHERE, 30, seed=1).best_value
    assert result.best_value == SPHERE(result.best_position)
    assert result.best_value == stepped(ss.SwarmModel(swarm, SPHERE, seed=1), 30).best_value
    with pytest.raises(ValueError, match="only agents can be of the class Restless"):
        ss.run(swarm, SPHERE, engine="numpy")


def test_a_subclass_cannot_take_the_objective_past_its_bounds():
    seen = []
    problem = ss.Problem(lambda x: seen.append(x) or -x.sum(), [(0, 1)] * 2)
    ss.run(SWARM.replace(particle=Restless), problem, 30, seed=1)
    assert 0 <= np.min(seen) <= np.max(seen) <= 1


def test_evaluations_that_a_run_could_not_count_are_refused():
    class Greedy(ss.Particle):
        def evaluate(self):
            self.model.evaluate(self.position / 2)
            super().evaluate()

    with pytest.raises(ValueError, match="at most once a step"):
        ss.run(SWARM.replace(particle=Greedy), SPHERE, 3)


def test_a_binary_particle_is_not_evaluated_where_it_has_not_moved():
    swarm = ss.Swarm(nx.cycle_graph(6), ss.Binary(vmax=8))
    model, moves = ss.SwarmModel(swarm, ss.problems.peaks(6, 2, 1), seed=1), 0
    for _ in range(30):
        before = model.positions
        moves += (stepped(model, 1).positions != before).any(axis=1).sum()
    assert model.evaluations == 6 + moves < 6 * 31
