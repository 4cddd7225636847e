"""Polynomial arithmetic by z3, which is trusted for `unsat` alone.

z3 sees only polynomials and connectives. Any other term is a variable, one for each normal form, with the
polynomial facts that define it where it has such: a reciprocal, a root, `floor`, `ceil`.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from flint import fmpq

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form, polynomial
from stabproof.kernel.infinity import lowered
from stabproof.kernel.theorem import Rejected, Theorem, rule
from stabproof.terms.build import MINUS_OO, OO, TRUE, all_of, eq, implies, inner, ite, ne, negation, rational, real
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import BOOL, EXT, INT, REAL, VEC
from stabproof.terms.tree import Term

MODES = ("linear", "real", "mixed")
_SYMBOLS = {"add": "+", "mul": "*", "neg": "-", "le": "<=", "lt": "<", "eq": "=", "implies": "=>"}
_MOST_DEGREE = 64
_idle: list[Any] = []  # solvers that hold no assertion; to set one up costs more than most linear problems


@rule
def smt(goal: Term, mode: str, milliseconds: int, *premises: Theorem) -> Term:
    """The goal, if z3 finds its negation to contradict the premises. `Encoding` describes the modes."""
    encoding = Encoding(mode)
    for formula in (negation(goal), *(premise.conclusion for premise in premises)):
        encoding.require(formula)
    answer, _ = encoding.solve(milliseconds)
    if answer != "unsat":
        raise Rejected(f"z3 answers {answer}")
    return goal


class Encoding:
    """Formulas as SMT-LIB text.

    "linear" expands, and takes each product of atoms for a new variable. "real" is non-linear, by cylindrical
    decomposition, and forgets that integers are whole. "mixed" is non-linear with integers, by z3's general solver.
    """

    def __init__(self, mode: str) -> None:
        if mode not in MODES:
            raise Rejected(f"the mode is one of {', '.join(MODES)}")
        self.mode = mode
        self.names: dict[Term, str] = {}  # z3's variables
        self._lines: list[str] = []
        self._texts: dict[Term, str] = {}

    def require(self, formula: Term) -> None:
        self._lines.append(f"(assert {self._text(lowered(formula))})")

    def solve(self, milliseconds: int) -> tuple[str, Any]:
        """The answer, "sat", "unsat" or "unknown", and the solver, which has a model unless it is linear."""
        import z3

        solver = _idle.pop() if self.mode == "linear" and _idle else None
        if solver is None:
            solver = z3.Tactic("qfnra-nlsat").solver() if self.mode == "real" else z3.SimpleSolver()
        solver.set("timeout", max(1, milliseconds), "ctrl_c", False)
        try:
            if self.mode == "linear":
                solver.push()
            formulas = z3.parse_smt2_string("\n".join(self._lines))
            for place in range(len(formulas)):
                formula = z3.Z3_ast_vector_get(solver.ctx.ref(), formulas.vector, place)
                z3.Z3_solver_assert(solver.ctx.ref(), solver.solver, formula)
            answer = str(solver.check())
        except z3.Z3Exception as error:
            raise Rejected(f"z3 refused the problem: {error}") from error
        if answer != "unknown" and self.mode == "linear":
            solver.pop()
            _idle.append(solver)
        elif answer == "unknown" and self.mode != "linear":
            # z3 can crash when it frees a non-linear search that was cut short, so that one is never freed.
            z3.Z3_solver_inc_ref(solver.ctx.ref(), solver.solver)
        return answer, solver

    def _text(self, term: Term) -> str:
        if term not in self._texts:
            text = self._formula(term) if term.sort == BOOL else self._number(term)
            if len(text) > 200:
                name = f"t{len(self._lines)}"
                self._lines.append(f"(define-fun {name} () {'Bool' if term.sort == BOOL else 'Real'} {text})")
                text = name
            self._texts[term] = text
        return self._texts[term]

    def _node(self, op: str, *args: Term) -> str:
        return f"({_SYMBOLS.get(op, op)} {' '.join(map(self._text, args))})"

    def _formula(self, term: Term) -> str:
        op, args = term.op, term.args
        if op in ("true", "false"):
            return op
        if op in ("not", "and", "or", "implies", "ite") or (
            op in RELATIONS and all(arg.sort in (INT, REAL, BOOL) for arg in args)
        ):
            if op in RELATIONS and args[0].sort == args[1].sort == INT and self.mode != "real":
                # z3 can search for ever between two unbounded integers, unless told that nothing lies there.
                a, b = map(self._text, args)
                self._lines.append(f"(assert (or (= {a} {b}) (<= (+ {a} 1.0) {b}) (<= (+ {b} 1.0) {a})))")
            return self._node(op, *args)
        if op == "eq" and args[0].sort == VEC:
            return self._text(eq(inner(args[0] - args[1], args[0] - args[1]), 0))
        return self._opaque(term)

    def _number(self, term: Term) -> str:
        op, args = term.op, term.args
        if op == "num":
            return _numeral(term.data)
        plain = all(arg.sort in (INT, REAL, BOOL) for arg in args)
        if plain and op in ("add", "neg", "ite"):
            return self._node(op, *args)
        if plain and op == "abs":
            return self._text(ite(args[0] >= 0, args[0], -args[0]))
        if plain and op in ("min", "max"):
            best = args[0]
            for arg in args[1:]:
                best = ite(best <= arg if op == "min" else arg <= best, best, arg)
            return self._text(best)
        if plain and self.mode != "linear":
            if op == "mul":
                return self._node(op, *args)
            if op == "div" and rational(args[0]) != 1:
                return self._node("mul", args[0], 1 / args[1])
            exponent = rational(args[1]) if op == "pow" else None
            if exponent is not None and exponent.denominator == 1 and 0 < exponent <= _MOST_DEGREE:
                return self._node("mul", *[args[0]] * int(exponent)) if exponent > 1 else self._text(args[0])
        return self._expanded(term)

    def _expanded(self, term: Term) -> str:
        parts = ["0.0"]
        for monomial, coefficient in polynomial(term).items():
            product = poly.monomial_term(monomial)
            if term in (product, lowered(product)) or (self.mode == "linear" and product.op in ("mul", "pow")):
                text = self._opaque(product) if monomial else "1.0"
            else:
                text = self._text(lowered(product))
            parts.append(f"(* {_numeral(poly.exact(coefficient))} {text})")
        return f"(+ {' '.join(parts)})" if len(parts) > 1 else parts[0]

    def _opaque(self, term: Term) -> str:
        if term.sort == BOOL and (normal := normal_form(term)) != term and normal_form(normal) == normal:
            if normal.op != term.op or all(arg.sort in (INT, REAL) for arg in normal.args):
                return self._text(lowered(normal))
            term = normal
        whole = term.sort == INT and self.mode != "real"
        if term not in self.names:
            name = self.names[term] = f"v{len(self.names)}"
            self._lines.append(f"(declare-const {name} {'Bool' if term.sort == BOOL else 'Int' if whole else 'Real'})")
            self._texts[term] = f"(to_real {name})" if whole else name
            for fact in self._facts(term):
                self.require(fact)
        return f"(to_real {self.names[term]})" if whole else self.names[term]

    def _facts(self, term: Term) -> list[Term]:
        """What defines an atom."""
        op, args = term.op, term.args
        if op == "eq" and all(arg.sort == EXT for arg in args):
            if OO in args:
                other = args[args[0] == OO]
                return [implies(term, all_of(ne(other, MINUS_OO), eq(0, real(other))))]
            if MINUS_OO in args:
                return [implies(term, eq(0, real(args[args[0] == MINUS_OO])))]
        if op in ("norm", "exp") or (op == "inner" and args[0] == args[1]):
            return [term > 0 if op == "exp" else term >= 0]
        if not args or any(arg.sort not in (INT, REAL) for arg in args):
            return []
        a = args[0]
        if op in ("floor", "ceil"):
            return [all_of(term <= a, a < term + 1) if op == "floor" else all_of(term - 1 < a, a <= term)]
        if op == "div" and self.mode != "linear":
            return [ite(eq(args[1], 0), eq(term, 0), eq(term * args[1], a))]
        root = Fraction(1, 2) if op == "sqrt" else rational(args[1]) if op == "pow" else None
        if root and root > 0 and 1 < root.denominator and max(root.numerator, root.denominator) <= _MOST_DEGREE:
            solves = eq(term**root.denominator, a**root.numerator) if self.mode != "linear" else TRUE
            return [implies(a >= 0, all_of(term >= 0, solves))]
        return []


def _numeral(value: Fraction) -> str:
    # flint prints integers of any length; Python stops at 4,300 digits.
    size = fmpq(abs(value.numerator), value.denominator)
    text = f"{size.p}.0" if size.q == 1 else f"(/ {size.p}.0 {size.q}.0)"
    return f"(- {text})" if value < 0 else text
