"""What ties the determinants of a goal to each other: products, multiples, inverses, changes of rank one, the order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, permutations

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import congruence
from stabproof.kernel.multilinear import joined, letters
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Effort
from stabproof.provers.matrices.knowledge import Knowledge
from stabproof.provers.matrices.rewriting import coefficients
from stabproof.provers.tactics import instance, right
from stabproof.terms.build import ONE, det, eq, identity, outer, transpose
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term
from stabproof.vocabulary.matrices import psd

_MOST_PAIRS = 12
_MOST_PARTS = 8


def about_determinants(goal: Term, knowledge: Knowledge) -> list[Theorem]:
    pending = [part for part in subterms(goal, under_binders=False) if part.op == "det"]
    own, seen, facts = list(pending), set[Term](), []
    while pending and len(seen) < _MOST_PARTS:
        term = pending.pop()
        if normal_form(term) not in seen:
            seen.add(normal_form(term))
            found = list(_by_parts(term.args[0], term.args[1], knowledge))
            pending += [part for fact in found for part in subterms(fact.conclusion) if part.op == "det"]
            facts += found
    for first, second, *_ in islice(permutations(own, 2), _MOST_PAIRS):
        facts += _of_two(first, second, [each for each in own if each not in (first, second)], knowledge)
        if goal.op != "eq" and first.args[1] == second.args[1]:
            facts += _ordered(first.args[0], second.args[0], first.args[1], knowledge)
    return facts


def _by_parts(a: Term, n: Term, knowledge: Knowledge) -> Iterator[Theorem]:
    if knowledge.is_definite(a, n):
        yield from knowledge.lemma("det_positive", A=a, n=n)
    parts = coefficients(a)
    if len(parts) != 1:
        return
    ((atom, times),) = parts.items()
    if times != ONE:
        yield from knowledge.lemma("det_multiple", A=atom, c=times, n=n)
    elif atom.op == "matmul":
        yield from knowledge.lemma("det_product", A=atom.args[0], B=atom.args[1], n=n)
    elif atom.op == "inverse":
        yield from knowledge.lemma("det_inverse", A=atom.args[0], n=n)
    elif atom.op == "transpose":
        yield instance("matrices.det_transpose", A=atom.args[0], n=n)
    elif atom.op == "identity":
        yield from knowledge.lemma("det_identity", n=n)


def _of_two(first: Term, second: Term, others: Sequence[Term], knowledge: Knowledge) -> Iterator[Theorem]:
    (a, n), (b, m) = first.args, second.args

    def through(value: Term, name: str, **values: Term) -> Iterator[Theorem]:
        """The lemma on the determinant of the value, if that is the first matrix."""
        if (same := knowledge.context.prove(eq(a, value), Effort.STANDARD)) is not None:
            yield congruence(first, det(value, n), same)
            yield from knowledge.lemma(name, **values)

    ours, theirs = (coefficients(right(knowledge.system.reduced(each))) for each in (a, b))
    gap = coefficients(right(knowledge.system.reduced(a - b)))
    if n == m and gap and ours and ours.keys() == theirs.keys():
        times = min(
            (normal_form(ours[atom] / theirs[atom]) for atom in ours), key=lambda each: len(list(subterms(each)))
        )
        yield from through(times * b, "det_multiple", A=b, c=times, n=n)
    if n == m and [atom.op for atom in gap] == ["outer"]:
        ((atom, times),) = gap.items()
        u, v = times * atom.args[0], atom.args[1]
        yield from through(b + outer(u, v), "det_rank_one", A=b, u=u, v=v, n=n)
    for c in (each.args[0] for each in others if each.args[1] == n == m):
        yield from through(b @ c, "det_product", A=b, B=c, n=n)
    rest, other = coefficients(a - identity(n)), coefficients(b - identity(m))
    if len(rest) == len(other) == 1 and first.key < second.key:
        ((atom, times),) = rest.items()
        word = letters(atom)
        for left, after in ((joined(word[:k]), joined(word[k:])) for k in range(1, len(word))):
            if knowledge.is_zero(identity(m) + after @ (times * left) - b):
                yield from knowledge.lemma("det_sylvester", A=times * left, B=after, m=n, n=m)


def _ordered(a: Term, b: Term, n: Term, knowledge: Knowledge) -> list[Theorem]:
    if not knowledge.is_zero(transpose(b - a) - (b - a)) or not knowledge.is_definite(a, n):
        return []
    return knowledge.lemma("det_monotone", A=a, B=b, n=n) if knowledge.is_positive(psd(b - a)) else []
