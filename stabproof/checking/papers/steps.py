"""From what was found of each relation to the results that users see, and the notes that `--explain` prints."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from stabproof.checking.papers.obstacles import where
from stabproof.checking.papers.posing import Posed
from stabproof.checking.papers.premises import Support
from stabproof.checking.results import FALSE_VERDICTS, Outcome, Result, Step
from stabproof.checking.reviews import Premise
from stabproof.documents.model.paper import Display, Relation
from stabproof.documents.notation import text
from stabproof.kernel.verdicts import Verdict
from stabproof.provers.following.obligations import Unmet
from stabproof.terms.printing import relation_parts
from stabproof.terms.tree import Term

HOLDS = (Verdict.PROVED, Verdict.ASSUMED)
REPEATS = "repetition"
_ROLES = {"definition": "a definition", "assumption": "an assumption", "statement": "the statement of a result"}
_WORST_FIRST = (*FALSE_VERDICTS, Verdict.VACUOUS, Verdict.UNKNOWN, Verdict.ASSUMED, Verdict.PROVED, Verdict.SKIPPED)


@dataclass(frozen=True)
class Decision:
    """What the kernel says of a step, given the premises `used`. For a witness, these are what it meets."""

    outcome: Outcome
    used: tuple[Support, ...] = ()
    unmet: tuple[tuple[Support, Unmet], ...] = ()
    granted: tuple[Premise, ...] = ()  # by the generous reading
    needs: Term | None = None
    is_unsupported: bool = False  # it fails at a witness, and only the names that the text gives things could save it

    @property
    def holds(self) -> bool:
        return self.outcome.verdict in HOLDS

    @property
    def rests_on(self) -> tuple[Premise, ...]:
        if not self.holds:
            return ()
        found = [Premise(each.standing, each.text, each.place) for each in self.used if each.standing != "firm"]
        found += [
            Premise("guess", f"{text(each.hypothesis)}, for {lemma.text}", lemma.place) for lemma, each in self.unmet
        ]
        return tuple(dict.fromkeys([*found, *self.granted]))

    @property
    def followed(self) -> bool:
        return self.holds and all(premise.kind != "guess" for premise in self.rests_on)


def bare_step(relation: Relation, verdict: Verdict, reason: str, unread: bool = False) -> Step:
    """For a relation that has no reading."""
    return Step(
        verdict=verdict,
        place=relation.place,
        role=relation.role,
        reason=reason,
        unread=unread,
        inline=relation.inline,
        where=relation.where,
    )


def step_of(posed: Posed, decision: Decision) -> Step:
    relation, goal, outcome, rests_on = posed.relation, posed.goal.term, decision.outcome, decision.rests_on
    if decision.holds:
        axioms = tuple(dict.fromkeys([*outcome.axioms, *_axioms(decision, relation)]))
        said = (each.term for each in decision.used if each.fact)
        repeats = any(term == goal or (term.op == goal.op == "eq" and term.args == goal.args[::-1]) for term in said)
        verdict = Verdict.ASSUMED if axioms else Verdict.PROVED
        outcome = replace(outcome, verdict=verdict, axioms=axioms, method=REPEATS if repeats else outcome.method)
    is_claimed = relation.role == "statement" and relation.asserted
    if relation.role != "step" and outcome.verdict != Verdict.PROVED:
        if not is_claimed or outcome.verdict == Verdict.UNKNOWN:
            reason = f"it is {_ROLES[relation.role]}"
            outcome, rests_on = Outcome(verdict=Verdict.SKIPPED, reason=reason, seconds=outcome.seconds), ()
    parts = relation_parts(goal)
    return Step(
        **replace(outcome, claim=outcome.claim or posed.obligation([], 0).claim([])).as_fields(),
        place=relation.place,
        relation=parts[1] if parts and parts[1] != "!=" else "",
        terms=(parts[0], parts[2]) if parts else None,
        role=relation.role,
        read_as=text(goal),
        conditions=posed.conditions,
        notes=tuple(_notes(posed, decision, outcome.verdict)),
        rests_on=rests_on,
        needs=text(decision.needs) if decision.needs is not None and outcome.verdict == Verdict.UNKNOWN else None,
        inline=relation.inline,
        where=relation.where,
    )


def _axioms(decision: Decision, relation: Relation) -> Iterator[str]:
    """A formula of the paper goes by its line, and anything else by its words."""
    lines = {each.place for each in decision.used if each.fact and each.fact.origin != "implied"}
    for premise in decision.rests_on:
        is_written = premise.place in lines and any(premise.text == each.text for each in decision.used)
        yield where(premise.place, relation.place) if is_written else premise.text


def _notes(posed: Posed, decision: Decision, verdict: Verdict) -> Iterator[str]:
    relation, goal = posed.relation, posed.goal
    yield from (*relation.doubts, *goal.doubts)
    if goal.opaque:
        yield f"opaque: {', '.join(sorted(map(text, goal.opaque)))}"
    if verdict == Verdict.SKIPPED:
        return
    refuted = verdict in FALSE_VERDICTS
    used = {(each.fact, each.term) for each in decision.used}
    for each in decision.used if refuted else posed.supports:
        is_used = (each.fact, each.term) in used and not refuted
        if each.fact and (is_used or refuted or each.standing == "firm" or each.named or not decision.holds):
            origin = where(each.place, relation.place) + (", a directive" if each.fact.origin == "directive" else "")
            verb = "given" if each.standing == "firm" else "leans on" if is_used else each.standing
            yield f"{verb} {_written(id(each.term), each.term)} ({origin})"
    for unread in () if decision.holds else relation.context.unread:
        yield f"not understood, {where(unread.place, relation.place)}: {unread.text}"


@lru_cache(maxsize=2_000)
def _written(identity: int, premise: Term) -> str:
    """Most steps show the same premises. Equal terms may be spelt differently, so it goes by their identity."""
    return text(premise)


def result_of(display: Display, steps: Sequence[Step]) -> Result:
    verdict = min((step.verdict for step in steps), key=_WORST_FIRST.index, default=Verdict.SKIPPED)
    worst = next((step for step in steps if step.verdict == verdict), None)
    return Result(
        verdict=verdict,
        name=display.labels[0] if display.labels else f"line {display.place.line}",
        kind="display" if display.environment else "inline",
        place=display.place,
        statement="; ".join(step.read_as for step in steps if step.read_as),
        point=worst.point if worst is not None and verdict in FALSE_VERDICTS else None,
        uses=tuple(dict.fromkeys(name for step in steps for name in step.uses)),
        axioms=tuple(dict.fromkeys(name for step in steps for name in step.axioms)),
        uses_z3=any(step.uses_z3 for step in steps),
        reason="" if steps else "it holds no equation or inequality",
        seconds=sum(step.seconds for step in steps),
        steps=tuple(steps),
        source=display,
    )
