"""A prover's term as a person would write it, with the author's abbreviations put back. Its value stays the same."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.theorem import Rejected
from stabproof.provers.matching import match, size
from stabproof.provers.tactics import normal
from stabproof.terms.build import ONE, ZERO, exp, norm, product_of, rational, sqrt, total
from stabproof.terms.sorts import INT, REAL, VEC, SortError
from stabproof.terms.substitution import fresh, opened, substitute
from stabproof.terms.tree import Term, lam, num, rebuild, transform, var

_ARITHMETIC = ("add", "mul", "neg", "div")
_ORDER = {"sqrt": 0, "pi": 1, "var": 2, "pow": 2, "exp": 4}


def tidy(term: Term, lets: Mapping[Term, Term] | None = None) -> Term:
    """`lets` gives each abbreviation's value, written out."""
    names = {each: var(plain_name(each.data), each.sort) for each in term.free}
    term = substitute(term, {old: new for old, new in names.items() if new not in term.free})
    try:
        return _tidy(folded(term, lets or {}))
    except (SortError, Rejected):
        return term


def plain_name(name: str) -> str:
    """Without the marks that keep a prover's variables apart from the author's."""
    name = name.lstrip("#?")
    return name if name[:1].isalpha() else f"u_{name}" if name.isalnum() else "u"


def folded(term: Term, lets: Mapping[Term, Term]) -> Term:
    patterns: list[tuple[Term, Term, frozenset[Term]]] = []
    for head, value in reversed(list(lets.items())):
        unknowns = list[Term]()
        patterns.append((head, value, frozenset[Term]()))
        while value.op == "lam":
            unknowns.append(var(f"?{len(unknowns)}", value.data))
            head, value = head(unknowns[-1]), value(unknowns[-1])
            patterns.append((head, value, frozenset(unknowns)))

    def abbreviation(part: Term, _: int) -> Term | None:
        if part.loose or size(part) < 3:
            return None
        for head, value, unknowns in patterns:
            if value.sort != part.sort:
                continue
            if not unknowns and normal(value) == normal(part):
                return head
            if unknowns and value.op == part.op and size(value) > 4:
                found = next(match(value, part, unknowns, {}), {})
                if len(found) == len(unknowns):
                    return substitute(head, found)
        return None

    return transform(term, abbreviation) if lets else term


def _tidy(term: Term) -> Term:
    if term.op == "lam":
        variable = fresh(plain_name(term.hint or "x"), term.data, [term])
        body = _tidy(term(variable))
        is_plain = body.op == "apply" and body.args[1] == variable and variable not in body.args[0].free
        return body.args[0] if is_plain and body.args[0].sort == term.sort else lam(variable, body)
    if term.op not in (*_ARITHMETIC, "pow") or term.sort not in (INT, REAL, VEC):
        return rebuild(term, [_under_binder(arg) for arg in term.args]) if term.args else term
    forms = [_sum(term)]
    with suppress(Rejected):
        forms.append(_sum(normal_form(term)))
    return min(forms, key=size)


def _under_binder(term: Term) -> Term:
    """The body of a sum or a quantifier stays a function with a named variable."""
    if term.op != "lam":
        return _tidy(term)
    variable, body = opened(term) if (term.hint or "x")[0].isalpha() else _reopened(term)
    return lam(variable, _tidy(body))


def _reopened(function: Term) -> tuple[Term, Term]:
    variable = fresh(plain_name(function.hint or "x"), function.data, [function])
    return variable, function(variable)


def _sum(term: Term) -> Term:
    products = [each for each in _products(term, Fraction(1)) if each[0]]
    if not products:
        return term if term.sort == VEC else ZERO
    if products[0][0] < 0:
        products.sort(key=lambda each: each[0] < 0)
    return total(_product(*each) for each in products)


def _products(term: Term, scale: Fraction) -> list[tuple[Fraction, list[Term], list[Term]]]:
    """Each summand's coefficient, and its factors above and below the line."""
    if term.op == "add":
        return [each for arg in term.args for each in _products(arg, scale)]
    if term.op == "neg":
        return _products(term.args[0], -scale)
    above, below = list[Term](), list[Term]()
    return [(scale * _factors(term, above, below), above, below)]


def _factors(term: Term, above: list[Term], below: list[Term]) -> Fraction:
    """The coefficient. The other factors are added to the two lists."""
    if term.op == "num":
        return Fraction(term.data)
    if term.op == "neg":
        return -_factors(term.args[0], above, below)
    if term.op == "mul":
        coefficient = Fraction(1)
        for arg in term.args:
            coefficient *= _factors(arg, above, below)
        return coefficient
    if term.op == "div" and rational(normal_form(term.args[1])) != 0:
        top, bottom = _factors(term.args[0], above, below), _factors(term.args[1], below, above)
        return top / bottom
    if term.op == "pow" and term.args[0].op == "exp":
        above.append(exp(_tidy(term.args[1] * term.args[0].args[0])))
    elif term.op == "pow" and term.args[1].sort == INT and term.args[0].op == "div" and term.args[0].args[0] == ONE:
        return 1 / _factors(term.args[0].args[1] ** term.args[1], below, above)
    elif term.op == "pow" and (exponent := rational(term.args[1])) is not None:
        base = _tidy(term.args[0])
        power = sqrt(base) if abs(exponent) == Fraction(1, 2) else base if abs(exponent) == 1 else base ** abs(exponent)
        (above if exponent >= 0 else below).append(power)
    elif term.op == "inner" and term.args[0] == term.args[1]:
        above.append(norm(_tidy(term.args[0])) ** 2)
    elif term.op in ("pow", "div"):
        above.append(rebuild(term, list(map(_tidy, term.args))))
    else:
        above.append(_tidy(term))
    return Fraction(1)


def _is_positive(term: Term) -> bool:
    return term.op == "pi" or (term.op == "num" and term.data > 0)


def _product(coefficient: Fraction, above: list[Term], below: list[Term]) -> Term:
    def written(number: int, factors: list[Term]) -> Term:
        if (roots := [each for each in factors if each.op == "sqrt" and _is_positive(each.args[0])])[1:]:
            inside = sorted((each.args[0] for each in roots), key=lambda each: each.op)
            factors = [sqrt(product_of(inside)), *(each for each in factors if each not in roots)]
        ordered = sorted(factors, key=lambda each: (each.sort == VEC, bool(each.free), _ORDER.get(each.op, 3)))
        return product_of([*[num(number)] * (number != 1), *ordered])

    top, bottom = written(abs(coefficient.numerator), above), written(coefficient.denominator, below)
    whole = top if bottom == ONE else top / bottom
    return -whole if coefficient < 0 else whole
