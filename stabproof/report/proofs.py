"""A block's statement and proof, as a paper would word them.

The hypotheses that a step cites are numbered (H1), (H2), …, and the facts that one cites (F1), (F2), …. Every step
that was checked appears, with its reason or its warning.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from stabproof.checking.results import Outcome, Result
from stabproof.kernel.verdicts import Verdict
from stabproof.report import findings
from stabproof.report.boxes import Box, joined, listed, piece, row
from stabproof.report.formulas import as_written
from stabproof.report.outline import Display, Nested, Paragraph, Part, Prose, Row, Span, Words, prose, series
from stabproof.report.phrases import sentence
from stabproof.report.quantifiers import of_sort, prefix, random_sort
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
    """`refer` gives the links to earlier results, definitions and axioms."""

    def __init__(self, result: Result, setter: Setter, refer: Callable[[Iterable[Reference]], list[Prose]]) -> None:
        self.result, self.setter, self.refer = result, setter, refer
        self.block: Block = result.source
        self._outcomes: dict[object, Outcome] = {step.source: step for step in result.steps}
        self._labels: dict[str, str] = {}
        self._counts = {"H": 0, "F": 0}
        self._cited = {each.name for step in self.block.proof.steps() for each in step.by if each.kind == "fact"}

    def _label(self, letter: str, name: str | None) -> str:
        if name is None or name not in self._cited:
            return ""
        self._counts[letter] += 1
        self._labels[name] = f"({letter}{self._counts[letter]})"
        return self._labels[name]

    def setting(self, passage: Passage) -> bool:
        """Say what the block declares, defines and supposes. Whether there was anything to say."""
        setter, givens = self.setter, [line for line in self.block.setting if isinstance(line, Given)]
        named = [(_law(line, each), each) for line in givens if not line.name for each in line.formulas]
        laws = {law: formula for law, formula in named if law is not None}
        declared = list(dict.fromkeys(variable for line in givens for variable in line.declared))
        if clauses := _declarations(setter, declared, laws):
            passage.say("Let ", series([clauses[0], *(prose("let ", each) for each in clauses[1:])], ", and "), ".")
        self._lets(passage, setter, [line for line in self.block.setting if isinstance(line, Let)])
        supposed = [(line, [each for each in line.formulas if each not in laws.values()]) for line in givens]
        supposed = [(line, formulas) for line, formulas in supposed if formulas]
        long = [(line, formulas) for line, formulas in supposed if not all(map(setter.is_short, formulas))]
        short: list[Prose] = []
        for line, formulas in supposed:
            if (line, formulas) not in long:
                short += map(setter.inline, formulas)
                short[-1] = prose(short[-1], "\N{NBSP}" * bool(label := self._label("H", line.name)), label)
        if supposed:
            passage.say("Suppose that ", series(short), "." if not long else ", and that" if short else "")
        rows = []
        for line, formulas in long:
            label = self._label("H", line.name)
            for each in formulas:
                is_last = line is long[-1][0] and each is formulas[-1]
                rows.append(replace(setter.formula(each, "." if is_last else ","), label=label))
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
        facts = [self._labels.get(each.name) or each.name for each in step.by if each.kind == "fact"]
        cited = [*self.refer(each for each in step.by if each.kind != "fact"), *map(prose, dict.fromkeys(facts))]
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
            case Step() if self._goes_without_display(proof.end):
                reason = self.reason(proof.end)
                opening = "The claim follows " if facts else "This holds "
                passage.say(opening, "by " * (not proof.end.by), reason, ".", Span("verdict", Verdict.PROVED))
            case end:
                passage.say("Hence" if facts else "Then" if proof.moves else "We have")
                passage.show(self._rows(end, setter))
        self._labels = outer
        return tuple(passage.parts)

    def _goes_without_display(self, end: Step) -> bool:
        """A last step is the goal, which the reader has seen. It is shown again only to say something about it."""
        outcome = self._outcomes.get(end, self.result)
        return outcome.verdict == Verdict.PROVED and outcome.tightest is None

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
        return [*rows[:-1], replace(rows[-1], label=self._label("F", name))]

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
        inner.say(Span("emphasis", "Proof of the claim."))
        outer, label = dict(self._labels), self._label("F", move.name)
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


def _law(line: Given, formula: Term) -> Term | None:
    """The variable that the formula declares a distribution, or a family of them."""
    indices, conditions, body = prefix(formula) if formula.op == "forall" else ([], [], formula)
    if conditions or body.op != "call" or body.data[0].label != DISTRIBUTION.label:
        return None
    law = body.args[0]
    for index in reversed(indices):
        if law.op != "apply" or law.args[1] != index:
            return None
        law = law.args[0]
    is_whole = body.args[0].sort.parts[1].kind != "function"
    return law if is_whole and law in line.declared else None


def _declarations(setter: Setter, variables: list[Term], laws: Container[Term]) -> list[Prose]:
    """What may follow "Let": the plain variables, then the distributions, then the random symbols."""
    plain = [each for each in variables if each not in laws and not random_sort(each.sort)]
    clauses = [setter.declared(plain)] if plain else []
    for sort, run in groupby((each for each in variables if each in laws), lambda each: each.sort):
        group, spaces = list(run), []
        while sort.kind == "function":
            spaces.append(setter.names.of_sort(sort.parts[0]))
            sort = sort.parts[1]
        what = (
            "famil" + ("ies" if group[1:] else "y") + " of distributions"
            if spaces[1:]
            else "distribution" + "s" * bool(group[1:])
        )
        index = prose(", indexed by ", setter.span(joined(piece(r" \times ", 1.25), spaces[:-1]))) if spaces[1:] else ()
        names = series(list(map(setter.inline, group)))
        clauses.append(prose(names, " be ", "a " * (not group[1:]), what, " on ", setter.span(spaces[-1]), index))
    random = [
        setter.span(row(listed(map(setter.in_text.box, run)), of_sort(setter.in_text, sort)))
        for sort, run in groupby((each for each in variables if random_sort(each.sort)), lambda each: each.sort)
    ]
    return [*clauses, prose(series(random), " be random")] if random else clauses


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
