"""Formulas that real papers type, and that math-core would not set as they are."""

import pytest

from stabproof.documents.tex.tokens import Source, tokenize
from stabproof.page.mathml import mathml


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        (r"\operatorname*{\mathbb{E}}_{h \sim \rho} h", "𝔼"),
        (r"\operatorname{\text{ argmin}}_x f", "argmin"),
        (r"\operatorname{tr} A", "tr"),
        (r"\Ddot{X} = 0 \qed", "<mover"),
    ],
)
def test_it_is_set_and_shows_no_command(formula, shown):
    page = mathml(list(tokenize(Source("a.tex", formula))))
    assert page.startswith("<math") and shown in page and "\\" not in page
