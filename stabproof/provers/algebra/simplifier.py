"""Rewriting that needs the facts: logarithms of products, roots, powers, and corners whose side is known.

It works from the leaves up, and leaves binders alone. Each positive product is first written as an exponential,
for which the kernel's normal form knows the laws, and then read back as powers and roots of its factors.
"""

from __future__ import annotations

import math
from fractions import Fraction

from flint import fmpq

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form, normalize, polynomial
from stabproof.kernel.logic import congruence, modus_ponens, tautology
from stabproof.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.algebra.fractions import Factors, equal, factored, factors_of
from stabproof.provers.algebra.laws import law
from stabproof.provers.algebra.signs import signs_of
from stabproof.provers.context import Context, Effort
from stabproof.provers.methods import Method
from stabproof.provers.tactics import both, by_algebra, instance, reflexive, replacing, right, symmetric, transitive
from stabproof.terms.build import absolute, eq, exp, log, negation, product_of, rational, sqrt, total
from stabproof.terms.sorts import EXT, INT, REAL
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, num, rebuild

_SIDE = Effort.STANDARD


def simplify(term: Term, context: Context) -> Theorem:
    """term = a simpler term, for a number or a formula. Terms that differ only by these laws get one normal form."""
    return context.kept(("simplified", term, min(context.effort, _SIDE)), lambda: _simplify(term, context))


def _simplify(term: Term, context: Context) -> Theorem:
    if term.op == "lam" or operations(term).isdisjoint(_STEPS):
        return reflexive(term)
    context.check_time()
    changes = [simplify(arg, context) for arg in term.args]
    rebuilt = rebuild(term, [right(each) for each in changes])
    current = reflexive(term) if rebuilt == term else congruence(term, rebuilt, *changes)
    step = _STEPS.get(right(current).op)
    if step is None or (term.op != "ite" and any(arg.sort == EXT for arg in right(current).args)):
        return current
    try:
        # Side conditions are easier as they stand than simplified in their turn.
        following = step(right(current), context.without(Method.SIMPLIFICATION))
    except Rejected:
        following = None
    if following is None:
        return current
    tidy = [normalize(right(following))] if right(following).op == "mul" else []
    return transitive(current, following, *tidy)


def _then(first: Theorem | None, second: Theorem | None) -> Theorem | None:
    return first if second is None else second if first is None else transitive(first, second)


def _corner(term: Term, context: Context) -> Theorem | None:
    if term.op == "abs":
        inside = term.args[0]
        options = [(inside, [inside >= 0]), (-inside, [inside <= 0])]
    else:
        options = [(a, [a <= b if term.op == "min" else b <= a for b in term.args if b is not a]) for a in term.args]
    for value, conditions in options:
        proofs = [proof for condition in conditions if (proof := context.quick(condition)) is not None]
        if len(proofs) == len(conditions):
            return smt(eq(term, value), "linear", 5_000, *proofs)
    return _absolute(term, context) if term.op == "abs" else None


def _absolute(term: Term, context: Context) -> Theorem | None:
    """Factors of known sign come out."""
    found = factors_of(term.args[0])
    known, unknown = _oriented(found, context, NONNEGATIVE)
    if not known.powers:
        return None
    value = Factors(abs(known.coefficient), known.powers).term
    value = value * absolute(Factors(Fraction(1), unknown).term) if unknown else value
    squares, sign = equal(value**2, term.args[0] ** 2, context), context.prove(value >= 0, _SIDE)
    if squares is None or sign is None:
        return None
    return modus_ponens(law("abs_is", a=term.args[0], b=value), both(sign, squares))


def _choice(term: Term, context: Context) -> Theorem | None:
    test, then, otherwise = term.args
    for condition, value in ((test, then), (negation(test), otherwise)):
        if (proof := context.quick(condition)) is not None:
            return tautology(eq(term, value), instance("logic.ite", a=then, b=otherwise, c=test), proof)
    return None


def _oriented(found: Factors, context: Context, wanted: frozenset[int]) -> tuple[Factors, tuple[tuple[Term, int], ...]]:
    """The factors that have the wanted sign, negated where need be, and the others."""
    coefficient, known, unknown = found.coefficient, [], []
    for base, exponent in found.powers:
        signs = signs_of(base, context, _SIDE).signs
        if signs <= wanted:
            known.append((base, exponent))
        elif signs <= (NEGATIVE if wanted == POSITIVE else NONPOSITIVE):
            known.append((normal_form(-base), exponent))
            coefficient *= Fraction(-1) ** exponent
        else:
            unknown.append((base, exponent))
    return Factors(coefficient, tuple(known)), tuple(unknown)


def as_exponential(term: Term, context: Context) -> Theorem | None:
    """term = exp(a sum of logarithms of its factors), for a positive term."""
    known, unknown = _oriented(factors_of(term), context, POSITIVE)
    if unknown:
        # Factors of unknown sign stay together: their product is positive.
        rest = Factors(Fraction(1 if known.coefficient > 0 else -1), unknown).term
        known = Factors(abs(known.coefficient), (*known.powers, (rest, 1)))
    split = equal(term, known.term, context) if known.coefficient > 0 else None
    if split is None:
        return None
    equations, exponents = [], [log(known.coefficient)]
    for base, count in known.powers:
        if (equation := _factor_as_exponential(base, context)) is None:
            return None
        equations.append(equation)
        exponents.append(count * right(equation).args[0])
    replaced = replacing(known.term, *equations)
    return transitive(split, replaced, by_algebra(right(replaced), exp(total(exponents))))


def same_exponential(first: Term, second: Term, context: Context) -> Theorem | None:
    """first = second, for positive products of powers and roots."""
    a, b = as_exponential(first, context), as_exponential(second, context)
    if a is None or b is None or normal_form(right(a)) != normal_form(right(b)):
        return None
    return transitive(a, by_algebra(right(a), right(b)), symmetric(b))


def _factor_as_exponential(base: Term, context: Context) -> Theorem | None:
    if base.op == "exp":
        return reflexive(base)
    if (
        base.op in ("sqrt", "pow")
        and base.args[0].sort != EXT
        and (found := _power_as_exponential(base, context)) is not None
    ):
        return found
    inverse = context.axiom("numbers.exp_log", _SIDE, x=base)
    return None if inverse is None else symmetric(inverse)


def _power_as_exponential(term: Term, context: Context) -> Theorem | None:
    base = term.args[0]
    general = (
        law("sqrt_exponential", a=base) if term.op == "sqrt" else instance("numbers.power", a=base, b=term.args[1])
    )
    found = context.discharged(general, _SIDE)
    inner = None if found is None else _logarithm(log(base), context)
    return found if found is None or inner is None else transitive(found, replacing(right(found), inner))


def _logarithm(term: Term, context: Context) -> Theorem | None:
    inside = as_exponential(term.args[0], context)
    if inside is None:
        return _argument(term, context)
    replaced = congruence(term, log(right(inside)), inside)
    return transitive(replaced, by_algebra(right(replaced), normal_form(right(replaced))))


def _argument(term: Term, context: Context) -> Theorem | None:
    """Fractions in the arguments are cancelled, so that equal atoms are seen to be equal."""
    changes = [
        found
        for arg in term.args
        if arg.sort == REAL and "div" in operations(normal_form(arg)) and (found := factored(arg, context)) is not None
    ]
    return replacing(term, *changes) if changes else None


def _exponential(term: Term, context: Context) -> Theorem | None:
    """exp(q*log(a) + b) = a^q * exp(b) for a rational q, with a^q as a whole power times a power of a root."""
    tidy = _cancelled(term, context)
    exponent = right(tidy).args[0]
    factors, equations, rest = [], [], {}
    for monomial, times in polynomial(exponent).items():
        single = monomial[0][0].term if len(monomial) == 1 and monomial[0][1] == 1 else None
        power = poly.exact(times)
        inverse = None
        if single is not None and single.op == "log" and single.free and abs(power) <= 24 >= power.denominator:
            inverse = context.axiom("numbers.exp_log", _SIDE, x=single.args[0])
        if single is None or inverse is None:
            rest[monomial] = times
            continue
        base, whole = single.args[0], math.floor(power)
        factors.append(base**whole)
        equations.append(symmetric(inverse))
        if power != whole:
            order = power.denominator
            root = sqrt(base) if order == 2 else base ** Fraction(1, order)
            general = (
                law("sqrt_exponential", a=base) if order == 2 else instance("numbers.power", a=base, b=root.args[1])
            )
            if (found := context.discharged(general, _SIDE)) is None:
                return tidy
            factors.append(root ** int((power - whole) * order))
            equations.append(found)
    if not factors:
        return tidy
    exponential = exp(poly.as_term(rest))
    value = product_of([*factors, exponential])
    back = replacing(value, *equations, reflexive(exponential))
    return transitive(tidy, by_algebra(right(tidy), right(back)), symmetric(back))


def _cancelled(term: Term, context: Context) -> Theorem:
    """exp(t), with the coefficient of each logarithm in t in lowest terms."""
    exponent = term.args[0]
    if "div" not in operations(normal_form(exponent)):
        return reflexive(term)
    groups: dict[poly.Monomial, dict[poly.Monomial, fmpq]] = {}
    for monomial, times in polynomial(exponent).items():
        logs = tuple(item for item in monomial if item[0].term.op == "log")
        groups.setdefault(logs, {})[tuple(item for item in monomial if item not in logs)] = times
    value = total(factors_of(poly.as_term(part)).term * poly.monomial_term(logs) for logs, part in groups.items())
    same = equal(exponent, value, context)
    return reflexive(term) if same is None else congruence(term, exp(value), same)


def _power(term: Term, context: Context) -> Theorem | None:
    base, exponent = term.args
    value = rational(normal_form(exponent))
    if value is not None and value.denominator == 1:
        return None
    if (found := _power_as_exponential(term, context)) is not None:
        return _then(found, _exponential(right(found), context))
    if value == Fraction(1, 2) and (facts := context.axiom("numbers.sqrt", _SIDE, x=base)) is not None:
        half = base ** Fraction(1, 2)
        root = transitive(by_algebra(term, half), tautology(eq(half, sqrt(base)), facts))
        return _then(root, _root(sqrt(base), context))
    offset = int(polynomial(exponent).get((), 0)) if exponent.sort == INT else 0
    if not 0 < offset <= 8:
        return _argument(term, context)
    split = context.axiom("numbers.power_add", Effort.QUICK, a=base, m=normal_form(exponent - offset), n=num(offset))
    return None if split is None else transitive(by_algebra(term, split.conclusion.args[0]), split)


def _root(term: Term, context: Context) -> Theorem | None:
    """sqrt(a^2 * b * c) = |a| sqrt(b) sqrt(c), for b, c >= 0."""
    if rational(term.args[0]) is not None:
        return None
    known, unknown = _oriented(factors_of(term.args[0]), context, NONNEGATIVE)
    odd = tuple((base, 1) for base, exponent in unknown if exponent % 2)
    if known.coefficient < 0 and not odd:
        return None
    outside = [base ** (exponent // 2) for base, exponent in known.powers]
    outside += [absolute(base) ** (exponent // 2) for base, exponent in unknown]
    radicands = [num(abs(known.coefficient)), *(base for base, exponent in known.powers if exponent % 2)]
    if odd:
        radicands.append(Factors(Fraction(1 if known.coefficient > 0 else -1), odd).term)
    value = product_of([*outside, *(exp(each.args[0] / 2) if each.op == "exp" else sqrt(each) for each in radicands)])
    if normal_form(value) == normal_form(term):
        return None
    square, sign = equal(value**2, term.args[0], context), context.prove(value >= 0, _SIDE)
    if square is None or sign is None:
        return None
    return modus_ponens(law("sqrt_is", a=term.args[0], b=value), both(sign, square))


_STEPS = {
    "abs": _corner,
    "min": _corner,
    "max": _corner,
    "ite": _choice,
    "log": _logarithm,
    "exp": _exponential,
    "pow": _power,
    "sqrt": _root,
    **dict.fromkeys(("erf", "erfc", "Gamma", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "atanh"), _argument),
}
