"""From what was found of each relation to the results that users see, and the notes that `--explain` prints."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from stabproof.checking.papers.deciding import Finding
from stabproof.checking.papers.obstacles import where
from stabproof.checking.papers.posing import Premise, Problem
from stabproof.checking.results import FALSE_VERDICTS, Result, Step
from stabproof.documents.facts import Display, Relation
from stabproof.documents.formulas.nodes import plain_name, unmarked, walk
from stabproof.kernel.verdicts import Verdict
from stabproof.terms.build import conjuncts
from stabproof.terms.definedness import defined
from stabproof.terms.printing import relation_parts, to_text
from stabproof.terms.tree import Term

_ROLES = {"definition": "a definition", "assumption": "an assumption", "statement": "the statement of a result"}
_WORST_FIRST = (*FALSE_VERDICTS, Verdict.VACUOUS, Verdict.UNKNOWN, Verdict.ASSUMED, Verdict.PROVED, Verdict.SKIPPED)
REPEATS = "repetition"


def unread(relation: Relation, why: str) -> Step:
    reason = f"it could not be read: {why}"
    return Step(verdict=Verdict.SKIPPED, place=relation.place, role=relation.role, unread=True, reason=reason)


def passed_over(relation: Relation) -> Step:
    return Step(verdict=Verdict.SKIPPED, place=relation.place, role=relation.role, reason="a directive skips it")


def step_of(problem: Problem, finding: Finding, earlier: Mapping[Relation, Step]) -> Step:
    relation, goal, outcome = problem.step, problem.generous.goal.term, finding.outcome
    conditions = list(finding.conditions or problem.generous.conditions)
    if outcome.verdict in (Verdict.PROVED, Verdict.ASSUMED):
        rests_on = [*outcome.axioms]
        for premise in finding.used:
            conditions += conjuncts(defined(premise.term)) if premise.fact and premise.fact.step else []
            rests_on += _unproved(premise, problem, earlier)
        axioms = tuple(dict.fromkeys([*rests_on, *finding.granted]))
        said = (premise.term for premise in finding.used if premise.fact and premise.form <= 1)
        repeats = any(term == goal or (term.op == goal.op == "eq" and term.args == goal.args[::-1]) for term in said)
        verdict = Verdict.ASSUMED if axioms else Verdict.PROVED
        outcome = replace(outcome, verdict=verdict, axioms=axioms, method=REPEATS if repeats else outcome.method)
    if relation.role != "step" and outcome.verdict != Verdict.PROVED:
        if not (outcome.verdict == Verdict.ASSUMED and relation.may_lean):
            outcome = type(outcome)(verdict=Verdict.SKIPPED, reason=f"it is {_ROLES[relation.role]}")
    elif outcome.verdict == Verdict.UNKNOWN and not outcome.point:
        outcome = replace(outcome, reason="; ".join([outcome.reason, *relation.doubts]))
    parts = relation_parts(goal)
    return Step(
        **replace(outcome, claim=outcome.claim or problem.generous.claim([])).as_fields(),
        place=relation.place,
        relation=parts[1] if parts and parts[1] != "!=" else "",
        terms=(parts[0], parts[2]) if parts else None,
        role=relation.role,
        read_as=_shown(goal),
        conditions=tuple(dict.fromkeys(conditions)),
        notes=tuple(_notes(problem, finding, outcome.verdict)),
    )


def _shown(term: Term) -> str:
    """A member of a set is printed as its variable, which is how the author wrote it."""
    return re.sub(r"member⟦[^⟧]*⟧\((?:[^()]*, )?([^(),]*)\)", r"\1", unmarked(to_text(term)))


def _unproved(premise: Premise, problem: Problem, earlier: Mapping[Relation, Step]) -> list[str]:
    if premise.firm:
        return []
    if premise.fact is None:
        return [premise.says or _shown(premise.term)]
    # An earlier step is as good as a hypothesis if this very formula was proved, from hypotheses that still hold.
    before = earlier.get(premise.fact.step) if premise.fact.step else None
    if before is not None and before.claim and before.claim.conclusion == premise.term:
        firm = {other.term for other in problem.generous.premises if other.firm}
        firm |= {*conjuncts(defined(premise.term)), *premise.read.axioms}
        if before.verdict == Verdict.PROVED and firm.issuperset(before.claim.hypotheses):
            return []
    links = [earlier[link] for link in premise.fact.steps if link in earlier]
    inherited = [name for link in links if link.verdict == Verdict.ASSUMED for name in link.axioms]
    return [where(premise.fact.place, problem.step.place), *inherited]


def _notes(problem: Problem, finding: Finding, verdict: Verdict) -> Iterator[str]:
    here, reading = problem.step.place, problem.generous
    refuted = verdict in FALSE_VERDICTS
    yield from problem.step.doubts
    if reading.goal.opaque:
        yield f"opaque: {', '.join(dict.fromkeys(map(plain_name, reading.goal.opaque)))}"
    if verdict == Verdict.SKIPPED:
        return
    for premise in finding.used if refuted else reading.premises:
        if premise.fact:
            origin = where(premise.fact.place, here) + (", a directive" if premise.fact.sentence is None else "")
            used = any(other.fact is premise.fact and other.form == premise.form for other in finding.used)
            verb = "given" if premise.firm else "leans on" if used and not refuted else "earlier"
            yield f"{verb} {_shown(premise.term)} ({origin})"
    places = [fact.place for fact in finding.listed]
    if refuted:
        places += [
            place
            for node in walk(problem.node)
            if node.op == "fn"
            for place in problem.paper.census.explained.get(node.text, ())
        ]
    for place in {place[:2]: place for place in sorted(places)}.values():
        start = max(place.column - 40, 0)
        yield f"not used, {where(place, here)}: {'… ' * bool(start)}{place.text[start : start + 130].strip()}"


def result_of(display: Display, steps: Sequence[Step]) -> Result:
    verdict = min((step.verdict for step in steps), key=_WORST_FIRST.index, default=Verdict.SKIPPED)
    worst = next((step for step in steps if step.verdict == verdict), None)
    return Result(
        verdict=verdict,
        name=display.label or f"line {display.place.line}",
        kind="display",
        place=display.place,
        statement="; ".join(step.read_as for step in steps if step.read_as),
        point=worst.point if worst is not None and verdict in FALSE_VERDICTS else None,
        uses=tuple(dict.fromkeys(name for step in steps for name in step.uses)),
        axioms=tuple(dict.fromkeys(name for step in steps for name in step.axioms)),
        reason="" if steps else "it holds no equation or inequality",
        seconds=sum(step.seconds for step in steps),
        steps=tuple(steps),
        source=display,
    )
