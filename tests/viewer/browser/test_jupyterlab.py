import json
import os
import re
import secrets
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

import socialswarm as ss

MODEL = "ss.SwarmModel(ss.Swarm(ss.topologies.ring(9)), ss.problems.rastrigin(2), seed=3)"
CELLS = [
    f"import socialswarm as ss\nmodel = {MODEL}\nmodel.step()\npages = []",
    "pages.append(ss.viewer.page(model))\npages[-1]",
    "print('at', model.iteration, [page.iteration for page in pages])",
    "pages[-1].iteration = 17",
    "ss.viewer.explore(model.trace)",
]
QUIET = [
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@pytest.fixture
def lab(tab, tmp_path):
    """A tab with the notebook open in a JupyterLab of its own."""
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "test.ipynb")
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(tmp_path / f".{name}") for name in homes}
    (settings := tmp_path / ".JUPYTER_CONFIG_DIR/labconfig").mkdir(parents=True)
    no_news = {"disabledExtensions": {"@jupyterlab/apputils-extension:announcements": True}}
    (settings / "page_config.json").write_text(json.dumps(no_news))
    environment["JUPYTER_TOKEN"] = token = secrets.token_hex()
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", *QUIET]
    command += ["--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            found = (re.search(r"http://127.0.0.1:[1-9]\d*", line) for line in server.stderr)
            tab.goto(f"{next(filter(None, found))[0]}/lab/tree/test.ipynb?token={token}")
            tab.wait_for_function(
                "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
                " == 'idle'"
            )
            yield tab
        finally:
            server.terminate()
            server.communicate()


def command(lab, name):
    lab.evaluate("name => jupyterapp.commands.execute(name).then(() => {})", name)


def run(lab, cell):
    """Run a cell to its end, and give its output."""
    lab.evaluate("cell => { jupyterapp.shell.currentWidget.content.activeCellIndex = cell }", cell)
    command(lab, "notebook:run-cell")
    return lab.locator(f".jp-Cell[data-windowed-list-index='{cell}'] .jp-OutputArea-output")


def test_the_controls_and_the_explorer_in_a_notebook(lab, user, keep):
    model = eval(MODEL, {"ss": ss})
    run(lab, 0)
    run(lab, 1)
    user.sees(model, 1)
    user.play(4)
    step = user.pause()
    assert step == user.step
    expect(run(lab, 2)).to_have_text(f"at 1 [{step}]")

    for width in (1366, 1024, 800):  # a change of layout loses nothing
        lab.set_viewport_size({"width": width, "height": 900})
        command(lab, "application:toggle-mode")
        user.sees(model, step)
        user.sees_everything()
        keep(f"lab-{width}")

    user.play(2)
    user.press("Reset")
    user.sees(model, 1)
    run(lab, 3)
    user.sees(model, 17)

    user.play(2)
    run(lab, 1)  # again, during play
    user.sees(model, 1)
    user.press("Forward")
    expect(output := run(lab, 2)).to_contain_text(", 2]")
    before = output.text_content()
    user.play(5)
    step = user.pause()
    expect(run(lab, 2)).to_have_text(before.replace(", 2]", f", {step}]"))  # the old one stood

    explorer = run(lab, 4).frame_locator("iframe")
    expect(explorer.get_by_text("was found by particle")).to_be_visible()
    keep("lab-explorer")
