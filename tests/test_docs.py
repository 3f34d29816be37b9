"""The Python in the README and the manual runs, and their links lead somewhere."""

import re
import sys
from pathlib import Path
from types import ModuleType

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```(?:\n\n```text\n(.*?)^```)?", re.S | re.M)
LINK = re.compile(r"(?<!\w)\[[^]]*\]\((?!http)([^)#]*)#?([^)]*)\)")
CODE = {page: BLOCK.findall(page.read_text("utf-8")) for page in PAGES}


@pytest.mark.parametrize("page", [page for page in PAGES if CODE[page]], ids=lambda page: page.name)
def test_the_code_runs(page, tmp_path, monkeypatch, capsys):
    """A text block straight after a block of Python must be what it prints."""
    monkeypatch.chdir(tmp_path)
    script = ModuleType(f"page_{page.stem.replace('-', '_')}")
    monkeypatch.setitem(sys.modules, script.__name__, script)
    for code, shown in CODE[page]:
        exec(compile(code, page.name, "exec"), vars(script))
        printed = capsys.readouterr().out
        assert not shown or printed.split() == shown.split(), printed
    plt.close("all")


@pytest.mark.parametrize(
    "page", [*PAGES, *sorted(ROOT.glob("notebooks/*.ipynb"))], ids=lambda page: page.name
)
def test_the_links_lead_somewhere(page):
    for path, anchor in LINK.findall(page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
