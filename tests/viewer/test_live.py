import socket
from functools import partial

import pytest

import socialswarm as ss
from socialswarm.viewer import display
from socialswarm.viewer.session import DEFAULTS, MENUS, Session, chosen, partner


def test_importing_needs_no_extra_and_using_one_says_how_to_install_it(python):
    printed = python("""
        import sys
        sys.modules.update(solara=None, ipywidgets=None)
        import socialswarm as ss
        for use in (ss.viewer.Stepper, ss.viewer.page, ss.viewer.serve):
            try:
                use(None)
            except ModuleNotFoundError as error:
                print(error)
    """)
    commands = [line.split(": ")[-1] for line in printed.splitlines()]
    assert commands == [f'pip install ".[{extra}]"' for extra in ("notebook", "view", "view")]


def test_every_choice_on_the_menus_runs():
    for menu, options in MENUS.items():
        for option in options:
            choices = DEFAULTS | {menu: option}
            others = partner(choices, menu)
            assert menu not in others
            model = chosen(**choices | others)
            model.step()
            assert model.iteration == 1


def test_a_choice_that_cannot_be_met_is_explained():
    session = Session(partial(chosen, **DEFAULTS | {"topology": "von-neumann", "particles": 5}))
    session.step()
    assert "try 9" in session.trouble
    assert session.running  # or SolaraViz would disable its buttons until Reset


def test_a_session_stops_with_the_budget(make):
    model = make(evaluations=10)
    session = Session(lambda: (model, display.picture({"": model})))
    session.step()
    session.step()
    assert (session.steps, session.running) == (1, False)


def test_a_port_that_is_taken_or_impossible():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(OSError, match=f"port {port} .*choose another"):
            ss.viewer.serve(port=port, open_browser=False)
    with pytest.raises(ValueError, match="at most 65,535"):
        ss.viewer.serve(port=70_000, open_browser=False)


def test_the_page_in_a_notebook_steps_a_fork_and_reports_to_nobody(python, tmp_path):
    printed = python(
        """
        import os
        del os.environ["PYTEST_CURRENT_TEST"]  # on which Solara keeps quiet by itself
        import ipyvuetify as v, solara.server.telemetry as telemetry
        import socialswarm as ss

        telemetry.jupyter_start = telemetry.track = lambda *_: print("telemetry")
        model = ss.SwarmModel(ss.Swarm(ss.topologies.ring(5)), ss.problems.sphere(2), seed=1)
        page = ss.viewer.page(model)

        def within(widget):
            yield widget
            for child in getattr(widget, "children", ()):
                yield from within(child)

        next(w for w in within(page) if isinstance(w, v.Btn) and "Step" in w.children).click()
        assert not any(getattr(w, "tag", "") == "iframe" for w in within(page))
        print(model.iteration, *(w for w in within(page) if isinstance(w, str) and "seed 1" in w))
        """,
        SOLARA_HOME=str(tmp_path),
    )
    assert "telemetry" not in printed
    assert "\n0 ring, 5 particles; Constriction on sphere-2, seed 1; step 1;" in f"\n{printed}"
