import networkx as nx
import numpy as np
import pytest

import socialswarm as ss


def test_forward_back_and_jump_show_the_models_own_steps(make):
    model = make(problem=ss.problems.rastrigin(3), steps=2)
    stepper = ss.viewer.Stepper(model, 10, particle=3)
    assert stepper.back.disabled
    stepper.forward.click()
    third = stepper.image.value, stepper.text.value
    stepper.jump.value = 4
    assert stepper.image.value != third[0]
    stepper.back.click()
    assert (stepper.image.value, stepper.text.value) == third
    assert stepper.iteration == stepper.jump.value == 3

    assert model.iteration == 2
    model.step()
    assert repr(stepper.explanation) == repr(model.particle(3).explain())
    assert third[0] == ss.viewer.display.as_png(ss.viewer.picture(model, 3))
    stepper.iteration = 12
    assert stepper.forward.disabled
    with pytest.raises(ValueError, match="at most 12; got 13"):
        stepper.iteration = 13


def test_it_steps_a_copy_of_the_objective_and_takes_no_step_twice(make):
    noise = np.random.default_rng(0)
    model = make(problem=ss.Problem(lambda x: x @ x + noise.random(), [(-1, 1)] * 2))
    stepper = ss.viewer.Stepper(model, particle=0, contours=False)
    stepper.iteration = 5
    stepper.iteration = 3
    for _ in range(3):
        model.step()
    assert repr(stepper.explanation) == repr(model.particle(0).explain())


def test_labels_stay_text_and_there_is_a_still_for_code_hosts(make):
    stepper = ss.viewer.Stepper(make(nx.path_graph(["<b>x</b>", (0, 1)]), steps=1))
    assert stepper.particle is stepper.explanation is None
    stepper.menu.label = "<b>x</b>"
    assert stepper.particle == "<b>x</b>"
    assert "&lt;b&gt;x" in stepper.text.value and "<b>" not in stepper.text.value
    bundle = stepper._repr_mimebundle_()
    assert bundle["image/png"].startswith(b"\x89PNG")
    assert "application/vnd.jupyter.widget-view+json" in bundle


def test_it_ends_with_the_budget(make):
    stepper = ss.viewer.Stepper(make(evaluations=15))
    stepper.jump.value = 50
    assert stepper.iteration == stepper.jump.value == stepper.slider.max == 2


def test_a_step_that_raises_is_reported(make):
    class Fragile(ss.Particle):
        def move(self):
            1 / (3 - self.model.iteration)

    stepper = ss.viewer.Stepper(make(particle=Fragile))
    stepper.jump.value = 5
    assert stepper.iteration == 2
    assert "Step 3 raised ZeroDivisionError" in stepper.text.value


def test_refusals(make):
    with pytest.raises(TypeError, match="SwarmModel"):
        ss.viewer.Stepper(make().swarm)
    with pytest.raises(ValueError, match="keeps state"):
        ss.viewer.Stepper(make(problem=ss.problems.sphere(2).replace(reset=list)))
    with pytest.raises(MemoryError, match="GB"):
        ss.viewer.Stepper(make(), 10**12)
