"""Polynomials in matrices that don't commute, reduced by known equations.

Each equation becomes a rule for its heaviest word. A step subtracts a multiple of a rule, set in the context where that
word occurs, and is taken only if it leaves lighter words, so reduction ends. One congruence then checks all the steps.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from operator import mul
from typing import NamedTuple

from flint import fmpq

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import field, normal_form, polynomial
from stabproof.kernel.logic import congruence
from stabproof.kernel.multilinear import flipped, joined, letters
from stabproof.kernel.polynomials import Monomial, Polynomial
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.fractions import equal
from stabproof.provers.context import Context, Effort
from stabproof.provers.tactics import by_algebra, instance, left, reflexive, right, symmetric, transitive
from stabproof.terms.build import (
    ORIGIN,
    ZERO,
    ZERO_MATRIX,
    inner,
    is_call,
    ne,
    outer,
    rational,
    total,
    trace,
    transpose,
)
from stabproof.terms.sorts import MAT, VEC
from stabproof.terms.substitution import operations, replace
from stabproof.terms.tree import Term, num, transform
from stabproof.vocabulary.matrices import MATRIX_SQRT

_MOST_STEPS = 600
_MOST_RULES = 120
_LONGEST_OVERLAP = 6
_ROUNDS = 2
_LETTER, _SLIGHT = Fraction(1), Fraction(1, 64)

Word = list[Term]


class Rule(NamedTuple):
    """`zero` says that a polynomial is 0. Its leading term is the word times the scalars."""

    word: Word
    scalars: Monomial
    zero: Theorem


def is_array(term: Term) -> bool:
    return term.sort in (VEC, MAT)


def has_words(atom: Term) -> bool:
    return is_array(atom) or atom.op in ("inner", "trace")


def letters_of(atom: Term) -> Word:
    if atom.op in ("inner", "outer", "trace"):
        return [letter for arg in atom.args for letter in letters(arg)]
    return letters(atom)


def coefficients(array: Term) -> dict[Term, Term]:
    """The coefficient of each vector or matrix atom."""
    groups: dict[Term, dict[Monomial, fmpq]] = {}
    for monomial, times in polynomial(array).items():
        ((atom, _),), scalars = poly.split(monomial, is_array)
        groups.setdefault(atom.term, {})[scalars] = times
    return {atom: poly.as_term(part) for atom, part in groups.items()}


def zero_of(array: Term) -> Term:
    return ORIGIN if array.sort == VEC else ZERO_MATRIX


def as_zero(equation: Theorem) -> Theorem:
    """a - b = 0, from a = b."""
    a, b = equation.conclusion.args
    return transitive(congruence(a - b, b - b, equation), by_algebra(b - b, zero_of(a)))


def within(zero: Theorem, surround: Callable[[Term], Term], value: Term | None = None) -> Theorem:
    """That a linear function of something that is 0 is 0 too."""
    whole, empty = surround(left(zero)), surround(right(zero))
    return transitive(congruence(whole, empty, zero), by_algebra(empty, zero_of(whole) if value is None else value))


def _sites(atom: Term) -> Iterator[tuple[Word, Callable[[Term], Term]]]:
    """The words that the atom can be read as holding, each with what makes the atom of it."""
    if atom.op == "outer":
        yield letters(atom.args[0]), lambda word: outer(word, atom.args[1])
        yield letters(atom.args[1]), lambda word: outer(atom.args[0], word)
    elif atom.op == "inner":
        *middle, last = letters(atom.args[1])
        yield [*middle, last], lambda word: inner(atom.args[0], word)
        yield [*flipped(middle), atom.args[0]], lambda word: inner(last, word)
    elif atom.op == "trace":
        cycle = letters(atom.args[0])
        yield from ((cycle[k:] + cycle[:k], trace) for k in range(len(cycle)))
    else:
        yield letters(atom), _itself


def _itself(word: Term) -> Term:
    return word


def _between(before: Word, after: Word, whole: Callable[[Term], Term], middle: Term) -> Term:
    return whole(joined([*before, middle, *after]))


def _places(part: Word, word: Word) -> Iterator[int]:
    return (k for k in range(len(word) - len(part) + 1) if word[k : k + len(part)] == part)


def _quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    exponents = dict(monomial)
    for base, exponent in divisor:
        if exponents.get(base, 0) < exponent:
            return None
        exponents[base] -= exponent
    return tuple(item for item in exponents.items() if item[1])


def _degree(monomial: Monomial) -> tuple[int | Fraction, list[bytes]]:
    return sum(n for _, n in monomial), sorted(
        (bytes(base) for base, n in monomial for _ in range(int(n))), reverse=True
    )


class System:
    """Rules, and the weights that orient them. `definitions` gives letters that are to be written out."""

    def __init__(self, context: Context, definitions: dict[Term, Term]) -> None:
        self.context, self._definitions = context, definitions
        self.rules: list[Rule] = []
        self.loose: list[Theorem] = []  # equations with outer products, which are also read at pairs of vectors
        self._weights: dict[Term, Fraction] = {}
        self._reduced: dict[Term, Theorem] = {}

    def copy(self, context: Context) -> System:
        other = System(context, self._definitions)
        other.rules, other.loose, other._weights = list(self.rules), list(self.loose), self._weights
        return other

    def weight(self, atom: Term) -> Fraction:
        return sum(map(self._letter_weight, letters_of(atom)), Fraction(0))

    def _letter_weight(self, letter: Term) -> Fraction:
        if letter not in self._weights:
            self._weights[letter] = _LETTER  # in case the definitions go in a circle
            self._weights[letter] = self._own_weight(letter)
        return self._weights[letter]

    def _own_weight(self, letter: Term) -> Fraction:
        if letter in self._definitions:
            return self._heaviest(self._definitions[letter]) + _LETTER
        if letter.op in ("transpose", "symmetrized"):
            return self.weight(letter.args[0]) - _SLIGHT * (letter.op == "symmetrized")
        if is_call(letter, MATRIX_SQRT):  # a matrix is written as the square of its root, and so commutes with it
            return Fraction(2, 5) * _LETTER
        own = Fraction(int.from_bytes(letter.key[:3]), 2**34)  # so that only words of the same letters tie
        return own + (4 * _SLIGHT if letter.sort == VEC or letter.op == "identity" else _LETTER)

    def _heaviest(self, array: Term) -> Fraction:
        return max(map(self.weight, coefficients(array)), default=Fraction(0))

    def reduced(self, term: Term) -> Theorem:
        """The number, vector or matrix equals one to which no rule applies."""
        if term not in self._reduced:
            self._reduced[term] = self._reduce(term)
        return self._reduced[term]

    def _reduce(self, term: Term) -> Theorem:
        rest, before, after, used = polynomial(term), [], [], dict[Theorem, None]()
        stuck: set[Monomial] = set()
        for _ in range(_MOST_STEPS):
            self.context.check_time()
            open_ = [monomial for monomial in rest if monomial not in stuck]
            if not open_:
                break
            monomial = max(open_, key=lambda each: sum(self.weight(x.term) for x, _ in each if has_words(x.term)))
            if (step := self._step(monomial)) is None:
                stuck.add(monomial)
                continue
            rule, factor, surround = step
            times = poly.as_term({factor: rest[monomial]})
            before.append(times * surround(left(rule.zero)))
            after.append(times * surround(right(rule.zero)))
            used[rule.zero] = None
            rest = poly.add([rest, poly.scale(polynomial(before[-1]), -1)])
        value = poly.as_term(rest, term.sort)
        if not before:
            return by_algebra(term, value)
        middle = congruence(total([value, *before]), total([value, *after]), *used)
        return transitive(by_algebra(term, left(middle)), middle, by_algebra(right(middle), value))

    def _step(self, monomial: Monomial) -> tuple[Rule, Monomial, Callable[[Term], Term]] | None:
        for atom in (base for base, _ in monomial if has_words(base.term)):
            for (word, whole), rule in product(_sites(atom.term), self.rules):
                for k in _places(rule.word, word):
                    surround = partial(_between, word[:k], word[k + len(rule.word) :], whole)
                    factor = _quotient(monomial, ((atom, 1), *rule.scalars))
                    if factor is not None and self._lightens(atom.term, rule, polynomial(surround(left(rule.zero)))):
                        return rule, factor, surround
        return None

    def _lightens(self, atom: Term, rule: Rule, multiple: Polynomial) -> bool:
        """Whether the atom is in the leading term of this multiple of the rule, with the coefficient 1."""
        (lead,) = poly.multiply(poly.atom(atom), {rule.scalars: fmpq(1)})
        others = (x.term for monomial in multiple for x, _ in monomial if has_words(x.term) and x.term != atom)
        rank = self._rank(atom)
        return multiple.get(lead) == 1 and all(self._rank(each) < rank for each in others if each.sort == atom.sort)

    def _rank(self, atom: Term) -> tuple[Fraction, list[bytes], bytes]:
        return self.weight(atom), min([x.key for x in word] for word, _ in _sites(atom)), atom.key

    def add(self, equation: Theorem) -> None:
        """Learn an equation between vectors or matrices, and its transpose."""
        pending = [as_zero(equation)]
        if left(equation).sort == MAT:
            pending.insert(0, within(pending[0], transpose))
        while pending and len(self.rules) < _MOST_RULES:
            zero = pending.pop()
            zero = self._cancelled(transitive(symmetric(self.reduced(left(zero))), zero))
            if (symmetries := self._symmetries(zero)) is not None:
                pending += symmetries
                continue
            new = list(self._rules_of(zero))
            stale = [
                old
                for old in self.rules
                if any(not each.scalars and list(_places(each.word, old.word)) for each in new)
            ]
            self.rules = [*(old for old in self.rules if old not in stale), *new]
            pending += dict.fromkeys(old.zero for old in stale)
            self._reduced = {} if new else self._reduced

    def _cancelled(self, zero: Theorem) -> Theorem:
        """Without the words whose coefficients are 0 as fractions, which the normal form doesn't see."""
        parts = coefficients(left(zero))
        gone = [law for c in parts.values() if "div" in operations(c) and (law := equal(c, ZERO, self.context))]
        if not gone:
            return zero
        whole = total(times * atom for atom, times in parts.items())
        shorter = replace(whole, {left(law) * atom: ZERO * atom for law in gone for atom in parts})
        same = transitive(by_algebra(normal_form(shorter), shorter), congruence(shorter, whole, *gone))
        return transitive(same, by_algebra(whole, left(zero)), zero)

    def _symmetries(self, zero: Theorem) -> list[Theorem] | None:
        """From A^T = A: that both are the letter `symmetrized(A)`, which reads the same in either direction."""
        parts = coefficients(left(zero))
        turned = next((atom for atom in parts if atom.op == "transpose"), None)
        if turned is None or set(parts) != {turned, turned.args[0]} or not (times := rational(parts[turned])):
            return None
        if rational(parts[turned.args[0]]) != -times:
            return None
        meaning = as_zero(instance("matrices.symmetrized", A=turned.args[0]))
        found = []
        for sign in (1, -1):
            half = within(zero, partial(mul, num(sign / (2 * times))))
            both = congruence(left(meaning) + left(half), ZERO_MATRIX + ZERO_MATRIX, meaning, half)
            found.append(transitive(both, by_algebra(right(both), ZERO_MATRIX)))
        return found

    def _rules_of(self, zero: Theorem) -> Iterator[Rule]:
        parts = coefficients(left(zero))
        if any(atom.op == "outer" for atom in parts):
            self.loose.append(zero)
        words = [atom for atom in parts if atom.op != "outer" and letters(atom)]
        heaviest = max(map(self.weight, parts), default=0)
        for word in (each for each in words if self.weight(each) == heaviest):
            lead = parts[word]
            if rational(lead) is None and self.context.prove(ne(lead, 0), Effort.QUICK) is not None:
                monic = total([word, *(times / lead * atom for atom, times in parts.items() if atom != word)])
                if (same := self.context.discharged(field(monic, 1 / lead * left(zero)))) is not None:
                    yield Rule(letters(word), (), transitive(same, within(zero, partial(mul, 1 / lead))))
                    continue
            scalars = max(polynomial(lead), key=_degree)
            times = num(1 / poly.exact(polynomial(lead)[scalars]))
            yield Rule(letters(word), scalars, within(zero, partial(mul, times)))

    def complete(self) -> None:
        """Learn some of the equations that come of two rules whose words overlap."""
        for _ in range(_ROUNDS):
            self._overlap()

    def _overlap(self) -> None:
        rules = [rule for rule in self.rules if not rule.scalars and all(x.op != "identity" for x in rule.word)]
        for first, second in product(rules, repeat=2):
            for shared in range(1, min(len(first.word), len(second.word))):
                head, tail = first.word[:-shared], second.word[shared:]
                if first.word[-shared:] == second.word[:shared] and len(first.word) + len(tail) <= _LONGEST_OVERLAP:
                    one = within(first.zero, partial(_between, [], tail, _itself))
                    other = within(second.zero, partial(_between, head, [], _itself))
                    self.add(transitive(one, symmetric(other)))

    def rewritten(self, term: Term) -> Theorem:
        """Any term or formula equals one in which each vector, matrix, inner product and trace is reduced."""
        laws: dict[Theorem, None] = {}

        def visit(part: Term, _: int) -> Term | None:
            is_square = part.op == "pow" and part.args[0].op == "norm" and (rational(part.args[1]) or 1) % 2 == 0
            if not (has_words(part) or is_square):
                return part if part.op == "lam" else None
            laws[self.reduced(part)] = None
            return right(self.reduced(part))

        change = reflexive(term)
        for _ in range(2):  # a coefficient that comes out of a product may hold matrices of its own
            result = transform(right(change), visit)
            change = transitive(change, congruence(right(change), result, *laws))
        return change
