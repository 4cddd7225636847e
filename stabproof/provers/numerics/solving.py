"""Points from z3's models, which reach what sampling can't: systems of equations, and algebraic numbers."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from flint import fmpz_poly

from stabproof.kernel.smt import Encoding
from stabproof.kernel.theorem import Rejected
from stabproof.provers.context import Context
from stabproof.provers.numerics.descent import folded
from stabproof.provers.numerics.searching import Search
from stabproof.terms.build import ZERO, negation, sqrt
from stabproof.terms.claims import Witness
from stabproof.terms.definedness import holds
from stabproof.terms.signature import BINDERS
from stabproof.terms.sorts import INT, SortError
from stabproof.terms.tree import Term, num


def solver_points(search: Search, context: Context, seconds: float) -> Iterator[Witness]:
    """z3 takes exp and its like for variables, so these points are only candidates."""
    parameters = search.model.parameters
    if not search.operations.isdisjoint(BINDERS) or not 0 < len(parameters) <= 12 or seconds <= 0:
        return
    encoding = Encoding("mixed" if any(x.sort == INT for x in parameters) else "real")
    try:
        for formula in (*map(holds, search.constraints), negation(holds(search.goal))):
            encoding.require(formula)
        answer, solver = encoding.solve(context.milliseconds(seconds))
    except Rejected:
        return
    if answer != "sat":
        return
    found = solver.model()
    by_name = {str(name): found[name] for name in found}
    exact = {x: _value(by_name.get(encoding.names.get(x, ""))) for x in parameters}
    # The model rounded comes first: it is simpler, where it will do.
    for most in (10, 1000, None):
        values = {x: num(near.limit_denominator(most)) if most else term for x, (term, near) in exact.items()}
        try:
            yield search.model.at(values)
        except SortError:
            continue


def _value(value: Any) -> tuple[Term, Fraction]:
    """A number of z3's as a term, where roots can express it, and as a fraction near it."""
    import z3

    if value is None:
        return ZERO, Fraction(0)
    if not z3.is_algebraic_value(value):
        exact = Fraction(value.as_string())
        return num(exact), exact
    near = Fraction(value.approx(40).as_string())
    factors = fmpz_poly([int(each.as_string()) for each in value.poly()]).factor()[1]
    polynomials = [[int(c) for c in factor.coeffs()] for factor, _ in factors]
    least = min(polynomials, key=lambda each: abs(sum((c * near**k for k, c in enumerate(each)), Fraction(0))))
    if len(least) == 3:
        centre = Fraction(-least[1], 2 * least[2])
        root = sqrt(centre**2 - Fraction(least[0], least[2]))
        return folded(centre + (root if near > centre else -root)), near
    if not any(least[1:-1]):
        root = num(abs(Fraction(least[0], least[-1]))) ** Fraction(1, len(least) - 1)
        return folded(root if near > 0 else -root), near
    return num(near), near
