"""The live page in a real browser. Set SCREENSHOTS to a folder to keep what it showed."""

import base64
import os
import shutil
import signal
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import networkx as nx
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

import socialswarm as ss

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

# The server may look up and reach no host: an attempt is stopped, and shows in its output.
SERVER = """
import sys
import networkx as nx
import socialswarm as ss

def stay_home(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        if "127.0.0.1" not in repr(arguments[:2]):
            print("tried to reach", arguments, flush=True)
            raise OSError("no network in this test")

sys.addaudithook(stay_home)
model = None
{setup}
ss.viewer.serve(model, port=0, open_browser=False)
"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@contextmanager
def visit(browser, folder, setup=""):
    """A new server's page, which must load whole and from that server alone."""
    with subprocess.Popen(
        [sys.executable, "-c", SERVER.format(setup=setup)],
        cwd=folder,
        env=os.environ | {"SOLARA_HOME": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as server:
        try:
            greeting = server.stdout.readline()
            assert greeting.startswith("The live page is at "), greeting
            address = greeting.split()[5]
            sockets = psutil.Process(server.pid).net_connections()
            assert [s.laddr for s in sockets] == [("127.0.0.1", urlsplit(address).port)]

            page, faults = browser.new_page(viewport={"width": 1440, "height": 900}), []
            page.on(
                "request",
                lambda r: r.url.startswith((address, "data:", "blob:")) or faults.append(r.url),
            )
            page.on("response", lambda r: r.status < 400 or faults.append(r.url))
            page.on("pageerror", faults.append)
            page.goto(address, timeout=60_000)
            yield page
            assert faults == []
            page.close()
            server.send_signal(signal.SIGINT)
            assert (server.communicate(timeout=60)[0], server.returncode) == ("", 0)
        finally:
            server.kill()
            print(*([] if server.stdout.closed else server.stdout), sep="")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, menu, option):
    page.locator(".v-select", has=page.get_by_text(menu, exact=True)).click()
    page.get_by_role("option", name=option, exact=True).click()


def shows(page, model, steps):
    """The page must come to show `model` after `steps` more steps."""
    for _ in range(steps):
        model.step()
    expect(page.locator(".swarm-status")).to_contain_text(
        f"{type(model.swarm.rule).__name__} on {model.problem.name}, seed {model.seed}; "
        f"step {model.iteration}; best {model.best_value:.6g} after {model.evaluations:,} "
    )


def shows_picture(page, model):
    """The page's image must come to have just the pixels of the model's own."""
    page.wait_for_function(
        """wanted => {
            const shown = document.querySelector("img.swarm-picture");
            const own = (window[wanted] ??= Object.assign(new Image(), {src: wanted}));
            const pixels = image => {
                const canvas = document.createElement("canvas");
                [canvas.width, canvas.height] = [image.naturalWidth, image.naturalHeight];
                canvas.getContext("2d").drawImage(image, 0, 0);
                return canvas.toDataURL();
            };
            return shown.naturalWidth && own.naturalWidth && pixels(shown) === pixels(own);
        }""",
        arg="data:image/png;base64," + base64.b64encode(model._repr_png_()).decode(),
        polling=100,
    )


def keep(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), animations="disabled")


def test_choose_step_play_and_reset(browser, tmp_path):
    def model(graph=ss.topologies.ring, seed=1):
        return ss.SwarmModel(ss.Swarm(graph(20)), ss.problems.rastrigin(2), seed)

    with visit(browser, tmp_path) as page:
        for _ in range(2):  # the same seed replays the same run
            ring = model()
            shows(page, ring, 0)
            shows_picture(page, ring)
            for _ in range(2):
                press(page, "Step")
                shows(page, ring, 1)
            shows_picture(page, ring)
            press(page, "Reset")

        choose(page, "topology", "star")
        expect(page.locator(".swarm-status")).to_contain_text("star, 20 particles")
        page.get_by_label("seed").fill("7")
        page.keyboard.press("Enter")
        star = model(ss.topologies.star, 7)
        shows(page, star, 0)
        press(page, "▶")
        expect(page.locator(".swarm-status")).not_to_contain_text("step 0;")
        press(page, "❚❚")
        expect(page.get_by_role("button", name="Step", exact=True)).to_be_enabled()
        choose(page, "Pick a particle", "3")
        expect(page.locator(".swarm-move")).to_contain_text("Particle 3 in step")
        status, move = page.locator(".swarm-status, .swarm-move").all_text_contents()
        shows(page, star, int(status.split("; step ")[1].split(";")[0]))
        assert move == repr(star.particle(3).explain())
        keep(page, "star")

        choose(page, "rule", "Binary")  # which brings a problem of bits with it
        swarm = ss.Swarm(ss.topologies.star(20), ss.Binary())
        bits = ss.SwarmModel(swarm, ss.problems.peaks(100, 20, seed=1), 7)
        shows(page, bits, 0)
        press(page, "Step")
        shows(page, bits, 1)
        keep(page, "binary")

        page.get_by_label("seed").fill("<b>x</b>")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert").filter(has_text="seed")).to_contain_text("got '<b>x</b>'")
        keep(page, "bad-seed")

        other_site = urllib.request.Request(page.url, headers={"Host": "elsewhere.invalid"})
        with pytest.raises(urllib.error.HTTPError, match="400") as refusal:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(other_site)
        refusal.value.close()


def test_a_users_own_model(browser, tmp_path):
    setup = """
graph = nx.path_graph(["<b>x</b>", "$x_1", "{{ 1 + 1 }}", (0, 1), 5])
problem = ss.Problem(lambda x: abs(x).sum(), [(-1, 2)] * 3, name="<i>mine</i>")
model = ss.SwarmModel(ss.Swarm(graph), problem, seed=4)
model.step()
"""
    given = {"ss": ss, "nx": nx}
    exec(setup, given)
    model = given["model"]
    with visit(browser, tmp_path, setup) as page:
        shows(page, model, 0)
        press(page, "Step")
        shows(page, fork := model.fork(), 1)
        choose(page, "Pick a particle", "$x_1")
        expect(page.locator(".swarm-move")).to_have_text(repr(fork.particle("$x_1").explain()))
        keep(page, "own")
        press(page, "Reset")
        shows(page, model, 0)
