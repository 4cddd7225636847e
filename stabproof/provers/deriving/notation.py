"""Terms as SymPy sees them when it knows their signs, and its answers as a person would write them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from math import lcm
from typing import Any, TypeAlias

import sympy

from stabproof.errors import InputError
from stabproof.kernel.signs import NONNEGATIVE, POSITIVE
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.algebra.fractions import equal
from stabproof.provers.algebra.signs import signs_of
from stabproof.provers.algebra.simplifier import simplify
from stabproof.provers.algebra.vectors import coordinates
from stabproof.provers.context import Context, Effort
from stabproof.provers.steps import attempt
from stabproof.provers.symbolic import from_sympy, to_sympy
from stabproof.provers.symbolic.proposals import budgeted
from stabproof.provers.tactics import by_algebra, normal, reflexive, right, symmetric, transitive
from stabproof.terms.build import eq, log, norm, product_of, sqrt, total
from stabproof.terms.printing import to_text
from stabproof.terms.signature import ELEMENTARY
from stabproof.terms.sorts import INT, REAL, VEC
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, make, num

Expression: TypeAlias = Any
_TRANSPARENT = ELEMENTARY | frozenset("add mul neg div pow num pi e oo min max".split())
_CORNERS = ("abs", "min", "max")
_WIDTHS = {"var": 3, "mul": 0, "neg": 1, "exp": 4, "log": 4}
_FUNCTIONS = {sympy.log: "log", sympy.exp: "exp", sympy.Abs: "abs", sympy.Min: "min", sympy.Max: "max"}


class View:
    """Each part that is no elementary function becomes a symbol. So does a logarithm that holds none of `unknowns`."""

    def __init__(self, context: Context, unknowns: Iterable[Term] = (), keeps_logs: bool = True) -> None:
        self.context, self._unknowns, self._keeps_logs = context, frozenset(unknowns), keeps_logs
        self.parts: dict[Expression, Term] = {}
        self._symbols: dict[Term, Expression] = {}

    def of(self, term: Term) -> Expression:
        return to_sympy(term, evaluate=True, symbols={leaf: self._symbol(leaf) for leaf in self._leaves(term)})

    def _leaves(self, term: Term) -> Iterator[Term]:
        is_kept = self._keeps_logs and term.op == "log" and term.free and self._unknowns.isdisjoint(term.free)
        if is_kept or term.op not in _TRANSPARENT:
            yield term
        else:
            yield from (leaf for arg in term.args for leaf in self._leaves(arg))

    def _symbol(self, leaf: Term) -> Expression:
        if leaf.op == "inner" and leaf.args[0] == leaf.args[1]:
            return self._symbol(norm(leaf.args[0])) ** 2
        key = normal(leaf)
        if key not in self._symbols:
            # A logarithm has the sign of its argument less 1.
            part, effort = (leaf.args[0] - 1, Effort.STANDARD) if leaf.op == "log" else (leaf, Effort.QUICK)
            signs = signs_of(part, self.context, effort).signs
            known = "positive" if signs <= POSITIVE else "nonnegative" if signs <= NONNEGATIVE else "real"
            symbol = self._symbols[key] = sympy.Symbol(f"{to_text(leaf)} {len(self.parts)}", **{known: True})
            self.parts[symbol] = leaf
        return self._symbols[key]

    def named(self, term: Term) -> Expression:
        """A symbol for a term that would otherwise be taken apart."""
        return self._symbol(term)

    def proposed(self, compute: Callable[[], Expression]) -> Expression | None:
        return budgeted(compute, self.context)

    def term(self, expression: Expression) -> Term:
        if expression in self.parts:
            return self.parts[expression]
        if expression.is_Add:
            parts = [self.term(each) for each in expression.args]
            return total(sorted(parts, key=lambda each: (each.op == "neg", not each.free, -size(each), repr(each))))
        if expression.is_Mul or expression.is_Pow or expression.is_Rational:
            return self._product(expression)
        if expression.func in _FUNCTIONS:
            return make(_FUNCTIONS[expression.func], *map(self.term, expression.args))
        try:
            return from_sympy(expression, self.parts)
        except InputError as error:
            raise Rejected(str(error)) from error

    def _product(self, expression: Expression) -> Term:
        coefficient, rest = expression.as_coeff_Mul()
        if not coefficient.is_Rational:
            raise Rejected("the coefficient is not exact")
        powers = [
            (each, sympy.S.One) if isinstance(each, sympy.exp) else each.as_base_exp()
            for each in sympy.Mul.make_args(rest)
            if each != 1
        ]
        roots = [(base, count) for base, count in powers if count.is_Rational and not count.is_Integer]
        factors = [(self.term(base), int(count)) for base, count in powers if count.is_Integer]
        factors += [(self.term(base) ** self.term(count), 1) for base, count in powers if not count.is_Rational]
        if roots:
            root, coefficient = self._root(roots, coefficient)
            factors.append(root)
        factors, is_negative = self._turned(factors, bool(coefficient < 0))
        factors.sort(key=lambda item: (bool(item[0].free), item[0].op != "var", item[0].op == "add", repr(item[0])))
        above, below = (
            [num(whole)] * (whole != 1)
            + [base if abs(count) == 1 else base ** abs(count) for base, count in factors if (count > 0) == side]
            for whole, side in ((abs(coefficient.p), True), (coefficient.q, False))
        )
        value = product_of(above) / product_of(below) if below else product_of(above)
        return -value if is_negative else value

    def _root(
        self, roots: list[tuple[Expression, Expression]], coefficient: Expression
    ) -> tuple[tuple[Term, int], Any]:
        """All roots as one, with the coefficient inside if that is shorter: sqrt(T/2) for sqrt(2)*sqrt(T)/2."""
        order = lcm(*(count.q for _, count in roots))
        if len(sizes := {abs(count) for _, count in roots}) == 1 and (count := min(sizes)).p > 1:
            turn = 1 if any(each > 0 for _, each in roots) else -1
            inside = self.term(sympy.Mul(*(base ** (turn * each / count) for base, each in roots)))
            return (inside ** self.term(count), turn), coefficient
        number, rest = sympy.Mul(*(base ** (count * order) for base, count in roots)).as_coeff_Mul()
        moved = number / coefficient.q**order
        if rest != 1 and moved.p * moved.q < number.p * coefficient.q**2:
            number, coefficient = moved, coefficient * coefficient.q
        turn = (
            -1 if number.p == 1 and all(count < 0 for base, count in roots if not base.is_Rational) and rest != 1 else 1
        )
        inside = self.term(
            sympy.Mul(number**turn, *sympy.Mul.make_args(rest**turn), evaluate=False) if number != 1 else rest**turn
        )
        return (sqrt(inside) if order == 2 else inside ** (num(1) / order), turn), coefficient

    def _turned(self, factors: list[tuple[Term, int]], is_negative: bool) -> tuple[list[tuple[Term, int]], bool]:
        """Negative factors are turned round, as log(rho) is to log(1/rho). One of unknown sign takes up a minus."""
        for wanted in (True, False):
            for place, (base, count) in enumerate(factors):
                if base.op in ("log", "add") and count % 2 and (wanted or is_negative):
                    gap = base if base.op == "add" else base.args[0] - 1
                    if self.context.quick(gap <= 0) if wanted else not self.context.quick(gap >= 0):
                        turned = (
                            self.term(-self.of(base)) if base.op == "add" else log(self.term(1 / self.of(base.args[0])))
                        )
                        factors[place], is_negative = (turned, count), not is_negative
        return factors, is_negative


def size(term: Term) -> int:
    """About its length in print."""
    if term.op == "num":
        return 2 if term.data.denominator == 1 else 6
    stacked = term.op == "div" and (term.args[0].op == "div" or term.args[1].op in ("div", "neg"))
    return _WIDTHS.get(term.op, 2) + sum(map(size, term.args)) + 8 * stacked


def same(first: Term, second: Term, context: Context) -> Theorem | None:
    """first = second, for two ways of writing one number."""
    if (direct := equal(first, second, context)) is not None:
        return direct
    if context.hopeless(eq(first, second)):
        return None
    a, b = simplify(first, context), simplify(second, context)
    if (middle := equal(right(a), right(b), context)) is not None:
        return transitive(a, middle, symmetric(b))
    return context.prove_within(min(1, context.remaining / 4), eq(first, second))


def _with_joined_logs(expression: Expression) -> Expression:
    """Logarithms whose coefficients differ only by numerals, as one."""

    def joined(summed: Expression) -> Expression:
        groups: dict[Expression, list[Expression]] = {}
        for summand in summed.args:
            logs = [each for each in sympy.Mul.make_args(summand) if isinstance(each, sympy.log)]
            number, rest = (summand / logs[0] if len(logs) == 1 else summand).as_coeff_Mul()
            groups.setdefault(rest, []).append(number * (logs[0] if len(logs) == 1 else 1))
        shared = ((rest, *sympy.Add(*parts).as_content_primitive()) for rest, parts in groups.items())
        return sympy.Add(*(rest * number * sympy.logcombine(logs, force=True) for rest, number, logs in shared))

    return sympy.factor_terms(sympy.expand(expression).replace(lambda each: each.is_Add, joined))


def _with_joined_powers(expression: Expression) -> Expression:
    joined = sympy.powsimp(sympy.powdenest(expression, force=True))
    return sympy.factor_terms(
        joined.replace(lambda each: each.is_Pow, lambda each: each.base ** sympy.factor(each.exp))
    )


def _in_its_root(expression: Expression) -> Expression:
    """Factored as a rational function of one square root, which stands in for a variable under it."""
    roots = [each.base for each in expression.atoms(sympy.Pow) if each.base.is_Add and (2 * each.exp).is_odd]
    for radicand in sorted(roots, key=sympy.default_sort_key)[:1]:
        for symbol in sorted(radicand.free_symbols, key=str, reverse=True):
            if not (slope := radicand.diff(symbol)).has(symbol) and not expression.has(sympy.sqrt(symbol)):
                root = sympy.Dummy(positive=True)
                value = (root**2 - radicand.subs(symbol, 0)) / slope
                return sympy.factor(expression.subs(symbol, value)).subs(root, sympy.sqrt(radicand))
    return expression


_REWRITINGS: tuple[Callable[[Expression], Expression], ...] = (
    lambda each: each,
    lambda each: sympy.factor(each, deep=True),
    lambda each: sympy.expand(each, log=False),
    _with_joined_logs,
    _in_its_root,
    _with_joined_powers,
    sympy.simplify,
)


def tidied(term: Term, context: Context) -> Theorem:
    """term = the shortest way of writing it that is proposed and proved."""
    if term.sort == VEC:
        view = View(context)
        summands = (view.term(view.of(weight) * view.of(direction)) for direction, weight in coordinates(term).items())
        return by_algebra(term, total(summands)) if coordinates(term) else reflexive(term)
    if term.sort not in (INT, REAL):
        return reflexive(term)
    found: dict[Term, None] = {}
    if not operations(term).isdisjoint(("norm", "inner")):
        view = View(context)
        found[view.term(sympy.factor(view.of(normal(term))))] = None
    for keeps_logs in (True, False):
        view = View(context, keeps_logs=keeps_logs)
        expression = view.of(right(simplify(term, context)) if not operations(term).isdisjoint(_CORNERS) else term)
        for rewriting in _REWRITINGS:
            proposal = view.proposed(partial(rewriting, expression))
            if proposal is not None and (written := attempt(view.term, proposal)) is not None:
                found[written] = None
        if all(part.op != "log" for part in view.parts.values()):
            break
    shorter = [each for each in sorted(found, key=size) if size(each) <= size(term)]
    return next(filter(None, (attempt(same, term, each, context) for each in shorter[:3])), reflexive(term))
