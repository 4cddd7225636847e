"""Giving a letter to each long term that a step only carries along.

A step that combines two displays holds their sums and expectations unchanged. With a variable for each, it is a few
lines of arithmetic, and no prover is tempted to look inside them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from stabproof.kernel.logic import discharge, instantiate
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context
from stabproof.provers.following.parts import for_models
from stabproof.provers.numerics.finite import probe
from stabproof.provers.steps import generalized
from stabproof.provers.tactics import applied, assume
from stabproof.terms.build import all_of
from stabproof.terms.sorts import is_number
from stabproof.terms.substitution import operations, replace
from stabproof.terms.tree import Term

_LONG = frozenset("sum prod integ integral sup inf call trace det norm inner sum_ext integral_ext".split())


def by_naming(goal: Term, context: Context) -> Theorem | None:
    places = (*goal.args, *(fact.conclusion for fact in context.focus))
    counts = Counter(part for place in places for part in dict.fromkeys(_outermost(place)))
    carried = [part for part, count in counts.items() if count > 1]
    if not carried:
        return None
    names = {part: context.fresh(f"#carried{number}", part.sort, goal) for number, part in enumerate(carried)}
    signs = [proof for part in carried if (proof := context.quick(part >= 0)) is not None]
    short = replace(goal, names)
    facts = {replace(fact.conclusion, names): fact for fact in (*context.facts, *signs)}
    chosen = [formula for formula, fact in facts.items() if fact in context.focus]
    present = operations(short, *chosen) | {"oo", "eq", "le", "lt", "not", "and", "or", "num", "neg", "floor"}
    kept = [formula for formula in facts if operations(formula) & (_LONG | {"forall"}) <= present]
    with context.clock.paused():
        if probe(for_models(kept), short) != "holds":
            return None
    inner = context.only(map(assume, kept))
    proof = inner.changed(focus=tuple(fact for fact in inner.facts if fact.conclusion in chosen)).prove(short)
    if proof is None:
        return None
    used = [formula for formula in kept if formula in proof.hypotheses]
    law = generalized(discharge(proof, all_of(*used)) if used else proof, *names.values())
    theorem = instantiate(law, *names)
    return applied(theorem, *(facts[formula] for formula in used)) if used else theorem


def _outermost(term: Term) -> Iterator[Term]:
    if term.op in _LONG and is_number(term.sort) and not term.loose:
        yield term
    elif term.op != "lam":
        for arg in term.args:
            yield from _outermost(arg)
