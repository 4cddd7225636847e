"""The premises that a calculation may take off a gap. Each is proved only if the calculation ends by using it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice, permutations

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import polynomial
from stabproof.kernel.logic import instantiate, tautology
from stabproof.kernel.signs import sign
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.linear import by_monomial, monomial_term
from stabproof.provers.accumulation.sums.telescoping import collapsed, differences
from stabproof.provers.context import Context
from stabproof.provers.following.lowering import lowered, lowering
from stabproof.provers.instances import Clause, atoms
from stabproof.provers.matching import Pool, search
from stabproof.provers.order.rules import Comparison, by_rule
from stabproof.provers.steps import attempt, first, is_comparison, is_finite_sum, required, scaled
from stabproof.provers.tactics import across, applied, carry, left, normal, restate, right
from stabproof.terms.build import ONE, ZERO, conjuncts, ranged
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import INT, MAT, REAL, is_number
from stabproof.terms.substitution import fresh, operations, substitute, subterms
from stabproof.terms.tree import Term, lam, make

Show = Callable[[Term, Context], Theorem]  # a search for a side condition, which raises `Rejected` if it fails
_MOST_INSTANCES, _MOST_RANGES = 3, 3


@dataclass(frozen=True, eq=False)
class Premise:
    """`0 op gap`. `prove` gives that, or a relation of the same normal form."""

    op: str
    gap: Term
    prove: Callable[[Context], Theorem]
    cost: float = 0.0
    is_conjecture: bool = False  # nothing says that it holds, so a proof takes a search
    is_total: bool = False  # it is a part of the gap as it stands, and so needs no multiplier
    sides: tuple[Term, ...] = ()  # as the paper states it


def merged(premises: Iterable[Premise]) -> list[Premise]:
    """Each relation once. A paper may say the same under several conditions, of which only one holds here."""
    groups: dict[tuple[str, Term], list[Premise]] = {}
    for each in premises:
        groups.setdefault((each.op, normal(each.gap)), []).append(each)
    return [replace(group[0], prove=partial(_by_any, group)) if group[1:] else group[0] for group in groups.values()]


def _by_any(premises: Sequence[Premise], context: Context) -> Theorem:
    return required(first([each.prove for each in premises], context))


def against_zero(op: str, gap: Term) -> Term:
    return make(op, poly.as_term({}, gap.sort), gap)


@lru_cache(maxsize=5_000)
def gap_in(relation: Term) -> Term | None:
    """The right side less the left, for a relation between finite numbers, vectors or matrices."""
    if relation.op not in RELATIONS or "oo" in operations(relation):
        return None
    plain = lowered(relation)
    return plain.args[1] - plain.args[0] if is_comparison(plain) or plain.args[0].sort == MAT else None


def detached(theorem: Theorem, show: Show, context: Context) -> Theorem:
    """The last part of its conclusion, with its hypotheses proved and its terms real."""
    if theorem.conclusion.op == "implies":
        theorem = applied(theorem, *(show(each, context) for each in conjuncts(left(theorem))))
    if theorem.conclusion.op == "and":
        theorem = tautology(conjuncts(theorem.conclusion)[-1], theorem)
    return across(lowering(theorem.conclusion, context), theorem)


def stated(theorem: Theorem, show: Show, cost: float = 0) -> Iterator[Premise]:
    formula = theorem.conclusion
    relation = conjuncts(formula.args[1] if formula.op == "implies" else formula)[-1]
    if (gap := gap_in(relation)) is not None:
        yield Premise(relation.op, gap, partial(detached, theorem, show), cost, sides=lowered(relation).args)


def squared(theorem: Theorem, gap: Term, show: Show, cost: float = 0) -> Iterator[Premise]:
    """A bound on a norm, squared, for a gap that has only the square of that norm."""
    formula = theorem.conclusion
    relation = conjuncts(formula.args[1] if formula.op == "implies" else formula)[-1]
    if relation.op != "le" or relation.args[0].op != "norm" or relation.args[1].sort not in (INT, REAL):
        return
    size, bound = relation.args
    if normal(size) in subterms(gap) or not atoms(normal(size**2)) <= atoms(gap):
        return

    def prove(context: Context) -> Theorem:
        room = restate(detached(theorem, show, context), against_zero("le", bound - size))
        product = (bound - size) * (bound - size + 2 * size)
        return restate(sign(product >= 0, room, sign(size >= 0)), against_zero("le", bound**2 - size**2))

    yield Premise("le", bound**2 - size**2, prove, cost, sides=(size**2, bound**2))


def instances(clause: Clause, gap: Term, pool: Pool) -> Iterator[Theorem]:
    """At the terms of the gap, which the pool holds."""
    if not clause.variables:
        yield clause.theorem
        return
    found = search(clause.patterns, frozenset(clause.variables), pool, 8)
    complete = (each.values for each in found if len(each.values) == len(clause.variables))
    for values in islice((each for each in complete if is_in_range(each, gap)), _MOST_INSTANCES):
        yield instantiate(clause.theorem, *(values[variable] for variable in clause.variables))


def is_in_range(values: dict[Term, Term], gap: Term) -> bool:
    """No recursion is unrolled further back than the gap goes."""
    earlier = (normal(each) for each in values.values() if each.sort == INT and polynomial(each).get((), 0) < 0)
    return all(each in subterms(normal(gap)) and each.free for each in earlier)


def summed(clause: Clause, gap: Term, show: Show) -> Iterator[Premise]:
    """A premise that holds at each t, summed over the ranges of the gap, perhaps with weights, and collapsed."""
    each = gap_in(clause.conclusion)
    indices = [variable for variable in clause.variables if variable.sort == INT]
    if each is None or len(clause.variables) != 1 or not indices or not is_number(each.sort):
        return
    (index,), op = indices, "eq" if clause.conclusion.op == "eq" else "le"
    functions = {name for name in each.free if name.sort.kind == "function"}
    if functions.isdisjoint(gap.free):
        return
    for weight in (ONE, *_weights(each, gap, index)):
        potential, remainder = differences(normal(weight * each), index)
        constant = poly.as_term(by_monomial(remainder, index).get((), {}))
        for low, high in islice(_ranges(gap, potential, index), _MOST_RANGES):
            ends = substitute(potential, {index: high + 1}) - substitute(potential, {index: low})
            whole = ends + (high + 1 - low) * constant + ranged("sum", remainder - constant, index, low, high)
            if any(atom.op != "var" for atom in atoms(whole) & atoms(gap)):
                yield Premise(op, whole, partial(_sum, clause, op, weight, low, high, show), 0.3)


def _weights(each: Term, gap: Term, index: Term) -> list[Term]:
    """The w(t) of a sum of w(t)*a(t) in the gap, where the premise has a(t) alone."""
    members = [own[0] for own in by_monomial(each, index) if len(own) == 1 and _is_member(own[0][0].term)]
    sums = (part for part in subterms(gap, under_binders=False) if is_finite_sum(part) and index not in part.free)
    bodies = (body for part in sums for body in by_monomial(part.args[0](index), index) if len(body) == 2)
    return [monomial_term((w,)) for body in bodies for w, a in permutations(body) if a in members][:1]


def _ranges(gap: Term, potential: Term, index: Term) -> Iterator[tuple[Term, Term]]:
    """Those of its sums, and those that lead from one of its members of the potential's sequence to another."""
    parts = list(subterms(normal(gap), under_binders=False))
    found = [(part.args[1], part.args[2]) for part in parts if is_finite_sum(part)]
    members = [part for part in subterms(potential) if _is_member(part) and index in part.args[1].free]
    for member in members[:1]:
        places = {part.args[1]: None for part in subterms(gap) if part.op == "apply" and part.args[0] == member.args[0]}
        offset = member.args[1] - index
        starts = [place for place in places if not place.free] or [ZERO]
        pairs = ((a, b) for a, b in permutations([*dict.fromkeys([*starts, *places])], 2) if a in starts and b.free)
        found += [(normal(a - offset), normal(b - offset - 1)) for a, b in pairs]
    return (pair for pair in dict.fromkeys(found) if index not in (pair[0] + pair[1]).free)


def _is_member(term: Term) -> bool:
    return term.op == "apply" and term.args[1].sort == INT


def _sum(clause: Clause, op: str, weight: Term, low: Term, high: Term, show: Show, context: Context) -> Theorem:
    (index,), each = clause.variables, required(gap_in(clause.conclusion))
    each = each if weight == ONE else weight * each
    whole = make("sum", lam(index, each), low, high)

    def at_a_point(goal: Term, inner: Context) -> Theorem:
        points = goal.free - whole.free
        if len(points) != 1:
            raise Rejected("the premise does not depend on the index")
        known = detached(instantiate(clause.theorem, *points), show, inner)
        if weight != ONE and known.conclusion.op == "le":
            known = scaled(known, show(substitute(weight, dict(zip([index], points, strict=True))) >= 0, inner))
        return restate(known, goal) if known.conclusion.op == op else show(goal, inner.knowing(known))

    nothing = ranged("sum", ZERO, fresh("k", INT, [whole]), low, high)
    proof = restate(by_rule(Comparison(op, nothing, whole, context, at_a_point)), against_zero(op, whole))
    equation = attempt(collapsed, whole, context)
    return carry(proof, against_zero(op, right(equation)), equation) if equation else proof
