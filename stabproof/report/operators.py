"""The terms that bind a variable or choose between values, as LaTeX: sums, integrals, expectations, mixtures."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stabproof.report.boxes import Box, Level, Style, fenced, gap, listed, piece, row
from stabproof.report.symbols import SCRIPT, words
from stabproof.terms.build import ONE, TRUE, ZERO
from stabproof.terms.definedness import defined
from stabproof.terms.sorts import BOOL, INT, OMEGA, REAL
from stabproof.terms.substitution import opened
from stabproof.terms.tree import Term, var
from stabproof.terms.vocabulary import NORMAL, OUTCOME, PR

if TYPE_CHECKING:
    from stabproof.report.latex import Printer


def binder(printer: Printer, term: Term) -> Box | None:
    """None if the term is not of this kind."""
    match term.op:
        case "sum" | "sum_ext" | "integral" | "integral_ext":
            return ranged(printer, term)
        case "integ":
            return whole_integral(printer, term.args[0])
        case "sup" | "inf":
            return _extremum(printer, term)
        case "ite":
            return _choice(printer, term)
        case "lam":
            return _function(printer, term)
        case "call" if term.data[0].label == PR.label:
            return _on_outcomes(printer, piece(r"\Pr", 1.3), term.args[0])
    return None


def ranged(printer: Printer, term: Term) -> Box:
    """A sum or an integral between limits."""
    variable, body = opened(term.args[0], term.args)
    name, low, high = map(printer.script, (variable, *term.args[1:]))
    if variable.sort == INT:
        sign = _large(printer, rf"\sum_{{{name.tex}={low.tex}}}^{{{high.tex}}}", name.width + 1 + low.width, high.width)
        return row(sign, printer.box(body).at(Level.OPERATOR), level=Level.OPERATOR)
    width = 1.2 + SCRIPT * max(low.width, high.width)
    bare = r"\overline{\int}" if term.op == "integral_ext" else r"\int"
    sign = piece(rf"{bare}_{{{low.tex}}}^{{{high.tex}}}", width, size=printer.tall(3))
    return _integral(printer, sign, variable, body)


def whole_integral(printer: Printer, function: Term) -> Box:
    """The integral over a whole sort: an expectation over outcomes, and a sum over the integers."""
    if function.data == OMEGA:
        return _on_outcomes(printer, piece(r"\mathbb{E}", 0.7), function)
    variable, body = opened(function)
    domain = printer.names.of_sort(variable.sort)
    if variable.sort == INT:
        sign = _large(printer, rf"\sum_{{{printer.script(variable).tex} \in {domain.tex}}}", 2.5)
        return row(sign, printer.box(body).at(Level.OPERATOR), level=Level.OPERATOR)
    sign = piece(rf"\int_{{{domain.tex}}}", 1 + SCRIPT * domain.width, size=printer.tall(3))
    return _integral(printer, sign, variable, body)


def _large(printer: Printer, tex: str, *scripts: float) -> Box:
    """A sign whose scripts stand below and above it in a display, and beside it elsewhere."""
    widest = SCRIPT * max(scripts)
    return piece(tex + " ", 0.35 + (1.1 + widest if printer.style else max(1.5, widest)), size=printer.tall(3))


def _integral(printer: Printer, sign: Box, variable: Term, body: Term) -> Box:
    differential = row(piece(r"\,\mathrm{d}", 0.75), printer.box(variable))
    return row(sign, printer.box(body).at(Level.NEGATIVE), differential, level=Level.OPERATOR)


def _on_outcomes(printer: Printer, sign: Box, function: Term) -> Box:
    if OUTCOME not in function.free and function.sort.parts[0] == OMEGA:
        return row(sign, printer.fence("[", printer.box(function(OUTCOME)), "]"))
    # The outcome is shown where an enclosing one is in use too, and where an example has chosen the space.
    variable, body = opened(function, [OUTCOME, var("ω")])
    return row(sign, piece(f"_{{{printer.script(variable).tex}}}", 0.8), printer.fence("[", printer.box(body), "]"))


def _extremum(printer: Printer, term: Term) -> Box:
    variable, body = opened(term.args[0], term.args)
    condition = term.args[1](variable)
    below = row(printer.script(variable), piece(r" \in ", 0.7), printer.names.of_sort(variable.sort))
    if condition != TRUE:
        below = row(below, piece(r" \,:\, ", 0.8), printer.script(condition))
    if SCRIPT * below.width > printer.width - 6:
        members = row(printer.box(body), gap(" : ", 0.85, 0), printer.box(variable), piece(r" \in ", 1.25))
        members = row(members, printer.names.of_sort(variable.sort), piece(", ", 0.45), printer.box(condition))
        return row(piece(f"\\{term.op}", 1.7), fenced(r"\{", members, r"\}"))
    sign = _large(printer, f"\\{term.op}_{{{below.tex}}}", below.width)
    return row(sign, printer.box(body).at(Level.NEGATIVE), level=Level.SUPREMUM)


def _choice(printer: Printer, term: Term) -> Box:
    test, then, otherwise = term.args
    if otherwise == ZERO and then.sort in (INT, REAL) and defined(then) == TRUE:
        indicator = row(piece(r"\mathbf{1}", 0.6), printer.fence("[", printer.box(test), "]"))
        factor = printer.box(then).at(Level.PRODUCT)
        return indicator if then == ONE else row(factor, piece(r"\,", 0.2), indicator, level=Level.PRODUCT)
    inner = printer.inline
    rows: list[tuple[Box, Box]] = []
    while term.op == "ite":
        rows.append((inner.box(term.args[1]), row(words("else if " if rows else "if "), inner.box(term.args[0]))))
        term = term.args[2]
    rows.append((inner.box(term), words("otherwise")))
    width = 2.5 + sum(max(box.width for box in column) for column in zip(*rows, strict=True))
    if width > printer.width or printer.style == Style.SCRIPT:
        parts = (words("if "), printer.box(test), gap(r"\text{ then }", 2.7, 0), printer.box(then))
        return fenced("(", row(*parts, gap(r"\text{ else }", 2.3, 0), printer.box(otherwise)), ")")
    # The braces keep a row that starts with [ from being read as an option of the line end before it.
    body = r" \\ ".join(f"{{{value.tex}}} & {condition.tex}" for value, condition in rows)
    return piece(rf"\begin{{cases}} {body} \end{{cases}}", width, Level.SUPREMUM, printer.tall(3))


def _function(printer: Printer, term: Term) -> Box:
    variable, body = opened(term)
    if variable == OUTCOME:
        return printer.box(body)
    if is_mixture(term):
        return printer.hiding(variable).box(body)
    is_named = body.op == "call" and body.data[0].name.isidentifier() and body.data[0].label != NORMAL.label
    if is_named and body.args == (variable,) and body.sort != BOOL:
        return printer.defined_name(body.data[0].name)
    if body.sort == BOOL:
        member = row(printer.box(variable), piece(r" \in ", 1.25), printer.names.of_sort(variable.sort))
        return fenced(r"\{", row(member, gap(" : ", 0.85, 0), printer.box(body)), r"\}")
    variables = [variable]
    while body.op == "lam" and body.args[0].sort != BOOL and body.data != OMEGA and not is_mixture(body):
        variable, body = opened(body, variables)
        variables.append(variable)
    head = listed(map(printer.box, variables))
    head = fenced("(", head, ")") if variables[1:] else head
    return row(head, gap(r" \mapsto ", 1.6, 3), printer.box(body), level=Level.IMPLICATION)


def is_mixture(function: Term) -> bool:
    variable, body = opened(function)
    return _is_combination(body, variable)


def _is_combination(body: Term, point: Term) -> bool:
    """Whether the body is like `a*P(x) + b*Q(x)`, so that the function of x may be set as the mixture aP + bQ."""
    using = [arg for arg in body.args if point in arg.free]
    match body.op:
        case "apply":
            return using == [point] and body.args[1] == point
        case "provided":
            return _is_combination(body.args[0], point)
        case "add" | "neg":
            return all(_is_combination(arg, point) for arg in body.args)
        case "mul":
            return len(using) == 1 and _is_combination(using[0], point)
        case "div":
            return point not in body.args[1].free and _is_combination(body.args[0], point)
        case "sum":
            return using == [body.args[0]] and _is_combination(opened(body.args[0], [point])[1], point)
    return False
