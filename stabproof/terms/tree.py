"""The term tree, and the only functions that make its nodes. Each checks sorts, so every term is well sorted.

Besides the operations of `signature`, a node is one of:

    var     data: its name                         num     data: a Fraction
    lam     data: its variable's sort; one body    bound   data: how many `lam`s lie between it and its own
    call    data: a Definition, and the sorts put for its sort variables
    point   data: its number in a finite space

Terms are equal when their content digests (`key`) are. The digest ignores `hint`, which keeps the author's
spelling: a bound variable's name, a numeral's digits, or ">" on a relation that was typed the other way round.
An applied `lam` is reduced at once. To look inside a `lam`, use `opened`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from hashlib import blake2b
from operator import is_
from typing import Any, NoReturn, TypeAlias

from stabproof.terms.signature import BINDERS, sort_of
from stabproof.terms.sorts import (
    INT,
    REAL,
    Sort,
    SortError,
    function,
    match_spaces,
    replace_spaces,
    spaces_in,
    within,
)

Operand: TypeAlias = "Term | int | Fraction"
_NOTHING: frozenset[Any] = frozenset()
_made: dict[tuple[Any, ...], tuple[Term, tuple[Term, ...]]] = {}
_set = object.__setattr__


class Frozen:
    """Caches share these objects, so a change to one would change theorems that are already made."""

    __slots__ = ()

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} can't be changed")

    __delattr__ = __setattr__


class Term(Frozen):
    __slots__ = ("_free", "_hash", "args", "data", "hint", "key", "loose", "op", "sort")
    op: str
    args: tuple[Term, ...]
    data: Any
    sort: Sort
    hint: str | None
    key: bytes
    loose: frozenset[tuple[int, Sort]]  # the `bound` nodes whose `lam` lies outside this term, as (number, sort)
    _hash: int
    _free: frozenset[Term] | None

    def __init__(self, op: str, args: tuple[Term, ...], data: Any, sort: Sort, label: str, hint: str | None) -> None:
        """Private to this module."""
        content = [f"{op} {len(args)} {label}".encode("utf-8", "backslashreplace")]
        loose: frozenset[tuple[int, Sort]] = frozenset([(data, sort)]) if op == "bound" else _NOTHING
        for arg in args:
            content.append(arg.key)
            if arg.loose:
                loose = loose | arg.loose
        key = blake2b(b"".join(content), digest_size=24).digest()
        if op == "lam" and loose:
            if any(number == 0 and used != data for number, used in loose):
                raise SortError("a bound variable is used at two sorts")
            loose = frozenset((number - 1, used) for number, used in loose if number)
        self.__setstate__((None, int.from_bytes(key[:7]), tuple(args), data, hint, key, loose, op, sort))

    def __getstate__(self) -> tuple[Any, ...]:
        return None, *(getattr(self, name) for name in Term.__slots__[1:])

    def __setstate__(self, values: tuple[Any, ...]) -> None:
        for put, value in zip(_SLOTS, values):  # noqa: B905 (each term passes here, and `strict` is slow)
            put(self, value)

    @property
    def free(self) -> frozenset[Term]:
        """The free variables."""
        if self.op == "var":
            return frozenset([self])
        if (found := self._free) is None:
            _set(self, "_free", found := _NOTHING.union(*[arg.free for arg in self.args]))
        return found

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.key == other.key

    def __bool__(self) -> NoReturn:
        # Python would read `0 <= x <= 1` as `x <= 1` alone.
        raise TypeError("a term has no truth value")

    def __repr__(self) -> str:
        if self.op in ("var", "num"):
            return str(self.data)
        head = self.data[0].name if self.op == "call" else self.op if self.data is None else f"{self.op}[{self.data}]"
        return f"{head}({', '.join(map(repr, self.args))})" if self.args else head

    def __call__(self, *arguments: Operand) -> Term:
        result = self
        for argument in arguments:
            result = make("apply", result, argument)
        return result

    def __neg__(self) -> Term:
        return make("neg", self)

    def __add__(self, other: Operand) -> Term:
        return make("add", self, other)

    def __radd__(self, other: Operand) -> Term:
        return make("add", other, self)

    def __sub__(self, other: Operand) -> Term:
        return make("add", self, make("neg", other))

    def __rsub__(self, other: Operand) -> Term:
        return make("add", other, -self)

    def __mul__(self, other: Operand) -> Term:
        return make("mul", self, other)

    def __rmul__(self, other: Operand) -> Term:
        return make("mul", other, self)

    def __matmul__(self, other: Term) -> Term:
        return make("matmul", self, other)

    def __truediv__(self, other: Operand) -> Term:
        return make("div", self, other)

    def __rtruediv__(self, other: Operand) -> Term:
        return make("div", other, self)

    def __pow__(self, other: Operand) -> Term:
        return make("pow", self, other)

    def __rpow__(self, other: Operand) -> Term:
        return make("pow", other, self)

    def __le__(self, other: Operand) -> Term:
        return make("le", self, other)

    def __lt__(self, other: Operand) -> Term:
        return make("lt", self, other)

    def __ge__(self, other: Operand) -> Term:
        return make("le", other, self, hint=">")

    def __gt__(self, other: Operand) -> Term:
        return make("lt", other, self, hint=">")


_SLOTS = [vars(Term)[name].__set__ for name in Term.__slots__]


@dataclass(frozen=True, eq=False)
class Definition:
    """A named closed term. It travels inside each call, so it can be neither circular nor shadowed.

    `body` is as written and `meaning` is what a call equals; `domain` is where the author may use it.
    Make one with `definedness.define`. A call of one that is `lazy` has a value where its body, written out at the
    arguments, has one, so a function among them needs none elsewhere.
    """

    name: str
    parameters: tuple[Term, ...]
    body: Term
    meaning: Term
    domain: Term
    lazy: bool = False

    def __post_init__(self) -> None:
        _set(self, "parameters", tuple(self.parameters))
        names = set(self.parameters)
        if len(names) != len(self.parameters) or any(parameter.op != "var" for parameter in names):
            raise SortError(f"the parameters of `{self.name}` must be different variables")
        if any(part.loose or part.free - names for part in (self.body, self.meaning, self.domain)):
            raise SortError(f"the body of `{self.name}` may use only its parameters")

    @cached_property
    def spaces(self) -> tuple[Sort, ...]:
        """Every sort variable that its value could depend on."""
        return tuple(sorted(spaces_of(*self.parameters, self.meaning, self.domain)))

    @cached_property
    def label(self) -> str:
        parts = (*self.parameters, self.meaning, self.domain)
        return blake2b(repr((self.name, self.lazy, [p.key for p in parts])).encode(), digest_size=24).hexdigest()

    def __call__(self, *arguments: Operand) -> Term:
        """A call, with its sort variables read off the arguments, functions first."""
        given = tuple(map(as_term, arguments))
        found: dict[Sort, Sort] = {}
        pairs = zip(self.parameters, given, strict=False)
        for parameter, argument in sorted(pairs, key=lambda pair: pair[0].sort.kind != "function"):
            match_spaces(parameter.sort, argument.sort, found)
        return call(self, tuple(found.get(name, name) for name in self.spaces), given)


@cache
def _label(sort: Sort) -> str:
    return repr(sort)


@lru_cache(maxsize=5_000)
def var(name: str, sort: Sort = REAL) -> Term:
    return Term("var", (), name, sort, repr(name) + _label(sort), None)


@lru_cache(maxsize=2_000, typed=True)
def num(value: int | Fraction, hint: str | None = None) -> Term:
    if not isinstance(value, int | Fraction):
        raise SortError(f"a numeral is exact, not a {type(value).__name__}")
    exact = Fraction(value)
    sort = INT if exact.denominator == 1 else REAL
    return Term("num", (), exact, sort, f"{exact.numerator:x}/{exact.denominator:x}", hint)


def point(sort: Sort, number: int) -> Term:
    if not 0 <= number < len(sort.weights):
        raise SortError(f"{sort} has no point {number}")
    return Term("point", (), number, sort, f"{number}{_label(sort)}", None)


def as_term(value: Operand) -> Term:
    return value if isinstance(value, Term) else num(value)


def make(op: str, *operands: Operand, hint: str | None = None) -> Term:
    """An operation of `signature` applied to its arguments."""
    args = tuple([arg if isinstance(arg, Term) else num(arg) for arg in operands])
    # By identity, since equal arguments may differ in their hints. Each entry keeps its arguments alive.
    key = (op, hint, *map(id, args))
    if (known := _made.get(key)) is None:
        if len(_made) >= 50_000:
            _made.clear()
        known = _made[key] = _make(op, args, hint), args
    return known[0]


def _make(op: str, args: tuple[Term, ...], hint: str | None) -> Term:
    sort = sort_of(op, tuple([arg.sort for arg in args]))
    if op == "apply" and args[0].op == "lam":
        return instantiated(args[0].args[0], args[1:])
    if op in BINDERS:
        args = tuple(_as_lam(arg) if arg.sort.kind == "function" else arg for arg in args)
    if op == "pow" and args[0].sort == args[1].sort == INT and args[1].op == "num" and args[1].data >= 0:
        sort = INT
    return Term(op, args, None, sort, "", hint)


def call(definition: Definition, sorts: tuple[Sort, ...], args: tuple[Term, ...], hint: str | None = None) -> Term:
    if len(args) != len(definition.parameters):
        raise SortError(f"`{definition.name}` takes {len(definition.parameters)} arguments, not {len(args)}")
    spaces = dict(zip(definition.spaces, sorts, strict=True))
    for parameter, arg in zip(definition.parameters, args, strict=True):
        wanted = replace_spaces(parameter.sort, spaces)
        if not within(arg.sort, wanted):
            raise SortError(f"`{parameter.data}` of `{definition.name}` must be {wanted}, not {arg.sort}")
    sort = replace_spaces(definition.meaning.sort, spaces)
    return Term("call", args, (definition, sorts), sort, definition.label + "".join(map(_label, sorts)), hint)


@lru_cache(maxsize=1_000)
def bound(number: int, sort: Sort) -> Term:
    if number < 0:
        raise SortError("a bound variable's number can't be negative")
    return Term("bound", (), number, sort, f"{number}{_label(sort)}", None)


def abstraction(sort: Sort, body: Term, hint: str | None) -> Term:
    """A `lam` around a body that already holds its `bound` nodes."""
    return Term("lam", (body,), sort, function(sort, body.sort), _label(sort), hint)


def lam(variable: Term, body: Operand) -> Term:
    """The function that takes `variable` to `body`."""
    return abstraction(variable.sort, bound_in([variable], as_term(body)), variable.data)


def bound_in(variables: Sequence[Term], body: Term) -> Term:
    """The body as it stands under one `lam` for each variable, the outermost first."""
    if body.loose or any(variable.op != "var" for variable in variables):
        raise SortError("only a variable can be bound, and only in a whole term")
    outward = {variable: len(variables) - 1 - place for place, variable in enumerate(variables)}
    names = frozenset(outward)

    def bind(term: Term, depth: int) -> Term | None:
        if names.isdisjoint(term.free):
            return term
        return bound(depth + outward[term], term.sort) if term.op == "var" else None

    return transform(body, bind)


def rebuild(term: Term, args: Sequence[Term]) -> Term:
    """The same node over other arguments."""
    if len(args) == len(term.args) and all(map(is_, args, term.args)):
        return term
    if term.op == "lam":
        return abstraction(term.data, args[0], term.hint)
    if term.op == "call":
        return call(term.data[0], term.data[1], tuple(args), term.hint)
    return make(term.op, *args, hint=term.hint)


def transform(term: Term, change: Callable[[Term, int], Term | None]) -> Term:
    """Replace, from the top, each subterm for which `change(subterm, number of lams above it)` gives a term."""
    done: dict[tuple[int, int], Term] = {}

    def visit(part: Term, depth: int) -> Term:
        result = done.get((id(part), depth))
        if result is None:
            result = change(part, depth)
            if result is None:
                inner = depth + (part.op == "lam")
                result = rebuild(part, [visit(arg, inner) for arg in part.args])
            done[id(part), depth] = result
        return result

    return visit(term, 0)


def _renumber(term: Term, change: Callable[[Term, int], Term]) -> Term:
    """Apply `change` to each `bound` node whose `lam` lies outside the term."""

    def visit(part: Term, depth: int) -> Term | None:
        if not part.loose or max(part.loose)[0] < depth:
            return part
        return change(part, depth) if part.op == "bound" else None

    return transform(term, visit)


def _shift(term: Term, by: int) -> Term:
    return _renumber(term, lambda node, _: bound(node.data + by, node.sort)) if term.loose and by else term


def instantiated(body: Term, values: Sequence[Term]) -> Term:
    """The body of as many nested `lam`s as there are values, at those values, the outermost first."""

    def change(node: Term, depth: int) -> Term:
        outward: int = node.data - depth
        if outward >= len(values):
            return bound(node.data - len(values), node.sort)
        return _shift(values[-1 - outward], depth)

    return _renumber(body, change)


def _as_lam(term: Term) -> Term:
    if term.op == "lam":
        return term
    source = term.sort.parts[0]
    return abstraction(source, make("apply", _shift(term, 1), bound(0, source)), None)


def spaces_of(*terms: Term) -> frozenset[Sort]:
    """The sort variables that occur in the terms."""
    seen: dict[bytes, Term] = {}
    pending = list(terms)
    while pending:
        term = pending.pop()
        if term.key not in seen:
            seen[term.key] = term
            pending += term.args
    sorts = {term.sort for term in seen.values()}.union(*(term.data[1] for term in seen.values() if term.op == "call"))
    return frozenset().union(*map(spaces_in, sorts))


def with_spaces(term: Term, spaces: Mapping[Sort, Sort]) -> Term:
    """Put sorts for sort variables."""
    done: dict[int, Term] = {}

    def visit(part: Term) -> Term:
        if id(part) not in done:
            args = tuple(map(visit, part.args))
            if part.op in ("var", "bound"):
                result = (var if part.op == "var" else bound)(part.data, replace_spaces(part.sort, spaces))
            elif part.op == "lam":
                result = abstraction(replace_spaces(part.data, spaces), args[0], part.hint)
            elif part.op == "call":
                result = call(
                    part.data[0], tuple(replace_spaces(sort, spaces) for sort in part.data[1]), args, part.hint
                )
            else:
                result = rebuild(part, args)
            done[id(part)] = result
        return done[id(part)]

    return visit(term) if any(old != new for old, new in spaces.items()) else term
