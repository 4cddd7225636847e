"""Bounds on the probability of an event.

A union is bounded by the sum over its parts, and an event that is claimed to be likely by way of its complement. What
is left is a single event, which a fact may bound, or a tail of a random number: for that, the inequalities of Chernoff,
Chebyshev, Bernstein, Markov and Cantelli are tried in turn.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from stabproof.kernel.logic import discharge, generalize, instantiate, tautology
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.products import tidy
from stabproof.provers.accumulation.sums.rewriting import defined_value, rewritten_within
from stabproof.provers.concentration.spreads import CENTRED, SUBGAUSSIAN, Spread, Spreads, scaled_core, simplified
from stabproof.provers.conditioning.ranges import range_of
from stabproof.provers.conditioning.reading import among_means, has_mean
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import clauses_of, instances_at
from stabproof.provers.lemmas.laws import law, whole_law
from stabproof.provers.matching import summands
from stabproof.provers.measure.integrable import granted
from stabproof.provers.methods import Method
from stabproof.provers.steps import attempt, first, inside, is_finite_sum, need, outermost, proves, required, rewritten
from stabproof.provers.tactics import assume, instance, left, normal, obtain, parts_of, replacing, right
from stabproof.terms.build import (
    ONE,
    OO,
    ZERO,
    absolute,
    all_of,
    any_of,
    conjuncts,
    eq,
    forall,
    implies,
    integ,
    is_call,
    negation,
    rational,
    real,
    total,
)
from stabproof.terms.sorts import EXT, INT, OMEGA, REAL
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, lam, make, num, spaces_of
from stabproof.terms.vocabulary import PR

_Tail = Callable[[Term, Term, Context], Theorem]


def by_tails(goal: Term, context: Context) -> Theorem | None:
    if goal.op not in ("le", "lt") or any(each.sort == OMEGA for each in goal.free):
        return None
    if "subgaussian_tail" not in context.library:
        return None  # this is a step of the library's own proofs
    context = context.without(Method.TAILS)
    small, large = goal.args
    events = _Events(context.fresh("ω", OMEGA, goal))
    if is_call(small, PR):
        return events.at_most(small.args[0](events.point), goal, large, context)
    if is_call(large, PR):
        other = law("probability_complement", context, A=large.args[0])
        return events.at_most(negation(large.args[0](events.point)), goal, 1 - small, context, other)
    return first((events.by_mgf, events.by_chord, events.by_moment), goal, context)


class _Events:
    """An event is a formula about `point`. Each method for one gives a theorem `Pr(event) <= bound`."""

    def __init__(self, point: Term) -> None:
        self.point = point

    def _chance(self, event: Term) -> Term:
        return PR(lam(self.point, event))

    def _bounds(self, event: Term, context: Context) -> Iterator[Theorem]:
        tails = (None, self._chernoff, self._chebyshev, self._coins, self._bernstein, self._markov, self._cantelli)
        found = (attempt(self._bound, event, tail, context) for tail in tails)
        seen: set[Term] = set()
        for bound in filter(None, found):
            if bound.conclusion not in seen:
                seen.add(bound.conclusion)
                yield bound

    def at_most(self, event: Term, goal: Term, limit: Term, context: Context, *known: Theorem) -> Theorem | None:
        """The goal, which says that the event's probability is within the limit."""
        for bound in self._bounds(event, context):
            if (rest := _arithmetic(make(goal.op, right(bound), limit), context)) is not None:
                return need(context.only([bound, rest, *known]), goal)
        return None

    def _bound(self, event: Term, tail: _Tail | None, context: Context) -> Theorem:
        if (stated := context.kept(("chance", event), partial(self._stated, event, context))) is not None:
            return stated
        is_denied = event.op == "not"
        core = event.args[0] if is_denied else event
        if core.op == "not":
            return self._through(event, self._bound(core.args[0], tail, context), context)
        if core.op == ("and" if is_denied else "or"):
            return self._either(event, [negation(each) if is_denied else each for each in core.args], tail, context)
        if event.op == "and":
            parts = (each for each in event.args if self.point in each.free)
            return self._through(
                event, required(first(partial(self._bound, each, tail, context) for each in parts)), context
            )
        if core.op == ("forall" if is_denied else "exists") and core.args[0].data == INT:
            return self._some(event, core, tail, context)
        change = rewritten_within(event, context, defined_value)
        if any(side.sort == EXT and "real" not in operations(side) for side in core.args):
            change = replacing(event, *filter(None, (granted(each, context) for each in outermost(event, "integ"))))
        if right(change) != event:
            return self._through(event, self._bound(right(change), tail, context), context, change)
        if core.op not in ("le", "lt"):
            raise Rejected("the event is no comparison")
        small, large = core.args[::-1] if is_denied else core.args
        return self._compared(event, large - small, (core.op == "lt") != is_denied, tail, context)

    def _through(self, event: Term, bound: Theorem, context: Context, *known: Theorem) -> Theorem:
        """From the bound on an event that follows from this one."""
        wider = left(bound).args[0]
        follows = need(context.knowing(*known), implies(event, wider(self.point)))
        order = law("probability_monotone", context, generalize(follows, self.point), A=lam(self.point, event), B=wider)
        return need(context.only([order, bound]), self._chance(event) <= right(bound))

    def _stated(self, event: Term, context: Context) -> Theorem | None:
        """By a fact on the event or on its complement."""
        for clause in (clause for fact in context.facts for clause in clauses_of(fact)):
            stated = clause.conclusion
            for place, side in enumerate(stated.args if stated.op in ("le", "lt", "eq") else ()):
                if is_call(side, PR):
                    pattern, wanted = side.args[0](self.point), _forms(negation(event) if place else event)
                    at = partial(instances_at, clause.theorem, clause.variables, pattern)
                    found = [each for form in wanted for each in at(form)]
                    plans = (partial(self._from_fact, event, each, place) for each in found or [clause.theorem])
                    if (found or not clause.variables) and (bound := first(plans, context)) is not None:
                        return bound
        return None

    def _from_fact(self, event: Term, theorem: Theorem, place: int, context: Context) -> Theorem:
        fact = required(context.discharged(theorem))
        chance, value = fact.conclusion.args[place], fact.conclusion.args[1 - place]
        known, wider = [fact], chance.args[0](self.point)
        if place:
            known.append(law("probability_complement", context, A=chance.args[0]))
            wider, value = negation(wider), 1 - value
        follows = required(context.quick(implies(event, wider)))
        return self._through(event, need(context.only(known), self._chance(wider) <= value), context, follows)

    def _either(self, event: Term, parts: list[Term], tail: _Tail | None, context: Context) -> Theorem:
        one, other = parts[0], any_of(*parts[1:])
        bounds = [self._bound(each, tail, context) for each in (one, other)]
        A, B, C = (lam(self.point, each) for each in (one, other, event))
        union = law("union_of_two", context, A=A, B=B, C=C)
        return need(context.only([union, *bounds]), self._chance(event) <= right(bounds[0]) + right(bounds[1]))

    def _some(self, event: Term, quantified: Term, tail: _Tail | None, context: Context) -> Theorem:
        """The event says that something happens at an index of a range, or that it does not hold at them all."""
        k, body = context.opened(quantified.args[0], event, self.point)
        if quantified.op == "forall" and body.op != "implies":
            raise Rejected("the index has no range")
        parts = conjuncts(body) if quantified.op == "exists" else [*conjuncts(body.args[0]), negation(body.args[1])]
        inner = body
        while inner.op == "exists":  # in `exists i, j: …` the ranges of both stand inside
            inner = inner.args[0].args[0]
        stated = parts if inner is body else [each for each in conjuncts(inner) if not each.loose]
        limits = [each for each in stated if each.op == "le" and k in each.args and self.point not in each.free]
        low = required(next((each.args[0] for each in limits if each.args[1] == k), None))
        high = next((each.args[1] for each in limits if each.args[0] == k), None)
        ranged = all_of(low <= k, *([] if high is None else [k <= high]))
        part = all_of(*(each for each in parts if each not in limits))
        each = self._bound(part, tail, context.assuming(ranged))
        placed = [] if inner is body else [discharge(_outside(body, ranged, context), body)]
        values = {"A": lam(self.point, lam(k, part)), "B": lam(self.point, event), "p": lam(k, right(each)), "a": low}
        nowhere = forall(k, implies(ranged, negation(part)))
        known = (self._covered(event, quantified, k, nowhere, placed), generalize(discharge(each, ranged), k))
        if high is None:
            return law("union_bound_series", context, *known, **values)
        return law("union_bound", context, *known, b=high, **values)

    def _covered(self, event: Term, quantified: Term, k: Term, nowhere: Term, placed: list[Theorem]) -> Theorem:
        """If its part happens at no index, then the event does not."""
        there, body = instantiate(assume(nowhere), k), quantified.args[0](k)
        known = [generalize(tautology(body if quantified.op == "forall" else make("not", body), there, *placed), k)]
        known += [instance("logic.exists", A=quantified.args[0])] if quantified.op == "exists" else []
        return generalize(discharge(tautology(negation(event), *known), nowhere), self.point)

    def _compared(self, event: Term, gap: Term, is_strict: bool, tail: _Tail | None, context: Context) -> Theorem:
        """The event says that the gap is not negative."""
        factor, core = scaled_core(gap, self.point)
        sign = next((each for each in (1, -1) if context.quick(each * factor > 0)), None)
        if self.point not in gap.free or sign is None:
            raise Rejected("the event is no tail")
        op, level = "lt" if is_strict else "le", normal(factor * core - gap)
        alone = level if normal(sign * factor) == ONE else tidy(level / (sign * factor))
        plain = make(op, alone, core) if sign > 0 else make(op, core, normal(-alone))
        if (bound := self._stated(plain, context)) is None:
            if core.op == "abs" and sign > 0 and tail != self._markov:
                bound = self._two_sided(op, alone, core.args[0], tail, context)
            elif core.op == "real" and core.args[0].op == "sup" and core.args[0].args[0].data == INT and sign > 0:
                bound = self._at_some_member(op, alone, core.args[0], tail, context)
            else:
                bound = required(tail)(core if normal(factor) == ONE else factor * core, level, context)
        return self._through(event, bound, context)

    def _at_some_member(self, op: str, level: Term, top: Term, tail: _Tail | None, context: Context) -> Theorem:
        reached = parts_of(whole_law("maximum_reached", context, S=top.args[1], f=top.args[0], t=level))[
            (op == "lt") - 2
        ]
        return self._through(left(reached), self._bound(right(reached), tail, context), context, reached)

    def _two_sided(self, op: str, level: Term, term: Term, tail: _Tail | None, context: Context) -> Theorem:
        if tail == self._chebyshev:  # which bounds both tails at once
            found = Spreads(CENTRED, self.point).of(term, context)
            return self._beyond("centred_tail", term, found, level, context)
        sides = [make(op, level, term), make(op, level, -term)]
        return self._either(make(op, level, absolute(term)), sides, tail, context)

    def _chernoff(self, term: Term, level: Term, context: Context) -> Theorem:
        found = Spreads(SUBGAUSSIAN, self.point).of(term, context)
        return self._beyond("subgaussian_tail", term, found, normal(level - found.centre), context)

    def _chebyshev(self, term: Term, level: Term, context: Context) -> Theorem:
        found = Spreads(CENTRED, self.point).of(term, context)
        return self._beyond("centred_tail", term, found, normal(level - found.centre), context)

    def _cantelli(self, term: Term, level: Term, context: Context) -> Theorem:
        found = Spreads(CENTRED, self.point).of(term, context)
        return self._beyond("cantelli", term, found, normal(level - found.centre), context)

    def _coins(self, term: Term, level: Term, context: Context) -> Theorem:
        """The multiplicative bounds, for independent terms in [0, 1]."""
        factor, whole = scaled_core(term, self.point)
        if not is_finite_sum(whole):
            raise Rejected("it is no sum")
        at, (terms, a, b) = inside(whole, context, self.point), whole.args
        range_of(lam(self.point, at.body), at.context)  # which fails sooner than the lemma's premise would
        mean = Spreads(CENTRED, self.point).mean(at.body, at.context)
        m = right(same := simplified(make("sum", at.function(mean), a, b), context))
        name = "chernoff_above" if context.quick(factor > 0) else "chernoff_below"
        values = {"X": lam(self.point, terms), "a": a, "b": b, "t": tidy(level / factor)}
        return law(name, context, same, p=at.function(mean), m=m, **values)

    def _bernstein(self, term: Term, level: Term, context: Context) -> Theorem:
        bound, centres = Spreads(CENTRED, self.point).bernstein(term, level, context)
        return self._through(term >= level, bound, context, centres)

    def _beyond(self, name: str, term: Term, found: Spread, distance: Term, context: Context) -> Theorem:
        """The means in the distance cancel if one is that of a sum, and the others are those of its terms."""
        fixed = total(each for each in summands(distance) if not has_mean(each))
        same = context.prove(eq(distance, fixed), Effort.STANDARD) if has_mean(distance) else None
        X = lam(self.point, term - found.centre)
        bound = law(name, context, found.theorem, X=X, v=found.size, t=fixed if same else distance)
        return self._through(X(self.point) >= distance, bound, context, same) if same else bound

    def _markov(self, term: Term, level: Term, context: Context) -> Theorem:
        mean = integ(self.point, term)
        bound = law("markov", context, X=mean.args[0], m=real(mean), t=level)
        known = next(Spreads(CENTRED, self.point).bounds_on(mean, context), None)
        return bound if known is None else need(context.knowing(bound, known), left(bound) <= right(known) / level)

    def by_mgf(self, goal: Term, context: Context) -> Theorem | None:
        """A goal with the mean of an exponential on its smaller side."""
        means = [each for each in outermost(goal.args[0], "integ") if each.args[0].data == OMEGA]
        if len(means) != 1 or (body := means[0].args[0](self.point)).op != "exp":
            return None
        mean, exponent = means[0], lam(self.point, body.args[0])
        found = Spreads(SUBGAUSSIAN, self.point).of(body.args[0], context)
        bound = law("subgaussian_shifted", context, found.theorem, X=exponent, m=found.centre, v=found.size)
        facts = context.only([bound, law("mgf_positive", context, X=exponent)])
        finite = [need(facts, each) for each in (real(mean) > 0, real(mean) <= right(bound))]
        return rewritten(goal, [need(facts, eq(mean, real(mean)))], context.knowing(*finite), _with_means)

    def by_chord(self, goal: Term, context: Context) -> Theorem | None:
        """The mean of an exponential of a variable in [0, 1], which is at most that of a coin with its mean."""
        mean = goal.args[0]
        if mean.op != "integ" or mean.args[0].data != OMEGA or (body := mean.args[0](self.point)).op != "exp":
            return None
        s, core = scaled_core(body.args[0], self.point)
        values = {"X": lam(self.point, core), "m": Spreads(CENTRED, self.point).mean(core, context), "s": s}
        bounds = whole_law("bernoulli_mgf", context, **values)
        return need(context.knowing(bounds), goal)

    def by_moment(self, goal: Term, context: Context) -> Theorem | None:
        """The mean of a power, by integrating a bound on its tail."""
        mean, limit = goal.args
        if goal.op != "le" or mean.op != "integ" or mean.args[0].data != OMEGA or not _has_tails(context):
            return None
        body, t = mean.args[0](self.point), context.fresh("#t", REAL, goal)
        base, power = (body.args[0], required(rational(body.args[1]))) if body.op == "pow" else (body, 1)
        base = base if base.op == "abs" or context.quick(base >= 0) else absolute(base)
        positive, root = context.assuming(t > 0), t if power == 1 else t ** num(1 / power)
        tail = self._through(body > t, required(next(self._bounds(base > root, positive), None)), positive)
        whole = _arithmetic(make("integral", lam(t, right(tail)), ZERO, OO) <= limit, context)
        known = (generalize(discharge(tail, t > 0), t), required(whole))
        return law("mean_from_tail", context, *known, X=mean.args[0], g=lam(t, right(tail)), m=limit)


def _outside(formula: Term, condition: Term, context: Context) -> Theorem:
    """A condition that stands under the formula's quantifiers, but does not speak of their variables."""
    if formula.op != "exists":
        return tautology(condition, assume(formula))
    variable, body = context.opened(formula.args[0], formula)
    return obtain(assume(formula), variable, _outside(body, condition, context))


def _forms(event: Term) -> list[Term]:
    """The event as a fact may have it: a comparison may be strict there or not."""
    if event.op == "not" and event.args[0].op == "not":
        return _forms(event.args[0].args[0])
    if event.op == "not" and event.args[0].op in ("le", "lt"):
        return [make(op, *event.args[0].args[::-1]) for op in ("le", "lt")]
    return [make(op, *event.args) for op in ("le", "lt")] if event.op in ("le", "lt") else [event]


def _has_tails(context: Context) -> bool:
    return any(each.op == "forall" and "Pr" in operations(each) for each in context.formulas)


def _with_means(goal: Term, context: Context) -> Theorem | None:
    return among_means(goal, context, proves)


def _arithmetic(goal: Term, context: Context) -> Theorem | None:
    """What is left is about numbers, so the facts on chance would only keep it from being sampled."""
    if not has_mean(goal):
        context = context.only(fact for fact in context.facts if not _is_on_chance(fact.conclusion))
    return context.prove_within(0.7 * context.remaining, goal, Effort.FULL)


def _is_on_chance(formula: Term) -> bool:
    return OMEGA in spaces_of(formula)
