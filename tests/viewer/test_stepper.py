import socket

import networkx as nx
import pytest

import socialswarm as ss
from socialswarm.viewer import display


def test_it_shows_the_models_own_steps_and_leaves_the_model(make):
    model = make(problem=ss.problems.rastrigin(3), steps=2)
    stepper = ss.viewer.Stepper(model, 10, particle=3)
    stepper.iteration = 3
    third = stepper.widget.frame
    stepper.iteration = 12
    assert stepper.widget.frame["image"] != third["image"]
    stepper.iteration = 3
    assert stepper.widget.frame == third

    assert model.iteration == 2
    model.step()
    assert repr(stepper.explanation) == repr(model.particle(3).explain())
    assert stepper._repr_mimebundle_()["image/png"] == display.as_png(ss.viewer.picture(model, 3))
    with pytest.raises(ValueError, match="at most 12; got 13"):
        stepper.iteration = 13


def test_particles_go_by_the_users_own_labels(make):
    label = (0, 1)
    stepper = ss.viewer.Stepper(make(nx.path_graph(["a", label]), steps=1))
    assert stepper.particle is stepper.explanation is None
    stepper.particle = label
    assert stepper.particle == label and stepper.widget.frame["picked"] is not None
    assert "application/vnd.jupyter.widget-view+json" in stepper._repr_mimebundle_()
    with pytest.raises(KeyError, match="no node 'b'"):
        stepper.particle = "b"


def test_refusals(make):
    with pytest.raises(TypeError, match="SwarmModel"):
        ss.viewer.Stepper(make().swarm)
    with pytest.raises(ValueError, match="keeps state"):
        ss.viewer.Stepper(make(problem=ss.problems.sphere(2).replace(reset=list)))
    with pytest.raises(MemoryError, match="GB"):
        ss.viewer.Stepper(make(), 10**12)
    with pytest.raises(ValueError, match="share a problem and an iteration"):
        ss.viewer.page({"a": make(), "b": make(steps=1)})


def test_without_the_extra_it_says_how_to_install_it(python):
    printed = python("""
        import sys
        sys.modules.update(anywidget=None, ipywidgets=None, traitlets=None)
        import socialswarm as ss
        try:
            ss.viewer.page()
        except ModuleNotFoundError as error:
            print(error)
    """)
    assert printed.endswith('pip install ".[view]"')


def test_a_port_that_is_taken_or_impossible():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(OSError, match=f"port {port} .*choose another"):
            ss.viewer.serve(port=port, open_browser=False)
    with pytest.raises(ValueError, match="at most 65,535"):
        ss.viewer.serve(port=70_000, open_browser=False)
