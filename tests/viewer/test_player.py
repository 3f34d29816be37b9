import json
import math

import networkx as nx
import pytest

import socialswarm as ss
from socialswarm.viewer import menus
from socialswarm.viewer import player as players
from socialswarm.viewer.player import Player


@pytest.fixture(autouse=True)
def endless_patience(monkeypatch):
    monkeypatch.setattr(players, "PATIENCE", math.inf)


def ask(player, action, value=None, **more):
    return json.loads(json.dumps(player.answer({"action": action, "value": value, **more})))


def test_every_choice_on_the_menus_runs():
    for name, menu in menus.MENUS.items():
        for option in menu.options:
            choices = menus.choose(menus.DEFAULTS, name, option)
            assert choices[name] == option
            for model in menus.models(choices).values():
                model.step()
                assert model.iteration == 1


def test_an_impossible_choice_is_explained_in_the_pages_words():
    player = Player(None)
    ask(player, "choose", ["particles", "5"])
    frame = ask(player, "choose", ["network", "von-neumann"])
    assert "image" not in frame and "Set Particles to one of 9, 12," in frame["trouble"]
    frame = ask(player, "choose", ["particles", "9"])
    assert (frame["trouble"], len(frame["names"])) == ("", 9)


def test_an_action_holds_for_the_step_on_screen(make):
    player = Player(make())
    ask(player, "go", 8)
    assert ask(player, "pick", 1, step=7)["step"] == 7


def test_a_long_jump_reports_how_far_it_has_come(make, monkeypatch):
    monkeypatch.setattr(players, "PATIENCE", -1)
    assert ask(Player(make()), "go", 50) == {"pending": 50, "reached": 0}


def test_it_ends_with_the_budget(make):
    frame = ask(Player(make(evaluations=15)), "go", 50)
    assert frame["step"] == frame["last"] == 2
    assert frame["runs"][0]["status"].endswith("The run is over.")


def test_a_step_that_raises_is_reported(make):
    class Fragile(ss.Particle):
        def move(self):
            1 / (3 - self.model.iteration)

    frame = ask(Player(make(particle=Fragile)), "go", 5)
    assert frame["step"] == 2 and "Step 3 raised ZeroDivisionError" in frame["trouble"]


def test_a_fork_is_the_model_changed_at_the_step_on_screen(make):
    player, model = Player(make()), make(steps=2)
    ask(player, "pick", 1)
    ask(player, "silence", step=6)
    frame = ask(player, "cut", 0, step=2)  # an earlier change takes the later one back
    assert (frame["cut"], frame["silence"]) == ([2], True)
    model.remove_edge(0, 1)
    for _ in range(8):
        model.step()
    assert (player.fork.snapshot(10).positions == model.positions).all()
    assert (player.runs[0].snapshot(10).positions == make(steps=10).positions).all()
    assert len(ask(player, "reset")["runs"]) == 1


def test_a_removed_particle_keeps_its_last_move_and_the_status_lists_what_is_unusual(make):
    player = Player(make(delay=1, events=[ss.Silence(3, at=2), ss.Cut(0, 1, at=9)]))
    ask(player, "pick", 1)
    frame = ask(player, "remove", step=4)
    plain, fork = frame["runs"]
    assert plain["move"] == fork["move"] and not frame["remove"]
    assert fork["status"].endswith(
        "late: 1. From step 2, 3 is silenced. From step 5, 1 is removed."
    )
    assert "has been removed" in ask(player, "go", 5)["runs"][1]["move"]


def test_a_spread_that_cannot_be_known_is_not_drawn(make):
    class Liar(ss.Particle):
        def tell(self):
            return self.best._replace(cost=-1.0, position=self.best.position / 2)

    player = Player(make(particle=Liar))
    ask(player, "follow", "swarm")
    assert "cannot be known" in ask(player, "go", 9)["runs"][0]["spread"]


def test_following_shows_the_cascade_up_to_the_step(make):
    model = make(nx.path_graph("abcde"))
    player, finder = Player(model), model.particles[model.best.finder].label
    ask(player, "follow", "swarm")
    ask(player, "go", 30)
    frame = ask(player, "go", 3)
    trace = make(nx.path_graph("abcde"), steps=3).trace
    cascade = trace.cascade(trace.records[0])
    spread = player.runs[0].snapshot(3, trace.records[0]).spread
    assert ["abcde"[i] for i in spread.reached] == cascade["particle"].tolist()
    assert ["abcde"[i] for i in spread.source[1:]] == [path[-2] for path in cascade["path"][1:]]
    assert f"by {finder} in step 0. So far {len(cascade) - 1} of" in frame["runs"][0]["spread"]
    assert ask(player, "follow")["runs"][0]["spread"] == ""


def test_side_by_side_a_particle_is_picked_by_its_label(make):
    player = Player({"long": make(nx.path_graph("abc")), "short": make(nx.path_graph("bc"))})
    assert [run["move"][:12] for run in ask(player, "pick", 1)["runs"]] == ["Particle 'b'"] * 2
    assert ask(player, "pick", 0)["runs"][1]["move"] == ""


def test_tabs_do_not_share_their_controls():
    first = Player(None)
    second = first.twin()
    ask(second, "choose", ["network", "star"])
    assert ask(first, "go", 1)["runs"][0]["status"].startswith("ring: after step 1")


@pytest.mark.parametrize("request_", [{"action": "frame", "value": None}, {"action": "go"}, []])
def test_a_bad_request_gets_an_answer(make, request_):
    assert "could not be done" in Player(make()).answer(request_)["failure"]
