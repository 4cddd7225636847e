"""What a block declares, abbreviates and supposes, and the values of an example, as a paper would word them."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from itertools import groupby

from stabproof.report.boxes import Box, joined, listed, piece, row
from stabproof.report.latex import Printer
from stabproof.report.operators import is_mixture
from stabproof.report.outline import Passage, Prose, Row, prose, series
from stabproof.report.phrases import marked
from stabproof.report.quantifiers import of_sort, prefix, random_sort
from stabproof.report.setting import Setter
from stabproof.syntax.blocks import Given, Instance, Let
from stabproof.terms import substitution
from stabproof.terms.sorts import BOOL, INT, Sort
from stabproof.terms.substitution import fresh, opened
from stabproof.terms.tree import Term, make, num, var
from stabproof.terms.vocabulary import DISTRIBUTION, OUTCOME


def defining(printer: Printer, head: Term, value: Term) -> Box:
    """`head := value`. A function is given by its value at a point, unless it is a set or a mixture."""
    while value.op == "lam" and value.args[0].sort != BOOL and not is_mixture(value):
        point = OUTCOME if value.data == OUTCOME.sort else opened(value, [head])[0]
        if point.sort.kind == "product":
            x = fresh("x", point.sort.parts[0], [head, value])
            y = fresh("y", point.sort.parts[1], [head, value, x])
            point = make("pair", x, y)
            value = substitution.replace(value(point), {make("first", point): x, make("second", point): y})
        else:
            value = value(point)
        head = head(point)
    sign = piece(r" \;:\Leftrightarrow\; ", 2.4) if value.sort == BOOL else piece(" := ", 1.65)
    return row(printer.box(head), sign, printer.box(value))


def assigned(printer: Printer, name: str, value: Term) -> Box:
    return defining(printer, var(name, value.sort), value)


def put(passage: Passage, setter: Setter, lets: Sequence[Let]) -> None:
    pairs = []
    for let in lets:
        head, value = let.variable, let.value
        for parameter in dict.fromkeys([OUTCOME] * (random_sort(value.sort) is not None) + list(let.parameters)):
            if parameter.sort.kind == "product":  # `defining` gives its two parts names
                break
            head, value = head(parameter), value(parameter)
        pairs.append((head, value))
    boxes = [defining(setter.printer, *pair) for pair in pairs]
    if boxes and all(map(_fits_in_text, boxes)):
        passage.say("Put ", series([setter.span(defining(setter.in_text, *pair)) for pair in pairs]), ".")
    elif boxes:
        passage.say("Put")
        passage.show(packed(setter, boxes))


def packed(setter: Setter, boxes: Sequence[Box]) -> list[Row]:
    """Short definitions share a line."""
    lines = [boxes[0]]
    for box in boxes[1:]:
        both = row(lines[-1], piece(r",\qquad ", 2.3), box)
        lines[-1:] = [both] if both.width < setter.width - 4 else [lines[-1], box]
    return [setter.row(line, end="." if line is lines[-1] else ",") for line in lines]


def _fits_in_text(box: Box) -> bool:
    return box.width < 24 and r"\begin" not in box.tex


def values(passage: Passage, setter: Setter, instance: Instance, rest: Prose = ()) -> None:
    """The spaces, the short values and the words for the `rest` go on the sentence. Long values follow in a display."""
    names, short, long = setter.names, [], []
    for old, new in instance.spaces:
        weights = [setter.inline(num(weight)) for weight in new.weights]
        measure = prose(" (with the weight", "s " if weights[1:] else " ", series(weights), ")") if weights else ()
        space = setter.span(row(names.of_sort(old), piece(" := ", 1.65), names.of_sort(new)))
        if old != OUTCOME.sort:
            short.append(space + measure)
        elif len(weights) != 1:  # with a single outcome, nothing is random
            short.append(prose("outcomes ", setter.span(names.of_sort(new)), measure))
    random = {each.data for each in instance.of.claim.variables if random_sort(each.sort)}
    for name, value in instance.values:
        if name in random and value.op == "lam" and (pair := opened(value))[0] not in pair[1].free:
            value = pair[1]
        if value != var(name, value.sort):  # one that a `let` or a `given` has introduced already
            box = assigned(setter.printer, name, value)
            if _fits_in_text(box):
                short.append(setter.span(assigned(setter.in_text, name, value)))
            else:
                long.append(box)
    short += [rest] * bool(rest)
    if short or long:
        passage.say("with ", series(short) if not long else series([*short, ()], ", and"), "." * (not long))
    else:
        passage.say("for these.")
    if long:
        passage.show(packed(setter, long))


def suppose(
    passage: Passage, setter: Setter, lines: Sequence[Given | Let], labelled: Callable[[Given, bool], str]
) -> None:
    """Say what the lines declare, define and suppose. `labelled` is told whether a line is too long to be repeated."""
    givens = [line for line in lines if isinstance(line, Given)]
    named = [(_law(line, each), each) for line in givens if not line.name for each in line.formulas]
    laws = {law: formula for law, formula in named if law is not None}
    declared = list(dict.fromkeys(variable for line in givens for variable in line.declared))
    if clauses := _declarations(setter, declared, laws):
        passage.say("Let ", series([clauses[0], *(prose("let ", each) for each in clauses[1:])], ", and "), ".")
    put(passage, setter, [line for line in lines if isinstance(line, Let)])
    supposed = [(line, [each for each in line.formulas if each not in laws.values()]) for line in givens]
    supposed = [(line, formulas) for line, formulas in supposed if formulas]
    long = [(line, formulas) for line, formulas in supposed if not all(map(setter.runs_in, formulas))]
    short: list[Prose] = []
    for line, formulas in supposed:
        if (line, formulas) not in long:
            label = labelled(
                line, not all(setter.is_short(each) and not setter.printer.phrase(each) for each in formulas)
            )
            short.append(prose(series(list(map(setter.said, formulas))), "\N{NBSP}" * bool(label), label))
    if supposed:
        passage.say("Suppose that ", _clauses(short, bool(long)), "." if not long else "")
    rows = []
    for line, formulas in long:
        label = labelled(line, True)
        for each in formulas:
            is_last = line is long[-1][0] and each is formulas[-1]
            rows.append(replace(setter.formula(each, "." if is_last else ","), label=label))
    if rows:
        passage.show(rows)


def _clauses(clauses: list[Prose], goes_on: bool) -> Prose:
    """Semicolons keep "for all x, y" apart from the next clause."""
    sign = "; " if any(span.content == " for all " for clause in clauses for span in clause) else ", "
    if goes_on:
        return prose(*(prose(clause, sign) for clause in clauses), "and that" * bool(clauses))
    last = " and " if sign == ", " else "; and "
    return (
        series([prose(*(part for each in clauses[:-1] for part in (sign, each)))[1:], clauses[-1]], last)
        if clauses[1:]
        else clauses[0]
    )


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


def _holds_algebras(sort: Sort) -> bool:
    values = random_sort(sort)
    if values and values.kind == "function" and values.parts[0] == INT:
        values = values.parts[1]
    return values is not None and values.name == "Information"


def _declarations(setter: Setter, variables: list[Term], laws: Container[Term]) -> list[Prose]:
    """What may follow "Let": the plain variables, then the distributions, then the random symbols."""
    plain = [each for each in variables if each not in laws and not random_sort(each.sort)]
    sorts = [each.sort for each in plain]
    clauses = [setter.declared(sorted(plain, key=lambda each: sorts.index(each.sort)))] if plain else []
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
    algebras = [each for each in variables if _holds_algebras(each.sort)]
    for each in algebras:
        is_family = each.sort.parts[1].kind == "function"
        what = " be a sequence of σ-algebras" if is_family else " be a σ-algebra"
        clauses.append(prose(setter.inline(each), marked(what)))
    variables = [each for each in variables if each not in algebras]
    random = [
        setter.span(row(listed(map(setter.in_text.box, run)), of_sort(setter.in_text, sort)))
        for sort, run in groupby((each for each in variables if random_sort(each.sort)), lambda each: each.sort)
    ]
    return [*clauses, prose(series(random), " be random")] if random else clauses
