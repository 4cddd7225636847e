"""A block's statement and proof, as a paper would word them.

Hypotheses that are long or named are numbered (H1), (H2), …, and the facts inside a proof (F1), (F2), …. Every step
that was checked appears as one row, with its reason or its warning.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from stabproof.checking.results import Outcome, Result
from stabproof.kernel.verdicts import Verdict
from stabproof.report import findings
from stabproof.report.boxes import Box, piece, row
from stabproof.report.formulas import as_written
from stabproof.report.outline import Display, Nested, Paragraph, Part, Prose, Row, Span, Words, prose, series
from stabproof.report.setting import Setter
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
from stabproof.terms.sorts import BOOL
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import DISTRIBUTION, OUTCOME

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


def defining(setter: Setter, head: Box, value: Term) -> Box:
    """`head := value`, where the head has been given its parameters."""
    sign = piece(r" \;:\Leftrightarrow\; ", 2.4) if value.sort == BOOL else piece(" := ", 1.65)
    return row(head, sign, setter.printer.box(value))


class Passage:
    """Parts in the making. Sentences run on in one paragraph until a display comes between them."""

    def __init__(self) -> None:
        self.parts: list[Part] = []

    def say(self, *words: Words, fresh: bool = False) -> None:
        if not fresh and self.parts and isinstance(last := self.parts[-1], Paragraph):
            self.parts[-1] = replace(last, words=prose(last.words, " ", *words))
        else:
            self.parts.append(Paragraph(prose(*words), fresh))

    def show(self, rows: Sequence[Row]) -> None:
        self.parts.append(Display(tuple(rows)))


class Narrator:
    """`refer` gives the link to an earlier result or definition, by its name."""

    def __init__(self, result: Result, refer: Callable[[Reference], Prose]) -> None:
        self.result, self.refer = result, refer
        self.block: Block = result.source
        self.setter = Setter(terms_of(self.block))
        self._outcomes: dict[object, Outcome] = {step.source: step for step in result.steps}
        self._labels: dict[str, str] = {}
        self._counts = {"H": 0, "F": 0}
        self._cited = {each.name for step in self.block.proof.steps() for each in step.by if each.kind == "fact"}

    def _label(self, letter: str, name: str | None) -> Prose:
        self._counts[letter] += 1
        label = f"({letter}{self._counts[letter]})"
        self._labels[name or ""] = label
        return prose(label)

    def setting(self, passage: Passage) -> bool:
        """Say what the block declares, defines and supposes. Whether there was anything to say."""
        givens = [line for line in self.block.setting if isinstance(line, Given)]
        supposed = [(line, formula) for line in givens for formula in line.formulas]
        laws = [formula.args[0] for line, formula in supposed if _declares_law(line, formula) and not line.name]
        declared = list(dict.fromkeys(variable for line in givens for variable in line.declared))
        phrases = []
        for (is_law, sort), run in groupby(declared, lambda variable: (variable in laws, variable.sort)):
            group = list(run)
            if is_law:
                what = " be distributions on " if group[1:] else " be a distribution on "
                space = self.setter.span(self.setter.names.of_sort(sort.parts[0]))
                phrases.append(prose(series([self.setter.inline(each) for each in group]), what, space))
            else:
                phrases.append(self.setter.declared(group))
        if phrases:
            passage.say("Let ", series(phrases, ", and let " if laws else " and "), ".")
        self._lets(passage, self.setter, [line for line in self.block.setting if isinstance(line, Let)])
        supposed = [(line, each) for line, each in supposed if line.name or not _declares_law(line, each)]
        short = [each for line, each in supposed if line.name not in self._cited and self.setter.is_short(each)]
        long = [(line, each) for line, each in supposed if not any(each is other for other in short)]
        if supposed:
            ending = "." if not long else ", and that" if short else ""
            passage.say("Suppose that ", series([self.setter.inline(each) for each in short]), ending)
        rows = []
        for place, (line, formula) in enumerate(long, 1):
            label = self._label("H", line.name) if formula is line.formulas[-1] else ()
            rows.append(self.setter.formula(formula, label, "." if place == len(long) else ","))
        if rows:
            passage.show(rows)
        return bool(passage.parts)

    def _lets(self, passage: Passage, setter: Setter, lets: Sequence[Let]) -> None:
        boxes = []
        for let in lets:
            head, value = let.variable, let.value
            is_random = value.sort.kind == "function" and value.sort.parts[0] == OUTCOME.sort
            for parameter in dict.fromkeys([OUTCOME] * is_random + list(let.parameters)):
                head, value = head(parameter), value(parameter)
            boxes.append(defining(setter, setter.printer.box(head), value))
        if boxes and max(box.width for box in boxes) < 12 and not any(box.size > 1 for box in boxes):
            passage.say("Put ", series([setter.span(box) for box in boxes]), ".")
        elif boxes:
            passage.say("Put")
            passage.show([setter.row(box, end="." if box is boxes[-1] else ",") for box in boxes])

    def proof(self) -> tuple[Part, ...]:
        return self._proof(self.block.proof, self.setter, Passage())

    def reason(self, step: Step) -> Prose:
        cited = [
            prose(self._labels.get(each.name, each.name)) if each.kind == "fact" else self.refer(each)
            for each in step.by
        ]
        return prose("by ", series(cited, ", ")) if cited else prose(findings.kind_of_step(step.formula))

    def _checked(self, line: Row, step: Step, setter: Setter, subject: str = "This bound") -> Row:
        """The row with its verdict. `subject` tells it from the other rows of its display."""
        outcome = self._outcomes.get(step, self.result)
        if outcome.verdict == Verdict.PROVED:
            enclosure = findings.enclosure(outcome, setter, subject)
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
            self._lets(passage, setter, [move for move in moves if isinstance(move, Let)])
            self._introduce(passage, setter, [move for move in moves if isinstance(move, Introduce)])
            if kind == "plain":
                self._plain_facts(passage, setter, [move for move in moves if isinstance(move, Have)], facts)
                facts += 1
                continue
            for move in moves:
                if isinstance(move, Take):
                    value = row(setter.names[move.name].box, piece(" := ", 1.65), setter.in_text.box(move.value))
                    passage.say("Take ", setter.span(value), ".")
                elif isinstance(move, Have | Obtain):
                    self._fact(passage, setter, move, facts)
                    facts += 1
        match proof.end:
            case Cases():
                self._cases(passage, setter, proof.end)
            case Induction():
                self._induction(passage, setter, proof.end)
            case end:
                passage.say("Hence" if facts else "Then" if proof.moves else "We have")
                passage.show(self._rows(end, setter))
        self._labels = outer
        return tuple(passage.parts)

    def _introduce(self, passage: Passage, setter: Setter, moves: Sequence[Introduce]) -> None:
        fixed = [move.term for move in moves if move.kind == "fix"]
        premises = [setter.inline(part) for move in moves if move.kind == "assume" for part in _premises(move.term)]
        if fixed:
            things = [prose("an outcome")] * (OUTCOME in fixed)
            things += [setter.declared(rest)] if (rest := [each for each in fixed if each != OUTCOME]) else []
            passage.say("Fix ", series(things), " with " if premises else "", series(premises), ".")
        elif premises:
            passage.say("Assume that ", series(premises), ".")

    def _opening(self, passage: Passage, move: Have | Obtain, facts: int) -> None:
        comment = move.comment if isinstance(move, Have) else ""
        if comment:
            passage.say(findings.sentence(comment)[1:])
        if isinstance(move, Have) and move.assumed:
            passage.say("By assumption,")
        else:
            passage.say(_OPENINGS[0] if comment or not facts else _OPENINGS[1 + (facts - 1) % 3])

    def _labelled(self, rows: list[Row], name: str | None) -> list[Row]:
        if name not in self._cited:
            return rows
        label = self._label("F", name)
        return [*rows[:-1], replace(rows[-1], reason=prose(rows[-1].reason, "\N{EN SPACE}", label))]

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
            passage.say(findings.sentence(move.comment)[1:], " " * bool(move.comment), "We claim that")
        # The label comes into scope only after the fact's own proof.
        place, inner = len(passage.parts), Passage()
        inner.say(Span("emphasis", "Proof of the claim."))
        label = self._label("F", None) if move.name in self._cited else ()
        passage.parts.append(Nested(self._proof(move.proof, setter.nested(), inner)))
        rows = setter.statement(move.formula)
        passage.parts.insert(place, Display((*rows[:-1], replace(rows[-1], reason=label))))
        self._labels[move.name or ""] = label[0].content if label else ""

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


def _declares_law(line: Given, formula: Term) -> bool:
    return formula.op == "call" and formula.data[0].label == DISTRIBUTION.label and formula.args[0] in line.declared


def _premises(formula: Term) -> list[Term]:
    return [formula] if formula.hint == "chain" else conjuncts(formula)


def _is_plain(move: object) -> bool:
    """A fact that is one step."""
    if not isinstance(move, Have) or not isinstance(move.proof.end, Step):
        return False
    return all(isinstance(each, Introduce) and not each.written for each in move.proof.moves)


def _spans(chain: Chain, formula: Term) -> bool:
    """Whether the chain runs from one side of the formula to the other, so that it shows the formula too."""
    relation = as_written(formula)
    return relation is not None and (relation[0], relation[2]) == (chain.sides[0], chain.sides[-1])
