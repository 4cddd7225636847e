"""Giving a letter to each long term that a step only carries along.

A step that combines or sums earlier displays holds their expectations and norms unchanged, but for their indices. With
a real sequence `a(t)` in place of `E[f(x_t)]`, it is a few lines of arithmetic: no prover is tempted to look inside,
and none has to reckon with infinite values.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce

from stabproof.kernel.logic import congruence, discharge, extensionality, generalize, instantiate, modus_ponens
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.following.parts import for_models
from stabproof.provers.following.summing import by_any_method
from stabproof.provers.instances import clauses_of
from stabproof.provers.numerics.finite import probe
from stabproof.provers.order.shapes import by_shape
from stabproof.provers.steps import generalized
from stabproof.provers.tactics import across, applied, assume
from stabproof.terms.build import all_of, eq, finite, real
from stabproof.terms.sorts import EXT, INT, REAL, function, is_number
from stabproof.terms.substitution import opened, operations, substitute
from stabproof.terms.tree import Term, lam, make, rebuild, transform, var

_BLOCKS = frozenset("integ integral sup inf call trace det norm inner sum_ext integral_ext".split())
_ACCUMULATIONS = frozenset(("sum", "prod"))
_MOST_HOLES = 4
_SIDE_SHARE = 0.05  # of the time, for the sign or the finiteness of one term


def by_naming(goal: Term, context: Context) -> Theorem | None:
    names = _names_for((*goal.args, *(fact.conclusion for fact in context.focus)))
    if not names:
        return None
    facts = [clause.theorem for fact in context.facts if fact.conclusion.op != "call" for clause in clauses_of(fact)]
    facts += filter(None, (_for_all(value, lambda body: _proved(body >= 0, context)) for value in names))
    short, shortened = _shortened(goal, names), {_shortened(fact.conclusion, names): fact for fact in facts}
    present = operations(short, *(_shortened(fact.conclusion, names) for fact in context.focus))
    kept = [formula for formula in for_models(shortened) if operations(formula) & _BLOCKS <= present]
    with context.clock.paused():
        if probe([substitute(each, _as_reals(names)) for each in kept], substitute(short, _as_reals(names))) == "fails":
            return None
    finiteness = {value: _finiteness(value, context) for value in names}
    reals = _as_reals({value: name for value, name in names.items() if finiteness[value]})
    given = {substitute(formula, reals): formula for formula in kept}
    chosen = {_shortened(clause.theorem.conclusion, names) for fact in context.focus for clause in clauses_of(fact)}
    inner = context.only(map(assume, given))
    inner = inner.changed(focus=tuple(fact for fact in inner.facts if given.get(fact.conclusion) in chosen))
    if (proof := by_any_method(substitute(short, reals), inner)) is None:
        return None
    used = [formula for formula in given if formula in proof.hypotheses]
    law = discharge(proof, all_of(*used))
    statement = make("implies", all_of(*(given[formula] for formula in used)), short)
    for value, name in names.items():
        law = _put_in(law, statement, name, value, reals, finiteness[value])
        statement = substitute(statement, {name: value})
        reals.pop(name, None)
    return applied(law, *(shortened[given[formula]] for formula in used))


def _names_for(places: Sequence[Term]) -> dict[Term, Term]:
    """A variable for each long term that stands in two places, as a function of its indices."""
    counts = Counter(value for place in places for value in _long_terms(place))
    carried = (value for value, count in counts.items() if count > 1)
    return {value: var(f"#carried{number}", value.sort) for number, value in enumerate(carried)}


def _long_terms(term: Term) -> list[Term]:
    found: dict[Term, None] = {}
    _visit(term, (), lambda value, _: found.setdefault(value))
    return list(found)


def _shortened(term: Term, names: dict[Term, Term]) -> Term:
    return _visit(term, (), lambda value, indices: names[value](*indices) if value in names else None)


def _visit(term: Term, bound: tuple[Term, ...], name: Callable[[Term, Sequence[Term]], Term | None]) -> Term:
    """The term with what `name` gives for each outermost long term, which it gets as a function and its indices."""
    if term.op == "lam":
        if term.data != INT:
            return term
        index, body = opened(term, bound)
        return lam(index, _visit(body, (*bound, index), name))
    if term.op in _ACCUMULATIONS and is_number(term.sort) and term.free.isdisjoint(bound):
        if (named := name(term, ())) is not None:
            return named
    if term.op in _BLOCKS and is_number(term.sort):
        value, indices = _by_indices(term, bound)
        named = name(value, indices) if len(indices) <= _MOST_HOLES else None
        return term if named is None else named
    return rebuild(term, [_visit(arg, bound, name) for arg in term.args])


def _by_indices(term: Term, bound: Sequence[Term]) -> tuple[Term, list[Term]]:
    holes: dict[Term, Term] = {}

    def hole(index: Term) -> Term:
        return holes.setdefault(index, var(f"#index{len(holes)}", INT))

    def change(part: Term, _: int) -> Term | None:
        if part.op == "apply" and part.args[1].sort == INT and not part.args[1].loose:
            return transform(part.args[0], change)(hole(part.args[1]))
        return hole(part) if part in bound else None

    body = transform(term, change)
    return reduce(lambda inner, variable: lam(variable, inner), reversed(holes.values()), body), list(holes)


def _opened(value: Term) -> tuple[list[Term], Term]:
    indices: list[Term] = []
    while value.op == "lam":
        indices.append(var(f"#index{len(indices)}", INT))
        value = value(indices[-1])
    return indices, value


def _proved(goal: Term, context: Context, effort: Effort = Effort.QUICK) -> Theorem | None:
    return context.prove_within(_SIDE_SHARE * context.remaining + 0.02, goal, effort)


def _for_all(value: Term, prove: Callable[[Term], Theorem | None]) -> Theorem | None:
    indices, body = _opened(value)
    proof = prove(body)
    return proof and generalized(proof, *indices)


def _finiteness(value: Term, context: Context) -> Theorem | None:
    """For one that may be infinite: it equals its real part, as a function."""
    indices, body = _opened(value)
    if body.sort != EXT or (proof := _proved(finite(body), context, Effort.STANDARD)) is None:
        return None
    equation = by_shape(eq(real(body), body), [proof], [body])
    return reduce(lambda inner, index: extensionality(generalize(inner, index)), reversed(indices), equation)


def _as_reals(names: dict[Term, Term]) -> dict[Term, Term]:
    wide = ((name, _opened(value)) for value, name in names.items())
    return {name: var(name.data, function(*[INT] * len(at), REAL)) for name, (at, body) in wide if body.sort == EXT}


def _put_in(
    law: Theorem, statement: Term, name: Term, value: Term, reals: dict[Term, Term], finiteness: Theorem | None
) -> Theorem:
    """The law says the statement, with the real variables. This gives it with the value in place of one name."""
    if finiteness is None:
        return instantiate(generalize(law, name), value)
    real_part = finiteness.conclusion.args[0]
    # An applied function is reduced at once, which congruence can't follow. So variables stand in for both at first.
    other = var("#other", name.sort)
    here = substitute(statement, {each: own for each, own in reals.items() if each != name})
    same = discharge(congruence(substitute(here, {name: other}), here, assume(eq(other, name))), eq(other, name))
    equivalence = modus_ponens(instantiate(generalized(same, other, name), real_part, value), finiteness)
    return across(equivalence, instantiate(generalize(law, reals[name]), real_part))
