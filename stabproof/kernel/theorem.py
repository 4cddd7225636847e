"""Theorems, and the decorator that marks the functions that may make them."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from inspect import CO_VARARGS
from operator import call
from types import UnionType
from typing import Any, NamedTuple, NoReturn, ParamSpec, get_args, get_origin, get_type_hints

from stabproof.terms.sorts import BOOL, SortError
from stabproof.terms.tree import Term

Arguments = ParamSpec("Arguments")
_SEAL = object()


class Rejected(Exception):
    """A rule does not apply. The message says why."""


class Lemma(NamedTuple):
    """A cited statement. A theorem that rests on one counts only once the `Ledger` has seen it proved."""

    name: str
    statement: Term


class Sequent(NamedTuple):
    """What a rule returns where a bare formula won't do: it sets the hypotheses itself, or cites a lemma."""

    hypotheses: frozenset[Term]
    conclusion: Term
    lemmas: frozenset[Lemma] = frozenset()
    uses_z3: bool = False


class Theorem:
    """`conclusion` is true wherever the `hypotheses` are, if the `lemmas` are true. `rule` and `inputs` say why."""

    __slots__ = ("conclusion", "hypotheses", "inputs", "lemmas", "rule", "uses_z3")
    hypotheses: frozenset[Term]
    conclusion: Term
    lemmas: frozenset[Lemma]
    uses_z3: bool
    rule: str
    inputs: tuple[Any, ...]

    def __init__(self, seal: object, sequent: Sequent, rule: str, inputs: tuple[Any, ...]) -> None:
        if seal is not _SEAL:
            raise Rejected("only the kernel's rules make theorems")
        for name, value in zip((*Sequent._fields, "rule", "inputs"), (*sequent, rule, inputs), strict=True):
            object.__setattr__(self, name, value)

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise Rejected("a theorem can't be changed")

    __delattr__ = __setattr__

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker's kernel hands its theorem to the parent's this way, without the derivation.
        # Pickles are never stored: what comes from disk is a certificate, and is replayed.
        return _received, (Sequent(self.hypotheses, self.conclusion, self.lemmas, self.uses_z3),)

    def __repr__(self) -> str:
        return f"{', '.join(sorted(map(repr, self.hypotheses)))} |- {self.conclusion!r}"


def _received(sequent: Sequent) -> Theorem:
    return Theorem(_SEAL, sequent, "received", ())


RULES: dict[str, Callable[..., Theorem]] = {}


def rule(check: Callable[Arguments, Term | Sequent]) -> Callable[Arguments, Theorem]:
    """Make a rule of a function that returns the conclusion, or raises `Rejected`.

    The result rests on the lemmas of each theorem among the arguments and, unless the function returns a `Sequent`,
    on their hypotheses. Arguments are positional, and each must have exactly the type that the function declares:
    a look-alike would pass for a premise, and a premise hidden in a container would lose its hypotheses.
    """
    if not check.__module__.startswith(f"{__package__}."):
        raise Rejected("rules live in the kernel")
    name = f"{check.__module__.removeprefix(f'{__package__}.')}.{check.__name__}"
    tests = [_test_of(kind) for parameter, kind in get_type_hints(check).items() if parameter != "return"]
    repeated = tests[-1:] if check.__code__.co_flags & CO_VARARGS else []

    @wraps(check)
    def apply(*inputs: Arguments.args, **named: Arguments.kwargs) -> Theorem:
        if named:
            raise TypeError("a rule's arguments are positional")
        for test, item in zip(tests + repeated * len(inputs), inputs, strict=False):
            if not test(item):
                raise Rejected(f"`{name}` was given an argument of the wrong type, or a term that is not whole")
        premises = [item for item in inputs if type(item) is Theorem]
        try:
            result = check(*inputs, **named)
        except SortError as error:
            raise Rejected(str(error)) from error
        if isinstance(result, Term):
            result = Sequent(frozenset().union(*[premise.hypotheses for premise in premises]), result)
        if result.conclusion.sort != BOOL or result.conclusion.loose:
            raise Rejected("a theorem's conclusion is a formula")
        lemmas = result.lemmas.union(*[premise.lemmas for premise in premises])
        uses_z3 = name == "smt.smt" or any(premise.uses_z3 for premise in premises)
        return Theorem(_SEAL, Sequent(result.hypotheses, result.conclusion, lemmas, uses_z3), name, inputs)

    RULES[name] = apply
    return apply


def _test_of(kind: Any) -> Callable[[Any], bool]:
    """Whether a value has the declared type. A term must not use a variable that is bound outside it."""
    parts = [_test_of(part) for part in get_args(kind) if part is not ...]
    if get_origin(kind) is UnionType:
        return lambda item: any(test(item) for test in parts)
    if get_origin(kind) is tuple and ... in get_args(kind):
        return lambda item: type(item) is tuple and all(map(parts[0], item))
    if get_origin(kind) is tuple:
        return lambda item: type(item) is tuple and len(item) == len(parts) and all(map(call, parts, item))
    return lambda item: type(item) is kind and not (kind is Term and item.loose)
