"""The mean of a quadratic form or of a trace, from that of a random matrix: E[x^T A x] = trace(A E[x x^T])."""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.kernel.algebra import polynomial
from stabproof.kernel.multilinear import flipped, joined, letters
from stabproof.kernel.polynomials import as_term, split
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context
from stabproof.provers.tactics import across, normal, parts_of, replacing, restate, right
from stabproof.terms.build import all_of, eq, is_call, total, trace
from stabproof.terms.sorts import MAT, OMEGA, REAL
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, make
from stabproof.terms.vocabulary import OUTCOME
from stabproof.vocabulary.probability import MEANS


def by_second_moments(goal: Term, context: Context) -> Theorem | None:
    means = [part for part in subterms(goal, *context.formulas) if is_call(part, MEANS[MAT])]
    if not means or OUTCOME in goal.free:
        return None
    forms = (part.args[0] for part in subterms(goal, under_binders=False) if part.op in ("integ", "has_integ"))
    known = [
        law
        for form in dict.fromkeys(forms)
        if form.data == OMEGA
        for mean in means
        for law in _through(form, mean, context)
    ]
    known = [law for law in known if parts_of(law)[1].conclusion not in context.formulas]
    change = replacing(goal, *(parts_of(law)[1] for law in known))
    proof = context.knowing(*known).prove(right(change)) if known else None
    return proof and across(change, proof)


def _through(form: Term, mean: Term, context: Context) -> Iterator[Theorem]:
    """E[form] = trace(A mean), where the form is trace(A M) for the random matrix M of that mean."""
    body, matrix = form(OUTCOME), mean.args[0](OUTCOME)
    weight = _weight(body, matrix) if body.sort == REAL else None
    if weight is None or normal(trace(weight @ matrix)) != normal(body):
        return
    if (law := context.lemma("mean_of_trace", A=weight, M=mean.args[0], S=mean)) is not None:
        yield restate(law, all_of(make("has_integ", form), eq(make("integ", form), trace(weight @ mean))))


def _weight(body: Term, matrix: Term) -> Term | None:
    """A guess at the fixed matrix A with body = trace(A matrix)."""
    parts = []
    for monomial, times in polynomial(body).items():
        moving, fixed = split(monomial, lambda term: OUTCOME in term.free)
        if len(moving) != 1 or moving[0][0].term.op not in ("inner", "trace"):
            return None
        atom = moving[0][0].term
        word = letters(atom.args[-1])
        if atom.op == "inner":
            word = word[:-1] if matrix.op == "outer" and normal(matrix.args[0]) == word[-1] else flipped(word[:-1])
        else:
            place = next(k for k, letter in enumerate(word) if OUTCOME in letter.free)
            rest = word[place + 1 :] + word[:place]
            word = flipped(rest) if word[place].op == "transpose" else rest
        parts.append(as_term({fixed: times}) * joined(word))
    return total(parts) if parts and OUTCOME not in total(parts).free else None
