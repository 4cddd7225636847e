"""Roots of a variable: with x = t^n for a suitable n, they all become powers of t."""

from __future__ import annotations

import math
from fractions import Fraction

from stabproof.kernel.logic import discharge, generalize, instantiate, modus_ponens
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.fractions import equal, root_order
from stabproof.provers.algebra.signs import sign_fact
from stabproof.provers.algebra.simplifier import same_exponential
from stabproof.provers.context import Context
from stabproof.provers.instances import relevant
from stabproof.provers.methods import Method
from stabproof.provers.tactics import across, assume, reflexive, replacing, right, transitive
from stabproof.terms.build import eq, sqrt
from stabproof.terms.sorts import REAL
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term


def by_common_roots(goal: Term, context: Context) -> Theorem | None:
    facts = relevant(goal, context)
    roots: dict[Term, dict[Term, int]] = {}
    for part in subterms(goal, *(fact.conclusion for fact in facts), under_binders=False):
        if (order := root_order(part)) and part.args[0].op == "var" and part.args[0].sort == REAL:
            roots.setdefault(part.args[0], {})[part] = order
    if all(order == 2 for found in roots.values() for order in found.values()) and len(roots) < 2:
        return None
    names, equations, signs = [], [], []
    for x, found in roots.items():
        order = math.lcm(*found.values())
        root = sqrt(x) if order == 2 else x ** Fraction(1, order)
        t = context.fresh(f"{x.data}_root", REAL, goal)
        named = assume(eq(root, t))
        steps = [equal(x, root**order, context), sign_fact(root, context)]
        steps += [
            reflexive(root) if each == root else same_exponential(each, root ** (order // n), context)
            for each, n in found.items()
        ]
        if None in steps:
            return None
        whole, sign, *parts = (step for step in steps if step is not None)
        equations += [transitive(each, replacing(right(each), named)) for each in (whole, *parts)]
        signs.append(across(replacing(sign.conclusion, named), sign))
        names.append((t, root))
    restated = replacing(goal, *equations)
    inner = context.only([*signs, *(across(replacing(fact.conclusion, *equations), fact) for fact in facts)])
    proof = inner.without(Method.COMMON_ROOTS).prove(right(restated))
    if proof is None:
        return None
    proof = across(restated, proof)
    for t, root in names:
        proof = modus_ponens(instantiate(generalize(discharge(proof, eq(root, t)), t), root), reflexive(root))
    return proof
