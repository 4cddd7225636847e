"""The reader sees what pdflatex printed for each case of printed.toml."""

import pytest

from stabproof.documents.manuscript import read_manuscript
from tests.documents.tex.printing import cases, lay_out, page

CASES = cases()


@pytest.mark.parametrize("name", CASES)
def test_the_page_is_what_pdflatex_prints(name, tmp_path):
    case = CASES[name]
    manuscript = read_manuscript(lay_out(case, tmp_path))
    assert page(manuscript) == ("?" if case.get("unread") else case["prints"])
    assert manuscript.problems == []
