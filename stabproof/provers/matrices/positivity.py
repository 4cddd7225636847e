"""That a matrix is positive, from how it is built. Such side conditions come with every inverse, root and norm."""

from __future__ import annotations

from functools import reduce

from stabproof.kernel.logic import cite, tautology, unfold
from stabproof.kernel.multilinear import joined
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import plain_facts, relevant
from stabproof.provers.matrices.rewriting import coefficients
from stabproof.provers.steps import attempt, inside, remembered, required
from stabproof.provers.tactics import across, carry, left, normal, restate, right, specialize
from stabproof.terms.build import IDENTITY, ONE, ZERO, conjuncts, is_call, transpose
from stabproof.terms.sorts import MAT
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Operand, Term, make
from stabproof.vocabulary.matrices import LOEWNER, MATRIX_SQRT, PD, PSD, pd, psd

_DEEPEST = 5


def by_lemma(name: str, context: Context, /, *known: Theorem, **values: Operand) -> Theorem:
    """A library lemma's conclusion. Those of its hypotheses that are not among `known` must follow at once."""
    law = specialize(cite(*required(context.library.get(name))), values)
    if law.conclusion.op != "implies":
        return law
    given = {each.conclusion: each for each in known}
    premises = [given.get(part) or required(context.quick(part)) for part in conjuncts(left(law))]
    return tautology(right(law), law, *premises)


def by_positivity(goal: Term, context: Context) -> Theorem | None:
    """`psd` and `pd`, the sign of a determinant, and that of a quadratic form."""
    if is_call(goal, PSD, PD):
        return positive(goal, context)
    if is_call(goal, LOEWNER):
        return across(unfold(goal), required(positive(right(unfold(goal)), context)))
    core = goal.args[0] if goal.op == "not" else goal
    if core.op not in ("eq", "le", "lt") or ZERO not in core.args:
        return None
    term = core.args[core.args[0] == ZERO]
    if term.op == "det" and (goal.op == "not" or core.args[0] == ZERO):
        name = "pd_invertible" if goal.op == "not" and core.op == "eq" else "det_positive"
        found = by_lemma(name, context, required(positive(pd(*term.args), context)), A=term.args[0], n=term.args[1])
        return context.only([found]).quick(goal)
    if goal.op == "le" and term.op == "inner" and term.args[1].op == "matmul" and term.args[1].args[1] == term.args[0]:
        a, v = term.args[1].args
        return restate(by_lemma("psd_form", context, required(positive(psd(a), context)), A=a, v=v), goal)
    return None


def positive(goal: Term, context: Context, depth: int = 0) -> Theorem | None:
    """The goal is `psd(A)` or `pd(A, n)`."""
    quick = context.changed(effort=Effort.QUICK)
    return remembered(quick, ("positive", goal), lambda: _positive(goal, quick, depth)) if depth <= _DEEPEST else None


def _positive(goal: Term, context: Context, depth: int) -> Theorem | None:
    a = goal.args[0]
    facts = [*plain_facts(context), *relevant(goal, context)]
    for fact in facts:
        if is_call(fact.conclusion, PSD, PD) and normal(left(fact)) == normal(a):
            weaker = _weakened(fact, context) if is_call(goal, PSD) else fact
            if normal(weaker.conclusion) == normal(goal):
                return restate(weaker, goal)
    for fact in facts:
        if fact.conclusion.op == "eq" and normal(left(fact)) == normal(a) and a not in subterms(right(fact)):
            if (found := positive(goal.data[0](right(fact), *goal.args[1:]), context, depth + 1)) is not None:
                return restate(carry(found, goal.data[0](left(fact), *goal.args[1:]), fact), goal)
    for parts in (_as_written(a), coefficients(a)):
        is_atom = list(parts.values()) == [ONE]
        found = (
            attempt(_atom, *parts, goal.args[1:], context, depth)
            if is_atom
            else attempt(_combination, parts, goal.args[1:], context, depth)
        )
        if found is not None:
            return restate(_last(found), goal)
    return None


def _as_written(a: Term) -> dict[Term, Term]:
    """The terms of a sum and their coefficients, with no product multiplied out."""
    if a.op == "add":
        parts = [item for arg in a.args for item in _as_written(arg).items()]
        return dict(parts) if len(dict(parts)) == len(parts) else {a: ONE}
    if a.op not in ("mul", "div"):
        return {a: ONE}
    matrix = next(arg for arg in a.args if arg.sort == MAT)
    return {matrix: make(a.op, *(ONE if arg is matrix else arg for arg in a.args))}


def _factors(a: Term) -> list[Term]:
    return [factor for arg in a.args for factor in _factors(arg)] if a.op == "matmul" else [a]


def _weakened(fact: Theorem, context: Context) -> Theorem:
    return fact if is_call(fact.conclusion, PSD) else by_lemma("pd_is_psd", context, fact, A=left(fact), n=right(fact))


def _combination(parts: dict[Term, Term], size: tuple[Term, ...], context: Context, depth: int) -> Theorem:
    """With a size, one of the terms is positive definite, and the others are semidefinite."""

    def scaled(atom: Term, size: tuple[Term, ...]) -> Theorem:
        found = required(positive(pd(atom, *size) if size else psd(atom), context, depth + 1))
        name = "pd_multiple" if size else "psd_multiple"
        return (
            found
            if parts[atom] == ONE
            else _last(by_lemma(name, context, found, A=atom, c=parts[atom], **dict(zip("n", size, strict=False))))
        )

    def added(first: Theorem, second: Theorem) -> Theorem:
        sizes = dict(zip("n", size, strict=False))
        return _last(
            by_lemma("pd_plus" if size else "psd_plus", context, first, second, A=left(first), B=left(second), **sizes)
        )

    for first in sorted(parts, key=lambda atom: atom.op != "identity"):
        if (start := attempt(scaled, first, size)) is not None:
            return reduce(added, [scaled(atom, ()) for atom in parts if atom != first], start)
        if not size:
            break
    raise Rejected("no term is positive")


def _last(theorem: Theorem) -> Theorem:
    """Without the conditions for its terms to have values."""
    return tautology(conjuncts(theorem.conclusion)[-1], theorem)


def _atom(a: Term, size: tuple[Term, ...], context: Context, depth: int) -> Theorem:
    def known(goal: Term) -> Theorem:
        return required(positive(goal, context, depth + 1))

    if a.op in ("identity", "inverse"):
        n = a.args[-1]
        if a.op == "identity":
            found = _last(by_lemma("pd_identity", context, n=n))
        else:
            found = _last(by_lemma("pd_inverse", context, known(pd(*a.args)), A=a.args[0], n=n))
        return found if size else _weakened(found, context)
    if is_call(a, MATRIX_SQRT):
        if size:
            return by_lemma("pd_sqrt", context, known(pd(a.args[0], *size)), A=a.args[0], n=size[0])
        root = by_lemma("matrix_sqrt", context, known(psd(a.args[0])), A=a.args[0])
        return tautology(psd(a), root)
    if size:
        raise Rejected("its form does not show it to be definite")
    if a.op == "outer" and a.args[0] == a.args[1]:
        return by_lemma("psd_outer", context, v=a.args[0])
    if a.op == "sum":
        at = inside(a, context)
        each = at.everywhere(required(positive(psd(at.body), at.context, depth + 1)))
        return by_lemma("psd_sum", context, each, A=a.args[0], a=a.args[1], b=a.args[2])
    word = _factors(a)
    half = len(word) // 2
    if not half or normal(joined(word[:half])) != normal(transpose(joined(word[-half:]))):
        raise Rejected("it is not of the form B^T A B")
    middle = word[half] if len(word) % 2 else IDENTITY
    return by_lemma("psd_between", context, known(psd(middle)), A=middle, B=joined(word[-half:]))
