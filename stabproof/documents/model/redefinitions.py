"""Where a paper gives its brackets and bars, the logarithm or the sign a meaning of its own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import cast

from stabproof.documents.formulas.nodes import PLACEHOLDER, Node, free_symbols, number, walk
from stabproof.documents.model.facts import Convention
from stabproof.documents.model.parsing import Formulas
from stabproof.documents.prose import called
from stabproof.documents.prose.readings import Reading, Said

SIGN = ("sign", "sgn")
_DOTTED = re.compile(r"(\\?\|)(?:\\[,;]|\\cdot|\.)+\1")  # which has no tree


def redefined(said: Said, reading: Reading, formulas: Formulas) -> Iterator[Convention]:
    clause = said.piece.clause
    if bars := _DOTTED.fullmatch("".join(token.text for token in said.piece.maths.tokens if token.text not in " {}")):
        operation = "abs" if bars[1] == "|" else "norm"
        yield from [cast(Convention, f"own {operation}")] * called.renames(said, reading, operation, is_generic=True)
    yield from _functions(said, reading, formulas)
    if bars or len(clause.sides[0]) != 1 or said.piece.maths.problem:
        return
    name = formulas.side(clause.sides[0], said.piece.maths).tree
    if not name or name.op not in ("inner", "norm", "abs") or name.text:
        return
    if not all(arg == PLACEHOLDER or (arg.op == "sym" and not arg.args) for arg in name.args):
        return
    if name.op == "abs" and name.args[0].text[0].isupper():  # the size of a set, or a determinant
        return
    signs = [item.text for item in clause.relations[:1]]
    if signs == [":="] or (signs == ["="] and said.mood in ("let", "define", "where") and not said.is_constraint):
        value = formulas.side(clause.sides[1], said.piece.maths).tree
        is_own = value is not None and _is_of(value, name) and not _is_usual(value, name)
    else:
        is_own = not signs and called.renames(said, reading, name.op, PLACEHOLDER in name.args)
    yield from [cast(Convention, f"own {name.op}")] * is_own


def shown_in(formula: Node) -> set[str]:
    """The conventions of this kind that would bear on a formula."""
    nodes = (node for node in walk(formula) if node.op != "norm" or not node.text)
    return {f"own {'sign' if node.text in SIGN else node.text if node.op == 'fn' else node.op}" for node in nodes}


def _functions(said: Said, reading: Reading, formulas: Formulas) -> Iterator[Convention]:
    """As in "we write log x for max(1, ln x)" and "sign(0) = 1"."""
    sides, maths = said.piece.clause.sides, said.piece.maths
    is_short = len(sides) <= 2 and 1 < len(sides[0]) <= 2 and not maths.problem
    name = formulas.side(sides[0], maths).tree if is_short else None
    if not name:
        return
    signs = [item.text for item in said.piece.clause.relations]
    if name.op == "call" and name.args[0].text in SIGN and name.args[1:] == (number(0),) and signs in (["="], [":="]):
        if formulas.side(sides[1], maths).tree != number(0):
            yield "own sign"
    elif name.op == "fn" and name.text == "log" and name.args[0].op == "sym":
        meant = said.piece if signs == [":="] else called.written_for(said, reading)
        value = formulas.side(meant.clause.sides[-1], meant.maths).tree if meant else None
        if value and value.op == "fn" and value.text in ("max", "min"):
            yield "own log"


def _is_of(value: Node, name: Node) -> bool:
    """ "Let ‖x‖ = r" says what x is like, and not what the bars mean."""
    return PLACEHOLDER in name.args or {arg.text for arg in name.args} <= {each.text for each in free_symbols(value)}


def _is_usual(value: Node, name: Node) -> bool:
    """Whether it has no weight, sign or number that the usual definition lacks."""
    nodes = list(walk(value))
    if name.op == "norm" and any(node.op == "norm" for node in nodes):
        return all(node.text in ("", "2", "op") for node in nodes if node.op == "norm")
    sizes = {node.args[3].text for node in nodes if node.op == "sum"}
    letters = {each.text for each in free_symbols(value)} - sizes - {"T", "tr", "Tr", "lambda_max", "sigma_max"}
    is_plain = letters <= {arg.text for arg in name.args} and all(node.op != "neg" for node in nodes)
    if name.op == "inner":
        return is_plain and all(node.op != "num" or node.text == "1" for node in nodes) and value.op != "div"
    return (
        is_plain
        and (value.text == "sqrt" or value.op in ("pow", "call"))
        and all(node.op != "num" or node.text in "12" for node in nodes)
    )
