"""Walls, silence and traces stay true whatever a subclass overrides."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import socialswarm as ss

RING, SPHERE = ss.topologies.ring(8), ss.problems.sphere(3)


def stepped(particle, steps, problem=SPHERE, graph=RING, **settings):
    model = ss.SwarmModel(ss.Swarm(graph, particle=particle, **settings), problem, seed=1)
    for _ in range(steps):
        model.step()
    return model


class Watched(ss.Particle):
    """Keeps, for each of its discoveries, the guide that it had."""

    def remember(self, position, cost):
        super().remember(position, cost)
        self.past = [*getattr(self, "past", []), (self.best, self.guide)]


class Slow(Watched):
    def tell(self):
        return self.past[max(0, len(self.past) - 3)][0]


class Gossip(Watched):
    def tell(self):
        return min(self.best, self.guide or self.best)


@pytest.mark.parametrize("kind", [Slow, Gossip])
@pytest.mark.parametrize("settings", [{}, {"order": "shuffled", "delay": 2}])
def test_a_parent_is_the_very_discovery_that_was_told(kind, settings):
    model = stepped(kind, 40, **settings)
    found, late = model.trace.discoveries.set_index(["particle", "value"]), 0
    for particle in model.particles:
        for best, guide in particle.past[1:]:
            parent = found.loc[(guide.finder, guide.cost)] if guide else {"id": -1}
            assert found.loc[(best.finder, best.cost), "parent"] == parent["id"]
            late += parent["id"] != model.trace.held[best.iteration - 1, (guide or best).source]
    assert late > 20


def test_shares_are_those_of_what_was_heard():
    model = stepped(Slow, 20, rule=ss.FullyInformed(weights="fitness"))
    voices, values = model.trace.voices(20, 20), model.trace.discoveries.value
    for particle in model.particles:
        costs = np.array([best.cost for best in sorted(particle.heard, key=lambda b: b.source)])
        mine = voices[voices.particle == particle.label]
        assert values[mine.discovery].tolist() == costs.tolist()
        np.testing.assert_allclose(mine.share, 1 / costs / (1 / costs).sum(), rtol=1e-6)


class Boaster(ss.Particle):
    def tell(self):
        return self.best._replace(cost=self.best.cost / 2)


class Contrarian(ss.Particle):
    def move(self):
        self.position = (self.position + max(self.heard).position) / 2


@pytest.mark.parametrize("kind", [Boaster, Contrarian])
def test_a_parent_that_cannot_be_known_is_missing(kind):
    trace = stepped(kind, 10, include_self=False).trace
    later = trace.discoveries[trace.discoveries.iteration > 0]
    assert len(later) > 5
    assert pd.isna(later.parent).all()
    assert np.isnan(ss.flow.MEASURES["spread_speed"](trace))


def test_a_move_that_names_its_guide_is_traced_by_it():
    class Follower(ss.Particle):
        def move(self):
            self.guide = max(self.heard)
            self.position = (self.position + self.guide.position) / 2

    model = stepped(Follower, 1)
    worst = [max(particle.heard).source for particle in model.particles]
    assert model.trace.informants[0].tolist() == worst


def test_silence_holds_whatever_tell_does():
    class Loud(ss.Particle):
        def tell(self):
            return self.best

    model = stepped(Loud, 2)
    model.silence(3)
    model.withhold(particle=5, iteration=model.particle(5).best.iteration)
    secret = model.particle(5).best
    model.step()
    assert [best.source for best in model.particle(2).heard] == [1, 2]
    assert secret.tag not in [best.tag for best in model.particle(4).heard]


class Hasty(ss.Particle):
    def move(self):
        self.velocity = self.velocity + 3 * self.draw("push")[0] * (
            self.guide.position - self.position
        )
        self.position += self.velocity  # in place


class Jumper(ss.Particle):
    def step(self):
        self.position = 4000 * self.draw("jump")[0] - 2000


@pytest.mark.parametrize("kind", [Hasty, Jumper])
def test_walls_and_vmax_apply_after_any_move(kind):
    schwefel, graph = ss.problems.schwefel(30), ss.topologies.ring(20)
    model = stepped(kind, 0, schwefel, graph, boundary="clip", vmax=200)
    for _ in range(200):
        before = model.positions
        model.step()
        assert np.abs(model.positions - before).max() <= 200 + 1e-12
        assert max(np.abs(particle.velocity).max() for particle in model.particles) <= 200
    assert model.evaluations == 4020


@pytest.mark.parametrize("order", ["synchronous", "shuffled"])
def test_the_model_calls_step_and_overriding_it_need_change_nothing(order):
    class Counting(ss.Particle):
        turns = 0

        def step(self):
            self.turns += 1
            super().step()

    class Thorough(ss.Particle):
        def step(self):
            self.listen()
            self.move()
            self.evaluate()

    problem, settings = ss.problems.schwefel(3), {"order": order, "vmax": 300}
    plain, *others = (stepped(k, 30, problem, **settings) for k in (None, Counting, Thorough))
    assert [particle.turns for particle in others[0].particles] == [30] * 8
    for model in others:
        assert np.array_equal(model.positions, plain.positions)
        assert model.evaluations == plain.evaluations
        assert model.trace.discoveries.equals(plain.trace.discoveries)


def test_a_removed_particle_is_gone():
    model = stepped(None, 3)
    model.plant(6, [0, 0, 0])
    gone, where = model.particle(6), model.particle(6).position
    gone.remove()
    model.step()
    assert gone not in model.agents
    assert np.array_equal(gone.position, where)
    assert (model.evaluations, model.best_value) == (8 * 4 + 7, 0)
    assert [best.source for best in model.particle(5).heard] == [4, 5]
    assert model.trace.informants[-1, 6] == -1


def test_a_particle_may_remove_itself_and_a_failed_step_brings_it_back():
    class Mortal(ss.Particle):
        def step(self):
            super().step()
            if (self.model.iteration, self.index) == (2, 1):
                self.remove()
            if (self.model.iteration, self.index) == (2, 4) and hiccups:
                raise hiccups.pop()

    hiccups = [KeyboardInterrupt]
    model = stepped(Mortal, 1)
    with pytest.raises(KeyboardInterrupt):
        model.step()
    assert len(model.agents) == 8
    model.step()
    assert (len(model.agents), model.evaluations) == (7, 23)


def test_run_and_the_model_agree_on_the_best_ever_when_particles_forget():
    class Forgetful(ss.Particle):
        def evaluate(self):
            self.cost = self.model.evaluate(self.position)
            if self.cost < self.best.cost or self.model.iteration % 10 == 0:
                self.remember(self.position, self.cost)

    class Drift:
        calls = 0

        def __call__(self, x):
            self.calls += 1
            return float((x - self.calls / 80) @ (x - self.calls / 80))

    def problem():
        return ss.Problem(Drift(), [(-9, 9)] * 2)

    model = stepped(Forgetful, 60, problem())
    result = ss.run(model.swarm, problem(), 60, seed=1)
    assert min(particle.best_value for particle in model.particles) > model.best_value
    assert result.best_value == model.best_value
    assert np.array_equal(result.best_position, model.best_position)
    assert result.curve.tolist() == model.datacollector.model_vars["best_value"]


class Quarantine(ss.SwarmModel):
    def step(self):
        if self.iteration == 4:
            self.silence(self.particles[self.best.finder].label)
        super().step()


def test_a_study_takes_a_subclass_of_the_model():
    swarms = {"own": ss.Swarm(RING, model=Quarantine), "plain": ss.Swarm(RING)}
    results = ss.Study(swarms, [SPHERE], 3, 30, seed=1).run()
    own, plain = (rows.best_value.tolist() for _, rows in results.table.groupby("algorithm"))
    assert own != plain
    model = results.replay("own/sphere-3/0")
    for _ in range(30):
        model.step()
    assert (type(model), model.best_value, len(model.silenced)) == (Quarantine, own[0], 1)
    with pytest.raises(TypeError, match="names its own model"):
        ss.SwarmModel(swarms["own"], SPHERE)


def test_a_model_may_choose_the_neighbors():
    class Hub(ss.SwarmModel):
        def neighbors(self, particle):
            return [self.particles[0]] if particle.index else []

    swarm = ss.Swarm(nx.empty_graph(4), model=Hub, include_self=False, delay=1)
    trace = ss.run(swarm, SPHERE, 2, seed=1, trace=True).trace
    assert trace.informants.tolist() == [[-1] * 4, [-1, 0, 0, 0]]


class Eavesdropper(ss.Particle):
    def listen(self):
        self.heard = [cell.particle.best for cell in self.cell.connections.values()]
        self.guide = min(self.heard)


@pytest.mark.parametrize(
    "settings",
    [{"delay": 1}, {"noise": 0.1}, {"link_failure": 0.5}, {"events": [ss.Silence(3, at=2)]}],
)
def test_news_taken_past_an_imperfect_link_is_refused(settings):
    stepped(Eavesdropper, 3)
    with pytest.raises(ValueError, match=r"self\.model\.hear\(self\)"):
        stepped(Eavesdropper, 3, **settings)


def test_a_best_that_a_run_could_not_count_is_refused():
    class Freeloader(ss.Particle):
        def evaluate(self):
            if (cost := self.model.problem.cost(self.position)) < self.best.cost:
                self.remember(self.position, cost)

    assert np.isfinite(stepped(Freeloader, 3).best_value)
    with pytest.raises(ValueError, match=r"self\.model\.evaluate"):
        ss.run(ss.Swarm(RING, particle=Freeloader), SPHERE, 3)
