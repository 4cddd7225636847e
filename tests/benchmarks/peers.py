"""A claim put to SymPy, z3 and cvc5 as a careful user would put it. Needs `fork`.

Each peer gives "proved", "refuted" or None. None of them is asked whether the claim is defined, and none gets a
numerical search. Vectors are written out in three dimensions, where only a refutation counts. Divergences are not put.
"""

import math
import multiprocessing
import resource
import signal
import time
from contextlib import suppress
from fractions import Fraction
from functools import cache, reduce

import cvc5
import sympy
import z3

from stabproof.provers.symbolic.writing import to_sympy
from stabproof.terms.build import EULER, conjuncts, rational
from stabproof.terms.sorts import INT, REAL, VEC, is_number
from stabproof.terms.substitution import operations
from stabproof.terms.tree import num

DIMENSION = 3
LONGEST = 200  # the most terms of a sum, or factors of a power, that are written out
ENCLOSED = {"pi": Fraction("3.14159265358979323846"), "e": Fraction("2.71828182845904523536")}  # within 1e-20


class Unstatable(Exception):
    """The peer has no word for something in the claim."""


class Script:
    """SMT-LIB text. Each root, quotient and logarithm is a new variable with its defining equation."""

    def __init__(self, transcendental, integers):
        self.transcendental, self.integers = transcendental, integers
        self.sorts, self.facts, self.named = {}, [], {}

    def variable(self, name, sort="Real"):
        self.sorts[name] = sort
        return f"(to_real {name})" if sort == "Int" else name

    def defined(self, *conditions):
        """A variable of which the conditions hold, with `@` standing for it."""
        if conditions not in self.named:
            name = self.named[conditions] = self.variable(f"aux{len(self.named)}")
            self.facts += [condition.replace("@", name) for condition in conditions]
        return self.named[conditions]

    def text(self, term, axis=None):
        op, args = term.op, term.args
        if (value := rational(term)) is not None:
            return f"(/ (- {max(value.numerator, 0)}.0 {max(-value.numerator, 0)}.0) {value.denominator}.0)"
        if op == "var":
            whole = term.sort == INT and self.integers
            return self.variable(f"|{term.data}.{axis if term.sort == VEC else ''}|", "Int" if whole else "Real")
        if op == "origin":
            return "0.0"
        if op in ENCLOSED and self.transcendental:
            return "real.pi" if op == "pi" else "(exp 1.0)"
        if op in ENCLOSED:
            low, high = (self.text(num(ENCLOSED[op] + Fraction(step, 10**20))) for step in (0, 1))
            return self.defined(f"(< {low} @)", f"(< @ {high})")
        if op == "eq" and args[0].sort == VEC:
            return f"(= {self.inner(args[0] - args[1], args[0] - args[1])} 0.0)"
        if op in ("inner", "norm"):
            product = self.inner(args[0], args[-1])
            return product if op == "inner" else self.root(product, 2)
        if op == "pow":
            return self.power(*args)
        if op == "exp" and not self.transcendental and (times := rational(args[0])) and times.denominator == 1:
            return self.power(EULER, args[0])
        if op in ("sum", "factorial", "binomial"):
            return self.written_out(term)
        if op == "div" and rational(args[1]):
            return f"(* {self.text(args[0], axis)} {self.text(1 / args[1])})"
        if op in ("integral", "oo", "call", "apply"):
            raise Unstatable
        return self.operation(op, *(self.text(arg, axis) for arg in args))

    def operation(self, op, *args):
        a, b = args[0], args[-1]
        plain = {"add": "+", "mul": "*", "neg": "-", "le": "<=", "lt": "<", "eq": "=", "not": "not", "and": "and"}
        if self.transcendental:
            plain |= {"exp": "exp", "sin": "sin", "cos": "cos", "tan": "tan", "atan": "arctan"}
        match op:
            case _ if op in plain:
                return f"({plain[op]} {' '.join(args)})"
            case "div":
                return self.defined(f"(distinct {b} 0.0)", f"(= (* @ {b}) {a})")
            case "sqrt":
                return self.root(a, 2)
            case "abs":
                return self.operation("max", a, f"(- {a})")
            case "min" | "max":
                order = [f"({'<=' if op == 'min' else '>='} @ {arg})" for arg in args]
                return self.defined(*order, f"(or {' '.join(f'(= @ {arg})' for arg in args)})")
            case "floor" | "ceil":
                return f"(to_real (to_int {a}))" if op == "floor" else f"(- (to_real (to_int (- {a}))))"
            case "log":
                return self.defined(f"(= {self.operation('exp', '@')} {a})")
            case "sinh" | "cosh":
                up, down = self.operation("exp", a), self.operation("exp", f"(- {a})")
                return f"(* 0.5 ({'-' if op == 'sinh' else '+'} {up} {down}))"
            case "tanh":
                return self.operation("div", self.operation("sinh", a), self.operation("cosh", a))
            case "atanh":
                return f"(* 0.5 {self.operation('log', self.operation('div', f'(+ 1.0 {a})', f'(- 1.0 {a})'))})"
        raise Unstatable

    def inner(self, u, v):
        return f"(+ {' '.join(f'(* {self.text(u, axis)} {self.text(v, axis)})' for axis in range(DIMENSION))})"

    def root(self, radicand, degree):
        return self.defined("(>= @ 0.0)", f"(= (*{' @' * degree}) {radicand})")

    def power(self, base, exponent):
        times = rational(exponent)
        if base.op == "e" and self.transcendental:
            return f"(exp {self.text(exponent)})"
        if base.op == "norm" and times == 2:
            return self.inner(base.args[0], base.args[0])
        if times is None or abs(times.numerator) > LONGEST or times.denominator > 12:
            return self.operation("exp", f"(* {self.text(exponent)} {self.operation('log', self.text(base))})")
        factor = self.text(base) if times.denominator == 1 else self.root(self.text(base), times.denominator)
        product = f"(let ((b {factor})) (* 1.0 1.0{' b' * abs(times.numerator)}))"
        return product if times >= 0 else self.operation("div", "1.0", product)

    def written_out(self, term):
        numbers = [rational(arg) for arg in term.args[term.op == "sum" :]]
        if None in numbers or max(map(abs, numbers)) > LONGEST:
            raise Unstatable
        numbers = list(map(int, numbers))
        if term.op != "sum":
            return self.text(num((math.factorial if term.op == "factorial" else math.comb)(*numbers)))
        return f"(+ 0.0 0.0 {' '.join(self.text(term.args[0](k)) for k in range(numbers[0], numbers[1] + 1))})"

    def asserting(self, *formulas):
        declarations = [f"(declare-const {name} {sort})" for name, sort in self.sorts.items()]
        return "\n".join([*declarations, *(f"(assert {formula})" for formula in (*self.facts, *formulas))])


def _z3(text):
    solver = z3.Solver() if "Int" in text or "to_int" in text else z3.SolverFor("QF_NRA")
    solver.from_string(text)
    return str(solver.check())


def _cvc5(text):
    transcendental = any(word in text for word in ("(exp", "(sin", "(cos", "tan ", "real.pi"))
    logic = f"QF_N{'I' * ('Int' in text or 'to_int' in text)}RA{'T' * transcendental}"
    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic {logic})\n{text}", "claim")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    return str(solver.checkSat())


def _by_smt(check, integers):
    """Without `integers`, they are taken for reals, where only a proof carries over."""

    def attempt(claim, _seconds):
        sorts = {x.sort for x in claim.variables}
        if not integers and INT not in sorts:
            return None
        script = Script(check is _cvc5, integers)
        *given, goal = map(script.text, (*claim.hypotheses, claim.conclusion))
        answer = check(script.asserting(*given, f"(not {goal})"))
        if answer == "unsat":
            return None if VEC in sorts else "proved"
        if answer != "sat" or not integers:
            return None
        # z3 has only enclosures of pi and e, so there the claim must fail for all their values.
        rough = check is _z3 and operations(*claim.hypotheses, claim.conclusion) & {"pi", "e", "exp"}
        return "refuted" if not rough or check(script.asserting(*given, goal)) == "unsat" else None

    return attempt


def _symbols(claim, shifted):
    """A symbol with the sign that the hypotheses give it or, if `shifted`, its bound plus a slack."""
    kinds = {x: {"integer" if x.sort == INT else "real": True} for x in claim.variables}
    symbols = {x: sympy.Symbol(x.data, **kind) for x, kind in kinds.items()}
    facts, done = [part for given in claim.hypotheses for part in conjuncts(given)], set()
    for side in (1, 1, -1):
        for fact in (fact for fact in facts if fact.op in ("le", "lt")):
            bound, x = fact.args[::side]
            if x in kinds and x not in done and bound.free <= done:
                end = to_sympy(bound, evaluate=True, symbols=symbols)
                if shifted or (side * end).is_nonnegative:
                    strict = fact.op == "lt" or (not shifted and (side * end).is_positive)
                    kind = kinds[x] if end.is_integer or not shifted else {}
                    slack = sympy.Symbol(x.data, **kind, **{"positive" if strict else "nonnegative": True})
                    symbols[x] = (end if shifted else 0) + side * slack
                    done.add(x)
    for fact in facts:
        if fact.op == "eq" and fact.args[0] in kinds:
            symbols[fact.args[0]] = to_sympy(fact.args[1], evaluate=True, symbols=symbols)
    return symbols


@cache
def _gap(claim, shifted=False):
    small, large = claim.conclusion.args
    return to_sympy(large - small, evaluate=True, symbols=_symbols(claim, shifted)).doit()


def _by_sign(claim, value):
    holds, fails = {"le": ("nonnegative", "negative"), "lt": ("positive", "nonpositive"), "eq": ("zero", "nonzero")}[
        claim.conclusion.op
    ]
    return "proved" if getattr(value, f"is_{holds}") else "refuted" if getattr(value, f"is_{fails}") else None


def _assumptions(claim):
    forms = (form(_gap(claim, shifted)) for form in (sympy.S, sympy.factor, sympy.expand) for shifted in (False, True))
    return next(filter(None, (_by_sign(claim, form) for form in forms)), None)


def _evalf(claim):
    small, large = claim.conclusion.args
    return None if claim.variables else _by_sign(claim, to_sympy(large - small, evaluate=True).evalf(30, strict=True))


def _on_a_line(claim):
    (variable,) = claim.variables
    x = sympy.Symbol(variable.data, real=True)
    sets = (to_sympy(given, evaluate=True, symbols={variable: x}).as_set() for given in claim.hypotheses)
    (symbol,) = _symbols(claim, False)[variable].free_symbols
    sign = _symbols(claim, False)[variable] / symbol
    return _gap(claim).subs(symbol, sign * x), x, reduce(sympy.Intersection, sets, sympy.Reals)


def _solveset(claim):
    gap, x, domain = _on_a_line(claim)
    failing = sympy.solveset({"le": sympy.Lt, "lt": sympy.Le, "eq": sympy.Ne}[claim.conclusion.op](gap, 0), x, domain)
    failing = failing & sympy.Integers if claim.variables[0].sort == INT else failing
    return None if failing.has(sympy.ConditionSet) else {True: "proved", False: "refuted"}.get(failing.is_empty)


def _minimum(claim):
    least = sympy.minimum(*_on_a_line(claim))
    if claim.conclusion.op == "eq" or not least.is_extended_negative:
        return "proved" if claim.conclusion.op != "eq" and _by_sign(claim, least) == "proved" else None
    return "refuted" if claim.variables[0].sort == REAL else None


def _simplify(claim):
    found = _by_sign(claim, sympy.simplify(_gap(claim))) or _by_sign(claim, sympy.simplify(_gap(claim, True)))
    return found or ("proved" if claim.conclusion.op == "eq" and _gap(claim).equals(0) else None)


def _ask(claim):
    symbols = _symbols(claim, False)
    *given, goal = (to_sympy(each, evaluate=True, symbols=symbols) for each in (*claim.hypotheses, claim.conclusion))
    return "proved" if sympy.ask(goal, sympy.And(*given)) else None


class _Expired(BaseException):
    """SymPy catches every `Exception` in places."""


def _expire(*_):
    raise _Expired


def _by_sympy(claim, seconds):
    """Six ways in turn. None may take more than two fifths of the time."""
    if not all(is_number(x.sort) for x in claim.variables):
        return None
    signal.signal(signal.SIGVTALRM, _expire)
    for way in (_assumptions, _evalf, _solveset, _minimum, _simplify, _ask):
        with suppress(Exception, _Expired):
            try:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0.4 * seconds)
                if verdict := way(claim):
                    return verdict
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None


# Each peer's attempts, and the most of the time that each may take.
PEERS = {
    "SymPy": [(_by_sympy, 1)],
    "z3": [(_by_smt(_z3, False), 0.4), (_by_smt(_z3, True), 1)],
    "cvc5": [(_by_smt(_cvc5, False), 0.4), (_by_smt(_cvc5, True), 1)],
}
VERSIONS = {"SymPy": sympy.__version__, "z3": z3.get_version_string(), "cvc5": cvc5.__version__}


def warm_up(claim):
    """Once, before any fork, so that no claim pays for what SymPy imports late."""
    for way in (_assumptions, _solveset, _minimum, _simplify, _ask):
        way(claim)


def _child(attempt, claim, seconds, pipe):
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    signal.setitimer(signal.ITIMER_PROF, seconds)  # with no handler, it ends native code too
    started, verdict = time.process_time(), None
    with suppress(Unstatable, MemoryError):
        verdict = attempt(claim, seconds)
    pipe.send((verdict, time.process_time() - started))


def ask(peer, claim, seconds):
    """The verdict, and the CPU time that it took."""
    spent, processes = 0.0, multiprocessing.get_context("fork")
    for attempt, share in PEERS[peer]:
        limit = min(share * seconds, seconds - spent)
        reader, writer = processes.Pipe(duplex=False)
        child = processes.Process(target=_child, args=(attempt, claim, limit, writer))
        child.start()
        writer.close()
        verdict, taken = None, limit
        with reader, suppress(EOFError):
            verdict, taken = reader.recv()
        child.join()
        spent += taken
        if verdict:
            return verdict, spent
    return None, spent
