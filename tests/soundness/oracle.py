"""What mpmath makes of a claim, at points that no prover chose.

It evaluates the author's formulas, as partial terms. So it rests neither on the kernel nor on the computed definedness
conditions. A disagreement counts only if it lasts as the precision rises.
"""

from fractions import Fraction
from random import Random

from stabproof.kernel.verdicts import Verdict
from stabproof.provers.numerics.analysis import Inconclusive, NoValue
from stabproof.provers.numerics.reference import Reference
from stabproof.terms.build import any_of, eq, ite, matrix, rational, transpose, vector
from stabproof.terms.claims import Witness
from stabproof.terms.sorts import BOOL, INT, MAT, REAL, VEC, function, points, replace_spaces
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import lam, make, num, point, spaces_of, var, with_spaces

_EDGES = [Fraction(text) for text in "0 0 1 1 -1 2 -2 1/2 -1/2 3 1/3 1/1000 -1/1000 4 5 10 -7 30".split()]
_SPACES = [points([Fraction(1, 2)] * 2), points([Fraction(1, 6), Fraction(1, 3), Fraction(1, 2)])]
_DIGITS = (60, 600)
_FAILURES = (Inconclusive, ArithmeticError, ValueError, MemoryError)


class _Drawing:
    """Values for a claim's variables. Its own numerals, and their neighbours, are where its ranges end."""

    def __init__(self, claim):
        self.claim, self.random = claim, Random(0)
        self.diagonal, self.common = iter((0, -1, 1)), None  # the first points give every number the same value
        numerals = {rational(part) for part in subterms(*claim.hypotheses, claim.conclusion)} - {None}
        self.numerals = sorted(each for each in numerals if abs(each) <= 1000) or [Fraction(0)]

    def number(self, whole):
        random, luck = self.random, self.random.random()
        if self.common is not None:
            value = self.common
        elif luck < 0.35:
            value = random.choice(_EDGES)
        elif luck < 0.7:
            value = random.choice(self.numerals) + random.choice([0, 0, 1, -1]) * Fraction(
                1, 10 ** random.randint(1, 6)
            )
        else:
            value = Fraction(random.randint(-300, 600), random.choice([100, 100, 600]))
        return num(max(-40, min(round(value), 40)) if whole else value)

    def value(self, sort, dimension, depth=0):
        random = self.random
        if sort in (INT, REAL):
            return self.number(sort == INT)
        if sort == VEC:
            return vector(
                [random.choice([0, 0, 1, 1, -1, 2, Fraction(-1, 2), Fraction(3, 5)]) for _ in range(dimension)]
            )
        if sort == MAT:  # hypotheses mostly ask for a symmetric or a positive one
            size = random.choice([dimension, dimension, 1])
            a = matrix([[random.choice([0, 1, -1, 2, Fraction(1, 2)]) for _ in range(size)] for _ in range(size)])
            return random.choice([a, a + transpose(a), transpose(a) @ a, transpose(a) @ a])
        if sort == function(INT, BOOL):
            k = var("k", INT)
            return lam(k, any_of(*(eq(k, each) for each in random.sample(range(-1, 4), random.randrange(4)))))
        if sort == BOOL:
            return make(random.choice(["true", "false"]))
        if sort.kind == "points":
            return point(sort, random.randrange(len(sort.weights)))
        if sort.kind == "product":
            return make("pair", *(self.value(part, dimension, depth) for part in sort.parts))
        source, target = sort.parts
        x, parts = var(f"#{depth}", source), [self.value(target, dimension, depth + 1) for _ in range(3)]
        if source == VEC and target in (REAL, VEC):
            return lam(x, parts[0] + (make("inner", x, self.value(VEC, dimension)) if target == REAL else x))
        if source.kind != "points" and source not in (INT, REAL):
            return lam(x, parts[0])
        index = make("index", x) if source.kind == "points" else x
        return lam(x, ite(index < 1, parts[0], ite(index < 2, parts[1], parts[2])))

    def density(self, sort):
        space = sort.parts[0]
        sizes = [self.random.choice([1, 1, 2, 5, 100, 10_000]) for _ in space.weights]
        x, mass = var("x", space), sum(size * weight for size, weight in zip(sizes, space.weights, strict=True))
        return lam(x, ite(make("index", x) < 1, sizes[0], ite(make("index", x) < 2, sizes[1], sizes[-1])) / mass)

    def point(self):
        claim, random = self.claim, self.random
        spaces = {sort: random.choice(_SPACES) for sort in sorted(spaces_of(*claim.variables, *claim.hypotheses))}
        dimension, values, self.common = random.choice([1, 2, 3]), {}, next(self.diagonal, None)
        densities = {
            each.args[0] for each in claim.hypotheses if each.op == "call" and each.data[0].name == "distribution"
        }
        for x in claim.variables:
            sort = replace_spaces(x.sort, spaces)
            values[x] = self.density(sort) if x in densities and sort.parts[0].weights else self.value(sort, dimension)
        # A point on the edge of a hypothesis, such as x = 1/y, is one that no draw would hit.
        for each in (each for each in claim.hypotheses if each.op in ("eq", "le", "lt")):
            for x, other in (each.args, each.args[::-1]):
                if x in values and other.sort in (INT, x.sort) and (each.op == "eq" or random.random() < 0.2):
                    values[x] = Witness(values, spaces).at(other)
                    break
        return Witness(values, spaces, dimension)


def _truth(formula, at, digits, work):
    """True, False, or None where it has no value; and whether that is only an estimate."""
    reference = Reference(digits, at.dimension, work=work)
    closed = with_spaces(at.at(formula), at.spaces)
    try:
        for value in at.values.values():
            reference.value(value)
        found = bool(reference.value(closed))
    except NoValue:
        found = None
    if reference.estimated and found is not None and closed.op in ("le", "lt", "eq"):
        # An estimate can't tell a tie from a small gap.
        if closed.args[0].sort not in (VEC, MAT) and reference.value(make("eq", *closed.args)):
            return "tie", True
    return found, reference.estimated


def _has_gap(formula, digits):
    """What an estimate would step over: a hole in an integrand, or a limit or an exponent that is nearly an integer."""
    reference, parts = Reference(digits), list(subterms(formula))
    marks = {rational(part) for part in parts} - {None} | set(_EDGES)
    if operations(formula) & {"ite", "implies", "or", "and"}:
        return False  # not every subterm needs a value
    for part in (part for part in parts if part.op.removesuffix("_ext") in ("sum", "integral", "pow")):
        try:
            if part.op == "pow":
                base, exponent = map(rational, part.args)
                if base is not None and exponent is not None and base < 0 and exponent.denominator > 1:
                    return True
                continue
            if part.op.startswith("sum"):
                if any(end is not None and end.denominator > 1 for end in map(rational, part.args[1:])):
                    return True
                continue
            f, *ends = map(reference.value, part.args)
            for t in (reference.value(num(mark)) for mark in marks):
                if min(ends) + reference.tolerance < t < max(ends) - reference.tolerance:
                    f(t)
        except NoValue:
            return True
    return False


def _state(claim, at, digits, work):
    """ "outside" the hypotheses, "holds", "fails", "undefined" or, if an estimate can't tell, "tie"."""
    estimated = False
    for hypothesis in claim.hypotheses:
        found, rough = _truth(hypothesis, at, digits, work)
        estimated |= rough
        if found is not True:
            return "tie" if found == "tie" else "outside", estimated
    if _has_gap(at.at(claim.conclusion), digits):
        return "undefined", estimated
    found, rough = _truth(claim.conclusion, at, digits, work)
    if found is None and "Normal" in operations(claim.conclusion):
        raise Inconclusive  # far out, an estimate takes a Gaussian density for 0
    return {True: "holds", False: "fails", None: "undefined", "tie": "tie"}[found], estimated or rough


def _lasting(claim, at, expected, work):
    """The state at a point, at the first precision that gives an expected one. None if mpmath can't tell."""
    try:
        for digits in _DIGITS:
            state, estimated = _state(claim, at, digits, work)
            if state in (*expected, "tie") or estimated:
                break
    except _FAILURES:
        return None, True
    return state, estimated


def objection(claim, verdict, witness=None, count=24, work=20_000):
    """What mpmath has against a verdict, or "", and the number of points at which it agrees."""
    if witness is not None:
        wanted = "fails" if verdict == Verdict.REFUTED else "undefined"
        state, _ = _lasting(claim, witness, [wanted], work)
        return ("", int(state == wanted)) if state in (wanted, "tie", None) else (f"the witness gives `{state}`", 0)
    drawing, agreed, slow = _Drawing(claim), 0, 0
    allowed = ["outside"] if verdict == Verdict.VACUOUS else ["outside", "holds"]
    for _ in range(3 * count if claim.variables else 1):
        at = drawing.point()
        state, estimated = _lasting(claim, at, allowed, work)
        if state not in (*allowed, "tie", None):
            return f"`{state}` at {at.values}", agreed
        agreed += state in (allowed[-1], "tie")
        slow += estimated and state != "outside"
        if agreed >= count or slow >= 4:
            break
    return "", agreed
