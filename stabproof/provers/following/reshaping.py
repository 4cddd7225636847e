"""Equations that put a gap in another form: definitions put in, and the laws of sums, logarithms and factorials."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import permutations

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import polynomial
from stabproof.kernel.logic import congruence, discharge, extensionality, generalize, instantiate, tautology
from stabproof.kernel.signs import sign
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.linear import numeral
from stabproof.provers.accumulation.sums import ranges
from stabproof.provers.accumulation.sums.factorials import stepped
from stabproof.provers.algebra.rewriting import unfolding
from stabproof.provers.algebra.simplifier import simplify
from stabproof.provers.context import Context, Effort
from stabproof.provers.following.dividing import equal
from stabproof.provers.following.lowering import lowered, lowering
from stabproof.provers.following.peeling import factors
from stabproof.provers.following.signing import has_sign
from stabproof.provers.following.supplying import Premise, Show, against_zero, detached, is_in_range
from stabproof.provers.instances import Clause
from stabproof.provers.matching import function_of, match
from stabproof.provers.order.shapes import by_shape
from stabproof.provers.steps import attempt, continued, ending, generalized, is_finite_sum, need, required
from stabproof.provers.strategy import new_context
from stabproof.provers.tactics import (
    applied,
    assume,
    by_algebra,
    choice,
    instance,
    left,
    normal,
    parts_of,
    reflexive,
    replacing,
    restate,
    right,
    symmetric,
    transitive,
)
from stabproof.terms.build import ONE, all_of, declare, eq, log, negation, product_of, ranged
from stabproof.terms.sorts import EXT, INT, VEC, is_number, within
from stabproof.terms.substitution import opened, operations, subterms
from stabproof.terms.tree import Term, lam, make, rebuild

Change = Callable[[Term, Context], Theorem | None]
Law = tuple[float, Callable[[Context], Theorem]]  # how unlikely it is to help, and the equation for the whole gap


def rewritten(term: Term, change: Change, concerns: Callable[[Term], bool], context: Context) -> Theorem:
    """term = the term after `change` wherever that gives an equation: from the top, and under binders too."""
    if not concerns(term):
        return reflexive(term)
    context.check_time()
    if (equation := attempt(change, term, context)) is not None:
        return equation

    def inner(body: Term, there: Context) -> Theorem:
        return rewritten(body, change, concerns, there)

    if is_finite_sum(term):
        return ranges.with_body(term, context, inner)
    if term.op == "lam":
        point, body = context.opened(term)
        equation = inner(body, context)
        return reflexive(term) if right(equation) == body else extensionality(generalize(equation, point))
    changes = [inner(arg, context) for arg in term.args]
    changed = rebuild(term, [right(each) for each in changes])
    return reflexive(term) if changed == term else congruence(term, changed, *changes)


def subject(clause: Clause) -> Term | None:
    """The symbol that an equation such as `f(x) = ...` defines."""
    if clause.conclusion.op != "eq":
        return None
    named, value = clause.conclusion.args
    name = function_of(named)
    is_solved = named.free >= set(clause.variables) and named not in subterms(value)
    return name if name.op == "var" and name not in clause.variables and is_solved else None


def defined(gap: Term, clause: Clause, show: Show, context: Context) -> Theorem:
    """With the definition put in at all arguments."""
    pattern = clause.conclusion.args[0]
    name = function_of(pattern)

    def change(term: Term, there: Context) -> Theorem | None:
        if function_of(term) != name or not within(term.sort, pattern.sort):
            return None
        for values in match(pattern, term, frozenset(clause.variables), {}):
            if len(values) == len(clause.variables) and is_in_range(values, gap):
                theorem = instantiate(clause.theorem, *(values[each] for each in clause.variables))
                equation = detached(theorem, show, there)
                return transitive(by_algebra(term, left(equation)), equation)
        return None

    return rewritten(gap, change, lambda term: name in term.free, context)


def solvable(premise: Premise, gap: Term) -> Iterator[Term]:
    """The atoms for which the equation can be solved, and which the gap holds where arithmetic can't reach them."""
    own, plain = polynomial(premise.gap), polynomial(gap)
    outer = {atom.term for monomial in plain for atom, _ in monomial}
    inner = {part for atom in outer for part in subterms(*atom.args)}
    powers = [(atom.term, n) for monomial in own for atom, n in monomial]
    nested = {part for atom, _ in powers for part in subterms(*atom.args)}
    for atom in dict.fromkeys(atom for atom, _ in powers):
        is_unreachable = atom in inner or (atom in outer and is_number(atom.sort) != is_number(gap.sort))
        if is_unreachable and is_number(atom.sort) == is_number(premise.gap.sort) and atom not in nested:
            if atom.op != "div" and all(n == 1 for each, n in powers if each == atom):
                yield atom


def solved(gap: Term, premise: Premise, atom: Term, context: Context) -> Theorem:
    """With what the equation makes of the atom in its place."""
    parts = [(poly.split(monomial, atom.__eq__), times) for monomial, times in polynomial(premise.gap).items()]
    factor = poly.as_term({others: times for (own, others), times in parts if own})
    rest = poly.as_term({others: times for (own, others), times in parts if not own}, atom.sort)
    zero = restate(premise.prove(context), against_zero("eq", premise.gap))
    value, before, after = normal(-rest / factor), atom - left(zero) / factor, atom - premise.gap / factor
    equation = transitive(by_algebra(atom, before), congruence(before, after, zero), equal(after, value, context))

    def change(term: Term, _: Context) -> Theorem | None:
        return equation if term == atom else None

    return rewritten(gap, change, lambda term: atom.free <= term.free, context)


def chosen(formula: Term, test: Term, context: Context) -> Theorem:
    """With each choice on this test made. The context says how the test comes out."""
    outcome = context.stated(test) or required(context.stated(negation(test)))
    choices = [part for part in subterms(formula, under_binders=False) if part.op == "ite" and part.args[0] == test]
    taken = 1 if outcome.conclusion == test else 2
    return replacing(formula, *(tautology(eq(each, each.args[taken]), choice(each), outcome) for each in choices))


def summed_logarithms(gap: Term, premises: Iterable[Term]) -> Iterator[Law]:
    """log(w_n/w_1) is a sum of logarithms of ratios, if a premise speaks of the ratio of neighbours."""
    for part in subterms(gap, under_binders=False):
        if part.op == "log" and (ends := _ratio_of_members(part.args[0])) is not None:
            ratios = (_ratio_of_members(each) for premise in premises for each in subterms(premise))
            neighbours = (each for each in ratios if each and numeral(each[0].args[1] - each[1].args[1]) == 1)
            if numeral(ends[0].args[1] - ends[1].args[1]) is None and any(
                each[0].args[0] == ends[0].args[0] for each in neighbours
            ):
                yield -3, partial(_as_sum, gap, part, *ends)


def _ratio_of_members(term: Term) -> tuple[Term, Term] | None:
    parts = factors(normal(term)) if term.op in ("mul", "div") else []
    for above, below in permutations(parts) if len(parts) == 2 else ():
        if above.op == "apply" and above.args[1].sort == INT and below.op == "div" and below.args[0] == ONE:
            if below.args[1].op == "apply" and below.args[1].args[0] == above.args[0]:
                return above, below.args[1]
    return None


def _as_sum(gap: Term, whole: Term, above: Term, below: Term, context: Context) -> Theorem:
    (sequence, end), start, k = above.args, below.args[1], context.fresh("k", INT, gap)
    value = ranged("sum", log(sequence(k + 1) / sequence(k)), k, start, normal(end - 1))

    def parted(term: Term, there: Context) -> Theorem:
        top, bottom = required(_ratio_of_members(term.args[0]))
        signs = [required(has_sign(each > 0, there)) for each in (top, bottom)]
        with context.clock.paused():  # it is derived once in a process
            general = _quotient_law()
        law = applied(instantiate(general, top, bottom), *signs)
        return transitive(by_algebra(term, left(law)), law)

    collapsed = ranges.telescoped(lam(k, log(sequence(k))), start, value.args[2], context)
    back = _joined(ranges.with_body(value, context, parted), collapsed)
    return replacing(gap, _joined(parted(whole, context), symmetric(back)))


def _joined(first: Theorem, second: Theorem) -> Theorem:
    return transitive(ending(first, left(second)), second)


@cache
def _quotient_law() -> Theorem:
    a, b = declare("a b")
    given = all_of(a > 0, b > 0)
    equation = ending(simplify(log(a / b), new_context(parts_of(assume(given)))), log(a) - log(b))
    return generalized(discharge(equation, given), a, b)


def laws(gap: Term) -> Iterator[Law]:
    """For a gap in normal form."""
    present, outer = operations(gap), list(subterms(gap, under_binders=False))
    sums = [part for part in outer if is_finite_sum(part)]

    def at_each(change: Change, *ops: str) -> Callable[[Context], Theorem]:
        return partial(rewritten, gap, change, lambda term: not operations(term).isdisjoint(ops))

    if any(part.op in ("log", "sqrt", "abs", "min", "max") or _is_real_power(part) for part in outer):
        yield -1 if _has_logarithms_to_part(outer) else 0.5, partial(simplify, gap)
    elif _multiplies_powers(gap):
        yield -1, partial(simplify, gap)
    if sum(part.op in ("Gamma", "factorial", "binomial", "pow") and part.args[-1].op != "num" for part in outer) > 1:
        yield 0, partial(stepped, gap)
    if "call" in present:
        yield 1, partial(unfolding, gap)
    if "sum" in present:
        yield -1, at_each(_plain_sum, "sum")
    if "real" in present and "sum" in present:
        yield -2, at_each(_lowered, "real")
    if picking := [each for each in sums if _picked(each) is not None]:
        yield -3, at_each(partial(_at, picking, _at_one_place), "sum")
    if any(_is_of_product(part) for part in outer):
        yield 0, at_each(_by_factors, "abs", "norm")
    if any(_is_closed(part) for part in outer):
        yield 0.5, at_each(_closed_form, "sum", "integral")
    for whole in [each for each in sums if "sum" in operations(each.args[0])][:2]:
        yield 0.5, at_each(partial(_at, [whole], ranges.swapped), "sum")
    limits = list(dict.fromkeys(each.args[1:] for each in sums))
    for ours, theirs in permutations(limits[:3], 2):
        own = [each for each in sums if each.args[1:] == ours]
        below, above = numeral(theirs[0] - ours[0]), numeral(ours[1] - theirs[1])
        if numeral(ours[1] - ours[0] - theirs[1] + theirs[0]) == 0:
            yield 0, at_each(partial(_at, own, partial(_shifted, ours[0] - theirs[0])), "sum")
        if (below is None or below >= 0) and (above is None or above >= 0):
            yield 0, at_each(partial(_at, own, partial(_cut, (theirs[0], theirs[1] + 1))), "sum")


def _has_logarithms_to_part(parts: Sequence[Term]) -> bool:
    """Whether one of them is of an exponential, or of a product that shares a symbol with another."""
    insides = [part.args[0] for part in parts if part.op == "log"]
    products = [each for each in insides if each.op in ("mul", "div")]
    is_shared = any(each != other and each.free & other.free for each in products for other in insides)
    return is_shared or any(factor.op == "exp" for each in insides for factor in factors(each))


def _multiplies_powers(gap: Term) -> bool:
    """Whether some term of it has two powers of one base."""
    for monomial in polynomial(gap):
        plain = (atom.term.args[1] if atom.term.op == "div" else atom.term for atom, _ in monomial)
        bases = [each.args[0] for each in set(plain) if each.op == "pow"]
        if len(set(bases)) < len(bases):
            return True
    return False


def _is_real_power(term: Term) -> bool:
    return term.op == "pow" and term.args[1].sort != INT


def _at(chosen: Sequence[Term], change: Change, term: Term, context: Context) -> Theorem | None:
    return change(term, context) if term in chosen else None


def _shifted(by: Term, term: Term, context: Context) -> Theorem:
    return ranges.shifted(term, by, context)


def _cut(starts: Sequence[Term], term: Term, context: Context) -> Theorem:
    return ranges.cut(term, starts, context)


def _plain_sum(term: Term, context: Context) -> Theorem | None:
    """A sum of ones is a count, a short sum is written out, and an inner product goes inside a sum."""
    if is_finite_sum(term) and term.args[0].args[0] == ONE:
        return ranges.counted(term.args[1], term.args[2], context)
    if is_finite_sum(term) and (count := ranges.length(term)) is not None and count <= ranges.SHORT:
        return ranges.written_out(term, context)
    for vector, whole in (term.args, term.args[::-1]) if term.op == "inner" else ():
        if is_finite_sum(whole):
            moved = instance("sums.inner", v=vector, f=whole.args[0], a=whole.args[1], b=whole.args[2])
            return restate(moved, eq(term, right(moved)))
    return None


def _picked(whole: Term) -> Term | None:
    """The one index at which a choice in the body of a sum goes the first way."""
    k, body = opened(whole.args[0], [whole])
    tests = (part.args[0] for part in subterms(body, under_binders=False) if part.op == "ite")
    differences = (test.args[0] - test.args[1] for test in tests if test.op == "eq" and test.args[0].sort == INT)
    places = (normal(place) for each in differences for place in (k - each, k + each))
    return next((place for place in places if k not in place.free), None)


def _at_one_place(whole: Term, context: Context) -> Theorem:
    def elsewhere(body: Term, there: Context) -> Theorem:
        test = next(part.args[0] for part in subterms(body, under_binders=False) if part.op == "ite")
        return chosen(body, test, there.knowing(need(there, negation(test))))

    place = required(_picked(whole))
    before = ranges.split(whole, place, context)
    after = ranges.split(right(before).args[1], place + 1, context)
    (earlier, _), (single, later) = right(before).args, right(after).args
    others = (ranges.with_body(each, context, elsewhere) for each in (earlier, later))
    return continued(continued(before, after), ranges.written_out(single, context), *others)


def _lowered(term: Term, context: Context) -> Theorem | None:
    """Under a sum, a combination of expectations is one atom until each is seen to be finite."""
    return lowering(term, context) if term.op == "real" and lowered(term) != term else None


def _is_of_product(term: Term) -> bool:
    return term.op in ("abs", "norm") and term.args[0].op == "mul" and term.sort != EXT


def _by_factors(term: Term, context: Context) -> Theorem | None:
    """The size of a product is the product of the sizes."""
    if not _is_of_product(term):
        return None
    value = product_of(make("norm" if each.sort == VEC else "abs", each) for each in factors(term.args[0]))
    premises = [sign(term >= 0), sign(value >= 0), by_algebra(term**2, value**2)]
    return by_shape(eq(term, value), premises, [term, value], "real")


def _is_closed(term: Term) -> bool:
    """Whether it is a sum or an integral of a formula, which may have a closed form."""
    return term.op in ("sum", "integral") and not _is_indexed(term.args[0]) and term.args[0].args[0] != ONE


def _is_indexed(term: Term) -> bool:
    """Whether it applies a function to a bound variable."""
    return (term.op == "apply" and bool(term.loose)) or any(map(_is_indexed, term.args))


def _closed_form(term: Term, context: Context) -> Theorem | None:
    if not _is_closed(term):
        return None
    routine = context.changed(effort=Effort.STANDARD)
    return required(routine.limited(0.5 * context.remaining, partial(context.engine.value, term))).equation
