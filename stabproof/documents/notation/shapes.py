"""Whether a tree is a number, a vector, a matrix, a set, an event or a distribution, given what its symbols are."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, MutableMapping
from enum import IntEnum

from stabproof.documents.formulas.nodes import SUBSCRIPTED, Node, family_of, stem_of, symbol
from stabproof.documents.notation.words import is_capital, is_isotropic, is_mean, meaning_of, product_law


class Shape(IntEnum):
    UNKNOWN = 0
    NUMBER = 1
    VECTOR = 2
    ROW = 3
    MATRIX = 4
    SET = 5
    EVENT = 6
    DISTRIBUTION = 7
    ALGEBRA = 8  # a σ-algebra


UNKNOWN, NUMBER, VECTOR, ROW, MATRIX, SET, EVENT, DISTRIBUTION, ALGEBRA = Shape
ARRAYS = (VECTOR, ROW, MATRIX)
Form = tuple[str, str]  # a family, and how it is indexed and applied
Table = MutableMapping[Hashable, Shape]
TRUTHS = frozenset("rel and or not exists forall in is".split())
MATRIX_NORMS = frozenset(("F", "F_rm", "Fr", "Frob", "fro", "op", "o p", "nuc"))
ENTRYWISE = ("psi", "sigma", "relu", "ReLU")  # these are applied to numbers and to vectors alike
_PARTIAL = re.compile(r"\w+_\[(~\w+ )?([ijklm□](, [ijklm])?\]|~)|grad_\[~")  # such a ∇ may be of any shape
_WHOLE = re.compile(r"grad_(\[[A-Z]\w*\])?[^[]")
LETTER_T = symbol("T")
LEAVES = ("sym", "call", "opaque", "order", "form")
TRANSPOSED = {VECTOR: ROW, ROW: VECTOR}
BODY = {"div": 0, "expect": 0, "given": 0, "argmin": 0, "drawn": 1, "sum": 1, "prod": 1, "integral": 1, "limit": 1}


def form_of(node: Node) -> Form:
    """Symbols of one form have one shape. `X_S` may be a block of columns where `X_j` is one column."""
    if node.op == "call":
        family, indices = form_of(node.args[0])
        is_an_image = len(node.args) == 2 and (node.args[1].op == "set" or _is_a_power_of_a_set(node.args[1]))
        return family, indices + ("(S)" if is_an_image else "()")
    if node.op != "sym":
        return node.text, node.op
    return family_of(node), "".join("S" if _names_a_set(index) else "i" for index in node.args)


def _is_a_power_of_a_set(node: Node) -> bool:
    return node.op == "pow" and node.args[0].op == node.args[1].op == "sym" and _names_a_set(node.args[0])


def _is_a_bare_capital(node: Node) -> bool:
    return node.op == "sym" and not node.args and is_capital(node)


def _names_a_set(index: Node) -> bool:
    is_named = index.op == "sym" and not index.args and (stem_of(index.text) in "ASIJ" or "_cal" in index.text)
    return is_named or index.op in ("set", "pow", "form")


class Shapes:
    """The shapes in some formulas whose symbols are the same. `key` gives a form's place in the table."""

    def __init__(self, table: Table, key: Callable[[Form], Hashable], has_matrices: bool) -> None:
        self.table, self.key, self.has_matrices = table, key, has_matrices
        self.asked: set[Hashable] = set()
        self._worked_out: dict[Node, Shape] = {}

    def forget(self) -> None:
        """The table has grown."""
        self._worked_out.clear()

    def of(self, node: Node) -> Shape:
        if (shape := self._worked_out.get(node)) is None:
            shape = self._worked_out[node] = self._of(node)
        return shape

    def _of(self, node: Node) -> Shape:
        op, args = node.op, node.args
        if op in LEAVES:
            return self._of_leaf(node)
        if op in ("add", "neg", "cases"):
            return max(map(self.of, args[1::2] if op == "cases" else args))
        if op == "mul":
            return of_product([self.of(arg) for arg in args])
        if op in ("transpose", "pow"):
            base = self.of(args[0])
            return TRANSPOSED.get(base, base) if self.transposes(node) else base
        if op in BODY or (op == "over" and node.text not in ("cup", "cap")):
            return self.of(args[BODY.get(op, 1)])
        if op == "derivative":
            return self.of(args[0]) if node.text != "∇" else MATRIX if len(args) > 2 else self.of(args[1])
        if op == "applied":  # an operator, and what it acts on
            return of_product([self.of(arg) for arg in args[1:]])
        if op == "entry":
            return VECTOR if len(args) == 2 and self.of(args[0]) == MATRIX else NUMBER
        if op == "matrix":
            return VECTOR if node.text == "1" and MATRIX not in map(self.of, args) else MATRIX
        if op in ("set", "builder", "over"):
            return EVENT if op != "builder" and EVENT in map(self.of, args) else SET
        return EVENT if op in TRUTHS else UNKNOWN if node == Node("num", (), "0") else NUMBER

    def _of_leaf(self, node: Node) -> Shape:
        meaning, name = meaning_of(node), (node.args[0] if node.op == "call" else node).text
        if meaning == "diag":
            return VECTOR if self.of(node.args[1]) == MATRIX else MATRIX
        if meaning == "cov":
            return {VECTOR: MATRIX}.get(self.of(node.args[1]), self.of(node.args[1]))
        if meaning in ("projection", "sign"):
            return self.of(node.args[1])
        if node.op == "call" and is_mean(node) and self.key(form_of(node)) not in self.table:
            return self.of(node.args[1])
        if meaning == "bernoulli" or is_isotropic(node) or product_law(node):
            return DISTRIBUTION
        if meaning or node.op == "order":
            return NUMBER if meaning else UNKNOWN
        if node.text == SUBSCRIPTED:
            return NUMBER
        if node.op == "form" and "⊙" in node.text:
            return max(map(self.of, node.args))
        if node.op == "call" and len(node.args) == 2 and self.multiplies(node):
            return of_product([MATRIX, self.of(node.args[1])])
        if name.startswith(("grad_", "hessian_")) and node.op in ("sym", "call") and not _PARTIAL.match(name):
            point = self.of(node.args[1]) if node.op == "call" else UNKNOWN
            if (
                not point
                and name[0] == "g"
                and self.has_matrices
                and node.op == "call"
                and _is_a_bare_capital(node.args[1])
            ):
                return UNKNOWN
            return MATRIX if name[0] == "h" or (point == MATRIX and _WHOLE.match(name)) else VECTOR
        if node.op == "call" and len(node.args) == 2 and node.args[1].op == "mul" and name.rstrip("'") in ENTRYWISE:
            if inside := self.of(node.args[1]):
                return inside
        key = self.key(form_of(node))
        self.asked.add(key)
        return self.table.get(key, UNKNOWN)

    def multiplies(self, call: Node) -> bool:
        """Whether `A(u)` is a matrix times an array, though it was parsed as a call."""
        head, argument = call.args[:2]
        is_a_matrix = self.of(head) == MATRIX and not head.text.startswith("hessian_")
        return len(call.args) == 2 and is_a_matrix and argument.op == "add" and self.of(argument) in ARRAYS

    def transposes(self, node: Node) -> bool:
        """`x^T` is a power of a number, and the transpose of anything else."""
        return node.op == "transpose" or (
            node.op == "pow" and node.args[1] == LETTER_T and self.of(node.args[0]) in ARRAYS
        )


def of_product(shapes: list[Shape]) -> Shape:
    arrays = [shape for shape in shapes if shape in ARRAYS]
    if not arrays:
        return max(shapes) if max(shapes) > MATRIX else min(shapes)
    result = arrays[0]
    for shape in arrays[1:]:
        if result == NUMBER:
            result = shape
        elif shape == VECTOR:
            result = VECTOR if result == MATRIX else NUMBER
        elif result != ROW:
            result = MATRIX
    # In `X^T y` all depends on what y is.
    last = max(at for at, shape in enumerate(shapes) if shape in ARRAYS)
    return UNKNOWN if result in (ROW, MATRIX) and UNKNOWN in shapes[last:] else result
