"""The manual's lists of lemmas and axioms are those of the source."""

import runpy
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def pages():
    return runpy.run_path(str(DOCS / "generate.py"))["pages"]()


@pytest.mark.parametrize("name", ["library.md", "axioms.md"])
def test_the_page_is_current(pages, name):
    is_current = (DOCS / name).read_text("utf-8") == pages[name]
    assert is_current, "run `python docs/generate.py`"
