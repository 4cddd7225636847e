"""The places in a formula's tree at which an edit may be made."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from stabproof.documents.formulas.nodes import BINDERS, Node

_RANGED = ("sum", "prod")
_UNEDITED = ("opaque", "const", "is", "set", "in")


class Site(NamedTuple):
    node: Node
    above: Site | None = None
    place: int = 0  # among the arguments of the node above

    @property
    def parent(self) -> Node:
        return self.above.node if self.above else Node("")

    @property
    def side(self) -> int:
        """Of the relation."""
        return self.above.side if self.above and self.above.above else self.place

    @property
    def is_index(self) -> bool:
        """Whether it is a whole subscript, or a limit of a sum."""
        return self.parent.op in ("sym", "entry") or (self.parent.op in _RANGED and self.place > 1)

    @property
    def in_index(self) -> bool:
        return self.is_index or (self.above is not None and self.above.in_index)

    @property
    def is_exponent(self) -> bool:
        return self.parent.op == "pow" and self.place == 1

    @property
    def is_name(self) -> bool:
        """Whether it is what a call applies, or the subscript of a norm, and so no number."""
        op = self.parent.op
        return (op == "call" and not self.place) or (op == "norm" and self.place > 0)

    @property
    def is_term(self) -> bool:
        """Whether it is a whole product: a term of a sum, a side, or what a function is applied to."""
        if self.node.op in ("neg", "rel", "and", "or", "not", "given", "drawn") or self.in_index or self.is_name:
            return False
        if self.parent.op in ("fn", "call", "abs", "norm", "inner"):
            return self.node.op != "add" or self.parent.op == "fn"
        if self.parent.op == "pow":
            return self.is_exponent and self.node.op not in ("num", "add")
        return self.parent.op in ("add", "neg", "rel")

    @property
    def is_factor(self) -> bool:
        return self.parent.op in ("mul", "div") and self.node.op not in ("mul", "div") and not self.in_index

    @property
    def bound(self) -> frozenset[Node]:
        """The variables that are bound around it."""
        if not self.above:
            return frozenset()
        return self.above.bound | frozenset(self.parent.args[:1] if self.parent.op in BINDERS else ())

    def lies_in(self, op: str) -> bool:
        return self.above is not None and (self.parent.op == op or self.above.lies_in(op))

    def holding(self, new: Node) -> Node:
        """The whole tree, with another node here."""
        return self.above.holding(self.lifted(new)) if self.above else new

    def in_term(self, new: Node) -> tuple[Site, Node]:
        """The whole term that it lies in, and that with another node here."""
        is_whole = self.is_term or not (self.above and self.above.above)
        return self.above.in_term(self.lifted(new)) if self.above and not is_whole else (self, new)

    def lifted(self, new: Node) -> Node:
        """The node above, with another node here."""
        args = self.parent.args
        return self.parent._replace(args=(*args[: self.place], new, *args[self.place + 1 :]))


def sites(tree: Node) -> Iterator[Site]:
    """Parents first, and the right side before the left. A binder's variable and what is not understood have none."""
    pending = [Site(tree)]
    while pending:
        site = pending.pop()
        if site.above:
            yield site
        node = site.node
        if node.op not in _UNEDITED:
            below = [Site(arg, site, place) for place, arg in enumerate(node.args)][node.op in BINDERS :]
            pending += reversed(below) if site.above else below


def value_of(node: Node) -> Fraction | None:
    """Of a numeral, a fraction of two, or the negative of either."""
    if node.op == "num":
        return Fraction(node.text) if len(node.text) < 30 else None
    if node.op not in ("neg", "div") or None in (values := [value_of(arg) for arg in node.args]):
        return None
    first, last = (value or Fraction(0) for value in (values[0], values[-1]))
    return -first if node.op == "neg" else first / last if last else None


def numeral(value: Fraction | int) -> Node:
    exact = Fraction(value)
    if exact < 0:
        return Node("neg", (numeral(-exact),))
    top, bottom = (Node("num", (), str(part)) for part in exact.as_integer_ratio())
    return top if exact.denominator == 1 else Node("div", (top, bottom))
