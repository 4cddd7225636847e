"""A block's proof, as a paper would word it.

Hypotheses are numbered (H1), (H2), …, and facts (F1), (F2), …. Every step that was checked appears, with its reason
or its warning. A line whose reason is too long to stand beside it is marked (a), (b), …, and the reason follows below.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from stabproof.checking.results import Outcome, Result
from stabproof.kernel.verdicts import Verdict
from stabproof.report import findings
from stabproof.report.formulas import as_written, at_each_outcome
from stabproof.report.outline import Nested, Paragraph, Part, Passage, Prose, Row, Span, prose, series
from stabproof.report.phrases import sentence
from stabproof.report.quantifiers import prefix
from stabproof.report.reasons import Reason, Reasoner, Scope, Sources
from stabproof.report.setting import Setter
from stabproof.report.statements import assigned, put
from stabproof.report.symbols import width_of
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
    Step,
    Take,
)
from stabproof.terms.build import conjuncts, eq
from stabproof.terms.sorts import INT
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import OUTCOME

_OPENINGS = ("We have", "Next,", "Moreover,", "Further,")
_SHORT_PROOF = 2  # lines; a fact with such a proof needs no paragraph for it
_BESIDE = 13.0  # a reason this wide, in ems, stands beside its line however long that is


def terms_of(block: Block) -> list[Term]:
    """All that is printed of it."""
    terms = [block.show, *block.claim.variables, *_terms_in(block.proof)]
    for line in block.setting:
        terms += [*line.declared, *line.formulas] if isinstance(line, Given) else [line.variable, line.value]
    return terms + [value for _, value in (block.instance.values if block.instance else ())]


def indexed_in(block: Block) -> set[str]:
    """The abbreviations, such as a step size `eta(t)`, that are only ever taken at integers."""
    lets = {line.variable for line in (*block.setting, *_lets_in(block.proof)) if isinstance(line, Let)}
    arguments: dict[Term, list[Term]] = {}
    seen, pending = set(), terms_of(block)
    while pending:
        if (term := pending.pop()).key not in seen:
            seen.add(term.key)
            pending += term.args
            if term.op == "apply" and term.args[0] in lets:
                arguments.setdefault(term.args[0], []).append(term.args[1])
    whole = {name: each for name, each in arguments.items() if all(argument.sort == INT for argument in each)}
    return {name.data for name, each in whole.items() if any(argument.op != "num" for argument in each)}


def _lets_in(proof: Proof) -> Iterator[Let]:
    return (move for move in proof.moves if isinstance(move, Let))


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
    """With `in_full`, each bound in one variable gets a display, under which the page puts its plot."""

    def __init__(self, result: Result, setter: Setter, sources: Sources, in_full: bool) -> None:
        self.result, self.setter, self.sources, self.in_full = result, setter, sources, in_full
        self.block: Block = result.source
        self.scope = Scope()
        for let in (line for line in self.block.setting if isinstance(line, Let)):
            self.scope = self.scope.with_let(let)
        self._outcomes: dict[object, Outcome] = {step.source: step for step in result.steps}
        self._counts = {"H": 0, "F": 0, "mark": 0}
        self._cited = {each.name for step in self.block.proof.steps() for each in step.by if each.kind == "fact"}

    def hypothesis(self, line: Given, is_long: bool) -> str:
        """Its label, if it needs one."""
        label = self._next("H") if is_long or line.name in self._cited else ""
        self.knows(line, label)
        return label

    def knows(self, line: Given, label: str) -> None:
        for formulas in [line.formulas] if label else [[each] for each in line.formulas]:
            words = prose(label) or self._itself(formulas[0])
            self.scope = self.scope.with_fact(formulas, line.name, words, bool(label))

    def _itself(self, formula: Term) -> Prose:
        """What may follow "by", for a fact that has no label."""
        return prose("the fact that " * (formula.op == "call"), self.setter.inline(formula))

    def _next(self, letter: str) -> str:
        self._counts[letter] += 1
        return f"({letter}{self._counts[letter]})"

    def _mark(self) -> str:
        rounds, letter = divmod(self._counts["mark"], 26)
        self._counts["mark"] += 1
        return f"({chr(ord('a') + letter)}{rounds or ''})"

    def proof(self) -> tuple[Part, ...]:
        proof = self.block.proof
        if self.block.instance and self.result.verdict == Verdict.PROVED:
            # The reader adds a fact for each hypothesis, which would only repeat the result's own statement.
            added = [move for move in proof.moves if move.place == self.block.show_place]
            proof = replace(proof, moves=tuple(move for move in proof.moves if move not in added))
        return self._proof(proof, self.setter, Passage())

    def reason(self, step: Step, setter: Setter, latest: str = "") -> Reason:
        outcome = self._outcome(step)
        reason = Reasoner(setter, self.scope, self.sources).reason(step, outcome, latest)
        return (
            reason if step.by else reason._replace(details=prose(reason.details, findings.enclosure(outcome, setter)))
        )

    def _outcome(self, step: Step) -> Outcome:
        return self._outcomes.get(step, self.result)

    def because(self, step: Step, setter: Setter, latest: str = "") -> Prose:
        """What ends a sentence that states the step. `latest` labels the fact that the author put just before it."""
        grounds, details = self.reason(step, setter, latest)
        by = prose(" by ", grounds or findings.kind_of_step(step.formula))
        return prose(", as follows" if details and not grounds else by, ".", details, Span("verdict", Verdict.PROVED))

    def _checked(self, line: Row, step: Step, setter: Setter, others: Sequence[Row] = ()) -> Row:
        """The row with its verdict. If another row of its display has the same reason, they share a mark."""
        outcome = self._outcome(step)
        if outcome.verdict == Verdict.PROVED:
            grounds, details = self.reason(step, setter)
            widest = max(width_of(each.left + text) for each in (line, *others) for text in each.lines)
            if _width(grounds) <= max(_BESIDE, setter.width - widest) and not details:
                reason = prose("by ", grounds) if grounds else prose(findings.kind_of_step(step.formula))
                return replace(line, reason=reason, outcome=outcome)
            note = prose(prose(" By ", grounds, ".") if grounds else (), details)
            if same := next((each for each in others if each.findings[1:] == note), None):
                return replace(line, reason=same.reason, outcome=outcome)
            mark = self._mark()
            return replace(line, reason=prose(mark), outcome=outcome, findings=prose(mark, note))
        alert, cited = findings.ALERTS[outcome.verdict], Reasoner(setter, self.scope, self.sources).cited(step)
        reason, about = prose(Span("alert", alert)), prose("It cites ", series(cited), ".") * bool(cited)
        if outcome.verdict != Verdict.ASSUMED:
            about = prose(
                f"This step is {alert.lower()}.", findings.explained(outcome, setter), " " * bool(cited), about
            )
        mark = self._mark() if about else ""
        note = prose(mark, " ", about) if about else ()
        return replace(line, reason=prose(reason, " " * bool(mark), mark), outcome=outcome, findings=note)

    def _rows(self, end: Step | Chain, setter: Setter) -> list[Row]:
        steps = end.steps if isinstance(end, Chain) else (end,)
        rows = setter.chain(end.sides, end.relations) if isinstance(end, Chain) else setter.statement(end.formula)
        for place, step in enumerate(steps, len(rows) - len(steps)):
            rows[place] = self._checked(rows[place], step, setter, [*rows[:place], *rows[place + 1 :]])
        return rows

    def _proof(self, proof: Proof, setter: Setter, passage: Passage) -> tuple[Part, ...]:
        outer, facts, label = self.scope, 0, ""
        for _, run in groupby(proof.moves, type):
            moves = list(run)
            put(passage, setter, [move for move in moves if isinstance(move, Let)])
            # An induction says itself what its variable ranges over.
            if not (
                isinstance(proof.end, Induction) and len(moves) == len(proof.moves) and _fixes_only(moves, proof.end)
            ):
                self._introduce(passage, setter, [move for move in moves if isinstance(move, Introduce)])
            for move in moves:
                if isinstance(move, Let):
                    self.scope = self.scope.with_let(move)
                elif isinstance(move, Take):
                    passage.say("Take ", setter.span(assigned(setter.in_text, move.name, move.value)), ".")
                elif isinstance(move, Have | Obtain):
                    label = self._next("F")
                    self._fact(passage, setter, move, label, facts)
                    self.scope = self.scope.with_fact([move.formula], move.name, prose(label))
                    facts += 1
        self._end(passage, setter, proof, label)
        self.scope = outer
        return tuple(passage.parts)

    def _end(self, passage: Passage, setter: Setter, proof: Proof, latest: str) -> None:
        is_whole, after_facts, end = proof.end is self.block.proof.end, bool(latest), proof.end
        if isinstance(end, Chain) and len(end.steps) == 1 and _spans(end, proof.goal) and self._is_plain(end.steps[0]):
            end = end.steps[0]  # it would only repeat the statement
        match end:
            case Cases():
                self._cases(passage, setter, end)
            case Induction():
                self._induction(passage, setter, end, proof)
            case Step() if self._is_plain(end):
                if is_whole and self.block.instance and not end.by:
                    passage.say("The rest is checked at these values.", Span("verdict", Verdict.PROVED))
                else:
                    subject = "This" if not after_facts else "The result" if is_whole else "The claim"
                    why = self.because(end, setter, latest)
                    passage.say(subject, " holds" if why[0].content.startswith(",") else " follows", why)
            case _:
                passage.say("Hence" if after_facts else "Then" if proof.moves else "We have")
                passage.show(self._rows(end, setter))

    def _is_plain(self, step: Step) -> bool:
        """Only a display has room for a warning, or on the page for a plot."""
        outcome = self._outcome(step)
        return outcome.verdict == Verdict.PROVED and not (self.in_full and outcome.tightest)

    def _introduce(self, passage: Passage, setter: Setter, moves: Sequence[Introduce]) -> None:
        fixed = [move.term for move in moves if move.kind == "fix"]
        premises = [part for move in moves if move.kind == "assume" for part in conjuncts(move.term)]
        if rest := [each for each in fixed if each != OUTCOME]:
            passage.say("Fix ", "an outcome, and " * (OUTCOME in fixed), setter.declared(rest, premises), ".")
        elif fixed or premises:
            opening = "Fix an outcome" + " with " * bool(premises) if fixed else "Assume that "
            passage.say(opening, series(list(map(setter.inline, premises))), ".")
        for premise in premises:
            self.scope = self.scope.with_fact([premise], None, self._itself(premise), is_label=False)

    def _fact(self, passage: Passage, setter: Setter, move: Have | Obtain, label: str, facts: int) -> None:
        end, comment = move.proof.end, move.comment if isinstance(move, Have) else ""
        if comment:
            passage.say("[", sentence(comment)[1:], "]")
        opening = _OPENINGS[0] if comment or not facts else _OPENINGS[1 + (facts - 1) % 3]
        is_direct = isinstance(move, Have) and all(isinstance(m, Introduce) and not m.written for m in move.proof.moves)
        if is_direct and isinstance(end, Step) and self._is_plain(end) and setter.runs_in(move.formula):
            is_assumed = isinstance(move, Have) and move.assumed
            why = prose(" by assumption.") if is_assumed else self.because(end, setter)
            is_clause = any(span.kind == "text" for span in setter.inline(_body(move.formula)) if span.content != " ")
            is_clause = is_clause or any(map(setter.printer.phrase, conjuncts(_body(move.formula))))
            opening = "Note that" if is_clause and opening == _OPENINGS[0] else opening
            passage.say(opening, " ", setter.said(move.formula), "\N{NBSP}", label, why)
        elif is_direct and isinstance(end, Step):
            passage.say(opening)
            passage.show([replace(self._checked(setter.formula(move.formula, "."), end, setter), label=label)])
        elif is_direct and isinstance(end, Chain) and _spans(end, move.proof.goal):
            variables, conditions, _ = (
                prefix(whole) if (whole := at_each_outcome(move.formula)).op == "forall" else ([], [], whole)
            )
            if variables or not move.proof.moves or whole == move.proof.goal:
                passage.say(
                    opening, prose(" for all ", setter.declared(variables, conditions), ",") if variables else ()
                )
                rows = self._rows(end, setter)
                passage.show([*rows[:-1], replace(rows[-1], label=label)])
            else:
                self._claim(passage, setter, move, label)
        else:
            self._claim(passage, setter, move, label)

    def _claim(self, passage: Passage, setter: Setter, move: Have | Obtain, label: str) -> None:
        """A fact, and under it its own proof."""
        is_choice = isinstance(move, Obtain)
        passage.say(
            prose("We may choose ", setter.declared(move.variables), " such that")
            if isinstance(move, Obtain)
            else "We claim that"
        )
        if setter.runs_in(move.formula):
            passage.say(setter.said(move.formula), "\N{NBSP}", label, ".")
        else:
            rows = setter.statement(move.formula)
            passage.show([*rows[:-1], replace(rows[-1], label=label)])
        inner = Passage()
        inner.say(Span("emphasis", "Existence." if is_choice else f"Proof of {label}."))
        match self._proof(move.proof, setter.nested(), inner):
            case (Paragraph(words),) if _width(words) < _SHORT_PROOF * setter.width:
                passage.say("(", words, ")")
            case parts:
                passage.parts.append(Nested(parts))

    def _cases(self, passage: Passage, setter: Setter, cases: Cases) -> None:
        outer = self.scope
        for number, case in enumerate(cases.cases, 1):
            inner, condition = Passage(), setter.inline(case.condition)
            inner.say(Span("emphasis", f"Case {number}:"), " ", "otherwise" if case.otherwise else condition, ".")
            self.scope = outer.with_fact([case.condition], case.name, prose("the case's condition"), is_label=False)
            if not passage.parts:
                passage.say("We distinguish cases.")
            passage.parts.append(Nested(self._proof(case.proof, setter.nested(), inner)))

    def _induction(self, passage: Passage, setter: Setter, induction: Induction, proof: Proof) -> None:
        variable, start, goal = induction.variable, induction.start, proof.goal
        assumed = [move.term for move in proof.moves if isinstance(move, Introduce) and move.kind == "assume"]
        limits = [
            part
            for term in assumed
            for part in conjuncts(term)
            if variable in part.free and part != (variable >= start)
        ]
        further = [setter.inline(substitute(part, {variable: variable + 1})) for part in limits]
        passage.say("We use induction on ", setter.inline(variable), ".")
        base, step = Passage(), Passage()
        base.say(Span("emphasis", "Base:"), " ", setter.inline(eq(variable, start)), ".")
        passage.parts.append(Nested(self._proof(induction.base, setter.nested(), base)))
        step.say(Span("emphasis", "Step:"), " suppose that the claim holds for some ", setter.inline(variable >= start))
        step.say("(IH), and consider ", setter.inline(variable + 1), ", with " * bool(further), series(further), ".")
        self.scope = self.scope.with_fact([goal], induction.name, prose("(IH)"))
        passage.parts.append(Nested(self._proof(induction.step, setter.nested(), step)))


def _body(formula: Term) -> Term:
    whole = at_each_outcome(formula)
    return prefix(whole).body if whole.op == "forall" else whole


def _width(words: Prose) -> float:
    widths = {"link": 5.0, "number": 2.0}
    return sum(width_of(text) if kind == "math" else widths.get(kind, 0.45 * len(text)) for kind, text in words)


def _fixes_only(moves: Sequence[object], induction: Induction) -> bool:
    return all(
        isinstance(move, Introduce) and not move.written and (move.kind == "assume" or move.term == induction.variable)
        for move in moves
    )


def _spans(chain: Chain, formula: Term) -> bool:
    """Whether the chain runs from one side of the formula to the other, so that it shows the formula too."""
    relation = as_written(formula)
    return relation is not None and (relation[0], relation[2]) == (chain.sides[0], chain.sides[-1])
