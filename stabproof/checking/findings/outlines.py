"""A formula as a polynomial in its letters, without subscripts, sums and means.

A bound that is scaled, summed or averaged keeps this outline, whatever its terms stand for.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache, reduce

from stabproof.checking.findings.differences import form
from stabproof.checking.findings.sites import value_of
from stabproof.documents.formulas.nodes import Node
from stabproof.kernel import polynomials
from stabproof.kernel.polynomials import Monomial, Polynomial, add, atom, constant, multiply, scale
from stabproof.terms.tree import var

_MOST_TERMS = 40
_MOST_POWER = 4
_COMPOUND = "#"  # starts the name of a part that is no arithmetic


@lru_cache(maxsize=20_000)
def outline_of(node: Node) -> Polynomial:
    """What is no arithmetic, or would have too many terms, is a letter of its own."""
    found = _expanded(node)
    if found is None or len(found) > _MOST_TERMS:
        return atom(var(node.text if node.op == "sym" else f"{_COMPOUND}{form(_bare(node))}"))
    return found


def _expanded(node: Node) -> Polynomial | None:
    op, args = node.op, node.args
    if (value := value_of(node)) is not None:
        return constant(value)
    if op in ("expect", "given"):
        return outline_of(args[0])
    if op in ("sum", "drawn") or (op, node.text) == ("over", "sum"):
        return outline_of(args[1])
    if op == "add":
        return add(map(outline_of, args))
    if op == "neg":
        return scale(outline_of(args[0]), -1)
    if op == "mul":
        return _product(map(outline_of, args))
    if op == "div":
        return multiply(outline_of(args[0]), _power(args[1], Fraction(-1)))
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
    inner = outline_of(base)
    if power.denominator == 1 and power > 0 and (found := _product([inner] * int(power))) is not None:
        return found
    if len(inner) == 1:
        ((monomial, coefficient),) = inner.items()
        if power.denominator == 1 or coefficient == 1:
            return scale(raised(monomial, power), coefficient**power.numerator)
    return atom(var(f"{_COMPOUND}{form(_bare(base))}"), power)


def _bare(node: Node) -> Node:
    return node._replace(args=() if node.op == "sym" else tuple(map(_bare, node.args)))


def raised(monomial: Monomial, power: Fraction | int) -> Polynomial:
    return reduce(multiply, (atom(each.term, own * power) for each, own in monomial), constant(1))


def quotient(top: Polynomial, bottom: Polynomial) -> Polynomial:
    """By a single term."""
    ((monomial, coefficient),) = bottom.items()
    return scale(multiply(top, raised(monomial, -1)), 1 / coefficient)


def terms_of(polynomial: Polynomial) -> list[Polynomial]:
    return [{monomial: coefficient} for monomial, coefficient in polynomial.items()]


def powers_of(term: Polynomial) -> dict[str, Fraction | int]:
    """Of a single term, by the names of its factors."""
    (monomial,) = term
    return {each.term.data: power for each, power in monomial}


def numeral_of(term: Polynomial) -> Fraction:
    (coefficient,) = term.values()
    return polynomials.exact(coefficient)


def is_letter(name: str) -> bool:
    return not name.startswith(_COMPOUND)
