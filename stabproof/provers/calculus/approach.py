"""One-sided limits, from those of the parts. Indeterminate forms go to `asymptotics`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.derivatives import continuity
from stabproof.kernel.logic import discharge, generalize
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.calculus.expansion import equal
from stabproof.provers.calculus.regions import Region, Split
from stabproof.provers.calculus.samples import gap_of
from stabproof.provers.tactics import carry, instance, left, parts_of, right
from stabproof.terms.build import MINUS_OO, OO, TRUE, ZERO, absolute, all_of, conjuncts, product_of, rational, total
from stabproof.terms.sorts import EXT
from stabproof.terms.tree import Operand, Term, lam, make, num


class Indeterminate(Rejected):
    """The limits of the parts don't settle that of the whole."""


def value(limit: Theorem) -> Term:
    return limit.conclusion.args[2]


def infinite(limit: Theorem) -> int:
    """1 for oo, -1 for -oo, 0 for a finite limit."""
    return 1 if value(limit) == OO else -1 if value(limit) == MINUS_OO else 0


class Approach(ABC):
    """t tends to a point from the right (1) or the left (-1). What must hold nearby is proved up to `other`."""

    def __init__(self, region: Region, t: Term, point: Term, side: int, other: Term) -> None:
        self.region, self.t, self.point, self.side, self.other = region, t, point, side, other
        self.name = "right" if side > 0 else "left"
        self._low, self._high = (point, other)[::side]
        self._range = [self._low < t, t < self._high]
        self.known: dict[Term, Theorem] = {}

    @cached_property
    def near(self) -> Region:
        facts = [fact for fact in self._range if all(arg.sort != EXT for arg in fact.args)]
        return self.region.atlas.region([*self.region.facts, *facts], [*self.region.variables, self.t])

    @cached_property
    def ordered(self) -> Theorem:
        return self.region.need(self._low < self._high)

    def throughout(self, theorem: Theorem) -> Theorem:
        """From a theorem of the region `near`, that it holds for every t there."""
        return generalize(discharge(theorem, all_of(*self._range)), self.t)

    def curve(self, body: Operand) -> Term:
        return lam(self.t, body)

    def by(self, name: str, *known: Theorem, nearby: Iterable[Theorem] = (), **values: Operand) -> Theorem:
        """An axiom on limits, with bodies in t for its functions. Its premises are known, or are proved here."""
        given = {key: self.curve(each) if key in ("f", "g", "h", "df", "dg") else each for key, each in values.items()}
        if name in ("sum", "product", "negative", "positive", "identity"):
            step = instance(f"calculus.{self.name}_{name}", a=self.point, **given)
            return self.region.discharged(step, *known)
        step = instance(f"calculus.{self.name}_{name}", a=self.point, b=self.other, **given)
        (local,) = (part for part in conjuncts(left(step)) if part.op == "forall")
        wanted = local.args[0](self.t).args[1]
        proof = self.near.need(wanted, *nearby)
        return self.region.discharged(step, *known, self.ordered, self.throughout(proof))

    def via(self, equation: Theorem, limit: Theorem | None = None) -> Theorem:
        """The limit of the left side of an equation that holds nearby."""
        limit = limit or self.find(right(equation))
        if left(equation) == right(equation):
            return limit
        return self.by("equal", limit, nearby=[equation], f=left(equation), g=right(equation), L=value(limit))

    def like(self, term: Term, other: Term, limit: Theorem | None = None) -> Theorem:
        return self.via(equal(self.near, term, other), limit)

    @abstractmethod
    def resolved(self, term: Term) -> Theorem:
        """The limit of an indeterminate form."""

    def find(self, term: Term, exact: bool = False) -> Theorem:
        """The limit: oo, -oo, the numeral 0, or a finite term. If `exact`, it is the term at the point, unchanged."""
        if exact:
            return self.region.discharged(continuity(f"limit_{self.name}", self.curve(term), self.point))
        if term not in self.known:
            self.region.atlas.context.check_time()
            try:
                self.known[term] = self._tidied(self._continuous(term) or self._from_parts(term))
            except Indeterminate:
                self.known[term] = self._tidied(self.resolved(term))
            except Split as split:
                if self.t in split.term.free:
                    raise Rejected("a sign changes on the way to the point") from split
                raise
        return self.known[term]

    def _tidied(self, limit: Theorem) -> Theorem:
        found = value(limit)
        if found.sort == EXT or found == ZERO or not self.region.samples.vanishes(found):
            return limit
        return carry(
            limit, make(limit.conclusion.op, *limit.conclusion.args[:2], ZERO), equal(self.region, found, ZERO)
        )

    def _continuous(self, term: Term, *parts: Theorem) -> Theorem | None:
        try:
            step = continuity(f"limit_{self.name}", self.curve(term), self.point, *parts)
        except Rejected:
            return None
        conditions = conjuncts(left(step)) if step.conclusion.op == "implies" else []
        gaps = [gap_of(each) for each in conditions if each.op != "or" and normal_form(each) != TRUE]
        if any(self.region.samples.sign(gap) == 0 for gap in gaps):
            return None
        for gap in gaps:
            self.region.strict_sign(gap)
        return self.region.discharged(step)

    def _from_parts(self, term: Term) -> Theorem:
        op, args = term.op, term.args
        if term == self.t:
            return self.by("identity")
        if op == "mul" and (waves := [arg for arg in args if self._oscillates(arg)]):
            return self._damped(term, product_of(arg for arg in args if arg not in waves))
        if op == "div" and self._oscillates(args[0]):
            return self._damped(term, 1 / args[1])
        parts = [self.find(arg) for arg in args]
        if not any(map(infinite, parts)) and (limit := self._continuous(term, *parts)):
            return limit
        if op == "neg":
            if infinite(parts[0]) < 0:
                return self.by("positive", parts[0], f=args[0])
            return self.signed(term, -1, args[0], parts[0])
        if op in ("add", "mul"):
            return self._unbounded(term, parts)
        if op == "div":
            return self._reciprocal(term, parts[1]) if args[0] == num(1) else self.like(term, args[0] * (1 / args[1]))
        if op == "pow":
            return self._power(term, *parts)
        if op == "sqrt" and value(parts[0]) == ZERO:
            return self.by("root", parts[0], f=args[0])
        if op in ("exp", "log", "sqrt", "abs"):
            return self.composed(make(op, self.t), args[0], parts[0], instance("calculus.ends"))
        if op in ("erf", "atan") and infinite(parts[0]) > 0:
            return self.composed(make(op, self.t), args[0], parts[0], instance(f"special.{op}_limit"))
        if op in ("erf", "atan"):
            return self.like(term, -make(op, -args[0]))
        if op == "erfc":
            return self.via(instance("special.erfc", x=args[0]))
        if op in ("sin", "cos", "min", "max"):
            raise Rejected("no limit was found")
        raise Indeterminate

    def composed(self, outer: Term, inner: Term, limit: Theorem, ends: Theorem) -> Theorem:
        """The limit of `outer`, a body in t, at `inner`, from one of these limits of `outer` itself."""
        for known in parts_of(ends):
            if known.conclusion.args[:2] == (self.curve(outer), value(limit)):
                name = "down_to" if known.conclusion.op == "limit_right" else "up_to"
                return self.by(name, limit, known, f=inner, g=outer, M=value(limit), L=value(known))
        raise Rejected("the argument leaves the function's domain")

    def signed(self, term: Term, sign: int, size: Term, limit: Theorem) -> Theorem:
        """The limit of a term that is the sign times a size that tends to oo."""
        if sign > 0:
            return self.like(term, size, limit)
        return self.by("negative", self.like(-term, size, limit), f=term)

    def _unbounded(self, term: Term, parts: list[Theorem]) -> Theorem:
        signs = list(map(infinite, parts))
        if {1, -1} <= set(signs) if term.op == "add" else ZERO in map(value, parts):
            raise Indeterminate
        place = next(place for place, sign in enumerate(signs) if sign)
        sign, others = signs[place], term.args[:place] + term.args[place + 1 :]
        first = term.args[place] if sign > 0 else -term.args[place]
        if term.op == "add":
            rest = total(others) if sign > 0 else -total(others)
        else:
            found = self.find(product_of(others))
            turn = infinite(found) or self.region.strict_sign(value(found))[0]
            rest, sign = product_of(others) if turn > 0 else -product_of(others), sign * turn
        found = self.find(rest)
        name = "sum" if term.op == "add" else "product"
        limit = self.by(name, self.find(first), found, f=first, g=rest, M=value(found))
        return self.signed(term, sign, make(term.op, first, rest), limit)

    def _reciprocal(self, term: Term, limit: Theorem) -> Theorem:
        divisor = term.args[1]
        if infinite(limit):
            return self.composed(1 / self.t, divisor, limit, instance("calculus.ends"))
        sign = self.near.strict_sign(divisor)[0]
        size = divisor if sign > 0 else -divisor
        return self.signed(term, sign, 1 / size, self.by("pole", self.find(size), f=size))

    def _power(self, term: Term, base: Theorem, exponent: Theorem) -> Theorem:
        u, v = term.args
        whole = rational(v)
        if whole is not None and whole.denominator == 1:
            half = whole.numerator // 2
            same = 1 / u ** int(-whole) if whole < 0 else u if whole == 1 else u**half * u ** int(whole - half)
            return self.like(term, same if whole else num(1))
        if value(base) == ZERO and not infinite(exponent) and self.region.samples.sign(value(exponent)) == 1:
            return self.by("power", base, exponent, f=u, g=v, c=value(exponent))
        return self.via(self.near.axiom("numbers.power", a=u, b=v))

    def _oscillates(self, term: Term) -> bool:
        return term.op in ("sin", "cos") and bool(infinite(self.find(term.args[0])))

    def _damped(self, term: Term, rest: Term) -> Theorem:
        """A sine or cosine times something that tends to zero."""
        if value(self.find(rest)) != ZERO:
            raise Rejected("the oscillation does not die down")
        size = absolute(rest)
        return self.by("squeeze", self.find(size), self.find(-size), f=term, g=-size, h=size, L=0)
