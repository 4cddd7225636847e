"""Quantifiers as a paper writes them: each variable with its range, as in "for all t ∈ {1, …, T} and x > 0"."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from stabproof.report.boxes import Box, Level, fenced, gap, joined, listed, piece, row
from stabproof.report.symbols import SCRIPT, words
from stabproof.terms.build import conjuncts
from stabproof.terms.sorts import BOOL, INT, OMEGA, REAL, Sort
from stabproof.terms.substitution import opened
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import OUTCOME

if TYPE_CHECKING:
    from stabproof.report.latex import Printer

IN = piece(r" \in ", 1.25)
COMMA = row(piece(r",\ ", 0.8), gap("", 0, 1))


class Prefix(NamedTuple):
    variables: list[Term]
    conditions: list[Term]
    body: Term


def prefix(term: Term) -> Prefix:
    """The variables of a run of equal quantifiers and, after `forall`, the premises among them."""
    quantifier, variables, conditions = term.op, list[Term](), list[Term]()
    while term.op == quantifier or (quantifier, term.op) == ("forall", "implies"):
        if term.op == "implies":
            conditions, term = [*conditions, *conjuncts(term.args[0])], term.args[1]
        else:
            variable, term = opened(term.args[0], [*variables, *conditions])
            variables.append(variable)
    return Prefix(variables, conditions, term)


def ranges(
    printer: Printer, variables: Sequence[Term], conditions: Sequence[Term] = ()
) -> tuple[list[Box], list[Term]]:
    """`x, y > 0` and `n ∈ ℤ`, and the conditions that these don't say."""
    left, found = list(conditions), []
    for place, variable in enumerate(variables):
        # A range speaks only of the variables before it.
        usable = [each for each in left if each.free.isdisjoint(variables[place + 1 :])]
        box, used = _range(printer, variable, usable)
        left = [each for each in left if each not in used]
        found.append((variable, box))
    boxes = []
    for (is_random, _), run in groupby(found, lambda pair: (random_sort(pair[0].sort) is not None, pair[1].tex)):
        group, (box, *_) = zip(*run, strict=True)
        names = listed(map(printer.box, group))
        boxes.append(words("outcomes") if group == (OUTCOME,) else row(*[words("random ")] * is_random, names, box))
    return boxes, left


def members(printer: Printer, variables: Sequence[Term]) -> Box:
    """`x, y ∈ ℝ, n ∈ ℤ`."""
    return joined(COMMA, ranges(printer, variables)[0])


def random_sort(sort: Sort) -> Sort | None:
    """The sort of a random symbol's values."""
    return sort.parts[1] if sort.kind == "function" and sort.parts[0] == OMEGA else None


def of_sort(printer: Printer, sort: Sort) -> Box:
    """What follows a variable of this sort."""
    sort = random_sort(sort) or sort
    if sort.kind != "function":
        return row(IN, printer.names.of_sort(sort))
    if sort.parts[1] == BOOL:
        return row(piece(r" \subseteq ", 1.35), printer.names.of_sort(sort.parts[0]))
    return row(piece(r"\colon ", 0.75), printer.names.of_sort(sort))


def _range(printer: Printer, x: Term, conditions: list[Term]) -> tuple[Box, list[Term]]:
    """What follows the variable, and the conditions that it takes in."""
    for each in conditions:
        if (each.op, each.hint) == ("apply", "in") and each.args[1] == x and x not in each.args[0].free:
            return row(IN, printer.box(each.args[0]).at(Level.SUM)), [each]
    kinds, sorts = (("le",), (INT,)) if x.sort == INT else (("le", "lt"), (INT, REAL))
    bounds = [each for each in conditions if each.op in kinds and all(side.sort in sorts for side in each.args)]
    low = next((each for each in bounds if each.args[1] == x and x not in each.args[0].free), None)
    high = next((each for each in bounds if each.args[0] == x and x not in each.args[1].free), None)
    if low is None:
        return of_sort(printer, x.sort), []
    inline = printer.inline
    start = inline.box(low.args[0]).at(Level.SUM)
    if high is not None:
        end = inline.box(high.args[1]).at(Level.SUM)
        if x.sort == INT:
            return row(IN, _whole(fenced(r"\{", listed([start, piece(r"\dots", 1.3), end]), r"\}"))), [low, high]
        return row(IN, _whole(fenced("[("[low.op == "lt"], listed([start, end]), "])"[high.op == "lt"]))), [low, high]
    if x.sort == REAL:
        return row(piece(r" \ge " if low.op == "le" else " > ", 1.35), start), [low]
    least = printer.script(low.args[0])
    if least.width > 3:
        return of_sort(printer, x.sort), []
    return row(IN, piece(rf"\mathbb{{Z}}_{{\ge {least.tex}}}", 1.4 + SCRIPT * least.width)), [low]


def _whole(box: Box) -> Box:
    """A short range is never broken."""
    return piece(box.tex, box.width) if box.width < 12 else box
