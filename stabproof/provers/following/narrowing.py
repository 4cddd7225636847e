"""Proving a step at the place where its sides differ, from the facts that speak of that place.

A paper's step is long, comes with a condition for every quotient and expectation in it, and changes one small part.
So its shared parts are taken away first. Only then do the provers get their time, on a short goal with few facts.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import permutations
from typing import NamedTuple

from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.sums.rewriting import defined_value, rewritten_within
from stabproof.provers.context import Context, Effort
from stabproof.provers.following.calculating import by_calculation
from stabproof.provers.following.events import by_union
from stabproof.provers.following.lowering import lowering
from stabproof.provers.following.naming import with_a_name
from stabproof.provers.following.obligations import AMPLE
from stabproof.provers.following.parts import about, outlook, said, subject_of
from stabproof.provers.following.relevance import Relevance
from stabproof.provers.following.signing import has_sign, is_operator_norm
from stabproof.provers.following.unrolling import unrollings
from stabproof.provers.instances import instances
from stabproof.provers.lemmas.unasked import by_specific_lemmas, by_theorems, likely_instances
from stabproof.provers.matching import head, size
from stabproof.provers.measure.reading import EXTREMA
from stabproof.provers.order.rules import Comparison, NoRule, by_rule
from stabproof.provers.steps import attempt, required
from stabproof.provers.strategy import introduce
from stabproof.provers.tactics import across, assume, cut, left, parts_of, replacing, right
from stabproof.terms.build import ZERO, conjuncts, is_call
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import BOOL, OMEGA, VEC
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import PR

# Shares of the time for a goal's only part, and for its several parts, which may have been paired wrongly.
_INWARDS, _PAIRED = 0.95, 0.7
_CALCULATING, _FOREIGN, _BEFORE_PAIRS, _SIGN, _UNROLLING = 0.5, 0.15, 0.25, 0.35, 0.5
_SHORTEST_CALCULATION, _LONGEST_CALCULATION, _SPLITTING = 0.12, 1.0, 0.2  # seconds
_ENTERED = frozenset(("sum", "integ", "sup", "inf", "lam", "ite"))  # their parts are compared under assumptions
_SHORT = 60  # nodes of a goal on which the costly provers have a chance in little time
_DEPTH, _MOST_INSTANCES = 2, 12
_POLYNOMIAL = frozenset("var num add mul neg div le lt eq".split())


class Narrowing:
    """The context holds the chosen premises. Only a calculation sees the `spare` ones, since many don't slow it."""

    def __init__(self, relevance: Relevance, spare: Sequence[Theorem] = ()) -> None:
        self.relevance, self.spare = relevance, spare
        self._is_stuck = False  # whether a part that seems to hold was not proved

    def __call__(self, goal: Term, context: Context) -> Theorem | None:
        return introduce(goal, context, self._whole)

    def _whole(self, goal: Term, context: Context) -> Theorem | None:
        if goal.op not in RELATIONS or goal.args[0].sort == BOOL:
            return context.prove(goal)
        known = context.stated(goal) or self._unrolled(goal, context)
        if not known and self.relevance.has_joint_laws:
            known = _of_known_laws(goal, context)
        if not known and context.remaining > AMPLE / 2:
            known = context.limited(context.remaining / 3, partial(attempt, _by_a_theorem, goal))
            known = known or (context.prove(goal) if self.relevance.has_entropy else None)
        return known or self._with_laws_put_in(goal, context) or self._compared(goal, context)

    def _with_laws_put_in(self, goal: Term, context: Context) -> Theorem | None:
        """A density that is defined as a Gaussian, where a divergence has it; an average, where a function has it.

        The library's lemmas are found by those forms.
        """
        taken = {
            each for part in subterms(goal) if part.op in ("call", "apply") for each in part.args[part.op == "apply" :]
        }
        equations = (fact for fact in (*context.facts, *self.spare) if fact.conclusion.op == "eq")
        laws = {left(fact): fact for fact in equations if left(fact) in taken and _is_a_law_or_an_average(fact, goal)}
        if not laws:
            return None
        same = replacing(goal, *laws.values())
        proof = context.limited(_PAIRED * context.remaining, partial(self._compared, right(same)))
        return proof and across(same, proof)

    def _unrolled(self, goal: Term, context: Context) -> Theorem | None:
        if (plan := next(unrollings(goal, context.focus), None)) is None:
            return None
        hidden = (fact.conclusion for fact in context.focus if fact.conclusion.op == "eq")
        if any(each.args[0] in goal.free and plan.counter in each.args[1].free for each in hidden):
            return None  # a symbol stands for something that depends on the counter
        prove = partial(attempt, plan.prove, goal, partial(self._calculated, share=1))
        return context.limited(_UNROLLING * context.remaining, prove)

    def _part(self, goal: Term, context: Context) -> Theorem:
        if (proof := context.stated(goal)) is not None:
            return proof
        self._hoped(goal, context)
        return required(self._compared(goal, context))

    def _hoped(self, goal: Term, context: Context) -> Theorem:
        context.check_time()
        if outlook(goal, context) == "fails":
            raise Rejected("this part does not hold by itself")
        return assume(goal)

    def _compared(self, goal: Term, context: Context) -> Theorem | None:
        """Parts that were paired by their likeness may be the wrong ones, so there a calculation goes first."""
        if is_call(goal.args[0], PR):
            union = partial(attempt, partial(by_union, compare=self._compared), goal)
            if proof := context.limited(_PAIRED * context.remaining, union):
                return proof
        if not context.focus and goal.op != "eq" and head(goal.args[0]) != head(goal.args[1]):
            named = partial(attempt, partial(with_a_name, search=_by_provers), goal)
            if proof := context.limited(_PAIRED * context.remaining, named):
                return proof
        inwards: Callable[[Context], Theorem] | None = None
        is_paired = False
        if goal.args[0].sort != BOOL and not operations(goal) <= _POLYNOMIAL:
            if head(goal.args[0]) == head(goal.args[1]) and goal.args[0].op in _ENTERED:
                inwards = partial(self._entered, goal)
            elif split := context.limited(_SPLITTING, partial(attempt, self._split, goal)):
                inwards, is_paired = partial(self._by_parts, split), len(split.parts) > 1
        if is_paired and (proof := self._calculated(goal, context, _BEFORE_PAIRS)):
            return proof
        share = _PAIRED if is_paired else _INWARDS
        if inwards and (proof := context.limited(share * context.remaining, partial(attempt, inwards))):
            return proof
        was_stuck, self._is_stuck = self._is_stuck, True
        # A lone extremum has to be located, which only the other provers can do.
        is_lone = any(
            side.op in EXTREMA and EXTREMA.isdisjoint(operations(other)) for side, other in permutations(goal.args)
        )
        is_foreign = len(goal.free) == 1 or is_lone
        share = _FOREIGN if is_foreign else _CALCULATING
        proof = None if is_paired else self._calculated(goal, context, share)
        if proof is None and (not was_stuck or context.remaining >= AMPLE / 4):
            proof = _by_provers(goal, context)
        self._is_stuck = proof is None
        return proof

    def _calculated(self, goal: Term, context: Context, share: float) -> Theorem | None:
        seconds = min(max(share * context.remaining, _SHORTEST_CALCULATION), _LONGEST_CALCULATION)
        return context.limited(seconds, partial(by_calculation, goal, spare=self.spare))

    def _entered(self, goal: Term, context: Context) -> Theorem:
        return by_rule(Comparison(goal.op, goal.args[0], goal.args[1], context, self._part))

    def _split(self, goal: Term, context: Context) -> _Split:
        """The parts are all tried in the models before any is proved."""
        is_arithmetic = not {side.op for side in goal.args}.isdisjoint(("add", "mul", "div"))
        is_sealed = goal.op != "eq" and is_operator_norm(goal.args[0])
        if not is_arithmetic and (is_sealed or head(goal.args[0]) != head(goal.args[1])):
            raise NoRule
        plain = attempt(lowering, goal, context) if is_arithmetic else None
        parts: list[Term] = []

        def put_off(part: Term, there: Context) -> Theorem:
            parts.append(part)
            return there.stated(part) or self._hoped(part, there)

        low, high = (right(plain) if plain else goal).args
        proof = by_rule(_Deferring(goal.op, low, high, context, put_off))
        parts = [part for part in dict.fromkeys(parts) if part in proof.hypotheses and not context.stated(part)]
        signs = [part for part in parts if part.args[0] == ZERO and part.hint == ">"]
        return _Split(across(plain, proof) if plain else proof, [each for each in parts if each not in signs], signs)

    def _by_parts(self, split: _Split, context: Context) -> Theorem:
        proof = split.proof
        for part in split.signs:
            seconds = (_SIGN if split.parts else 1) * context.remaining
            proof = cut(proof, required(context.limited(seconds, partial(self._compared, part))))
        for part in sorted(split.parts, key=lambda part: -size(part)):
            proof = cut(proof, required(self._compared(part, context)))
        return proof


class _Split(NamedTuple):
    """A proof of the goal from comparisons of its parts, and from signs."""

    proof: Theorem
    parts: list[Term]
    signs: list[Term]


class _Deferring(Comparison):
    """The sign of a common factor may take the paper's premises, like any other part."""

    def nonnegative(self, term: Term) -> Theorem:
        goal = term > 0 if self.op == "lt" else term >= 0
        return has_sign(goal, self.context) or self.context.quick(goal) or self.descend(goal, self.context)


def _is_a_law_or_an_average(equation: Theorem, goal: Term) -> bool:
    name, value = equation.conclusion.args
    is_an_average = name.sort == VEC and "sum" in operations(value) & operations(goal) and goal.op != "eq"
    return name.op == "var" and (name.sort.kind == "function" or is_an_average)


def _of_known_laws(goal: Term, context: Context) -> Theorem | None:
    """The divergence of joint laws is the library's matter. A calculation would only unfold them."""
    for instance in likely_instances(goal, context):
        if conjuncts(said(instance.conclusion))[-1] == goal and (proof := context.discharged(instance)):
            return parts_of(proof)[-1]
    return context.limited(_PAIRED * context.remaining, partial(by_specific_lemmas, goal))


def _by_a_theorem(goal: Term, context: Context) -> Theorem | None:
    """One of the step's form, once its definitions are put in. Its parts alone would no longer have that form."""
    change = rewritten_within(goal, context, defined_value)
    proof = by_theorems(right(change), context.changed(focus=(), effort=Effort.STANDARD))
    return proof and across(change, proof)


def _by_provers(goal: Term, context: Context) -> Theorem | None:
    narrow = about([goal, *(fact.conclusion for fact in context.focus)], context)
    is_worth_all = size(goal) <= _SHORT or context.remaining >= AMPLE / 2
    return _at_its_terms(goal, narrow).prove(goal, Effort.FULL if is_worth_all else Effort.STANDARD)


def _at_its_terms(goal: Term, context: Context) -> Context:
    """With each chosen premise for all t replaced by its instances, unless a binder leaves no instance to take."""
    general = [fact for fact in context.focus if fact.conclusion.op == "forall"]
    plain = [fact.conclusion for fact in context.focus if fact not in general]
    if not general:
        return context
    found: dict[Theorem, None] = {}
    for _ in range(_DEPTH):
        at_hand = [goal, *plain, *(each.conclusion for each in found)]
        found |= dict.fromkeys(instances(at_hand, context.only(general).changed(effort=Effort.QUICK)))
    found = dict.fromkeys(context.discharged(each, Effort.STANDARD) or each for each in list(found)[:_MOST_INSTANCES])
    bound = {name for term in (goal, *plain, *(each.conclusion for each in found)) for name in _under_binders(term)}
    used = frozenset[Term]().union(*(each.hypotheses for each in found))
    done = [fact for fact in general if fact.hypotheses <= used and subject_of(fact.conclusion) not in bound]
    done = [fact for fact in done if subject_of(fact.conclusion) is not None or not bound & fact.conclusion.free]
    narrow = context.only(fact for fact in context.facts if fact not in done).knowing(*found)
    parts = {part.conclusion for each in found for part in parts_of(each)}
    return narrow.changed(focus=(*narrow.focus, *(fact for fact in narrow.facts if fact.conclusion in parts)))


def _under_binders(term: Term) -> set[Term]:
    """The functions that are applied to a bound variable."""
    own = set(term.args[0].free) if term.op == "apply" and any(sort != OMEGA for _, sort in term.loose) else set()
    return own.union(*map(_under_binders, term.args))
