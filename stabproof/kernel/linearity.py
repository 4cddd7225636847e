"""Linearity of `integ` where integrals may be infinite, in one step and without a case for each infinite value."""

from __future__ import annotations

from itertools import permutations

from stabproof.kernel.theorem import Rejected, rule
from stabproof.terms.build import MINUS_OO, OO, ZERO, all_of, eq, integ, negation, total
from stabproof.terms.sorts import EXT, REAL, within
from stabproof.terms.substitution import unfolded
from stabproof.terms.tree import Term, lam, make


@rule
def as_one_integral(expression: Term, variable: Term) -> Term:
    """An affine combination of integrals, with real coefficients, is one integral plus a real constant.

    The result is `conditions -> has_integ(F) and integ(F) + constant = expression`. The conditions say that each
    integral exists, and that no sum is oo - oo. The integrands can then clash on a null set at most.
    """
    if variable.op != "var" or variable in expression.free:
        raise Rejected("the variable of integration must be new")
    conditions: list[Term] = []

    def split(term: Term) -> tuple[Term, Term]:
        op, args = term.op, term.args
        if within(term.sort, REAL):
            return ZERO, term
        wide = [arg for arg in args if arg.sort == EXT]
        if op == "integ" and args[0].data == variable.sort:
            conditions.append(make("has_integ", args[0]))
            return args[0](variable), ZERO
        if term.sort == EXT and op in ("call", "provided"):
            return split(unfolded(term) if op == "call" else args[0])
        if op == "add" and wide:
            conditions.extend(negation(all_of(eq(a, OO), eq(b, MINUS_OO))) for a, b in permutations(wide, 2))
            parts = [split(arg) for arg in args]
            return total(body for body, _ in parts if body != ZERO), total(rest for _, rest in parts if rest != ZERO)
        if len(wide) == 1 and (op in ("neg", "mul") or (op == "div" and args[0].sort == EXT)):
            body, rest = (
                ZERO if part == ZERO else make(op, *[part if arg.sort == EXT else arg for arg in args])
                for part in split(wide[0])
            )
            return body, rest
        raise Rejected("expected a linear combination of integrals over one sort")

    body, constant = split(expression)
    result = all_of(make("has_integ", lam(variable, body)), eq(integ(variable, body) + constant, expression))
    return make("implies", all_of(*conditions), result)
