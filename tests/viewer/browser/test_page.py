import base64
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import networkx as nx
import psutil
import pytest
from playwright.sync_api import expect

import socialswarm as ss
from socialswarm.viewer.drawing.picture import as_png

SERVER = """
import signal
import networkx as nx
import socialswarm as ss

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
model = None
{setup}
ss.viewer.serve(model, port=0, open_browser=False)
"""


@contextmanager
def serving(setup=""):
    """A server's process and address. It must listen on this computer alone."""
    command = [sys.executable, "-c", SERVER.format(setup=setup)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            greeting = server.stdout.readline()
            assert greeting.startswith("The live page is at "), greeting
            address = greeting.split()[5]
            sockets = psutil.Process(server.pid).net_connections()
            assert [s.laddr for s in sockets] == [("127.0.0.1", urlsplit(address).port)]
            yield server, address
        finally:
            server.kill()


@pytest.fixture(scope="module")
def address():
    with serving() as (_, address):
        yield address


@pytest.fixture
def visitor(user, address):
    user.tab.goto(address)
    user.wait()
    yield user
    assert user.tab.errors == []


def chosen(graph=ss.topologies.ring, seed=1):
    return ss.SwarmModel(ss.Swarm(graph(20)), ss.problems.rastrigin(2), seed)


def test_forward_back_slider_and_picking_on_the_picture(visitor):
    visitor.button("Forward").click(click_count=3)
    visitor.sees(chosen(), 3)
    visitor.press("Back")
    visitor.sees(chosen(), 2)
    visitor.control("Slide to a step").fill("40")
    model = visitor.sees(chosen(), 40)

    image = visitor.root.locator("img")
    image.click(position={"x": 245, "y": 70})  # the top of the ring
    expect(visitor.root.locator(".move")).to_have_text(repr(model.particle(0).explain()))
    own = ss.viewer.display.draw(ss.viewer.display.blank({"ring": model}), model, 0)
    assert base64.b64decode(image.get_attribute("src").partition(",")[2]) == as_png(own)


def test_pause_and_reset_during_the_fastest_play(visitor):
    for _ in range(4):
        visitor.play(5)
        assert visitor.pause() == visitor.step
        visitor.sees(chosen(), visitor.step)
        visitor.play(2)
        visitor.press("Reset")
        expect(visitor.button("Play")).to_be_visible()
        assert visitor.step == 0


def test_a_seed_typed_during_play_is_kept_and_starts_a_new_run(visitor):
    visitor.play(2)
    visitor.control("Seed").fill("4")
    visitor.passes(visitor.step + 3)
    visitor.control("Seed").press_sequentially("2")
    visitor.control("Seed").press("Enter")
    visitor.sees(chosen(seed=42), 0)

    visitor.enter("Seed", "<b>x</b>")
    expect(visitor.root.get_by_role("alert")).to_contain_text("not “<b>x</b>”")
    expect(visitor.button("Play")).to_be_hidden()
    visitor.enter("Seed", 7)
    visitor.sees(chosen(seed=7), 0)


def test_two_networks_a_fork_and_a_discovery(visitor, keep):
    visitor.choose("Beside it", "star")
    visitor.enter("Step", 3)
    visitor.choose("Particle", "2")
    visitor.choose("Cut an edge", "1")
    visitor.press("Silence it")
    visitor.choose("Follow a discovery", "this particle's best now")
    visitor.enter("Step", 30)
    visitor.sees(chosen(), 30)
    visitor.sees(chosen(ss.topologies.star), 30, run=1)
    fork = chosen()
    for _ in range(3):
        fork.step()
    fork.remove_edge(1, 2)
    fork.silence(2)
    visitor.sees(fork, 30, run=2)
    expect(visitor.root.locator(".spread").nth(0)).to_contain_text(" from 2 in step")
    keep("fork")
    visitor.press("Undo")
    expect(visitor.status).to_have_count(2)


@pytest.mark.parametrize("rule", ["FullyInformed", "Binary", "Imitation"])
def test_everything_is_in_view_at_every_width(visitor, keep, rule):
    visitor.choose("Network", "gbest")
    visitor.choose("Rule", rule)
    visitor.choose("Particle", "3")
    visitor.enter("Step", 4)
    for width in (800, 1024, 1366):
        visitor.tab.set_viewport_size({"width": width, "height": 768})
        visitor.sees_everything()
        keep(f"{rule}-{width}")


def test_other_sites_are_refused(tab, address):
    request = {"action": "go", "value": 1}
    assert tab.request.post(address, data=request).json()["step"] == 1
    for headers in ({"Host": "elsewhere.invalid"}, {"Content-Type": "text/plain"}):
        assert tab.request.post(address, data=request, headers=headers).status == 403


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send one process a Ctrl+C")
def test_a_users_own_model_and_ctrl_c_during_play(user):
    setup = """
graph = nx.path_graph(["<b>x</b>", "$x_1", (0, 1), 5])
problem = ss.Problem(lambda x: abs(x).sum(), [(-1, 2)] * 3, name="<i>mine</i>")
model = ss.SwarmModel(ss.Swarm(graph), problem, seed=4)
model.step()
"""
    exec(setup, given := {"ss": ss, "nx": nx})
    with serving(setup) as (server, address):
        user.tab.goto(address)
        user.sees(given["model"], 1)
        user.choose("Particle", "<b>x</b>")
        expect(user.root).to_contain_text("Particle '<b>x</b>' in step 1")
        expect(user.root).to_contain_text("lowest value of <i>mine</i>")
        user.play(3)
        server.send_signal(signal.SIGINT)
        assert (server.communicate(timeout=120)[0], server.returncode) == ("", 0)
        expect(user.root.get_by_role("alert")).to_contain_text("The server has stopped")
