"""Families of witnesses. Each gives every variable a term in some real and integer parameters.

A vector gets coordinates, a sort variable a few points, a function on a finite space a table, and any other function
a combination of simple functions of its arguments. A search then has only numbers to choose.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

from stabproof.provers.numerics.shapes import INFORMATION, SET, Form, Shape, bounds, forms, limits, result_of
from stabproof.terms.build import (
    FALSE,
    ONE,
    ORIGIN,
    TRUE,
    ZERO,
    ZERO_MATRIX,
    absolute,
    all_of,
    any_of,
    basis,
    eq,
    inner,
    ite,
    matrix,
    product_of,
    rational,
    total,
    vector,
)
from stabproof.terms.claims import Witness
from stabproof.terms.sorts import BOOL, EXT, INT, MAT, OMEGA, REAL, VEC, Sort, function, points, replace_spaces, within
from stabproof.terms.substitution import opened, substitute, subterms
from stabproof.terms.tree import Term, lam, make, num, point, rebuild, spaces_of, var
from stabproof.terms.vocabulary import NORMAL

_TABULATED = {"table": (INT,), "grid": (INT, REAL)}  # the arguments at a few values of which a function is listed


@dataclass(frozen=True)
class Model:
    family: Witness  # its values hold the parameters
    parameters: tuple[Term, ...]

    def at(self, values: Mapping[Term, Term]) -> Witness:
        chosen = {x: tidy(substitute(value, values)) for x, value in self.family.values.items()}
        return Witness(chosen, self.family.spaces, self.family.dimension)


def points_of(sort: Sort) -> list[tuple[Term, Fraction]]:
    """The points of a finite sort, with their masses."""
    if sort.kind == "product":
        first, second = map(points_of, sort.parts)
        return [(make("pair", a, b), u * v) for a, u in first for b, v in second]
    return [(point(sort, number), weight) for number, weight in enumerate(sort.weights)]


def model(variables: Sequence[Term], formulas: Sequence[Term], shape: Shape) -> Model:
    if shape == Shape() and all(x.sort in (INT, REAL) for x in variables) and not spaces_of(*formulas):
        return Model(Witness({x: x for x in variables}), tuple(variables))
    masses = [Fraction(weight, sum(shape.weights)) for weight in shape.weights]
    spaces = {sort: points(masses if sort == OMEGA else [1] * len(masses)) for sort in spaces_of(*variables, *formulas)}
    densities = {
        part.args[0] for part in subterms(*formulas) if part.op == "call" and part.data[0].name == "distribution"
    }
    values = {x: num(shape.size) for x in limits(formulas) if shape.size}
    builder, said = _Builder(shape), forms(formulas)
    parts = {
        part.args[0] for part in subterms(*formulas) if part.op == "call" and part.data[0].name == "subset({}, {})"
    }
    for x in sorted(variables, key=parts.__contains__):  # the first set is the largest
        if x in values:
            continue
        form = said.get(x, Form())
        builder.start(form._replace(sizes=tuple(substitute(size, values) for size in form.sizes)), x.sort)
        if x.sort in (INT, REAL):
            builder.parameters.append(x)
            values[x] = x
        elif x in densities and x.sort == function(VEC, REAL):
            values[x] = NORMAL(builder.value(VEC, []))
        else:
            values[x] = builder.value(replace_spaces(x.sort, spaces), [])
    for x, bound in bounds(formulas).items() if shape.style == "bound" else ():
        if x in values and within(bound.sort, x.sort):
            values[x] = substitute(bound, {y: values[y] for y in bound.free})
    used = frozenset[Term]().union(*(value.free for value in values.values()))
    builder.parameters = [x for x in builder.parameters if x in used]
    return Model(Witness({x: values[x] for x in variables}, spaces, shape.dimension), tuple(builder.parameters))


class _Builder:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.parameters: list[Term] = []
        self._numbers, self._sets, self._tosses = count(), count(), count()
        self._form, self._observes, self._coin = Form(), False, 0

    def start(self, form: Form, sort: Sort) -> None:
        """Before the value of each variable."""
        self._form, self._observes = form, sort.kind == "function" and result_of(sort) == INFORMATION
        self._coin = next(self._tosses) if sort.parts[:1] == (OMEGA,) else 0

    def _parameter(self, sort: Sort) -> Term:
        self.parameters.append(var(f"#{next(self._numbers)}", sort))
        return self.parameters[-1]

    def value(self, sort: Sort, arguments: list[Term]) -> Term:
        """A term of this sort that may depend on the arguments."""
        if sort == SET and self.shape.size and not arguments:
            return self._set()
        if sort.kind == "points" and self._observes:
            return self._block(sort, arguments)
        if sort.kind == "function":
            source, target = sort.parts
            names = "knij" if source == INT else "xyzw"
            x = var(next(name for name in _names(names) if all(name != each.data for each in arguments)), source)
            return lam(x, self.value(target, [*arguments, x]))
        # An index says which coin a member of a family sees, so it is taken before the outcome.
        for place, x in sorted(enumerate(arguments), key=lambda pair: self.shape.coins and pair[1].sort != INT):
            if x.sort.kind == "product":
                parts = [make("first", x), make("second", x)]
                return self.value(sort, [*arguments[:place], *parts, *arguments[place + 1 :]])
            if x.sort.kind == "points" and self.shape.coins and len(x.sort.weights) == 2**self.shape.size:
                sides = [self.value(sort, [*arguments[:place], *arguments[place + 1 :]]) for _ in range(2)]
                return _table(
                    make("index", x), [sides[k >> self._coin % self.shape.size & 1] for k in range(2**self.shape.size)]
                )
            if x.sort.kind == "points" or x.sort in _TABULATED.get(self.shape.style, ()):
                rest = [*arguments[:place], *arguments[place + 1 :]]
                index, last = (x, 3) if x.sort.kind != "points" else (make("index", x), len(x.sort.weights) - 1)
                entries = []
                for number in range(last + 1):
                    self._coin = number - 1 if x.sort == INT and self.shape.coins else self._coin
                    entries.append(self.value(sort, rest))
                return _table(index, entries)
        if sort.kind == "product":
            return make("pair", *(self.value(part, arguments) for part in sort.parts))
        if sort.kind == "points":
            return _table(self.value(INT, arguments), [each for each, _ in points_of(sort)])
        if sort == BOOL:
            return self.value(REAL, arguments) >= 0
        if self._form.is_a_bit and sort == REAL:
            return ite(self._parameter(REAL) >= 1, 1, 0)
        features = [each for each in self._features(arguments) if sort != INT or each.sort == INT]
        if sort == MAT:
            return self._matrix()
        if sort != VEC:
            return total(self._parameter(REAL if sort == EXT else sort) * each for each in features)
        moving = [self._parameter(REAL) * x for x in arguments if x.sort == VEC and self.shape.style != "constant"]
        features = [each for each in features if not any(x.sort == VEC for x in each.free)]
        return total([*(each * self._vector() for each in features), *moving * (not self._form.sizes)])

    def _vector(self) -> Term:
        return vector([self._within(self._parameter(REAL), k) for k in range(self.shape.dimension)])

    def _matrix(self) -> Term:
        """A semidefinite one is G G^T for a triangular G, whose entries are rational if the parameters are."""
        axes, form = range(self.shape.dimension), self._form
        is_half = form.symmetric or form.definite
        free = {(i, j): self._parameter(REAL) for i in axes for j in axes if j <= i or not is_half}

        def entry(i: int, j: int) -> Term:
            if form.definite:
                return total(free[max(i, j), k] * free[min(i, j), k] for k in range(min(i, j) + 1))
            return free[max(i, j), min(i, j)] if is_half else free[i, j]

        return matrix([[self._within(entry(i, j), i, j) for j in axes] for i in axes])

    def _within(self, value: Term, *places: int) -> Term:
        """0 where it pads a smaller shape."""
        sizes = zip(places, self._form.sizes, strict=False)
        tests = [size > place for place, size in sizes if place and size.op != "dim" and not size.loose]
        return ite(all_of(*tests), value, 0) if tests else value

    def _set(self) -> Term:
        """The first is 1 … size. Later ones are the same, or lack one of those, as a parameter says."""
        k, size = var("k", INT), self.shape.size
        members = any_of(*(eq(k, number) for number in range(1, size + 1)))
        if not next(self._sets):
            return lam(k, members)
        choice = self._parameter(INT)
        return lam(k, all_of(members, make("not", eq(k, choice))))

    def _block(self, sort: Sort, arguments: list[Term]) -> Term:
        """The label of an outcome under a σ-algebra. In a table, one with an index grows with it."""
        outcome, count = arguments[-1], len(sort.weights)
        if outcome.sort.kind != "points":
            return point(sort, 0)

        def labels(blocks: int) -> Term:
            return _table(make("index", outcome), [point(sort, k * blocks // count) for k in range(count)])

        if arguments[0].sort == INT and self.shape.style == "table":
            return ite(arguments[0] <= 0, labels(1), ite(arguments[0] <= 1, labels(2), labels(count)))
        return labels(self.shape.blocks)

    def _features(self, arguments: list[Term]) -> list[Term]:
        style = self.shape.style
        numbers = [x for x in arguments if x.sort in (INT, REAL)]
        vectors = [x for x in arguments if x.sort == VEC]
        linear = [*numbers, *(inner(basis(k + 1), x) for x in vectors for k in range(self.shape.dimension))]
        squares = [*(x * y if x != y else x**2 for i, x in enumerate(numbers) for y in numbers[i:])]
        squares += [inner(x, x) for x in vectors]
        more = {
            "constant": [],
            "corner": [*linear, *map(absolute, linear)],
            "quadratic": [*linear, *squares],
            "geometric": [base**x for x in numbers for base in (num(Fraction(1, 2)), num(2))],
            "cubic": [*linear, *squares, *(x**3 for x in linear)],
        }
        return [ONE, *more.get(style, linear)]


def _names(letters: str) -> Iterator[str]:
    return (letter + "'" * primes for primes in count() for letter in letters)


def _table(index: Term, entries: list[Term]) -> Term:
    result = entries[-1]
    for number in reversed(range(len(entries) - 1)):
        result = ite(eq(index, number), entries[number], result)
    return result


def tidy(term: Term) -> Term:
    """Without the zeros, ones and repeats that choosing the parameters leaves behind."""
    if term.op == "lam":
        x, body = opened(term)
        return lam(x, tidy(body))
    if not term.args:
        return term
    args = [tidy(arg) for arg in term.args]
    nothing = {VEC: ORIGIN, MAT: ZERO_MATRIX}.get(term.sort, ZERO)
    if term.op in ("lt", "eq") and args[0].op == args[1].op == "num":
        return TRUE if (args[0].data < args[1].data if term.op == "lt" else args[0] == args[1]) else FALSE
    if term.op == "ite" and args[0] in (TRUE, FALSE):
        return args[1 if args[0] == TRUE else 2]
    if term.op == "and":
        return all_of(*args)
    if term.op == "add":
        args = [arg for arg in args if arg != nothing]
        term = total(args) if args else nothing
    elif term.op == "mul":
        term = nothing if ZERO in args or ORIGIN in args else product_of(arg for arg in args if arg != ONE)
    elif (term.op in ("div", "pow") and args[1] == ONE) or (term.op == "ite" and args[1] == args[2]):
        term = args[term.op == "ite"]
    elif term.op == "div" and args[1].op == "num" and args[1].data < 0 and args[0].op in ("add", "neg"):
        parts = args[0].args if args[0].op == "add" else args[:1]
        return tidy(total(-part for part in parts) / -args[1].data)
    elif term.op == "neg" and args[0].op == "neg":
        term = args[0].args[0]
    else:
        term = rebuild(term, args)
    value = rational(term)
    return (
        term
        if value is None or (term.op == "pow" and value.denominator + abs(value.numerator) > 10**12)
        else num(value)
    )
