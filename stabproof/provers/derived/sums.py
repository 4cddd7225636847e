"""Finite sums of vectors, from those of numbers by an inner product; and of matrices, by their action on a vector."""

from __future__ import annotations

from functools import partial

from stabproof.kernel.axioms import Axiom
from stabproof.kernel.axioms.sums import finite_sums
from stabproof.kernel.logic import (
    assume,
    congruence,
    discharge,
    extensionality,
    generalize,
    instantiate,
    modus_ponens,
    rewrite,
    tautology,
)
from stabproof.kernel.theorem import Theorem
from stabproof.provers.derived.steps import Derived, at, closed, given, restated
from stabproof.terms.build import ORIGIN, ZERO_MATRIX, eq, inner, total
from stabproof.terms.sorts import MAT, VEC
from stabproof.terms.substitution import opened, subterms
from stabproof.terms.tree import Term, lam, var

_w = var("w", VEC)


def _probed(term: Term) -> Term:
    """A vector as a number, a matrix as a vector, and a function by its values."""
    if term.sort.kind == "function":
        k, value = opened(term)
        return lam(k, _probed(value))
    return inner(_w, term) if term.sort == VEC else term @ _w if term.sort == MAT else term


def _through(whole: Term) -> Theorem:
    """The probe of a sum is the sum of the probes."""
    f, a, b = whole.args
    law = at("sums.inner" if whole.sort == VEC else "sums.applied", a=a, b=b, f=f, v=_w)
    k, body = opened(f, [whole])
    return rewrite(law, extensionality(generalize(_through(body), k))) if body.op == "sum" else law


def _termwise(statement: Axiom) -> Theorem:
    k, body = opened(statement.premises[0].args[0])
    each = modus_ponens(instantiate(given(statement), k), assume(body.args[0]))
    first, second = map(_probed, each.conclusion.args)
    return generalize(discharge(congruence(first, second, each), body.args[0]), k)


def _lifted(name: str, statement: Axiom) -> Theorem:
    goal, names = statement.conclusion, statement.conclusion.free.union(*(each.free for each in statement.premises))
    a, b = goal.args
    law = at(
        f"sums.{name}" if a.sort == VEC else closed(LEMMAS[f"{name}_vectors"]), **{x.data: _probed(x) for x in names}
    )
    if statement.premises:
        law = tautology(law.conclusion.args[1], law, _termwise(statement) if name == "termwise" else given(statement))
    parts = [(1, law)]
    for sign, side in ((1, a), (-1, b)):
        parts += [(sign, _through(whole)) for whole in subterms(side, under_binders=False) if whole.op == "sum"]
    before, after = (total(sign * each.conclusion.args[side] for sign, each in parts) for side in (0, 1))
    same = generalize(restated(eq(_probed(a), _probed(b)), congruence(before, after, *(each for _, each in parts))), _w)
    if a.sort == MAT:
        return modus_ponens(at("matrices.equal", A=a, B=b), same)
    return restated(goal, at("vectors.definite", v=a - b), instantiate(same, a - b))


LEMMAS = {
    f"{name}_{kind}": Derived(statement._replace(title=f"{statement.title} ({kind})"), partial(_lifted, name))
    for kind, zero in (("vectors", ORIGIN), ("matrices", ZERO_MATRIX))
    for name, statement in finite_sums(zero.sort, zero).items()
}
