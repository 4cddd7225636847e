"""Provers that change the goal and its facts by equations, and try again."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.infinity import lower
from stabproof.kernel.logic import congruence, tautology, unfold
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.arithmetic import ask
from stabproof.provers.algebra.simplifier import simplify
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import relevant
from stabproof.provers.matching import head, is_structure
from stabproof.provers.methods import Method
from stabproof.provers.sealed import MEASURABLE, NORMS, SURELY, is_sealed
from stabproof.provers.tactics import (
    across,
    assume,
    by_algebra,
    by_cases,
    choice,
    left,
    reflexive,
    replacing,
    right,
    symmetric,
    transitive,
    under,
)
from stabproof.terms.build import MINUS_OO, OO, eq, ne, negation, real
from stabproof.terms.sorts import BOOL, EXT, is_number, within
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term, rebuild
from stabproof.terms.vocabulary import DISTRIBUTION, DIVERGENCES, NORMAL, PR

_BUILT_IN = frozenset(each.label for each in (*DIVERGENCES.values(), DISTRIBUTION, NORMAL, PR))
_MOST_ROUNDS = 3
_EXTENDED = frozenset("add mul neg div pow min max abs exp log sqrt ite provided oo".split())


def _changed(
    goal: Term, context: Context, change: Callable[[Term], Theorem], facts: Sequence[Theorem]
) -> Theorem | None:
    """Prove the goal after `change`, from the facts after `change`; None if that changes nothing."""
    changes = {
        fact: each
        for fact in facts
        if normal_form(right(each := change(fact.conclusion))) != normal_form(fact.conclusion)
    }
    restated = change(goal)
    if not changes and normal_form(right(restated)) == normal_form(goal):
        return None
    new = {fact: across(each, fact) for fact, each in changes.items()}
    inner = context.only([*(fact for fact in context.facts if fact not in new), *new.values()])
    focus = tuple(new.get(fact, fact) for fact in context.focus)
    proof = inner.knowing(*focus).changed(focus=focus).prove(right(restated))
    return None if proof is None else across(restated, proof)


def by_known_choices(goal: Term, context: Context) -> Theorem | None:
    """Each `if` whose condition is a fact, or the denial of one, is its branch."""
    branches = []
    for part in (part for part in subterms(goal, under_binders=False) if part.op == "ite"):
        for branch, condition in zip(part.args[1:], (part.args[0], negation(part.args[0])), strict=True):
            if (known := context.stated(condition)) is not None:
                branches.append(tautology(eq(part, branch), choice(part), known))
    change = replacing(goal, *branches)
    proof = None if right(change) == goal else context.prove(right(change))
    return None if proof is None else across(change, proof)


def by_simplification(goal: Term, context: Context) -> Theorem | None:
    # A fact that bounds a variable stays as it is: it is what the simplification rests on.
    facts = [fact for fact in relevant(goal, context) if operations(fact.conclusion) & {"log", "sqrt", "pow", "exp"}]
    keeping = context.without(Method.SIMPLIFICATION)
    plain = simplify(goal, context)
    if normal_form(right(plain)) != normal_form(goal) and (proof := context.quick(right(plain))) is not None:
        return across(plain, proof)
    return _changed(goal, keeping, lambda formula: simplify(formula, context), facts[:20])


def unfolding(term: Term, context: Context, built_in: bool = False) -> Theorem:
    """term = the term with the author's definitions written out, under binders too. Properties stay."""

    def visit(part: Term) -> Theorem:
        if "call" not in operations(part):
            return reflexive(part)
        if part.op == "lam":
            return under(part, lambda _, body: visit(body))
        changes = [visit(arg) for arg in part.args]
        if part.op == "apply" and right(changes[0]).op == "lam":
            applied = replacing(part, changes[0])
            return transitive(applied, visit(right(applied)))
        current = congruence(part, rebuild(part, [right(each) for each in changes]), *changes)
        call = right(current)
        if (
            call.op != "call"
            or call.sort == BOOL
            or is_sealed(call)
            or (call.data[0].label in _BUILT_IN and not built_in)
        ):
            return current
        context.check_time()
        meaning = unfold(call)
        return transitive(current, meaning, visit(right(meaning)))

    return visit(term)


def by_definitions(goal: Term, context: Context) -> Theorem | None:
    def change(formula: Term) -> Theorem:
        return context.kept(("unfolded", formula), lambda: unfolding(formula, context))

    return _changed(goal, context, change, [fact for fact in context.facts if "call" in operations(fact.conclusion)])


def by_meaning(goal: Term, context: Context) -> Theorem | None:
    """A property, from what it says; or a built-in word, from its formula."""
    applied = [part.args[0] for part in subterms(goal, under_binders=False) if part.op == "apply"]
    calls = [goal] if goal.op == "call" else [each for each in applied if each.op == "call" and not is_sealed(each)]
    if not calls or (goal.op == "call" and goal.data[0].name in (MEASURABLE, SURELY)):
        return None
    meaning = replacing(goal, *map(unfold, calls))
    proof = context.prove(right(meaning))
    return None if proof is None else across(meaning, proof)


def by_spelling_out(goal: Term, context: Context) -> Theorem | None:
    """An equation between a sealed word and what it means."""
    calls = [each for each in (goal.args[0], *goal.args[0].args[:1]) if is_sealed(each)] if goal.op == "eq" else []
    norms = [each for each in subterms(goal, under_binders=False) if is_sealed(each) and each.data[0].name in NORMS]
    for chosen in filter(None, (calls[:1], norms if goal.op == "eq" else [])):
        meaning = replacing(goal, *map(unfold, chosen))
        if (proof := context.stated(right(meaning))) is not None:
            return across(meaning, proof)
    return None


def by_substitution(goal: Term, context: Context) -> Theorem | None:
    """Put for an atom of the goal what an equation among the facts says it is."""
    rounds = context.uses(Method.SUBSTITUTION)
    if rounds >= _MOST_ROUNDS:
        return None
    facts = relevant(goal, context)
    for places in ([goal], [fact.conclusion for fact in facts if fact.conclusion.op != "eq"]):
        chosen = _equations(facts, places)
        if chosen:
            break
    else:
        return None

    def change(formula: Term) -> Theorem:
        return replacing(formula, *(each for _, equation in chosen for each in _occurrences(equation, formula)))

    used = [fact for fact, _ in chosen]
    inner = context.only(fact for fact in context.facts if fact not in used).having_used(Method.SUBSTITUTION, rounds)
    return _changed(goal, inner, change, [fact for fact in facts if fact not in used])


def _equations(facts: list[Theorem], places: list[Term]) -> list[tuple[Theorem, Theorem]]:
    """Equations that solve for an atom in these places, each with its fact. None of the atoms is in another's value."""
    chosen: list[tuple[Theorem, Theorem]] = []
    for fact in facts:
        if fact.conclusion.op != "eq" or left(fact).sort == BOOL:
            continue
        for equation in (fact, symmetric(fact)):
            atom, value = equation.conclusion.args
            if (
                is_structure(atom)
                or (equation is not fact and not is_structure(value) and is_number(value.sort))
                or not within(value.sort, atom.sort)
            ):
                continue
            others = [each for _, each in chosen]
            if not atom.free or _among(atom, [value, *(side for each in others for side in each.conclusion.args)]):
                continue
            if _among(atom, places) and not any(_among(left(each), [value]) for each in others):
                chosen.append((fact, equation))
                break
    return chosen


def _among(atom: Term, terms: list[Term]) -> bool:
    return next(_alike(atom, terms), None) is not None


def _alike(atom: Term, terms: list[Term]) -> Iterator[Term]:
    return (part for part in subterms(*terms) if head(part) == head(atom) and normal_form(part) == normal_form(atom))


def _occurrences(equation: Theorem, formula: Term) -> list[Theorem]:
    atom = left(equation)
    return [
        equation if part == atom else transitive(by_algebra(part, atom), equation) for part in _alike(atom, [formula])
    ]


def by_finiteness(goal: Term, context: Context) -> Theorem | None:
    """Cases on a term that may be infinite: oo, -oo, or a real number."""
    facts = relevant(goal, context)
    atom = next(_extended([goal]), None)
    if atom is None:
        lowering = lower(goal)
        if right(lowering) != goal and "oo" not in operations(right(lowering)):
            proof = context.prove(right(lowering))
            return None if proof is None else across(lowering, proof)
        atom = next(_extended([fact.conclusion for fact in facts if fact.conclusion.op in ("le", "lt", "eq")]), None)
    if atom is None or context.has_used(Method.FINITENESS, atom):
        return None
    context = context.having_used(Method.FINITENESS, atom)

    def at(equation: Theorem, inner: Context) -> Theorem | None:
        def change(formula: Term) -> Theorem:
            replaced = replacing(formula, *_occurrences(equation, formula))
            if next(_extended([right(replaced)]), None) is not None:
                return replaced
            return transitive(replaced, lower(right(replaced)))

        signs = [found] if (found := context.quick(atom >= 0)) is not None else []
        mentioning = [fact for fact in (*facts, *signs) if _among(atom, [fact.conclusion])]
        kept = inner.knowing(*(across(change(fact.conclusion), fact) for fact in mentioning))
        restated = change(goal)
        rest = kept.only(fact for fact in kept.facts if fact not in mentioning or fact.conclusion.op == "has_integ")
        proof = rest.prove(right(restated))
        return None if proof is None else across(restated, proof)

    def case(ends: list[Term], inner: Context, denials: list[Theorem]) -> Theorem | None:
        if not ends:
            equation = ask(eq(atom, real(atom)), denials, "linear", 1, inner)
            return None if equation is None else at(equation, inner)
        condition = eq(atom, ends[0])
        if (denial := context.quick(ne(atom, ends[0]))) is not None:
            return case(ends[1:], inner, [*denials, denial])
        there = at(assume(condition), inner.changed(effort=min(inner.effort, Effort.STANDARD)))
        elsewhere = None if there is None else case(ends[1:], inner, [*denials, assume(ne(atom, ends[0]))])
        return None if there is None or elsewhere is None else by_cases(condition, there, elsewhere)

    return case([MINUS_OO, OO], context, [])


def _extended(formulas: list[Term]) -> Iterator[Term]:
    """The terms that may be infinite and that arithmetic can't take apart, but for those already under `real`."""
    pending = list(reversed(formulas))
    while pending:
        term = pending.pop()
        if term.sort == EXT and term.op not in _EXTENDED:
            yield term
        elif term.op not in ("lam", "call", "apply") and not (term.op == "real" and term.args[0].op not in _EXTENDED):
            pending += reversed(term.args)
