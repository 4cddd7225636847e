"""What the polynomial solver should be told about the atoms of a problem, which it takes for mere variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import combinations, islice, product

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form, polynomial
from stabproof.kernel.logic import congruence, discharge, tautology
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.algebra.fractions import common_unit
from stabproof.provers.algebra.laws import law
from stabproof.provers.algebra.signs import sign_fact
from stabproof.provers.algebra.special import ranges
from stabproof.provers.algebra.vectors import about_basis, about_norms
from stabproof.provers.context import Context, Effort
from stabproof.provers.matching import head, is_structure
from stabproof.provers.tactics import assume, by_algebra, instance
from stabproof.terms.build import ONE, ZERO, all_of, eq, exp, product_of, rational
from stabproof.terms.signature import BINDERS
from stabproof.terms.sorts import BOOL, EXT, INT, REAL, VEC, is_number
from stabproof.terms.tree import Term, as_term, make

_MOST_PAIRS = 15
_SEEN_THROUGH = frozenset({"abs", "min", "max", "ite", "floor", "ceil", "real", "inner", "norm", "sqrt", "exp", "log"})


def visible(formulas: Sequence[Term]) -> list[Term]:
    """The subterms outside binders that algebra leaves standing, one for each normal form."""
    found: dict[Term, Term] = {}
    seen, pending = set(), list(reversed(formulas))
    while pending:
        term = pending.pop()
        if term not in seen and term.op != "lam":
            seen.add(term)
            if not is_structure(term):
                found.setdefault(normal_form(term), term)
            if term.op not in BINDERS:
                pending += term.args[:1] if term.op == "provided" else reversed(term.args)
    return list(found.values())


def about_atoms(formulas: Sequence[Term], context: Context, nonlinear: bool) -> list[Theorem]:
    """Facts about the atoms of the formulas, of which the first is the goal."""
    terms = visible(formulas)
    by_op: dict[str, list[Term]] = {}
    for term in terms:
        if all(arg.sort != EXT for arg in term.args):
            by_op.setdefault(term.op, []).append(term)
    thorough = context.effort > Effort.QUICK
    found = [instance(f"numbers.{name}") for op, name in (("pi", "pi"), ("dim", "dimension")) if op in by_op]
    found += about_basis(by_op.get("basis", []))
    if thorough or formulas[0].op != "eq":
        found += _opaque_signs(terms if thorough else visible(formulas[:1]), context)
    found += _congruences(terms, formulas)
    found += _finite_integrals([term for term in terms if term.op == "integ"], context)
    exponents = [term.args[0] for term in by_op.get("exp", [])] + [ONE] * ("e" in by_op)
    logs = [term.args[0] for term in by_op.get("log", [])]
    roots = [] if nonlinear else [term.args[0] for term in by_op.get("sqrt", [])]
    for name, arguments, neutral in (("exp", exponents, ZERO), ("log", logs, ONE), ("sqrt", roots, ONE)):
        pairs = [(each, neutral) for each in arguments] + list(
            islice(combinations(arguments, 2), _MOST_PAIRS * thorough)
        )
        found += [law(f"{name}_increasing", a=a, b=b) for a, b in pairs]
    if thorough:
        found += [instance("numbers.exp_tangent", x=each) for each in exponents]
        found += [law("log_tangent", a=each) for each in logs]
        found += [law("log_against", a=a, b=b) for a, b in islice(product(logs, exponents), 6)]
        found += [instance("special.pythagoras", x=term.args[0]) for term in by_op.get("sin", []) if nonlinear]
        found += _exponential_products(exponents) if nonlinear else []
        found += bounds_of_constants(terms)
        found += ranges(terms)
        found += _roundings([*by_op.get("floor", []), *by_op.get("ceil", [])])
        found += about_norms(terms, visible(formulas[:1]), context) if "norm" in by_op else []
    found += _powers(by_op.get("pow", []), thorough)
    return found


def _finite_integrals(terms: list[Term], context: Context) -> list[Theorem]:
    if not terms:
        return []
    from stabproof.provers.measure.integrable import granted

    return [found for term in terms if (found := granted(term, context))]


def _opaque_signs(terms: list[Term], context: Context) -> Iterator[Theorem]:
    for term in terms:
        if not is_number(term.sort) or not term.args or term.op in _SEEN_THROUGH or term.op == "apply":
            continue
        if (found := context.quick(term >= 0) if term.sort == EXT else sign_fact(term, context)) is not None:
            yield found


def bounds_of_constants(terms: list[Term]) -> Iterator[Theorem]:
    for term in terms:
        if term.sort == REAL and not term.free and term.op not in ("sqrt", "abs", "min", "max"):
            yield from _bounds(term)


@lru_cache(maxsize=1_000)
def _bounds(term: Term) -> list[Theorem]:
    """Close rational bounds on a number such as log(2). Long ones would slow z3."""
    from stabproof.kernel.evaluation import evaluate, value_of

    span = value_of(term, 0, 64, 2_000)
    if span is None or not 1e-30 < abs(middle := float(span.low)) < 1e30:
        return []
    centre = Fraction(f"{middle:.9e}")
    try:
        return [
            evaluate(all_of(term > centre - abs(centre) / 10**8, term < centre + abs(centre) / 10**8), 0, 128, 5_000)
        ]
    except Rejected:
        return []


def _congruences(terms: list[Term], formulas: Sequence[Term]) -> Iterator[Theorem]:
    """f(a) = f(b) where a = b, for arguments that could turn out equal."""
    equated = frozenset[Term]().union(*(formula.free for formula in formulas if _has_equation(formula)))
    calls = [
        term for term in terms if term.args and term.sort.kind != "function" and term.op not in _SEEN_THROUGH - {"norm"}
    ]
    count = 0
    for first, second in combinations(calls[:40], 2):
        pairs = _differences(first, second) if head(first) == head(second) else None
        if not pairs or any(a.sort != INT and (a.free | b.free).isdisjoint(equated) for a, b in pairs):
            continue
        equations = [eq(a, b) for a, b in pairs]
        if not any(normal_form(each).op == "false" for each in equations):
            yield discharge(congruence(first, second, *map(assume, equations)), all_of(*equations))
            if (count := count + 1) == _MOST_PAIRS:
                return


def _has_equation(formula: Term) -> bool:
    return formula.op == "eq" or (
        formula.op in ("and", "or", "implies", "not") and any(map(_has_equation, formula.args))
    )


def _differences(first: Term, second: Term) -> list[tuple[Term, Term]] | None:
    """The arguments in which two terms of one shape differ."""
    if first == second:
        return []
    if head(first) != head(second) or len(first.args) != len(second.args) or not first.args or first.op == "lam":
        return None
    found = []
    for a, b in zip(first.args, second.args, strict=True):
        if a.sort.kind == "function" and a.sort == b.sort:
            inner = _differences(a, b)
            if inner is None:
                return None
            found += inner
        elif a != b:
            if not ({a.sort, b.sort} <= {INT, REAL} or (a.sort == b.sort and a.sort not in (BOOL, EXT))):
                return None
            found.append((a, b))
    return found if first.sort != VEC or len(found) < 3 else None


def _exponential_products(exponents: list[Term]) -> Iterator[Theorem]:
    """Each exponential as a product of powers of a few, so that exp(2x) is known to be exp(x)^2."""
    multiples: dict[poly.Monomial, list[Fraction]] = {}
    for exponent in exponents:
        for monomial, times in polynomial(exponent).items():
            multiples.setdefault(monomial, []).append(poly.exact(times))
    units = {monomial: reduce(common_unit, times) for monomial, times in multiples.items()}
    for exponent in exponents:
        counts = {
            monomial: poly.exact(times) / abs(units[monomial]) for monomial, times in polynomial(exponent).items()
        }
        if all(len(multiples[monomial]) == 1 for monomial in counts) or sum(map(abs, counts.values())) > 8:
            continue
        powers = [(exp(abs(units[monomial]) * poly.monomial_term(monomial)), int(n)) for monomial, n in counts.items()]
        below, above = ([base ** abs(n) for base, n in powers if (n < 0) == side] for side in (True, False))
        yield by_algebra(product_of([exp(exponent), *below]), product_of(above))


def _roundings(terms: list[Term]) -> Iterator[Theorem]:
    """Cases on the small integer by which two roundings differ. z3 would try their unbounded values one by one."""
    for first, second in islice(combinations(terms, 2), _MOST_PAIRS):
        a, b = (
            {monomial: c for monomial, c in polynomial(term.args[0]).items() if monomial} for term in (first, second)
        )
        if a and a.keys() == b.keys() and len(ratios := {poly.exact(b[each] / a[each]) for each in a}) == 1:
            ratio = ratios.pop()
            for value in (-1, 1):
                case = eq(ratio.denominator * second - ratio.numerator * first, value)
                yield tautology(make("or", case, make("not", case)))


def _by_parity(base: Term, exponent: Term) -> Iterator[Theorem]:
    """A power of a negative number is that of its square, times the number itself if the exponent is odd."""
    half = normal_form(exponent / 2)
    half = half if half.sort == INT else make("floor", half)
    yield instance("numbers.power_power", a=base, m=2, n=half)
    yield instance("numbers.power_add", a=base, m=2 * half, n=1)
    yield law("power_exponent", a=base**2, b=0, c=half)
    for even in (2 * half, 2 * half + 1):
        yield discharge(congruence(base**exponent, base**even, assume(eq(exponent, even))), eq(exponent, even))


def _powers(powers: list[Term], thorough: bool) -> Iterator[Theorem]:
    symbolic = [term for term in powers if rational(term.args[1]) is None]
    for base, exponent in (term.args for term in symbolic):
        yield law("power_exponent", a=base, b=0, c=exponent)
        if thorough:
            yield law("power_exponent", a=base, b=1, c=exponent)
        if thorough and exponent.sort == INT and (rational(base) or 0) < 0:
            yield from _by_parity(base, exponent)
    for first, second in islice(combinations(symbolic, 2), _MOST_PAIRS * thorough):
        for (a, m), (b, n) in ((first.args, second.args), (second.args, first.args)):
            gap = rational(normal_form(n - m))
            if normal_form(a) == normal_form(b):
                yield law("power_exponent", a=a, b=m, c=n)
                if m.sort == n.sort == INT and gap is not None and 0 < gap <= 8:
                    yield instance("numbers.power_add", a=a, m=m, n=as_term(gap))
            elif gap == 0:
                yield law("power_base", a=a, b=b, c=m)
