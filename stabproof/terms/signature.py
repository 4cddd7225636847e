"""The operations: what each means, and which sorts it takes and gives.

Outside its usual domain an operation has some value of its sort, unspecified unless stated here.
Each agrees with itself on narrower sorts, so putting a real term for an extended one keeps the meaning.

add, mul (any number of arguments), neg, div   on numbers, vectors and matrices; a/0 = 0
pow              a repeated product or quotient for an integer exponent; exp(b log a) for a > 0; 0^b = 0 for b != 0
ELEMENTARY, min, max, floor, ceil, binomial    as usual; factorial(x) = Gamma(x + 1)
polygamma(n, x)  the derivative of order n + 1 of log(Gamma(x))
real             the identity on reals, 0 at oo and -oo. `kernel/infinity.py` gives all arithmetic at infinity.
inner, norm, origin, dim, basis(i)             basis(1) … basis(dim) are orthonormal
matmul(A, B or v), transpose, trace, outer(u, v), symmetrized(A) = (A + A^T)/2, matpow(A, k) for k >= 0
identity(n)      1 in the first n places of the diagonal. This size n, like those below, is clipped to 0 … dim.
det(A, n), inverse(A, n)   of the leading n × n block; the inverse is 0 where there is none
eigenvalue(A, i, n), spectral(f, A, n)   of that block's symmetric part: the i-th largest, and f put on each
pair, first, second; index(p)                  the number, from 0, of a point of a finite space
eq, le, lt, not, and, or, implies, ite, forall, exists, true, false
provided(t, c)   t itself; as an author's term, it has a value only where c holds
sum(f, lo, hi)   over the integers in [lo, hi]; the limit of the partial sums where `summable(f, lo, hi)` says it exists
prod(f, lo, hi)  over the integers in [lo, hi]
integral(f, lo, hi)   oriented, and improper at each end; `integrable(f, lo, hi)` says that it exists and is finite
sum_ext, integral_ext   for f >= 0, `integ` of f on the integers in [lo, hi], or on the reals in (lo, hi)
integ(f)         against the reference measure of f's domain; `has_integ(f)` says that it is not oo - oo, and
                 where it is, integ(f) = oo
sup(f, c), inf(f, c)   over the points where c holds; -oo and oo where there are none
conditional(X, Z)   a function of Z that is a version of E[X | Z]; on a finite space, the mean over Z's level set
has_derivative(f, x, d), derivative(f, x); limit_left(f, a, L), limit_right(f, a, L)   a and L may be infinite
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from stabproof.terms import sorts
from stabproof.terms.sorts import BOOL, EXT, INT, MAT, REAL, VEC, Sort, SortError, function, is_number, join, within

ELEMENTARY = frozenset("exp log sqrt abs sin cos tan atan sinh cosh tanh atanh erf erfc Gamma factorial".split())
RELATIONS = frozenset(("eq", "le", "lt"))
CONNECTIVES = frozenset(("not", "and", "or", "implies"))

_SEQUENCE, _CURVE = function(INT, REAL), function(REAL, REAL)
_FIXED: dict[str, tuple[tuple[Sort, ...], Sort]] = {
    **dict.fromkeys(ELEMENTARY | {"real"}, ((EXT,), REAL)),
    **dict.fromkeys(("floor", "ceil"), ((EXT,), INT)),
    **dict.fromkeys(("true", "false"), ((), BOOL)),
    **dict.fromkeys(("pi", "e"), ((), REAL)),
    **dict.fromkeys(("le", "lt"), ((EXT, EXT), BOOL)),
    **dict.fromkeys(("limit_left", "limit_right"), ((_CURVE, EXT, EXT), BOOL)),
    "oo": ((), EXT),
    "dim": ((), INT),
    "origin": ((), VEC),
    "basis": ((INT,), VEC),
    "inner": ((VEC, VEC), REAL),
    "norm": ((VEC,), REAL),
    **dict.fromkeys(("transpose", "symmetrized"), ((MAT,), MAT)),
    **dict.fromkeys(("inverse", "matpow"), ((MAT, INT), MAT)),
    "identity": ((INT,), MAT),
    "outer": ((VEC, VEC), MAT),
    "trace": ((MAT,), REAL),
    "det": ((MAT, INT), REAL),
    "eigenvalue": ((MAT, INT, INT), REAL),
    "spectral": ((_CURVE, MAT, INT), MAT),
    "prod": ((_SEQUENCE, REAL, REAL), REAL),
    "derivative": ((_CURVE, REAL), REAL),
    "pow": ((EXT, EXT), REAL),
    "binomial": ((REAL, REAL), REAL),
    "polygamma": ((INT, REAL), REAL),
    "not": ((BOOL,), BOOL),
    "implies": ((BOOL, BOOL), BOOL),
    "sum": ((_SEQUENCE, EXT, EXT), REAL),
    "summable": ((_SEQUENCE, EXT, EXT), BOOL),
    "sum_ext": ((function(INT, EXT), EXT, EXT), EXT),
    "integral": ((_CURVE, EXT, EXT), REAL),
    "integrable": ((_CURVE, EXT, EXT), BOOL),
    "integral_ext": ((function(REAL, EXT), EXT, EXT), EXT),
    "has_derivative": ((_CURVE, REAL, REAL), BOOL),
}
# Operations over any sort: the values of their function arguments, and their own sort.
_OVER_ANY: dict[str, tuple[tuple[Sort, ...], Sort]] = {
    **dict.fromkeys(("forall", "exists"), ((BOOL,), BOOL)),
    **dict.fromkeys(("sup", "inf"), ((EXT, BOOL), EXT)),
    "integ": ((EXT,), EXT),
    "has_integ": ((EXT,), BOOL),
}
# The function arguments of these are always written as `lam`s.
BINDERS = frozenset((*_OVER_ANY, "conditional", *(op for op, (takes, _) in _FIXED.items() if takes and takes[0].parts)))


@lru_cache(maxsize=5_000)
def sort_of(op: str, given: tuple[Sort, ...]) -> Sort:
    """The sort of `op` applied to arguments of these sorts."""
    found = _overloaded(op, given)
    if found is not None:
        return found
    if op in _OVER_ANY and given and given[0].kind == "function":
        values, gives = _OVER_ANY[op]
        takes = tuple(function(given[0].parts[0], value) for value in values)
    elif op in _FIXED:
        takes, gives = _FIXED[op]
    else:
        raise _misfit(op, given)
    if len(takes) != len(given) or not all(map(within, given, takes)):
        raise _misfit(op, given)
    return EXT if op in ("exp", "log", "sqrt", "pow") and given[0] == EXT else gives


def _overloaded(op: str, given: Sequence[Sort]) -> Sort | None:
    count = len(given)
    if (op in ("add", "mul", "min", "max") and count >= 2) or (op in ("neg", "abs") and count == 1):
        if all(map(is_number, given)):
            return EXT if EXT in given else REAL if REAL in given else INT
        array = MAT if MAT in given else VEC
        scalars = [sort for sort in given if sort != array]
        if op == "mul":
            return array if len(scalars) == count - 1 and all(within(sort, REAL) for sort in scalars) else None
        return array if op in ("add", "neg") and not scalars else None
    if op in ("and", "or") and count >= 2 and all(sort == BOOL for sort in given):
        return BOOL
    match op, given:
        case "div", [top, bottom] if is_number(top) and is_number(bottom):
            return join(top, REAL)
        case "div", [top, bottom] if top in (VEC, MAT) and within(bottom, REAL):
            return top
        case "matmul", [left, right] if left == MAT and right in (VEC, MAT):
            return right
        case "conditional", [value, Sort("function", (source, _))] if within(value, function(source, REAL)):
            return function(source, REAL)
        case "eq", [left, right]:
            join(left, right)
            return BOOL
        case "ite", [test, then, otherwise] if test == BOOL:
            return join(then, otherwise)
        case "provided", [value, test] if test == BOOL:
            return value
        case "apply", [head, argument] if head.kind == "function" and within(argument, head.parts[0]):
            return head.parts[1]
        case "sum", [body, low, high] if body in (function(INT, VEC), function(INT, MAT)) and {low, high} <= {
            INT,
            REAL,
        }:
            return body.parts[1]
        case "pair", [first, second]:
            return sorts.product(first, second)
        case "first" | "second", [both] if both.kind == "product":
            return both.parts[op == "second"]
        case "index", [point] if point.kind == "points":
            return INT
    return None


def _misfit(op: str, given: Sequence[Sort]) -> SortError:
    return SortError(f"`{op}` can't be applied to {', '.join(map(str, given)) or 'nothing'}")
