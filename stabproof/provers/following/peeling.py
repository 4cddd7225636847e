"""What is left of a relation once the parts common to its sides are cancelled.

Common terms of a sum go, then common factors, then a shared outer operation that keeps the order, and so on inwards.
What is left implies the relation. It says which premises matter, and what an author has to supply.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from stabproof.provers.tactics import normal
from stabproof.terms.build import product_of, rational, total
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import BOOL, SortError
from stabproof.terms.substitution import opened
from stabproof.terms.tree import Term, make

IsPositive = Callable[[Term], bool]
_Sides = tuple[Term, Term]
_INCREASING = frozenset(("exp", "log", "sqrt", "real", "atan", "tanh", "sinh", "erf"))
# These keep only the weak order, in any one argument or, with a body, in that.
_NOT_DECREASING = frozenset(("min", "max", "floor", "ceil"))
_ACCUMULATING = frozenset(("sum", "sum_ext", "integ", "integral_ext", "sup", "inf"))


def peeled(relation: Term, is_positive: IsPositive) -> Term:
    if relation.op not in RELATIONS or relation.args[0].sort == BOOL:
        return relation
    result = relation
    try:
        while (inner := _inwards(result, relation, is_positive)) is not None:
            result = make(relation.op, *inner, hint=relation.hint)
    except SortError:
        pass
    return result


def _inwards(relation: Term, whole: Term, is_positive: IsPositive) -> _Sides | None:
    left, right = relation.args
    if left == right:
        return None
    if rest := _without_common(summands(left), summands(right), lambda _: True):
        return (total(rest[0]), total(rest[1])) if left.sort == right.sort or all(rest) else None
    cancels: IsPositive = (lambda _: True) if relation.op == "eq" else is_positive
    rest = _without_common(factors(left), factors(right), cancels)
    if rest and (all(rest) or rational(product_of(rest[0] or rest[1])) is None):
        return product_of(rest[0]), product_of(rest[1])
    return _under_one_operation(relation, whole, is_positive)


def _under_one_operation(relation: Term, whole: Term, is_positive: IsPositive) -> _Sides | None:
    left, right = relation.args
    if (left.op, left.data, len(left.args)) != (right.op, right.data, len(right.args)):
        return None
    differing = [at for at, pair in enumerate(zip(left.args, right.args, strict=True)) if not _same(*pair)]
    if len(differing) != 1:
        return None
    first, second = left.args[differing[0]], right.args[differing[0]]
    if left.op == "neg":
        return second, first
    keeps = left.op in _INCREASING or (left.op == "div" and differing == [0] and is_positive(left.args[1]))
    weakly = left.op in _NOT_DECREASING or (left.op in _ACCUMULATING and differing == [0])
    if not (relation.op == "eq" or keeps or (weakly and relation.op == "le")):
        return None
    if first.sort.kind == "function" and first.op == second.op == "lam":
        variable, body = opened(first, [whole, relation])
        first, second = body, second(variable)
    return None if first.sort == BOOL or first.sort.kind == "function" else (first, second)


def _same(first: Term, second: Term) -> bool:
    return first == second or (first.free == second.free and normal(first) == normal(second))


def _without_common(
    ours: Sequence[Term], theirs: Sequence[Term], cancels: IsPositive
) -> tuple[list[Term], list[Term]] | None:
    """Each list without what is in both, or None if nothing is."""
    kept, others = [], list(theirs)
    for part in ours:
        twin = next((other for other in others if _same(part, other)), None)
        if twin is not None and cancels(part):
            others.remove(twin)
        else:
            kept.append(part)
    return (kept, others) if len(kept) < len(ours) and (kept or others) else None


def summands(term: Term) -> list[Term]:
    return [part for arg in term.args for part in summands(arg)] if term.op == "add" else [term]


def factors(term: Term) -> list[Term]:
    return [part for arg in term.args for part in factors(arg)] if term.op == "mul" else [term]
