"""The notebooks run, also with each change that they suggest, and store what they give.

To store new outputs: REFRESH_NOTEBOOKS=1 pytest tests/test_notebooks.py
"""

import json
import os
import re
import sys
from pathlib import Path
from types import ModuleType

import matplotlib.pyplot as plt
import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[1] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))


def sources(path, kind):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


def suggestions(path):
    """The changes under the heading "Try", which read: - `old code` to `new code`: ..."""
    section = "\n".join(sources(path, "markdown")).split("\n## Try\n")[1]
    lines = re.findall(r"^- .*", section, re.M)
    return [re.match(r"- `(.+?)` to `(.+?)`", line).groups() for line in lines]


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def words(notebook):
    """What it prints and shows as text, less spacing, which varies with pandas' version."""
    texts = [out.get("text") or out.data["text/plain"] for out in outputs(notebook)]
    return [line.split() for text in texts for line in text.splitlines()]


def execute(path, folder):
    notebook = nbformat.read(path, 4)
    client = NotebookClient(
        notebook,
        timeout=300,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": folder}},
    )
    client.execute(env={k: v for k, v in os.environ.items() if k != "MPLBACKEND"})
    for output in outputs(notebook):  # a stored widget would hide its still picture
        output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    notebook.metadata.language_info = {"name": "python"}
    return notebook


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_reads_without_running(path, tmp_path):
    fresh = execute(path, tmp_path)
    if os.environ.get("REFRESH_NOTEBOOKS"):
        nbformat.write(fresh, path)
    stored = nbformat.read(path, 4)

    assert not [out.text for out in outputs(fresh) if out.get("name") == "stderr"]
    assert words(stored) == words(fresh)
    assert any("image/png" in output.get("data", {}) for output in outputs(stored))
    assert path.stat().st_size < 300_000
    assert "site-packages" not in json.dumps(stored)


@pytest.fixture
def run_cells(tmp_path, monkeypatch):
    """Run cells in this process, which is quicker than starting a kernel. Gives their variables."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "lesson", lesson := ModuleType("lesson"))
    lesson.display = repr

    def run(cells):
        for cell in cells:
            exec(cell, vars(lesson))
            plt.close("all")
        return lesson

    return run


def changed(path, old, new):
    cells = sources(path, "code")
    assert "".join(cells).count(old) == 1
    return [cell.replace(old, new) for cell in cells]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [pytest.param(p, *it, id=f"{p.name[0]}: {it[1]}") for p in NOTEBOOKS for it in suggestions(p)],
)
def test_a_suggested_change_runs(path, old, new, run_cells):
    run_cells(changed(path, old, new))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_each_cell_can_run_twice(path, run_cells):
    run_cells(cell for cell in sources(path, "code") for _ in range(2))


def test_the_longer_bridge_is_judged_by_the_group_beyond_it(run_cells):
    path = FOLDER / "3-following-a-discovery.ipynb"
    lesson = run_cells(changed(path, *suggestions(path)[0]))
    assert (lesson.far_group, lesson.helped) == ([9, 10, 11, 12, 13, 14], 3)
