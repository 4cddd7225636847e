"""Families of witnesses. Each gives every variable a term in some real and integer parameters.

A vector gets coordinates, a sort variable a few points, a function on a finite space a table, and any other function
a combination of simple functions of its arguments. A search then has only numbers to choose.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from stabproof.terms.build import (
    ONE,
    ORIGIN,
    ZERO,
    absolute,
    basis,
    eq,
    inner,
    ite,
    product_of,
    rational,
    total,
    vector,
)
from stabproof.terms.claims import Witness
from stabproof.terms.sorts import BOOL, EXT, INT, OMEGA, REAL, VEC, Sort, function, points, replace_spaces
from stabproof.terms.substitution import opened, operations, substitute, subterms
from stabproof.terms.tree import Term, lam, make, num, point, rebuild, spaces_of, var
from stabproof.terms.vocabulary import NORMAL


class Shape(NamedTuple):
    dimension: int = 1
    weights: tuple[int, ...] = (1, 1)  # of the points of each finite space; those of OMEGA are scaled to add up to 1
    style: str = "constant"  # of each function on an infinite domain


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


def _arguments(sort: Sort) -> list[Sort]:
    return [sort.parts[0], *_arguments(sort.parts[1])] if sort.kind == "function" else []


def shapes(variables: Sequence[Term], formulas: Sequence[Term]) -> list[Shape]:
    """The shapes worth trying, the simplest first."""
    if all(x.sort in (INT, REAL) for x in variables) and operations(*formulas).isdisjoint(("lam", "dim", "basis")):
        return [Shape()]
    used, spaces = operations(*formulas), spaces_of(*variables, *formulas)
    has_vectors = not used.isdisjoint(("inner", "norm", "dim", "basis")) or any(x.sort == VEC for x in variables)
    stated = [
        int(size)
        for part in subterms(*formulas)
        if part.op in ("eq", "le", "basis") and any(arg.op == "dim" or part.op == "basis" for arg in part.args)
        for arg in part.args
        if (size := rational(arg)) and 3 < size <= 12
    ]
    dimensions = [1, 2, 3, *stated] if "dim" in used or (has_vectors and "Normal" not in used) else [1]
    weights = [(1, 1), (1, 1, 1)] if spaces else [(1, 1)]
    if OMEGA in spaces:
        weights += [(1, 3), (1, 9), (1, 1, 1, 1), (1, 99), (1, 8, 1), (1, 9999)]
    sources = {sort for x in variables for sort in _arguments(x.sort)}
    styles = ["constant"]
    if sources & {INT, REAL, VEC}:
        styles += ["affine", "table" if INT in sources else "corner", "quadratic", "geometric", "cubic"]
    ranked = [
        (i + j + k, Shape(dimension, weight, style))
        for i, dimension in enumerate(dimensions)
        for j, weight in enumerate(weights)
        for k, style in enumerate(styles)
    ]
    return [shape for _, shape in sorted(ranked, key=lambda pair: pair[0])][:12]


def model(variables: Sequence[Term], formulas: Sequence[Term], shape: Shape) -> Model:
    if shape == Shape() and all(x.sort in (INT, REAL) for x in variables) and not spaces_of(*formulas):
        return Model(Witness({x: x for x in variables}), tuple(variables))
    masses = [Fraction(weight, sum(shape.weights)) for weight in shape.weights]
    spaces = {sort: points(masses if sort == OMEGA else [1] * len(masses)) for sort in spaces_of(*variables, *formulas)}
    densities = {
        part.args[0] for part in subterms(*formulas) if part.op == "call" and part.data[0].name == "distribution"
    }
    builder = _Builder(shape)
    values = {}
    for x in variables:
        if x.sort in (INT, REAL):
            builder.parameters.append(x)
            values[x] = x
        elif x in densities and x.sort == function(VEC, REAL):
            values[x] = NORMAL(builder.value(VEC, []))
        else:
            values[x] = builder.value(replace_spaces(x.sort, spaces), [])
    return Model(Witness(values, spaces, shape.dimension), tuple(builder.parameters))


class _Builder:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.parameters: list[Term] = []
        self._numbers = count()

    def _parameter(self, sort: Sort) -> Term:
        self.parameters.append(var(f"#{next(self._numbers)}", sort))
        return self.parameters[-1]

    def value(self, sort: Sort, arguments: list[Term]) -> Term:
        """A term of this sort that may depend on the arguments."""
        if sort.kind == "function":
            source, target = sort.parts
            names = "knij" if source == INT else "xyzw"
            x = var(next(name for name in _names(names) if all(name != each.data for each in arguments)), source)
            return lam(x, self.value(target, [*arguments, x]))
        for place, x in enumerate(arguments):
            if x.sort.kind == "product":
                parts = [make("first", x), make("second", x)]
                return self.value(sort, [*arguments[:place], *parts, *arguments[place + 1 :]])
            if x.sort.kind == "points" or (x.sort == INT and self.shape.style == "table"):
                rest = [*arguments[:place], *arguments[place + 1 :]]
                index, last = (x, 3) if x.sort == INT else (make("index", x), len(x.sort.weights) - 1)
                return _table(index, [self.value(sort, rest) for _ in range(last + 1)])
        if sort.kind == "product":
            return make("pair", *(self.value(part, arguments) for part in sort.parts))
        if sort.kind == "points":
            return _table(self.value(INT, arguments), [each for each, _ in points_of(sort)])
        if sort == BOOL:
            return self.value(REAL, arguments) >= 0
        features = [each for each in self._features(arguments) if sort != INT or each.sort == INT]
        if sort != VEC:
            return total(self._parameter(REAL if sort == EXT else sort) * each for each in features)
        moving = [self._parameter(REAL) * x for x in arguments if x.sort == VEC and self.shape.style != "constant"]
        features = [each for each in features if not any(x.sort == VEC for x in each.free)]
        coordinates = range(self.shape.dimension)
        return total([*(each * vector([self._parameter(REAL) for _ in coordinates]) for each in features), *moving])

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
    nothing = ORIGIN if term.sort == VEC else ZERO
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
