"""Conjectures that would close a gap or a part of it: term by term, point by point, or argument by argument."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, permutations

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import polynomial
from stabproof.kernel.logic import congruence, discharge, extensionality, generalize
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.sums.ranges import counted
from stabproof.provers.algebra.fractions import factors_of
from stabproof.provers.context import Context
from stabproof.provers.derived import SUFFIXES
from stabproof.provers.following.dividing import equal
from stabproof.provers.following.lowering import as_real
from stabproof.provers.following.parts import arguments_of, extrema_in
from stabproof.provers.following.signing import is_operator_norm
from stabproof.provers.following.supplying import Premise, against_zero, stated
from stabproof.provers.matching import function_of, head, size
from stabproof.provers.measure.integrable import zero
from stabproof.provers.order.pairing import likeness
from stabproof.provers.order.rules import RULES, Comparison, by_rule
from stabproof.provers.order.shapes import by_shape
from stabproof.provers.steps import attempt, inside, is_finite_sum, need, use
from stabproof.provers.tactics import (
    applied,
    both,
    carry,
    instance,
    left,
    normal,
    restate,
    right,
    transitive,
)
from stabproof.terms.build import ONE, ZERO, eq, integ, real, total
from stabproof.terms.sorts import EXT, INT, REAL, Sort, is_number
from stabproof.terms.substitution import replace, subterms
from stabproof.terms.tree import Term, lam

# A search for a comparison of parts. The terms are those that the author wrote there, before any algebra.
Descend = Callable[[Term, Context, Sequence[Term]], Theorem]
_Parts = list[tuple[Term, Term]]  # coefficients, each with its sum or its expectation
_MOST_PAIRS = 3


def termwise(
    op: str,
    gap: Term,
    sources: Sequence[Term],
    descend: Descend,
) -> Iterator[Premise]:
    """All the gap's sums over one range as one sum, or all its expectations as one. With the rest in it, or without."""
    groups: dict[tuple[Term, ...] | Sort, dict[Term, dict[poly.Monomial, object]]] = {}
    expanded = polynomial(gap)
    for monomial, times in expanded.items():
        found = [atom for atom, _ in monomial if _kind(atom.term) and is_number(atom.term.sort) == is_number(gap.sort)]
        if found:
            last = max(found, key=lambda atom: size(atom.term))
            others = tuple((atom, n - (atom is last)) for atom, n in monomial if atom is not last or n != 1)
            groups.setdefault(_kind(last.term), {}).setdefault(last.term, {})[others] = times
    weak = "eq" if op == "eq" else "le"
    for kind, group in groups.items():
        parts = [(poly.as_term(times), atom) for atom, times in group.items()]  # type: ignore[arg-type]
        whole = total(times * atom for times, atom in parts)
        rest = poly.as_term(polynomial(gap - whole), gap.sort)
        if any(atom in subterms(times) for times, atom in parts):
            continue
        prove = partial(_of_means if isinstance(kind, Sort) else _of_sums, weak, parts, sources, descend)
        yield Premise(weak, whole, partial(prove, None), 0, is_conjecture=True, is_total=True)
        if len(groups) == 1 and polynomial(rest):
            cost = 1 if isinstance(kind, Sort) or _is_counted(rest / parts[0][0], kind[1] + 1 - kind[0]) else 6
            yield Premise(weak, gap, partial(prove, rest), cost, is_conjecture=True, is_total=True)


def _is_counted(rest: Term, count: Term) -> bool:
    """Whether it is a multiple of the number of terms."""
    found = attempt(factors_of, rest) if is_number(rest.sort) else None
    return found is not None and any(n > 0 and base.free == count.free for base, n in found.powers)


def _kind(atom: Term) -> tuple[Term, ...] | Sort:
    if atom.op == "real" and atom.args[0].op == "integ" and atom.args[0].args[0].sort.parts[1] in (INT, REAL):
        return atom.args[0].args[0].sort.parts[0]
    return atom.args[1:] if is_finite_sum(atom) else ()


def _at(point: Term, sources: Sequence[Term]) -> list[Term]:
    binders = (part.args[0] for part in subterms(*sources) if part.op in ("sum", "integ"))
    return [function(point) for function in binders if function.data == point.sort]


def _of_sums(
    op: str, parts: _Parts, sources: Sequence[Term], descend: Descend, rest: Term | None, context: Context
) -> Theorem:
    whole, (_, low, high) = total(times * atom for times, atom in parts), parts[0][1].args
    within = inside(parts[0][1], context, whole, *sources)
    body = total(times * atom.args[0](within.point) for times, atom in parts)
    if rest is not None:
        body += rest / (high + 1 - low)
    goal = against_zero(op, body)
    logarithms = [atom for _, atom in parts if atom.args[0](within.point).op == "log"]
    each = within.everywhere(descend(goal, within.context, _at(within.point, [*sources, *logarithms])))
    name = "sums.monotone" if op == "le" else f"sums.termwise{SUFFIXES.get(body.sort, '')}"
    proof = use(name, context, each, f=within.function(goal.args[0]), g=within.function(body), a=low, b=high)
    if rest is None:
        return proof
    count = counted(low, high, context)
    before, after = (whole + side * rest / (high + 1 - low) for side in count.conclusion.args)
    same = transitive(congruence(before, after, count), equal(after, whole + rest, context))
    return carry(restate(proof, against_zero(op, before)), against_zero(op, whole + rest), same)


def _of_means(
    op: str, parts: _Parts, sources: Sequence[Term], descend: Descend, rest: Term | None, context: Context
) -> Theorem:
    functions = [atom.args[0].args[0] for _, atom in parts]
    x = context.fresh(
        "#ω", functions[0].data, *functions, *sources, *(times for times, _ in parts), ZERO if rest is None else rest
    )
    bodies = [(times, function(x)) for (times, _), function in zip(parts, functions, strict=True)]
    bodies += [(rest, ONE)] if rest is not None else []
    body = ZERO
    for times, each in bodies:
        body = body + times * each
    pointwise = generalize(descend(against_zero(op, body), context, _at(x, sources)), x)
    nothing = value = zero(x.sort).theorem
    body = ZERO
    for times, each in bodies:
        mean = need(context, eq(integ(x, ONE), ONE)) if each is ONE else as_real(integ(x, each), context)
        values = {"a": right(value), "b": right(mean), "c": times, "f": lam(x, body), "g": lam(x, each)}
        value, body = applied(instance("measure.linear", **values), both(value, mean)), body + times * each
    if op == "eq":
        ordered = congruence(left(nothing), left(value), extensionality(pointwise))
    else:
        ordered = applied(instance("measure.monotone", f=lam(x, ZERO), g=lam(x, body)), pointwise)
    return carry(ordered, against_zero(op, right(value)), nothing, value)


def at_a_point(op: str, gap: Term, descend: Descend) -> Iterator[Premise]:
    """That a supremum is at most what the rest of the gap leaves for it, or an infimum at least, at each point."""
    found = [each for each in extrema_in(gap) if op != "lt"]
    if op == "eq":
        yield from [Premise("eq", gap, partial(_both_ways, gap, descend), is_conjecture=True)] * bool(found)
        return
    for extremum in found[:_MOST_PAIRS]:
        parts = [(poly.split(monomial, real(extremum).__eq__), n) for monomial, n in polynomial(gap).items()]
        factor, rest = (poly.as_term({its: n for (own, its), n in parts if bool(own) == has}) for has in (True, False))
        if all(n == 1 for (own, _), _ in parts for _, n in own) and extremum not in subterms(factor, rest):
            function, inside = extremum.args
            best = instance(f"suprema.{extremum.op}_best", bound=normal(-rest / factor), f=function, inside=inside)
            for premise in stated(best, partial(_everywhere, found, descend)):
                yield Premise("le", premise.gap, premise.prove, is_conjecture=True)


def _everywhere(extrema: Sequence[Term], descend: Descend, goal: Term, context: Context) -> Theorem:
    point, body = context.opened(goal.args[0], goal, *extrema)
    member, bound = body.args
    sources = [each.args[0](point) for each in extrema if each.args[0].data == point.sort]
    return generalize(discharge(descend(bound, context.assuming(member), sources), member), point)


def _both_ways(gap: Term, descend: Descend, context: Context) -> Theorem:
    halves = [descend(half, context, [gap]) for half in (gap >= 0, gap <= 0)]
    return by_shape(against_zero("eq", gap), halves, [gap])


def by_arguments(op: str, atoms: Sequence[Term], descend: Descend) -> Iterator[Premise]:
    """That two of the gap's atoms, of one operation, are equal or in order."""
    pairs = [(a, b) for a, b in combinations(atoms, 2) if _are_alike(_unwrapped(a), _unwrapped(b))]
    for a, b in sorted(pairs, key=lambda pair: -likeness(*pair))[:_MOST_PAIRS]:
        if op != "eq" and _unwrapped(a).op in RULES:
            for low, high in ((a, b), (b, a)):
                yield Premise("le", high - low, partial(_compared, "le", low, high, descend), 0.5, is_conjecture=True)
        else:
            yield Premise("eq", b - a, partial(_compared, "eq", a, b, descend), 0.5, is_conjecture=True)


def by_bounds(atoms: Sequence[Term], bounds: Sequence[Premise], descend: Descend) -> Iterator[Premise]:
    """That a root, a logarithm or the like moves one way if a term inside it gives way to its bound."""
    outer = [atom for atom in atoms if atom.op in ("log", "sqrt", "exp", "pow")]
    for bound in (each for each in bounds if each.op != "eq" and each.sides):
        for side, other in permutations(map(normal, bound.sides)):
            for atom in (each for each in outer if side.free and side in subterms(*each.args)):
                if side.op not in ("add", "mul") and side not in subterms(other) and other != ZERO:
                    for low, high in permutations((atom, replace(atom, {side: other}))):
                        prove = partial(_compared, "le", low, high, descend)
                        yield Premise("le", high - low, prove, bound.cost, is_conjecture=True)


def _unwrapped(atom: Term) -> Term:
    return atom.args[0] if atom.op == "real" else atom


def _are_alike(a: Term, b: Term) -> bool:
    if head(a) != head(b) or len(a.args) != len(b.args) or a.op in ("var", "sum", "integ", "inner", "div", "matmul"):
        return False
    if a.op != "apply":
        return not is_operator_norm(a)
    differing = [(x, y) for x, y in zip(arguments_of(a), arguments_of(b), strict=False) if x != y]
    return function_of(a) == function_of(b) and all(x.sort != INT and "add" in (x.op, y.op) for x, y in differing)


def _compared(op: str, low: Term, high: Term, descend: Descend, context: Context) -> Theorem:
    def part(goal: Term, inner: Context) -> Theorem:
        return descend(goal, inner, goal.args)

    a, b = _unwrapped(low), _unwrapped(high)
    proof = by_rule(Comparison(op, a, b, context, part))
    if a.sort != EXT:
        return proof
    if op == "eq":
        return congruence(real(a), real(b), proof)
    return by_shape(low <= high, [proof, as_real(a, context), as_real(b, context)], [a, b])
