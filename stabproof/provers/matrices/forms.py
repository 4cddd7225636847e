"""The order of matrices as facts about numbers: quadratic forms at the vectors at hand, and traces of products."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice, product

from stabproof.kernel.algebra import normal_form, polynomial
from stabproof.kernel.multilinear import flipped, joined, letters
from stabproof.kernel.signs import sign
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.laws import law
from stabproof.provers.context import Effort
from stabproof.provers.matching import size
from stabproof.provers.matrices.knowledge import Knowledge
from stabproof.provers.matrices.positivity import positive
from stabproof.provers.matrices.rewriting import coefficients, letters_of, within
from stabproof.provers.tactics import right
from stabproof.terms.build import IDENTITY, ZERO, inner, is_call, rational, trace, transpose
from stabproof.terms.sorts import VEC
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term
from stabproof.vocabulary.matrices import FROBENIUS_NORM, OPERATOR_NORM, psd

_MOST_VECTORS = 10
_MOST_FACTORS = 6


def atoms_in(terms: Iterable[Term]) -> list[Term]:
    """The inner products and traces that the normal forms of the terms hold."""
    parts = (part for part in subterms(*terms, under_binders=False) if part.op in ("inner", "trace", "norm"))
    found = (x.term for part in parts for each in polynomial(part**2 if part.op == "norm" else part) for x, _ in each)
    return list(dict.fromkeys(atom for atom in found if atom.op in ("inner", "trace")))


def vectors_in(terms: Sequence[Term], atoms: Sequence[Term]) -> list[Term]:
    """The vectors as they were written, and the ends of each word, the shortest first."""
    parts = [part for part in subterms(*terms, under_binders=False) if part.op in ("inner", "norm")]
    written = [arg for part in parts for arg in part.args]
    written += [part.args[1] for part in subterms(*written, under_binders=False) if part.op == "matmul"]
    written = [next(iter(own)) if len(own := coefficients(each)) == 1 else each for each in written if each.sort == VEC]
    ends = []
    for first, *middle, last in (letters_of(atom) for atom in atoms if atom.op == "inner"):
        for word in ([*middle, last], [*flipped(middle), first]):
            ends += [
                joined(word[-count:])
                for count in range(
                    1, len(middle) // 2 + 2 + any(_is_inverse(x) for x in middle[:1]) * (len(middle) == 1)
                )
            ]
    found = {normal_form(each): each for each in (*sorted(ends, key=size), *written) if each.sort == VEC}
    return list(found.values())[:_MOST_VECTORS]


def _is_inverse(letter: Term) -> bool:
    return letter.op == "inverse" or (letter.op in ("transpose", "symmetrized") and _is_inverse(letter.args[0]))


def learn_bounds(knowledge: Knowledge, terms: Iterable[Term]) -> None:
    """The extreme eigenvalues and the operator norm, as bounds in the order of matrices."""
    for term in terms:
        if term.op == "eigenvalue":
            a, i, n = term.args
            names = ["above_lambda_min"] * (i == n) + ["below_lambda_max"] * (rational(i) == 1)
            for name in names:
                knowledge.learn(knowledge.lemma(name, A=a, n=n))
        elif is_call(term, OPERATOR_NORM):
            knowledge.learn(knowledge.lemma("below_operator_norm", A=term.args[0]))
            if knowledge.is_zero(transpose(term.args[0]) - term.args[0]):
                knowledge.learn(knowledge.lemma("within_operator_norm", A=term.args[0]))


def learn_traces(knowledge: Knowledge, goal: Term, terms: Sequence[Term]) -> None:
    """Cauchy–Schwarz between Frobenius norms, and the trace as a bound where it is set against forms or products."""
    norms = [part.args[0] for part in subterms(goal, under_binders=False) if is_call(part, FROBENIUS_NORM)]
    for a, b in islice(combinations(norms, 2), _MOST_FACTORS):
        knowledge.learn(knowledge.lemma("frobenius_cauchy_schwarz", A=a, B=b))
    parts = list(subterms(*terms, under_binders=False))
    has_product = any(part.op == "mul" and sum("trace" in operations(arg) for arg in part.args) > 1 for part in parts)
    if has_product or any(part.sort == VEC for part in parts):
        for a in (part.args[0] for part in parts if part.op == "trace"):
            if (found := positive(psd(a), knowledge.context)) is not None:
                knowledge.learn([found])
                knowledge.learn(knowledge.lemma("below_trace", A=a))


def at_vectors(knowledge: Knowledge, vectors: Sequence[Term], norms: Sequence[Term]) -> Iterator[Theorem]:
    """Linear facts: each positive form, and each equation that no rule applies, at the vectors."""
    for v in vectors:
        yield sign(inner(v, v) >= 0)
        for a in knowledge.positive:
            yield from knowledge.lemma("psd_form", Effort.QUICK, A=a, v=v)
            if (
                v.op == "matmul"
                and _is_inverse(v.args[0])
                and len(coefficients(right(knowledge.system.reduced(a @ v)))) > 1
            ):
                yield sign(inner(a @ v, a @ v) >= 0)  # for a part of the matrix that is inverted
        for a in norms:
            yield from knowledge.lemma("operator_norm_bound", A=a, v=v)
    plain = [v for v in vectors if v.op != "matmul"]
    for zero, u, v in product(knowledge.system.loose, plain, plain):
        yield within(zero, lambda gap, u=u, v=v: inner(u, gap @ v), ZERO)  # type: ignore[misc]
    for a, b in combinations(knowledge.positive, 2):
        parts = coefficients(right(knowledge.system.reduced(a + b)))
        if len(parts) == 1 and (unit := next(iter(parts))).op == "identity":
            for v in plain:
                yield from knowledge.lemma("complementary_forms", A=a, B=b, c=parts[unit], n=unit.args[0], v=v)


def strictly(knowledge: Knowledge, vectors: Sequence[Term]) -> Iterator[Theorem]:
    for v, (a, fact) in product(vectors, knowledge.definite.items()):
        yield from knowledge.lemma("pd_form", Effort.QUICK, A=a, n=right(fact), v=v)


def cauchy_schwarz(knowledge: Knowledge, vectors: Sequence[Term], wanted: set[Term]) -> Iterator[Theorem]:
    """In each positive form, for the pairs of vectors whose product is made of atoms that are `wanted`."""
    for (u, v), a in product(combinations(vectors, 2), {IDENTITY: None, **knowledge.positive}):
        atoms = atoms_in([right(knowledge.system.reduced(inner(u, a @ v)))])
        if atoms and wanted.issuperset(atoms):
            yield from (
                [law("gram", u=u, v=v)] if a == IDENTITY else knowledge.lemma("form_cauchy_schwarz", A=a, u=u, v=v)
            )


def in_traces(knowledge: Knowledge, terms: Sequence[Term], atoms: Sequence[Term]) -> Iterator[Theorem]:
    """The trace of a product of two positive matrices, of which one may stand between B^T and B."""
    cycles = [letters(atom.args[0]) for atom in atoms if atom.op == "trace"]
    if not cycles:
        return
    written = [
        part.args[1]
        for each in subterms(*terms, under_binders=False)
        if each.op == "trace"
        for part in each.args
        if part.op == "matmul"
    ]
    halves = [
        joined((cycle * 2)[k : k + count])
        for cycle in cycles
        for count in range(1, len(cycle) // 2 + 1)
        for k in range(len(cycle))
    ]
    factors = list({normal_form(each): each for each in (IDENTITY, *written, *sorted(halves, key=size))}.values())
    wanted = set(atoms)
    knowledge.learn(filter(None, [positive(psd(IDENTITY), knowledge.context)]))
    for c, a, b in product(factors[: _MOST_FACTORS + 1], knowledge.positive, knowledge.positive):
        found = atoms_in([right(knowledge.system.reduced(trace(transpose(c) @ a @ c @ b)))])
        if (c == IDENTITY and a.key <= b.key) or (found and len(set(found) - wanted) <= (b == IDENTITY)):
            yield from knowledge.lemma("psd_trace_between", A=a, B=b, C=c)
