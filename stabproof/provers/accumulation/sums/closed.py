"""Closed forms of finite sums: an antidifference F is proposed, and F(k + 1) - F(k) is checked against the body.

A polynomial times a geometric term has one of the same kind, and so has a body that telescopes on its face.
For other hypergeometric terms, SymPy runs Gosper's algorithm.
"""

from __future__ import annotations

from math import comb

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form
from stabproof.kernel.polynomials import Monomial
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.linear import by_monomial, line, monomial_term, numeral
from stabproof.provers.accumulation.products import partial_fractions, tidy
from stabproof.provers.accumulation.sums import ranges
from stabproof.provers.accumulation.sums.binomials import whole_row
from stabproof.provers.accumulation.sums.factorials import same_terms
from stabproof.provers.accumulation.sums.telescoping import differences
from stabproof.provers.accumulation.values import Value, either, equation_for
from stabproof.provers.algebra.simplifier import simplify
from stabproof.provers.context import Context, Effort
from stabproof.provers.lemmas.laws import law
from stabproof.provers.steps import (
    Inside,
    attempt,
    decided,
    inside,
    instead,
    is_finite_sum,
    outermost,
    rewritten,
    use,
)
from stabproof.provers.tactics import left, replacing, restate, right, transitive
from stabproof.terms.build import DIM, ONE, ZERO, basis, conjuncts, eq, exp, product_of, total
from stabproof.terms.definedness import defined
from stabproof.terms.sorts import VEC
from stabproof.terms.substitution import operations, replace, substitute
from stabproof.terms.tree import Term

_WRITTEN_OUT = 12
_HYPERGEOMETRIC = frozenset("var num add mul neg div pow exp factorial binomial".split())


def finite_value(term: Term, context: Context) -> Value | None:
    _, low, high = term.args
    existence = use("sums.finite", context, f=term.args[0] if term.sort != VEC else ranges.ONES, a=low, b=high)
    count = ranges.length(term)
    if (count is not None and count <= _WRITTEN_OUT and term.free) or (count is None and context.quick(high < low)):
        return Value(existence, ranges.written_out(term, context) if count else ranges.law("empty", term, context))
    if count is not None and count <= 2000 and not term.free:
        return None  # evaluation is quicker
    if "binomial" in operations(term) and (row := attempt(whole_row, term, context)) is not None:
        return Value(existence, row)
    within = inside(term, context)
    k = within.point
    if "basis" in operations(term) and (single := attempt(_on_one_axis, term, within, context)) is not None:
        return Value(existence, single)
    plain = _with_inner_values(within.body, within.context)
    potential = antidifference(right(plain), k, within.context)
    if potential is None:
        return None
    if not context.quick(low <= high + 1):
        return either(low <= high + 1, term, context)
    for divisor in conjuncts(defined(potential)):
        if divisor.op == "not" and k not in divisor.free and not decided(divisor, context):
            return either(divisor, term, context)
    step = substitute(potential, {k: k + 1}) - potential
    same = transitive(plain, same_terms(right(plain), step, within.context))
    summed = ranges.law("termwise", term, context, within.everywhere(same), g=within.function(step))
    return Value(existence, transitive(summed, ranges.telescoped(within.function(potential), low, high, context)))


def _with_inner_values(body: Term, context: Context) -> Theorem:
    inner = (attempt(equation_for, part, context) for part in outermost(body, "sum", "integral"))
    return replacing(body, *filter(None, inner))


def by_inner_values(goal: Term, context: Context) -> Theorem | None:
    """Put closed forms for the sums and integrals inside a sum that has none itself."""
    nested = [each for each in outermost(goal, "sum") if is_finite_sum(each) and "sum" in operations(each.args[0])]
    equations = [ranges.with_body(each, context, _with_inner_values) for each in nested]
    return (
        rewritten(goal, equations, context, instead) if any(left(each) != right(each) for each in equations) else None
    )


def _on_one_axis(term: Term, within: Inside, context: Context) -> Theorem | None:
    """A sum over the coordinates whose terms have Kronecker's delta as a factor."""
    body, axis = normal_form(within.body), basis(within.point)
    for delta in (part for part in outermost(body, "inner") if axis in part.args and term.args[1:] == (ONE, DIM)):
        other = delta.args[delta.args[0] == axis]
        if other.op == "basis" and within.point not in other.free:
            found = law("kronecker", context, f=within.function(replace(body, {delta: ONE})), j=other.args[0])
            return restate(found, eq(term, right(found)))
    return None


def antidifference(body: Term, k: Term, context: Context) -> Term | None:
    """A guess at F with F(k + 1) - F(k) equal to the body."""
    potential, remainder = differences(body, k)
    groups: dict[Monomial, dict[int, Term]] = {}
    for monomial, factor in by_monomial(remainder, k).items():
        degree = sum(int(times) for atom, times in monomial if atom.term == k)
        groups.setdefault(tuple(item for item in monomial if item[0].term != k), {})[degree] = poly.as_term(factor)
    parts = [_polynomial_times_geometric(factors, monomial, k) for monomial, factors in groups.items()]
    if all(part is not None for part in parts):
        return total(
            [
                *([potential] if by_monomial(potential, k) or not parts else []),
                *(part for part in parts if part is not None),
            ]
        )
    plain = right(simplify(body, context)) if "log" in operations(body) else partial_fractions(body, k)
    if plain != body:
        potential, remainder = differences(plain, k)
        if not any(by_monomial(remainder, k)):
            return potential + k * remainder
    if context.effort == Effort.FULL and _may_telescope(body, k):
        from stabproof.provers.symbolic.proposals import antidifference as gosper

        return gosper(body, k, context)
    return None


def _may_telescope(body: Term, k: Term) -> bool:
    """A pole at one place alone can't cancel, which spares SymPy's start for 1/k^2 and its like."""
    atoms = {atom.term for monomial in by_monomial(body, k) for atom, _ in monomial}
    if any(atom.op not in _HYPERGEOMETRIC or (atom.op == "pow" and k in atom.args[0].free) for atom in atoms):
        return False
    below = [atom.args[1] for atom in atoms if atom.op == "div"]
    return not (len(below) == 1 and (line(below[0], k) or (below[0].op == "factorial" and k not in atoms)))


def geometric(monomial: Monomial, k: Term) -> tuple[Term, Term, Term] | None:
    """G, a and b such that the monomial H has G(k + 1) = a*H(k) and G(k) = b*H(k), so that no base divides."""
    factors, up, down = [], ONE, ONE
    for atom, times in monomial:
        term, inverse = (atom.term.args[1], True) if atom.term.op == "div" else (atom.term, False)
        shape = line(term.args[-1], k) if term.op in ("exp", "pow") else None
        if shape is None or (term.op == "pow" and k in term.args[0].free):
            return None
        factor = monomial_term(((atom, times),))
        rate = shape[1] * times
        if term.op == "exp":
            up = up * exp(rate)
        elif not inverse and (numeral(rate) or 0) < 0:
            down, factor = down * term.args[0] ** -rate, substitute(factor, {k: k - 1})
        else:
            up = up / term.args[0] ** rate if inverse else up * term.args[0] ** rate
        factors.append(factor)
    return product_of(factors), normal_form(up), normal_form(down)


def _polynomial_times_geometric(factors: dict[int, Term], monomial: Monomial, k: Term) -> Term | None:
    """Q*G, where a*Q(k + 1) - b*Q(k) is the polynomial."""
    found = geometric(monomial, k)
    if found is None:
        return None
    base, up, down = found
    lift = int(up == down)
    solution: dict[int, Term] = {}
    for j in range(max(factors), -1, -1):
        higher = total(comb(i, j) * each for i, each in solution.items())
        solution[j + lift] = tidy((factors.get(j, ZERO) - up * higher) / (up * (j + 1) if lift else up - down))
    return total(each * k**i if i else each for i, each in solution.items()) * base
