"""Tests in a real browser. Set SCREENSHOTS to a folder to keep what it showed."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
LOCAL = ("http://127.0.0.1:", "file:", "data:", "blob:")
PATIENCE = 120_000  # milliseconds; only a failing test waits so long

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def tab(browser):
    """A tab that must ask for nothing from another computer. `errors` lists its scripts'."""
    page, outside = browser.new_page(viewport={"width": 1024, "height": 900}), []
    page.set_default_timeout(PATIENCE)
    page.errors = []
    page.on("request", lambda r: r.url.startswith(LOCAL) or outside.append(r.url))
    page.on("pageerror", lambda error: page.errors.append(error))
    yield page
    page.close()
    assert outside == []


@pytest.fixture
def keep(tab):
    def screenshot(name):
        if folder := os.environ.get("SCREENSHOTS"):
            tab.screenshot(path=Path(folder, f"{name}.png"), full_page=True)

    return screenshot


@pytest.fixture
def user(tab):
    return User(tab)


class User:
    """Works the controls of the stepper or the live page, and waits for each answer."""

    def __init__(self, tab):
        self.tab, self.root = tab, tab.locator(".swarm").first
        self.status = self.root.locator(".status")

    def wait(self):
        expect(self.root).to_have_attribute("aria-busy", "false")

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def control(self, label):
        return self.root.get_by_label(label, exact=True)

    def press(self, name):
        self.button(name).click()
        self.wait()

    def choose(self, menu, option):
        self.control(menu).select_option(label=option)
        self.wait()

    def enter(self, box, text):
        self.control(box).fill(str(text))
        self.control(box).press("Enter")
        self.wait()

    @property
    def step(self):
        return int(re.search(r"after step (\d+)", self.status.first.text_content())[1])

    def passes(self, step):
        """Wait until play has come to this step."""
        self.tab.wait_for_function(
            "step => +document.querySelector('.swarm [name=slider]').value >= step", arg=step
        )

    def play(self, steps):
        """Play at the fastest speed, and leave it playing after so many steps."""
        start = self.step
        self.control("Speed").select_option(label="fastest")
        self.button("Play").click()
        self.passes(start + steps)

    def pause(self):
        """Press Pause, and give the step that was on screen at that very moment."""
        status = self.button("Pause").evaluate(
            "it => (it.click(), it.closest('.swarm').querySelector('.status').innerText)"
        )
        self.wait()
        return int(re.search(r"after step (\d+)", status)[1])

    def sees(self, model, step, run=0):
        """The controls must come to show this model at this step."""
        model = model.fork()
        while model.iteration < step:
            model.step()
        expect(self.status.nth(run)).to_contain_text(
            f"after step {step} and {model.evaluations:,} evaluations, "
            f"the best value is {model.best_value:.6g},"
        )
        return model

    def sees_everything(self):
        """Nothing may stick out at the sides, or lie on anything else."""
        faults = self.root.evaluate("""root => {
            const parts = [...root.querySelectorAll("button, select, input, img, p, pre")]
                .filter((part) => part.offsetWidth)
            const room = root.getBoundingClientRect(), box = (e) => e.getBoundingClientRect()
            const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1
                && a.top < b.bottom - 1 && b.top < a.bottom - 1
            return parts.filter((part) =>
                box(part).right > Math.min(room.right, innerWidth)
                || (part.matches("p, pre") && part.scrollWidth > part.clientWidth)
                || parts.some((other) => other != part && meet(box(part), box(other)))
            ).map((part) => part.outerHTML.slice(0, 60))
        }""")
        assert faults == []
