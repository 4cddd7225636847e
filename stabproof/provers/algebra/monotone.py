"""Steps that change one part of an expression: strip what the two sides share, and compare what is left."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form, polynomial
from stabproof.kernel.logic import modus_ponens, tautology
from stabproof.kernel.signs import NONNEGATIVE, NONPOSITIVE, sign
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.arithmetic import ask
from stabproof.provers.algebra.fractions import Factors, equal, factors_of
from stabproof.provers.algebra.laws import law
from stabproof.provers.algebra.signs import signs_of
from stabproof.provers.context import Context, Effort
from stabproof.provers.matching import head, is_structure, size
from stabproof.provers.methods import Method
from stabproof.provers.tactics import carry, restate, right
from stabproof.terms.build import ONE, all_of, eq, product_of, rational, total
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, make


def is_comparison(goal: Term) -> bool:
    return goal.op in ("le", "lt") and all(side.sort in (INT, REAL) for side in goal.args)


def by_factors(goal: Term, context: Context) -> Theorem | None:
    """Factor the difference of the sides. All factors but one must have known signs; that one is the new goal."""
    if not is_comparison(goal):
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


def by_monotonicity(goal: Term, context: Context) -> Theorem | None:
    """f(a) <= f(b) from a <= b, with f a function, a sum or a product."""
    if not is_comparison(goal):
        return None
    for low, high in dict.fromkeys([*_two_terms(goal), tuple(goal.args)]):
        for premises in _reductions(goal.op, low, high, context):
            proofs = []
            for premise in premises:
                proof = premise if isinstance(premise, Theorem) else context.prove(premise)
                if proof is None:
                    break
                proofs.append(proof)
            else:
                if (proof := ask(goal, proofs, "linear", 0.3, context)) is not None:
                    return proof
    return None


def _two_terms(goal: Term) -> list[tuple[Term, Term]]:
    """The goal as one atom against another, if all else cancels."""
    gap = polynomial(goal.args[1] - goal.args[0])
    if len(gap) != 2 or sum(gap.values()) != 0:
        return []
    low, high = (poly.monomial_term(monomial) for monomial in sorted(gap, key=lambda each: gap[each]))
    return [] if is_structure(low) or is_structure(high) else [(low, high)]


def _needing(general: Theorem) -> list[Term | Theorem]:
    return [general.conclusion.args[0], general] if general.conclusion.op == "implies" else [general]


def _reductions(op: str, low: Term, high: Term, context: Context) -> Iterator[list[Term | Theorem]]:
    """Lists of subgoals and theorems, from each of which `low op high` follows by linear arithmetic."""
    if any(arg.sort not in (INT, REAL) for arg in (*low.args, *high.args)):
        return
    if head(low) == head(high) and low.args:
        a, b = low.args[0], high.args[0]
        if low.op in ("exp", "log", "sqrt"):
            yield [*_needing(law(f"{low.op}_increasing", a=a, b=b)), make(op, a, b)]
        elif low.op == "neg":
            yield [make(op, b, a)]
        elif low.op == "pow" and op == "le":
            yield from _powers(low, high)
    if op == "lt" or not any(map(_is_hard, (low, high))):
        return
    if low.op in ("add", "min", "max") and low.op == high.op:
        for pairs in _pairings(_operands(low), _operands(high)):
            yield [a <= b for a, b in pairs]
    if {low.op, high.op} & {"mul", "div"}:
        yield from _products(low, high)


def _is_hard(term: Term) -> bool:
    """Polynomial goals are left to the polynomial solver."""
    return not operations(term) <= {"var", "num", "add", "mul", "neg", "div"}


def _powers(low: Term, high: Term) -> Iterator[list[Term | Theorem]]:
    (a, m), (b, n) = low.args, high.args
    if normal_form(m) == normal_form(n):
        exponent = rational(m)
        if exponent is not None and exponent < 0:
            return
        yield _needing(law("power_base", a=a, b=b, c=m))
    elif normal_form(a) == normal_form(b):
        yield [a >= 1, *_needing(law("power_exponent", a=a, b=m, c=n))]
        yield [all_of(a <= 1, n >= 0), *_needing(law("power_exponent", a=a, b=n, c=m))]


def _operands(term: Term) -> list[Term]:
    return [part for arg in term.args for part in (_operands(arg) if arg.op == term.op else [arg])]


def _factors(term: Term) -> list[Term]:
    if term.op == "div":
        return [*_factors(term.args[0]), *(1 / each for each in _factors(term.args[1]))]
    return [part for arg in term.args for part in _factors(arg)] if term.op == "mul" else [term] * (term != ONE)


def _unshared(lows: list[Term], highs: list[Term]) -> tuple[list[Term], list[Term], list[Term]]:
    shared, only_low, only_high = [], [], list(highs)
    for each in lows:
        twin = next((other for other in only_high if normal_form(other) == normal_form(each)), None)
        if twin is None:
            only_low.append(each)
        else:
            shared.append(each)
            only_high.remove(twin)
    return shared, only_low, only_high


def _pairings(lows: list[Term], highs: list[Term]) -> Iterator[list[tuple[Term, Term]]]:
    """The terms that differ: in pairs, as written and then by likeness; or all at once."""
    shared, lows, highs = _unshared(lows, highs)
    if len(lows) == len(highs) <= 5:
        best = max(permutations(highs), key=lambda order: sum(map(_likeness, lows, order)))
        yield from (list(zip(lows, order, strict=True)) for order in dict.fromkeys([best, tuple(highs)]))
    elif shared:
        yield [(total(lows), total(highs))]


def _likeness(a: Term, b: Term) -> Fraction:
    return Fraction(len(a.free & b.free), 1 + len(a.free | b.free)) + (head(a) == head(b))


def _products(low: Term, high: Term) -> Iterator[list[Term | Theorem]]:
    shared, lows, highs = _unshared(_factors(low), _factors(high))
    options = [[(product_of(lows), product_of(highs))]] if shared else []
    options += _pairings(lows, highs) if 1 < len(lows) == len(highs) else []
    for pairs in options:
        needs: list[Term | Theorem] = []
        a = b = product_of(shared)
        for c, d in pairs:
            if c.op == d.op == "div" and c.args[0] == d.args[0] == ONE:
                needs += _needing(law("reciprocal", a=d.args[1], b=c.args[1]))
            general = law("scaling", a=a, c=c, d=d) if a is b else law("product", a=a, b=b, c=c, d=d)
            needs += [a >= 0, c <= d, general] if a is b else [c >= 0, c <= d, general]
            a, b = a * c, b * d
            needs += [a >= 0] if (c, d) != pairs[-1] else []
        yield needs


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
