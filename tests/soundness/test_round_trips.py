"""What is printed is what was checked: a term that is printed and read back is the same term."""

import re
from random import Random

import pytest

from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.model.building import model_of
from stabproof.documents.notation import Notation
from stabproof.kernel.algebra import normal_form
from stabproof.report.latex import latex
from stabproof.syntax.claims import parse_given
from stabproof.terms.printing import to_text
from stabproof.terms.sorts import REAL
from stabproof.terms.substitution import substitute
from tests.soundness.families import FAMILIES, generated


def _claims(family, count):
    random = Random(family)
    for posed in (generated(random, family) for _ in range(count)):
        setting = parse_given(posed.given, about=[posed.claim])
        yield posed, setting, setting.term(posed.claim)


@pytest.mark.parametrize("family", FAMILIES)
def test_plain_text_reads_back_as_the_same_term(family):
    for _, setting, term in _claims(family, 40):
        read = setting.term(to_text(term))
        # `2*B*u` is printed for both of its groupings.
        assert read == term or (family == "matrices" and normal_form(read) == normal_form(term))


def _renamed(read, term):
    """With the claim's own variables. A paper's are named by their notation, as `a_①` is."""
    own = {variable.data: variable for variable in term.free}
    return substitute(read, {variable: own.get(re.split("[_(]", variable.data)[0], variable) for variable in read.free})


# A paper says in prose what its matrices, laws, sets and norms are, so a lone formula of those is read otherwise.
_DECLARED_IN_PROSE = ("divergences", "matrices", "conditioning", "sets", "norms")


@pytest.mark.parametrize("family", [family for family in FAMILIES if family not in _DECLARED_IN_PROSE])
def test_latex_reads_back_as_the_same_term_up_to_algebra(family, write):
    compared = 0
    for posed, _, term in _claims(family, 20):
        # In a paper x^0 is a first iterate, a sum's limits are integers unasked, and no sign marks an extended sum.
        real_limit = "sum" in posed.claim and any(variable.sort == REAL for variable in term.free)
        if real_limit or "^{0}" in latex(term) or "_ext" in posed.claim or "sequence a" in posed.given:
            continue
        declared = [f"% stabproof: {line}" for line in posed.given if line.startswith(("integer", "vector"))]
        paper = model_of(read_manuscript(write("claim.tex", "\n".join([*declared, rf"\[ {latex(term)} \]"]))))
        (relation,) = paper.displays[0].relations
        assert normal_form(_renamed(Notation(paper).reader(relation).goal().term, term)) == normal_form(term), posed
        compared += 1
    assert compared >= 5
