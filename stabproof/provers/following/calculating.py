"""Following a step as a referee does: take premises off the gap between its sides until what is left has a plain sign.

It is a best-first search over gaps, the simplest first. A move takes off a multiple of a premise (`eliminating`,
`supplying`), puts the gap in another form (`reshaping`), or conjectures that a part of it has the right sign term by
term (`gathering`). The other provers get only what is left of a gap, with the signs and ranges of its symbols.
Most moves lead nowhere, so nothing is proved of a premise or a multiplier until a gap has closed.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import count

from stabproof.kernel.signs import sign
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.following import gathering, reshaping, supplying
from stabproof.provers.following.classical import among_extrema, among_sums, classical
from stabproof.provers.following.dividing import equal, nonzero_factor
from stabproof.provers.following.eliminating import Gap
from stabproof.provers.following.lowering import lowered, lowering
from stabproof.provers.following.parts import about, applications, outlook, said
from stabproof.provers.following.signing import has_sign
from stabproof.provers.following.sizes import among_sizes
from stabproof.provers.following.supplying import Premise, against_zero, gap_in
from stabproof.provers.instances import Clause, atoms, clauses_of
from stabproof.provers.lemmas.unasked import likely_instances
from stabproof.provers.matching import Pool, function_of, size, summands
from stabproof.provers.measure.reading import EXTREMA
from stabproof.provers.order.rules import Comparison, by_rule
from stabproof.provers.steps import attempt, in_cases, required
from stabproof.provers.tactics import across, carry, normal, reflexive, restate, right
from stabproof.terms.build import ZERO, conjuncts, total
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import BOOL, INT, SortError, is_number
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term, make

_PLAIN = frozenset("var num add mul neg div pow apply inner".split())
_OF_EXISTENCE = frozenset(("oo", "has_integ"))
_SMALL = 11  # nodes of a sign or a range
_MOST_GAPS = (16, 8, 5, 3, 2)  # to look at, by the depth of the question
_MOST_MOVES, _MOST_PREMISES, _MOST_REWRITES, _MOST_LEFT = 7, 24, 6, 3
_SEARCHING, _REWRITING, _CONJECTURE, _LEFT, _SIDE = 0.55, 0.4, 0.6, 0.6, 0.25  # shares of the time that remains
_PROGRESS = 0.7  # a move that leaves less than this part of the burden is always made
_CHOSEN = 0.4  # a premise that the models chose costs less
_TOO_MUCH = 8  # for a move that leaves a gap which fails in the models
# What these add to a gap's place in the queue.
_STEP, _CASES, _SPARE, _UNSIGNED, _LEMMAS, _PROVERS = 0.3, 0.3, 0.8, 2.0, 1.5, 2.5


def by_calculation(goal: Term, context: Context, spare: Sequence[Theorem] = ()) -> Theorem | None:
    """From the context's facts, or at a higher cost from the spare ones. Among equals, the earlier is preferred."""
    everything = context.knowing(*spare)
    clauses, light = context.kept(("calculating", *spare), partial(_sorted_out, context, everything))
    calculator = _Calculator(clauses, everything, context)
    return attempt(calculator.compare, goal, context.only(light).changed(focus=()), goal.args)


def _sorted_out(chosen: Context, everything: Context) -> tuple[list[tuple[float, Clause]], list[Theorem]]:
    """The premises to take off, each with its cost, and the facts that tell signs and ranges."""
    own = set(chosen.formulas)
    clauses = [
        (min(rank, 30) / 100 + _SPARE * (fact.conclusion not in own), clause)
        for rank, fact in enumerate(everything.facts)
        if operations(said(fact.conclusion)).isdisjoint(_OF_EXISTENCE) or said(fact.conclusion).op == "and"
        for clause in clauses_of(fact)
        if gap_in(clause.conclusion) is not None and not _is_a_sign(clause.conclusion)
    ]
    near = (fact for fact in everything.facts if fact.conclusion in own or _is_short(fact.conclusion))
    light = [fact for fact in near if _is_light(fact.conclusion)]
    real = (attempt(_real, fact, chosen.changed(effort=Effort.QUICK)) for fact in light if _is_wide(fact.conclusion))
    return clauses, [*light, *filter(None, real)]


def _is_short(formula: Term) -> bool:
    """Or says that an extremum is finite, which a definition may bring in."""
    if "oo" in operations(formula):
        return not EXTREMA.isdisjoint(operations(formula))
    return said(formula).op in RELATIONS and size(said(formula)) <= _SMALL


def _is_light(formula: Term) -> bool:
    core = said(formula)
    parts = conjuncts(core)
    if len(parts) > 1:
        return any(map(_is_light, parts))
    if core.op not in RELATIONS or "oo" in operations(core):
        return True
    return size(core) <= (_SMALL if core.op != "eq" else 5) or (core.op != "eq" and ZERO in core.args)


def _is_a_sign(relation: Term) -> bool:
    """Such a fact tells the sign of a multiplier, and is no premise to take off."""
    return relation.op != "eq" and all(side.op == "num" or _is_parameter(side) for side in relation.args)


def _is_parameter(term: Term) -> bool:
    return term.op == "var" and is_number(term.sort)


def _is_wide(formula: Term) -> bool:
    is_plain = formula.op != "forall" and "oo" not in operations(formula)
    return is_plain and bool(formula.free) and lowered(formula) != formula


def _real(fact: Theorem, context: Context) -> Theorem:
    return across(lowering(fact.conclusion, context), fact)


@dataclass(eq=False)
class _Node:
    """It is enough to show `0 op term`. `back` makes of that what the parent needs."""

    op: str
    term: Term
    burden: float
    cost: float = 0.0
    parent: _Node | None = None
    back: Callable[[Theorem, Context], Theorem] = lambda proof, _: proof
    is_dead: bool = False
    extra: tuple[Premise, ...] = ()

    @property
    def goal(self) -> Term:
        return against_zero(self.op, self.term)

    @property
    def line(self) -> list[_Node]:
        return [self, *(self.parent.line if self.parent else ())]


@dataclass
class _Calculator:
    clauses: Sequence[tuple[float, Clause]]
    everything: Context
    chosen: Context
    depth: int = 0
    is_aside: bool = False  # whether the question is a side condition, which gets less effort
    running: set[Term] = field(default_factory=set)

    @cached_property
    def names(self) -> frozenset[Term]:
        return frozenset[Term]().union(*(clause.conclusion.free for _, clause in self.clauses))

    def compare(self, goal: Term, context: Context, sources: Sequence[Term]) -> Theorem:
        """Raises `Rejected` if no proof is found."""
        if (proof := context.stated(goal) or self.everything.stated(goal)) is not None:
            return proof
        if goal in self.running or self.depth >= len(_MOST_GAPS):
            raise Rejected("the search goes in a circle")
        self.running.add(goal)
        self.depth += 1
        try:
            if gap_in(goal) is None:
                return self._by_form(goal, context)
            plain = lowering(goal, context)
            return across(plain, required(_Search(self, right(plain), context, sources).run()))
        finally:
            self.depth -= 1
            self.running.discard(goal)

    def outlook(self, goal: Term, context: Context) -> str:
        return outlook(goal, context.knowing(*self.chosen.facts).changed(focus=self.chosen.focus))

    def conjectured(self, goal: Term, context: Context, sources: Sequence[Term]) -> Theorem:
        """A comparison that may well be false."""
        prospect = "holds" if context.stated(goal) or self.is_aside else self.outlook(goal, context)
        if prospect == "fails":
            raise Rejected("the conjecture fails in a model")
        if prospect == "unknown":
            return replace(self, is_aside=True).compare(goal, context.within(_REWRITING * context.remaining), sources)
        return self.compare(goal, context, sources)

    def _by_form(self, goal: Term, context: Context) -> Theorem:
        if goal.op == "eq" and goal.args[0].sort != BOOL:
            low, high = goal.args
            return by_rule(Comparison("eq", low, high, context, lambda part, at: self.compare(part, at, part.args)))
        return required(context.prove(goal, Effort.STANDARD))

    def show(self, goal: Term, context: Context) -> Theorem:
        """A side condition."""

        def search(inner: Context) -> Theorem | None:
            aside = replace(self, depth=max(self.depth, 2), is_aside=True)
            known = self.everything.stated(goal) or has_sign(goal, inner) or inner.quick(goal)
            return known or attempt(aside.compare, goal, inner, goal.args)

        return required(
            context.kept(("shown", goal), lambda: context.limited(_SIDE * context.remaining + 0.02, search))
        )


class _Search:
    def __init__(self, calculator: _Calculator, goal: Term, context: Context, sources: Sequence[Term]) -> None:
        self.calculator, self.goal, self.context = calculator, goal, context
        self.sources = [lowered(each) for each in sources]
        self.show = calculator.show
        self._classical = list(classical(self.sources)) if goal.op != "eq" else []
        self._queue: list[tuple[float, int, _Node, bool, Callable[[], Theorem | None]]] = []
        self._order, self._seen = count(), set[tuple[str, Term]]()
        self._gaps, self._left = _MOST_GAPS[calculator.depth - 1], _MOST_LEFT
        self._until = context.clock.now() + _SEARCHING * context.remaining
        self._proved: dict[tuple[str, Term], Theorem | None] = {}

    def run(self) -> Theorem | None:
        root = _Node(self.goal.op, self.goal.args[1] - self.goal.args[0], 0)
        self._later(0, root, partial(self._reshaped, root, reflexive(root.term), 0), is_search=False)
        while self._queue:
            *_, node, is_search, work = heapq.heappop(self._queue)
            is_over = self._gaps <= 0 or self.context.clock.now() > self._until
            if not (is_search and is_over) and not any(each.is_dead for each in node.line):
                self.context.check_time()
                with suppress(Rejected, SortError, ZeroDivisionError):
                    if (proof := work()) is not None:
                        return restate(proof, self.goal)
        return None

    def _later(self, place: float, node: _Node, work: Callable[[], Theorem | None], is_search: bool = True) -> None:
        heapq.heappush(self._queue, (place, next(self._order), node, is_search, work))

    def _closed(self, node: _Node, proof: Theorem) -> Theorem | None:
        """The goal, from this node's."""
        for each in node.line:
            try:
                proof = each.back(proof, self.context)
            except (Rejected, SortError):
                each.is_dead = True
                return None
        return proof

    def _visit(self, node: _Node, gap: Gap) -> Theorem | None:
        if (node.op, normal(node.term)) in self._seen:
            return None
        if gap.is_zero:
            return self._closed(node, required(self.context.stated(node.goal)))
        if node.op == "le" and (found := gap.signed(self.context)) is not None:
            if found.sign < 0 and not gap.atoms:
                return None
            if found.sign > 0:
                proof = sign(found.term >= 0, *found.premises)
                return self._closed(node, carry(proof, node.goal, equal(found.term, node.term, self.context)))
        if (not gap.atoms and node.op == "eq") or self._has_a_free_atom(node, gap):
            return None
        self._seen.add((node.op, normal(node.term)))
        self._gaps -= 1
        place = node.burden + node.cost
        if len(node.line) > 2 or self.calculator.depth > 1:  # the step as it stands is the caller's to try
            self._later(place + _PROVERS, node, partial(self._by_provers, node), is_search=False)
        self._expand(node, gap)
        if len(node.line) == 2 and self.calculator.depth <= 3 and not self.calculator.is_aside:
            self._later(place + _LEMMAS, node, partial(self._with_lemmas, node), is_search=False)
        return None

    def _has_a_free_atom(self, node: _Node, gap: Gap) -> bool:
        """Whether it changes with a value of which no premise speaks, and which could then make it false."""
        for atom in gap.core if len(gap.top) > 1 else ():
            name = function_of(atom)
            if name.op == "var" and name not in self.calculator.names and name.sort != INT:
                if all(name not in other.free for other in gap.atoms if other is not atom):
                    is_bounded = any(name in each.free for each in self.context.formulas if said(each).op != "not")
                    if not is_bounded and _is_plain(node.term) and (node.op == "eq" or gap.degree(atom) % 2):
                        return True
        return False

    def _premises(self, node: _Node) -> Iterator[Premise]:
        term, show = normal(node.term), self.show
        pool, functions = Pool([term], self.sources), {name for name in term.free if not _is_parameter(name)}
        for cost, clause in self.calculator.clauses:
            names = clause.conclusion.free
            is_of_numbers = bool(clause.variables) and all(map(_is_parameter, names.difference(clause.variables)))
            if is_of_numbers or not names.isdisjoint(functions if clause.variables else term.free):
                for theorem in supplying.instances(clause, term, pool):
                    yield from supplying.stated(theorem, show, cost)
                    yield from supplying.squared(theorem, term, show, cost)
                if clause.variables and is_number(term.sort):
                    yield from supplying.summed(clause, term, show)
        yield from (each for above in node.line for each in above.extra)

    def _expand(self, node: _Node, gap: Gap) -> None:
        term, found = normal(node.term), [*self._premises(node), *self._classical]
        if node.op != "eq":
            found += [*among_sizes(normal(gap.numerator), self.context), *among_sums(term, self.show)]
            found += among_extrema(term, self.context, self.show)
        premises = supplying.merged(found)
        self._take_off(node, [each for each in premises if node.op != "eq" or each.op == "eq"])
        descend = self.calculator.conjectured
        conjectures = [
            *gathering.termwise(node.op, node.term, self.sources, descend),
            *gathering.at_a_point(node.op, term, descend),
            *gathering.by_arguments(node.op, gap.atoms, descend),
        ]
        if node.op != "eq":
            conjectures += gathering.by_bounds(gap.atoms, [each for each in premises if each.cost < _SPARE], descend)
        self._take_off(node, conjectures)
        for test in [atom.args[0] for atom in gap.atoms if atom.op == "ite"][:1]:
            self._later(node.burden + node.cost + _CASES, node, partial(self._by_cases, node, test))
        rewrites = sorted(self._rewrites(term, gap, premises), key=lambda law: law[0])[:_MOST_REWRITES]
        general = [clause.conclusion for _, clause in self.calculator.clauses if clause.variables]
        for doubt, law in (*rewrites, *reshaping.laws(term), *reshaping.summed_logarithms(term, general)):
            self._later(node.burden + node.cost + doubt, node, partial(self._by_law, node, law))

    def _rewrites(self, term: Term, gap: Gap, premises: Sequence[Premise]) -> Iterator[reshaping.Law]:
        def strangeness(formula: Term, own: Iterable[Term] = ()) -> float:
            return sum(0.3 if _is_parameter(name) else 0.7 for name in formula.free.difference(term.free, own))

        def idleness(name: Term) -> float:
            """A symbol that the step carries along unchanged stands in all terms of the gap, or in none of its core."""
            if not any(name in atom.free for atom in gap.core):
                return 3
            uses = [set(applications(name, part)) for part in summands(normal(gap.numerator))]
            return 1.5 * all(each == uses[0] for each in uses)

        for cost, clause in self.calculator.clauses:
            if (name := reshaping.subject(clause)) is not None and name in term.free:
                doubt = strangeness(clause.conclusion, clause.variables) + idleness(name) + 2 * cost - 0.5
                yield doubt, partial(reshaping.defined, term, clause, self.show)
        for premise in (each for each in premises if each.op == "eq"):
            for atom in list(reshaping.solvable(premise, term))[:2]:
                doubt = strangeness(premise.gap) + premise.cost + 0.6 * _is_parameter(atom) + 0.3
                yield doubt, partial(reshaping.solved, term, premise, atom)

    def _by_cases(self, node: _Node, test: Term) -> Theorem | None:
        def in_case(goal: Term, there: Context) -> Theorem:
            chosen = reshaping.chosen(goal, test, there)
            return across(chosen, self.calculator.conjectured(right(chosen), there, right(chosen).args))

        goal = against_zero(node.op, normal(node.term))
        proof = self.context.limited(_CONJECTURE * self.context.remaining, lambda at: in_cases(test, goal, at, in_case))
        return proof and self._closed(node, restate(proof, node.goal))

    def _by_law(self, node: _Node, law: Callable[[Context], Theorem]) -> Theorem | None:
        equation = self.context.limited(_REWRITING * self.context.remaining + 0.03, law)
        if equation is None or normal(right(equation)) == normal(node.term):
            return None
        return self._reshaped(node, equation, _STEP)

    def _reshaped(self, node: _Node, equation: Theorem, cost: float) -> Theorem | None:
        """The equation gives another form of the node's gap."""
        gap, (before, after) = Gap.of(right(equation)), equation.conclusion.args

        def back(proof: Theorem, context: Context) -> Theorem:
            proof = carry(proof, against_zero(node.op, after), equal(gap.term, after, context))
            return restate(carry(proof, against_zero(node.op, before), equation), node.goal)

        child = _Node(node.op, gap.term, gap.burden, node.cost + cost, node, back)
        self._later(child.burden + child.cost, child, partial(self._visit, child, gap), bool(cost and gap.atoms))
        return None

    def _take_off(self, node: _Node, premises: Sequence[Premise]) -> None:
        own = atoms(node.term)
        own |= atoms(normal(node.term))

        def strangers(premise: Premise) -> float:
            theirs = {atom for atom in atoms(normal(premise.gap)) if not _is_parameter(atom)}
            if theirs and theirs.isdisjoint(own) and own.isdisjoint(premise.gap.args):
                return 99
            return len(theirs - own) - len(theirs & own) / 2 + premise.cost

        usable = (each for each in premises if is_number(each.gap.sort) == is_number(node.term.sort))
        ranked = sorted(((strangers(each), at, each) for at, each in enumerate(usable)), key=lambda row: row[:2])
        near = [each for distance, _, each in ranked[:_MOST_PREMISES] if distance < 99]
        if not near:
            return
        gap, moves = Gap.of(node.term, [each.gap for each in near]), []
        for premise in near:
            self.context.check_time()
            with suppress(Rejected, ZeroDivisionError):
                for times, rest in gap.less(premise.gap):
                    if premise.is_total and times.atoms:
                        continue
                    cost = node.cost + premise.cost + _STEP + (times.burden / 10 if not premise.is_conjecture else 0)
                    cost += max(0, gap.burden - rest.burden) + rest.burden / 4 if premise.is_conjecture else 0
                    moves.append((rest.burden + cost, cost, premise, times, rest))
        for place, cost, premise, times, rest in sorted(moves, key=lambda move: move[0])[:_MOST_MOVES]:
            is_progress = premise.cost < _CHOSEN and bool(premise.sides) and rest.burden < _PROGRESS * gap.burden
            move = partial(self._moved, node, premise, times, rest, cost, is_progress)
            is_promising = is_progress or (premise.is_conjecture and premise.cost < _UNSIGNED)
            self._later(place, node, move, is_search=not (rest.is_zero or is_promising))

    def _moved(
        self, node: _Node, premise: Premise, times: Gap, rest: Gap, cost: float, is_progress: bool
    ) -> Theorem | None:
        signed = times.signed(self.context) if premise.op != "eq" else None
        if signed is not None and signed.sign < 0:
            return None
        is_offered = bool(premise.sides) or premise.is_conjecture or premise.op == "eq" or rest.is_zero
        if signed is None and not is_offered and not all(map(_is_parameter, times.atoms)):
            return None
        if not all(nonzero_factor(base, self.context) for base in times.divisors if base.op == "add"):
            return None
        if premise.is_conjecture and self._fails(against_zero(premise.op, premise.gap)):
            return None
        factor = times.term if signed is None else signed.term
        op = "le" if premise.op == node.op == "lt" else node.op

        def back(proof: Theorem, context: Context) -> Theorem:
            parts = factor * premise.gap + rest.term
            same = equal(parts, node.term, context)
            if premise.op == "eq":
                signs = []
            elif op != node.op:
                signs = [self.show(factor > 0, context)]
            else:
                signs = list(signed.premises) if signed else [self.show(factor >= 0, context)]
            given = self._proof_of(premise)
            if premise.op == "eq":
                proof = restate(proof, against_zero(op, factor * given.conclusion.args[0] + rest.term))
                return carry(carry(proof, against_zero(op, parts), given), node.goal, same)
            return carry(sign(make(node.op, ZERO, parts), given, proof, *signs), node.goal, same)

        doubt = _UNSIGNED * (signed is None and premise.op != "eq")
        may_overshoot = premise.op != "eq" and bool(rest.atoms) and not is_progress
        if may_overshoot and self._is_likely and self._fails(against_zero(op, rest.term)):
            doubt += _TOO_MUCH
        child = _Node(op, rest.term, rest.burden, cost + doubt, node, back)
        if not doubt:
            return self._visit(child, rest)
        self._later(child.burden + child.cost, child, partial(self._visit, child, rest), not rest.is_zero)
        return None

    def _fails(self, goal: Term) -> bool:
        return not self.calculator.is_aside and self.calculator.outlook(goal, self.context) == "fails"

    @cached_property
    def _is_likely(self) -> bool:
        return not self.calculator.is_aside and self.calculator.outlook(self.goal, self.context) == "holds"

    def _proof_of(self, premise: Premise) -> Theorem:
        key = premise.op, normal(premise.gap)
        if key not in self._proved:
            seconds = (_CONJECTURE if self._queue else 1) * self.context.remaining
            self._proved[key] = self.context.limited(seconds, partial(attempt, premise.prove))
        return restate(required(self._proved[key]), against_zero(premise.op, premise.gap))

    def _with_lemmas(self, node: _Node) -> Theorem | None:
        goal = (
            self.goal
            if self.calculator.depth == 1
            else total(each for each in self.sources if is_number(each.sort)) <= 0
        )
        found = self.context.limited(_SIDE * self.context.remaining, lambda at: list(likely_instances(goal, at)))
        stated = (each for theorem in found or () for each in supplying.stated(theorem, self.show, 0.5))
        node.extra = tuple(supplying.merged(stated))
        self._gaps, self._until = max(self._gaps, 4), self.context.clock.now() + _SIDE * self.context.remaining
        self._take_off(node, [each for each in node.extra if node.op != "eq" or each.op == "eq"])
        return None

    def _by_provers(self, node: _Node) -> Theorem | None:
        """With the premises that speak of nothing else, as a bound on what stands under a root does."""
        if self._left <= 0 or (node.op == "eq" and _is_plain(node.term)):
            return None
        self._left -= 1
        is_root = node.parent is not None and node.parent.parent is None
        goal, parts = self.goal if is_root else node.goal, set(subterms(normal(node.term)))
        chosen = (each for each in self._premises(node) if each.cost < _SPARE and not self.calculator.is_aside)
        near = [each for each in chosen if each.op != "eq" and _is_within(each, parts)][:3]
        narrow = about([goal], self.context)
        prospect = outlook(goal, narrow.assuming(*(against_zero(each.op, each.gap) for each in near)))
        if prospect == "fails" or (prospect == "unknown" and not is_root and "integral" not in operations(goal)):
            return None
        narrow = narrow.knowing(*filter(None, (attempt(self._proof_of, each) for each in near)))
        share = _LEFT if prospect == "holds" else _SIDE
        effort = Effort.STANDARD if self.calculator.is_aside else Effort.FULL
        proof = narrow.prove_within(share * self.context.remaining, goal, effort)
        return proof if is_root or proof is None else self._closed(node, proof)


def _is_plain(term: Term) -> bool:
    """Whether the normal form knows all that there is to know of its operations."""
    return operations(term) <= _PLAIN and all(part.args[1].op == "num" for part in subterms(term) if part.op == "pow")


def _is_within(premise: Premise, parts: set[Term]) -> bool:
    own = [atom for atom in atoms(premise.gap) if not _is_parameter(atom)]
    return bool(own) and parts.issuperset(own) and premise.gap.op != "pow"
