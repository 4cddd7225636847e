"""How far a random term strays from its mean: that it is sub-Gaussian, or how large its variance is.

Both pass from a variable to its multiples, and from independent variables to their sum. So they are worked out from
the form of the term, down to variables of which a fact speaks.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from stabproof.kernel.logic import generalize, instantiate
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.products import tidy
from stabproof.provers.accumulation.values import equation_for
from stabproof.provers.conditioning.ranges import range_of, upper_end
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import Clause, clauses_of, instances_at
from stabproof.provers.lemmas.laws import law
from stabproof.provers.matching import Binding, match
from stabproof.provers.steps import attempt, first, inside, is_finite_sum, need, outermost, required
from stabproof.provers.tactics import across, both, carry, normal, replacing, restate, right, transitive
from stabproof.terms.build import DIM, ONE, ZERO, eq, integ, is_call, norm, product_of, real
from stabproof.terms.sorts import OMEGA, REAL, VEC, within
from stabproof.terms.substitution import operations, substitute, subterms
from stabproof.terms.tree import Term, lam, make, rebuild
from stabproof.vocabulary.probability import IS_FILTRATION, MEANS, MUTUALLY_INDEPENDENT, VARIANCE
from stabproof.vocabulary.sets import set_of

SUBGAUSSIAN, CENTRED = "subgaussian", "centred"  # the library's properties, with which its lemmas' names begin
_MGF = ["le", "integ", "exp"]  # the operations of a bound on a moment generating function, and of its sides


class Spread(NamedTuple):
    """`theorem` says that the term less its `centre`, which is not random, has the property with this `size`."""

    theorem: Theorem
    centre: Term
    size: Term


def scaled_core(term: Term, point: Term) -> tuple[Term, Term]:
    """c and X, where the term is c*X plus what is not random."""
    places = [place for place, arg in enumerate(term.args) if point in arg.free]
    if len(places) != 1 or term.op not in ("add", "neg", "mul", "div") or (term.op, places) == ("div", [1]):
        return ONE, term
    factor, core = scaled_core(term.args[places[0]], point)
    others = [arg for arg in term.args if point not in arg.free]
    if term.op == "mul":
        return product_of([*others, factor]), core
    return (-factor if term.op == "neg" else factor / others[0] if term.op == "div" else factor), core


class Spreads:
    def __init__(self, kind: str, point: Term) -> None:
        self.kind, self.point = kind, point

    def of(self, term: Term, context: Context) -> Spread:
        """Raises `Rejected` if nothing is known."""
        factor, core = scaled_core(term, self.point)
        found = required(context.kept((self.kind, core), partial(self._of_core, core, context)))
        if normal(factor) == ONE:
            return self._about(term, found.theorem, context)
        values = {"X": lam(self.point, core - found.centre), "v": found.size, "c": factor}
        return self._about(term, law(f"{self.kind}_multiple", context, found.theorem, **values), context)

    def _of_core(self, core: Term, context: Context) -> Spread | None:
        own = self._by_mgf if self.kind == SUBGAUSSIAN else self._by_variance
        found = first((self._independent_sum, self._martingale, own, self._by_range, self._as_it_is), core, context)
        return None if found is None else self._about(core, found, context)

    def _about(self, term: Term, theorem: Theorem, context: Context) -> Spread:
        """The theorem, as one on the term less its centre."""

        def stated(centre: Term, size: Term) -> Term:
            return rebuild(theorem.conclusion, [lam(self.point, term - centre), size])

        deviation, size = theorem.conclusion.args
        centre = normal(term - deviation(self.point))
        if self.point in centre.free:
            raise Rejected("the centre is random")
        changes = [simplified(each, context) for each in (centre, size)]
        simpler = [right(each) for each in changes]
        return Spread(carry(restate(theorem, stated(centre, size)), stated(*simpler), *changes), *simpler)

    def _family(self, index: Term, body: Term) -> Term:
        """As the library's lemmas take a family of random terms."""
        return lam(self.point, lam(index, body))

    def bernstein(self, term: Term, level: Term, context: Context) -> list[Theorem]:
        """A bound on the upper tail of a multiple of an independent sum, and what its terms' centres add up to."""
        factor, total = scaled_core(term, self.point)
        families = [each for each in context.formulas if is_call(each, MUTUALLY_INDEPENDENT)]
        if not is_finite_sum(total) or not families:
            raise Rejected("it is no independent sum")
        whole, at = self.of(term, context), inside(total, context, self.point)
        each, sign = self.of(factor * at.body, at.context), 1 if context.quick(factor > 0) else -1
        centre = normal(self.of(at.body, at.context).centre)
        plans = [partial(upper_end, lam(self.point, sign * (at.body - shift)), at.context) for shift in (centre, ZERO)]
        reach = attempt(plans[0])
        reach = plans[1]() - sign * centre if reach is None else reach
        values = {"X": self._family(at.point, factor * at.body - each.centre), "v": at.function(each.size)}
        values |= {"a": total.args[1], "n": total.args[2], "b": sign * factor * reach, "V": whole.size}
        values |= {"Z": self._family(at.point, families[0].args[0](at.point)(self.point)), "t": level - whole.centre}
        centres = simplified(make("sum", at.function(each.centre), *total.args[1:]), context)
        return [law("bernstein", context, at.everywhere(each.theorem), **values), centres]

    def _independent_sum(self, total: Term, context: Context) -> Theorem | None:
        families = [each for each in context.formulas if is_call(each, MUTUALLY_INDEPENDENT)]
        if not is_finite_sum(total) or not families:
            return None
        at = inside(total, context, self.point)
        each = self.of(at.body, at.context)
        values = {"X": self._family(at.point, at.body - each.centre), "v": at.function(each.size)}
        values |= {"a": total.args[1], "b": total.args[2]}
        plans = (
            partial(law, f"{self.kind}_sum", context, at.everywhere(each.theorem), Z=family, **values)
            for family in (self._family(at.point, fact.args[0](at.point)(self.point)) for fact in families)
        )
        return first(plans)

    def _martingale(self, total: Term, context: Context) -> Theorem | None:
        """Its terms may be known at their own index, or only at the next."""
        growing = [each.args[0] for each in context.formulas if is_call(each, IS_FILTRATION)]
        if self.kind != SUBGAUSSIAN or not is_finite_sum(total) or not growing:
            return None
        at = inside(total, context, self.point)
        low, high = range_of(lam(self.point, at.body), at.context)
        values = {"X": self._family(at.point, at.body), "l": at.function(low), "u": at.function(high)}
        values |= {"a": total.args[1], "b": total.args[2]}
        plans = (
            partial(law, "subgaussian_martingale", context, F=self._family(at.point, known(self.point)), **values)
            for known in (growing[0](at.point), growing[0](at.point + 1))
        )
        return first(plans)

    def _by_mgf(self, core: Term, context: Context) -> Theorem | None:
        """From a fact `forall s: E[exp(s*X)] <= exp(s^2*v/2)`, however it is arranged."""
        for clause in (clause for fact in context.facts for clause in clauses_of(fact)):
            tilts = [each for each in clause.variables if each.sort == REAL]
            if len(tilts) != 1 or [part.op for part in (clause.conclusion, *clause.conclusion.args)] != _MGF:
                continue
            mean = substitute(clause.conclusion, {tilts[0]: ONE}).args[0]
            if mean.args[0].data == OMEGA and (body := mean.args[0](self.point)).op == "exp":
                indices = frozenset(clause.variables) - {tilts[0]}
                for values in match(scaled_core(body.args[0], self.point)[1], core, indices, {}):
                    if indices <= values.keys():
                        return self._from_mgf(core, clause, values, context)
        return None

    def _from_mgf(self, core: Term, clause: Clause, indices: Binding, context: Context) -> Theorem:
        tilt = context.fresh("#s", REAL, core, *indices.values())
        fact = instantiate(clause.theorem, *(indices.get(each, tilt) for each in clause.variables))
        fact = required(context.discharged(fact))
        mean, bound = fact.conclusion.args
        known = generalize(both(need(context, make("has_integ", mean.args[0])), fact), tilt)
        deviation, exponent = (substitute(each.args[0], {tilt: ONE}) for each in (mean.args[0](self.point), bound))
        values = {"X": lam(self.point, deviation), "v": normal(2 * exponent)}
        found = law("subgaussian_from_mgf", context.knowing(known), **values)
        return across(replacing(found.conclusion, *self._stated_mean(core, context)), found)

    def _by_range(self, core: Term, context: Context) -> Theorem:
        function = lam(self.point, core)
        low, high = range_of(function, context)
        return law(f"bounded_{self.kind}", context, X=function, a=low, b=high, m=self.mean(core, context))

    def _as_it_is(self, core: Term, context: Context) -> Theorem | None:
        if self.kind != CENTRED or is_finite_sum(core):
            return None
        function = lam(self.point, core)
        return law("centred_from_variance", context, X=function, m=self.mean(core, context), v=VARIANCE(function))

    def _by_variance(self, core: Term, context: Context) -> Theorem | None:
        function, mean = set_of(self.point, core), self.mean(core, context)
        square = integ(self.point, (core - mean) ** 2)
        for name, term in (("variance", VARIANCE(function)), ("square", square)):
            if (bound := next(self.bounds_on(term, context), None)) is not None:
                return law(f"centred_from_{name}", context.knowing(bound), X=function, m=mean, v=right(bound))
        return None

    def bounds_on(self, term: Term, context: Context) -> Iterator[Theorem]:
        """The facts that give this term a value, or an upper bound."""
        for clause in (clause for fact in context.facts for clause in clauses_of(fact)):
            stated = clause.conclusion
            for side in stated.args[: {"eq": 2, "le": 1}.get(stated.op, 0)]:
                pattern = side.args[0] if side.op == "real" else side
                for theorem in instances_at(clause.theorem, clause.variables, pattern, term) if pattern.args else ():
                    if (found := context.discharged(theorem, Effort.QUICK)) is not None:
                        sides = found.conclusion.args
                        yield found if side == stated.args[0] else restate(found, eq(*sides[::-1]))

    def _stated_mean(self, core: Term, context: Context) -> list[Theorem]:
        mean = integ(self.point, core)
        values = (each for each in self.bounds_on(mean, context) if each.conclusion.op == "eq")
        found = next((each for each in values if within(right(each).sort, REAL)), None)
        return [] if found is None else [need(context.only([found]), eq(real(mean), right(found)))]

    def mean(self, core: Term, context: Context) -> Term:
        if core.sort == VEC:
            means = [MEANS[VEC](written(self.point, core)) for written in (set_of, lam)]
            return next((right(each) for mean in means for each in self.bounds_on(mean, context)), means[0])
        return next(map(right, self._stated_mean(core, context)), real(integ(self.point, core)))


def _as_norm(total: Term, context: Context) -> Theorem | None:
    """The sum of the squares of a vector's coordinates."""
    for v in (part for part in subterms(total) if part.sort == VEC and not part.loose and total.args[2] == DIM):
        parseval = law("parseval", context, u=v, v=v)
        if normal(right(parseval)) == normal(total):
            return restate(parseval, eq(total, norm(v) ** 2))
    return None


def simplified(term: Term, context: Context) -> Theorem:
    """With n*v for a sum of n equal terms, and in lowest terms."""
    values = [found for part in outermost(term, "sum") if (found := first((_as_norm, equation_for), part, context))]
    closed = replacing(term, *values)
    current = right(closed)
    short = tidy(current) if "div" in operations(current) else normal(current)
    same = context.prove(eq(current, short), Effort.STANDARD)
    return closed if same is None else transitive(closed, same)
