"""Formulas as LaTeX: relations and their chains, connectives, quantifiers, and facts of analysis."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from stabproof.report import operators, quantifiers
from stabproof.report.boxes import Box, Level, fenced, gap, joined, piece, row
from stabproof.report.symbols import SCRIPT, words
from stabproof.terms.build import MINUS_OO, OO
from stabproof.terms.sorts import BOOL
from stabproof.terms.substitution import opened
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import OUTCOME

if TYPE_CHECKING:
    from stabproof.report.latex import Printer

SIGNS = {"<=": r"\le", "<": "<", ">=": r"\ge", ">": ">", "=": "=", "!=": r"\ne"}
_AND, _OR = gap(r"\text{ and }", 2.4, 0), gap(r"\text{ or }", 1.7, 0)


def as_written(term: Term) -> tuple[Term, str, Term] | None:
    """A relation's left side, sign and right side, in the order in which they were typed."""
    if term.op == "not" and term.args[0].op == "eq" and term.args[0].args[0].sort != BOOL:
        return term.args[0].args[0], "!=", term.args[0].args[1]
    if term.op not in ("eq", "le", "lt") or term.args[0].sort == BOOL:
        return None
    left, right = term.args
    if term.op != "eq" and term.hint == ">":
        return right, ">=" if term.op == "le" else ">", left
    return left, {"eq": "=", "le": "<=", "lt": "<"}[term.op], right


def sign(relation: str) -> Box:
    return gap(f" {SIGNS[relation]} ", 1.35, 0, f"{{}} {SIGNS[relation]} ")


def side(printer: Printer, term: Term) -> Box:
    return printer.box(term).at(Level.SUM)


def formula(printer: Printer, term: Term) -> Box:
    args = term.args
    if (parts := as_written(term)) is not None:
        if parts[1] == "=" and parts[0] == parts[2] and parts[0].op == "call":  # the way to say that it has a value
            return row(side(printer, parts[0]), words(" exists"), level=Level.RELATION)
        return row(side(printer, parts[0]), sign(parts[1]), side(printer, parts[2]), level=Level.RELATION)
    match term.op:
        case "and":
            return conjunction(printer, args)
        case "or":
            return joined(_OR, (printer.box(arg).at(Level.RELATION) for arg in args), Level.DISJUNCTION)
        case "implies" | "eq":
            arrow = gap(r" \;\Rightarrow\; " if term.op == "implies" else r" \;\Leftrightarrow\; ", 2.1, -1)
            return joined(arrow, (printer.box(arg).at(Level.DISJUNCTION) for arg in args), Level.IMPLICATION)
        case "not":
            return row(piece(r"\neg", 0.7), printer.box(args[0]).at(Level.ATOM), level=Level.RELATION)
        case "forall" | "exists":
            variables, conditions, body = quantifiers.prefix(term)
            bound = _bound(printer, variables, conditions, quantifiers.COMMA)
            opening = row(piece(rf"\{term.op}\, ", 0.75), bound, piece(r"\colon ", 0.75))
            return row(opening, gap("", 0, 0), printer.box(body), level=Level.QUANTIFIER)
        case "summable" | "integrable":
            return row(operators.ranged(printer, term), words(" converges"), level=Level.RELATION)
        case "has_integ":
            return row(operators.whole_integral(printer, args[0]), words(" exists"), level=Level.RELATION)
        case "has_derivative":
            return _derivative(printer, term)
        case "limit_left" | "limit_right":
            return _limit(printer, term)
    return words(term.op)


def in_words(printer: Printer, term: Term) -> Box:
    """A formula as a paper states it, with its leading quantifiers behind it: "… for all t ≥ 0".

    That it holds at every outcome goes without saying.
    """
    term = at_each_outcome(term)
    if term.op != "forall":
        return printer.box(term)
    variables, conditions, body = quantifiers.prefix(term)
    bound = _bound(printer.inline, variables, conditions, _AND)
    tail = gap(r"\quad\text{for all }", 4, -4, r"\text{for all }")
    return row(printer.box(body).at(Level.IMPLICATION), tail, bound, level=Level.QUANTIFIER)


def at_each_outcome(term: Term) -> Term:
    is_about_outcomes = term.op == "forall" and term.args[0].data == OUTCOME.sort and OUTCOME not in term.free
    return term.args[0](OUTCOME) if is_about_outcomes else term


def _bound(printer: Printer, variables: list[Term], conditions: list[Term], last: Box) -> Box:
    (*first, final), rest = quantifiers.ranges(printer, variables, conditions)
    boxes = [joined(quantifiers.COMMA, first), last, final] if first else [final]
    if rest:
        link = such_that(printer, rest)
        boxes += [gap(rf"\text{{ {link} }}", 0.7 + 0.5 * len(link), 2), conjunction(printer, rest)]
    return row(*boxes)


def such_that(printer: Printer, conditions: Sequence[Term]) -> str:
    return "such that" if any(each.op == "forall" or printer.phrase(each) for each in conditions) else "with"


def conjunction(printer: Printer, parts: Sequence[Term]) -> Box:
    """Relations that share a side and run the same way are one chain, as in 0 ≤ R ≤ 1/10."""
    chains: list[Box] = []
    previous = None
    for part in parts:
        this = as_written(part)
        if previous and this and previous[2] == this[0] and previous[1][0] == this[1][0] != "!":
            chains[-1] = row(chains[-1], sign(this[1]), side(printer, this[2]), level=Level.RELATION)
        else:
            chains.append(printer.box(part).at(Level.RELATION))
        previous = this
    return chains[0] if len(chains) == 1 else joined(_AND, chains, Level.CONJUNCTION)


def _derivative(printer: Printer, term: Term) -> Box:
    variable, body = opened(term.args[0], term.args)
    name, place = printer.script(variable), printer.script(term.args[1])
    operator = piece(rf"\frac{{\mathrm{{d}}}}{{\mathrm{{d}}{name.tex}}}", 1 + name.width, size=printer.tall(2))
    at = piece(rf"\Big\vert_{{{name.tex}={place.tex}}}", 1.2 + SCRIPT * (name.width + place.width))
    value = printer.box(body)
    value = value if value.level >= Level.POWER else fenced("[", value, "]")
    return row(operator, value, at, sign("="), side(printer, term.args[2]), level=Level.RELATION)


def _limit(printer: Printer, term: Term) -> Box:
    variable, body = opened(term.args[0], term.args)
    name, place = printer.script(variable), printer.script(term.args[1])
    from_left = term.op == "limit_left"
    arrow = r"\to" if term.args[1] == (OO if from_left else MINUS_OO) else r"\uparrow" if from_left else r"\downarrow"
    operator = piece(rf"\lim_{{{name.tex} {arrow} {place.tex}}} ", 2.7 + SCRIPT * (name.width + place.width))
    value = printer.box(body).at(Level.OPERATOR)
    return row(operator, value, sign("="), side(printer, term.args[2]), level=Level.RELATION)
