"""Less trust in z3: a finished proof in which each of its answers is replaced by an exact certificate.

A tableau takes the connectives of z3's problem apart. Each branch must close by a linear combination of its relations,
or by a small sum of squares. A proof is changed only if all of its calls of z3 can go.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from flint import fmpq

from stabproof.kernel import polynomials as poly
from stabproof.kernel.logic import discharge, tautology
from stabproof.kernel.signs import possible_signs, sign, weighted_sum
from stabproof.kernel.theorem import RULES, Rejected, Theorem
from stabproof.provers.algebra.combination import gap_of
from stabproof.provers.context import Context, Effort
from stabproof.provers.methods import Method
from stabproof.provers.squares.search import by_plain_squares
from stabproof.provers.squares.simplex import combination
from stabproof.provers.squares.systems import system_of
from stabproof.provers.steps import attempt, required
from stabproof.provers.tactics import TRUTH, assume, restate
from stabproof.terms.build import FALSE, ONE, TRUE, ZERO, all_of, eq, negation
from stabproof.terms.sorts import BOOL
from stabproof.terms.tree import Term, make

_Z3 = "smt.smt"
_MOST_BRANCHES = 30


def premises_first(theorem: Theorem) -> Iterator[Theorem]:
    """Each theorem of the derivation once."""
    seen, pending = set(), [(theorem, False)]
    while pending:
        current, is_ready = pending.pop()
        if is_ready:
            yield current
        elif current not in seen:
            seen.add(current)
            pending += [(current, True), *((each, False) for each in current.inputs if isinstance(each, Theorem))]


def without_z3(theorem: Theorem, context: Context) -> Theorem | None:
    """None if some answer of z3's has no certificate that is found at once."""
    derivation = list(premises_first(theorem))
    plain = context.blank().changed(effort=Effort.QUICK).without(Method.LINEAR)
    lemmas: dict[Theorem, list[Theorem]] = {}
    for step in reversed(derivation):
        if step.rule == _Z3:
            problem = [negation(step.conclusion), *(each.conclusion for each in step.inputs[3:])]
            if (found := attempt(_Tableau(step.inputs[1] != "linear", plain).lemmas_for, problem)) is None:
                return None
            lemmas[step] = found
    changed: dict[Theorem, Theorem] = {}
    for step in derivation:
        inputs = [changed.get(each, each) if isinstance(each, Theorem) else each for each in step.inputs]
        if step in lemmas:
            changed[step] = tautology(step.conclusion, *inputs[3:], *lemmas[step])
        elif any(new is not old for new, old in zip(inputs, step.inputs, strict=True)):
            changed[step] = RULES[step.rule](*inputs)
    result = changed.get(theorem, theorem)
    return None if result.uses_z3 else result


class _Tableau:
    def __init__(self, with_squares: bool, context: Context) -> None:
        self._with_squares, self._context = with_squares, context
        self._lemmas: list[Theorem] = []
        self._room = _MOST_BRANCHES

    def lemmas_for(self, formulas: list[Term]) -> list[Theorem]:
        """Theorems with which the formulas contradict each other by the connectives alone."""
        self._close(formulas[::-1], [], {TRUE: None})
        return self._lemmas

    def _close(self, pending: list[Term], choices: list[list[Term]], known: dict[Term, None]) -> None:
        while pending:
            formula = pending.pop()
            if negation(formula) in known:
                return
            if formula not in known:
                known[formula] = None
                parts, is_choice = self._parts(formula)
                choices.append(parts) if is_choice else pending.extend(parts[::-1])
        self._context.check_time()
        self._room -= 1
        relations = [each for formula in known if (each := _as_relation(formula)) is not None]
        unmet = [
            [each for each in options if negation(each) not in known]
            for options in choices
            if known.keys().isdisjoint(options)
        ]
        if [] in unmet:
            return
        absurd = _linear_contradiction(relations)
        if absurd is None and self._with_squares and (not unmet or self._room == _MOST_BRANCHES - 1):
            absurd = attempt(_contradiction_by_squares, relations, self._context)
        if absurd is not None:
            self._lemmas.append(discharge(absurd, all_of(*sorted(absurd.hypotheses, key=lambda each: each.key))))
        elif not unmet or self._room < 0:
            raise Rejected("a branch stays open")
        else:
            for option in min(unmet, key=len):
                self._close([option], list(unmet), dict(known))

    def _parts(self, formula: Term) -> tuple[list[Term], bool]:
        """Formulas that all follow, or of which one does."""
        is_denied = formula.op == "not"
        inner = formula.args[0] if is_denied else formula
        op, args = inner.op, inner.args
        if op == "not":
            return [args[0]], False
        if op == "eq" and args[0].sort == BOOL:
            op, args = "and", (make("implies", *args), make("implies", *args[::-1]))
        elif op == "eq" and is_denied and gap_of(inner) is not None:
            op, args = "and", (args[0] <= args[1], args[1] <= args[0])
            self._lemmas.append(_antisymmetry(*inner.args))
        elif op == "implies":
            op, args = "or", (negation(args[0]), args[1])
        if op not in ("and", "or"):
            return [], False
        return [negation(each) if is_denied else each for each in args], (op == "or") != is_denied


def _antisymmetry(a: Term, b: Term) -> Theorem:
    vanishing = sign(eq(a - b, 0), restate(assume(a <= b), a - b <= 0), restate(assume(b <= a), a - b >= 0))
    return discharge(restate(vanishing, eq(a, b)), all_of(a <= b, b <= a))


def _as_relation(formula: Term) -> Theorem | None:
    if formula.op != "not":
        return None if gap_of(formula) is None else assume(formula)
    denied = formula.args[0]
    if denied.op == "eq" or gap_of(denied) is None:
        return None
    return restate(assume(formula), make("lt" if denied.op == "le" else "le", *denied.args[::-1]))


def _linear_contradiction(relations: list[Theorem]) -> Theorem | None:
    """Weights under which the gaps add up to 0, though one of them is positive."""
    monomials = dict.fromkeys(each for fact in relations for each in gap_of(fact.conclusion) or () if each)
    evident = [(term, possible_signs(term, {})) for term in map(poly.monomial_term, monomials)]
    signs = [sign(term >= 0 if 0 in found else term > 0) for term, found in evident if -1 not in found]
    facts = [(fact, 1) for fact in (*relations, *signs, restate(TRUTH, ZERO < ONE))]
    facts += [(fact, -1) for fact in relations if fact.conclusion.op == "eq"]
    columns: list[Mapping[Any, fmpq]] = [
        dict(
            [*poly.scale(required(gap_of(fact.conclusion)), turn).items(), ("strict", fmpq(fact.conclusion.op == "lt"))]
        )
        for fact, turn in facts
    ]
    if (weights := combination(columns, {"strict": fmpq(1)})) is None:
        return None
    signed = tuple(poly.exact(weight) * facts[place][1] for place, weight in weights.items())
    return restate(weighted_sum(ZERO < ZERO, signed, *(facts[place][0] for place in weights)), FALSE)


def _contradiction_by_squares(relations: list[Theorem], context: Context) -> Theorem | None:
    """The first inequality is the one that denies z3's goal."""
    denial = next((each for each in relations if each.conclusion.op != "eq"), None)
    if denial is None:
        return None
    goal = make("lt" if denial.conclusion.op == "le" else "le", *denial.conclusion.args[::-1])
    inner = context.only(each for each in relations if each is not denial)
    system = system_of(goal, inner.facts, inner)
    proof = None if system.gap == 0 else by_plain_squares(system, inner)
    return None if proof is None else restate(weighted_sum(ZERO < ZERO, (1, 1), proof, denial), FALSE)
