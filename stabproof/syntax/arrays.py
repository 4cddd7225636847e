"""Elaborate what is special to matrices: products in order, rows, powers, the order, entries, and tables in brackets.

Shapes are checked where they are known. A bare `I`, and the size of an inverse, are those that the shapes call for.
"""

from __future__ import annotations

from collections.abc import Sequence

from stabproof.syntax.application import Application
from stabproof.syntax.nodes import Node
from stabproof.syntax.scope import Scope
from stabproof.terms.build import DIM, ZERO_MATRIX, identity, inner, outer, product_of, transpose
from stabproof.terms.printing import to_text
from stabproof.terms.sorts import INT, MAT, REAL, VEC, is_number
from stabproof.terms.tree import Term, make, rebuild
from stabproof.vocabulary import matrices
from stabproof.vocabulary.shapes import Shape, shape_of, widest


class Arrays:
    def __init__(self, reader: Application, scope: Scope) -> None:
        self.reader, self.scope = reader, scope

    def shape(self, term: Term) -> Shape:
        return shape_of(self.scope.expanded(term), self.scope.shapes)

    def size(self, node: Node, term: Term) -> Term:
        """Of a matrix that must be square."""
        shape = self.shape(term)
        self._agree(node, *shape, "is not square: its sides are")
        return shape.size

    def require_size(self, node: Node, term: Term) -> None:
        """Beside declared sizes, `dim` is only a bound on them, and nobody means it for the size of a lone `I`."""
        if self.scope.shapes and _has_bare_identity(term) and self.shape(term) == Shape():
            raise self.reader.error("this `I` could have any size: write `identity(n)`", node)

    def _agree(self, node: Node, first: Term | None, second: Term | None, fault: str) -> None:
        """`dim` holds every size, so it agrees with any."""
        if first is not None and second is not None and first != second and DIM not in (first, second):
            raise self.reader.error(f"`{self.reader.typed(node)}` {fault} {to_text(first)} and {to_text(second)}", node)

    def alike(self, nodes: Sequence[Node], terms: Sequence[Term]) -> list[Term]:
        """Terms of one shape, such as those of a sum."""
        whole, common = nodes[0]._replace(end=nodes[-1].end), Shape()
        for term in terms:
            shape = self.shape(term)
            for first, second in zip(common, shape, strict=True):
                self._agree(whole, first, second, "mixes the sizes")
            common = Shape(*map(widest, common, shape))
        if common.size != DIM and any(_has_bare_identity(term) for term in terms):
            self._agree(whole, *common, "adds `I` to a matrix whose sides are")
            return [_with_identity(term, identity(common.size)) for term in terms]
        return list(terms)

    def is_transposed(self, node: Node) -> bool:
        """Whether a power of a vector or a matrix is its transpose."""
        exponent = node.args[1]
        if exponent[:2] == ("name", "T") and "T" in self.scope.variables:
            base = self.reader.typed(node.args[0])
            advice = f"write `transpose({base})` or `{base}^⊤` for the transpose, or `{base}^(T)` for the power"
            raise self.reader.error(f"`T` is a variable here: {advice}", node)
        return exponent[:2] in (("name", "T"), ("name", "⊤"))

    def power(self, node: Node, base: Term) -> Term:
        """The transpose of a vector is marked, and only `product` takes it."""
        if self.is_transposed(node):
            return transpose(base) if base.sort == MAT else make("provided", base, make("true"), hint="row")
        if base.sort == VEC:
            raise self.reader.misfit(node.args[0], base, REAL)
        exponent = self.reader.at_sort(node.args[1], self.scope, REAL)
        return matrices.matrix_power(base, exponent, self.size(node.args[0], base))

    def product(self, node: Node, factors: Sequence[Term]) -> Term:
        """From the left. A row is kept as a column, with what it is multiplied by, until a vector closes it."""
        scalars = [self.reader.converted(factor, REAL) for factor in factors if is_number(factor.sort)]
        value: Term | None = None
        row: Term | None = None
        for part, factor in zip(node.args, factors, strict=True):
            if is_number(factor.sort):
                continue
            if is_row(factor):
                if value is not None and value.sort == VEC and row is None:
                    value = outer(value, factor.args[0])
                elif value is None and row is None:
                    row = factor.args[0]
                else:
                    raise self.reader.error(f"the row `{self.reader.typed(part)}` can follow only a vector", part)
                continue
            value = factor if value is None else self._times(node, value, factor)
            if row is not None and value.sort == VEC:
                self._agree(node, self.shape(row).rows, self.shape(value).rows, "multiplies the sizes")
                scalars, value, row = [*scalars, inner(row, value)], None, None
        if row is not None:
            raise self.reader.error(
                f"`{self.reader.typed(node)}` is a row: write its transpose, which is a vector", node
            )
        return product_of(scalars if value is None else [*scalars, value])

    def _times(self, node: Node, left: Term, right: Term) -> Term:
        if left.sort == VEC:
            raise self.reader.error(
                f"`{self.reader.typed(node)}` has a vector on the left: write `u^T*A*v`, `u*v^T` or `inner(u, v)`", node
            )
        self._agree(node, self.shape(left).columns, self.shape(right).rows, "multiplies the sizes")
        return left @ right

    def order(self, symbol: str, nodes: Sequence[Node], sides: Sequence[Term]) -> Term:
        small, large = sides if symbol.startswith("<") else reversed(sides)
        size = self.size(nodes[0]._replace(end=nodes[-1].end), large - small)
        if not symbol.endswith("="):
            return matrices.strictly_below(small, large, size)
        return matrices.psd(large) if small == ZERO_MATRIX else matrices.loewner(small, large)

    def entry(self, node: Node) -> Term:
        head, *places = node.args
        array = self.reader.term(head, self.scope)
        if (array.sort, len(places)) not in ((VEC, 1), (MAT, 2)):
            raise self.reader.error(
                "square brackets take a vector's coordinate, `v[i]`, or a matrix's entry, `A[i, j]`", node
            )
        numbers = [self.reader.at_sort(place, self.scope, INT) for place in places]
        return matrices.coordinate(array, *numbers) if array.sort == VEC else matrices.entry(array, *numbers)

    def table(self, node: Node) -> Term:
        """`[1, 2]`, `[[1, 2], [3, 4]]`, or the latter with matrices for entries."""
        if any(row.kind != "list" for row in node.args):
            entries = [self.reader.at_sort(part, self.scope, REAL) for part in node.args]
            return matrices.written_vector(entries)
        if len({len(row.args) for row in node.args}) > 1:
            raise self.reader.error("the rows of this matrix differ in length", node)
        rows = [[self.reader.term(part, self.scope) for part in row.args] for row in node.args]
        sort = MAT if any(each.sort == MAT for row in rows for each in row) else REAL
        rows = [
            [self.reader.fitted(*pair, sort) for pair in zip(line.args, row, strict=True)]
            for line, row in zip(node.args, rows, strict=True)
        ]
        return self._blocks(node, rows) if sort == MAT else matrices.written_matrix(rows)

    def _blocks(self, node: Node, rows: list[list[Term]]) -> Term:
        def common(line: Sequence[Term], side: int) -> Term:
            sizes = [size for block in line if (size := self.shape(block)[side]) is not None]
            if not sizes or DIM in sizes:
                raise self.reader.error(
                    "each row and column of blocks needs one with a declared shape, as in `matrix(m, n) A`", node
                )
            for size in sizes:
                self._agree(node, sizes[0], size, "mixes the sizes")
            return sizes[0]

        heights, widths = [common(row, 0) for row in rows], [common(line, 1) for line in zip(*rows, strict=True)]
        rows = [
            [_with_identity(block, identity(height)) for block in row]
            for row, height in zip(rows, heights, strict=True)
        ]
        return matrices.blocks(rows, heights, widths)


def is_row(term: Term) -> bool:
    return term.op == "provided" and term.hint == "row"


def _has_bare_identity(term: Term) -> bool:
    return _with_identity(term, ZERO_MATRIX) != term


def _with_identity(term: Term, unit: Term) -> Term:
    """With the unit for each bare `I` that is a part of this sum."""
    if term.op in ("add", "mul", "neg", "div") and term.sort == MAT:
        return rebuild(term, [_with_identity(arg, unit) for arg in term.args])
    return unit if term.op == "identity" and term.hint == "I" else term
