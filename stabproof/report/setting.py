"""Setting the terms of one statement as spans of a sentence, or as the rows of a display."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from stabproof.report.boxes import Box, break_lines, piece, row
from stabproof.report.formulas import as_written, at_each_outcome, in_words, side, sign, such_that
from stabproof.report.latex import TIMES, Printer
from stabproof.report.outline import WIDTH, Prose, Row, Span, prose, series
from stabproof.report.quantifiers import prefix, ranges
from stabproof.report.symbols import Names
from stabproof.terms.tree import Term

_INLINE = 16.0  # the widest formula that stays inside a sentence
_RUN_IN = 27.0  # the same for a fact of a proof, which has a sentence to itself
_LABEL = 2.5  # kept free for a row's label; a longer reason drops to the next line by itself


class Setter:
    """`width` is what the nesting of a proof leaves of the line."""

    def __init__(self, names: Names, width: float = WIDTH) -> None:
        self.names = names
        self.width = width
        self.printer = Printer(self.names, width - 2 * _LABEL)
        self.in_text = self.printer.inline

    def nested(self) -> Setter:
        return Setter(self.names, width=max(self.width - 1, WIDTH / 2))

    def span(self, box: Box) -> Prose:
        """In pieces if it is long, as TeX would not break it inside a root or a fraction."""
        lines = break_lines(box, min(self.width, WIDTH) / 2)
        return prose(*[part for line in lines for part in (" ", Span("math", line.replace(TIMES, r"{} \cdot ")))][1:])

    def inline(self, term: Term) -> Prose:
        term = at_each_outcome(term)
        if self.is_clauses(term):
            return series(list(map(self.inline, term.args)), ", and ")
        if term.op == "implies" and all(map(as_written, term.args)):
            return prose(self.inline(term.args[1]), " if ", self.inline(term.args[0]))
        parts = self.in_text.phrase(term) or [self.in_text.box(term)]
        return prose(*(part if isinstance(part, str) else self.span(part) for part in parts))

    def is_clauses(self, term: Term) -> bool:
        """Whether it is a conjunction of properties that are put in words."""
        return term.op == "and" and all(map(self.printer.phrase, term.args))

    def declared(self, variables: Sequence[Term], conditions: Sequence[Term] = ()) -> Prose:
        boxes, rest = ranges(self.in_text, variables, conditions)
        link = f" {such_that(self.in_text, rest)} " * bool(rest)
        return prose(series(list(map(self.span, boxes))), link, series(list(map(self.inline, rest))))

    def is_short(self, term: Term) -> bool:
        """Whether it reads well inside a sentence."""
        term = at_each_outcome(term)
        boxes = [part for part in self.printer.phrase(term) if isinstance(part, Box)] or [self.printer.box(term)]
        return term.op not in ("forall", "exists") and all(
            box.width < _INLINE and not any(tall in box.tex for tall in (r"\sum", r"\int", r"\begin")) for box in boxes
        )

    def runs_in(self, term: Term) -> bool:
        """Whether a fact or a conclusion can do without a display."""
        box, whole = in_words(self.in_text, term), at_each_outcome(term)
        if self.printer.phrase(prefix(whole).body if whole.op == "forall" else whole) or self.is_clauses(whole):
            return True
        return (
            box.width < _RUN_IN + max(self.width - WIDTH, 0)
            and r"\begin" not in box.tex
            and box.tex.count(r"\int") + box.tex.count(r"\sum") < 3
        )

    def said(self, term: Term) -> Prose:
        """A formula in a sentence, with its leading quantifiers behind it."""
        term = at_each_outcome(term)
        if term.op != "forall":
            return self.inline(term)
        variables, conditions, body = prefix(term)
        return prose(self.inline(body), " for all ", self.declared(variables, conditions))

    def formula(self, term: Term, end: str = "") -> Row:
        return self.row(in_words(self.printer, term), end)

    def row(self, box: Box, end: str = "") -> Row:
        return Row("", tuple(break_lines(row(box, piece(end, 0.3)), self.width - _LABEL)))

    def statement(self, term: Term, end: str = ".") -> list[Row]:
        """A formula on one line or, if it is a relation too long for that, broken at its sign."""
        parts = as_written(term := at_each_outcome(term))
        is_long = self.printer.box(term).width >= self.width - _LABEL
        if is_long and term.op == "and" and term.hint != "chain":
            return [self.formula(each, end if each is term.args[-1] else r",\quad\text{and}") for each in term.args]
        if parts is None or not is_long:
            return [self.formula(term, end=end)]
        return self.chain([parts[0], parts[2]], [parts[1]], end)

    def chain(self, sides: Sequence[Term], relations: Sequence[str], end: str = ".") -> list[Row]:
        """A row for each relation. If the first side is long, a row of its own comes before them."""
        first = side(self.printer, sides[0])
        steps = [row(sign(each), side(self.printer, term)) for each, term in zip(relations, sides[1:], strict=True)]
        steps[-1] = row(steps[-1], piece(end, 0.3))
        room = self.width - _LABEL
        if first.width < 4 or first.width + max(step.width for step in steps) < room - (5 if steps[1:] else 0):
            rows = [Row("", tuple(break_lines(step, room - first.width))) for step in steps]
            return [replace(rows[0], left=first.tex), *rows[1:]]
        rows = [Row("", tuple(break_lines(step, room - 1)), indented=True) for step in steps]
        return [Row("", tuple(break_lines(first, room))), *rows]
