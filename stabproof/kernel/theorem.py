"""Theorems, and the decorator that marks the functions that may make them."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import wraps
from typing import Any, NamedTuple, NoReturn, ParamSpec

from stabproof.terms.sorts import BOOL, Sort, SortError
from stabproof.terms.tree import Term

Arguments = ParamSpec("Arguments")
_SEAL = object()
_DATA = (Sort, int, bool, Fraction, str, type(None))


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


class Theorem:
    """`conclusion` is true wherever the `hypotheses` are, if the `lemmas` are true. `rule` and `inputs` say why."""

    __slots__ = ("conclusion", "hypotheses", "inputs", "lemmas", "rule")
    hypotheses: frozenset[Term]
    conclusion: Term
    lemmas: frozenset[Lemma]
    rule: str
    inputs: tuple[Any, ...]

    def __init__(self, seal: object, sequent: Sequent, rule: str, inputs: tuple[Any, ...]) -> None:
        if seal is not _SEAL:
            raise Rejected("only the kernel's rules make theorems")
        for name, value in zip(
            ("hypotheses", "conclusion", "lemmas", "rule", "inputs"), (*sequent, rule, inputs), strict=True
        ):
            object.__setattr__(self, name, value)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise Rejected("a theorem can't be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker's kernel hands its theorem to the parent's this way, without the derivation.
        # Pickles are never stored: what comes from disk is a certificate, and is replayed.
        return _received, (Sequent(self.hypotheses, self.conclusion, self.lemmas),)

    def __repr__(self) -> str:
        return f"{', '.join(sorted(map(repr, self.hypotheses)))} |- {self.conclusion!r}"


def _received(sequent: Sequent) -> Theorem:
    return Theorem(_SEAL, sequent, "received", ())


RULES: dict[str, Callable[..., Theorem]] = {}


def rule(check: Callable[Arguments, Term | Sequent]) -> Callable[Arguments, Theorem]:
    """Make a rule of a function that returns the conclusion, or raises `Rejected`.

    The result rests on the lemmas of each theorem among the arguments and, unless the function returns a `Sequent`,
    on their hypotheses. Arguments are positional: theorems, terms, sorts, integers, fractions, strings, and tuples
    of all but theorems.
    """
    if not check.__module__.startswith(f"{__package__}."):
        raise Rejected("rules live in the kernel")
    name = f"{check.__module__.removeprefix(f'{__package__}.')}.{check.__name__}"

    @wraps(check)
    def apply(*inputs: Arguments.args, **named: Arguments.kwargs) -> Theorem:
        if named:
            raise TypeError("a rule's arguments are positional")
        premises = [item for item in inputs if isinstance(item, Theorem)]
        _require_whole(inputs, nested=False)
        try:
            result = check(*inputs, **named)
        except SortError as error:
            raise Rejected(str(error)) from error
        if isinstance(result, Term):
            result = Sequent(frozenset().union(*[premise.hypotheses for premise in premises]), result)
        if result.conclusion.sort != BOOL or result.conclusion.loose:
            raise Rejected("a theorem's conclusion is a formula")
        lemmas = result.lemmas.union(*[premise.lemmas for premise in premises])
        return Theorem(_SEAL, Sequent(result.hypotheses, result.conclusion, lemmas), name, inputs)

    RULES[name] = apply
    return apply


def _require_whole(inputs: tuple[Any, ...], nested: bool) -> None:
    for item in inputs:
        if isinstance(item, Term):
            if item.loose:
                raise Rejected("a term uses a variable that is bound outside it")
        elif type(item) is tuple:
            _require_whole(item, nested=True)
        elif not (type(item) in _DATA or (type(item) is Theorem and not nested)):
            # A premise hidden in a container would lose its hypotheses, and a look-alike would pass for one.
            raise Rejected("premises are theorems, passed one by one; other arguments are plain data")
