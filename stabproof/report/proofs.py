"""A block's proof, as a paper would word it.

The hypotheses that a step cites are numbered (H1), (H2), …, and the facts that one cites (F1), (F2), …. Every step
that was checked appears, with its reason or its warning.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from stabproof.checking.results import Outcome, Result
from stabproof.kernel.verdicts import Verdict
from stabproof.provers.methods import Method
from stabproof.report import findings
from stabproof.report.formulas import as_written
from stabproof.report.outline import Display, Nested, Part, Passage, Prose, Row, Span, prose, series
from stabproof.report.phrases import sentence
from stabproof.report.setting import Setter
from stabproof.report.statements import assigned, put
from stabproof.syntax.blocks import (
    Block,
    Cases,
    Chain,
    Given,
    Have,
    Induction,
    Introduce,
    Let,
    Obtain,
    Proof,
    Reference,
    Step,
    Take,
)
from stabproof.terms.build import conjuncts, eq
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import OUTCOME

_OPENINGS = ("We have", "Next,", "Moreover,", "Further,")


def terms_of(block: Block) -> list[Term]:
    """All that is printed of it."""
    terms = [block.show, *block.claim.variables, *_terms_in(block.proof)]
    for line in block.setting:
        terms += [*line.declared, *line.formulas] if isinstance(line, Given) else [line.variable, line.value]
    return terms + [value for _, value in (block.instance.values if block.instance else ())]


def _terms_in(proof: Proof) -> Iterator[Term]:
    for move in proof.moves:
        if isinstance(move, Have | Obtain):
            yield from (move.formula, *_terms_in(move.proof))
        else:
            yield move.term if isinstance(move, Introduce) else move.value
    match proof.end:
        case Cases(cases):
            yield from (term for case in cases for term in (case.condition, *_terms_in(case.proof)))
        case Induction(base=base, step=step):
            yield from (*_terms_in(base), *_terms_in(step))
        case end:
            yield from (step.formula for step in (end.steps if isinstance(end, Chain) else [end]))


class Narrator:
    """`refer` gives the links to earlier results, definitions and axioms."""

    def __init__(self, result: Result, setter: Setter, refer: Callable[[Iterable[Reference]], list[Prose]]) -> None:
        self.result, self.setter, self.refer = result, setter, refer
        self.block: Block = result.source
        self._outcomes: dict[object, Outcome] = {step.source: step for step in result.steps}
        self._labels: dict[str, str] = {}
        self._counts = {"H": 0, "F": 0}
        self._cited = {each.name for step in self.block.proof.steps() for each in step.by if each.kind == "fact"}

    def label(self, letter: str, name: str | None) -> str:
        if name is None or name not in self._cited:
            return ""
        self._counts[letter] += 1
        self._labels[name] = f"({letter}{self._counts[letter]})"
        return self._labels[name]

    def proof(self) -> tuple[Part, ...]:
        proof = self.block.proof
        if self.block.instance and self.result.verdict == Verdict.PROVED:
            # The reader adds a fact for each hypothesis, which would only repeat the result's own statement.
            added = [move for move in proof.moves if move.place == self.block.show_place]
            proof = replace(proof, moves=tuple(move for move in proof.moves if move not in added))
        return self._proof(proof, self.setter, Passage())

    def _cited_in(self, step: Step) -> list[Prose]:
        facts = [self._labels.get(each.name) or each.name for each in step.by if each.kind == "fact"]
        return [*self.refer(each for each in step.by if each.kind != "fact"), *map(prose, dict.fromkeys(facts))]

    def reason(self, step: Step) -> Prose:
        cited = self._cited_in(step)
        return prose("by ", series(cited, ", ")) if cited else prose(findings.kind_of_step(step.formula))

    def _checked(self, line: Row, step: Step, setter: Setter, subject: str = "This bound") -> Row:
        """The row with its verdict. `subject` tells it from the other rows of its display."""
        outcome = self._outcomes.get(step, self.result)
        if outcome.verdict == Verdict.PROVED:
            enclosure = findings.certificate(outcome, setter, subject) or findings.enclosure(outcome, setter, subject)
            return replace(line, reason=self.reason(step), outcome=outcome, findings=enclosure)
        alert = findings.ALERTS[outcome.verdict]
        reason = prose(prose(self.reason(step), " ") if step.by else (), Span("alert", alert))
        about = prose(f"The step on line {step.place.line} is {alert.lower()}.", findings.explained(outcome, setter))
        return replace(line, reason=reason, outcome=outcome, findings=about * (outcome.verdict != Verdict.ASSUMED))

    def _rows(self, end: Step | Chain, setter: Setter) -> list[Row]:
        steps = end.steps if isinstance(end, Chain) else (end,)
        rows = setter.chain(end.sides, end.relations) if isinstance(end, Chain) else setter.statement(end.formula)
        first = len(rows) - len(steps)
        for number, step in enumerate(steps):
            subject = f"Step {number + 1}" if steps[1:] else "This bound"
            rows[first + number] = self._checked(rows[first + number], step, setter, subject)
        return rows

    def _proof(self, proof: Proof, setter: Setter, passage: Passage) -> tuple[Part, ...]:
        outer, facts = dict(self._labels), 0
        for kind, run in groupby(proof.moves, lambda move: "plain" if _is_plain(move) else type(move)):
            moves = list(run)
            put(passage, setter, [move for move in moves if isinstance(move, Let)])
            # An induction says itself what its variable ranges over.
            if not (
                isinstance(proof.end, Induction) and len(moves) == len(proof.moves) and _fixes_only(moves, proof.end)
            ):
                self._introduce(passage, setter, [move for move in moves if isinstance(move, Introduce)])
            if kind == "plain":
                self._plain_facts(passage, setter, [move for move in moves if isinstance(move, Have)], facts)
                facts += 1
                continue
            for move in moves:
                if isinstance(move, Take):
                    passage.say("Take ", setter.span(assigned(setter.in_text, move.name, move.value)), ".")
                elif isinstance(move, Have | Obtain):
                    self._fact(passage, setter, move, facts)
                    facts += 1
        match proof.end:
            case Cases():
                self._cases(passage, setter, proof.end)
            case Induction():
                self._induction(passage, setter, proof.end)
            case Step() if self._goes_without_display(proof.end):
                is_whole = proof.end is self.block.proof.end
                passage.say(self._closing(proof.end, is_whole, bool(facts)), Span("verdict", Verdict.PROVED))
            case end:
                passage.say("Hence" if facts else "Then" if proof.moves else "We have")
                passage.show(self._rows(end, setter))
        self._labels = outer
        return tuple(passage.parts)

    def _closing(self, end: Step, is_whole: bool, after_facts: bool) -> Prose:
        subject = "This" if not after_facts else "The result" if is_whole else "The claim"
        if end.by:
            return prose(subject, " follows from ", series(self._cited_in(end)), ".")
        if is_whole and self.block.instance:
            return prose("Each hypothesis is ", "then " * after_facts, "checked at these values.")
        return prose(subject, " follows." if after_facts else f" holds by {findings.kind_of_step(end.formula)}.")

    def _goes_without_display(self, end: Step) -> bool:
        """A last step is the goal, which the reader has seen. It is shown again only to say something about it."""
        outcome = self._outcomes.get(end, self.result)
        return outcome.verdict == Verdict.PROVED and outcome.tightest is None and outcome.method != Method.SQUARES

    def _introduce(self, passage: Passage, setter: Setter, moves: Sequence[Introduce]) -> None:
        fixed = [move.term for move in moves if move.kind == "fix"]
        premises = [part for move in moves if move.kind == "assume" for part in conjuncts(move.term)]
        if rest := [each for each in fixed if each != OUTCOME]:
            passage.say("Fix ", "an outcome, and " * (OUTCOME in fixed), setter.declared(rest, premises), ".")
        elif fixed or premises:
            opening = "Fix an outcome" + " with " * bool(premises) if fixed else "Assume that "
            passage.say(opening, series(list(map(setter.inline, premises))), ".")

    def _opening(self, passage: Passage, move: Have | Obtain, facts: int) -> None:
        comment = move.comment if isinstance(move, Have) else ""
        if comment:
            passage.say(sentence(comment)[1:])
        if isinstance(move, Have) and move.assumed:
            passage.say("By assumption,")
        else:
            passage.say(_OPENINGS[0] if comment or not facts else _OPENINGS[1 + (facts - 1) % 3])

    def _labelled(self, rows: list[Row], name: str | None) -> list[Row]:
        return [*rows[:-1], replace(rows[-1], label=self.label("F", name))]

    def _plain_facts(self, passage: Passage, setter: Setter, moves: Sequence[Have], facts: int) -> None:
        """Facts that take one step each share a display, up to the next comment."""
        starts = [
            place
            for place, move in enumerate(moves)
            if not place or move.comment or move.assumed != moves[place - 1].assumed
        ]
        for number, (start, stop) in enumerate(zip(starts, [*starts[1:], len(moves)], strict=True)):
            rows: list[Row] = []
            for move in moves[start:stop]:
                line = setter.formula(move.formula, end="." if move is moves[stop - 1] else ",")
                subject = f"Line {len(rows) + 1}" if stop > start + 1 else "This bound"
                rows += self._labelled([self._checked(line, next(move.proof.steps()), setter, subject)], move.name)
            self._opening(passage, moves[start], facts + number)
            passage.show(rows)

    def _fact(self, passage: Passage, setter: Setter, move: Have | Obtain, facts: int) -> None:
        end = move.proof.end
        if isinstance(move, Have) and not move.proof.moves and isinstance(end, Chain) and _spans(end, move.formula):
            self._opening(passage, move, facts)
            passage.show(self._labelled(self._rows(end, setter), move.name))
            return
        if isinstance(move, Obtain):
            passage.say("We may choose ", setter.declared(move.variables), " such that")
        else:
            passage.say(sentence(move.comment)[1:], " " * bool(move.comment), "We claim that")
        # The label comes into scope only after the fact's own proof.
        place, inner = len(passage.parts), Passage()
        inner.say(Span("emphasis", "Proof of the claim." if isinstance(move, Have) else "Proof of existence."))
        outer, label = dict(self._labels), self.label("F", move.name)
        self._labels = outer
        passage.parts.append(Nested(self._proof(move.proof, setter.nested(), inner)))
        rows = setter.statement(move.formula)
        passage.parts.insert(place, Display((*rows[:-1], replace(rows[-1], label=label))))
        self._labels[move.name or ""] = label

    def _cases(self, passage: Passage, setter: Setter, cases: Cases) -> None:
        passage.say("We distinguish cases.")
        for number, case in enumerate(cases.cases, 1):
            inner = Passage()
            inner.say(
                Span("emphasis", f"Case {number}:"),
                " ",
                "otherwise" if case.otherwise else setter.inline(case.condition),
                ".",
            )
            self._labels[case.name or ""] = f"case {number}"
            passage.parts.append(Nested(self._proof(case.proof, setter.nested(), inner)))

    def _induction(self, passage: Passage, setter: Setter, induction: Induction) -> None:
        variable, start = induction.variable, induction.start
        passage.say("We use induction on ", setter.inline(variable), ".")
        base, step = Passage(), Passage()
        base.say(Span("emphasis", "Base:"), " ", setter.inline(eq(variable, start)), ".")
        passage.parts.append(Nested(self._proof(induction.base, setter.nested(), base)))
        step.say(Span("emphasis", "Step:"), " suppose that the claim holds for some ", setter.inline(variable >= start))
        step.say("(IH), and consider ", setter.inline(variable + 1), ".")
        self._labels[induction.name] = "(IH)"
        passage.parts.append(Nested(self._proof(induction.step, setter.nested(), step)))


def _fixes_only(moves: Sequence[object], induction: Induction) -> bool:
    return all(
        isinstance(move, Introduce) and not move.written and (move.kind == "assume" or move.term == induction.variable)
        for move in moves
    )


def _is_plain(move: object) -> bool:
    """A fact that is one step."""
    if not isinstance(move, Have) or not isinstance(move.proof.end, Step):
        return False
    return all(isinstance(each, Introduce) and not each.written for each in move.proof.moves)


def _spans(chain: Chain, formula: Term) -> bool:
    """Whether the chain runs from one side of the formula to the other, so that it shows the formula too."""
    relation = as_written(formula)
    return relation is not None and (relation[0], relation[2]) == (chain.sides[0], chain.sides[-1])
