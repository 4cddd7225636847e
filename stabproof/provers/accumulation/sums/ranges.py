"""Equations that change the range of a finite sum: cutting, writing out, shifting, reversing and swapping."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import congruence
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.linear import line, numeral, pieces
from stabproof.provers.context import Context
from stabproof.provers.derived import SUFFIXES
from stabproof.provers.steps import continued, ending, inside, is_finite_sum, need, use
from stabproof.provers.tactics import by_algebra, reflexive, right, symmetric, transitive
from stabproof.terms.build import ONE, eq, floor, ranged, total
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import fresh, opened
from stabproof.terms.tree import Operand, Term, as_term, lam, make, var

SHORT = 4  # a range of at most this many terms is written out whenever one is cut
ONES = lam(var("k", INT), ONE)


def law(name: str, term: Term, context: Context, /, *known: Theorem, **values: Operand) -> Theorem:
    """An axiom on finite sums, at this sum of numbers or vectors."""
    function, low, high = term.args
    given = {"f": function, "a": low} | ({} if name == "single" else {"b": high}) | values
    return use(f"sums.{name}{SUFFIXES.get(term.sort, '')}", context, *known, **given)


def over(term: Term, low: Operand, high: Operand) -> Term:
    """The same body over another range."""
    return make(term.op, term.args[0], normal_form(as_term(low)), normal_form(as_term(high)))


def length(term: Term) -> int | None:
    """The number of terms, if that is a numeral."""
    count = numeral(term.args[2] - term.args[1] + 1)
    return None if count is None else max(int(count), 0)


def with_whole_limits(term: Term, context: Context) -> Theorem:
    """A sum whose limits are integers in fact, such as 2^m, equals one whose limits are so by their sort."""
    equations = [need(context, eq(end, floor(end))) for end in term.args[1:] if end.sort == REAL]
    ends = (floor(end) if end.sort == REAL else end for end in term.args[1:])
    return congruence(term, make(term.op, term.args[0], *ends), *equations)


def split(term: Term, start: Term, context: Context) -> Theorem:
    """sum = (the terms before `start`) + (the others)."""
    parts = over(term, term.args[1], start - 1) + over(term, start, term.args[2])
    return ending(law("split", term, context, c=normal_form(start - 1)), parts)


def written_out(term: Term, context: Context) -> Theorem:
    """A sum of a known number of terms, as those terms."""
    count, low = length(term), term.args[1]
    if count is None:
        raise Rejected("the number of terms is not known")
    if count == 0:
        return law("empty", term, context)
    if count == 1:
        return transitive(by_algebra(term, make("sum", term.args[0], low, low)), law("single", term, context))
    halves = split(term, low + count // 2, context)
    return continued(halves, *(written_out(half, context) for half in right(halves).args))


def cut(term: Term, starts: Iterable[Term], context: Context) -> Theorem:
    """The sum in segments, a new one at each start that is seen to lie in its range. Short ones are written out."""
    _, low, high = term.args
    count = length(term)
    if count is not None and count <= SHORT:
        return written_out(term, context)
    remaining = list(starts)
    while remaining:
        start = remaining.pop()
        if all(gap is None or gap > 0 for gap in map(numeral, (start - low, high + 1 - start))):
            if context.quick(low <= start) and context.quick(start <= high + 1):
                halves = split(term, start, context)
                return continued(halves, *(cut(half, remaining, context) for half in right(halves).args))
    return reflexive(term)


def shifted(term: Term, by: Term, context: Context) -> Theorem:
    """The sum with both limits lowered by this much."""
    equation = law("shift", term, context, c=normal_form(by))
    return ending(equation, over(right(equation), *right(equation).args[1:]))


def turned(term: Term, low: Term, context: Context) -> Theorem:
    """The sum in reverse order, starting from this index."""
    equation = law("reverse", term, context, c=normal_form(low + term.args[2]))
    return ending(equation, over(right(equation), *right(equation).args[1:]))


def telescoped(potential: Term, low: Term, high: Term, context: Context) -> Theorem:
    """The sum of F(k + 1) - F(k) is F(high + 1) - F(low)."""
    return law("telescope", make("sum", potential, low, high), context)


def counted(low: Term, high: Term, context: Context) -> Theorem:
    """The sum of ones."""
    k = fresh("k", INT, [low, high])
    count = telescoped(lam(k, k), low, high, context)
    return transitive(by_algebra(ranged("sum", ONE, k, low, high), count.conclusion.args[0]), count)


def with_body(term: Term, context: Context, change: Callable[[Term, Context], Theorem]) -> Theorem:
    """The sum after `change` has given an equation for its body, within the range."""
    within = inside(term, context)
    equation = change(within.body, within.context)
    if right(equation) == within.body:
        return reflexive(term)
    return law("termwise", term, context, within.everywhere(equation), g=within.function(right(equation)))


def swapped(term: Term, context: Context) -> Theorem:
    """A sum whose body is linear in other sums, with those outermost."""
    _, low, high = term.args
    j, body = opened(term.args[0], [term])
    found, others = pieces(body, is_finite_sum)
    if not found:
        raise Rejected("there is no inner sum")
    equations, suffix = [], SUFFIXES.get(term.sort, "")
    for piece in found:
        _, first, last = piece.term.args
        k = fresh("#j", INT, [body, j, term])
        table = lam(j, lam(k, piece.scale(piece.term.args[0](k))))
        rising, falling = line(last, j), line(first, j)
        if j not in first.free | last.free:
            equations.append(use(f"sums.swap{suffix}", context, f=table, a=low, b=high, c=first, d=last))
        elif j not in first.free and rising and rising[1] == ONE:
            equations.append(use(f"sums.triangle{suffix}", context, f=table, a=low, b=high, c=rising[0], d=first))
        elif j not in last.free and falling and falling[1] == ONE:
            # Read from right to left, the axiom turns this kind into the one above.
            transposed = lam(k, lam(j, table(j, k)))
            values = {"f": transposed, "a": normal_form(low + falling[0]), "b": last, "c": -falling[0], "d": low}
            equations.append(symmetric(use(f"sums.triangle{suffix}", context, **values)))
        else:
            raise Rejected("the inner limits are not a rectangle or a triangle")
    rest = [ranged("sum", total(others), j, low, high)] if others else []
    before, after = (total([each.conclusion.args[side] for each in equations] + rest) for side in (0, 1))
    return transitive(by_algebra(term, before), congruence(before, after, *equations))
