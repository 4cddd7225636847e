"""The second opinion: an evaluator on mpmath that shares no code with the kernel.

It interprets terms directly. Numbers that agree to most of the working precision count as equal, and a quantifier over
an infinite sort is tried at a few points, so it can find a fault but proves nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, reduce
from itertools import product
from typing import Any, NamedTuple

from mpmath.ctx_mp import MPContext

from stabproof.provers.numerics import analysis, reference_chance, reference_matrices
from stabproof.provers.numerics.analysis import Inconclusive, NoValue
from stabproof.terms.signature import BINDERS
from stabproof.terms.sorts import BOOL, EXT, INT, MAT, REAL, VEC, Sort, replace_spaces
from stabproof.terms.tree import Term

_SAMPLE = (0, 1, -1, 2, 3, -2, 4, 5, -3, 0.5, -0.5, 0.25, -0.75, 1.5, 2.5, 0.875, 0.015625, -0.015625, 7, 20, -20, 60)
_PLAIN = ("sin", "cos", "atan", "sinh", "cosh", "tanh", "erf")
_OF_LAWS = ("independent({}, {})", "independent({}, {} | {})", "same_law({}, {})")


class _Frame(NamedTuple):
    variables: Mapping[Term, Any]
    bound: tuple[Any, ...]
    spaces: Mapping[Sort, Sort]


@cache
def _context(digits: int) -> Any:
    context = MPContext()
    context.dps = digits
    return context


class Reference:
    """Numbers are mpf, vectors, matrices and pairs tuples, points integers, and functions callables.

    With `junk` None, terms are partial, as an author's are. Otherwise they are total, and `junk` is the value of an
    operation outside its domain. If `ties` is False, a tie that rounding may have made raises `Inconclusive`.
    """

    def __init__(
        self, digits: int = 30, dimension: int = 1, junk: float | None = None, ties: bool = True, work: int = 300_000
    ) -> None:
        self.mp, self.dimension, self.junk, self.ties, self.work = _context(digits), dimension, junk, ties, work
        self.tolerance = self.mp.mpf(10) ** (-digits * 3 // 4)
        self.estimated = False  # whether a quadrature, a series, a limit or a sampled quantifier had a part
        self.absorbed = False  # whether a sum lost one of its terms to rounding

    def value(self, term: Term) -> Any:
        """Of a closed term. Raises `NoValue` or `Inconclusive`."""
        return self._value(term, _Frame({}, (), {}))

    def _outside(self) -> Any:
        if self.junk is None:
            raise NoValue
        return self.mp.mpf(self.junk)

    def _estimate(self) -> None:
        self.estimated, self.tolerance = True, max(self.tolerance, self.mp.mpf(10) ** -7)

    def _value(self, term: Term, frame: _Frame) -> Any:
        self.work -= 1
        if self.work < 0:
            raise Inconclusive
        op, args, mp = term.op, term.args, self.mp
        match op:
            case "num":
                return mp.mpf(term.data.numerator) / term.data.denominator
            case "bound":
                return frame.bound[term.data]
            case "var":
                if term not in frame.variables:
                    raise Inconclusive
                return frame.variables[term]
            case "point":
                return term.data
            case "lam":
                return lambda x: self._value(args[0], frame._replace(bound=(x, *frame.bound)))
            case "call":
                definition, sorts = term.data
                if definition.name in _OF_LAWS:
                    return self._of_laws(term, frame)
                given = {x: self._value(arg, frame) for x, arg in zip(definition.parameters, args, strict=True)}
                spaces = {a: replace_spaces(b, frame.spaces) for a, b in zip(definition.spaces, sorts, strict=True)}
                inner = _Frame(given, (), spaces)
                if self.junk is None and not self._value(definition.domain, inner):
                    raise NoValue
                if definition.name == "radius({})":  # that of the empty set is 0, though its supremum is -oo
                    return max(mp.zero, self._value(definition.meaning.args[0].args[0], inner))
                return self._value(definition.meaning, inner)
            case "ite":
                return self._value(args[1 if self._value(args[0], frame) else 2], frame)
            case "provided":
                if self.junk is None and not self._value(args[1], frame):
                    raise NoValue
                return self._value(args[0], frame)
            case "not":
                return not self._value(args[0], frame)
            case "and" | "or" | "implies":
                wanted = [op == "or" or (op == "implies" and place == 1) for place in range(len(args))]
                found = self._some((lambda a=a: self._value(a, frame), w) for a, w in zip(args, wanted, strict=True))
                return found != (op == "and")
        values = [self._value(arg, frame) for arg in args]
        if op in ("eq", "le", "lt"):
            return self._compare(op, replace_spaces(args[0].sort, frame.spaces), *values)
        if op == "conditional":
            return self._conditional(replace_spaces(args[1].sort, frame.spaces), *values)
        if op == "identity" and self.junk is None and not 0 <= values[0] <= self.dimension:
            raise NoValue
        if op in reference_matrices.OPERATIONS:
            try:
                return reference_matrices.operation(mp, self.dimension, self._sum, op, *values)
            except NoValue:
                outside = self._outside()
                return (
                    outside if term.sort != MAT else ((outside * (op != "inverse"),) * self.dimension,) * self.dimension
                )
        if op in BINDERS:
            return self._binder(op, replace_spaces(args[0].sort, frame.spaces), *values)
        return self._entrywise(op, values) if op in ("add", "mul", "neg", "div") else self._operation(op, *values)

    def _entrywise(self, op: str, values: Sequence[Any]) -> Any:
        if not any(isinstance(value, tuple) for value in values):
            return self._operation(op, *values)
        columns = [value if isinstance(value, tuple) else [value] * self.dimension for value in values]
        return tuple(self._entrywise(op, column) for column in zip(*columns, strict=True))

    def _labels(self, sort: Sort, *elements: Any) -> list[int]:
        source, target = sort.parts
        if not (outcomes := analysis.masses(source)):
            raise Inconclusive
        values = [element(outcome) for element in elements for outcome, _ in outcomes]
        return reference_chance.labels(values, lambda a, b: self._compare("eq", target, a, b))

    def _conditional(self, sort: Sort, variable: Any, observed: Any) -> Any:
        labels, outcomes = self._labels(sort, observed), analysis.masses(sort.parts[0])
        blocks = {
            outcome: [pair for pair, other in zip(outcomes, labels, strict=True) if other == label]
            for (outcome, _), label in zip(outcomes, labels, strict=True)
        }

        def mean(outcome: Any) -> Any:
            shares = [(each, mass / sum(mass for _, mass in blocks[outcome])) for each, mass in blocks[outcome]]
            return self._sum([variable(each) * share.numerator / share.denominator for each, share in shares])

        return mean

    def _of_laws(self, call: Term, frame: _Frame) -> bool:
        """Their definitions range over all sets of values, of which only those taken matter."""
        sorts = [replace_spaces(arg.sort, frame.spaces) for arg in call.args]
        elements = [self._value(arg, frame) for arg in call.args]
        masses = [mass for _, mass in analysis.masses(sorts[0].parts[0])]
        if call.data[0].name.startswith("same_law"):
            return reference_chance.have_one_law(masses, self._labels(sorts[0], *elements))
        first, second, *given = map(self._labels, sorts, elements)
        return reference_chance.are_independent(masses, first, second, given[0] if given else [0] * len(masses))

    def _some(self, cases: Iterable[tuple[Any, bool]]) -> bool:
        """Whether some case has the wanted truth value. One without a value is false."""
        in_doubt = False
        for compute, wanted in cases:
            try:
                answer = compute()
            except NoValue:
                answer = False
            except Inconclusive:
                in_doubt = True
                continue
            if answer == wanted:
                return True
        if in_doubt:
            raise Inconclusive
        return False

    def _compare(self, op: str, sort: Sort, a: Any, b: Any) -> bool:
        if sort in (VEC, MAT) or sort.kind == "product":
            sorts = sort.parts or [VEC if sort == MAT else REAL] * self.dimension
            return all(self._compare(op, *each) for each in zip(sorts, a, b, strict=True))
        if sort.kind == "function":
            return all(self._compare(op, sort.parts[1], a(x), b(x)) for x in self._points(sort.parts[0]))
        if sort not in (INT, REAL, EXT):
            return bool(a == b)
        scale = max(abs(a), abs(b), self.estimated)
        if a == b or (self.mp.isfinite(scale) and abs(a - b) <= self.tolerance * scale):
            if not self.ties and op == "lt":
                raise Inconclusive
            self.absorbed |= a != b
            return op != "lt"
        return op != "eq" and bool(a < b)

    def _points(self, sort: Sort) -> list[Any]:
        mp = self.mp
        if sort.kind == "product":
            return list(product(*map(self._points, sort.parts)))
        if sort.kind == "points" or sort == BOOL:
            return list(range(len(sort.weights))) or [False, True]
        self.estimated = True
        if sort == VEC:
            return list(product(map(mp.mpf, (0, 1, -1, 2.5)), repeat=min(self.dimension, 3)))[
                : 64 * (self.dimension < 4)
            ]
        if sort not in (INT, REAL, EXT):
            raise Inconclusive
        return [mp.mpf(x) for x in _SAMPLE if sort != INT or x == int(x)] + [mp.inf, -mp.inf] * (sort == EXT)

    def _binder(self, op: str, sort: Sort, f: Any, *rest: Any) -> Any:
        mp, (source, target) = self.mp, sort.parts
        if op in ("forall", "exists"):
            return self._some((lambda x=x: f(x), op == "exists") for x in self._points(source)) == (op == "exists")
        if op in ("sup", "inf"):
            values = [f(x) for x in self._members(source, rest[0])]
            return max(values, default=-mp.inf) if op == "sup" else min(values, default=mp.inf)
        if op in ("integ", "has_integ"):
            if not analysis.masses(source):
                self._estimate()
            value = analysis.lebesgue(mp, f, source, self.dimension)
            if op == "has_integ" or (value is None and self.junk is None):
                return value is not None if op == "has_integ" else self._outside()
            return mp.inf if value is None else value
        if op == "prod":
            return reduce(lambda x, y: x * y, self._terms(f, *rest), mp.one)
        if op.startswith("sum") and (all(map(mp.isfinite, rest)) or rest[1] < rest[0]):
            return True if op == "summable" else self._finite_sum(op, f, target, *rest)
        self._estimate()
        if op == "derivative":
            slope = mp.diff(f, *rest)
            return slope if analysis.has_derivative(mp, f, rest[0], slope) else self._outside()
        if op == "has_derivative":
            return analysis.has_derivative(mp, f, *rest)
        if op.startswith("limit"):
            return analysis.has_limit(mp, f, rest[0], rest[1], 1 if op == "limit_right" else -1)
        value = (analysis.series if op.startswith("sum") else analysis.integral)(mp, f, *rest)
        if op in ("summable", "integrable"):
            return value is not None
        return value if value is not None else mp.inf if op.endswith("_ext") else self._outside()

    def _members(self, sort: Sort, condition: Any) -> list[Any]:
        """Of a finite space, or of a set of integers that seems to have only small ones."""
        if analysis.masses(sort):
            return list(filter(condition, self._points(sort)))
        if sort != INT or any(condition(self.mp.mpf(sign * k)) for k in (13, 14, 100, 10**6) for sign in (1, -1)):
            raise Inconclusive
        self.estimated = True
        return list(filter(condition, map(self.mp.mpf, range(-12, 13))))

    def _terms(self, f: Any, low: Any, high: Any) -> list[Any]:
        if self.junk is None and any(self.mp.isfinite(end) and self._whole(end) is None for end in (low, high)):
            raise NoValue
        if high - low > self.work:
            raise Inconclusive
        indices = (
            range(int(self._operation("ceil", low)), int(self._operation("floor", high)) + 1) if low <= high else ()
        )
        return [f(self.mp.mpf(k)) for k in indices]

    def _finite_sum(self, op: str, f: Any, sort: Sort, low: Any, high: Any) -> Any:
        terms = self._terms(f, low, high)
        if sort in (VEC, MAT):
            origin = (self.mp.zero,) * self.dimension
            return self._entrywise("add", [origin if sort == VEC else (origin,) * self.dimension, *terms])
        return self._outside() if op == "sum_ext" and min(terms, default=0) < 0 else self._sum(terms)

    def _sum(self, terms: list[Any]) -> Any:
        mp = self.mp
        if mp.inf in terms and -mp.inf in terms:
            self._outside()
            return mp.inf
        total, sizes = mp.fsum(terms), [abs(term) for term in terms if term]
        if not sizes or not mp.isfinite(total):
            return total
        noise = max(sizes) * mp.eps * 2**16
        self.absorbed |= min(sizes) < noise or 0 < abs(total) < noise
        return total if abs(total) >= noise else mp.zero

    def _whole(self, x: Any) -> int | None:
        if not abs(x) < self.mp.mpf(2) ** 40_000:
            raise Inconclusive
        near = self.mp.nint(x)
        self.absorbed |= bool(0 < abs(x - near) <= self.tolerance * abs(x) or abs(x) * self.tolerance > 1)
        return int(near) if abs(x - near) <= self.tolerance * abs(x) else None

    def _power(self, a: Any, b: Any) -> Any:
        mp = self.mp
        if mp.isinf(a) and a > 0 and 0 <= b < mp.inf:
            return a if b else mp.one
        if mp.isinf(a) or mp.isinf(b):
            return self._outside()
        if a > 0:
            return self._operation("exp", b * mp.log(a)) if abs(b) > 10**6 else a**b
        if a == 0:
            return mp.one if b == 0 else mp.zero if b > 0 or self.junk is not None else self._outside()
        return self._outside() if (n := self._whole(b)) is None else a**n

    def _operation(self, op: str, *args: Any) -> Any:
        mp = self.mp
        a, b = (args or (mp.zero,))[0], (args or (mp.zero,))[-1]
        match op:
            case "true" | "false":
                return op == "true"
            case "pi" | "e" | "oo" | "dim":
                return +{"pi": mp.pi, "e": mp.e, "oo": mp.inf, "dim": mp.mpf(self.dimension)}[op]
            case "origin" | "basis":
                if op == "basis" and not 1 <= a <= self.dimension:
                    return (self._outside(),) * self.dimension
                return tuple(mp.mpf(a == k + 1) for k in range(self.dimension))
            case "inner" | "norm":
                total = self._sum([x * y for x, y in zip(a, b, strict=True)])
                return total if op == "inner" else mp.sqrt(total)
            case "apply":
                return a(b)
            case "pair":
                return a, b
            case "first" | "second":
                return a[op == "second"]
            case "index":
                return mp.mpf(a)
            case "add":
                return self._sum(list(args))
            case "mul":
                return reduce(lambda x, y: x * y if x and y else mp.zero, args)
            case "neg" | "abs" | "min" | "max":
                return -a if op == "neg" else abs(a) if op == "abs" else min(args) if op == "min" else max(args)
            case "div":
                if b and (mp.isfinite(a) or mp.isfinite(b)):
                    return a / b
                return self._outside() * 0
            case "pow":
                return self._power(a, b)
            case "exp":
                if mp.isfinite(a) and abs(a) > 10**300:
                    raise Inconclusive
                self.absorbed |= 0 < abs(a) < mp.eps
                return mp.exp(a)
            case "log":
                return mp.log(a) if a > 0 else self._outside()
            case "sqrt":
                return mp.sqrt(a) if a >= 0 else self._outside()
        return self._special(op, a, b) if mp.isfinite(a) else self._outside() * (op != "real")

    def _special(self, op: str, a: Any, b: Any) -> Any:
        mp = self.mp
        if op != "real" and abs(a) > 10**100:
            raise Inconclusive
        if op in _PLAIN:
            value = getattr(mp, op)(a)
            self.absorbed |= bool(a and (abs(value) == 1 or abs(value) < abs(a) * mp.eps * 2**16 < 1))
            return mp.zero if op in ("sin", "cos") and abs(value) < abs(a) * mp.eps * 2**16 < 1 else value
        match op:
            case "real":
                return a
            case "erfc":
                return mp.erfc(a)
            case "tan":
                return mp.tan(a) if self._special("cos", a, a) else self._outside()
            case "atanh":
                return mp.atanh(a) if abs(a) < 1 else self._outside()
            case "floor" | "ceil":
                return getattr(mp, op)(a) if (n := self._whole(a)) is None else mp.mpf(n)
            case "factorial" if self.junk is not None or (a >= 0 and self._whole(a) is not None):
                return self._special("Gamma", a + 1, b)
            case "Gamma" if a > 0 or self._whole(a) is None:
                return mp.gamma(a)
            case "polygamma" if a >= 0 and b > 0:
                return mp.polygamma(int(a), b)
            case "binomial" if a >= 0 and None not in (self._whole(a), self._whole(b)):
                return mp.binomial(a, b) if 0 <= b <= a else mp.zero
        return self._outside()


def value(term: Term, dimension: int = 1, junk: float | None = 0.37) -> Any:
    """The value of a closed term in the total logic. Raises `Inconclusive`."""
    return Reference(dimension=dimension, junk=junk).value(term)


def truth(formula: Term, dimension: int = 1, junk: float | None = 0.37) -> bool | None:
    """Whether a closed formula of the total logic seems to hold. None if that can't be told."""
    try:
        return bool(value(formula, dimension, junk))
    except NoValue:
        return False
    except Inconclusive:
        return None
