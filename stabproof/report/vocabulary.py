"""Matrices, conditioning, sets, norms, information and derivatives, as LaTeX."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from stabproof.report.boxes import Box, Level, piece, row
from stabproof.report.symbols import SCRIPT, operator
from stabproof.terms.build import DIM, ONE, ZERO
from stabproof.terms.sorts import INT, OMEGA
from stabproof.terms.substitution import opened
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import OUTCOME

if TYPE_CHECKING:
    from stabproof.report.latex import Printer

# By operation, or by the name of a built-in definition. `#1` is an argument as it stands, `#A1` the same in brackets
# unless it is an atom, `#P1` unless it is a product, `#S1` unless it is a sum, and `#s1` as a script.
_FORMS: dict[str, tuple[str, Level]] = {
    "transpose": (r"#A1^{\top}", Level.POWER),
    "inverse": (r"#A1^{-1}", Level.POWER),
    "matpow": (r"#A1^{#s2}", Level.POWER),
    "matmul": (r"#P1 #P2", Level.PRODUCT),
    "outer": (r"#P1 #A2^{\top}", Level.PRODUCT),
    "trace": (r"\operatorname{tr}(#1)", Level.ATOM),
    "det": (r"\det(#1)", Level.ATOM),
    "symmetrized": (r"\operatorname{sym}(#1)", Level.ATOM),
    "spectral": (r"#A1(#2)", Level.ATOM),
    "conditional": (r"\mathbb{E}[#1 \mid #2]", Level.ATOM),
    "psd({})": (r"#S1 \succeq 0", Level.RELATION),
    "pd({}, {})": (r"#S1 \succ 0", Level.RELATION),
    "{} <= {}": (r"#S1 \preceq #S2", Level.RELATION),
    "shape({}, {}, {})": (r"#S1 \in \mathbb{R}^{#p2 \times #p3}", Level.RELATION),
    "length({}, {})": (r"#S1 \in \mathbb{R}^{#s2}", Level.RELATION),
    "sqrt({})": (r"#A1^{1/2}", Level.POWER),
    "matrix_power({}, {}, {})": (r"#A1^{#s2}", Level.POWER),
    "operator_norm({})": (r"\lVert#1\rVert_{\mathrm{op}}", Level.ATOM),
    "frobenius_norm({})": (r"\lVert#1\rVert_{F}", Level.ATOM),
    "nuclear_norm({})": (r"\lVert#1\rVert_{*}", Level.ATOM),
    "weighted_norm({}, {})": (r"\lVert#1\rVert_{#s2}", Level.ATOM),
    "norm({}, 1)": (r"\lVert#1\rVert_{1}", Level.ATOM),
    "norm({}, oo)": (r"\lVert#1\rVert_{\infty}", Level.ATOM),
    "norm({}, {})": (r"\lVert#1\rVert_{#s2}", Level.ATOM),
    "dual_norm({}, {})": (r"#A1^{*}(#2)", Level.ATOM),
    "hadamard({}, {})": (r"#P1 \odot #P2", Level.NEGATIVE),
    "projection({}, {})": (r"\Pi_{#s1}(#2)", Level.ATOM),
    "bregman({}, {}, {})": (r"D_{#s1}(#2, #3)", Level.ATOM),
    "grad({}, {})": (r"\nabla #A1(#2)", Level.PRODUCT),
    "hessian({}, {})": (r"\nabla^{2} #A1(#2)", Level.PRODUCT),
    "is_norm({})": (r"#S1\text{ is a norm}", Level.RELATION),
    "finite({})": (r"#S1\text{ is finite}", Level.RELATION),
    "subset({}, {})": (r"#S1 \subseteq #S2", Level.RELATION),
    "simplex({}, {})": (r"#S1 \in \Delta(#2)", Level.RELATION),
    "E[{}]": (r"\mathbb{E}[#1]", Level.ATOM),
    "E[{} | {}]": (r"\mathbb{E}[#1 \mid #2]", Level.ATOM),
    "Var({} | {})": (r"\operatorname{Var}(#1 \mid #2)", Level.ATOM),
    "almost_surely({})": (r"#R1\text{ almost surely}", Level.IMPLICATION),
    "measurable({}, {})": (r"#S1\text{ is }#A2\text{-measurable}", Level.RELATION),
    "filtration({})": (r"#S1\text{ is a filtration}", Level.RELATION),
    "independent({}, {})": (r"#S1 \perp #S2", Level.RELATION),
    "independent({}, {} | {})": (r"#S1 \perp #S2 \mid #S3", Level.RELATION),
    "independent({}, {}, {})": (r"#A1_{#s2}, \dots, #A1_{#s3}\text{ are independent}", Level.RELATION),
    "history({}, {}, {})": (r"\sigma(#A1_{#s2}, \dots, #A1_{#s3})", Level.ATOM),
    "same_law({}, {})": (r"#S1 \overset{d}{=} #S2", Level.RELATION),
    "has_density({}, {})": (r"#S1 \sim #S2", Level.RELATION),
    "mass({})": (r"p(#1)", Level.ATOM),
    "discrete({})": (r"#S1\text{ is discrete}", Level.RELATION),
    "density({})": (r"#S1\text{ is a density}", Level.RELATION),
    "entropy({})": (r"H(#1)", Level.ATOM),
    "entropy({} | {})": (r"H(#1 \mid #2)", Level.ATOM),
    "density_entropy({})": (r"h(#1)", Level.ATOM),
    "mutual_information({}, {})": (r"I(#1; #2)", Level.ATOM),
    "mutual_information({}, {} | {})": (r"I(#1; #2 \mid #3)", Level.ATOM),
    "relative_entropy({}, {})": (r"\operatorname{KL}(#1, #2)", Level.ATOM),
    "total_variation({}, {})": (r"\operatorname{TV}(#1, #2)", Level.ATOM),
    "entropy_over({}, {})": (r"H_{#s2}(#1)", Level.ATOM),
    "kl_over({}, {}, {})": (r"\operatorname{KL}_{#s3}(#1, #2)", Level.ATOM),
    "Gaussian({}, {})": (r"\mathcal{N}(#1, #2)", Level.ATOM),
}
_LEVELS = {"": Level.QUANTIFIER, "A": Level.ATOM, "P": Level.PRODUCT, "S": Level.SUM, "R": Level.RELATION}
_HOLE = re.compile(r"#([APSRsp]?)(\d)")


def special(printer: Printer, term: Term) -> Box | None:
    """None if the term is not of these kinds."""
    name = term.data[0].name if term.op == "call" else term.op
    if term.op == "call" and "{" not in name:
        return None
    if name in _FORMS:
        return _filled(printer, *_FORMS[name], term.args)
    if name.startswith("["):
        return _table(printer, name, term.args)
    if term.op == "call":
        return printer.called(operator(name.partition("(")[0]), term.args)
    if term.op == "identity":
        size = term.args[0]
        plain = r"\mathbf{0}" if size == ZERO else "I" if size == DIM else None
        return piece(plain, 0.6) if plain else _filled(printer, "I_{#s1}", Level.ATOM, term.args)
    if term.op == "eigenvalue":
        which = r"\min" if term.args[1] == term.args[2] else r"\max" if term.args[1] == ONE else "#s2"
        return _filled(printer, rf"\lambda_{{{which}}}(#1)", Level.ATOM, term.args)
    if term.op == "derivative":
        return _derivative(printer, term)
    return _over(printer, term) if term.op == "prod" or (term.op, term.hint) == ("sum", "over") else None


def _filled(printer: Printer, form: str, level: Level, args: tuple[Term, ...]) -> Box:
    boxes, start = [], 0
    for hole in _HOLE.finditer(form):
        boxes.append(_literal(form[start : hole.start()]))
        argument = _as_typed(args[int(hole[2]) - 1])
        if hole[1] in ("s", "p"):  # one cell, since no line may end inside a script
            script = printer.script(argument).at(Level.PRODUCT if hole[1] == "p" else Level.QUANTIFIER)
            boxes.append(piece(script.tex, SCRIPT * script.width))
        else:
            box = printer.box(argument).at(_LEVELS[hole[1]])
            # A base that has a subscript of its own must be one group before it takes another.
            boxes.append(piece(f"{{{box.tex}}}", box.width) if form[hole.end() :].startswith("_") else box)
        start = hole.end()
    return row(*boxes, _literal(form[start:]), level=level)


def _literal(tex: str) -> Box:
    return piece(tex, 0.55 * len(re.sub(r"\\[a-zA-Z]+\{?|[{}^_]", "x", tex).replace("xx", "x")))


def _as_typed(argument: Term) -> Term:
    """A family of random symbols is its name."""
    if argument.op == "lam" and argument.data == INT and argument.args[0].sort.parts[:1] == (OMEGA,):
        index, member = opened(argument)
        value = member(OUTCOME)
        if value.op == "apply" and value.args[1] == index and index not in value.args[0].free:
            return value.args[0]
    return argument


def _table(printer: Printer, name: str, args: tuple[Term, ...]) -> Box:
    count = name.partition("]")[0].count("{}") if name.startswith("[[") else 1
    entries = [printer.inline.box(arg) for arg in args[: name.count("{}")]]
    rows = [entries[start : start + count] for start in range(0, len(entries), count)]
    body = r" \\ ".join(" & ".join(f"{{{entry.tex}}}" for entry in line) for line in rows)
    width = 1.5 + max(sum(entry.width + 1 for entry in line) for line in rows)
    return piece(rf"\begin{{pmatrix}} {body} \end{{pmatrix}}", width, size=printer.tall(3))


def _derivative(printer: Printer, term: Term) -> Box:
    function, point = term.args
    at_itself = point.op == "var" and point not in function.free
    variable, body = (point, function(point)) if at_itself else opened(function, [point])
    name, place = printer.script(variable), printer.script(point)
    sign = piece(rf"\frac{{\mathrm{{d}}}}{{\mathrm{{d}}{name.tex}}}", 1 + name.width, size=printer.tall(2))
    at = piece(rf"\Big\vert_{{{name.tex}={place.tex}}}", 1.2 + SCRIPT * (name.width + place.width))
    return row(sign, printer.fence("[", printer.box(body), "]"), *[at] * (not at_itself), level=Level.OPERATOR)


def _over(printer: Printer, term: Term) -> Box:
    """A product between limits, or a sum or a product over a set."""
    index, body = opened(term.args[0], term.args)
    name, above = printer.script(index), ""
    if term.hint == "over" and body.op == "ite":
        condition, body = body.args[:2]
        if condition.op == "apply" and condition.args[1] == index:
            below = row(name, piece(r" \in ", 0.7), printer.script(condition.args[0]).at(Level.SUM))
        else:
            below = row(name, piece(r" \,:\, ", 0.8), printer.script(condition))
    else:
        below, above = (
            row(name, piece("=", 0.8), printer.script(term.args[1])),
            f"^{{{printer.script(term.args[2]).tex}}}",
        )
    sign = piece(rf"\{term.op}_{{{below.tex}}}{above} ", 1.5 + SCRIPT * below.width, size=printer.tall(3))
    return row(sign, printer.box(body).at(Level.OPERATOR), level=Level.OPERATOR)
