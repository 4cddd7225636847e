"""How the whole document uses each symbol: as a function or a factor, as a matrix, as a random variable.

Every formula is parsed once for this census, with each letter before a bracket taken as a call.
`f(x)` and `f(x, y)` then count for a function, since nobody writes a product so, and `2f` counts for a value.
"""

from __future__ import annotations

from collections.abc import Iterable

from stabproof.documents.facts import families, head_of
from stabproof.documents.formulas.nodes import BINDERS, Node, family_of, free_symbols, stem_of, walk

_ARITHMETIC = frozenset("add neg mul div pow fn rel transpose inner sum prod integral".split())
_FUNCTION_LETTERS = frozenset("f g h F ell phi varphi psi Phi Psi".split())
_OF_MATRICES = frozenset("tr trace det diag rank lambda_max lambda_min".split())
CONSTANTS = ("e", "pi", "Gamma")


class Usage:
    def __init__(self) -> None:
        self.functions: set[str] = set()
        self.values: set[str] = set()
        self.random: set[str] = set()
        self.matrices: set[str] = set()
        self.iterates: set[str] = set()  # symbols that have a superscript 0, and so may be indexed from above
        self.numbered: set[str] = set()  # those that have a superscript 1, which nobody writes as a power
        self.variables: set[str] = set()  # those of `CONSTANTS` that the document indexes, defines or binds
        self.complex: set[str] = set()
        self.operators: set[str] = set()  # spoken of as matrices, operators, sets or elements of a group are
        self.names: set[str] = set()
        self.has_matrices = self.has_other_norms = self.has_other_logarithms = self.has_independence = False
        self.has_bracket_functions = False  # `[x]` or `{x}` may be a part of a number

    def count(self, side: Node) -> None:
        self.functions |= called_in([side])
        self.values |= values_in([side])
        for node in walk(side):
            if node.op == "sym":
                self.names.add(node.text)
                self.iterates.update([node.text[:-2]] * node.text.endswith("^0"))
                self.variables.update([node.text] * (node.text in CONSTANTS and bool(node.args)))
                self.functions.update([family_of(node)[5:]] * node.text.startswith("grad_"))
            elif node.op == "pow" and node.args[0].op == "sym" and node.args[1] == Node("num", (), "1"):
                self.numbered.add(node.args[0].text)
            elif node.op in BINDERS and node.args[0].text in CONSTANTS:
                self.variables.add(node.args[0].text)
            elif node.op == "norm":
                self.has_other_norms |= node.text not in ("", "2")
                self._multipliers(node.args[0])
                self.has_matrices |= node.args[0].op == "mul" and sum(map(is_capital, node.args[0].args)) > 1
            elif node.op == "opaque":
                self.has_matrices |= node.text.startswith(r"\matrix")
            elif node.op == "mul":
                for before, middle in zip(node.args, node.args[1:-1], strict=False):
                    if is_transposed(before) and is_capital(middle):
                        self.matrices.add(shape_key(middle))
                        self.has_matrices = True
            elif node.op == "call":
                self.has_matrices |= node.args[0].text.lower() in _OF_MATRICES
            elif node.op == "expect":
                inside = {family_of(s) for s in free_symbols(node.args[0]) if s.args or s.text not in "eijkt"}
                self.random |= inside if len(inside) == 1 else set()

    def _multipliers(self, node: Node) -> None:
        for term in node.args if node.op == "add" else (node,):
            term = term.args[0] if term.op == "neg" else term
            factor = term.args[0] if term.op == "call" else term.args[-2] if term.op == "mul" else term
            if factor is not term and is_capital(factor) and stem_of(factor.text) not in "BCFGKLRT":
                self.matrices.add(shape_key(factor))

    def is_call(self, head: Node, argument: Node, values: set[str], called: set[str]) -> bool | None:
        """Whether `head(argument)` is a call. `values` and `called` are the uses in the same formula."""
        family = family_of(head)
        if argument is head:  # asked of a letter such as Θ, which may be an order of growth
            return None if family not in self.values else False
        if argument.op in ("sym", "num", "opaque") or head.text.startswith(("grad_", "hessian_")):
            return True
        if family in called:
            return True if family not in values else None
        looks_like_one = stem_of(head.text) in _FUNCTION_LETTERS
        if family in values:
            return None if looks_like_one and family in self.functions else False
        if family in self.functions and family not in self.values:
            return True
        if family in self.functions:
            return False if shape_key(head) in self.matrices and self.has_matrices else looks_like_one or None
        return False if family in self.values and not looks_like_one else None


def called_in(sides: Iterable[Node]) -> set[str]:
    return {
        family_of(node.args[0])
        for node in walk(*sides)
        if node.op == "call" and (len(node.args) > 2 or node.args[1].op in ("sym", "num"))
    }


def values_in(sides: Iterable[Node]) -> set[str]:
    operands = (arg for node in walk(*sides) if node.op in _ARITHMETIC or node.op == "norm" for arg in node.args)
    return {family_of(operand) for operand in operands if operand.op == "sym"}


def defined_constants(sides: Iterable[Node]) -> frozenset[str]:
    return families(*map(head_of, sides), indices=False) & set(CONSTANTS)


def is_transposed(node: Node) -> bool:
    return node.op == "transpose" or (node.op == "pow" and node.args[1] == Node("sym", (), "T"))


def is_capital(node: Node) -> bool:
    return node.op == "sym" and node.text[0].isupper()


def shape_key(node: Node) -> str:
    """Symbols with one key have one shape. `X_S` may be a block of columns where `X_j` is one column."""
    if node.op == "call":
        return shape_key(node.args[0]) + "()"
    if node.op != "sym":
        return node.text
    if not node.text[0].isupper() or not node.args:
        return family_of(node)
    return node.text + "".join(
        "_S" if (is_capital(index) and index.text != "T") or index.op == "neg" else "_i" for index in node.args
    )
