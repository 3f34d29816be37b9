"""Settings of the manual's site, which `make docs` builds with Sphinx.

The pages stay plain Markdown that reads well on a code host. The README is the front page, and its
"Manual" section is the navigation: to add a page, link to it there. The API reference is written
from the docstrings at each build.
"""

import inspect
import re
import sys
from collections import defaultdict
from pathlib import Path

from pygments.lexers import TextLexer

sys.path.insert(0, str(Path(__file__).parent))

from public_names import GIVEN, public_members, public_names

import socialswarm

project, release = "socialswarm", socialswarm.__version__
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**", "notebooks/*.ipynb"]
exclude_patterns = [".*", "out"]
extensions = ["myst_nb", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]

myst_heading_anchors = 4
nb_execution_mode = "off"  # the notebooks hold their outputs, and the tests keep those true

default_role = "code"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
autosummary_generate = False
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = project
html_static_path = html_css_files = ["site.css"]
html_show_copyright = html_copy_source = html_domain_indices = False

# The pages of the API reference: each title, and the parts of the package whose names it lists.
REFERENCE = {
    "Swarms, rules and events": ["swarm", "genetic"],
    "Variants": ["variants"],
    "Problems": ["problems", "bulk"],
    "Topologies": ["topologies"],
    "Running": ["driver"],
    "Agents": ["agents"],
    "Traces": ["flow"],
    "Counterfactuals": ["counterfactuals"],
    "Studies": ["studies"],
    "Statistics": ["statistics"],
    "Reports": ["report"],
    "Plots": ["plots"],
    "Viewer": ["viewer"],
    "Arithmetic": ["arithmetic"],
}
INTRODUCTION = """API reference
=============

Every public name, after `import socialswarm as ss`. In Python, `help()` gives the same text. Names
that are not here may change between releases.
"""


def directive(name, content=(), **options):
    lines = [f":{option}: {value}" for option, value in options.items()]
    return f"\n.. {name}\n" + "".join(f"   {line}\n" for line in [*lines, "", *content])


def entry(name, it):
    if not callable(it):
        return directive(f"data:: {name}", [f"A dict with the keys `{'`, `'.join(it)}`."])
    if not inspect.isclass(it):
        return directive(f"autofunction:: {name}")
    members = [
        f".. auto{'method' if callable(getattr(it, member)) else 'property'}:: {member}"
        for member in public_members(it)
    ]
    return directive(f"autoclass:: {name}{'()' * (it.__name__ in GIVEN)}", members)


def write_reference(app):
    title_of = {part: title for title, parts in REFERENCE.items() for part in parts}
    pages = defaultdict(dict)
    for name, it in public_names().items():
        pages[title_of[getattr(it, "__module__", name).split(".")[1]]][name] = it

    texts = {}
    for title in sorted(pages, key=list(REFERENCE).index):
        names = pages[title]
        table = [f"~{name}" for name, it in names.items() if callable(it)]
        texts[REFERENCE[title][0]] = (
            f"{title}\n{'=' * len(title)}\n"
            + directive("autosummary::", table, signatures="none")
            + "".join(entry(name, it) for name, it in names.items())
        )
    texts["index"] = INTRODUCTION + directive("toctree::", list(texts), maxdepth=2)

    folder = Path(__file__).with_name("reference")
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.rst").write_text(text, "utf-8")


def add_navigation(app, page, source):
    """Make a part of the sidebar from each heading under the README's "Manual"."""
    if page != root_doc:
        return
    for part in source[0].split("\n## Manual\n")[1].split("\n### ")[1:]:
        caption = part.splitlines()[0]
        pages = re.findall(r"\[([^]]+)\]\(([^)#]+)\.(?:md|ipynb)\)", part)
        lines = [f"{text[0].upper()}{text[1:]} <{path}>" for text, path in pages]
        lines[:0] = ["docs/reference/index"] * (caption == "Reference")
        source[0] += "\n".join(
            ["\n```{toctree}", ":hidden:", f":caption: {caption}", *lines, "```"]
        )


def escape_bars(app, what, name, it, options, lines):
    """Keep |x| an absolute value, which reStructuredText would take for a substitution."""
    lines[:] = [re.sub(r"\|(?=\S)([^|]*\S)\|", r"\\|\1\\|", line) for line in lines]


def setup(app):
    app.add_lexer("mermaid", TextLexer)  # drawing it would need the internet
    app.connect("autodoc-process-docstring", escape_bars)
    app.connect("builder-inited", write_reference)
    app.connect("source-read", add_navigation)
