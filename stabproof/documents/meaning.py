"""Trees as terms. One `Meaning` serves a step and all its facts, so that a symbol is the same variable throughout.

A symbol is a variable, applied to its indices, its arguments and, if it is random, to the outcome.
What is opaque is a variable named by its spelling, applied to every variable that is bound around it.

There are two readings. The strict one assumes nothing: every symbol under an expectation is random, and a bare norm is
any norm if the document has others. The generous one is what authors nearly always mean, and lists what it took
for granted. A step is `proved` only in the strict reading, and `refuted` only in the generous one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from stabproof.documents import binding
from stabproof.documents.arrays import IDENTITY, Algebra, Matrix, Row, Value, added, as_term, finite, scaled, transposed
from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import (
    BINDERS,
    CROSS,
    HIDDEN,
    Node,
    family_of,
    is_letter,
    label_of,
    marked,
    stem_of,
    walk,
)
from stabproof.documents.kinds import Kind, Kinds
from stabproof.documents.tex.tokens import GREEK
from stabproof.documents.usage import Usage
from stabproof.terms import build
from stabproof.terms.build import EULER, ONE, OO, ORIGIN, PI, TRUE, ZERO, all_of, eq, forall, ite, product_of
from stabproof.terms.sorts import BOOL, EXT, INT, REAL, VEC, Sort, SortError, function, space
from stabproof.terms.substitution import opened
from stabproof.terms.tree import Term, make, num, var
from stabproof.terms.vocabulary import OUTCOME

_DIVERGENCE = re.compile(r"(D_)?KL\b")
# The parts of names that are words, so that their letters are no indices.
_LABELS = frozenset(
    "hat bar tilde check dot ddot vec under breve ring cal scr frak bb bold rm star sup up dagger perp min max init "
    "opt avg new old infty".split()
).union(GREEK)


@dataclass
class Symbols:
    """What is settled about the symbols of one step, by family or by label, before any term is made."""

    usage: Usage
    kinds: Kinds
    indexed: set[str] = field(default_factory=set)  # `x_1` is x at 1 for these, and a name of its own for the rest
    integers: set[str] = field(default_factory=set)
    likely_integers: set[str] = field(default_factory=set)
    random: set[str] = field(default_factory=set)
    drawn: frozenset[str] = frozenset()  # named under an expectation, as x is in `E_{x ~ P}`
    likely_constant: set[str] = field(default_factory=set)
    depends: dict[str, frozenset[str]] = field(default_factory=dict)  # the symbols in its definition
    all_square: bool = False  # every array is taken for a square matrix, since no other shapes were found to fit
    unhidden: set[str] = field(default_factory=set)  # probably fixed under a supremum that hides its variable
    measure: str = ""  # the expectation whose variable is `OUTCOME`


class Context(NamedTuple):
    """The variables bound around a term, by name, and the outcomes on which a random symbol there depends."""

    bound: Mapping[str, Term]
    outcomes: tuple[Term, ...] = (OUTCOME,)
    averaged: bool = False  # inside an expectation, where another one has to be finite


class Read(NamedTuple):
    term: Term
    granted: tuple[str, ...]  # what the generous reading took for granted
    opaque: tuple[str, ...]  # the terms in it to which no witness may give a value
    axioms: tuple[Term, ...]  # that each of its measures is a probability


class Meaning:
    def __init__(self, symbols: Symbols, generous: bool) -> None:
        self.symbols, self.kinds, self.generous = symbols, symbols.kinds, generous
        self.algebra = Algebra()
        self.granted: list[str] = []
        self.opaque: list[str] = []
        self.axioms: list[Term] = []

    def read(self, node: Node, bound: Mapping[str, Term] | None = None, is_formula: bool = True) -> Read:
        self.granted, self.opaque, self.axioms = [], [], []
        self.algebra.start()
        context = Context(bound or {})
        if self.symbols.usage.has_bracket_functions and not self.grants("its brackets only group"):
            raise Unreadable("its brackets may stand for the integer or the fractional part")
        try:
            term = self.formula(node, context) if is_formula else as_term(self.value(node, context))
        except SortError as error:
            raise Unreadable(f"its numbers and vectors do not fit: {error}") from error
        return Read(term, tuple(dict.fromkeys(self.granted)), tuple(dict.fromkeys(self.opaque)), tuple(self.axioms))

    def grants(self, assumption: str) -> bool:
        self.granted += [assumption] * self.generous
        return self.generous

    def formula(self, node: Node, context: Context) -> Term:
        op, args = node.op, node.args
        if op == "rel" and node.text[0] == "\\":
            raise Unreadable(f"`{node.text}` is not read")
        if op == "rel":
            sides = [self.value(arg, context) for arg in args]
            return self._relation(node.text, *self._alike(sides, node.text[0] in "<>"))
        if op in ("and", "or"):
            return (all_of if op == "and" else build.any_of)(*(self.formula(arg, context) for arg in args))
        if op == "not":
            return build.negation(self.formula(args[0], context))
        if op == "is":
            return build.is_integer(self.number(args[0], context)) if node.text == "integer" else TRUE
        if op in ("exists", "forall"):
            return binding.quantified(self, node, context)
        if op == "in":
            around = {name: term for name, term in context.bound.items() if name != args[0].text or args[0].args}
            name, within = self.parameters(
                f"in⟦{args[1].text if args[1].op == 'opaque' else args[1]}⟧",
                args[1],
                context._replace(bound=around),
                True,
            )
            return self.variable(name, [as_term(self.value(args[0], context)), *within], BOOL)
        if op == "opaque":
            return self.variable(*self.parameters(f"⟦{node.text}⟧", node, context, always_random=True), BOOL)
        head, arguments = (args[0], args[1:]) if op == "call" else (node, ())
        name = head.text if family_of(head) in self.symbols.indexed else label_of(head)
        implied = list(self._implied(node, head, context))
        given = [self.argument(index, context) for index in (*head.args, *arguments)]
        given += [*(context.bound[other] for other in implied), *self._hidden(head, context), *context.outcomes]
        return self.variable(marked(name, implied), given, BOOL)

    def _alike(self, values: list[Value], as_numbers: bool = False) -> list[Value]:
        """With all arrays square, a matrix where a number belongs has one entry, which is read off with a vector."""
        matrices = [isinstance(value, Matrix) for value in values]
        if not (self.symbols.all_square and any(matrices) and (as_numbers or not all(matrices))):
            return values
        if not self.grants("the matrices that stand for numbers have one entry"):
            raise Unreadable("a matrix stands where a number belongs")
        entry = self.variable("entry", [], VEC)
        return [self.algebra.inner(entry, each.times(entry)) if isinstance(each, Matrix) else each for each in values]

    def _relation(self, sign: str, left: Value, right: Value) -> Term:
        if sign in ("=", ":=", "=:", "!="):
            first, second = (_as_zero_like(left, right), _as_zero_like(right, left))
            if isinstance(first, Row) and isinstance(second, Row):
                first, second = first.column, second.column
            a, b = as_term(first), as_term(second)
            if a.op == b.op == "lam":
                probe, _ = opened(a, [b])
                return (build.negation if sign == "!=" else lambda f: f)(forall(probe, eq(a(probe), b(probe))))
            return build.ne(a, b) if sign == "!=" else eq(a, b)
        if not all(isinstance(side, Term) and side.sort != VEC for side in (left, right)):
            raise Unreadable("it compares vectors or matrices by size")
        a, b = as_term(left), as_term(right)
        return a <= b if sign == "<=" else a < b if sign == "<" else a >= b if sign == ">=" else a > b

    def number(self, node: Node, context: Context) -> Term:
        (value,) = self._alike([self.value(node, context)], as_numbers=True)
        if not isinstance(value, Term) or value.sort == VEC:
            raise Unreadable("a vector or a matrix stands where a number belongs")
        return value

    def argument(self, node: Node, context: Context) -> Term:
        return finite(as_term(self.value(node, context)))

    def value(self, node: Node, context: Context) -> Value:
        op, args = node.op, node.args
        if op == "num":
            return num(Fraction(Decimal(node.text)), node.text if "." in node.text[1:] else None)
        if op == "const":
            return OO
        if op in ("sym", "call"):
            return self._symbol(node, context)
        if op in ("add", "mul"):
            values = [self.value(arg, context) for arg in args]
            if node.text == CROSS and sum(isinstance(value, Term) and value.sort == VEC for value in values) > 1:
                raise Unreadable("cross products are not read")
            return added(self._alike(values)) if op == "add" else self._product(values)
        if op == "neg":
            return scaled(self.value(args[0], context), lambda term: -term)
        if op == "div":
            below = self.number(args[1], context)
            return scaled(self.value(args[0], context), lambda top: top / (finite(below) if top.sort == VEC else below))
        if self.kinds.transposes(node):
            return transposed(self.value(args[0], context))
        if op == "pow":
            return self._power(node, context)
        if op in ("norm", "abs"):
            return self._norm(node, context)
        if op in ("fn", "inner"):
            return self._function(node, context)
        if op == "indicator":
            return ite(self.formula(args[0], context), ONE, ZERO)
        if op == "cases":
            return self._cases(node, context)
        if op in ("limit", "builder", "drawn") or node.text in ("cup", "cap"):
            return self.unknown(*self.parameters(f"⟦{node!r}⟧", node, context), self.kinds.of(node))
        if op in BINDERS or op in ("expect", "prob"):
            return binding.bind(self, node, context)
        name = node.text if op == "opaque" else repr(node)
        return self.unknown(*self.parameters(f"⟦{name}⟧", node, context), self.kinds.of(node))

    def _product(self, values: list[Value]) -> Value:
        numbers = [value for value in values if isinstance(value, Term) and value.sort != VEC]
        terms = [value for value in values if isinstance(value, Term)]
        if len(numbers) == len(values):
            return product_of(numbers)
        if len(terms) == len(values) == len(numbers) + 1:
            return product_of(map(finite, terms))
        result, *others = (value for value in values if not isinstance(value, Term) or value.sort == VEC)
        for value in others:
            result = self.algebra.times(result, value)
        return scaled(result, lambda term: product_of([*map(finite, numbers), term]))

    def _function(self, node: Node, context: Context) -> Value:
        values = [self.value(arg, context) for arg in node.args]
        terms = [value for value in values if isinstance(value, Term)]
        vectors = [term for term in terms if term.sort == VEC]
        if node.op == "inner" and len(vectors) == 2:
            return self.algebra.inner(*vectors)
        if node.text == "log" and self.symbols.usage.has_other_logarithms and not self.grants("log is natural"):
            raise Unreadable("the base of its logarithms is not known")
        if node.op == "fn" and len(terms) == len(values) and not vectors:
            return make(node.text, *(map(finite, terms) if node.text == "binomial" else terms))
        return self.unknown(f"⟦{node.text or 'inner'}⟧", [as_term(value) for value in values], Kind.NUMBER)

    def _cases(self, node: Node, context: Context) -> Value:
        tests = [self.formula(test, context) for test in node.args[::2]]
        values = [as_term(self.value(value, context)) for value in node.args[1::2]]
        result = values[-1] if tests[-1] == TRUE else build.provided(values[-1], tests[-1])
        for test, value in zip(tests[-2::-1], values[-2::-1], strict=True):
            result = ite(test, value, result)
        return result

    def _power(self, node: Node, context: Context) -> Value:
        base, exponent = node.args
        if base.op == "sym" and base.text in self.symbols.usage.numbered:
            if not self.grants(f"the superscripts of {base.text} are powers"):
                raise Unreadable(f"the superscripts of {base.text} may be indices")
        if base.op == "sym" and exponent.op != "num" and exponent.op != "neg":
            if (base.text in self.symbols.usage.iterates and not base.args) or self.kinds.of(base) == Kind.VECTOR:
                given = [self.argument(index, context) for index in (*base.args, exponent)]
                outcomes = self._outcomes(family_of(base), context)
                return self.unknown(
                    base.text + "_up", [*given, *self._hidden(base, context), *outcomes], self.kinds.of(base)
                )
        value, power = self.value(base, context), self.number(exponent, context)
        if isinstance(value, Term) and value.sort != VEC:
            return build.exp(power) if value == EULER else value**power
        if isinstance(value, Matrix) and power in (num(2), num(3)):
            return self._product([value] * int(power.data))
        if isinstance(value, Matrix) and build.rational(power) in (-1, -2):
            inverse = self.unknown("inverse", [as_term(value)], Kind.MATRIX)
            return inverse if build.rational(power) == -1 else self._product([inverse, inverse])
        return self.unknown("power", [as_term(value), finite(power)], self.kinds.of(base))

    def _norm(self, node: Node, context: Context) -> Value:
        inside = self.value(node.args[0], context)
        term = inside.column if isinstance(inside, Row) else as_term(inside)
        which = node.text if node.op == "norm" else ""
        if term.sort in (INT, REAL, EXT) and not which:
            if "_cal" in node.args[0].text:  # the size of a set
                self.opaque.append(f"|{node.args[0].text}|")
            return build.absolute(term)
        if term.sort == VEC and node.op == "norm":
            unclear = not which and self.symbols.usage.has_other_norms
            if which == "2" or (not which and (not unclear or self.grants("the norm is Euclidean"))):
                return build.norm(term)
        name = "norm_" + (which.replace(" ", "").replace(r"\infty", "oo") or ("any" if node.op == "norm" else "bars"))
        name, given = self.parameters(name, Node("opaque", node.args[1:]), context, mentioned_only=True)
        return self.variable(name, [*given, finite(term)], REAL)

    def _symbol(self, node: Node, context: Context) -> Value:
        head = node.args[0] if node.op == "call" else node
        name, family, symbols = head.text, family_of(head), self.symbols
        if node.op == "sym" and not node.args and name in context.bound:
            return context.bound[name]
        if (
            node.text == "variance"
            and len(node.args) == 2
            and not head.args
            and self.kinds.of(node.args[1]) < Kind.VECTOR
        ):
            return binding.variance(self, node.args[1], context)
        if (constant := self._constant(node, context)) is not None:
            return constant
        if family in symbols.usage.complex and not self.grants(f"{name} is real"):
            raise Unreadable("complex numbers are not read")
        if family in symbols.usage.operators and self.kinds.of(node) <= Kind.NUMBER and node.op == "sym":
            if not self.grants(f"{name} is a number"):
                raise Unreadable(f"{name} may be a matrix or an operator")
        if head.args and family not in symbols.indexed and all(index.text not in context.bound for index in head.args):
            name, head = label_of(head), head._replace(args=())
        given = [self.argument(arg, context) for arg in (*head.args, *node.args[1:] * (node.op == "call"))]
        implied = [other for other in self._implied(node, head, context) if context.bound[other] not in given]
        given += [context.bound[other] for other in implied]
        given += [*self._hidden(head, context), *self._outcomes(family, context)]
        kind, name = self.kinds.of(node), name + node.text * (node.op == "call")
        if kind == Kind.MATRIX and name.partition("_")[0] == "I" and node.op == "sym":
            return IDENTITY
        if _DIVERGENCE.match(name) and node.op == "call":
            return self._divergence(marked(name, implied), given)
        is_opaque = not is_letter(name) or stem_of(name) in ("grad", "hessian") or "|" in name or name.endswith("_bb")
        if is_opaque or kind > Kind.VECTOR:
            return self.unknown(marked(name, implied), given, kind)
        whole = node.op == "sym" and not symbols.integers.isdisjoint((family, label_of(node)))
        return _applied(marked(name, implied), given, VEC if kind == Kind.VECTOR else INT if whole else REAL)

    def _implied(self, node: Node, head: Node, context: Context) -> Iterator[str]:
        """The bound variables that a symbol changes with: itself, those of its definition, and those in its name."""
        own, *pieces = re.split("[^A-Za-z]+", head.text)
        needs = self.symbols.depends.get(family_of(head), frozenset()) | {head.text, head.text.removeprefix("grad_")}
        for name, variable in sorted(context.bound.items()):
            # Beside a bound vector w, `w_i` is an entry of it if it is a number, but an iterate if it is a vector.
            if name == own and head.args and variable.sort == VEC and self.kinds.of(node) == Kind.VECTOR:
                depends = not self.grants(f"{label_of(head)} is no part of {name}")
            elif name in needs or name in pieces:
                depends = True
            else:
                in_label = len(name) == 1 and any(name in piece for piece in pieces if piece not in _LABELS)
                depends = in_label and not self.grants(f"{head.text} does not depend on {name}")
            if depends:
                yield name

    def _divergence(self, name: str, given: list[Term]) -> Term:
        """In the strict reading it is any value from 0 to infinity, both included."""
        if self.grants(f"{name.partition('|')[0]} is finite"):
            return self.variable(name, given, REAL)
        point = var("z", space(name))
        return build.integ(point, build.absolute(self.variable(name, [*given, point], REAL)))

    def _constant(self, node: Node, context: Context) -> Term | None:
        head = node.args[0] if node.op == "call" else node
        if head.args or head.text not in ("e", "e_rm", "pi", "pi_rm", "Gamma"):
            return None
        if self.kinds.of(node) > Kind.NUMBER or (head.text == "Gamma") != (node.op == "call" and len(node.args) == 2):
            return None
        if head.text in self.symbols.usage.variables:
            if head.text in self.symbols.depends or not self.grants(f"{head.text} has its usual meaning"):
                return None
        if head.text == "Gamma":
            return make("Gamma", self.number(node.args[1], context))
        return EULER if head.text[0] == "e" else PI

    def _hidden(self, head: Node, context: Context) -> list[Term]:
        """The variables of the suprema around a symbol that don't show what depends on them."""
        return [
            variable
            for name, variable in context.bound.items()
            if name.startswith(HIDDEN)
            if family_of(head) not in self.symbols.unhidden
            or not self.grants(f"{head.text} does not depend on {name[1:-1] or 'the variable of the supremum'}")
        ]

    def _outcomes(self, family: str, context: Context) -> list[Term]:
        if family not in self.symbols.random:
            return []
        if family in self.symbols.likely_constant and self.grants(f"{family.rstrip('_')} is not random"):
            return []
        return list(context.outcomes)

    def parameters(
        self, name: str, node: Node, context: Context, mentioned_only: bool = False, always_random: bool = False
    ) -> tuple[str, list[Term]]:
        """The name of an opaque term where it stands, and what it depends on."""
        names = {symbol.text for symbol in walk(node) if symbol.op == "sym"}
        names |= {other for each in names for other in self.symbols.depends.get(each, ())}
        bound = [
            other
            for other in sorted(context.bound)
            if other in names
            or other.startswith(HIDDEN)
            or not (mentioned_only or self.grants(f"`{node.text}` does not depend on {other}"))
        ]
        random = [self._outcomes(family, context) for each in sorted(names) for family in (each, each + "_")]
        outcomes = context.outcomes if always_random or any(random) else ()
        return marked(name, bound), [*(context.bound[other] for other in bound), *outcomes]

    def variable(self, name: str, given: list[Term], sort: Sort) -> Term:
        self.opaque.append(name)
        return _applied(name, given, sort)

    def unknown(self, name: str, given: list[Term], kind: Kind) -> Value:
        if kind == Kind.MATRIX:
            self.opaque.append(name)
            return self.algebra.matrix(name, given)
        term = self.variable(name, given, VEC if kind > Kind.NUMBER else REAL)
        return Row(term) if kind == Kind.ROW else term


def _applied(name: str, given: list[Term], sort: Sort) -> Term:
    return var(name, function(*(REAL if term.sort == INT else term.sort for term in given), sort))(*given)


def _as_zero_like(value: Value, other: Value) -> Value:
    if not (isinstance(value, Term) and value == ZERO) or (isinstance(other, Term) and other.sort != VEC):
        return value
    return scaled(other, lambda _: ORIGIN)
