"""A formula as a polynomial in its letters, without subscripts, sums and means.

A bound that is scaled, summed or averaged keeps this outline, whatever its terms stand for.
"""

from __future__ import annotations

from collections.abc import Container, Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

from stabproof.checking.findings.differences import form
from stabproof.checking.findings.sites import value_of
from stabproof.documents.formulas.nodes import Node, symbol
from stabproof.kernel.polynomials import Polynomial, add, atom, constant, exact, multiply, scale
from stabproof.terms.tree import var

_MOST_TERMS = 40
_MOST_POWER = 4
_COMPOUND = "#"  # starts the name of a part that is no arithmetic
_NUMBERED = " "
ORDER = _COMPOUND + "O"  # a factor of each term inside an O(·)


class Product(NamedTuple):
    """One term of an outline."""

    numeral: Fraction
    factors: frozenset[tuple[str, Fraction | int]]  # by name, with their powers

    @property
    def names(self) -> set[str]:
        return {name for name, _ in self.factors}

    def over(self, other: Product) -> Product:
        powers = dict(self.factors)
        for name, power in other.factors:
            powers[name] = powers.get(name, 0) - power
        return Product(self.numeral / other.numeral, frozenset(each for each in powers.items() if each[1]))

    def without(self, names: Container[str]) -> Product:
        return self._replace(factors=frozenset(each for each in self.factors if each[0] not in names))


def products_of(node: Node) -> list[Product]:
    return [
        Product(exact(coefficient), frozenset((each.term.data, power) for each, power in monomial))
        for monomial, coefficient in _outline(node).items()
    ]


@lru_cache(maxsize=20_000)
def _outline(node: Node) -> Polynomial:
    """What is no arithmetic, or would have too many terms, is a letter of its own."""
    found = _expanded(node)
    if found is None or len(found) > _MOST_TERMS:
        return atom(var(_name(node)))
    return found


def _expanded(node: Node) -> Polynomial | None:
    op, args = node.op, node.args
    if (value := value_of(node)) is not None:
        return constant(value)
    if op in ("expect", "given"):
        return _outline(args[0])
    if op in ("sum", "drawn") or (op, node.text) == ("over", "sum"):
        return _outline(args[1])
    if op == "order" and node.text[0] == "O":
        return multiply(atom(var(ORDER)), _outline(args[0]))
    if op == "add":
        return add(map(_outline, args))
    if op == "neg":
        return scale(_outline(args[0]), -1)
    if op == "mul":
        return _product(map(_outline, args))
    if op == "div":
        return multiply(_outline(args[0]), _power(args[1], Fraction(-1)))
    if (op, node.text) == ("fn", "sqrt"):
        return _power(args[0], Fraction(1, 2))
    if op == "pow" and (power := value_of(args[1])) is not None and abs(power) <= _MOST_POWER:
        return _power(args[0], power)
    return None


def _product(parts: Iterable[Polynomial]) -> Polynomial | None:
    found = constant(1)
    for part in parts:
        if len(found := multiply(found, part)) > _MOST_TERMS:
            return None
    return found


def _power(base: Node, power: Fraction) -> Polynomial:
    inner = _outline(base)
    if power.denominator == 1 and power > 0 and (found := _product([inner] * int(power))) is not None:
        return found
    if len(inner) == 1:
        ((monomial, coefficient),) = inner.items()
        if power.denominator == 1 or coefficient == 1:
            raised = (atom(each.term, own * power) for each, own in monomial)
            return scale(reduce(multiply, raised, constant(1)), coefficient**power.numerator)
    return atom(var(_name(base)), power)


def _name(node: Node) -> str:
    """A numeral tells `c_1` from `c_2`, so it stays."""
    if node.op == "sym":
        return node.text + "".join(_NUMBERED + each.text for each in node.args if each.op == "num")
    return f"{_COMPOUND}{form(_bare(node))}"


def _bare(node: Node) -> Node:
    return node._replace(args=() if node.op == "sym" else tuple(map(_bare, node.args)))


def letter_named(name: str) -> Node | None:
    """None for a part that is no arithmetic."""
    return None if name.startswith(_COMPOUND) else symbol(name.partition(_NUMBERED)[0])
