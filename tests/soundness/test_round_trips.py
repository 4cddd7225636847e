"""What is printed is what was checked: a term that is printed and read back is the same term."""

from random import Random

import pytest

from stabproof.checking.papers.posing import Problem
from stabproof.documents.paper import Paper
from stabproof.kernel.algebra import normal_form
from stabproof.report.latex import latex
from stabproof.syntax.claims import parse_given
from stabproof.terms.printing import to_text
from stabproof.terms.sorts import REAL
from tests.soundness.families import FAMILIES, generated


def _claims(family, count):
    random = Random(family)
    for posed in (generated(random, family) for _ in range(count)):
        setting = parse_given(posed.given, about=[posed.claim])
        yield posed, setting, setting.term(posed.claim)


@pytest.mark.parametrize("family", FAMILIES)
def test_plain_text_reads_back_as_the_same_term(family):
    for _, setting, term in _claims(family, 40):
        assert setting.term(to_text(term)) == term


# A document's divergences are opaque, so that family is left out.
@pytest.mark.parametrize("family", [family for family in FAMILIES if family != "divergences"])
def test_latex_reads_back_as_the_same_term_up_to_algebra(family, write):
    compared = 0
    for posed, _, term in _claims(family, 20):
        # In a paper x^0 is a first iterate, a sum's limits are integers unasked, and no sign marks an extended sum.
        real_limit = "sum" in posed.claim and any(variable.sort == REAL for variable in term.free)
        if real_limit or "^{0}" in latex(term) or "_ext" in posed.claim or "sequence a" in posed.given:
            continue
        declared = [f"% stabproof: {line}" for line in posed.given if line.startswith(("integer", "vector"))]
        paper = Paper(write("claim.tex", "\n".join([*declared, rf"\[ {latex(term)} \]"])))
        (relation,) = paper.displays[0].relations
        assert normal_form(Problem(relation, relation.formula, paper).generous.goal.term) == normal_form(term), posed
        compared += 1
    assert compared >= 5
