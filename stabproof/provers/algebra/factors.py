"""Comparisons by factoring the difference of the sides, or by squaring them."""

from __future__ import annotations

from stabproof.kernel.algebra import normal_form, polynomial
from stabproof.kernel.logic import modus_ponens, tautology
from stabproof.kernel.signs import NONNEGATIVE, NONPOSITIVE, sign
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.arithmetic import ask
from stabproof.provers.algebra.fractions import Factors, equal, factors_of
from stabproof.provers.algebra.laws import law
from stabproof.provers.algebra.signs import signs_of
from stabproof.provers.context import Context, Effort
from stabproof.provers.matching import size
from stabproof.provers.methods import Method
from stabproof.provers.steps import is_inequality
from stabproof.provers.tactics import carry, restate, right
from stabproof.terms.build import all_of, eq, product_of
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, make


def by_factors(goal: Term, context: Context) -> Theorem | None:
    """Factor the difference of the sides. All factors but one must have known signs; that one is the new goal."""
    if not is_inequality(goal):
        return None
    gap = goal.args[1] - goal.args[0]
    found = factors_of(gap)
    if len(found.powers) == 1 and found.powers[0][1] == 1 and normal_form(found.term) == normal_form(gap):
        return None
    same = equal(gap, found.term, context)
    if same is None:
        return None
    direction, premises, open_ = 1 if found.coefficient > 0 else -1, list[Theorem](), list[tuple[Term, int]]()
    ordered = sorted(found.powers, key=lambda power: size(power[0]))
    for base, exponent in ordered:
        if exponent % 2 == 0 and goal.op == "le":
            continue
        last = base is ordered[-1][0] and not open_
        signs, evidence = signs_of(base, context, Effort.QUICK if last else Effort.STANDARD)
        known = signs <= NONNEGATIVE or signs <= NONPOSITIVE or exponent % 2 == 0
        if known and (goal.op == "le" or 0 not in signs):
            premises += evidence
            direction *= -1 if exponent % 2 and -1 in signs else 1
        else:
            open_.append((base, exponent))
    if len(open_) > 1 or (open_ and open_[0][1] % 2 == 0):
        return _together(goal, found, open_, direction, premises, same, context)
    for base, _ in open_:
        if (proof := context.prove(make(goal.op, *((0, base) if direction > 0 else (base, 0))))) is None:
            return None
        premises.append(proof)
    return restate(carry(sign(make(goal.op, 0, found.term), *premises), make(goal.op, 0, gap), same), goal)


def _together(
    goal: Term,
    found: Factors,
    open_: list[tuple[Term, int]],
    direction: int,
    premises: list[Theorem],
    same: Theorem,
    context: Context,
) -> Theorem | None:
    """Factors whose signs are unknown one by one may have a product whose sign is known."""
    if len(open_) == len(found.powers) and all(exponent > 0 for _, exponent in open_):
        return None
    rest = product_of(base if exponent % 2 else base**2 for base, exponent in open_)
    others = [(base, n) for base, n in found.powers if (base, n) not in open_]
    others += [(base, n - 2 + n % 2) for base, n in open_ if n not in (1, 2)]
    product = Factors(found.coefficient, tuple(others)).term * rest
    same = equal(same.conclusion.args[0], product, context) or same
    proof = context.without(Method.FACTORS).prove(make(goal.op, *((0, rest) if direction > 0 else (rest, 0))))
    if proof is None:
        return None
    return restate(
        carry(sign(make(goal.op, 0, right(same)), proof, *premises), make(goal.op, 0, same.conclusion.args[0]), same),
        goal,
    )


def by_squares(goal: Term, context: Context) -> Theorem | None:
    """a <= b from a^2 <= b^2, where squaring removes a root, a norm or an absolute value."""
    if goal.op not in ("le", "lt", "eq") or any(side.sort not in (INT, REAL) for side in goal.args):
        return None
    low, high = goal.args
    if _roots(high**2 - low**2) >= _roots(high - low):
        return None
    if goal.op == "eq":
        signs = context.prove(all_of(low >= 0, high >= 0), Effort.STANDARD)
        proof = None if signs is None else context.prove(eq(low**2, high**2))
        laws = [law("squares", a=low, b=high), law("squares", a=high, b=low)]
        return None if signs is None or proof is None else ask(goal, [signs, proof, *laws], "linear", 0.3, context)
    general = context.discharged(law("squares", a=low, b=high))
    if general is None:
        return None
    step = tautology(general.conclusion.args[goal.op == "lt"], general)
    wanted = step.conclusion.args[0]
    gap = wanted.args[1] - wanted.args[0]
    same = equal(gap, _rootless(gap), context)
    proof = None if same is None else context.prove(make(goal.op, 0, right(same)))
    if same is None or proof is None:
        return None
    return modus_ponens(step, restate(carry(proof, make(goal.op, 0, gap), same), wanted))


def _rootless(term: Term) -> Term:
    return factors_of(term).term if "sqrt" in operations(term) else term


def _roots(term: Term) -> int:
    """How many different products of roots the term holds."""
    products = {
        tuple(base for base, _ in monomial if base.term.op in ("sqrt", "norm", "abs"))
        for monomial in polynomial(_rootless(term))
    }
    return len(products - {()})
