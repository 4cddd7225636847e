"""Orders of growth: that some constant, from some point on, makes an inequality hold.

Each constant is the first of a few that sampling does not rule out. A sum is first bounded by the simplest term of its
order, and a logarithm by a multiple of one on the larger side. Each summand then gets a constant of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product

from stabproof.kernel.evaluation import truth_of
from stabproof.kernel.logic import discharge, generalize, instantiate, tautology
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.sums.rewriting import defined_value, rewritten_within
from stabproof.provers.algebra.arithmetic import ask
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import clauses_of
from stabproof.provers.lemmas.laws import law
from stabproof.provers.matching import summands
from stabproof.provers.methods import Method
from stabproof.provers.steps import attempt, first, is_finite_sum, need, outermost, proves, required
from stabproof.provers.tactics import assume, cut, exists_by, left, normal, obtain, parts_of, right, transitive
from stabproof.terms.build import FALSE, ONE, all_of, conjuncts, eq, log, product_of, rational, total
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import operations, replace, substitute
from stabproof.terms.tree import Term, num

_FACTORS = (1, 2, 4, 16, 256)
_START = num(3)  # from here on a logarithm is at least 1
_POWERS = (1, 2, 3, 4)
_UNSAMPLED = frozenset(("forall", "sum", "apply"))


def by_constants(goal: Term, context: Context) -> Theorem | None:
    chain = [goal]
    while found := [each for each in conjuncts(context.opened(chain[-1].args[0])[1]) if each.op == "exists"]:
        chain.append(found[0])
    constant, body = context.opened(chain[-1].args[0])
    if constant.sort != REAL or any(each.args[0].data not in (INT, REAL) for each in chain):
        return None
    if conjuncts(body)[0] != (constant > 0) or conjuncts(body)[-1].op != "forall":
        return None
    return _chosen(goal, context.without(Method.GROWTH).changed(effort=Effort.FULL))


def without_constant(goal: Term, context: Context) -> Theorem:
    """That no constant will do: along some powers of one integer, the ratio of the sides outgrows its logarithm."""
    inner = context.without(Method.GROWTH).changed(effort=Effort.FULL)
    return tautology(goal, discharge(_absurd(assume(goal.args[0]), (), inner), goal.args[0]))


def _absurd(fact: Theorem, names: tuple[Term, ...], context: Context) -> Theorem:
    if (claim := parts_of(fact)[-1]).conclusion.op == "exists":
        name, body = context.opened(claim.conclusion.args[0], fact.conclusion, *names)
        return obtain(claim, name, _absurd(assume(body), (*names, name), context))
    clause, m = clauses_of(claim)[-1], context.fresh("m", INT, *names)
    if clause.conclusion.op != "le" or names[-1] not in clause.conclusion.args[1].args or len(clause.variables) > 4:
        raise Rejected("it is no order of growth")
    small, large = clause.conclusion.args[0], substitute(clause.conclusion.args[1], {names[-1]: ONE})
    start = names[-2] if names[1:] else ONE
    paths = ([ONE, m, m**2, num(2)] + [1 / m, 1 / num(4)] * (each.sort == REAL) for each in clause.variables)
    for path in product(*paths):
        context.check_time()
        values = dict(zip(clause.variables, path, strict=True))
        a, b, where = (substitute(each, values) for each in (small, large, clause.premise))
        near, far = ({m: num(10**digits), start: _START} if names[1:] else {m: num(10**digits)} for digits in (9, 36))
        if truth_of(all_of(substitute(where, near), 3 * substitute(a / b, near) < substitute(a / b, far)), 1, 256, 999):
            break
    else:
        raise Rejected("the ratio seems to be bounded")
    there = context.assuming(m >= _START, m >= start)
    factor, growth = _ratio(log(m) * b, a, there)
    existence = law("log_unbounded", context, c=factor * names[-1], N=start)
    facts = [growth, proves(b > 0, there), required(there.discharged(instantiate(clause.theorem, *path), Effort.FULL))]
    beyond = parts_of(assume(existence.conclusion.args[0](m)))
    return obtain(existence, m, cut(required(ask(FALSE, [*facts, *beyond], "real", 1, context)), *beyond))


def _chosen(goal: Term, context: Context) -> Theorem:
    variable, body = context.opened(goal.args[0], goal)
    if conjuncts(body)[-1].op == "exists":
        values = map(num, _POWERS) if variable.sort == INT else [_START]
        return required(first(partial(_at, goal, value, context) for value in values))
    constant, bound = _constant(conjuncts(body)[-1], variable, context)
    return exists_by(goal, constant, need(context.knowing(bound), goal.args[0](constant)))


def _at(goal: Term, value: Term, context: Context) -> Theorem:
    body = goal.args[0](value)
    return exists_by(goal, value, need(context.knowing(_chosen(conjuncts(body)[-1], context)), body))


def _constant(claim: Term, unknown: Term, context: Context) -> tuple[Term, Theorem]:
    """A numeral for the unknown, and the claim there."""
    if claim.op == "forall":
        variable, body = context.opened(claim.args[0], claim)
        constant, proof = _constant(body, unknown, context)
        return constant, generalize(proof, variable)
    if claim.op == "implies" and unknown not in claim.args[0].free:
        constant, proof = _constant(claim.args[1], unknown, context.assuming(claim.args[0]))
        return constant, discharge(proof, claim.args[0])
    bound = conjuncts(claim)[-1]
    if bound.op != "le" or unknown in bound.args[0].free or unknown not in bound.args[1].args:
        raise Rejected("it is no order of growth")
    constant, proof = _ratio(bound.args[0], product_of(each for each in bound.args[1].args if each != unknown), context)
    known = context.knowing(need(context.only([proof]), substitute(bound, {unknown: constant})))
    return constant, proves(substitute(claim, {unknown: constant}), known)


def _ratio(small: Term, large: Term, context: Context) -> tuple[Term, Theorem]:
    """c, and small <= c*large."""
    sides = [_plain(side, context) for side in (small, large)]
    simple = context.only(fact for fact in context.facts if operations(fact.conclusion).isdisjoint(_UNSAMPLED))
    above = _estimated(right(sides[0]), True, outermost(right(sides[1]), "log"), simple)
    below = _estimated(right(sides[1]), False, [], simple)
    pieces = [_multiple(part, left(below), simple) for part in summands(right(above))]
    constant = normal(total(factor for factor, _ in pieces))
    known = context.only([*sides, above, below, *(proof for _, proof in pieces)])
    return constant, need(known, small <= constant * large)


def _plain(side: Term, context: Context) -> Theorem:
    """side = the same, with definitions put in and without the bars around it."""
    same = rewritten_within(side, context, defined_value)
    if right(same).op != "abs" or (sign := context.prove(right(same).args[0] >= 0, Effort.STANDARD)) is None:
        return same
    return transitive(same, need(context.only([sign]), eq(right(same), right(same).args[0])))


def _multiple(small: Term, large: Term, context: Context) -> tuple[Term, Theorem]:
    """With room to spare, since few points are sampled, and a loose bound is proved sooner."""
    factor = num(4 * required(next((c for c in _FACTORS if not context.hopeless(small <= c * large)), None)))
    return factor, proves(small <= factor * large, context)


def _estimated(term: Term, upward: bool, logarithms: list[Term], context: Context) -> Theorem:
    """term <= a simpler term of its order, or the other way round."""
    bounds = {
        part: (found, is_up)
        for part, is_up in _places(term, upward)
        if (found := attempt(_estimate, part, is_up, logarithms, context))
    }
    simpler = replace(term, {part: found.conclusion.args[is_up] for part, (found, is_up) in bounds.items()})
    known = context.knowing(*(found for found, _ in bounds.values()))
    return proves(term <= simpler if upward else simpler <= term, known)


def _places(term: Term, upward: bool) -> Iterator[tuple[Term, bool]]:
    """The sums and logarithms, each with whether it is to be bounded from above."""
    if term.op in ("sum", "log"):
        yield term, upward
    elif term.op != "lam":
        for place, arg in enumerate(term.args):
            yield from _places(arg, upward != (term.op == "neg" or (term.op, place) == ("div", 1)))


def _estimate(part: Term, upward: bool, logarithms: list[Term], context: Context) -> Theorem | None:
    if is_finite_sum(part):
        high = part.args[2]
        power = _exponent(part.args[0](high), high) + 1
        order = high ** num(power) if power > 0 else log(high) if power == 0 else ONE
        bounds = (part <= c * order if upward else order / c <= part for c in _FACTORS[1:4])
    else:
        bounds = (part <= c * other for other in logarithms if upward and part not in logarithms for c in _FACTORS[:3])
    return first(partial(_if_plausible, bound, context) for bound in bounds)


def _exponent(term: Term, variable: Term) -> Fraction:
    """Of the power of the variable that the term grows like."""
    if variable not in term.free or term == variable:
        return Fraction(term == variable)
    if term.op not in ("add", "mul", "div", "sqrt", "pow"):
        raise Rejected("it does not grow like a power")
    powers = [_exponent(arg, variable) for arg in term.args]
    if term.op in ("sqrt", "pow"):
        return powers[0] * (Fraction(1, 2) if term.op == "sqrt" else required(rational(normal(term.args[1]))))
    return max(powers) if term.op == "add" else powers[0] - powers[1] if term.op == "div" else sum(powers, Fraction(0))


def _if_plausible(goal: Term, context: Context) -> Theorem | None:
    return None if context.hopeless(goal) else context.prove_within(context.remaining / 3, goal)
