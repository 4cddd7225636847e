"""From a goal among arbitrary facts to a region of real variables, and back.

Whatever is not elementary (a norm, the value of a function, a sum) becomes a variable. Of the facts, only comparisons
that bear on the goal's variables are kept.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stabproof.kernel.logic import discharge, generalize, instantiate, modus_ponens, tautology
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.signs import sign_fact
from stabproof.provers.calculus.samples import EVALUATED
from stabproof.provers.calculus.side_conditions import linear
from stabproof.provers.context import Context
from stabproof.provers.instances import relevant
from stabproof.provers.tactics import parts_of, restate
from stabproof.terms.build import all_of, eq
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import replace, subterms
from stabproof.terms.tree import Term, make

_MOST_VARIABLES = 9


def relates_numbers(formula: Term) -> bool:
    relation = formula.args[0] if formula.op == "not" else formula
    return relation.op in ("le", "lt", "eq") and all(side.sort in (INT, REAL) for side in relation.args)


def leaves(term: Term) -> dict[Term, None]:
    """The variables, and the largest subterms that are not elementary."""
    plain = term.op in EVALUATED and all(arg.sort in (INT, REAL) for arg in term.args)
    if plain or relates_numbers(term):
        return {leaf: None for arg in term.args for leaf in leaves(arg)}
    return {term: None}


class Generalisation:
    """`facts` speak of real variables alone. `restored` puts back what they stand for, and proves the facts."""

    def __init__(self, context: Context, about: Sequence[Term], whole: bool = False) -> None:
        """If `whole`, integers stay integers."""
        own = {leaf: None for term in about for leaf in leaves(term)}
        known = relevant(all_of(*(eq(leaf, leaf) for leaf in own)), context)
        candidates = [part for fact in known for part in _comparisons(fact)]
        candidates += _roundings([*about, *(fact.conclusion for fact in candidates)])
        for _ in range(2):
            for fact in sorted(candidates, key=lambda fact: len(leaves(fact.conclusion))):
                others = leaves(fact.conclusion)
                if not own.keys().isdisjoint(others) and len(own | others) <= _MOST_VARIABLES:
                    own |= others
        signs = [sign for leaf in own if leaf.args and (sign := sign_fact(leaf, context))]
        chosen = [
            fact for fact in (*candidates, *signs) if (used := leaves(fact.conclusion)) and used.keys() <= own.keys()
        ]
        taken = [*about, *own]
        self.names: dict[Term, Term] = {}
        for leaf in own:
            if leaf.op != "var" or (leaf.sort == INT and not whole):
                self.names[leaf] = context.fresh("v", leaf.sort if whole else REAL, *taken, *self.names.values())
        self.variables = [self.names.get(leaf, leaf) for leaf in own]
        self._proofs = {self.general(fact.conclusion): fact for fact in chosen}
        self.facts = list(self._proofs)

    def general(self, term: Term) -> Term:
        return replace(term, self.names)

    def restored(self, theorem: Theorem) -> Theorem:
        used = [fact for fact in self.facts if fact in theorem.hypotheses]
        theorem = discharge(theorem, all_of(*used))
        for name in reversed(self.names.values()):
            theorem = generalize(theorem, name)
        theorem = instantiate(theorem, *self.names)
        return modus_ponens(theorem, tautology(theorem.conclusion.args[0], *(self._proofs[fact] for fact in used)))


def _roundings(terms: Sequence[Term]) -> Iterator[Theorem]:
    for term in subterms(*terms, under_binders=False):
        if term.op in ("floor", "ceil") and term.args[0].sort == REAL:
            (inside,) = term.args
            bounds = (inside - 1 < term, term <= inside) if term.op == "floor" else (inside <= term, term < inside + 1)
            yield from parts_of(linear(all_of(*bounds)))


def _comparisons(fact: Theorem) -> Iterator[Theorem]:
    """The fact without `not` before an order, or abs, min or max around a side. Between integers it is weak."""
    formula = fact.conclusion
    if not relates_numbers(formula):
        return
    if formula.op == "not" and formula.args[0].op != "eq":
        small, large = formula.args[0].args
        yield from _comparisons(restate(fact, make("lt" if formula.args[0].op == "le" else "le", large, small)))
        return
    consequences = []
    if formula.op in ("le", "lt"):
        small, large = formula.args
        smalls = small.args if small.op == "max" else (small.args[0], -small.args[0]) if small.op == "abs" else [small]
        consequences = [make(formula.op, a, b) for a in smalls for b in (large.args if large.op == "min" else [large])]
        if formula.op == "lt" and small.sort == large.sort == INT:
            consequences = [a + 1 <= b for a, b in (each.args for each in consequences)]
    if consequences in ([], [formula]):
        yield fact
    else:
        yield from parts_of(linear(all_of(*consequences), fact))
