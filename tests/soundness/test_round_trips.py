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
from stabproof.terms.tree import transform
from stabproof.terms.vocabulary import KL, TV
from stabproof.vocabulary.probability import almost_surely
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


_IN_PROSE = {
    "distribution": "probability distributions",
    "finite": "finite sets",
    "sigma_algebra": r"$\sigma$-algebras",
}
# In a paper x^0 is a first iterate, and no sign marks an extended sum. Nor does a paper's reader know a function that
# is written out, a matrix's size, a set operation or the rarer divergences, or that a weight's letter is no number.
# It takes a set whose members are used as numbers for a list. A sign before an expectation, which may be
# infinite, has no normal form.
_NOT_IN_PAPERS = re.compile(
    r"_ext|fun |det\(|identity|union|intersection|difference|card\(|_over|derivative|Normal|chi2|hellinger2|triangular"
    r"|[*/] ?[PQR]\b|\b[PQR]/|indicator|\bk\b.*, k in S|\(-[\d/]+\)\*E"
)


def _for_distributions(term):
    """A paper's densities may have zeros, so it has divergences of its own."""
    names = {"total_variation({}, {})": TV, "relative_entropy({}, {})": KL}

    def changed(part, _):
        return names[part.data[0].name](*part.args) if part.op == "call" and part.data[0].name in names else None

    return transform(term, changed)


def _declaration(line):
    kind, _, names = line.partition(" ")
    if kind in _IN_PROSE:
        return f"Let ${names}$ be {_IN_PROSE[kind]}."
    return f"% stabproof: {line}" if kind in ("integer", "vector", "matrix", "random") else ""


@pytest.mark.parametrize("family", FAMILIES)
def test_latex_reads_back_as_the_same_term_up_to_algebra(family, write):
    compared = 0
    for posed, _, term in _claims(family, 40 if family in ("divergences", "sets") else 20):
        # A sum's limits are integers unasked.
        real_limit = "sum" in posed.claim and any(variable.sort == REAL for variable in term.free)
        if real_limit or "^{0}" in latex(term) or _NOT_IN_PAPERS.search(posed.claim) or "sequence a" in posed.given:
            continue
        lines = [r"\documentclass{article}\begin{document}", *map(_declaration, posed.given), rf"\[ {latex(term)} \]"]
        paper = model_of(read_manuscript(write("claim.tex", "\n".join([*lines, r"\end{document}"]))))
        (relation,) = paper.displays[-1].relations
        read = _for_distributions(_renamed(Notation(paper).reader(relation).goal().term, term))
        # A relation between conditional expectations holds almost surely, in a paper as in a claim.
        assert normal_form(read) == normal_form(term) or read == almost_surely(term), posed
        compared += 1
    assert compared >= 5
