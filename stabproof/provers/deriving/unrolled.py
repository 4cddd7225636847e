"""Proposals for the solution of a recurrence, the most useful first: closed forms, then rates, then sums."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import sympy
from sympy.concrete.gosper import gosper_normal

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import polynomial
from stabproof.provers.context import Context, Effort
from stabproof.provers.deriving.closed_forms import values_of
from stabproof.provers.deriving.notation import Expression, View, size, tidied
from stabproof.provers.steps import attempt, outermost
from stabproof.provers.tactics import right
from stabproof.terms.build import ONE, ZERO, exp, maximum, ne, ranged, total
from stabproof.terms.sorts import INT
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term, lam, num, transform


class Recurrence(NamedTuple):
    """From the start on, y(t + 1) has the relation to `following`, a term in y and t; and y(start) to `initial`."""

    t: Term
    y: Term
    relation: str
    following: Term
    start: Term
    initial: Term


def indexed(term: Term) -> Term:
    """With its integer arithmetic done: a(T) for a(T + 1 - 1)."""

    def tidy(part: Term, _: int) -> Term | None:
        if part.sort != INT or part.op not in ("add", "neg") or part.loose:
            return None
        summands = [(poly.exact(value), poly.monomial_term(key)) for key, value in polynomial(part).items()]
        if any(each.op not in ("var", "num") for _, each in summands):
            return None
        sized = [(n, num(abs(n)) if each == ONE else each if abs(n) == 1 else abs(n) * each) for n, each in summands]
        return total(
            each if n > 0 else -each for n, each in sorted(sized, key=lambda item: (not item[1].free, item[0] < 0))
        )

    return transform(term, tidy)


def bounds(recurrence: Recurrence, end: Term, context: Context) -> Iterator[tuple[Term, Term]]:
    """Each bound as a function of the index, with the index from which it should hold."""
    t, start = recurrence.t, recurrence.start
    proposer = _Proposer(recurrence, end, context.assuming(start <= t))
    for begin, value in proposer.proposals():
        yield begin, lam(t, indexed(value))


class _Proposer:
    def __init__(self, recurrence: Recurrence, end: Term, context: Context) -> None:
        self.t, self.y, self.relation, self.following, self.start, self.initial = recurrence
        self.context, self.view = context, View(context, [self.t])
        self.steps = indexed(self.t - self.start)
        self.k = context.fresh("t" if "t" not in {each.data for each in end.free} else "k", INT, self.following, end)

    def proposals(self) -> Iterator[tuple[Term, Term]]:
        y = self.view.of(self.y)
        following = self.view.of(self.following)
        if not following.is_polynomial(y) or sympy.degree(following, y) < 1:
            return
        forcing, rate, *higher = sympy.Poly(following, y).all_coeffs()[::-1]
        p, q = self.view.term(rate), self.view.term(forcing)
        if any(higher):
            yield from ((self.start, each) for each in self._quadratic(higher, rate, forcing))
        elif rate == 1:
            yield self.start, _plus(self.initial, *self._accumulated(q))
        elif self.t not in p.free:
            yield from ((self.start, each) for each in self._geometric(self._tidy(p), q))
        else:
            yield from self._varying(rate, forcing)

    def _tidy(self, term: Term) -> Term:
        return right(tidied(term, self.context))

    def _sum(self, body: Term, begin: Term, k: Term | None = None) -> Term:
        """Over the steps from `begin` to t, with the index shifted if that is shorter. The body's own index is `k`."""
        own = self.t if k is None else k
        forms = (
            ranged("sum", indexed(substitute(body, {own: self.k - shift})), self.k, begin + shift, self.t - 1 + shift)
            for shift in (0, 1)
        )
        return min(map(indexed, forms), key=size)

    def _closed(self, term: Term) -> Term | None:
        if any(
            self.t in part.free for each in outermost(term, "sum") for part in outermost(each.args[0](self.t), "apply")
        ):
            return None
        found = self.context.limited(self.context.remaining / 4, partial(attempt, values_of, term))
        return found[0] if found and found[0].op != "ite" else None

    def _accumulated(self, q: Term) -> list[Term]:
        """The sum of q. Terms at t + 1 whose like stands at t telescope."""
        view, t = self.view, self.t
        summands = [view.term(each) for each in sympy.Add.make_args(sympy.expand_mul(view.of(q)))]
        earlier = {
            view.of(indexed(substitute(each, {t: t - 1}))): each for each in summands if outermost(each, "apply")
        }
        ahead = total(
            each
            for before, each in earlier.items()
            if t in each.free and any(view.of(other) == -before for other in summands)
        )
        potential = lam(t, substitute(ahead, {t: t - 1}))
        rest = sympy.expand_mul(view.of(q - ahead + indexed(potential(t))))
        moving = [each for each in rest.free_symbols if t in view.parts[each].free]
        constant, varying = rest.as_independent(*moving, as_Add=True) if moving else (rest, sympy.S.Zero)
        factor, body = (
            sympy.factor_terms(varying).as_independent(*moving, as_Add=False) if varying != 0 else (varying, varying)
        )
        summed = self._sum(view.term(body), self.start)
        closed = None if varying == 0 else self._closed(summed)
        parts = [
            view.of(indexed(potential(t) - potential(self.start))),
            constant * view.of(self.steps),
            factor * view.of(summed if closed is None else closed),
        ]
        return [view.term(each) for each in parts]

    def _geometric(self, p: Term, q: Term) -> Iterator[Term]:
        power = p**self.steps
        decay = ZERO if self.initial == ZERO else power if self.initial == ONE else power * self.initial
        if q == ZERO:
            yield decay
            return
        if self.t not in q.free and self.context.prove(ne(p, 1), Effort.STANDARD):
            grows = self.context.prove(p > 1, Effort.STANDARD)
            level, part = (q / (p - 1), power - 1) if grows else (q / (1 - p), 1 - power)
            yield _plus(decay, part if self._tidy(level) == ONE else self._tidy(level) * part)
        j = self.context.fresh("#j", INT, q)
        summed = self._sum(p ** (self.t - 1 - j) * substitute(q, {self.t: j}), self.start, j)
        if self.t in q.free and (closed := self._closed(summed)) is not None:
            yield _plus(decay, closed)
        yield _plus(decay, summed)

    def _varying(self, rate: Expression, forcing: Expression) -> Iterator[tuple[Term, Term]]:
        view, t = self.view, self.view.of(self.t)
        p, q = view.term(rate), view.term(forcing)
        forgets = self.context.quick(substitute(p, {self.t: self.start}) <= 0) is not None
        begin = indexed(self.start + 1) if forgets else self.start
        first = self._tidy(indexed(substitute(q, {self.t: self.start}))) if forgets else self.initial
        if forcing == 0 and rate.is_positive and rate.has(sympy.exp):
            yield (
                self.start,
                self.initial * exp(_plus(*self._accumulated(view.term(sympy.expand_log(sympy.log(rate)))))),
            )
        exact = None
        if not outermost(p, "apply") and (weight := view.proposed(partial(_weight, rate, t))) is not None:
            w = lam(self.t, view.term(weight))
            summed = self._sum(view.term(sympy.factor(weight.subs(t, t + 1)) * forcing), self.start)
            closed = ZERO if forcing == 0 else self._closed(summed)
            opening = self._tidy(w(self.start) * self.initial)
            exact = _plus(opening, summed if closed is None else closed) / w(self.t)
            if closed is not None:
                yield begin, right(tidied(exact, self.context.assuming(begin <= self.t)))
        if self.relation == "<=" and not outermost(p + q, "apply"):
            yield from ((begin, each) for each in self._rates(rate, forcing, begin, first))
        if exact is not None:
            yield begin, exact
        if self.relation == "<=":
            growth = exp(_plus(*self._accumulated(view.term(rate - 1))))
            yield self.start, growth * _plus(self.initial, *self._accumulated(q))

    def _rates(self, rate: Expression, forcing: Expression, begin: Term, first: Term) -> Iterator[Term]:
        """K/(t + s), with the least K that the step allows in the limit or at once, and that the first term allows."""
        view, t = self.view, self.view.of(self.t)
        poles = view.proposed(partial(sympy.solve, sympy.denom(sympy.together(rate)).subs(t, _REAL), _REAL)) or []
        for offset in dict.fromkeys([*(-each for each in poles), *(1 - each for each in poles), sympy.S.Zero]):
            needed = sympy.factor(forcing / (1 / (t + 1 + offset) - rate / (t + offset)))
            opening = sympy.factor((view.of(begin) + offset) * view.of(first))
            for constant in (view.proposed(partial(sympy.limit, needed, t, sympy.oo)), needed.subs(t, view.of(begin))):
                level = (
                    None
                    if constant is None or constant.has(sympy.oo, sympy.zoo, sympy.nan)
                    else attempt(view.term, constant)
                )
                if level is None or self.context.assuming(begin <= self.t).hopeless(view.term(needed) <= level):
                    continue
                if not self.context.prove(view.term(opening) <= level, Effort.STANDARD):
                    yield self._tidy(maximum(level, view.term(opening))) / view.term(t + offset)
                else:
                    yield view.term(constant / (t + offset))

    def _quadratic(self, higher: list[Expression], rate: Expression, forcing: Expression) -> Iterator[Term]:
        """y - c*y^2 falls as 1/t does, and c*y^2 doubles its exponent at each step."""
        view = self.view
        if len(higher) != 1 or forcing != 0 or self.t in (c := view.term(higher[0])).free:
            return
        if rate == 1:
            start = view.of(self.initial)
            yield view.term(start / (1 - higher[0] * start * view.of(self.steps)))
        elif rate == 0:
            power = self._tidy(c * self.initial) ** (2**self.steps)
            yield power if c == ONE else power / c


_REAL = sympy.Dummy(real=True)


def _weight(rate: Expression, t: Expression) -> Expression | None:
    """A rational function w with w(t + 1)*rate(t) = w(t)."""
    n = sympy.Dummy(integer=True, positive=True)
    top, bottom = sympy.fraction(sympy.factor(rate.subs(t, n)))
    if not (top.is_polynomial(n) and bottom.is_polynomial(n)):
        return None
    rest, quotient, weight = gosper_normal(bottom, top, n, polys=False)
    return sympy.factor(weight.subs(n, t)) if sympy.cancel(rest / quotient) == 1 else None


def _plus(*terms: Term) -> Term:
    summands = [part for each in terms for part in (each.args if each.op == "add" else [each]) if part != ZERO]
    return total(sorted(summands, key=lambda each: each.op == "neg"))
