"""High powers of positive bases, unexpanded: each base becomes an exponential, of which only the order counts."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from stabproof.kernel.logic import discharge, instantiate, rewrite
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.methods import Method
from stabproof.provers.steps import generalized, need, required
from stabproof.provers.tactics import TRUTH, applied, carry
from stabproof.terms.build import ONE, all_of, exp, log, rational
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import replace, subterms
from stabproof.terms.tree import Term, make, var

_HIGH, _MOST_BASES = 5, 5


def by_order_of_bases(goal: Term, context: Context) -> Theorem | None:
    relation = goal.args[0] if goal.op == "not" else goal
    if relation.op not in ("le", "lt") or any(side.sort not in (INT, REAL) for side in relation.args):
        return None
    if not any(part.op == "pow" and abs(float(rational(part.args[1]) or 0)) >= _HIGH for part in subterms(goal)):
        return None
    bases = list(dict.fromkeys(base for side in relation.args for base in _bases(side, True)))
    if not 0 < len(bases) <= _MOST_BASES:
        return None
    context = context.without(Method.POWERS)
    names = [var(f"#power{number}") for number in range(len(bases))]
    inverses = [required(context.axiom("numbers.exp_log", Effort.QUICK, x=base)) for base in bases]
    named = {base: exp(name) for base, name in zip(bases, names, strict=True)}
    orders = [proof for a, b in permutations([*bases, ONE], 2) if (proof := _ordered(a, b, context)) is not None]
    premises = [replace(each.conclusion, named) for each in orders]
    general = context.blank().without(Method.POWERS).assuming(*premises)
    if general.hopeless(replace(goal, named)):
        return None
    exponents = (make(each.op, *(side.args[0] if side.args else 0 for side in each.args)) for each in premises)
    general = general.knowing(*(need(general, each) for each in exponents))
    law = discharge(need(general, replace(goal, named)), all_of(*premises))
    instance = rewrite(instantiate(generalized(law, *names), *map(log, bases)), *inverses)
    return carry(applied(instance, TRUTH, *orders), goal)


def _bases(term: Term, is_outermost: bool) -> Iterator[Term]:
    if not term.free:
        return
    if term.op in ("mul", "div") or (term.op == "add" and is_outermost):
        yield from (base for arg in term.args for base in _bases(arg, is_outermost and term.op == "add"))
    else:
        yield term.args[0] if term.op == "pow" and rational(term.args[1]) is not None else term


def _ordered(a: Term, b: Term, context: Context) -> Theorem | None:
    if context.hopeless(a <= b):
        return None
    return context.prove(a < b, Effort.STANDARD) or context.quick(a <= b)
