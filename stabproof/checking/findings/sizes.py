"""The size that a letter usually has: a step size or a tolerance is below 1, and a count or a capital above it.

A step that lacks a power of a symbol still holds on one side of 1. That excuses it only if the side is the usual one.
"""

from __future__ import annotations

from stabproof.checking.findings.sites import value_of
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, stem_of
from stabproof.documents.model.paper import Relation

_SMALL = frozenset("eta epsilon varepsilon delta gamma alpha".split())
_LARGE = frozenset("d m n N T K L M G H B D R kappa".split())


def letter_of(factor: Node) -> Node | None:
    """The symbol or the distance of which it is a power or a root."""
    while factor.op == "pow" or (factor.op, factor.text) == ("fn", "sqrt"):
        factor = factor.args[0]
    return factor if factor.op == "sym" or (factor.op == "norm" and factor.args[0].op == "add") else None


def usual_size(relation: Relation, letter: Node) -> int:
    """-1 if it is below 1, 1 if above, and 0 if there is no telling."""
    if letter.op == "norm":
        return -1  # two points may be as near as they like
    stem = stem_of(letter.text)
    size = (stem in _LARGE) - (stem in _SMALL)
    return 0 if _said(relation, letter) & {"=", "<" if size > 0 else ">"} else size


def may_be_one(relation: Relation, letter: Node) -> bool:
    return letter.op == "sym" and "=" in _said(relation, letter, only_one=True)


def _said(relation: Relation, letter: Node, only_one: bool = False) -> set[str]:
    """The ways in which the paper anywhere compares it with a number other than 0."""
    symbol = relation.context.symbols.get(family_of(letter))
    found = set()
    for tree in (use.tree for use in symbol.uses) if symbol else ():
        for place in (0, 1) if tree.op == "rel" and letter in tree.args else ():
            other = tree.args[1 - place]
            value = value_of(other)
            if (
                tree.args[place] == letter
                and value != 0
                and not any(free_symbols(other))
                and (value == 1 or not only_one)
            ):
                equal = "==" if value is None or value == 1 else ">>" if value > 1 else "<<"
                found.add({"<": "<>", ">": "><"}.get(tree.text[0], equal)[place])
    return found
