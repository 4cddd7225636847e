"""From the steps of a chain, the relation between its ends. The sides may be infinite, or vectors, or functions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from stabproof.kernel.logic import generalize, instantiate, tautology
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.tactics import carry, symmetric
from stabproof.terms.build import all_of, declare, eq, implies
from stabproof.terms.sorts import EXT
from stabproof.terms.tree import Term, make

_OPS = {"=": "eq", "<": "lt", "<=": "le", ">": "lt", ">=": "le"}


def chained(sides: Sequence[Term], relations: Sequence[str], steps: Sequence[Theorem]) -> Theorem:
    """The steps' relations all point one way. Their theorems may say more, such as that the sides have values."""
    if any(symbol.startswith(">") for symbol in relations):
        sides, relations, steps = sides[::-1], relations[::-1], steps[::-1]
    first, result = sides[0], None
    for left, symbol, right, step in zip(sides, relations, sides[1:], steps, strict=False):
        link = _link(left, _OPS[symbol], right, step)
        if result is None:
            result = link
        elif symbol == "=":
            result = carry(result, make(result.conclusion.op, first, right), link)
        elif result.conclusion.op == "eq":
            result = carry(link, make(_OPS[symbol], first, right), result)
        else:
            op = "lt" if "lt" in (result.conclusion.op, _OPS[symbol]) else "le"
            result = tautology(make(op, first, right), instantiate(_order(), first, left, right), result, link)
    return result or steps[0]


def weakened(theorem: Theorem, goal: Term) -> Theorem:
    """The goal, which relates the same two terms, but perhaps less strictly."""
    if theorem.conclusion == goal:
        return theorem
    left, right = goal.args
    if theorem.conclusion.op == "eq":
        theorem = _link(left, "eq", right, theorem)
    return theorem if goal.op == "eq" else tautology(goal, instantiate(_order(), left, right, right), theorem)


def _link(left: Term, op: str, right: Term, step: Theorem) -> Theorem:
    wanted = make(op, left, right)
    if op != "eq" or wanted in (step.conclusion, *step.conclusion.args):
        return tautology(wanted, step)
    return symmetric(tautology(eq(right, left), step))


@cache
def _order() -> Theorem:
    a, b, c = declare("a b c", EXT)
    laws = all_of(
        implies(all_of(a <= b, b <= c), a <= c),
        implies(all_of(a < b, b <= c), a < c),
        implies(all_of(a <= b, b < c), a < c),
        implies(all_of(a < b, b < c), a < c),
        implies(a < b, a <= b),
        implies(eq(a, b), a <= b),
    )
    return generalize(generalize(generalize(smt(laws, "linear", 60_000), c), b), a)
