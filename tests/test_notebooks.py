"""The notebooks run, and what they store is what they give.

To store new outputs: REFRESH_NOTEBOOKS=1 pytest tests/test_notebooks.py
"""

import json
import os
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[1] / "notebooks"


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


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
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
    for cell in stored.cells:
        for link in (
            re.findall(r"\]\(([^)#]+)", cell.source) if cell.cell_type == "markdown" else ()
        ):
            assert (FOLDER / link).exists()
