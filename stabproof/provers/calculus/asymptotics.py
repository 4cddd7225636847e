"""Indeterminate limits, by leading terms.

The variable is changed so that it tends to 0 from above. The term is then a product of powers of polynomials, in
atoms that have a finite limit and in scales: the variable, and logarithms and exponentials that are 0 or infinite in
the limit. Each polynomial's leading product of scales is found numerically. L'Hôpital's rule confirms the order to
which a coefficient vanishes, and compares a logarithm with a power; exponentials are compared by their exponents.
"""

from __future__ import annotations

from functools import cached_property
from math import factorial

from flint import arb

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.derivatives import derivative
from stabproof.kernel.logic import congruence
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.calculus.approach import Approach, infinite, value
from stabproof.provers.calculus.expansion import expanded
from stabproof.provers.calculus.quotients import Factored, factored, grouped
from stabproof.provers.calculus.samples import Samples, gap_of
from stabproof.provers.tactics import by_algebra, right
from stabproof.terms.build import ONE, ZERO, absolute, exp, log, product_of, sqrt, total
from stabproof.terms.sorts import EXT
from stabproof.terms.substitution import substitute, subterms
from stabproof.terms.tree import Term, make, num, rebuild

_DEEPEST = 14
_HIGHEST_ORDER = 10


class Asymptotic(Approach):
    def resolved(self, term: Term) -> Theorem:
        return _changed(self, term)


def _changed(approach: Approach, term: Term) -> Theorem:
    """The limit after a change of variable, to the distance from a finite point or to the reciprocal."""
    t, side, point, region = approach.t, approach.side, approach.point, approach.region
    wide = point.sort == EXT
    distance, back = (1 / (-side * t), -side / t) if wide else (side * (t - point), point + side * t)
    outer = approach
    if wide and (approach.other.sort == EXT or region.routine(-side * approach.other > 0) is None):
        outer = Asymptotic(region, t, point, side, num(-64 * side))
    width = ONE if outer.other.sort == EXT else substitute(distance, {t: outer.other})
    body = substitute(term, {t: back})
    found = _FromAbove(region, t, ZERO, 1, normal_form(width)).find(body)
    limit = outer.by("down_to", outer.find(distance), found, f=distance, g=body, M=0, L=value(found))
    there = substitute(back, {t: distance})
    return outer.via(congruence(term, substitute(body, {t: distance}), by_algebra(t, there)), limit)


class _FromAbove(Approach):
    @cached_property
    def open(self) -> set[Term]:
        return set()

    def resolved(self, term: Term) -> Theorem:
        if len(self.open) > _DEEPEST or term in self.open:
            raise Rejected("no limit was found")
        self.open.add(term)
        try:
            return self.by_leading_terms(term)
        finally:
            self.open.discard(term)

    @cached_property
    def _probe(self) -> Samples:
        """Two points very close to the limit, with the parameters far from their extremes."""
        samples = self.region.samples
        gaps = [samples.values(gap_of(fact)) for fact in self.region.facts]
        row = min(range(samples.count), key=lambda row: sum(abs(_size(gap[row])) for gap in gaps))
        columns = {x: [column[row].mid()] * 2 for x, column in samples.columns.items()}
        return Samples({**columns, self.t: [arb(2) ** -100, arb(2) ** -104]}, 2, 2_000)

    def by_leading_terms(self, term: Term) -> Theorem:
        parts = factored(self._regular(right(expanded(self.near, term))))
        if not parts.coefficient:
            return self.like(term, ZERO)
        leads = {factor: self._lead(factor) for factor in parts.factors}
        scale = factored(product_of(lead ** parts.factors[factor] for factor, (lead, _) in leads.items()))
        ratios = [ratio ** parts.factors[factor] for factor, (_, ratio) in leads.items() if ratio != ONE]
        self.known[scale.term] = self._of_scales(scale)
        return self.like(term, product_of([num(parts.coefficient), *ratios]) * scale.term)

    def _regular(self, term: Term) -> Term:
        """An equal term, with the leading scales taken out of the arguments of log, Gamma and polygamma."""
        if self.t not in term.free or term == self.t:
            return term
        if (term.op, term.args[0].op) == ("log", "Gamma") and value(self.find(small := term.args[0].args[0])) == ZERO:
            return log(make("Gamma", small + 1)) - self._regular(log(small))
        term = rebuild(term, [self._regular(arg) for arg in term.args])
        if term.op not in ("log", "Gamma", "polygamma"):
            return term
        inside = term.args[-1]
        limit = self.find(inside)
        if value(limit) != ZERO and not infinite(limit):
            return term
        if term.op == "log":
            lead, ratio = self._lead(inside)
            if ratio == ONE and self._is_scale(next(iter(factored(inside).factors))):
                return term
            sign = self._probe.sign(lead) or 1
            return log(sign * ratio) + right(expanded(self.near, log(sign * lead)))
        if infinite(limit):
            raise Rejected("Gamma at infinity is left to Stirling's bounds")
        shifted = rebuild(term, [*term.args[:-1], inside + 1])
        if term.op == "Gamma":
            return shifted / inside
        order = int(term.args[0].data)
        return shifted - num((-1) ** order * factorial(order)) / inside ** (order + 1)

    def _is_scale(self, atom: Term) -> bool:
        if atom in (self.t, sqrt(self.t)):
            return True
        if self.t not in atom.free or atom.op not in ("exp", "log", "erfc"):
            return False
        inside = self.find(atom.args[0])
        return infinite(inside) > 0 if atom.op == "erfc" else bool(infinite(inside) or infinite(self.find(atom)))

    def _lead(self, polynomial: Term) -> tuple[Term, Term]:
        """The leading product of scales, and the polynomial divided by it, whose limit is then known."""
        powers = (self.t, sqrt(self.t))
        groups = grouped(polynomial, lambda atom: atom not in powers and self._is_scale(atom))
        orders = {scale: self._order(coefficient) for scale, coefficient in groups.items()}
        top = max(groups, key=lambda scale: abs(self._probe.values(orders[scale] * scale)[1]).mid())
        lead, parts = factored(orders[top] * top).term, []
        if normal_form(lead) == normal_form(polynomial):
            return polynomial, ONE
        for scale, coefficient in groups.items():
            ratio, rest = coefficient / orders[scale], factored(orders[scale] * scale / lead)
            if ratio not in self.known:
                self.known[ratio] = self._of_coefficient(coefficient, orders[scale])
            self.known[rest.term] = self._of_scales(rest)
            parts.append(ratio * rest.term)
        return lead, total(parts)

    def _order(self, coefficient: Term) -> Term:
        """The power of the variable, whole or half, that a coefficient with a finite limit behaves like."""
        far, close = map(_size, self._probe.values(coefficient))
        halves = min(2 * _HIGHEST_ORDER, max(0, int((far - close) / 2 + 0.2))) if close > -1e8 else 2 * _HIGHEST_ORDER
        return normal_form(self.t ** (halves // 2) * sqrt(self.t) ** (halves % 2))

    def _of_coefficient(self, coefficient: Term, order: Term) -> Theorem:
        if order == ONE:
            return self.like(coefficient / order, coefficient)
        plain = factored(coefficient / order)
        if all(times > 0 for times in plain.factors.values()):
            return self.like(coefficient / order, plain.term)
        return self._lhopital(coefficient, order)

    def _of_scales(self, product: Factored) -> Theorem:
        term = product.term
        if term in self.known:
            return self.known[term]
        limits = [self.find(factor if times == 1 else factor**times) for factor, times in product.factors.items()]
        if not (any(map(infinite, limits)) and ZERO in map(value, limits)):
            return self.find(term)
        kinds = {factor.op for factor in product.factors}
        if "exp" in kinds and "erfc" not in kinds:
            sizes = ((factor if self._probe.sign(factor) == 1 else -factor, n) for factor, n in product.factors.items())
            exponent = right(expanded(self.near, total(n * log(size) for size, n in sizes)))
            return self.like(term, product.coefficient * self._sign(product) * exp(exponent))
        kind = "erfc" if "erfc" in kinds else "log"
        hard = [factor for factor in product.factors if factor.op == kind]
        if not hard:
            # The variable and its root.
            halves = 2 * product.factors[self.t] + product.factors[sqrt(self.t)]
            return self.like(term, product.coefficient * sqrt(self.t) ** halves)
        deepest = max(hard, key=lambda factor: sum(1 for _ in subterms(factor)))
        if product.factors[deepest] < 0:
            inverse = factored(1 / term)
            self.known[inverse.term] = self._of_scales(inverse)
            return self.like(term, 1 / inverse.term)
        top = deepest ** product.factors[deepest]
        bottom = factored(top / term).term
        return self.like(term, top / bottom, self._lhopital(top, bottom))

    def _sign(self, product: Factored) -> int:
        return -1 if sum(n for factor, n in product.factors.items() if self._probe.sign(factor) != 1) % 2 else 1

    def _lhopital(self, top: Term, bottom: Term) -> Theorem:
        slopes = [self.near.discharged(derivative(self.curve(each), self.t)) for each in (top, bottom)]
        df, dg = (each.conclusion.args[2] for each in slopes)
        ratio = self.like(df / dg, factored(right(expanded(self.near, df / dg))).term)
        if infinite(self.find(bottom)):
            name, known = "lhopital_infinite", [self.find(absolute(bottom))]
        else:
            name, known = "lhopital_zero", [self.find(top), self.find(bottom)]
        return self.by(name, ratio, *known, nearby=slopes, f=top, g=bottom, df=df, dg=dg, L=value(ratio))


def _size(number: arb) -> float:
    """The binary logarithm of the absolute value, kept within what a float holds."""
    middle = abs(number.mid())
    return max(-1e9, min(1e9, float(middle.log() / arb.const_log2()))) if middle > 0 else -1e9
