"""Drawing a model never changes its run, wherever its code keeps state."""

import importlib
import random
import sys
import threading

import numpy as np
import pytest

import socialswarm as ss
from socialswarm.viewer.player import Player

BOX = [(-1, 1)] * 3
MODULE = """
import functools
import random
import numpy as np
import socialswarm as ss

rng, calls = np.random.default_rng(0), 0

def in_the_module(x):
    global calls
    calls += 1
    return x @ x + rng.random() + 1 / calls

def global_generators(x):
    return x @ x + random.random() + np.random.random()

def closure(own=np.random.default_rng(0)):
    return lambda x: x @ x + own.random()

@functools.cache
def cached(x):
    return x[0] + rng.random()

class OnTheClass:
    calls = 0

    def __call__(self, x):
        OnTheClass.calls += 1
        return x @ x + 1 / self.calls + rng.random()

class Shaky(ss.Particle):
    def move(self):
        super().move()
        self.position = self.position * rng.random() * random.random()
"""
CASES = {
    "a module's variables": lambda m: (ss.Problem(m.in_the_module, BOX), {}),
    "through the module": lambda m: (ss.Problem(lambda x: x @ x + m.rng.random(), BOX), {}),
    "global generators": lambda m: (ss.Problem(m.global_generators, BOX), {}),
    "a closure": lambda m: (ss.Problem(m.closure(), BOX), {}),
    "a cache": lambda m: (ss.Problem(lambda x: m.cached(tuple(x)), BOX), {}),
    "a class": lambda m: (ss.Problem(m.OnTheClass(), BOX), {}),
    "declared noise": lambda m: (ss.Problem(lambda x, r: x @ x + r.random(), BOX, noisy=True), {}),
    "a particle": lambda m: (ss.problems.sphere(3), {"particle": m.Shaky}),
}


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Import a user's module afresh, and seed the global generators."""
    (tmp_path / "users_code.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)

    def fresh():
        sys.modules.pop("users_code", None)
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        return importlib.import_module("users_code")

    yield fresh
    del sys.modules["users_code"]


@pytest.mark.parametrize("case", CASES)
def test_the_run_is_as_if_unseen_and_the_controls_show_that_run(make, module, case):
    def start():
        problem, settings = CASES[case](module())
        return make(problem=problem, steps=1, **settings)

    def finish(model):
        for _ in range(3):
            model.step()
        return [particle.best_value for particle in model.particles]

    unseen, model = finish(start()), start()
    ss.viewer.picture(model)
    player = Player(model)
    player.go(4)
    player.pick(0)
    player.silence()  # the fork takes the same steps again
    assert player.frame()["trouble"] == ""
    assert "lighter is better" in player._picture.figure.axes[2].get_title()
    assert [run.snapshot(4).best_values.tolist() for run in player.runs] == [unseen, unseen]
    assert finish(model) == unseen


def test_an_objective_that_imports_its_state_is_never_called(make, module):
    def importing(x):
        import users_code

        return users_code.rng.random()

    users = module()
    model, before = make(problem=ss.Problem(importing, BOX)), users.rng.bit_generator.state
    ss.viewer.picture(model)
    with pytest.raises(ValueError, match="import it at the top"):
        ss.viewer.Stepper(model)
    assert users.rng.bit_generator.state == before


def test_a_class_defined_in_a_script_keeps_its_own_methods(make):
    calls = []

    class Logged:
        def __call__(self, x):
            calls.append(x)
            return x @ x

    model = make(problem=ss.Problem(Logged(), BOX))
    ss.viewer.picture(model)
    model.step()
    assert len(calls) == model.evaluations


def test_an_objective_that_cannot_be_copied_is_never_called(make):
    lock, calls = threading.Lock(), []

    def guarded(x):
        with lock:
            calls.append(x)
        return x @ x

    model = make(problem=ss.Problem(guarded, BOX))
    ss.viewer.picture(model)
    with pytest.raises(ValueError, match=r"cannot be copied .*model\.step\(\) yourself"):
        ss.viewer.Stepper(model)
    assert len(calls) == model.evaluations
