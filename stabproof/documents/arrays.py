"""Matrices and row vectors, for which the kernel has no sort.

A matrix is read as the linear map that it stands for, and its transpose as another. So `A(u + 2v)` is read as
`A(u) + 2*A(v)`, and `A = B` as `A(v) = B(v)` for every v. Matrices don't commute.
In an inner product the matrices are shared out between the two sides in one fixed way, so that `u^T A^T A u`
and `|Au|^2` are the same.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from stabproof.documents.formulas.items import Unreadable
from stabproof.terms.build import ORIGIN, inner, product_of, real, total
from stabproof.terms.sorts import EXT, VEC, function
from stabproof.terms.substitution import fresh
from stabproof.terms.tree import Term, lam, make, var

MAP = function(VEC, VEC)
_MAX_PRODUCTS = 2000
_MINUS = make("neg", 1)


class Row(NamedTuple):
    column: Term


class Matrix(NamedTuple):
    times: Callable[[Term], Term]
    transposed_times: Callable[[Term], Term]


Value: TypeAlias = Term | Row | Matrix
IDENTITY = Matrix(lambda vector: vector, lambda vector: vector)


class Algebra:
    """The products of one step and its facts. It remembers which terms are matrices, and their transposes."""

    def __init__(self) -> None:
        self._transposes: dict[Term, Term] = {}
        self._products = 0

    def matrix(self, name: str, arguments: list[Term]) -> Matrix:
        sort = function(*(argument.sort for argument in arguments), MAP)
        plain, transposed = (var(each, sort)(*arguments) for each in (name, name + "ᵀ"))
        self._transposes |= {plain: transposed, transposed: plain}
        return Matrix(lambda vector: self._apply(plain, vector), lambda vector: self._apply(transposed, vector))

    def _apply(self, head: Term, vector: Term) -> Term:
        self._spend(len(summands(vector)))
        return through(head, vector)

    def start(self) -> None:
        """Begin another formula."""
        self._products = 0

    def _spend(self, products: int = 1) -> None:
        self._products += products
        if self._products > _MAX_PRODUCTS:
            raise Unreadable("its products of matrices are too long to multiply out")

    def inner(self, left: Term, right: Term) -> Term:
        if not any(self.is_product(atom) for vector in (left, right) for _, atom in summands(vector)):
            return inner(left, right)
        return total(
            _signed([*first, *second], self._balanced(u, v))
            for first, u in summands(left)
            for second, v in summands(right)
        )

    def is_product(self, vector: Term) -> bool:
        return vector.op == "apply" and vector.args[0] in self._transposes

    def _balanced(self, left: Term, right: Term) -> Term:
        self._spend()
        forms = []
        for u, v in ((left, right), (right, left)):
            count = 0
            while self.is_product(u):
                u, v = u.args[1], self._transposes[u.args[0]](v)
            inside = v
            while self.is_product(inside):
                inside, count = inside.args[1], count + 1
            for _ in range(count // 2):
                u, v = self._transposes[v.args[0]](u), v.args[1]
            forms.append(inner(u, v))
        return min(forms, key=lambda form: (repr(form).count("ᵀ"), form.key))

    def times(self, left: Value, right: Value) -> Value:
        if isinstance(left, Term) and left.sort != VEC:
            return scaled(right, lambda vector: left * vector)
        if isinstance(right, Term) and right.sort != VEC:
            return scaled(left, lambda vector: right * vector)
        match left, right:
            case (Row(), Term()):
                return self.inner(left.column, right)
            case (Row(), Matrix()):
                return Row(right.transposed_times(left.column))
            case (Matrix(), Term()):
                return left.times(right)
            case (Matrix(), Matrix()):
                return Matrix(
                    lambda v: left.times(right.times(v)), lambda v: right.transposed_times(left.transposed_times(v))
                )
            case (Term(), Row()):
                return Matrix(
                    lambda v: self.inner(right.column, v) * left, lambda v: self.inner(left, v) * right.column
                )
            case (Term(), Term()):
                return self.inner(left, right)
        raise Unreadable("the shapes of its vectors and matrices do not fit")


def through(linear: Term, vector: Term) -> Term:
    """A linear map at a vector, multiplied out."""
    if vector.op in ("add", "neg", "mul", "div"):
        return make(vector.op, *(through(linear, arg) if arg.sort == VEC else arg for arg in vector.args))
    return vector if vector == ORIGIN else linear(vector)


def summands(vector: Term) -> list[tuple[list[Term], Term]]:
    """The vector as a sum: the numerical factors and the vector of each term."""
    if vector.op == "add":
        return [summand for arg in vector.args for summand in summands(arg)]
    if vector.op not in ("neg", "mul", "div"):
        return [([], vector)]
    numbers = [arg if vector.op == "mul" else 1 / arg for arg in vector.args if arg.sort != VEC] or [_MINUS]
    inside = next(arg for arg in vector.args if arg.sort == VEC)
    return [([*numbers, *factors], atom) for factors, atom in summands(inside)]


def _signed(factors: list[Term], term: Term) -> Term:
    size = product_of([*(factor for factor in factors if factor != _MINUS), term])
    return -size if factors.count(_MINUS) % 2 else size


def scaled(value: Value, scale: Callable[[Term], Term]) -> Value:
    if isinstance(value, Matrix):
        return Matrix(lambda v: scale(value.times(v)), lambda v: scale(value.transposed_times(v)))
    return Row(scale(value.column)) if isinstance(value, Row) else scale(value)


def added(values: list[Value]) -> Value:
    matrices = [value for value in values if isinstance(value, Matrix)]
    rows = [value.column for value in values if isinstance(value, Row)]
    terms = [value for value in values if isinstance(value, Term)]
    if len(matrices) == len(values):
        return Matrix(
            lambda v: total(m.times(v) for m in matrices), lambda v: total(m.transposed_times(v) for m in matrices)
        )
    if len(rows) == len(values):
        return Row(total(rows))
    if len(terms) < len(values) or len({term.sort == VEC for term in terms}) > 1:
        raise Unreadable("it adds quantities of different shapes, such as a number and a vector")
    return total(terms)


def transposed(value: Value) -> Value:
    if isinstance(value, Matrix):
        return Matrix(value.transposed_times, value.times)
    return value.column if isinstance(value, Row) else Row(value) if value.sort == VEC else value


def finite(term: Term) -> Term:
    """A term that may be infinite, where only a real number has a meaning."""
    return real(term) if term.sort == EXT else term


def as_term(value: Value) -> Term:
    """What can be the argument of a function, or the side of an equation."""
    if isinstance(value, Matrix):
        probe = fresh("v", VEC, [value.times(var("#", VEC))])
        return lam(probe, value.times(probe))
    return var("transpose", MAP)(value.column) if isinstance(value, Row) else value
