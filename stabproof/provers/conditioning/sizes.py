"""That a mean is finite, from the form of what is averaged. Domination by samples is for `measure`."""

from __future__ import annotations

from stabproof.kernel.algebra import polynomial
from stabproof.kernel.polynomials import as_term
from stabproof.kernel.signs import possible_signs
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.linear import monomial_term
from stabproof.provers.conditioning.ranges import range_of
from stabproof.provers.context import Context
from stabproof.provers.lemmas.laws import law
from stabproof.provers.measure.integrable import Integrable, existence, finite_value, follows, stated_size, stated_value
from stabproof.provers.measure.reading import is_finiteness
from stabproof.provers.methods import Method
from stabproof.provers.sealed import SURELY
from stabproof.provers.steps import first, is_finite_sum, outermost, required, use
from stabproof.provers.tactics import normal, restate
from stabproof.terms.build import ONE, OO, absolute, integ, norm, product_of, total
from stabproof.terms.sorts import EXT, OMEGA
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term, lam


def by_form(goal: Term, context: Context) -> Theorem | None:
    functions = [part.args[0] for part in outermost(goal, "integ", "has_integ")] if is_finiteness(goal) else []
    if not functions or any(each.data != OMEGA or each.sort.parts[1] == EXT for each in functions):
        return None
    point, facts = context.fresh("ω", OMEGA, goal), []
    for body in (function(point) for function in functions):
        if goal == (integ(point, body) < OO) and body.op == "abs":
            return size_of(body.args[0], point, context)
        value = finite_value(required(size_of(body, point, context)))
        facts += [value, existence(Integrable(value))]
    return follows(goal, *facts)


def size_of(body: Term, point: Term, context: Context) -> Theorem | None:
    """E[abs(body)] < oo."""
    goal = integ(point, absolute(body)) < OO
    rules = (_stated, _bounded, _conditional, _summed, _combined, _surely_bounded, _product)
    key = ("size", normal(goal), context.has_used(Method.INTEGRABILITY, point))
    found = context.kept(key, lambda: stated_size(goal, context) or first(rules, body, point, context))
    return None if found is None else restate(found, goal)


def _stated(body: Term, point: Term, context: Context) -> Theorem | None:
    if (known := stated_value(lam(point, body), context)) is not None:
        return use("measure.absolute", context, known.theorem, f=known.function, a=known.value)
    for fixed, moving in (body.args, body.args[::-1]) if body.op == "inner" else ():
        if point not in fixed.free and (length := stated_size(integ(point, norm(moving)) < OO, context)):
            return law("integrable_component", context, length, U=lam(point, moving), v=fixed)
    size = integ(point, body) < OO
    proof = None if -1 in possible_signs(body, {}) else stated_size(size, context) or context.quick(size)
    return None if proof is None else law("integrable_nonnegative", context, proof, X=lam(point, body))


def _bounded(body: Term, point: Term, context: Context) -> Theorem | None:
    values = body.args[1:] if body.op == "ite" else (body,)
    if any(point in normal(value).free for value in values):
        return None
    return law("integrable_bounded", context, X=lam(point, body), c=total(map(absolute, values)))


def _surely_bounded(body: Term, point: Term, context: Context) -> Theorem | None:
    if "surely_bounded" not in context.library or SURELY not in operations(*context.formulas):
        return None
    low, high = range_of(lam(point, body), context)
    return law("surely_bounded", context, X=lam(point, body), a=low, b=high)


def _conditional(body: Term, point: Term, context: Context) -> Theorem | None:
    if body.op != "apply" or body.args[0].op != "conditional":
        return None
    return law("conditional_integrable", context, X=body.args[0].args[0], Z=body.args[0].args[1])


def _summed(body: Term, point: Term, context: Context) -> Theorem | None:
    if not is_finite_sum(body) or point in (body.args[1] + body.args[2]).free:
        return None
    return law("integrable_sum", context, x=lam(point, body.args[0]), a=body.args[1], b=body.args[2])


def _combined(body: Term, point: Term, context: Context) -> Theorem | None:
    (monomial, weight), *others = polynomial(body).items()
    fixed = tuple(item for item in monomial if point not in item[0].term.free)
    if not others and weight == 1 and not fixed:
        return None
    unit, rest = monomial_term(tuple(item for item in monomial if item not in fixed)), as_term(dict(others))
    return law("integrable_linear", context, c=as_term({fixed: weight}), X=lam(point, unit), Y=lam(point, rest))


def _product(body: Term, point: Term, context: Context) -> Theorem | None:
    """Two factors, or one alone, whose squares are integrable; or a conditional mean times what is known."""
    [monomial, *others] = list(polynomial(body)) or [()]
    if others or not monomial or any(atom.term.op == "exp" for atom, _ in monomial):
        return None
    factors = [atom.term for atom, power in monomial for _ in range(int(power))]
    for place, factor in enumerate(factors):
        if factor.op == "apply" and factor.args[0].op == "conditional":
            X, Z = factor.args[0].args
            rest = lam(point, product_of([*factors[:place], *factors[place + 1 :]]))
            return law("integrable_known_multiple", context, A=rest, X=X, Z=Z)
    is_inner = len(factors) == 1 and factors[0].op == "inner"
    halves = factors[0].args if is_inner else [*factors, ONE][:2]
    if len(factors) not in (1, 2) or halves[0] == halves[1] or context.has_used(Method.INTEGRABILITY, point):
        return None
    if not any(map(_may_bound_squares, context.formulas)):
        return None
    X, Y = (lam(point, half) for half in halves)
    once = context.having_used(Method.INTEGRABILITY, point)
    return law("integrable_inner" if is_inner else "integrable_product", once, X=X, Y=Y)


def _may_bound_squares(formula: Term) -> bool:
    """It speaks of a square or a variance, or of each outcome. Finite means of other terms say nothing of squares."""
    if not operations(formula).isdisjoint(("pow", "exp", "Var({})", "Cov({}, {})", "Pr", "outer", SURELY)):
        return True
    return any(part.op == "forall" and part.args[0].data == OMEGA for part in subterms(formula)) or any(
        part.op in ("mul", "inner") and len(set(part.args)) < len(part.args) for part in subterms(formula)
    )
