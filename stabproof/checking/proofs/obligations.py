"""Turn a block into tasks that can be decided in any order, and join their theorems into one of the block's claim.

A task assumes the `given` lines and the facts above it, never another step. Joining replaces each such fact by its
proof. Nothing here is trusted: the kernel compares the joined theorem with the claim.

The author's formulas and the kernel's differ by their definedness conditions. So each goal is followed in both
forms, and where putting in a value leaves a gap between the two, a side condition closes it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import NamedTuple

from stabproof.checking.proofs.narrowing import MANY_FACTS, likely
from stabproof.checking.proofs.transitivity import chained, weakened
from stabproof.errors import Place
from stabproof.kernel.logic import discharge, generalize, modus_ponens, tautology, unfold
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.derived import built_in
from stabproof.provers.tactics import assume, by_induction, cut, exists_by, obtain, parts_of
from stabproof.provers.task import Citation, Task
from stabproof.syntax.blocks import Block, Cases, Chain, Given, Have, Induction, Let, Move, Obtain, Proof, Step, Take
from stabproof.syntax.chains import overall
from stabproof.terms.build import FALSE, all_of, any_of, conjuncts, eq, exists
from stabproof.terms.claims import Claim
from stabproof.terms.definedness import holds
from stabproof.terms.printing import relation_parts, to_text
from stabproof.terms.sorts import SortError
from stabproof.terms.substitution import substitute, unfolded
from stabproof.terms.tree import Term, make
from stabproof.terms.vocabulary import OUTCOME

Theorems = Sequence[Theorem]
Join = Callable[[Theorems], Theorem]
Wrap = Callable[[Theorem, Theorems], Theorem]

_IMPLIED = {"<": ("<", "<="), "<=": ("<=",), "=": ("=", "<=", ">="), ">=": (">=",), ">": (">", ">=")}


class Obligation(NamedTuple):
    """Without a `step` it is a side condition, which `purpose` puts in words. Without a `task` it has failed.

    Far down a long proof, the task holds only the facts that are likely to matter, and `whole` makes one with all.
    """

    task: Task | None
    place: Place
    step: Step | None = None
    purpose: str = ""
    whole: Callable[[], Task] | None = None


class Plan(NamedTuple):
    """`join` takes a theorem for each obligation, in their order."""

    obligations: tuple[Obligation, ...]
    join: Join


def plan(block: Block) -> Plan:
    if not block.has_proof:
        only = Obligation(
            Task(block.claim, doubted=block.kind == "erratum"), block.show_place, next(block.proof.steps())
        )
        return Plan((only,), lambda theorems: theorems[0])
    known = _Known(block.claim.hypotheses)
    for part in block.setting:
        if isinstance(part, Let):
            known = known.with_let(part)
        elif isinstance(part, Given) and part.name:
            known = replace(known, names={**known.names, part.name: known.expanded(all_of(*part.formulas))})
    planner = _Planner()
    whole = planner.proof(block.proof, block.claim.target, known)

    def join(theorems: Theorems) -> Theorem:
        # A step that finds a contradiction in the `given` lines alone makes the block vacuous.
        for contradiction in (theorem for theorem in theorems if theorem.conclusion == FALSE):
            for fact in reversed(planner.facts):
                contradiction = _using(contradiction, fact(theorems))
            if contradiction.hypotheses <= set(block.claim.facts):
                return contradiction
        return whole(theorems)

    return Plan(tuple(planner.obligations), join)


def built_in_axiom(name: str) -> Term | None:
    """What `by subject.name` cites."""
    try:
        return built_in(name).conclusion
    except Rejected:
        return None


class Exact(Claim):
    """A claim whose formulas are the kernel's, with their definedness conditions written out already."""

    @cached_property
    def facts(self) -> tuple[Term, ...]:
        return self.hypotheses

    @cached_property
    def target(self) -> Term:
        return self.conclusion


@dataclass(frozen=True)
class _Known:
    """The author's formulas that a step may use, with the names that `let` gave replaced."""

    hypotheses: tuple[Term, ...]
    names: Mapping[str, Term] = field(default_factory=dict)
    derived: frozenset[Term] = frozenset()
    lets: Mapping[Term, Term] = field(default_factory=dict)

    @cached_property
    def facts(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(part for formula in self.hypotheses for part in conjuncts(holds(formula))))

    def expanded(self, term: Term) -> Term:
        return substitute(term, self.lets) if self.lets else term

    def with_let(self, let: Let) -> _Known:
        return replace(self, lets={**self.lets, let.variable: self.expanded(let.value)})

    def adding(self, formula: Term, name: str | None = None, derived: bool = False) -> _Known:
        names = {**self.names, name: formula} if name else self.names
        new = derived and formula not in self.hypotheses
        hypotheses = tuple(dict.fromkeys([*self.hypotheses, formula]))
        return _Known(hypotheses, names, self.derived | {formula} if new else self.derived, self.lets)

    def at(self, variable: Term, value: Term) -> _Known:
        """At another value of the variable, where what was derived of it is not known."""
        kept = [each for each in self.hypotheses if variable not in each.free or each not in self.derived]
        names = {name: substitute(formula, {variable: value}) for name, formula in self.names.items()}
        return replace(self, hypotheses=tuple(substitute(each, {variable: value}) for each in kept), names=names)


def _using(theorem: Theorem, fact: Theorem) -> Theorem:
    """The theorem, with a proof in place of each part of a fact that it assumed."""
    return cut(theorem, *parts_of(fact))


class _Planner:
    def __init__(self) -> None:
        self.obligations: list[Obligation] = []
        self.facts: list[Join] = []  # the proof of each `have`

    def _ask(self, obligation: Obligation) -> Join:
        number = len(self.obligations)
        self.obligations.append(obligation)
        target = obligation.task.claim.target if obligation.task else FALSE
        # In a case that can't arise, the prover shows `false`.
        return lambda theorems: _restated(theorems[number], target)

    def _step(self, step: Step, known: _Known) -> Join:
        citations = tuple(
            Citation(
                reference.name,
                holds(known.names[reference.name]) if reference.statement is None else reference.statement,
                reference.kind == "fact",
                tuple((name, known.expanded(value)) for name, value in reference.values),
            )
            for reference in step.by
            if reference.kind != "definition"
        )
        goal = known.expanded(step.formula)

        def task(hypotheses: tuple[Term, ...] = known.hypotheses) -> Task:
            return Task(Claim(hypotheses, goal), citations=citations, satisfy=False)

        if len(known.derived) <= MANY_FACTS:
            return self._ask(Obligation(task(), step.place, step))
        cited = {known.names[reference.name] for reference in step.by if reference.kind == "fact"}
        return self._ask(
            Obligation(task(likely(goal, known.hypotheses, known.derived - cited)), step.place, step, whole=task)
        )

    def _side(self, wanted: Term, facts: Iterable[Term], place: Place, purpose: str = "") -> Join:
        """One of the kernel's formulas from others. No task is needed where it only repeats them."""
        known = dict.fromkeys(part for fact in facts for part in conjuncts(fact))
        present = [assume(part) for part in conjuncts(wanted) if part in known]
        missing = all_of(*(part for part in conjuncts(wanted) if part not in known))
        if missing.op == "true":
            return lambda theorems: tautology(wanted, *present)
        task = Task(Exact(tuple(known), missing), refute=False, satisfy=False)
        rest = self._ask(Obligation(task, place, None, purpose or f"the proof needs `{to_text(missing)}` here"))
        return lambda theorems: tautology(wanted, rest(theorems), *present)

    def _then(self, first: Join, shown: Term, wanted: Term, known: _Known, place: Place) -> Join:
        """`wanted`, after `first` has given `shown`."""
        if shown == wanted:
            return first
        rest = self._side(wanted, [*known.facts, shown], place)
        return lambda theorems: _using(rest(theorems), first(theorems))

    def proof(self, proof: Proof, target: Term, known: _Known) -> Join:
        wraps = []
        for move in proof.moves:
            wrap, target, known = self._move(move, target, known)
            wraps.append(wrap)
        goal = known.expanded(proof.goal)
        match proof.end:
            case Step():
                end = self._then(self._step(proof.end, known), holds(goal), target, known, proof.end.place)
            case Chain() if OUTCOME in known.expanded(proof.end.steps[0].formula).free - goal.free:
                end = self._sure_chain(proof.end, target, known)
            case Chain():
                end = self._chain(proof.end, goal, target, known)
            case Cases():
                end = self._cases(proof.end, target, known)
            case Induction():
                end = self._induction(proof.end, goal, target, known)

        def join(theorems: Theorems) -> Theorem:
            theorem = end(theorems)
            for wrap in reversed(wraps):
                theorem = wrap(theorem, theorems)
            return theorem

        return join

    def _move(self, move: Move, target: Term, known: _Known) -> tuple[Wrap, Term, _Known]:
        """How to get from a theorem of the new target to one of the old, the new target, and what is known then."""
        if isinstance(move, Let):
            return (lambda theorem, _: theorem), target, known.with_let(move)
        if isinstance(move, Have):
            formula = known.expanded(move.formula)
            fact = self.proof(move.proof, holds(formula), known)
            self.facts.append(fact)
            return (lambda theorem, rest: _using(theorem, fact(rest))), target, known.adding(formula, move.name, True)
        if isinstance(move, Obtain):
            return self._obtain(move, known), target, known.adding(known.expanded(move.formula), move.name, True)
        if isinstance(move, Take):
            value = known.expanded(move.value)
            return (lambda theorem, _: exists_by(target, value, theorem)), target.args[0](value), known
        term = known.expanded(move.term)
        if move.kind == "fix":
            return (lambda theorem, _: generalize(theorem, term)), target.args[0](term), known
        if move.kind == "assume":
            premise, conclusion = target.args
            said = self._side(holds(term), [*known.facts, premise], move.place)
            return (
                (lambda theorem, rest: discharge(_using(theorem, said(rest)), premise)),
                conclusion,
                known.adding(term),
            )
        *conditions, call = conjuncts(target)
        defined = self._side(all_of(*conditions), known.facts, move.place)
        return (lambda theorem, rest: tautology(target, theorem, unfold(call), defined(rest))), unfolded(call), known

    def _obtain(self, move: Obtain, known: _Known) -> Wrap:
        formulas = [holds(known.expanded(move.formula))]
        for variable in reversed(move.variables):
            formulas.append(exists(variable, formulas[-1]))
        existence = self.proof(move.proof, formulas[-1], known)

        def wrap(theorem: Theorem, theorems: Theorems) -> Theorem:
            for variable, formula in zip(reversed(move.variables), formulas[1:], strict=True):
                theorem = obtain(assume(formula), variable, theorem)
            return cut(theorem, existence(theorems))

        return wrap

    def _chain(self, chain: Chain, goal: Term, target: Term, known: _Known) -> Join:
        links = [self._step(step, known) for step in chain.steps]
        sides = [known.expanded(side) for side in chain.sides]
        relations, relation = list(chain.relations), overall(chain.relations)
        if relation is None:
            return self._ask(Obligation(None, chain.place, None, "the chain's relations point both ways"))
        shown, parts = _relation(sides[0], relation, sides[-1]), relation_parts(goal)
        if parts is not None and parts[1] != "!=":
            left, wanted, right = parts
            backwards = relation == "=" and (sides[0] == right or sides[-1] == left) and sides[0] != left
            if backwards or wanted not in _IMPLIED[relation]:
                left, wanted, right = right, wanted.translate(str.maketrans("<>", "><")), left
            if wanted not in _IMPLIED[relation] or (
                relation[0] in "<>" and (sides[0], sides[-1]) == (right, left) != (left, right)
            ):
                fault = f"the chain gives `{to_text(shown)}`, which does not imply `{to_text(goal)}`"
                return self._ask(Obligation(None, chain.place, None, fault))
            if left != sides[0]:
                links.insert(0, self._end(left, sides[0], "start", chain.place, known))
                sides, relations = [left, *sides], ["=", *relations]
            if right != sides[-1]:
                links.append(self._end(sides[-1], right, "end", chain.steps[-1].place, known))
                sides, relations = [*sides, right], [*relations, "="]
            shown = goal

        def join(theorems: Theorems) -> Theorem:
            proved = [link(theorems) for link in links]
            ends = chained(sides, relations, proved)
            return tautology(holds(shown), weakened(ends, shown), proved[0], proved[-1])

        return self._then(join, holds(shown), target, known, chain.steps[-1].place)

    def _sure_chain(self, chain: Chain, target: Term, known: _Known) -> Join:
        """Under a goal that holds almost surely, so does each step."""
        from stabproof.vocabulary.probability import almost_surely

        steps = [replace(step, formula=almost_surely(step.formula)) for step in chain.steps]
        links = [self._step(step, known) for step in steps]
        shown = [holds(known.expanded(step.formula)) for step in steps]
        ends = self._side(target, [*known.facts, *shown], chain.place, "the chain must give the goal")
        return lambda theorems: reduce(_using, (link(theorems) for link in links), ends(theorems))

    def _end(self, left: Term, right: Term, which: str, place: Place, known: _Known) -> Join:
        side = left if which == "start" else right
        purpose = f"the chain must {which} with `{to_text(side)}`, up to algebra"
        if not _comparable(left, right):
            return self._ask(Obligation(None, place, None, purpose))
        return self._ask(
            Obligation(Task(Claim(known.hypotheses, eq(left, right)), satisfy=False), place, None, purpose)
        )

    def _cases(self, cases: Cases, target: Term, known: _Known) -> Join:
        conditions = [known.expanded(case.condition) for case in cases.cases]
        proofs = [
            self.proof(case.proof, target, known.adding(condition, case.name))
            for case, condition in zip(cases.cases, conditions, strict=True)
        ]
        some = any_of(*map(holds, conditions))
        try:
            covered = tautology(some)
            cover: Join = lambda theorems: covered  # noqa: E731
        except Rejected:
            task = Task(Claim(known.hypotheses, any_of(*conditions)), satisfy=False)
            cover = self._ask(Obligation(task, cases.place, None, "the cases must cover every possibility"))

        def join(theorems: Theorems) -> Theorem:
            each = [discharge(proof(theorems), holds(case)) for proof, case in zip(proofs, conditions, strict=True)]
            return tautology(target, cover(theorems), *each)

        return join

    def _induction(self, induction: Induction, goal: Term, target: Term, known: _Known) -> Join:
        """By induction on `what is assumed of n -> the target`."""
        n, start, place = induction.variable, known.expanded(induction.start), induction.place
        about = all_of(*(fact for fact in known.at(n, n).facts if n in fact.free))
        others = [fact for fact in known.facts if n not in fact.free]
        formula, reached = make("implies", about, target), start <= n

        def at(value: Term, proof: Proof, local: _Known, more: Sequence[Term]) -> Join:
            premise, wanted = substitute(formula, {n: value}).args
            inner = self.proof(proof, wanted, local)
            said = self._side(all_of(*local.facts), [*others, *more, premise], place)
            return lambda theorems: discharge(_using(inner(theorems), said(theorems)), premise)

        following = substitute(about, {n: n + 1})
        base = at(start, induction.base, known.at(n, start), [])
        local = known.at(n, n + 1).adding(reached).adding(goal, induction.name, derived=True)
        step = at(n + 1, induction.step, local, [reached, holds(goal)])
        purpose = f"what is assumed of `{n} + 1` must hold of `{n}` too"
        earlier = self._side(about, [*others, following, reached], place, purpose)
        recalled = self._side(holds(goal), [*others, following, reached, target], place)
        begun = self._side(reached, known.facts, place, f"the induction covers only `{to_text(n >= start)}`")

        def join(theorems: Theorems) -> Theorem:
            hypothesis = _using(recalled(theorems), modus_ponens(assume(formula), earlier(theorems)))
            climbed = discharge(
                _using(tautology(after.args[1], step(theorems), *map(assume, conjuncts(following))), hypothesis),
                following,
            )
            proved = by_induction(n, formula, start, base(theorems), climbed)
            return tautology(target, proved, begun(theorems), *map(assume, conjuncts(about)))

        after = substitute(formula, {n: n + 1})
        return join


def _restated(theorem: Theorem, target: Term) -> Theorem:
    return theorem if theorem.conclusion == target else tautology(target, theorem)


def _relation(left: Term, symbol: str, right: Term) -> Term:
    return {"=": eq, "<": Term.__lt__, "<=": Term.__le__, ">": Term.__gt__, ">=": Term.__ge__}[symbol](left, right)


def _comparable(left: Term, right: Term) -> bool:
    try:
        eq(left, right)
    except SortError:
        return False
    return True
