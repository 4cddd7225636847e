"""How many rows and columns the arrays of a step have.

Sizes that must be equal for a sum or a product to have a meaning are put in one class. If the step's arrays leave one
class, that is the dimension. Otherwise they are padded with zeros, and each class has a size of its own.
"""

from __future__ import annotations

from collections.abc import Hashable
from itertools import count

from stabproof.documents.formulas.nodes import Node, family_of, number, replaced, symbol
from stabproof.documents.model.facts import Property
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.setting import Setting
from stabproof.documents.notation.shapes import ARRAYS, MATRIX, ROW, VECTOR, Form, form_of
from stabproof.documents.notation.words import is_identity, meaning_of

Size = Hashable  # a Node if the paper names it
_ONE = number(1)
_SIZES = frozenset("d m n p D K N S".split())
_SQUARE = ("symmetric", "positive semidefinite", "positive definite", "invertible", "diagonal", "stochastic")
_OF_A_SQUARE = ("trace", "det", "logdet", "lambda_min", "lambda_max")


class Sizes:
    def __init__(self, setting: Setting) -> None:
        self._setting, self._shapes = setting, setting.shapes
        self._parent: dict[Size, Size] = {}
        self._worked_out: dict[Node, tuple[Size, Size]] = {}
        self._fresh = count()
        self._leaves: dict[Form, tuple[Size, Size]] = {}
        self._learning = True
        numbers = (node for node in setting.own.nodes if node.op == "sym" and self._shapes.of(node) not in ARRAYS)
        wholes = (node._replace(args=node.args[:-count]) for node in numbers for count in (1, 2)[: len(node.args)])
        own = [node for node in (*setting.own.nodes, *wholes) if self._shapes.of(node) in ARRAYS]
        self.classes: set[Size] = set()
        self.is_padded = False
        self.dimension: Node | None = None
        if own:
            self._learn(setting.goal)
            for value in (value for node in own for value in setting.values_of(node)):
                if any(part.op == "pow" and part.args[0].op == "mul" for part in contents(value).nodes):
                    self._learn(value)  # the inverse in a hat matrix has a size of its own
                    own = [*own, value]
            self._settle(own)
        if self.is_padded:  # its facts may show that some of its sizes are the same
            for fact in (held.fact for held in setting.facts):
                if isinstance(fact.says, Property) and fact.says.word in _SQUARE:
                    self._join(*self.of(fact.says.subjects[0]))
                elif isinstance(fact.says, Node) and not fact.subjects.isdisjoint(setting.own.free):
                    self._learn(fact.says)
            self._settle(own)
        self._learning = False

    def _settle(self, own: list[Node]) -> None:
        self.classes = self._connected({self.find(size) for node in own for size in self.of(node)} - {_ONE})
        named = [size for size in self.classes if isinstance(size, Node)]
        has_blocks = any(node.op == "matrix" and MATRIX in map(self._shapes.of, node.args) for node in own)
        self.is_padded = len(named) > 1 or has_blocks or any(self._is_oblong(*sizes) for sizes in self._leaves.values())
        self.dimension = named[0] if named and not self.is_padded else None

    def _connected(self, classes: set[Size]) -> set[Size]:
        pairs = [{self.find(rows), self.find(columns)} - {_ONE} for rows, columns in self._leaves.values()]
        while more := set[Size]().union(*(pair for pair in pairs if pair & classes)) - classes:
            classes |= more
        return classes

    def _is_oblong(self, rows: Size, columns: Size) -> bool:
        found = {self.find(rows), self.find(columns)}
        return len(found) == 2 and found <= self.classes

    def find(self, size: Size) -> Size:
        while size in self._parent:
            size = self._parent[size]
        return size

    def _join(self, first: Size, second: Size) -> None:
        first, second = self.find(first), self.find(second)
        if isinstance(first, Node) or isinstance(second, int):
            first, second = second, first
        if self._learning and first != second and not isinstance(first, Node) and second != _ONE:
            self._parent[first] = second

    def _learn(self, tree: Node) -> None:
        for node in contents(tree).nodes:
            if self._shapes.of(node) in ARRAYS or node.op == "mul":
                self.of(node)
            if node.op in ("rel", "inner") and all(self._shapes.of(side) in ARRAYS for side in node.args):
                self._alike(node.args)
            elif meaning_of(node) in _OF_A_SQUARE:
                self._join(*self.of(node.args[1]))
            elif node.op == "norm" and node.args[1:] and self._shapes.of(node.args[1]) == MATRIX:
                for size in self.of(node.args[1]):
                    self._join(size, self.of(node.args[0])[0])
            elif node.op == "sum" and node.args[2] == _ONE:
                self._coordinates(node)

    def _coordinates(self, total: Node) -> None:
        """A sum over all the coordinates of a vector tells how many it has."""
        for part in contents(total.args[1]).nodes:
            head = part.args[0] if part.op == "call" else part
            if head.op == "sym" and head.args[-1:] == total.args[:1] and total.args[3].text in _SIZES:
                whole = replaced(part, head, head._replace(args=head.args[:-1]))
                if self._shapes.of(part) not in ARRAYS and self._shapes.of(whole) == VECTOR:
                    self._join(self.of(whole)[0], total.args[3])

    def of(self, node: Node) -> tuple[Size, Size]:
        """Rows and columns. Give each to `find`."""
        if node not in self._worked_out:
            sizes = self._of(node)
            if any(isinstance(size, int) for size in sizes):
                return sizes  # each I has its own size
            self._worked_out[node] = sizes
        return self._worked_out[node]

    def _of(self, node: Node) -> tuple[Size, Size]:
        op, args, shape = node.op, node.args, self._shapes.of(node)
        if op == "mul" or (op == "call" and self._shapes.multiplies(node)):
            return self._product([self.of(arg) for arg in args if self._shapes.of(arg) in ARRAYS])
        if shape not in ARRAYS:
            return _ONE, _ONE
        if op in ("add", "neg", "cases"):
            return self._alike(args)
        if self._shapes.transposes(node):
            return self.of(args[0])[::-1]
        if op == "pow" and shape == MATRIX:
            self._join(*self.of(args[0]))
        if op in ("pow", "div", "expect", "given") or meaning_of(node) in ("projection", "sign"):
            return self.of(args[op == "call"])
        if op in ("sum", "prod", "over", "drawn", "integral", "limit"):
            return self.of(args[1])
        if is_identity(node):
            size = args[0] if len(args) == 1 else next(self._fresh)
            return size, size
        if op == "matrix":
            return self._table(node)
        if op == "call" and args[0].text.startswith(("grad_", "hessian_")) and self._shapes.of(args[1]) in ARRAYS:
            rows, columns = self.of(args[1])
            return (rows, columns) if args[0].text[0] == "g" else (rows, rows)
        return self._leaf(node)

    def _leaf(self, node: Node) -> tuple[Size, Size]:
        form, shape = form_of(node), self._shapes.of(node)
        if form not in self._leaves:
            symbols = self._setting.symbols
            said = self._setting.sorts.sizes.get((symbols[form[0]].id, form[1]), ()) if form[0] in symbols else ()
            sizes: list[Size] = [*said] if len(said) == 1 + (shape == MATRIX) else [(form, "rows"), (form, "columns")]
            self._leaves[form] = sizes[0], sizes[1] if shape == MATRIX else _ONE
        return self._leaves[form][::-1] if shape == ROW else self._leaves[form]

    def _alike(self, nodes: tuple[Node, ...]) -> tuple[Size, Size]:
        found = (self.of(node) for node in nodes if self._shapes.of(node) in ARRAYS)
        first, *others = sorted(found, key=lambda sizes: isinstance(sizes[0], int))  # an I takes the others' size
        for other in others:
            self._join(first[0], other[0])
            self._join(first[1], other[1])
        return first

    def _product(self, factors: list[tuple[Size, Size]]) -> tuple[Size, Size]:
        result: tuple[Size, Size] = (_ONE, _ONE)
        for rows, columns in factors:
            if result == (_ONE, _ONE):
                result = rows, columns
            elif result[1] == columns == _ONE:  # a dot product
                self._join(result[0], rows)
                result = _ONE, _ONE
            else:
                self._join(result[1], rows)
                result = result[0], columns
        return result

    def _table(self, node: Node) -> tuple[Size, Size]:
        width = int(node.text)
        if any(self._shapes.of(cell) in ARRAYS for cell in node.args):
            return (node, "rows"), (node, "columns") if self._shapes.of(node) == MATRIX else _ONE
        return number(len(node.args) // width), number(width)


def name_of_size(size: Size) -> Node:
    """A size as a tree. One that the paper doesn't name is called after an array that has it."""
    if isinstance(size, Node):
        return size
    owner, side = size if isinstance(size, tuple) else (("I", ""), f"rows {size}")
    name = owner[0] if isinstance(owner, tuple) else family_of(owner)
    return Node(
        "size", (symbol(name.removesuffix("_")),), f"{side} {hash(owner) if isinstance(owner, Node) else owner}"
    )
