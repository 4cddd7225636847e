"""Proposing antiderivatives. The caller checks each by differentiating it.

A table covers what papers integrate: a polynomial times a Gaussian or an exponential, powers and logarithms of a
linear term, and a function of u times u'. SymPy is asked about the rest.
"""

from __future__ import annotations

from math import comb

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.derivatives import derivative
from stabproof.provers.accumulation.linear import coefficients, line, numeral
from stabproof.provers.accumulation.products import Product, natural, partial_fractions, products, tidy
from stabproof.provers.context import Context, Effort
from stabproof.provers.steps import attempt, decided
from stabproof.terms.build import PI, ZERO, exp, log, product_of, sqrt, total
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, lam, make

_UNKNOWN = frozenset({"apply", "call", "sum", "integral", "integ", "floor", "ceil", "factorial", "binomial", "Gamma"})


def antiderivative(body: Term, x: Term, context: Context) -> Term | None:
    """A guess, for the range in which the context puts x."""
    found, rest = [], []
    polynomials: dict[Term, list[Term]] = {}
    for product in products(partial_fractions(body, x), x):
        degree = natural(product.powers.get(x, ZERO))
        if degree is not None and set(product.powers) <= {x} and product.exponent != ZERO:
            polynomials.setdefault(product.exponent, []).append(product.coefficient * x**degree)
        elif part := _of_a_line(product, x, context):
            found += part
        else:
            rest.append(product)
    for exponent, terms in polynomials.items():
        part = _times_exponential(coefficients(total(terms), x) or [], exponent, x, context)
        found += part
        rest += [] if part else [each for term in terms for each in products(term * exp(exponent), x)]
    others = [(product, _by_substitution(product, x, context)) for product in rest]
    found += [part for _, parts in others for part in parts]
    if unsolved := [product.term for product, parts in others if not parts]:
        if context.effort < Effort.FULL or any(_is_opaque(product, x) for product in rest):
            return None
        from stabproof.provers.symbolic.proposals import integrated

        if (remainder := integrated(normal_form(total(unsolved)), x, context)) is None:
            return None
        found.append(remainder)
    return total(found)


def _is_opaque(product: Product, x: Term) -> bool:
    return not operations(*product.powers, product.exponent).isdisjoint(_UNKNOWN)


def _logarithm(u: Term, context: Context) -> Term:
    return log(-u if context.quick(u < 0) else u)


def _of_a_line(product: Product, x: Term, context: Context) -> list[Term]:
    """x^n * u^s * log(u)^m, for one linear u."""
    powers = dict(product.powers)
    logs = [base for base in powers if base.op == "log"]
    m = powers.pop(logs[0]) if logs else ZERO
    u = logs[0].args[0] if logs else next((base for base in powers if base != x), x)
    s, n = powers.pop(u, ZERO), natural(powers.pop(x, ZERO))
    shape = line(u, x)
    if powers or n is None or shape is None or product.exponent != ZERO:
        return []
    parts = []
    for j in range(n + 1):
        weight = tidy(product.coefficient * comb(n, j) * (-shape[0]) ** (n - j) / shape[1] ** (n + 1))
        if numeral(weight) != 0:
            if (part := _power_and_log(u, normal_form(s + j + 1), m, context)) is None:
                return []
            parts.append(weight * part)
    return [total(parts)]


def _power_and_log(u: Term, s: Term, m: Term, context: Context) -> Term | None:
    """The integral of u^(s - 1) * log(u)^m with respect to u."""
    if numeral(s) == 0:
        if numeral(m) == 0:
            return _logarithm(u, context)
        return _logarithm(log(u), context) if numeral(m) == -1 else log(u) ** normal_form(m + 1) / (m + 1)
    count = natural(m)
    if count is None:
        return None
    power = sqrt(u) if numeral(2 * s) == 1 else u**s
    terms, factor = [], 1 / s
    for left in range(count, -1, -1):
        terms.append(normal_form(factor) * power * log(u) ** left if left else normal_form(factor) * power)
        factor = -left * factor / s
    return total(terms)


def _times_exponential(factors: list[Term], exponent: Term, x: Term, context: Context) -> list[Term]:
    """P*exp(E) has the antiderivative Q*exp(E) + c*(that of exp(E)), where Q' + E'*Q + c = P."""
    shape = coefficients(exponent, x)
    if shape is None or len(shape) not in (2, 3):
        return []
    degree, (_, b, a) = len(shape) - 1, [*shape, ZERO][:3]
    remainder, solution = list(factors), []
    for n in range(len(factors) - 1, degree - 2, -1):
        if degree == 1:
            q, place = tidy(remainder[n] / b), n
        else:
            q, place = tidy(remainder[n] / (2 * a)), n - 1
            remainder[place] = remainder[place] - b * q
        if place:
            remainder[place - 1] = remainder[place - 1] - place * q
        solution += [q * x**place if place else q] if numeral(q) != 0 else []
    parts = [term * exp(exponent) for term in solution]
    if degree == 2 and numeral(left_over := tidy(remainder[0])) != 0:
        if decided(a < 0, context) is None:
            return []
        root, centre = sqrt(tidy(-a)), tidy(-b / (2 * a))
        height = left_over * exp(tidy(-(b**2) / (4 * a))) * sqrt(PI) / (2 * root)
        parts.append(height * make("erf", root * (x - centre) if numeral(centre) != 0 else root * x))
    return parts or [ZERO]


def _by_substitution(product: Product, x: Term, context: Context) -> list[Term]:
    """u' * u^s and u' * exp(u), and failing those, what leads to an arctangent or to the logistic function."""
    inner = [(product.exponent, exp(product.exponent))] if product.exponent != ZERO else []
    for u, s in product.powers.items():
        outer = _power_and_log(u, normal_form(s + 1), ZERO, context)
        inner += [(u, outer)] if u != x and outer is not None else []
    for u, outer in inner:
        rule = attempt(derivative, lam(x, u), x)
        if rule is not None:
            statement = rule.conclusion.args[1] if rule.conclusion.op == "implies" else rule.conclusion
            rest = (
                product._replace(exponent=ZERO)
                if u == product.exponent
                else product._replace(powers={**product.powers, u: ZERO})
            )
            ratios = products(tidy(rest.term / statement.args[2]), x)
            if len(ratios) == 1 and not ratios[0].powers and ratios[0].exponent == ZERO:
                return [tidy(ratios[0].coefficient) * outer]
    return _of_a_quadratic(product, x, context) or _logistic(product, x, context)


def _of_a_quadratic(product: Product, x: Term, context: Context) -> list[Term]:
    """1/u for a quadratic u without roots, and 1/sqrt(u) between the roots."""
    if product.exponent != ZERO or len(set(product.powers.values())) != 1:
        return []
    u, s = product_of(list(product.powers)), numeral(next(iter(product.powers.values())))
    if (shape := coefficients(u, x)) is None or len(shape) != 3:
        return []
    c, b, a = shape
    if s == -1 and decided(4 * a * c - b**2 > 0, context):
        root = sqrt(tidy(4 * a * c - b**2))
        return [2 * product.coefficient / root * make("atan", (2 * a * x + b) / root)]
    if s is not None and 2 * s == -1 and decided(a < 0, context):
        root = sqrt(tidy(-a))
        return [-product.coefficient / root * make("atan", (2 * a * x + b) / (2 * root * sqrt(u)))]
    return []


def _logistic(product: Product, x: Term, context: Context) -> list[Term]:
    """1/(c + d*exp(a*x)), in the form whose limit is plain where the exponential grows."""
    if product.exponent != ZERO or [numeral(s) for s in product.powers.values()] != [-1]:
        return []
    parts = sorted(products(next(iter(product.powers)), x), key=lambda part: part.exponent != ZERO)
    if len(parts) != 2 or any(part.powers for part in parts) or parts[0].exponent != ZERO:
        return []
    c, d, shape = parts[0].coefficient, parts[1].coefficient, line(parts[1].exponent, x)
    if shape is None:
        return []
    return [-product.coefficient / (c * shape[1]) * _logarithm(d + c * exp(-parts[1].exponent), context)]
