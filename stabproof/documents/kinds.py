"""Which symbols of a step are numbers, vectors or matrices.

Declarations come first. Then evidence is taken from the firmest down: what stands in a norm, an inner product or a
transpose is a vector; what is divided by or compared is a number; and last, where a product must be a vector, its
likeliest factor is. Whatever is left is a number. A wrong guess can't prove a false step, since a step about
vectors that uses none of their operations is linear.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum

from stabproof.documents.formulas.nodes import BINDERS, Node, stem_of
from stabproof.documents.usage import Usage, is_capital, shape_key


class Kind(IntEnum):
    UNKNOWN = 0
    NUMBER = 1
    VECTOR = 2
    ROW = 3
    MATRIX = 4


class Evidence(IntEnum):
    ARRAYS = 0
    NUMBERS = 1
    GUESSES = 2


_LEAVES = ("sym", "call", "opaque", "order")
_THROUGH = ("sum", "over", "integral", "prod")
_SCALAR_LETTERS = frozenset("alpha eta gamma lambda rho tau kappa sigma c k m n s t L T".split())
_TRANSPOSED = {Kind.VECTOR: Kind.ROW, Kind.ROW: Kind.VECTOR}
POWER_T = Node("sym", (), "T")


class Kinds:
    def __init__(self, usage: Usage, declared: dict[str, Kind], t_is_a_number: bool) -> None:
        self._usage, self._table, self._t_is_a_number = usage, dict(declared), t_is_a_number
        self._evidence = Evidence.ARRAYS
        self._worked_out: dict[int, tuple[Node, Kind]] = {}  # by the node's id, until the table grows

    def learn(self, formulas: Iterable[Node], *levels: Evidence) -> None:
        formulas = list(formulas)
        for self._evidence in levels:
            visited = [-1] * len(formulas)  # the size of the table when each was last looked at
            for _ in range(3):
                for at, formula in enumerate(formulas):
                    if visited[at] != len(self._table):
                        visited[at] = len(self._table)
                        self._visit(formula, Kind.UNKNOWN)

    def transposes(self, node: Node) -> bool:
        """Whether the node is a transpose. `x^T` is a power of a number, or if T is a quantity and x no array."""
        if node.op != "pow" or node.args[1] != POWER_T:
            return node.op == "transpose"
        base, kind = node.args[0], self.of(node.args[0])
        if kind != Kind.UNKNOWN:
            return kind != Kind.NUMBER and not (base.text in self._usage.iterates and self._t_is_a_number)
        is_scalar = base.text == "e" or (stem_of(base.text) in _SCALAR_LETTERS and not self._usage.has_matrices)
        return not (self._t_is_a_number or is_scalar)

    def of(self, node: Node) -> Kind:
        if id(node) not in self._worked_out:
            self._worked_out[id(node)] = node, self._of(node)
        return self._worked_out[id(node)][1]

    def _of(self, node: Node) -> Kind:
        op, args = node.op, node.args
        if op in _LEAVES:
            name = args[0].text if op == "call" else node.text
            if name.startswith(("grad_", "hessian_", r"\matrix")) and shape_key(node) not in self._table:
                return Kind.VECTOR if name[0] == "g" else Kind.MATRIX
            return self._table.get(shape_key(node), Kind.UNKNOWN)
        if op in ("add", "neg", "cases"):
            return max(map(self.of, args[1::2] if op == "cases" else args))
        if op == "mul":
            return _of_product([self.of(arg) for arg in args])
        if op in ("transpose", "pow"):
            base = self.of(args[0])
            return _TRANSPOSED.get(base, base) if op == "transpose" or args[1] == POWER_T else base
        if op in ("div", "expect", "argmin") or op in _THROUGH:
            return self.of(args[op in _THROUGH])
        return Kind.UNKNOWN if node == Node("num", (), "0") else Kind.NUMBER

    def _visit(self, node: Node, wanted: Kind) -> None:
        op, args = node.op, node.args
        rest: Iterable[Node] = ()
        numbers: Iterable[Node] = ()
        if op in _LEAVES:
            self._note(node, wanted)
            rest = () if op in ("opaque", "order") else (*args[0].args, *args[1:]) if op == "call" else args
        elif op in ("add", "neg") or (op == "rel" and node.text in ("=", ":=", "!=")):
            kind = max(map(self.of, args)) or wanted
            for arg in args:
                self._visit(arg, kind)
        elif op == "mul":
            self._product(node, wanted)
        elif self.transposes(node):
            self._visit(args[0], Kind.MATRIX if wanted == Kind.MATRIX else Kind.VECTOR)
        elif op in ("norm", "inner"):
            for arg in args[: 1 if op == "norm" else 2]:
                self._visit(arg, Kind.VECTOR)
        elif op == "pow":
            squared = args[1].op == "num" and wanted != Kind.MATRIX and not is_capital(args[0])
            self._visit(args[0], Kind.NUMBER if squared else wanted)
            numbers = args[1:]
        elif op in ("div", "expect") or op in _THROUGH:
            self._visit(args[op in _THROUGH], wanted)
            numbers = args[1:] if op == "div" else args[2:] if op not in ("over", "expect") else ()
        elif op in ("rel", "fn", "abs"):
            numbers = args
        elif op in ("sup", "inf", "argmin"):
            self._visit(args[0], wanted if op == "argmin" else Kind.UNKNOWN)
            numbers, rest = args[1:2], args[2:]
        elif op == "is":
            self._note(args[0], Kind.__members__.get(node.text.upper(), Kind.UNKNOWN))
        else:
            rest = args[op in BINDERS :]
        for arg in numbers:
            self._visit(arg, Kind.NUMBER)
        for arg in rest:
            self._visit(arg, Kind.UNKNOWN)

    def _note(self, leaf: Node, kind: Kind) -> None:
        if kind and not self.of(leaf) and (kind != Kind.NUMBER or self._evidence >= Evidence.NUMBERS):
            usage = self._usage
            is_matrix = kind == Kind.VECTOR and usage.has_matrices and shape_key(leaf) in usage.matrices
            self._table[shape_key(leaf)] = Kind.MATRIX if is_matrix or kind == Kind.ROW else kind
            self._worked_out.clear()

    def _product(self, node: Node, wanted: Kind) -> None:
        factors = node.args
        for factor in factors:
            self._visit(factor, Kind.UNKNOWN)
        kinds = [self.of(factor) for factor in factors]
        unknown = [at for at, kind in enumerate(kinds) if not kind]
        arrays = [at for at, kind in enumerate(kinds) if kind > Kind.NUMBER]
        guessing = self._evidence == Evidence.GUESSES
        if not arrays and wanted == Kind.NUMBER:
            for factor in factors:
                self._visit(factor, wanted)
            return
        whole = _of_product([kind or Kind.NUMBER for kind in kinds])
        lacks_vector = whole == Kind.ROW or (wanted == Kind.VECTOR and whole != Kind.VECTOR)
        lacks_vector = lacks_vector or (whole == Kind.MATRIX and wanted != Kind.MATRIX and guessing)
        choices = [at for at in unknown if not arrays or at > arrays[-1]]
        likely = [at for at in choices if stem_of(factors[at].text) not in _SCALAR_LETTERS]
        if wanted == Kind.MATRIX and not arrays and guessing:
            for at in [at for at in likely if is_capital(factors[at])] or likely[-1:]:
                self._visit(factors[at], Kind.MATRIX)
        elif lacks_vector and choices and (guessing or len(choices) == 1 or len(likely) == 1):
            self._visit(factors[(likely or choices)[-1]], Kind.VECTOR)
        if self._usage.has_matrices and arrays:
            for at in unknown:
                base = factors[at].args[0] if factors[at].op == "pow" else factors[at]
                known = shape_key(base) in self._usage.matrices or arrays[0] < at < arrays[-1]
                if is_capital(base) and not self.of(base) and (known or (guessing and at < arrays[-1])):
                    self._note(base, Kind.MATRIX)


def _of_product(kinds: list[Kind]) -> Kind:
    arrays = [kind for kind in kinds if kind > Kind.NUMBER]
    if not arrays:
        return min(kinds)
    result = arrays[0]
    for kind in arrays[1:]:
        if result == Kind.NUMBER:
            result = kind
        elif kind == Kind.VECTOR:
            result = Kind.VECTOR if result == Kind.MATRIX else Kind.NUMBER
        elif result != Kind.ROW:
            result = Kind.MATRIX
    # In `X^T y` all depends on what y is.
    last = max(at for at, kind in enumerate(kinds) if kind > Kind.NUMBER)
    return Kind.UNKNOWN if result >= Kind.ROW and Kind.UNKNOWN in kinds[last:] else result
