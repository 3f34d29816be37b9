"""Every public name has a NumPy-style docstring. The examples run with the other doctests."""

import doctest
import inspect
import re
import runpy
from pathlib import Path

import pytest
from numpydoc.validate import validate

PUBLIC = runpy.run_path(Path(__file__).parents[1] / "docs" / "public_names.py")
NAMES = {name: it for name, it in PUBLIC["public_names"]().items() if callable(it)}

# The codes of numpydoc's checks.
SUMMARY = {"GL06", "GL08", "SS01"}
PARAMETERS = {"PR01", "PR02", "PR07", "PR10"}
RETURNS = {"RT01", "YD01"}


def faults(name, codes):
    errors = [text for code, text in validate(name)["errors"] if code in codes]
    private = r"Parameters \{'_\w+'\} not documented"
    return [f"{name}: {text}" for text in errors if not re.fullmatch(private, text)]


def example_code(it):
    examples = doctest.DocTestParser().get_examples(it.__doc__ or "")
    return "".join(example.source for example in examples if doctest.SKIP not in example.options)


@pytest.mark.parametrize("name", NAMES)
def test_a_public_name_is_described(name):
    it = NAMES[name]
    parameters = set() if it.__name__ in PUBLIC["GIVEN"] else PARAMETERS
    found = faults(name, SUMMARY | parameters | RETURNS)
    if not example_code(it):
        found.append(f"{name}: no example that runs")
    for member in PUBLIC["public_members"](it) if inspect.isclass(it) else ():
        if not callable(method := getattr(it, member)):
            found += faults(f"{name}.{member}", SUMMARY)
            continue
        found += faults(f"{name}.{member}", SUMMARY | PARAMETERS | RETURNS)
        if not re.search(rf"\b{member}\(", example_code(method) + example_code(it)):
            found.append(f"{name}.{member}: no example shows it, here or in its class")
    assert not found, "\n".join(found)
