"""Small derived rules: each is a few calls of the kernel, and none searches."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache

from stabproof.kernel import logic
from stabproof.kernel.algebra import normal_form, normalize
from stabproof.kernel.axioms import axiom
from stabproof.kernel.logic import congruence, discharge, generalize, instantiate, modus_ponens, tautology
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.derived import built_in
from stabproof.terms.build import TRUE, all_of, eq, negation
from stabproof.terms.sorts import Sort, match_spaces, space
from stabproof.terms.substitution import fresh, opened, replace
from stabproof.terms.tree import Operand, Term, as_term, lam, make, spaces_of

# One theorem for each formula, so that what is worked out from a hypothesis can be kept with it.
assume: Callable[[Term], Theorem] = lru_cache(maxsize=5_000)(logic.assume)
TRUTH = tautology(TRUE)


def left(theorem: Theorem) -> Term:
    return theorem.conclusion.args[0]


def right(theorem: Theorem) -> Term:
    return theorem.conclusion.args[1]


@lru_cache(maxsize=5_000)
def reflexive(term: Term) -> Theorem:
    return congruence(term, term)


def symmetric(equation: Theorem) -> Theorem:
    return congruence(right(equation), left(equation), equation)


def transitive(first: Theorem, *others: Theorem) -> Theorem:
    """a = c from a = b and b = c, and so on."""
    for following in others:
        if left(first) == right(first) == left(following):
            first = following
        elif left(following) != right(following):
            first = carry(first, eq(left(first), right(following)), following)
    return first


def carry(theorem: Theorem, goal: Term, *equations: Theorem) -> Theorem:
    """The goal, which differs from the theorem only by the equations."""
    if goal == theorem.conclusion:
        return theorem
    return across(congruence(theorem.conclusion, goal, *equations), theorem)


def across(equivalence: Theorem, theorem: Theorem) -> Theorem:
    """From `A = B` and one of the two formulas, the other."""
    first, second = equivalence.conclusion.args
    if first == second:
        return theorem
    return tautology(second if theorem.conclusion == first else first, equivalence, theorem)


def replacing(term: Term, *equations: Theorem) -> Theorem:
    """term = (the term with each equation's left side replaced by its right side)."""
    # An applied `lam` is reduced at once, which congruence can't follow. So a variable stands in for it at first.
    for place, equation in enumerate(equations):
        if right(equation).op == "lam" and left(equation).op != "lam":
            around = [formula for each in equations for formula in (each.conclusion, *each.hypotheses)]
            variable = fresh("f", left(equation).sort, [term, *around])
            named = eq(left(equation), variable)
            general = replacing(term, *equations[:place], assume(named), *equations[place + 1 :])
            return modus_ponens(instantiate(generalize(discharge(general, named), variable), right(equation)), equation)
    return congruence(term, replace(term, {left(each): right(each) for each in equations}), *equations)


@lru_cache(maxsize=2_000)
def by_algebra(first: Term, second: Term) -> Theorem:
    """first = second, for terms or formulas with one normal form."""
    return transitive(normalize(first), symmetric(normalize(second)))


def normal(term: Term) -> Term:
    """The normal form, or the term itself where that would be too long."""
    try:
        return normal_form(term)
    except Rejected:
        return term


def normalized(theorem: Theorem) -> Theorem:
    return across(normalize(theorem.conclusion), theorem)


def restate(theorem: Theorem, goal: Term) -> Theorem:
    """The goal, which has the normal form of the theorem."""
    if goal == theorem.conclusion:
        return theorem
    if normal_form(goal) != normal_form(theorem.conclusion):
        raise Rejected("the two formulas have different normal forms")
    return across(normalize(goal), normalized(theorem))


def both(*theorems: Theorem) -> Theorem:
    """The conjunction, as `all_of` writes it."""
    return tautology(all_of(*(theorem.conclusion for theorem in theorems)), *theorems)


def applied(implication: Theorem, *premises: Theorem) -> Theorem:
    """B, from `A -> B` and proofs of the conjuncts of A."""
    return modus_ponens(implication, tautology(left(implication), *premises))


def parts_of(theorem: Theorem) -> list[Theorem]:
    """The conjuncts."""
    if theorem.conclusion.op != "and":
        return [theorem]
    return [part for arg in theorem.conclusion.args for part in parts_of(tautology(arg, theorem))]


def cut(theorem: Theorem, *proofs: Theorem) -> Theorem:
    """The theorem, no longer resting on the hypotheses that these prove."""
    for proof in proofs:
        if proof.conclusion in theorem.hypotheses and proof.rule != "logic.assume":
            theorem = modus_ponens(discharge(theorem, proof.conclusion), proof)
    return theorem


def by_cases(condition: Term, if_true: Theorem, if_false: Theorem) -> Theorem:
    """One conclusion, proved once assuming the condition and once assuming `negation(condition)`."""
    return tautology(if_true.conclusion, discharge(if_true, condition), discharge(if_false, negation(condition)))


def specialize(theorem: Theorem, values: Mapping[str, Operand], spaces: Mapping[Sort, Sort] | None = None) -> Theorem:
    """Instantiate the leading quantifiers that are named. Sort variables are read off the values, functions first."""
    formula = theorem.conclusion
    given: list[tuple[Sort, Term]] = []
    while formula.op == "forall" and (name := formula.args[0].hint) in values and len(given) < len(values):
        given.append((formula.args[0].data, as_term(values[name or ""])))
        formula = formula.args[0].args[0]
    if len(given) != len(values):
        raise ValueError(f"the leading quantifiers are not exactly {sorted(values)}")
    found = dict(spaces or {})
    for sort, value in sorted(given, key=lambda pair: pair[0].kind != "function"):
        match_spaces(sort, value.sort, found)
    fixed = spaces_of(*theorem.hypotheses) if found else frozenset()
    if pairs := tuple((old, new) for old, new in found.items() if old != new and old not in fixed):
        theorem = logic.instantiate_spaces(theorem, pairs)
    return instantiate(theorem, *(value for _, value in given))


@lru_cache(maxsize=5_000)
def instance(name: str, /, **values: Operand) -> Theorem:
    """A built-in law at these values, with its premises still in front: `instance("numbers.exp_log", x=t)`."""
    return specialize(built_in(name), values)


def choice(term: Term) -> Theorem:
    """What an `ite` equals in each case."""
    test, then, otherwise = term.args
    return specialize(axiom("logic.ite"), {"a": then, "b": otherwise, "c": test}, {space("S"): term.sort})


def exists_by(goal: Term, value: Term, proof: Theorem) -> Theorem:
    """`exists x. A` from A at the value."""
    meaning = instance("logic.exists", A=goal.args[0])
    nowhere = right(meaning).args[0]
    return tautology(goal, meaning, proof, discharge(instantiate(assume(nowhere), value), nowhere))


def obtain(existence: Theorem, variable: Term, proof: Theorem) -> Theorem:
    """From `exists x. A`, what was proved assuming A at a variable that occurs nowhere else."""
    predicate, denial = existence.conclusion.args[0], negation(proof.conclusion)
    meaning = instance("logic.exists", A=predicate)
    wanted = right(meaning).args[0].args[0](variable)
    nowhere = generalize(tautology(wanted, discharge(proof, predicate(variable)), assume(denial)), variable)
    return tautology(proof.conclusion, meaning, existence, discharge(nowhere, denial))


def by_induction(variable: Term, formula: Term, start: Term, base: Theorem, step: Theorem) -> Theorem:
    """`start <= n -> A(n)` for the variable n.

    `base` proves A(start), and `step` proves A(n + 1) assuming `start <= n` and A(n).
    """
    climb = generalize(discharge(discharge(step, formula), start <= variable), variable)
    principle = instance("numbers.induction", A=lam(variable, formula), m=start, n=variable)
    return tautology(make("implies", start <= variable, formula), principle, base, climb)


def under(function: Term, change: Callable[[Term, Term], Theorem], avoid: tuple[Term, ...] = ()) -> Theorem:
    """function = another, where `change(variable, body)` gives an equation for the body at a fresh variable."""
    variable, body = opened(function, avoid)
    return logic.extensionality(generalize(change(variable, body), variable))
