"""The search for a proof of a comparison in a region.

The difference of the sides is expanded and factored, and each factor's sign is proved apart. An algebraic factor goes
to z3. For any other, the plans of `plans` and `reductions` are ranked by cost. The first search follows only the
cheapest plan at each step; each later one may depart from it once more.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.evaluation import evaluate
from stabproof.kernel.logic import tautology
from stabproof.kernel.signs import sign as by_signs
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.calculus.arctangents import by_arctangents
from stabproof.provers.calculus.cases import by_branches, by_contraposition, by_sign_of, on_boundary
from stabproof.provers.calculus.expansion import expanded
from stabproof.provers.calculus.generalising import relates_numbers
from stabproof.provers.calculus.leaves import by_intervals, by_polynomials
from stabproof.provers.calculus.means import by_means
from stabproof.provers.calculus.monotone import nonnegative, through
from stabproof.provers.calculus.plans import Plan, Resume, by_derivatives, difficult_ends, splitting
from stabproof.provers.calculus.quotients import atoms, factored, grouped, is_algebraic
from stabproof.provers.calculus.ranges import bounds, without
from stabproof.provers.calculus.reductions import reductions
from stabproof.provers.calculus.regions import Atlas, Region, Split
from stabproof.provers.calculus.roots import roots
from stabproof.provers.calculus.samples import gap_of
from stabproof.provers.calculus.side_conditions import evident, linear
from stabproof.provers.calculus.squaring import by_squaring
from stabproof.provers.calculus.substitutions import by_cancellation
from stabproof.provers.calculus.symmetry import mirrored
from stabproof.provers.calculus.tangencies import tangencies
from stabproof.provers.calculus.taylor import by_taylor
from stabproof.provers.context import Context, Effort
from stabproof.provers.matching import size
from stabproof.provers.tactics import assume, carry, restate, right, transitive
from stabproof.terms.build import FALSE, ZERO, ne, total
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term

_WIDEST = 3
_MOST_PLANS = 14  # one inside another
_MOST_CASES = 10
_LARGEST = 2_500
_LITTLE_WORK, _MUCH_WORK = 3_000, 60_000


class Search:
    def __init__(self, context: Context) -> None:
        self.atlas = Atlas(context, self._decide)
        self._departures = self._plans = self._cases = 0
        self._narrowed = False
        self._intents: dict[Term, Resume | None] = {}

    def widening(self, prove: Callable[[], Theorem]) -> Theorem | None:
        for self._departures in range(_WIDEST + 1):
            self._narrowed = False
            with suppress(Rejected, Split):
                return prove()
            if not self._narrowed:
                break
        return None

    def _decide(self, region: Region, goal: Term) -> Theorem:
        self.atlas.context.check_time()
        if proof := evident(region.facts, goal):
            return proof
        normal = normal_form(goal)
        if region.failed.get(goal, -1) >= self._departures:
            raise Rejected("this was tried before")
        region.failed[goal] = _WIDEST
        try:
            return self._by_cases(region, goal, partial(self._relation, region, goal, normal))
        finally:
            region.failed[goal] = self._departures

    def _by_cases(self, region: Region, goal: Term, prove: Callable[[], Theorem]) -> Theorem:
        try:
            return prove()
        except Split as raised:
            split = raised
        if self._cases >= _MOST_CASES:
            raise Rejected("too many cases")
        self._cases += 1
        try:
            return by_sign_of(region, goal, split)
        finally:
            self._cases -= 1

    def _relation(self, region: Region, goal: Term, normal: Term) -> Theorem:
        relation = goal.args[0] if goal.op == "not" else goal
        if not is_algebraic(goal) and (proof := on_boundary(region, goal)):
            return proof
        if not relates_numbers(goal) or not region.samples.count:
            return _routine(region, goal)
        if goal.op == "not" and relation.op != "eq":
            return restate(region.need(normal), goal) if normal != FALSE else _routine(region, goal)
        gap = gap_of(goal)
        sign = region.samples.sign(gap)
        if sign not in {"eq": (0,), "not": (1, -1, None)}.get(goal.op, (0, 1)):
            raise Rejected("the goal is false")
        if not goal.free and sign:
            return evaluate(goal)
        if goal.op != "eq" and _is_linear(gap) and (proof := region.routine(goal)):
            return proof
        for method in (by_branches, by_squaring, by_means, by_cancellation, by_contraposition):
            if proof := method(region, goal):
                return proof
        plain = expanded(region, gap)
        parts = factored(right(plain))
        if not parts.coefficient:
            same = transitive(plain, region.identity(right(plain), ZERO))
            return linear(goal, same)
        if goal.op == "eq":
            return linear(goal, region.need(gap >= 0), region.need(gap <= 0))
        same = transitive(plain, region.identity(right(plain), parts.term))
        if goal.op == "not":
            signs = [region.strict_sign(factor)[1] for factor in parts.factors]
            return restate(carry(by_signs(ne(parts.term, 0), *signs), ne(gap, 0), same), goal)
        strict = goal.op == "lt"
        if is_algebraic(parts.term) and any(region.samples.sign(factor) is None for factor in parts.factors):
            with suppress(Rejected):
                proof = by_polynomials(region, nonnegative(parts.term, strict), 0.1)
                return restate(carry(proof, nonnegative(gap, strict), same), goal)
        needed = [factor for factor, times in parts.factors.items() if strict or times % 2]
        for factor in needed:
            if region.samples.sign(factor) is None:
                raise Split(parts.keeping(needed.__contains__).term)
        # A factor that vanishes everywhere takes the sign that the rest calls for.
        rest = region.samples.sign(parts.coefficient * parts.keeping(lambda each: bool(region.samples.sign(each))).term)
        signs = [
            self._factor(region, each, region.samples.sign(each) or rest or 1, strict)
            for each in sorted(needed, key=size)
        ]
        return restate(carry(by_signs(nonnegative(parts.term, strict), *signs), nonnegative(gap, strict), same), goal)

    def _factor(self, region: Region, factor: Term, sign: int, strict: bool) -> Theorem:
        """The factor compared with 0."""
        term = normal_form(sign * factor)
        goal = nonnegative(term, strict)
        proof = region.remembered(goal, partial(self._irreducible, region, term, strict))
        return proof if sign > 0 else restate(proof, factor < 0 if strict else factor <= 0)

    def _irreducible(self, region: Region, term: Term, strict: bool) -> Theorem:
        goal = nonnegative(term, strict)
        if not term.free:
            if region.samples.sign(term):
                return evaluate(goal)
            return (by_arctangents if "atan" in operations(term) else _by_roots)(region, goal, term)
        if proof := evident(region.facts, goal):
            return proof
        if term.op in ("sqrt", "Gamma", "erf", "atan"):
            return by_signs(goal, region.need(nonnegative(term.args[0], strict or term.op == "Gamma")))
        if stronger := region.recalled(term > 0):
            return by_signs(goal, stronger)
        with suppress(Rejected, Split):
            return _as_fact(region, term, strict)
        if is_algebraic(term):
            if strict and 0 in region.samples.signs(term):
                raise Rejected("the goal is false")
            with suppress(Rejected):
                return by_polynomials(region, goal, 0.8 if self._plans else 0.3)
            if len(term.free) > 1:
                raise Rejected("z3 does not find it")
        if self._cases:
            with suppress(Rejected):
                return mirrored(region, goal)
        if len(region.variables) > len(term.free):
            smaller = without(region, [x for x in region.variables if x not in term.free])
            if smaller.samples.sign(term) in (0, 1):
                proof = smaller.need(goal)
                with suppress(Rejected):
                    return region.importing(proof)
        for attempt in _at_once(region, term, strict):
            with suppress(Rejected, Split):
                return attempt()
        if len(term.free) == 1 and self._plans < 2 and _has_room(region, term):
            (x,) = term.free
            for place in tangencies(term, x, region.samples):
                raise Split(x - place, whole=True)
        return self._by_plans(region, term, strict)

    def _by_plans(self, region: Region, term: Term, strict: bool) -> Theorem:
        if self._plans >= (_MOST_PLANS if len(term.free) == 1 else _MOST_PLANS // 2) or size(term) > _LARGEST:
            raise Rejected("the search is too deep")
        goal = nonnegative(term, strict)
        allowed, taken, intent = self._departures, 0, self._intents.get(goal)
        self._plans += 1
        try:
            for plan in _ranked(region, term, strict, intent):
                if taken > allowed:
                    self._narrowed = True
                    break
                self._departures = allowed - taken
                self._intents[goal] = plan.resume
                with suppress(Rejected):
                    return self._by_cases(region, goal, plan.run)
                taken += not plan.final
        finally:
            self._departures, self._intents[goal] = allowed, intent
            self._plans -= 1
        raise Rejected("no plan works")


def _ranked(region: Region, term: Term, strict: bool, intent: Resume | None) -> Iterator[Plan]:
    """First the plan for which cases were taken, if it still looks good; then all, the cheapest first."""
    goal, room = nonnegative(term, strict), _has_room(region, term)
    compact = room and not difficult_ends(region, term, *term.free)
    first = _distinct([plan for plan in intent(region) if plan.cost < 8] if intent and not compact else [])[:1]
    yield from first
    plans = _distinct(list(reductions(region, term, strict)))
    yield from (plan for plan in plans if plan.cost < 1)  # before the others are worked out, which takes a while
    plans = [
        *(plan for plan in plans if plan.cost >= 1),
        *by_taylor(region, term, strict),
        *by_derivatives(region, term, strict),
    ]
    if room:
        plans.append(Plan(2 if compact else 12, partial(by_intervals, region, goal, _MUCH_WORK), final=True))
    plans.append(Plan(9, partial(by_polynomials, region, goal, 0.2), final=True))
    yield from (plan for plan in _distinct(plans) if not first or plan.cost != first[0].cost)


def _distinct(plans: list[Plan]) -> list[Plan]:
    """Many forms lead to the same split."""
    kept: dict[object, Plan] = {}
    for plan in sorted(plans, key=lambda plan: plan.cost):
        kept.setdefault(normal_form(plan.run.args[0]) if plan.run.func is splitting else plan.run, plan)
    return list(kept.values())


def _by_roots(region: Region, goal: Term, term: Term) -> Theorem:
    with suppress(Rejected):
        return evaluate(goal)
    return by_polynomials(region, goal, 0.3)


def _as_fact(region: Region, term: Term, strict: bool) -> Theorem:
    """The term is a fact's gap with the denominators cleared."""
    for fact in region.facts:
        if fact.op == "lt" or (fact.op == "le" and not strict):
            factors = factored(gap_of(fact)).factors
            if any(times == 1 and term in (each, normal_form(-each)) for each, times in factors.items()):
                gap = gap_of(fact)
                scale = factored(term / gap).term
                if region.samples.sign(scale) == 1:
                    known = restate(assume(fact), nonnegative(gap, fact.op == "lt"))
                    return through(region, term, strict, scale, gap, lambda: known)  # noqa: B023
    raise Rejected("it is no fact")


def _is_linear(term: Term) -> bool:
    return all(product.op in ("var", "num") for product in grouped(term, lambda _: True))


def _routine(region: Region, goal: Term) -> Theorem:
    proof = region.context.prove(goal, Effort.STANDARD)
    if proof is None and not region.samples.count and (absurd := region.context.prove(FALSE, Effort.STANDARD)):
        proof = tautology(goal, absurd)
    if proof is None:
        raise Rejected("no routine method finds it")
    return proof


def _at_once(region: Region, term: Term, strict: bool) -> Iterator[Callable[[], Theorem]]:
    """Leaves that are cheap enough to try before any plan."""
    goal = nonnegative(term, strict)
    kinds = {atom.op for atom in atoms(term) if atom.free}
    if _has_room(region, term):
        yield partial(by_intervals, region, goal, _LITTLE_WORK)
        if len(sides := difficult_ends(region, term, *term.free)) == 1:
            yield partial(_relative, region, term, strict, sides[0])
    waves = kinds & {"sin", "cos"} and any(not bounds(region, x, side) for x in term.free for side in (-1, 1))
    if waves or kinds <= {"exp"} or kinds <= {"sin", "cos"} or (len(region.variables) > 1 and size(term) < 60):
        yield partial(by_polynomials, region, goal, 0.05)


def _has_room(region: Region, term: Term) -> bool:
    """Whether the term, of one variable, has no point of equality that can be named."""
    if len(region.variables) > 1:
        return False
    (x,) = term.free
    places = [place for side in (-1, 1) for place in bounds(region, x, side)]
    places += [root for root in roots(term, x, region.samples) if region.samples.sign(x - root) is None]
    one = region.samples.few(1)
    return not any(one.moved(x, place).vanishes(term) for place in places)


def _relative(region: Region, term: Term, strict: bool, side: int) -> Theorem:
    """Intervals may reach an infinite end once the term is divided by its largest part there."""
    (x,) = term.free
    samples = region.samples
    row = max(range(samples.count), key=lambda row: side * float(samples.columns[x][row]))
    scale = max(grouped(term, lambda atom: bool(atom.free)), key=lambda part: abs(samples.values(part)[row]).mid())
    scale = scale * (samples.sign(scale) or 1)
    rest = total(c * factored(part / scale).term for part, c in grouped(term, lambda atom: bool(atom.free)).items())
    if region.touches_zero(scale):
        raise Rejected("the largest part is not so everywhere")
    proof = by_intervals(region, nonnegative(rest, strict), _LITTLE_WORK)
    return through(region, term, strict, scale, rest, lambda: proof)
