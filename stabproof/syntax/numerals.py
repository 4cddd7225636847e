"""Exact numerals, and the limits on their length and size."""

from __future__ import annotations

import decimal
import functools
from decimal import Decimal
from fractions import Fraction

from stabproof.terms.tree import Term, make, num

MAX_DIGITS = 10_000
MAX_EXPONENT = 1_000_000
TOO_LARGE = "this is past the size limit for numbers, 10^±1,000,000"

_ROUGH = decimal.Context(prec=60, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN, traps=[])
_LARGEST, _SMALLEST = Decimal(f"1e{MAX_EXPONENT}"), Decimal(f"1e-{MAX_EXPONENT}")


def numeral(text: str) -> Term:
    """The exact value of `12`, `0.1` or `1e-3`. Past a limit, a `ValueError` names it."""
    if len(text) < 100 and text.isdigit():
        return num(int(text))
    digits, _, exponent = text.lower().partition("e")
    if len(digits.replace(".", "")) > MAX_DIGITS:
        raise ValueError(f"this numeral is past the length limit of {MAX_DIGITS:,} digits")
    if len(exponent.lstrip("+-0")) > 8 or _out_of_range(Decimal(text)):
        raise ValueError(TOO_LARGE)
    shift = int(Decimal(exponent or 0))
    if abs(shift) <= MAX_DIGITS:
        return num(Fraction(Decimal(text)), text)
    power = make("pow", 10, num(shift) if shift > 0 else -num(-shift))
    return make("mul", numeral(digits), power)


def is_too_large(power: Term) -> bool:
    """Whether this is a power of numerals, such as `9^9^9`, whose size is past the limit."""
    base, exponent = map(_rough, power.args)
    if base is None or exponent is None or not base:
        return False
    size = _ROUGH.power(base.copy_abs(), exponent)
    return not size.is_nan() and (not size or _out_of_range(size))


def _out_of_range(value: Decimal) -> bool:
    return bool(value) and not _SMALLEST <= value.copy_abs() <= _LARGEST


@functools.lru_cache(maxsize=1000)
def _rough(term: Term) -> Decimal | None:
    if term.op == "num":
        return _ROUGH.divide(Decimal(term.data.numerator), Decimal(term.data.denominator))
    if term.op not in ("add", "mul", "neg", "div", "pow") or term.free:
        return None
    values = [value for value in map(_rough, term.args) if value is not None]
    if len(values) < len(term.args):
        return None
    if term.op == "neg":
        return values[0].copy_negate()
    combine = {"add": _ROUGH.add, "mul": _ROUGH.multiply, "div": _ROUGH.divide, "pow": _ROUGH.power}[term.op]
    value = functools.reduce(combine, values)
    return value if value.is_finite() else None
